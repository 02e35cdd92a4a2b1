"""Records checkpoints. Every turn is validated before it lands; every third task closes a checkpoint and a bundle."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from bot.agents.commits.landing import Draft, Setback, Work
from bot.agents.records import now
from bot.agents.team.answers import ReportWord, read_notes, read_report_word
from bot.agents.turns import AgentAnswer, Assignment, turn
from bot.agents.workshop import Workshop
from bot.model.findings import Finding
from bot.model.runs import Bundle, Checkpoint, TurnOutcome
from bot.model.specs.features import Task
from bot.policy.gates.checkpoint import checkpoint_result
from bot.policy.loop import TASKS_PER_CHECKPOINT
from bot.render.escape import shortened
from bot.specs.graph import open_work

_DEFENCE_CHARACTERS = 2_000


@dataclass(frozen=True, slots=True)
class _LandedTurn:
    tasks: tuple[str, ...]
    paths: tuple[str, ...]
    findings: tuple[Finding, ...]
    decisions: tuple[str, ...]
    retry: int


class Checkpoints:
    def __init__(self, shop: Workshop) -> None:
        self._shop = shop
        self._landed: list[_LandedTurn] = []

    @contextmanager
    def turn(self, assignment: Assignment, retry: int, seconds: float | None = None) -> Iterator[AgentAnswer]:
        """Takes a turn, and records a failed checkpoint if the body rejects its work.

        An agent that has had the feedback may defend its work. The setback then carries what it said.
        """
        try:
            with turn(self._shop, assignment, seconds=seconds) as answer:
                try:
                    yield answer
                except Setback as setback:
                    if retry and setback.may_be_right and read_report_word(answer.text) is ReportWord.AS_INTENDED:
                        setback.defence = answer.text.strip()[-_DEFENCE_CHARACTERS:]
                    raise
        except Setback as setback:
            if setback.outcome is TurnOutcome.REJECTED:
                ids = tuple(task.id for task in assignment.tasks)
                reason = checkpoint_result(setback.findings).reason if setback.findings else setback.reason
                self._shop.journal.record(Checkpoint(now(), ids, False, retry, fired(setback.findings), reason))
            raise

    def land(
        self, work: Work, done: Sequence[Task], subject: str, answer: str = "", retry: int = 0, body: str = ""
    ) -> None:
        """Puts the work on the branch with these tasks ticked, or raises a `Setback`."""
        shop = self._shop
        decisions = tuple(shortened(note, 300) for note in read_notes(answer))
        with shop.branch.lock:
            proposal = shop.committer.propose(work, shop.branch.tip, done, subject, body)
            shop.advance(proposal.commit, proposal.feature)
            ids = tuple(task.id for task in done)
            self._landed.append(_LandedTurn(ids, work.paths, proposal.findings, decisions, retry))
            if sum(len(landed.tasks) for landed in self._landed) >= TASKS_PER_CHECKPOINT:
                self.close()

    def tick(self, tasks: Sequence[Task], subject: str, body: str) -> None:
        """Ticks tasks that need no change. `body` says what shows that they are done."""
        tip = self._shop.branch.tip
        self.land(Work(Draft(tip, f"{tip}^{{tree}}"), ()), tasks, subject, body=body)

    def close(self) -> None:
        """Records a checkpoint and a bundle for whatever has landed since the last one."""
        shop, turns = self._shop, self._landed
        self._landed = []
        if not turns:
            return
        tasks = tuple(task for landed in turns for task in landed.tasks)
        findings = [finding for landed in turns for finding in landed.findings]
        if tasks:
            retry = max(landed.retry for landed in turns)
            shop.journal.record(
                Checkpoint(now(), tasks, True, retry, fired(findings), checkpoint_result(findings).reason)
            )
        upcoming = tuple(task.id for task in open_work(shop.feature.tasks)[:TASKS_PER_CHECKPOINT])
        artifacts = tuple(sorted({path for landed in turns for path in landed.paths}))
        decisions = tuple(decision for landed in turns for decision in landed.decisions)
        shop.journal.record(Bundle(now(), shop.branch.tip, tasks, upcoming, artifacts, decisions))


def fired(findings: Iterable[Finding]) -> dict[str, int]:
    """Returns how often each rule fired."""
    return dict(Counter(finding.rule for finding in findings))
