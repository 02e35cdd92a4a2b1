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


@dataclass(frozen=True, slots=True)
class SpecifiedFeature:
    feature: Feature
    place: FeaturePlace
    requirements: tuple[Requirement, ...]
    """Without sections. For a GSD phase, they are those of the project that its plans list."""


@dataclass(frozen=True, slots=True)
class LineOrigin:
    """The features that were being worked on when a line was written, by their `home`."""

    homes: frozenset[str]
    basis: str


@dataclass(slots=True)
class Attributions:
    """Citations by `Requirement.key`."""

    certain: dict[str, list[Citation]] = field(default_factory=lambda: defaultdict(list))
    uncertain: dict[str, list[Citation]] = field(default_factory=lambda: defaultdict(list))


class Attributor:
    """With `knows_all`, these are all the repository's features, so an id that only one of them has is that one's."""

    def __init__(self, features: Iterable[SpecifiedFeature], *, knows_all: bool) -> None:
        self.attributions = Attributions()
        self._knows_all = knows_all
        self._defining: dict[str, list[tuple[FeaturePlace, Requirement]]] = defaultdict(list)
        self._phrases: set[str] = set()
        self._homes: dict[str, set[str]] = defaultdict(set)
        self._named_in: dict[str, set[str]] = {}
        for specified in features:
            self._index(specified.place, specified.requirements)

    def citing(self, files: Iterable[CitingFile]) -> list[tuple[CitingFile, list[CitedId]]]:
        """Returns the files that cite an id or name of these features, each with its citations."""
        searched = ((file, file.cited(self._defining, self._phrases)) for file in files)
        return [(file, citations) for file, citations in searched if citations]

    def is_named_on_line(self, file: CitingFile, cited: CitedId) -> bool:
        """Whether the line settles its feature, so that its origin need not be looked up."""
        return self._on_line(file, cited) is not None

    def add(self, file: CitingFile, cited: CitedId, origin: LineOrigin | None) -> None:
        candidates = self._defining[cited.key]
        in_project = [(place, defined) for place, defined in candidates if file.path.startswith(place.code_folder)]
        homes, basis = self._evidence(file, cited, origin, in_project)
        fitting = [(place, defined) for place, defined in candidates if homes is None or place.home in homes]
        if len(fitting) > 1:
            fitting = [(place, defined) for place, defined in fitting if file.path.startswith(place.code_folder)]
        requirements = {defined.key: defined for _, defined in fitting}
        is_certain = len(requirements) == 1 and bool(basis)
        target = self.attributions.certain if is_certain else self.attributions.uncertain
        case = file.case_at(cited.line)
        for key, requirement in requirements.items():
            citation = Citation(file.path, cited.line, requirement.id, file.is_test, case, basis if is_certain else "")
            target[key].append(citation)

    def _evidence(
        self,
        file: CitingFile,
        cited: CitedId,
        origin: LineOrigin | None,
        in_project: Sequence[tuple[FeaturePlace, Requirement]],
    ) -> tuple[Collection[str] | None, str]:
        """Returns the features that may be meant, or None for any. The basis is empty if nothing shows it."""
        if in_project and all(defined.owner.endswith("REQUIREMENTS.md") for _, defined in in_project):
            active = [place.home for place, _ in in_project if not place.archived]
            if len({defined.key for _, defined in in_project}) == 1 or not active:
                return [place.home for place, _ in in_project], "the id is the project's"
        on_line = self._on_line(file, cited)
        if on_line is not None:
            return on_line, "named on the line"
        beside = self._beside(file, cited)
        if beside is not None and origin and origin.homes.isdisjoint(beside):
            return beside | origin.homes, ""
        if beside is not None:
            return beside, "named beside the line"
        if origin:
            return origin.homes, origin.basis
        if len(in_file := self._in_file(file)) == 1 and "" not in in_file:
            return in_file, "the file names no other feature"
        return None, "no other feature has the id" if self._knows_all else ""

    def _on_line(self, file: CitingFile, cited: CitedId) -> set[str] | None:
        """The last name before the id is the one that it belongs to."""
        names = file.names_on(cited.line)
        before = [name for name in names if name.column <= cited.column]
        return self._first_feature([*reversed(before), *names[len(before) :]])

    def _beside(self, file: CitingFile, cited: CitedId) -> set[str] | None:
        return self._first_feature([name for step in _BESIDE for name in file.names_on(cited.line + step)])

    def _in_file(self, file: CitingFile) -> set[str]:
        """Returns the features that a file names anywhere. An empty name stands for any that is not known here."""
        if file.path not in self._named_in:
            named: set[str] = set()
            for line in range(1, len(file.lines) + 1):
                for name in file.names_on(line):
                    homes = self._first_feature([name])
                    if homes is not None:
                        named |= homes or {""}
            self._named_in[file.path] = named
        return self._named_in[file.path]

    def _first_feature(self, names: Iterable[FeatureName]) -> set[str] | None:
        """Returns None if no feature is named, and an empty set if the one that is named is not known here."""
        for name in names:
            homes = self._homes.get(name.text.lstrip("0"), set())
            if homes or name.is_certain:
                return homes
        return None

    def _index(self, place: FeaturePlace, requirements: Iterable[Requirement]) -> None:
        self._homes[place.short_name.lower().lstrip("0")].add(place.home)
        if numbered := NUMBERED_NAME.fullmatch(place.short_name):
            self._homes[numbered[1].lstrip("0")].add(place.home)
        for requirement in requirements:
            if place.layout is not Layout.OPENSPEC:
                self._defining[id_key(requirement.id)].append((place, requirement))
                continue
            for name in {requirement.id, *requirement.scenarios}:
                phrase = name.lower().replace("_", " ")
                if len(phrase) >= _SHORTEST_NAME:
                    self._phrases.add(phrase)
                    self._defining[phrase].append((place, requirement))
