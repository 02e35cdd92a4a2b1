"""Finds features in trees: all of them, one by name, or those that a change touches or names."""

import logging
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from functools import cached_property

from bot.check.pool import in_parallel
from bot.check.specs.findings import FolderChange, checked, compared_folders
from bot.config.load import load_settings
from bot.config.settings import Settings
from bot.model.change import Intent
from bot.model.errors import FileError, UsageError
from bot.model.files import FileChange, Tree
from bot.model.findings import Finding
from bot.model.limits import DOCUMENT_BYTES
from bot.model.specs.features import Feature, FeatureChange
from bot.specs.feature import feature_of
from bot.specs.folder import Folder
from bot.specs.linking import NameIndex, linked_by, mentions_in
from bot.specs.places import FeaturePlace, Listing, Locator, folders_of, place_holding
from bot.validators.spec.tasks import graph_errors

logger = logging.getLogger(__name__)

_BATCH = 500
_WORTH_WORKERS = 50
_FIRST_FEW = 5


class FeatureFinder:
    """Finds the features of one tree. Without settings, it goes by those in the tree."""

    def __init__(self, tree: Tree, settings: Settings | None = None) -> None:
        self.tree = tree
        self.locator = Locator(settings or _settings_in(tree))

    @cached_property
    def candidates(self) -> list[FeaturePlace]:
        """The folders that may be features. Folders are listed and files are not, which keeps a monorepo quick."""
        return self.locator.places_among(self.tree.folders())

    def listing(self, places: Iterable[FeaturePlace] | None = None) -> Listing:
        """Returns those of these places that are features, or else all features."""
        wanted = set(self.candidates if places is None else places)
        listing = self.locator.listing(self.files_under({place.top for place in wanted}))
        return {place: names for place, names in listing.items() if place in wanted}

    def files_under(self, folders: Collection[str]) -> list[str]:
        return self.tree.files(*sorted(folders)) if folders else []

    def has_features(self) -> bool:
        return bool(self.listing(self.candidates[:_FIRST_FEW]) or self.listing(self.candidates[_FIRST_FEW:]))

    def folder_named(self, name: str) -> Folder:
        """Finds a feature by its name or folder, or by its number or words. An active one comes before an archived."""
        wanted = name.removeprefix("./").rstrip("/")
        whole, partial = [], []
        for place in self.candidates:
            if wanted in (place.name, place.short_name, place.path, place.path.rpartition("/")[2]):
                whole.append(place)
            elif place.short_name[0].isdigit() and wanted in place.short_name.split("-", 1):
                partial.append(place)
        listing = self.listing(whole) or self.listing(partial)
        places = [place for place in listing if not place.archived] or list(listing)
        places = [place for place in places if place.name == wanted] or places
        if len(places) > 1:
            paths = ", ".join(place.path for place in places)
            raise UsageError(f"{name!r} fits several features. Use one of: {paths}.")
        if not places:
            close = get_close_matches(wanted, {place.short_name for place in self.listing()}, n=1)
            advice = f"Did you mean {close[0]!r}?" if close else "`morph feature list` shows those that there are."
            raise UsageError(f"No feature is named {name!r}. {advice}")
        return folders_in(self.tree, {places[0]: listing[places[0]]})[0]


@dataclass(frozen=True, slots=True)
class LinkedFeatures:
    """The features that a change touches or names."""

    changes: Sequence[FolderChange] = ()
    findings: Sequence[Finding] = ()
    reasons: dict[str, str] = field(default_factory=dict)
    suggestions: dict[str, str] = field(default_factory=dict)


def read_features(tree: Tree, settings: Settings | None = None) -> list[Feature]:
    """Returns all features, archived ones included, in the order of their paths."""
    return list(features_in(tree, FeatureFinder(tree, settings).listing()))


def find_feature(tree: Tree, name: str, settings: Settings | None = None) -> Feature:
    return feature_of(FeatureFinder(tree, settings).folder_named(name))


def has_features(tree: Tree, settings: Settings | None = None) -> bool:
    return FeatureFinder(tree, settings).has_features()


def findings_of(tree: Tree, feature: Feature, settings: Settings | None = None) -> list[Finding]:
    """Returns all that the validator finds in one feature as it stands."""
    folders = folders_in(tree, FeatureFinder(tree, settings).locator.listing(feature.blobs))
    return [finding for _, findings in checked(tree, folders).values() for finding in findings]


def require_order(feature: Feature) -> None:
    """Raises, with the file, the line and the fix, if the feature's tasks cannot be read or put in an order."""
    for fault in feature.unreadable:
        if fault.path in feature.task_paths:
            raise FileError(fault.path, fault.line, fault.text)
    for finding in graph_errors(feature):
        raise FileError(finding.path, finding.line, f"{finding.message} {finding.fix}")


