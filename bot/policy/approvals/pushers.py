"""Who pushed what. This comes from GitHub's activity log and never from commit headers, which anyone can forge."""

from collections.abc import Sequence
from datetime import datetime
from itertools import dropwhile, pairwise, takewhile

from bot.model.events import Event, Pushed, Seen
from bot.model.gates import Gate
from bot.model.github.people import Person
from bot.model.github.pull import Pull, Push
from bot.policy.approvals.same_content import replacements
from bot.policy.event_history import every


def unattributed(events: Sequence[Event]) -> list[Seen]:
    """Returns the heads whose pushers are not yet on record."""
    attributed = {pushed.seen for pushed in every(Pushed, events)}
    return [seen for seen in every(Seen, events) if seen.id not in attributed]


def attributions(pull: Pull, events: Sequence[Event], log: Sequence[Push] | None, now: datetime) -> list[Pushed]:
    """Returns what the activity log says of the unattributed heads. A head that it does not show yet is left out."""
    sightings = every(Seen, events)
    head_before = {new.id: old.head for old, new in pairwise(sightings)}
    attributed = []
    for seen in unattributed(events):
        since = head_before.get(seen.id)
        up_to_head = _up_to(seen.head, log or ())
        pushers = _pushers_since(since, up_to_head)
        if pushers or since == seen.head:
            known_pushers: tuple[Person, ...] | None = pushers
        elif _will_never_show(pull, log, is_latest=seen is sightings[-1]):
            known_pushers = None
        else:
            continue
        attributed.append(
            Pushed(
                id=f"pushed-{seen.id}",
                at=now,
                pull=seen.pull,
                seen=seen.id,
                pushers=known_pushers,
                replaced=since is None and _may_have_changed_since_opening(pull, seen, log),
                pushed_at=up_to_head[0].at if up_to_head else None,
            )
        )
    return attributed


def _will_never_show(pull: Pull, log: Sequence[Push] | None, is_latest: bool) -> bool:
    """Returns whether it is no use waiting for the activity log to show a head.

    A fork's log may be closed to morph for good. A log that can be read lags only for the latest head.
    """
    if log is None:
        return pull.is_fork
    return not is_latest


def _may_have_changed_since_opening(pull: Pull, first: Seen, log: Sequence[Push] | None) -> bool:
    if log is None or pull.was_retargeted:
        return True
    return any(push.at > first.opened_at for push in _up_to(first.head, log))


def _up_to(head: str, log: Sequence[Push]) -> list[Push]:
    """Returns the push that brought this head and those before it, newest first."""
    return list(dropwhile(lambda push: push.after != head, log))


def _pushers_since(head: str | None, log: Sequence[Push]) -> tuple[Person, ...]:
    later = takewhile(lambda push: push.after != head, log)
    return tuple(dict.fromkeys(push.pusher for push in later))


def time_of_push(events: Sequence[Event]) -> datetime:
    """Returns when the latest head was pushed or, where GitHub has not said, when morph first saw it."""
    sightings = every(Seen, events)
    of_latest_head = list(takewhile(lambda seen: seen.head == sightings[-1].head, reversed(sightings)))
    first = of_latest_head[-1]
    for pushed in every(Pushed, events):
        if pushed.seen == first.id and pushed.pushed_at:
            return pushed.pushed_at
    return first.at


def replacements_since_opening(sightings: Sequence[Seen], gate: Gate, events: Sequence[Event]) -> list[Seen]:
    """Returns the heads at which the gate's content was replaced.

    The first head counts as a replacement too if a reviewer may have read another one before morph first ran.
    """
    if any(pushed.replaced for pushed in every(Pushed, events)):
        return [*sightings[:1], *replacements(sightings, gate)]
    return replacements(sightings, gate)


def pushers_of(sightings: Sequence[Seen], events: Sequence[Event]) -> tuple[frozenset[Person], bool]:
    """Returns who pushed these heads, and whether that is everyone."""
    recorded = {pushed.seen: pushed.pushers for pushed in every(Pushed, events)}
    people: set[Person] = set()
    all_known = True
    for seen in sightings:
        pushers = recorded.get(seen.id)
        if pushers is None:
            all_known = False
        else:
            people.update(pushers)
    return frozenset(people), all_known


def awaits_pushers(events: Sequence[Event], gate: Gate) -> bool:
    """Returns whether GitHub has yet to say who pushed some of the gate's content."""
    unknown = unattributed(events)
    return bool(unknown) and any(seen in unknown for seen in _heads_with_new_content(events, gate))


def content_pushers(events: Sequence[Event], gate: Gate) -> frozenset[Person]:
    """Returns those whose pushes changed what the gate covers. A rebase or "Update branch" changes nothing."""
    people, _ = pushers_of(_heads_with_new_content(events, gate), events)
    return people


def knows_all_pushers(events: Sequence[Event]) -> bool:
    _, all_known = pushers_of(_heads_with_new_content(events, Gate.MERGE), events)
    return all_known


def _heads_with_new_content(events: Sequence[Event], gate: Gate) -> list[Seen]:
    sightings = every(Seen, events)
    return [*sightings[:1], *replacements(sightings, gate)]
