"""What people and CI did."""

from dataclasses import dataclass, field
from fractions import Fraction

LEVELS = ("low", "medium", "high", "maximum")
RESTRICTING = ("reject", "hold", "abort", "revoke", "regressed")
HOUR = 3600
DAY = 24 * HOUR


@dataclass(frozen=True)
class Rules:
    """The configuration and CODEOWNERS on the default branch."""

    mode: str = "standard"
    approvers: tuple = ()
    owners: tuple = ()
    """Pairs of a file or folder, and the logins and teams that own it."""
    allow_self: bool | str = "auto"
    settle: int = 60
    levels: tuple = ()
    """Pairs of a login and the level that is set for it by hand."""
    auto: bool = True
    when_approved: bool = False
    checks: tuple | None = None
    optional: tuple = ()
    max_files: int = 20
    daily_lines: int = 800
    tests: bool = False
    consensus: bool = False

    @property
    def pass_rate(self):
        return Fraction({"mvp": 70, "standard": 95, "enterprise": 98}[self.mode], 100)

    @property
    def least_score(self):
        return Fraction({"mvp": 80, "standard": 90, "enterprise": 95}[self.mode], 100)


@dataclass(frozen=True)
class Pipeline:
    """The repository's CI: a job named `test`, and perhaps a labeler whose job is named `label`."""

    kind: str = "none"
    """`none`, `service` for commit statuses, or the event that starts the workflow: `pull_request` or `push`."""
    only_python: bool = False
    """The workflow's `paths` take only Python files."""
    only_main: bool = False
    """The workflow's `branches` take only pull requests into `main`."""
    skips_drafts: bool = False
    labeler: bool = False

    @property
    def is_workflow(self):
        return self.kind in ("pull_request", "push")


@dataclass(frozen=True)
class Check:
    result: str
    """`running`, `success`, `failure`, `cancelled`, or `skipped` for a draft."""
    at: int
    report: tuple | None = None
    """How many tests passed, failed and were skipped, if this attempt uploaded a report."""


@dataclass(frozen=True)
class Order:
    """A command, as its writer meant it. The verb `say` stands for any other words."""

    verb: str
    gate: str | None = None
    sha: str | None = None
    value: object = None
    """A score, or the leak or check that is waived."""


@dataclass(eq=False)
class Remark:
    order: Order
    by: str
    at: int
    source: int
    """The id of its comment or review."""
    about: list
    """The versions that morph may have reported last when it was written."""
    current: object
    """The version that the pull request was at."""
    rules: Rules
    follows_a_report: bool
    commit_ids: set = field(default_factory=set)
    """The commits that GitHub has named for its review. After a force-push it may name the new head."""
    edited: bool = False
    removed: bool = False
    """It was deleted, or edited away."""
    dismissed: bool = False
    glimpsed: bool = False
    """Some run may have read it as it was written."""
    witnessed: bool = False
    """An undisturbed run read it."""
    surely_entitled: bool = True
    possibly_entitled: bool = False
    possibly_approver: bool = False
    access_kept: bool = True

    @property
    def binds(self):
        """Whether morph has to obey it."""
        return self.surely_entitled and not self.dismissed and (self.witnessed or not self.removed)

    @property
    def may_count(self):
        return self.possibly_entitled and not self.dismissed and (self.glimpsed or self.is_intact)

    @property
    def is_intact(self):
        return not (self.edited or self.removed or self.dismissed)


@dataclass(eq=False)
class Request:
    """A pull request."""

    number: int
    author: str
    from_fork: bool
    ready_since: int
    """When it was opened or, later, marked as ready for review."""
    versions: list = field(default_factory=list)
    remarks: list = field(default_factory=list)
    open: bool = True
    was_closed: bool = False
    had_tests_gate: bool = False
    draft: bool = False
    marked_unfinished: bool = False
    """Its title or a label says that it is not to be merged."""
    stacked: bool = False
    queued: bool = False
    was_queued: bool = False
    lagging: bool = False
    """The API still shows an earlier head."""
    merged: bool = False
    merged_at: int | None = None
    merged_unattended: bool = False
    merge_witnessed: bool = False
    reverted_at: int | None = None

    @property
    def version(self):
        return self.versions[-1]

    def said(self, *verbs, after=None):
        start = self.remarks.index(after) + 1 if after else 0
        return [remark for remark in self.remarks[start:] if remark.order.verb in verbs]
