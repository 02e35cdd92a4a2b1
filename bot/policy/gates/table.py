"""The one table of gates: how each is evaluated, what it waits for, and whether an admin can override it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import assert_never

from bot.model.gates import Gate, GateResult
from bot.policy.gates import approval, checkpoint, ci, consensus, tests
from bot.policy.gates.inputs import GateInputs


@dataclass(frozen=True)
class GateDefinition:
    evaluate: Callable[[GateInputs], GateResult]
    waits_for: tuple[Gate, ...] = ()
    """The gate stays pending until these have passed, even if it is approved."""
    overridable: bool = False
    """`/morph override` makes it pass."""


def definition_of(gate: Gate) -> GateDefinition:
    match gate:
        case Gate.CHECKPOINT:
            return GateDefinition(checkpoint.evaluate)
        case Gate.DESIGN:
            return GateDefinition(approval.evaluate_design)
        case Gate.TASKS:
            return GateDefinition(approval.evaluate_tasks, waits_for=(Gate.DESIGN,))
        case Gate.CI:
            return GateDefinition(ci.evaluate, overridable=True)
        case Gate.TESTS:
            return GateDefinition(tests.evaluate, overridable=True)
        case Gate.CONSENSUS:
            return GateDefinition(consensus.evaluate, overridable=True)
        case Gate.MERGE:
            every_other = tuple(other for other in Gate if other is not Gate.MERGE)
            return GateDefinition(approval.evaluate_merge, waits_for=every_other)
        case _:
            assert_never(gate)
