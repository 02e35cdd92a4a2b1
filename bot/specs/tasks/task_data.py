"""Reads the tasks of `tasks.json` and `tasks.yml`."""

import re
from dataclasses import replace
from typing import Any

from bot.formats.data import Document, Key
from bot.model.regex import regex
from bot.model.specs.features import Task, TaskStatus
from bot.specs.references import cited_requirements
from bot.specs.tasks.ids import refuse_too_many, unique_ids

_STATUSES = {status.value: status for status in TaskStatus} | {
    "todo": TaskStatus.PENDING,
    "complete": TaskStatus.DONE,
    "completed": TaskStatus.DONE,
}
_DEPENDS_ON = {"dependson", "dependencies", "depends"}
_ID = regex(r"[^,\x00-\x1f\ud800-\udfff]{1,100}")
"""Agents are given ids joined by commas."""


def task_items(document: Document) -> tuple[tuple[Key, ...], list[dict[str, Any]]]:
    """Returns the keys that lead to the list of tasks, and that list."""
    keys: tuple[Key, ...] = ("tasks",) if isinstance(document.value, dict) and "tasks" in document.value else ()
    items = document.value["tasks"] if keys else document.value
    if items is None:
        return keys, []
    if not isinstance(items, list):
        raise document.error(keys, 'must hold a list of tasks. Write `{"tasks": [{"id": "T001", ...}]}`.')
    refuse_too_many(document.path, len(items))
    for index, item in enumerate(items):
        if not isinstance(item, dict):
            raise document.error((*keys, index), "is not a task. Give it an `id`, a `description` and a `status`.")
    return keys, items


def read_task_data(document: Document) -> tuple[Task, ...]:
    keys, items = task_items(document)
    tasks = [_task(document, (*keys, index), item) for index, item in enumerate(items)]
    ids = unique_ids([task.label for task in tasks])
    return tuple(task if task.id == id else replace(task, id=id) for task, id in zip(tasks, ids, strict=True))


def _task(document: Document, keys: tuple[Key, ...], item: dict[str, Any]) -> Task:
    def text(key: str, value: Any) -> str:
        if isinstance(value, dict | list | bool):
            raise document.error((*keys, key), "must be text. Put it in quotes.")
        return "" if value is None else str(value).strip()

    def texts(key: str) -> tuple[str, ...]:
        values = item.get(key)
        if isinstance(values, dict | bool):
            raise document.error((*keys, key), 'must be a list. Write it as `["first", "second"]`.')
        listed = values if isinstance(values, list) else text(key, values).split(",")
        return tuple(dict.fromkeys(filter(None, (text(key, value) for value in listed))))

    label, title, description, agent, status = (
        text(key, item.get(key)) for key in ("id", "title", "description", "agent", "status")
    )
    if label and not _ID.fullmatch(label):
        raise document.error((*keys, "id"), "must be one short line without commas, such as `T001`.")
    if not (known := _STATUSES.get(re.sub("[- ]", "_", status.lower() or "pending"))):
        raise document.error((*keys, "status"), "is not a status. Use `pending`, `in_progress` or `done`.")
    # Another spelling of `dependsOn` must not be taken for an unknown key: the order would be lost in silence.
    spellings = [key for key in item if re.sub("[-_]", "", key.lower()) in _DEPENDS_ON]
    return Task(
        id=label,
        label=label,
        description=title or description,
        details=description if title else "",
        status=known,
        line=document.line_of(*keys),
        depends_on=tuple(dict.fromkeys(other for key in spellings for other in texts(key))),
        files=texts("files"),
        agent=agent or None,
        optional=item.get("optional") is True,
        requirements=cited_requirements(f"{title}\n{description}\nRequirements: {', '.join(texts('requirements'))}"),
    )
