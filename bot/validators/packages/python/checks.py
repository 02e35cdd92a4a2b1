"""Checks each Python manifest against itself and against the lock file that governs it."""

import posixpath
from collections import defaultdict
from collections.abc import Iterator, Mapping

from bot.model.evidence.dependencies import LockFile
from bot.model.findings import Finding
from bot.model.rules.packages import CONTRADICTION
from bot.validators.packages.documents import read_all
from bot.validators.packages.folders import folder_within, folders_of
from bot.validators.packages.python.locks import LOCKS, PythonLock, read_lock
from bot.validators.packages.python.manifests import ALWAYS, BUILD, PythonManifest, Want, read_manifest
from bot.validators.packages.python.stale import stale_findings
from bot.validators.packages.ranges import exclusive, python_range
from bot.validators.source import SourceFile

_MOST_RIVALS = 20
_LEFT_OUT_BY_PIP_COMPILE = ("pip", "setuptools", "distribute")


def check(files: Mapping[str, SourceFile]) -> Iterator[Finding]:
    lock_files = {path: file for path, file in files.items() if posixpath.basename(path) in LOCKS}
    manifests, broken_manifests = read_all(read_manifest, (files[path] for path in files if path not in lock_files))
    locks, broken_locks = read_all(read_lock, lock_files.values())
    yield from broken_manifests + broken_locks
    for path, manifest in manifests.items():
        yield from _contradictions(manifest, _included(manifest, manifests))
        if compiled := _compiled_from(path, manifests):
            yield from stale_findings(manifest, compiled.path, _as_lock(compiled), manifests)
        if lock_path := _governing(manifest, locks):
            yield from stale_findings(manifest, lock_path, locks[lock_path], manifests)


def _compiled_from(path: str, manifests: Mapping[str, PythonManifest]) -> PythonManifest | None:
    """Returns what pip-compile made of a `.in` file. A `.txt` file that includes another was written by hand."""
    if not path.endswith(".in"):
        return None
    compiled = manifests.get(f"{path.removesuffix('.in')}.txt")
    if compiled is None or compiled.includes:
        return None
    return compiled


def _included(manifest: PythonManifest, manifests: Mapping[str, PythonManifest]) -> list[PythonManifest]:
    seen = {manifest.path}
    queue = [manifest]
    for including in queue:
        for path in including.includes:
            if path in manifests and path not in seen:
                seen.add(path)
                queue.append(manifests[path])
    return queue[1:]


def _contradictions(manifest: PythonManifest, included: list[PythonManifest]) -> Iterator[Finding]:
    earlier = defaultdict(list)
    for other in included:
        for want in other.wants:
            earlier[want.name, ALWAYS].append(want)
    for want in manifest.wants:
        groups = {BUILD} if want.group == BUILD else {want.group, ALWAYS}
        rivals = [rival for group in sorted(groups) for rival in earlier[want.name, group][-_MOST_RIVALS:]]
        earlier[want.name, want.group].append(want)
        candidates = [(want,), *((rival, want) for rival in rivals)]
        if clashing := next(filter(_exclude_every_version, candidates), None):
            constraints = [party.constraint for party in clashing]
            message = f"No version of `{want.name}` satisfies `{'` and `'.join(constraints)}`."
            content = f"{want.name} {sorted(constraints)}"
            yield CONTRADICTION.finding(manifest.path, manifest.line_of(want.place), message, fingerprint=content)


def _exclude_every_version(wants: tuple[Want, ...]) -> bool:
    ranges = list(filter(None, (python_range(want.constraint) for want in wants)))
    markers = {want.marker for want in wants if want.marker}
    return len(ranges) == len(wants) and len(markers) < 2 and exclusive(*ranges)


def _as_lock(compiled: PythonManifest) -> PythonLock:
    lock = PythonLock("pip-compile")
    lock.versions.update({name: [""] for name in _LEFT_OUT_BY_PIP_COMPILE})
    for want in compiled.wants:
        lock.versions.setdefault(want.name, []).append(want.constraint.removeprefix("=="))
    return lock


def _governing(manifest: PythonManifest, locks: Mapping[str, PythonLock]) -> str | None:
    """Returns the path of the outermost lock file that covers this project."""
    manifest_name = posixpath.basename(manifest.path)
    names = [name for name in LOCKS if manifest_name == ("Pipfile" if name == LockFile.PIPENV else "pyproject.toml")]
    for folder in reversed(list(folders_of(manifest.path))):
        for name in names:
            path = posixpath.join(folder, name)
            if path not in locks:
                continue
            inside = folder_within(manifest.path, path)
            workspace = locks[path].uv
            if not inside or (workspace and inside in workspace.projects):
                return path
    return None
