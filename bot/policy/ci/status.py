"""Where CI stands on a pull request's head."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from enum import Enum, auto

from bot.policy.ci.results import CheckResult


class Absence(Enum):
    """Why an expected check has not started, as far as morph can tell."""

    SOON = auto()
    """Its result is on its way: the head is new, or it is still running on an earlier one."""
    OVERDUE = auto()
    GIVEN_UP = auto()
    """morph only guessed from history that it would come, and has waited long enough."""
    CONFLICT = auto()
    """GitHub runs no `pull_request` workflow while there is a conflict."""
    FAILED_EARLIER = auto()
    """It failed on an earlier head, and its `paths` have left out each push since."""
    NEW_BASE = auto()
    """The pull request got another base branch after its last push, which starts no workflow by default."""
    SKIP_CI = auto()
    """The commit's message says `[skip ci]`."""


@dataclass(frozen=True, slots=True)
class MissingCheck:
    name: str
    absence: Absence
    path: str | None = None
    """The workflow's file. A check that another service posts has none."""


@dataclass(frozen=True, slots=True)
class CiStatus:
    """Optional checks are left out."""

    results: tuple[CheckResult, ...] = ()
    missing: tuple[MissingCheck, ...] = ()
    page: str = ""
    """The pull request's list of checks."""

    @property
    def names(self) -> list[str]:
        """Every name that `/morph waive` takes for a check."""
        of_results = [name for result in self.results for name in result.names]
        return [*of_results, *(check.name for check in self.missing)]

    def without(self, waived: Collection[str]) -> "CiStatus":
        """Returns the status without the checks that have one of these names, which are in lower case."""
        results = [result for result in self.results if not any(name.lower() in waived for name in result.names)]
        missing = [check for check in self.missing if check.name.lower() not in waived]
        return replace(self, results=tuple(results), missing=tuple(missing))
