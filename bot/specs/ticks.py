"""Marks tasks as done, and leaves every other byte of their file as it is."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

from bot.formats.data import read_data
from bot.model.errors import FileError, UsageError
from bot.model.regex import regex
from bot.model.specs.features import Feature, Layout, Task, TaskStatus
from bot.specs.layouts import is_markdown
from bot.specs.markdown import blocks_of
from bot.specs.tasks import plans
from bot.specs.tasks.boxes import BOX, CELL_BOX
from bot.specs.tasks.statuses import with_statuses_done
from bot.specs.tasks.task_data import read_task_data
from bot.specs.tasks.task_list import read_task_list

_OPENING_BOX = regex(rf"[\ufeff\s>#+*\d.)-]*+(?P<box>{BOX})")


def ticked_files(feature: Feature, contents: Mapping[str, bytes], ids: Collection[str]) -> dict[str, bytes]:
    """Returns the files to write so that these tasks are done, given the contents of `feature.task_paths`."""
    if feature.layout is Layout.GSD:
        return plans.ticked_plans(contents, ids)
    return {path: ticked(feature, contents[path], ids) for path in feature.task_paths}


def ticked(feature: Feature, data: bytes, ids: Collection[str]) -> bytes:
    """Returns the task file with these tasks done. A task whose required sub-tasks are now all done is done too."""
    path = feature.tasks_path or feature.path
    tasks = _read(path, data, feature.layout)
    if unknown := set(ids) - {task.id for task in tasks}:
        raise UsageError(f"{path} has no task {min(unknown)}.")
    finished = _with_parents(tasks, set(ids))
    if is_markdown(path):
        return marked(data, [task for task in tasks if task.id in finished], _usual_mark(data))
    positions = {position for position, task in enumerate(tasks) if task.id in finished}
    if not positions:
        return data
    result = with_statuses_done(path, data, positions)
    # Through YAML's aliases, one edit can change several tasks. Reading the result back shows that.
    expected = [replace(task, status=TaskStatus.DONE) if task.id in finished else task for task in tasks]
    if _without_lines(_read(path, result, feature.layout)) != _without_lines(expected):
        raise FileError(path, 1, "A status here is shared between tasks. Give each task a `status` of its own.")
    return result


def _without_lines(tasks: Iterable[Task]) -> list[Task]:
    return [replace(task, line=1) for task in tasks]


def marked(data: bytes, tasks: Iterable[Task], mark: str) -> bytes:
    """Returns a Markdown file with this mark in the boxes of these tasks."""
    lines = data.splitlines(keepends=True)
    for task in tasks:
        line = lines[task.line - 1].decode(errors="surrogateescape")
        if match := _OPENING_BOX.match(line) or CELL_BOX.search(line):
            start, end = match.span("box")
            lines[task.line - 1] = f"{line[:start]}[{mark}]{line[end:]}".encode(errors="surrogateescape")
    return b"".join(lines)


def _read(path: str, data: bytes, layout: Layout) -> tuple[Task, ...]:
    if is_markdown(path):
        return read_task_list(path, blocks_of(path, data), layout)
    return read_task_data(read_data(path, data))


def _usual_mark(data: bytes) -> str:
    return "X" if data.count(b"[X]") > data.count(b"[x]") else "x"


def _with_parents(tasks: tuple[Task, ...], ids: set[str]) -> set[str]:
    """Returns the open tasks to tick: those with these ids, and the parents that they complete."""
    has_open_child: set[str | None] = set()
    has_finishing_child: set[str | None] = set()
    to_tick = set()
    for task in reversed(tasks):  # Children come after their parents.
        is_completed_parent = task.id in has_finishing_child and task.id not in has_open_child
        if task.id in ids or is_completed_parent:
            has_finishing_child.add(task.parent)
            if not task.done:
                to_tick.add(task.id)
        elif not task.done and not task.optional:
            has_open_child.add(task.parent)
    return to_tick
