"""What people tell morph in comments."""

from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction

from bot.model.gates import Gate
from bot.model.specs.workflows import Workflow


class Verb(StrEnum):
    APPROVE = "approve"
    REJECT = "reject"
    REVOKE = "revoke"
    HOLD = "hold"
    UNHOLD = "unhold"
    ABORT = "abort"
    RESUME = "resume"
    SCORE = "score"
    WAIVE = "waive"
    WORKFLOW = "workflow"
    MERGE = "merge"
    IMPLEMENT = "implement"
    REGRESSED = "regressed"
    OVERRIDE = "override"
    RECHECK = "recheck"
    HELP = "help"


@dataclass(frozen=True, slots=True)
class Command:
    verb: Verb
    gate: Gate | None = None
    sha: str | None = None
    reason: str = ""
    score: Fraction | None = None
    finding: str | None = None
    workflow: Workflow | None = None
