"""When one turn is given many tasks, the files that they name show which of them it did."""

from collections.abc import Collection, Sequence
from fractions import Fraction

from bot.agents.commits.landing import names
from bot.model.features import Task


def missing(task: Task, changed: Collection[str]) -> list[str]:
    """The files that the task names and the change has not touched."""
    return [name for name in task.files if not any(names(name, path) for path in changed)]


def share_delivered(task: Task, changed: Collection[str]) -> Fraction:
    """For a task that names no file, any change counts."""
    return 1 - Fraction(len(missing(task, changed)), len(task.files)) if task.files else Fraction(bool(changed))


def delivered(tasks: Sequence[Task], changed: Collection[str]) -> list[Task]:
    """One file is enough, since a task may name others only to point at them."""
    return [task for task in tasks if share_delivered(task, changed)]
