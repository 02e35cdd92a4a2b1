"""YAML and JSON as users write them: plain values, and the line that each stands on."""

import json
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from bot.model.errors import FileError
from bot.model.files import text_of
from bot.model.limits import DOCUMENT_BYTES, MB, NESTING

Key = str | int
TOO_DEEP = f"This is nested more than {NESTING} levels deep. Flatten it."

_WORDS = re.compile(r"(?=.{1,40}$)(?:[A-Z]{0,10}[a-z]{0,20}\d{0,4}(?:[-_./ @\[\]]|$)|[A-Z]?[a-z]{2,20}(?=[A-Z]))++")
_JSON_TOKEN = re.compile(r'"(?:[^"\\\n]++|\\.)*+"?|[\[\]{}\n]|[^\s,:"\[\]{}]+')


@dataclass(slots=True)
class Place:
    """Where a value starts, or its key if it has one."""

    line: int
    children: dict[Key, "Place"] = field(default_factory=dict)


@dataclass(frozen=True)
class Document:
    path: str
    value: Any
    """Dicts with string keys, lists, strings, numbers, booleans and None. A file with no content is None."""
    places: Callable[[], Place]

    def line_of(self, *keys: Key) -> int:
        """The line of the value at these keys and indexes or, if there is none, of the nearest one around it."""
        place = self.places()
        for key in keys:
            if key not in place.children:
                break
            place = place.children[key]
        return place.line

    def error(self, keys: tuple[Key, ...], problem: str) -> FileError:
        where = "".join(f"[{key}]" if isinstance(key, int) else f".{shown(key)}" for key in keys).removeprefix(".")
        return FileError(self.path, self.line_of(*keys), f"`{where}` {problem}" if keys else f"The file {problem}")


def read_data(path: str, data: bytes, limit: int = DOCUMENT_BYTES) -> Document:
    """JSON if the path ends in `.json`, else YAML."""
    if len(data) > limit:
        raise too_large(path, limit)
    text = text_of(data).replace("\r\n", "\n").replace("\r", "\n")
    if "\0" in text:
        raise FileError(path, 1, "This is not UTF-8 text. Save the file as UTF-8.")
    if text.startswith("```"):
        raise FileError(path, 1, "This is wrapped in a Markdown code fence. Remove the first and last lines.")
    if path.lower().endswith(".json"):
        return _read_json(path, text)
    from bot.formats.yaml_data import read_yaml

    return read_yaml(path, text)


def too_large(path: str, limit: int = DOCUMENT_BYTES) -> FileError:
    return FileError(path, None, f"The file is larger than {limit / MB:g} MB. Shorten it.")


def repeated(key: str, first_line: int) -> str:
    return f"The key `{shown(key)}` is already set on line {first_line}. Keep one of the two."


def shown(key: str) -> str:
    """A key as messages spell it. One that does not read as words may be a pasted secret."""
    return key if _WORDS.fullmatch(key) else "…"


def number_or_text(text: str) -> int | float | str:
    """A number only if it reads back as written, so that the id `1.10` does not become `1.1`."""
    number: int | float = int(text) if text.lstrip("-").isdecimal() and len(text) < 20 else float(text)
    return number if str(number) == text else text


def _read_json(path: str, text: str) -> Document:
    # Walking the tokens is slower than parsing, so it waits until a line is asked for or a fault is suspected.
    places = cache(lambda: _json_places(path, text))
    if not text.strip():
        return Document(path, None, places)

    def unique(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(found := dict(pairs)) < len(pairs):
            places()
        return found

    try:
        value = json.loads(text, object_pairs_hook=unique, parse_float=number_or_text, parse_int=number_or_text)
    except json.JSONDecodeError as error:
        raise _json_error(path, error) from None
    except RecursionError:
        places()
        raise FileError(path, None, TOO_DEEP) from None
    if _depth(value) > NESTING:
        places()
    return Document(path, value, places)


def _json_error(path: str, error: json.JSONDecodeError) -> FileError:
    before, after = error.doc[: error.pos].rstrip(), error.doc[error.pos :].lstrip()
    line = error.lineno
    if not after:
        problem = "it ends too early. Close every bracket and quote."
    elif after.startswith(("//", "/*", "#")):
        problem = "it cannot hold comments. Remove this one."
    elif (before.endswith(",") and after[0] in "]}") or "trailing comma" in error.msg:
        line, problem = before.count("\n") + 1, "no comma may follow the last item. Remove it."
    elif after[0] in "'“”":
        problem = 'strings go in straight double quotes ("). Change the quotes.'
    else:
        problem = (
            f"{error.msg[0].lower()}{error.msg[1:].removesuffix(' at')} at column {error.colno}. Correct it there."
        )
    return FileError(path, line, f"This is not valid JSON: {problem}")


def _depth(value: Any) -> int:
    depth, level = 0, [value]
    while level := [item for item in level if isinstance(item, dict | list)]:
        depth += 1
        level = [child for item in level for child in (item.values() if isinstance(item, dict) else item)]
    return depth


def _json_tokens(text: str) -> Iterator[tuple[str, int]]:
    line = 1
    for token in _JSON_TOKEN.findall(text):
        if token == "\n":
            line += 1
        else:
            yield token, line


def _json_places(path: str, text: str) -> Place:
    """Raises at the first repeated key or excess of nesting. The text is valid JSON up to there."""
    tokens = _json_tokens(text)

    def fill(place: Place, opener: str, depth: int) -> Place:
        if opener not in ("{", "["):
            return place
        if depth > NESTING:
            raise FileError(path, place.line, TOO_DEEP)
        for token, line in tokens:
            if token in ("}", "]"):
                break
            key = json.loads(token) if opener == "{" else len(place.children)
            if key in place.children:
                raise FileError(path, line, repeated(str(key), place.children[key].line))
            place.children[key] = fill(Place(line), next(tokens)[0] if opener == "{" else token, depth + 1)
        return place

    token, line = next(tokens, ("", 1))
    return fill(Place(line), token, 1)
