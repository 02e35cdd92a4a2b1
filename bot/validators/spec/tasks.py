"""Checks a feature's tasks against each other."""

from collections.abc import Iterator

from bot.model.findings import Finding
from bot.model.rules import spec as rules
from bot.model.specs.features import Feature, Task
from bot.specs.graph import cycles, open_work
from bot.specs.layouts import is_markdown
from bot.specs.markdown import quoted

_SHOWN = 8


def check(feature: Feature) -> Iterator[Finding]:
    if not feature.tasks:
        path = feature.task_paths[0]
        fix = None if is_markdown(path) else "Add each task with an `id`, a `description` and a `status`."
        yield rules.NO_TASKS.finding(path, 1, "No tasks were found in this file.", fingerprint="none", fix=fix)
    yield from graph_errors(feature)
    by_id = {task.id: task for task in feature.tasks}
    remaining = open_work(feature.tasks)
    unfinished = _with_ancestors(remaining, by_id)
    for task in feature.tasks:
        path = feature.path_of(task)
        if task.label and task.label != task.id:
            message = f"The id {quoted(task.label)} is already used on line {by_id[task.label].line}."
            yield rules.DUPLICATE_ID.finding(path, task.line, message, fingerprint=task.label)
        early = [id for id in task.depends_on if id in unfinished and not by_id[id].done]
        if task.done and early:
            message = f"Task {quoted(task.id)} is done, but it depends on {_listed(early)}, still open."
            yield rules.DONE_BEFORE_DEPENDENCY.finding(path, task.line, message, fingerprint=task.id)
    if feature.archived and remaining:
        message = f"This feature is archived with open tasks: {_listed([task.id for task in remaining])}."
        yield rules.ARCHIVED_UNFINISHED.finding(
            feature.path_of(remaining[0]), remaining[0].line, message, fingerprint="open"
        )


def graph_errors(feature: Feature) -> Iterator[Finding]:
    """Yields what leaves the tasks without an order."""
    path = feature.tasks_path or feature.path
    lines = {task.id: task.line for task in feature.tasks}
    for task in feature.tasks:
        for unknown in (id for id in task.depends_on if id not in lines):
            message = f"Task {quoted(task.id)} depends on {quoted(unknown)}, and no task has that id."
            yield rules.UNKNOWN_DEPENDENCY.finding(path, task.line, message, fingerprint=f"{task.id} {unknown}")
    for ring in cycles(feature.tasks):
        shown = [*ring[:_SHOWN], "…"] if len(ring) > _SHOWN else ring
        chain = " → ".join([*shown, ring[0]])
        message = f"These tasks form a cycle, each waiting for the next: {quoted(chain)}."
        yield rules.CYCLE.finding(path, lines[ring[0]], message, fingerprint=" ".join(sorted(ring)))


def _with_ancestors(tasks: list[Task], by_id: dict[str, Task]) -> set[str]:
    ids: set[str] = set()
    for task in tasks:
        id: str | None = task.id
        while id and id not in ids:
            ids.add(id)
            id = by_id[id].parent
    return ids


def _listed(ids: list[str]) -> str:
    return ", ".join(map(quoted, ids[:_SHOWN])) + (f" and {len(ids) - _SHOWN} more" if len(ids) > _SHOWN else "")
