import json
import re
from importlib import metadata

import pytest
import yaml

from bot.config.load import settings_from
from bot.config.settings import Settings
from bot.onboarding.location import Address, address_of
from tests.onboarding.repositories import ACTION, CI, CONFIG, DECIDER, DEPLOY, HARDENED, SIGNAL, initialise, problems
from tests.project import Project


def contents(project):
    paths = (path for path in project.path.rglob("*") if path.is_file() and ".git" not in path.parts)
    return {str(path.relative_to(project.path)): path.read_bytes() for path in paths}


def decider(project):
    return yaml.safe_load((project.path / DECIDER).read_text())


@pytest.fixture
def installed_from(monkeypatch):
    def record(direct_url):
        monkeypatch.setattr(metadata.PathDistribution, "read_text", lambda _, name: _read(name, direct_url))

    def _read(name, direct_url):
        return json.dumps(direct_url) if direct_url and name == "direct_url.json" else None

    return record


@pytest.mark.parametrize(
    ("options", "files"),
    [((), {DECIDER, SIGNAL}), (("--template", "private"), {DECIDER}), (HARDENED, {DECIDER, SIGNAL})],
)
def test_each_template_satisfies_the_doctor(project, options, files):
    initialise(project, *options)
    assert set(contents(project)) == {*files, CONFIG, *CI}
    assert decider(project)["jobs"]["reconcile"]["steps"][-1]["uses"] == ACTION
    assert problems(project) == []


def test_it_reports_the_layout_and_ci_and_prints_the_rulesets(project):
    project.commit({**CI, **DEPLOY, ".kiro/specs/paging/requirements.md": "# Requirements\n"})
    said = project.morph("init", "--action", ACTION).stdout
    assert "Features  1 in the kiro layout\nCI        CI\n" in said
    assert "deploy.yml will not run when morph merges" in said
    assert [json.loads(line)["name"] for line in said.splitlines() if line.startswith("{")] == [
        "morph gate",
        "morph ledger",
    ]


def test_every_ci_workflow_is_listed_as_github_needs_it_spelt(project):
    names = ["C++", "[web] lint", 'say "é": #1', "CI"]
    project.write(
        {f".github/workflows/{n}.yaml": f"name: {json.dumps(name)}\non: pull_request" for n, name in enumerate(names)}
    )
    project.write({".github/workflows/unnamed.yml": "on: push", ".github/workflows/old/ci.yml": "on: push", **DEPLOY})
    initialise(project)
    assert decider(project)[True]["workflow_run"]["workflows"] == [
        "morph signal",
        *(r"C\+\+", r"\[web\] lint", 'say "é": #1', "CI"),
        ".github/workflows/unnamed.yml",
    ]


def test_the_configuration_changes_nothing_and_is_valid_once_uncommented(project):
    project.write(DEPLOY)
    initialise(project)
    written = (project.path / CONFIG).read_bytes()
    assert settings_from(written) == Settings()
    uncommented = settings_from(re.sub(rb"(?m)^# (?= *\w+:( |$))", b"", written))
    assert (uncommented.merge.dispatch, uncommented.tests.artifacts) == (("deploy.yml",), ("test-results*",))


def test_nothing_is_overwritten(project):
    project.write({DECIDER: "name: mine\r\n", CONFIG: "mode: mvp\n"})
    before = contents(project)
    report = project.json("init", "--action", ACTION)
    assert (report["written"], report["kept"]) == ([SIGNAL], [DECIDER, CONFIG])
    assert "is not the default template" in report["warnings"][0]
    assert before.items() <= contents(project).items()


@pytest.mark.parametrize("template", ["default", "private"])
def test_a_second_run_needs_no_options_and_adds_nothing_even_after_a_rename(project, template):
    initialise(project, "--template", template)
    (project.path / DECIDER).rename(project.path / ".github/workflows/gate.yaml")
    before = contents(project)
    assert project.json("init")["written"] == []
    assert contents(project) == before


