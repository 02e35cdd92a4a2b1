"""Reads JSON Lines in which each line carries its format's version as `v`. The ledger and run records both do."""

import json
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from pydantic_core import ValidationError

from bot.model.errors import FileError

Record = TypeVar("Record")

_UNKNOWN_VALUE = {"union_tag_invalid", "enum", "literal_error"}
"""pydantic's names for a well-formed value that is not among those expected."""


def read_lines(
    path: str, lines: Iterable[bytes], version: int, validate: Callable[[bytes], Record], repair: str
) -> Iterator[Record]:
    """Raises `FileError` at the first line that cannot be read. `repair` tells the user how to mend a damaged one."""
    usual_start = b'{"v":%d,' % version
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            # The usual start shows the version, which spares parsing the line twice.
            if not line.startswith(usual_start) and (problem := _version_problem(json.loads(line), version, repair)):
                raise FileError(path, number, problem)
            yield validate(line)
        except ValidationError as error:
            raise FileError(path, number, _validation_problem(error, repair)) from None
        except (ValueError, RecursionError):
            raise FileError(path, number, f"This line is damaged: it is not JSON. {repair}") from None


def _version_problem(record: object, version: int, repair: str) -> str | None:
    written = record.get("v") if isinstance(record, dict) else None
    if isinstance(written, int) and written > version:
        return f"This line has format {written}, and this morph reads {version}. Upgrade morph."
    if written != version:
        return f"This line is damaged: it has no format version. {repair}"
    return None


def _validation_problem(error: ValidationError, repair: str) -> str:
    problems = error.errors()
    if all(problem["type"] in _UNKNOWN_VALUE for problem in problems):
        value = problems[0].get("ctx", {}).get("tag", problems[0]["input"])
        return f"A newer morph wrote this line: this one does not know {str(value)[:40]!r}. Upgrade morph."
    return f"This line is damaged: {problems[0]['msg']}. {repair}"
