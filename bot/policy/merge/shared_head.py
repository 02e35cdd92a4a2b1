"""Open pull requests with one head and one base share their statuses, so those carry the worst of their verdicts."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from bot.model.gates import Gate, GateResult, State
from bot.model.turns import Party
from bot.model.verdict import Verdict

_WORST_FIRST = (State.FAILURE, State.PENDING, State.SUCCESS, State.SKIPPED)


def pulls_that_count(by_outsider: Mapping[int, bool | None]) -> list[int]:
    """Returns the pull requests whose verdicts decide the shared statuses.

    An outsider's duplicate blocks no writer. Where morph cannot tell who is an outsider (None), all count.
    """
    by_writers = sorted(number for number, is_outsider in by_outsider.items() if not is_outsider)
    if by_writers and None not in by_outsider.values():
        return by_writers
    return sorted(by_outsider)


def worst_verdict(verdicts: Mapping[int, Verdict]) -> Verdict:
    """Returns the worst result of each gate.

    The result is the same whichever pull request asks, so that their runs do not overwrite each other.
    """
    ordered = [verdicts[number] for number in sorted(verdicts)]
    gates = {gate: _worst(verdict.gates[gate] for verdict in ordered) for gate in Gate}
    return Verdict(_worst(verdict.summary for verdict in ordered), gates)


def held_back(verdict: Verdict, others: Mapping[int, Verdict]) -> Verdict:
    """Returns the verdict, held back by any other pull request with this commit.

    A pull request does not pass while another one with the same commit does not.
    """
    if verdict.state is not State.SUCCESS:
        return verdict
    for number, other in others.items():
        if other.state is not State.SUCCESS:
            reason = f"Pull request {number} has the same commit, and does not pass"
            way_out = f"A writer settles or closes pull request {number}."
            return replace(verdict, summary=GateResult(other.state, reason, way_out, party=Party.AUTHOR))
    return verdict


def _worst(results: Iterable[GateResult]) -> GateResult:
    return min(results, key=lambda result: _WORST_FIRST.index(result.state))
