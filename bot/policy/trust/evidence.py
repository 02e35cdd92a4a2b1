"""Trust says who may merge unattended. The evidence about a change says whether this one does."""

from collections.abc import Sequence

from bot.model.evidence.risk import RiskLevel
from bot.model.gates import Gate
from bot.model.trust import Trust
from bot.model.wording import listed
from bot.policy.gates.inputs import GateInputs
from bot.policy.gates.required_documents import needs_person_for_spec
from bot.policy.trust.autonomy import NeedsPerson


def lacking_evidence(inputs: GateInputs, trusts: Sequence[Trust]) -> list[NeedsPerson]:
    needs = [_altered_requirements(inputs), _no_approved_design(trusts), _too_risky(inputs), _no_spec(inputs)]
    return [need for need in needs if need]


def _altered_requirements(inputs: GateInputs) -> NeedsPerson | None:
    altered = inputs.change.specs.altered
    if not altered:
        return None
    reason = f"it changes what was agreed ({listed(altered, most=3)})"
    return NeedsPerson(reason, (Gate.DESIGN, *inputs.scope.deciding_gates), kind="requirements")


def _no_approved_design(trusts: Sequence[Trust]) -> NeedsPerson | None:
    """Asks for a person if one of the authors has had no design approved.

    Trust that was earned with code says nothing about someone's designs.
    """
    for trust in trusts:
        if not trust.has_shown_designs:
            reason = f"nobody has yet approved a design by `{trust.person.login}`"
            return NeedsPerson(reason, (Gate.DESIGN, Gate.TASKS), kind="first design")
    return None


def _too_risky(inputs: GateInputs) -> NeedsPerson | None:
    risk = inputs.risk
    allowed = inputs.settings.merge.risk
    if risk is None or allowed == "none" or risk.level.rank <= RiskLevel(allowed).rank:
        return None
    return NeedsPerson(f"its risk is {risk.level}", inputs.scope.deciding_gates, kind="risk")


def _no_spec(inputs: GateInputs) -> NeedsPerson | None:
    if needs_person_for_spec(inputs.change, inputs.settings, inputs.commands.workflow):
        return NeedsPerson("it is large and belongs to no spec", (Gate.MERGE,), kind="no spec")
    return None
