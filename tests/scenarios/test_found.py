"""Faults that the simulation found."""

from contextlib import suppress

import pytest

from bot.model.errors import MorphError
from bot.model.events import Closed
from tests.scenarios.world import CODE, OTHER_CODE, SPEC, gate, junit, workflow


def test_an_approval_given_after_a_rebase_lapses_when_the_rebase_is_undone(github):
    pull = github.author.opens(files=CODE | {"debug.py": "OPEN = True\n"})
    first = pull.head
    github.maintainer.commits({"debug.py": "OPEN = True\n"})
    github.author.rebases(pull)
    github.reviewer.comments(pull, "/morph approve")
    github.maintainer.commits({"debug.py": None})
    github.author.force_pushes(pull, to=first)
    assert gate(pull) == "pending", "the reviewer never saw debug.py, which this head would bring back"
    assert "went back to an older base" in pull.comment


def test_an_approval_given_before_a_rebase_stands_when_the_rebase_is_undone(github):
    pull = github.author.opens(files=CODE)
    first = pull.head
    github.reviewer.comments(pull, "/morph approve")
    github.maintainer.commits({"other.py": "x = 1\n"})
    github.author.rebases(pull)
    github.author.force_pushes(pull, to=first)
    assert gate(pull) == "success"


def test_whoever_undoes_a_rebase_has_changed_the_content(github):
    pull = github.author.opens(files=CODE)
    first = pull.head
    github.maintainer.commits({"other.py": "x = 1\n"})
    github.author.rebases(pull)
    github.reviewer.force_pushes(pull, to=first)
    github.reviewer.comments(pull, "/morph approve")
    assert gate(pull) == "pending"


def test_a_review_of_a_rebased_head_does_not_approve_the_head_from_before(github):
    pull = github.author.opens(files=CODE)
    first = pull.head
    github.maintainer.commits({"other.py": "x = 1\n"})
    rebased = github.author.rebases(pull)
    github.author.force_pushes(pull, to=first)
    github.reviewer.reviews(pull, commit=rebased)
    assert gate(pull) == "pending"


def test_an_author_who_cannot_be_looked_up_is_not_taken_for_a_writer_whose_duplicate_counts_alone(github):
    pull = github.outsider.opens(files=CODE)
    duplicate = github.add_user("stranger", "read").opens(at=pull.head)
    github.faults.fail("/stranger/permission", times=None)
    github.reviewer.comments(duplicate, "/morph approve")
    assert gate(pull) == "pending"


def test_a_sweep_comes_back_to_a_merge_that_it_could_not_record(github):
    pull = github.author.opens(files=CODE)
    with github.quietly():
        github.maintainer.merges(pull)
    github.faults.fail("git push", times=3)
    github.morph()
    github.morph()
    assert [event.merge_commit for event in github.ledger(Closed)] == [pull.merge_commit]


def test_a_failed_test_stops_the_merge_of_documents_too(github):
    github.configure(tests={"artifacts": ["junit"]})
    pull = github.author.opens(files={SPEC: "# Paging\n"})
    github.ci.reports(pull, artifacts={"junit": junit(passed=19, failed=1)})
    github.reviewer.comments(pull, "/morph approve\n/morph merge")
    assert (gate(pull), pull.merged) == ("success", False)
    assert "1 test failed" in pull.comment


def test_a_low_score_counts_even_before_morph_has_reported(github):
    github.trusts("maximum")
    with github.quietly():
        pull = github.author.opens(files=CODE)
    github.reviewer.comments(pull, "/morph score 0.2")
    assert (gate(pull), pull.merged) == ("failure", False)


def test_a_sweep_frees_a_pull_request_whose_duplicate_has_moved_on(github):
    pull = github.author.opens(files=CODE)
    github.reviewer.comments(pull, "/morph approve")
    duplicate = github.maintainer.opens(at=pull.head)
    github.morph()
    assert gate(pull) == "pending"
    github.maintainer.pushes(duplicate, OTHER_CODE)
    github.morph()
    assert gate(pull) == "success"


