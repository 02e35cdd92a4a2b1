"""Tells from paths alone which folders are features, and which files are standing documents."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from bot.config.globs import matcher
from bot.config.paths import PathKinds
from bot.config.settings import Settings
from bot.model.regex import regex
from bot.model.specs.features import Convention, Layout
from bot.specs.layouts import conventions_with, is_markdown

_MOST_GROUPS = 3
_DATE = regex(r"^\d{4}-\d\d-\d\d-(?=.)")
_NO_PROJECT = regex(r"(?:^|/)(?:[._]*(?:templates?|worktrees|fixtures?)_*|[^/]*\{\{[^/]*)/", re.IGNORECASE)
_OPENSPECS_OWN = regex(r"(?:^|/)openspec/(?:$|(?:archived?|schemas)/)")
_TEMPLATE = regex(r"(?:0+-)?_*template_*|[._]+templates_*|\{\{.*", re.IGNORECASE)


@dataclass(frozen=True, slots=True, order=True)
class FeaturePlace:
    """A folder where a feature may be."""

    path: str
    layout: Layout
    name: str
    archived: bool
    project: str
    """The folder that holds the layout's root, with a closing `/`. It is empty at the top of the repository."""
    home: str
    """Where the feature is, or was, before it is archived."""
    top: str
    """The folder directly in the root or archive: the feature itself, or its outermost group."""
    convention: Convention = field(compare=False, repr=False)

    @property
    def short_name(self) -> str:
        return self.name.rpartition("/")[2]

    @property
    def code_folder(self) -> str:
        """The folder of the code that the feature is about, which is above any `docs/` or `.specify/`."""
        return re.sub(r"(?:^|(?<=/))(?:docs?|\.[^/]+)/.*", "", self.project)


@dataclass(frozen=True, slots=True)
class StandingPlace:
    path: str
    layout: Layout
    project: str

    @property
    def is_living_spec(self) -> bool:
        return self.layout is Layout.OPENSPEC and self.path.endswith("/spec.md")


Listing = dict[FeaturePlace, list[str]]
"""Features' folders, each with the paths of its files from that folder."""


@dataclass(frozen=True, slots=True)
class _Anchor:
    """A folder or file of a layout that can lie in any project's folder."""

    convention: Convention
    path: str
    is_archive: bool = False
    is_standing: bool = False

    @property
    def pattern(self) -> str:
        return "/".join(map(_name_pattern, self.path.split("/")))


class _SplitPath(NamedTuple):
    """`web/specs/001-paging` is the project `web/`, the anchor `specs`, and the rest, `001-paging`."""

    project: str
    anchor: _Anchor
    rest: str


def _name_pattern(glob: str) -> str:
    """Turns a name with stars into a regular expression that does not backtrack, however many stars there are."""
    first, *others = map(re.escape, glob.split("*"))
    if not others:
        return first
    *middle, last = others
    return first + "".join(f"(?>[^/]*?{piece})" for piece in middle) + f"[^/]*{last}"


