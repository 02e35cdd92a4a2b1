"""Reads each Python tool's lock file into one form."""

import json
import posixpath
import tomllib
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from urllib.parse import unquote, urlsplit

from packaging.utils import canonicalize_name

from bot.model.evidence.dependencies import LockFile
from bot.model.regex import regex
from bot.validators.packages.documents import Table
from bot.validators.packages.listing import Listing, Pin
from bot.validators.packages.python.manifests import ALWAYS
from bot.validators.packages.versions import blanked
from bot.validators.source import SourceFile

_EXTRA_MARKER = regex(r"extra == '([^']+)'")
_POETRY_HEADER = regex(r"#.*Poetry (\d{1,4})\.(\d{1,4})")


@dataclass(frozen=True)
class UvRequirement:
    name: str
    constraint: str
    groups: frozenset[str]
    extras: frozenset[str]
    has_own_source: bool


@dataclass(frozen=True)
class UvProject:
    name: str
    version: str
    requirements: list[UvRequirement]
    groups: frozenset[str] | None
    """The names of its dependency groups. None if the lock file is too old to record empty ones."""


@dataclass(frozen=True)
class UvWorkspace:
    """What uv records of the manifests that it locked."""

    python: str
    projects: dict[str, UvProject]
    """By folder, relative to the lock file."""
    limits: dict[str, list[UvRequirement]]
    """Overrides and constraints, by their key under `[tool.uv]`."""


@dataclass
class PythonLock:
    install: str
    """The command that brings it up to date."""
    listing: Listing = field(default_factory=Listing)
    uv: UvWorkspace | None = None
    content_hash: str = ""
    """Poetry's hash of what the manifest asked for."""
    poetry_version: tuple[int, ...] = ()

    @cached_property
    def versions(self) -> dict[str, list[str]]:
        return self.listing.locked_versions()


@lru_cache(maxsize=4)
def read_lock(file: SourceFile) -> PythonLock:
    return LOCKS[posixpath.basename(file.path)](file)


def listing_of(file: SourceFile) -> Listing:
    return read_lock(file).listing


def _uv(file: SourceFile) -> PythonLock:
    data = tomllib.loads(file.text)
    manifest = data.get("manifest", {})
    limits = {
        "override-dependencies": [_uv_requirement(want, ALWAYS) for want in manifest.get("overrides", ())],
        "constraint-dependencies": [_uv_requirement(want, ALWAYS) for want in manifest.get("constraints", ())],
    }
    workspace = UvWorkspace(data.get("requires-python", ""), {}, limits)
    lock = PythonLock("uv lock", uv=workspace)
    blanked_projects = []
    for package in data.get("package", ()):
        source = package.get("source", {})
        if folder := source.get("editable") or source.get("virtual"):
            metadata = package.get("metadata", {})
            groups = {ALWAYS: metadata.get("requires-dist", ())}
            groups |= {f"group {name}": wants for name, wants in metadata.get("requires-dev", {}).items()}
            requirements = [_uv_requirement(want, group) for group, wants in groups.items() for want in wants]
            group_names = frozenset(metadata.get("requires-dev", ())) if data.get("revision") else None
            project = UvProject(package["name"], package.get("version", ""), requirements, group_names)
            workspace.projects["" if folder == "." else folder] = project
            blanked_projects.append((source, project.version, [_blanked(wants) for wants in groups.values()]))
        else:
            files = [*package.get("wheels", ()), *filter(None, [package.get("sdist")])]
            lock.listing.locked += _pins(package, source, files, from_index="registry" in source)
    root_groups = {name: _blanked(wants) for name, wants in manifest.pop("dependency-groups", {}).items()}
    lock.listing.rest = data | {"package": blanked_projects, "revision": None, "dependency-groups": root_groups}
    return lock


def _uv_requirement(want: Table, group: str) -> UvRequirement:
    in_extras = [f"extra {name}" for name in _EXTRA_MARKER.findall(want.get("marker", ""))]
    return UvRequirement(
        want["name"],
        want.get("specifier", ""),
        groups=frozenset([group] if group or not in_extras else in_extras),
        extras=frozenset(want.get("extras", ())),
        has_own_source=bool(want.keys() & {"editable", "virtual", "directory", "path", "git", "url"}),
    )


def _blanked(wants: list[Table]) -> list[Table]:
    return [want | {"specifier": blanked(want.get("specifier", ""))} for want in wants]


def _poetry(file: SourceFile) -> PythonLock:
    """Reads PDM's lock file too, which has the same layout."""
    data = tomllib.loads(file.text)
    metadata = data.get("metadata", {})
    tool = posixpath.basename(file.path).removesuffix(".lock")
    lock = PythonLock(f"{tool} lock", content_hash=metadata.get("content-hash", ""))
    if header := _POETRY_HEADER.match(file.text):
        lock.poetry_version = int(header[1]), int(header[2])
    for package in data.get("package", ()):
        source = package.get("source") or {
            key: package[key] for key in ("git", "revision", "path", "url") if key in package
        }
        files = package.get("files") or metadata.get("files", {}).get(package["name"], ())
        lock.listing.locked += _pins(package, source, files, from_index=not source or source.get("type") == "legacy")
    lock.listing.rest = data | {
        "package": None,
        "metadata": metadata | dict.fromkeys(("content-hash", "content_hash", "files")),
    }
    return lock


def _pipenv(file: SourceFile) -> PythonLock:
    data = json.loads(file.text)
    lock = PythonLock("pipenv lock")
    lock.listing.rest = data.pop("_meta", {}) | {"hash": None}
    for name, entry in (pair for section in data.values() for pair in section.items()):
        package = {"name": name, "version": entry.get("version", "").removeprefix("==")}
        source = {key: entry[key] for key in entry if key not in ("version", "hashes", "markers", "extras")}
        files = [{"hash": digest} for digest in entry.get("hashes", ())]
        lock.listing.locked += _pins(package, source, files, from_index=set(source) <= {"index"})
    return lock


def _pins(package: Table, source: Table, files: list[Table], *, from_index: bool) -> Iterator[Pin]:
    name, version = canonicalize_name(package["name"]), package.get("version", "")
    addresses = [urlsplit(download["url"]) for download in files if "url" in download]
    origin = f"{sorted(source.items())} {sorted({(address.scheme, address.netloc) for address in addresses})}"
    prefix = canonicalize_name(f"{name}-{version}")
    own_files = all(_file_name(address.path).startswith(f"{prefix}-") for address in addresses)
    if not (from_index and own_files and files):
        origin += f" for {name} {version}"
    yield Pin(name, version, origin, " ".join([origin, *sorted(download.get("hash", "") for download in files)]))


def _file_name(path: str) -> str:
    return canonicalize_name(unquote(posixpath.basename(path)))


LOCKS: dict[str, Callable[[SourceFile], PythonLock]] = {
    LockFile.UV: _uv,
    LockFile.POETRY: _poetry,
    LockFile.PDM: _poetry,
    LockFile.PIPENV: _pipenv,
}
