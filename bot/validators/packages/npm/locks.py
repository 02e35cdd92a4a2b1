"""Reads each package manager's lock file into one form."""

import json
import posixpath
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property, lru_cache

from bot.formats.data import read_data
from bot.model.errors import FileError
from bot.model.evidence.dependencies import LockFile
from bot.model.limits import SECRET_SCAN_BYTES
from bot.model.regex import regex
from bot.validators.packages.documents import Table
from bot.validators.packages.folders import folders_of
from bot.validators.packages.listing import Listing, Pin
from bot.validators.packages.npm.manifests import INSTALLED, PEERS, SECTIONS, declared_in, split_name
from bot.validators.packages.versions import blanked, is_plain
from bot.validators.source import SourceFile

_TRAILING_COMMA = regex(r",(?=\s*+[}\]])")
_PNPM_KEYS_WITH_VERSIONS = ("packages", "snapshots", "importers", "catalogs", "specifiers", "time", *SECTIONS)
_YARN_FIELD = regex(r'( *)("[^"]*"|[^\s":]+):? *(.*)')


class PackageManager(Enum):
    NPM = auto()
    PNPM = auto()
    YARN_CLASSIC = auto()
    YARN = auto()
    BUN = auto()

    @property
    def program(self) -> str:
        return self.name.lower().removesuffix("_classic")

    @property
    def is_exact(self) -> bool:
        """Whether a frozen install fails on any constraint that differs from the recorded one."""
        return self in (PackageManager.PNPM, PackageManager.YARN)


@dataclass(frozen=True, slots=True)
class Locked:
    constraint: str | None
    version: str
    section: str = ""
    """Set where a frozen install fails on a dependency that has moved to another section."""


@dataclass
class NodeLock:
    manager: PackageManager
    listing: Listing = field(default_factory=Listing)
    projects: dict[str, dict[str, Locked]] = field(default_factory=dict)
    """Each project's own dependencies, by its folder relative to the lock file."""
    peers: dict[str, set[str]] | None = None
    """The peer dependencies that are provided for, by project. None if the lock file is not meant to have them."""
    hoisted: dict[str, Locked] = field(default_factory=dict)
    """What npm installs at the top, where it serves any project."""
    overrides: Table = field(default_factory=dict)
    catalogs: dict[str, dict[str, Locked]] = field(default_factory=dict)
    descriptors: set[str] = field(default_factory=set)
    """Yarn's `name@constraint` entries, for all projects together."""
    unresolved: set[str] = field(default_factory=set)
    """The packages on which something depends with a constraint that has no descriptor."""

    @cached_property
    def overridden(self) -> set[str]:
        """The names in the overrides, whose keys may be `name`, `name@range` or `parent>name`."""
        return {split_name(part)[0] for key in self.overrides for part in (key, key.rpartition(">")[2])}

    @cached_property
    def versions(self) -> dict[str, list[str]]:
        return self.listing.locked_versions()


@lru_cache(maxsize=4)
def read_lock(file: SourceFile) -> NodeLock:
    return LOCKS[posixpath.basename(file.path)](file)


def listing_of(file: SourceFile) -> Listing:
    return read_lock(file).listing


def _pins(name: str, version: str, entry: Table, source: str, integrity: str) -> Iterator[Pin]:
    """`source` is the download's address, or empty for the configured registry."""
    real_name = entry.get("name", name)
    origin = source.partition("#")[0].removesuffix(f"/{real_name}/-/{real_name.rpartition('/')[2]}-{version}.tgz")
    if not is_plain(version) or (source and origin == source.partition("#")[0]):
        origin = f"{name} at {version} from {source}"
    if real_name != name or entry.get("hasInstallScript") or entry.get("requiresBuild") or not integrity:
        origin += f" for {name} as {real_name}, {entry.get('hasInstallScript')}, {bool(integrity)}"
    yield Pin(name, version, origin, f"{integrity} {origin}")
    yield from _edges(entry)


def _edges(entry: Table) -> Iterator[Pin]:
    """Yields a package's own dependencies on anything but a registry's version of that name."""
    for section in ("dependencies", "optionalDependencies", "requires"):
        for name, wanted in (entry.get(section) or {}).items():
            source = wanted.partition("(")[0].removeprefix("npm:") if isinstance(wanted, str) else ""
            if re.search("[:/@]", source):
                yield Pin(f"{name} -> {source}", "", f"{name} -> {source}")


