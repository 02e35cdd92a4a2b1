from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from unittest.mock import ANY

import pytest

from bot.model import limits
from bot.model.errors import HostError
from bot.model.github.merge_methods import MergeMethod
from bot.model.github.people import GHOST, Access, Person
from bot.model.github.pull import Conclusion, Mergeability, Push, ReviewState, Status


def person(actor):
    return Person(actor.id, actor.login)


def test_a_pull_request_is_one_request_and_one_point(github, host):
    ledger = github.actions.commits({"events.jsonl": ""}, branch="morph-ledger")
    github.merge_methods = ["merge", "rebase"]
    opened = github.author.opens(title="Paging", body="Feature: paging", branch="paging", draft=True)
    comment = github.reviewer.comments(opened, "/morph approve")
    github.reviewer.reviews(opened, "request_changes", "Too slow")
    github.ci.posts(opened, "deploy", "pending", "Building")
    run = github.ci.reports(opened, "unit", "failure")

    pull = host.pull(opened.number)

    assert (pull.title, pull.body, pull.head, pull.head_branch) == ("Paging", "Feature: paging", opened.head, "paging")
    assert (pull.author, pull.draft, pull.is_fork, pull.into_default) == (person(github.author), True, False, True)
    assert (pull.repository.default_head, pull.repository.ledger_head) == (github.repo.branch("main"), ledger)
    assert pull.repository.merge_methods == (MergeMethod.MERGE, MergeMethod.REBASE)
    assert [(it.id, it.body, it.edited_at, it.mine) for it in pull.comments] == [
        (comment.id, comment.body, None, False)
    ]
    assert [(it.state, it.commit) for it in pull.reviews] == [(ReviewState.CHANGES_REQUESTED, opened.head)]
    assert pull.ci.statuses == (Status("deploy", "pending", "Building"),)
    assert [(it.name, it.conclusion, it.workflow) for it in pull.ci.checks] == [("unit", Conclusion.FAILURE, "CI")]
    assert [(it.id, it.conclusion) for it in pull.ci.runs] == [(run.id, Conclusion.FAILURE)]
    assert not host.acts_as_app()
    assert host.now() >= pull.created_at
    assert (len(github.requests), host.requests_left()) == (1, 999)
    assert host.repository() == pull.repository


@pytest.mark.parametrize(("token", "mine"), [("actions", "github-actions[bot]"), ("app", "morph-app[bot]")])
def test_only_the_tokens_own_comments_are_mine(github, host_as, token, mine):
    pull = github.dependabot.opens()
    for writer in (github.actions, github.app, github.add_user("morph-app")):
        writer.comments(pull, "Hello")
    read = host_as(token).pull(pull.number)
    assert [comment.author.login for comment in read.comments if comment.mine] == [mine]
    assert read.author.login == "dependabot[bot]"
    assert host_as(token).acts_as_app() == (token == "app")


def test_an_edit_within_the_second_shows(github, host):
    pull = github.author.opens()
    github.author.edits(github.reviewer.comments(pull, "Hm"), "/morph approve")
    assert host.pull(pull.number).comments[0].edited_at


def test_a_dismissed_review_keeps_its_verdict_and_a_draft_is_left_out(github, host):
    pull = github.author.opens()
    github.author.dismisses(github.reviewer.reviews(pull, "request_changes"))
    github.actions.reviews(pull, "pending")
    [review] = host.pull(pull.number).reviews
    assert (review.state, review.dismissed_by) == (ReviewState.CHANGES_REQUESTED, person(github.author))


def test_a_deleted_account_and_fork(github, host):
    pull = github.outsider.opens()
    del github.users["outsider"], github.repos["outsider/shop"]
    read = host.pull(pull.number)
    assert (read.author, read.head_repository, read.is_fork) == (GHOST, None, True)
    assert host.access(person(github.outsider)) == Access.READ


def test_every_long_list_is_read_to_its_end(github, host):
    pull = github.author.opens()
    for n in range(101):
        github.reviewer.comments(pull, f"Comment {n}")
        github.maintainer.dismisses(github.reviewer.reviews(pull))
        github.ci.reports(pull, "job", workflow=f"Workflow {n}")
    for n in range(101):
        github.ci.reports(pull, f"shard {n}", "failure" if n == 100 else "success", workflow="Matrix")
    read = host.pull(pull.number)
    assert (len(read.comments), len(read.reviews), len(read.ci.runs), len(read.ci.checks)) == (101, 101, 102, 202)
    assert {review.dismissed_by for review in read.reviews} == {person(github.maintainer)}
    assert [check.name for check in read.ci.checks if check.conclusion is Conclusion.FAILURE] == ["shard 100"]


