"""package.json and pnpm's catalogs."""

import json

from bot.formats.data import read_data
from bot.validators.packages.documents import Table
from bot.validators.packages.listing import Listing
from bot.validators.source import SourceFile

INSTALLED = ("dependencies", "optionalDependencies", "devDependencies")
SECTIONS = (*INSTALLED, "peerDependencies")


def package_json(file: SourceFile) -> Listing:
    listing = Listing()
    manifest = declared_in(json.loads(file.text), listing)
    # The order of conditions under `exports` decides which file is loaded, so the text is compared, not the value.
    listing.rest = json.dumps(manifest)
    return listing


def catalogs(file: SourceFile) -> Listing:
    listing, workspace = Listing(), read_data(file.path, file.data).value or {}
    listing.rest = workspace | {
        "catalog": listing.declare_all(workspace.get("catalog") or {}),
        "catalogs": {name: listing.declare_all(each) for name, each in (workspace.get("catalogs") or {}).items()},
    }
    return listing


def declared_in(manifest: Table, listing: Listing) -> Table:
    """The manifest with its constraints moved into the listing."""
    return manifest | {section: listing.declare_all(manifest.get(section) or {}) for section in SECTIONS}
