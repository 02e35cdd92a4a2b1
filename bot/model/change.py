"""Everything that can be known about a change from its files alone."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from bot.model.evidence.dependencies import Dependencies
from bot.model.evidence.risk import Footprint
from bot.model.files import Commit, FileChange
from bot.model.findings import Finding
from bot.model.specs.features import FeatureChange
from bot.model.specs.requirements import SpecChanges


@dataclass(frozen=True, slots=True)
class Intent:
    """What a change says about itself."""

    title: str = ""
    body: str = ""
    branch: str = ""


@dataclass(frozen=True, slots=True)
class Change:
    files: tuple[FileChange, ...] = ()
    commits: tuple[Commit, ...] = ()
    intent: Intent = field(default_factory=Intent)
    features: tuple[FeatureChange, ...] = ()
    findings: tuple[Finding, ...] = ()
    """Only those that the change brings. Findings that depend on the workflow are added by policy."""
    dependencies: Dependencies = field(default_factory=Dependencies)
    specs: SpecChanges = field(default_factory=SpecChanges)
    footprint: Footprint | None = None
    """What its risk is judged from. A whole tree, which is no one change, has none."""
    steering: Mapping[str, str] = field(default_factory=dict)
    """The files whose content shows that they steer a deployment, each with words that follow its path."""
    repository_has_features: bool = False
    is_exact_revert: bool = False

    @property
    def is_unread(self) -> bool:
        """Whether its files could not be read, in which case a finding says why."""
        return not self.files and bool(self.findings)

    @property
    def paths(self) -> list[str]:
        return [path for file in self.files for path in file.paths]
