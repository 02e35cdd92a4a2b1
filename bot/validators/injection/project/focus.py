"""The parts of a file that a change can affect."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from bot.validators.injection.project.outline import Outline, any_between

Region = tuple[int, int]

_MOST_NAMES = 200
"""A change that affects more functions and constants than this affects the whole file."""
_WORD = re.compile(rb"[A-Za-z_]\w*+")
_IMPORT = re.compile(rb"^\s*+(?:import|from|using)\b.*+|^.*\brequire\(.*+", re.MULTILINE)
_ASSIGNED = re.compile(rb"^([ \t]*+)(?:[\w<>\[\]]++ ++){0,5}(\w++)(?:: [\w\[\], |]++)? *+:?=(?!=)", re.MULTILINE)
_KEYWORDS = frozenset({b"import", b"from", b"as", b"using", b"const", b"var", b"let", b"require", b"static", b"type"})


@dataclass(frozen=True)
class Focus:
    outline: Outline
    regions: Sequence[Region]
    """In order, and apart from one another."""
    names: frozenset[bytes] = frozenset()
    """The functions and constants whose behaviour may have changed."""
    seeks_parameters: bool = False
    """Whether to look for parameters that reach any sink, because other files may already pass request data to them."""

    def overlaps(self, start: int, end: int) -> bool:
        count = bisect_right(self.regions, (end, 0))
        return count > 0 and self.regions[count - 1][1] > start

    def holds_any(self, offsets: Sequence[int]) -> bool:
        return any(any_between(offsets, start, end) for start, end in self.regions)

    @cached_property
    def plain_sinks(self) -> list[int]:
        """The offsets of the sinks that are worth running a function for, even if it reads no request."""
        outline = self.outline
        return sorted(outline.plain_sinks + outline.input_sinks) if self.seeks_parameters else outline.plain_sinks


def whole(outline: Outline) -> Focus:
    return Focus(outline, [(0, len(outline.file.data))])


def around(outline: Outline, changed: Iterable[Region], names: Iterable[bytes] = ()) -> Focus:
    """Returns the functions that hold the changed regions or mention the names, and all that mention one of those."""
    data = outline.file.data
    regions: list[Region] = []
    new_names = set(names)
    for start, end in changed:
        regions.append((start, end))
        new_names |= _shared_names(outline, start, end)
        inside = [span.start for span in outline.functions if start < span.start < end]
        for offset in (start, *inside):
            new_names |= _widen(outline, offset, regions)
    all_names: set[bytes] = set()
    while new_names:
        all_names |= new_names
        if len(all_names) > _MOST_NAMES:
            return Focus(outline, whole(outline).regions, frozenset(all_names))
        mentions = re.finditer(rb"\b(?:" + b"|".join(sorted(new_names)) + rb")\b", data)
        new_names = {name for mention in mentions for name in _widen(outline, mention.start(), regions)} - all_names
    return Focus(outline, _merged(regions), frozenset(all_names))


def _widen(outline: Outline, offset: int, regions: list[Region]) -> set[bytes]:
    """Adds the function at the offset to the regions, and returns its name."""
    span = outline.function_at(offset)
    if span is None:
        regions.append((0, outline.functions[0].start if outline.functions else len(outline.file.data)))
        return set()
    regions.append((span.start, span.end))
    return {span.name}


def _shared_names(outline: Outline, start: int, end: int) -> set[bytes]:
    """Returns the names that these lines import, or assign outside of any function."""
    data = outline.file.data
    names = {word for line in _IMPORT.findall(data, start, end) for word in _WORD.findall(line)} - _KEYWORDS
    for assignment in _ASSIGNED.finditer(data, start, end):
        span = outline.function_at(assignment.start())
        if span is None or len(assignment[1]) <= span.indentation:
            names.add(assignment[2])
    return names


def _merged(regions: Iterable[Region]) -> list[Region]:
    merged: list[Region] = []
    for start, end in sorted(regions):
        if merged and start <= merged[-1][1]:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged
