"""`.morph/config.yml` as values. The docstrings become the descriptions in its JSON Schema.

These are plain dataclasses, so that a repository with no configuration never pays for importing pydantic.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from fnmatch import fnmatchcase
from typing import Annotated, Any, ClassVar, Literal, Self

from annotated_types import Ge, Le

from bot.config.modes import THRESHOLDS, Mode, Thresholds
from bot.model.findings import Severity
from bot.model.gates import Gate
from bot.model.merge_methods import MergeMethod
from bot.model.people import Level

CONFIG_PATH = ".morph/config.yml"


class Syntax(Enum):
    """Marks text that `spelling.py` checks and normalises."""

    LOGIN = auto()
    APPROVER = auto()
    GLOB = auto()
    REGEX = auto()
    NAME = auto()


Globs = tuple[Annotated[str, Syntax.GLOB], ...]
"""Patterns as in `.gitignore`."""
Approvers = tuple[Annotated[str, Syntax.APPROVER], ...]
"""Lower-case logins and `org/team` names without `@`, or `CODEOWNERS`."""


class Strict:
    __pydantic_config__: ClassVar = {"extra": "forbid"}

    def with_changes(self, **values: Any) -> Self:
        return replace(self, **values)  # type: ignore[type-var]


@dataclass(frozen=True)
class GateApprovers(Strict):
    design: Approvers = ()
    tasks: Approvers = ()
    merge: Approvers = ()


ApprovalCount = Annotated[int, Ge(1), Le(10)]


@dataclass(frozen=True)
class ApprovalCounts(Strict):
    design: ApprovalCount = 1
    tasks: ApprovalCount = 1
    merge: ApprovalCount = 1


@dataclass(frozen=True)
class Approvals(Strict):
    approvers: Approvers | GateApprovers = ()
    """Logins, `org/team` names or `CODEOWNERS`, for all gates or per gate. Empty means everyone with write access."""
    allow_self: bool | Literal["auto"] = "auto"
    """Whether authors and pushers may approve their own work. `auto` allows it when no other approver exists."""
    settle_seconds: Annotated[int, Ge(0)] = 60
    """How long after a push an approval must name the commit that it is for."""
    review: bool = False
    """Leave an approving review while every gate passes, and withdraw it when one no longer does."""
    required: ApprovalCount | ApprovalCounts = 1
    """How many people must approve, for all gates or per gate."""
    always: tuple[Literal["design", "tasks", "merge"], ...] = ()
    """Gates that always need a person, however far the author is trusted."""
    request_review: bool = True
    """Ask someone who can approve for a review, once a pull request is ready for a person."""

    def required_for(self, gate: Gate) -> int:
        """Returns how many people must approve the design, tasks or merge gate."""
        if isinstance(self.required, int):
            return self.required
        count: int = getattr(self.required, gate.value)
        return count

    def always_needs_person(self, gate: Gate) -> bool:
        return gate.value in self.always


@dataclass(frozen=True)
class TrustSettings(Strict):
    authors: Mapping[Annotated[str, Syntax.LOGIN], Level] = field(default_factory=dict)
    """Levels set by hand, by login."""
    ceiling: Level = Level.MAXIMUM
    """The highest level that anyone has in this repository, whether earned or set by hand."""


@dataclass(frozen=True)
class Merge(Strict):
    auto: bool = True
    """With `false`, morph only says what it would have approved and merged."""
    method: MergeMethod | None = None
    """By default the first that the repository allows of squash, merge and rebase."""
    checks: tuple[str, ...] | None = None
    """Checks that must succeed before morph merges. By default those of the previous head; `[]` means no CI."""
    protected: Globs = ()
    """More paths on which no gate approves itself."""
    sensitive: Globs | None = None
    """Source paths whose merge stays with people. Replaces the default list."""
    max_files: Annotated[int, Ge(0)] = 20
    """Above this many files, the merge gate stays with people."""
    max_lines: Annotated[int, Ge(0)] = 400
    """Above this many changed lines, the merge gate stays with people."""
    dependency_updates: Literal["none", "patch", "minor"] = "none"
    """The largest version-only update by Dependabot or Renovate that approves and merges itself."""
    dispatch: tuple[str, ...] = ()
    """Workflow files to start after morph merges, since a merge by `GITHUB_TOKEN` starts none."""
    risk: Literal["none", "low", "medium", "high"] = "low"
    """The highest risk that may merge unattended."""
    daily_lines: Annotated[int, Ge(0)] = 800
    """How many changed lines one author may land unattended in 24 hours."""
    when_approved: bool = False
    """Merge as soon as a person has approved and every gate passes."""


@dataclass(frozen=True)
class CiSettings(Strict):
    optional: tuple[str, ...] = ()
    """Names of checks that never count; `*` matches anything."""

    def is_optional(self, check: str) -> bool:
        # Only `*` is special, because the names of matrix jobs are full of brackets.
        patterns = (name.replace("[", "[[]").replace("?", "[?]") for name in self.optional)
        return any(fnmatchcase(check.casefold(), pattern.casefold()) for pattern in patterns)


@dataclass(frozen=True)
class CoverageSettings(Strict):
    artifacts: tuple[str, ...] = ()
    """Names of the CI artifacts that hold lcov, Cobertura, JaCoCo or Go coverage reports; `*` matches anything."""
    threshold: Annotated[float, Ge(0), Le(100)] | None = None
    """The percentage of changed lines that the tests must run."""


@dataclass(frozen=True)
class ProveSettings(Strict):
    artifacts: tuple[str, ...] = ("morph-prove",)
    """Names of the CI artifacts that hold the report of `morph prove`."""
    command: str | None = None
    """A quicker shell command for `morph prove` than `tests.command`."""
    seconds: Annotated[int, Ge(1)] = 600
    """How long `morph prove` may take."""


@dataclass(frozen=True)
class CustomLayout(Strict):
    name: Annotated[str, Syntax.NAME]
    root: str
    """The folder that holds one folder for each feature."""
    spec: tuple[str, ...] = ("spec.md",)
    """The documents of a feature that hold its requirements."""
    design: tuple[str, ...] = ()
    """Its other documents that the design gate covers."""
    tasks: tuple[str, ...] = ("tasks.md",)
    """The first of these that exists holds its tasks."""
    archive: tuple[str, ...] = ()
    """Folders that hold finished features."""
    records: tuple[str, ...] = ()
    """Files of a feature that record progress, such as `metadata.json`, and are not design."""
    standing: tuple[str, ...] = ()
    """Documents or folders that outlast features, and come under the design gate."""


@dataclass(frozen=True)
class SpecSettings(Strict):
    exclude: Globs = ()
    """Folders in which morph looks for no specs."""
    require_tests: bool = False
    """Require a passing test for each requirement that a pull request completes."""
    layouts: tuple[CustomLayout, ...] = ()
    """The team's own layouts."""


