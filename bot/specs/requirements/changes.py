"""Compares two versions of a spec, requirement by requirement."""

import re
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field, replace

from bot.model.errors import FileError
from bot.model.regex import regex
from bot.model.specs.requirements import (
    Edit,
    Requirement,
    RequirementChange,
    SpecClaim,
    same_headings,
    text_digest,
    unwrapped,
)
from bot.specs.folder import Folder
from bot.specs.linking import NUMBERED_NAME
from bot.specs.markdown import quoted
from bot.specs.openspec.archive import delta_files
from bot.specs.openspec.deltas import Deltas
from bot.specs.places import FeaturePlace
from bot.specs.references import REQUIREMENT_ID
from bot.specs.requirements.reading import requirements_of

_NORMATIVE = regex(
    r"\b(?:shall|must|should|required|never|always|only|cannot|may not|debe|deve|doit|muss)\b"
    r"|必须|不得|应当|必ず|ならない",
    re.IGNORECASE,
)
_HIDING_TAG = regex(r"<(?:del|s|strike|details)[ >]|<\w+ hidden", re.IGNORECASE)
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
    """Names the agreed requirements that are reworded, renamed, moved or removed."""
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
        agreed_ids = {requirement.id for requirement in before}
        for key, change in changes.items():
            is_applied_already = change.edit is Edit.REWORDED and change.old == change.new
            is_prose_of_new_spec = key in prose and not before
            if is_applied_already or is_prose_of_new_spec:
                continue
            self.changes.append(change)
            alters = _prose_alters(change, agreed_ids) if key in prose else change.edit is not Edit.ADDED
            if alters:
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
            if change.has_moved or not (is_shown_as_delta or is_prose_of_new_document):
                self.changes.append(change)
            if change.key not in prose:
                self._claim(change.key, change)
            if not is_approved and change.edit is not Edit.ADDED:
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
    """Returns what was added, renamed, reworded, moved and removed. A new order under one heading is no change.

    A requirement is followed by its text before its id, so an inserted criterion does not reword all those below it.
    """
    unmatched = {requirement.key: requirement for requirement in before}
    origins = {}
    changed = []
    for requirement in after:
        if requirement.key in unmatched and unwrapped(unmatched[requirement.key].text) == unwrapped(requirement.text):
            origins[requirement.key] = unmatched.pop(requirement.key)
        else:
            changed.append(requirement)
    origins |= _take_by_text(changed, unmatched)

    changes = []
    for requirement in after:
        origin = origins.get(requirement.key) or unmatched.pop(requirement.key, None)
        if change := _change(origin, requirement):
            changes.append(change)
    keys_in_use = {change.key for change in changes}
    for requirement in unmatched.values():
        # Where the ones below moved up into its number, the removal needs a key of its own.
        key = f"{requirement.key} (old)" if requirement.key in keys_in_use else requirement.key
        changes.append(RequirementChange(key, Edit.REMOVED, requirement.text, "", requirement.path, requirement.line))
    return changes


def _take_by_text(changed: Sequence[Requirement], unmatched: dict[str, Requirement]) -> dict[str, Requirement]:
    """Takes out of `unmatched` the old requirements whose text now has another id, and returns them by the new key."""
    by_text = {(old.owner, unwrapped(old.text)): old for old in unmatched.values() if old.text}
    origins = {}
    for requirement in changed:
        if origin := by_text.pop((requirement.owner, unwrapped(requirement.text)), None):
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


def _prose_alters(change: RequirementChange, agreed_ids: Container[str]) -> bool:
    """Returns whether a change to prose alters what was agreed.

    It does through a sentence with "must" or the like, one that names a requirement, or HTML that hides what follows.
    """
    old, new = (set(_SENTENCE.split(unwrapped(text))) for text in (change.old, change.new))
    for sentence in new - old:
        cited = (match[0] for match in REQUIREMENT_ID.finditer(sentence))
        if _HIDING_TAG.search(sentence) or any(id in agreed_ids for id in cited):
            return True
    if change.edit is Edit.ADDED:
        return False
    affected = old | new if change.has_moved else old ^ new
    return any(map(_NORMATIVE.search, affected))


def _change(old: Requirement | None, new: Requirement) -> RequirementChange | None:
    """Returns what has happened to one requirement, if anything."""
    added = RequirementChange(new.key, Edit.ADDED, "", new.text, new.path, new.line, new_headings=new.headings)
    if old is None:
        return added
    change = replace(added, old=old.text, old_headings=old.headings)
    if unwrapped(old.text) != unwrapped(new.text):
        return replace(change, edit=Edit.REWORDED)
    # A section's id is only its heading, which `headings` holds without any number.
    if old.id != new.id and not (old.is_section and new.is_section):
        return replace(change, edit=Edit.RENAMED, old_id=old.id)
    if not same_headings(old.headings, new.headings):
        return replace(change, edit=Edit.MOVED)
    return None


def _label(change: RequirementChange) -> str:
    return f"{quoted(change.id)} of {quoted(change.owner)}"
