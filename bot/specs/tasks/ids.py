"""Gives every task an id of its own, and finds the tasks that a reference means."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property

from bot.model.errors import FileError
from bot.model.limits import TASKS
from bot.model.regex import regex

_PADDING = regex(r"(?<![\d.])0+(?=\d)|(?<=[A-Za-z])-(?=\d)")
_DIGITS = regex(r"\d[\d.]*[a-z]?")


def unique_ids(labels: Sequence[str]) -> list[str]:
    """Returns an id for each label. A missing label becomes `task-7`, and a repeated one gets `-2`, `-3` and so on."""
    reserved = set(labels)
    used: set[str] = set()
    last_suffix = Counter[str]()
    ids = []
    for position, label in enumerate(labels, 1):
        name = stem = label or f"task-{position}"
        while name in used or (name != label and name in reserved):
            last_suffix[stem] = max(last_suffix[stem], 1) + 1
            name = f"{stem}-{last_suffix[stem]}"
        used.add(name)
        ids.append(name)
    return ids


def refuse_too_many(path: str, count: int) -> None:
    if count > TASKS:
        raise FileError(path, 1, f"There are more than {TASKS:,} tasks here. Split the feature.")


def loosely(label: str) -> str:
    """Returns the spelling by which ids are compared, so that `T17`, `T017` and `T-017` are one id."""
    return _PADDING.sub("", label)


class Labels:
    """Finds tasks by their labels. `headings` has the positions of the tasks under each `## Task 1` that has no box."""

    def __init__(self, labels: Sequence[str], headings: Mapping[str, Sequence[int]]) -> None:
        self._labels = labels
        self._groups: dict[str, list[int]] = defaultdict(list)
        for position, label in enumerate(labels):
            self._groups[loosely(label.rpartition(".")[0])].append(position)
        for label, positions in headings.items():
            if positions:
                self._groups[loosely(label)] = list(positions)

    @cached_property
    def _positions(self) -> dict[str, int]:
        """The first position of each label, by its exact and its loose spelling. An exact spelling wins."""
        exact: dict[str, int] = {}
        loose: dict[str, int] = {}
        for position, label in enumerate(self._labels):
            if label:
                exact.setdefault(label, position)
                loose.setdefault(loosely(label), position)
        return loose | exact

    @cached_property
    def _shapes(self) -> set[str]:
        return {_DIGITS.sub("0", label) for label in self._positions}

    def position(self, label: str) -> int | None:
        return self._positions.get(label, self._positions.get(loosely(label)))

    def resembles(self, label: str) -> bool:
        """Returns whether tasks here have ids of this form. Beside `T001`, `T099` is a mistake and `PR123` is not."""
        return _DIGITS.sub("0", loosely(label)) in self._shapes

    def members(self, label: str) -> Sequence[int]:
        """Returns the position of the task with this label, or else those of the tasks that it is a heading for."""
        position = self.position(label)
        return self._groups.get(loosely(label), ()) if position is None else [position]

    def span(self, first: str, last: str) -> Sequence[int]:
        """Returns the positions from one task to another, or of whichever of the two exist."""
        if first != last and last[0].isdigit() and not self.members(last):
            # In `T001-005`, the end leaves out the letters of the start.
            last = first.rstrip("0123456789") + last
        starts = self.members(first)
        ends = self.members(last)
        if starts and ends and starts[0] <= ends[-1]:
            return range(starts[0], ends[-1] + 1)
        return [*starts, *ends]
