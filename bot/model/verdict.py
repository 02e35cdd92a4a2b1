"""What morph concludes about a change, with its reasons."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from bot.model.change import Change
from bot.model.evidence.coverage import ChangeCoverage
from bot.model.evidence.dependencies import DependencyChange
from bot.model.evidence.proof import Proof
from bot.model.evidence.reports import CaseCounts
from bot.model.evidence.risk import Risk
from bot.model.findings import Finding
from bot.model.gates import Gate, GateResult, State
from bot.model.github.people import Person
from bot.model.review import Spot
from bot.model.specs.features import Feature, Phase
from bot.model.specs.requirements import RequirementChange
from bot.model.specs.workflows import Detection
from bot.model.trust import Trust
from bot.model.turns import Party, Turn


@dataclass(frozen=True, slots=True)
class Progress:
    feature: Feature
    phase: Phase
    undone: frozenset[str] = frozenset()
    """Tasks ticked at a checkpoint that fails."""

    @property
    def done(self) -> int:
        return sum(task.done and task.id not in self.undone for task in self.feature.tasks)


@dataclass(frozen=True, slots=True)
class Waiver:
    finding: Finding
    by: Person
    reason: str


@dataclass(frozen=True, slots=True)
class Notice:
    """A command that was not obeyed, or no longer counts."""

    by: Person
    command: str
    reason: str


@dataclass(frozen=True, slots=True)
class Overlap:
    """Another open pull request that changes the same requirement, or claims the same feature number."""

    pull: int
    url: str
    subject: str


@dataclass(frozen=True, slots=True)
class Verdict:
    summary: GateResult
    """`morph/gate`: everything together. Its way out is the next step."""
    gates: Mapping[Gate, GateResult]
    workflow: Detection | None = None
    findings: tuple[Finding, ...] = ()
    waivers: tuple[Waiver, ...] = ()
    features: tuple[Progress, ...] = ()
    dependencies: tuple[DependencyChange, ...] = ()
    tests: CaseCounts | None = None
    coverage: ChangeCoverage | None = None
    proof: Proof | None = None
    risk: Risk | None = None
    spots: tuple[Spot, ...] = ()
    """The few places that a reviewer should read first."""
    feedback: tuple[str, ...] = ()
    """What reviewers gave as their reasons."""
    trust: Trust | None = None
    iteration: tuple[int, int] | None = None
    """This one, and the cap."""
    notices: tuple[Notice, ...] = ()
    failures: tuple[str, ...] = ()
    """What morph tried to do and GitHub refused."""
    help_wanted: bool = False
    change: Change = field(default_factory=Change)
    needs_person: tuple[str, ...] = ()
    """Why trust does not approve this change, as clauses that follow "because". Empty where trust plays no part."""
    since_approval: str = ""
    """What the author changed since an approval that has lapsed, as a unified diff without the base's changes."""
    requirements_since_approval: tuple[RequirementChange, ...] = ()
    """What the pull request has done to requirements since a design approval that has lapsed."""
    requirements_changed_on_base: tuple[RequirementChange, ...] = ()
    """What the base branch has done meanwhile to the requirements that the pull request implements."""
    overlaps: tuple[Overlap, ...] = ()
    asked: tuple[str, ...] = ()
    """The people and teams whose review has been requested."""

    @property
    def turn(self) -> Turn:
        return Turn(self.summary.party, self.summary.logins, self.asked, self.summary.way_out)

    @property
    def state(self) -> State:
        return self.summary.state

    @staticmethod
    def undecided(state: State, reason: str, way_out: str, party: Party = Party.MORPH) -> "Verdict":
        """Returns the verdict for a change that could not be judged."""
        summary = GateResult(state, reason, way_out, party=party)
        return Verdict(summary, dict.fromkeys(Gate, GateResult(State.PENDING, "Not checked")))
