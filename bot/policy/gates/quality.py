"""The gates that measure: checkpoint, tests and consensus."""

from collections.abc import Sequence
from fractions import Fraction
from math import ceil

from bot.config.settings import Settings
from bot.model.findings import Finding
from bot.model.gates import GateResult, State
from bot.model.reports import CaseCounts
from bot.model.wording import counted, decimal, listed, percent
from bot.policy.loop import cases_that_count, consensus_of, pass_rate

_OVERRIDE = "or an admin comments `/morph override REASON`"


def checkpoint_gate(findings: Sequence[Finding]) -> GateResult:
    errors = [finding for finding in findings if finding.is_error]
    if errors:
        it = "it" if len(errors) == 1 else "them"
        way_out = f"The author fixes {it}, or an approver comments `/morph waive {errors[0].id} REASON`."
        rules = listed((f"`{rule}`" for rule in dict.fromkeys(error.rule for error in errors)), most=3)
        return GateResult(State.FAILURE, f"{counted(len(errors), 'error')} ({rules})", way_out)
    return GateResult(State.SUCCESS, f"No errors, {counted(len(findings), 'warning')}" if findings else "No findings")


def tests_gate(counts: CaseCounts, settings: Settings) -> GateResult:
    rate, threshold = pass_rate(counts, settings), settings.thresholds.pass_rate
    if counts.problems or rate is None:
        problem = counts.problems[0] if counts.problems else "No test ran"
        return GateResult(
            State.FAILURE, problem, f"The author runs CI again so that it reports its tests, {_OVERRIDE}."
        )
    counted_cases = cases_that_count(counts, settings)
    summary = f"{counts.passed:,} of {counted_cases:,} passed ({percent(rate)}; {percent(threshold)} needed)"
    summary += f", {counts.skipped:,} skipped" if counts.skipped else ""
    if rate >= threshold:
        return GateResult(State.SUCCESS, summary)
    missing = ceil(threshold * counted_cases) - counts.passed
    gap = f"{percent(threshold - rate, up=True)} short, so {missing:,} more must pass"
    return GateResult(State.FAILURE, f"{summary}; {gap}", f"The author fixes the failing tests, {_OVERRIDE}.")


def consensus_gate(scores: Sequence[Fraction], settings: Settings) -> GateResult:
    threshold = settings.thresholds.consensus
    if not scores:
        return GateResult(State.PENDING, "No score for this content yet", "An approver comments `/morph score 0.95`.")
    mean = consensus_of(scores)
    summary = f"{decimal(mean)} from {counted(len(scores), 'reviewer')} ({decimal(threshold)} needed)"
    if mean >= threshold:
        return GateResult(State.SUCCESS, summary)
    way_out = f"The author answers the feedback and reviewers score again, {_OVERRIDE}."
    return GateResult(State.FAILURE, f"{summary}; {decimal(threshold - mean, up=True)} short", way_out)
