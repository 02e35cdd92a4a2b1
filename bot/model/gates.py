"""Gates and their results."""

from dataclasses import dataclass
from enum import StrEnum

from bot.model.turns import Party


class Gate(StrEnum):
    """The gates, in the order in which they are evaluated and shown."""

    CHECKPOINT = "checkpoint"
    DESIGN = "design"
    TASKS = "tasks"
    CI = "ci"
    TESTS = "tests"
    CONSENSUS = "consensus"
    MERGE = "merge"

    @property
    def heading(self) -> str:
        """The name as it starts a sentence."""
        return "CI" if self is Gate.CI else self.capitalize()


APPROVABLE = (Gate.DESIGN, Gate.TASKS, Gate.MERGE)


class State(StrEnum):
    SUCCESS = "success"
    PENDING = "pending"
    FAILURE = "failure"
    SKIPPED = "skipped"


@dataclass(frozen=True, slots=True)
class Link:
    """A page that a reason names, such as a failed check. Others may have chosen both the text and the address."""

    text: str
    url: str


@dataclass(frozen=True, slots=True)
class GateResult:
    state: State
    reason: str
    way_out: str = ""
    """Who can do what to get past a gate that waits or fails."""
    approver: str | None = None
    automatic: bool = False
    """Approved by trust, with no person asked."""
    difference: str | None = None
    """Where to see what changed since an approval that has lapsed."""
    party: Party = Party.NOBODY
    """Who must take the way out."""
    logins: tuple[str, ...] = ()
    """The people and teams who can take it. Empty means anyone of that party."""
    links: tuple[Link, ...] = ()

    @property
    def passes(self) -> bool:
        return self.state in (State.SUCCESS, State.SKIPPED)