@dataclass(frozen=True)
class NotifySettings(Strict):
    command: str | None = None
    """A shell command to run when `morph run` ends, fails or waits for a person. It gets JSON on standard input."""


@dataclass(frozen=True)
class Reports(Strict):
    artifacts: tuple[str, ...] = ()
    """Names of the CI artifacts that hold JUnit XML or TRX reports; `*` matches anything. Turns the tests gate on."""
    count_skipped: bool = False
    """Count skipped tests against the pass rate."""
    command: str | None = None
    """The shell command with which `morph run` runs the tests."""
    reports: tuple[str, ...] = ()
    """Where that command writes its reports. Without any, its exit status decides."""


@dataclass(frozen=True)
class Sarif(Strict):
    artifacts: tuple[str, ...] = ()
    """Names of the CI artifacts that hold other linters' SARIF, whose results become checkpoint findings."""


@dataclass(frozen=True)
class Consensus(Strict):
    required: bool = False
    """Wait for at least one `/morph score`."""


@dataclass(frozen=True)
class Paths(Strict):
    generated: Globs = ()
    """More generated files. They are searched for secrets and otherwise left alone."""
    vendored: Globs = ()
    """More third-party code, treated like generated files."""
    tests: Globs = ()
    """More test code, which is held to a gentler standard."""


@dataclass(frozen=True)
class RuleSettings(Strict):
    _shorthand: ClassVar = "severity"

    severity: Literal["error", "warning", "off"] | None = None
    paths: Globs = ()
    """Apply the rule only here."""
    exclude: Globs = ()
    """Never apply the rule here."""


@dataclass(frozen=True)
class Pattern(Strict):
    name: Annotated[str, Syntax.NAME]
    """The rule's id is `custom/<name>`."""
    pattern: Annotated[str, Syntax.REGEX]
    """A regular expression in RE2 syntax."""
    message: str
    fix: str = "Change the line so that it no longer matches."
    severity: Severity = Severity.ERROR
    paths: Globs = ()
    """Apply the rule only here."""


@dataclass(frozen=True)
class Boundary(Strict):
    paths: Globs
    """The files that the boundary is around."""
    deny: tuple[str, ...]
    """Modules, packages, namespaces or folders that those files must not import."""
    allow: tuple[str, ...] = ()
    """Exceptions to `deny`."""
    reason: str = ""


@dataclass(frozen=True)
class Architecture(Strict):
    boundaries: tuple[Boundary, ...] = ()


@dataclass(frozen=True)
class DesignSystem(Strict):
    tokens: Globs = ()
    """Style sheets with custom properties, or design-token JSON files. Turns the validator on."""


@dataclass(frozen=True)
class Settings(Strict):
    """morph's configuration. Every key is optional."""

    mode: Mode = Mode.STANDARD
    """Sets the thresholds for tests and consensus, and the number of iterations."""
    max_iterations: Annotated[int, Ge(1), Le(100)] | None = None
    """Replaces the mode's number of iterations."""
    require_spec_from: Literal["fast-track", "standard", "full-morph", "never"] | None = None
    """The size from which code needs a spec. By default `full-morph` in a repository with features, else `never`."""
    implement_workflow: str = "morph-implement.yml"
    """The workflow file that `/morph implement` starts."""
    approvals: Approvals = field(default_factory=Approvals)
    trust: TrustSettings = field(default_factory=TrustSettings)
    merge: Merge = field(default_factory=Merge)
    ci: CiSettings = field(default_factory=CiSettings)
    tests: Reports = field(default_factory=Reports)
    coverage: CoverageSettings = field(default_factory=CoverageSettings)
    prove: ProveSettings = field(default_factory=ProveSettings)
    specs: SpecSettings = field(default_factory=SpecSettings)
    notify: NotifySettings = field(default_factory=NotifySettings)
    sarif: Sarif = field(default_factory=Sarif)
    consensus: Consensus = field(default_factory=Consensus)
    paths: Paths = field(default_factory=Paths)
    rules: Mapping[str, RuleSettings] = field(default_factory=dict)
    """Severity and paths, by rule id or by validator name. A bare severity stands for `{severity: ...}`."""
    patterns: tuple[Pattern, ...] = ()
    """The team's own rules."""
    architecture: Architecture = field(default_factory=Architecture)
    design_system: DesignSystem = field(default_factory=DesignSystem)

    @property
    def thresholds(self) -> Thresholds:
        return THRESHOLDS[self.mode]

    @property
    def team_set_require_spec_from(self) -> bool:
        return self.require_spec_from is not None

    @property
    def iteration_cap(self) -> int:
        return self.max_iterations or self.thresholds.iterations
