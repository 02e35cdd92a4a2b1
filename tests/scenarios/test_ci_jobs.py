"""Jobs that overlap, depend on each other or call each other, and the reports that they upload."""

import pytest

from tests.scenarios.world import CODE, gate, junit, workflow

UPLOAD = {"uses": "actions/upload-artifact@v4", "with": {"name": "junit"}}
TEST_JOB = {"steps": [{"run": "make test"}, UPLOAD]}
PLAIN_JOB = {"steps": [{"run": "make"}]}


@pytest.mark.parametrize("conclusions", [["success"], ["failure"], ["failure", None, "success"]])
def test_a_push_workflow_that_is_still_judging_an_earlier_push_is_waited_for(github, conclusions):
    github.maintainer.commits(workflow("Backend", {"push": {"paths": ["*.py"]}}) | workflow("Lint", lint=PLAIN_JOB))
    github.trusts_author()
    pull = github.author.opens(files=CODE)
    first = pull.head
    github.ci.reports(pull, "test", None, workflow="Backend", event="push")
    github.author.pushes(pull, {"README.md": "# Shop\n\nHello.\n"})
    github.ci.reports(pull, "lint", workflow="Lint")
    assert gate(pull) == "pending"
    for conclusion in conclusions:
        github.ci.reports(first, "test", conclusion, workflow="Backend", event="push")
        github.morph()
        assert pull.merged == (conclusion == "success")


def test_a_cancelled_job_is_not_excused_by_a_twin_that_skipped_it(github):
    only_on_pulls = {"if": "github.event_name == 'pull_request'", **PLAIN_JOB}
    github.maintainer.commits(workflow("CI", ["push", "pull_request"], lint=PLAIN_JOB, e2e=only_on_pulls))
    github.trusts_author()
    pull = github.author.opens(files=CODE)
    github.ci.reports(pull, "e2e", None)
    github.ci.reports(pull, "lint")
    github.ci.reports(pull, "lint", event="push")
    github.ci.reports(pull, "e2e", "skipped", event="push")
    github.ci.reports(pull, "e2e", "cancelled")
    assert gate(pull) == "failure"


def test_a_base_is_red_when_the_ci_that_morph_dispatched_fails(github):
    github.maintainer.commits(
        workflow("CI", {"pull_request": None, "push": {"branches": ["main"]}, "workflow_dispatch": None})
    )
    github.trusts_author(merge={"dispatch": ["ci.yml"]})
    first = github.author.opens(files=CODE)
    github.ci.reports(first)
    assert first.merged and github.dispatches
    github.ci.reports(first.merge_commit, "test", "failure", event="workflow_dispatch")
    second = github.author.opens(files={"other.py": "print('other')\n"})
    github.ci.reports(second)
    assert not second.merged


def test_a_new_parameter_in_a_wrapped_signature_on_the_base_calls_for_an_update(github):
    github.maintainer.commits({"prices.py": "def total(\n    items,\n):\n    return 1\n"})
    github.trusts_author()
    pull = github.author.opens(files={"app.py": "from prices import total\n\nprint(total([]))\n"})
    github.maintainer.commits({"prices.py": "def total(\n    items,\n    currency,\n):\n    return 1\n"})
    github.ci.posts(pull, "test", "success")
    assert not pull.merged
    assert "it uses `total`" in pull.comment


def test_tests_that_were_skipped_because_a_waived_job_failed_merge_nothing(github):
    github.maintainer.commits(workflow(lint=PLAIN_JOB, test={"needs": "lint", **TEST_JOB}))
    github.trusts_author(tests={"artifacts": ["junit"]})
    pull = github.author.opens(files=CODE)
    github.ci.reports(pull, "lint", "failure")
    github.ci.reports(pull, "test", "skipped")
    github.reviewer.comments(pull, "/morph waive lint the linter is broken today")
    assert not pull.merged


def test_reports_are_not_awaited_from_a_reusable_workflow_whose_caller_is_left_out(github):
    caller = workflow(
        "Backend", {"pull_request": {"paths": ["backend/**"]}}, call={"uses": "./.github/workflows/shared.yml"}
    )
    github.maintainer.commits(
        caller | workflow("Shared", "workflow_call", test=TEST_JOB) | workflow("Lint", lint=PLAIN_JOB)
    )
    github.configure(tests={"artifacts": ["junit"]})
    pull = github.author.opens(files={"web/app.js": "console.log(1);\n"})
    github.ci.reports(pull, "lint", workflow="Lint")
    github.reviewer.reviews(pull)
    assert gate(pull) == "success"


def test_an_optional_job_that_never_gets_a_runner_does_not_hold_the_tests_gate(github):
    github.maintainer.commits(workflow(test=TEST_JOB) | workflow("Nightly", browsers=PLAIN_JOB))
    github.configure(tests={"artifacts": ["junit"]}, ci={"optional": ["Nightly"]})
    pull = github.author.opens(files=CODE)
    github.ci.reports(pull, "browsers", None, workflow="Nightly")
    github.ci.reports(pull, artifacts={"junit": junit(5)})
    github.reviewer.reviews(pull)
    github.advance(6 * 3600)
    github.morph(pull)
    assert gate(pull) == "success"


def test_the_report_of_a_cancelled_twin_is_ignored(github):
    github.maintainer.commits(workflow(on=["push", "pull_request"], test=TEST_JOB))
    github.configure(tests={"artifacts": ["junit"]})
    pull = github.author.opens(files=CODE)
    github.ci.reports(
        pull, "test", "cancelled", event="push", artifacts={"junit": {"report.xml": b"<testsuite><testcase na"}}
    )
    github.ci.reports(pull, artifacts={"junit": junit(5)})
    github.reviewer.reviews(pull)
    assert gate(pull) == "success"


def test_an_unrelated_run_does_not_lose_a_report_that_was_read_before_it_expired(github):
    github.maintainer.commits(workflow(test=TEST_JOB))
    github.configure(tests={"artifacts": ["junit"]})
    pull = github.author.opens(files=CODE)
    github.ci.reports(pull, artifacts={"junit": junit(5)})
    github.reviewer.reviews(pull)
    assert gate(pull) == "success"
    github.ci.expires_artifacts()
    github.ci.reports(pull, "title", workflow="Title")
    assert gate(pull) == "success"


def test_a_threshold_on_coverage_without_artifacts_fails_all_but_its_repair(github):
    github.configure(coverage={"threshold": 80})
    pull = github.opens_green()
    repair = github.opens_green({".morph/config.yml": "coverage: {}\n"})
    github.reviewer.reviews(pull)
    github.reviewer.reviews(repair)
    assert (gate(pull), gate(repair)) == ("failure", "success")
    assert "`coverage.artifacts` names no report" in pull.comment
