"""The whole decision: a snapshot in; the verdict, what to record and what to do out."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from bot.model.commands import Command, Verb
from bot.model.events import AuthorEvent, Decided, Event, Lost, Obeyed
from bot.model.gates import APPROVABLE, GateResult, State
from bot.model.host import LEDGER_BRANCH
from bot.model.pull import Reaction
from bot.model.verdict import Verdict
from bot.policy import ledger_events
from bot.policy.approvals.eligibility import Approvers
from bot.policy.approvals.status import approval_of, uncounted
from bot.policy.ci.reports import measured_of
from bot.policy.commands.authorize import Hearing, Undecided
from bot.policy.commands.collect import restricts
from bot.policy.commands.replies import complaints, notices, reactions, wants_help
from bot.policy.commands.state import standing_of
from bot.policy.event_history import every, latest, loop_of
from bot.policy.gates.evaluate import Case
from bot.policy.loop import RETRIES, Loop, Stop
from bot.policy.merge.dispatch import Dispatch, dispatches, failures
from bot.policy.opinions import Standing
from bot.policy.snapshot import Snapshot
from bot.policy.trust.auto_approval import autonomy_of
from bot.policy.verdict import verdict_of


@dataclass(frozen=True, slots=True)
class Ruling:
    snapshot: Snapshot
    """With every event that the decision adds."""
    case: Case
    verdict: Verdict
    reactions: Mapping[str, Reaction]
    dispatches: tuple[Dispatch, ...]


def decide(snapshot: Snapshot) -> Ruling:
    pull, settings = snapshot.pull, snapshot.settings
    case = Case(snapshot.change, settings, measured_of(snapshot), standing_of(Approvers(snapshot)))
    answers = list(Hearing(Approvers(snapshot), case.all_findings, case.detected.workflow).answers())
    undecided = [answer for answer in answers if isinstance(answer, Undecided)]
    snapshot = adding(snapshot, (answer for answer in answers if not isinstance(answer, Undecided)))

    approvers = Approvers(snapshot)
    standing = standing_of(approvers)
    case = replace(
        case, standing=standing, approvals={gate: approval_of(gate, standing, approvers) for gate in APPROVABLE}
    )
    is_over = ledger_events.is_closed_on_record(snapshot)
    if not is_over:
        snapshot = adding(snapshot, ledger_events.checked(snapshot, case))

    loop = loop_of(snapshot.events, settings, None if pull.draft else pull.head)
    case = replace(case, autonomy=autonomy_of(snapshot, case.all_findings, loop))
    verdict = verdict_of(case, loop.undone)
    verdict = replace(verdict, summary=_summary(verdict.summary, snapshot, standing, loop, undecided))
    if is_over:
        verdict = _as_it_ended(verdict, snapshot)
    else:
        snapshot = adding(snapshot, ledger_events.decided(snapshot, verdict, loop))
    if pull.closed_at and not is_over:
        snapshot = adding(snapshot, ledger_events.closing(snapshot, verdict, loop))
    snapshot = adding(snapshot, ledger_events.regressions(snapshot))

    errands = tuple(dispatches(snapshot, verdict, standing, loop))
    snapshot = adding(snapshot, (errand.event for errand in errands))
    not_counted = (
        standing.void | uncounted(standing, approvers) | {each.instruction.id: each.reason for each in undecided}
    )
    reasons = complaints(snapshot, not_counted)
    verdict = replace(
        verdict,
        iteration=(loop.iteration, loop.cap),
        notices=notices(snapshot, reasons),
        failures=tuple(failures(snapshot)),
        help_wanted=wants_help(snapshot),
    )
    return Ruling(
        snapshot, case, verdict, reactions(snapshot, reasons), tuple(each for each in errands if not each.event.error)
    )


def adding(snapshot: Snapshot, events: Iterable[Event]) -> Snapshot:
    if not (new := list(events)):
        return snapshot
    return replace(
        snapshot,
        events=(*snapshot.events, *(event for event in new if not isinstance(event, AuthorEvent))),
        records=(*snapshot.records, *(event for event in new if isinstance(event, AuthorEvent))),
    )


def _as_it_ended(verdict: Verdict, snapshot: Snapshot) -> Verdict:
    """Trust, access and the configuration move on, but what was decided at the time stays so."""
    if not (ended := latest(Decided, snapshot.events)):
        return verdict
    return replace(verdict, gates={**verdict.gates, **ended.gates}, summary=GateResult(ended.state, ""))


def _summary(
    gates: GateResult, snapshot: Snapshot, standing: Standing, loop: Loop, undecided: list[Undecided]
) -> GateResult:
    """`morph/gate`: the gates' own summary, unless something outside them is worse."""
    if abort := standing.abort:
        return GateResult(State.FAILURE, _said("Aborted", abort), "An approver comments `/morph resume`.")
    if snapshot.broken_config and not gates.passes:
        way_out = f"This pull request repairs it, so only admins are approvers. {gates.way_out}"
        return GateResult(State.FAILURE, snapshot.broken_config, way_out)
    if gates.state is not State.FAILURE and (pause := _pause(snapshot, standing, undecided)):
        return pause
    if loop.stop and not gates.passes:
        cause = f"{RETRIES} failed retries" if loop.stop is Stop.RETRIES else f"{loop.cap} iterations"
        advice = f"Automation stopped after {cause}, so a person decides; an approver's `/morph resume` restarts it."
        return replace(gates, way_out=f"{gates.way_out} {advice}")
    return gates


def _pause(snapshot: Snapshot, standing: Standing, undecided: list[Undecided]) -> GateResult | None:
    if is_ledger_in_doubt(snapshot):
        reason = f"The `{LEDGER_BRANCH}` branch has lost commit `{(snapshot.lost_commit or '')[:12]}`"
        return GateResult(State.PENDING, reason, "An admin restores the branch, or comments `/morph override REASON`.")
    if standing.holds:
        hold = list(standing.holds.values())[-1]
        way_out = (
            f"`{hold.origin.by.login}` or an approver comments `/morph unhold`, or an admin `/morph override REASON`."
        )
        return GateResult(State.PENDING, _said("Held", hold), way_out)
    for each in undecided:
        if isinstance(command := each.instruction.command, Command) and restricts(command, snapshot.settings):
            return GateResult(State.PENDING, each.reason, "Anyone comments `/morph recheck`.")
    return None


def is_ledger_in_doubt(snapshot: Snapshot) -> bool:
    """Only an override given after the loss was noticed can be about it."""
    lost = latest(Lost, snapshot.events)
    if not snapshot.lost_commit or not lost:
        return False
    overrides = (order for order in every(Obeyed, snapshot.events) if order.command.verb is Verb.OVERRIDE)
    return not any(
        order.origin.id > lost.after_comment if order.origin.kind == "comment" else order.at > lost.at
        for order in overrides
    )


def _said(what: str, order: Obeyed) -> str:
    reason = order.command.reason[:200]
    return f"{what} by `{order.origin.by.login}`{f': {reason}' if reason else ''}"
