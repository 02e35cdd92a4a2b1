"""Which dependencies a change touches, and in which files it touches nothing else."""

import posixpath
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import zip_longest
from typing import TypeVar

from bot.formats.secrets.masking import masked
from bot.model.errors import FileError
from bot.model.evidence.dependencies import REQUIREMENTS_FILE, Dependencies, DependencyChange, LockFile
from bot.validators.packages import actions, go, xml_manifests
from bot.validators.packages.documents import read
from bot.validators.packages.listing import Listing, Pin
from bot.validators.packages.npm import locks as npm_locks
from bot.validators.packages.npm import manifests as npm_manifests
from bot.validators.packages.nuget import locks as nuget_locks
from bot.validators.packages.python import locks as python_locks
from bot.validators.packages.python import manifests as python_manifests
from bot.validators.packages.versions import bump_between, is_plain, release_of
from bot.validators.source import SourceFile

K = TypeVar("K")
Step = tuple[str, str | None, str | None]
"""A name, with its version before and after."""

_READERS: dict[str, Callable[[SourceFile], Listing]] = {
    r"^\.github/workflows/[^/]+\.ya?ml": actions.workflow,
    r"package\.json": npm_manifests.package_json,
    r"pnpm-workspace\.yaml": npm_manifests.catalogs,
    "|".join(map(re.escape, npm_locks.LOCKS)): npm_locks.listing_of,
    rf"pyproject\.toml|Pipfile|{REQUIREMENTS_FILE}": python_manifests.listing_of,
    "|".join(map(re.escape, python_locks.LOCKS)): python_locks.listing_of,
    r"[^/]+\.(?:(?:cs|fs|vb)proj|props|targets)|packages\.config": xml_manifests.msbuild,
    re.escape(LockFile.NUGET): nuget_locks.packages_lock,
    r"dotnet-tools\.json": nuget_locks.tools,
    r"pom\.xml": xml_manifests.maven,
    r"go\.mod": go.module,
    re.escape(LockFile.GO): go.sums,
}
"""By a regular expression for the end of the path."""


def compare(before: Mapping[str, SourceFile], after: Mapping[str, SourceFile]) -> Dependencies:
    changes: list[DependencyChange] = []
    version_only = set()
    for path in sorted({*before, *after} - _moved(before, after)):
        reader = _reader_for(path)
        if reader is None or before.get(path) == after.get(path):
            continue
        try:
            old = read(reader, before[path]) if path in before else Listing()
            new = read(reader, after[path]) if path in after else Listing()
        except FileError:
            continue
        steps = [*_declared_steps(old.declared, new.declared), *_locked_steps(old.locked, new.locked)]
        for name, was, now in dict.fromkeys(steps):
            changes.append(DependencyChange(path, name, _shown(was), _shown(now), bump_between(was, now)))
        if path in before and path in after and _only_versions_differ(old, new):
            version_only.add(path)
    return Dependencies(tuple(changes), frozenset(version_only))


def _moved(before: Mapping[str, SourceFile], after: Mapping[str, SourceFile]) -> set[str]:
    """Returns the old and new paths of the files that only went to another folder."""
    gone = {(posixpath.basename(path), file.data): path for path, file in before.items() if path not in after}
    moved = set()
    for path in sorted(after.keys() - before.keys()):
        if old_path := gone.pop((posixpath.basename(path), after[path].data), None):
            moved |= {old_path, path}
    return moved


def _reader_for(path: str) -> Callable[[SourceFile], Listing] | None:
    for pattern, reader in _READERS.items():
        if re.search(rf"(?:^|/)(?:{pattern})$", path):
            return reader
    return None


def _only_versions_differ(old: Listing, new: Listing) -> bool:
    return old.rest == new.rest and _same_contents(old, new) and _same_origins(old.locked, new.locked)


def _same_contents(old: Listing, new: Listing) -> bool:
    """Says whether every version that stays keeps its hashes."""
    before, after = _hashes_by_version(old), _hashes_by_version(new)
    return all(set(hashes) <= set(before.get(key, hashes)) for key, hashes in after.items())


def _hashes_by_version(listing: Listing) -> dict[tuple[str, str], list[str]]:
    return _grouped(((pin.name, pin.version), pin.integrity) for pin in listing.declared + listing.locked)


def _same_origins(old: list[Pin], new: list[Pin]) -> bool:
    """Says whether each package comes from where it did before, and a new one from where some other did."""
    by_name, known = _grouped((pin.name, pin.origin) for pin in old), {pin.origin for pin in old}
    return all(pin.origin in by_name.get(pin.name, known) for pin in set(new) - set(old))


def _declared_steps(old: list[Pin], new: list[Pin]) -> Iterator[Step]:
    before, after = (_grouped((pin.name, pin.version) for pin in side) for side in (old, new))
    for name in before | after:
        was, now = before.get(name, []), after.get(name, [])
        if len(was) == len(now):
            yield from ((name, *pair) for pair in zip(was, now, strict=True) if pair[0] != pair[1])
        else:
            yield from _paired(name, set(was), set(now))


def _locked_steps(old: list[Pin], new: list[Pin]) -> Iterator[Step]:
    before, after = (_grouped((pin.name, pin.version) for pin in side if pin.version) for side in (old, new))
    for name in before | after:
        yield from _paired(name, set(before.get(name, ())), set(after.get(name, ())))


def _paired(name: str, before: set[str], after: set[str]) -> Iterator[Step]:
    """Of several copies of a package, each new version replaces the nearest one below it that went."""
    gone, lowered = sorted(before - after, key=_rank), []
    for version in sorted(after - before, key=_rank):
        if below := bisect_left(gone, _rank(version), key=_rank):
            yield name, gone.pop(below - 1), version
        else:
            lowered.append(version)
    yield from ((name, was, now) for was, now in zip_longest(gone, lowered))


def _rank(version: str) -> tuple[tuple[float, ...], str]:
    return release_of(version), version


def _grouped(pairs: Iterable[tuple[K, str]]) -> dict[K, list[str]]:
    groups = defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return dict(groups)


def _shown(version: str | None) -> str | None:
    """A URL may carry a password or a token."""
    if version is None or is_plain(version):
        return version
    return masked(re.sub(r"(?<=//)[^/\s]*@|\?.*", "", version[:500])) or "*"
