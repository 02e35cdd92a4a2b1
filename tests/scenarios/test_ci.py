"""Green means that CI passed too, and morph never waits for a check that will not come."""

import pytest

from tests.scenarios.world import CODE, OTHER_CODE, gate, junit, workflow

UPLOADS_JUNIT = {"steps": [{"uses": "actions/upload-artifact@v7", "with": {"name": "junit-${{ matrix.os }}"}}]}


def approved(github, files=CODE):
    pull = github.author.opens(files=files)
    github.reviewer.comments(pull, "/morph approve")
    return pull


def test_a_failed_check_fails_the_gate_and_the_comment_names_it_and_both_ways_out(github):
    pull = approved(github)
    github.ci.reports(pull, "test", None)
    assert gate(pull) == "pending"
    run = github.ci.reports(pull, "test", "failure")
    assert pull.description("morph/gate") == "CI: test failed"
    assert "/morph waive test REASON" in pull.comment
    assert "ci.optional" in pull.comment
    assert f"/runs/{run.id}" in pull.comment
    github.ci.reports(pull, "test", "success")
    assert gate(pull) == "success"


def test_an_approver_waives_a_check_for_one_head(github):
    pull = approved(github)
    github.ci.reports(pull, "test (3.12)", "failure")
    github.author.comments(pull, "/morph waive test (3.12) flaky")
    assert gate(pull) == "failure"
    github.reviewer.comments(pull, "/morph waive test (3.12) flaky")
    assert gate(pull) == "success"
    github.author.force_pushes(pull, message="Reworded")
    github.ci.reports(pull, "test (3.12)", "failure")
    assert gate(pull) == "failure"


def test_with_the_test_job_optional_the_pass_rate_decides(github):
    github.configure(ci={"optional": ["test"]}, tests={"artifacts": ["junit"]})
    pull = approved(github)
    github.ci.reports(pull, "test (linux)", "failure", artifacts={"junit": junit(99, 1)})
    assert gate(pull) == "success"


def test_a_workflow_that_its_triggers_promise_is_waited_for(github):
    github.maintainer.commits(workflow())
    github.trusts_author()
    pull = github.author.opens(files=CODE)
    github.ci.reports(pull, "label", "success", workflow="Labeler")
    assert (gate(pull), pull.merged) == ("pending", False)
    github.ci.reports(pull, "test", "success")
    assert pull.merged


def test_what_will_not_come_holds_nothing_up(github):
    github.maintainer.commits(
        workflow()
        | workflow("Docs", {"pull_request": {"paths": ["docs/**"]}})
        | workflow("Release", {"pull_request": {"branches": ["release/*"]}})
        | workflow("Welcome", {"pull_request": {"types": ["opened"]}})
        | workflow("Retired")
    )
    github.disabled_workflows = {"retired.yml"}
    github.trusts_author()
    with github.quietly():
        pull = github.author.opens(files=CODE)
        github.ci.reports(pull, "greet", "success", workflow="Welcome")
        github.ci.copilot_reviews(pull, "failure")
    github.morph(pull)
    with github.quietly():
        github.author.pushes(pull, OTHER_CODE)
        github.ci.copilot_reviews(pull, "failure")
        github.ci.reports(pull, "test", "cancelled", event="push")
        github.ci.reports(pull, "publish", "skipped")
        github.ci.reports(pull, "staging", "waiting", workflow="Deploy")
    github.ci.reports(pull, "test", "success")
    assert pull.merged


def test_a_check_made_through_the_api_counts_whichever_run_it_joined(github):
    pull = approved(github)
    with github.quietly():
        github.ci.publishes(github.ci.reports(pull, "signal", workflow="morph signal"), "Test results", "failure")
    github.morph(pull)
    assert pull.description("morph/gate") == "CI: Test results failed"


def test_runs_that_wait_for_approval_say_so(github):
    pull = approved(github)
    github.ci.awaits_approval(pull)
    github.morph(pull)
    assert gate(pull) == "pending"
    assert "Approve workflows to run" in pull.comment


def test_skipping_ci_does_not_make_a_red_pull_request_green(github):
    github.maintainer.commits(workflow())
    pull = approved(github)
    github.ci.reports(pull, "test", "failure")
    github.author.force_pushes(pull, message="Same again [skip ci]")
    assert gate(pull) == "pending"
    assert "says to skip CI" in pull.comment


def test_the_usual_check_of_recent_merges_is_waited_for_but_not_for_ever(github):
    github.trusts_author()
    assert github.opens_green({"first.py": "x = 1\n"}).merged
    pull = github.author.opens(files=CODE)
    github.ci.posts(pull, "labeler", "success")
    assert "test has not started" in pull.description("morph/gate")
    github.advance(2 * 3600)
    github.morph()
    assert (gate(pull), pull.merged) == ("success", False)


def test_a_check_that_failed_is_expected_after_a_force_push_that_morph_never_saw(github):
    github.trusts_author()
    with github.quietly():
        pull = github.author.opens(files=CODE)
        github.ci.posts(pull, "test", "failure")
        github.author.force_pushes(pull, {"app.py": "amended = True\n"})
    github.ci.posts(pull, "labeler", "success")
    assert (gate(pull), pull.merged) == ("pending", False)
    github.ci.posts(pull, "test", "success")
    assert pull.merged


