"""A plain folder as a `Tree`, so that features can be read outside git and before they are committed."""

import hashlib
import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from bot.model.files import Blob, FileKind
from bot.specs.places import folders_of

_INSTALLED = ("node_modules", "site-packages")
"""Huge, and seldom committed. They are passed over even where git cannot say what is ignored."""


@dataclass(frozen=True)
class FolderTree:
    """It sees what git would see: no link is followed, and nothing outside the root is read."""

    root: Path
    ignored: frozenset[str] = frozenset()
    """The files and folders that git ignores."""

    def folders(self, *under: str) -> list[str]:
        if not under:
            return self._all_folders()
        entries = (entry for folder in filter(self._is_real, under) for entry in self._entries(folder))
        return sorted(path for path, is_folder in entries if is_folder)

    def files(self, *under: str) -> list[str]:
        files: set[str] = set()
        pending = [folder for folder in under or [""] if self._is_real(folder)]
        while pending:
            for path, is_folder in self._entries(pending.pop()):
                if is_folder:
                    pending.append(path)
                else:
                    files.add(path)
        return sorted(files)

    def read(self, paths: Iterable[str], limit: int) -> dict[str, Blob]:
        is_real = cache(self._is_real)
        inside = (path for path in paths if path not in self.ignored and is_real(path.rpartition("/")[0]))
        blobs = (self._blob(path, limit) for path in inside)
        return {blob.path: blob for blob in blobs if blob}

    def _all_folders(self) -> list[str]:
        folders, pending = [], [""]
        while pending:
            # A folder that its user may not open, such as a database's volume, holds no specs of theirs.
            with suppress(PermissionError):
                for path, is_folder in self._entries(pending.pop()):
                    if is_folder and not path.endswith(_INSTALLED):
                        folders.append(path)
                        pending.append(path)
        return sorted(folders)

    def _is_real(self, folder: str) -> bool:
        """Returns whether this is a folder below the root, with no link or `..` on the way."""
        if not self.ignored.isdisjoint(folders_of(f"{folder.rstrip('/')}/")):
            return False
        location = self.root.resolve() / folder
        # Unlike `Path.is_dir`, this has an answer for a name that is too long.
        is_folder = os.path.isdir(location)  # noqa: PTH112
        return is_folder and location.resolve() == location and not folder.startswith("/")

    def _entries(self, folder: str) -> Iterator[tuple[str, bool]]:
        with os.scandir(self.root / folder) as entries:
            for entry in entries:
                path = f"{folder.rstrip('/')}/{entry.name}" if folder else entry.name
                is_folder = entry.is_dir(follow_symlinks=False)
                is_submodule = is_folder and os.path.lexists(f"{entry.path}/.git")
                if entry.name != ".git" and path not in self.ignored and not is_submodule:
                    yield path, is_folder

    def _blob(self, path: str, limit: int) -> Blob | None:
        location = Path(f"{self.root}/{path}")
        try:
            status = location.lstat()
        except (OSError, ValueError):
            return None
        if stat.S_ISLNK(status.st_mode):
            target = os.fsencode(os.readlink(location))  # noqa: PTH115
            return Blob(path, _hasher(len(target), target).hexdigest(), len(target), target, FileKind.SYMLINK)
        if not stat.S_ISREG(status.st_mode):
            return None
        if status.st_size <= limit:
            data = location.read_bytes()
            return Blob(path, _hasher(len(data), data).hexdigest(), len(data), data)
        with location.open("rb") as file:
            return Blob(
                path, hashlib.file_digest(file, lambda: _hasher(status.st_size)).hexdigest(), status.st_size, None
            )


def _hasher(size: int, data: bytes = b"") -> "hashlib._Hash":
    return hashlib.sha1(b"blob %d\0%b" % (size, data), usedforsecurity=False)
