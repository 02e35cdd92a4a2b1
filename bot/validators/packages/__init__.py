"""The `packages` validator, and the list of dependencies that a change touches. Both work offline, from files alone.

Most changes touch no manifest, so the readers, and the `packaging` library with them, are imported only when needed.
"""

import posixpath
from collections.abc import Callable, Iterator, Mapping, Sequence

from bot.config.paths import PathKinds
from bot.config.settings import Settings
from bot.model.evidence.dependencies import Dependencies
from bot.model.findings import Finding
from bot.validators.packages.ecosystems import DOTNET, ECOSYSTEMS
from bot.validators.packages.folders import folders_of
from bot.validators.source import SourceFile


def needs(changed: Sequence[str], settings: Settings) -> Callable[[str], bool] | None:
    touched = [ecosystem for ecosystem in ECOSYSTEMS if any(map(ecosystem.owns, changed))]
    if not touched:
        return None
    kinds = PathKinds(settings)
    changed_manifests = [path for path in changed if any(ecosystem.owns(path) for ecosystem in touched)]
    folders = {folder for path in changed_manifests for folder in folders_of(path)}

    def is_wanted(path: str) -> bool:
        ecosystem = next((ecosystem for ecosystem in touched if ecosystem.owns(path)), None)
        if ecosystem is None or kinds.is_vendored(path):
            return False
        # Lock files are large, so those that the change cannot affect stay unread. In .NET it can affect any.
        if ecosystem.is_lock(path) and ecosystem is not DOTNET:
            return posixpath.dirname(path) in folders
        return True

    return is_wanted


def check(files: Mapping[str, SourceFile], settings: Settings) -> Iterator[Finding]:
    from bot.validators.packages.checks import findings_in

    return findings_in(files, PathKinds(settings))


def dependency_changes(before: Mapping[str, SourceFile], after: Mapping[str, SourceFile]) -> Dependencies:
    """Takes both sides of the changed manifests, lock files and workflows."""
    from bot.validators.packages.changes import compare

    return compare(before, after)
