"""Decides which thread a feature gets."""

from collections.abc import Sequence

from bot.agents.schedule import can_overlap
from bot.model.github.people import Level
from bot.model.runs import Thread
from bot.model.specs.features import Feature, Task
from bot.model.specs.workflows import Workflow
from bot.policy.gates.workflow_detection import detect

WORKERS = 3
PARALLEL_FROM_FILES = 10


def choose_thread(
    feature: Feature, todo: Sequence[Task], request: str, level: Level, given: Thread | None, most: int | None
) -> tuple[Thread, int]:
    """Returns the thread and its number of workers. To allow several is to ask for a parallel thread."""
    files = {name for task in feature.tasks for name in task.files}
    wants_several = len(files) >= PARALLEL_FROM_FILES or (most or 1) > 1
    spreads = wants_several and can_overlap(feature.tasks, todo)
    thread = given or _fitting_thread(feature.workflow or detect(request, None).workflow, level, spreads)
    if thread in (Thread.PARALLEL, Thread.FUSION) or (thread is Thread.ZERO_TOUCH and spreads):
        return thread, most or WORKERS
    return thread, 1


def _fitting_thread(workflow: Workflow, level: Level, spreads: bool) -> Thread:
    if workflow is Workflow.FUSION:
        return Thread.FUSION
    if workflow is Workflow.LONG_RUNNING:
        return Thread.LONG_RUNNING
    if level is Level.MAXIMUM:
        return Thread.ZERO_TOUCH
    return Thread.PARALLEL if spreads else Thread.BASE
