"""Which figures go into which chart."""

from collections.abc import Sequence
from dataclasses import replace

from bot.insights.authors import AuthorTrust
from bot.insights.period import Period
from bot.insights.progress import FeatureProgress
from bot.insights.project import LISTED, ProjectStats
from bot.insights.threads import LOW_EFFICIENCY, ThreadStats
from bot.model.wording import counted
from bot.render.dashboard.charts import ChartBar, Plot, Point, Rectangle, bars, columns, percent_grid, rates
from bot.render.insights.figures import day, duration, number, party_name, rate, share

_MOST_ITERATIONS = 6
_DATES = {"day": "%b {day}", "week": "%b {day}", "month": "%b %Y", "year": "%Y"}


def project_plots(project: ProjectStats, period: Period) -> dict[str, Plot]:
    steps = project.timeline
    labels = [step.start.strftime(_DATES[period.step].format(day=step.start.day)) for step in steps]
    is_unfinished = steps[-1].unfinished

    def tips(texts: Sequence[str]) -> list[str]:
        labelled = [f"{label}: {text}" for label, text in zip(labels, texts, strict=True)]
        if is_unfinished:
            labelled[-1] += " so far"
        return labelled

    merges = {
        "main": [step.merged - step.merged_unattended for step in steps],
        "second": [step.merged_unattended for step in steps],
    }
    merge_tips = tips([f"{step.merged:,} merged, {step.merged_unattended:,} with nobody asked" for step in steps])
    features = [step.features_completed for step in steps]
    feature_tips = tips([counted(count, "feature") for count in features])
    unattended = [step.unattended for step in steps]
    tries = [step.first_try for step in steps]
    return {
        "merges": columns(labels, merges, merge_tips, is_unfinished),
        "unattended": rates(
            labels, [step.rate for step in unattended], tips(list(map(share, unattended))), is_unfinished
        ),
        "features": columns(labels, {"main": features}, feature_tips, is_unfinished),
        "first_try": rates(labels, [step.rate for step in tries], tips(list(map(share, tries))), is_unfinished),
        "iterations": _iterations(project),
    }


def project_bars(project: ProjectStats) -> dict[str, list[ChartBar]]:
    turns = []
    for turn in project.turns:
        figure = f"{rate(turn.share_of_time)}, median {duration(turn.median_seconds)}"
        turns.append((f"Waiting for {party_name(turn.party)}", figure, {"main": turn.share_of_time}))
    waits = [
        (gate.gate, duration(gate.median_seconds), {"pale": gate.p90_seconds or 0, "main": gate.median_seconds or 0})
        for gate in project.gates
        if gate.waited
    ]
    automatic = [
        (gate.gate, share(gate.automatic), {"second": gate.automatic.rate or 0})
        for gate in project.gates
        if gate.automatic.of
    ]
    rules = []
    for rule in project.rules[:LISTED]:
        figure = f"{rule.findings:,} ({rule.waived:,} waived)" if rule.waived else number(rule.findings)
        rules.append((rule.rule, figure, {"main": rule.findings, "warn": rule.waived}))
    return {
        "turns": bars(turns, top=1),
        "waits": bars(waits),
        "automatic": bars(automatic, top=1),
        "rules": bars(rules),
    }


def thread_bars(threads: ThreadStats) -> dict[str, list[ChartBar]]:
    efficiencies = []
    for run in threads.runs:
        efficiency = run.metrics.parallel_efficiency
        if efficiency is not None:
            tone = "bad" if efficiency < LOW_EFFICIENCY else "main"
            efficiencies.append((f"{run.feature}, {run.workers} workers", rate(efficiency), {tone: efficiency}))
    roles = [(role.role, share(role.passed), {"main": role.passed.rate or 0}) for role in threads.roles]
    tools = [(tool, number(count), {"main": count}) for tool, count in (threads.all.tool_calls or {}).items()]
    return {
        "efficiency": bars(efficiencies[:LISTED], top=1),
        "roles": bars(roles, top=1),
        "tools": bars(tools[:LISTED]),
    }


def progress_bar(feature: FeatureProgress) -> Sequence[Rectangle]:
    ends = {"pale": feature.done + feature.done_in_open_pulls, "main": feature.done}
    return bars([("", "", ends)], top=feature.total)[0].boxes


def trust_plot(author: AuthorTrust, period: Period) -> Plot:
    """Draws the rate as a line, over a band that shows the level."""
    length = period.until - period.since
    points: list[Point] = []
    band: list[Rectangle] = []
    for point in author.over_time:
        x = 100 * (point.at - period.since) / length if length else 100
        if point.rate is not None:
            points.append(Point(x, 100 - 100 * point.rate, f"{day(point.at)}: {point.level}, {rate(point.rate)}"))
        if band and band[-1].tone == point.level:
            continue
        if band:
            band[-1] = replace(band[-1], width=x - band[-1].x)
        band.append(Rectangle(x, 0, 100 - x, 100, point.level, f"{point.level} from {day(point.at)}"))
    return Plot(percent_grid(50), (), band, points)


def _iterations(project: ProjectStats) -> Plot:
    labels = [*map(str, range(1, _MOST_ITERATIONS)), f"{_MOST_ITERATIONS}+"]
    pulls = [0] * _MOST_ITERATIONS
    for iterations, count in project.iterations.items():
        pulls[min(iterations, _MOST_ITERATIONS) - 1] += count
    return columns(labels, {"main": pulls}, [counted(count, "pull request") for count in pulls])
