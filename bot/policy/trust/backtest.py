"""Replays history through the gates and trust, as if morph had been there."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from fractions import Fraction

from bot.config.settings import Settings
from bot.model.backtest import Backtest, Replayed, Tally, TradeOff
from bot.model.change import Change
from bot.model.events import Event, MergedUnattended, Reverted, Scored
from bot.model.evidence.risk import Hindsight, RiskLevel
from bot.model.files import Commit
from bot.model.gates import Gate, State
from bot.model.github.people import Level, Person
from bot.model.regex import regex
from bot.model.trust import Trust
from bot.policy.gates.evaluate import gates_of, summary_of
from bot.policy.gates.inputs import GateInputs
from bot.policy.trust.auto_approval import autonomy_of
from bot.policy.trust.commit_authors import authors_of
from bot.policy.trust.daily_cap import lines_towards_cap, over_daily_cap
from bot.policy.trust.levels import everyone, trust_of
from bot.policy.trust.reverts import new_reverts

History = Sequence[tuple[Commit, Change]]
"""The commits that landed, oldest first, each with its change."""

_NOT_TRUSTED = "too little trust"
_NUMBER = regex(r"^Merge pull request #(\d{1,9})|\(#(\d{1,9})\)$")
_LATEST_TIMESTAMP = 2**33


def replay(history: History, settings: Settings, hindsight: Mapping[str, Hindsight] | None) -> Backtest:
    """Replays a history with the team's settings, and with each level of risk.

    `hindsight` is by commit, or None where later fixes could not be looked for.
    """
    as_configured = _Replay(history, settings, hindsight or {}, trusts_everyone=False)
    unattended = {}
    for level in RiskLevel:
        changes = replay_trusting_everyone(history, settings, hindsight or {}, level)
        unattended[level] = [change for change in changes if change.auto_merged]
    return Backtest(
        changes=as_configured.changes(),
        trusts=as_configured.trusts(),
        logins=as_configured.logins,
        trade_offs=tuple(_trade_off(level, unattended[level], unattended[RiskLevel.HIGH]) for level in RiskLevel),
        knows_fixes=hindsight is not None,
    )


def replay_trusting_everyone(
    history: History, settings: Settings, hindsight: Mapping[str, Hindsight], risk: RiskLevel
) -> list[Replayed]:
    """Returns the changes by people, as they go when every person has maximum trust and `merge.risk` is `risk`."""
    settings = settings.with_changes(merge=settings.merge.with_changes(risk=risk.value))
    changes = _Replay(history, settings, hindsight, trusts_everyone=True).changes()
    return [change for change in changes if not change.author.is_bot]


def tally(changes: Sequence[Replayed]) -> Tally:
    return Tally(
        changes=len(changes),
        reverted=sum(change.reverted for change in changes),
        source_changes=sum(change.hindsight is not None for change in changes),
        fixed_later=sum(change.fixed_later for change in changes),
    )


def _trade_off(level: RiskLevel, unattended: Sequence[Replayed], at_any_risk: Sequence[Replayed]) -> TradeOff:
    """Compares one level of risk with the size limit that lets as much through.

    The size limit takes the place of risk alone: every other rule holds for it too.
    """
    merged = tally(unattended)
    sizes = sorted(change.lines for change in at_any_risk if change.hindsight)
    # For each size, how many source changes are no larger.
    let_through = {0: 0} | {size: index + 1 for index, size in enumerate(sizes)}
    limit = min(let_through, key=lambda size: abs(let_through[size] - merged.source_changes))
    return TradeOff(level, merged, limit, tally([change for change in at_any_risk if change.lines <= limit]))


def _with_passing_reports(settings: Settings) -> Settings:
    """Returns the settings for a replay.

    git shows no reports and no scores, so the gates that wait for them are switched off.
    """
    defaults = Settings()
    return settings.with_changes(
        tests=defaults.tests,
        sarif=defaults.sarif,
        consensus=defaults.consensus,
        coverage=defaults.coverage,
        prove=defaults.prove,
        merge=settings.merge.with_changes(auto=True),
    )


def _authored_commit(landing: Commit, change: Change) -> Commit:
    """Returns the commit whose author wrote the change.

    A merge commit is by whoever pressed the button, so the work's latest commit names the author.
    """
    return next((commit for commit in change.commits if len(commit.parents) == 1), landing)


class _Replay:
    """One run through a history, with the records that morph would have kept."""

    def __init__(
        self, history: History, settings: Settings, hindsight: Mapping[str, Hindsight], trusts_everyone: bool
    ) -> None:
        self._settings = _with_passing_reports(settings)
        self._hindsight = hindsight
        self._trusts_everyone = trusts_everyone
        self._changes: dict[int, Replayed] = {}
        self._records: defaultdict[int, list[Event]] = defaultdict(list)
        self._unattended: defaultdict[int, list[MergedUnattended]] = defaultdict(list)
        self._now = datetime.fromtimestamp(0, UTC)
        authors, self.logins = authors_of([_authored_commit(commit, change) for commit, change in history])
        for (commit, change), author in zip(history, authors, strict=True):
            self._land(commit, change, author)

    def _land(self, commit: Commit, change: Change, author: Person) -> None:
        self._now = max(self._now, datetime.fromtimestamp(min(commit.timestamp, _LATEST_TIMESTAMP), UTC))
        inputs = GateInputs(change, self._settings)
        over_cap = over_daily_cap(inputs, self._unattended[author.id], self._now)
        autonomy = autonomy_of(inputs, [self._trust_in(author)], [over_cap] if over_cap else [])
        inputs = replace(inputs, autonomy=autonomy)
        replayed = _judged(commit, author, inputs, self._hindsight.get(commit.sha))
        number = self._number_of(commit)
        self._changes[number] = replayed
        if replayed.auto_merged:
            merge = MergedUnattended(
                id=commit.sha, at=self._now, pull=number, author=author, lines=lines_towards_cap(inputs)
            )
            self._unattended[author.id].append(merge)
        if any("revert" in own.message.lower() for own in change.commits):
            for revert in new_reverts(change.commits, self._events(), self._now):
                self._records[revert.author.id].append(revert)
        self._records[author.id].append(
            Scored(
                id=commit.sha,
                at=self._now,
                pull=number,
                author=author,
                score=Fraction(not replayed.failure),
                merged=True,
                person_approved=not replayed.auto_merged,
                commits=(commit.sha, *(own.sha for own in change.commits)),
                design_approved=inputs.scope.applies(Gate.DESIGN) and Gate.DESIGN not in autonomy.grounds,
            )
        )

    def changes(self) -> tuple[Replayed, ...]:
        reverted = {event.pull for event in self._events() if isinstance(event, Reverted)}
        return tuple(replace(change, reverted=number in reverted) for number, change in self._changes.items())

    def trusts(self) -> tuple[Trust, ...]:
        return tuple(everyone(self._events(), self._settings, self._now))

    def _trust_in(self, author: Person) -> Trust:
        trust = trust_of(author, self._records[author.id], self._settings, self._now)
        if self._trusts_everyone and not author.is_bot:
            return replace(trust, level=Level.MAXIMUM, by_hand=True, probation=0)
        return trust

    def _events(self) -> list[Event]:
        return [event for events in self._records.values() for event in events]

    def _number_of(self, commit: Commit) -> int:
        """Returns the number of the commit's pull request, or a made-up negative one where it names no new one."""
        match = _NUMBER.search(commit.message.partition("\n")[0])
        number = int(match[1] or match[2]) if match else 0
        return number if number and number not in self._changes else -len(self._changes) - 1


def _judged(commit: Commit, author: Person, inputs: GateInputs, hindsight: Hindsight | None) -> Replayed:
    gates = gates_of(inputs)
    summary = summary_of(gates)
    fails = summary.state is State.FAILURE
    auto_merged = inputs.autonomy.merges and summary.passes
    held_because: tuple[str, ...] = ()
    if not fails and not auto_merged:
        held_because = tuple(dict.fromkeys(need.kind for need in inputs.autonomy.withheld)) or (_NOT_TRUSTED,)
    return Replayed(
        commit,
        author,
        lines=sum(file.lines for file in inputs.change.files),
        risk=inputs.risk.level if inputs.risk else None,
        errors=tuple(finding for finding in inputs.findings if finding.is_error),
        failure=summary.reason if fails else None,
        held_because=held_because,
        auto_approved=not fails and any(result.automatic for result in gates.values()),
        auto_merged=auto_merged,
        unread=inputs.change.is_unread,
        hindsight=hindsight,
    )
