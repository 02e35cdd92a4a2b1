"""Sets tasks' statuses to `done` in JSON or YAML by editing the text, so that layout and comments stay as they are."""

import json
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

import yaml

from bot.formats.data import read_data
from bot.formats.json_data import JSON_TOKEN
from bot.formats.yaml_data import LOADER
from bot.model.errors import FileError
from bot.specs.tasks.task_data import task_items

_Token = re.Match[str]


@dataclass(frozen=True, slots=True)
class _Replacement:
    start: int
    end: int
    text: str


def with_statuses_done(path: str, data: bytes, positions: Collection[int]) -> bytes:
    """Returns the file with the tasks at these positions of its list done."""
    keys, _ = task_items(read_data(path, data))
    text = data.decode(errors="surrogateescape")
    if path.lower().endswith(".json"):
        replacements = _json_replacements(text, under_tasks_key=bool(keys))
    else:
        replacements = _yaml_replacements(path, text, under_tasks_key=bool(keys))
    pieces = []
    copied_up_to = 0
    for position, replacement in enumerate(replacements):
        # A YAML alias can point back into text that is already copied.
        if position in positions and replacement.start >= copied_up_to:
            pieces += [text[copied_up_to : replacement.start], replacement.text]
            copied_up_to = replacement.end
    pieces.append(text[copied_up_to:])
    return "".join(pieces).encode(errors="surrogateescape")


def _insertion(position: int, text: str) -> _Replacement:
    return _Replacement(position, position, text)


def _json_replacements(text: str, *, under_tasks_key: bool) -> Iterator[_Replacement]:
    """Yields for each task the replacement that makes it done. The text is known to be valid."""
    tokens = JSON_TOKEN.finditer(text)
    next(tokens)  # This is the outermost bracket.
    if under_tasks_key:
        for key, _ in _json_members(tokens):
            if json.loads(key[0]) == "tasks":
                break
    while (opening_brace := next(tokens))[0] != "]":
        yield _json_replacement(text, opening_brace, list(_json_members(tokens)))


def _json_replacement(text: str, opening_brace: _Token, members: list[tuple[_Token, _Token]]) -> _Replacement:
    for key, value in members:
        if json.loads(key[0]) == "status":
            return _Replacement(value.start(), value.end(), '"done"')
    start = opening_brace.end()
    if not members:
        return _insertion(start, '"status": "done" ')
    first_key, _ = members[0]
    indentation = text[start : first_key.start()]
    if indentation:
        return _insertion(start, f'{indentation}"status": "done",')
    return _insertion(start, '"status": "done", ')


def _json_members(tokens: Iterator[_Token]) -> Iterator[tuple[_Token, _Token]]:
    """Yields each key of the object that was just opened, with the first token of its value."""
    while (key := next(tokens))[0] != "}":
        value = next(tokens)
        yield key, value
        if value[0] in ("[", "{"):
            _skip_past_closing_bracket(tokens)


def _skip_past_closing_bracket(tokens: Iterator[_Token]) -> None:
    depth = 1
    while depth:
        token = next(tokens)[0]
        if token in ("[", "{"):
            depth += 1
        elif token in ("]", "}"):
            depth -= 1


def _yaml_replacements(path: str, text: str, *, under_tasks_key: bool) -> Iterator[_Replacement]:
    """Yields for each task the replacement that makes it done. The text is known to be valid."""
    # Bytes that are not UTF-8 would stop the parser, and it does not count a byte-order mark: both get a stand-in.
    readable = re.sub("^\ufeff", "\n", re.sub("[\udc80-\udcff]", "\ufffd", text))
    try:
        root = next(node for node in yaml.compose_all(readable, LOADER) if isinstance(node, yaml.CollectionNode))
    except yaml.composer.ComposerError:
        raise FileError(path, 1, "Two anchors here have the same name. Rename one.") from None
    newline = "\r\n" if "\r\n" in text else "\n"
    task_list = _yaml_member(root, "tasks") if under_tasks_key else root
    for task in task_list.value:
        status = _yaml_member(task, "status")
        if status:
            yield _replaced_yaml_status(text, status)
        else:
            yield _added_yaml_status(task, newline)


def _replaced_yaml_status(text: str, status: Any) -> _Replacement:
    start, end = status.start_mark.index, status.end_mark.index
    if start == end:
        return _insertion(start, " done")
    quote = status.style if status.style in ("'", '"') else ""
    old = text[start:end]
    trailing_space = old.removeprefix(old.rstrip())
    return _Replacement(start, end, f"{quote}done{quote}{trailing_space}")


def _added_yaml_status(task: Any, newline: str) -> _Replacement:
    if not task.value:
        return _insertion(task.end_mark.index - 1, "status: done")  # The task is `{}`.
    first_key, _ = task.value[0]
    separator = ", " if task.flow_style else newline + " " * first_key.start_mark.column
    return _insertion(first_key.start_mark.index, f"status: done{separator}")


def _yaml_member(mapping: Any, name: str) -> Any:
    return next((value for key, value in mapping.value if key.value == name), None)
