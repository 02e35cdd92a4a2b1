"""Compares two versions of a spec, requirement by requirement."""

import re
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field

from bot.model.errors import FileError
from bot.model.regex import regex
from bot.model.specs.requirements import Edit, Requirement, RequirementChange, SpecClaim, text_digest
from bot.specs.folder import Folder
from bot.specs.linking import NUMBERED_NAME
from bot.specs.markdown import quoted
from bot.specs.openspec.archive import delta_files
from bot.specs.openspec.deltas import Deltas
from bot.specs.places import FeaturePlace
from bot.specs.requirements.reading import requirements_of

_NORMATIVE = regex(
    r"\b(?:shall|must|should|required|never|always|only|cannot|may not|debe|deve|doit|muss)\b"
    r"|必须|不得|应当|必ず|ならない",
    re.IGNORECASE,
)
_SENTENCE = regex(r"(?<=[.。!?]) ?(?!\d)")


@dataclass(frozen=True, slots=True)
class _Delta:
    """What an OpenSpec delta would do to a living requirement."""

    living_key: str
    change: RequirementChange


@dataclass(slots=True)
class RequirementDiff:
    """Collects the changes to requirements over all of a change's features and standing documents."""

    changes: list[RequirementChange] = field(default_factory=list)
    altered: list[str] = field(default_factory=list)
    """Names the agreed requirements that are reworded, renamed or removed."""
    claims: dict[str, SpecClaim] = field(default_factory=dict)
    """What another pull request must not change differently, by key."""

    def add_feature(self, old: Folder | None, new: Folder | None, living: Mapping[str, Requirement]) -> None:
        """Adds a feature. `living` holds the requirements of the living specs on the base branch, by key."""
        # Both sides get their keys from the newer folder, so that a renamed feature keeps its requirements.
        newest = new or old
        assert newest
        home = newest.place.home
        before = requirements_of(old, home) if old else []
        after = requirements_of(new, home) if new else []
        old_deltas = _deltas(old, home, before, living) if old else {}
        new_deltas = _deltas(new, home, after, living) if new else {}
        changes = {change.key: change for change in compared(before, after)}
        self._merge_deltas(changes, old_deltas, new_deltas)

        sections = _section_keys(before, after)
        prose = _prose_keys(before, after)
        for key, change in changes.items():
            is_applied_already = change.edit is Edit.REWORDED and change.old == change.new
            is_prose_of_new_spec = key in prose and not before
            if is_applied_already or is_prose_of_new_spec:
                continue
            self.changes.append(change)
            if _alters(change, is_prose=key in prose):
                self.altered.append(_label(change))
            if old and new and key not in sections and key not in new_deltas:
                self._claim(key, change)

    def _merge_deltas(
        self, changes: dict[str, RequirementChange], old_deltas: Mapping[str, _Delta], new_deltas: Mapping[str, _Delta]
    ) -> None:
        """Claims the living requirement of each delta that is new or edited, and puts the new ones into `changes`."""
        for key, delta in new_deltas.items():
            has_same_operation = key in old_deltas and old_deltas[key].change.edit is delta.change.edit
            if has_same_operation and key not in changes:
                continue
            # A delta that is new here is shown against the living spec, which is what it alters.
            if key not in changes or changes[key].edit is Edit.ADDED:
                changes[key] = delta.change
            self._claim(delta.living_key, delta.change)

    def add_document(self, before: Sequence[Requirement], after: Sequence[Requirement], *, is_approved: bool) -> None:
        """Adds a standing document. One that an archive changed `is_approved` already, through the deltas."""
        prose = _prose_keys(before, after)
        for change in compared(before, after):
            claim = self.claims.get(change.key)
            is_shown_as_delta = claim is not None and claim.value == text_digest(change.new)
            is_prose_of_new_document = change.key in prose and not before
            if not is_shown_as_delta and not is_prose_of_new_document:
                self.changes.append(change)
            if change.key not in prose:
                self._claim(change.key, change)
            if not is_approved and _alters(change, is_prose=False):
                self.altered.append(_label(change))

    def add_number(self, place: FeaturePlace) -> None:
        """Claims the number of a feature that is new, or has a new name."""
        numbered = NUMBERED_NAME.fullmatch(place.short_name)
        if numbered and not place.archived and not re.match(r"\d{4}-\d\d-\d\d", place.short_name):
            series = place.home.rpartition("/")[0]
            key = f"{series}@{numbered[1].lstrip('0')}"
            self.claims[key] = SpecClaim(key, f"feature number {quoted(numbered[1])} in {quoted(series)}", place.name)

    def _claim(self, key: str, change: RequirementChange) -> None:
        """Claims the requirement with this key and, if it is renamed, its old id too."""
        owner, _, id = key.partition("#")
        for claimed_id in filter(None, (id, change.old_id)):
            claimed_key = f"{owner}#{claimed_id}"
            label = f"requirement {quoted(claimed_id)} of {quoted(owner)}"
            self.claims[claimed_key] = SpecClaim(claimed_key, label, text_digest(change.new))


