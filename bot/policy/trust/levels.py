"""An author's level of trust, from what their pull requests scored."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from fractions import Fraction
from itertools import pairwise

from bot.config.settings import Settings
from bot.model.events import Event, Reverted, Scored
from bot.model.github.people import Level, Person
from bot.model.trust import PullScore, Trust
from bot.model.wording import counted, listed, percent
from bot.policy.event_history import every
from bot.policy.loop import Loop, Stop

WINDOW = timedelta(days=180)
LATEST = 50
EVIDENCE_A_DAY = 3
PROBATION = 5


@dataclass(frozen=True, slots=True)
class LevelBar:
    """What a level takes: a first-try rate, and a number of merges that a person approved."""

    rate: Fraction
    evidence: int
    inclusive: bool = True

    def rate_is_met(self, rate: Fraction) -> bool:
        return rate >= self.rate if self.inclusive else rate > self.rate


BARS = {
    Level.MEDIUM: LevelBar(Fraction("0.80"), 5),
    Level.HIGH: LevelBar(Fraction("0.90"), 10),
    Level.MAXIMUM: LevelBar(Fraction("0.95"), 20, inclusive=False),
}
_NEXT_LEVEL = dict(pairwise(Level))


def score_of(loop: Loop) -> Fraction | None:
    """Returns the share of checkpoints that passed at the first try, or None if there was nothing to judge."""
    if loop.stop is Stop.ABORTED:
        return Fraction(0)
    checkpoints = len(loop.first_tries) + loop.rejections
    if not checkpoints:
        return None
    return Fraction(loop.first_tries.count(True), checkpoints)


def trust_of(person: Person, events: Iterable[Event], settings: Settings, now: datetime) -> Trust:
    """Returns a person's trust, from the events on record.

    Other people's events, and those older than `WINDOW`, are passed over.
    """
    own = [event for event in events if isinstance(event, Scored | Reverted) and event.author.id == person.id]
    recent = sorted((event for event in own if event.at >= now - WINDOW), key=lambda event: event.at)
    outcomes = _outcomes(recent)
    record = Trust(
        person,
        Level.LOW,
        rate=_rate(outcomes[-LATEST:]),
        evidence=sum(1 for outcome in outcomes if outcome.is_evidence),
        outcomes=outcomes,
        approved_designs=sum(1 for scored in every(Scored, recent) if scored.merged and scored.design_approved),
    )
    if probation := _probation(recent, outcomes):
        owed = f"A revert set the level to low for {counted(probation, 'more clean merge')}."
        return replace(record, probation=probation, next_step=owed)
    by_hand = settings.trust.authors.get(person.login.lower())
    level = by_hand or _earned_level(record)
    ceiling = settings.trust.ceiling
    if ceiling is not Level.MAXIMUM and level.rank >= ceiling.rank:
        return replace(record, level=ceiling, by_hand=bool(by_hand), next_step="`trust.ceiling` allows no more.")
    if by_hand:
        return replace(record, level=level, by_hand=True)
    return replace(record, level=level, next_step=_next_step(level, record))


def everyone(events: Iterable[Event], settings: Settings, now: datetime) -> list[Trust]:
    """Returns the trust of every author on record or in `trust.authors`, the most trusted first."""
    by_author: dict[int, list[Scored | Reverted]] = {}
    for event in events:
        if isinstance(event, Scored | Reverted):
            by_author.setdefault(event.author.id, []).append(event)
    trusts = [trust_of(own[-1].author, own, settings, now) for own in by_author.values()]
    unrecorded = settings.trust.authors.keys() - {trust.person.login.lower() for trust in trusts}
    trusts += [trust_of(Person(0, login), (), settings, now) for login in unrecorded]
    return sorted(trusts, key=lambda trust: (-trust.level.rank, -trust.evidence, trust.person.login))


def _outcomes(events: Sequence[Event]) -> tuple[PullScore, ...]:
    reverted_pulls = {reverted.pull for reverted in every(Reverted, events)}
    latest_scores = {scored.pull: scored for scored in every(Scored, events)}
    approved_per_day: Counter[date] = Counter()
    outcomes = []
    for scored in sorted(latest_scores.values(), key=lambda scored: scored.at):
        is_evidence = False
        if scored.merged and scored.person_approved:
            approved_per_day[scored.at.date()] += 1
            is_evidence = approved_per_day[scored.at.date()] <= EVIDENCE_A_DAY
        reverted = scored.pull in reverted_pulls
        score = Fraction(0) if reverted else scored.score
        outcomes.append(PullScore(scored.pull, scored.at, score, scored.merged, is_evidence, reverted))
    return tuple(outcomes)


def _rate(outcomes: Sequence[PullScore]) -> Fraction | None:
    if not outcomes:
        return None
    return sum((outcome.score for outcome in outcomes), Fraction()) / len(outcomes)


def _probation(events: Sequence[Scored | Reverted], outcomes: Sequence[PullScore]) -> int:
    """Returns how many clean merges are still owed after the latest revert."""
    clean = {outcome.pull for outcome in outcomes if outcome.merged and outcome.score == 1}
    owed = 0
    for event in events:
        if isinstance(event, Reverted):
            owed = PROBATION
        elif owed and event.merged and event.pull in clean:
            owed -= 1
    return owed


def _earned_level(record: Trust) -> Level:
    earned = Level.LOW
    for level, bar in BARS.items():
        if record.rate is not None and bar.rate_is_met(record.rate) and record.evidence >= bar.evidence:
            earned = level
    return earned


def _next_step(level: Level, record: Trust) -> str:
    if level not in _NEXT_LEVEL:
        return ""
    goal = _NEXT_LEVEL[level]
    bar = BARS[goal]
    needs = []
    if record.evidence < bar.evidence:
        merges = counted(bar.evidence - record.evidence, "more merge")
        needs.append(f"{merges} that a person approved (three a day count)")
    if record.rate is not None and not bar.rate_is_met(record.rate):
        needs.append(f"a first-try rate {'of' if bar.inclusive else 'over'} {percent(bar.rate)}")
    return f"{goal.capitalize()} needs {listed(needs)}."
