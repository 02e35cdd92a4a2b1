"""The lines that differ between two versions of a file."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import accumulate, pairwise

_MOST_LINES_COMPARED = 1_000
"""Comparing takes quadratic time at worst, so a longer stretch without a landmark counts as one hunk."""


@dataclass(frozen=True, slots=True)
class Hunk:
    """Offsets in bytes, which start and end lines. One side is empty if the lines were only added or deleted."""

    old: tuple[int, int]
    new: tuple[int, int]


def hunks_between(old: bytes, new: bytes) -> list[Hunk]:
    if not old or not new:
        return [Hunk((0, len(old)), (0, len(new)))]
    old_lines, new_lines = old.splitlines(keepends=True), new.splitlines(keepends=True)
    old_offsets = list(accumulate(map(len, old_lines), initial=0))
    new_offsets = list(accumulate(map(len, new_lines), initial=0))
    hunks = []
    landmarks = [(-1, -1), *_landmarks(old_lines, new_lines), (len(old_lines), len(new_lines))]
    for (old_before, new_before), (old_after, new_after) in pairwise(landmarks):
        old_first, new_first = old_before + 1, new_before + 1
        for old_start, old_end, new_start, new_end in _edits(
            old_lines[old_first:old_after], new_lines[new_first:new_after]
        ):
            old_side = old_offsets[old_first + old_start], old_offsets[old_first + old_end]
            new_side = new_offsets[new_first + new_start], new_offsets[new_first + new_end]
            hunks.append(Hunk(old_side, new_side))
    return hunks


def old_offset(new_offset: int, hunks: Sequence[Hunk]) -> int:
    """Returns where an offset in the new version was in the old. One in added lines goes to their hunk's start."""
    count = bisect_right(hunks, new_offset, key=lambda hunk: hunk.new[0])
    if count == 0:
        return new_offset
    hunk = hunks[count - 1]
    return hunk.old[0] if new_offset < hunk.new[1] else hunk.old[1] + new_offset - hunk.new[1]


def _landmarks(old: list[bytes], new: list[bytes]) -> list[tuple[int, int]]:
    """Returns the positions of the lines that each side has once, as many as keep their order: a patience diff."""
    old_counts, new_counts = Counter(old), Counter(new)
    in_old = {line: position for position, line in enumerate(old) if old_counts[line] == new_counts[line] == 1}
    pairs = [(in_old[line], position) for position, line in enumerate(new) if line in in_old]
    run_ends: list[tuple[int, int]] = []
    previous: dict[tuple[int, int], tuple[int, int] | None] = {}
    for pair in pairs:
        length = bisect_left(run_ends, pair)
        previous[pair] = run_ends[length - 1] if length else None
        run_ends[length : length + 1] = [pair]
    longest_run = []
    last = run_ends[-1] if run_ends else None
    while last:
        longest_run.append(last)
        last = previous[last]
    return longest_run[::-1]


def _edits(old: list[bytes], new: list[bytes]) -> Iterator[tuple[int, int, int, int]]:
    if old == new:
        return
    skipped = _equal_lines(old, new)
    old, new = old[skipped:], new[skipped:]
    equal_at_end = _equal_lines(old[::-1], new[::-1])
    old, new = old[: len(old) - equal_at_end], new[: len(new) - equal_at_end]
    if max(len(old), len(new)) > _MOST_LINES_COMPARED:
        yield skipped, skipped + len(old), skipped, skipped + len(new)
        return
    for step, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        if step != "equal":
            yield skipped + old_start, skipped + old_end, skipped + new_start, skipped + new_end


def _equal_lines(first: list[bytes], second: list[bytes]) -> int:
    for count, (left, right) in enumerate(zip(first, second, strict=False)):
        if left != right:
            return count
    return min(len(first), len(second))
