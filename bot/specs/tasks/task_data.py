"""Reads the tasks of `tasks.json` and `tasks.yml`."""

import re
from dataclasses import dataclass, replace
from typing import Any

from bot.formats.document import Document, Key
from bot.model.errors import FileError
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
"""An id has no comma, because agents are given several ids joined by commas."""


def task_items(document: Document) -> tuple[tuple[Key, ...], list[dict[str, Any]]]:
    """Returns the keys that lead to the list of tasks, and that list."""
    keys: tuple[Key, ...] = ()
    items = document.value
    if isinstance(items, dict) and "tasks" in items:
        keys = ("tasks",)
        items = items["tasks"]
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
    tasks = [_task(_TaskFields(document, (*keys, index), item)) for index, item in enumerate(items)]
    ids = unique_ids([task.label for task in tasks])
    return tuple(task if task.id == id else replace(task, id=id) for task, id in zip(tasks, ids, strict=True))


@dataclass(frozen=True, slots=True)
class _TaskFields:
    """The keys and values of one task. A value of the wrong type raises an error with its line."""

    document: Document
    keys: tuple[Key, ...]
    """The keys that lead to the task."""
    values: dict[str, Any]

    def error(self, key: str, problem: str) -> FileError:
        return self.document.error((*self.keys, key), problem)

    def text(self, key: str) -> str:
        return self._as_text(key, self.values.get(key))

    def texts(self, key: str) -> tuple[str, ...]:
        """Reads a list, or one text with commas in it."""
        value = self.values.get(key)
        if isinstance(value, dict | bool):
            raise self.error(key, 'must be a list. Write it as `["first", "second"]`.')
        items = value if isinstance(value, list) else self.text(key).split(",")
        texts = [self._as_text(key, item) for item in items]
        return tuple(dict.fromkeys(filter(None, texts)))

    def _as_text(self, key: str, value: Any) -> str:
        if isinstance(value, dict | list | bool):
            raise self.error(key, "must be text. Put it in quotes.")
        return "" if value is None else str(value).strip()


def _task(fields: _TaskFields) -> Task:
    label = fields.text("id")
    title = fields.text("title")
    description = fields.text("description")
    agent = fields.text("agent")
    if label and not _ID.fullmatch(label):
        raise fields.error("id", "must be one short line without commas, such as `T001`.")
    status = _status(fields)
    depends_on = _dependencies(fields)
    files = fields.texts("files")
    listed_requirements = ", ".join(fields.texts("requirements"))
    return Task(
        id=label,
        label=label,
        description=title or description,
        details=description if title else "",
        status=status,
        line=fields.document.line_of(*fields.keys),
        depends_on=depends_on,
        files=files,
        agent=agent or None,
        optional=fields.values.get("optional") is True,
        requirements=cited_requirements(f"{title}\n{description}\nRequirements: {listed_requirements}"),
    )


def _status(fields: _TaskFields) -> TaskStatus:
    word = re.sub("[- ]", "_", fields.text("status").lower()) or "pending"
    if word not in _STATUSES:
        raise fields.error("status", "is not a status. Use `pending`, `in_progress` or `done`.")
    return _STATUSES[word]


def _dependencies(fields: _TaskFields) -> tuple[str, ...]:
    """Reads every usual spelling of `dependsOn`. If one were taken for an unknown key, the order would be lost."""
    ids: list[str] = []
    for key in fields.values:
        if re.sub("[-_]", "", key.lower()) in _DEPENDS_ON:
            ids += fields.texts(key)
    return tuple(dict.fromkeys(ids))
