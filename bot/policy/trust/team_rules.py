"""The settings with which a team keeps a gate with people, whatever the change."""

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
            needs.append(
                NeedsPerson(
                    f"{gate} takes {counted(approvals.required_for(gate), 'approval')}", (gate,), kind="settings"
                )
            )
    if inputs.settings.merge.risk == "none":
        needs.append(NeedsPerson("`merge.risk` is `none`", inputs.scope.deciding_gates, kind="risk"))
    return needs
