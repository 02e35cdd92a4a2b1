"""The statistics as tables of text, which the terminal, a job summary and the dashboard each lay out."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from bot.insights.authors import AuthorTrust
from bot.insights.period import Period
from bot.insights.progress import FeatureProgress
from bot.insights.project import LISTED, ProjectStats
from bot.insights.stats import Stats
from bot.insights.threads import Metrics, ThreadStats
from bot.insights.waiting import Waiting
from bot.model.wording import listed
from bot.render.insights.figures import (
    UNKNOWN,
    day,
    dollars,
    duration,
    number,
    party_name,
    rate,
    share,
    tasks_done,
    title_of,
    waiting_for,
)

_MOST_LEVELS = 4
_METRICS = ("Duration>", "Tokens>", "Cost>", "Efficiency>")


@dataclass(frozen=True, slots=True)
class FigureTable:
    title: str
    columns: Sequence[str]
    """A name that ends in `>` is a column of numbers."""
    rows: Sequence[Sequence[str]]
    urls: Sequence[str] = ()
    """For each row, the address that its first cell links to."""

    @property
    def names(self) -> list[str]:
        return [column.removesuffix(">") for column in self.columns]

    @property
    def numeric(self) -> list[bool]:
        return [column.endswith(">") for column in self.columns]


def tables(stats: Stats) -> dict[str, FigureTable]:
    """Returns the tables that have rows, by name, in the order in which a terminal shows them."""
    named = {}
    if stats.project:
        named["waiting"] = _waiting(stats.project.waiting)
    named["features"] = _features(stats.features)
    if stats.project:
        named["turns"] = _turns(stats.project)
        named["gates"] = _gates(stats.project)
        named["timeline"] = _timeline(stats.project, stats.period)
        named["iterations"] = _iterations(stats.project)
        named["rules"] = _rules(stats.project)
        named["merges"] = _merges(stats.project)
        named["reverts"] = _reverts(stats.project)
    named["trust"] = _trust(stats.authors)
    if stats.threads:
        named["threads"] = _threads(stats.threads)
        named["roles"] = _roles(stats.threads)
        named["tools"] = _tools(stats.threads)
        named["runs"] = _runs(stats.threads)
    return {name: table for name, table in named.items() if table.rows}


def _waiting(waiting: Sequence[Waiting]) -> FigureTable:
    rows = [
        (f"#{item.pull}", title_of(item), waiting_for(item), duration(item.seconds), item.risk or UNKNOWN, item.reason)
        for item in waiting
    ]
    columns = ("No.", "Title", "Waits for", "For>", "Risk", "Why")
    return FigureTable("Waiting", columns, rows, [item.url for item in waiting])


def _features(features: Sequence[FeatureProgress]) -> FigureTable:
    rows = []
    for feature in features:
        open_pulls = listed(f"#{pull}" for pull in feature.open_pulls)
        next_step = feature.problem or feature.next_task
        rows.append((feature.feature, feature.state, tasks_done(feature), open_pulls, next_step))
    return FigureTable("Features", ("Feature", "State", "Tasks done", "Open", "Next"), rows)


def _turns(project: ProjectStats) -> FigureTable:
    rows = [
        (
            party_name(turn.party),
            rate(turn.share_of_time),
            number(turn.pulls),
            duration(turn.median_seconds),
            duration(turn.p90_seconds),
        )
        for turn in project.turns
    ]
    columns = ("Waiting for", "Of all time>", "Pull requests>", "Median>", "90% within>")
    return FigureTable("Where the time goes", columns, rows)


def _gates(project: ProjectStats) -> FigureTable:
    rows = [
        (
            gate.gate,
            number(gate.waited),
            duration(gate.median_seconds),
            duration(gate.p90_seconds),
            share(gate.automatic),
            number(gate.lapsed),
        )
        for gate in project.gates
    ]
    return FigureTable("Gates", ("Gate", "Held>", "Median wait>", "90% within>", "By trust>", "Lapsed>"), rows)


def _timeline(project: ProjectStats, period: Period) -> FigureTable:
    rows = [
        (
            f"{day(step.start)} (so far)" if step.unfinished else day(step.start),
            number(step.features_completed),
            number(step.merged),
            number(step.merged_unattended),
            share(step.first_try),
        )
        for step in project.timeline
    ]
    columns = ("From", "Features completed>", "Merged>", "Nobody asked>", "First try>")
    return FigureTable(f"By {period.step}", columns, rows)


def _iterations(project: ProjectStats) -> FigureTable:
    rows = [(number(iterations), number(count)) for iterations, count in project.iterations.items()]
    return FigureTable("Iterations to merge", ("Iterations>", "Pull requests>"), rows)


def _rules(project: ProjectStats) -> FigureTable:
    rows = [(rule.rule, number(rule.pulls), number(rule.findings), number(rule.waived)) for rule in project.rules]
    return FigureTable("Rules", ("Rule", "Pull requests>", "Findings>", "Waived>"), rows)


def _merges(project: ProjectStats) -> FigureTable:
    merges = project.latest_merges
    rows = [
        (f"#{merge.pull}", merge.title, merge.author, day(merge.at), "nobody asked" if merge.unattended else "reviewed")
        for merge in merges
    ]
    columns = ("No.", "Title", "Author", "Merged", "How")
    return FigureTable("Latest merges", columns, rows, [merge.url for merge in merges])


def _reverts(project: ProjectStats) -> FigureTable:
    reverts = project.latest_reverts
    rows = [(f"#{revert.pull}", revert.title, revert.author, day(revert.at), revert.reason) for revert in reverts]
    columns = ("No.", "Title", "Author", "Reverted", "Why")
    return FigureTable("Latest reverts", columns, rows, [revert.url for revert in reverts])


def _trust(authors: Sequence[AuthorTrust]) -> FigureTable:
    rows = [
        (author.login, _levels(author), number(author.pulls), f"{author.reason} {author.next_step}".strip())
        for author in authors
    ]
    return FigureTable("Trust", ("Author", "Level", "Pull requests>", "Why"), rows)


def _levels(author: AuthorTrust) -> str:
    """Returns the level, and the last few that came before it in the period."""
    levels = [level for level, _ in groupby(point.level for point in author.over_time)]
    *earlier, current = levels[-_MOST_LEVELS:]
    return f"{current} (was {', then '.join(earlier)})" if earlier else current


def _threads(threads: ThreadStats) -> FigureTable:
    rows = [
        (thread, number(metrics.runs), number(metrics.completed), share(metrics.first_try), *_metrics(metrics))
        for thread, metrics in threads.by_thread.items()
    ]
    return FigureTable("Threads", ("Thread", "Runs>", "Completed>", "First try>", *_METRICS), rows)


def _roles(threads: ThreadStats) -> FigureTable:
    rows = []
    for role in threads.roles:
        failures = ", ".join(f"{count:,} {outcome}" for outcome, count in role.failures.items())
        rows.append((role.role, share(role.passed), failures))
    return FigureTable("Pass rate by role", ("Role", "Turns passed>", "The others"), rows)


def _tools(threads: ThreadStats) -> FigureTable:
    rows = [(tool, number(count)) for tool, count in (threads.all.tool_calls or {}).items()]
    return FigureTable("Tool calls", ("Tool", "Calls>"), rows)


def _runs(threads: ThreadStats) -> FigureTable:
    rows = []
    for run in threads.runs[:LISTED]:
        tasks = f"{run.done:,} of {run.total:,}"
        rows.append((day(run.started), run.feature, run.thread, run.status, tasks, *_metrics(run.metrics)))
    return FigureTable("Latest runs", ("Started", "Feature", "Thread", "Status", "Tasks>", *_METRICS), rows)


def _metrics(metrics: Metrics) -> tuple[str, ...]:
    return duration(metrics.seconds), number(metrics.tokens), dollars(metrics.cost), rate(metrics.parallel_efficiency)
