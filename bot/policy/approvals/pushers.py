"""Who pushed what, from GitHub's activity log and never from commit headers."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import dropwhile, pairwise, takewhile

from bot.model.events import Event, Pushed, Seen
from bot.model.gates import Gate
from bot.model.people import Person
from bot.model.pull import Pull, Push
from bot.policy.approvals.same_content import replacements
from bot.policy.event_history import every


def unattributed(events: Sequence[Event]) -> list[Seen]:
    """The heads whose pushers are not yet on record."""
    attributed = {event.seen for event in every(Pushed, events)}
    return [seen for seen in every(Seen, events) if seen.id not in attributed]


def attributions(pull: Pull, events: Sequence[Event], pushes: Sequence[Push] | None, now: datetime) -> Iterator[Pushed]:
    """A head that the activity log does not show yet is left for a later run. Only a fork's log may be closed to us."""
    sightings = every(Seen, events)
    previous = {new.id: old.head for old, new in pairwise(sightings)}
    for seen in unattributed(events):
        since = previous.get(seen.id)
        if since == seen.head:
            pushers: tuple[Person, ...] | None = ()
        else:
            pushers = _pushers(pushes or (), since, seen.head) or None
        is_unknowable = pull.is_fork if pushes is None else seen is not sightings[-1]
        if pushers is not None or is_unknowable:
            early = since is None and _may_have_changed(pull, seen, pushes)
            yield Pushed(id=f"pushed-{seen.id}", at=now, pull=seen.pull, seen=seen.id, pushers=pushers, replaced=early)


def _may_have_changed(pull: Pull, first: Seen, pushes: Sequence[Push] | None) -> bool:
    if pushes is None or pull.was_retargeted:
        return True
    return any(push.at > first.opened_at for push in _up_to(first.head, pushes))


def _up_to(head: str, pushes: Iterable[Push]) -> Iterator[Push]:
    return dropwhile(lambda push: push.after != head, pushes)


def _pushers(pushes: Sequence[Push], since: str | None, head: str) -> tuple[Person, ...]:
    return tuple(
        dict.fromkeys(push.pusher for push in takewhile(lambda push: push.after != since, _up_to(head, pushes)))
    )


def replacements_since_opening(sightings: Sequence[Seen], gate: Gate, events: Sequence[Event]) -> list[Seen]:
    """A reviewer may have read a head that was gone before morph first ran."""
    early = sightings[:1] if any(event.replaced for event in every(Pushed, events)) else ()
    return [*early, *replacements(sightings, gate)]


def pushers_of(sightings: Sequence[Seen], events: Sequence[Event]) -> tuple[frozenset[Person], bool]:
    """Who pushed these heads, and whether that is everyone."""
    recorded = {event.seen: event.pushers for event in every(Pushed, events)}
    found = [recorded.get(seen.id) for seen in sightings]
    return frozenset(person for pushers in found for person in pushers or ()), None not in found


def awaits_pushers(events: Sequence[Event], gate: Gate) -> bool:
    sightings = every(Seen, events)
    unknown = unattributed(events)
    return bool(unknown) and any(seen in unknown for seen in (*sightings[:1], *replacements(sightings, gate)))


def content_pushers(events: Sequence[Event], gate: Gate) -> tuple[frozenset[Person], bool]:
    """Those whose pushes changed what the gate covers. A rebase or "Update branch" makes nobody one."""
    sightings = every(Seen, events)
    return pushers_of([*sightings[:1], *replacements(sightings, gate)], events)
