"""Measures how the code of one file differs between two versions."""

from collections import Counter
from dataclasses import replace
from itertools import pairwise
from typing import assert_never

from bot.check.risk.syntax import Likeness, ParsedCode
from bot.model.evidence.risk import EditKind, FileEdit
from bot.validators.source import SourceFile

LINE_WIDTH = 160
"""A longer line counts once for each this many bytes, so that code gains nothing by being packed into one."""


def parsed_edit(old: SourceFile, new: SourceFile) -> FileEdit:
    """Compares two versions in a language that morph parses. A missing version is an empty file."""
    before, after = ParsedCode(old), ParsedCode(new)
    edit = text_edit(new.path, EditKind.CODE, before.code, after.code)
    if not old.data or not new.data:
        return edit
    if before.build_directives != after.build_directives:
        return replace(edit, disguise="changes a comment that affects how it is built or run")
    likeness = before.likeness_to(after)
    match likeness:
        case Likeness.SAME_TREE:
            return FileEdit(new.path, EditKind.FORMATTING)
        case Likeness.SAME_TOKENS:
            return replace(edit, disguise="looks reformatted, but its meaning changes")
        case Likeness.DIFFERENT:
            return edit
        case _:
            assert_never(likeness)


def text_edit(path: str, kind: EditKind, old: bytes, new: bytes) -> FileEdit:
    """Compares two texts in linear time. A line that only moves counts as a place, and not as added or deleted."""
    old_lines, new_lines = _lines(old), _lines(new)
    added = Counter(new_lines) - Counter(old_lines)
    deleted = Counter(old_lines) - Counter(new_lines)
    # A run of n added lines makes n + 1 pairs of neighbours that are new, and a deletion makes one.
    new_neighbours = _neighbours(new_lines) - _neighbours(old_lines)
    places = max(1, new_neighbours.total() - added.total())
    return FileEdit(path, kind, _length(added), _length(deleted), places)


def _lines(text: bytes) -> list[bytes]:
    return list(filter(None, map(bytes.rstrip, text.splitlines())))


def _neighbours(lines: list[bytes]) -> Counter[tuple[bytes, bytes]]:
    return Counter(pairwise([b"", *lines, b""]))


def _length(lines: Counter[bytes]) -> int:
    return sum(count * (1 + len(line) // LINE_WIDTH) for line, count in lines.items())
