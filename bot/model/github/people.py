"""People, what they may do, and how far they are trusted."""

from dataclasses import dataclass
from enum import StrEnum


@dataclass(frozen=True, slots=True)
class Person:
    id: int
    login: str
    """As REST spells it: a bot's ends in `[bot]`."""

    @property
    def is_bot(self) -> bool:
        return self.login.endswith("[bot]")


GHOST = Person(0, "ghost")
"""Stands in for a deleted account."""


class Access(StrEnum):
    ADMIN = "admin"
    WRITE = "write"
    READ = "read"
    UNKNOWN = "unknown"
    """GitHub would not say. That is neither a yes nor a no."""

    @property
    def writes(self) -> bool:
        return self in (Access.ADMIN, Access.WRITE)


class Level(StrEnum):
    LOW = "low"
    MEDIUM = "medium"
    HIGH = "high"
    MAXIMUM = "maximum"

    @property
    def rank(self) -> int:
        return list(Level).index(self)
