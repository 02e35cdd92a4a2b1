"""How far an author is trusted, and why."""

from dataclasses import dataclass
from datetime import datetime
from fractions import Fraction

from bot.model.gates import Gate
from bot.model.github.people import Level, Person

_APPROVED_AT = {
    Level.LOW: (),
    Level.MEDIUM: (Gate.DESIGN,),
    Level.HIGH: (Gate.DESIGN, Gate.TASKS),
    Level.MAXIMUM: (Gate.DESIGN, Gate.TASKS, Gate.MERGE),
}


def gates_approved_at(level: Level) -> tuple[Gate, ...]:
    """Returns the gates that can approve themselves for an author at this level."""
    return _APPROVED_AT[level]


@dataclass(frozen=True, slots=True)
class PullScore:
    """One pull request behind the figure."""

    pull: int
    at: datetime
    score: Fraction
    merged: bool
    is_evidence: bool
    reverted: bool


@dataclass(frozen=True, slots=True)
class Trust:
    person: Person
    level: Level
    rate: Fraction | None = None
    evidence: int = 0
    probation: int = 0
    """Clean merges still owed after a revert."""
    by_hand: bool = False
    next_step: str = ""
    """What the next level needs."""
    outcomes: tuple[PullScore, ...] = ()
    approved_designs: int = 0
    """How many of the merged pull requests had a design that a person approved."""

    @property
    def has_shown_designs(self) -> bool:
        """Whether this trust reaches to designs and tasks. Trust that was earned with code alone does not."""
        return self.by_hand or self.approved_designs > 0
