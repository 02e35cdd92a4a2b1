"""The long-running thread: one agent has all the tasks, in slices of time, with the stop check after each."""

import time
from collections.abc import Sequence
from dataclasses import replace

from bot.agents.commits.deliverables import delivered
from bot.agents.commits.landing import Setback
from bot.agents.loop.checkpoints import Checkpoints
from bot.agents.loop.retry import last_words, with_retries
from bot.agents.stop_check import still_to_do
from bot.agents.turns import AgentAnswer, Assignment, implementing
from bot.agents.workshop import Ending, Workshop
from bot.model.runs import RunStatus, TurnOutcome
from bot.model.specs.features import Task
from bot.model.wording import counted, listed
from bot.render.feedback import feedback

TOTAL_SECONDS = 4 * 3600
RETRIES = 5


def work_in_slices(shop: Workshop, checkpoints: Checkpoints, tasks: Sequence[Task]) -> Ending | None:
    """A slice counts as a retry unless it finishes a task, or is still at work when its time is up."""
    deadline = time.monotonic() + TOTAL_SECONDS
    todo = list(tasks)

    def open_tasks() -> str:
        return feedback((), reasons=still_to_do(todo, _changed(shop)))

    def work_while_it_goes_well(retried: Assignment, retry: int) -> None:
        told, draft = retried.feedback, retried.draft
        is_first = not retry
        while todo:
            seconds = min(shop.rules.seconds, deadline - time.monotonic())
            if seconds <= 0:
                raise Setback(TurnOutcome.TIMED_OUT, "The time is up.", is_final=True)
            told = "" if is_first else f"{told}\n\n{open_tasks()}".strip()
            assignment = implementing(shop, todo, told, minutes=max(1, round(seconds / 60)))
            with checkpoints.turn(replace(assignment, draft=draft), retry, seconds) as answer:
                done = _take(shop, checkpoints, answer, todo, retry)
            if not done and answer.turn.outcome is TurnOutcome.DONE:
                raise Setback(TurnOutcome.NO_CHANGE, "The agent ended with no task done.")
            todo[:] = [task for task in todo if task not in done]
            told, draft, is_first = "", None, False

    setback = with_retries(shop, implementing(shop, todo), work_while_it_goes_well, RETRIES)
    if not setback:
        return None
    spent = f"{RETRIES} retries"
    if setback.is_final:
        spent = counted(TOTAL_SECONDS // 3600, "hour")
    elif setback.defence:
        spent = "the agent defended its work"
    lines = [
        f"After {spent}, {listed(task.id for task in todo)} still open. {last_words(shop, setback, 'slice')}",
        f"Run the same command to go on, or tick what is done on {shop.branch.name}.",
        open_tasks(),
    ]
    return Ending(RunStatus.FAILED, "\n".join(lines))


def _take(
    shop: Workshop, checkpoints: Checkpoints, answer: AgentAnswer, todo: Sequence[Task], retry: int
) -> list[Task]:
    """Lands a slice, and returns the tasks that it finished. An agent that is stopped claims only those it marked."""
    was_stopped = answer.turn.outcome is TurnOutcome.TIMED_OUT
    work = shop.committer.implementation(answer.files(even_if_stopped=True), todo)
    claimed = work.marked if was_stopped else work.claims
    # What earlier tasks wrote is no sign that these are done, unless an earlier slice left work for them.
    has_work = bool(work.paths) or _last_slice_left_work(shop)
    done = delivered(claimed, {*work.paths, *_changed(shop)}) if has_work else []
    if was_stopped and not (work.paths or done):
        raise Setback(TurnOutcome.TIMED_OUT, answer.turn.detail)
    checkpoints.land(work, done, f"Work on {listed(task.id for task in done or todo)}", answer.text, retry)
    checkpoints.close()
    return done


def _changed(shop: Workshop) -> list[str]:
    files = shop.repo.changed(shop.since, shop.branch.tip)
    return [file.path for file in files if not file.path.startswith(f"{shop.feature.path}/")]


def _last_slice_left_work(shop: Workshop) -> bool:
    return bool(shop.bundles) and not shop.bundles[-1].done
