"""Everything that one decision rests on, frozen."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property

from bot.config.codeowners import CodeOwners
from bot.config.settings import Settings
from bot.model.change import Change
from bot.model.events import Event, Obeyed, Refused, Seen
from bot.model.people import Access, Person
from bot.model.pull import Pull
from bot.policy.commands.collect import Instruction, instructions_in
from bot.policy.event_history import every
from bot.policy.gates.scope import Coverage


@dataclass(frozen=True)
class Directory:
    """What GitHub said about the people that policy asked after."""

    access: Mapping[int, Access] = field(default_factory=dict)
    teams: Mapping[str, frozenset[str] | None] = field(default_factory=dict)
    writers: frozenset[Person] | None = None

    def access_of(self, person: Person) -> Access:
        return self.access.get(person.id, Access.UNKNOWN)


@dataclass(frozen=True)
class Snapshot:
    now: datetime
    pull: Pull
    settings: Settings
    change: Change
    events: tuple[Event, ...]
    """This pull request's events: those on record, then those that this pass has observed."""
    records: tuple[Event, ...] = ()
    """The events of its author and pushers."""
    codeowners: CodeOwners | None = None
    directory: Directory = field(default_factory=Directory)
    reported: Mapping[str, datetime | None] = field(default_factory=dict)
    """When each head that a new command may be about first had morph's status, by the id of its sighting."""
    broken_config: str | None = None
    """What is wrong with the default branch's configuration, which this pull request repairs."""
    lost_commit: str | None = None
    """A ledger commit that morph's comment names and the branch no longer has."""
    rebased: tuple[str, ...] = ()
    """The copies of its commits that a merge by rebase put on the base branch."""
    own_workflows: frozenset[str] = frozenset()

    @cached_property
    def coverage(self) -> Coverage:
        return Coverage(self.change, self.settings)

    @cached_property
    def sightings(self) -> list[Seen]:
        return every(Seen, self.events)

    @property
    def seen(self) -> Seen:
        return self.sightings[-1]

    @cached_property
    def instructions(self) -> list[Instruction]:
        return instructions_in(self.pull)

    @cached_property
    def unheard(self) -> list[Instruction]:
        """The instructions that the ledger has no answer to yet."""
        heard = {event.id for event in self.events if isinstance(event, Obeyed | Refused)}
        return [
            each for each in self.instructions if each.needs_authority and not each.dismissed and each.id not in heard
        ]
