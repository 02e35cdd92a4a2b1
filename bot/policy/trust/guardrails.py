"""What keeps a gate with people, however far the author is trusted."""

from collections.abc import Iterator, Mapping, Sequence

from bot.config.paths import PathKinds, matcher
from bot.config.rules import SAFEGUARDS
from bot.config.settings import Settings
from bot.model.change import Change
from bot.model.dependencies import Bump
from bot.model.files import FileKind
from bot.model.findings import Finding
from bot.model.gates import APPROVABLE, Gate
from bot.model.wording import counted
from bot.policy.gates.scope import Coverage

UPDATE_BOTS = frozenset({"dependabot[bot]", "renovate[bot]"})
_ALLOWED_BUMPS = {"none": set(), "patch": {Bump.PATCH}, "minor": {Bump.PATCH, Bump.MINOR}}
_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".ico", ".woff", ".woff2")


def guardrails(change: Change, findings: Sequence[Finding], settings: Settings) -> Mapping[Gate, str]:
    """The gates that may not approve themselves, each with the first reason."""
    kinds = PathKinds(settings)
    if reason := next(_for_every_gate(change, findings, kinds), None):
        return dict.fromkeys(APPROVABLE, reason)
    if reason := next(_for_merge(change, kinds), None):
        return {Gate.MERGE: reason}
    return {}


def is_routine_update(change: Change, findings: Sequence[Finding], settings: Settings) -> bool:
    """Whether nothing but versions change, and by no more than `merge.dependency_updates` allows."""
    dependencies, allowed = change.dependencies, _ALLOWED_BUMPS[settings.merge.dependency_updates]
    return (
        bool(dependencies.changes)
        and all(dependency.bump in allowed for dependency in dependencies.changes)
        and all(path in dependencies.version_only for path in change.paths)
        and not any(map(matcher(settings.merge.protected), change.paths))
        and all(version.kind is FileKind.FILE for file in change.files for version in file.versions)
        and not any(finding.rule in SAFEGUARDS for finding in findings)
    )


def _for_every_gate(change: Change, findings: Sequence[Finding], kinds: PathKinds) -> Iterator[str]:
    yield from (f"`{path}` is protected" for path in change.paths if kinds.is_protected(path))
    yield from (f"`{each.path}` has a `{each.rule}` finding" for each in findings if each.rule in SAFEGUARDS)


def _for_merge(change: Change, kinds: PathKinds) -> Iterator[str]:
    limits, coverage = kinds.settings.merge, Coverage(change, kinds.settings)
    files = [file for file in change.files if not all(map(coverage.is_feature_document, file.versions))]
    if len(files) > limits.max_files:
        yield f"it changes {counted(len(files), 'file')}, over the limit of {limits.max_files:,}"
    if (lines := sum(file.lines for file in files)) > limits.max_lines:
        yield f"it changes {counted(lines, 'line')}, over the limit of {limits.max_lines:,}"
    for file in files:
        for version in file.versions:
            if version.kind is not FileKind.FILE:
                yield f"`{version.path}` is a {version.kind}"
            elif kinds.is_manifest(version.path) or kinds.is_lock(version.path):
                yield f"`{version.path}` sets dependencies"
            elif kinds.is_sensitive(version.path):
                yield f"`{version.path}` is sensitive"
        # One NUL byte would otherwise hide any number of lines from the limit.
        if file.binary and file.after and not file.path.lower().endswith(_PICTURES):
            yield f"`{file.path}` is binary"
