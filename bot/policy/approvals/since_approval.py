"""What the author has changed between two heads, without what a rebase brought in from the base."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import TypeVar

from bot.model.wording import counted

_Item = TypeVar("_Item")

_MOST_LINES = 80
_LONGEST_LINE = 200
_LONGEST_FILE = 5_000
"""Comparing takes more than linear time, so a longer file is only named."""


@dataclass(frozen=True, slots=True)
class FileVersions:
    """The lines of one file as the approved head and the current head have it, and as their bases do."""

    path: str
    old_base: Sequence[str]
    old_head: Sequence[str]
    new_base: Sequence[str]
    new_head: Sequence[str]


def authors_diff(files: Sequence[FileVersions], not_compared: int = 0) -> str:
    """Returns the start of a unified diff. It ends by saying how many lines and files it leaves out."""
    lines = []
    for file in files:
        if edits := authors_edits(file):
            lines += [f"--- {file.path}", f"+++ {file.path}", *edits]
    shown = [line if len(line) <= _LONGEST_LINE else f"{line[0]} (a long line)" for line in lines[:_MOST_LINES]]
    if len(lines) > _MOST_LINES:
        shown.append(f"… and {len(lines) - _MOST_LINES:,} more lines")
    if not_compared:
        shown.append(f"… and {counted(not_compared, 'more file')}, not compared")
    return "\n".join(shown)


def authors_edits(file: FileVersions) -> list[str]:
    if file.old_head == file.new_head and file.old_base == file.new_base:
        return []
    if max(len(file.old_head), len(file.new_head), len(file.old_base), len(file.new_base)) > _LONGEST_FILE:
        return ["@@ too long to compare @@"]
    head_hunks = list(_hunks(file.old_head, file.new_head))
    base_hunks = Counter(edits for _, edits in _hunks(file.old_base, file.new_base))

    # Each edit of the base explains one edit of the head, and no more. Whole hunks are paired first, so that the
    # author's `return True` is not mistaken for one that the base added elsewhere.
    unpaired = [(line_number, edits) for line_number, edits in head_hunks if not _take(edits, base_hunks)]
    base_edits = Counter(edit for edits in base_hunks.elements() for edit in edits)
    lines = []
    for line_number, edits in unpaired:
        if own := [edit for edit in edits if not _take(edit, base_edits)]:
            lines += [f"@@ line {line_number} @@", *own]
    if undone := _undone(base_edits, file):
        lines += ["@@ undoes a change on the base branch @@", *undone]
    return lines


def _take(item: _Item, stock: Counter[_Item]) -> bool:
    """Takes one such item from the stock, and says whether there was one."""
    if not stock[item]:
        return False
    stock[item] -= 1
    return True


def _undone(base_edits: Counter[str], file: FileVersions) -> list[str]:
    """Returns the reverse of the base's edits that the head lacks, as when a conflict was resolved by dropping them."""
    in_base, in_head = Counter(file.new_base), Counter(file.new_head)
    reversed_edits = []
    for edit in base_edits.elements():
        sign, line = edit[0], edit[1:]
        if sign == "+" and in_head[line] < in_base[line]:
            reversed_edits.append(f"-{line}")
        elif sign == "-" and in_head[line] > in_base[line]:
            reversed_edits.append(f"+{line}")
    return reversed_edits


def _hunks(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[int, tuple[str, ...]]]:
    if old == new:
        return
    for operation, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        if operation != "equal":
            removed = [f"-{line}" for line in old[old_start:old_end]]
            added = [f"+{line}" for line in new[new_start:new_end]]
            yield new_start + 1, (*removed, *added)
