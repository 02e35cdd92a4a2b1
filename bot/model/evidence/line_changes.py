"""The lines that a change adds to a file and removes from it."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class LineChanges:
    """A line that only moves within the file is neither added nor removed."""

    path: str
    added: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    rewritten_lists: tuple[str, ...] = ()
    """The old text of each changed list in brackets that spans several lines, such as a function's parameters."""
    is_deleted: bool = False
    """Nothing is at this path any more, because the file is deleted or renamed."""
