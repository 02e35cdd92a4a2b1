"""Tells which feature a citation means. `FR-001` is in all of them, so in doubt the answer is "cannot tell"."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

from bot.model.specs.features import Feature, Layout
from bot.model.specs.requirements import Requirement
from bot.model.specs.tracing import Citation
from bot.specs.linking import NUMBERED_NAME
from bot.specs.places import FeaturePlace
from bot.specs.requirements.citations import CitedId, CitingFile, FeatureName, id_key

_BESIDE = (-1, 1, -2, -3)
"""The lines around a citation that may name its feature, nearest first."""
_SHORTEST_NAME = 4
_UNKNOWN_FEATURE = ""
"""Stands for the home of a feature that is named, and is not among those that were read."""


@dataclass(frozen=True, slots=True)
class SpecifiedFeature:
    feature: Feature
    place: FeaturePlace
    requirements: tuple[Requirement, ...]
    """Sections are left out. A GSD phase has those of the project's requirements that its plans list."""


@dataclass(frozen=True, slots=True)
class LineOrigin:
    """The features that were being worked on when a line was written, by their `home`."""

    homes: frozenset[str]
    basis: str
    """How that is known, in words for the user."""


@dataclass(slots=True)
class Attributions:
    """Citations by `Requirement.key`."""

    certain: dict[str, list[Citation]] = field(default_factory=lambda: defaultdict(list))
    uncertain: dict[str, list[Citation]] = field(default_factory=lambda: defaultdict(list))


@dataclass(frozen=True, slots=True)
class _Definition:
    """A requirement, and the feature that has it."""

    place: FeaturePlace
    requirement: Requirement

    def is_in_project_of(self, file: CitingFile) -> bool:
        return file.path.startswith(self.place.code_folder)


class Attributor:
    """Gives each citation to the requirement that it means, and collects the results in `attributions`.

    With `knows_all`, these are all the repository's features, so an id that only one of them has is that one's.
    """

    def __init__(self, features: Iterable[SpecifiedFeature], *, knows_all: bool) -> None:
        self.attributions = Attributions()
        self._knows_all = knows_all
        self._definitions: dict[str, list[_Definition]] = defaultdict(list)
        self._phrases: set[str] = set()
        self._homes_by_name: dict[str, set[str]] = defaultdict(set)
        self._homes_by_file: dict[str, set[str]] = {}
        for specified in features:
            self._index(specified.place, specified.requirements)

    def citing(self, files: Iterable[CitingFile]) -> list[tuple[CitingFile, list[CitedId]]]:
        """Returns the files that cite an id or name of these features, each with its citations."""
        searched = ((file, file.cited(self._definitions, self._phrases)) for file in files)
        return [(file, citations) for file, citations in searched if citations]

    def is_named_on_line(self, file: CitingFile, cited: CitedId) -> bool:
        """Returns whether the line settles its feature, so that its origin need not be looked up."""
        return self._on_line(file, cited) is not None

    def add(self, file: CitingFile, cited: CitedId, origin: LineOrigin | None) -> None:
        """Notes a citation as certain for one requirement, or as uncertain for each that it may mean."""
        homes, basis = self._evidence(file, cited, origin)
        fitting = self._definitions[cited.key]
        if homes is not None:
            fitting = [definition for definition in fitting if definition.place.home in homes]
        if len(fitting) > 1:
            fitting = [definition for definition in fitting if definition.is_in_project_of(file)]
        requirements = {definition.requirement.key: definition.requirement for definition in fitting}
        if len(requirements) == 1 and basis:
            citations = self.attributions.certain
        else:
            citations = self.attributions.uncertain
            basis = ""
        case = file.case_at(cited.line)
        for key, requirement in requirements.items():
            citations[key].append(Citation(file.path, cited.line, requirement.id, file.is_test, case, basis))

    def _evidence(
        self, file: CitingFile, cited: CitedId, origin: LineOrigin | None
    ) -> tuple[Collection[str] | None, str]:
        """Returns the homes of the features that may be meant, or None for any, and what shows it, if anything does."""
        in_project = [definition for definition in self._definitions[cited.key] if definition.is_in_project_of(file)]
        if _is_project_wide(in_project):
            return [definition.place.home for definition in in_project], "the id is the project's"
        on_line = self._on_line(file, cited)
        if on_line is not None:
            return on_line, "named on the line"
        beside = self._beside(file, cited)
        if beside is not None:
            if origin and origin.homes.isdisjoint(beside):
                return beside | origin.homes, ""  # The two disagree.
            return beside, "named beside the line"
        if origin:
            return origin.homes, origin.basis
        in_file = self._in_file(file)
        if len(in_file) == 1 and _UNKNOWN_FEATURE not in in_file:
            return in_file, "the file names no other feature"
        if self._knows_all:
            return None, "no other feature has the id"
        return None, ""

    def _on_line(self, file: CitingFile, cited: CitedId) -> set[str] | None:
        """Returns the feature that the line names: the last one before the id, or else the first one after it."""
        names = file.names_on(cited.line)
        before = [name for name in names if name.column <= cited.column]
        return self._first_feature([*reversed(before), *names[len(before) :]])

    def _beside(self, file: CitingFile, cited: CitedId) -> set[str] | None:
        return self._first_feature([name for step in _BESIDE for name in file.names_on(cited.line + step)])

    def _in_file(self, file: CitingFile) -> set[str]:
        """Returns the homes of the features that a file names anywhere."""
        if file.path not in self._homes_by_file:
            named: set[str] = set()
            for line in range(1, len(file.lines) + 1):
                for name in file.names_on(line):
                    homes = self._first_feature([name])
                    if homes is not None:
                        named |= homes or {_UNKNOWN_FEATURE}
            self._homes_by_file[file.path] = named
        return self._homes_by_file[file.path]

    def _first_feature(self, names: Iterable[FeatureName]) -> set[str] | None:
        """Returns None if no feature is named, and an empty set if the one that is named is not known here."""
        for name in names:
            homes = self._homes_by_name.get(name.text.lstrip("0"), set())
            if homes or name.is_certain:
                return homes
        return None

    def _index(self, place: FeaturePlace, requirements: Iterable[Requirement]) -> None:
        self._homes_by_name[place.short_name.lower().lstrip("0")].add(place.home)
        if numbered := NUMBERED_NAME.fullmatch(place.short_name):
            self._homes_by_name[numbered[1].lstrip("0")].add(place.home)
        for requirement in requirements:
            if place.layout is not Layout.OPENSPEC:
                self._definitions[id_key(requirement.id)].append(_Definition(place, requirement))
                continue
            for name in {requirement.id, *requirement.scenarios}:
                phrase = name.lower().replace("_", " ")
                if len(phrase) >= _SHORTEST_NAME:
                    self._phrases.add(phrase)
                    self._definitions[phrase].append(_Definition(place, requirement))


def _is_project_wide(definitions: Sequence[_Definition]) -> bool:
    """Returns whether an id comes from GSD's one list for the whole project, and so needs no feature's name."""
    if not definitions:
        return False
    if not all(definition.requirement.owner.endswith("REQUIREMENTS.md") for definition in definitions):
        return False
    keys = {definition.requirement.key for definition in definitions}
    return len(keys) == 1 or all(definition.place.archived for definition in definitions)
