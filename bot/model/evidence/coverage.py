"""Which of a change's lines the tests ran."""

from dataclasses import dataclass
from fractions import Fraction

STORED_FILES = 50
STORED_RANGES = 20


@dataclass(frozen=True, slots=True)
class FileCoverage:
    """The executable lines that a change adds to one source file."""

    path: str
    covered: int = 0
    missed: int = 0
    missed_ranges: tuple[tuple[int, int], ...] = ()
    """The first and last line of each stretch that did not run, up to `STORED_RANGES` of them."""


@dataclass(frozen=True, slots=True)
class ChangeCoverage:
    """The executable source lines that a change adds. The totals are exact, even where the lists are cut."""

    covered: int = 0
    missed: int = 0
    files: tuple[FileCoverage, ...] = ()
    """Up to `STORED_FILES` files, those with the most missed lines first."""
    unmeasured: tuple[str, ...] = ()
    """Changed source files that no report mentions, up to `STORED_FILES` of them."""
    never_loaded: tuple[str, ...] = ()
    """Those of them with a changed function, in a folder whose other files are measured. No test has loaded them."""
    problems: tuple[str, ...] = ()
    """Reports that are missing, cut off or match no file."""

    @property
    def share(self) -> Fraction | None:
        """The share of the lines that ran. None when a report has a problem, or no executable line changed."""
        lines = self.covered + self.missed
        if self.problems or not lines:
            return None
        return Fraction(self.covered, lines)
