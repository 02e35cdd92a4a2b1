"""A feature's tasks as a Mermaid graph."""

from collections.abc import Sequence

from bot.model.errors import UsageError
from bot.model.regex import regex
from bot.model.specs.features import Task
from bot.model.verdict import Progress
from bot.render.escape import plain, shortened
from bot.specs import graph

_MOST_NODES = 30
_MOST_EDGES = 60
_NEXT_TASKS = 8
_NOT_PLAIN_IN_MERMAID = regex(r"[^\w ,.]|_|(?<=www)\.")


def task_graph(progress: Progress, ticked: Sequence[Task]) -> str:
    """Draws the tasks that this change ticks in bold. Returns "" where a graph would say nothing, or has a cycle."""
    tasks = progress.feature.tasks
    work = graph.work(tasks)
    shown = _around_the_change(work, ticked)
    if len(shown) < 2:
        return ""
    try:
        prerequisites = graph.prerequisites(tasks, among=[task.id for task in shown])
    except UsageError:
        return ""

    nodes = {task.id: f"t{number}" for number, task in enumerate(shown)}
    lines = ["flowchart TD"]
    for task in shown:
        mark = "✓ " if task.done and task.id not in progress.undone else ""
        lines.append(f'  {nodes[task.id]}["{mark}{_label(task)}"]')
    edges = [f"  {nodes[before]} --> {nodes[id]}" for id in nodes for before in nodes if before in prerequisites[id]]
    if len(edges) > _MOST_EDGES:
        return ""
    lines += edges
    lines += [f"  style {nodes[task.id]} stroke-width:3px" for task in ticked if task.id in nodes]
    diagram = "\n".join(["```mermaid", *lines, "```"])
    return diagram if len(shown) == len(work) else f"{diagram}\n\nThis shows {len(shown)} of {len(work):,} tasks."


def _around_the_change(work: Sequence[Task], ticked: Sequence[Task]) -> Sequence[Task]:
    """Of a long list, returns the last tasks that the change ticks and the first that are still open."""
    if len(work) <= _MOST_NODES:
        return work
    still_open = [task for task in work if not task.done][:_NEXT_TASKS]
    chosen = {task.id for task in (*ticked[-(_MOST_NODES - _NEXT_TASKS) :], *still_open)}
    return [task for task in work if task.id in chosen]


def _label(task: Task) -> str:
    """Mermaid reads `#35;` as a character, so nothing in a task can end the label, or become markup or a directive."""
    text = shortened(plain(f"{task.id} {task.description}".replace("`", "")), 48)
    return _NOT_PLAIN_IN_MERMAID.sub(lambda match: f"#{ord(match[0])};", text)
