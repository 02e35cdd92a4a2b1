"""How well risk picks the changes that need no fix: `python -m benchmarks.risk CLONE...`.

Each clone's latest changes that are at least 90 days old are replayed through the whole policy, with the default
settings and every person trusted. The size limits take the place of risk, and every other rule holds for them too.
"""

import sys
from dataclasses import dataclass
from pathlib import Path

from benchmarks.timing import table
from bot.check.backtest_changes import changes, hindsight_of, landed
from bot.check.risk.later_fixes import WINDOW_SECONDS
from bot.config.paths import PathKinds
from bot.config.settings import Settings
from bot.git.repo import Repo
from bot.model.backtest import Replayed
from bot.model.evidence.risk import RiskLevel
from bot.policy.trust.backtest import replay_trusting_everyone, tally

CHANGES = 300
HEADER = ("Changes by people", "Unattended", "Source changes unattended", "Fixed later", "All source changes", "Ratio")


@dataclass(frozen=True)
class Measured:
    by_people: list[Replayed]
    at_low_risk: list[Replayed]
    at_any_risk: list[Replayed]
    source_lines: dict[str, int]
    """By commit: the lines that git counts outside tests, documents and generated files."""


def read_history(clone):
    repo, settings = Repo.open(Path(clone)), Settings()
    tip = repo.default_base()
    commits = landed(repo, tip, 10 * CHANGES)
    end = max(commit.timestamp for commit in commits)
    commits = [commit for commit in commits if end - commit.timestamp >= WINDOW_SECONDS][-CHANGES:]
    hindsight = hindsight_of(repo, tip, commits, settings)
    if hindsight is None:
        raise SystemExit(f"{clone} lacks files, so later fixes cannot be found.")
    return list(changes(repo, commits, settings)), hindsight


def measure(history, hindsight):
    settings = Settings()
    kinds = PathKinds(settings)
    at_low_risk = replay_trusting_everyone(history, settings, hindsight, RiskLevel.LOW)
    at_any_risk = replay_trusting_everyone(history, settings, hindsight, RiskLevel.HIGH)
    return Measured(
        by_people=at_low_risk,
        at_low_risk=[change for change in at_low_risk if change.auto_merged],
        at_any_risk=[change for change in at_any_risk if change.auto_merged],
        source_lines={
            commit.sha: sum(file.lines for file in change.files if kinds.is_source(file.path))
            for commit, change in history
        },
    )


def pooled(results):
    return Measured(
        [change for result in results for change in result.by_people],
        [change for result in results for change in result.at_low_risk],
        [change for result in results for change in result.at_any_risk],
        {sha: lines for result in results for sha, lines in result.source_lines.items()},
    )


def row(label, unattended, by_people):
    part, whole = tally(unattended), tally(by_people)
    rate = part.fixed_later / max(1, part.source_changes)
    usual_rate = whole.fixed_later / max(1, whole.source_changes)
    return (
        label,
        whole.changes,
        f"{part.changes / whole.changes:.0%}",
        f"{part.source_changes} ({part.source_changes / max(1, whole.source_changes):.0%})",
        f"{part.fixed_later} ({rate:.1%})",
        f"{whole.fixed_later} ({usual_rate:.1%})",
        f"{rate / usual_rate:.2f}" if usual_rate else "-",
    )


def report(results):
    everything = pooled(results.values())
    rows = [row(name, result.at_low_risk, result.by_people) for name, result in results.items()]
    table(["Repository", *HEADER], [*rows, row("all", everything.at_low_risk, everything.by_people)])

    rules = {"low risk": everything.at_low_risk, "any risk": everything.at_any_risk}
    for limit in (5, 10, 20, 40):
        rules[f"{limit} lines"] = [change for change in everything.at_any_risk if change.lines <= limit]
    for limit in (3, 5, 10):
        small = [change for change in everything.at_any_risk if everything.source_lines[change.commit.sha] <= limit]
        rules[f"{limit} source lines"] = small
    table(["Rule", *HEADER], [row(rule, unattended, everything.by_people) for rule, unattended in rules.items()])


if __name__ == "__main__":
    report({clone: measure(*read_history(clone)) for clone in sys.argv[1:] or ["."]})
