"""The whole decision about a pull request. A snapshot goes in; the verdict, what to record and what to do come out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from bot.model.events import Decided
from bot.model.gates import APPROVABLE, Gate, GateResult, State
from bot.model.github.people import Access
from bot.model.github.pull import Pull, Reaction
from bot.model.turns import Party
from bot.model.verdict import Verdict
from bot.policy import ledger_events, requirements
from bot.policy.approvals.eligibility import Approvers
from bot.policy.approvals.review_requests import ReviewRequest, due_review_request
from bot.policy.approvals.status import approval_status, uncounted_approvals
from bot.policy.ci.expected import ci_status
from bot.policy.ci.reports import ci_reports
from bot.policy.commands import replies
from bot.policy.commands.answer import CommandSubjects, Postponed, answer_new_commands
from bot.policy.commands.replay import commands_in_force
from bot.policy.event_history import latest, loop_of
from bot.policy.gates.inputs import GateInputs
from bot.policy.loop import Loop
from bot.policy.merge.dispatch import Dispatch, dispatches, refused_actions
from bot.policy.merge.plan import MergePlan, closed_summary, plan_merge
from bot.policy.merge.work_in_progress import work_in_progress_mark
from bot.policy.objections.remarks import new_remarks
from bot.policy.review.threads import inline_feedback
from bot.policy.snapshot import Snapshot
from bot.policy.summary import overall_summary
from bot.policy.trust.on_pull_request import autonomy_on_pull
from bot.policy.verdict import verdict_of


@dataclass(frozen=True, slots=True)
class Decision:
    snapshot: Snapshot
    """The snapshot with every event that the decision adds, which the ledger must now record."""
    inputs: GateInputs
    verdict: Verdict
    plan: MergePlan
    dispatches: tuple[Dispatch, ...]
    review_request: ReviewRequest | None
    reactions: Mapping[str, Reaction]

    @property
    def may_change_by_itself(self) -> bool:
        """Whether the verdict depends on something that no event on the pull request would announce."""
        if Access.UNKNOWN in self.snapshot.directory.access.values():
            return True
        if any(status.pusher_unknown for status in self.inputs.approvals.values()):
            return True
        if self.snapshot.pull.closed_at:
            return False
        awaits_a_check = (
            self.verdict.gates[Gate.CI].state is State.PENDING and self.inputs.ci and self.inputs.ci.missing
        )
        waits_for_time = self.plan.passes_with_time or any(
            need.passes_with_time for need in self.inputs.autonomy.withheld
        )
        return bool(awaits_a_check or waits_for_time or self._is_green_on_outside_facts)

    @property
    def _is_green_on_outside_facts(self) -> bool:
        """Whether a change to requirements, an objection elsewhere or a rewritten base branch could turn it off."""
        if self.verdict.state is not State.SUCCESS:
            return False
        on_trust = any(result.automatic for result in self.verdict.gates.values())
        return on_trust or bool(self.snapshot.requirements_on_base) or not self.snapshot.pull.into_default


def decide(snapshot: Snapshot) -> Decision:
    """Decides about one pull request. Each stage needs only what the stages above it return."""
    answered, postponed = _answer_commands(snapshot)
    before_trust = _gather_inputs(answered)
    # A checkpoint that fails can stop the quality loop, and a stopped loop suspends trust. So trust comes third.
    checked, loop = _advance_loop(answered, before_trust)
    inputs = replace(before_trust, autonomy=autonomy_on_pull(checked, before_trust, loop))
    judged = _judge(checked, inputs, loop, postponed)
    plan = plan_merge(checked, inputs, judged)
    verdict = _with_turn(_with_surroundings(judged, checked, inputs), plan, checked)
    recorded = checked.with_events(ledger_events.for_verdict(checked, inputs, verdict, loop))
    to_start = dispatches(recorded, verdict, inputs.commands, loop)
    final = recorded.with_events(dispatch.event for dispatch in to_start)
    complaints = _complaints(final, inputs, postponed)
    return Decision(
        snapshot=final,
        inputs=inputs,
        verdict=_with_replies(verdict, final, complaints),
        plan=plan,
        dispatches=tuple(dispatch for dispatch in to_start if not dispatch.event.error),
        review_request=due_review_request(final, inputs, verdict),
        reactions=replies.reactions(final, complaints),
    )


def _answer_commands(snapshot: Snapshot) -> tuple[Snapshot, list[Postponed]]:
    """Obeys or refuses each new command. What a command can name is taken from before any new one counts."""
    if not snapshot.unanswered:
        return snapshot.with_events(new_remarks(snapshot)), []
    approvers = Approvers(snapshot)
    so_far = GateInputs(snapshot.change, snapshot.settings, ci_reports(snapshot), commands_in_force(approvers))
    subjects = CommandSubjects(so_far.all_findings, ci_status(snapshot).names, so_far.detected_workflow.workflow)
    answers, postponed = answer_new_commands(approvers, subjects)
    answered = snapshot.with_events(answers)
    return answered.with_events(new_remarks(answered)), postponed


def _gather_inputs(snapshot: Snapshot) -> GateInputs:
    """Works out what people and CI have said about the change."""
    approvers = Approvers(snapshot)
    in_force = commands_in_force(approvers)
    return GateInputs(
        change=snapshot.change,
        settings=snapshot.settings,
        reports=ci_reports(snapshot),
        commands=in_force,
        approvals={gate: approval_status(gate, in_force, approvers) for gate in APPROVABLE},
        ci=ci_status(snapshot),
    )


def _advance_loop(snapshot: Snapshot, inputs: GateInputs) -> tuple[Snapshot, Loop]:
    """Adds this head's checkpoint result, and replays the quality loop with it."""
    checked = snapshot.with_events(ledger_events.checkpoint(snapshot, inputs))
    attempted_head = None if snapshot.pull.draft else snapshot.pull.head
    return checked, loop_of(checked.events, checked.settings, attempted_head)


