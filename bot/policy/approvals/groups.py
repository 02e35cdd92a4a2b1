"""The groups of people whose approval a gate needs, and how far a gate has got with them."""

from collections.abc import Iterable
from dataclasses import dataclass

from bot.config.settings import GateApprovers, Settings
from bot.model.gates import Gate
from bot.model.github.people import Person
from bot.model.specs.requirements import RequirementChange
from bot.model.wording import listed

ApproverGroup = frozenset[str]
"""Logins and teams, any one of whom may approve. The empty group is everyone with write access."""

ANY_WRITER: ApproverGroup = frozenset()


@dataclass(frozen=True, slots=True)
class ApprovalStatus:
    """Where one gate's current content stands with its approvers. The default is that nobody has approved."""

    by: tuple[Person, ...] = ()
    missing: tuple[ApproverGroup, ...] = (ANY_WRITER,)
    """The groups from which an approval is still needed."""
    lapsed: str | None = None
    """Whose approval has lapsed, and why."""
    lapsed_head: str | None = None
    """The head that the lapsed approval was for."""
    difference: str | None = None
    """Where to see what has changed since that head."""
    changed_on_base: tuple[RequirementChange, ...] = ()
    """The changes to requirements on the base branch that made it lapse."""
    command: str = "/morph approve"
    """What an approver must write."""
    pusher_unknown: bool = False
    """It is approved, but perhaps by someone who pushed it."""
    admins: tuple[str, ...] | None = None
    """Set, to the admins that morph knows of, when nobody in a missing group can approve any more."""


def names_for(gate: Gate, settings: Settings) -> frozenset[str]:
    """Returns what `approvals.approvers` lists for a gate: logins, teams and the word `CODEOWNERS`."""
    approvers = settings.approvals.approvers
    if isinstance(approvers, GateApprovers):
        return frozenset(getattr(approvers, gate))
    return frozenset(approvers)


def asks_owners(gates: Iterable[Gate], settings: Settings) -> bool:
    return any("CODEOWNERS" in names_for(gate, settings) for gate in gates)


def is_team(name: str) -> bool:
    return "/" in name


def is_address(name: str) -> bool:
    return "@" in name


def group_in_words(group: ApproverGroup) -> str:
    if not group:
        return "anyone with write access"
    return listed([f"`{name}`" for name in sorted(group)], "or")
