"""`format-1/` was written by morph itself. Never regenerate it: every release must open it whole."""

import json
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from datetime import UTC, datetime
from enum import Enum
from fractions import Fraction
from pathlib import Path
from types import UnionType
from typing import Literal, Union, get_args, get_origin, get_type_hints

import pytest

from bot.ledger.format import decode, encode, path_of
from bot.model.errors import LedgerError
from bot.model.events import Event, Scored

FOLDER = Path(__file__).with_name("format-1")
FILES = {path.relative_to(FOLDER).as_posix(): path.read_bytes() for path in FOLDER.rglob("*.jsonl")}
FIRST_KINDS = {
    "seen",
    "pushed",
    "obeyed",
    "refused",
    "reported",
    "checked",
    "decided",
    "acted",
    "lost",
    "closed",
    "scored",
    "reverted",
}
EXAMPLES = {
    str: "é",
    int: 7,
    float: 0.5,
    bool: True,
    Fraction: Fraction(1, 3),
    datetime: datetime(2027, 1, 2, tzinfo=UTC),
}
AUTHOR = "authors/1003.jsonl"


def example_of(annotation):
    """A value of this type, with every field and collection filled."""
    origin, arguments = get_origin(annotation), get_args(annotation)
    if is_dataclass(annotation):
        types = get_type_hints(annotation)
        return annotation(**{field.name: example_of(types[field.name]) for field in fields(annotation) if field.init})
    if origin is Literal:
        return arguments[0]
    if origin in (Union, UnionType):
        return example_of(arguments[0])
    if origin in (Mapping, dict):
        return {example_of(arguments[0]): example_of(arguments[1])}
    if origin in (tuple, frozenset):
        return origin(example_of(argument) for argument in arguments if argument is not Ellipsis)
    if issubclass(annotation, Enum):
        return next(iter(annotation))
    return EXAMPLES[annotation]


@pytest.mark.parametrize("path", sorted(FILES))
def test_format_1_opens_with_nothing_lost(path):
    events = decode(path, FILES[path])
    assert {path_of(event) for event in events} == {path}
    assert list(map(json.loads, encode(events).splitlines())) == list(map(json.loads, FILES[path].splitlines()))


def test_the_fixture_has_every_kind_of_the_first_release_and_they_mean_what_they_did():
    events = [event for path, data in FILES.items() for event in decode(path, data)]
    assert {event.kind for event in events} == FIRST_KINDS
    (scored,) = (event for event in events if isinstance(event, Scored))
    assert (scored.author.login, scored.score, scored.person_approved) == ("author", 0, True)


@pytest.mark.parametrize("kind", get_args(Event))
def test_every_kind_of_event_reads_back_as_it_was_written(kind):
    event = example_of(kind)
    assert decode(path_of(event), encode([event])) == [event]


def test_a_repeated_event_counts_once_whatever_the_line_endings():
    assert decode(AUTHOR, (FILES[AUTHOR] * 2).replace(b"\n", b"\r\n\r\n")) == decode(AUTHOR, FILES[AUTHOR])


@pytest.mark.parametrize(
    ("line", "said"),
    [
        (b"<<<<<<< HEAD", "damaged"),
        (b'{"v":1,"kind":"scored"}', "damaged"),
        (b"[]", "no format"),
        (b'{"v":2}', "Upgrade"),
        (b'{"v":1,"kind":"frozen","id":"a"}', "does not know 'frozen'. Upgrade"),
        (b'{"v":1,"kind":"acted","id":"a","at":0,"pull":1,"action":"fly","subject":""}', "know 'fly'. Upgrade"),
    ],
)
def test_a_line_that_cannot_be_read_is_reported_with_its_place(line, said):
    with pytest.raises(LedgerError, match=f"{AUTHOR}:3.*{said}"):
        decode(AUTHOR, FILES[AUTHOR] + line)
