"""Requirements, and what a change does to them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from bot.model.findings import digest_of
from bot.model.regex import regex
from bot.model.specs.tracing import Delivery

CJK = "\u3000-\u30ff\u3400-\u9fff\uff00-\uffef"
"""The characters of Chinese and Japanese, for use between a pattern's square brackets."""
_SPACE_BESIDE_CJK = regex(rf" (?:(?<=[{CJK}] )|(?=[{CJK}]))")
_NOTE_LENGTH = 1_000
_NOTES_WITH_TEXT = 200


@dataclass(frozen=True, slots=True)
class Requirement:
    id: str
    """`FR-001`, `US1` or `2.3`. In OpenSpec it is the requirement's name, and for a section it is the heading."""
    text: str
    """Its words on one line, without Markdown. An OpenSpec requirement includes its scenarios."""
    path: str
    line: int
    owner: str = ""
    """The feature's folder before any archiving, or the standing document, in which the id is unique."""
    parent: str = ""
    """The id of the requirement that this is an acceptance criterion of."""
    is_section: bool = False
    """It is prose under a heading. Changes to it are shown, but nothing cites it."""
    scenarios: tuple[str, ...] = ()
    """The names of an OpenSpec requirement's scenarios, which tests are often named after."""
    headings: tuple[str, ...] = ()
    """What it stands under, outermost first: headings, and any paragraph or list item that introduces it.

    A section's own heading is the last of them.
    """

    @property
    def key(self) -> str:
        """Names the requirement in the whole repository."""
        return f"{self.owner}#{self.id}"


@dataclass(frozen=True, slots=True)
class RequirementNote:
    """What the ledger keeps of a requirement. A removed requirement has no digest and no text."""

    key: str
    digest: str = ""
    text: str = ""
    """A long text is cut short."""
    headings: tuple[str, ...] = ()


class Edit(StrEnum):
    ADDED = "added"
    REMOVED = "removed"
    REWORDED = "reworded"
    RENAMED = "renamed"
    MOVED = "moved"
    """Its words are the same, but it stands under another heading, or the heading has changed."""
    RESTORED = "restored"
    """The pull request changed it earlier, and no longer does."""


@dataclass(frozen=True, slots=True)
class RequirementChange:
    key: str
    edit: Edit
    old: str = ""
    new: str = ""
    path: str = ""
    """Empty when the change was worked out from the ledger's notes."""
    line: int = 1
    old_id: str = ""
    """The id or name that a renamed requirement had."""
    old_headings: tuple[str, ...] = ()
    new_headings: tuple[str, ...] = ()

    @property
    def has_moved(self) -> bool:
        """Whether it now stands under something else. It may be reworded or renamed as well."""
        if self.edit in (Edit.ADDED, Edit.REMOVED):
            return False
        return not same_headings(self.old_headings, self.new_headings)

    @property
    def owner(self) -> str:
        return self.key.partition("#")[0]

    @property
    def id(self) -> str:
        return self.key.partition("#")[2]


@dataclass(frozen=True, slots=True)
class StandingChange:
    """A changed document that outlasts features: a living spec, a constitution, steering, or GSD's requirements."""

    path: str
    before: str
    """The digest at the merge base, or empty if the file is new."""
    after: str
    is_from_archive: bool = False
    """It is exactly what the deltas of the features archived here make of it, so their approval covers it."""


@dataclass(frozen=True, slots=True)
class SpecClaim:
    """Something that two open pull requests cannot both have their way with: a requirement, or a feature's number."""

    key: str
    label: str
    """Such as "requirement `FR-002` of `specs/001-paging`" or "feature number `007` in `specs`"."""
    value: str
    """What this pull request makes of it. Two that agree, as stacked pull requests do, do not clash."""


