"""A restriction gets through when requests or disk run short, and a busy hour writes only what matters."""

import errno
import tempfile
from contextlib import suppress
from itertools import pairwise

import pytest

from benchmarks.busy_day import BusyRepository
from bot.github.allowance import RESERVE
from bot.model.errors import MorphError
from tests.scenarios.world import CODE, OTHER_CODE, gate
from tests.simulation.memory import in_memory


@pytest.fixture
def green(github):
    pull = github.author.opens(files=CODE)
    github.reviewer.comments(pull, "/morph approve")
    assert gate(pull) == "success"
    github.pace = 1
    return pull


def test_the_reserve_is_spent_only_on_turning_a_gate_off(github, green):
    github.leave(RESERVE, resources=["core"])
    with pytest.raises(MorphError, match="nearly spent"):
        github.author.opens()
    assert github.left()[0] == RESERVE
    github.reviewer.comments(green, "/morph reject not this way")
    assert gate(green) == "failure"
    assert "not this way" in green.comment
    assert github.left()[0] == RESERVE - 1


@pytest.mark.parametrize("objection", ["comment", "review", "failed check"])
def test_a_gate_goes_off_when_graphql_is_spent(github, green, objection):
    github.leave(0, resources=["graphql"])
    github.leave(3, resources=["core"])
    github.after_action = None
    if objection == "comment":
        github.reviewer.comments(green, "/morph reject no")
    elif objection == "review":
        github.reviewer.reviews(green, "request_changes", "No")
    else:
        github.ci.reports(green, "test", "failure")
    event = github.events[-1]
    with pytest.raises(MorphError, match="rate limit"):
        github.morph(event=event.relayed() if objection == "review" else event)
    assert gate(green) == "pending"


def test_passing_ci_does_not_touch_the_reserve_when_graphql_is_spent(github, green):
    github.leave(0, resources=["graphql"])
    github.leave(RESERVE, resources=["core"])
    with pytest.raises(MorphError):
        github.ci.reports(green, "test", "success")
    assert github.left()[0] == RESERVE


def test_looking_up_a_forks_pull_request_does_not_wear_the_reserve_down(github):
    pull = github.outsider.opens()
    github.ci.reports(pull, "slow", None, workflow="Slow")
    github.leave(RESERVE, resources=["core"])
    with suppress(MorphError):
        github.ci.reports(pull, "test", "success")
    assert github.left()[0] == RESERVE


@pytest.mark.parametrize("first_to_fail", ["TemporaryDirectory", "TemporaryFile"])
def test_a_gate_goes_off_when_the_disk_is_full(github, green, monkeypatch, first_to_fail):
    def full(**_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(tempfile, first_to_fail, full)
        github.reviewer.comments(green, "/morph reject no")
    assert gate(green) == "pending"
    github.morph()
    assert gate(green) == "failure"


def test_turning_a_gate_off_outlasts_a_secondary_limit(github, green):
    github.faults.rate_limit("POST .*/statuses/", retry_after=30)
    github.reviewer.comments(green, "/morph reject no")
    assert gate(green) == "failure"


def test_a_busy_hour_puts_off_the_statuses_that_nothing_requires(github, green):
    github.protect(statuses=["morph/gate", "morph/checkpoint"])
    github.leave(500)
    github.author.pushes(green, OTHER_CODE)
    names = ("gate", "checkpoint", "design")
    assert [green.status(f"morph/{name}") for name in names] == ["pending", "success", None]
    github.morph()
    github.advance(3600)
    github.morph()
    assert green.status("morph/design") == "success"


def test_in_a_busy_hour_the_comment_waits_for_ci_but_not_after_a_command(github, green):
    github.leave(500)
    before = green.comment
    with github.quietly():
        github.author.pushes(green, OTHER_CODE)
    github.ci.reports(green, "test", None)
    assert (gate(green), green.comment) == ("pending", before)
    github.reviewer.comments(green, "/morph hold wait for the release")
    assert "wait for the release" in green.comment


def test_in_a_busy_hour_a_passing_workflow_starts_no_pass_unless_someone_wrote_or_it_was_the_last(github):
    with github.quietly():
        pull = github.author.opens(files=CODE)
        for workflow in ("Lint", "Unit", "Browser"):
            github.ci.reports(pull, workflow, None, workflow=workflow)
    github.morph(pull)
    github.leave(500)

    def finish(workflow):
        with github.quietly():
            github.ci.reports(pull, workflow, workflow=workflow)
        return github.morph(event=github.events[-1])

    assert finish("Lint") == []
    assert github.left() == (500, 499)
    with github.quietly():
        approval = github.reviewer.comments(pull, "/morph approve")
    finish("Unit")
    assert approval.reacted == {"+1"}
    finish("Browser")
    assert gate(pull) == "success"


def test_a_push_with_six_workflows_costs_a_hundredth_of_the_allowance_in_a_busy_hour():
    with in_memory() as github:
        repository = BusyRepository(github, reports=6, by_status=False)
        pull = repository.open_and_approve("work")
        github.leave(500)
        github.requests.clear()
        repository.play([pull], pushes=1)
        assert min(github.left()) >= 490
        assert len([request for request in github.writes if request.git]) == 2
        assert (repository.failed_runs, gate(pull)) == (0, "pending")


def test_a_long_series_of_writes_goes_out_a_second_apart(github):
    with github.quietly():
        pulls = [github.author.opens() for _ in range(4)]
    times = []
    github.stop_the_clock()
    github.faults.before("^POST .*/(statuses|comments)", lambda _: times.append(github.now()), times=None)
    github.morph()
    assert all(gate(pull) for pull in pulls)
    assert len(times) == 20
    assert max(times) - min(times) >= 5
    assert sum(earlier < later for earlier, later in pairwise(times)) >= 2