def test_a_linked_folder_is_not_written_through(project, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (project.path / ".github").symlink_to(tmp_path / "elsewhere")
    result = project.morph("init", "--action", ACTION)
    assert (result.exit_code, contents(project), list((tmp_path / "elsewhere").iterdir())) == (2, {}, [])


def test_a_broken_configuration_stops_it_and_a_broken_workflow_does_not(project):
    project.write({CONFIG: "mode: fast\n", ".github/workflows/bad.yml": "on: [push\n", ".gitignore": "*-signal.yml"})
    result = project.morph("init", "--action", ACTION)
    assert result.exit_code == 2
    assert f"{CONFIG}:1" in result.stderr
    project.write({CONFIG: None})
    ignored, broken = project.json("init", "--action", ACTION)["warnings"]
    assert ignored.startswith(f"git ignores {SIGNAL}")
    assert broken.startswith(".github/workflows/bad.yml:1")


def test_it_may_start_workflows_only_where_that_is_needed(project):
    project.write({**DEPLOY, CONFIG: "merge: {dispatch: [deploy.yml]}"})
    initialise(project)
    assert decider(project)["jobs"]["reconcile"]["permissions"]["actions"] == "write"
    assert problems(project) == []


def test_more_workflows_can_be_added(project):
    initialise(project, "--add", "implement", "--add", "weekly")
    for name in ("implement", "weekly"):
        text = (project.path / f".github/workflows/morph-{name}.yml").read_text()
        assert (f"uses: {ACTION}\n" in text, "OWNER/" in text) == (True, False)
    assert problems(project) == []


@pytest.mark.parametrize("action", ["morph", "acme/morph", "acme/morph@", "acme/morph@v1\nrun: x", "a/b@v1 # c", ""])
def test_a_malformed_action_is_refused(project, action):
    result = project.morph("init", "--action", action)
    assert (result.exit_code, contents(project)) == (2, {})
    assert "OWNER/REPO@REF" in result.stderr


def test_the_action_is_the_commit_that_morph_was_installed_from(project, installed_from):
    installed_from({"url": "ssh://git@github.com/acme/gate.git", "vcs_info": {"vcs": "git", "commit_id": "c" * 40}})
    assert project.json("init")["action"] == f"acme/gate@{'c' * 40}"


@pytest.mark.parametrize(
    "direct_url",
    [
        None,
        {"url": "file:///wheels/morph_bot.whl", "archive_info": {}},
        {"url": "file:///gone", "dir_info": {}},
        {"url": "file:///acme/morph", "vcs_info": {"commit_id": "c" * 40}},
        {"url": "https://git.example.com/acme/morph", "vcs_info": {"commit_id": "c" * 40}},
    ],
)
def test_the_action_is_never_guessed(project, installed_from, direct_url):
    installed_from(direct_url)
    result = project.morph("init")
    assert (result.exit_code, contents(project)) == (2, {})
    assert "--action" in result.stderr


def test_a_clone_of_morph_names_the_action_once_its_commit_is_pushed(project, installed_from, tmp_path):
    clone = Project(tmp_path / "my clone")
    clone.git("remote", "add", "origin", "git@github.com:acme/morph.git")
    commit = clone.commit({})
    installed_from({"url": clone.path.as_uri(), "dir_info": {"editable": True}})
    assert project.morph("init").exit_code == 2
    clone.git("update-ref", "refs/remotes/origin/main", commit)
    assert project.json("init")["action"] == f"acme/morph@{commit}"


@pytest.mark.parametrize(
    ("url", "address"),
    [
        ("https://github.com/acme/shop.js/", Address("github.com", "acme/shop.js")),
        ("https://me@GitHub.com/acme/shop.git", Address("github.com", "acme/shop")),
        ("ssh://git@ssh.github.com:443/acme/shop.git", Address("github.com", "acme/shop")),
        ("git@git.example.com:37/shop", Address("git.example.com", "37/shop")),
        ("/srv/git/shop.git", None),
        ("", None),
    ],
)
def test_remote_addresses(url, address):
    assert address_of(url) == address


@pytest.mark.parametrize("ignored, warns", [(".morph/", True), ("build/", False)])
def test_a_feature_created_where_git_ignores_it_comes_with_the_fix(project, ignored, warns):
    project.commit({".gitignore": f"{ignored}\n"})
    result = project.morph("feature", "create", "paging", "--request", "Page the orders")
    assert (result.exit_code, "git add --force" in result.stderr) == (0, warns)


def test_morph_wakes_after_the_prove_workflow_which_can_write_nothing(project):
    warnings = project.json("init", "--action", ACTION, "--add", "prove")["warnings"]
    assert any("tests.command" in warning for warning in warnings)
    assert '"morph prove"' in (project.path / ".github/workflows/morph.yml").read_text()
    assert ": write" not in (project.path / ".github/workflows/morph-prove.yml").read_text()


def test_adding_prove_later_says_how_morph_will_wake(project):
    initialise(project)
    assert any(
        'Add "morph prove"' in warning
        for warning in project.json("init", "--action", ACTION, "--add", "prove")["warnings"]
    )
