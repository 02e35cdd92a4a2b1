"""The `checkpoint` gate: the validators find no error that the change brings."""

from collections.abc import Sequence

from bot.model.findings import Finding
from bot.model.gates import GateResult, State
from bot.model.turns import Party
from bot.model.wording import counted, listed
from bot.policy.gates.inputs import GateInputs
from bot.policy.gates.tests import waiting_for_reports


def evaluate(inputs: GateInputs) -> GateResult:
    result = checkpoint_result(inputs.findings)
    awaits_linters = inputs.reports.waiting and inputs.settings.sarif.artifacts and not inputs.commands.override
    if result.passes and awaits_linters:
        return waiting_for_reports(f"Other linters' results are not in. {inputs.reports.waiting}")
    return result


def checkpoint_result(findings: Sequence[Finding]) -> GateResult:
    if not findings:
        return GateResult(State.SUCCESS, "No findings")
    errors = [finding for finding in findings if finding.is_error]
    if not errors:
        return GateResult(State.SUCCESS, f"No errors, {counted(len(findings), 'warning')}")
    rules = dict.fromkeys(f"`{error.rule}`" for error in errors)
    pronoun = "it" if len(errors) == 1 else "them"
    return GateResult(
        State.FAILURE,
        f"{counted(len(errors), 'error')} ({listed(rules, most=3)})",
        f"The author fixes {pronoun}, or an approver comments `/morph waive {errors[0].id} REASON`.",
        party=Party.AUTHOR,
    )
