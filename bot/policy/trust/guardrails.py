"""What about a change keeps a gate with people, however far its author is trusted."""

from collections.abc import Iterator, Mapping, Sequence

from bot.config.globs import matcher
from bot.config.paths import PathKinds
from bot.config.rules import SAFEGUARDS
from bot.config.settings import Settings
from bot.model.change import Change
from bot.model.evidence.dependencies import Bump
from bot.model.files import FileChange, FileKind, Version
from bot.model.findings import Finding
from bot.model.gates import APPROVABLE, Gate
from bot.model.wording import counted
from bot.policy.gates.scope import GateScope
from bot.policy.trust.autonomy import NeedsPerson

UPDATE_BOTS = frozenset({"dependabot[bot]", "renovate[bot]"})
_ALLOWED_BUMPS = {"none": set(), "patch": {Bump.PATCH}, "minor": {Bump.PATCH, Bump.MINOR}}
_PICTURES_AND_FONTS = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".ico", ".woff", ".woff2")


def guardrails(change: Change, findings: Sequence[Finding], settings: Settings) -> list[NeedsPerson]:
    """Returns the first reason of each kind, so that a large change does not give thousands."""
    kinds = PathKinds(settings)
    files = GateScope(change, settings).files_besides_specs
    merge_only = (Gate.MERGE,)
    checks = (
        ("protected", APPROVABLE, _protected_paths(change, kinds)),
        ("findings", APPROVABLE, _safeguard_findings(findings)),
        ("size", merge_only, _size_limits(files, settings)),
        ("delicate files", merge_only, _delicate_files(files, change.steering, kinds)),
    )
    needs = []
    for kind, gates, reasons in checks:
        if reason := next(reasons, None):
            needs.append(NeedsPerson(reason, gates, kind=kind))
    return needs


def is_routine_update(change: Change, findings: Sequence[Finding], settings: Settings) -> bool:
    """Returns whether nothing but versions change, and by no more than `merge.dependency_updates` allows."""
    dependencies = change.dependencies
    allowed_bumps = _ALLOWED_BUMPS[settings.merge.dependency_updates]
    is_protected_by_team = matcher(settings.merge.protected)
    return (
        bool(dependencies.changes)
        and len(change.files) <= settings.merge.max_files
        and all(dependency.bump in allowed_bumps for dependency in dependencies.changes)
        and all(path in dependencies.version_only for path in change.paths)
        and not any(is_protected_by_team(path) for path in change.paths)
        and all(version.kind is FileKind.FILE for file in change.files for version in file.versions)
        and not any(finding.rule in SAFEGUARDS for finding in findings)
    )


def _protected_paths(change: Change, kinds: PathKinds) -> Iterator[str]:
    for path in change.paths:
        if kinds.is_protected(path):
            yield f"`{path}` is protected"


def _safeguard_findings(findings: Sequence[Finding]) -> Iterator[str]:
    for finding in findings:
        if finding.rule in SAFEGUARDS:
            place = "the change" if finding.is_about_whole_change else f"`{finding.path}`"
            yield f"{place} has a `{finding.rule}` finding"


def _size_limits(files: Sequence[FileChange], settings: Settings) -> Iterator[str]:
    limits = settings.merge
    if len(files) > limits.max_files:
        yield f"it changes {counted(len(files), 'file')}, over the limit of {limits.max_files:,}"
    lines = sum(file.lines for file in files)
    if lines > limits.max_lines:
        yield f"it changes {counted(lines, 'line')}, over the limit of {limits.max_lines:,}"


def _delicate_files(files: Sequence[FileChange], steering: Mapping[str, str], kinds: PathKinds) -> Iterator[str]:
    for file in files:
        for version in file.versions:
            if reason := _why_delicate(version, kinds) or steering.get(version.path):
                yield f"`{version.path}` {reason}"
        # One NUL byte would otherwise hide any number of lines from the limit.
        if file.binary and file.after and not file.path.lower().endswith(_PICTURES_AND_FONTS):
            yield f"`{file.path}` is binary"


def _why_delicate(version: Version, kinds: PathKinds) -> str | None:
    if version.kind is not FileKind.FILE:
        return f"is a {version.kind}"
    if kinds.is_manifest(version.path) or kinds.is_lock(version.path):
        return "sets dependencies"
    if kinds.is_licence(version.path):
        return "is the project's licence"
    if kinds.is_sensitive(version.path):
        return "is sensitive"
    return kinds.steers(version.path) or kinds.steers_tests(version.path)
