"""Everything that one decision rests on, frozen."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property

from bot.config.codeowners import CodeOwners
from bot.config.settings import Settings
from bot.model.change import Change
from bot.model.events import AuthorEvent, Event, Obeyed, PullEvent, Refused, Seen, SharedEvent
from bot.model.evidence.line_changes import LineChanges
from bot.model.github.people import Access, Person
from bot.model.github.pull import Ci, Pull
from bot.model.specs.requirements import RequirementNote
from bot.policy.ci.workflow_files import WorkflowFile
from bot.policy.commands.collect import WrittenCommand, written_commands
from bot.policy.event_history import every
from bot.policy.gates.scope import GateScope


@dataclass(frozen=True)
class Directory:
    """What GitHub said about the people that policy asked after."""

    access: Mapping[int, Access] = field(default_factory=dict)
    teams: Mapping[str, frozenset[str] | None] = field(default_factory=dict)
    writers: frozenset[Person] | None = None
    admins: frozenset[str] | None = None

    def access_of(self, person: Person) -> Access:
        return self.access.get(person.id, Access.UNKNOWN)


@dataclass(frozen=True)
class WorkflowFiles:
    on_head: tuple[WorkflowFile, ...] = ()
    on_base: tuple[WorkflowFile, ...] = ()
    disabled: frozenset[str] = frozenset()
    """Their paths. morph asks for these only when a workflow is overdue."""


@dataclass(frozen=True)
class BaseMovement:
    """What the base branch has gained since the pull request's branch left it."""

    commits: int = 0
    lines: tuple[LineChanges, ...] | None = ()
    """None when it is too much to read."""


@dataclass(frozen=True)
class MergeFacts:
    """What morph looks up only when every gate passes and a merge is wanted."""

    ci_of_base: tuple[Ci, ...] = ()
    """Of the base branch's latest commits, newest first."""
    movement: BaseMovement = field(default_factory=BaseMovement)
    acts_as_app: bool = False


@dataclass(frozen=True)
class Snapshot:
    now: datetime
    pull: Pull
    settings: Settings
    change: Change
    events: tuple[Event, ...]
    """This pull request's events: those on record, then those that this pass has observed."""
    author_events: tuple[Event, ...] = ()
    """The events behind the trust of its author and its pushers."""
    shared_events: tuple[Event, ...] = ()
    """The repository's objections and, for a change that has to do with requirements, the claims on them."""
    lines: tuple[LineChanges, ...] | None = ()
    """None when the change is too large to compare with others."""
    workflows: WorkflowFiles = field(default_factory=WorkflowFiles)
    requirements_on_base: tuple[RequirementNote, ...] = ()
    """The requirements that the change implements, as the base branch has them now."""
    requirements_at_fork: tuple[RequirementNote, ...] = ()
    """The same requirements at the merge base."""
    settings_at_push: Settings | None = None
    """The settings from when the head was pushed, if they may have trusted its authors less."""
    since_approval: str = ""
    """What the author has changed since the latest approval, if that has lapsed."""
    codeowners: CodeOwners | None = None
    directory: Directory = field(default_factory=Directory)
    report_times: Mapping[str, datetime | None] = field(default_factory=dict)
    """When each head that a new command may be about first had morph's status, by the id of its sighting."""
    broken_config: str | None = None
    """What is wrong with the default branch's configuration, which this pull request repairs."""
    lost_commit: str | None = None
    """A ledger commit that morph's comment names and the branch no longer has."""
    rebased: tuple[str, ...] = ()
    """The copies of its commits that a merge by rebase put on the base branch."""
    own_workflows: frozenset[str] = frozenset()
    merge_facts: MergeFacts | None = None

    @cached_property
    def scope(self) -> GateScope:
        return GateScope(self.change, self.settings)

    @cached_property
    def sightings(self) -> list[Seen]:
        return every(Seen, self.events)

    @property
    def seen(self) -> Seen:
        """The record of the current head."""
        return self.sightings[-1]

    @cached_property
    def written_commands(self) -> list[WrittenCommand]:
        return written_commands(self.pull)

    @cached_property
    def unanswered(self) -> list[WrittenCommand]:
        """The commands that the ledger has no answer to yet."""
        answered = {event.id for event in self.events if isinstance(event, Obeyed | Refused)}
        return [
            written
            for written in self.written_commands
            if written.needs_authority and not written.dismissed and written.id not in answered
        ]

    @property
    def all_events(self) -> list[Event]:
        return [*self.events, *self.author_events, *self.shared_events]

    def with_events(self, events: Iterable[Event]) -> "Snapshot":
        """Returns the snapshot as it is once these events are on record."""
        new_events = list(events)
        if not new_events:
            return self
        return replace(
            self,
            events=(*self.events, *(event for event in new_events if isinstance(event, PullEvent))),
            author_events=(*self.author_events, *(event for event in new_events if isinstance(event, AuthorEvent))),
            shared_events=(*self.shared_events, *(event for event in new_events if isinstance(event, SharedEvent))),
        )
