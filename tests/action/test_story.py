"""The real action, in the workflows that `morph init` writes, under act and against the stand-in."""

import compileall
import json
import os
import re
import subprocess
import sys
from py_compile import PycInvalidationMode

import pytest
import yaml

from bot.reconcile.job import run_job
from tests.action.act import ACTION, act, copy_action, program
from tests.credentials import github_token
from tests.onboarding.browser import sit_at_a_terminal
from tests.standin import StandIn
from tests.standin.rest.apps import apps_of
from tests.standin.rest.environments import environments_of

WORKFLOWS = ".github/workflows"
CI = "name: CI\non: pull_request\njobs: {test: {runs-on: ubuntu-latest, steps: [{run: make test}]}}\n"
FEATURE = {
    ".morph/features/paging/proposal.md": "# Paging\n\nLong lists are slow.\n",
    ".morph/features/paging/spec.md": "# Paging\n\nA page holds 20 rows.\n",
}
# What a checkout could hold. Had any of it been read, the install or the run would fail.
CHECKOUT = {
    "bot/__init__.py": "raise SystemExit('the workspace was imported')",
    "click.py": "raise SystemExit('the workspace was imported')",
    "pip.py": "raise SystemExit('the workspace was imported')",
    "uv.toml": "not toml",
    "requirements.txt": "not a requirement",
}


@pytest.fixture(scope="module")
def action(tmp_path_factory):
    program("act")
    folder = copy_action(tmp_path_factory.mktemp("action"))
    # act copies the action for each run, and only bytecode that goes by a hash survives that.
    compileall.compile_dir(folder / "bot", quiet=1, invalidation_mode=PycInvalidationMode.CHECKED_HASH)
    return folder


@pytest.fixture(scope="module")
def runner_temp(tmp_path_factory):
    """Shared, so that only the first run installs."""
    return tmp_path_factory.mktemp("runner temp")


@pytest.fixture
def github():
    with StandIn() as github:
        github.pace = 120
        yield github


class Runner:
    def __init__(self, github, project, action, temp):
        self.github, self.project, self.action, self.temp = github, project, action, temp

    def set_up(self, config, *options):
        """Gives the token only the permissions that the workflow asks for."""
        self.project.write({f"{WORKFLOWS}/ci.yml": CI, ".morph/config.yml": config})
        written = self.project.json("init", "--action", ACTION, *options)["written"]
        files = {
            path: (self.project.path / path).read_text()
            for path in [*written, ".morph/config.yml", f"{WORKFLOWS}/ci.yml"]
        }
        self.github.maintainer.commits(files)
        self.job = yaml.safe_load(files[f"{WORKFLOWS}/morph.yml"])["jobs"]["reconcile"]
        self.github.permissions["actions"] = self.job.get("permissions", {})
        self.project.commit(CHECKOUT)

    def run(self, event, workflow="morph.yml", *options):
        variables = {name: value for name, value in self.github.environment().items() if name != "GITHUB_TOKEN"}
        variables |= {"RUNNER_TEMP": self.temp, "PYTHONPATH": self.project.path}
        located = f"--local-repository={ACTION}={self.action}"
        return act(
            self.project.path, f"{WORKFLOWS}/{workflow}", event.name, event.payload(), variables, located, *options
        )

    def hear(self):
        """Runs the workflows for the latest event about a pull request, as GitHub would."""
        event = next(event for event in reversed(self.github.events) if event.pull)
        if event.name.startswith("pull_request"):
            assert "Job succeeded" not in self.run(event, "morph-signal.yml"), "the signal needs no runner"
            event = event.relayed()
        return self.run(event)


@pytest.fixture
def runner(github, project, action, runner_temp):
    return Runner(github, project, action, runner_temp)


