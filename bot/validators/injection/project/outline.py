"""What a file's text says without parsing: where its functions are, what they call, and where its sinks are."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property

from bot.model.regex import regex
from bot.validators.injection.screen import screen_of
from bot.validators.injection.support import SUPPORT, LanguageSupport
from bot.validators.source import SourceFile

CALLED_NAME = regex(rb"\b(\w++)\(")


@dataclass(eq=False, slots=True)
class FunctionSpan:
    """It runs from a function's decorators to the next definition that is not nested in it, so it may be too long."""

    outline: Outline
    name: bytes
    indentation: int
    start: int
    end: int

    @property
    def body(self) -> bytes:
        """The text after its name."""
        return self.outline.file.data[self.start : self.end].partition(self.name + b"(")[2]


class Outline:
    def __init__(self, file: SourceFile) -> None:
        assert file.language, "only code in a supported language has an outline"
        self.file = file
        self.path = file.path
        self.language = file.language
        self.support = SUPPORT[file.language]
        self._called: dict[tuple[int, int], set[bytes]] = {}

    @cached_property
    def inputs(self) -> list[int]:
        return screen_of(self.support).inputs(self.file.data)

    @cached_property
    def plain_sinks(self) -> list[int]:
        return screen_of(self.support).plain_sinks(self.file.data)

    @cached_property
    def input_sinks(self) -> list[int]:
        return screen_of(self.support).input_sinks(self.file.data)

    @cached_property
    def functions(self) -> list[FunctionSpan]:
        data = self.file.data
        spans: list[FunctionSpan] = []
        unfinished: list[FunctionSpan] = []
        previous_end = 0
        for match in _definition_pattern(self.support).finditer(b"\n" + data):
            indentation = len(match[1])
            blank_line = data.rfind(b"\n\n", previous_end, match.start())
            start = match.start() if blank_line < 0 else blank_line
            while unfinished and unfinished[-1].indentation >= indentation:
                unfinished.pop().end = start
            span = FunctionSpan(self, match[match.lastindex or 0], indentation, start, len(data))
            spans.append(span)
            unfinished.append(span)
            previous_end = match.end()
        return spans

    @cached_property
    def functions_by_name(self) -> dict[bytes, list[FunctionSpan]]:
        by_name = defaultdict(list)
        for span in self.functions:
            by_name[span.name].append(span)
        return dict(by_name)

    @cached_property
    def _starts(self) -> list[int]:
        return [span.start for span in self.functions]

    def function_at(self, offset: int) -> FunctionSpan | None:
        """Returns the innermost function. Spans leave no gaps, so it is the last one to start before the offset."""
        count = bisect_left(self._starts, offset + 1)
        return self.functions[count - 1] if count else None

    def called_names(self, start: int, end: int) -> set[bytes]:
        if (start, end) not in self._called:
            self._called[start, end] = set(CALLED_NAME.findall(self.file.data, start, end))
        return self._called[start, end]


def any_between(offsets: Sequence[int], start: int, end: int) -> bool:
    return bisect_left(offsets, start) < bisect_left(offsets, end)


@cache
def _definition_pattern(support: LanguageSupport) -> re.Pattern[bytes]:
    return re.compile(rb"\n([ \t]*+)" + support.definition)
