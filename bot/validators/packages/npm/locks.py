"""Reads each package manager's lock file into one form."""

import json
import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from bot.formats.data import read_data
from bot.model.errors import FileError
from bot.model.limits import SECRET_SCAN_BYTES
from bot.validators.packages import folders_of
from bot.validators.packages.documents import Table
from bot.validators.packages.listing import Listing, Pin
from bot.validators.packages.npm.manifests import INSTALLED, SECTIONS, declared_in
from bot.validators.packages.versions import blanked, is_plain
from bot.validators.source import SourceFile

_TRAILING_COMMA = re.compile(r",(?=\s*+[}\]])")
_YARN_FIELD = re.compile(r'( *)("[^"]*"|[^\s":]+):? *(.*)')


@dataclass(frozen=True, slots=True)
class Locked:
    constraint: str | None
    version: str


@dataclass
class Lock:
    install: str
    """The command that brings it up to date."""
    listing: Listing = field(default_factory=Listing)
    projects: dict[str, dict[str, Locked]] = field(default_factory=dict)
    """Each project's own dependencies, by its folder relative to the lock file."""
    hoisted: dict[str, Locked] = field(default_factory=dict)
    """What npm installs at the top, where it serves any project."""
    exact: bool = False
    """A frozen install fails on any constraint that differs from the recorded one."""
    overridden: set[str] = field(default_factory=set)
    descriptors: set[str] | None = None
    """Yarn records `name@constraint` for all projects together instead."""


@lru_cache(maxsize=4)
def read_lock(file: SourceFile) -> Lock:
    return LOCKS[posixpath.basename(file.path)](file)


def listing_of(file: SourceFile) -> Listing:
    return read_lock(file).listing


def split_name(text: str) -> tuple[str, str]:
    """`@scope/name@1.0` as its name and the rest."""
    name, _, rest = text[1:].partition("@")
    return text[:1] + name, rest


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
    """A package's own dependencies on anything but a registry's version of that name."""
    for section in ("dependencies", "optionalDependencies", "requires"):
        for name, wanted in (entry.get(section) or {}).items():
            if isinstance(wanted, str) and re.search("[:/@]", wanted := wanted.partition("(")[0].removeprefix("npm:")):
                yield Pin(f"{name} -> {wanted}", "", f"{name} -> {wanted}")


def _npm(file: SourceFile) -> Lock:
    data, lock = json.loads(file.text), Lock("npm install")
    packages, projects = data.get("packages", {}), {}
    for place, entry in packages.items():
        above, inside, name = place.rpartition("node_modules/")
        if inside:
            if not above:
                lock.hoisted[name] = Locked(None, entry.get("version", ""))
            source, integrity = entry.get("resolved") or "", entry.get("integrity", "")
            lock.listing.locked += _pins(name, entry.get("version", ""), entry, source, integrity)
        else:
            projects[place] = declared_in(entry, Listing())
            names = {name: each for section in INSTALLED for name, each in (entry.get(section) or {}).items()}
            found = {name: _installed(packages, place, name) for name in names}
            lock.projects[place] = {name: Locked(names[name], each) for name, each in found.items() if each is not None}
    lock.listing.locked += _nested_pins(data)
    if not packages:
        versions = data.get("dependencies", {}).items()
        lock.projects[""] = {name: Locked(None, entry.get("version", "")) for name, entry in versions}
    lock.listing.rest = data | {"packages": projects, "dependencies": None}
    return lock


def _installed(packages: Table, project: str, name: str) -> str | None:
    places = (posixpath.join(folder, "node_modules", name) for folder in folders_of(f"{project}/."))
    return next((packages[place].get("version", "") for place in places if place in packages), None)


def _nested_pins(parent: Table) -> Iterator[Pin]:
    """The tree that lock files of versions 1 and 2 hold."""
    for name, entry in parent.get("dependencies", {}).items():
        yield from _pins(name, entry.get("version", ""), entry, entry.get("resolved") or "", entry.get("integrity", ""))
        yield from _nested_pins(entry)


