"""Whether the approvals that stand are enough for a gate's content, and if not, why."""

from collections.abc import Sequence

from bot.model.events import Obeyed
from bot.model.gates import Gate
from bot.model.wording import listed
from bot.policy.approvals.eligibility import Approvers
from bot.policy.approvals.pushers import awaits_pushers, replacements_since_opening
from bot.policy.approvals.same_content import is_about
from bot.policy.commands.target_commit import by_outsider, pinned
from bot.policy.opinions import BARE_APPROVAL, Approval, Standing
from bot.policy.snapshot import Snapshot


def approval_of(gate: Gate, standing: Standing, approvers: Approvers) -> Approval:
    snapshot, groups = approvers.snapshot, approvers.groups[gate]
    orders = [order for each, order in standing.approvals if each is gate]
    current = dict.fromkeys(order.origin.by for order in orders if is_about(order, gate, snapshot.sightings))
    given = {group: [each for each in current if not approvers.objection_in(group, each, gate)] for group in groups}
    by = tuple(dict.fromkeys(person for people in given.values() for person in people))
    missing = tuple(group for group in groups if not given[group])
    replaced = replacements_since_opening(snapshot.sightings, gate, snapshot.events)
    command = pinned(snapshot) if by_outsider(replaced, snapshot) else BARE_APPROVAL
    if not missing:
        return Approval(by, missing, in_doubt=_may_be_own_work(gate, standing, snapshot))
    if not (order := next((each for each in reversed(orders) if each.origin.by not in current), None)):
        return Approval(by, missing, command=command)
    lapsed = f"Approval by `{order.origin.by.login}` lapsed: {_what_changed(order, gate, approvers)}"
    difference = f"{snapshot.pull.repository.url}/compare/{order.head}..{snapshot.pull.head}"
    return Approval(by, missing, lapsed, difference, command)


def _may_be_own_work(gate: Gate, standing: Standing, snapshot: Snapshot) -> bool:
    is_excused = standing.override or snapshot.settings.approvals.allow_self is True
    return not is_excused and awaits_pushers(snapshot.events, gate)


def uncounted(standing: Standing, approvers: Approvers) -> dict[str, str]:
    """Why an approval of the current content counts for no gate, by the order's id."""
    sightings, applies = approvers.snapshot.sightings, approvers.snapshot.coverage.applies
    reasons: dict[str, Sequence[str | None]] = {}
    for gate, order in standing.approvals:
        if is_about(order, gate, sightings) and applies(gate):
            objection = approvers.objection(order.origin.by, gate)
            reasons[order.id] = (*reasons.get(order.id, ()), objection.reason if objection else None)
    return {order: found[0] for order, found in reasons.items() if all(found) and found[0]}


def _what_changed(order: Obeyed, gate: Gate, approvers: Approvers) -> str:
    snapshot = approvers.snapshot
    if order.content[gate] == snapshot.seen.content.get(gate):
        return "the branch went back to an older base"
    approved = max(
        index for index, seen in enumerate(snapshot.sightings) if seen.content.get(gate) == order.content[gate]
    )
    if snapshot.sightings[approved].base_branch != snapshot.pull.base_branch:
        return "the base branch changed"
    paths = {path for seen in snapshot.sightings[approved + 1 :] for path in seen.changed}
    covered = sorted(f"`{path}`" for path in paths if snapshot.coverage.covers(gate, path))
    return f"{listed(covered, most=3) or 'the content'} changed"
