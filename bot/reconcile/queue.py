"""A merge queue's commit is judged in its own right: the pull request must pass, and so must what is queued."""

from dataclasses import replace

from bot.check.change import change_or_refusal
from bot.model.gates import Gate, GateResult, State
from bot.model.turns import Party
from bot.model.verdict import Verdict
from bot.policy.decide import Decision, decide
from bot.policy.gates.checkpoint import checkpoint_result
from bot.policy.gates.evaluate import summary_of
from bot.policy.merge.plan import for_queued_commit
from bot.reconcile.git_reader import UndecidableError
from bot.reconcile.passes import PassResult
from bot.reconcile.publish import Display
from bot.reconcile.snapshot_reader import SnapshotReader
from bot.reconcile.triggers import Queued
from bot.reconcile.workspace import Workspace

_REQUEUE = "The author updates the branch, and it is queued again."


def check_queued(workspace: Workspace, queued: Queued) -> PassResult:
    """Judges a merge queue's commit, and posts its statuses.

    After writing green it reads again, since a hold may have come, and been shown, while that was on its way.
    """
    reader, display = SnapshotReader(workspace), Display(workspace)
    result = _judge_and_show(workspace, queued, reader, display)
    if result.verdict.state is State.SUCCESS and not workspace.dry_run:
        return _judge_and_show(workspace, queued, reader, display, is_green=True)
    return result


def _judge_and_show(
    workspace: Workspace, queued: Queued, reader: SnapshotReader, display: Display, is_green: bool = False
) -> PassResult:
    pull = reader.pull(queued.number)
    try:
        verdict = _verdict(workspace, queued, decide(reader.snapshot(pull)))
    except UndecidableError as obstacle:
        verdict = obstacle.verdict
    verdict = for_queued_commit(verdict)
    if not is_green or verdict.state is not State.SUCCESS:
        display.perform(display.status_writes(pull, queued.head, verdict))
    return PassResult(replace(pull, head=queued.head), verdict)


def _verdict(workspace: Workspace, queued: Queued, decision: Decision) -> Verdict:
    mirror = workspace.code
    snapshot = decision.snapshot
    of_pull = decision.verdict
    if not (mirror.have(queued.head) and mirror.have(queued.base) and mirror.merge_base(queued.base, queued.head)):
        raise UndecidableError(State.FAILURE, "The queued commit is gone", _REQUEUE, Party.AUTHOR)

    change = change_or_refusal(mirror, queued.base, queued.head, snapshot.settings, snapshot.change.intent)
    findings = tuple(finding for finding in change.findings if finding.digest not in decision.inputs.commands.waivers)
    gates = {**of_pull.gates, Gate.CHECKPOINT: checkpoint_result(findings)}
    if not mirror.merges_into(snapshot.pull.head, queued.base, queued.head):
        reason = "The queued commit is not the clean merge of this pull request"
        gates[Gate.MERGE] = GateResult(State.FAILURE, reason, _REQUEUE, party=Party.AUTHOR)
    summary = summary_of(gates)
    if summary.passes:
        # A hold or an abort shows only in the pull request's own summary.
        summary = of_pull.summary
    return replace(of_pull, gates=gates, findings=findings, summary=summary)
