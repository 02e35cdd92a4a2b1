"""Locks that the kernel releases when their process dies, however it dies."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

if sys.platform != "win32":  # There, no run can be made, and only reports import this.
    import fcntl


@contextmanager
def holding(path: Path) -> Iterator[bool]:
    """Gives False at once if another process holds it."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        yield _taken(file.fileno(), fcntl.LOCK_EX)


def is_held(path: Path) -> bool:
    try:
        with path.open() as file:
            return not _taken(file.fileno(), fcntl.LOCK_SH)
    except FileNotFoundError:
        return False


def _taken(descriptor: int, kind: int) -> bool:
    try:
        fcntl.flock(descriptor, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
