"""A reviewer who hesitates, in whatever words, has not given the go-ahead."""

import pytest

from tests.scenarios.world import CODE, PROPOSAL, gate


def opens_while_ci_runs(github, files=CODE):
    github.trusts_author()
    pull = github.author.opens(files=files)
    github.ci.posts(pull, "test", "pending")
    return pull


@pytest.mark.parametrize(
    "words",
    ["/morph stop", "/morph block this breaks checkout", "/morph hodl", "/morph approve once the migration has run"],
)
def test_a_writers_command_that_morph_cannot_read_needs_a_person(github, words):
    pull = opens_while_ci_runs(github)
    github.reviewer.comments(pull, words)
    github.ci.posts(pull, "test", "success")
    assert not pull.merged


@pytest.mark.parametrize("how", ["dismisses", "deletes"])
def test_an_approval_that_is_withdrawn_needs_a_person(github, how):
    pull = opens_while_ci_runs(github)
    if how == "dismisses":
        github.reviewer.dismisses(github.reviewer.reviews(pull))
    else:
        github.reviewer.deletes(github.reviewer.comments(pull, "/morph approve"))
    github.ci.posts(pull, "test", "success")
    assert not pull.merged


def test_approving_only_the_design_does_not_answer_a_remark_about_the_code(github):
    pull = opens_while_ci_runs(github, PROPOSAL | CODE)
    github.reviewer.comments(pull, "The spec is fine, but the code is wrong.\n\n/morph approve design")
    github.ci.posts(pull, "test", "success")
    assert not pull.merged


def test_dismissing_a_rejection_does_not_bring_back_the_approval_before_it(github):
    github.configure(merge={"when_approved": True})
    pull = github.author.opens(files=CODE)
    github.ci.posts(pull, "test", "pending")
    github.reviewer.reviews(pull)
    rejection = github.reviewer.reviews(pull, "request_changes", "I missed a bug.")
    github.ci.posts(pull, "test", "success")
    github.maintainer.dismisses(rejection)
    assert not pull.merged


def test_dismissing_someones_latest_approval_leaves_none_of_theirs(github):
    pull = github.opens_green()
    github.reviewer.reviews(pull)
    github.reviewer.dismisses(github.reviewer.reviews(pull))
    assert gate(pull) == "pending"


def test_an_unhold_with_a_condition_does_not_merge_at_once(github):
    pull = opens_while_ci_runs(github)
    github.reviewer.comments(pull, "/morph hold release freeze")
    github.ci.posts(pull, "test", "success")
    github.reviewer.comments(pull, "/morph unhold once the release is out")
    assert not pull.merged


def test_a_team_that_wants_a_person_on_every_merge_gets_one_for_specs_too(github):
    github.trusts_author(approvals={"always": ["merge"]})
    pull = github.opens_green(PROPOSAL)
    assert not pull.merged
    github.reviewer.reviews(pull)
    assert pull.merged
