"""Checks each package.json against itself and against the lock files that govern it."""

import json
import posixpath
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import combinations

from bot.formats.data import Document, read_data
from bot.model.errors import FileError
from bot.model.findings import Finding, Severity, digest_of
from bot.model.rules.packages import CONTRADICTION, STALE_LOCK
from bot.validators.packages import folders_of
from bot.validators.packages.documents import Table, read_all
from bot.validators.packages.npm.locks import LOCKS, Lock, Locked, read_lock, split_name
from bot.validators.packages.npm.manifests import INSTALLED, SECTIONS
from bot.validators.packages.ranges import exclusive, npm_range, rules_out
from bot.validators.packages.versions import is_plain
from bot.validators.source import SourceFile


@dataclass(frozen=True)
class Manifest:
    file: SourceFile
    name: str
    wants: dict[str, dict[str, str]]
    """By package, then by section."""
    overrides: Table
    forced: frozenset[str]
    """Packages whose version `overrides` or `resolutions` may replace."""
    workspaces: tuple[str, ...]

    def line_of(self, *keys: str) -> int:
        return self._document.line_of(*keys) if self._document else 1

    @cached_property
    def _document(self) -> Document | None:
        try:
            document = read_data(self.file.path, self.file.data)
        except FileError:  # npm takes a repeated key, for one.
            return None
        return document


def check(files: Mapping[str, SourceFile]) -> Iterator[Finding]:
    manifests, broken = read_all(_manifest, (f for f in files.values() if posixpath.basename(f.path) not in LOCKS))
    locks, broken_locks = read_all(read_lock, (f for f in files.values() if posixpath.basename(f.path) in LOCKS))
    yield from broken + broken_locks
    local = {manifest.name for manifest in manifests.values()}
    for manifest in manifests.values():
        yield from _contradictions(manifest)
        governing = _governing(manifest, manifests, locks)
        if any(root is manifest and lock.install == "npm install" for _, lock, root in governing):
            yield from _overridden(manifest)
        stale = [dict(_stale(manifest, root, path, lock, local)) for path, lock, root in governing]
        for name, finding in (pair for findings in stale for pair in findings.items()):
            # Beside a lock file that matches, a stale one is probably a leftover from another package manager.
            yield finding if all(name in each for each in stale) else replace(finding, severity=Severity.WARNING)


def _manifest(file: SourceFile) -> Manifest:
    data = json.loads(file.text)
    wants: dict[str, dict[str, str]] = {}
    for section in SECTIONS:
        for name, constraint in (data.get(section) or {}).items():
            if isinstance(constraint, str) and not name.startswith("//"):
                wants.setdefault(name, {})[section] = constraint
    overrides, workspaces = dict(data.get("overrides") or {}), data.get("workspaces") or ()
    keys = [key.removeprefix("**/") for key in (*overrides, *(data.get("resolutions") or ()))]
    forced = frozenset(split_name(name)[0] for key in keys for name in (key, key.rpartition("/")[2]))
    globs = workspaces.get("packages", ()) if isinstance(workspaces, dict) else workspaces
    return Manifest(file, str(data.get("name")), wants, overrides, forced, tuple(map(posixpath.normpath, globs)))


def _contradictions(manifest: Manifest) -> Iterator[Finding]:
    for name, sections in manifest.wants.items():
        ranges = {section: found for section, text in sections.items() if (found := npm_range(text))}
        groups = [*combinations(ranges, 1), *combinations(ranges, 2)]
        if group := next((group for group in groups if exclusive(*(ranges[section] for section in group))), None):
            wanted = " and ".join(f"`{sections[section]}` in {section}" for section in group)
            yield CONTRADICTION.finding(
                manifest.file.path,
                manifest.line_of(group[-1], name),
                f"No version of `{name}` satisfies {wanted}.",
                fingerprint=f"{name} {sorted(group)}",
                severity=Severity.WARNING if group[1:] == ("peerDependencies",) else None,
            )


