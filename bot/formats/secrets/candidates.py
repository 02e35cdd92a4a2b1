"""What a credential is, and how one is sought: RE2 proposes candidates in linear time, and Python judges those few."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache
from typing import Any

import re2

Re2Match = Any  # re2 has no types.


class Confidence(Enum):
    CERTAIN = auto()
    LIKELY = auto()
    POSSIBLE = auto()


@dataclass(frozen=True, slots=True)
class Secret:
    kind: str
    confidence: Confidence
    start: int
    end: int
    value: str
    host: str | None = None
    """The server that a password is for, where the text names it."""


Judge = Callable[[Re2Match], Secret | None]


def secrets_matching(pattern: str, judge: Judge, data: bytes) -> Iterator[Secret]:
    position = 0
    while match := _compiled(pattern).search(data, position):
        if secret := judge(match):
            yield secret
            position = match.end()
        else:
            # What was turned down may end with the start of another candidate, as in `key = env.API_KEY ?? "..."`.
            position = max(match.start() + 3, match.end() - 100)


def secret_at(match: Re2Match, group: int, kind: str, confidence: Confidence, host: str | None = None) -> Secret:
    return Secret(kind, confidence, match.start(group), match.end(group), match[group].decode("latin-1"), host)


@cache
def _compiled(pattern: str) -> Any:
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1
    options.log_errors = False
    return re2.compile(pattern.encode(), options)