def _judge(snapshot: Snapshot, inputs: GateInputs, loop: Loop, postponed: Sequence[Postponed]) -> Verdict:
    """Evaluates the gates, and sums them up as `morph/gate`."""
    verdict = replace(verdict_of(inputs, loop.undone), iteration=(loop.iteration, loop.cap))
    last_decided = latest(Decided, snapshot.events)
    if last_decided and ledger_events.is_closed_on_record(snapshot):
        # Trust, access and the configuration move on, but what was decided at the time stays so.
        gates = {**verdict.gates, **last_decided.gates}
        return replace(verdict, gates=gates, summary=GateResult(last_decided.state, ""))
    return replace(verdict, summary=overall_summary(verdict.summary, snapshot, inputs.commands, loop, postponed))


def _with_surroundings(verdict: Verdict, snapshot: Snapshot, inputs: GateInputs) -> Verdict:
    """Adds what has changed since an approval, on the base branch, and in other pull requests, and inline comments."""
    has_lapsed = any(inputs.approvals[gate].lapsed_head for gate in inputs.scope.gates_to_approve)
    on_base = inputs.approvals[Gate.MERGE].changed_on_base or tuple(requirements.changed_on_base(snapshot))
    approved_design = inputs.approvals[Gate.DESIGN].lapsed_head
    return replace(
        verdict,
        since_approval=snapshot.since_approval if has_lapsed or inputs.commands.revised_since else "",
        requirements_since_approval=requirements.changed_since_head(approved_design, snapshot)
        if approved_design
        else (),
        requirements_changed_on_base=on_base,
        overlaps=requirements.overlaps(snapshot),
        feedback=(*verdict.feedback, *inline_feedback(snapshot)),
    )


def _with_turn(verdict: Verdict, plan: MergePlan, snapshot: Snapshot) -> Verdict:
    """Says who must act. Once every gate passes, that follows from the plan for the merge."""
    pull = snapshot.pull
    summary = verdict.summary
    if pull.closed_at:
        return replace(verdict, summary=replace(summary, party=Party.NOBODY, logins=()))
    if verdict.state is State.SUCCESS:
        summary = replace(summary, way_out=plan.next_step, party=plan.party)
    elif verdict.state is State.PENDING and summary.party is Party.REVIEWER and (step := _step_to_be_ready(pull)):
        summary = replace(summary, way_out=f"{step} {summary.way_out}", party=Party.AUTHOR)
    if summary.party is Party.AUTHOR:
        summary = replace(summary, logins=((pull.requested_by or pull.author).login,))
    asked = (*(person.login for person in pull.requested_reviewers), *pull.requested_teams)
    return replace(verdict, summary=summary, asked=asked)


def _step_to_be_ready(pull: Pull) -> str | None:
    """Says what the author must do before a reviewer is asked, if anything."""
    if pull.draft:
        return "The author marks it ready for review."
    mark = work_in_progress_mark(pull)
    return f"{mark}. The author changes that once it is ready." if mark else None


def _complaints(snapshot: Snapshot, inputs: GateInputs, postponed: Sequence[Postponed]) -> dict[str, str]:
    """Returns why each command was not obeyed, or no longer counts, by the command's id."""
    return {
        **replies.complaints(snapshot),
        **inputs.commands.void,
        **uncounted_approvals(inputs.commands, Approvers(snapshot)),
        **{undecided.written.id: undecided.reason for undecided in postponed},
    }


def _with_replies(verdict: Verdict, snapshot: Snapshot, complaints: Mapping[str, str]) -> Verdict:
    """Adds what only the comment says: what became of commands and, once it is closed, of the pull request."""
    if snapshot.pull.closed_at:
        verdict = replace(verdict, summary=closed_summary(snapshot.pull, verdict.summary))
    return replace(
        verdict,
        notices=replies.notices(snapshot, complaints),
        failures=refused_actions(snapshot),
        help_wanted=replies.wants_help(snapshot),
    )
