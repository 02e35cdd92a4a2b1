"""Reads JSON into a Document."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from bot.formats.document import TOO_DEEP, Document, Key, Keys, number_or_text, repeated
from bot.model.errors import FileError
from bot.model.limits import NESTING
from bot.model.regex import regex

JSON_TOKEN = regex(r'"(?:[^"\\\n]++|\\.)*+"?|[\[\]{}]|[^\s\ufeff,:"\[\]{}]++')
"""Matches a string, a bracket, a number or a constant. Commas and colons are passed over."""


@dataclass(slots=True)
class _Outline:
    """The line on which a value starts, or its key if it has one, and the same for the values inside it."""

    line: int
    children: dict[Key, "_Outline"] = field(default_factory=dict)

    def find_line(self, keys: Keys) -> int:
        if keys and keys[0] in self.children:
            return self.children[keys[0]].find_line(keys[1:])
        return self.line


def read_json(path: str, text: str) -> Document:
    if not text.strip():
        return Document(path, None, lambda keys: 1)

    # Outlining is slower than parsing, so it waits until a line is asked for. It also raises the errors that name the
    # line of a repeated key or of too much nesting, which the parser cannot.
    outline = cache(lambda: _outline(path, text))

    def dict_without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        members = dict(pairs)
        if len(members) < len(pairs):
            outline()
        return members

    try:
        value = json.loads(
            text, object_pairs_hook=dict_without_repeats, parse_float=number_or_text, parse_int=number_or_text
        )
    except json.JSONDecodeError as error:
        raise _syntax_error(path, error) from None
    except RecursionError:
        outline()
        raise FileError(path, None, TOO_DEEP) from None
    if _depth(value) > NESTING:
        outline()
    return Document(path, value, lambda keys: outline().find_line(keys))


def _syntax_error(path: str, error: json.JSONDecodeError) -> FileError:
    before = error.doc[: error.pos].rstrip()
    after = error.doc[error.pos :].lstrip()
    line = error.lineno
    if not after:
        problem = "it ends too early. Close every bracket and quote."
    elif after.startswith(("//", "/*", "#")):
        problem = "it cannot hold comments. Remove this one."
    elif (before.endswith(",") and after[0] in "]}") or "trailing comma" in error.msg:
        line = before.count("\n") + 1
        problem = "no comma may follow the last item. Remove it."
    elif after[0] in "'“”":
        problem = 'strings go in straight double quotes ("). Change the quotes.'
    else:
        complaint = error.msg[0].lower() + error.msg[1:].removesuffix(" at")
        problem = f"{complaint} at column {error.colno}. Correct it there."
    return FileError(path, line, f"This is not valid JSON: {problem}")


def _depth(value: Any) -> int:
    """Returns how deeply lists and dicts are nested. It goes level by level, so no depth overflows the stack."""
    depth = 0
    level = [value]
    while containers := [item for item in level if isinstance(item, dict | list)]:
        depth += 1
        level = []
        for container in containers:
            level.extend(container.values() if isinstance(container, dict) else container)
    return depth


def _tokens_with_lines(text: str) -> Iterator[tuple[str, int]]:
    for number, line in enumerate(text.split("\n"), start=1):
        for token in JSON_TOKEN.findall(line):
            yield token, number


def _outline(path: str, text: str) -> _Outline:
    """Returns the line of every value. Raises at a repeated key or too much nesting; up to there, the JSON is valid."""
    tokens = _tokens_with_lines(text)

    def outline_value(first_token: str, start: int, depth: int) -> _Outline:
        outline = _Outline(start)
        if first_token not in ("{", "["):
            return outline
        if depth > NESTING:
            raise FileError(path, start, TOO_DEEP)
        for token, line in tokens:
            if token in ("}", "]"):
                break
            if first_token == "[":
                outline.children[len(outline.children)] = outline_value(token, line, depth + 1)
                continue
            key = json.loads(token)
            if key in outline.children:
                raise FileError(path, line, repeated(key, outline.children[key].line))
            value_token, _ = next(tokens)
            outline.children[key] = outline_value(value_token, line, depth + 1)
        return outline

    return outline_value(*next(tokens), depth=1)
