"""Reads all that a change means for the specs."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from bot.check.specs.delivery import read_delivery
from bot.check.specs.features import FeatureFinder, folders_in, linked_features
from bot.check.specs.findings import FolderChange, brought
from bot.config.settings import Settings
from bot.model.change import Intent
from bot.model.files import Blob, FileChange, Tree
from bot.model.findings import Finding
from bot.model.limits import DOCUMENT_BYTES
from bot.model.specs.features import FeatureChange, Layout
from bot.model.specs.requirements import Requirement, RequirementNote, SpecChanges, StandingChange, notes_of
from bot.specs.digests import file_digest, reads_the_same, requirements_list_digest
from bot.specs.markdown import quoted
from bot.specs.openspec.archive import delta_files
from bot.specs.places import StandingPlace
from bot.specs.requirements.changes import RequirementDiff
from bot.specs.requirements.reading import has_same_blocks, requirements_of, standing_requirements
from bot.validators.spec.standing import check_archives, check_standing


@dataclass(frozen=True, slots=True)
class SpecReading:
    features: tuple[FeatureChange, ...]
    findings: tuple[Finding, ...]
    changes: SpecChanges
    repository_has_features: bool


def read_specs(
    files: Sequence[FileChange], before: Tree, after: Tree, intent: Intent, settings: Settings, whole_tree: bool = False
) -> SpecReading:
    """Reads what a change does to features and requirements.

    With `whole_tree`, every file counts as new. That is no real change, so nothing is archived or delivered.
    """
    finder = FeatureFinder(after, settings)
    linked = linked_features(files, before, finder, intent)
    located = (finder.locator.standing_at(path) for file in files for path in file.paths)
    places = sorted({place for place in located if place}, key=lambda place: place.path)
    deltas = [delta for change in linked.changes if change.after for delta in delta_files(change.after)]
    targets = sorted({delta.living_path for delta in deltas})
    wanted = [*targets, *(place.path for place in places)]
    old, new = (tree.read(wanted, DOCUMENT_BYTES) if wanted else {} for tree in (before, after))

    archived = [change.after for change in linked.changes if change.after and change.features.was_archived]
    archives = check_archives([] if whole_tree else archived, old, new)
    living = {
        requirement.key: requirement
        for path in targets
        for requirement in standing_requirements(old.get(path), Layout.OPENSPEC)
    }
    diff = _feature_diff([] if whole_tree else linked.changes, living)
    standing, findings = [], [*linked.findings, *archives.findings]
    for place in places:
        earlier, later = old.get(place.path), new.get(place.path)
        digests = _digest(earlier, place), _digest(later, place)
        if digests[0] != digests[1]:
            standing.append(StandingChange(place.path, *digests, is_from_archive=place.path in archives.exact_paths))
            findings += brought(check_standing(earlier, place), check_standing(later, place))
            _add_document(diff, standing[-1], place, earlier, later)

    delivery, implemented = read_delivery([] if whole_tree else linked.changes, files, before, after, settings)
    changes = SpecChanges(
        requirements=tuple(diff.changes),
        standing=tuple(standing),
        altered=tuple(dict.fromkeys(diff.altered)),
        implemented=(*implemented, *_targets_of(implemented, linked.changes, living)),
        claims=tuple(diff.claims.values()),
        archives=archives.outcomes,
        delivery=delivery,
        links=linked.reasons,
        suggestions=linked.suggestions,
    )
    features = tuple(change.features for change in linked.changes)
    return SpecReading(features, tuple(findings), changes, bool(features) or finder.has_features())


def notes_at(tree: Tree, requirements: Sequence[Requirement], settings: Settings) -> tuple[RequirementNote, ...]:
    """Returns a note of each of these requirements as another tree has it, even if its feature is archived there."""
    if not requirements:
        return ()
    finder = FeatureFinder(tree, settings)
    owners = {requirement.owner for requirement in requirements}
    documents = {place.path: place for place in map(finder.locator.standing_at, owners) if place}
    current: list[Requirement] = []
    for path, blob in tree.read(documents, DOCUMENT_BYTES).items():
        current += standing_requirements(blob, documents[path].layout)
    if of_features := {requirement.owner for requirement in requirements if requirement.owner not in documents}:
        # An OpenSpec delta's owner is a folder below its feature's.
        places = (place for place in finder.candidates if _is_owner(place.home, of_features))
        folders = sorted(folders_in(tree, finder.listing(places)), key=lambda folder: not folder.place.archived)
        for folder in {folder.place.home: folder for folder in folders}.values():
            current += requirements_of(folder)
    texts = {requirement.key: requirement.text for requirement in current}
    headings = {requirement.key: requirement.headings for requirement in current}
    keys = [requirement.key for requirement in requirements]
    return notes_of((key, texts.get(key), headings.get(key, ())) for key in keys)


def _is_owner(home: str, owners: Iterable[str]) -> bool:
    return any(owner == home or owner.startswith(f"{home}/specs/") for owner in owners)


def _feature_diff(changes: Sequence[FolderChange], living: Mapping[str, Requirement]) -> RequirementDiff:
    diff = RequirementDiff()
    for change in changes:
        old, new = change.before, change.after
        if change.features.design_differs:
            diff.add_feature(old, new, living)
        if new and not (old and old.place.name == new.place.name):
            diff.add_number(new.place)
        # Its deltas would count as approved, and could undo later changes when it is archived again.
        if old and new and old.place.archived and not new.place.archived and delta_files(new):
            diff.altered.append(f"the archived change {quoted(old.place.name)}")
    return diff


def _add_document(
    diff: RequirementDiff, change: StandingChange, place: StandingPlace, old: Blob | None, new: Blob | None
) -> None:
    shown = len(diff.changes)
    before, after = standing_requirements(old, place.layout), standing_requirements(new, place.layout)
    diff.add_document(before, after, is_approved=change.is_from_archive)
    # Agents read comments too, and nobody knows what an unreadable document now says.
    shows_a_change = len(diff.changes) > shown or bool(before) != bool(after)
    is_harmless = old is not None and new is not None and (reads_the_same(old, new) or has_same_blocks(old, new))
    if old and not (shows_a_change or change.is_from_archive or is_harmless):
        diff.altered.append(quoted(place.path))


def _digest(blob: Blob | None, place: StandingPlace) -> str:
    if blob is None:
        return ""
    if place.layout is Layout.GSD and blob.data is not None:
        return requirements_list_digest(blob.data)
    return file_digest(blob)


def _targets_of(
    implemented: Sequence[Requirement], changes: Sequence[FolderChange], living: Mapping[str, Requirement]
) -> list[Requirement]:
    """Returns the living requirements that these deltas are about."""
    deltas = [delta for change in changes if change.after for delta in delta_files(change.after)]
    living_paths = {delta.blob.path: delta.living_path for delta in deltas}
    keys = dict.fromkeys(f"{living_paths.get(requirement.path)}#{requirement.id}" for requirement in implemented)
    return [living[key] for key in keys if key in living]
