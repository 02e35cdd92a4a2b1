"""Finds where a JavaScript lock file disagrees with its manifests. What fails a frozen install is an error."""

import posixpath
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import assert_never

from bot.model.findings import Finding, Severity, digest_of
from bot.model.regex import regex
from bot.model.rules.packages import STALE_LOCK
from bot.validators.packages.documents import Table
from bot.validators.packages.folders import folder_within, is_member
from bot.validators.packages.npm.locks import Locked, NodeLock, PackageManager
from bot.validators.packages.npm.manifests import INSTALLED, PEERS, PackageJson, PnpmWorkspace, split_name
from bot.validators.packages.ranges import npm_range, rules_out
from bot.validators.packages.versions import is_plain

_UNREAD_FOLDER = regex(r"vendor|third.?party|generated|dist|^\.\.")
"""A workspace member here may exist although its manifest was not read."""


@dataclass(frozen=True)
class LockedWorkspace:
    """A lock file, and the projects that are installed from it."""

    path: str
    lock: NodeLock
    root: PackageJson
    pnpm: PnpmWorkspace | None
    manifests: Mapping[str, PackageJson]
    """Every manifest in the repository, by path."""

    def covers(self, manifest: PackageJson) -> bool:
        """Says whether the lock file was made with this project in it."""
        if self.lock.manager is PackageManager.YARN_CLASSIC:  # It does not record its projects.
            return self.lists(manifest)
        return self._folder(manifest) in self.lock.projects

    def lists(self, manifest: PackageJson) -> bool:
        """Says whether the project is the workspace's root or one of its members."""
        globs = self.root.workspaces
        if self.lock.manager is PackageManager.PNPM:
            globs = self.pnpm.packages if self.pnpm else ()
        return manifest is self.root or is_member(self._folder(manifest), globs)

    def findings(self, manifest: PackageJson) -> Iterator[Finding]:
        if not self.covers(manifest):
            if manifest.wants or self.lock.manager is not PackageManager.PNPM:
                yield self._finding(manifest.path, 1, "lacks this member of the workspace.", f"member {manifest.name}")
            return
        yield from self._wanted(manifest)
        yield from self._no_longer_wanted(manifest)
        yield from self._peers(manifest)
        yield from self._catalogs(manifest)
        if manifest is self.root:
            yield from self._whole_workspace()

    def _wanted(self, manifest: PackageJson) -> Iterator[Finding]:
        recorded = self.lock.projects.get(self._folder(manifest), {})
        for name, constraints in manifest.wants.items():
            sections = [section for section in constraints if section in INSTALLED]
            if not sections or name in self.root.forced or name in self.lock.overridden:
                continue
            locked = recorded.get(name) or self.lock.hoisted.get(name)
            if locked is None and self._is_linked_by_another_tool(name, manifest):
                continue
            problems = [self._mismatch(name, constraints[section], locked) for section in sections]
            if locked and locked.section and locked.section not in sections:
                problems = [f"has `{name}` in {locked.section}, but this manifest has it in {sections[0]}."]
            if problems[0] and all(problems):
                content = f"{name} {sorted(constraints.values())}"
                yield self._finding(manifest.path, manifest.line_of(sections[0], name), problems[0], content)

    def _is_linked_by_another_tool(self, name: str, manifest: PackageJson) -> bool:
        """Lerna gives each project a lock file of its own, and leaves the neighbouring projects out of it."""
        parent = posixpath.dirname(posixpath.dirname(manifest.path))
        return manifest is self.root and bool(parent) and (parent, name) in self._projects_by_parent

    @cached_property
    def _projects_by_parent(self) -> set[tuple[str, str]]:
        return {(posixpath.dirname(posixpath.dirname(path)), other.name) for path, other in self.manifests.items()}

    def _mismatch(self, name: str, wanted: str, locked: Locked | None) -> str | None:
        shown = f"`{wanted}`" if is_plain(wanted) else "another source"
        allowed = npm_range(wanted)
        member = self._members.get(name)
        if self.lock.manager is PackageManager.YARN_CLASSIC:
            is_linked = member is not None and not _is_outside(wanted, member.version)
            if is_linked or not is_plain(wanted) or f"{name}@{wanted}" in self.lock.descriptors:
                return None
            return f"has no entry for `{name}` at {shown}."
        if locked is None:
            return f"lacks `{name}`."
        if self.lock.manager.is_exact and locked.constraint in (wanted, wanted.removeprefix("npm:")):
            return None
        version = locked.version
        if member and not version:  # npm links the member, whatever version that has now.
            version = member.version
        if allowed and _is_outside(wanted, version):
            return f"holds `{name}` {version}, but this manifest asks for {shown}."
        is_rewritten_by_yarn = self.lock.manager is PackageManager.YARN and not is_plain(wanted)
        if self.lock.manager.is_exact and not is_rewritten_by_yarn:
            return f"was made for another constraint on `{name}` than this manifest's."
        return None

    def _no_longer_wanted(self, manifest: PackageJson) -> Iterator[Finding]:
        severity = Severity.ERROR if self.lock.manager.is_exact else Severity.WARNING
        for name, locked in self.lock.projects.get(self._folder(manifest), {}).items():
            if name not in manifest.wants and locked.constraint is not None:
                problem = f"still has `{name}`, which this manifest no longer lists."
                yield self._finding(manifest.path, 1, problem, f"{name} []", severity)

    def _peers(self, manifest: PackageJson) -> Iterator[Finding]:
        if self.lock.peers is None:
            return
        recorded = self.lock.peers.get(self._folder(manifest), set())
        # With `legacy-peer-deps`, which may be set anywhere, npm installs none.
        severity = Severity.ERROR if self.lock.manager.is_exact else Severity.WARNING
        for name, constraints in manifest.wants.items():
            is_only_a_peer = list(constraints) == [PEERS] and name not in manifest.optional_peers
            if is_only_a_peer and name not in recorded and name not in self.lock.overridden:
                problem = f"lacks the peer dependency `{name}`."
                yield self._finding(manifest.path, manifest.line_of(PEERS, name), problem, f"peer {name}", severity)

    def _catalogs(self, manifest: PackageJson) -> Iterator[Finding]:
        if self.lock.manager is not PackageManager.PNPM or self.pnpm is None:
            return
        document = self.pnpm.document
        for name, locked in self.lock.projects[self._folder(manifest)].items():
            if not (locked.constraint or "").startswith("catalog:") or name in self.lock.overridden:
                continue
            if locked.constraint not in manifest.wants.get(name, {}).values():
                continue
            catalog = str(locked.constraint).removeprefix("catalog:") or "default"
            wanted = self.pnpm.catalogs.get(catalog, {}).get(name)
            recorded = self.lock.catalogs.get(catalog, {}).get(name)
            if wanted is None or (recorded and recorded.constraint != str(wanted)):
                line = document.line_of("catalogs", catalog, name)
                if catalog == "default" and "catalog" in document.value:
                    line = document.line_of("catalog", name)
                problem = f"was made for another entry for `{name}` than the `{catalog}` catalog has now."
                yield self._finding(document.path, line, problem, f"catalog {catalog} {name} {wanted}")

    def _whole_workspace(self) -> Iterator[Finding]:
        match self.lock.manager:
            case PackageManager.NPM:
                yield from self._npm_overrides()
            case PackageManager.PNPM:
                yield from self._pnpm_overrides()
            case PackageManager.YARN_CLASSIC:
                yield from self._yarn_resolutions(Severity.WARNING)  # Its frozen install lets these pass.
            case PackageManager.YARN:
                yield from self._yarn_resolutions(Severity.ERROR)
                yield from self._yarn_leftovers()
            case PackageManager.BUN:
                pass
            case _:
                assert_never(self.lock.manager)

    def _npm_overrides(self) -> Iterator[Finding]:
        for name, override in self.root.overrides.items():
            versions = self.lock.versions.get(name)
            if versions and isinstance(override, str) and all(_is_outside(override, version) for version in versions):
                problem = f"holds `{name}` {versions[0]}, but the override asks for `{override}`."
                line = self.root.line_of("overrides", name)
                yield self._finding(self.root.path, line, problem, f"override {name} {override}")

    def _pnpm_overrides(self) -> Iterator[Finding]:
        # Which of the two files wins depends on the version of pnpm, so any reading that fits will do.
        in_manifest = self.root.resolutions | self.root.pnpm_overrides
        in_workspace = self.pnpm.overrides if self.pnpm else {}
        merged = in_manifest | in_workspace
        readings = [merged, *filter(None, (in_manifest, in_workspace))]
        differences = min((_differences(reading, self.lock.overrides) for reading in readings), key=len)
        for key in differences:
            path, line = self.root.path, self.root.line_of("pnpm", "overrides", key)
            if self.pnpm and key in in_workspace:
                path, line = self.pnpm.document.path, self.pnpm.document.line_of("overrides", key)
            problem = f"was made with another override for `{split_name(key)[0]}` than is set now."
            yield self._finding(path, line, problem, f"override {key} {merged.get(key)}")

    def _yarn_resolutions(self, severity: Severity) -> Iterator[Finding]:
        for key, resolution in self.root.resolutions.items():
            name, wanted = key.removeprefix("**/"), str(resolution).removeprefix("npm:")
            is_used = name in self.lock.versions and name not in self._members
            if is_used and is_plain(wanted) and f"{name}@{wanted}" not in self.lock.descriptors:
                problem = f"has no entry for the resolution of `{name}` to `{wanted}`."
                line = self.root.line_of("resolutions", key)
                yield self._finding(self.root.path, line, problem, f"resolution {name} {wanted}", severity)

    def _yarn_leftovers(self) -> Iterator[Finding]:
        for name in sorted(self.lock.unresolved - self.root.forced - self._members.keys()):
            problem = f"has no entry for a constraint on `{name}`, as when a resolution was removed."
            yield self._finding(self.root.path, self.root.line_of("resolutions"), problem, f"unresolved {name}")
        for folder in self.lock.projects:
            manifest_path = posixpath.join(posixpath.dirname(self.path), folder, "package.json")
            if manifest_path not in self.manifests and not _UNREAD_FOLDER.search(folder):
                problem = f"still has the member `{folder}`, which has no readable manifest."
                yield self._finding(self.root.path, self.root.line_of("workspaces"), problem, f"gone {folder}")

    @cached_property
    def _members(self) -> dict[str, PackageJson]:
        below = posixpath.join(posixpath.dirname(self.path), "")
        manifests = [manifest for path, manifest in self.manifests.items() if path.startswith(below)]
        return {manifest.name: manifest for manifest in manifests if self.lists(manifest)}

    def _folder(self, manifest: PackageJson) -> str:
        return folder_within(manifest.path, self.path)

    def _finding(self, path: str, line: int, problem: str, content: str, severity: Severity | None = None) -> Finding:
        fix = f"Run `{self.lock.manager.program} install` and commit `{self.path}`."
        message = f"`{self.path}` {problem}"
        return STALE_LOCK.finding(path, line, message, fingerprint=digest_of(content), fix=fix, severity=severity)


def _is_outside(constraint: str, version: str) -> bool:
    """npm's rules for pre-releases are its own, so those are never judged."""
    return "-" not in version and rules_out(npm_range(constraint), version)


def _differences(wanted: Table, recorded: Table) -> list[str]:
    """Returns the overrides that differ. The lock file holds what a `$name` or `catalog:` value stood for."""
    differences = list(wanted.keys() ^ recorded.keys())
    for key in wanted.keys() & recorded.keys():
        value = str(wanted[key])
        if value != str(recorded[key]) and not value.startswith(("$", "catalog:", "link:", "file:")):
            differences.append(key)
    return sorted(differences)
