"""The insights, on a ledger that `morph reconcile` wrote."""

import json
import re

import pytest

from bot.config.settings import Settings
from bot.insights.pulls import record_of
from bot.insights.waiting import inbox_of, waiting_pulls
from tests.action.act import program
from tests.project import Project
from tests.render.dashboard.browser import chromium
from tests.scenarios.world import CODE, PROPOSAL, SPEC, World, leak, tasks

DAY = 24 * 60 * 60
TITLE = "Greet <b>everyone</b>"


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("reconciled") / "shop")
    with World() as github:
        github.configure(merge={"checks": []})
        pull = github.author.opens(files=PROPOSAL)
        github.reviewer.comments(pull, "/morph approve")
        github.author.pushes(pull, {SPEC: "# Paging\n\nA thousand a page.\n"})
        github.maintainer.comments(pull, "/morph approve design")
        github.author.pushes(pull, CODE | leak() | tasks(done=3))
        github.reviewer.comments(pull, "/morph waive security/secret A made-up one")
        github.reviewer.comments(pull, "/morph approve merge\n/morph merge")
        project.git("remote", "add", "origin", github.git_url())
        project.git("pull", "--quiet", "origin", "main")
        project.git("fetch", "--quiet")
    return project


def test_the_figures(clone):
    project = clone.json("stats")["project"]
    assert (project["merged"], project["features_completed"], project["mean_iterations"]) == (1, 1, 1)
    assert project["first_try"] == {"count": 1, "of": 2, "rate": 0.5}
    assert project["rules"] == [
        {"rule": "security/secret", "pulls": 1, "findings": 1, "waived": 1, "pulls_unwaived": 0}
    ]
    # People take two minutes over each step.
    minutes = {gate["gate"]: round(gate["median_seconds"] / 60) for gate in project["gates"]}
    assert minutes == {"checkpoint": 2, "design": 4, "tasks": 2, "merge": 2}


def test_the_audit_trail(clone):
    (feature,) = json.loads(clone.morph("state").stdout)["features"]
    assert [(entry["action"], entry["gate"], entry["by"]) for entry in feature["approvals"]] == [
        ("approved", "design", "reviewer"),
        ("approved", "tasks", "reviewer"),
        ("lapsed", "design", "reviewer"),
        ("approved", "design", "maintainer"),
        ("waived", None, "reviewer"),
        ("approved", "merge", "reviewer"),
        ("merged", None, "morph"),
    ]
    assert SPEC in feature["approvals"][2]["reason"]
    assert clone.json("feature", "show", "paging")["approvals"] == feature["approvals"]
    assert "#1  design approval by reviewer lapsed (commit " in clone.morph("feature", "show", "paging").stdout


@pytest.fixture(scope="module")
def busy_clone(tmp_path_factory):
    """One pull request is open, one is approved and not merged, and one failed for two days before it was fixed."""
    project = Project(tmp_path_factory.mktemp("busy") / "shop")
    with World() as github:
        github.configure(merge={"checks": []}, approvals={"approvers": ["reviewer"]})
        fixed = github.author.opens(files=leak(), title="Read the settings")
        github.advance(2 * DAY)
        github.author.force_pushes(fixed, {"settings.py": "TOKEN = None\n"})
        github.reviewer.comments(fixed, "/morph approve\n/morph merge")
        approved = github.author.opens(files={"README.md": "# The shop\n"}, title="Name the shop")
        github.reviewer.comments(approved, "/morph approve")
        github.author.opens(files=CODE, title=TITLE)
        project.git("fetch", "--quiet", github.git_url(), "+refs/heads/*:refs/remotes/origin/*")
    return project


def test_the_inbox(busy_clone):
    to_review = busy_clone.json("inbox", "reviewer")["to_review"]
    assert [(item["title"], item["party"], item["risk"]) for item in to_review] == [
        ("Name the shop", "merger", "low"),
        (TITLE, "reviewer", "low"),
    ]
    assert busy_clone.morph("inbox", "outsider").stdout == "Nothing waits for outsider.\n"


def test_the_page_in_a_browser(busy_clone, tmp_path):
    busy_clone.morph("dashboard", "--out", page := tmp_path / "page.html")
    with chromium(program("chromium"), tmp_path / "profile") as browser:
        browser.open(page, width=360)
        approved, unreviewed = browser.value(
            "[...document.querySelectorAll('#waiting + ul li')].map(li => li.innerText)"
        )
        links = browser.value("[...document.querySelectorAll('#waiting + ul a')].map(link => link.pathname)")
        turns = browser.value("document.querySelector('#time + div .bars').innerText")
    assert "#2 Name the shop" in approved
    assert "for reviewer to merge it" in approved
    assert f"#3 {TITLE}" in unreviewed
    assert "for reviewer to review it" in unreviewed
    assert links == ["/acme/shop/pull/2", "/acme/shop/pull/3"]
    assert re.match(r"Waiting for the author\n99.*median 2 d\nWaiting for a reviewer\n.*median 2 min", turns)


def test_a_lapsed_approval_is_back_in_its_approvers_inbox():
    with World() as github:
        pull = github.author.opens(files={"app.py": "x = 1\n"})
        github.reviewer.comments(pull, "/morph approve")
        github.author.pushes(pull, {"app.py": "x = 2\n"})
        events = [event for event in github.ledger() if event.pull == pull.number]
    waiting = waiting_pulls([record_of(events, Settings())], events[-1].at)
    assert [item.pull for item in inbox_of("reviewer", waiting).to_review] == [pull.number]
