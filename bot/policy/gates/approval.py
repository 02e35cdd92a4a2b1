"""The `design`, `tasks` and `merge` gates: a person, or the author's trust, has approved what they cover."""

from bot.model.events import Obeyed
from bot.model.gates import Gate, GateResult, State
from bot.model.turns import Party
from bot.model.wording import listed
from bot.policy.approvals.groups import ApprovalStatus, group_in_words, is_address
from bot.policy.gates.inputs import GateInputs
from bot.policy.gates.required_documents import lacks_spec

_NO_SPEC = GateResult(
    State.FAILURE,
    "A change of this size needs a spec",
    "The author names a feature in the description (`Feature: NAME`), "
    "or an approver comments `/morph workflow fast-track`.",
    party=Party.AUTHOR,
)
_PUSHER_UNKNOWN = GateResult(
    State.PENDING,
    "Approved, but GitHub has not said who pushed it",
    "Anyone comments `/morph recheck`. If that does not help, an admin comments `/morph override REASON`.",
    party=Party.MORPH,
)


def evaluate_design(inputs: GateInputs) -> GateResult:
    if lacks_spec(inputs.change, inputs.settings, inputs.commands.workflow):
        return _NO_SPEC
    return _evaluate(Gate.DESIGN, inputs, when_skipped="No design changes")


def evaluate_tasks(inputs: GateInputs) -> GateResult:
    return _evaluate(Gate.TASKS, inputs, when_skipped="No task definitions change")


def evaluate_merge(inputs: GateInputs) -> GateResult:
    return _evaluate(Gate.MERGE, inputs, when_skipped="Only documents that design and tasks cover")


def _evaluate(gate: Gate, inputs: GateInputs, when_skipped: str) -> GateResult:
    applies = inputs.scope.applies(gate)
    status = inputs.approvals.get(gate, ApprovalStatus())
    if rejections := inputs.commands.rejections_of(gate, applies):
        return _sent_back(rejections[-1], status, inputs)
    if not applies:
        return GateResult(State.SKIPPED, when_skipped)
    if status.pusher_unknown:
        return _PUSHER_UNKNOWN
    if not status.missing:
        return GateResult(State.SUCCESS, f"Approved by {_approvers(status)}", approver=status.by[0].login)
    grounds = inputs.autonomy.grounds.get(gate)
    if grounds and inputs.settings.merge.auto:
        return GateResult(State.SUCCESS, f"Approved {grounds}", automatic=True)
    return _waiting(gate, status, inputs)


def _sent_back(rejection: Obeyed, status: ApprovalStatus, inputs: GateInputs) -> GateResult:
    reviewer = rejection.origin.by.login
    reason = f"Sent back by `{reviewer}`"
    if first_line := rejection.command.reason.partition("\n")[0]:
        reason += f": {first_line[:200]}"
    or_override = "or an admin `/morph override REASON`"
    if rejection.id in inputs.commands.revised_since:
        way_out = f"The author has revised it. `{reviewer}` looks again and comments `{status.command}`, {or_override}."
        return GateResult(State.FAILURE, reason, way_out, party=Party.REVIEWER, logins=(reviewer,))
    way_out = f"The author revises it and `{reviewer}` comments `{status.command}`, {or_override}."
    return GateResult(State.FAILURE, reason, way_out, party=Party.AUTHOR)


def _waiting(gate: Gate, status: ApprovalStatus, inputs: GateInputs) -> GateResult:
    reason = status.lapsed or "Waiting for approval"
    required = inputs.settings.approvals.required_for(gate)
    if 0 < len(status.by) < required:
        reason = f"Approved by {_approvers(status)}, which is {len(status.by)} of the {required} approvals needed"
    if grounds := inputs.autonomy.grounds.get(gate):
        reason += f"; morph would have approved it {grounds}"
    withheld = inputs.autonomy.withheld_from(gate)
    if withheld:
        reason += f"; a person decides because {withheld[0].reason}"
    who, logins = _who_approves(status)
    return GateResult(
        State.PENDING,
        reason,
        f"{who} reads the change and comments `{status.command}`.",
        difference=status.difference,
        party=Party.REVIEWER,
        logins=logins,
        links=tuple(need.link for need in withheld if need.link),
    )


def _who_approves(status: ApprovalStatus) -> tuple[str, tuple[str, ...]]:
    """Returns the approvers who are still needed, in words and as names."""
    if status.admins is not None:
        named = f" ({group_in_words(frozenset(status.admins))})" if status.admins else ""
        return f"None of the listed approvers can approve it any more, so an admin{named}", status.admins
    named_groups = [group for group in status.missing if group]
    if not named_groups:
        return "An approver", ()
    in_words = listed([f"({group_in_words(group)})" for group in named_groups], "and one from")
    names = {name for group in named_groups for name in group if not is_address(name)}
    has_approved = {person.login.lower() for person in status.by}
    return f"An approver {in_words}", tuple(sorted(names - has_approved))


def _approvers(status: ApprovalStatus) -> str:
    return listed(f"`{person.login}`" for person in status.by)
