"""A backtest, for a terminal and as JSON."""

import json
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from fractions import Fraction
from typing import Any

from bot.model.backtest import Backtest, Replayed, Tally
from bot.model.github.people import Level
from bot.model.trust import Trust
from bot.model.wording import counted, listed, percent
from bot.policy.trust.backtest import tally
from bot.render.escape import plain, shortened
from bot.render.terminal import columns

ASSUMPTIONS = (
    "Each commit on the default branch's first-parent line was one pull request, pushed by its author alone.",
    "Its author had write access, its CI passed, and a person approved it unless morph would have.",
    "There were no coverage reports and no proofs, which would have lowered the risk of some changes.",
    "Only the merged result is on record, so it passed at the first try unless a gate fails on that result.",
    "Everyone starts with no trust at the first change replayed, and today's configuration applies throughout.",
)
FIXED_LATER = (
    '"Fixed later" means that a commit whose subject says "fix" rewrote one of the change\'s source lines within 90 '
    'days. It is a weak label. It misses fixes that only add lines or do not say "fix", and it counts a fix to a typo '
    "or to an older bug on the same line. Use it to compare rows, not as a rate of bugs."
)
_MOST_LISTED = 15
_TALLY_HEADER = ("Changes", "Reverted", "Source changes", "Fixed later")


def backtest_json(backtest: Backtest) -> dict[str, Any]:
    changes = backtest.changes
    unattended = [change for change in changes if change.auto_merged]
    return {
        "changes": len(changes),
        "blocked": sum(bool(change.failure) for change in changes),
        "auto_approved": sum(change.auto_approved for change in changes),
        "auto_merged": len(unattended),
        "auto_merged_then_reverted": tally(unattended).reverted,
        "auto_merged_then_fixed": tally(unattended).fixed_later if backtest.knows_fixes else None,
        "reverted": tally(changes).reverted,
        "fixed_later": tally(changes).fixed_later if backtest.knows_fixes else None,
        "unread": sum(change.unread for change in changes),
        "trade_offs": [asdict(trade_off) for trade_off in backtest.trade_offs],
        "suggested_authors": _suggested_logins(backtest),
        "assumptions": [*ASSUMPTIONS, FIXED_LATER],
        "commits": [_change_json(change) for change in changes],
    }


def _change_json(change: Replayed) -> dict[str, Any]:
    return {
        "sha": change.commit.sha,
        "subject": _subject(change),
        "author": change.author.login,
        "risk": change.risk,
        "errors": [{"rule": error.rule, "path": error.path, "line": error.line} for error in change.errors],
        "blocked": bool(change.failure),
        "held_because": change.held_because,
        "auto_approved": change.auto_approved,
        "auto_merged": change.auto_merged,
        "reverted": change.reverted,
        "changes_source": change.hindsight is not None,
        "fixed_later": change.fixed_later,
        "fixed_by": change.hindsight and change.hindsight.fixed_by,
    }


def backtest_text(backtest: Backtest) -> str:
    assumptions = [f"- {assumption}" for assumption in ASSUMPTIONS]
    blocks = [
        _outcomes(backtest),
        *_blocked(backtest),
        *_held(backtest),
        *_regretted(backtest),
        *_trade_offs(backtest),
        *_suggestions(backtest),
        _about_fixes(backtest),
        "\n".join(["git shows neither reviews nor CI, so this assumes:", *assumptions]),
    ]
    return "\n\n".join(blocks)


def _outcomes(backtest: Backtest) -> str:
    changes = backtest.changes
    groups = {
        "merged unattended": [change for change in changes if change.auto_merged],
        "needed a person": [change for change in changes if change.held_because],
        "blocked by a gate": [change for change in changes if change.failure],
        "all": changes,
    }
    rows = [(label, *_cells(tally(group), tally(changes))) for label, group in groups.items()]
    table = columns([(f"Of {counted(len(changes), 'change')}", *_TALLY_HEADER), *rows])
    if unread := sum(change.unread for change in changes):
        return f"{table}\n{counted(unread, 'change')} could not be read, and so did not merge unattended."
    return table


