"""`morph init --apply` and the doctor's checks of a repository's settings, against the stand-in."""

import pytest

from bot.github.client import Client
from bot.github.connection import Connection
from tests.onboarding.repositories import ACTION, CI, CONFIG, DECIDER, SIGNAL, edit, initialise, problems
from tests.standin import Refusal, StandIn

APP = ("--app-id", "700")


@pytest.fixture
def github(monkeypatch):
    with StandIn() as github:
        github.private = False
        github.maintainer.commits({"README.md": "Hello"})
        for name, value in github.environment("maintainer").items():
            monkeypatch.setenv(name, value)
        yield github


def rest(github, method, path, body):
    Client(Connection.from_environment(github.environment("maintainer"))).rest(
        method, f"/repos/{github.repository}/{path}", body
    )


def publish(project, github):
    paths = (path for path in (DECIDER, SIGNAL, CONFIG) if (project.path / path).exists())
    github.maintainer.commits({path: (project.path / path).read_text() for path in paths})


def set_up(project, github, *options):
    initialise(project, *options)
    publish(project, github)
    return project.json("init", "--apply", *options)["applied"]


def may_push(github, actor, branch, forced=False):
    refused = github.rules.forbidden(f"refs/heads/{branch}", actor.user, "before", "after")
    return refused is None or (refused == "forced" and not forced)


def test_the_gate_is_required_only_once_something_can_post_it(project, github):
    project.write(CI)
    applied = project.json("init", "--action", ACTION, "--apply")["applied"]
    assert applied["morph gate"].startswith("created, but switched off")
    github.author.merges(github.author.opens())
    assert [problem.split(":")[0] for problem in problems(project)] == [
        *["error installed"] * 2,
        "error required-status",
    ]

    publish(project, github)
    assert project.json("init", "--apply")["applied"] == {"morph gate": "switched on", "morph ledger": "already there"}
    assert {check["health"] for check in project.json("doctor")["checks"]} == {"ok"}
    pull = github.author.opens()
    with pytest.raises(Refusal):
        github.author.merges(pull)
    github.maintainer.merges(pull, bypass=True)
    assert pull.merged


def test_the_ledger_takes_morphs_pushes_and_nobodys_rewrites(project, github):
    set_up(project, github)
    assert may_push(github, github.actions, "morph-ledger")
    assert not may_push(github, github.maintainer, "morph-ledger", forced=True)


def test_applying_again_and_the_doctor_write_nothing(project, github):
    set_up(project, github)
    github.requests.clear()
    assert project.morph("init", "--apply").exit_code == project.morph("doctor").exit_code == 0
    assert github.requests
    assert github.writes == []


def test_applying_needs_an_admin(project, github, monkeypatch):
    monkeypatch.delenv("GITHUB_TOKEN")
    result = project.morph("init", "--action", ACTION, "--apply")
    assert (result.exit_code, (project.path / DECIDER).exists()) == (2, False)
    monkeypatch.setenv("GH_TOKEN", "author")
    result = project.morph("init", "--action", ACTION, "--apply")
    assert (result.exit_code, github.rules.rulesets) == (1, {})
    assert "need an admin's token" in result.stderr


def test_hardening_waits_for_the_hardened_workflow_and_then_admits_only_the_app(project, github):
    set_up(project, github)
    project.write({DECIDER: None})
    initialise(project, *APP, "--apply")
    assert may_push(github, github.actions, "morph-ledger")
    publish(project, github)
    assert [problem.split(":")[0] for problem in problems(project)] == [
        *("error required-status", "error ledger", "error app-key")
    ]

    project.morph("init", "--apply", *APP)
    policy = {"protected_branches": False, "custom_branch_policies": True}
    rest(github, "PUT", "environments/morph", {"deployment_branch_policy": policy})
    rest(github, "POST", "environments/morph/deployment-branch-policies", {"name": "main"})
    assert problems(project) == []
    assert [may_push(github, actor, "morph-ledger") for actor in (github.app, github.actions)] == [True, False]
    assert not may_push(github, github.app, "morph-ledger", forced=True)

    rest(github, "POST", "environments/morph/deployment-branch-policies", {"name": "main", "type": "tag"})
    assert "could use morph's key" in problems(project)[0]


@pytest.mark.parametrize(
    ("rules", "words"),
    [
        ({"branch": "*", "statuses": ["lint"]}, "stops morph from writing `morph-ledger`"),
        ({"statuses": ["morph/gate"], "app_id": 9}, "must come from another App"),
        ({"statuses": ["morph"]}, "Require morph/gate instead"),
        ({"reviews": 2}, "nothing merges on trust alone"),
        ({"merge_queue": True}, "cannot use the merge queue"),
    ],
)
def test_rules_that_get_in_morphs_way(project, github, rules, words):
    set_up(project, github)
    github.protect(**rules)
    (problem,) = problems(project)
    assert words in problem


def test_a_merge_queue_needs_its_trigger(project, github):
    set_up(project, github)
    github.protect(merge_queue=True)
    edit(project, SIGNAL, "  merge_group:\n", "")
    assert f"Add `merge_group:` under `on:` in {SIGNAL}" in problems(project)[0]


def test_classic_protection_can_require_the_gate(project, github):
    initialise(project)
    publish(project, github)
    github.rules.classic["main"] = {"required_status_checks": {"contexts": ["morph/gate"]}}
    (problem,) = problems(project)
    assert "delete or rewrite `morph-ledger`" in problem


def test_the_one_file_template_in_a_public_repository(project, github):
    github.private = True
    set_up(project, github, "--template", "private")
    assert problems(project) == []
    github.private = False
    assert "block `pull_request_target`" in problems(project)[0]


def test_what_the_token_cannot_read_is_unchecked_and_not_fine(project, github, monkeypatch):
    project.write({CONFIG: "approvals: {review: true}"})
    set_up(project, github)
    assert "GITHUB_TOKEN may not approve" in problems(project)[0]

    def unchecked(token):
        monkeypatch.setenv("GITHUB_TOKEN", token)
        return [check["check"] for check in project.json("doctor")["checks"] if check["health"] == "unchecked"]

    assert unchecked("author") == ["merging"]
    assert unchecked("expired") == ["installed", "required-status", "ledger", "merging"]


def test_rules_that_stop_a_merge_or_the_ledger_are_named(project, github):
    set_up(project, github)
    project.write({CONFIG: "merge:\n  method: squash\n"})
    github.protect(merge_methods=["merge"], locked=True)
    pattern = {"type": "commit_message_pattern", "parameters": {"operator": "starts_with", "pattern": "feat"}}
    github.protect("morph-ledger")["rules"].append(pattern)
    said = str(project.json("doctor"))
    assert all(words in said for words in ("merge.method: squash", "restricts updates", "commit_message_pattern"))
