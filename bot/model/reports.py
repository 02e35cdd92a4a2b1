"""What CI's test reports say about one head."""

from dataclasses import dataclass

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
    """The same cases, for each artifact that has any. Locally, each zip and each pattern stands for an artifact."""
