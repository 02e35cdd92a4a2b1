"""`.morph/config.yml` as pydantic models. The docstrings become the descriptions in its JSON Schema."""

from collections.abc import Mapping
from fnmatch import fnmatchcase
from typing import Annotated, Any, Literal

from annotated_types import Ge, Le
from pydantic import AfterValidator, Field, ValidatorFunctionWrapHandler, field_validator

from bot.config.fields import (
    BY_FORM,
    Choice,
    ForAll,
    ListOf,
    Percentage,
    PerKey,
    Section,
    WholeNumber,
    at_most,
    mistake_at,
    refuse_empty,
)
from bot.config.modes import THRESHOLDS, Mode, Thresholds
from bot.config.spelling import Approver, Glob, Login, Name, Regex, normal_login
from bot.model.findings import Severity
from bot.model.gates import Gate
from bot.model.github.merge_methods import MergeMethod
from bot.model.github.people import Level
from bot.model.limits import LAYOUT_ENTRIES

CONFIG_PATH = ".morph/config.yml"

Globs = ListOf[Glob]
Approvers = ListOf[Approver]
Count = WholeNumber[Annotated[int, Ge(0)]]


class GateApprovers(Section):
    design: Approvers = ()
    tasks: Approvers = ()
    merge: Approvers = ()


ApprovalCount = WholeNumber[Annotated[int, Ge(1), Le(10)]]


class ApprovalCounts(Section):
    design: ApprovalCount = 1
    tasks: ApprovalCount = 1
    merge: ApprovalCount = 1


class Approvals(Section):
    approvers: Annotated[ForAll[Approvers] | PerKey[GateApprovers], BY_FORM] = ()
    """Logins, `org/team` names or `CODEOWNERS`, for all gates or per gate. Empty means everyone with write access."""
    allow_self: Choice[Literal[True, False, "auto"]] = "auto"
    """Whether authors and pushers may approve their own work. `auto` allows it when no other approver exists."""
    settle_seconds: Count = 60
    """How long after a push an approval must name the commit that it is for."""
    review: bool = False
    """Leave an approving review while every gate passes, and withdraw it when one no longer does."""
    required: Annotated[ForAll[ApprovalCount] | PerKey[ApprovalCounts], BY_FORM] = 1
    """How many people must approve, for all gates or per gate."""
    always: ListOf[Choice[Literal["design", "tasks", "merge"]]] = ()
    """Gates that always need a person, however far the author is trusted."""
    request_review: bool = True
    """Ask someone who can approve for a review, once a pull request is ready for a person."""

    @property
    def approvers_of_any_gate(self) -> tuple[str, ...]:
        if isinstance(self.approvers, GateApprovers):
            return (*self.approvers.design, *self.approvers.tasks, *self.approvers.merge)
        return self.approvers

    def required_for(self, gate: Gate) -> int:
        """Returns how many people must approve the design, tasks or merge gate."""
        if isinstance(self.required, int):
            return self.required
        count: int = getattr(self.required, gate.value)
        return count

    def always_needs_person(self, gate: Gate) -> bool:
        return gate.value in self.always


class TrustSettings(Section):
    authors: Mapping[Login, Choice[Level]] = Field(default_factory=dict)
    """Levels set by hand, by login."""
    ceiling: Choice[Level] = Level.MAXIMUM
    """The highest level that anyone has in this repository, whether earned or set by hand."""

    @field_validator("authors", mode="wrap")
    @classmethod
    def _refuse_a_login_in_two_spellings(cls, written: Any, handler: ValidatorFunctionWrapHandler) -> Any:
        authors = handler(written)
        earlier_logins = set()
        for spelling in written:
            login = normal_login(spelling)
            if login in earlier_logins:
                raise mistake_at(spelling, "is already set in another spelling. Keep one of the two.")
            earlier_logins.add(login)
        return authors


class Merge(Section):
    auto: bool = True
    """With `false`, morph only says what it would have approved and merged."""
    method: Choice[MergeMethod] | None = None
    """By default the first that the repository allows of squash, merge and rebase."""
    checks: ListOf[str] | None = None
    """Checks that must succeed before morph merges. By default the usual ones; `[]` means no CI."""
    protected: Globs = ()
    """More paths on which no gate approves itself."""
    sensitive: Globs | None = None
    """Source paths whose merge stays with people. Replaces the default list."""
    max_files: Count = 20
    """Above this many files, the merge gate stays with people."""
    max_lines: Count = 400
    """Above this many changed lines, the merge gate stays with people."""
    dependency_updates: Choice[Literal["none", "patch", "minor"]] = "none"
    """The largest version-only update by Dependabot or Renovate that approves and merges itself."""
    dispatch: ListOf[str] = ()
    """Workflow files to start after morph merges, since a merge by `GITHUB_TOKEN` starts none."""
    risk: Choice[Literal["none", "low", "medium", "high"]] = "low"
    """The highest risk that may merge unattended."""
    daily_lines: Count = 800
    """How many changed lines one author may land unattended in 24 hours."""
    when_approved: bool = False
    """Merge as soon as a person has approved and every gate passes."""


class CiSettings(Section):
    optional: ListOf[str] = ()
    """Names of checks that never count; `*` matches anything."""

    def is_optional(self, check: str) -> bool:
        # Only `*` is special, because the names of matrix jobs are full of brackets.
        patterns = (name.replace("[", "[[]").replace("?", "[?]") for name in self.optional)
        return any(fnmatchcase(check.casefold(), pattern.casefold()) for pattern in patterns)