def test_a_check_that_failed_is_expected_however_many_pushes_later(github):
    github.trusts_author()
    pull = github.author.opens(files=CODE)
    github.ci.posts(pull, "test", "failure")
    for text in ("x = 2\n", "x = 3\n"):
        github.author.force_pushes(pull, {"app.py": text})
        github.ci.posts(pull, "labeler", "success")
    github.advance(2 * 3600)
    github.morph(pull)
    assert (gate(pull), pull.merged) == ("pending", False)


@pytest.mark.parametrize(("condition", "merges"), [("!github.event.pull_request.draft", False), ("false", True)])
def test_a_job_that_was_skipped_for_a_draft_has_tested_nothing(github, condition, merges):
    github.maintainer.commits(workflow(lint={"steps": []}, test={"if": condition}))
    github.trusts_author()
    with github.quietly():
        pull = github.author.opens(files=CODE, draft=True)
        github.ci.reports(pull, "lint", "success")
        github.ci.reports(pull, "test", "skipped")
    github.author.readies(pull)
    assert pull.merged == merges


def test_a_report_that_is_nearly_all_skipped_merges_nothing(github):
    github.trusts_author(tests={"artifacts": ["junit"]})
    pull = github.author.opens(files=CODE)
    github.ci.reports(pull, "test", "success", artifacts={"junit": junit(1, skipped=1999)})
    assert not pull.merged
    assert "only 1 of 2,000 tests ran" in pull.comment


def test_a_small_suite_cannot_fail_behind_a_large_one(github):
    github.configure(tests={"artifacts": ["unit", "e2e"]})
    pull = approved(github)
    github.ci.reports(pull, "test", "success", artifacts={"unit": junit(2000), "e2e": junit(0, 40)})
    assert "In e2e, 0 of 40 passed" in pull.description("morph/gate")


def test_reports_are_not_awaited_from_a_workflow_that_its_paths_leave_out(github):
    github.maintainer.commits(workflow(on={"pull_request": {"paths": ["src/**"]}}, test=UPLOADS_JUNIT))
    github.configure(tests={"artifacts": ["junit-*"]})
    assert gate(approved(github, {"tools/release.py": "x = 1\n"})) == "success"
    assert gate(approved(github, {"src/app.py": "x = 1\n"})) == "pending"


def test_a_base_stays_red_until_the_check_that_failed_has_passed(github):
    github.trusts_author()
    github.ci.posts(github.repo.branch("main"), "test", "failure")
    github.maintainer.commits({"notes.md": "Later.\n"})
    tip = github.repo.branch("main")
    github.ci.posts(tip, "labeler", "success")
    pull = github.opens_green()
    assert "`test` failed on `main`" in pull.comment
    github.ci.posts(tip, "test", "success")
    github.morph()
    assert pull.merged


def test_nothing_merges_unasked_onto_a_red_base_and_the_sweep_goes_on_once_it_is_green(github):
    github.trusts_author()
    tip = github.repo.branch("main")
    github.ci.posts(tip, "test", "failure")
    pull = github.opens_green()
    github.morph()
    assert not pull.merged
    assert "`test` failed on `main`" in pull.comment
    github.ci.posts(tip, "test", "success")
    github.morph()
    assert pull.merged


PRICES = {"prices.py": "def total(items):\n    return sum(items)\n"}
RENAME = {"prices.py": "def subtotal(items):\n    return sum(items)\n"}
CALLER = {"cart.py": "from prices import total\n\nprint(total([1]))\n"}


@pytest.mark.parametrize(
    ("files", "on_base", "merges"),
    [(CALLER, RENAME, False), (RENAME, CALLER, False), (CALLER, {"mail.py": "def send():\n    return 1\n"}, True)],
)
def test_only_a_related_change_on_the_base_calls_for_an_update(github, files, on_base, merges):
    github.maintainer.commits(PRICES)
    github.trusts_author()
    pull = github.author.opens(files=files)
    github.maintainer.commits(on_base)
    github.ci.posts(pull, "test", "success")
    assert pull.merged == merges
    assert ("updates the branch" in pull.comment) != merges


@pytest.mark.parametrize("token", ["actions", "app"])
def test_an_old_result_is_renewed_by_an_update_which_the_app_makes_itself(github, token):
    github.token = token
    github.trusts_author()
    pull = github.author.opens(files=CODE)
    tested = pull.head
    github.advance(60 * 24 * 3600)
    github.maintainer.commits({"mail.py": "x = 1\n"})
    github.ci.posts(pull, "test", "success")
    assert not pull.merged
    assert (pull.head != tested) == (token == "app")
    if token == "actions":
        github.author.updates_branch(pull)
    github.ci.posts(pull, "test", "success")
    assert pull.merged


def test_a_dispatch_obeys_the_workflows_own_path_filter(github):
    github.maintainer.commits(workflow("Release", {"push": {"paths-ignore": ["**.md"]}, "workflow_dispatch": None}))
    github.trusts("maximum", dispatch=["release.yml"])
    assert github.author.opens(files={"README.md": "# The shop\n"}).merged
    assert not github.dispatches
    assert github.author.opens(files=CODE).merged
    assert len(github.dispatches) == 1


def test_after_a_change_of_base_the_author_is_told_how_to_start_the_workflow(github):
    github.maintainer.commits(workflow(on={"pull_request": {"branches": ["main"]}}))
    github.maintainer.commits({"notes.md": "Notes\n"}, branch="release")
    pull = github.author.opens(files=CODE, base="release")
    github.author.retargets(pull, "main")
    assert gate(pull) == "pending"
    assert "closes and reopens" in pull.comment
    github.reviewer.comments(pull, "/morph approve")
    github.ci.reports(pull, "test", "success")
    assert gate(pull) == "success"
