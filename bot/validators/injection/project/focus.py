"""The parts of a file that a change can affect."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property
from typing import assert_never

from bot.model.regex import regex
from bot.validators.injection.hunks import Hunk, old_offset
from bot.validators.injection.project.outline import FunctionSpan, Outline, any_between

Region = tuple[int, int]

_MOST_NAMES = 200
"""A change that affects more functions and constants than this affects the whole file."""
_MOST_CALLS_UP = 3
_MOST_CALLERS = 10
"""Once this many functions of a file are known to call a changed one, their own callers are not sought."""
_LARGEST_HELPER = 1_000
"""A function up to this size in bytes may be there to clean or build text for its callers."""
_WORD = regex(rb"[A-Za-z_]\w*+")
_WORD_END = regex(rb"\w\Z")
_OWN_RECEIVER = regex(rb"\b(?:self|this|cls|super\(\)|\w)\.\Z")
_DEFINING_WORDS = (b"def ", b"function ", b"func ")
_COMMON_METHODS = frozenset(
    {b"get", b"post", b"put", b"set", b"add", b"pop", b"update", b"delete", b"items", b"keys", b"values", b"append"}
    | {b"format", b"join", b"replace", b"split", b"close", b"write", b"read", b"__init__"}
)
_IMPORT = regex(rb"^[ \t]*+(?:(?:import|from|using)\b.*+|.{0,200}\brequire\(.*+)", re.MULTILINE)
_ASSIGNED = regex(rb"^([ \t]*+)(?:[\w<>\[\]]++ ++){0,5}(\w++)(?:: [\w\[\], |]++)? *+:?=(?!=)", re.MULTILINE)
_KEYWORDS = frozenset({b"import", b"from", b"as", b"using", b"const", b"var", b"let", b"require", b"static", b"type"})


class Aim(Enum):
    """What to look for. Each includes those before it."""

    REQUEST_DATA = auto()
    WARNINGS = auto()
    PARAMETERS = auto()
    """Parameters that reach any sink, because callers may already pass request data to them."""


@dataclass(frozen=True)
class Focus:
    outline: Outline
    regions: Sequence[Region]
    """In order, and apart from one another."""
    functions: frozenset[bytes] = frozenset()
    """The names of the functions in the regions."""
    followed: frozenset[bytes] = frozenset()
    """The names whose uses are in the regions."""
    aim: Aim = Aim.WARNINGS

    def overlaps(self, start: int, end: int) -> bool:
        count = bisect_right(self.regions, (end, 0))
        return count > 0 and self.regions[count - 1][1] > start

    def holds_any(self, offsets: Sequence[int]) -> bool:
        return any(any_between(offsets, start, end) for start, end in self.regions)

    @cached_property
    def plain_sinks(self) -> list[int]:
        """The offsets of the sinks that are worth running a function for, even if it reads no request."""
        match self.aim:
            case Aim.REQUEST_DATA:
                return []
            case Aim.WARNINGS:
                return self.outline.plain_sinks
            case Aim.PARAMETERS:
                return sorted(self.outline.plain_sinks + self.outline.input_sinks)
            case _:
                assert_never(self.aim)


def whole(outline: Outline) -> Focus:
    return Focus(outline, [(0, len(outline.file.data))])


def of_edits(outline: Outline, edits: Sequence[Region], old_text: bytes, aim: Aim) -> Focus:
    """Returns the edited functions, with all that use an edited helper, constant or import."""
    names = {name for start, end in edits for name in _shared_names(outline, start, end)}
    names -= _imported_names(old_text)
    spans = _functions_in(outline, edits)
    names |= {span.name for span in spans if _is_helper(span)}
    return replace(_spread(outline, edits, spans, names, _is_helper), aim=aim)


def counterpart(outline: Outline, hunks: Sequence[Hunk], new_side: Focus) -> Focus:
    """Returns the same parts in the old version, with the removed lines. More would let old code excuse its copy."""
    regions = [(old_offset(start, hunks), old_offset(end, hunks)) for start, end in new_side.regions]
    regions += [hunk.old for hunk in hunks]
    return Focus(outline, _merged((start, end) for start, end in regions if start < end), aim=new_side.aim)


def of_callers(outline: Outline, names: Iterable[bytes]) -> Focus:
    """Returns the functions that use these names, and those that use them in turn."""
    return replace(_spread(outline, (), [], set(names), lambda _: True), aim=Aim.REQUEST_DATA)


def _spread(
    outline: Outline,
    edits: Sequence[Region],
    spans: list[FunctionSpan],
    names: set[bytes],
    passes_on: Callable[[FunctionSpan], bool],
) -> Focus:
    """Adds the functions that use the names. Those of them that `passes_on` have their own users added too."""
    data = outline.file.data
    top_level = (0, outline.functions[0].start if outline.functions else len(data))
    regions = [*edits, *(top_level for start, _ in edits if outline.function_at(start) is None)]
    followed: set[bytes] = set()
    for _ in range(_MOST_CALLS_UP):
        followed |= names
        if len(followed) > _MOST_NAMES:
            return replace(whole(outline), functions=frozenset(outline.functions_by_name), followed=frozenset(followed))
        users = {outline.function_at(offset) for name in names for offset in _mentions(name, data)}
        if None in users:
            regions.append(top_level)
        spans = [*spans, *filter(None, users)]
        names = {span.name for span in users if span and passes_on(span)} - followed
        if not edits and len(spans) > _MOST_CALLERS:
            break
    regions += [(span.start, span.end) for span in spans]
    return Focus(outline, _merged(regions), frozenset(span.name for span in spans), frozenset(followed))


def _is_helper(span: FunctionSpan) -> bool:
    # Code without a name that follows a function counts as part of its span, so the size is judged by its layout too.
    closing = span.outline.file.data.find(b"\n" + b" " * span.indentation + b"}", span.start, span.end)
    end = span.end if closing < 0 else closing
    return end - span.start <= _LARGEST_HELPER


def _functions_in(outline: Outline, edits: Sequence[Region]) -> list[FunctionSpan]:
    around = filter(None, (outline.function_at(start) for start, _ in edits))
    edited = Focus(outline, _merged(edits))
    return [*around, *(span for span in outline.functions if edited.overlaps(span.start + 2, span.start + 3))]


def _mentions(name: bytes, data: bytes) -> Iterator[int]:
    """Yields the offsets of the name's uses. A common word after a dot, as in `.get`, is another object's."""
    is_common = name in _COMMON_METHODS
    offset = data.find(name)
    while offset >= 0:
        before = data[max(0, offset - 10) : offset]
        after = data[offset + len(name) : offset + len(name) + 1]
        is_whole_word = not _WORD_END.search(before) and not _WORD_END.search(after)
        is_others = is_common and before.endswith(b".") and not _OWN_RECEIVER.search(before)
        if is_whole_word and not is_others and not before.endswith(_DEFINING_WORDS):
            yield offset
        offset = data.find(name, offset + len(name))


def _imported_names(text: bytes) -> set[bytes]:
    return {word for line in _IMPORT.findall(text) for word in _WORD.findall(line)} - _KEYWORDS


def _shared_names(outline: Outline, start: int, end: int) -> set[bytes]:
    """Returns the names that these lines import, or assign outside of any function."""
    data = outline.file.data
    # What a `from` names is a module, whose name the code does not use.
    names = _imported_names(re.sub(rb"\bfrom [\w.]++ import", b"import", data[start:end]))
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