class Locator:
    """Finds features and standing documents by their paths, in all the layouts in use.

    The outermost anchor in a path decides, so a feature owns everything that is nested in it.
    """

    def __init__(self, settings: Settings) -> None:
        self.conventions = conventions_with(settings.specs.layouts)
        self._kinds = PathKinds(settings)
        self._is_excluded = matcher(settings.specs.exclude)
        anchors = []
        for convention in self.conventions:
            anchors += [_Anchor(convention, path, is_standing=True) for path in convention.standing]
            anchors += [_Anchor(convention, path, is_archive=True) for path in convention.archives]
            anchors.append(_Anchor(convention, convention.root))
        # The deepest come first, so that `specs/archive` wins over `specs`. Each is one group of the pattern.
        self._anchors = sorted(anchors, key=lambda anchor: -anchor.path.count("/"))
        groups = "|".join(f"({anchor.pattern})" for anchor in self._anchors)
        self._pattern = re.compile(f"/(?:{groups})(?![^/])")
        # Most of a monorepo's folders are ruled out by this, which is several times quicker.
        first_names = {anchor.path.partition("/")[0] for anchor in anchors}
        self._hint = re.compile("|".join(sorted(_name_pattern(name.lstrip("*")) for name in first_names)))

    def place_at(self, folder: str) -> FeaturePlace | None:
        """Returns the feature that this folder would be, if it held the documents of one."""
        split = self._split(folder)
        if not split or split.anchor.is_standing or not split.rest:
            return None
        parts = split.rest.split("/")
        if len(parts) > _MOST_GROUPS + 1 or self._is_excluded(f"{folder}/"):
            return None
        if any(_is_template(part, split.anchor.convention) for part in parts):
            return None
        return _feature_place(folder, split)

    def places_among(self, folders: Iterable[str]) -> list[FeaturePlace]:
        places = map(self.place_at, filter(self._hint.search, folders))
        return [place for place in places if place]

    def top_of(self, path: str) -> str | None:
        """Returns the folder whose files must be listed to tell which feature this file belongs to."""
        split = self._split(path)
        if not split or split.anchor.is_standing or "/" not in split.rest:
            return None
        top = _top_folder(path, split)
        return top if self.place_at(top) else None

    def standing_at(self, path: str) -> StandingPlace | None:
        split = self._split(path) if is_markdown(path) else None
        if not split or not split.anchor.is_standing or self._is_excluded(path):
            return None
        return StandingPlace(path, split.anchor.convention.layout, split.project)

    def listing(self, paths: Iterable[str]) -> Listing:
        """Returns the features among these files, which must include all the files of each one's `top` folder."""
        by_top: dict[str, list[str]] = defaultdict(list)
        for path in paths:
            if top := self.top_of(path):
                by_top[top].append(path[len(top) + 1 :])
        features = []
        for top, names in by_top.items():
            features += self._features_in(top, names)
        return dict(sorted(features))

    def is_left_out(self, folder: str) -> bool:
        """Returns whether this folder is vendored code, a fixture or a template, or is excluded by the settings."""
        name = folder.rpartition("/")[2]
        is_template = _TEMPLATE.fullmatch(name) is not None
        return is_template or self._is_excluded(f"{folder}/") or self._is_no_project(folder.removesuffix(name))

    def _features_in(self, folder: str, names: list[str]) -> list[tuple[FeaturePlace, list[str]]]:
        """A folder with a layout's documents is a feature. One without them may be a group of features."""
        place = self.place_at(folder)
        if not place:
            return []
        if _has_documents(place, names):
            return [(place, names)]
        children: dict[str, list[str]] = defaultdict(list)
        for name in names:
            child, slash, rest = name.partition("/")
            if slash:
                children[f"{folder}/{child}"].append(rest)
        members = [member for child, inside in children.items() for member in self._features_in(child, inside)]
        if members or place.convention.shares_root or folder != place.top:
            return members
        # In a tool's own root, any file starts a feature, unless it only keeps an empty GSD phase in git.
        own_files = {name for name in names if "/" not in name}
        if place.layout is Layout.GSD:
            own_files.discard(".gitkeep")
        return [(place, names)] if own_files else []

    def _split(self, path: str) -> _SplitPath | None:
        """Splits a path at its outermost anchor. Returns None if it has none, or lies outside any real project."""
        match = self._pattern.search(f"/{path}")
        if not match or not match.lastindex:
            return None
        project = path[: match.start()]
        anchor = self._anchors[match.lastindex - 1]
        if project and self._is_no_project(project):
            return None
        if anchor.convention.layout is Layout.SPECKIT and _OPENSPECS_OWN.search(project):
            return None
        return _SplitPath(project, anchor, path[match.end() :])

    def _is_no_project(self, folder: str) -> bool:
        kinds = self._kinds
        is_foreign = kinds.is_vendored(folder) or kinds.is_generated(folder) or kinds.is_test(folder)
        return is_foreign or _NO_PROJECT.search(folder) is not None


def _feature_place(folder: str, split: _SplitPath) -> FeaturePlace:
    convention = split.anchor.convention
    *parents, own_name = split.rest.split("/")
    # A group may have an archive of its own, as in `specs/v2/done/001-paging`.
    groups = [parent for parent in parents if f"{convention.root}/{parent}" not in convention.archives]
    archived = split.anchor.is_archive or groups != parents
    if archived:
        own_name = _DATE.sub("", own_name)
    name_in_root = "/".join([*groups, own_name])
    project_names = [name for name in split.project.split("/")[:-1] if not name.startswith(".")]
    return FeaturePlace(
        path=folder,
        layout=convention.layout,
        name="/".join([*project_names, name_in_root]),
        archived=archived,
        project=split.project,
        home=f"{split.project}{convention.root}/{name_in_root}",
        top=_top_folder(folder, split),
        convention=convention,
    )


def _top_folder(path: str, split: _SplitPath) -> str:
    """Returns the folder directly below the anchor."""
    return path.removesuffix(split.rest) + split.rest.partition("/")[0]


def folders_of(path: str) -> Iterator[str]:
    """Yields the folders that hold this path, from the innermost outwards."""
    while path := path.rpartition("/")[0]:
        yield path


def place_holding(path: str, places: Mapping[str, FeaturePlace]) -> FeaturePlace | None:
    """Returns the one of these places, given by their paths, that holds the file."""
    return next((places[folder] for folder in folders_of(path) if folder in places), None)


def _is_template(name: str, convention: Convention) -> bool:
    """A Kiro or OpenSpec feature may well be about templates, but `specs/templates/` holds them."""
    if convention.shares_root and name.lower() in ("templates", "fixtures", "node_modules"):
        return True
    return _TEMPLATE.fullmatch(name) is not None


def _has_documents(place: FeaturePlace, names: Collection[str]) -> bool:
    """Returns whether these files make the folder a feature."""
    if place.layout is Layout.SPECKIT:
        # Tests and API descriptions live in `specs/` too, and a plan in a folder without a number may be a test plan.
        lowered = {name.lower() for name in names}
        has_numbered_plan = "plan.md" in lowered and place.short_name[0].isdigit()
        return "spec.md" in lowered or "tasks.md" in lowered or has_numbered_plan
    if place.layout is Layout.GSD and any("/" not in name and name.endswith("SUMMARY.md") for name in names):
        return True
    return any(place.convention.is_task_file(name) or place.convention.role_of(name) for name in names)
