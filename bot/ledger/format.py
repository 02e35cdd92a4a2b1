"""Events as versioned JSON Lines, and the file that each belongs in."""

from collections.abc import Iterable
from functools import cache
from typing import Annotated, Any

from pydantic import Field, TypeAdapter
from pydantic_core import to_json

from bot.ledger.json_lines import read_lines
from bot.model.errors import FileError, LedgerError
from bot.model.events import AuthorEvent, Event
from bot.model.host import LEDGER_BRANCH
from bot.render.escape import redacted

VERSION = 1
PULLS, AUTHORS = "pulls", "authors"
_REPAIR = "An admin restores it from the branch's history."


def pull_path(number: int) -> str:
    """A hundred to a folder, so that an append rewrites two small trees."""
    return f"{PULLS}/{number // 100}/{number}.jsonl"


def author_path(person: int) -> str:
    return f"{AUTHORS}/{person}.jsonl"


def path_of(event: Event) -> str:
    return author_path(event.author.id) if isinstance(event, AuthorEvent) else pull_path(event.pull)


@cache
def _adapter() -> TypeAdapter[Event]:
    return TypeAdapter(Annotated[Event, Field(discriminator="kind")])


def encode(events: Iterable[Event]) -> bytes:
    records = (
        {"v": VERSION, "kind": event.kind, **_adapter().dump_python(event, exclude_defaults=True)} for event in events
    )
    return b"".join(to_json(_storable(record), fallback=str) + b"\n" for record in records)


def _storable(value: Any) -> Any:
    """Nothing can be taken back from the ledger, so no secret goes in. Nor can the stray bytes of a file's name."""
    if isinstance(value, dict):
        return {_storable(key): _storable(item) for key, item in value.items()}
    if isinstance(value, tuple | list):
        return list(map(_storable, value))
    return redacted(value).encode(errors="replace").decode() if isinstance(value, str) else value


def decode(path: str, data: bytes) -> list[Event]:
    """A repeated id counts once. A line that cannot be read refuses the file: skipping it could lose a rejection."""
    events: dict[str, Event] = {}
    try:
        for event in read_lines(path, data.splitlines(), VERSION, _adapter().validator.validate_json, _REPAIR):
            events.setdefault(event.id, event)
    except FileError as error:
        raise LedgerError(f"{path}:{error.line} on the {LEDGER_BRANCH} branch: {error.problem}") from None
    return list(events.values())
