"""The base, parallel and zero-touch threads: a task to a turn, on one worker or several."""

from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait

from bot.agents.commits.landing import Setback
from bot.agents.loop.checkpoints import Checkpoints
from bot.agents.loop.retry import attempt
from bot.agents.schedule import Schedule
from bot.agents.workshop import Answer, Ending, Workshop
from bot.model.features import Task
from bot.model.runs import RunStatus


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
                failures += [f"{task.id} is not done, and has no retry left. {setback.reason}"] if setback else []
    way_out = f"Run the same command to try again, or do the task and tick it on {shop.branch.name}."
    return Ending(RunStatus.FAILED, "\n".join([*failures, way_out])) if failures else None


def _do(shop: Workshop, checkpoints: Checkpoints, task: Task) -> Setback | None:
    def take(answer: Answer, retry: int) -> None:
        work = shop.committer.implementation(answer.files(), [task])
        work.require_change()
        checkpoints.land(work, [task], f"{task.id}: {task.description}", answer.text, retry)

    return attempt(shop, checkpoints, shop.implementing([task]), take)