def test_from_a_proposal_to_a_merge_on_trust(github, runner):
    runner.set_up("trust: {authors: {reviewer: maximum}}")
    github.protect(statuses=["morph/gate"])

    proposal = github.author.opens(files=FEATURE, title="Propose paging")
    runner.hear()
    assert (proposal.status("morph/design"), proposal.status("morph/gate")) == ("pending", "pending")
    github.ci.reports(proposal)
    command = github.reviewer.comments(proposal, "/morph approve")
    runner.hear()
    assert (proposal.status("morph/gate"), bool(command.reacted), proposal.merged) == ("success", True, False)
    github.author.merges(proposal)
    runner.hear()

    code = github.reviewer.opens(files={"paging.py": "ROWS = 20\n"}, title="Feature: paging")
    runner.hear()
    assert (code.status("morph/gate"), code.merged) == ("pending", False)
    github.ci.reports(code, conclusion="failure")
    runner.hear()
    assert (code.description("morph/gate"), code.merged) == ("CI: test failed", False)
    github.ci.reports(code)
    runner.hear()
    assert code.merged
    assert len(proposal.bot_comments) == len(code.bot_comments) == 1
    assert github.repo.branch("morph-ledger")


def test_a_forks_pull_request_is_approved_by_review_and_checked_again_in_the_queue(github, runner):
    github.private = False
    runner.set_up("")
    github.protect(statuses=["morph/gate"], merge_queue=True)
    pull = github.outsider.opens(files={"notes.py": "TEXT = 'hello'\n"})
    runner.hear()
    assert pull.status("morph/gate") == "pending"
    github.ci.reports(pull)
    github.reviewer.reviews(pull)
    runner.hear()
    assert pull.status("morph/gate") == "success"

    github.reviewer.merges(pull)
    queued = next(event for event in github.events if event.name == "merge_group")
    relayed, group = queued.relayed(), queued.subject
    branch = group["head_ref"].removeprefix("refs/heads/")
    relayed.extra = {
        "workflow_run": relayed.payload()["workflow_run"] | {"head_sha": group["head_sha"], "head_branch": branch}
    }
    runner.run(relayed)
    github.run_queue()
    assert pull.merged


def test_the_one_file_template_blocks_a_leaked_key_without_showing_it(github, runner):
    runner.set_up("", "--template", "private")
    key = github_token()
    pull = github.author.opens(files={"settings.py": f'TOKEN = "{key}"\n'})
    log = runner.run(github.event("pull_request_target", "opened", pull))
    assert pull.status("morph/gate") == "failure"
    assert key not in log + pull.comment


def local_action(folder, definition):
    folder.mkdir()
    (folder / "action.yml").write_text(json.dumps(definition))
    return folder


def composite(script, **outputs):
    steps = [{"run": script, "shell": "bash"}]
    return {
        "outputs": {name: {"value": value} for name, value in outputs.items()},
        "runs": {"using": "composite", "steps": steps},
    }


def test_the_hardened_template_works_with_what_the_apps_set_up_stored(github, runner, tmp_path, monkeypatch):
    """With MORPH_APP_TOKEN_ACTION set to a checkout of GitHub's action, that mints the token. Else a stub does."""
    github.maintainer.commits({"README.md": "Hello"})
    with monkeypatch.context() as patch:
        for name, value in github.environment("maintainer").items():
            patch.setenv(name, value)
        sit_at_a_terminal(patch)
        runner.project.write({f"{WORKFLOWS}/ci.yml": CI})
        assert runner.project.morph("init", "--action", ACTION, "--apply").exit_code == 0
    runner.project.commit(CHECKOUT)
    mint = yaml.safe_load((runner.project.path / WORKFLOWS / "morph.yml").read_text())["jobs"]["reconcile"]["steps"][0]
    granted = apps_of(github)[0].manifest["default_permissions"]
    wanted = {name.removeprefix("permission-"): level for name, level in mint["with"].items() if "permission-" in name}
    assert all(granted[name.replace("-", "_")] in (level, "write") for name, level in wanted.items())
    github.permissions["app"] = wanted

    minter = os.environ.get("MORPH_APP_TOKEN_ACTION") or local_action(tmp_path / "mint", composite("true", token="app"))
    stored = environments_of(github)["morph"]
    options = [f"--local-repository={mint['uses']}={minter}"]
    options += [f"--secret={name}={value}" for name, value in stored["secrets"].items()]
    options += [f"--var={name}={value}" for name, value in stored["variables"].items()]
    pull = github.author.opens()
    github.requests.clear()
    runner.run(github.events[-1].relayed(), "morph.yml", *options)
    assert pull.status("morph/gate") == "pending"
    assert {request.token for request in github.writes if "/repos/" in request.path} == {"app"}


