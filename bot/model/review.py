"""A reviewer's guide to a change: the few places to read first."""

from dataclasses import dataclass

from bot.model.findings import NO_LINE, Finding


@dataclass(frozen=True, slots=True)
class Spot:
    """One place that deserves a reviewer's attention."""

    path: str
    reasons: tuple[str, ...] = ()
    """Clauses that follow the file's name, such as "is sensitive". Names in them stand between backticks."""
    line: int = NO_LINE
    finding: Finding | None = None
    """A finding speaks for itself, so it comes without reasons."""
    similar: tuple[str, ...] = ()
    """The paths of the other files, or other findings, that this one stands for."""
