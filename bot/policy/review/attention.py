"""Chooses the few places in a change that a reviewer should read first."""

from collections import defaultdict
from collections.abc import Iterator

from bot.config.paths import PathKinds
from bot.config.rules import SAFEGUARDS
from bot.config.settings import Settings
from bot.model.dependencies import Bump, DependencyChange
from bot.model.files import FileChange
from bot.model.findings import NO_LINE, Finding
from bot.model.review import Spot
from bot.model.risk import RiskLevel
from bot.model.verdict import Verdict
from bot.model.wording import counted, listed

MOST_SPOTS = 5
_MOST_FINDINGS = 3
_MOST_DELICATE_FILES = 2
_MOST_LARGE_FILES = 3
_LINES_WORTH_EXPLAINING = 20
_TELLING_WARNINGS = {"spec/open-question", "spec/ticked-without-work", "spec/archived-unfinished"}


def spots_in(verdict: Verdict, settings: Settings) -> tuple[Spot, ...]:
    """Returns the most telling first. Errors are left out, because the comment lists them all for the author."""
    notes = _notes_on_files(verdict)
    untested = _untested(verdict)
    candidates = [
        *untested,
        *_delicate_files(verdict, PathKinds(settings))[:_MOST_DELICATE_FILES],
        *_new_dependencies(verdict),
        *(Spot(path) for path in _large_files(verdict)),
    ]
    by_path: dict[str, Spot] = {}
    for spot in candidates:
        if spot.path not in by_path:
            reasons = (*spot.reasons, *notes.get(spot.path, ()))
            by_path[spot.path] = Spot(spot.path, reasons, spot.line, similar=spot.similar)
    return (*_findings(verdict)[:_MOST_FINDINGS], *by_path.values())[:MOST_SPOTS]


def _findings(verdict: Verdict) -> list[Spot]:
    """Returns one finding of each rule that calls for a person's judgement."""
    by_rule: dict[str, list[Finding]] = defaultdict(list)
    for finding in verdict.findings:
        if not finding.is_error and (finding.rule in SAFEGUARDS or finding.rule in _TELLING_WARNINGS):
            by_rule[finding.rule].append(finding)
    groups = sorted(by_rule.values(), key=lambda findings: findings[0].rule not in SAFEGUARDS)
    return [Spot(first.path, line=first.line, finding=first, similar=len(others)) for first, *others in groups]


def _untested(verdict: Verdict) -> list[Spot]:
    functions = verdict.proof.untested if verdict.proof else ()
    spots = []
    for path in dict.fromkeys(function.path for function in functions):
        in_file = [function for function in functions if function.path == path]
        names = listed((f"`{function.name}`" for function in in_file), most=3)
        spots.append(Spot(path, (f"has no test that checks {names}",), in_file[0].line))
    return spots


def _delicate_files(verdict: Verdict, kinds: PathKinds) -> list[Spot]:
    """Returns the largest change of each delicate kind, such as a workflow or the code for signing in."""
    skimmable = {note.path for note in verdict.risk.skimmable} if verdict.risk else set()
    by_reason: dict[str, list[FileChange]] = defaultdict(list)
    for file in sorted(verdict.change.files, key=lambda file: -file.lines):
        if file.path not in skimmable and (reason := _why_delicate(file.path, kinds)):
            by_reason[reason].append(file)
    spots = []
    for reason, (largest, *others) in by_reason.items():
        reasons = (reason,) if largest.after else (reason, "is deleted")
        spots.append(Spot(largest.path, reasons, NO_LINE, similar=len(others)))
    return spots


def _why_delicate(path: str, kinds: PathKinds) -> str | None:
    if kinds.is_manifest(path) or kinds.is_lock(path):
        return None
    if reason := kinds.steers(path):
        return reason
    if kinds.is_sensitive(path):
        return "is sensitive"
    return "is protected" if kinds.is_protected(path) else None


def _new_dependencies(verdict: Verdict) -> Iterator[Spot]:
    """Yields the manifest that adds the most dependencies, or takes them to a new major version."""
    by_path: dict[str, list[DependencyChange]] = defaultdict(list)
    for dependency in verdict.dependencies:
        if dependency.before is None or dependency.bump is Bump.MAJOR:
            by_path[dependency.path].append(dependency)
    if not by_path:
        return
    path = max(by_path, key=lambda path: len(by_path[path]))
    added = [f"`{dependency.name}`" for dependency in by_path[path] if dependency.before is None]
    raised = [f"`{dependency.name}`" for dependency in by_path[path] if dependency.before is not None]
    reasons = []
    if added:
        reasons.append(f"adds {listed(added)}")
    if raised:
        reasons.append(f"takes {listed(raised)} to a new major version")
    yield Spot(path, tuple(reasons), similar=len(by_path) - 1)


def _large_files(verdict: Verdict) -> list[str]:
    """Returns the riskiest files of a change that is not low risk, then the largest one that no task explains."""
    paths = []
    if verdict.risk and verdict.risk.level is not RiskLevel.LOW:
        paths += [note.path for note in verdict.risk.riskiest[:_MOST_LARGE_FILES]]
    unexplained = set(verdict.change.specs.delivery.unexplained)
    files = [file for file in verdict.change.files if file.path in unexplained]
    largest = max(files, key=lambda file: file.lines, default=None)
    if largest and largest.lines >= _LINES_WORTH_EXPLAINING:
        paths.insert(1, largest.path)
    return paths


def _notes_on_files(verdict: Verdict) -> dict[str, list[str]]:
    """Returns what else there is to say about a file, once it has been chosen."""
    notes: dict[str, list[str]] = defaultdict(list)
    for note in verdict.risk.riskiest if verdict.risk else ():
        notes[note.path].append(note.reason)
    for file in verdict.coverage.files if verdict.coverage else ():
        if file.missed:
            notes[file.path].append(f"has {counted(file.missed, 'changed line')} that no test runs")
    for path in verdict.change.specs.delivery.unexplained:
        notes[path].append("is explained by no ticked task")
    return notes
