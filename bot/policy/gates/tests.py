"""The `tests` gate: enough of the tests in CI's reports pass, in each artifact and in all together."""

from dataclasses import replace
from fractions import Fraction
from math import ceil

from bot.config.settings import Settings
from bot.model.evidence.reports import ArtifactCounts, CaseCounts
from bot.model.gates import GateResult, State
from bot.model.turns import Party
from bot.model.wording import percent
from bot.policy.gates.coverage import coverage_shortfall
from bot.policy.gates.inputs import GateInputs

_OR_OVERRIDE = "or an admin comments `/morph override REASON`"


def evaluate(inputs: GateInputs) -> GateResult:
    result = _of_tests(inputs)
    threshold = inputs.settings.coverage.threshold
    if not result.passes or not threshold or inputs.scope.only_documents:
        return result
    if inputs.reports.waiting and inputs.settings.coverage.artifacts:
        return waiting_for_reports(inputs.reports.waiting)
    if shortfall := coverage_shortfall(inputs.reports.coverage, threshold):
        return replace(shortfall, party=Party.AUTHOR)
    return result


def _of_tests(inputs: GateInputs) -> GateResult:
    reports = inputs.reports
    if not reports.tests and not inputs.settings.tests.artifacts:
        return GateResult(State.SKIPPED, "No test reports are configured")
    if inputs.scope.only_documents:
        return GateResult(State.SKIPPED, "Only documents change")
    if reports.tests:
        return tests_result(reports.tests, inputs.settings)
    if reports.tests_left_out:
        return GateResult(State.SKIPPED, "The jobs that report tests do not run on this change")
    return waiting_for_reports(reports.waiting or "No reports were given")


def waiting_for_reports(reason: str) -> GateResult:
    way_out = "Wait for CI. If it is not going to run, an admin comments `/morph override REASON`."
    return GateResult(State.PENDING, reason, way_out, party=Party.CI)


def tests_result(counts: CaseCounts, settings: Settings) -> GateResult:
    if counts.problems or pass_rate(counts, settings) is None:
        problem = counts.problems[0] if counts.problems else "No test ran"
        way_out = f"The author runs CI again so that it reports its tests, {_OR_OVERRIDE}."
        return GateResult(State.FAILURE, problem, way_out, party=Party.AUTHOR)
    if shortfall := _shortfall(counts, settings):
        return _failure(shortfall)
    # A small suite that fails must not hide behind a large one that passes.
    for artifact in counts.artifacts:
        if shortfall := _shortfall(artifact, settings):
            return _failure(f"In `{artifact.name}`, {shortfall}")
    return GateResult(State.SUCCESS, _in_words(counts, settings))


def pass_rate(counts: CaseCounts | ArtifactCounts, settings: Settings) -> Fraction | None:
    """Returns None when no test ran."""
    if not counts.passed and not counts.failed:
        return None
    return Fraction(counts.passed, _cases_that_count(counts, settings))


def _cases_that_count(counts: CaseCounts | ArtifactCounts, settings: Settings) -> int:
    if settings.tests.count_skipped:
        return counts.passed + counts.failed + counts.skipped
    return counts.passed + counts.failed


def _shortfall(counts: CaseCounts | ArtifactCounts, settings: Settings) -> str | None:
    """Says how far the pass rate is below the threshold, if it is."""
    rate = pass_rate(counts, settings)
    threshold = settings.thresholds.pass_rate
    if rate is None or rate >= threshold:
        return None
    missing = ceil(threshold * _cases_that_count(counts, settings)) - counts.passed
    return f"{_in_words(counts, settings)}; {percent(threshold - rate, up=True)} short, so {missing:,} more must pass"


def _in_words(counts: CaseCounts | ArtifactCounts, settings: Settings) -> str:
    total = _cases_that_count(counts, settings)
    rate = percent(Fraction(counts.passed, total))
    words = f"{counts.passed:,} of {total:,} passed ({rate}; {percent(settings.thresholds.pass_rate)} needed)"
    if counts.skipped:
        words += f", {counts.skipped:,} skipped"
    return words


def _failure(reason: str) -> GateResult:
    return GateResult(State.FAILURE, reason, f"The author fixes the failing tests, {_OR_OVERRIDE}.", party=Party.AUTHOR)
