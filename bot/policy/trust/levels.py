"""An author's level, from what their pull requests scored."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from fractions import Fraction
from itertools import pairwise

from bot.config.settings import Settings
from bot.model.events import Event, Reverted, Scored
from bot.model.people import Level, Person
from bot.model.trust import Outcome, Trust
from bot.model.wording import counted, listed, percent
from bot.policy.loop import Loop, Stop

WINDOW = timedelta(days=180)
LATEST = 50
EVIDENCE_A_DAY = 3
PROBATION = 5


@dataclass(frozen=True, slots=True)
class Bar:
    rate: Fraction
    evidence: int
    inclusive: bool = True

    def rate_is_met(self, rate: Fraction) -> bool:
        return rate >= self.rate if self.inclusive else rate > self.rate


BARS = {
    Level.MEDIUM: Bar(Fraction("0.80"), 5),
    Level.HIGH: Bar(Fraction("0.90"), 10),
    Level.MAXIMUM: Bar(Fraction("0.95"), 20, inclusive=False),
}
_NEXT = dict(pairwise(Level))


def score_of(loop: Loop) -> Fraction | None:
    """The share of checkpoints passed at the first try. None if there was nothing to judge."""
    if loop.stop is Stop.ABORTED:
        return Fraction(0)
    checkpoints = len(loop.first_tries) + loop.rejections
    return Fraction(sum(loop.first_tries), checkpoints) if checkpoints else None


def trust_of(person: Person, events: Iterable[Event], settings: Settings, now: datetime) -> Trust:
    """Others' events, and those outside the window, are passed over."""
    own = [event for event in events if isinstance(event, Scored | Reverted) and event.author.id == person.id]
    recent = sorted((event for event in own if event.at >= now - WINDOW), key=lambda event: event.at)
    outcomes = _outcomes(recent)
    latest = outcomes[-LATEST:]
    rate = sum((outcome.score for outcome in latest), Fraction()) / len(latest) if latest else None
    evidence = sum(outcome.is_evidence for outcome in outcomes)
    if probation := _probation(recent, outcomes):
        owed = f"A revert set the level to low for {counted(probation, 'more clean merge')}."
        return Trust(person, Level.LOW, rate, evidence, probation, next_step=owed, outcomes=outcomes)
    if by_hand := settings.trust.authors.get(person.login.lower()):
        return Trust(person, by_hand, rate, evidence, by_hand=True, outcomes=outcomes)
    met = [level for level, bar in BARS.items() if rate and bar.rate_is_met(rate) and evidence >= bar.evidence]
    level = met[-1] if met else Level.LOW
    return Trust(person, level, rate, evidence, next_step=_next_step(level, rate, evidence), outcomes=outcomes)


def everyone(events: Iterable[Event], settings: Settings, now: datetime) -> list[Trust]:
    """Every author on record or in `trust.authors`, the most trusted first."""
    records: dict[int, list[Scored | Reverted]] = {}
    for event in events:
        if isinstance(event, Scored | Reverted):
            records.setdefault(event.author.id, []).append(event)
    trusts = [trust_of(own[-1].author, own, settings, now) for own in records.values()]
    unrecorded = settings.trust.authors.keys() - {trust.person.login.lower() for trust in trusts}
    trusts += [trust_of(Person(0, login), (), settings, now) for login in unrecorded]
    return sorted(trusts, key=lambda trust: (-trust.level.rank, -trust.evidence, trust.person.login))


def _outcomes(events: Sequence[Scored | Reverted]) -> tuple[Outcome, ...]:
    reverted = {event.pull for event in events if isinstance(event, Reverted)}
    scores = {event.pull: event for event in events if isinstance(event, Scored)}
    per_day: Counter[date] = Counter()
    outcomes = []
    for scored in sorted(scores.values(), key=lambda event: event.at):
        approved = scored.merged and scored.person_approved
        per_day[scored.at.date()] += approved
        is_evidence = approved and per_day[scored.at.date()] <= EVIDENCE_A_DAY
        score = Fraction(0) if scored.pull in reverted else scored.score
        outcomes.append(Outcome(scored.pull, scored.at, score, scored.merged, is_evidence, scored.pull in reverted))
    return tuple(outcomes)


def _probation(events: Sequence[Scored | Reverted], outcomes: Sequence[Outcome]) -> int:
    clean = {outcome.pull for outcome in outcomes if outcome.merged and outcome.score == 1}
    owed = 0
    for event in events:
        if isinstance(event, Reverted):
            owed = PROBATION
        elif owed and event.merged and event.pull in clean:
            owed -= 1
    return owed


def _next_step(level: Level, rate: Fraction | None, evidence: int) -> str:
    if not (goal := _NEXT.get(level)):
        return ""
    bar, needs = BARS[goal], []
    if evidence < bar.evidence:
        needs.append(f"{counted(bar.evidence - evidence, 'more merge')} that a person approved (three a day count)")
    if rate is not None and not bar.rate_is_met(rate):
        needs.append(f"a first-try rate {'of' if bar.inclusive else 'over'} {percent(bar.rate)}")
    return f"{goal.capitalize()} needs {listed(needs)}."