def _cells(group: Tally, whole: Tally) -> tuple[str, ...]:
    return (
        _share(group.changes, whole.changes),
        str(group.reverted),
        _share(group.source_changes, whole.source_changes),
        _share(group.fixed_later, group.source_changes),
    )


def _share(count: int, total: int) -> str:
    return f"{count} ({percent(Fraction(count, total))})" if total else "-"


def _blocked(backtest: Backtest) -> Iterator[str]:
    blocked = [change for change in reversed(backtest.changes) if change.failure]
    rows = []
    for change in blocked[:_MOST_LISTED]:
        why = f"{change.errors[0].rule} in {change.errors[0].place}" if change.errors else change.failure
        rows.append((change.commit.sha[:7], why, _subject(change)))
    if rows:
        yield columns([("Blocked", "Why", "Subject"), *rows])
    if len(blocked) > _MOST_LISTED:
        rules = Counter(rule for change in blocked for rule in sorted({error.rule for error in change.errors}))
        yield "By rule, in all: " + ", ".join(f"{rule} {count}" for rule, count in rules.most_common())


def _held(backtest: Backtest) -> Iterator[str]:
    reasons = Counter(reason for change in backtest.changes for reason in change.held_because)
    if reasons:
        yield columns([("Needed a person for", "Changes"), *reasons.most_common(_MOST_LISTED)])


def _regretted(backtest: Backtest) -> Iterator[str]:
    rows = []
    for change in reversed(backtest.changes):
        if change.auto_merged and change.reverted:
            rows.append((change.commit.sha[:7], "reverted", _subject(change)))
        elif change.auto_merged and change.hindsight and change.hindsight.fixed_by:
            rows.append((change.commit.sha[:7], f"fixed by {change.hindsight.fixed_by[:7]}", _subject(change)))
    if rows:
        yield columns([("Merged unattended", "And then", "Subject"), *rows[:_MOST_LISTED]])


def _trade_offs(backtest: Backtest) -> Iterator[str]:
    by_people = tally([change for change in backtest.changes if not change.author.is_bot])
    rows = []
    for trade_off in backtest.trade_offs:
        rows.append((f"merge.risk: {trade_off.risk}", *_cells(trade_off.unattended, by_people)))
        if trade_off.size_limit:
            label = f"  or a size limit of {counted(trade_off.size_limit, 'line')}"
            rows.append((label, *_cells(trade_off.under_size_limit, by_people)))
    rows.append(("all changes by people", *_cells(by_people, by_people)))
    yield columns([("Unattended, if every person were trusted", *_TALLY_HEADER), *rows])


def _suggestions(backtest: Backtest) -> Iterator[str]:
    if levels := _suggested_logins(backtest):
        lines = [f"    {json.dumps(login)}: {level}" for login, level in levels.items()]
        yield "\n".join(["So as not to start cold, add this to .morph/config.yml:", "", "trust:", "  authors:", *lines])
    by_name = [trust for trust in _earned(backtest) if trust.person.login not in backtest.logins]
    if by_name:
        names = listed((f"{trust.person.login} ({trust.level})" for trust in by_name), most=_MOST_LISTED)
        yield plain(f"# git does not show the GitHub logins of {names}. Add them to trust.authors yourself.")


def _about_fixes(backtest: Backtest) -> str:
    if not backtest.knows_fixes:
        return "This clone lacks some files, so morph could not tell which changes were fixed later."
    recent = sum(not change.hindsight.is_final for change in backtest.changes if change.hindsight)
    if recent:
        return f"{FIXED_LATER} For {counted(recent, 'source change')}, those 90 days are not over yet."
    return FIXED_LATER


def _earned(backtest: Backtest) -> list[Trust]:
    people = (trust for trust in backtest.trusts if not trust.person.is_bot)
    return [trust for trust in people if trust.level is not Level.LOW and not trust.by_hand]


def _suggested_logins(backtest: Backtest) -> dict[str, Level]:
    return {trust.person.login: trust.level for trust in _earned(backtest) if trust.person.login in backtest.logins}


def _subject(change: Replayed) -> str:
    return shortened(change.commit.message.partition("\n")[0], 72)
