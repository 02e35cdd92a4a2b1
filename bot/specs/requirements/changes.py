"""Compares two versions of a spec, requirement by requirement."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from bot.model.errors import FileError
from bot.model.regex import regex
from bot.model.specs.requirements import Edit, Requirement, RequirementChange, SpecClaim, text_digest
from bot.specs.folder import Folder
from bot.specs.linking import NUMBERED_NAME
from bot.specs.markdown import quoted
from bot.specs.openspec.archive import delta_files
from bot.specs.places import FeaturePlace
from bot.specs.requirements.reading import requirements_of

_NORMATIVE = regex(
    r"\b(?:shall|must|should|required|never|always|only|cannot|may not|debe|deve|doit|muss)\b"
    r"|必须|不得|应当|必ず|ならない",
    re.IGNORECASE,
)
_SENTENCE = regex(r"(?<=[.。!?]) ?(?!\d)")


@dataclass(slots=True)
class RequirementDiff:
    """Collects the changes to requirements over all of a change's features and standing documents."""

    changes: list[RequirementChange] = field(default_factory=list)
    altered: list[str] = field(default_factory=list)
    claims: dict[str, SpecClaim] = field(default_factory=dict)

    def add_feature(self, old: Folder | None, new: Folder | None, living: Mapping[str, Requirement]) -> None:
        """`living` holds the requirements of the living specs on the base branch, by key."""
        homes = [folder.place.home for folder in (new, old) if folder]
        before = requirements_of(old, homes[0]) if old else []
        after = requirements_of(new) if new else []
        has_ids = any(not requirement.is_section for requirement in (*before, *after))
        sections = {requirement.key for requirement in (*before, *after) if requirement.is_section}
        intended = dict(_intended_changes(new, after, living)) if new else {}
        intended_before = dict(_intended_changes(old, before, living, homes[0])) if old else {}
        changes = {change.key: change for change in compared(before, after)}
        for key, (target, change) in intended.items():
            if key in intended_before and intended_before[key][1].edit is change.edit and key not in changes:
                continue
            # A delta that is new here is shown against the living spec, which is what it alters.
            if key not in changes or changes[key].edit is Edit.ADDED:
                changes[key] = change
            self._claim(target, change)
        for key, change in changes.items():
            is_applied_already = change.edit is Edit.REWORDED and change.old == change.new
            if is_applied_already or (key in sections and has_ids and not before):
                continue
            self.changes.append(change)
            if _alters(change, is_prose=key in sections and has_ids):
                self.altered.append(_label(change))
            if old and new and key not in sections and key not in intended:
                self._claim(key, change)

    def add_document(self, before: Sequence[Requirement], after: Sequence[Requirement], *, is_approved: bool) -> None:
        """Adds a standing document. One that an archive changed `is_approved` already, through the deltas."""
        has_ids = any(not requirement.is_section for requirement in (*before, *after))
        sections = {requirement.key for requirement in (*before, *after) if requirement.is_section}
        for change in compared(before, after):
            is_prose = has_ids and change.key in sections
            is_shown_as_delta = change.key in self.claims and self.claims[change.key].value == _value(change)
            if not is_shown_as_delta and (before or not is_prose):
                self.changes.append(change)
            if not is_prose:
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
        owner, _, id = key.partition("#")
        for claimed in filter(None, (id, change.old_id)):
            label = f"requirement {quoted(claimed)} of {quoted(owner)}"
            self.claims[f"{owner}#{claimed}"] = SpecClaim(f"{owner}#{claimed}", label, _value(change))


def compared(before: Sequence[Requirement], after: Sequence[Requirement]) -> list[RequirementChange]:
    """Follows a requirement by its text before its id, so an inserted criterion does not reword all those below it."""
    old = {requirement.key: requirement for requirement in before}
    changed = []
    for requirement in after:
        if requirement.key in old and old[requirement.key].text == requirement.text:
            del old[requirement.key]
        else:
            changed.append(requirement)
    by_text = {(requirement.owner, requirement.text): requirement for requirement in old.values() if requirement.text}
    origins = {}
    for requirement in changed:
        if origin := by_text.pop((requirement.owner, requirement.text), None):
            origins[requirement.key] = old.pop(origin.key)
    changes = []
    for requirement in changed:
        if origin := origins.get(requirement.key):
            changes.append(_change(requirement, Edit.RENAMED, origin.text, requirement.text, origin.id))
        elif origin := old.pop(requirement.key, None):
            changes.append(_change(requirement, Edit.REWORDED, origin.text, requirement.text))
        else:
            changes.append(_change(requirement, Edit.ADDED, "", requirement.text))
    taken = {change.key for change in changes}
    for requirement in old.values():
        # Where the ones below moved up into its number, the removal needs a key of its own.
        key = f"{requirement.key} (old)" if requirement.key in taken else requirement.key
        changes.append(RequirementChange(key, Edit.REMOVED, requirement.text, "", requirement.path, requirement.line))
    return changes


def _intended_changes(
    folder: Folder, requirements: Sequence[Requirement], living: Mapping[str, Requirement], home: str | None = None
) -> Iterator[tuple[str, tuple[str, RequirementChange]]]:
    """Yields, by each delta's key, the key of the living requirement that it is about and what it does to it."""
    texts = {requirement.key: requirement.text for requirement in requirements}
    for delta in delta_files(folder):
        owner = f"{home or folder.place.home}/specs/{delta.capability}"
        with suppress(FileError):  # The validator reports it.
            deltas = delta.read()
            old_names = {rename.new: rename.old for rename in deltas.renames if rename.old and rename.new}
            edits = {rename.new: (Edit.RENAMED, rename.line) for rename in deltas.renames if rename.new in old_names}
            for operation, edit in (("ADDED", Edit.ADDED), ("MODIFIED", Edit.REWORDED), ("REMOVED", Edit.REMOVED)):
                for stated in deltas.under(operation):
                    edits.setdefault(stated.name, (edit, stated.line))
            for name, (edit, line) in edits.items():
                current = living.get(f"{delta.living_path}#{old_names.get(name, name)}")
                old = current.text if current and edit is not Edit.ADDED else ""
                key = f"{owner}#{name}"
                new = "" if edit is Edit.REMOVED else texts.get(key, old)
                change = RequirementChange(key, edit, old, new, delta.blob.path, line, old_names.get(name, ""))
                yield key, (f"{delta.living_path}#{name}", change)


def _alters(change: RequirementChange, *, is_prose: bool) -> bool:
    """Prose beside numbered requirements is normative only in the sentences that say "must", "never" or the like."""
    if not is_prose:
        return change.edit is not Edit.ADDED
    differing = set(_SENTENCE.split(change.old)) ^ set(_SENTENCE.split(change.new))
    return change.edit is not Edit.ADDED and any(map(_NORMATIVE.search, differing))


def _change(requirement: Requirement, edit: Edit, old: str, new: str, old_id: str = "") -> RequirementChange:
    return RequirementChange(requirement.key, edit, old, new, requirement.path, requirement.line, old_id)


def _value(change: RequirementChange) -> str:
    return text_digest(change.new)


def _label(change: RequirementChange) -> str:
    return f"{quoted(change.id)} of {quoted(change.owner)}"
