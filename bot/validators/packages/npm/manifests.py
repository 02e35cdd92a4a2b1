"""Reads `package.json` and `pnpm-workspace.yaml`."""

import json
from dataclasses import dataclass
from functools import cached_property

from bot.formats.data import read_data
from bot.formats.document import Document
from bot.model.errors import FileError
from bot.validators.packages.documents import Table
from bot.validators.packages.listing import Listing
from bot.validators.source import SourceFile

INSTALLED = ("dependencies", "optionalDependencies", "devDependencies")
PEERS = "peerDependencies"
SECTIONS = (*INSTALLED, PEERS)
PNPM_WORKSPACE = "pnpm-workspace.yaml"


@dataclass(frozen=True)
class PackageJson:
    file: SourceFile
    name: str
    version: str
    wants: dict[str, dict[str, str]]
    """The constraints, by package and then by section."""
    optional_peers: frozenset[str]
    overrides: Table
    resolutions: Table
    pnpm_overrides: Table
    workspaces: tuple[str, ...]

    @property
    def path(self) -> str:
        return self.file.path

    @cached_property
    def forced(self) -> frozenset[str]:
        """The packages whose version `overrides` or `resolutions` may replace."""
        keys = [key.removeprefix("**/") for key in (*self.overrides, *self.resolutions)]
        last_steps = [key.rpartition("/")[2] for key in keys]
        scoped_last_steps = ["/".join(key.split("/")[-2:]) for key in keys]
        return frozenset(split_name(name)[0] for name in (*keys, *last_steps, *scoped_last_steps))

    def line_of(self, *keys: str) -> int:
        return self._document.line_of(*keys) if self._document else 1

    @cached_property
    def _document(self) -> Document | None:
        try:
            return read_data(self.file.path, self.file.data)
        except FileError:  # npm accepts more than that reader does, such as a repeated key.
            return None


@dataclass(frozen=True)
class PnpmWorkspace:
    document: Document
    packages: tuple[str, ...]
    catalogs: dict[str, Table]
    overrides: Table


def read_package_json(file: SourceFile) -> PackageJson:
    data = json.loads(file.text)
    wants: dict[str, dict[str, str]] = {}
    for section in SECTIONS:
        for name, constraint in (data.get(section) or {}).items():
            if isinstance(constraint, str) and not name.startswith("//"):
                wants.setdefault(name, {})[section] = constraint
    workspaces = data.get("workspaces") or ()
    if isinstance(workspaces, dict):
        workspaces = workspaces.get("packages", ())
    peers_meta = data.get("peerDependenciesMeta") or {}
    return PackageJson(
        file,
        name=str(data.get("name")),
        version=str(data.get("version", "")),
        wants=wants,
        optional_peers=frozenset(name for name, meta in peers_meta.items() if meta != {"optional": False}),
        overrides=dict(data.get("overrides") or {}),
        resolutions=dict(data.get("resolutions") or {}),
        pnpm_overrides=dict((data.get("pnpm") or {}).get("overrides") or {}),
        workspaces=tuple(map(str, workspaces)),
    )


def read_pnpm_workspace(file: SourceFile) -> PnpmWorkspace:
    document = read_data(file.path, file.data)
    data = document.value or {}
    catalogs = {"default": data.get("catalog")} | (data.get("catalogs") or {})
    return PnpmWorkspace(
        document,
        packages=tuple(map(str, data.get("packages") or ())),
        catalogs={name: dict(catalog or {}) for name, catalog in catalogs.items()},
        overrides=dict(data.get("overrides") or {}),
    )


def package_json(file: SourceFile) -> Listing:
    listing = Listing()
    manifest = declared_in(json.loads(file.text), listing)
    # The order of conditions under `exports` decides which file is loaded, so the text is compared, not the value.
    listing.rest = json.dumps(manifest)
    return listing


def catalogs(file: SourceFile) -> Listing:
    listing = Listing()
    workspace = read_data(file.path, file.data).value or {}
    named = workspace.get("catalogs") or {}
    listing.rest = workspace | {
        "catalog": listing.declare_all(workspace.get("catalog") or {}),
        "catalogs": {name: listing.declare_all(catalog) for name, catalog in named.items()},
    }
    return listing


def declared_in(manifest: Table, listing: Listing) -> Table:
    """Returns the manifest with its constraints moved into the listing."""
    return manifest | {section: listing.declare_all(manifest.get(section) or {}) for section in SECTIONS}


def split_name(text: str) -> tuple[str, str]:
    """Splits `@scope/name@1.0` into its name and the rest."""
    name, _, rest = text[1:].partition("@")
    return text[:1] + name, rest
