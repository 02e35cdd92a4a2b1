"""A recorded `morph run`. A field may be added, with a default; none may change its meaning.

What an agent did not report is None, never zero.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum


class Thread(StrEnum):
    BASE = "base"
    PARALLEL = "parallel"
    FUSION = "fusion"
    LONG_RUNNING = "long-running"
    ZERO_TOUCH = "zero-touch"


class Strategy(StrEnum):
    """How a fusion thread picks among its candidates."""

    BEST_OF_N = "best-of-n"
    CONSENSUS = "consensus"
    MANUAL_SELECT = "manual-select"


class RunStatus(StrEnum):
    RUNNING = "running"
    WAITING = "waiting"
    """For a person's approval or choice, or for tasks that no agent may do."""
    COMPLETED = "completed"
    FAILED = "failed"
    INTERRUPTED = "interrupted"
    """By Ctrl-C or `morph thread kill`, or its process died."""


class Role(StrEnum):
    DESIGNER = "designer"
    IMPLEMENTER = "implementer"
    REVIEWER = "reviewer"
    OWNER = "owner"


class TurnOutcome(StrEnum):
    """How an agent's turn ended."""

    DONE = "done"
    CRASHED = "crashed"
    TIMED_OUT = "timed-out"
    UNREADABLE = "unreadable"
    """It gave no score or decision."""
    NO_CHANGE = "no-change"
    OUT_OF_BOUNDS = "out-of-bounds"
    """It changed what its role may not, such as the spec or morph's configuration."""
    REJECTED = "rejected"
    """Its work did not pass the validators."""
    CONFLICT = "conflict"
    """git could not merge its work with the others'."""


@dataclass(frozen=True, slots=True)
class Usage:
    input_tokens: int | None = None
    """Cached ones included."""
    output_tokens: int | None = None
    cost: float | None = None
    """In US dollars."""
    tools: Mapping[str, int] | None = None
    """Calls by tool name. An MCP tool is named `mcp__<server>__<tool>`, whichever agent called it."""

    @property
    def tokens(self) -> int | None:
        known = [count for count in (self.input_tokens, self.output_tokens) if count is not None]
        return sum(known) if known else None


@dataclass(frozen=True, slots=True)
class AgentTurn:
    """One start of an agent's program."""

    role: Role
    agent: str
    started: datetime
    ended: datetime
    outcome: TurnOutcome
    squad: str | None = None
    tasks: tuple[str, ...] = ()
    usage: Usage = field(default_factory=Usage)
    detail: str = ""
    """Why it did not end well, or a reviewer's score, or the owner's word."""
    log: str = ""
    """The name of its log in the run's folder."""
    report: str = ""
    """What the agent said of a task that only checks, or that it could not do."""

    @property
    def seconds(self) -> float:
        return (self.ended - self.started).total_seconds()


@dataclass(frozen=True, slots=True)
class Checkpoint:
    """A validation of some tasks' work."""

    at: datetime
    tasks: tuple[str, ...]
    passed: bool
    retry: int = 0
    """0 at the first try."""
    rules: Mapping[str, int] = field(default_factory=dict)
    """How often each rule fired."""
    reason: str = ""


@dataclass(frozen=True, slots=True)
class Intervention:
    """A point at which a person was asked, or stepped in."""

    at: datetime
    reason: str


@dataclass(frozen=True, slots=True)
class Bundle:
    """What a passed checkpoint hands to the next agent, or to a resumed run."""

    at: datetime
    commit: str
    done: tuple[str, ...]
    """The tasks of this checkpoint."""
    next: tuple[str, ...] = ()
    artifacts: tuple[str, ...] = ()
    """The files that those tasks wrote."""
    decisions: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Candidate:
    """One of a fusion thread's alternatives. Each measure runs from 0 to 1."""

    name: str
    agent: str
    branch: str | None
    """Where its work is kept. None if it left none that may be kept."""
    checkpoint: float
    quality: float
    completeness: float
    chosen: bool = False

    @property
    def score(self) -> float:
        return round(0.4 * self.checkpoint + 0.3 * self.quality + 0.3 * self.completeness, 6)


@dataclass(frozen=True, slots=True)
class LeftTask:
    """An open task that the run leaves to a person."""

    id: str
    description: str
    reason: str
    failed: bool = False
    """An agent should have been able to finish it, so the run has failed."""


@dataclass(frozen=True, slots=True)
class Run:
    id: str
    feature: str
    thread: Thread
    status: RunStatus
    started: datetime
    updated: datetime
    """The last time that anything was recorded: the end, unless it is running."""
    branch: str = ""
    commit: str = ""
    """The branch's tip."""
    workers: int = 1
    total: int = 0
    done: int = 0
    """Of the feature's `total` tasks, whichever run did them."""
    iterations: int = 0
    reason: str = ""
    """Why it has this status, and what comes next."""
    turns: tuple[AgentTurn, ...] = ()
    checkpoints: tuple[Checkpoint, ...] = ()
    interventions: tuple[Intervention, ...] = ()
    bundles: tuple[Bundle, ...] = ()
    candidates: tuple[Candidate, ...] = ()
    left: tuple[LeftTask, ...] = ()

    @property
    def seconds(self) -> float:
        return (self.updated - self.started).total_seconds()

    @property
    def busy_seconds(self) -> float:
        return sum(turn.seconds for turn in self.turns)
