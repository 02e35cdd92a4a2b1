"""Checks each `package.json` against itself and against the lock files that govern it."""

import posixpath
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from itertools import combinations

from bot.model.findings import Finding, Severity
from bot.model.rules.packages import CONTRADICTION
from bot.validators.packages.documents import read_all
from bot.validators.packages.folders import folders_of
from bot.validators.packages.npm.locks import LOCKS, PackageManager, read_lock
from bot.validators.packages.npm.manifests import (
    INSTALLED,
    PEERS,
    PNPM_WORKSPACE,
    PackageJson,
    read_package_json,
    read_pnpm_workspace,
)
from bot.validators.packages.npm.stale import LockedWorkspace
from bot.validators.packages.ranges import exclusive, npm_range
from bot.validators.packages.versions import is_plain
from bot.validators.source import SourceFile


def check(files: Mapping[str, SourceFile]) -> Iterator[Finding]:
    manifests, broken_manifests = read_all(read_package_json, _named(files, ["package.json"]))
    pnpm_workspaces, broken_workspaces = read_all(read_pnpm_workspace, _named(files, [PNPM_WORKSPACE]))
    locks, broken_locks = read_all(read_lock, _named(files, LOCKS))
    yield from broken_manifests + broken_workspaces + broken_locks

    by_folder: dict[str, list[LockedWorkspace]] = defaultdict(list)
    for path, lock in locks.items():
        folder = posixpath.dirname(path)
        root = manifests.get(posixpath.join(folder, "package.json"))
        pnpm_path = posixpath.join(folder, PNPM_WORKSPACE)
        is_readable = pnpm_path in pnpm_workspaces or pnpm_path not in files
        if root and is_readable:
            by_folder[folder].append(LockedWorkspace(path, lock, root, pnpm_workspaces.get(pnpm_path), manifests))

    for manifest in manifests.values():
        yield from _contradictions(manifest)
        governing = _governing(manifest, by_folder)
        if any(workspace.root is manifest and workspace.lock.manager is PackageManager.NPM for workspace in governing):
            yield from _overrides_that_npm_refuses(manifest)
        yield from _stale(manifest, governing)


def _named(files: Mapping[str, SourceFile], names: Collection[str]) -> list[SourceFile]:
    return [file for path, file in files.items() if posixpath.basename(path) in names]


def _governing(manifest: PackageJson, by_folder: Mapping[str, list[LockedWorkspace]]) -> list[LockedWorkspace]:
    """Returns the outermost workspaces whose lock files cover this project or, failing that, ought to."""
    levels = [by_folder.get(folder, []) for folder in reversed(list(folders_of(manifest.path)))]
    for belongs in (LockedWorkspace.covers, LockedWorkspace.lists):
        for level in levels:
            if workspaces := [workspace for workspace in level if belongs(workspace, manifest)]:
                return workspaces
    return []


def _stale(manifest: PackageJson, governing: list[LockedWorkspace]) -> Iterator[Finding]:
    by_lock = [list(workspace.findings(manifest)) for workspace in governing]
    fingerprints_by_lock = [{finding.fingerprint for finding in findings} for findings in by_lock]
    for findings in by_lock:
        only_here = []
        for finding in findings:
            if all(finding.fingerprint in fingerprints for fingerprints in fingerprints_by_lock):
                yield finding
            else:
                only_here.append(finding)
        if only_here:
            # Beside a lock file that matches, a stale one is probably a leftover. It is enough to say so once.
            fix = "Delete the lock file if it is a leftover from another package manager. Otherwise update it."
            yield replace(only_here[0], severity=Severity.WARNING, fix=fix)


def _contradictions(manifest: PackageJson) -> Iterator[Finding]:
    for name, constraints in manifest.wants.items():
        sections = _sections_that_exclude_all(constraints)
        if not sections:
            continue
        wanted = " and ".join(f"`{constraints[section]}` in {section}" for section in sections)
        yield CONTRADICTION.finding(
            manifest.path,
            manifest.line_of(sections[-1], name),
            f"No version of `{name}` satisfies {wanted}.",
            fingerprint=f"{name} {sorted(sections)}",
            severity=Severity.WARNING if sections[1:] == (PEERS,) else None,
        )


def _sections_that_exclude_all(constraints: Mapping[str, str]) -> tuple[str, ...]:
    ranges = {}
    for section, text in constraints.items():
        if allowed := npm_range(text):
            ranges[section] = allowed
    for sections in (*combinations(ranges, 1), *combinations(ranges, 2)):
        if exclusive(*(ranges[section] for section in sections)):
            return sections
    return ()


def _overrides_that_npm_refuses(manifest: PackageJson) -> Iterator[Finding]:
    for name, override in manifest.overrides.items():
        wanted = [text for section, text in manifest.wants.get(name, {}).items() if section in INSTALLED]
        if wanted and isinstance(override, str) and is_plain(override) and override not in wanted:
            yield CONTRADICTION.finding(
                manifest.path,
                manifest.line_of("overrides", name),
                f"The override of `{name}` differs from the direct dependency, which npm refuses (EOVERRIDE).",
                fingerprint=f"{name} override",
                fix=f"Give both the same constraint, or set the override to `${name}`.",
            )
