"""Chooses the few places in a change that a reviewer should read first."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from bot.config.paths import PathKinds
from bot.config.rules import SAFEGUARDS
from bot.config.settings import Settings
from bot.model.evidence.dependencies import Bump, DependencyChange
from bot.model.evidence.risk import RECENT_CHANGES, FileEdit
from bot.model.findings import Finding
from bot.model.regex import regex
from bot.model.review import Spot
from bot.model.rules.security import MINIFIED
from bot.model.verdict import Verdict
from bot.model.wording import counted, listed
from bot.policy.review.delicate_files import FOR_AGENTS, delicate_files, is_installed_for_agents
from bot.policy.review.risky_files import largest_unexplained, risky_files, unexplained_paths

_MOST_SPOTS = 5
_MOST_FINDINGS = 3
_MOST_DELICATE_FILES = 2
_CHECKSUM = regex(r"[0-9a-f]{16,}")
_WARNINGS_FOR_A_REVIEWER = {"spec/open-question", "spec/archived-unfinished"}


def spots_in(verdict: Verdict, settings: Settings) -> tuple[Spot, ...]:
    """Returns the most important first. Errors are left out, because the comment lists them all for the author."""
    kinds = PathKinds(settings)
    findings = _findings(verdict)[:_MOST_FINDINGS]
    risky = risky_files(verdict)
    with_findings = {spot.path for spot in findings}
    delicate = [spot for spot in delicate_files(verdict, kinds) if spot.similar or spot.path not in with_findings]
    delicate = delicate[:_MOST_DELICATE_FILES]
    candidates = [
        *_untested_functions(verdict),
        *risky[:1],
        *(spot for spot in delicate if FOR_AGENTS not in spot.reasons),
        *_new_dependencies(verdict, kinds),
        *largest_unexplained(verdict),
        *(spot for spot in risky[1:] if spot.path not in with_findings),
        *(spot for spot in delicate if FOR_AGENTS in spot.reasons),
    ]
    files = [_with_details(spot, verdict) for spot in _merged_by_file(candidates)]
    return (*findings, *files)[:_MOST_SPOTS]


def _merged_by_file(spots: Sequence[Spot]) -> list[Spot]:
    """Joins the spots of one file, and drops a file that another already names as being of its kind."""
    by_path: dict[str, Spot] = {}
    for spot in spots:
        if earlier := by_path.get(spot.path):
            reasons = (*earlier.reasons, *spot.reasons)
            by_path[spot.path] = replace(earlier, reasons=reasons, similar=earlier.similar or spot.similar)
        elif not any(spot.path in chosen.similar for chosen in by_path.values()):
            by_path[spot.path] = spot
    return list(by_path.values())


def _with_details(spot: Spot, verdict: Verdict) -> Spot:
    """Adds what else there is to say about a file, once it has been chosen."""
    reasons = list(spot.reasons)
    footprint = verdict.change.footprint
    for edit in footprint.edits if footprint else ():
        if edit.path == spot.path:
            reasons += _facts_about(edit)
    for file in verdict.coverage.files if verdict.coverage else ():
        if file.path == spot.path and file.missed:
            reasons.append(f"has {counted(file.missed, 'changed line')} that no test runs")
    if spot.path in unexplained_paths(verdict):
        reasons.append("belongs to no ticked task")
    return replace(spot, reasons=tuple(reasons))


def _facts_about(edit: FileEdit) -> list[str]:
    facts = []
    # That `order-form.tsx` changes most in `OrderForm` is no news.
    file_name = _letters(PurePosixPath(edit.path).stem)
    if edit.functions and _letters(edit.functions[0]) != file_name:
        facts.append(f"changes most in {listed(f'`{name}`' for name in edit.functions)}")
    if edit.recent_fixes > 1:
        facts.append(f"needed {edit.recent_fixes} fixes in the last {RECENT_CHANGES} changes")
    return facts


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.lower()))


def _findings(verdict: Verdict) -> list[Spot]:
    """Returns one finding of each rule that calls for a person's judgement, the safeguards first."""
    by_rule: dict[str, list[Finding]] = defaultdict(list)
    for finding in verdict.findings:
        is_for_a_reviewer = finding.rule in SAFEGUARDS or finding.rule in _WARNINGS_FOR_A_REVIEWER
        is_about_a_tools_quality = finding.rule.startswith("honesty/") and is_installed_for_agents(finding.path)
        is_unreadable = finding.rule == MINIFIED.id
        is_routine = is_about_a_tools_quality or is_unreadable or _only_checksums_differ(finding)
        if is_for_a_reviewer and not finding.is_error and not is_routine:
            by_rule[finding.rule].append(finding)
    spots = []
    for rule in sorted(by_rule, key=lambda rule: rule not in SAFEGUARDS):
        first, *others = by_rule[rule]
        similar = tuple(finding.path for finding in others)
        spots.append(Spot(first.path, line=first.line, finding=first, similar=similar))
    return spots


def _only_checksums_differ(finding: Finding) -> bool:
    """A test that pins a checksum changes with the code, and reading the new one tells a reviewer nothing."""
    if not (finding.before and finding.after):
        return False
    return finding.before != finding.after and _CHECKSUM.sub("", finding.before) == _CHECKSUM.sub("", finding.after)


def _untested_functions(verdict: Verdict) -> list[Spot]:
    functions = verdict.proof.untested if verdict.proof else ()
    spots = []
    for path in dict.fromkeys(function.path for function in functions):
        in_file = [function for function in functions if function.path == path]
        names = listed((f"`{function.name}`" for function in in_file), most=3)
        spots.append(Spot(path, (f"has no test that checks {names}",), in_file[0].line))
    return spots


def _new_dependencies(verdict: Verdict, kinds: PathKinds) -> list[Spot]:
    """Returns the manifest that adds the most dependencies, or takes them to a new major version."""
    # A package that moves from one manifest to another, as when a folder is renamed, is not new to the project.
    used_before = {(dependency.name, dependency.before) for dependency in verdict.dependencies}
    # A .NET project has a folder of its name, and others in the repository may take it as a package.
    folders = {folder for path in verdict.change.paths for folder in path.split("/")[:-1] if "." in folder}
    by_path: dict[str, list[DependencyChange]] = defaultdict(list)
    for dependency in verdict.dependencies:
        has_moved = (dependency.name, dependency.after) in used_before
        is_own_project = dependency.path.endswith("proj") and dependency.name in folders
        if not (kinds.is_lock(dependency.path) or has_moved or is_own_project) and _brings_new_code(dependency):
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


def _brings_new_code(dependency: DependencyChange) -> bool:
    is_in_this_repository = (dependency.after or "").startswith(("workspace:", "link:", "file:"))
    if is_in_this_repository or dependency.name.startswith("@types/"):
        return False
    if dependency.before is None:
        return True
    # Before version 1 every minor release counts as major, and some projects never get there.
    return dependency.bump is Bump.MAJOR and not re.match(r"\D*0\.", dependency.after or "")
