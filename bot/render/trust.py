"""Authors' trust, for a terminal and as JSON."""

from collections.abc import Sequence
from typing import Any

from bot.model.trust import PullScore, Trust
from bot.model.wording import percent
from bot.render.terminal import columns


def trust_json(trust: Trust) -> dict[str, Any]:
    return {
        "login": trust.person.login,
        "id": trust.person.id or None,
        "level": trust.level,
        "rate": None if trust.rate is None else float(trust.rate),
        "evidence": trust.evidence,
        "probation": trust.probation,
        "set_by_hand": trust.by_hand,
        "next_step": trust.next_step,
        "pull_requests": [
            {
                "number": outcome.pull,
                "at": outcome.at.isoformat(),
                "score": float(outcome.score),
                "merged": outcome.merged,
                "evidence": outcome.is_evidence,
                "reverted": outcome.reverted,
            }
            for outcome in trust.outcomes
        ],
    }


def trust_table(trusts: Sequence[Trust]) -> str:
    return columns([("Author", "Level", "First try", "Evidence", "Next"), *map(_row, trusts)])


def trust_detail(trust: Trust) -> str:
    rows = [
        (outcome.pull, outcome.at.date(), percent(outcome.score), _in_words(outcome))
        for outcome in reversed(trust.outcomes)
    ]
    if not rows:
        return f"{trust_table([trust])}\n\nNo pull request in the last 180 days."
    return f"{trust_table([trust])}\n\n{columns([('Pull request', 'Closed', 'Score', 'PullScore'), *rows])}"


def _row(trust: Trust) -> tuple[object, ...]:
    rate = "-" if trust.rate is None else percent(trust.rate)
    next_step = trust.next_step
    if trust.by_hand and not next_step:
        next_step = "Set in trust.authors."
    return trust.person.login, trust.level, rate, trust.evidence, next_step


def _in_words(outcome: PullScore) -> str:
    if outcome.reverted:
        words = "reverted"
    elif outcome.merged:
        words = "merged"
    else:
        words = "closed while failing"
    return f"{words}, counts as evidence" if outcome.is_evidence else words
