"""All the figures for a period. The tables, JSON, CSV and the dashboard all show this one value."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from bot.config.settings import Settings
from bot.insights.advice import Recommendation, recommendations
from bot.insights.authors import AuthorTrust, authors_trust
from bot.insights.history import History
from bot.insights.period import Period
from bot.insights.progress import FeatureProgress, progress_of
from bot.insights.project import ProjectStats, project_stats
from bot.insights.threads import ThreadStats, thread_stats
from bot.model.specs.features import Feature


@dataclass(frozen=True, slots=True)
class Stats:
    period: Period
    project: ProjectStats | None
    authors: tuple[AuthorTrust, ...]
    threads: ThreadStats | None
    features: tuple[FeatureProgress, ...]
    """As their files stand now, whatever the period."""
    recommendations: tuple[Recommendation, ...]
    last_recorded: datetime | None
    """In any period."""

    @property
    def has_history(self) -> bool:
        return bool(self.project or self.threads)


def stats_of(
    history: History,
    features: Iterable[Feature],
    settings: Settings,
    now: datetime,
    since: datetime | None = None,
    until: datetime | None = None,
) -> Stats:
    """The history's pull requests must have been read as they stood at `until`."""
    times = history.times
    first = min(times, default=now)
    # GitHub's clock may be ahead of this machine's.
    last = max([now, *times])
    period = Period.between(max(since or first, first), min(until or last, last))
    project = project_stats(history, period)
    threads = thread_stats([run for run in history.runs if run.updated in period])
    return Stats(
        period=period,
        project=project,
        authors=authors_trust(history, period, settings),
        threads=threads,
        features=progress_of(features, history.pulls),
        recommendations=recommendations(project, threads),
        last_recorded=max(times, default=None),
    )
