from fractions import Fraction
from functools import reduce

import pytest

from bot.config.modes import Mode
from bot.config.settings import Reports, Settings
from bot.model.evidence.reports import CaseCounts
from bot.policy.gates import consensus, tests
from bot.policy.loop import Attempted, Loop, OwnerDecision, Resumed, Reviewed, Stop, Validated, step
from bot.policy.trust.levels import score_of


def attempt(passed, done=0):
    return [Attempted(), Validated(passed, frozenset(map(str, range(done))))]


def after(*groups, cap=10):
    return reduce(step, [event for group in groups for event in group], Loop(cap))


def test_a_checkpoint_comes_first_and_then_every_three_tasks():
    loop = after(
        attempt(True), attempt(False, 2), attempt(False, 3), attempt(True, 3), attempt(True, 5), attempt(True, 6)
    )
    assert loop.first_tries == (True, False, True)
    assert score_of(step(loop, OwnerDecision.ITERATE)) == Fraction(2, 4)


def test_three_failed_retries_stop_and_a_second_result_for_one_attempt_is_no_retry():
    failing = [attempt(False)] * 3
    assert after(*failing, [Validated(False)]).stop is None
    assert after(*failing, attempt(False)).stop is Stop.RETRIES
    assert after(*failing, attempt(False), [Resumed()], attempt(False)).stop is None


@pytest.mark.parametrize("failure", [Reviewed(False), OwnerDecision.ITERATE])
def test_a_failure_starts_an_iteration_up_to_the_cap(failure):
    round_ = [*attempt(True), failure]
    assert after(round_, attempt(True), attempt(True), cap=2).iteration == 2
    assert after(round_, cap=2).stop is None
    assert after(round_, round_, cap=2).stop is Stop.ITERATIONS


def test_an_abort_scores_nothing():
    assert score_of(after(attempt(True), [OwnerDecision.ABORT])) == 0


@pytest.mark.parametrize(
    ("counts", "settings", "passes"),
    [
        (CaseCounts(95, 5), Settings(), True),
        (CaseCounts(94, 6), Settings(), False),
        (CaseCounts(70, 30), Settings(mode=Mode.MVP), True),
        (CaseCounts(9799, 201), Settings(mode=Mode.ENTERPRISE), False),
        (CaseCounts(5, 0, 95), Settings(), True),
        (CaseCounts(94, 0, 6), Settings(tests=Reports(count_skipped=True)), False),
        (CaseCounts(0, 0, 3), Settings(), False),
        (CaseCounts(100, problems=("cut off",)), Settings(), False),
    ],
)
def test_the_pass_rate(counts, settings, passes):
    assert tests.tests_result(counts, settings).passes == passes


def test_a_near_miss_never_reads_as_the_threshold():
    assert (
        "(94.9%; 95% needed); 0.1% short, so 1 more" in tests.tests_result(CaseCounts(94_999, 5_001), Settings()).reason
    )


@pytest.mark.parametrize(("scores", "passes"), [(["0.95"] * 3, True), (["0.95"], True), (["0.95", "0.949"], False)])
def test_consensus_is_exact(scores, passes):
    assert consensus.consensus_result(list(map(Fraction, scores)), Settings(mode=Mode.ENTERPRISE)).passes == passes
