"""Runs the test command in the copies, within the time budget."""

import logging
import re
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Executor, wait
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from queue import SimpleQueue
from typing import Protocol, TypeVar

from bot.check.reports import count_files
from bot.check.reports.local_files import stamped_reports
from bot.model.regex import regex
from bot.prove.project_copy import Overrides, ProjectCopy

log = logging.getLogger(__name__)
Job = TypeVar("Job")
Answer = TypeVar("Answer")

_KEPT_CHARACTERS = 100_000
_HANG_FACTOR = 3
_HANG_MARGIN_SECONDS = 10
_COVERAGE_TOO_LOW = regex(
    r"Coverage failure: total of|Required test coverage of \S+ not reached|coverage threshold for \w+ \(\S+\) not met"
    r"|Coverage for \w+ \(\S+\) does not meet|Coverage checks have not been met|coverage is below the specified"
)
_A_TEST_FAILED = regex(r"\b[1-9]\d* (?:failed|failing|errors?)\b|^(?:not ok|FAILED|Failed!)", re.MULTILINE)
_COLOUR = regex(r"\x1b\[[0-9;]*m")


class EndedProcess(Protocol):
    @property
    def status(self) -> int: ...
    @property
    def output(self) -> str: ...
    @property
    def complaints(self) -> str: ...
    @property
    def timed_out(self) -> bool: ...


class Launcher(Protocol):
    """Starts commands without GitHub's tokens, and ends whatever they leave running."""

    def run(
        self, command: str, folder: Path, text: str, variables: Mapping[str, str], seconds: float
    ) -> EndedProcess: ...

    def pool(self, workers: int) -> AbstractContextManager[Executor]: ...


class OutOfTime(Exception):
    """The time budget is spent."""


@dataclass
class SuiteRunner:
    launcher: Launcher
    command: str
    copies: Sequence[ProjectCopy]
    changed: Sequence[str]
    deadline: float
    """On the monotonic clock."""
    reports: Sequence[str] = ()
    """Where the command writes test reports. A failure in them counts, whatever its exit status."""
    usual_seconds: float = 0
    """The longest that the tests have taken to pass. Zero until they have."""
    last_failure: str = ""

    def passes(self, copy: ProjectCopy, overrides: Overrides, *, may_hang: bool = False) -> bool:
        """Returns whether the tests pass with these files. With `may_hang`, taking far too long is a failure."""
        copy.apply(overrides)
        started = time.monotonic()
        seconds_left = self.deadline - started
        limit = seconds_left
        if may_hang:
            # Broken code leaves time for one last run of the unbroken code.
            seconds_left -= 1.5 * self.usual_seconds
            limit = min(seconds_left, _HANG_FACTOR * self.usual_seconds + _HANG_MARGIN_SECONDS)
        if seconds_left <= 0:
            raise OutOfTime

        stale_reports = stamped_reports(copy.folder, self.reports)
        ended = self.launcher.run(copy.relocated(self.command), copy.folder, "", copy.variables(self.changed), limit)
        seconds = time.monotonic() - started
        output = _end_of_output(ended)
        log.debug("The tests exited with %d after %.1f seconds: %s", ended.status, seconds, output[-300:])
        if ended.timed_out and limit == seconds_left:
            raise OutOfTime

        fresh_reports = [path for path, _ in stamped_reports(copy.folder, self.reports) - stale_reports]
        command_failed = ended.status != 0 and not _only_coverage_fell(output)
        if count_files(fresh_reports).failed or command_failed:
            self.last_failure = output
            return False
        self.usual_seconds = max(self.usual_seconds, seconds)
        return True

    def side_by_side(self, work: Callable[[ProjectCopy, Job], Answer], jobs: Sequence[Job]) -> list[Answer]:
        """Does each job in a copy that is free."""
        free: SimpleQueue[ProjectCopy] = SimpleQueue()
        for copy in self.copies:
            free.put(copy)

        def in_a_copy(job: Job) -> Answer:
            copy = free.get()
            try:
                return work(copy, job)
            finally:
                free.put(copy)

        with self.launcher.pool(len(self.copies)) as pool:
            return list(pool.map(in_a_copy, jobs))

    def passes_everywhere(self, overrides: Overrides) -> list[bool]:
        """Runs the tests in all the copies at once."""
        with self.launcher.pool(len(self.copies)) as pool:
            runs = [pool.submit(self.passes, copy, overrides) for copy in self.copies]
            # Raised inside the pool, running out of time would stop the launcher for good.
            wait(runs)
        return [run.result() for run in runs]


def _end_of_output(ended: EndedProcess) -> str:
    text = f"{ended.output[-_KEPT_CHARACTERS:]}\n{ended.complaints[-_KEPT_CHARACTERS:]}"
    return _COLOUR.sub("", text).strip()


def _only_coverage_fell(output: str) -> bool:
    """Skipping a function's body lowers coverage. A threshold that trips on that is no test of the function."""
    return bool(_COVERAGE_TOO_LOW.search(output)) and not _A_TEST_FAILED.search(output)
