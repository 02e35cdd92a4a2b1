"""The statistics in words, for the terminal, a job summary and the dashboard alike."""

from dataclasses import dataclass
from datetime import date, datetime
from fractions import Fraction
from typing import assert_never

from bot.insights.figures import Share
from bot.insights.period import Period
from bot.insights.progress import FeatureProgress
from bot.insights.project import ProjectStats, Unattended
from bot.insights.stats import Stats
from bot.insights.threads import Metrics
from bot.insights.waiting import Waiting
from bot.model.turns import Party
from bot.model.wording import counted, listed, percent

UNKNOWN = "\N{EN DASH}"
FIXED_LATER = (
    'A merge was fixed later if a commit whose subject says "fix" rewrote one of its source lines within 90 days. '
    "That misses fixes that only add lines, and counts fixes of typos. Recent merges have had less time."
)
_MINUTE = 60
_HOUR = 60 * _MINUTE
_DAY = 24 * _HOUR


@dataclass(frozen=True, slots=True)
class Headline:
    label: str
    value: str
    note: str


def duration(seconds: float | None) -> str:
    if seconds is None:
        return UNKNOWN
    if seconds >= 2 * _DAY:
        return f"{round(seconds / _DAY, 1):g} d"
    if seconds >= _HOUR:
        return f"{round(seconds / _HOUR, 1):g} h"
    if seconds >= 10 * _MINUTE:
        return f"{seconds // _MINUTE:.0f} min"
    if seconds >= _MINUTE:
        return f"{round(seconds / _MINUTE, 1):g} min"
    return f"{round(seconds, 1):g} s"


def rate(value: float | None) -> str:
    return UNKNOWN if value is None else percent(Fraction(value).limit_denominator())


def number(value: float | None) -> str:
    return UNKNOWN if value is None else f"{value:,.0f}"


def dollars(value: float | None) -> str:
    if value is None:
        return UNKNOWN
    return "<$0.01" if 0 < value < 0.005 else f"${value:,.2f}"


def share(value: Share) -> str:
    return f"{rate(value.rate)} of {value.of:,}" if value.of else UNKNOWN


def day(at: date | datetime) -> str:
    return f"{at:%Y-%m-%d}"


def span(period: Period) -> str:
    return f"{day(period.since)} to {day(period.until)} (UTC)"


def party_name(party: Party) -> str:
    """Returns the words that follow "waiting for"."""
    match party:
        case Party.AUTHOR:
            return "the author"
        case Party.REVIEWER:
            return "a reviewer"
        case Party.CI:
            return "CI"
        case Party.MERGER:
            return "someone to merge it"
        case Party.ADMIN:
            return "an admin"
        case Party.MORPH:
            return "morph"
        case Party.NOBODY:
            return "nobody"
        case _:
            assert_never(party)


def waiting_for(item: Waiting) -> str:
    """Returns the words that follow "waiting for", with names where the ledger has them."""
    if not item.people:
        return party_name(item.party)
    names = listed(item.people, "or")
    if item.party is Party.AUTHOR:
        return f"{names} to finish the draft" if item.draft else f"{names} to revise it"
    if item.party is Party.REVIEWER:
        return f"{names} to review it"
    if item.party is Party.MERGER:
        return f"{names} to merge it"
    return names


def title_of(item: Waiting) -> str:
    return item.title or f"A pull request by {item.author}"


def tasks_done(feature: FeatureProgress) -> str:
    if not feature.total:
        return UNKNOWN
    words = f"{feature.done:,} of {feature.total:,}"
    if feature.done_in_open_pulls:
        words += f", and {feature.done_in_open_pulls:,} more in review"
    return words


def no_history(stats: Stats, fetch: str) -> list[str]:
    """Says why there are no figures, and then how to get some."""
    if stats.last_recorded:
        return [
            "Nothing was recorded in this period.",
            f"The latest record is from {day(stats.last_recorded)}. Leave out `--since` and `--until` to see it.",
        ]
    return [
        "There is no history here yet.",
        f"If morph already runs on GitHub, fetch its ledger: `{fetch}`",
        "If it does not, `morph init` adds the workflows. The figures start with the first pull request.",
        "`morph run FEATURE` records an agent's run, and `morph demo` shows a finished example.",
    ]


def project_headlines(project: ProjectStats) -> list[Headline]:
    tries = project.first_try
    return [
        _unattended(project.unattended),
        _fixed_later(project.unattended),
        _waiting(project),
        _merges(project),
        Headline("Features completed", number(project.features_completed), "last task merged"),
        Headline("First-try pass rate", rate(tries.rate), f"{tries.count:,} of {counted(tries.of, 'checkpoint')}"),
    ]


def thread_headlines(metrics: Metrics) -> list[Headline]:
    per_turn = f"a turn: mean {number(metrics.mean_tokens)}, peak {number(metrics.peak_tokens)}"
    with_cost = f"reported for {metrics.turns_with_cost:,} of {counted(metrics.turns, 'turn')}"
    busy = "no parallel run" if metrics.parallel_efficiency is None else "of workers' time busy"
    return [
        Headline("Agent runs", number(metrics.runs), f"{metrics.completed:,} completed"),
        Headline("Duration", duration(metrics.mean_seconds), "mean for a run"),
        Headline("Tokens", _large(metrics.tokens), "not reported" if metrics.tokens is None else per_turn),
        Headline("Cost", dollars(metrics.cost), "not reported" if metrics.cost is None else with_cost),
        Headline("Interventions", number(metrics.interventions), "calls on a person"),
        Headline("Parallel efficiency", rate(metrics.parallel_efficiency), busy),
    ]


def _unattended(unattended: Unattended) -> Headline:
    note = f"{unattended.share.count:,} of {counted(unattended.share.of, 'merge')}"
    first, second = unattended.first_half.rate, unattended.second_half.rate
    if first is not None and second is not None and first != second:
        direction = "up" if second > first else "down"
        note += f"; {direction} from {rate(first)} to {rate(second)} over the period"
    return Headline("Merged with nobody asked", rate(unattended.share.rate), note)


def _fixed_later(unattended: Unattended) -> Headline:
    fixed, others = unattended.fixed_later, unattended.others_fixed_later
    if not fixed.of:
        return Headline("Of those, fixed later", UNKNOWN, "nothing to measure yet")
    note = f"{fixed.count:,} of the {fixed.of:,} that changed source"
    if others.of:
        note += f", against {rate(others.rate)} of reviewed merges"
    return Headline("Of those, fixed later", rate(fixed.rate), note)


def _waiting(project: ProjectStats) -> Headline:
    ready = [item for item in project.waiting if not item.draft]
    notes = []
    if ready:
        notes.append(f"longest {duration(ready[0].seconds)}")
    if drafts := len(project.waiting) - len(ready):
        notes.append(f"plus {counted(drafts, 'draft')}")
    return Headline("Waiting", number(len(ready)), "; ".join(notes))


def _merges(project: ProjectStats) -> Headline:
    notes = []
    if project.merged:
        notes.append(f"median {duration(project.median_seconds_to_merge)} from opening")
    if project.reverted:
        notes.append(f"{project.reverted:,} reverted")
    return Headline("Merges", number(project.merged), "; ".join(notes))


def _large(value: int | None) -> str:
    return f"{value / 1e6:,.1f} M" if value and value >= 10_000_000 else number(value)
