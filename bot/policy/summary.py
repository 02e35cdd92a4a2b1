"""`morph/gate`, the one required status: the gates' own summary, unless something outside them is worse."""

from collections.abc import Sequence
from dataclasses import replace

from bot.model.commands import Command
from bot.model.events import Obeyed
from bot.model.gates import GateResult, State
from bot.model.github.host import LEDGER_BRANCH
from bot.model.turns import Party
from bot.policy.commands.answer import Postponed
from bot.policy.commands.in_force import CommandsInForce
from bot.policy.commands.table import restricts
from bot.policy.loop import RETRIES, Loop, Stop
from bot.policy.lost_ledger import is_ledger_in_doubt
from bot.policy.snapshot import Snapshot


def overall_summary(
    of_gates: GateResult, snapshot: Snapshot, in_force: CommandsInForce, loop: Loop, postponed: Sequence[Postponed]
) -> GateResult:
    if in_force.abort:
        return _stopped_by(in_force.abort, State.FAILURE, "Aborted", "An approver comments `/morph resume`.")
    if snapshot.broken_config and not of_gates.passes:
        way_out = f"This pull request repairs it, so only admins are approvers. {of_gates.way_out}"
        return GateResult(State.FAILURE, snapshot.broken_config, way_out, party=Party.ADMIN)
    if of_gates.state is not State.FAILURE and (pause := _pause(snapshot, in_force, postponed)):
        return pause
    if loop.stop and not of_gates.passes:
        cause = f"{RETRIES} failed retries" if loop.stop is Stop.RETRIES else f"{loop.cap} iterations"
        advice = f"Automation stopped after {cause}, so a person decides; an approver's `/morph resume` restarts it."
        return replace(of_gates, way_out=f"{of_gates.way_out} {advice}")
    return of_gates


def _pause(snapshot: Snapshot, in_force: CommandsInForce, postponed: Sequence[Postponed]) -> GateResult | None:
    """Returns what keeps `morph/gate` pending even if every gate passes."""
    if snapshot.lost_commit and is_ledger_in_doubt(snapshot):
        reason = f"The `{LEDGER_BRANCH}` branch has lost commit `{snapshot.lost_commit[:12]}`"
        way_out = "An admin restores the branch, or comments `/morph override REASON`."
        return GateResult(State.PENDING, reason, way_out, party=Party.ADMIN)
    if in_force.holds:
        hold = list(in_force.holds.values())[-1]
        holder = hold.origin.by
        way_out = f"`{holder.login}` or an approver comments `/morph unhold`, or an admin `/morph override REASON`."
        held = _stopped_by(hold, State.PENDING, "Held", way_out)
        return replace(held, party=Party.AUTHOR) if holder.id == snapshot.pull.author.id else held
    for undecided in postponed:
        command = undecided.written.command
        if isinstance(command, Command) and restricts(command, snapshot.settings):
            return GateResult(State.PENDING, undecided.reason, "Anyone comments `/morph recheck`.", party=Party.MORPH)
    return None


def _stopped_by(obeyed: Obeyed, state: State, participle: str, way_out: str) -> GateResult:
    login = obeyed.origin.by.login
    reason = f"{participle} by `{login}`"
    if obeyed.command.reason:
        reason += f": {obeyed.command.reason[:200]}"
    return GateResult(state, reason, way_out, party=Party.REVIEWER, logins=(login,))
