"""Every validator that runs on a change. To add one, write its function and list it here.

There are three kinds, by how much they must see: one file, many files of one side, or whatever they choose to read.
The analyses that look for hollow work are listed in `honesty/analyses.py`.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum

from bot.config.settings import Settings
from bot.model.findings import Finding
from bot.validators import architecture, design_system, injection, packages, patterns, secrets, suppressions
from bot.validators.architecture import services
from bot.validators.source import SourceFile
from bot.validators.trees import ChangedTrees

SourceFiles = Mapping[str, SourceFile]


class Readability(IntEnum):
    """How much can be made of a file. Each level includes those before it."""

    BYTES = 1
    """Any file, even a binary, generated or vendored one."""
    TEXT = 2
    """The project's own text, of any size."""
    CODE = 3
    """The project's own text, small enough to parse."""


@dataclass(frozen=True)
class FileValidator:
    """Checks one file at a time. What it also finds in the base is not reported."""

    name: str
    check: Callable[[SourceFile, Settings], Iterable[Finding]]
    needs: Readability = Readability.CODE


@dataclass(frozen=True)
class ProjectValidator:
    """Checks many files together. What it also finds in the base is not reported."""

    name: str
    check: Callable[[SourceFiles, Settings], Iterable[Finding]]
    needs: Callable[[Sequence[str], Settings], Callable[[str], bool] | None]
    """Given the changed paths, returns a test for the paths to read, or None if there is nothing to check."""
    essence: Callable[[SourceFile], Iterable[object]] | None = None
    """Returns all that `check` takes from a file. While a change leaves that alone, the project is not read."""


@dataclass(frozen=True)
class TreeValidator:
    """Is given the change with the trees before and after it, and reads what it needs. It reports only what is new."""

    name: str
    check: Callable[[ChangedTrees, Settings], Iterable[Finding]]


SECRETS = FileValidator("secrets", secrets.check, Readability.BYTES)

FILE_VALIDATORS = (
    SECRETS,
    FileValidator("suppressions", suppressions.check, Readability.BYTES),
    FileValidator("patterns", patterns.check, Readability.TEXT),
    FileValidator("architecture", architecture.check),
)

PROJECT_VALIDATORS = (
    ProjectValidator("architecture.services", services.check, services.needs, services.essence),
    ProjectValidator("packages", packages.check, packages.needs),
    ProjectValidator("design_system", design_system.check, design_system.needs),
)

TREE_VALIDATORS = (TreeValidator("injection", injection.check_change),)
