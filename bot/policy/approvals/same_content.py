"""What each gate covers, and when two heads have the same content."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise

from bot.model.change import Change
from bot.model.events import BaseRequirements, Event, Obeyed, Origin, Seen
from bot.model.findings import digest_of
from bot.model.gates import Gate
from bot.model.github.pull import Comment, Pull
from bot.model.specs.features import Feature
from bot.policy.event_history import every, latest

_MOST_COMPARED = 10
_MOST_PATHS = 20


@dataclass(frozen=True, slots=True)
class Comparison:
    """git's answer about the heads that `heads_to_compare` named."""

    same_as: Seen | None = None
    changed: tuple[str, ...] = ()


def is_new(pull: Pull, merge_base: str, events: Sequence[Event]) -> bool:
    """Returns whether the head, the base branch or the merge base differs from what morph saw last."""
    seen = latest(Seen, events)
    return not seen or (seen.head, seen.base_branch, seen.merge_base) != (pull.head, pull.base_branch, merge_base)


def heads_to_compare(pull: Pull, events: Sequence[Event]) -> list[Seen]:
    """Returns the previous head, then the latest head of each content that someone's command is about."""
    sightings = every(Seen, events)
    commanded = {key for obeyed in every(Obeyed, events) for key in obeyed.content.values()}
    by_content: dict[str, Seen] = {}
    for seen in reversed(sightings):
        matters = seen is sightings[-1] or not commanded.isdisjoint(seen.content.values())
        if matters and seen.base_branch == pull.base_branch:
            by_content.setdefault(seen.content[Gate.MERGE], seen)
    return list(by_content.values())[:_MOST_COMPARED]


def sighting(
    pull: Pull, merge_base: str, change: Change, events: Sequence[Event], comparison: Comparison, now: datetime
) -> Seen:
    """Returns the record of a new head. Content that an earlier head had keeps the key that it had then."""
    earlier = every(Seen, events)
    key_of_digest = {digest: seen.content[gate] for seen in earlier for gate, digest in seen.digests.items()}
    inherited = comparison.same_as.content if comparison.same_as else {}
    digests = _digests(pull, merge_base, change)
    content = {gate: inherited.get(gate) or key_of_digest.get(digest, digest) for gate, digest in digests.items()}
    known_designs = {seen.content.get(Gate.DESIGN) for seen in earlier if seen.requirements is not None}
    has_new_design = Gate.DESIGN in content and content[Gate.DESIGN] not in known_designs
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
        content=content,
        changed=comparison.changed[:_MOST_PATHS],
        after_comment=newest_id(pull.comments),
        after_review=newest_id(review.comment for review in pull.reviews),
        requirements=change.specs.notes if has_new_design else None,
        has_claims=bool(change.specs.claims or change.specs.implemented),
    )


def came_before(event: Seen | BaseRequirements, origin: Origin, written_at: datetime) -> bool:
    """Returns whether morph noted something before a comment was written. Within one second, the ids decide."""
    newest_by_then = event.after_comment if origin.kind == "comment" else event.after_review
    return event.at <= written_at and origin.id > newest_by_then


def newest_id(comments: Iterable[Comment]) -> int:
    return max((comment.id for comment in comments), default=0)


def _digests(pull: Pull, merge_base: str, change: Change) -> dict[Gate, str]:
    """Approvals on record are bound to these digests, so the way they are made must never change."""
    covered: dict[Gate, list[str]] = {Gate.DESIGN: [], Gate.TASKS: [], Gate.MERGE: [digest_of(merge_base, pull.head)]}
    for changed in change.features:
        layout, name = changed.feature.layout, changed.feature.name
        if changed.design_differs:
            covered[Gate.DESIGN].append(digest_of(layout, name, _design(changed.before), _design(changed.after)))
        if changed.tasks_differ:
            covered[Gate.TASKS].append(digest_of(layout, name, _tasks(changed.before), _tasks(changed.after)))
    for document in change.specs.gated:
        covered[Gate.DESIGN].append(digest_of(document.path, document.before, document.after))
    return {gate: digest_of(gate, pull.base_branch, *sorted(parts))[:40] for gate, parts in covered.items() if parts}


def _design(feature: Feature | None) -> str | None:
    return feature.design_digest if feature else None


def _tasks(feature: Feature | None) -> str | None:
    return feature.tasks_digest if feature else None


def is_about_latest(obeyed: Obeyed, gate: Gate, sightings: Sequence[Seen]) -> bool:
    """Returns whether a command is about what the gate covers in the latest head."""
    has_same_key = gate in obeyed.content and obeyed.content[gate] == sightings[-1].content.get(gate)
    return has_same_key and obeyed.head in same_heads(sightings, gate)


def same_heads(sightings: Sequence[Seen], gate: Gate) -> set[str]:
    """Returns the heads whose approval holds for the latest one."""
    newest, bases = _with_bases(sightings, gate)[-1]
    return {seen.head for seen in sightings if _is_same(gate, seen, newest, bases)}


def replacements(sightings: Sequence[Seen], gate: Gate) -> list[Seen]:
    """Returns the heads at which the gate's content became something else."""
    steps = pairwise(_with_bases(sightings, gate))
    return [new for (old, _), (new, bases) in steps if not _is_same(gate, old, new, bases)]


def _is_same(gate: Gate, old: Seen, new: Seen, bases: Sequence[str]) -> bool:
    """Sameness runs one way, because undoing a rebase can bring back changes that the rebased head did not show."""
    moved_forward = old.merge_base in bases or old.digests.get(gate) == new.digests.get(gate)
    return moved_forward and old.content.get(gate) == new.content.get(gate)


def _with_bases(sightings: Sequence[Seen], gate: Gate) -> list[tuple[Seen, list[str]]]:
    """Returns each head with the merge bases that its content has moved through, up to its own."""
    bases_of_content: dict[str | None, list[str]] = {}
    paired = []
    for seen in sightings:
        key = seen.content.get(gate)
        bases = bases_of_content.get(key, [])
        if seen.merge_base in bases:
            # The branch went back to an older base, so the later ones no longer count.
            bases = bases[: bases.index(seen.merge_base)]
        bases_of_content[key] = [*bases, seen.merge_base]
        paired.append((seen, bases_of_content[key]))
    return paired