def test_too_many_comments_is_said_at_once(github, host):
    pull = github.author.opens()
    for _ in range(limits.COMMENTS + 1):
        github.outsider.comments(pull, "+1")
    assert host.pull(pull.number).too_many_comments
    assert len(github.requests) == 1


def test_only_the_latest_run_of_a_workflow_for_each_event_counts(github, host):
    pull = github.author.opens()
    github.ci.reports(pull, "old", "cancelled")
    github.ci.reports(pull, "unit", "failure", new_run=True)
    github.ci.reports(pull, "unit", "success")
    github.ci.reports(pull, "unit", None, event="push")
    github.ci.reports(pull, None, "startup_failure", workflow="Broken")
    github.ci.reports(pull, None, "action_required", workflow="Fork")
    github.ci.checks(pull, app_id=1)
    github.ci.checks(pull, "coverage", "neutral")
    ci = host.ci(pull.head)
    assert {(it.name, it.conclusion) for it in ci.checks} == {
        ("unit", "success"),
        ("unit", "waiting"),
        ("coverage", "skipped"),
    }
    assert [run.conclusion for run in ci.runs] == ["success", "waiting", "failure", "awaiting_run_approval"]


def test_results_are_the_heads_when_the_commit_list_ends_before_it(github, host):
    pull = github.author.opens()
    for _ in range(250):
        github.author.pushes(pull, {})
    github.ci.posts(pull, "build", "failure")
    assert host.pull(pull.number).ci.statuses == (Status("build", "failure", ""),)


@pytest.mark.parametrize("scope", ["actions", "checks", "statuses", "contents", "pull-requests"])
def test_a_missing_permission_is_an_error_not_an_empty_list(github, host, scope):
    pull = github.author.opens()
    github.ci.reports(pull, "unit", "failure")
    del github.permissions["actions"][scope]
    with pytest.raises(HostError, match="check the token's permissions") as raised:
        host.pull(pull.number)
    assert raised.value.status == 403


def test_what_does_not_exist(host):
    with pytest.raises(HostError) as raised:
        host.pull(7)
    assert raised.value.status == 404
    assert host.ci("1" * 40).checks == ()
    assert host.pulls_with_head("1" * 40) == []
    assert host.reported_at("1" * 40, "morph/gate") is None


def test_mergeability(github, host):
    pull = github.author.opens(files={"README.md": "Mine\n"})
    seen = [host.pull(1).mergeability]
    for step in (
        lambda: github.protect(statuses=["build"], strict=True),
        lambda: github.maintainer.commits({"other": ""}),
        lambda: github.maintainer.commits({"README.md": "Theirs\n"}),
        lambda: github.author.closes(pull),
    ):
        step()
        seen.append(host.pull(1).mergeability)
    assert seen == list(Mergeability)


def test_twins_share_a_head_and_a_base_even_across_forks(github, host):
    pull = github.author.opens()
    github.maintainer.commits({}, branch="release")
    twin = github.outsider.opens(at=pull.head)
    elsewhere = github.author.opens(branch=pull.branch, base="release")
    closed = github.reviewer.opens(at=pull.head)
    github.reviewer.closes(closed)
    assert host.pull(pull.number).duplicates == (twin.number,)
    assert host.pulls_with_head(pull.head) == [pull.number, twin.number, elsewhere.number, closed.number]


def test_a_branch_leads_to_its_open_and_latest_pull_requests(github, host):
    github.outsider.closes(github.outsider.opens(branch="fix"))
    latest = github.outsider.opens(branch="fix")
    github.author.opens(branch="fix")
    github.maintainer.merges(latest)
    assert host.pulls_with_head(latest.head, "outsider", "fix") == [latest.number]


def test_stacks(github, host):
    lower = github.author.opens()
    upper = github.author.opens(base=lower.branch)
    assert (host.pull(lower.number).stacked, host.pull(upper.number).stacked) == (False, True)
    lower.in_stack = True
    assert host.pull(lower.number).stacked


def test_a_server_without_stacks_costs_one_more_request_once(github, host):
    github.unknown_fields.add("stack")
    pull = github.author.opens()
    assert host.pull(pull.number) == host.pull(pull.number)
    assert len(github.requests) == 3


def test_two_hundred_open_pull_requests(github, host):
    old = github.outsider.opens()
    for _ in range(198):
        github.author.opens()
    twin = github.add_user("stranger", "read").opens(at=old.head)
    github.actions.comments(twin, "Hello")
    github.ci.posts(old, "morph/gate")
    glances = host.open_pulls()
    assert (len(glances), [it.number for it in glances if it.green]) == (200, [old.number, twin.number])
    assert len(github.requests) == 4
    assert host.requests_left() >= 980
    assert host.pull(twin.number).duplicates == (old.number,)


