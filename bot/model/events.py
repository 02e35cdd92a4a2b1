"""What the ledger records. Times are GitHub's. A field may be added, with a default; none may change its meaning."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from fractions import Fraction
from typing import Literal

from bot.model.commands import Command
from bot.model.evidence.coverage import ChangeCoverage
from bot.model.evidence.proof import Proof
from bot.model.evidence.reports import CaseCounts
from bot.model.findings import Finding
from bot.model.gates import Gate, GateResult, State
from bot.model.github.people import Level, Person
from bot.model.specs.features import Layout, Phase
from bot.model.specs.requirements import RequirementNote, SpecClaim
from bot.model.specs.workflows import Workflow
from bot.model.turns import Turn

Action = Literal["merge", "enqueue", "dispatch", "implement", "review", "request", "update"]


@dataclass(frozen=True, slots=True)
class FeatureNote:
    """A feature as one head has it."""

    name: str
    layout: Layout
    path: str
    phase: Phase
    total: int
    done: int
    design_digest: str = ""
    tasks_digest: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class Recorded:
    id: str
    """Made from what happened, so that recording it twice is harmless."""
    at: datetime
    pull: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Seen(Recorded):
    """morph met a new head, base branch or merge base."""

    kind: Literal["seen"] = "seen"
    author: Person
    opened_at: datetime
    head: str
    base_branch: str
    merge_base: str
    digests: Mapping[Gate, str]
    """What each gate covers, as this head has it. Absent where the gate does not apply."""
    content: Mapping[Gate, str]
    """The same, but inherited from an earlier head with the same content. Approvals are bound to these."""
    changed: tuple[str, ...] = ()
    """Some of the paths whose content is not the previous head's."""
    after_comment: int = 0
    """The newest comment that was already there, and so cannot be about this head."""
    after_review: int = 0
    requirements: tuple[RequirementNote, ...] | None = None
    """The requirements that it changes. Only the first head with each design has them."""
    has_claims: bool = False
    """It changes or implements requirements, or takes a feature's number."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Pushed(Recorded):
    """Who brought the branch to a head that was seen."""

    kind: Literal["pushed"] = "pushed"
    seen: str
    pushers: tuple[Person, ...] | None
    """None if GitHub would not say."""
    replaced: bool = False
    """What morph saw first may not be the content that the pull request opened with."""
    pushed_at: datetime | None = None


@dataclass(frozen=True, slots=True)
class Origin:
    """The comment or review that holds a command."""

    kind: Literal["comment", "review"]
    id: int
    by: Person


@dataclass(frozen=True, slots=True, kw_only=True)
class Obeyed(Recorded):
    """A command, from someone who could give it. Its time is the comment's."""

    kind: Literal["obeyed"] = "obeyed"
    origin: Origin
    command: Command
    head: str | None = None
    content: Mapping[Gate, str] = field(default_factory=dict)
    """What it is about, per gate."""
    finding: str | None = None
    """The digest of the finding that it waives."""
    rule: str | None = None
    check: str | None = None
    """The name of the check that it waives."""
    note: str = ""
    """Any part of it that was not obeyed, and why."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Refused(Recorded):
    kind: Literal["refused"] = "refused"
    origin: Origin
    text: str
    reason: str


@dataclass(frozen=True, slots=True, kw_only=True)
class Remarked(Recorded):
    """Another writer commented or reviewed without approving. Its time is the comment's."""

    kind: Literal["remarked"] = "remarked"
    origin: Origin


@dataclass(frozen=True, slots=True, kw_only=True)
class EarlierChecks(Recorded):
    """The results of outside services, and of `push` workflows with `paths`, on the heads before this one."""

    kind: Literal["earlier-checks"] = "earlier-checks"
    head: str
    passed: Mapping[str, bool] = field(default_factory=dict)
    """By each check's name, False if it failed the last time."""
    running: tuple[str, ...] = ()
    """The `push` workflows with `paths` that had not finished there."""


@dataclass(frozen=True, slots=True, kw_only=True)
class BaseRequirements(Recorded):
    """The requirements that the pull request implements, as the base branch words them from now on."""

    kind: Literal["base-requirements"] = "base-requirements"
    notes: tuple[RequirementNote, ...] = ()
    after_comment: int = 0
    after_review: int = 0