def _section_keys(before: Sequence[Requirement], after: Sequence[Requirement]) -> set[str]:
    return {requirement.key for requirement in (*before, *after) if requirement.is_section}


def _prose_keys(before: Sequence[Requirement], after: Sequence[Requirement]) -> set[str]:
    """Returns the sections that are only prose. In a document without ids, every section is a requirement."""
    has_ids = any(not requirement.is_section for requirement in (*before, *after))
    return _section_keys(before, after) if has_ids else set()


def compared(before: Sequence[Requirement], after: Sequence[Requirement]) -> list[RequirementChange]:
    """Returns what was added, renamed, reworded and removed.

    A requirement is followed by its text before its id, so an inserted criterion does not reword all those below it.
    """
    unmatched = {requirement.key: requirement for requirement in before}
    changed = []
    for requirement in after:
        if requirement.key in unmatched and unmatched[requirement.key].text == requirement.text:
            del unmatched[requirement.key]
        else:
            changed.append(requirement)
    renamed_from = _take_by_text(changed, unmatched)

    changes = []
    for requirement in changed:
        if origin := renamed_from.get(requirement.key):
            changes.append(_change(requirement, Edit.RENAMED, origin.text, requirement.text, origin.id))
        elif origin := unmatched.pop(requirement.key, None):
            changes.append(_change(requirement, Edit.REWORDED, origin.text, requirement.text))
        else:
            changes.append(_change(requirement, Edit.ADDED, "", requirement.text))
    keys_in_use = {change.key for change in changes}
    for requirement in unmatched.values():
        # Where the ones below moved up into its number, the removal needs a key of its own.
        key = f"{requirement.key} (old)" if requirement.key in keys_in_use else requirement.key
        changes.append(RequirementChange(key, Edit.REMOVED, requirement.text, "", requirement.path, requirement.line))
    return changes


def _take_by_text(changed: Sequence[Requirement], unmatched: dict[str, Requirement]) -> dict[str, Requirement]:
    """Takes out of `unmatched` the old requirements whose text now has another id, and returns them by the new key."""
    by_text = {(old.owner, old.text): old for old in unmatched.values() if old.text}
    origins = {}
    for requirement in changed:
        if origin := by_text.pop((requirement.owner, requirement.text), None):
            origins[requirement.key] = unmatched.pop(origin.key)
    return origins


def _deltas(
    folder: Folder, home: str, requirements: Sequence[Requirement], living: Mapping[str, Requirement]
) -> dict[str, _Delta]:
    """Returns the deltas of an OpenSpec change, by their own keys. Other layouts have none."""
    texts = {requirement.key: requirement.text for requirement in requirements}
    by_key = {}
    for file in delta_files(folder):
        try:
            deltas = file.read()
        except FileError:
            continue  # The validator reports it.
        old_names = {rename.new: rename.old for rename in deltas.renames if rename.old and rename.new}
        for name, (edit, line) in _edits_by_name(deltas, old_names).items():
            key = f"{home}/specs/{file.capability}#{name}"
            current = living.get(f"{file.living_path}#{old_names.get(name, name)}")
            old = current.text if current and edit is not Edit.ADDED else ""
            new = "" if edit is Edit.REMOVED else texts.get(key, old)
            change = RequirementChange(key, edit, old, new, file.blob.path, line, old_names.get(name, ""))
            by_key[key] = _Delta(f"{file.living_path}#{name}", change)
    return by_key


def _edits_by_name(deltas: Deltas, renamed: Container[str]) -> dict[str, tuple[Edit, int]]:
    """Returns what is done to each requirement, and on which line. Of several edits, a rename counts first."""
    edits = {rename.new: (Edit.RENAMED, rename.line) for rename in deltas.renames if rename.new in renamed}
    for operation, edit in (("ADDED", Edit.ADDED), ("MODIFIED", Edit.REWORDED), ("REMOVED", Edit.REMOVED)):
        for stated in deltas.under(operation):
            edits.setdefault(stated.name, (edit, stated.line))
    return edits


def _alters(change: RequirementChange, *, is_prose: bool) -> bool:
    """Returns whether a change alters what was agreed. In prose, only sentences with "must" or the like do."""
    if change.edit is Edit.ADDED:
        return False
    if not is_prose:
        return True
    differing = set(_SENTENCE.split(change.old)) ^ set(_SENTENCE.split(change.new))
    return any(map(_NORMATIVE.search, differing))


def _change(requirement: Requirement, edit: Edit, old: str, new: str, old_id: str = "") -> RequirementChange:
    return RequirementChange(requirement.key, edit, old, new, requirement.path, requirement.line, old_id)


def _label(change: RequirementChange) -> str:
    return f"{quoted(change.id)} of {quoted(change.owner)}"
