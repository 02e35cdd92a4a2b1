"""How much morph may do by itself on one change."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from bot.model.gates import APPROVABLE, Gate, Link
from bot.model.trust import Trust


@dataclass(frozen=True, slots=True)
class NeedsPerson:
    """A reason why trust is not enough for some gates. An ordinary approval is."""

    reason: str
    """A clause that follows "because"."""
    gates: tuple[Gate, ...] = APPROVABLE
    link: Link | None = None
    kind: str = "other"
    """A word or two by which the backtest counts the reasons."""
    passes_with_time: bool = False
    """It can go away although nothing happens to the pull request, so a sweep has to look again."""


@dataclass(frozen=True, slots=True)
class Autonomy:
    trust: Trust | None = None
    """The lowest among the author and the pushers. None for an author who cannot be trusted at all."""
    grounds: Mapping[Gate, str] = field(default_factory=dict)
    """The gates that approve themselves, and on what grounds."""
    withheld: tuple[NeedsPerson, ...] = ()
    """Why other gates, which the author's level would have approved, do not."""
    merges: bool = False
    """morph merges the change, without being asked, once every gate passes."""

    def withheld_from(self, gate: Gate) -> list[NeedsPerson]:
        return [need for need in self.withheld if gate in need.gates]