def _npm(file: SourceFile) -> NodeLock:
    data = json.loads(file.text)
    lock = NodeLock(PackageManager.NPM)
    packages = data.get("packages", {})
    blanked_projects = {}
    peers = {}
    for place, entry in packages.items():
        above, is_dependency, name = place.rpartition("node_modules/")
        if is_dependency:
            version = entry.get("version", "")
            if not above:
                lock.hoisted[name] = Locked(None, version)
            lock.listing.locked += _pins(name, version, entry, entry.get("resolved") or "", entry.get("integrity", ""))
        else:
            blanked_projects[place] = declared_in(entry, Listing())
            lock.projects[place] = _npm_project(packages, place)
            peers[place] = set(entry.get(PEERS) or ())
    lock.listing.locked += _nested_pins(data)
    if packages:
        lock.peers = {place: names | lock.hoisted.keys() for place, names in peers.items()}
    else:
        versions = data.get("dependencies", {}).items()
        lock.projects[""] = {name: Locked(None, entry.get("version", "")) for name, entry in versions}
    lock.listing.rest = data | {"packages": blanked_projects, "dependencies": None}
    return lock


def _npm_project(packages: Table, project: str) -> dict[str, Locked]:
    dependencies = {}
    for section in INSTALLED:
        for name, constraint in (packages[project].get(section) or {}).items():
            places = [posixpath.join(folder, "node_modules", name) for folder in folders_of(f"{project}/.")]
            copies = [packages[place] for place in places if place in packages]
            if copies:
                dependencies[name] = Locked(constraint, copies[0].get("version", ""))
            elif section == "optionalDependencies":  # npm knew of it, and could not get it.
                dependencies[name] = Locked(constraint, "")
    return dependencies


def _nested_pins(parent: Table) -> Iterator[Pin]:
    """Yields the tree that lock files of versions 1 and 2 hold."""
    for name, entry in parent.get("dependencies", {}).items():
        yield from _pins(name, entry.get("version", ""), entry, entry.get("resolved") or "", entry.get("integrity", ""))
        yield from _nested_pins(entry)


def _pnpm(file: SourceFile) -> NodeLock:
    lock = NodeLock(PackageManager.PNPM)
    rests = []
    # Where pnpm's own version is locked too, that comes first, in a document of its own.
    for document in re.split(r"(?m)^---\s", file.text):
        data = read_data(file.path, document.encode(), SECRET_SCAN_BYTES).value or {}
        for key, entry in (data.get("packages") or {}).items():
            lock.listing.locked += _pnpm_pins(key, entry)
        for entry in (data.get("snapshots") or {}).values():
            lock.listing.locked += _edges(entry)
        importers = data.get("importers") or {".": data}
        catalogs = data.get("catalogs") or {}
        lock.projects = {_folder(folder): _pnpm_project(importer) for folder, importer in importers.items()}
        lock.catalogs = {name: _pnpm_project({"dependencies": catalog}) for name, catalog in catalogs.items()}
        lock.overrides = dict(data.get("overrides") or {})
        if (data.get("settings") or {}).get("autoInstallPeers"):
            lock.peers = {folder: set(project) for folder, project in lock.projects.items()}
        settings = {key: value for key, value in data.items() if key not in _PNPM_KEYS_WITH_VERSIONS}
        rests.append((_blanked(lock.projects), _blanked(lock.catalogs), settings))
    lock.listing.rest = rests
    return lock


def _pnpm_pins(key: str, entry: Table) -> Iterator[Pin]:
    if old_style := re.fullmatch(r"/((?:@[^/]+/)?[^/@]+)/([^_/]+).*", key):
        name, version = old_style.groups()
    else:
        name, version = split_name(key.lstrip("/").partition("(")[0])
    resolution = dict(entry.get("resolution", {}))
    integrity = resolution.pop("integrity", "")
    tarball = resolution.pop("tarball", "")
    return _pins(name, version, entry, tarball + str(resolution or ""), integrity)


def _pnpm_project(importer: Table) -> dict[str, Locked]:
    dependencies = {}
    for section in INSTALLED:
        for name, entry in (importer.get(section) or {}).items():
            if isinstance(entry, dict):
                dependencies[name] = Locked(str(entry["specifier"]), str(entry["version"]).partition("(")[0], section)
            else:
                dependencies[name] = Locked(str(importer["specifiers"][name]), str(entry).partition("_")[0], section)
    return dependencies


def _blanked(projects: dict[str, dict[str, Locked]]) -> object:
    return {
        (folder, name): (blanked(locked.constraint or ""), blanked(locked.version))
        for folder, project in projects.items()
        for name, locked in project.items()
    }


