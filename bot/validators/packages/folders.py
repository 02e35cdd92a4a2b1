"""Where a project lies in relation to its workspace."""

from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from posixpath import dirname, normpath


def folders_of(path: str) -> Iterator[str]:
    """Yields the file's own folder first, and the root, which is empty, last."""
    while path:
        path = path.rpartition("/")[0]
        yield path


def folder_within(path: str, root_file: str) -> str:
    """Returns the folder of a file relative to the folder of a file above it. It is empty if they are the same."""
    return dirname(path).removeprefix(dirname(root_file)).lstrip("/")


def is_member(folder: str, globs: Iterable[str]) -> bool:
    """Says whether a workspace's globs take in this folder. One that starts with `!` leaves folders out."""
    matching = [glob for glob in globs if _matches(folder.split("/"), normpath(glob.lstrip("!")).split("/"))]
    return bool(matching) and not any(glob.startswith("!") for glob in matching)


def _matches(names: list[str], patterns: list[str]) -> bool:
    consumed = {0}  # How many of the names the patterns so far can account for.
    for pattern in patterns:
        if pattern == "**":
            consumed = set(range(min(consumed, default=len(names) + 1), len(names) + 1))
        else:
            consumed = {count + 1 for count in consumed if count < len(names) and fnmatchcase(names[count], pattern)}
    return len(names) in consumed
