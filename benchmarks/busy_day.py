"""Plays an hour of pushes with six CI workflows on `GITHUB_TOKEN`'s allowance, and counts what morph spends.

The test GitHub runs in memory, on a clock of its own, so the counts are the same on every machine.
"""

import argparse
from collections import Counter
from functools import partial
from itertools import product

import yaml

from benchmarks.timing import table
from bot.model.errors import MorphError
from bot.reconcile.job import run_job
from tests.scenarios.world import junit
from tests.simulation.memory import in_memory

HOUR = 3600
OPEN_PULLS = 20
WORKFLOWS = [f"CI {number}" for number in range(1, 7)]
SECONDS_BETWEEN_WORKFLOWS = 30


class BusyRepository:
    """Each push wakes morph once through the signal, and once more as each workflow ends."""

    def __init__(self, github, reports, by_status):
        self.github, self.reports, self.by_status = github, reports, by_status
        self.failed_runs = 0
        settings = {"tests": {"artifacts": ["junit-*"]}} if reports else {}
        github.maintainer.commits({"README.md": "# Shop\n", ".morph/config.yml": yaml.safe_dump(settings)})

    def wake(self, event=None):
        try:
            run_job(self.github.environment("actions", event), None, False, sleep=self.github.advance)
        except MorphError:
            self.failed_runs += 1

    def open_and_approve(self, name):
        pull = self.github.author.opens(files={f"{name}.py": "version = 0\n"}, branch=name)
        self.start_ci(pull)
        for workflow in WORKFLOWS:
            self.finish(pull, workflow, wake=False)
        self.github.advance(120)
        self.github.reviewer.comments(pull, "/morph approve")
        self.wake(self.github.events[-1])
        return pull

    def push(self, pull, version):
        self.github.author.pushes(pull, {f"{pull.branch}.py": f"version = {version}\n"})
        self.start_ci(pull)

    def start_ci(self, pull):
        signal = next(event for event in reversed(self.github.events) if event.name == "pull_request").relayed()
        for workflow in WORKFLOWS:
            if self.by_status:
                self.github.ci.posts(pull, workflow, "pending")
            else:
                self.github.ci.reports(pull, f"job of {workflow}", None, workflow=workflow)
        self.wake(signal)

    def finish(self, pull, workflow, wake=True):
        index = WORKFLOWS.index(workflow)
        artifacts = {f"junit-{index}": junit(20)} if index < self.reports else None
        if self.by_status:
            self.github.ci.posts(pull, workflow, "success")
        else:
            self.github.ci.reports(pull, f"job of {workflow}", artifacts=artifacts, workflow=workflow)
        if wake:
            self.wake(self.github.events[-1])

    def play(self, pulls, pushes):
        """Spreads the pushes so that the last one's CI ends within the hour."""
        github, steps = self.github, []
        span = HOUR - SECONDS_BETWEEN_WORKFLOWS * (len(WORKFLOWS) + 2)
        for number in range(pushes):
            pull, at = pulls[number % len(pulls)], github.now() + number * span // pushes
            steps.append((at, partial(self.push, pull, number + 1)))
            for position, workflow in enumerate(WORKFLOWS, 1):
                steps.append((at + position * SECONDS_BETWEEN_WORKFLOWS, partial(self.finish, pull, workflow)))
        for at, step in sorted(steps, key=lambda step: step[0]):
            github.advance(max(at - github.now(), 0))
            step()


def measure(pushes, reports, by_status, by_team):
    with in_memory(clock=lambda: 1_800_000_000) as github:
        repository = BusyRepository(github, reports, by_status)
        github.allowance = 15_000
        if by_team:
            github.teams["acme/core"] = ["author", "reviewer"]
        for number in range(3):
            github.maintainer.merges(repository.open_and_approve(f"earlier{number}"))
        green = repository.open_and_approve("green")
        pulls = [repository.open_and_approve(f"work{number}") for number in range(min(pushes, OPEN_PULLS))]
        assert green.status("morph/gate") == "success"
        github.allowance = 1_000
        github.leave(github.allowance)
        github.requests.clear()

        repository.play(pulls, pushes)

        rest, graphql = (github.allowance - left for left in github.left())
        writes = Counter("ledger" if request.git else "api" for request in github.writes)
        failed_runs = repository.failed_runs
        github.reviewer.comments(green, "/morph reject not yet")
        repository.wake(github.events[-1])
        per_push = (f"{count / pushes:.1f}" for count in (rest, graphql, writes["api"], writes["ledger"]))
        return pushes, reports, *per_push, f"{1_000 - rest}, {1_000 - graphql}", failed_runs, green.status("morph/gate")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pushes", type=int, nargs="+", default=[4, 100])
    parser.add_argument("--reports", type=int, nargs="+", default=[1, 6], help="how many workflows upload a report")
    parser.add_argument("--statuses", action="store_true", help="CI is outside Actions, and posts commit statuses")
    parser.add_argument("--team", action="store_true", help="people's access is a team's, which the token cannot list")
    arguments = parser.parse_args()
    header = [
        "Pushes",
        "Reports",
        "REST",
        "GraphQL",
        "Writes",
        "Ledger commits",
        "Left",
        "Failed runs",
        "After a reject",
    ]
    cases = product(arguments.pushes, [0] if arguments.statuses else arguments.reports)
    table(header, [measure(pushes, reports, arguments.statuses, arguments.team) for pushes, reports in cases])


if __name__ == "__main__":
    main()
