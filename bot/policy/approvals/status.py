"""Whether the approvals in force are enough for a gate's content and, if not, why."""

from collections.abc import Sequence
from dataclasses import replace

from bot.model.commands import Verb
from bot.model.events import Obeyed, Seen
from bot.model.gates import Gate
from bot.model.github.people import Person
from bot.model.wording import listed
from bot.policy.approvals.eligibility import Approvers
from bot.policy.approvals.groups import ANY_WRITER, ApprovalStatus, ApproverGroup
from bot.policy.approvals.pushers import awaits_pushers, replacements_since_opening
from bot.policy.approvals.same_content import is_about_latest
from bot.policy.commands.in_force import CommandsInForce
from bot.policy.commands.target_commit import may_be_pushed_by_outsider, pinned_approval
from bot.policy.event_history import every
from bot.policy.requirements import changed_on_base_since, in_words
from bot.policy.snapshot import Snapshot


def approval_status(gate: Gate, in_force: CommandsInForce, approvers: Approvers) -> ApprovalStatus:
    snapshot = approvers.snapshot
    approvals = [approval for approved_gate, approval in in_force.approvals if approved_gate is gate]
    current = [approval.origin.by for approval in approvals if _is_current(approval, gate, snapshot)]

    counted: dict[int, Person] = {}
    missing = []
    for group in approvers.groups[gate]:
        members = [person for person in current if not approvers.refusal_in(group, person, gate)]
        counted |= {person.id: person for person in members}
        if not members:
            missing.append(group)
    if not missing and len(counted) < _approvals_required(gate, in_force, snapshot):
        missing.append(_anyone_of(approvers.groups[gate]))
    status = ApprovalStatus(by=tuple(counted.values()), missing=tuple(missing))
    if not missing:
        return replace(status, pusher_unknown=_may_be_own_work(gate, in_force, snapshot))

    if any(group and approvers.has_nobody_left(group, gate) for group in missing):
        status = replace(status, admins=tuple(sorted(snapshot.directory.admins or ())))
    if may_be_pushed_by_outsider(replacements_since_opening(snapshot.sightings, gate, snapshot.events), snapshot):
        status = replace(status, command=pinned_approval(snapshot))
    lapsed = [approval for approval in approvals if approval.origin.by not in current]
    if lapsed:
        return _with_lapse(status, lapsed[-1], gate, snapshot)
    return status


def uncounted_approvals(in_force: CommandsInForce, approvers: Approvers) -> dict[str, str]:
    """Returns why each approval of the current content counts for no gate, by the command's id."""
    snapshot = approvers.snapshot
    reasons: dict[str, str] = {}
    counted_somewhere = set()
    for gate, approval in in_force.approvals:
        if not snapshot.scope.applies(gate) or not is_about_latest(approval, gate, snapshot.sightings):
            continue
        if refusal := approvers.refusal(approval.origin.by, gate):
            reasons.setdefault(approval.id, refusal.reason)
        else:
            counted_somewhere.add(approval.id)
    return {command_id: reason for command_id, reason in reasons.items() if command_id not in counted_somewhere}


def reviewed_head(snapshot: Snapshot) -> Seen | None:
    """Returns the head that was last approved or, failing that, rejected, if the content has changed since."""
    commands = every(Obeyed, snapshot.events)
    approvals = [obeyed for obeyed in commands if obeyed.command.verb is Verb.APPROVE]
    rejections = [obeyed for obeyed in commands if obeyed.command.verb is Verb.REJECT]
    reviews = approvals or rejections
    if not reviews or snapshot.pull.closed_at:
        return None
    review = reviews[-1]
    gates = [gate for gate in review.content if snapshot.scope.applies(gate)]
    if all(is_about_latest(review, gate, snapshot.sightings) for gate in gates):
        return None
    return next((seen for seen in reversed(snapshot.sightings) if seen.head == review.head), None)


def _is_current(approval: Obeyed, gate: Gate, snapshot: Snapshot) -> bool:
    """Returns whether an approval covers the current head.

    Code is approved against the requirements of its time, so the approval ends when one of those changes.
    """
    if gate is Gate.MERGE and changed_on_base_since(approval, snapshot):
        return False
    return is_about_latest(approval, gate, snapshot.sightings)


def _approvals_required(gate: Gate, in_force: CommandsInForce, snapshot: Snapshot) -> int:
    """Returns how many approvals the gate needs.

    A team may have fewer approvers than it asks for, so an admin's override makes one enough.
    """
    return 1 if in_force.override else snapshot.settings.approvals.required_for(gate)


def _anyone_of(groups: Sequence[ApproverGroup]) -> ApproverGroup:
    if ANY_WRITER in groups:
        return ANY_WRITER
    return frozenset().union(*groups)


def _may_be_own_work(gate: Gate, in_force: CommandsInForce, snapshot: Snapshot) -> bool:
    if in_force.override or snapshot.settings.approvals.allow_self is True:
        return False
    return awaits_pushers(snapshot.events, gate)


def _with_lapse(status: ApprovalStatus, approval: Obeyed, gate: Gate, snapshot: Snapshot) -> ApprovalStatus:
    pull = snapshot.pull
    lapsed = f"Approval by `{approval.origin.by.login}` lapsed"
    if is_about_latest(approval, gate, snapshot.sightings):
        changes = tuple(changed_on_base_since(approval, snapshot))
        reason = f"{lapsed}: {in_words(changes)}, which it implements, changed on `{pull.base_branch}`"
        return replace(status, lapsed=reason, changed_on_base=changes)
    # After a rebase, GitHub's comparison of the two heads would show the base's changes too.
    has_same_base = any(
        seen.head == approval.head and seen.merge_base == snapshot.seen.merge_base for seen in snapshot.sightings
    )
    return replace(
        status,
        lapsed=f"{lapsed}: {_why_lapsed(approval, gate, snapshot)}",
        lapsed_head=approval.head,
        difference=f"{pull.repository.url}/compare/{approval.head}..{pull.head}" if has_same_base else None,
    )


def _why_lapsed(approval: Obeyed, gate: Gate, snapshot: Snapshot) -> str:
    sightings = snapshot.sightings
    approved_content = approval.content[gate]
    if approved_content == snapshot.seen.content.get(gate):
        return "the branch went back to an older base"
    last_approved = max(index for index, seen in enumerate(sightings) if seen.content.get(gate) == approved_content)
    if sightings[last_approved].base_branch != snapshot.pull.base_branch:
        return "the base branch changed"
    changed = {path for seen in sightings[last_approved + 1 :] for path in seen.changed}
    covered = sorted(f"`{path}`" for path in changed if snapshot.scope.covers(gate, path))
    return f"{listed(covered, most=3) or 'the content'} changed"
