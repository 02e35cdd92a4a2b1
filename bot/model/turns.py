"""Who a pull request is waiting for."""

from dataclasses import dataclass
from enum import StrEnum


class Party(StrEnum):
    AUTHOR = "author"
    REVIEWER = "reviewer"
    CI = "ci"
    MERGER = "merger"
    """Every gate passes, and someone with write access has to merge it."""
    ADMIN = "admin"
    MORPH = "morph"
    """morph goes on by itself, once GitHub lets it."""
    NOBODY = "nobody"


@dataclass(frozen=True, slots=True)
class Turn:
    party: Party = Party.NOBODY
    logins: tuple[str, ...] = ()
    """The people and teams who can act. Empty means anyone of that party."""
    asked: tuple[str, ...] = ()
    """The people and teams whose review has been requested."""
    action: str = ""
    """What they must do, as a whole sentence."""
