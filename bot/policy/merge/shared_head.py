"""Open pull requests with one head and one base share their statuses, so those carry the worst verdict."""

from collections.abc import Mapping
from dataclasses import replace

from bot.model.gates import Gate, GateResult, State
from bot.model.verdict import Verdict

_WORST_FIRST = (State.FAILURE, State.PENDING, State.SUCCESS, State.SKIPPED)


def that_count(is_outsiders: Mapping[int, bool | None]) -> list[int]:
    """An outsider's duplicate blocks no writer. With None, which is "cannot tell", they all count."""
    writers = sorted(number for number, outside in is_outsiders.items() if not outside)
    return writers if writers and None not in is_outsiders.values() else sorted(is_outsiders)


def shared(verdicts: Mapping[int, Verdict]) -> Verdict:
    """The same for whichever of them it is worked out, so that their runs do not overwrite each other."""
    ordered = [verdicts[number] for number in sorted(verdicts)]

    def worst(results: list[GateResult]) -> GateResult:
        return min(results, key=lambda result: _WORST_FIRST.index(result.state))

    gates = {gate: worst([verdict.gates[gate] for verdict in ordered]) for gate in Gate}
    return Verdict(worst([verdict.summary for verdict in ordered]), gates)


def held_back(verdict: Verdict, others: Mapping[int, Verdict]) -> Verdict:
    for number, other in others.items():
        if verdict.state is State.SUCCESS and other.state is not State.SUCCESS:
            reason = f"Pull request {number} has the same commit, and does not pass"
            return replace(
                verdict, summary=GateResult(other.state, reason, f"A writer settles or closes pull request {number}.")
            )
    return verdict
