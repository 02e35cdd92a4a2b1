"""Records checkpoints. Every turn is validated before it lands; every third task closes a checkpoint and a bundle."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from bot.agents.commits.landing import Setback, Work
from bot.agents.records import now
from bot.agents.team.answers import read_notes
from bot.agents.workshop import Workshop
from bot.model.features import Task
from bot.model.findings import Finding
from bot.model.runs import Bundle, Checkpoint, TurnOutcome
from bot.policy.gates.checkpoint import checkpoint_result
from bot.policy.loop import TASKS_PER_CHECKPOINT
from bot.render.escape import shortened
from bot.specs.graph import open_work


@dataclass(frozen=True, slots=True)
class _Landed:
    tasks: tuple[str, ...]
    paths: tuple[str, ...]
    findings: tuple[Finding, ...]
    decisions: tuple[str, ...]
    retry: int


class Checkpoints:
    def __init__(self, shop: Workshop) -> None:
        self._shop = shop
        self._landed: list[_Landed] = []

    def land(self, work: Work, done: Sequence[Task], subject: str, answer: str = "", retry: int = 0) -> None:
        """Puts the work on the branch with these tasks ticked, or raises a `Setback`."""
        shop, ids = self._shop, tuple(task.id for task in done)
        decisions = tuple(shortened(note, 300) for note in read_notes(answer))
        with shop.branch.lock:
            proposal = shop.committer.propose(work, shop.branch.tip, ids, subject)
            proposal.require_pass()
            shop.advance(proposal.commit, proposal.feature)
            self._landed.append(_Landed(ids, work.paths, proposal.findings, decisions, retry))
            if sum(len(landed.tasks) for landed in self._landed) >= TASKS_PER_CHECKPOINT:
                self.close()

    def fail(self, tasks: Sequence[Task], setback: Setback, retry: int) -> None:
        if setback.outcome is TurnOutcome.REJECTED:
            ids, reason = tuple(task.id for task in tasks), checkpoint_result(setback.findings).reason
            self._shop.journal.record(Checkpoint(now(), ids, False, retry, fired(setback.findings), reason))

    def close(self) -> None:
        """For whatever has landed since the last one."""
        shop, (landed, self._landed) = self._shop, (self._landed, [])
        if not landed:
            return
        tasks = tuple(task for each in landed for task in each.tasks)
        findings = [finding for each in landed for finding in each.findings]
        if tasks:
            retry, reason = max(each.retry for each in landed), checkpoint_result(findings).reason
            shop.journal.record(Checkpoint(now(), tasks, True, retry, fired(findings), reason))
        upcoming = tuple(task.id for task in open_work(shop.feature.tasks)[:TASKS_PER_CHECKPOINT])
        artifacts = tuple(sorted({path for each in landed for path in each.paths}))
        decisions = tuple(decision for each in landed for decision in each.decisions)
        shop.journal.record(Bundle(now(), shop.branch.tip, tasks, upcoming, artifacts, decisions))


def fired(findings: Iterable[Finding]) -> dict[str, int]:
    return dict(Counter(finding.rule for finding in findings))
