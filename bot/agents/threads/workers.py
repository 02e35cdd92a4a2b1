"""The base, parallel and zero-touch threads: a task to a turn, on one worker or several."""

from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass, field, replace

from bot.agents.commits.landing import Setback, Work
from bot.agents.commits.marks import CommitMark, tasks_line
from bot.agents.evidence.earlier_work import branch_edits, may_be_done, quotes_the_work, was_done_earlier
from bot.agents.evidence.undoing import refuse_undoing
from bot.agents.loop.checkpoints import Checkpoints
from bot.agents.loop.retry import commit_for_a_person, last_words, with_retries
from bot.agents.schedule import Schedule, waits_for
from bot.agents.task_kinds import TaskKind, kind_of
from bot.agents.team.answers import ReportWord, read_report_word, says_already_done, sounds_like_failure
from bot.agents.turns import AgentAnswer, Assignment, implementing
from bot.agents.workshop import Ending, Workshop
from bot.config.paths import PathKinds
from bot.model.runs import RunStatus, TurnOutcome
from bot.model.specs.features import Task
from bot.model.wording import listed
from bot.render.escape import shortened

_REPORT_CHARACTERS = 4_000
_SHOW_THAT_IT_IS_DONE = (
    "An agent reported this task as already done, but morph cannot find its work in the branch. If any of it is "
    "missing, do it. If it is all there, add a test that shows it."
)


def work_through(shop: Workshop, checkpoints: Checkpoints, todo: Sequence[Task], workers: int) -> Ending | None:
    """Does the tasks. One that an agent calls done without evidence is looked at again after all the others."""
    first_round = _Round(shop, checkpoints)
    failures = first_round.work(todo, workers)
    if not failures and first_round.doubted:
        not_begun = _settle_doubts(shop, checkpoints, first_round.doubted)
        failures = _Round(shop, checkpoints, is_last=True).work(not_begun, workers)
    if not failures:
        return None
    way_out = f"Run the same command to try again, or do the task and tick it on {shop.branch.name}."
    return Ending(RunStatus.FAILED, "\n".join([*failures, way_out]))


def _settle_doubts(shop: Workshop, checkpoints: Checkpoints, doubted: Sequence[Task]) -> list[Task]:
    """Ticks the tasks that the branch now shows, and leaves those that it may hold to a person. Returns the rest."""
    edits, kinds = branch_edits(shop.repo, shop.since, shop.branch.tip, shop.feature), PathKinds(shop.rules.settings)
    confirmed, not_begun = [], []
    for task in doubted:
        if was_done_earlier(task, shop.feature, edits, kinds):
            confirmed.append(task)
        elif may_be_done(task, edits, kinds):
            shop.leave(task, "the agent finds it already done, which morph cannot confirm")
        else:
            not_begun.append(task)
    _tick_as_done_earlier(checkpoints, confirmed)
    return not_begun


