"""What a pull request's commands add up to."""

from dataclasses import dataclass, field
from fractions import Fraction

from bot.model.events import Obeyed
from bot.model.gates import Gate
from bot.model.specs.workflows import Workflow


@dataclass
class CommandsInForce:
    """This is filled by replaying the obeyed commands, oldest first. It is empty where nobody has given one."""

    approvals: list[tuple[Gate, Obeyed]] = field(default_factory=list)
    """Approvals of any content are kept, because one that has lapsed counts again if its content comes back."""
    rejections: dict[tuple[int, Gate], Obeyed] = field(default_factory=dict)
    """By the person's id and the gate."""
    revised_since: set[str] = field(default_factory=set)
    """The ids of the rejections since which the content has changed."""
    holds: dict[int, Obeyed] = field(default_factory=dict)
    """By the person's id."""
    abort: Obeyed | None = None
    scores: dict[int, Obeyed] = field(default_factory=dict)
    """The scores of the current content, by the person's id."""
    was_scored: bool = False
    """Someone has scored some content of this pull request, which turns the consensus gate on."""
    waivers: dict[str, Obeyed] = field(default_factory=dict)
    """By the finding's digest."""
    waived_checks: dict[str, Obeyed] = field(default_factory=dict)
    """The checks that are waived for the current head, by their names in lower case."""
    workflow: Workflow | None = None
    """An approver's choice."""
    raised_to: Workflow | None = None
    """The author's choice, which can only add ceremony."""
    merge: Obeyed | None = None
    implement: list[Obeyed] = field(default_factory=list)
    override: Obeyed | None = None
    void: dict[str, str] = field(default_factory=dict)
    """Why a command that is still on the page does not count, by its id."""

    @property
    def score_values(self) -> list[Fraction]:
        return [obeyed.command.score for obeyed in self.scores.values() if obeyed.command.score is not None]

    def rejections_of(self, gate: Gate, gate_applies: bool) -> list[Obeyed]:
        """Returns the rejections that fail a gate. One that names the gate fails it even where it would be skipped."""
        return [
            rejection
            for (_, rejected_gate), rejection in self.rejections.items()
            if rejected_gate is gate and (gate_applies or rejection.command.gate)
        ]