@dataclass(frozen=True, slots=True)
class SpecChanges:
    """All that a change means for the specs, beyond its features and findings."""

    requirements: tuple[RequirementChange, ...] = ()
    standing: tuple[StandingChange, ...] = ()
    """A document in which only ticks and statuses changed is not among these."""
    altered: tuple[str, ...] = ()
    """Names each normative thing of the base branch that is altered or removed. Trust never approves that."""
    implemented: tuple[Requirement, ...] = ()
    """The requirements that the ticked tasks serve, or that the added code and tests cite."""
    claims: tuple[SpecClaim, ...] = ()
    archives: Mapping[str, bool] = field(default_factory=dict)
    """For each OpenSpec change that is archived here, by name: whether exactly its deltas were applied."""
    delivery: Delivery = field(default_factory=Delivery)
    links: Mapping[str, str] = field(default_factory=dict)
    """Why each feature is linked, by `Feature.path`: for example, "the branch names it"."""
    suggestions: Mapping[str, str] = field(default_factory=dict)
    """For each name that fits no feature, the name that was probably meant."""

    @property
    def gated(self) -> tuple[StandingChange, ...]:
        """The standing documents that need an approval of the `design` gate."""
        return tuple(document for document in self.standing if not document.is_from_archive)

    @property
    def notes(self) -> tuple[RequirementNote, ...]:
        """The record of this head that `changes_since` compares with. It holds the changed requirements only."""
        return notes_of(
            (change.key, None if change.edit is Edit.REMOVED else change.new, change.new_headings)
            for change in self.requirements
        )

    def changes_since(self, approved: Sequence[RequirementNote]) -> tuple[RequirementChange, ...]:
        """Returns what has happened to the requirements since the head that had these `notes`."""
        earlier = {note.key: note for note in approved}
        changes = []
        for change, note in zip(self.requirements, self.notes, strict=True):
            if change.key not in earlier:
                changes.append(change)
            else:
                changes += changes_between([earlier.pop(change.key)], [note])
        for note in earlier.values():
            changes.append(RequirementChange(note.key, Edit.RESTORED, old=note.text))
        return tuple(changes)


def unwrapped(text: str) -> str:
    """Returns a text as it is compared. Chinese and Japanese wrap anywhere, so a space beside them does not count."""
    return text if text.isascii() else _SPACE_BESIDE_CJK.sub("", text)


def same_headings(old: Sequence[str], new: Sequence[str]) -> bool:
    return old == new or _comparable(old) == _comparable(new)


def _comparable(headings: Sequence[str]) -> list[str]:
    return [unwrapped(heading).casefold() for heading in headings]


def text_digest(text: str, headings: Sequence[str] = ()) -> str:
    return digest_of("requirement", unwrapped(text), *_comparable(headings))[:16]


def notes_of(texts: Iterable[tuple[str, str | None, tuple[str, ...]]]) -> tuple[RequirementNote, ...]:
    """Returns a note for each key, text and its headings. None stands for a requirement that does not exist."""
    notes = []
    for position, (key, text, headings) in enumerate(texts):
        if text is None:
            notes.append(RequirementNote(key))
        elif position < _NOTES_WITH_TEXT:
            notes.append(RequirementNote(key, text_digest(text, headings), cut(text), headings))
        else:
            notes.append(RequirementNote(key, text_digest(text, headings)))
    return tuple(notes)


def changes_between(earlier: Sequence[RequirementNote], later: Sequence[RequirementNote]) -> list[RequirementChange]:
    """Returns the changes to the requirements that both records have a note of."""
    old_notes = {note.key: note for note in earlier}
    changes = []
    for new in later:
        old = old_notes.get(new.key)
        if old is None or old.digest == new.digest:
            continue
        if not old.digest:
            edit = Edit.ADDED
        elif not new.digest:
            edit = Edit.REMOVED
        elif unwrapped(old.text) == unwrapped(new.text) and not same_headings(old.headings, new.headings):
            edit = Edit.MOVED
        else:
            edit = Edit.REWORDED
        changes.append(
            RequirementChange(new.key, edit, old.text, new.text, old_headings=old.headings, new_headings=new.headings)
        )
    return changes


def clashes(ours: Iterable[SpecClaim], theirs: Iterable[SpecClaim]) -> list[SpecClaim]:
    """Returns those of our claims that another pull request makes differently."""
    their_values = {claim.key: claim.value for claim in theirs}
    return [claim for claim in ours if their_values.get(claim.key, claim.value) != claim.value]


def cut(text: str) -> str:
    """Cuts between words, because half a secret would no longer be recognised and masked."""
    if len(text) <= _NOTE_LENGTH:
        return text
    return text[:_NOTE_LENGTH].rpartition(" ")[0] + " …"
