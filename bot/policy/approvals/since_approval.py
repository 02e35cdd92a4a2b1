"""What the author has changed between two heads, without what a rebase brought in from the base."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher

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


def authors_diff(files: Sequence[FileVersions]) -> str:
    """Returns the start of a unified diff."""
    lines = []
    for file in files:
        if edits := authors_edits(file):
            lines += [f"--- {file.path}", f"+++ {file.path}", *edits]
    shown = [line if len(line) <= _LONGEST_LINE else f"{line[0]} (a long line)" for line in lines[:_MOST_LINES]]
    if len(lines) > _MOST_LINES:
        shown.append(f"… and {len(lines) - _MOST_LINES:,} more lines")
    return "\n".join(shown)


def authors_edits(file: FileVersions) -> list[str]:
    if file.old_head == file.new_head and file.old_base == file.new_base:
        return []
    if max(len(file.old_head), len(file.new_head), len(file.old_base), len(file.new_base)) > _LONGEST_FILE:
        return ["@@ too long to compare @@"]
    from_base = {edit for _, edits in _hunks(file.old_base, file.new_base) for edit in edits}
    lines = []
    for line_number, edits in _hunks(file.old_head, file.new_head):
        if own := [edit for edit in edits if edit not in from_base]:
            lines += [f"@@ line {line_number} @@", *own]
    return lines


def _hunks(old: Sequence[str], new: Sequence[str]) -> Iterator[tuple[int, list[str]]]:
    if old == new:
        return
    for operation, old_start, old_end, new_start, new_end in SequenceMatcher(None, old, new).get_opcodes():
        if operation != "equal":
            removed = [f"-{line}" for line in old[old_start:old_end]]
            added = [f"+{line}" for line in new[new_start:new_end]]
            yield new_start + 1, removed + added