def test_a_sweep_comes_back_to_a_pull_request_whose_approver_it_could_not_look_up(github):
    pull = github.author.opens(files=CODE)
    github.reviewer.comments(pull, "/morph approve")
    github.faults.fail("/reviewer/permission", times=None)
    github.morph()
    assert gate(pull) == "pending"
    github.faults.clear()
    github.morph()
    assert gate(pull) == "success"


def test_a_sweep_comes_back_to_a_merge_that_it_met_while_the_api_lagged(github):
    pull = github.author.opens(files=CODE)
    with github.quietly():
        pull.lags()
        github.author.pushes(pull, OTHER_CODE)
        github.maintainer.merges(pull)
    github.advance(900)
    github.morph()
    pull.catches_up()
    github.morph()
    assert [event.merge_commit for event in github.ledger(Closed)] == [pull.merge_commit]


@pytest.mark.parametrize("after", [False, True])
def test_one_failed_push_to_the_ledger_is_not_blamed_on_its_permissions(github, after):
    pull = github.author.opens(files=CODE)
    github.faults.fail("git push", after=after)
    github.reviewer.comments(pull, "/morph approve")
    assert [status.state for status in github.results.statuses[pull.head] if status.context == "morph/gate"] == [
        "pending",
        "success",
    ]


def test_a_bare_approval_is_refused_when_an_outsider_replaced_the_content_before_morph_first_ran(github):
    github.private = False
    with github.quietly():
        pull = github.outsider.opens(files=CODE)
    github.outsider.pushes(pull, OTHER_CODE)
    github.reviewer.comments(pull, "/morph approve")
    assert gate(pull) == "pending"


def test_a_change_of_base_before_morph_first_ran_has_to_settle_too(github):
    github.maintainer.commits({"release.txt": "1\n"}, branch="release")
    with github.quietly():
        pull = github.author.opens(files=CODE, base="release")
    github.author.retargets(pull, "main")
    github.pace = 1
    github.reviewer.comments(pull, "/morph approve")
    assert gate(pull) == "pending"


@pytest.mark.parametrize("how", ["edits", "deletes"])
def test_an_approval_that_is_taken_back_answers_no_remark(github, how):
    github.trusts_author()
    pull = github.author.opens(files=CODE)
    if how == "edits":
        github.reviewer.edits(github.reviewer.comments(pull, "/morph approve"), "On second thoughts, not this.")
    else:
        github.reviewer.comments(pull, "Let's not ship this.")
        github.reviewer.deletes(github.reviewer.comments(pull, "/morph approve"))
    github.ci.posts(pull, "test", "success")
    assert pull.open
    assert "the approval by `reviewer` was withdrawn" in pull.comment


def test_a_failure_is_not_hidden_by_a_push_that_the_workflows_paths_leave_out(github):
    github.maintainer.commits(workflow(on={"push": {"paths": ["**.py"]}}))
    github.trusts_author()
    pull = github.author.opens(files=CODE)
    github.ci.reports(pull, "test", "failure", event="push")
    for note in ("One", "Two"):
        github.author.pushes(pull, {"notes.md": f"{note}\n"})
        github.ci.posts(pull, "labeler", "success")
        assert (pull.open, gate(pull)) == (True, "pending")
    assert "it failed on an earlier commit" in pull.comment

    github.author.pushes(pull, OTHER_CODE)
    github.ci.reports(pull, "test", "success", event="push")
    github.ci.posts(pull, "labeler", "success")
    assert pull.merged


def test_the_base_stays_red_until_the_check_that_failed_has_passed(github):
    github.maintainer.commits(workflow(on="push") | workflow("Docs", on={"push": {"paths": ["*.md"]}}))
    github.trusts_author()
    github.ci.reports(github.repo.branch("main"), "test", "failure", event="push")
    tip = github.maintainer.commits({"notes.md": "More\n"})
    github.ci.reports(tip, "spelling", "success", workflow="Docs", event="push")
    pull = github.author.opens(files=CODE)
    github.ci.reports(pull, "test", "success", event="push")
    assert pull.open
    assert "`test` failed on `main`" in pull.comment

    github.ci.reports(tip, "test", "success", event="push")
    github.morph()
    assert pull.merged


