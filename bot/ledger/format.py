"""Writes and reads events as versioned JSON Lines, and says which file each belongs in."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from functools import cache
from typing import Annotated, Any

from pydantic import Field, TypeAdapter
from pydantic_core import to_json

from bot.formats.secrets.masking import masked_json
from bot.ledger.json_lines import read_lines
from bot.model.errors import FileError, LedgerError
from bot.model.events import AuthorEvent, Claimed, Event, Objected, ObjectionLifted
from bot.model.github.host import LEDGER_BRANCH

VERSION = 1
PULLS, AUTHORS = "pulls", "authors"
_REPAIR = "An admin restores it from the branch's history."


def pull_path(number: int) -> str:
    """Returns a pull request's file. A folder holds a hundred, so that an append rewrites only small trees."""
    return f"{PULLS}/{number // 100}/{number}.jsonl"


def author_path(person: int) -> str:
    return f"{AUTHORS}/{person}.jsonl"


def objection_paths(now: datetime) -> list[str]:
    """Returns last year's file and this year's. Older objections are forgotten, so that a pass's cost stays flat."""
    return [f"objections/{year}.jsonl" for year in (now.year - 1, now.year)]


def claim_paths(now: datetime) -> list[str]:
    """Returns last month's file and this month's."""
    last_month = now.replace(day=1) - timedelta(days=1)
    return [f"claims/{month:%Y-%m}.jsonl" for month in (last_month, now)]


def path_of(event: Event) -> str:
    if isinstance(event, AuthorEvent):
        return author_path(event.author.id)
    if isinstance(event, Objected | ObjectionLifted):
        return objection_paths(event.at)[-1]
    if isinstance(event, Claimed):
        return claim_paths(event.at)[-1]
    return pull_path(event.pull)


@cache
def _adapter() -> TypeAdapter[Event]:
    return TypeAdapter(Annotated[Event, Field(discriminator="kind")])


def encode(events: Iterable[Event]) -> bytes:
    """Returns one line for each event, with secrets masked, since nothing can be taken back from the ledger."""
    lines = []
    for event in events:
        record = {"v": VERSION, "kind": event.kind, **_adapter().dump_python(event, exclude_defaults=True)}
        lines.append(to_json(_as_unicode(masked_json(record)), fallback=str) + b"\n")
    return b"".join(lines)


def _as_unicode(value: Any) -> Any:
    """Replaces the bytes of a file's name that are not UTF-8, which JSON cannot hold."""
    if isinstance(value, dict):
        return {_as_unicode(key): _as_unicode(item) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return list(map(_as_unicode, value))
    if isinstance(value, str):
        return value.encode(errors="replace").decode()
    return value


def decode(path: str, data: bytes) -> list[Event]:
    """Returns a file's events, each id once. A line that cannot be read is an error: it could be a rejection."""
    events: dict[str, Event] = {}
    try:
        for event in read_lines(path, data.splitlines(), VERSION, _adapter().validator.validate_json, _REPAIR):
            events.setdefault(event.id, event)
    except FileError as error:
        raise LedgerError(f"`{path}:{error.line}` on the {LEDGER_BRANCH} branch: {error.problem}") from None
    return list(events.values())
