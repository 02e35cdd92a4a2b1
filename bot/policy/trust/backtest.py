"""Replays history through the gates and trust, as if morph had been there."""

import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from fractions import Fraction

from bot.config.settings import Consensus, Reports, Sarif, Settings
from bot.model.change import Change
from bot.model.events import Event, Reverted, Scored
from bot.model.files import Commit
from bot.model.findings import Finding
from bot.model.gates import Gate
from bot.model.people import Person
from bot.model.trust import Trust
from bot.policy.gates.evaluate import Case, gates_of, summary_of
from bot.policy.trust.auto_approval import earned
from bot.policy.trust.levels import everyone, trust_of
from bot.policy.trust.reverts import new_reverts

ASSUMPTIONS = (
    "Each commit on the default branch's first-parent line was one pull request, pushed by its author alone.",
    "Its author had write access, its CI passed, and a person approved it unless morph would have.",
    "Only the merged result is on record, so it passed at the first try unless that result has an error.",
    "Everyone starts with no trust at the first change replayed, and today's configuration applies throughout.",
)
_NUMBER = re.compile(r"^Merge pull request #(\d{1,9})|\(#(\d{1,9})\)$")
_NOREPLY = re.compile(r"(?:\d+\+)?([^@]+)@users\.noreply\.github\.com", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Replayed:
    commit: Commit
    author: Person
    number: int
    """Of its pull request. Negative where the commit names none."""
    errors: tuple[Finding, ...]
    auto_approved: bool
    auto_merged: bool
    unread: bool
    reverted: bool = False


@dataclass(frozen=True, slots=True)
class Backtest:
    changes: tuple[Replayed, ...]
    trusts: tuple[Trust, ...]
    """As they stand at the last change."""
    logins: frozenset[str]
    """The authors whose GitHub login the history shows. The others go by their names."""


def replay(history: Iterable[tuple[Commit, Change]], settings: Settings) -> Backtest:
    """Oldest first."""
    assumed = settings.with_changes(
        tests=Reports(), sarif=Sarif(), consensus=Consensus(), merge=settings.merge.with_changes(auto=True)
    )
    people = _People()
    changes: dict[int, Replayed] = {}
    records: defaultdict[int, list[Event]] = defaultdict(list)
    now = datetime.fromtimestamp(0, UTC)
    for commit, change in history:
        now = max(now, datetime.fromtimestamp(min(commit.timestamp, 2**33), UTC))
        author = people.author_of(next((each for each in change.commits if len(each.parents) == 1), commit))
        number = _number(commit)
        number = number if number and number not in changes else -len(changes) - 1
        changes[number] = _judged(commit, number, change, trust_of(author, records[author.id], assumed, now), assumed)
        if any("revert" in each.message.lower() for each in change.commits):
            for revert in new_reverts(change.commits, (event for own in records.values() for event in own), now):
                records[revert.author.id].append(revert)
        records[author.id].append(_scored(changes[number], change, now))
    events = [event for own in records.values() for event in own]
    reverted = {event.pull for event in events if isinstance(event, Reverted)}
    replayed = tuple(replace(each, reverted=number in reverted) for number, each in changes.items())
    return Backtest(replayed, tuple(everyone(events, assumed, now)), frozenset(people.logins))


def _judged(commit: Commit, number: int, change: Change, trust: Trust, settings: Settings) -> Replayed:
    case = Case(change, settings)
    gates = gates_of(replace(case, autonomy=(autonomy := earned([trust], change, case.findings, settings))))
    return Replayed(
        commit,
        trust.person,
        number,
        errors=tuple(finding for finding in case.findings if finding.is_error),
        auto_approved=gates[Gate.CHECKPOINT].passes and any(result.automatic for result in gates.values()),
        auto_merged=autonomy.merges and summary_of(gates).passes,
        unread=change.is_unread,
    )


def _scored(replayed: Replayed, change: Change, now: datetime) -> Scored:
    return Scored(
        id=replayed.commit.sha,
        at=now,
        pull=replayed.number,
        author=replayed.author,
        score=Fraction(not replayed.errors),
        merged=True,
        person_approved=not replayed.auto_merged,
        commits=(replayed.commit.sha, *(commit.sha for commit in change.commits)),
    )


def _number(commit: Commit) -> int | None:
    found = _NUMBER.search(commit.message.partition("\n")[0])
    return int(found[1] or found[2]) if found else None


class _People:
    """Commits that share an address or a name are taken to be one person's."""

    def __init__(self) -> None:
        self._known: dict[str, Person] = {}
        self.logins: set[str] = set()

    def author_of(self, commit: Commit) -> Person:
        names = (commit.email.lower(), commit.author.lower())
        person = next(
            (self._known[name] for name in names if name in self._known), Person(len(self._known) + 1, commit.author)
        )
        if found := _NOREPLY.fullmatch(commit.email):
            person = replace(person, login=found[1])
            self.logins.add(person.login)
        self._known |= dict.fromkeys(names, person)
        return person
