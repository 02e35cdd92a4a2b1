"""Agents and GitHub: `--open-pr`, and the workflow that `/morph implement` starts."""

import json
import sys
from pathlib import Path

import pytest
import yaml

from tests.action.act import ROOT, act, program
from tests.agents.features import FOLDER, SECRET, SPEC, feature, task_file
from tests.standin import StandIn

TEMPLATE = ROOT / "workflows-templates/morph-implement.yml"
TWO_SQUADS = feature([{"agent": "backend"}, {"agent": "frontend"}])


@pytest.fixture
def github(monkeypatch):
    with StandIn() as github:
        for name, value in github.environment("author").items():
            monkeypatch.setenv(name, value)
        yield github


def clone(github, project, token="author"):
    project.git("remote", "add", "origin", github.git_url(token))
    project.git("fetch", "--quiet", "origin")
    project.git("switch", "--quiet", "main")


def test_a_run_opens_its_pull_request_and_goes_on_once_the_ledger_has_the_approval(github, crew):
    github.pace = 120
    github.maintainer.commits({f"{FOLDER}/proposal.md": "# Paging\n"})
    clone(github, crew.project)
    (crew.home / "tasks.json").write_text(task_file(1))
    crew.follows(designer=f"printf '%s' '{SPEC}' > {FOLDER}/spec.md; cp $HERE/tasks.json {FOLDER}")
    waiting = crew.run("--open-pr")
    assert (waiting["status"], waiting["pull_request"].endswith("/pull/1")) == ("waiting", True)

    def reconcile():
        assert crew.project.morph("reconcile", "--pr", 1, env=github.environment()).exit_code == 0

    reconcile()
    github.reviewer.comments(github.pulls[1], "/morph approve")
    reconcile()
    crew.project.git("fetch", "--quiet", "origin")
    done = crew.run("--open-pr")
    assert (done["status"], done["pull_request"]) == ("completed", waiting["pull_request"])
    assert github.pulls[1].head == done["commit"]


@pytest.mark.parametrize(
    "who, files, given, said",
    [
        ("outsider", {}, {}, "comes from a fork"),
        ("author", {}, {"--sha": "main"}, "has another head"),
        ("author", {}, {"--branch": "main"}, "not from that branch"),
        ("author", {f"{FOLDER}/spec.md": "# Something else\n"}, {}, "not both approved"),
    ],
)
def test_the_workflows_inputs_are_not_believed(github, project, who, files, given, said):
    github.maintainer.commits(TWO_SQUADS)
    pull = getattr(github, who).opens(files={"notes.md": "Start\n", **files}, branch="work")
    clone(github, project)
    options = {"--pr": pull.number, "--sha": pull.head, "--branch": "work", **given}
    result = project.morph("thread", "admit", "paging", *(word for pair in options.items() for word in pair))
    assert (result.exit_code, said in result.stderr) == (2, True)


@pytest.mark.parametrize(
    "files, said",
    [
        ({"src/T2.py": f'token = "{SECRET}"\n'}, "security/secret"),
        ({".github/workflows/x.yml": "on: push\n"}, "which it may not"),
        ({"src/T1.py": "value = 2\n"}, "conflicts"),
        ({"tests/test_a.py": "def test_a():\n    assert True\n"}, "test-cannot-fail"),
        ({f"{FOLDER}/tasks.json": task_file([{}, {"status": "done"}])}, "changed no file"),
    ],
)
def test_gathering_trusts_no_bundle_and_keeps_the_good_one(project, tmp_path, files, said):
    start = project.commit(feature(2))
    good = {"src/T1.py": "value = 1\n", f"{FOLDER}/tasks.json": task_file([{"status": "done"}, {}])}
    for name, work in (("good", good), ("bad", files)):
        project.branch(name)
        project.commit(work)
        project.git("bundle", "create", str(tmp_path / name), name, f"^{start}")
        project.git("switch", "--quiet", "main")
    result = project.morph("thread", "gather", "paging", "--from", start, tmp_path / "good", tmp_path / "bad")
    assert (result.exit_code, said in result.stderr) == (1, True)
    assert project.git("diff", "good", result.stdout.strip()) == ""


