"""What CI's test reports say about one head."""

from dataclasses import dataclass, field

from bot.model.specs.tracing import CaseResults

SHOWN_FAILURES = 10


@dataclass(frozen=True, slots=True)
class FailedCase:
    name: str
    message: str


@dataclass(frozen=True, slots=True)
class ArtifactCounts:
    """The test cases in one artifact."""

    name: str
    passed: int = 0
    failed: int = 0
    skipped: int = 0


@dataclass(frozen=True, slots=True)
class CaseCounts:
    """Test cases, pooled across reports."""

    passed: int = 0
    failed: int = 0
    skipped: int = 0
    failures: tuple[FailedCase, ...] = ()
    """The first few."""
    problems: tuple[str, ...] = ()
    """Reports that are missing, expired, empty or cut off. With any of these the tests never pass."""
    artifacts: tuple[ArtifactCounts, ...] = ()
    """The same cases, for each artifact that has any. Locally, a zip or a folder stands for an artifact."""
    cited: CaseResults = field(default_factory=dict)
    """The results of the tests that cite a requirement."""
