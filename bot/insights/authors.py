"""Each author's trust through a period, by the same rule that the gates use."""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from bot.config.settings import Settings
from bot.insights.history import History
from bot.insights.period import Period
from bot.model.events import Reverted, Scored
from bot.model.github.people import Level, Person
from bot.model.trust import Trust
from bot.model.wording import counted, percent
from bot.policy.trust.levels import WINDOW, trust_of

_FEWEST_POINTS = 12
_MOST_REVERTS = 4
_EFFORT = 100_000
"""Trust is worked out afresh at each point, so a long history gets a sample: events times points stays near this."""

_Record = Sequence[Scored | Reverted]


@dataclass(frozen=True, slots=True)
class TrustPoint:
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
    reason: str
    """Why the author is at this level."""
    next_step: str
    pulls: int
    """How many were scored in the period."""
    over_time: tuple[TrustPoint, ...]


def all_authors(history: History, settings: Settings, now: datetime) -> list[Trust]:
    """Returns everyone's trust, including newcomers whose first pull request is still open."""
    return [trust_of(person, record, settings, now) for person, record in _records(history, now).items()]


def authors_trust(history: History, period: Period, settings: Settings) -> tuple[AuthorTrust, ...]:
    """Returns those who finished a pull request in the period or have one open, the busiest first."""
    with_open_pull = {pull.author.id for pull in history.pulls if not pull.closed}
    most_points = max(_FEWEST_POINTS, _EFFORT // (len(history.scores) + 1))
    authors = []
    for person, record in _records(history, period.until).items():
        if person.id in with_open_pull or (record and record[-1].at in period):
            authors.append(_author(person, record, period, settings, most_points))
    return tuple(sorted(authors, key=lambda author: (-author.pulls, author.login)))


def _records(history: History, until: datetime) -> dict[Person, _Record]:
    """Returns each author, by their latest login, with their scores and reverts in order."""
    people = {pull.author.id: pull.author for pull in history.pulls}
    records: dict[int, list[Scored | Reverted]] = {}
    for event in sorted(history.scores, key=lambda event: event.at):
        if event.at <= until:
            records.setdefault(event.author.id, []).append(event)
            people[event.author.id] = event.author
    return {people[author]: records.get(author, []) for author in sorted(people)}


def _author(person: Person, record: _Record, period: Period, settings: Settings, most_points: int) -> AuthorTrust:
    times = [event.at for event in record]

    def trust_at(at: datetime) -> Trust:
        in_window = record[bisect_left(times, at - WINDOW) : bisect_right(times, at)]
        return trust_of(person, in_window, settings, at)

    in_period = record[bisect_left(times, period.since) :]
    reverts = [event.at for event in in_period if isinstance(event, Reverted)]
    sampled = {*_spread([event.at for event in in_period], most_points), *_spread(reverts, _MOST_REVERTS)}
    over_time = [_point(at, trust_at(at)) for at in sorted(sampled - {period.until})]
    trust = trust_at(period.until)
    over_time.append(_point(period.until, trust))
    return AuthorTrust(
        login=person.login,
        level=trust.level,
        rate=over_time[-1].rate,
        evidence=trust.evidence,
        by_hand=trust.by_hand,
        reason=_reason(trust),
        next_step=trust.next_step,
        pulls=len({event.pull for event in in_period if isinstance(event, Scored)}),
        over_time=tuple(over_time),
    )


def _point(at: datetime, trust: Trust) -> TrustPoint:
    rate = None if trust.rate is None else float(trust.rate)
    return TrustPoint(at, trust.level, rate, trust.evidence)


def _reason(trust: Trust) -> str:
    if trust.by_hand:
        return "Set by hand in `trust.authors`."
    if trust.rate is None:
        return f"No pull request finished in the last {WINDOW.days} days."
    return f"{percent(trust.rate)} at the first try, and {counted(trust.evidence, 'merge')} that a person approved."


def _spread(times: Sequence[datetime], most: int) -> Sequence[datetime]:
    """Returns an even sample, with the first and the last."""
    if len(times) <= most:
        return times
    return [times[index * (len(times) - 1) // (most - 1)] for index in range(most)]
