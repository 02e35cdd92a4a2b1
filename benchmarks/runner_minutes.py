"""What a typical pull request costs in runners: its events are played through the templates under act.

python -m benchmarks.runner_minutes [FOLDER_OF_TEMPLATES]
"""

import json
import sys
import tempfile
from collections import Counter
from pathlib import Path

import yaml

from tests.action.act import ROOT, act
from tests.project import Project
from tests.standin import StandIn

DOLLARS_A_MINUTE = {"ubuntu-latest": 0.006, "ubuntu-slim": 0.002}
PULLS_A_MONTH = 40 * 52 / 12
SWEEPS_A_MONTH = 8 * 365 / 12
CI_WORKFLOWS = ("Tests", "Lint", "Build")
SETUPS = {
    "default": ("morph.yml", "morph-signal.yml"),
    "App": ("morph-hardened.yml", "morph-signal.yml"),
    "private": ("morph-private.yml",),
}


def events_of_a_typical_pull(github):
    """It is opened, gets two more pushes, an edit and two reviews, and is merged. Three workflows run on each head."""
    github.maintainer.commits({"README.md": "Hello"})
    pull = github.author.opens(files={"app.py": "x = 0\n"})
    for number in range(3):
        if number:
            github.author.pushes(pull, {"app.py": f"x = {number}\n"})
        for workflow in CI_WORKFLOWS:
            github.ci.reports(pull, workflow=workflow)
    github.author.describes(pull, body="Now with a description.")
    github.reviewer.reviews(pull, "comment", "A question.")
    github.reviewer.reviews(pull, "approve")
    github.reviewer.merges(pull)
    return [event for event in github.events if event.pull]


def listens_for(workflow, name, action):
    triggers = workflow[True]  # PyYAML reads the key `on` as true.
    return name in triggers and action in (triggers[name] or {}).get("types", [action])


def runner_started(project, workflow, name, payload):
    """Has act evaluate the job's real condition, with its steps left out. Returns the runner's label if it starts."""
    (job,) = workflow["jobs"].values()
    probe = {"if": job.get("if", "true"), "runs-on": job["runs-on"], "steps": [{"run": "true"}]}
    project.write({"probe.yml": json.dumps({"on": name, "jobs": {"probe": probe}})})
    return job["runs-on"] if "Job succeeded" in act(project.path, "probe.yml", name, payload, {}) else None


def count_jobs(project, workflows, events):
    decider = workflows[0]
    jobs = Counter()
    for event in events:
        for workflow in workflows:
            is_target = event.name == "pull_request" and "pull_request_target" in workflow[True]
            name = "pull_request_target" if is_target else event.name
            if not listens_for(workflow, name, event.action):
                continue
            jobs[runner_started(project, workflow, name, event.payload())] += 1
            if workflow is not decider:
                jobs[runner_started(project, decider, "workflow_run", event.relayed().payload())] += 1
    del jobs[None]
    return jobs


def main(templates):
    with StandIn() as github, tempfile.TemporaryDirectory() as folder:
        events = events_of_a_typical_pull(github)
        project = Project(Path(folder, "project"))
        project.commit({})
        for setup, files in SETUPS.items():
            workflows = [yaml.safe_load((templates / file).read_text()) for file in files]
            jobs = count_jobs(project, workflows, events)
            price = sum(DOLLARS_A_MINUTE[runner] * count for runner, count in jobs.items())
            sweep = DOLLARS_A_MINUTE[workflows[0]["jobs"]["reconcile"]["runs-on"]]
            minutes = PULLS_A_MONTH * jobs.total() + SWEEPS_A_MONTH
            dollars = PULLS_A_MONTH * price + SWEEPS_A_MONTH * sweep
            print(f"{setup}: {dict(jobs)}, ${price:.3f} a pull request; {minutes:,.0f} minutes, ${dollars:.2f} a month")


if __name__ == "__main__":
    main(Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT / "workflows-templates")
