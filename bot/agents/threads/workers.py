"""The base, parallel and zero-touch threads: a task to a turn, on one worker or several."""

from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import replace

from bot.agents.commits.deliverables import was_done_earlier
from bot.agents.commits.landing import Setback, Work
from bot.agents.evidence.undoing import refuse_undoing
from bot.agents.loop.checkpoints import Checkpoints
from bot.agents.loop.retry import last_words, with_retries
from bot.agents.schedule import Schedule
from bot.agents.task_kinds import TaskKind, kind_of, waits_for
from bot.agents.team.answers import ReportWord, read_report_word, sounds_like_failure
from bot.agents.turns import AgentAnswer, Assignment, implementing
from bot.agents.workshop import Ending, Workshop
from bot.config.paths import PathKinds
from bot.model.runs import RunStatus, TurnOutcome
from bot.model.specs.features import Task
from bot.model.wording import listed
from bot.render.escape import shortened

_REPORT_CHARACTERS = 4_000


def work_through(shop: Workshop, checkpoints: Checkpoints, todo: Sequence[Task], workers: int) -> Ending | None:
    """A worker whose task runs out of retries stops. So one bad task spares the rest, and a bad agent costs little."""
    schedule = Schedule(shop.feature.tasks, todo, workers)
    running: dict[Future[Setback | None], Task] = {}
    failures: list[str] = []
    with shop.processes.pool(workers) as pool:
        while True:
            while len(running) + len(failures) < workers and (task := schedule.take()):
                running[pool.submit(_do, shop, checkpoints, task)] = task
            if not running:
                break
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                task, setback = running.pop(future), future.result()
                schedule.finish(task, done=not setback)
                if setback:
                    problem = last_words(shop, setback, task.id)
                    failures.append(f"{task.id} is not done, and has no retry left. {problem}")
    if not failures:
        return None
    way_out = f"Run the same command to try again, or do the task and tick it on {shop.branch.name}."
    return Ending(RunStatus.FAILED, "\n".join([*failures, way_out]))


def _do(shop: Workshop, checkpoints: Checkpoints, task: Task) -> Setback | None:
    if needed := waits_for(task, shop.feature, [left.id for left in shop.journal.run.left]):
        shop.leave(task, f"it waits for {listed(needed)}")
        return None
    only_checks = kind_of(task, shop.feature) is not TaskKind.CHANGE
    take = _take_check if only_checks else _take_change

    def try_once(assignment: Assignment, retry: int) -> None:
        with checkpoints.turn(assignment, retry) as answer:
            work = shop.committer.implementation(answer.files(), [task])
            take(shop, checkpoints, answer, work, retry)

    return with_retries(shop, implementing(shop, [task], only_checks=only_checks), try_once)


def _take_change(shop: Workshop, checkpoints: Checkpoints, answer: AgentAnswer, work: Work, retry: int) -> None:
    (task,) = work.tasks
    word = read_report_word(answer.text)
    if word is ReportWord.BLOCKED:
        _leave(shop, checkpoints, answer, work, "the agent cannot do it", failed=True)
    elif work.paths:
        checkpoints.land(work, [task], _subject(task), answer.text, retry)
    elif was_done_earlier(shop.repo, shop.since, work.draft.start, task, shop.feature, PathKinds(shop.rules.settings)):
        answer.mark(TurnOutcome.DONE, "Earlier turns had done it.")
        checkpoints.land(work, [task], _subject(task), answer.text, retry, body="Earlier commits hold its work.")
    elif word is ReportWord.ALREADY_DONE:
        _leave(shop, checkpoints, answer, work, "the agent finds it already done, which nothing confirms", failed=True)
    else:
        work.require_change()


def _take_check(shop: Workshop, checkpoints: Checkpoints, answer: AgentAnswer, work: Work, retry: int) -> None:
    """A check gets one turn, whatever it finds. Only files that are refused earn a retry."""
    (task,) = work.tasks
    refuse_undoing(shop, work)
    report = _record_report(answer)
    word = read_report_word(report)
    if word is ReportWord.BLOCKED:
        _leave(shop, checkpoints, answer, work, "the agent cannot check it")
    elif word is ReportWord.FAILED or (word is None and sounds_like_failure(report)):
        _leave(shop, checkpoints, answer, work, "its check did not pass", failed=True)
    elif not report and not work.paths:
        _leave(shop, checkpoints, answer, work, "the agent gave no report")
    else:
        body = f"The agent's report:\n\n{report}" if report else ""
        checkpoints.land(work, [task], _subject(task), answer.text, retry, body)


def _leave(
    shop: Workshop, checkpoints: Checkpoints, answer: AgentAnswer, work: Work, why: str, failed: bool = False
) -> None:
    """Leaves the task open for a person. What the agent did write is landed."""
    (task,) = work.tasks
    if work.paths:
        checkpoints.land(work, (), f"Work on {_subject(task)}", answer.text)
    else:
        answer.mark(TurnOutcome.NO_CHANGE, f"{why.capitalize()}.")
    report = " ".join(_record_report(answer).split())
    shop.leave(task, f"{why}: {shortened(report, 300)}" if report else why, failed)


def _record_report(answer: AgentAnswer) -> str:
    report = answer.text.strip()[-_REPORT_CHARACTERS:]
    answer.turn = replace(answer.turn, report=report)
    return report


def _subject(task: Task) -> str:
    return f"{task.id}: {task.description}"