class CoverageSettings(Section):
    artifacts: ListOf[str] = ()
    """Names of the CI artifacts that hold lcov, Cobertura, JaCoCo or Go coverage reports; `*` matches anything."""
    threshold: Percentage | None = None
    """The percentage of changed lines that the tests must run."""


class ProveSettings(Section):
    artifacts: ListOf[str] = ("morph-prove",)
    """Names of the CI artifacts that hold the report of `morph prove`."""
    command: str | None = None
    """A quicker shell command for `morph prove` than `tests.command`."""
    seconds: WholeNumber[Annotated[int, Ge(1)]] = 600
    """How long `morph prove` may take."""


class CustomLayout(Section):
    name: Name
    root: Annotated[str, AfterValidator(refuse_empty)]
    """The folder that holds one folder for each feature."""
    spec: Annotated[ListOf[str], AfterValidator(refuse_empty)] = ("spec.md",)
    """The documents of a feature that hold its requirements."""
    design: ListOf[str] = ()
    """Its other documents that the design gate covers."""
    tasks: Annotated[ListOf[str], AfterValidator(refuse_empty)] = ("tasks.md",)
    """The first of these that exists holds its tasks."""
    archive: Annotated[ListOf[str], at_most(LAYOUT_ENTRIES)] = ()
    """Folders that hold finished features."""
    records: ListOf[str] = ()
    """Files of a feature that record progress, such as `metadata.json`, and are not design."""
    standing: Annotated[ListOf[str], at_most(LAYOUT_ENTRIES)] = ()
    """Documents or folders that outlast features, and come under the design gate."""


class SpecSettings(Section):
    exclude: Globs = ()
    """Folders in which morph looks for no specs."""
    require_tests: bool = False
    """Require a passing test for each requirement that a pull request completes."""
    layouts: Annotated[ListOf[CustomLayout], at_most(LAYOUT_ENTRIES)] = ()
    """The team's own layouts."""


class NotifySettings(Section):
    command: str | None = None
    """A shell command to run when `morph run` ends, fails or waits for a person. It gets JSON on standard input."""


class Reports(Section):
    artifacts: ListOf[str] = ()
    """Names of the CI artifacts that hold JUnit XML or TRX reports; `*` matches anything. Turns the tests gate on."""
    count_skipped: bool = False
    """Count skipped tests against the pass rate."""
    command: str | None = None
    """The shell command with which `morph run` runs the tests."""
    reports: ListOf[str] = ()
    """Where that command writes its reports. Without any, its exit status decides."""


class Sarif(Section):
    artifacts: ListOf[str] = ()
    """Names of the CI artifacts that hold other linters' SARIF, whose results become checkpoint findings."""


class Consensus(Section):
    required: bool = False
    """Wait for at least one `/morph score`."""


class Paths(Section):
    generated: Globs = ()
    """More generated files. They are searched for secrets and otherwise left alone."""
    vendored: Globs = ()
    """More third-party code, treated like generated files."""
    tests: Globs = ()
    """More test code, which is held to a gentler standard."""


class RuleSettings(Section):
    shorthand = "severity"

    severity: Choice[Literal["error", "warning", "off"]] | None = None
    paths: Globs = ()
    """Apply the rule only here."""
    exclude: Globs = ()
    """Never apply the rule here."""


class Pattern(Section):
    name: Name
    """The rule's id is `custom/<name>`."""
    pattern: Regex
    """A regular expression in RE2 syntax."""
    message: str
    fix: str = "Change the line so that it no longer matches."
    severity: Choice[Severity] = Severity.ERROR
    paths: Globs = ()
    """Apply the rule only here."""


class Boundary(Section):
    paths: Globs
    """The files that the boundary is around."""
    deny: ListOf[str]
    """Modules, packages, namespaces or folders that those files must not import."""
    allow: ListOf[str] = ()
    """Exceptions to `deny`."""
    reason: str = ""


class Architecture(Section):
    boundaries: ListOf[Boundary] = ()


class DesignSystem(Section):
    tokens: Globs = ()
    """Style sheets with custom properties, or design-token JSON files. Turns the validator on."""


class Settings(Section):
    """morph's configuration. Every key is optional."""

    mode: Choice[Mode] = Mode.STANDARD
    """Sets the thresholds for tests and consensus, and the number of iterations."""
    max_iterations: WholeNumber[Annotated[int, Ge(1), Le(100)]] | None = None
    """Replaces the mode's number of iterations."""
    require_spec_from: Choice[Literal["fast-track", "standard", "full-morph", "never"]] | None = None
    """The size from which code fails without a spec. By default, a large change without one only needs a person."""
    implement_workflow: str = "morph-implement.yml"
    """The workflow file that `/morph implement` starts."""
    approvals: Approvals = Approvals()
    trust: TrustSettings = TrustSettings()
    merge: Merge = Merge()
    ci: CiSettings = CiSettings()
    tests: Reports = Reports()
    coverage: CoverageSettings = CoverageSettings()
    prove: ProveSettings = ProveSettings()
    specs: SpecSettings = SpecSettings()
    notify: NotifySettings = NotifySettings()
    sarif: Sarif = Sarif()
    consensus: Consensus = Consensus()
    paths: Paths = Paths()
    rules: Mapping[str, RuleSettings] = Field(default_factory=dict)
    """Severity and paths, by rule id or by validator name. A bare severity stands for `{severity: ...}`."""
    patterns: ListOf[Pattern] = ()
    """The team's own rules."""
    architecture: Architecture = Architecture()
    design_system: DesignSystem = DesignSystem()

    @property
    def thresholds(self) -> Thresholds:
        return THRESHOLDS[self.mode]

    @property
    def iteration_cap(self) -> int:
        return self.max_iterations or self.thresholds.iterations
