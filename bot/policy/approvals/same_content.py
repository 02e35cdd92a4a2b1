"""What each gate covers, and when two heads have the same content."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise, takewhile

from bot.model.change import Change
from bot.model.events import Event, Lost, Obeyed, Seen
from bot.model.findings import digest_of
from bot.model.gates import Gate
from bot.model.pull import Comment, Pull
from bot.policy.event_history import every, latest

_MOST_COMPARED = 10
_MOST_PATHS = 20


@dataclass(frozen=True, slots=True)
class Comparison:
    """git's answer about the heads that `heads_to_compare` named."""

    same_as: Seen | None = None
    changed: tuple[str, ...] = ()


def is_new(pull: Pull, merge_base: str, events: Sequence[Event]) -> bool:
    seen = latest(Seen, events)
    return not seen or (seen.head, seen.base_branch, seen.merge_base) != (pull.head, pull.base_branch, merge_base)


def heads_to_compare(pull: Pull, events: Sequence[Event]) -> list[Seen]:
    """The previous head, then the latest head of each content that someone's command is about."""
    sightings = every(Seen, events)
    wanted = {key for event in every(Obeyed, events) for key in event.content.values()}
    by_content: dict[str, Seen] = {}
    for seen in reversed(sightings):
        if seen.base_branch == pull.base_branch and (
            seen is sightings[-1] or not wanted.isdisjoint(seen.content.values())
        ):
            by_content.setdefault(seen.content[Gate.MERGE], seen)
    return list(by_content.values())[:_MOST_COMPARED]


def sighting(
    pull: Pull, merge_base: str, change: Change, events: Sequence[Event], comparison: Comparison, now: datetime
) -> Seen:
    earlier = every(Seen, events)
    digests = _digests(pull, merge_base, change)
    known = {digest: seen.content[gate] for seen in earlier for gate, digest in seen.digests.items()}
    inherited = comparison.same_as.content if comparison.same_as else {}
    return Seen(
        id=f"seen-{len(earlier) + 1}",
        at=now,
        pull=pull.number,
        author=pull.author,
        opened_at=pull.created_at,
        head=pull.head,
        base_branch=pull.base_branch,
        merge_base=merge_base,
        digests=digests,
        content={gate: inherited.get(gate) or known.get(digest, digest) for gate, digest in digests.items()},
        changed=comparison.changed[:_MOST_PATHS],
        after_comment=_newest(pull.comments),
        after_review=_newest(review.comment for review in pull.reviews),
    )


def loss(commit: str | None, pull: Pull, events: Sequence[Event], now: datetime) -> Iterator[Lost]:
    if commit and all(event.commit != commit for event in every(Lost, events)):
        yield Lost(id=f"lost-{commit}", at=now, pull=pull.number, commit=commit, after_comment=_newest(pull.comments))


def _newest(comments: Iterable[Comment]) -> int:
    return max((comment.id for comment in comments), default=0)


def _digests(pull: Pull, merge_base: str, change: Change) -> dict[Gate, str]:
    covered: dict[Gate, list[str]] = {Gate.DESIGN: [], Gate.TASKS: [], Gate.MERGE: [digest_of(merge_base, pull.head)]}
    for each in change.features:
        name, sides = (each.feature.layout, each.feature.name), (each.before, each.after)
        if each.design_differs:
            covered[Gate.DESIGN].append(digest_of(*name, *(side and side.design_digest for side in sides)))
        if each.tasks_differ:
            covered[Gate.TASKS].append(digest_of(*name, *(side and side.tasks_digest for side in sides)))
    return {gate: digest_of(gate, pull.base_branch, *sorted(parts))[:40] for gate, parts in covered.items() if parts}


def is_about(order: Obeyed, gate: Gate, sightings: Sequence[Seen]) -> bool:
    """Whether an order is about the latest head's content."""
    is_same_key = gate in order.content and order.content[gate] == sightings[-1].content.get(gate)
    return is_same_key and order.head in same_heads(sightings, gate)


def same_heads(sightings: Sequence[Seen], gate: Gate) -> set[str]:
    """The heads whose approval holds for the latest one."""
    *_, (latest_seen, bases) = _with_bases(sightings, gate)
    return {seen.head for seen in sightings if _is_same(gate, seen, latest_seen, bases)}


def replacements(sightings: Sequence[Seen], gate: Gate) -> list[Seen]:
    """The heads at which the gate's content became something else."""
    steps = pairwise(_with_bases(sightings, gate))
    return [new for (old, _), (new, bases) in steps if not _is_same(gate, old, new, bases)]


def _is_same(gate: Gate, old: Seen, new: Seen, bases: Sequence[str]) -> bool:
    """Sameness runs one way: undoing a rebase can bring back changes that the rebased head did not show."""
    moved_on = old.merge_base in bases or old.digests.get(gate) == new.digests.get(gate)
    return moved_on and old.content.get(gate) == new.content.get(gate)


def _with_bases(sightings: Sequence[Seen], gate: Gate) -> Iterator[tuple[Seen, list[str]]]:
    """Each head, with the merge bases that its content has moved through to reach its own."""
    bases: dict[str | None, list[str]] = {}
    for seen in sightings:
        key = seen.content.get(gate)
        bases[key] = [*takewhile(seen.merge_base.__ne__, bases.get(key, ())), seen.merge_base]
        yield seen, bases[key]
