"""What GitHub says about checks, reviewers and rules, beyond the pull request itself."""

import pytest

from bot.model.errors import HostError
from bot.model.github.pull import HIDDEN_TEAM, Ci


def results(ci):
    return {(check.name, check.conclusion, check.workflow) for check in ci.checks}


def test_a_job_names_its_run_and_the_times_of_its_latest_attempt(github, host):
    pull = github.author.opens()
    github.ci.posts(pull, "deploy", url="https://ci.example/7")
    run = github.ci.reports(pull, "unit", "failure", artifacts={"junit": {}}, file="tests.yaml")
    github.advance(600)
    github.ci.reports(pull, "unit")
    ci = host.pull(pull.number).ci
    (check,) = ci.checks
    assert (check.run.id, check.run.path, check.run.attempt) == (run.id, ".github/workflows/tests.yaml", 2)
    assert check.url.startswith(check.run.url)
    assert host.artifacts(run.id)[0].created_at < check.started_at <= check.finished_at
    assert ci.statuses[0].url == "https://ci.example/7"


def test_the_ways_of_not_finishing_are_told_apart(github, host):
    pull = github.author.opens()
    github.ci.reports(pull, "unit", "cancelled")
    github.ci.reports(pull, "deploy", "waiting", workflow="Deploy")
    github.ci.awaits_approval(pull, "Lint")
    github.ci.copilot_reviews(pull, "failure")
    github.ci.checks(pull, "cla", "action_required")
    ci = host.ci(pull.head)
    assert [run.conclusion for run in ci.runs[:3]] == ["cancelled", "awaiting_deployment", "awaiting_run_approval"]
    assert (ci.runs[3].event, ci.runs[3].path) == ("dynamic", None)
    assert ("cla", "failure", None) in results(ci)


@pytest.mark.parametrize("earlier", ["success", "failure"])
@pytest.mark.parametrize("later", ["skipped", "cancelled"])
def test_a_run_that_did_nothing_does_not_erase_an_earlier_result(github, host, earlier, later):
    pull = github.author.opens()
    github.ci.reports(pull, "unit", earlier)
    github.ci.reports(pull, "unit", later, new_run=True)
    assert results(host.ci(pull.head)) == {("unit", earlier, "CI")}


def test_a_check_made_through_the_api_counts_whichever_run_it_joined(github, host):
    pull = github.author.opens()
    superseded = github.ci.reports(pull, "signal", workflow="morph signal")
    latest = github.ci.reports(pull, "signal", workflow="morph signal", new_run=True)
    github.ci.publishes(superseded, "Test report", "failure")
    assert results(host.ci(pull.head)) == {("signal", "success", "morph signal"), ("Test report", "failure", None)}
    github.ci.publishes(latest, "Test report", "success")
    assert results(host.ci(pull.head)) == {("signal", "success", "morph signal"), ("Test report", "success", None)}


def test_recent_merges_come_with_the_pull_request_and_several_commits_in_one_request(github, host):
    merged = [github.author.opens() for _ in range(4)]
    for pull in merged:
        github.ci.reports(pull, "unit")
        github.ci.posts(pull, "build")
        github.advance(60)
        github.maintainer.merges(pull)
    recent = host.pull(github.author.opens().number).recent_merges
    by_commit = host.ci_of([*(pull.head for pull in merged), "1" * 40])
    assert [merge.ci for merge in recent] == [by_commit[pull.head] for pull in reversed(merged)]
    assert results(recent[0].ci) == {("unit", "success", "CI")}
    assert by_commit["1" * 40] == Ci()
    assert host.requests_left() == 998


def test_labels_readiness_and_unresolved_threads(github, host):
    pull = github.author.opens(draft=True)
    assert host.pull(pull.number).ready_at is None
    github.author.readies(pull)
    github.author.labels(pull, "do not merge")
    for line in range(1, 45):
        github.author.resolves(github.reviewer.comments_inline(pull, "app.py", line, "Settled"))
    github.reviewer.comments_inline(pull, "app.py", 7, "Off by one")
    read = host.pull(pull.number)
    assert read.labels == ("do not merge",)
    assert read.ready_at >= read.created_at
    threads = [(thread.path, thread.line, thread.author.login, thread.text) for thread in read.unresolved_threads]
    assert threads == [("app.py", 7, "reviewer", "Off by one")]


