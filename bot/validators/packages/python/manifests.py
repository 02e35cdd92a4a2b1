"""Reads what a Python project asks for."""

import posixpath
import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from packaging.requirements import InvalidRequirement, Requirement
from packaging.utils import canonicalize_name

from bot.model.regex import regex
from bot.validators.packages.documents import Table
from bot.validators.packages.listing import Listing
from bot.validators.source import SourceFile

ALWAYS = ""
"""The group of requirements that every install has."""
BUILD = "build"
"""The group of the build's requirements, which go into an environment of their own."""

_CONDITIONS = ("python", "platform", "markers", "sys_platform")
_HASH = regex(r"\s--hash[= ](\S+)")
_INCLUDE = regex(r"(?:-[rc]|--requirement|--constraint)[= ]*(\S+)")
_TOML_WORD = regex(r""""([^"\n]*)"|'([^'\n]*)'|^([\w.-]+)(?= *=)""")


@dataclass(frozen=True, slots=True)
class Want:
    name: str
    constraint: str
    marker: str
    group: str
    place: int | str
    """Its line or, in TOML, the text to look for."""
    is_standard: bool = True
    """False in a tool's own table, which other tools do not read."""
    extras: frozenset[str] = frozenset()


@dataclass
class PythonManifest:
    file: SourceFile
    listing: Listing = field(default_factory=Listing)
    wants: list[Want] = field(default_factory=list)
    includes: list[str] = field(default_factory=list)
    project: Table = field(default_factory=dict)
    uv: Table = field(default_factory=dict)

    @property
    def path(self) -> str:
        return self.file.path

    @property
    def name(self) -> str:
        return canonicalize_name(str(self.project.get("name", "")))

    def line_of(self, place: int | str) -> int:
        """Takes a line, or a key or string to look for in TOML."""
        return place if isinstance(place, int) else self._toml_lines.get(place, 1)

    def requirement(self, text: str, group: str, place: int | str, integrity: str = "") -> str:
        """Notes a PEP 508 requirement, and returns it with its versions blanked."""
        try:
            parsed = Requirement(text)
        except InvalidRequirement:
            return text
        name = canonicalize_name(parsed.name)
        extras = frozenset(map(canonicalize_name, parsed.extras))
        self.wants.append(Want(name, str(parsed.specifier), str(parsed.marker or ""), group, place, extras=extras))
        if parsed.url:
            self.listing.declare(name, parsed.url)
            return text
        # In one order, since Dependabot changes it.
        blank = self.listing.declare(name, ",".join(sorted(map(str, parsed.specifier), reverse=True)), integrity)
        return f"{name} {sorted(parsed.extras)} {blank} {parsed.marker}"

    def requirements(self, items: list[Any], group: str) -> list[Any]:
        if not isinstance(items, list):
            raise TypeError
        return [self.requirement(item, group, item) if isinstance(item, str) else item for item in items]

    def table(self, packages: Table, group: str) -> Table:
        """Notes Poetry's and Pipenv's `name = constraint`, and returns the table with its versions blanked."""
        return {key: value if key == "python" else self._entry(key, value, group) for key, value in packages.items()}

    def _entry(self, key: str, value: Any, group: str) -> object:
        if isinstance(value, list):
            return [self._entry(key, option, group) for option in value]
        details = {"version": value} if isinstance(value, str) else value
        name, constraint = canonicalize_name(key), details.get("version", "")
        marker = " ".join(str(details[condition]) for condition in _CONDITIONS if condition in details)
        self.wants.append(Want(name, constraint, marker, group, key, is_standard=False))
        return details | {"version": self.listing.declare(name, constraint)}

    @cached_property
    def _toml_lines(self) -> dict[str, int]:
        lines = enumerate(self.file.text.split("\n"), 1)
        words = [("".join(word), number) for number, line in lines for word in _TOML_WORD.findall(line)]
        return dict(reversed(words))


def read_manifest(file: SourceFile) -> PythonManifest:
    manifest = PythonManifest(file)
    if file.path.endswith((".txt", ".in")):
        manifest.listing.rest = list(_requirements_file(manifest))
        return manifest
    data = manifest.listing.rest = tomllib.loads(file.text)
    manifest.project = dict(data.get("project", {}))
    manifest.uv = dict(data.get("tool", {}).get("uv", {}))
    for table, key, group in list(_lists(data)):
        table[key] = manifest.requirements(table[key], group)
    for table, key, group in list(_tables(data)):
        table[key] = manifest.table(table[key], group)
    return manifest


def listing_of(file: SourceFile) -> Listing:
    return read_manifest(file).listing


def _lists(data: Table) -> Iterator[tuple[Table, str, str]]:
    project, uv = data.get("project", {}), data.get("tool", {}).get("uv", {})
    extras, groups = project.get("optional-dependencies", {}), data.get("dependency-groups", {})
    places = [(project, "dependencies", ALWAYS), (uv, "dev-dependencies", "group dev")]
    places += [(data.get("build-system", {}), "requires", BUILD)]
    places += [(extras, name, f"extra {canonicalize_name(name)}") for name in extras]
    places += [(groups, name, f"group {canonicalize_name(name)}") for name in groups]
    return ((table, key, group) for table, key, group in places if key in table)


def _tables(data: Table) -> Iterator[tuple[Table, str, str]]:
    poetry = data.get("tool", {}).get("poetry", {})
    places = [(poetry, "dependencies", ALWAYS), (poetry, "dev-dependencies", "group dev")]
    places += [(group, "dependencies", f"group {name}") for name, group in poetry.get("group", {}).items()]
    places += [(data, "packages", ALWAYS), (data, "dev-packages", "group dev")]
    return ((table, key, group) for table, key, group in places if isinstance(table.get(key), dict))


def _requirements_file(manifest: PythonManifest) -> Iterator[str]:
    for number, line in _logical_lines(manifest.file.text):
        if include := _INCLUDE.fullmatch(line):
            folder = posixpath.dirname(manifest.file.path)
            manifest.includes.append(posixpath.normpath(posixpath.join(folder, include[1])))
        hashes = " ".join(sorted(_HASH.findall(line)))
        text = _HASH.sub("", line).strip()
        yield manifest.requirement(text, ALWAYS, number, hashes) + (" with hashes" if hashes else "")


def _logical_lines(text: str) -> Iterator[tuple[int, str]]:
    pieces: list[str] = []
    for number, line in enumerate([*text.splitlines(), ""], 1):
        pieces.append(re.sub(r"(?:^|\s)#.*", "", line).rstrip())
        if not pieces[-1].endswith("\\"):
            if joined := "".join(piece.removesuffix("\\") for piece in pieces).strip():
                yield number - len(pieces) + 1, joined
            pieces = []