def test_a_sweep_that_times_out_takes_smaller_pages(github, host):
    for _ in range(12):
        github.author.opens()
    github.faults.fail(lambda request: request.body["variables"]["size"] > 10, 504, times=None)
    assert len(host.open_pulls()) == 12


def test_the_mark_moves_with_everything_that_matters(github, host):
    pull = github.author.opens()
    github.maintainer.commits({}, branch="release")
    comment, review = github.reviewer.comments(pull, "First"), github.reviewer.reviews(pull)
    github.reviewer.comments(pull, "Second")
    steps = [
        lambda: github.reviewer.edits(comment, "/morph hold"),
        lambda: github.reviewer.deletes(comment),
        lambda: github.maintainer.dismisses(review),
        lambda: github.author.describes(pull, body="Feature: paging"),
        lambda: github.ci.posts(pull, "build"),
        lambda: github.ci.reports(pull, "unit", None),
        lambda: github.ci.reports(pull, "unit", "success"),
        lambda: github.author.labels(pull, "wip"),
        lambda: github.author.pushes(pull, {"a": ""}),
        lambda: github.author.retargets(pull, "release"),
    ]
    marks = {host.open_pulls()[0].mark, host.open_pulls()[0].mark}
    for step in steps:
        step()
        marks.add(host.open_pulls()[0].mark)
    assert len(marks) == len(steps) + 1


def test_closed_pulls_since(github, host):
    github.author.closes(github.author.opens())
    github.advance(3600)
    merged = github.author.opens()
    github.maintainer.merges(merged)
    assert [glance.number for glance in host.closed_pulls(host.now() - timedelta(minutes=5))] == [merged.number]
    read = host.pull(merged.number)
    assert (read.merge_commit, read.merged_by) == (github.repo.branch("main"), person(github.maintainer))


def test_access_from_many_threads(github, host):
    roles = {"admin": "admin", "maintain": "write", "write": "write", "triage": "read", "read": "read", "none": "read"}
    people = [person(github.add_user(f"is-{role}", role)) for role in roles] + [person(github.dependabot)]
    with ThreadPoolExecutor(7) as pool:
        assert list(pool.map(host.access, people * 5)) == [*roles.values(), "read"] * 5


def test_access_follows_the_account_not_the_login(github, host):
    before = person(github.reviewer)
    github.reviewer.user.login = "renamed"
    assert host.access(before) == Access.WRITE
    github.reviewer.has("read")
    github.maintainer.user.login = "reviewer"
    assert host.access(before) == Access.READ


@pytest.mark.parametrize("status", [403, 404, 502, None])
def test_access_is_unknown_when_github_will_not_say(github, host, status):
    github.faults.fail("permission", status, times=None)
    assert host.access(person(github.reviewer)) == Access.UNKNOWN


def test_writers(host, host_as):
    assert {writer.login for writer in host.writers()} == {"maintainer", "reviewer", "author"}
    assert host_as("outsider").writers() is None


def test_a_team_that_the_token_cannot_see_is_not_a_solo_maintainer(github, host, host_as):
    github.teams["acme/core"] = ["reviewer", "author"]
    assert host.writers() is None
    assert len(host_as("app").writers()) == 3


def test_teams(github, host, host_as):
    github.teams["acme/core"] = [github.add_user(f"User{n}", "read").login for n in range(101)]
    assert host.team("acme/core") is None
    assert host_as("app").team("@Acme/Core") == {f"user{n}" for n in range(101)}


def test_pushes_go_back_to_the_branchs_creation(github, host):
    github.maintainer.commits({"old": ""}, branch="a#b")
    github.maintainer.deletes_branch("a#b")
    pull = github.author.opens(branch="a#b")
    first, second = pull.head, github.reviewer.force_pushes(pull, {"new": ""})
    expected = [Push(first, second, person(github.reviewer), ANY), Push(None, first, person(github.author), ANY)]
    assert host.pushes(github.repository, "a#b") == expected
    github.author.deletes_branch("a#b")
    assert host.pushes(github.repository, "a#b") == expected
    assert host.pushes("outsider/shop", github.outsider.opens().branch) is None


def test_reported_at_is_the_first_time(github, host):
    pull = github.author.opens()
    first = github.ci.posts(pull, "Morph/Gate", "pending")
    github.advance(100)
    for _ in range(100):
        github.ci.posts(pull, "morph/gate")
    assert host.reported_at(pull.head, "morph/gate").timestamp() == first.created
    assert host.now().timestamp() >= first.created + 100
