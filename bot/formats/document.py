"""The plain values of a YAML or JSON file, and the line that each stands on."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from bot.model.errors import FileError
from bot.model.limits import NESTING
from bot.model.regex import regex

Key = str | int
Keys = tuple[Key, ...]
TOO_DEEP = f"This is nested more than {NESTING} levels deep. Flatten it."

# A short key of words and small numbers, joined by punctuation or in camel case.
_WORDS = regex(r"(?=.{1,40}$)(?:[A-Z]{0,10}[a-z]{0,20}\d{0,4}(?:[-_./ @\[\]]|$)|[A-Z]?[a-z]{2,20}(?=[A-Z]))++")


@dataclass(frozen=True)
class Document:
    path: str
    value: Any
    """Dicts with string keys, lists, strings, numbers, booleans and None. A file with no content is None."""
    find_line: Callable[[Keys], int]

    def line_of(self, *keys: Key) -> int:
        """Returns the line of the value at these keys and indexes or, failing that, of the nearest one around it."""
        return self.find_line(keys)

    def error(self, keys: Keys, problem: str) -> FileError:
        """Returns an error about the value at these keys. The problem completes a sentence that names the value."""
        subject = f"`{_dotted(keys)}`" if keys else "The file"
        return FileError(self.path, self.line_of(*keys), f"{subject} {problem}")


def _dotted(keys: Keys) -> str:
    """Returns the keys as in `patterns[0].name`."""
    steps = [f"[{key}]" if isinstance(key, int) else f".{shown(key)}" for key in keys]
    return "".join(steps).removeprefix(".")


def repeated(key: str, first_line: int) -> str:
    """Returns the message for a key that is set twice."""
    return f"The key `{shown(key)}` is already set on line {first_line}. Keep one of the two."


def shown(key: str) -> str:
    """Returns a key as messages spell it. One that does not read as words may be a pasted secret, and is left out."""
    return key if _WORDS.fullmatch(key) else "…"


def number_or_text(text: str) -> int | float | str:
    """Returns a number only if it reads back as written, so that the id `1.10` does not become `1.1`."""
    is_whole = text.lstrip("-").isdecimal() and len(text) < 20
    number = int(text) if is_whole else float(text)
    return number if str(number) == text else text
