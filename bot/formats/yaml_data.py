"""Reads YAML into a Document. Plain scalars follow YAML 1.2, so `off`, `no` and dates stay text."""

import re
from collections.abc import Callable
from functools import cache
from typing import Any

import yaml

from bot.formats.document import TOO_DEEP, Document, Key, Keys, number_or_text, repeated
from bot.model.errors import FileError
from bot.model.limits import DOCUMENT_BYTES, NESTING
from bot.model.regex import regex

LOADER: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_CONSTANTS = {"": None, "~": None, "null": None, "true": True, "false": False}
_NUMBER = regex(r"-?[0-9]+(?:\.[0-9]+)?")
_NO_BREAK_SPACE = regex(r"^[ -]*+(?:[\w./-]++:)?\xa0", re.MULTILINE)
"""Matches a pasted no-break space where YAML needs a plain one: in the indentation, or after a key."""
_QUOTE_IT = "Put a value that starts with `@`, `*`, `!`, `%` or a backtick in quotes."
_UNTAGGED = "untagged"
_TEXT_TAG = "tag:yaml.org,2002:str"


class _ShallowLoader(LOADER):  # type: ignore[misc]
    """Guesses no types, and stops at deep nesting, on which the composer would overflow the C stack."""

    depth = 0

    def resolve(self, kind: object, value: object, implicit: object) -> str:
        return _UNTAGGED

    def descend_resolver(self, parent: Any, index: object) -> None:
        self.depth += 1
        if self.depth > NESTING + 1:
            raise yaml.MarkedYAMLError(problem="nesting depth", problem_mark=parent.start_mark)

    def ascend_resolver(self) -> None:
        self.depth -= 1


def read_yaml(path: str, text: str) -> Document:
    if "\xa0" in text and (pasted := _NO_BREAK_SPACE.search(text)):
        line = text.count("\n", 0, pasted.start()) + 1
        raise FileError(path, line, "This line has a no-break space, which YAML takes for a letter. Type a plain one.")
    converter = _NodeConverter(path, allowance=2 * len(text) + DOCUMENT_BYTES)
    document = Document(path, None, lambda keys: 1)
    try:
        for root in yaml.compose_all(text, _ShallowLoader):
            value = converter.value_of(root, depth=1)
            if value is None:
                continue
            if document.value is not None:
                raise FileError(path, _line(root), "A second document starts here. Remove the `---` before it.")
            document = Document(path, value, _line_finder(root))
    except yaml.MarkedYAMLError as error:
        raise _syntax_error(path, text, error) from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, text.find(chr(error.character))) + 1
        raise FileError(path, line, "This line holds a control character. Remove it.") from None
    return document


def _syntax_error(path: str, text: str, error: yaml.MarkedYAMLError) -> FileError:
    lines = text.rstrip("\n").split("\n")
    problem = error.problem or ""
    context = error.context or ""
    is_unclosed = "end of stream" in problem or "simple key" in context or "','" in problem
    # The parser notices an unclosed bracket or quote long after the line that opens it.
    mark = error.context_mark if is_unclosed else error.problem_mark
    index = min(mark.line if mark else 0, len(lines) - 1)
    return FileError(path, index + 1, _explanation(problem, context, lines[index], is_unclosed))


def _explanation(problem: str, context: str, line: str, is_unclosed: bool) -> str:
    """Turns PyYAML's words into a message that says what to do."""
    if "nesting depth" in problem:
        return TOO_DEEP
    if "undefined alias" in problem:
        return f"YAML takes this for an alias, but no anchor has that name. {_QUOTE_IT}"
    if "duplicate anchor" in context:
        return "An earlier anchor has the same name. Rename one."
    if re.match(r" *\t", line):
        fix = "Indent with spaces, not tabs."
    elif "cannot start any token" in problem or re.search("alias|anchor|tag", context):
        fix = _QUOTE_IT
    elif "escape" in problem:
        fix = "Put a value that holds a backslash in single quotes."
    elif is_unclosed:
        fix = "Close each bracket and quote, write `key: value`, and quote a list item that holds brackets."
    else:
        fix = "Check the indentation, and put a value that holds `: ` in quotes."
    return f"This is not valid YAML: {problem}. {fix}"


class _NodeConverter:
    """Turns PyYAML's nodes into plain values, with aliases written out."""

    def __init__(self, path: str, allowance: int) -> None:
        self._path = path
        self._allowance = allowance
        """Roughly how many more characters the values may hold. It stops aliases from multiplying a small file."""

    def value_of(self, node: yaml.Node, depth: int) -> Any:
        if node.tag not in (_UNTAGGED, _TEXT_TAG):
            raise self._error(node, f"YAML takes this for a tag, and morph reads none. {_QUOTE_IT}")
        self._allowance -= len(node.value) + 1
        if self._allowance < 0:
            raise self._error(node, "Aliases make this file too large once they are written out. Use fewer.")
        if isinstance(node, yaml.ScalarNode):
            return _scalar(node)
        if depth > NESTING:
            raise self._error(node, f"{TOO_DEEP} What an alias stands for counts too.")
        if isinstance(node, yaml.SequenceNode):
            return [self.value_of(item, depth + 1) for item in node.value]
        return self._mapping(node, depth)

    def _mapping(self, node: yaml.Node, depth: int) -> dict[str, Any]:
        mapping: dict[str, Any] = {}
        key_nodes: dict[str, yaml.Node] = {}
        for key, item in node.value:
            if not isinstance(key, yaml.ScalarNode):
                raise self._error(key, "A key must be plain text. Put this in quotes.")
            if key.value in mapping:
                raise self._error(key, repeated(key.value, _line(key_nodes[key.value])))
            self.value_of(key, depth)  # A key is text as it stands, but it may have a tag.
            key_nodes[key.value] = key
            mapping[key.value] = self.value_of(item, depth + 1)

        merged = mapping.pop("<<", [])
        if not isinstance(merged, list):
            merged = [merged]
        for defaults in merged:
            if not isinstance(defaults, dict):
                raise self._error(key_nodes["<<"], "`<<` merges mappings. Give it one.")
            for name, default in defaults.items():
                mapping.setdefault(name, default)
        return mapping

    def _error(self, node: yaml.Node, problem: str) -> FileError:
        return FileError(self._path, _line(node), problem)


def _scalar(node: yaml.ScalarNode) -> object:
    if node.style or node.tag == _TEXT_TAG:
        return node.value
    if _NUMBER.fullmatch(node.value):
        return number_or_text(node.value)
    return _CONSTANTS.get(node.value.lower(), node.value)


def _line(node: yaml.Node) -> int:
    return int(node.start_mark.line) + 1


def _line_finder(root: yaml.Node) -> Callable[[Keys], int]:
    @cache
    def children_of(node: yaml.Node) -> dict[Key, tuple[int, yaml.Node]]:
        if isinstance(node, yaml.MappingNode):
            return {key.value: (_line(key), item) for key, item in node.value}
        if isinstance(node, yaml.SequenceNode):
            return {index: (_line(item), item) for index, item in enumerate(node.value)}
        return {}

    def find_line(keys: Keys) -> int:
        line, node = _line(root), root
        for key in keys:
            if key not in children_of(node):
                break
            line, node = children_of(node)[key]
        return line

    return find_line