def _pnpm(file: SourceFile) -> Lock:
    lock, rests = Lock("pnpm install", exact=True), []
    # Where pnpm's own version is locked too, that comes first, in a document of its own.
    for document in re.split(r"(?m)^---\s", file.text):
        data = read_data(file.path, document.encode(), SECRET_SCAN_BYTES).value or {}
        for key, entry in (data.get("packages") or {}).items():
            old_style = re.fullmatch(r"/((?:@[^/]+/)?[^/@]+)/([^_/]+).*", key)
            name, version = old_style.groups() if old_style else split_name(key.lstrip("/").partition("(")[0])
            resolution = dict(entry.get("resolution", {}))
            integrity, tarball = resolution.pop("integrity", ""), resolution.pop("tarball", "")
            lock.listing.locked += _pins(name, version, entry, tarball + str(resolution or ""), integrity)
        for entry in (data.get("snapshots") or {}).values():
            lock.listing.locked += _edges(entry)
        importers = data.get("importers") or {".": data}
        lock.projects = {_folder(folder): _pnpm_project(each) for folder, each in importers.items()}
        lock.overridden = {split_name(key.rpartition(">")[2])[0] for key in data.get("overrides") or {}}
        lock.overridden |= {split_name(key)[0] for key in data.get("overrides") or {}}
        catalogs = {name: _pnpm_project({"dependencies": each}) for name, each in (data.get("catalogs") or {}).items()}
        moving = ("packages", "snapshots", "importers", "catalogs", "specifiers", "time", *SECTIONS)
        rests.append((_blanked(lock.projects), _blanked(catalogs), {k: v for k, v in data.items() if k not in moving}))
    lock.listing.rest = rests
    return lock


def _pnpm_project(importer: Table) -> dict[str, Locked]:
    entries = {name: entry for section in INSTALLED for name, entry in (importer.get(section) or {}).items()}
    return {
        name: Locked(str(entry["specifier"]), str(entry["version"]).partition("(")[0])
        if isinstance(entry, dict)
        else Locked(str(importer["specifiers"][name]), str(entry).partition("_")[0])
        for name, entry in entries.items()
    }


def _blanked(projects: dict[str, dict[str, Locked]]) -> object:
    return {
        (folder, name): (blanked(each.constraint or ""), blanked(each.version))
        for folder, project in projects.items()
        for name, each in project.items()
    }


def _folder(text: str) -> str:
    return "" if text == "." else text


def _bun(file: SourceFile) -> Lock:
    data, lock = json.loads(_TRAILING_COMMA.sub("", file.text)), Lock("bun install")
    packages, versions = data.get("packages", {}), {}
    for key, (identity, *details) in packages.items():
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
    lock.overridden = set(data.get("overrides", {}))
    projects = {folder: declared_in(project, Listing()) for folder, project in workspaces.items()}
    lock.listing.rest = data | {"packages": None, "workspaces": projects}
    return lock


def _yarn(file: SourceFile) -> Lock:
    entries, lock = _yarn_entries(file), Lock("yarn install")
    lock.descriptors = set()
    lock.listing.rest = entries.pop("__metadata", None)
    for key, entry in entries.items():
        descriptors = [each.strip('" ') for each in key.split(",")]
        lock.descriptors |= {each.replace("@npm:", "@", 1) for each in descriptors}
        version = entry.get("version", "")
        source = entry.get("resolved") or entry.get("resolution", "")
        integrity = (
            entry.get("integrity") or entry.get("checksum") or source.partition("#")[2] or entry.get("conditions")
        )
        for name, wanted in map(split_name, descriptors):
            if source == f"{name}@npm:{version}":
                lock.listing.locked += _pins(name, version, entry, "", integrity or "")
            else:
                real_name = split_name(wanted.removeprefix("npm:"))[0] if re.match("npm:.+@", wanted) else name
                lock.listing.locked += _pins(name, version, entry | {"name": real_name}, source, integrity or "")
    return lock


def _yarn_entries(file: SourceFile) -> dict[str, Table]:
    """Yarn 1's own format and later versions' YAML differ only by a colon."""
    entries: dict[str, Table] = {}
    entry: Table = {}
    section: Table = {}
    for number, line in enumerate(file.text.splitlines(), 1):
        if not (line := line.rstrip()) or line.lstrip().startswith("#"):
            continue
        if not line.startswith(" ") and line.endswith(":"):
            entry = entries[line[:-1]] = {}
        elif line.startswith(" ") and (found := _YARN_FIELD.fullmatch(line)):
            key, value = found[2].strip('"'), found[3].strip('"')
            if len(found[1]) > 2:
                section[key] = value
            elif value:
                entry[key] = value
            else:
                section = entry[key] = {}
        else:
            raise FileError(file.path, number, "This is not a line that Yarn writes.")
    return entries


LOCKS = {
    "package-lock.json": _npm,
    "npm-shrinkwrap.json": _npm,
    "pnpm-lock.yaml": _pnpm,
    "yarn.lock": _yarn,
    "bun.lock": _bun,
}
