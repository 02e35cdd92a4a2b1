"""Which thread a feature gets."""

from collections.abc import Sequence

from bot.agents.schedule import can_overlap
from bot.model.features import Feature, Task
from bot.model.people import Level
from bot.model.runs import Thread
from bot.model.workflows import Workflow
from bot.policy.gates.workflow_detection import detect

WORKERS = 3
PARALLEL_FROM_FILES = 10


def choose_thread(
    feature: Feature, todo: Sequence[Task], request: str, level: Level, given: Thread | None, most: int | None
) -> tuple[Thread, int]:
    """With its number of workers. To allow several is to ask for a parallel thread, whatever the feature's size."""
    files = {name for task in feature.tasks for name in task.files}
    spreads = (len(files) >= PARALLEL_FROM_FILES or (most or 1) > 1) and can_overlap(feature.tasks, todo)
    workflow = feature.workflow or detect(request, None).workflow
    in_order = {
        Thread.FUSION: workflow is Workflow.FUSION,
        Thread.LONG_RUNNING: workflow is Workflow.LONG_RUNNING,
        Thread.ZERO_TOUCH: level is Level.MAXIMUM,
        Thread.PARALLEL: spreads,
    }
    thread = given or next((thread for thread, fits in in_order.items() if fits), Thread.BASE)
    several = thread in (Thread.PARALLEL, Thread.FUSION) or (thread is Thread.ZERO_TOUCH and spreads)
    return thread, (most or WORKERS) if several else 1