def test_the_weekly_template_publishes_the_dashboard_and_learns(github, runner, tmp_path):
    runner.set_up("", "--add", "weekly")
    pull = github.author.opens(files=FEATURE)
    run_job(github.environment(), pull.number, dry_run=False)
    runner.project.git("fetch", "--quiet", github.repo.path, "morph-ledger:refs/remotes/origin/morph-ledger")
    jobs = yaml.safe_load((runner.project.path / WORKFLOWS / "morph-weekly.yml").read_text())["jobs"]
    checkout, _, _, upload = jobs["dashboard"]["steps"]
    copy_project = composite(f'cp -a "{runner.project.path}/." "$GITHUB_WORKSPACE"')
    keep_page = composite(f'cp "$RUNNER_TEMP/morph-dashboard.html" "{tmp_path}"')
    log = runner.run(
        github.event("schedule"),
        "morph-weekly.yml",
        "--no-skip-checkout",
        "--concurrent-jobs=1",
        f"--local-repository={checkout['uses']}={local_action(tmp_path / 'checkout', copy_project)}",
        f"--local-repository={upload['uses']}={local_action(tmp_path / 'upload', keep_page)}",
    )
    assert log.count("Job succeeded") == 2
    assert f"/pull/{pull.number}" in (tmp_path / "morph-dashboard.html").read_text()


def test_inputs_and_outputs(github, runner):
    runner.set_up("")
    pull = github.author.opens()
    github.ci.reports(pull)
    steps = [
        {"uses": ACTION, "with": {"install-only": True, "token": "none"}},
        {"run": "mkdir bot && touch bot/__init__.py && morph --version"},
        {"uses": ACTION, "id": "morph", "with": {"pr": pull.number, "token": "app"}},
        {
            "run": 'echo "outputs=$OUTPUTS" | tr -d "\\n"; echo',
            "env": {"OUTPUTS": "${{ toJSON(steps.morph.outputs) }}"},
        },
    ]
    workflow = {"on": "schedule", "jobs": {"own": {"runs-on": "ubuntu-latest", "steps": steps}}}
    runner.project.write({f"{WORKFLOWS}/own.yml": json.dumps(workflow)})
    log = runner.run(github.event("schedule"), "own.yml")
    assert "morph, version" in log
    outputs = json.loads(re.search(r"\| outputs=(.+)", log)[1])
    assert (outputs["state"], outputs["pull-request"], outputs["merged"]) == ("pending", str(pull.number), "false")
    assert json.loads(outputs["gates"])["merge"]["state"] == "pending"
    assert "/morph approve" in outputs["next-step"]
    assert {request.token for request in github.api_requests} == {"app"}


@pytest.mark.usefixtures("action")
@pytest.mark.parametrize("pins", ["requirements-uv.txt", "requirements.txt"])
def test_a_download_that_does_not_match_its_hash_stops_the_install(tmp_path, pins):
    source = copy_action(tmp_path / "action")
    (source / pins).write_text(re.sub("sha256:.{8}", "sha256:00000000", (source / pins).read_text()))
    done = subprocess.run([sys.executable, "-I", source / "install.py", tmp_path], capture_output=True, text=True)
    assert (done.returncode, (tmp_path / "bin").exists()) == (1, False)
    assert re.search("hashes|hash mismatch", done.stderr, re.IGNORECASE)
    assert "::error::morph could not be installed" in done.stderr
