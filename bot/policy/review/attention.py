"""Chooses the few places in a change that a reviewer should read first."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from bot.config.paths import PathKinds
from bot.config.rules import SAFEGUARDS
from bot.config.settings import Settings
from bot.model.change import Change
from bot.model.evidence.dependencies import Bump, DependencyChange
from bot.model.evidence.risk import EditKind, FileEdit, RiskLevel
from bot.model.files import FileChange
from bot.model.findings import Finding
from bot.model.regex import regex
from bot.model.review import Spot
from bot.model.verdict import Verdict
from bot.model.wording import counted, listed

_MOST_SPOTS = 5
_MOST_FINDINGS = 3
_MOST_DELICATE_FILES = 2
_MOST_RISKY_FILES = 3
_LINES_WORTH_A_LOOK = 10
_SHARE_OF_THE_RISKIEST = 0.25
"""A file is not named beside one that is more than four times its size."""
_DATA_AND_PICTURES = (".json", ".csv", ".svg", ".txt")
_CHECKSUM = regex(r"[0-9a-f]{16,}")
_TOOL_SETTINGS = regex(r"[jt]sconfig\b|(?:vitest|jest)\.config\.")
_TELLING_WARNINGS = {"spec/open-question", "spec/archived-unfinished"}


def spots_in(verdict: Verdict, settings: Settings) -> tuple[Spot, ...]:
    """Returns the most telling first. Errors are left out, because the comment lists them all for the author."""
    kinds = PathKinds(settings)
    risky = _risky_files(verdict)
    files = [
        *_untested_functions(verdict),
        *risky[:1],
        *_delicate_files(verdict, kinds)[:_MOST_DELICATE_FILES],
        *_new_dependencies(verdict, kinds),
        *_largest_unexplained(verdict),
        *risky[1:],
    ]
    notes = _notes_on_files(verdict)
    spots = [replace(spot, reasons=(*spot.reasons, *notes[spot.path])) for spot in _one_for_each_file(files)]
    return (*_findings(verdict)[:_MOST_FINDINGS], *spots)[:_MOST_SPOTS]


def _one_for_each_file(spots: Sequence[Spot]) -> list[Spot]:
    """Joins the spots of one file, and drops a file that another already names as being of its kind."""
    by_path: dict[str, Spot] = {}
    for spot in spots:
        if earlier := by_path.get(spot.path):
            reasons = (*earlier.reasons, *spot.reasons)
            by_path[spot.path] = replace(earlier, reasons=reasons, similar=earlier.similar or spot.similar)
        elif not any(spot.path in chosen.similar for chosen in by_path.values()):
            by_path[spot.path] = spot
    return list(by_path.values())


def _findings(verdict: Verdict) -> list[Spot]:
    """Returns one finding of each rule that calls for a person's judgement."""
    by_rule: dict[str, list[Finding]] = defaultdict(list)
    for finding in verdict.findings:
        is_telling = finding.rule in SAFEGUARDS or finding.rule in _TELLING_WARNINGS
        if is_telling and not finding.is_error and not _only_checksums_differ(finding):
            by_rule[finding.rule].append(finding)
    groups = sorted(by_rule.values(), key=lambda findings: findings[0].rule not in SAFEGUARDS)
    return [Spot(first.path, line=first.line, finding=first, similar=_paths(others)) for first, *others in groups]


def _only_checksums_differ(finding: Finding) -> bool:
    """A test that pins a checksum changes with the code, and reading the new one tells a reviewer nothing."""
    if not (finding.before and finding.after):
        return False
    return finding.before != finding.after and _CHECKSUM.sub("", finding.before) == _CHECKSUM.sub("", finding.after)


def _paths(items: Iterable[Finding | FileChange]) -> tuple[str, ...]:
    return tuple(item.path for item in items)


def _untested_functions(verdict: Verdict) -> list[Spot]:
    functions = verdict.proof.untested if verdict.proof else ()
    spots = []
    for path in dict.fromkeys(function.path for function in functions):
        in_file = [function for function in functions if function.path == path]
        names = listed((f"`{function.name}`" for function in in_file), most=3)
        spots.append(Spot(path, (f"has no test that checks {names}",), in_file[0].line))
    return spots


def _risky_files(verdict: Verdict) -> list[Spot]:
    """Returns the files that make most of the risk. Their reasons are among the notes."""
    if not verdict.risk or verdict.risk.level is RiskLevel.LOW:
        return []
    sizes = _source_sizes(verdict)
    paths = [note.path for note in verdict.risk.riskiest if note.path in sizes]
    least = _SHARE_OF_THE_RISKIEST * sizes[paths[0]] if paths else 0
    spots = [Spot(path) for path in paths if sizes[path] >= least][:_MOST_RISKY_FILES]
    if spots and len(verdict.risk.riskiest) > 1 and spots[0].path == verdict.risk.riskiest[0].path:
        spots[0] = Spot(spots[0].path, ("carries the most risk",))
    return spots


def _source_sizes(verdict: Verdict) -> dict[str, int]:
    """Returns the changed lines of each file that is still there, and has enough of them to be worth pointing at."""
    footprint = verdict.change.footprint
    deleted = _deleted(verdict)
    edits = [edit for edit in footprint.edits if edit.path not in deleted] if footprint else []
    return {edit.path: edit.added + edit.deleted for edit in edits if _is_worth_a_look(edit)}