def changed_features(
    files: Sequence[FileChange], before: Tree, after: Tree, intent: Intent, settings: Settings
) -> tuple[tuple[FeatureChange, ...], tuple[Finding, ...]]:
    """Returns the features that a change touches or names, and the spec findings that it brings to them."""
    linked = linked_features(files, before, FeatureFinder(after, settings), intent)
    return tuple(change.features for change in linked.changes), tuple(linked.findings)


def linked_features(files: Sequence[FileChange], before: Tree, finder: FeatureFinder, intent: Intent) -> LinkedFeatures:
    """Returns the features that the change edits or names. `finder` looks at the head."""
    paths = [path for file in files for path in file.paths]
    old, new = _touched(paths, before, finder)
    reasons, suggestions = _named(intent, paths, finder)
    named = finder.listing(place for place in reasons if place not in new)
    changes, findings = compared_folders(
        files, before, finder.tree, folders_in(before, old), folders_in(finder.tree, new)
    )
    links = {change.features.feature.path: "its files change here" for change in changes}
    for folder in folders_in(finder.tree, named):
        feature = feature_of(folder)
        changes.append(FolderChange(folder, folder, FeatureChange(feature, feature)))
        links[feature.path] = reasons[folder.place]
    return LinkedFeatures(changes, findings, links, suggestions)


def features_in(tree: Tree, listing: Listing) -> Iterator[Feature]:
    """Reads a batch at a time, which keeps little in memory, and on all cores where there are many."""
    places = list(listing)
    for start in range(0, len(places), _BATCH):
        folders = folders_in(tree, {place: listing[place] for place in places[start : start + _BATCH]})
        features = in_parallel(feature_of, folders) if len(folders) >= _WORTH_WORKERS else [None] * len(folders)
        yield from (feature or feature_of(folder) for feature, folder in zip(features, folders, strict=True))


def folders_in(tree: Tree, listing: Listing) -> list[Folder]:
    paths = [f"{place.path}/{name}" for place, names in listing.items() for name in names]
    blobs = tree.read(paths, DOCUMENT_BYTES) if paths else {}
    return [
        Folder(place, {name: blobs[f"{place.path}/{name}"] for name in names if f"{place.path}/{name}" in blobs})
        for place, names in listing.items()
    ]


def _touched(paths: Sequence[str], before: Tree, finder: FeatureFinder) -> tuple[Listing, Listing]:
    """Returns the features that hold these paths, at the merge base and at the head."""
    tops = sorted({top for top in map(finder.locator.top_of, paths) if top})
    if not tops:
        return {}, {}
    files = finder.files_under(tops)
    old, new = finder.locator.listing(before.files(*tops)), finder.locator.listing(files)
    # A folder that loses its documents stays a feature for this change, so that what is left in it stays under a gate.
    remaining = {place.path: place for place in new}
    emptied = {place.path: place for place in old if place not in new}
    for path in files if emptied else ():
        place = place_holding(path, emptied)
        if place and not place_holding(path, remaining):
            new.setdefault(place, []).append(path.removeprefix(f"{place.path}/"))
    # A document that appears in a group makes one feature of all that is in it, and so changes each former member.
    changed = {folder for path in paths for folder in folders_of(path)}
    touched = {place for place in (*old, *new) if place.path in changed or (place in old) != (place in new)}
    return _among(old, touched), _among(new, touched)


def _among(listing: Listing, places: Collection[FeaturePlace]) -> Listing:
    return {place: names for place, names in listing.items() if place in places}


def _named(
    intent: Intent, changed: Sequence[str], finder: FeatureFinder
) -> tuple[dict[FeaturePlace, str], dict[str, str]]:
    """Returns the features that are named, with the reason, and the suggestions for mistyped names."""
    mentions = mentions_in(intent)
    if not mentions:
        return {}, {}
    candidates = NameIndex(finder.candidates)
    suggested = candidates.suggestions(mentions)
    fitting = [place for mention in mentions for place in candidates.fits(mention)]
    # An archived feature is over: naming it gives no change a spec.
    active = finder.listing(place for place in (*fitting, *suggested.values()) if not place.archived)
    suggestions = {name: place.name for name, place in suggested.items() if place in active}
    return linked_by(mentions, NameIndex(active), changed), suggestions


def _settings_in(tree: Tree) -> Settings:
    try:
        return load_settings(tree)
    except FileError as error:
        logger.warning("Only the built-in layouts are read, since the settings cannot be: %s", error)
        return Settings()
