"""What a validator is given that reads both sides of a change for itself."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from bot.model.files import FileChange, Tree


@dataclass(frozen=True)
class ChangedTrees:
    files: Sequence[FileChange]
    before: Tree
    after: Tree
    in_parallel: Callable[[Callable[[Any], Any], Sequence[Any]], Iterable[Any]] = map
    """Like `map`, perhaps on several cores, and with None for a result that was lost."""
