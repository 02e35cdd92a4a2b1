"""Each author's trust through a period, by the same rule that the gates use."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from bot.config.settings import Settings
from bot.insights.history import History
from bot.insights.period import Period
from bot.model.events import AuthorEvent, Reverted
from bot.model.people import Level
from bot.model.trust import Trust
from bot.policy.trust.levels import WINDOW, trust_of

_FEWEST_POINTS, _MOST_REVERTS = 12, 4
_EFFORT = 100_000
"""Trust is worked out afresh at each point, so a long history gets a sample: events times points stays near this."""


@dataclass(frozen=True, slots=True)
class Standing:
    at: datetime
    level: Level
    rate: float | None
    evidence: int


@dataclass(frozen=True, slots=True)
class AuthorTrust:
    login: str
    level: Level
    rate: float | None
    evidence: int
    by_hand: bool
    next_step: str
    pulls: int
    """Those scored in the period."""
    over_time: tuple[Standing, ...]


def all_authors(history: History, settings: Settings, now: datetime) -> list[Trust]:
    """Newcomers whose first pull request is still open included."""
    own: dict[int, list[AuthorEvent]] = {pull.author.id: [] for pull in history.pulls}
    people = {pull.author.id: pull.author for pull in history.pulls}
    for event in history.scores:
        own.setdefault(event.author.id, []).append(event)
        people.setdefault(event.author.id, event.author)
    return [trust_of(people[author], events, settings, now) for author, events in sorted(own.items())]


def authors_trust(scores: Sequence[AuthorEvent], period: Period, settings: Settings) -> tuple[AuthorTrust, ...]:
    """Those who finished a pull request in the period, the busiest first."""
    by_author: dict[int, list[AuthorEvent]] = {}
    for event in sorted(scores, key=lambda event: event.at):
        if event.at <= period.until:
            by_author.setdefault(event.author.id, []).append(event)
    most = max(_FEWEST_POINTS, _EFFORT // (len(scores) + 1))
    authors = (_author(own, period, settings, most) for own in by_author.values() if own[-1].at in period)
    return tuple(sorted(authors, key=lambda author: (-author.pulls, author.login)))


def _author(events: Sequence[AuthorEvent], period: Period, settings: Settings, most: int) -> AuthorTrust:
    person, times = events[-1].author, [event.at for event in events]
    inside = events[bisect_left(times, period.since) :]
    reverts = [event.at for event in inside if isinstance(event, Reverted)]
    points = {*_spread([event.at for event in inside], most), *_spread(reverts, _MOST_REVERTS), period.until}
    over_time = []
    for at in sorted(points):
        trust = trust_of(person, events[bisect_left(times, at - WINDOW) : bisect_right(times, at)], settings, at)
        rate = None if trust.rate is None else float(trust.rate)
        over_time.append(Standing(at, trust.level, rate, trust.evidence))
    pulls = len({event.pull for event in inside if not isinstance(event, Reverted)})
    return AuthorTrust(
        person.login, trust.level, rate, trust.evidence, trust.by_hand, trust.next_step, pulls, tuple(over_time)
    )


def _spread(times: Sequence[datetime], most: int) -> Sequence[datetime]:
    return times if len(times) <= most else [times[index * (len(times) - 1) // (most - 1)] for index in range(most)]