def test_a_job_skipped_for_a_draft_has_tested_nothing_for_a_new_pull_request_either(github):
    github.maintainer.commits(workflow(test={"if": "github.event.pull_request.draft == false"}))
    github.trusts_author()
    draft = github.author.opens(files=CODE, draft=True)
    github.ci.reports(draft, "test", "skipped")
    github.ci.posts(draft, "labeler", "success")
    github.author.closes(draft)
    pull = github.author.opens(at=draft.head)
    assert pull.open
    github.ci.reports(pull, "test", "success", new_run=True)
    assert pull.merged


@pytest.mark.parametrize(("required", "is_queued_as_it_is"), [(["morph/gate"], False), (["morph/gate", "test"], True)])
def test_only_a_queue_that_requires_a_check_spares_an_update(github, required, is_queued_as_it_is):
    github.token = "app"
    github.maintainer.commits({"lib.py": "def price(): ...\n"})
    github.trusts_author()
    github.protect(statuses=required, merge_queue=True)
    pull = github.author.opens(files={"app.py": "print(price())\n"})
    first_head = pull.head
    github.maintainer.commits({"lib.py": "def cost(): ...\n"})
    github.ci.posts(pull, "test", "success")
    assert (pull.queued, pull.head == first_head) == (is_queued_as_it_is, is_queued_as_it_is)


def approved_for_the_queue(github):
    github.protect(statuses=["morph/gate"], merge_queue=True)
    pull = github.author.opens(files=CODE)
    github.reviewer.comments(pull, "/morph approve")
    return pull


def test_a_hold_that_overtakes_the_queued_commits_green_status_still_stops_it(github):
    pull = approved_for_the_queue(github)

    def hold(request):
        github.reviewer.comments(pull, "/morph hold")
        github.morph(pull)

    github.faults.before(lambda request: "/statuses/" in request.path and request.body["context"] == "morph/gate", hold)
    github.reviewer.merges(pull)
    github.run_queue()
    assert not pull.merged


def test_a_rejection_stops_the_queued_commit_even_if_the_run_fails(github):
    pull = approved_for_the_queue(github)
    github.reviewer.merges(pull)
    github.faults.fail("/comments|EditComment", times=None)
    with suppress(MorphError):
        github.reviewer.comments(pull, "/morph reject not yet")
    github.run_queue()
    assert not pull.merged


def test_the_sweep_follows_an_objection_to_the_same_work_in_another_pull_request(github):
    github.trusts_author()
    waiting = github.author.opens(files=CODE, title="WIP: greet")
    other = github.maintainer.opens(files=CODE, title="Greet")
    github.morph()
    assert gate(waiting) == "success"
    github.reviewer.comments(other, "/morph hold")
    github.morph()
    assert gate(waiting) == "pending"
    github.reviewer.comments(other, "/morph unhold")
    github.morph()
    assert gate(waiting) == "success"


def test_the_sweep_notices_that_a_rewritten_base_has_changed_what_a_stacked_pull_request_brings(github):
    lower = github.author.opens(files={"debug.py": "OPEN = True\n"})
    upper = github.author.opens(files=CODE, base=lower.branch)
    github.reviewer.comments(upper, "/morph approve")
    github.morph()
    github.author.force_pushes(lower, {"debug.py": None, "other.py": "x = 1\n"})
    github.morph()
    assert upper.status(f"morph/gate ({lower.branch})") == "pending"


def test_a_sweep_that_learns_of_a_regression_takes_back_what_it_had_just_left_green_on_trust(github):
    github.trusts_author()
    merged = github.opens_green(CODE)
    waiting = github.opens_green({"other.py": "x = 1\n"}, title="WIP: more")
    assert (merged.merged, gate(waiting)) == (True, "success")
    with github.quietly():
        github.reviewer.comments(merged, "/morph regressed it broke the shop")
    github.morph()
    assert gate(waiting) == "pending"
