"""Files as git holds them. Paths are relative to the repository's root and use `/`."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol

from bot.model.errors import GitError


class FileKind(StrEnum):
    FILE = "file"
    SYMLINK = "symlink"
    SUBMODULE = "submodule"


@dataclass(frozen=True, slots=True)
class Blob:
    path: str
    id: str
    """git's name for the content."""
    size: int
    data: bytes | None
    """None when the file is larger than the reader asked for."""
    kind: FileKind = FileKind.FILE
    is_missing: bool = False
    """The repository lists the file but does not hold its content, so there is no data and no size."""


def text_of(data: bytes) -> str:
    return data.decode("utf-8-sig", errors="replace")


class MissingContentError(GitError):
    """The repository lists a file but does not hold it. Settings or specs must not pass for empty, so a read fails."""

    def __init__(self, blobs: dict[str, Blob]) -> None:
        path = next(blob.path for blob in blobs.values() if blob.is_missing)
        super().__init__(f"git could not read {path}.")
        self.blobs = blobs


class Tree(Protocol):
    """The files on one side of a change. A call may start a process or a fetch, so ask for many things at once."""

    def folders(self, *under: str) -> list[str]:
        """Returns the folders directly inside these folders or, given none, of all folders at any depth."""

    def files(self, *under: str) -> list[str]:
        """Returns the paths of all files at any depth in these folders, or in the whole tree.

        Submodules are left out.
        """

    def read(self, paths: Iterable[str], limit: int) -> dict[str, Blob]:
        """Returns those of the paths that exist. A symbolic link holds its target's name and is never followed."""


def read_available(tree: Tree, paths: Iterable[str], limit: int) -> dict[str, Blob]:
    """Works like `Tree.read`, for a caller that deals with each missing file and goes on with the others."""
    try:
        return tree.read(paths, limit)
    except MissingContentError as error:
        return error.blobs


@dataclass(frozen=True, slots=True)
class Version:
    """One side of a changed file."""

    path: str
    blob: str
    kind: FileKind = FileKind.FILE


@dataclass(frozen=True, slots=True)
class FileChange:
    before: Version | None
    after: Version | None
    added: int = 0
    deleted: int = 0
    binary: bool = False

    @property
    def versions(self) -> tuple[Version, ...]:
        return tuple(version for version in (self.before, self.after) if version)

    @property
    def path(self) -> str:
        return self.versions[-1].path

    @property
    def paths(self) -> tuple[str, ...]:
        """Both sides of a rename."""
        return tuple(dict.fromkeys(version.path for version in self.versions))

    @property
    def lines(self) -> int:
        return self.added + self.deleted


@dataclass(frozen=True, slots=True)
class Commit:
    """What a commit says of itself. The sender chooses all of it, so none of it grants anything."""

    sha: str
    parents: tuple[str, ...]
    author: str
    email: str
    timestamp: int
    message: str
