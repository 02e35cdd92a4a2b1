"""Marks tasks as done, and leaves every other byte of their file as it is."""

import json
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import yaml

from bot.formats.data import read_data
from bot.formats.json_data import JSON_TOKEN
from bot.formats.yaml_data import LOADER
from bot.model.errors import FileError, UsageError
from bot.model.regex import regex
from bot.model.specs.features import Feature, Layout, Task, TaskStatus
from bot.specs.layouts import is_markdown
from bot.specs.markdown import blocks_of
from bot.specs.tasks import plans
from bot.specs.tasks.boxes import BOX, CELL_BOX
from bot.specs.tasks.task_data import read_task_data, task_items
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
    result = _with_statuses(path, data, positions) if positions else data
    expected = [replace(task, line=1, status=TaskStatus.DONE if task.id in finished else task.status) for task in tasks]
    if [replace(task, line=1) for task in _read(path, result, feature.layout)] != expected:
        raise FileError(path, 1, "A status here is shared between tasks. Give each task a `status` of its own.")
    return result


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
    """Returns the tasks whose boxes change. Children come after their parents, so it goes from the end."""
    unfinished: set[str | None] = set()
    advanced: set[str | None] = set()
    finished = set()
    for task in reversed(tasks):
        finishes = task.id in ids or (task.id in advanced and task.id not in unfinished)
        if finishes:
            advanced.add(task.parent)
        if finishes and not task.done:
            finished.add(task.id)
        elif not task.done and not task.optional:
            unfinished.add(task.parent)
    return finished


@dataclass(frozen=True, slots=True)
class _Edit:
    start: int
    end: int
    text: str


def _with_statuses(path: str, data: bytes, positions: set[int]) -> bytes:
    keys, _ = task_items(read_data(path, data))
    text = data.decode(errors="surrogateescape")
    edits = (
        _json_edits(text, wrapped=bool(keys))
        if path.lower().endswith(".json")
        else _yaml_edits(path, text, wrapped=bool(keys))
    )
    pieces, copied = [], 0
    for position, edit in enumerate(edits):
        if position in positions and edit.start >= copied:
            pieces += [text[copied : edit.start], edit.text]
            copied = edit.end
    return "".join([*pieces, text[copied:]]).encode(errors="surrogateescape")


def _json_edits(text: str, *, wrapped: bool) -> Iterator[_Edit]:
    """Yields for each task the edit that makes it done. The text is known to be valid."""
    tokens = JSON_TOKEN.finditer(text)

    def skip(value: re.Match[str]) -> None:
        depth = 1 if value[0] in "[{" else 0
        while depth:
            depth += {"[": 1, "{": 1, "]": -1, "}": -1}.get(next(tokens)[0], 0)

    def members() -> Iterator[tuple[re.Match[str], re.Match[str]]]:
        while (key := next(tokens))[0] != "}":
            value = next(tokens)
            yield key, value
            skip(value)

    next(tokens)
    if wrapped:
        next(key for key, _ in members() if json.loads(key[0]) == "tasks")
    while (opening := next(tokens))[0] != "]":
        pairs = list(members())
        if status := next((value for key, value in pairs if json.loads(key[0]) == "status"), None):
            yield _Edit(*status.span(), '"done"')
        else:
            gap = text[opening.end() : pairs[0][0].start()] if pairs else ""
            yield _Edit(
                opening.end(), opening.end(), f'{gap}"status": "done"{"," if pairs else ""}{"" if gap else " "}'
            )


def _yaml_edits(path: str, text: str, *, wrapped: bool) -> Iterator[_Edit]:
    def member(mapping: Any, name: str) -> Any:
        return next((value for key, value in mapping.value if key.value == name), None)

    # Bytes that are not UTF-8 would stop the parser, and it does not count a byte-order mark: both get a stand-in.
    readable = re.sub("^\ufeff", "\n", re.sub("[\udc80-\udcff]", "\ufffd", text))
    try:
        root = next(node for node in yaml.compose_all(readable, LOADER) if isinstance(node, yaml.CollectionNode))
    except yaml.composer.ComposerError:
        raise FileError(path, 1, "Two anchors here have the same name. Rename one.") from None
    newline = "\r\n" if "\r\n" in text else "\n"
    for task in (member(root, "tasks") if wrapped else root).value:
        if status := member(task, "status"):
            start, end = status.start_mark.index, status.end_mark.index
            quote = status.style if status.style in ("'", '"') else ""
            rest = text[start:end][len(text[start:end].rstrip()) :]
            yield _Edit(start, end, f"{' ' if start == end else ''}{quote}done{quote}{rest}")
        elif not task.value:
            yield _Edit(task.end_mark.index - 1, task.end_mark.index - 1, "status: done")
        else:
            first = task.value[0][0].start_mark
            gap = ", " if task.flow_style else newline + " " * first.column
            yield _Edit(first.index, first.index, f"status: done{gap}")