def _overridden(manifest: Manifest) -> Iterator[Finding]:
    for name, override in manifest.overrides.items():
        wanted = [text for section, text in manifest.wants.get(name, {}).items() if section in INSTALLED]
        if wanted and isinstance(override, str) and is_plain(override) and override not in wanted:
            yield CONTRADICTION.finding(
                manifest.file.path,
                manifest.line_of("overrides", name),
                f"The override of `{name}` differs from the direct dependency, which npm refuses (EOVERRIDE).",
                fingerprint=f"{name} override",
                fix=f"Give both the same constraint, or set the override to `${name}`.",
            )


def _governing(
    manifest: Manifest, manifests: Mapping[str, Manifest], locks: Mapping[str, Lock]
) -> list[tuple[str, Lock, Manifest]]:
    """The outermost lock files that cover this project, each with its path and the manifest beside it."""
    for folder in reversed(list(folders_of(manifest.file.path))):
        if root := manifests.get(posixpath.join(folder, "package.json")):
            paths = [path for name in LOCKS if (path := posixpath.join(folder, name)) in locks]
            if found := [
                (path, locks[path], root) for path in paths if _covers(locks[path], root, _inside(manifest, root))
            ]:
                return found
    return []


def _covers(lock: Lock, root: Manifest, inside: str) -> bool:
    if lock.descriptors is None:
        return inside in lock.projects
    matching = [
        glob
        for glob in root.workspaces
        if glob.count("/") == inside.count("/") and fnmatchcase(inside, glob.lstrip("!"))
    ]
    return not inside or (bool(matching) and not any(glob.startswith("!") for glob in matching))


def _inside(manifest: Manifest, root: Manifest) -> str:
    return posixpath.dirname(manifest.file.path).removeprefix(posixpath.dirname(root.file.path)).lstrip("/")


def _stale(manifest: Manifest, root: Manifest, path: str, lock: Lock, local: set[str]) -> Iterator[tuple[str, Finding]]:
    def finding(name: str, line: int, problem: str, severity: Severity | None = None) -> tuple[str, Finding]:
        fix = f"Run `{lock.install}` and commit `{path}`."
        content = f"{name} {sorted(manifest.wants.get(name, {}).values())}"
        return name, STALE_LOCK.finding(
            manifest.file.path, line, f"`{path}` {problem}", fingerprint=digest_of(content), fix=fix, severity=severity
        )

    recorded = lock.projects.get(_inside(manifest, root), {})
    for name, sections in manifest.wants.items():
        wanted = {section: text for section, text in sections.items() if section in INSTALLED}
        if not wanted or name in root.forced or name in lock.overridden or (lock.descriptors and name in local):
            continue
        locked = recorded.get(name) or lock.hoisted.get(name)
        problems = [_mismatch(name, section, text, lock, locked) for section, text in wanted.items()]
        if all(problems):
            yield finding(name, manifest.line_of(next(iter(wanted)), name), str(problems[0]))
    for name, locked in recorded.items():
        if name not in manifest.wants and locked.constraint is not None:
            severity = None if lock.exact else Severity.WARNING
            yield finding(name, 1, f"still has `{name}`, which this manifest no longer lists.", severity)


def _mismatch(name: str, section: str, wanted: str, lock: Lock, locked: Locked | None) -> str | None:
    shown = f"`{wanted}`" if is_plain(wanted) else "another source"
    if lock.descriptors is not None:
        return (
            f"has no entry for `{name}` at {shown}."
            if is_plain(wanted) and f"{name}@{wanted}" not in lock.descriptors
            else None
        )
    if locked is None:
        return None if section == "optionalDependencies" and not lock.exact else f"lacks `{name}`."
    if locked.constraint == wanted and lock.exact:
        return None
    if "-" not in locked.version and rules_out(npm_range(wanted), locked.version):
        return f"holds `{name}` {locked.version}, but this manifest asks for {shown}."
    return f"was made for another constraint on `{name}` than this manifest's." if lock.exact else None
