"""What morph would have done with a repository's history."""

from dataclasses import dataclass

from bot.model.evidence.risk import Hindsight, RiskLevel
from bot.model.files import Commit
from bot.model.findings import Finding
from bot.model.github.people import Person
from bot.model.trust import Trust


@dataclass(frozen=True, slots=True)
class Replayed:
    """One change of the history."""

    commit: Commit
    author: Person
    lines: int
    """All the lines that it adds and deletes."""
    risk: RiskLevel | None
    """None when it could not be read."""
    errors: tuple[Finding, ...]
    failure: str | None
    """Why a gate fails, so that nobody could have merged it as it was."""
    held_because: tuple[str, ...]
    """Why it needs a person, although no gate fails."""
    auto_approved: bool
    auto_merged: bool
    unread: bool
    hindsight: Hindsight | None
    """None unless it changes source code."""
    reverted: bool = False

    @property
    def fixed_later(self) -> bool:
        return bool(self.hindsight and self.hindsight.fixed_by)


@dataclass(frozen=True, slots=True)
class Tally:
    """What became of a group of changes."""

    changes: int
    reverted: int
    source_changes: int
    fixed_later: int
    """Only source changes can be fixed later."""


@dataclass(frozen=True, slots=True)
class TradeOff:
    """What one value of `merge.risk` lets through, when every person is fully trusted."""

    risk: RiskLevel
    unattended: Tally
    size_limit: int
    """The limit on changed lines that comes closest to letting as many source changes through."""
    under_size_limit: Tally


@dataclass(frozen=True, slots=True)
class Backtest:
    changes: tuple[Replayed, ...]
    trusts: tuple[Trust, ...]
    """As they stand at the last change."""
    logins: frozenset[str]
    """The authors whose GitHub login the history shows. The others go by their names."""
    trade_offs: tuple[TradeOff, ...]
    knows_fixes: bool
    """False when the clone lacks files, so that later fixes could not be looked for."""