def _folder(text: str) -> str:
    return "" if text == "." else text


def _bun(file: SourceFile) -> NodeLock:
    data = json.loads(_TRAILING_COMMA.sub("", file.text))
    lock = NodeLock(PackageManager.BUN)
    versions = {}
    for key, (identity, *details) in data.get("packages", {}).items():
        name, versions[key] = split_name(identity)
        source, entry, integrity = details if len(details) == 3 and isinstance(details[0], str) else (details, {}, "")
        alias = name if key == name or key.endswith(f"/{name}") else key
        lock.listing.locked += _pins(alias, versions[key], entry | {"name": name}, str(source), integrity)
    workspaces = data.get("workspaces", {})
    for folder, project in workspaces.items():
        lock.projects[folder] = {
            name: Locked(constraint, versions.get(f"{project.get('name')}/{name}") or versions.get(name, ""))
            for section in INSTALLED
            for name, constraint in project.get(section, {}).items()
        }
    lock.overrides = dict(data.get("overrides", {}))
    projects = {folder: declared_in(project, Listing()) for folder, project in workspaces.items()}
    lock.listing.rest = data | {"packages": None, "workspaces": projects}
    return lock


def _yarn(file: SourceFile) -> NodeLock:
    entries = _yarn_entries(file)
    metadata = entries.pop("__metadata", None)
    lock = NodeLock(PackageManager.YARN_CLASSIC if metadata is None else PackageManager.YARN)
    lock.listing.rest = metadata
    for key, entry in entries.items():
        descriptors = [descriptor.strip('" ') for descriptor in key.split(",")]
        for descriptor in descriptors:
            lock.descriptors.add(descriptor.replace("@npm:", "@", 1))
            lock.listing.locked += _yarn_pins(descriptor, entry)
    if lock.manager is PackageManager.YARN:
        _read_yarn_workspaces(list(entries.values()), lock)
    return lock


def _yarn_pins(descriptor: str, entry: Table) -> Iterator[Pin]:
    name, wanted = split_name(descriptor)
    version = entry.get("version", "")
    source = entry.get("resolved") or entry.get("resolution", "")
    integrity = entry.get("integrity") or entry.get("checksum") or source.partition("#")[2] or entry.get("conditions")
    if source == f"{name}@npm:{version}":
        return _pins(name, version, entry, "", integrity or "")
    real_name = split_name(wanted.removeprefix("npm:"))[0] if re.match("npm:.+@", wanted) else name
    return _pins(name, version, entry | {"name": real_name}, source, integrity or "")


def _read_yarn_workspaces(entries: list[Table], lock: NodeLock) -> None:
    lock.peers = {}
    for entry in entries:
        dependencies = {name: wanted.removeprefix("npm:") for name, wanted in entry.get("dependencies", {}).items()}
        for name, wanted in dependencies.items():
            if f"{name}@{wanted.rstrip()}" not in lock.descriptors and is_plain(wanted):
                lock.unresolved.add(name)
        _, source = split_name(entry.get("resolution", ""))
        if source.startswith("workspace:"):
            folder = _folder(source.removeprefix("workspace:"))
            lock.projects[folder] = {name: Locked(wanted, "") for name, wanted in dependencies.items()}
            lock.peers[folder] = set(entry.get(PEERS, ()))


def _yarn_entries(file: SourceFile) -> dict[str, Table]:
    """Yarn 1's own format and later versions' YAML differ only by a colon."""
    entries: dict[str, Table] = {}
    entry: Table = {}
    section: Table = {}
    for number, line in enumerate(map(str.rstrip, file.text.splitlines()), 1):
        if not line or line.lstrip().startswith("#"):
            continue
        if not line.startswith(" ") and line.endswith(":"):
            entry = entries[line[:-1]] = {}
        elif line.startswith(" ") and (parts := _YARN_FIELD.fullmatch(line)):
            key, value = parts[2].strip('"'), parts[3].strip('"')
            if len(parts[1]) > 2:
                section[key] = value
            elif value:
                entry[key] = value
            else:
                section = entry[key] = {}
        else:
            raise FileError(file.path, number, "This is not a line that Yarn writes.")
    return entries


LOCKS: dict[str, Callable[[SourceFile], NodeLock]] = {
    LockFile.NPM: _npm,
    LockFile.NPM_SHRINKWRAP: _npm,
    LockFile.PNPM: _pnpm,
    LockFile.YARN: _yarn,
    LockFile.BUN: _bun,
}
