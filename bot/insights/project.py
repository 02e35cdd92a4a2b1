"""What the ledger says about a period."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, datetime

from bot.insights.audit import AuditAction
from bot.insights.figures import Share, mean, median, ninetieth
from bot.insights.history import History, by_feature
from bot.insights.period import Period
from bot.insights.pulls import PullRecord
from bot.insights.waiting import Waiting, waiting_pulls
from bot.model.events import Reverted
from bot.model.gates import APPROVABLE, Gate
from bot.model.turns import Party

LISTED = 10


@dataclass(frozen=True, slots=True)
class Interval:
    start: date
    unfinished: bool
    """It goes on after the period ends, so its counts are not yet comparable with the others'."""
    features_completed: int
    merged: int
    merged_unattended: int
    unattended: Share
    first_try: Share


@dataclass(frozen=True, slots=True)
class Unattended:
    """The merges for which no person was asked."""

    share: Share
    """Of all merges, as are the halves of the period."""
    first_half: Share
    second_half: Share
    fixed_later: Share
    """Of those where git could tell."""
    others_fixed_later: Share
    """The same figure for the merges that a person approved."""


@dataclass(frozen=True, slots=True)
class PartyFigures:
    """How long pull requests waited for their authors, for reviewers, and so on."""

    party: Party
    pulls: int
    median_seconds: float | None
    p90_seconds: float | None
    share_of_time: float


@dataclass(frozen=True, slots=True)
class GateFigures:
    gate: Gate
    waited: int
    """How many pull requests it held."""
    median_seconds: float | None
    p90_seconds: float | None
    automatic: Share
    """Of its approvals."""
    lapsed: int


@dataclass(frozen=True, slots=True)
class RuleFigures:
    rule: str
    pulls: int
    findings: int
    waived: int
    pulls_unwaived: int


@dataclass(frozen=True, slots=True)
class MergedPull:
    pull: int
    title: str
    url: str
    author: str
    at: datetime
    iterations: int
    unattended: bool


@dataclass(frozen=True, slots=True)
class RevertedPull:
    pull: int
    title: str
    url: str
    author: str
    at: datetime
    reason: str


@dataclass(frozen=True, slots=True)
class ProjectStats:
    pulls: int
    merged: int
    merged_unattended: int
    closed_unmerged: int
    open: int
    """At the end of the period, however long ago they last moved."""
    features_completed: int
    median_seconds_to_merge: float | None
    unattended: Unattended
    first_try: Share
    """Of checkpoints."""
    mean_iterations: float | None
    iterations: Mapping[int, int]
    """How many merged pull requests took each number."""
    approved_automatically: Share
    reverted: int
    timeline: tuple[Interval, ...]
    turns: tuple[PartyFigures, ...]
    gates: tuple[GateFigures, ...]
    rules: tuple[RuleFigures, ...]
    waiting: tuple[Waiting, ...]
    latest_merges: tuple[MergedPull, ...]
    latest_reverts: tuple[RevertedPull, ...]


def project_stats(history: History, period: Period) -> ProjectStats | None:
    """Returns None when nothing happened in the period, and nothing was waiting at its end."""
    pulls = sorted((pull for pull in history.pulls if pull.at in period), key=lambda pull: (pull.at, pull.number))
    reverts = _reverts(history, period)
    waiting = waiting_pulls(history.pulls, period.until)
    if not (pulls or reverts or waiting):
        return None
    merged = [pull for pull in pulls if pull.merged]
    completions = [feature.completed for feature in by_feature(history.pulls, ()).values()]
    completed = [at for at in completions if at and at in period]
    return ProjectStats(
        pulls=len(pulls),
        merged=len(merged),
        merged_unattended=sum(pull.unattended for pull in merged),
        closed_unmerged=sum(1 for pull in pulls if pull.closed and not pull.merged),
        open=sum(1 for pull in history.pulls if not pull.closed),
        features_completed=len(completed),
        median_seconds_to_merge=median([max(0, (pull.at - pull.opened).total_seconds()) for pull in merged]),
        unattended=_unattended(merged, history, period),
        first_try=_first_try(pulls),
        mean_iterations=mean([pull.iterations for pull in merged]),
        iterations=dict(sorted(Counter(pull.iterations for pull in merged).items())),
        approved_automatically=Share.among(automatic for pull in pulls for automatic in pull.approvals.values()),
        reverted=len(reverts),
        timeline=_timeline(pulls, completed, period),
        turns=_parties(pulls),
        gates=_gates(pulls),
        rules=_rules(pulls),
        waiting=tuple(waiting),
        latest_merges=tuple(_merged_pull(pull) for pull in reversed(merged[-LISTED:])),
        latest_reverts=tuple(reverts[:LISTED]),
    )