def test_only_the_job_that_runs_no_agent_can_write():
    jobs = yaml.safe_load(TEMPLATE.read_text())["jobs"]
    assert [name for name, job in jobs.items() if "write" in job["permissions"].values()] == ["push"]
    assert [name for name, job in jobs.items() if "morph run" in str(job)] == ["implement"]


def test_the_workflow_spreads_squads_and_pushes_their_commits(github, crew, tmp_path):
    """GitHub's own actions need its services, and morph's is tested elsewhere, so a few lines stand in for each."""
    program("act")
    team = {"agents": {"scripted": {"command": crew.command}}, "reviewers": []}
    workflows = {
        f".github/workflows/{name}": (TEMPLATE.parent / name).read_text() for name in ("morph.yml", TEMPLATE.name)
    }
    github.maintainer.commits({**TWO_SQUADS, **workflows, ".morph/agents.yml": json.dumps(team)})
    pull = github.author.opens(files={"notes.md": "Start\n"}, branch="$(id);work")
    start, store = pull.head, tmp_path / "artifacts"
    store.mkdir()
    steps = {
        "actions/checkout": f"git clone -q {github.git_url('actions')} . && "
        f"git remote set-url origin {github.server_url}/{github.repository}.git",
        "OWNER/morph": f'echo {Path(sys.executable).parent} >> "$GITHUB_PATH"',
        "actions/upload-artifact": f'cp "${{{{ inputs.path }}}}" {store}',
        "actions/download-artifact": f'cp -r {store} "${{{{ inputs.path }}}}"',
    }
    workflow = yaml.safe_load(TEMPLATE.read_text().replace("\non:", "\n'on':"))
    for job in workflow["jobs"].values():
        for step in job["steps"]:
            if action := step.pop("uses", None):
                step["run"] = steps[action.partition("@")[0]].replace(
                    "${{ inputs.path }}", step.pop("with").get("path", "")
                )
    crew.project.commit({"workflow.yml": json.dumps(workflow)})
    inputs = {"pr": str(pull.number), "sha": start, "branch": pull.branch, "feature": "paging"}
    variables = {name: value for name, value in github.environment().items() if name != "GITHUB_TOKEN"}
    act(
        crew.project.path,
        "workflow.yml",
        "workflow_dispatch",
        github.event("workflow_dispatch", inputs=inputs).payload(),
        variables,
    )

    files = github.repo.files(pull.head)
    assert (sorted(crew.asked()), len(list(store.iterdir()))) == (["T1", "T2"], 2)
    assert {"src/T1.py", "src/T2.py"} <= set(files)
    assert [task["status"] for task in json.loads(files[f"{FOLDER}/tasks.json"])["tasks"]] == ["done", "done"]
    assert github.repo.activity[-1].user.login == "github-actions[bot]"
    assert [(dispatch.workflow, dispatch.inputs) for dispatch in github.dispatches] == [("morph.yml", {"pr": "1"})]


def test_the_matrix_is_one_line_with_a_runner_for_each_squad(project):
    project.commit(TWO_SQUADS)
    (line,) = project.morph("plan", "paging", "--matrix").stdout.splitlines()
    assert json.loads(line) == {"include": [{"squad": "backend", "tasks": "T1"}, {"squad": "frontend", "tasks": "T2"}]}


def test_gathering_takes_a_checks_tick_and_no_tick_that_was_withdrawn(crew, tmp_path):
    crew.has([{}, {"description": "Check that no link is broken", "files": []}, {"agent": "person"}])
    assert json.loads(crew.project.morph("plan", "paging", "--matrix").stdout)["include"][0]["tasks"] == "T1,T2"
    crew.follows(T2="echo PASSED", owner=["echo ABORT", "echo PROCEED"])
    for ticked in ([], ["T1", "T2"]):
        crew.run("--tasks", "T1,T2")
        crew.project.git("bundle", "create", str(tmp_path / "work"), "morph/paging", "^main")
        result = crew.project.morph("thread", "gather", "paging", "--from", "main", tmp_path / "work")
        commit = result.stdout.strip()
        assert (result.exit_code, crew.ticked(commit), crew.files(commit)) == (0, ticked, ["src/T1.py"])
