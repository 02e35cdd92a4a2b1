"""How much ceremony a change needs."""

from dataclasses import dataclass
from enum import StrEnum


class Workflow(StrEnum):
    FAST_TRACK = "fast-track"
    STANDARD = "standard"
    FULL_MORPH = "full-morph"
    FUSION = "fusion"
    LONG_RUNNING = "long-running"
    ZERO_TOUCH = "zero-touch"


@dataclass(frozen=True, slots=True)
class Size:
    """Source files and their changed lines. Lock, generated, vendored, test and doc files do not count."""

    files: int = 0
    lines: int = 0


@dataclass(frozen=True, slots=True)
class Detection:
    workflow: Workflow
    confidence: float
    reasons: tuple[str, ...]
