"""The plain things that GitHub remembers. Times are whole seconds since the epoch."""

import time
from dataclasses import dataclass, field

ZERO = "0" * 40
ROLES = ("none", "read", "triage", "write", "maintain", "admin")
REACTIONS = {
    "+1": "THUMBS_UP",
    "-1": "THUMBS_DOWN",
    "laugh": "LAUGH",
    "hooray": "HOORAY",
    "confused": "CONFUSED",
    "heart": "HEART",
    "rocket": "ROCKET",
    "eyes": "EYES",
}


def iso(seconds):
    return seconds and time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(seconds))


class Refusal(Exception):
    """GitHub says no."""

    def __init__(self, status, message="Not Found", headers=None):
        super().__init__(message)
        self.status, self.message, self.headers = status, message, headers or {}


@dataclass(eq=False)
class User:
    id: int
    login: str
    token: str
    role: str = "none"
    app_id: int | None = None

    @property
    def is_bot(self):
        return self.app_id is not None

    def at_least(self, role):
        return ROLES.index(self.role) >= ROLES.index(role)


@dataclass(eq=False)
class Comment:
    id: int
    pull: object = field(repr=False)
    user: User
    body: str
    created: int
    edited: int | None = None
    reactions: dict = field(default_factory=dict)
    """Ids by (user, content)."""
    revision: int = 0

    @property
    def node_id(self):
        return f"IC_{self.id}"

    @property
    def reacted(self):
        return {content for _, content in self.reactions}


@dataclass(eq=False)
class Review(Comment):
    submitted_as: str = "COMMENTED"
    commit: str | None = None
    dismissed_by: User | None = None

    @property
    def node_id(self):
        return f"PRR_{self.id}"

    @property
    def state(self):
        return "DISMISSED" if self.dismissed_by else self.submitted_as


@dataclass(eq=False)
class Thread:
    """An inline comment, which belongs to a review."""

    id: int
    review: Review
    path: str
    line: int | None
    body: str
    resolved: bool = False


@dataclass
class Status:
    id: int
    user: User
    context: str
    state: str
    description: str | None
    url: str | None
    created: int


@dataclass(eq=False)
class Check:
    id: int
    suite: object = field(repr=False)
    name: str
    conclusion: str | None
    started: int
    finished: int | None = None
    is_job: bool = True
    """False if it was made through the API."""
    awaits_deployment: bool = False

    @property
    def status(self):
        if self.awaits_deployment:
            return "waiting"
        return "completed" if self.conclusion else "in_progress"


@dataclass(eq=False)
class Suite:
    """A check suite. With a workflow, it is also that workflow's run, under the same id."""

    id: int
    sha: str
    app_id: int
    updated: int
    workflow: str | None = None
    event: str | None = None
    pull: object = field(default=None, repr=False)
    checks: list = field(default_factory=list)
    attempt: int = 1
    jobless_conclusion: str | None = None
    file: str | None = None
    """The workflow's file name, where it is not the workflow's name in lower case."""

    def __post_init__(self):
        self.created = self.updated

    @property
    def latest_checks(self):
        return list({check.name: check for check in self.checks}.values())

    @property
    def conclusion(self):
        results = {check.conclusion for check in self.latest_checks if check.is_job}
        if not results or None in results:
            return None if results else self.jobless_conclusion
        worst_first = ("action_required", "cancelled", "timed_out", "failure", "stale", "success", "neutral", "skipped")
        return min(results, key=worst_first.index)

    @property
    def status(self):
        if self.conclusion:
            return "completed"
        if any(check.awaits_deployment for check in self.latest_checks):
            return "waiting"
        return "in_progress" if self.checks else "queued"


@dataclass
class Artifact:
    id: int
    run: int
    name: str
    data: bytes = field(repr=False)
    created: int
    expired: bool = False


@dataclass
class Activity:
    id: int
    ref: str
    before: str
    after: str
    kind: str
    user: User
    time: int


@dataclass
class Dispatch:
    workflow: str
    ref: str
    inputs: dict