def _first_try(pulls: Sequence[PullRecord]) -> Share:
    return Share.among(passed for pull in pulls for passed in pull.first_tries)


def _unattended(merged: Sequence[PullRecord], history: History, period: Period) -> Unattended:
    followed = [pull for pull in merged if pull.number in history.fixed_later]
    return Unattended(
        share=Share.among(pull.unattended for pull in merged),
        first_half=Share.among(pull.unattended for pull in merged if pull.at < period.middle),
        second_half=Share.among(pull.unattended for pull in merged if pull.at >= period.middle),
        fixed_later=Share.among(history.fixed_later[pull.number] for pull in followed if pull.unattended),
        others_fixed_later=Share.among(history.fixed_later[pull.number] for pull in followed if not pull.unattended),
    )


def _timeline(pulls: Sequence[PullRecord], completed: Sequence[datetime], period: Period) -> tuple[Interval, ...]:
    steps: dict[date, list[PullRecord]] = {start: [] for start in period.starts}
    for pull in pulls:
        steps[period.start_of(pull.at)].append(pull)
    features = Counter(map(period.start_of, completed))
    intervals = []
    for start, in_step in steps.items():
        unattended = Share.among(pull.unattended for pull in in_step if pull.merged)
        intervals.append(
            Interval(
                start=start,
                unfinished=period.is_unfinished(start),
                features_completed=features[start],
                merged=unattended.of,
                merged_unattended=unattended.count,
                unattended=unattended,
                first_try=_first_try(in_step),
            )
        )
    return tuple(intervals)


def _parties(pulls: Sequence[PullRecord]) -> tuple[PartyFigures, ...]:
    """Returns the parties that pull requests waited for, the one that took the most time first."""
    waits: dict[Party, list[float]] = {}
    for pull in pulls:
        for party, seconds in pull.time.by_party.items():
            if seconds and party is not Party.NOBODY:
                waits.setdefault(party, []).append(seconds)
    all_seconds = sum(map(sum, waits.values()))
    figures = [
        PartyFigures(party, len(times), median(times), ninetieth(times), sum(times) / all_seconds)
        for party, times in waits.items()
    ]
    return tuple(sorted(figures, key=lambda party: -party.share_of_time))


def _gates(pulls: Sequence[PullRecord]) -> tuple[GateFigures, ...]:
    trail = [entry for pull in pulls for entry in pull.trail]
    lapsed = Counter(entry.gate for entry in trail if entry.action is AuditAction.LAPSED and entry.by)
    figures = []
    for gate in Gate:
        waits = [pull.time.by_gate[gate] for pull in pulls if gate in pull.time.by_gate]
        automatic = Share.among(pull.approvals[gate] for pull in pulls if gate in pull.approvals)
        if waits or gate in APPROVABLE:
            figures.append(GateFigures(gate, len(waits), median(waits), ninetieth(waits), automatic, lapsed[gate]))
    return tuple(figures)


def _rules(pulls: Sequence[PullRecord]) -> tuple[RuleFigures, ...]:
    in_pulls, findings, waived, unwaived = Counter[str](), Counter[str](), Counter[str](), Counter[str]()
    for pull in pulls:
        unwaived.update(pull.unwaived_rules)
        for rule in {*pull.fired, *pull.waived}:
            in_pulls[rule] += 1
            waived[rule] += pull.waived.get(rule, 0)
            findings[rule] += max(pull.fired.get(rule, 0), pull.waived.get(rule, 0))
    rules = [RuleFigures(rule, in_pulls[rule], findings[rule], waived[rule], unwaived[rule]) for rule in in_pulls]
    return tuple(sorted(rules, key=lambda rule: (-rule.findings, rule.rule)))


def _merged_pull(pull: PullRecord) -> MergedPull:
    return MergedPull(pull.number, pull.title, pull.url, pull.author.login, pull.at, pull.iterations, pull.unattended)


def _reverts(history: History, period: Period) -> list[RevertedPull]:
    by_number = {pull.number: pull for pull in history.pulls}
    reverts = []
    for event in history.scores:
        if isinstance(event, Reverted) and event.at in period:
            pull = by_number.get(event.pull)
            title, url = (pull.title, pull.url) if pull else ("", "")
            reverts.append(RevertedPull(event.pull, title, url, event.author.login, event.at, event.reason))
    return sorted(reverts, key=lambda revert: revert.at, reverse=True)
