"""What ties a requirement to its tasks, its code and its tests."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from bot.model.specs.features import Feature, Task

if TYPE_CHECKING:
    from bot.model.specs.requirements import Requirement

CaseResults = Mapping[str, Literal["passed", "failed", "skipped"]]
"""The results of citing tests on one head, by `Citation.key`."""


@dataclass(frozen=True, slots=True)
class Citation:
    """A line of code or of a test that names a requirement."""

    path: str
    line: int
    id: str
    """The requirement's id, as the spec spells it."""
    is_test: bool = False
    case: str = ""
    """The name of the test or group that the line belongs to. Empty if the line speaks for its whole file."""
    basis: str = ""
    """How morph knows which feature is meant."""

    @property
    def key(self) -> str:
        return f"{self.path}::{self.case}"


@dataclass(frozen=True, slots=True)
class TracedRequirement:
    requirement: "Requirement"
    tasks: tuple[Task, ...] = ()
    files: tuple[str, ...] = ()
    """The files that its tasks name."""
    citations: tuple[Citation, ...] = ()
    uncertain: tuple[Citation, ...] = ()
    """Citations of its id for which morph cannot tell the feature."""

    @property
    def tests(self) -> tuple[Citation, ...]:
        return tuple(citation for citation in self.citations if citation.is_test)


@dataclass(frozen=True, slots=True)
class DeliveredTask:
    feature: str
    task: Task
    requirements: tuple["Requirement", ...] = ()
    files: tuple[str, ...] = ()
    """The changed files that the task names. Failing those, the ones that cite its requirements."""
    tests: tuple[Citation, ...] = ()


@dataclass(frozen=True, slots=True)
class Delivery:
    """What a pull request delivers."""

    tasks: tuple[DeliveredTask, ...] = ()
    """The tasks that it ticks."""
    unexplained: tuple[str, ...] = ()
    """The changed source files that none of those tasks explains. Empty when it ticks no task."""
    completed: tuple[TracedRequirement, ...] = ()
    """The requirements whose last open task it ticks."""

    @property
    def tests(self) -> tuple[Citation, ...]:
        """The citing tests whose results are wanted from the test reports."""
        of_tasks = [test for delivered in self.tasks for test in delivered.tests]
        of_requirements = [test for traced in self.completed for test in traced.tests]
        return tuple(dict.fromkeys([*of_tasks, *of_requirements]))


@dataclass(frozen=True, slots=True)
class FeatureTrace:
    feature: Feature
    requirements: tuple[TracedRequirement, ...]
