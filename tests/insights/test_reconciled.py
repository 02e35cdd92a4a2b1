"""The insights, on a ledger that `morph reconcile` wrote."""

import json

import pytest

from tests.project import Project
from tests.scenarios.world import CODE, PROPOSAL, SPEC, World, leak, tasks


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
