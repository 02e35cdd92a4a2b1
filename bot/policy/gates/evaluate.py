"""Evaluates every gate in the table, and sums them up. This is the same on GitHub and on a laptop."""

from collections.abc import Mapping
from dataclasses import replace

from bot.model.gates import Gate, GateResult, State
from bot.model.wording import listed
from bot.policy.gates.inputs import GateInputs
from bot.policy.gates.table import definition_of


def gates_of(inputs: GateInputs) -> dict[Gate, GateResult]:
    own_results = {gate: _own_result(gate, inputs) for gate in Gate}
    results = dict(own_results)
    for gate, result in own_results.items():
        blocking = [other for other in definition_of(gate).waits_for if not results[other].passes]
        if result.state is State.SUCCESS and blocking:
            first = results[blocking[0]]
            results[gate] = replace(
                result,
                state=State.PENDING,
                reason=f"{result.reason}; waiting for {listed(blocking)}",
                way_out=first.way_out,
                party=first.party,
                logins=first.logins,
            )
    return results


def summary_of(gates: Mapping[Gate, GateResult]) -> GateResult:
    """Returns the first gate that fails or, if none does, the first that waits."""
    for state in (State.FAILURE, State.PENDING):
        for gate, result in gates.items():
            if result.state is state:
                reason = f"{gate.heading}: {result.reason}"
                return GateResult(state, reason, result.way_out, party=result.party, logins=result.logins)
    return GateResult(State.SUCCESS, "Every gate passes")


def _own_result(gate: Gate, inputs: GateInputs) -> GateResult:
    definition = definition_of(gate)
    result = definition.evaluate(inputs)
    override = inputs.commands.override
    if override and definition.overridable and not result.passes:
        admin = override.origin.by.login
        return GateResult(State.SUCCESS, f"Overridden by `{admin}`: {override.command.reason}", approver=admin)
    return result
