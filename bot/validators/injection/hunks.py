"""The lines that differ between two versions of a file."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import accumulate

_MOST_LINES_COMPARED = 3_000
"""Comparing takes quadratic time at worst, so a longer changed stretch counts as one hunk."""


@dataclass(frozen=True, slots=True)
class Hunk:
    """Offsets in bytes, which start and end lines. One side is empty if the lines were only added or deleted."""

    old: tuple[int, int]
    new: tuple[int, int]


def hunks_between(old: bytes, new: bytes) -> list[Hunk]:
    old_lines, new_lines = old.splitlines(keepends=True), new.splitlines(keepends=True)
    old_offsets = list(accumulate(map(len, old_lines), initial=0))
    new_offsets = list(accumulate(map(len, new_lines), initial=0))
    skipped = _equal_lines(old_lines, new_lines)
    old_lines, new_lines = old_lines[skipped:], new_lines[skipped:]
    equal_at_end = _equal_lines(old_lines[::-1], new_lines[::-1])
    old_lines, new_lines = old_lines[: len(old_lines) - equal_at_end], new_lines[: len(new_lines) - equal_at_end]

    if max(len(old_lines), len(new_lines)) > _MOST_LINES_COMPARED:
        edits = [(0, len(old_lines), 0, len(new_lines))]
    else:
        steps = SequenceMatcher(None, old_lines, new_lines).get_opcodes()
        edits = [step[1:] for step in steps if step[0] != "equal"]
    return [
        Hunk(
            (old_offsets[skipped + old_start], old_offsets[skipped + old_end]),
            (new_offsets[skipped + new_start], new_offsets[skipped + new_end]),
        )
        for old_start, old_end, new_start, new_end in edits
    ]


def old_offset(new_offset: int, hunks: Sequence[Hunk]) -> int:
    """Returns where an offset in the new version was in the old. One in added lines goes to their hunk's start."""
    count = bisect_right(hunks, new_offset, key=lambda hunk: hunk.new[0])
    if count == 0:
        return new_offset
    hunk = hunks[count - 1]
    return hunk.old[0] if new_offset < hunk.new[1] else hunk.old[1] + new_offset - hunk.new[1]


def _equal_lines(first: list[bytes], second: list[bytes]) -> int:
    for count, (left, right) in enumerate(zip(first, second, strict=False)):
        if left != right:
            return count
    return min(len(first), len(second))
