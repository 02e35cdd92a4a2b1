"""The open pull requests: what each waits for, and which of them wait for one person."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import datetime
from typing import assert_never

from bot.insights.pulls import PullRecord
from bot.model.gates import Gate
from bot.model.turns import Party
from bot.policy.review.reviewers import expected_reviewers


@dataclass(frozen=True, slots=True)
class Waiting:
    pull: int
    title: str
    url: str
    author: str
    party: Party
    people: tuple[str, ...]
    """Those who are expected to act. It is empty when that could be anyone of the party."""
    may_act: tuple[str, ...]
    """Those who are allowed to. It is empty when the ledger does not name them."""
    seconds: float
    gate: Gate | None
    reason: str
    action: str
    risk: str | None
    draft: bool


@dataclass(frozen=True, slots=True)
class Inbox:
    to_review: tuple[Waiting, ...]
    as_author: tuple[Waiting, ...]
    could_take: tuple[Waiting, ...]
    """Those that wait for any approver, for a team, or for someone else whose place this person could take."""


def waiting_pulls(pulls: Iterable[PullRecord], now: datetime) -> list[Waiting]:
    """Returns every open pull request, the longest wait first and drafts last."""
    waiting = []
    for pull in pulls:
        if not (current := pull.current):
            continue
        waiting.append(
            Waiting(
                pull=pull.number,
                title=pull.title,
                url=pull.url,
                author=pull.author.login,
                party=current.turn.party,
                people=_expected(pull),
                may_act=current.turn.logins,
                seconds=max(0, (now - current.since).total_seconds()),
                gate=current.gate,
                reason=current.reason,
                action=current.turn.action,
                risk=pull.risk,
                draft=current.draft,
            )
        )
    return sorted(waiting, key=lambda item: (item.draft, -item.seconds, item.pull))


def inbox_of(login: str, waiting: Iterable[Waiting]) -> Inbox:
    """Logins are compared as GitHub compares them, whatever their case, and with or without an `@`."""
    to_review, as_author, could_take = [], [], []
    for item in waiting:
        is_author = _is_among(login, [item.author])
        is_expected = _is_among(login, item.people)
        if item.party in (Party.CI, Party.MORPH, Party.NOBODY):
            continue
        if item.party is Party.AUTHOR:
            # For an agent's pull request, the person who asked for it is the one who is expected to act.
            if is_author or is_expected:
                as_author.append(item)
        elif is_author:
            if is_expected or item.party is Party.MERGER:
                as_author.append(item)
        elif is_expected:
            to_review.append(item)
        elif item.party is Party.REVIEWER and _may_review(login, item):
            could_take.append(item)
    return Inbox(tuple(to_review), tuple(as_author), tuple(could_take))


def _expected(pull: PullRecord) -> tuple[str, ...]:
    assert pull.current
    turn = pull.current.turn
    match turn.party:
        case Party.AUTHOR:
            return turn.logins or (pull.author.login,)
        case Party.REVIEWER:
            asked_again = replace(turn, asked=tuple(dict.fromkeys((*turn.asked, *pull.lapsed_approvers))))
            return expected_reviewers(asked_again)
        case Party.MERGER:
            return turn.logins or pull.approvers
        case Party.ADMIN:
            return turn.logins
        case Party.CI | Party.MORPH | Party.NOBODY:
            return ()
        case _:
            assert_never(turn.party)


def _may_review(login: str, item: Waiting) -> bool:
    """The ledger does not say who has write access, or who is in a team, so only a list of people rules anyone out."""
    has_team = any("/" in name for name in item.may_act)
    return not item.may_act or has_team or _is_among(login, item.may_act)


def _is_among(login: str, names: Iterable[str]) -> bool:
    return login.removeprefix("@").lower() in {name.removeprefix("@").lower() for name in names}
