"""Trust and backtests, for a terminal and as JSON."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

from bot.model.people import Level
from bot.model.trust import Outcome, Trust
from bot.model.wording import counted, percent
from bot.policy.trust.backtest import ASSUMPTIONS, Backtest, Replayed
from bot.render.escape import plain, redacted, shortened
from bot.render.terminal import columns

_MOST_LISTED = 15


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
                "number": each.pull,
                "at": each.at.isoformat(),
                "score": float(each.score),
                "merged": each.merged,
                "evidence": each.is_evidence,
                "reverted": each.reverted,
            }
            for each in trust.outcomes
        ],
    }


def trust_table(trusts: Sequence[Trust]) -> str:
    rows = [
        (
            each.person.login,
            each.level,
            _rate(each),
            each.evidence,
            "Set in trust.authors." if each.by_hand else each.next_step,
        )
        for each in trusts
    ]
    return columns([("Author", "Level", "First try", "Evidence", "Next"), *rows])


def trust_detail(trust: Trust) -> str:
    rows = [(each.pull, each.at.date(), percent(each.score), _outcome(each)) for each in reversed(trust.outcomes)]
    behind = (
        columns([("Pull request", "Closed", "Score", "Outcome"), *rows])
        if rows
        else "No pull request in the last 180 days."
    )
    return f"{trust_table([trust])}\n\n{behind}"


def _rate(trust: Trust) -> str:
    return "-" if trust.rate is None else percent(trust.rate)


def _outcome(outcome: Outcome) -> str:
    what = "reverted" if outcome.reverted else "merged" if outcome.merged else "closed while failing"
    return f"{what}, counts as evidence" if outcome.is_evidence else what


def backtest_json(backtest: Backtest) -> dict[str, Any]:
    return {
        "changes": len(backtest.changes),
        **{name: len(changes) for name, changes in _groups(backtest).items()},
        "suggested_authors": {trust.person.login: trust.level for trust in _suggested(backtest)},
        "assumptions": ASSUMPTIONS,
        "commits": [
            {
                "sha": each.commit.sha,
                "subject": redacted(_subject(each)),
                "author": each.author.login,
                "errors": [
                    {"rule": error.rule, "path": redacted(error.path), "line": error.line} for error in each.errors
                ],
                "auto_approved": each.auto_approved,
                "auto_merged": each.auto_merged,
                "reverted": each.reverted,
            }
            for each in backtest.changes
        ],
    }


def backtest_text(backtest: Backtest) -> str:
    return "\n\n".join(_backtest_blocks(backtest))


def _backtest_blocks(backtest: Backtest) -> Iterator[str]:
    groups, total = _groups(backtest), len(backtest.changes)
    labels = (
        "blocked by a validator",
        "a gate approved itself",
        "merged with no one asked",
        "of those, later reverted",
        "reverted in all",
        "could not be read",
    )
    rows = [
        (label, len(each), percent(Fraction(len(each), total or 1)))
        for label, each in zip(labels, groups.values(), strict=True)
    ]
    yield columns([(f"Of {counted(total, 'change')}", "Count", "Share"), *rows])
    if blocked := groups["blocked"][::-1]:
        rules = Counter(rule for each in blocked for rule in {error.rule for error in each.errors})
        listing = [
            (each.commit.sha[:7], each.errors[0].rule, f"{each.errors[0].path}:{each.errors[0].line}", _subject(each))
            for each in blocked
        ]
        yield columns([("Blocked", "Rule", "Place", "Subject"), *listing[:_MOST_LISTED]])
        if len(blocked) > _MOST_LISTED:
            yield "By rule, in all: " + ", ".join(f"{rule} {count}" for rule, count in rules.most_common())
    if regretted := groups["auto_merged_then_reverted"]:
        yield columns(
            [("Merged, then reverted", "Subject"), *((each.commit.sha[:7], _subject(each)) for each in regretted)]
        )
    if suggested := _suggested(backtest):
        lines = [_suggestion(trust, backtest) for trust in suggested]
        yield "\n".join(["So as not to start cold, add this to .morph/config.yml:", "", "trust:", "  authors:", *lines])
    yield "\n".join(["git shows neither reviews nor CI, so this assumes:", *(f"- {each}" for each in ASSUMPTIONS)])


def _suggestion(trust: Trust, backtest: Backtest) -> str:
    name = trust.person.login
    advice = "" if name in backtest.logins else "  # put their GitHub login here"
    return plain(f"    {json.dumps(name, ensure_ascii=False)}: {trust.level}{advice}")


def _groups(backtest: Backtest) -> dict[str, list[Replayed]]:
    changes = backtest.changes
    return {
        "blocked": [each for each in changes if each.errors],
        "auto_approved": [each for each in changes if each.auto_approved],
        "auto_merged": [each for each in changes if each.auto_merged],
        "auto_merged_then_reverted": [each for each in changes if each.auto_merged and each.reverted],
        "reverted": [each for each in changes if each.reverted],
        "unread": [each for each in changes if each.unread],
    }


def _suggested(backtest: Backtest) -> list[Trust]:
    return [
        each for each in backtest.trusts if each.level is not Level.LOW and not each.by_hand and not each.person.is_bot
    ]


def _subject(replayed: Replayed) -> str:
    return shortened(replayed.commit.message.partition("\n")[0], 72)
