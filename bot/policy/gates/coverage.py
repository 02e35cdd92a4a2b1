"""The optional threshold on the share of changed lines that the tests ran."""

from fractions import Fraction
from math import ceil

from bot.model.evidence.coverage import ChangeCoverage
from bot.model.gates import GateResult, State
from bot.model.wording import listed, percent

_OVERRIDE = "or an admin comments `/morph override REASON`"


def coverage_shortfall(coverage: ChangeCoverage | None, threshold: float | None) -> GateResult | None:
    """Returns the failure of the tests gate, or None if coverage gives none. The threshold is a percentage."""
    if coverage is None or not threshold:
        return None
    if coverage.problems:
        way_out = f"The author runs CI again so that it reports its coverage, {_OVERRIDE}."
        return GateResult(State.FAILURE, coverage.problems[0], way_out)
    if coverage.never_loaded:
        files = listed(f"`{path}`" for path in coverage.never_loaded)
        way_out = f"The author adds a test that runs the code, {_OVERRIDE}."
        return GateResult(State.FAILURE, f"No coverage report mentions {files}", way_out)
    needed = Fraction(str(threshold)) / 100
    if coverage.share is None or coverage.share >= needed:
        return None
    lines = coverage.covered + coverage.missed
    summary = (
        f"{coverage.covered:,} of {lines:,} changed lines ran ({percent(coverage.share)}; {percent(needed)} needed)"
    )
    gap = f"{ceil(needed * lines) - coverage.covered:,} more must run"
    way_out = f"The author adds tests for the lines that did not run, {_OVERRIDE}."
    return GateResult(State.FAILURE, f"{summary}; {gap}", way_out)
