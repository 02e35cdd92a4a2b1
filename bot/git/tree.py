"""A commit's files, read as blobs: nothing is checked out, so no attribute or filter can hide content."""

import os
from collections.abc import Callable, Collection, Iterable, Iterator
from typing import IO

from bot.git.process import GitProcess
from bot.model.errors import GitError
from bot.model.files import Blob, FileKind, MissingContentError, Version
from bot.model.limits import DOCUMENT_BYTES, MB

KINDS = {b"120000": FileKind.SYMLINK, b"160000": FileKind.SUBMODULE}
_FOLDER = b"040000"
_MOST_PATHSPECS = 300
"""For more paths than this, the whole tree is listed once."""
_CACHE_BYTES = 32 * MB

Prefetch = Callable[[Collection[str]], None]


def read_blobs(git: GitProcess, versions: Collection[Version], limit: int) -> Iterator[Blob]:
    """Streams the contents, so that only one is in memory at a time."""
    if not versions:
        return
    names = "".join(f"{version.blob}\n" for version in versions)
    with git.stream("cat-file", "--batch", stdin=names.encode()) as stream:
        for version in versions:
            header = stream.readline().split()
            if header[1:] == [b"missing"]:
                yield Blob(version.path, version.blob, 0, None, version.kind, is_missing=True)
                continue
            if len(header) != 3:
                raise GitError(f"git could not read {version.path}.")
            size = int(header[2])
            yield Blob(version.path, version.blob, size, _content(stream, size, limit), version.kind)


def _content(stream: IO[bytes], size: int, limit: int) -> bytes | None:
    """Reads the next blob. One that is over the limit is read past, and gives None."""
    data = None
    if size <= limit:
        data = stream.read(size)
    else:
        for offset in range(0, size, MB):
            stream.read(min(MB, size - offset))
    if stream.read(1) != b"\n":
        raise GitError("git stopped in the middle of a file.")
    return data


class GitTree:
    """Implements `Tree`. It lists only what it is asked about, so a large repository costs no more than a small one."""

    def __init__(self, git: GitProcess, revision: str, prefetch: Prefetch) -> None:
        self._git = git
        self._revision = revision
        self._prefetch = prefetch
        self._versions: dict[str, Version | None] = {}
        """The paths that have been looked up. One that does not exist is None."""
        self._everything: list[str] | None = None
        """The paths of all files, once they have been listed."""
        self._cache: dict[str, Blob] = {}
        self._room_in_cache = _CACHE_BYTES

    def remember(self, versions: Iterable[Version]) -> None:
        """Takes entries that a diff has already listed."""
        self._versions.update((version.path, version) for version in versions)

    def folders(self, *under: str) -> list[str]:
        if not under:
            # Submodules are among these, but they hold no files, so nothing is found in them.
            listing = self._git.run("ls-tree", "-z", "--full-tree", "-r", "-d", "--name-only", self._revision)
            return os.fsdecode(listing.output).split("\0")[:-1]
        inside = [f"{folder.rstrip('/')}/" for folder in under if folder]
        return [version.path for mode, version in self._list("-d", "--", *inside) if mode == _FOLDER]

    def files(self, *under: str) -> list[str]:
        inside = [f"{folder.rstrip('/')}/" for folder in under]
        if not inside or "/" in inside:
            return list(self._all_files())
        if len(inside) <= _MOST_PATHSPECS:
            return self._files("-r", "--", *inside)
        wanted = set(inside)
        return [path for path in self._all_files() if not wanted.isdisjoint(_folders_of(path))]

    def versions(self, paths: Iterable[str]) -> list[Version]:
        paths = [path for path in dict.fromkeys(paths) if _is_inside(path)]
        if self._everything is None:
            self._look_up([path for path in paths if path not in self._versions])
        versions = (self._versions.get(path) for path in paths)
        return [version for version in versions if version and version.kind is not FileKind.SUBMODULE]

    def _look_up(self, paths: list[str]) -> None:
        if len(paths) > _MOST_PATHSPECS:
            self._all_files()
        elif paths:
            self._versions.update(dict.fromkeys(paths))
            self._files("--", *paths)

    def read(self, paths: Iterable[str], limit: int) -> dict[str, Blob]:
        versions = self.versions(paths)
        cached = (self._cache.get(version.path) for version in versions)
        blobs = {blob.path: blob for blob in cached if blob and blob.size <= limit}
        unread = [version for version in versions if version.path not in blobs]
        self._prefetch([version.blob for version in unread])
        for blob in read_blobs(self._git, unread, limit):
            blobs[blob.path] = blob
            if blob.data is not None and blob.size <= min(DOCUMENT_BYTES, self._room_in_cache):
                self._cache[blob.path] = blob
                self._room_in_cache -= blob.size
        if any(blob.is_missing for blob in blobs.values()):
            raise MissingContentError(blobs)
        return {version.path: blobs[version.path] for version in versions}

    def _all_files(self) -> list[str]:
        if self._everything is None:
            self._everything = self._files("-r")
        return self._everything

    def _files(self, *args: str) -> list[str]:
        """Lists files with `git ls-tree`, remembers their versions, and returns their paths."""
        versions = [version for mode, version in self._list(*args) if mode != _FOLDER]
        self.remember(versions)
        return [version.path for version in versions if version.kind is not FileKind.SUBMODULE]

    def _list(self, *args: str) -> Iterator[tuple[bytes, Version]]:
        for entry in self._git.run("ls-tree", "-z", "--full-tree", self._revision, *args).output.split(b"\0")[:-1]:
            details, _, path = entry.partition(b"\t")
            mode, _, name = details.split()
            yield mode, Version(os.fsdecode(path), name.decode(), KINDS.get(mode, FileKind.FILE))


def _folders_of(path: str) -> Iterator[str]:
    """Yields `a/` and `a/b/` for `a/b/c`."""
    return (path[: index + 1] for index, character in enumerate(path) if character == "/")


def _is_inside(path: str) -> bool:
    """Paths come from users' documents too, and git refuses a whole listing for one that leaves the repository."""
    return "\0" not in path and {"", ".", ".."}.isdisjoint(path.split("/"))