@dataclass(frozen=True, slots=True, kw_only=True)
class Reported(Recorded):
    """What a head's CI artifacts held, kept so that they are downloaded once."""

    kind: Literal["reported"] = "reported"
    head: str
    runs: str
    """Names the workflow runs and the settings that were read."""
    artifacts: tuple[int, ...] = ()
    """The ids of the artifacts that were read."""
    tests: CaseCounts | None = None
    findings: tuple[Finding, ...] = ()
    coverage: ChangeCoverage | None = None
    proof: Proof | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Checked(Recorded):
    """A non-draft head's result, recorded once it is known and again if it changes."""

    kind: Literal["checked"] = "checked"
    head: str
    validators: bool
    tests: bool | None = None
    consensus: bool | None = None
    done: tuple[str, ...] = ()
    """The tasks that the pull request has ticked so far, as `feature/id`."""
    rules: Mapping[str, int] = field(default_factory=dict)
    """How often each rule fired."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Decided(Recorded):
    """The verdict, recorded whenever it changes. A lapsed approval's reason is in its gate's result."""

    kind: Literal["decided"] = "decided"
    head: str
    state: State
    gates: Mapping[Gate, GateResult]
    workflow: Workflow
    level: Level
    iteration: int
    draft: bool = False
    features: tuple[FeatureNote, ...] = ()
    title: str = ""
    url: str = ""
    reason: str = ""
    """Why `morph/gate` is in this state."""
    turn: Turn | None = None
    risk: str = ""
    """`low`, `medium` or `high`."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Acted(Recorded):
    """Something that morph set out to do, or how that failed."""

    kind: Literal["acted"] = "acted"
    action: Action
    subject: str
    """The head, workflow file or command that it was about."""
    error: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Lost(Recorded):
    """morph's comment named a ledger commit that the branch no longer had."""

    kind: Literal["lost"] = "lost"
    commit: str
    after_comment: int
    """The newest comment that was already there, and so cannot be an override of this."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Closed(Recorded):
    kind: Literal["closed"] = "closed"
    title: str
    merge_commit: str | None = None
    by_morph: bool = False
    unattended: bool = False
    """Merged with no person's approval."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Scored(Recorded):
    """What a finished pull request counts for its author's trust. A later score of the same one replaces it."""

    kind: Literal["scored"] = "scored"
    author: Person
    score: Fraction
    merged: bool
    person_approved: bool
    commits: tuple[str, ...] = ()
    """Those that a revert could name, the merge commit first."""
    design_approved: bool = False
    """It had a design, which a person approved."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Reverted(Recorded):
    kind: Literal["reverted"] = "reverted"
    author: Person
    reason: str


@dataclass(frozen=True, slots=True, kw_only=True)
class MergedUnattended(Recorded):
    """morph set out to merge with nobody asked. It is recorded first, so two runs cannot both use the day's room."""

    kind: Literal["merged-unattended"] = "merged-unattended"
    author: Person
    lines: int


@dataclass(frozen=True, slots=True)
class WorkSample:
    """Enough of a change to know it again, and none of its text."""

    lines: tuple[int, ...] = ()
    """Hashes of some of the lines that it adds and removes."""
    paths: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Objected(Recorded):
    """Work that a person stopped or reverted. For a revert, `pull` is 0."""

    kind: Literal["objected"] = "objected"
    reason: str
    """Why the same work needs a person, as a clause that follows "because"."""
    url: str
    work: WorkSample
    head: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class ObjectionLifted(Recorded):
    """Nobody objects to this pull request any more."""

    kind: Literal["objection-lifted"] = "objection-lifted"


@dataclass(frozen=True, slots=True, kw_only=True)
class Claimed(Recorded):
    """What an open pull request has to do with the specs. Its next such event replaces this one."""

    kind: Literal["claimed"] = "claimed"
    base_branch: str
    claims: tuple[SpecClaim, ...] = ()
    implements: tuple[str, ...] = ()
    """The keys of the requirements that it implements."""


AuthorEvent = Scored | Reverted | MergedUnattended
SharedEvent = Objected | ObjectionLifted | Claimed
"""These concern other pull requests too, so they are stored where every pass can find them."""
PullEvent = (
    Seen
    | Pushed
    | Obeyed
    | Refused
    | Remarked
    | EarlierChecks
    | BaseRequirements
    | Reported
    | Checked
    | Decided
    | Acted
    | Lost
    | Closed
)
Event = AuthorEvent | SharedEvent | PullEvent
