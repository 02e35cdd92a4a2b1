"""The risk of a change in words: its level, the main reasons for it, and what would lower it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from bot.model.evidence.coverage import ChangeCoverage
from bot.model.evidence.proof import Proof
from bot.model.evidence.risk import (
    PROGRAM_SUFFIXES,
    RECENT_CHANGES,
    EditKind,
    FileEdit,
    FileNote,
    Footprint,
    Risk,
    RiskLevel,
)
from bot.model.wording import counted, listed
from bot.policy.risk.points import Assurance, assurance_of, level_of, points_of, total_points

_MOST_REASONS = 3
_SKIMMABLE = {
    EditKind.GENERATED: "generated",
    EditKind.MOVED: "moved",
    EditKind.FORMATTING: "formatting or comments only",
}
_HARMLESS = {
    EditKind.DOCUMENT: "documents",
    EditKind.TEST: "tests",
    EditKind.FORMATTING: "comments or formatting",
    EditKind.MOVED: "where files are",
}


def risk_of(footprint: Footprint, coverage: ChangeCoverage | None = None, proof: Proof | None = None) -> Risk:
    assurance = assurance_of(footprint, coverage, proof)
    points = total_points(footprint, assurance)
    level = level_of(points)
    edits = sorted(footprint.edits, key=lambda edit: -points_of(edit, assurance))
    return Risk(
        level,
        reasons=tuple(_reasons(edits, assurance, level))[:_MOST_REASONS],
        remedies=() if level is RiskLevel.LOW else tuple(_remedies(footprint, assurance, level)),
        skimmable=tuple(FileNote(edit.path, _SKIMMABLE[edit.kind]) for edit in edits if edit.kind in _SKIMMABLE),
        points=points,
    )


def _reasons(edits: Sequence[FileEdit], assurance: Assurance, level: RiskLevel) -> Iterator[str]:
    """Gives the reasons for a level of risk. The weightiest come first. `edits` are in that order too."""
    if disguised := next((edit for edit in edits if edit.disguise), None):
        yield f"`{disguised.path}` {disguised.disguise}"

    source = [edit for edit in edits if edit.is_source]
    if written := [edit for edit in source if edit.kind is not EditKind.GENERATED]:
        yield f"it {_extent(written, 'source line')}"
    elif source:
        yield f"it {_extent(source, 'generated line')}"
    elif edits and not disguised:
        kinds = {edit.kind for edit in edits}
        yield f"it changes only {listed(words for kind, words in _HARMLESS.items() if kind in kinds)}"

    if unanalysed := [_file_type(edit) for edit in _unanalysed(source, assurance, level)]:
        yield f"morph does not analyse {listed(dict.fromkeys(unanalysed), 'or')}"
    if level is not RiskLevel.LOW:
        yield from _aggravations(edits, assurance)
    if any(edit.kind is EditKind.CODE and edit.added for edit in source):
        yield _what_tests_show(assurance, edits)


def _unanalysed(source: Sequence[FileEdit], assurance: Assurance, level: RiskLevel) -> list[FileEdit]:
    """Returns the unanalysed files worth a mention: every program, and others if they bring a third of the risk."""
    edits = [edit for edit in source if edit.kind is not EditKind.CODE]
    share = sum(points_of(edit, assurance) for edit in edits) / (
        sum(points_of(edit, assurance) for edit in source) or 1
    )
    if level is not RiskLevel.LOW and share >= 1 / 3:
        return edits
    unanalysed = (edit for edit in edits if edit.kind is EditKind.UNANALYSED)
    return [edit for edit in unanalysed if edit.path.rpartition(".")[2] in PROGRAM_SUFFIXES]


def _aggravations(edits: Sequence[FileEdit], assurance: Assurance) -> Iterator[str]:
    if fixed := next((edit for edit in edits if _is_often_fixed(edit)), None):
        yield f"`{fixed.path}` {_fix_history(fixed)}"
    tests = [edit for edit in edits if edit.kind is EditKind.TEST]
    if level_of(sum(points_of(edit, assurance) for edit in tests)) is not RiskLevel.LOW:
        yield f"it rewrites or deletes {counted(sum(edit.deleted for edit in tests), 'line')} of tests"
    if moved := [edit for edit in edits if edit.kind is EditKind.MOVED]:
        yield f"it moves {counted(len(moved), 'file')}"


def _is_often_fixed(edit: FileEdit) -> bool:
    is_program = edit.path.rpartition(".")[2] in PROGRAM_SUFFIXES
    return is_program and edit.is_source and edit.kind is not EditKind.GENERATED and edit.recent_fixes > 0


def _extent(edits: Sequence[FileEdit], noun: str) -> str:
    """Says how much the edits change, as in "adds 40 lines and deletes 3, in 5 places across 2 files"."""
    added, deleted = sum(edit.added for edit in edits), sum(edit.deleted for edit in edits)
    if added and added == deleted:
        extent = f"changes {counted(added, noun)}"
    elif added and deleted:
        extent = f"adds {counted(added, noun)} and deletes {deleted:,}"
    elif added:
        extent = f"adds {counted(added, noun)}"
    elif deleted:
        extent = f"deletes {counted(deleted, noun)}"
    else:
        extent = f"adds no {noun}, but moves or alters code"

    places = sum(edit.places for edit in edits)
    if len(edits) > 1:
        return f"{extent} in {counted(places, 'place')} across {counted(len(edits), 'file')}"
    return f"{extent} in {counted(places, 'place')}" if places > 1 else extent


def _file_type(edit: FileEdit) -> str:
    if edit.kind is EditKind.GENERATED:
        return "generated or vendored files"
    path = PurePosixPath(edit.path)
    return f"`{path.suffix}` files" if path.suffix and not edit.is_unread else f"`{path}`"


def _fix_history(edit: FileEdit) -> str:
    fixes = "a fix" if edit.recent_fixes == 1 else f"{edit.recent_fixes} fixes"
    return f"needed {fixes} in the last {RECENT_CHANGES} changes"


def _what_tests_show(assurance: Assurance, edits: Sequence[FileEdit]) -> str:
    shown = []
    if assurance.covered_share:
        shown.append(f"run {int(assurance.covered_share * 100)}% of the measured lines")
    if assurance.is_proved:
        shown.append("fail without the change")
    if shown:
        return f"the tests {listed(shown)}"
    if assurance.has_tests:
        return "it comes with tests, but nothing shows that they run the new lines"
    if any(edit.kind is EditKind.TEST and edit.added for edit in edits):
        return "its tests pass without it" if assurance.is_disproved else "it comes with few tests"
    return "no tests come with it"


def _remedies(footprint: Footprint, assurance: Assurance, level: RiskLevel) -> Iterator[str]:
    """Gives the ways to lower the risk. Evidence is asked for only where it would be enough to lower the level."""

    def lowers(better: Assurance) -> bool:
        return level_of(total_points(footprint, better)).rank < level.rank

    covered = replace(assurance, has_tests=True, covered_share=1, unmeasured=())
    cover = "send a coverage report in which tests run the changed lines"
    if assurance.covered_share:
        cover = "test the changed lines that no test runs"

    if lowers(replace(assurance, has_tests=True)):
        yield "add tests that fail without the change"
    elif lowers(covered):
        yield cover
    if lowers(replace(assurance, is_proved=True)):
        yield "show with `morph prove` that the tests fail without the change"
    elif not lowers(covered) and lowers(replace(covered, is_proved=True)):
        yield f"{cover} and run `morph prove`"
    source_lines = sum(edit.added for edit in footprint.edits if edit.is_source)
    if source_lines > 1 or len(footprint.edits) > 2:
        yield "split it into smaller changes"