@dataclass
class _Round:
    """One pass over some tasks."""

    shop: Workshop
    checkpoints: Checkpoints
    is_last: bool = False
    doubted: list[Task] = field(default_factory=list)
    """The tasks that an agent calls done, and whose work the branch does not show."""

    def work(self, todo: Sequence[Task], workers: int) -> list[str]:
        """Returns why tasks failed. A worker stops at its first failure, so that a bad agent costs little."""
        shop = self.shop
        schedule = Schedule(shop.feature.tasks, todo, workers)
        running: dict[Future[Setback | None], Task] = {}
        failures: list[str] = []
        with shop.processes.pool(workers) as pool:
            while True:
                while len(running) + len(failures) < workers and (task := schedule.take()):
                    running[pool.submit(self._do, task)] = task
                if not running:
                    return failures
                for future in wait(running, return_when=FIRST_COMPLETED).done:
                    task, setback = running.pop(future), future.result()
                    schedule.finish(task, done=not setback)
                    if setback:
                        problem = last_words(shop, setback, task.id, [task])
                        failures.append(f"{task.id} is not done, and has no retry left. {problem}")

    def _do(self, task: Task) -> Setback | None:
        shop = self.shop
        if needed := waits_for(task, shop.feature, [left.id for left in shop.journal.run.left]):
            shop.leave(task, f"it waits for {listed(needed)}")
            return None
        only_checks = kind_of(task, shop.feature) is not TaskKind.CHANGE
        take = self._take_check if only_checks else self._take_change

        def try_once(assignment: Assignment, retry: int) -> None:
            with self.checkpoints.turn(assignment, retry) as answer:
                take(answer, shop.committer.implementation(answer.files(), [task]), retry)

        feedback = _SHOW_THAT_IT_IS_DONE if self.is_last else ""
        setback = with_retries(shop, implementing(shop, [task], feedback, only_checks=only_checks), try_once)
        if setback and setback.defence:
            return self._keep_for_a_person(task, setback)
        return setback

    def _take_change(self, answer: AgentAnswer, work: Work, retry: int) -> None:
        (task,) = work.tasks
        if read_report_word(answer.text) is ReportWord.BLOCKED:
            self._leave(answer, work, "the agent cannot do it", failed=True)
        elif work.paths:
            self.checkpoints.land(work, [task], _subject(task), answer.text, retry)
        elif self._is_shown_to_be_done(task, work.draft.start, answer.text):
            answer.mark(TurnOutcome.DONE, "Earlier turns had done it.")
            _tick_as_done_earlier(self.checkpoints, [task])
        elif self.is_last:
            self._leave(answer, work, "the branch holds no work for it", failed=True)
        elif says_already_done(answer.text):
            _record_report(answer)
            answer.mark(TurnOutcome.NO_CHANGE, "The agent finds it already done.")
            self.doubted.append(task)
        else:
            work.require_change()

    def _is_shown_to_be_done(self, task: Task, commit: str, report: str) -> bool:
        shop = self.shop
        edits, kinds = branch_edits(shop.repo, shop.since, commit, shop.feature), PathKinds(shop.rules.settings)
        if was_done_earlier(task, shop.feature, edits, kinds):
            return True
        return says_already_done(report) and quotes_the_work(report, task, edits, kinds)

    def _take_check(self, answer: AgentAnswer, work: Work, retry: int) -> None:
        """A check gets one turn, whatever it finds. Only files that are refused earn a retry."""
        (task,) = work.tasks
        refuse_undoing(self.shop, work)
        report = _record_report(answer)
        word = read_report_word(report)
        if word is ReportWord.BLOCKED:
            self._leave(answer, work, "the agent cannot check it")
        elif word is ReportWord.FAILED or (word is None and sounds_like_failure(report)):
            self._leave(answer, work, "its check did not pass", failed=True)
        elif not report and not work.paths:
            self._leave(answer, work, "the agent gave no report")
        else:
            body = f"The agent's report:\n\n{report}" if report else ""
            self.checkpoints.land(work, [task], _subject(task), answer.text, retry, body)

    def _leave(self, answer: AgentAnswer, work: Work, why: str, failed: bool = False) -> None:
        """Leaves the task open for a person. What the agent did write is landed."""
        (task,) = work.tasks
        if work.paths:
            self.checkpoints.land(work, (), f"Work on {_subject(task)}", answer.text)
        else:
            answer.mark(TurnOutcome.NO_CHANGE, f"{why.capitalize()}.")
        report = " ".join(_record_report(answer).split())
        self.shop.leave(task, f"{why}: {shortened(report, 300)}" if report else why, failed)

    def _keep_for_a_person(self, task: Task, setback: Setback) -> Setback | None:
        """Lands work that the agent defends, without its tick, so that the tasks after it can go on."""
        shop = self.shop
        with shop.branch.lock:
            try:
                commit = commit_for_a_person(shop, setback, [task], shop.branch.tip)
            except Setback:
                return setback
            shop.advance(commit, shop.feature)
        why = f"{setback.reason} The agent says: {shortened(' '.join(setback.defence.split()), 300)}"
        shop.leave(task, f"look at {commit[:7]}, and tick the task or revert the commit. {why}", failed=True)
        return None


def _tick_as_done_earlier(checkpoints: Checkpoints, tasks: Sequence[Task]) -> None:
    if tasks:
        ids = [task.id for task in tasks]
        checkpoints.tick(tasks, f"{CommitMark.DONE_EARLIER}: {listed(ids)}", tasks_line(ids))


def _record_report(answer: AgentAnswer) -> str:
    report = answer.text.strip()[-_REPORT_CHARACTERS:]
    answer.turn = replace(answer.turn, report=report)
    return report


def _subject(task: Task) -> str:
    return f"{task.id}: {task.description}"
