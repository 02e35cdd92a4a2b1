"""The long-running thread: one agent has all the tasks, in slices of time, with the stop check after each."""

import time
from collections.abc import Sequence

from bot.agents.commits.deliverables import delivered
from bot.agents.commits.landing import Setback
from bot.agents.loop.checkpoints import Checkpoints
from bot.agents.loop.retry import advice
from bot.agents.stop_check import unfinished
from bot.agents.workshop import Answer, Ending, Workshop
from bot.model.features import Task
from bot.model.runs import RunStatus, TurnOutcome
from bot.model.wording import counted, listed

TOTAL_SECONDS = 4 * 3600
RETRIES = 5


def work_in_slices(shop: Workshop, checkpoints: Checkpoints, todo: Sequence[Task]) -> Ending | None:
    """A slice counts as a retry unless it finishes a task, or is still at work when its time is up."""
    deadline, retries, feedback, draft = time.monotonic() + TOTAL_SECONDS, 0, "", None
    while todo:
        seconds = min(shop.rules.seconds, deadline - time.monotonic())
        if retries > RETRIES or seconds <= 0:
            spent = f"{RETRIES} retries" if retries > RETRIES else counted(TOTAL_SECONDS // 3600, "hour")
            left = listed(task.id for task in todo)
            way_out = f"Run the same command to go on, or tick what is done on {shop.branch.name}."
            return Ending(RunStatus.FAILED, f"After {spent}, {left} still open. {way_out}\n{feedback}")
        assignment = shop.implementing(todo, feedback, minutes=max(1, round(seconds / 60)))
        start, files = (draft.start, draft.tree) if draft else (shop.branch.tip, None)
        try:
            with shop.turn(assignment, start, files, seconds) as answer:
                done = _take(shop, checkpoints, answer, todo, retries)
        except Setback as setback:
            checkpoints.fail(todo, setback, retries)
            retries, draft = retries + 1, setback.draft
            feedback = f"{advice(setback)}\n\n{unfinished((), todo, (), _changed(shop))}"
        else:
            todo = [task for task in todo if task not in done]
            retries += not done and answer.turn.outcome is TurnOutcome.DONE
            feedback, draft = unfinished((), todo, (), _changed(shop)), None
    return None


def _take(shop: Workshop, checkpoints: Checkpoints, answer: Answer, todo: Sequence[Task], retry: int) -> list[Task]:
    """An agent that marks no task claims them all by exiting, and none if it was stopped."""
    stopped = answer.turn.outcome is TurnOutcome.TIMED_OUT
    work = shop.committer.implementation(answer.draft if stopped and answer.draft else answer.files(), todo)
    claimed = work.marked(todo) if stopped else work.claims(todo)
    changed = {*work.paths, *_changed(shop)}
    # What earlier tasks wrote is no sign that these are done, unless an earlier slice left work for them.
    done = delivered(claimed, changed) if work.paths or _left_work(shop) else []
    if stopped and not (work.paths or done):
        raise Setback(TurnOutcome.TIMED_OUT, answer.turn.detail)
    checkpoints.land(work, done, f"Work on {listed(task.id for task in done or todo)}", answer.text, retry)
    checkpoints.close()
    return done


def _changed(shop: Workshop) -> list[str]:
    files = shop.repo.changed(shop.since, shop.branch.tip)
    return [file.path for file in files if not file.path.startswith(f"{shop.feature.path}/")]


def _left_work(shop: Workshop) -> bool:
    bundles = (*shop.earlier, *shop.journal.run.bundles)
    return bool(bundles) and not bundles[-1].done