def _deleted(verdict: Verdict) -> set[str]:
    return {file.path for file in verdict.change.files if not file.after}


def _is_worth_a_look(edit: FileEdit) -> bool:
    if edit.disguise:
        return True
    is_source = edit.kind in (EditKind.CODE, EditKind.UNANALYSED) and not edit.path.endswith(_DATA_AND_PICTURES)
    return is_source and edit.added + edit.deleted >= _LINES_WORTH_A_LOOK


def _delicate_files(verdict: Verdict, kinds: PathKinds) -> list[Spot]:
    """Returns the largest change of each delicate kind, such as a workflow or the code for signing in."""
    skimmable = {note.path for note in verdict.risk.skimmable} if verdict.risk else set()
    if any(map(kinds.is_lock, verdict.change.paths)):
        # Some builds pin a checksum of the lock file, so one line of theirs changes along with it.
        one_liners = [file.path for file in verdict.change.files if (file.added, file.deleted) == (1, 1)]
        skimmable.update(path for path in one_liners if path.endswith(".nix"))
    by_reason: dict[str, list[FileChange]] = defaultdict(list)
    # Documents come last, whatever their size.
    for file in sorted(verdict.change.files, key=lambda file: (kinds.is_doc(file.path), -file.lines)):
        if file.path not in skimmable and (reason := _why_delicate(file, verdict.change, kinds)):
            by_reason[reason].append(file)
    spots = []
    for reason, (largest, *others) in by_reason.items():
        reasons = (reason,) if largest.after else (reason, "is deleted")
        spots.append(Spot(largest.path, reasons, similar=_paths(others)))
    return spots


def _why_delicate(file: FileChange, change: Change, kinds: PathKinds) -> str | None:
    if kinds.is_manifest(file.path) or kinds.is_lock(file.path):
        return None
    if kinds.is_doc(file.path) and (file.lines < _LINES_WORTH_A_LOOK or not file.after):
        return None
    if reason := kinds.steers(file.path) or change.steering.get(file.path):
        return None if _is_scaffolding(file, kinds) else reason
    if kinds.is_sensitive(file.path):
        return "is sensitive"
    return "is protected" if kinds.is_protected(file.path) else None


def _is_scaffolding(file: FileChange, kinds: PathKinds) -> bool:
    """A new package comes with settings for its compiler and its tests. They loosen nothing that was there."""
    name = file.path.rpartition("/")[2]
    return not file.before and not kinds.is_protected(file.path) and bool(_TOOL_SETTINGS.match(name))


def _new_dependencies(verdict: Verdict, kinds: PathKinds) -> list[Spot]:
    """Returns the manifest that adds the most dependencies, or takes them to a new major version."""
    by_path: dict[str, list[DependencyChange]] = defaultdict(list)
    for dependency in verdict.dependencies:
        if not kinds.is_lock(dependency.path) and _is_new_code(dependency):
            by_path[dependency.path].append(dependency)
    if not by_path:
        return []
    path = max(by_path, key=lambda path: len(by_path[path]))
    added = [f"`{dependency.name}`" for dependency in by_path[path] if dependency.before is None]
    raised = [f"`{dependency.name}`" for dependency in by_path[path] if dependency.before is not None]
    reasons = []
    if added:
        reasons.append(f"now depends on {listed(added)}")
    if raised:
        reasons.append(f"takes {listed(raised)} to a new major version")
    return [Spot(path, tuple(reasons), similar=tuple(other for other in by_path if other != path))]


def _is_new_code(dependency: DependencyChange) -> bool:
    if dependency.name.startswith("@types/"):
        return False
    if dependency.before is None:
        return True
    # Before version 1 every minor release counts as major, and some projects never get there.
    return dependency.bump is Bump.MAJOR and not re.match(r"\D*0\.", dependency.after or "")


def _largest_unexplained(verdict: Verdict) -> list[Spot]:
    sizes = _source_sizes(verdict)
    paths = [path for path in _unexplained(verdict) if path in sizes]
    return [Spot(max(paths, key=lambda path: sizes[path]))] if paths else []


def _unexplained(verdict: Verdict) -> tuple[str, ...]:
    """Where tasks name few of their files, it means nothing that a file goes unnamed."""
    delivery = verdict.change.specs.delivery
    naming_files = [task for task in delivery.tasks if task.files]
    return delivery.unexplained if 2 * len(naming_files) > len(delivery.tasks) else ()


def _notes_on_files(verdict: Verdict) -> defaultdict[str, list[str]]:
    """Returns what else there is to say about a file, once it has been chosen."""
    notes: defaultdict[str, list[str]] = defaultdict(list)
    deleted = _deleted(verdict)
    for note in verdict.risk.riskiest if verdict.risk else ():
        if note.path not in deleted:
            notes[note.path].append(note.reason)
    for file in verdict.coverage.files if verdict.coverage else ():
        if file.missed:
            notes[file.path].append(f"has {counted(file.missed, 'changed line')} that no test runs")
    for path in _unexplained(verdict):
        notes[path].append("belongs to no ticked task")
    return notes