def test_review_requests_last_until_the_review(github, host, host_as):
    github.teams["acme/core"] = ["maintainer"]
    pull = github.author.opens()
    host.request_review(pull.number, ["reviewer"])
    host_as("app").request_review(pull.number, [], ["acme/core"])
    read = host.pull(pull.number)
    assert ([person.login for person in read.requested_reviewers], read.requested_teams) == (
        ["reviewer"],
        (HIDDEN_TEAM,),
    )
    assert host_as("app").pull(pull.number).requested_teams == ("acme/core",)
    assert host.review_requests() == {"reviewer": 1}
    github.reviewer.reviews(pull)
    assert host.pull(pull.number).requested_reviewers == ()


def test_who_asked_copilot(github, host):
    assert host.pull(github.reviewer.asks_copilot().number).requested_by.login == "reviewer"
    assert host.pull(github.author.opens().number).requested_by is None


def test_the_base_branchs_rules(github, host):
    github.protect(statuses=["build"], merge_methods=["merge", "rebase"], linear=True)
    read = host.pull(github.author.opens().number)
    assert (read.repository.merge_methods, read.required_checks) == (("rebase",), ("build",))


def test_admins_and_disabled_workflows(github, host):
    github.maintainer.commits({".github/workflows/ci.yml": "", ".github/workflows/old.yml": ""})
    github.disabled_workflows.add("old.yml")
    assert host.disabled_workflows() == {".github/workflows/old.yml"}
    assert host.admins() == {"maintainer"}


def test_a_branch_is_updated_only_at_the_expected_head(github, host):
    pull = github.author.opens()
    before = pull.head
    github.maintainer.commits({"other": ""})
    host.update_branch(pull.number, before)
    assert "other" in github.repo.files(pull.head)
    github.maintainer.commits({"another": ""})
    with pytest.raises(HostError, match="expected head"):
        host.update_branch(pull.number, before)


def test_another_repositorys_pull_request_is_no_twin(github, host):
    pull = github.author.opens()
    github.upstream_pulls.append((77, pull.head))
    assert host.pull(pull.number).duplicates == ()
    assert host.pulls_with_head(pull.head) == [pull.number]


def test_an_older_server_is_asked_without_the_fields_that_it_lacks(github, host):
    github.unknown_fields |= {"stack", "runAttempt", "allowedMergeMethods"}
    pull = github.author.opens()
    github.ci.reports(pull, "unit")
    assert host.pull(pull.number).ci == host.ci(pull.head) != Ci()


@pytest.mark.parametrize(("newer", "older", "requests"), [(0, 0, 1), (0, 150, 1), (120, 150, 2), (250, 0, 6)])
def test_the_artifacts_of_several_runs_take_few_requests_and_none_is_missed(github, host, newer, older, requests):
    pull, other = github.author.opens(), github.author.opens()
    github.ci.reports(other, artifacts={f"old-{n}": b"" for n in range(older)})
    github.advance(600)
    for number in range(4):
        github.ci.reports(pull, artifacts={f"junit-{number}": b""}, workflow=f"CI {number}")
    github.ci.reports(other, artifacts={f"junit-{n}": b"" for n in range(newer)})
    runs = host.ci(pull.head).runs
    listed = host.artifacts_of(runs)
    assert github.allowance - github.left()[0] == requests
    assert listed == {run.id: host.artifacts(run.id) for run in runs}
    assert all(len(artifacts) == 1 for artifacts in listed.values())


def test_the_access_of_writers_comes_with_the_pull_request(github, host):
    pull = host.pull(github.author.opens().number)
    assert (host.access(pull.author), len(github.requests)) == ("write", 1)
    github.author.has("read")
    assert host.access(host.pull(pull.number).author) == "read"
