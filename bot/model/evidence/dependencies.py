"""What a change does to a project's dependencies."""

from dataclasses import dataclass
from enum import StrEnum


class Bump(StrEnum):
    PATCH = "patch"
    MINOR = "minor"
    MAJOR = "major"
    OTHER = "other"
    """Added, removed, lowered, or not comparable."""


@dataclass(frozen=True, slots=True)
class DependencyChange:
    path: str
    name: str
    before: str | None
    after: str | None
    bump: Bump


@dataclass(frozen=True, slots=True)
class Dependencies:
    changes: tuple[DependencyChange, ...] = ()
    version_only: frozenset[str] = frozenset()
    """The changed manifests, lock files and workflows in which nothing but versions differs."""


class LockFile(StrEnum):
    """The lock files that morph can read."""

    NPM = "package-lock.json"
    NPM_SHRINKWRAP = "npm-shrinkwrap.json"
    PNPM = "pnpm-lock.yaml"
    YARN = "yarn.lock"
    BUN = "bun.lock"
    UV = "uv.lock"
    POETRY = "poetry.lock"
    PDM = "pdm.lock"
    PIPENV = "Pipfile.lock"
    NUGET = "packages.lock.json"
    GO = "go.sum"


REQUIREMENTS_FILE = r"(?:[^/]*(?:requirements|constraints)[^/]*|requirements/[^/]+)\.(?:txt|in)"
"""A regular expression for the end of the path of a pip requirements file."""
