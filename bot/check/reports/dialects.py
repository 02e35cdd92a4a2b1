"""What the elements of JUnit XML and TRX mean. Cases are counted; headers are believed only about bad news."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Literal

from bot.formats.secrets.masking import masked
from bot.model.errors import FileError
from bot.model.evidence.reports import SHOWN_FAILURES, CaseCounts, FailedCase
from bot.model.regex import regex
from bot.model.specs.tracing import CaseResults
from bot.specs.cases import CaseMatcher

Attributes = dict[str, str]

_KEPT_TEXT = 4_000
_COLOUR = regex(r"(?: |#x1B)\[[0-9;]{1,12}m")


def shown(text: str) -> str:
    """Returns a message from a report, safe to show.

    A tool's own words, which may quote a credential. They are masked before they are cut.
    """
    return masked(text[: 2 * _KEPT_TEXT])[:_KEPT_TEXT].strip()


class Outcome(IntEnum):
    """Of several for one case, the highest counts."""

    PASSED = 0
    SKIPPED = 1
    FAILED = 2


@dataclass(slots=True)
class _Case:
    name: str
    outcome: Outcome
    message: str = ""
    rows: frozenset[Outcome] = frozenset()
    """The outcomes inside a data-driven test."""
    identity: str = ""
    """What the attempts at one test have in common. Empty where equal names do not mean the same test."""
    cited_as: Sequence[str] = ()
    """The keys of the citations that this case answers for."""


_RESULTS: dict[Outcome, Literal["passed", "failed", "skipped"]] = {
    Outcome.SKIPPED: "skipped",
    Outcome.PASSED: "passed",
    Outcome.FAILED: "failed",
}


def merged_results(results: Iterable[CaseResults]) -> CaseResults:
    """Merges the results that several reports give for each test.

    A test with several cases has failed if any failed, and otherwise has passed if any passed.
    """
    pairs = [pair for result in results for pair in result.items()]
    return dict(sorted(pairs, key=lambda pair: ("skipped", "passed", "failed").index(pair[1])))


class Dialect(ABC):
    def __init__(self, matcher: CaseMatcher) -> None:
        self._matcher = matcher
        self._cited: set[tuple[str, Outcome]] = set()
        self._totals: Counter[Outcome] = Counter()
        self._failures: list[FailedCase] = []
        self._open: list[_Case] = []
        self._listener: _Case | None = None

    @abstractmethod
    def start(self, tag: str, attributes: Attributes) -> None: ...

    @abstractmethod
    def end(self, tag: str) -> None: ...

    @abstractmethod
    def _problem(self) -> str | None: ...

    def text(self, text: str) -> None:
        if self._listener and len(self._listener.message) < 2 * _KEPT_TEXT:
            self._listener.message += text

    def counts(self, name: str) -> CaseCounts:
        problem = self._problem()
        return CaseCounts(
            passed=self._totals[Outcome.PASSED],
            failed=self._totals[Outcome.FAILED],
            skipped=self._totals[Outcome.SKIPPED],
            failures=tuple(self._failures),
            problems=(str(FileError(name, None, problem)),) if problem else (),
            cited=merged_results({key: _RESULTS[outcome]} for key, outcome in sorted(self._cited)),
        )

    def _count(self, case: _Case) -> None:
        self._totals[case.outcome] += 1
        for key in case.cited_as:
            self._cited.add((key, case.outcome))
        if case.outcome is Outcome.FAILED and len(self._failures) < SHOWN_FAILURES:
            self._failures.append(FailedCase(shown(case.name) or "(unnamed)", shown(_COLOUR.sub("", case.message))))


_JUNIT_STATUSES = {
    **dict.fromkeys(("disabled", "notrun", "skipped", "skip", "pending", "ignored", "untested"), Outcome.SKIPPED),
    **dict.fromkeys(("fail", "failed", "failure", "error"), Outcome.FAILED),
}


_NEVER_LIST_ATTEMPTS = ("jest tests", "vitest tests", "mocha tests")
"""These runners write one case for a retried test, and let several tests have one name."""
_NUMBERED_ROW = regex(r"\[\d+\]|repetition \d+ of")
"""Gradle names the rows of all of a class's parameterized tests like this, without the method's name."""


@dataclass(slots=True)
class _Suite:
    header: Attributes
    cases_before: int
    attempts: dict[str, list[_Case]] = field(default_factory=dict)


class JUnit(Dialect):
    """A retried test is written once for each attempt. It counts once, by its last attempt."""

    def __init__(self, matcher: CaseMatcher) -> None:
        super().__init__(matcher)
        self._suites: list[_Suite] = []
        self._cases = 0
        self._unlisted_failures = False
        self._producer = ""

    def start(self, tag: str, attributes: Attributes) -> None:
        if tag == "testcase":
            outcome = _JUNIT_STATUSES.get(attributes.get("status", "").lower(), Outcome.PASSED)
            names = attributes.get("classname", ""), attributes.get("name", ""), attributes.get("file", "")
            cited_as = self._matcher.keys_of(*names) or ()
            self._open.append(
                _Case(_case_name(attributes), outcome, identity=self._identity(*names), cited_as=cited_as)
            )
        elif tag in ("testsuite", "testsuites"):
            self._suites.append(_Suite(attributes, self._cases))
            self._producer = self._producer or attributes.get("name", "").lower()
        elif tag in ("failure", "error") and not self._open:
            self._note(_Case(self._suites[-1].header.get("name", ""), Outcome.FAILED, attributes.get("message", "")))
        elif tag in ("failure", "error") or (tag == "skipped" and self._open):
            self._result(self._open[-1], tag, attributes.get("message", ""))

    def _identity(self, classname: str, name: str, file: str) -> str:
        if not name or self._producer in _NEVER_LIST_ATTEMPTS or _NUMBERED_ROW.match(name):
            return ""
        return f"{file}\0{classname}\0{name}"

    def _result(self, case: _Case, tag: str, message: str) -> None:
        # CTest fails a test whose program was not built, but writes it as skipped.
        if tag == "skipped" and message != "Unable to find executable":
            case.outcome = max(case.outcome, Outcome.SKIPPED)
            return
        case.outcome = Outcome.FAILED
        if not case.message:
            # Go's and mocha's reporters put one stock word in the attribute and the reason in the text.
            case.message = message if " " in message else f"{message}\n"
            self._listener = None if " " in message else case

    def end(self, tag: str) -> None:
        self._listener = None
        if tag == "testcase":
            self._note(self._open.pop())
        elif tag in ("testsuite", "testsuites"):
            suite = self._suites.pop()
            self._count_attempts(suite)
            if self._cases == suite.cases_before and _claims(suite.header, "failures", "errors"):
                self._unlisted_failures = True

    def _note(self, case: _Case) -> None:
        self._cases += 1
        if case.identity:
            self._suites[-1].attempts.setdefault(case.identity, []).append(case)
        else:
            self._count(case)

    def _count_attempts(self, suite: _Suite) -> None:
        # pytest writes a failed attempt as if it had passed.
        is_pytest = self._producer in ("pytest", "pytest tests")
        for cases in suite.attempts.values():
            if len(cases) > 1 and (is_pytest or any(case.outcome is Outcome.FAILED for case in cases)):
                self._count(_last_attempt(cases, is_pytest))
            else:
                # Nothing failed, so nothing was retried: these tests only share a name.
                for case in cases:
                    self._count(case)

    def _problem(self) -> str | None:
        if self._unlisted_failures:
            return "A suite is empty, yet its header claims failures. Look in the job's log for why it did not run."
        return None


def _last_attempt(cases: Sequence[_Case], is_pytest: bool) -> _Case:
    if is_pytest:
        # After a test's failure, pytest lists an error in its teardown, which says less.
        return next((case for case in cases if case.outcome is Outcome.FAILED), cases[-1])
    return [case for case in cases if case.outcome is not Outcome.SKIPPED][-1]


def _case_name(attributes: Attributes) -> str:
    group, name = attributes.get("classname", "").strip(), attributes.get("name", "").strip()
    return name if name.startswith(group) else f"{group}.{name}".rstrip(".")


def _claims(header: Attributes, *counters: str) -> bool:
    return any(header.get(counter, "").strip("0. ") for counter in counters)


_TRX_RESULTS = ("UnitTestResult", "TestResultAggregation", "WebTestResult", "GenericTestResult", "TestResult")
_TRX_OUTCOMES = {
    **dict.fromkeys(("Passed", "Warning"), Outcome.PASSED),
    **dict.fromkeys(("NotExecuted", "Inconclusive"), Outcome.SKIPPED),
}


class Trx(Dialect):
    def __init__(self, matcher: CaseMatcher) -> None:
        super().__init__(matcher)
        self._run = _Case("", Outcome.PASSED)
        self._aborted = False

    def start(self, tag: str, attributes: Attributes) -> None:
        outcome = attributes.get("outcome", "")
        if tag in _TRX_RESULTS:
            name = attributes.get("testName", "")
            cited_as = self._matcher.keys_of("", name)
            self._open.append(_Case(name, _TRX_OUTCOMES.get(outcome, Outcome.FAILED), cited_as=cited_as))
        elif tag == "Message" and self._open:
            self._listener = self._open[-1]
        elif tag == "ResultSummary":
            self._aborted |= outcome in ("Aborted", "Timeout", "PassedButRunAborted", "Disconnected", "InProgress")
            self._run.outcome = Outcome.FAILED if outcome in ("Failed", "Error") else Outcome.PASSED
        elif tag == "RunInfo":
            self._run.message, self._listener = "", self._run

    def end(self, tag: str) -> None:
        self._listener = None
        if tag == "RunInfo":
            self._aborted |= "test run was aborted" in self._run.message
        elif tag in _TRX_RESULTS:
            case = self._open.pop()
            # A data-driven test's rows are the cases; the test itself counts only if it alone failed.
            if not case.rows or (case.outcome is Outcome.FAILED and Outcome.FAILED not in case.rows):
                self._count(case)
            if self._open:
                self._open[-1].rows |= case.rows | {case.outcome}

    def _problem(self) -> str | None:
        if self._aborted or (self._run.outcome is Outcome.FAILED and not self._totals[Outcome.FAILED]):
            return "The run was cut off or failed outside its tests. Look in the job's log for a crash or a timeout."
        return None


DIALECTS: dict[str, Callable[[CaseMatcher], Dialect]] = {"testsuites": JUnit, "testsuite": JUnit, "TestRun": Trx}
"""By the root element's name."""
