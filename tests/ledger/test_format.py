"""`format-1/` was written by morph itself. Never regenerate it: every release must open it whole."""

import json
from pathlib import Path
from typing import get_args

import pytest

from bot.ledger.format import decode, encode, path_of
from bot.model.errors import LedgerError
from bot.model.events import Event, Scored

FOLDER = Path(__file__).with_name("format-1")
FILES = {path.relative_to(FOLDER).as_posix(): path.read_bytes() for path in FOLDER.rglob("*.jsonl")}
AUTHOR = "authors/1003.jsonl"


@pytest.mark.parametrize("path", sorted(FILES))
def test_format_1_opens_with_nothing_lost(path):
    events = decode(path, FILES[path])
    assert {path_of(event) for event in events} == {path}
    assert list(map(json.loads, encode(events).splitlines())) == list(map(json.loads, FILES[path].splitlines()))


def test_the_fixture_has_every_kind_of_event_and_they_mean_what_they_did():
    events = [event for path, data in FILES.items() for event in decode(path, data)]
    assert {type(event) for event in events} == set(get_args(Event))
    (scored,) = (event for event in events if isinstance(event, Scored))
    assert (scored.author.login, scored.score, scored.person_approved) == ("author", 0, True)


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
