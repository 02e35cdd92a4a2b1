"""Views of one pull request's events."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from bot.config.settings import Settings
from bot.model.commands import Verb
from bot.model.events import Checked, Decided, Event, Obeyed, Origin
from bot.policy.loop import Attempted, Loop, LoopEvent, OwnerDecision, Resumed, Reviewed, Validated, step

EventKind = TypeVar("EventKind")

_LOOP_EVENT_OF_VERB: dict[Verb, LoopEvent] = {
    Verb.REJECT: OwnerDecision.ITERATE,
    Verb.ABORT: OwnerDecision.ABORT,
    Verb.RESUME: Resumed(),
}


def every(kind: type[EventKind], events: Iterable[Event]) -> list[EventKind]:
    return [event for event in events if isinstance(event, kind)]


def latest(kind: type[EventKind], events: Sequence[Event]) -> EventKind | None:
    for event in reversed(events):
        if isinstance(event, kind):
            return event
    return None


def loop_of(events: Iterable[Event], settings: Settings, head: str | None = None) -> Loop:
    """Replays the quality loop. `head` is a head, not a draft's, that may not be on record yet."""
    loop = Loop(settings.iteration_cap)
    for event in _loop_events(events, head):
        loop = step(loop, event)
    return loop


def _loop_events(events: Iterable[Event], current_head: str | None) -> Iterator[LoopEvent]:
    attempted_head = None
    commands_given: set[tuple[Origin, Verb]] = set()
    for event in events:
        head = _head_attempted_in(event)
        if head and head != attempted_head:
            attempted_head = head
            yield Attempted()
        if isinstance(event, Checked):
            yield Validated(event.validators and event.tests is not False, frozenset(event.done))
            if event.consensus is not None:
                yield Reviewed(event.consensus)
        elif isinstance(event, Obeyed) and event.command.verb in _LOOP_EVENT_OF_VERB:
            # Rewording a comment does not give its command a second time.
            command = (event.origin, event.command.verb)
            if command not in commands_given:
                commands_given.add(command)
                yield _LOOP_EVENT_OF_VERB[event.command.verb]
    if current_head and current_head != attempted_head:
        yield Attempted()


def _head_attempted_in(event: Event) -> str | None:
    if isinstance(event, Checked) or (isinstance(event, Decided) and not event.draft):
        return event.head
    return None
