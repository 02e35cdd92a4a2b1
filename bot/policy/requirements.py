"""Requirements that change around a pull request: since its approval, on its base branch, and in other open ones."""

from collections.abc import Sequence

from bot.model.events import BaseRequirements, Claimed, Obeyed
from bot.model.findings import digest_of
from bot.model.gates import Gate
from bot.model.specs.requirements import RequirementChange, changes_between, clashes
from bot.model.verdict import Overlap
from bot.model.wording import listed
from bot.policy.approvals.same_content import came_before, newest_id
from bot.policy.event_history import every, latest
from bot.policy.snapshot import Snapshot
from bot.policy.trust.autonomy import NeedsPerson

_MOST_OVERLAPS = 10


def changed_since_head(head: str | None, snapshot: Snapshot) -> tuple[RequirementChange, ...]:
    """Returns what the pull request has done to requirements since a head whose design was approved."""
    designs = {seen.content.get(Gate.DESIGN) for seen in snapshot.sightings if seen.head == head}
    for seen in snapshot.sightings:
        if seen.content.get(Gate.DESIGN) in designs and seen.requirements is not None:
            return snapshot.change.specs.changes_since(seen.requirements)
    return ()


def new_base_requirements(snapshot: Snapshot) -> list[BaseRequirements]:
    """Records the base branch's wording of what the pull request implements, whenever that differs from last time."""
    recorded = every(BaseRequirements, snapshot.events)
    last_notes = recorded[-1].notes if recorded else ()
    # The ledger may have masked a text, so only the digests are compared.
    if {note.digest for note in last_notes} == {note.digest for note in snapshot.requirements_on_base}:
        return []
    pull = snapshot.pull
    event = BaseRequirements(
        id=f"base-requirements-{len(recorded) + 1}",
        at=snapshot.now,
        pull=pull.number,
        notes=snapshot.requirements_on_base,
        after_comment=newest_id(pull.comments),
        after_review=newest_id(review.comment for review in pull.reviews),
    )
    return [event]


def changed_on_base_since(approval: Obeyed, snapshot: Snapshot) -> list[RequirementChange]:
    """Returns how the base branch has changed the implemented requirements since the approver could have read them."""
    recorded = every(BaseRequirements, snapshot.events)
    earlier = [event for event in recorded if came_before(event, approval.origin, approval.at)]
    return changes_between(earlier[-1].notes, snapshot.requirements_on_base) if earlier else []


def changed_on_base(snapshot: Snapshot) -> list[RequirementChange]:
    """Returns how the base branch has changed the implemented requirements since the branch left it."""
    return changes_between(snapshot.requirements_at_fork, snapshot.requirements_on_base)


def changed_under_the_author(snapshot: Snapshot) -> NeedsPerson | None:
    """Asks for a person if the base has changed a requirement that the code implements.

    A rebase does not settle this, because it brings the new wording without changing the code.
    """
    of_this_content = [seen for seen in snapshot.sightings if seen.content == snapshot.seen.content]
    by_then = [event for event in every(BaseRequirements, snapshot.events) if event.at <= of_this_content[0].at]
    since_written = changes_between(by_then[-1].notes, snapshot.requirements_on_base) if by_then else []
    changes = changed_on_base(snapshot) or since_written
    if not changes:
        return None
    return NeedsPerson(f"{in_words(changes)}, which it implements, changed on the base branch", (Gate.MERGE,))


def in_words(changes: Sequence[RequirementChange]) -> str:
    return listed((f"`{change.id}`" for change in changes), most=3)


def overlaps(snapshot: Snapshot) -> tuple[Overlap, ...]:
    """Returns the other open pull requests that change one of this one's requirements, or claim its feature number."""
    if snapshot.pull.closed_at:
        return ()
    url = snapshot.pull.repository.url
    clashing = [
        Overlap(other.pull, f"{url}/pull/{other.pull}", claim.label)
        for other in _claims_of_others(snapshot)
        for claim in clashes(snapshot.change.specs.claims, other.claims)
    ]
    return tuple(clashing[:_MOST_OVERLAPS])


def new_claims(snapshot: Snapshot) -> list[Claimed]:
    """Returns the record of which requirements the pull request changes and implements, if that is news.

    Only this month's and last month's claims are read, so one that still holds is made again each month.
    """
    pull = snapshot.pull
    specs = snapshot.change.specs
    claims = () if pull.closed_at else specs.claims
    implements = () if pull.closed_at else tuple(requirement.key for requirement in specs.implemented)
    own = [event for event in snapshot.shared_events if event.pull == pull.number]
    last = latest(Claimed, own)
    if last is None and not claims and not implements:
        return []
    digest = digest_of(pull.base_branch, claims, implements)[:12]
    if last and last.id.endswith(digest) and (pull.closed_at or last.at.month == snapshot.now.month):
        return []
    event = Claimed(
        id=f"claimed-{pull.number}-{len(own)}-{digest}",
        at=snapshot.now,
        pull=pull.number,
        base_branch=pull.base_branch,
        claims=claims,
        implements=implements,
    )
    return [event]


def pulls_to_tell(snapshot: Snapshot, new: Claimed) -> list[int]:
    """Returns the other pull requests whose verdicts may change now that this one's claims have."""
    own = [event for event in every(Claimed, snapshot.shared_events) if event.pull == new.pull]
    claimed = [claim for event in (*own[-2:], new) for claim in event.claims]
    landed = {change.key for change in snapshot.change.specs.requirements if snapshot.pull.merge_commit}
    return [
        other.pull
        for other in _claims_of_others(snapshot)
        if clashes(claimed, other.claims) or not landed.isdisjoint(other.implements)
    ][:_MOST_OVERLAPS]


def _claims_of_others(snapshot: Snapshot) -> list[Claimed]:
    pull = snapshot.pull
    newest = {claimed.pull: claimed for claimed in every(Claimed, snapshot.shared_events)}
    return [other for other in newest.values() if other.pull != pull.number and other.base_branch == pull.base_branch]
