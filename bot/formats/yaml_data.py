"""Builds a Document from PyYAML's events, which is where lines are known and limits can stop a file early.

Plain scalars follow YAML 1.2: `off`, `no` and dates stay text.
"""

import re
from dataclasses import dataclass
from typing import Any

import yaml

from bot.formats.data import TOO_DEEP, Document, Place, number_or_text, repeated
from bot.model.errors import FileError
from bot.model.limits import DOCUMENT_BYTES, NESTING

LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_CONSTANTS = {"": None, "~": None, "null": None, "true": True, "false": False}
_NUMBER = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")
_NO_BREAK_SPACE = re.compile(r"^[ -]*+(?:[\w./-]++:)?\xa0", re.MULTILINE)
_QUOTE_IT = "Put a value that starts with `@`, `*`, `!`, `%` or a backtick in quotes."


@dataclass(frozen=True, slots=True)
class _Node:
    value: Any
    place: Place
    size: int
    """Roughly its length in characters, with aliases written out."""
    height: int = 0


def read_yaml(path: str, text: str) -> Document:
    if pasted := _NO_BREAK_SPACE.search(text):
        line = text.count("\n", 0, pasted.start()) + 1
        raise FileError(path, line, "This line has a no-break space, which YAML takes for a letter. Type a plain one.")
    try:
        root = _Builder(path, text).document()
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(path, text, error) from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, text.find(chr(error.character))) + 1
        raise FileError(path, line, "This line holds a control character. Remove it.") from None
    return Document(path, root.value, lambda: root.place)


def _syntax_error(path: str, text: str, error: yaml.MarkedYAMLError) -> FileError:
    lines = text.rstrip("\n").split("\n")
    problem = error.problem or ""
    unclosed = "end of stream" in problem or "simple key" in (error.context or "") or "','" in problem
    mark = error.context_mark if unclosed else error.problem_mark
    index = min(mark.line if mark else 0, len(lines) - 1)
    if "nesting depth" in problem:  # The parser looks ahead, and may reach its own limit first.
        return FileError(path, index + 1, TOO_DEEP)
    if re.match(r" *\t", lines[index]):
        fix = "Indent with spaces, not tabs."
    elif "cannot start any token" in problem or re.search("alias|anchor|tag", error.context or ""):
        fix = _QUOTE_IT
    elif "escape" in problem:
        fix = "Put a value that holds a backslash in single quotes."
    elif unclosed:
        fix = "Close each bracket and quote, write `key: value`, and quote a list item that holds brackets."
    else:
        fix = "Check the indentation, and put a value that holds `: ` in quotes."
    return FileError(path, index + 1, f"This is not valid YAML: {problem}. {fix}")


class _Builder:
    def __init__(self, path: str, text: str) -> None:
        self._path = path
        self._events = yaml.parse(text, LOADER)
        self._anchors: dict[str, _Node] = {}
        self._alias_allowance = DOCUMENT_BYTES

    def document(self) -> _Node:
        root = _Node(None, Place(1), 0)
        for event in self._events:
            if isinstance(event, yaml.NodeEvent) and (node := self._node(event, 1)).value is not None:
                if root.value is not None:
                    raise self._error(event, "A second document starts here. Remove the `---` before it.")
                root = node
        return root

    def _node(self, event: Any, depth: int) -> _Node:
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event, depth)
        if event.tag and event.tag != "tag:yaml.org,2002:str":
            raise self._error(event, f"YAML takes this for a tag, and morph reads none. {_QUOTE_IT}")
        place = Place(event.start_mark.line + 1)
        if isinstance(event, yaml.ScalarEvent):
            node = _Node(_scalar(event), place, len(event.value) + 1)
        elif depth > NESTING:
            raise self._error(event, TOO_DEEP)
        elif isinstance(event, yaml.MappingStartEvent):
            node = self._mapping(place, depth)
        else:
            node = self._sequence(place, depth)
        if event.anchor:
            self._anchors[event.anchor] = node
        return node

    def _alias(self, event: Any, depth: int) -> _Node:
        if not (node := self._anchors.get(event.anchor)):
            raise self._error(event, f"YAML takes this for an alias, but no anchor has that name. {_QUOTE_IT}")
        self._alias_allowance -= node.size
        if self._alias_allowance < 0:
            raise self._error(event, "Aliases make this file too large once they are written out. Use fewer.")
        if depth + node.height - 1 > NESTING:
            raise self._error(event, TOO_DEEP)
        return _Node(node.value, Place(event.start_mark.line + 1, node.place.children), node.size, node.height)

    def _sequence(self, place: Place, depth: int) -> _Node:
        items = []
        while not isinstance(event := next(self._events), yaml.SequenceEndEvent):
            items.append(self._node(event, depth + 1))
        place.children.update(enumerate(item.place for item in items))
        return _collection([item.value for item in items], place, items)

    def _mapping(self, place: Place, depth: int) -> _Node:
        items: dict[str, _Node] = {}
        while not isinstance(event := next(self._events), yaml.MappingEndEvent):
            if not isinstance(event, yaml.ScalarEvent):
                raise self._error(event, "A key must be plain text. Put this in quotes.")
            if event.value in items:
                raise self._error(event, repeated(event.value, place.children[event.value].line))
            line = self._node(event, depth).place.line
            item = items[event.value] = self._node(next(self._events), depth + 1)
            place.children[event.value] = Place(line, item.place.children)
        value = {key: item.value for key, item in items.items()}
        if "<<" in value:
            merged = value.pop("<<")
            for defaults in merged if isinstance(merged, list) else [merged]:
                if not isinstance(defaults, dict):
                    raise FileError(self._path, place.children["<<"].line, "`<<` merges mappings. Give it one.")
                value.update({key: item for key, item in defaults.items() if key not in value})
        return _collection(value, place, list(items.values()))

    def _error(self, event: Any, problem: str) -> FileError:
        return FileError(self._path, event.start_mark.line + 1, problem)


def _collection(value: object, place: Place, items: list[_Node]) -> _Node:
    height = max((item.height for item in items), default=0) + 1
    return _Node(value, place, sum(item.size for item in items) + 1, height)


def _scalar(event: yaml.ScalarEvent) -> object:
    if event.style or event.tag:
        return event.value
    if _NUMBER.fullmatch(event.value):
        return number_or_text(event.value)
    return _CONSTANTS.get(event.value.lower(), event.value)
