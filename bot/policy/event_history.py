"""Views of one pull request's events."""

from collections.abc import Iterable, Iterator, Sequence
from typing import TypeVar

from bot.config.settings import Settings
from bot.model.commands import Verb
from bot.model.events import Checked, Decided, Event, Obeyed
from bot.policy.loop import Attempted, Decision, Loop, LoopEvent, Resumed, Reviewed, Validated, step

Kind = TypeVar("Kind")

_DECISIONS: dict[Verb, LoopEvent] = {Verb.REJECT: Decision.ITERATE, Verb.ABORT: Decision.ABORT, Verb.RESUME: Resumed()}


def every(kind: type[Kind], events: Iterable[Event]) -> list[Kind]:
    return [event for event in events if isinstance(event, kind)]


def latest(kind: type[Kind], events: Sequence[Event]) -> Kind | None:
    return next((event for event in reversed(events) if isinstance(event, kind)), None)


def loop_of(events: Iterable[Event], settings: Settings, head: str | None = None) -> Loop:
    """Replays the loop. `head` is a non-draft head that may not be on record yet."""
    loop = Loop(settings.iteration_cap)
    for event in _loop_events(events, head):
        loop = step(loop, event)
    return loop


def _loop_events(events: Iterable[Event], head: str | None) -> Iterator[LoopEvent]:
    attempt, decided = None, set()
    for event in events:
        if (isinstance(event, Checked) or (isinstance(event, Decided) and not event.draft)) and event.head != attempt:
            attempt = event.head
            yield Attempted()
        if isinstance(event, Checked):
            yield Validated(event.validators and event.tests is not False, frozenset(event.done))
            if event.consensus is not None:
                yield Reviewed(event.consensus)
        # Rewording a comment does not give its command a second time.
        elif isinstance(event, Obeyed) and (given := (event.origin, event.command.verb)) not in decided:
            decided.add(given)
            yield from [_DECISIONS[event.command.verb]] if event.command.verb in _DECISIONS else []
    if head not in (None, attempt):
        yield Attempted()
