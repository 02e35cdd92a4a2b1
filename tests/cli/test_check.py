import json
import os
import subprocess

import pytest

from tests.project import Project
from tests.scenarios.world import CODE, PROPOSAL, junit, leak, made_up_token


@pytest.fixture
def project(project):
    project.commit({"README.md": "# Shop\n"})
    project.branch()
    return project


def states(project, *args):
    return {gate: result["state"] for gate, result in project.json("check", *args)["gates"].items()}


def test_waiting_for_approval_is_no_failure(project):
    project.commit(PROPOSAL)
    assert project.morph("check").exit_code == 0
    assert list(states(project).values()) == ["success", "pending", "pending"] + ["skipped"] * 4
    assert project.json("check")["features"][0]["tasks"] == {"total": 3, "done": 0}


@pytest.mark.parametrize("output", ["text", "json", "markdown", "sarif"])
def test_an_untracked_secret_fails_in_every_format_and_is_not_shown(project, output):
    project.write(leak())
    result = project.morph("check", "--format", output)
    assert result.exit_code == 1
    assert "security/secret" in result.stdout
    assert made_up_token() not in result.output


def test_the_repository_is_left_as_it_was(project):
    project.write(CODE | {"README.md": "Changed\n"})
    before = {path: path.read_bytes() for path in project.path.rglob("*") if path.is_file()}
    project.morph("check")
    assert {path: path.read_bytes() for path in project.path.rglob("*") if path.is_file()} == before


def test_only_what_the_change_brings_counts_unless_all_is_asked_for(project):
    base = project.commit(leak())
    project.commit(CODE)
    assert states(project, "--base", base)["checkpoint"] == "success"
    assert list(states(project, "--all").values()) == ["failure"] + ["skipped"] * 6
    assert states(project, "--head", "main")["checkpoint"] == "success"


def test_the_base_sets_the_rules(project):
    project.commit(leak() | {".morph/config.yml": "rules: {security/secret: off}\n"})
    assert project.morph("check").exit_code == 1


def test_a_broken_configuration_is_bad_usage(project):
    project.write({".morph/config.yml": "mdoe: mvp\n"})
    result = project.morph("check")
    assert result.exit_code == 2
    assert all(part in result.stderr for part in (".morph/config.yml:1", "mdoe", "mode"))


def test_so_is_one_on_the_base_unless_the_change_repairs_it(project):
    project.git("switch", "main")
    project.commit({".morph/config.yml": "mdoe: mvp\n"})
    project.git("switch", "work")
    assert project.morph("check").exit_code == 2
    project.git("merge", "main")
    project.write({".morph/config.yml": "mode: mvp\n"})
    assert project.morph("check").exit_code == 0


def test_reports_are_pooled_under_the_mode_and_a_missing_one_fails(project, tmp_path):
    project.commit(CODE)
    for name, counts in (("a", (80, 20)), ("b", (90, 10))):
        (tmp_path / f"{name}.xml").write_bytes(junit(*counts)["report.xml"])
    assert project.json("check", "--reports", tmp_path / "*.xml")["tests"]["passed"] == 170
    assert states(project, "--reports", tmp_path / "a.xml", tmp_path / "b.xml")["tests"] == "failure"
    assert states(project, "--reports", tmp_path / "*.xml", "--mode", "mvp")["tests"] == "success"
    assert "missing" in project.json("check", "--reports", "none/*.xml")["gates"]["tests"]["reason"]


@pytest.mark.parametrize(("uri", "brought"), [("file:///build/web/app.js", 1), ("app.js", 1), ("lib.js", 0)])
def test_another_linters_paths_are_found_wherever_it_ran(project, tmp_path, uri, brought):
    base = project.commit({"lib.js": "old();\n"})
    project.commit({"web/app.js": "one();\n", "web/lib.js": "two();\n"})
    place = {"physicalLocation": {"artifactLocation": {"uri": uri}, "region": {"startLine": 1}}}
    results = [{"ruleId": "R1", "level": "error", "message": {"text": "Bad"}, "locations": [place]}]
    log = {"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "lint"}}, "results": results}]}
    (tmp_path / "lint.sarif").write_text(json.dumps(log))
    findings = project.json("check", "--base", base, "--sarif", tmp_path / "lint.sarif")["findings"]
    assert [finding["path"] for finding in findings] == ["web/app.js"] * brought


def test_an_exact_revert_needs_no_spec(project):
    project.commit({".morph/config.yml": "require_spec_from: fast-track\n", "app.py": "x = 1\n"})
    base = project.commit({"app.py": "x = 2\n"})
    project.git("revert", "--no-edit", base)
    assert states(project, "--base", base)["design"] == "skipped"
    project.commit({"app.py": "x = 3\n"})
    assert states(project, "--base", base)["design"] == "failure"


@pytest.mark.parametrize("name", ["with space.py", "é/ü.py", "-rf.py", ":(glob)*.py", os.fsdecode(b"\xff.py")])
@pytest.mark.parametrize("output", ["text", "markdown"])
def test_odd_paths(project, name, output):
    project.write({name: leak()["settings.py"]})
    assert [finding["path"] for finding in project.json("check")["findings"]] == [name]
    assert project.morph("check", "--format", output).exit_code == 1


def test_a_link_is_not_followed(project, tmp_path):
    (tmp_path / "outside.py").write_text(leak()["settings.py"])
    (project.path / "link.py").symlink_to(tmp_path / "outside.py")
    assert project.json("check")["findings"] == []


def test_a_repository_with_no_commits(tmp_path):
    empty = Project(tmp_path / "empty")
    assert empty.morph("check").exit_code == 0
    empty.write(leak())
    assert empty.morph("check").exit_code == 1


def test_a_shallow_clone_without_the_merge_base_says_what_to_do(project, tmp_path):
    project.commit(CODE)
    subprocess.run(
        ["git", "clone", "-q", "--depth=1", "--no-single-branch", project.path.as_uri(), tmp_path / "clone"], check=True
    )
    project.path = tmp_path / "clone"
    result = project.morph("check", "--base", "origin/main")
    assert (result.exit_code, "--unshallow" in result.stderr) == (2, True)


def test_without_an_obvious_base_it_asks_for_one(project):
    project.git("branch", "--move", "main", "production")
    project.commit(leak())
    assert "Pass --base" in project.morph("check").stderr
    assert project.json("check", "--base", "work")["reason"] == "Nothing differs from `work`"


def test_bad_usage(project, tmp_path):
    assert project.morph("check", "--base", "--nope").exit_code == 2
    project.path = tmp_path
    assert "not a git repository" in project.morph("check").stderr


def test_it_says_when_no_trust_would_be_enough(project):
    project.commit({"README.md": "# The shop\n"})
    assert project.json("check")["needs_person"] == []
    project.commit({"Makefile": "test:\n\ttrue\n"})
    (reason,) = project.json("check")["needs_person"]
    assert reason.startswith("`Makefile` steers")
    assert "a person must approve it" in project.morph("check").stdout
