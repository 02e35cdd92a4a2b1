"""Gives every task an id of its own, and finds the tasks that a reference means."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from bot.model.errors import FileError
from bot.model.limits import TASKS

_PADDING = re.compile(r"(?<![\d.])0+(?=\d)|(?<=[A-Za-z])-(?=\d)")
_DIGITS = re.compile(r"\d[\d.]*[a-z]?")


def unique_ids(labels: Sequence[str]) -> list[str]:
    """A task without a label is named after its position; a repeated label gets `-2`, `-3` and so on."""
    taken, uses, ids = set(labels), Counter[str](), []
    for position, label in enumerate(labels, 1):
        name = stem = label or f"task-{position}"
        uses[stem] += 1
        while name in taken and not (label and uses[stem] == 1):
            name, uses[stem] = f"{stem}-{max(uses[stem], 2)}", max(uses[stem], 2)
            uses[stem] += name in taken
        taken.add(name)
        ids.append(name)
    return ids


def refuse_too_many(path: str, count: int) -> None:
    if count > TASKS:
        raise FileError(path, 1, f"There are more than {TASKS:,} tasks here. Split the feature.")


def loosely(label: str) -> str:
    """`T17`, `T017` and `T-017` are one id."""
    return _PADDING.sub("", label)


class Labels:
    def __init__(self, labels: Sequence[str]) -> None:
        self._labels = labels

    @cached_property
    def _positions(self) -> dict[str, int]:
        last_first = list(enumerate(self._labels))[::-1]
        return {spell(label): position for spell in (loosely, str) for position, label in last_first if label}

    @cached_property
    def _shapes(self) -> set[str]:
        return {_DIGITS.sub("0", label) for label in self._positions}

    def position(self, label: str) -> int | None:
        return self._positions.get(label, self._positions.get(loosely(label)))

    def resembles(self, label: str) -> bool:
        """Whether tasks here have ids of this form: among `T001` and `T002`, `T099` is a mistake and `PR123` is not."""
        return _DIGITS.sub("0", loosely(label)) in self._shapes

    def span(self, first: str, last: str) -> Sequence[int]:
        """The positions from one task to another, or of whichever of the two exist."""
        if first != last and last[0].isdigit() and self.position(last) is None:
            last = first.rstrip("0123456789") + last
        start, end = self.position(first), self.position(last)
        if start is not None and end is not None and start <= end:
            return range(start, end + 1)
        return [position for position in (start, end) if position is not None]
