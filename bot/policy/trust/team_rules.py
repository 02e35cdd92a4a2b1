"""The settings with which a team keeps a gate with people, whatever the change."""

from bot.model.gates import Gate
from bot.model.wording import counted
from bot.policy.gates.inputs import GateInputs
from bot.policy.trust.autonomy import NeedsPerson


def against_team_rules(inputs: GateInputs) -> list[NeedsPerson]:
    approvals = inputs.settings.approvals
    needs = []
    for gate in inputs.scope.gates_to_approve:
        if approvals.always_needs_person(gate):
            needs.append(NeedsPerson(f"`approvals.always` lists {gate}", (gate,), kind="settings"))
        elif approvals.required_for(gate) > 1:
            reason = f"{gate} takes {counted(approvals.required_for(gate), 'approval')}"
            needs.append(NeedsPerson(reason, (gate,), kind="settings"))
    if approvals.always_needs_person(Gate.MERGE) and not inputs.scope.applies(Gate.MERGE):
        # Specs alone have no merge gate, so it is their own gates that let them merge.
        needs.append(NeedsPerson("`approvals.always` lists merge", inputs.scope.deciding_gates, kind="settings"))
    if inputs.settings.merge.risk == "none":
        needs.append(NeedsPerson("`merge.risk` is `none`", inputs.scope.deciding_gates, kind="risk"))
    return needs
