"""A pull request as GitHub shows it at one moment. Every time here is GitHub's own, in UTC."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

from bot.model.github.merge_methods import MergeMethod
from bot.model.github.people import Person

HIDDEN_TEAM = "a team"


class Mergeability(StrEnum):
    READY = "ready"
    """GitHub's CLEAN, HAS_HOOKS and UNSTABLE."""
    BLOCKED = "blocked"
    BEHIND = "behind"
    CONFLICTED = "conflicted"
    UNKNOWN = "unknown"


class ReviewState(StrEnum):
    APPROVED = "approved"
    CHANGES_REQUESTED = "changes_requested"
    COMMENTED = "commented"


class Conclusion(StrEnum):
    WAITING = "waiting"
    """Queued or running."""
    SUCCESS = "success"
    SKIPPED = "skipped"
    """Skipped or neutral."""
    FAILURE = "failure"
    """Also timed out, stale, failed to start, and another app's "action required"."""
    CANCELLED = "cancelled"
    AWAITING_DEPLOYMENT = "awaiting_deployment"
    """A job, and so its run, waits for an environment's reviewers or timer."""
    AWAITING_RUN_APPROVAL = "awaiting_run_approval"
    """A run has no jobs until a writer presses "Approve workflows to run"."""


class Reaction(StrEnum):
    OBEYED = "THUMBS_UP"
    REFUSED = "CONFUSED"


@dataclass(frozen=True, slots=True)
class Comment:
    id: int
    node_id: str
    author: Person
    body: str
    created_at: datetime
    edited_at: datetime | None = None
    mine: bool = False
    """Written with the identity that morph is running as."""
    my_reactions: frozenset[Reaction] = frozenset()


@dataclass(frozen=True, slots=True)
class Review:
    """A submitted review. Its comment is its summary, created when the review was submitted."""

    comment: Comment
    state: ReviewState
    """What it was submitted as, even after a dismissal."""
    commit: str | None
    dismissed_by: Person | None = None


@dataclass(frozen=True, slots=True)
class Status:
    """A commit status."""

    context: str
    state: str
    """`success`, `pending`, `failure` or `error`."""
    description: str
    url: str = field(default="", compare=False)
    created_at: datetime | None = field(default=None, compare=False)


@dataclass(frozen=True, slots=True)
class WorkflowRun:
    """The run of a workflow that counts for a commit and a kind of event.

    That is the newest one, unless it was skipped or cancelled and an earlier one was not.
    """

    id: int
    workflow: str
    conclusion: Conclusion
    updated_at: datetime
    """Moves when the run is repeated."""
    path: str | None = None
    """Such as `.github/workflows/ci.yml`. None for a workflow that GitHub itself supplies."""
    event: str = "pull_request"
    """What started it. Copilot's review and GitHub's other built-in workflows have `dynamic`."""
    attempt: int = 1
    url: str = ""
    started_at: datetime | None = None
    """When its first attempt was created. Its checks have the times of their latest attempts."""
    finished_at: datetime | None = None


@dataclass(frozen=True, slots=True)
class Check:
    """The latest result of a check run. Only a job has a workflow and a run; a check made through the API has none."""

    name: str
    conclusion: Conclusion
    workflow: str | None = None
    url: str = ""
    run: WorkflowRun | None = None
    started_at: datetime | None = None
    finished_at: datetime | None = None


@dataclass(frozen=True, slots=True)
class Ci:
    """Everything reported on one commit, morph's own statuses and runs included."""

    statuses: tuple[Status, ...] = ()
    checks: tuple[Check, ...] = ()
    runs: tuple[WorkflowRun, ...] = ()


@dataclass(frozen=True, slots=True)
class RecentMerge:
    number: int
    merged_at: datetime
    ci: Ci
    """The first hundred checks and statuses on its head."""


@dataclass(frozen=True, slots=True)
class ReviewThread:
    """An inline review comment that began a conversation."""

    path: str
    line: int | None
    """None for a comment on the whole file. Once it is outdated, the line where it was written."""
    author: Person
    text: str
    url: str = ""
    outdated: bool = False


@dataclass(frozen=True, slots=True)
class Push:
    """One entry of a branch's activity log."""

    before: str | None
    """None when the push created the branch."""
    after: str
    pusher: Person
    at: datetime


@dataclass(frozen=True, slots=True)
class Artifact:
    id: int
    name: str
    size: int
    expired: bool
    created_at: datetime | None = None


@dataclass(frozen=True, slots=True)
class Repository:
    name: str
    """`owner/name`."""
    url: str
    default_branch: str
    default_head: str
    ledger_head: str | None
    merge_methods: tuple[MergeMethod, ...]
    """Those that its settings allow. Read with a pull request, less those that the base branch's rules forbid."""


@dataclass(frozen=True, slots=True)
class Pull:
    repository: Repository
    number: int
    node_id: str
    title: str
    body: str
    author: Person
    head: str
    head_branch: str
    head_repository: str | None
    """`owner/name`, or None once a fork is deleted."""
    base_branch: str
    created_at: datetime
    draft: bool = False
    closed_at: datetime | None = None
    merge_commit: str | None = None
    """Set once it is merged."""
    merged_by: Person | None = None
    mergeability: Mergeability = Mergeability.READY
    stacked: bool = False
    """Part of a stack, or its base (other than the default branch) is the head of another open pull request."""
    was_retargeted: bool = False
    has_merge_queue: bool = False
    queued: bool = False
    duplicates: tuple[int, ...] = ()
    """The other open pull requests with this head commit and this base branch."""
    comments: tuple[Comment, ...] = ()
    reviews: tuple[Review, ...] = ()
    too_many_comments: bool = False
    """Past the limit: `comments` and `reviews` hold only their first page."""
    ci: Ci = Ci()
    labels: tuple[str, ...] = ()
    ready_at: datetime | None = None
    """When it last stopped being a draft."""
    requested_reviewers: tuple[Person, ...] = ()
    """Those who were asked for a review and have not given it yet."""
    requested_teams: tuple[str, ...] = ()
    """As `org/team`. A team that the token may not see is `HIDDEN_TEAM`."""
    unresolved_threads: tuple[ReviewThread, ...] = ()
    requested_by: Person | None = None
    """The person who asked Copilot for this pull request."""
    required_checks: tuple[str, ...] = ()
    """The statuses and checks that the base branch's rules require, morph's own included."""
    recent_merges: tuple[RecentMerge, ...] = ()
    """The last few other pull requests that were merged into the same base branch, newest first."""

    @property
    def url(self) -> str:
        return f"{self.repository.url}/pull/{self.number}"

    @property
    def is_fork(self) -> bool:
        return self.head_repository != self.repository.name

    @property
    def into_default(self) -> bool:
        return self.base_branch == self.repository.default_branch


@dataclass(frozen=True, slots=True)
class Glance:
    """Just enough of a pull request for the sweep to tell whether it needs a pass."""

    number: int
    author: Person
    updated_at: datetime
    head: str
    green: bool
    """A `morph/gate` status on its head says success."""
    mark: str
    """Changes when its head, base, text, comments, reviews, labels, statuses or checks do."""
    mergeability: Mergeability = Mergeability.UNKNOWN
