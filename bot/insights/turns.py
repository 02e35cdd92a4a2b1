"""Whose turn a pull request has been over its life, from the verdicts in the ledger."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime

from bot.insights.audit import is_approved
from bot.model.events import Closed, Decided
from bot.model.gates import APPROVABLE, Gate, GateResult, State
from bot.model.turns import Party, Turn


@dataclass(frozen=True, slots=True)
class CurrentTurn:
    """What an open pull request is waiting for."""

    turn: Turn
    since: datetime
    reason: str
    gate: Gate | None
    """The gate that holds it. None when every gate passes."""
    draft: bool


@dataclass(slots=True)
class TimeSpent:
    """Seconds, leaving out the time as a draft and the waits that still go on."""

    by_party: dict[Party, float] = field(default_factory=dict)
    by_gate: dict[Gate, float] = field(default_factory=dict)


def current_turn(course: Sequence[Decided | Closed]) -> CurrentTurn | None:
    """Returns None for a pull request that is closed, or has no verdict yet."""
    if not course or not isinstance(verdict := course[-1], Decided):
        return None
    turn = turn_in(verdict)
    since = verdict.at
    for earlier in reversed(course):
        if isinstance(earlier, Closed) or turn_in(earlier).party is not turn.party or earlier.draft != verdict.draft:
            break
        since = earlier.at
    gate = _first_holding(verdict)
    reason = verdict.reason or _reason_from_gates(verdict, gate)
    return CurrentTurn(turn, since, reason, gate, verdict.draft)


def time_spent(course: Sequence[Decided | Closed]) -> TimeSpent:
    spent = TimeSpent()
    for event, following in zip(course, [*course[1:], None], strict=False):
        if isinstance(event, Closed) or event.draft:
            continue
        party = turn_in(event).party
        gates = _gates_waited_on(event, party)
        if following is None:
            spent.by_party.pop(party, None)
            for gate in gates:
                spent.by_gate.pop(gate, None)
            continue
        seconds = max(0, (following.at - event.at).total_seconds())
        spent.by_party[party] = spent.by_party.get(party, 0) + seconds
        for gate in gates:
            spent.by_gate[gate] = spent.by_gate.get(gate, 0) + seconds
    return spent


def turn_in(verdict: Decided) -> Turn:
    if verdict.draft:
        return Turn(Party.AUTHOR, action="The author marks it ready for review.")
    return verdict.turn or Turn(_party_from_gates(verdict))


def _party_from_gates(verdict: Decided) -> Party:
    """Release 0.1.0 recorded no turn, so it is worked out from the gates."""
    if verdict.state is State.FAILURE:
        return Party.AUTHOR
    if verdict.state is not State.PENDING:
        return Party.MERGER
    if _first_holding(verdict) in (Gate.CHECKPOINT, Gate.TESTS):
        return Party.CI
    return Party.REVIEWER


def _reason_from_gates(verdict: Decided, gate: Gate | None) -> str:
    if gate:
        return f"{gate.heading}: {verdict.gates[gate].reason}"
    return "Every gate passes" if verdict.state is State.SUCCESS else "Stopped by a person"


def _first_holding(verdict: Decided) -> Gate | None:
    """Returns the first gate that fails, or else the first that waits."""
    holding = [gate for gate in Gate if gate in verdict.gates and _holds(verdict.gates[gate])]
    for gate in holding:
        if verdict.gates[gate].state is State.FAILURE:
            return gate
    return holding[0] if holding else None


def _gates_waited_on(verdict: Decided, party: Party) -> list[Gate]:
    """A gate is not waiting for approval while the author is fixing something, or CI is running."""
    holding = [gate for gate, result in verdict.gates.items() if _holds(result)]
    if party is Party.REVIEWER:
        return holding
    return [gate for gate in holding if gate not in APPROVABLE]


def _holds(result: GateResult) -> bool:
    return result.state is State.FAILURE or not (result.passes or is_approved(result))
