"""The lines that a change adds to a file and removes from it."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class LineChanges:
    """A line that only moves within the file is neither added nor removed."""

    path: str
    added: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()
    rewritten_lists: tuple[str, ...] = ()
    """Brackets that run over several lines, such as a list of parameters, as they were before they changed."""
    is_deleted: bool = False
    """Nothing is at this path any more, because the file is deleted or renamed."""
