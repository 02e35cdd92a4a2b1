"""Finds the lines of code and tests that cite a requirement, in the spellings that teams already use."""

# ruff: noqa: RUF001 - people type full-width punctuation and long dashes.

import re
from bisect import bisect_right
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate

from bot.model.regex import regex
from bot.specs.references import ids_in_range, numbers_between

# `FR-001`, `FR-010/011`, `FR-001..FR-005` or `test_fr_001`.
_ID = regex(
    r"(?:(?<![A-Za-z0-9-])|(?<=[a-z])(?=[A-Z]{2})|(?<=\d-)(?=[A-Z]{2}))"
    r"(?P<series>[A-Z][A-Z0-9]{0,10}?[A-Z](?:-[A-Z]{1,8})?|(?<=_)[a-z]{2,10}(?=_?\d))[-_]?"
    r"(?P<number>\d{1,4}(?:\.\d{1,3})?[a-z]?)(?![a-z0-9])"
    r"(?P<more>(?:/\d{1,4}[a-z]?\b)++|(?: ?[–—~] ?|\.\.\.?| to | through |-)(?:(?P=series)-?)?(?P<last>\d{1,4})\b)?"
)
# `Requirements: 2.1, 2.2` or `Req 1.1`.
_LABEL = regex(
    r"(?:\b(?i:requirements?|reqs?|requisitos?|exigences?|anforderungen|AC)|需求|要件|要求|요구사항)"
    r"[*_.]{0,2} ?[:：]?[*_]{0,2} ?"
    r"(?P<numbers>\d{1,3}(?:\.\d{1,3})?(?:(?: ?[-–~,、/&] ?| and )\d{1,3}(?:\.\d{1,3})?)*+)(?!\w)"
)
_ID_HINT = regex(r"\d(?:(?<=[A-Z]\d)|(?<=[A-Z]-\d)|(?<=[A-Za-z]_\d)|(?<=_[a-z]{2}\d)|(?<=_[a-z]{3}\d))")
_LABEL_HINT = regex(r"Req|req|REQ|AC|Exig|exig|Anford|anford|需求|要件|要求|요구")
_NUMBER_OR_RANGE = regex(r"([\d.]+)(?: ?[-–~] ?([\d.]+))?")
_PADDING = regex(r"(?<![\d.])0+(?=\d)|[-_]")
# `Spec 006`, `006 FR-010`, `Feature: paging`, or any word with hyphens.
_NAMED_FEATURE = regex(
    r"(?i:\b(?:specs?|features?|feat|phase))[ :#_/-]{1,2}(?P<number>\d{2,4})(?![\d.]\d)"
    r"|(?<![\w.-])(?P<padded>0\d\d)(?:[ /:-]{1,2}(?=[A-Z]{2})|-[a-z])"
    r"|(?i:\b(?:feature|spec|change))\*{0,2}:\*{0,2} *`?(?P<labelled>\w[\w.-]*\w)"
    r"|(?P<word>(?<![\w-])\w++(?:-\w++)++)"
)
# The line that starts a test. The last group that matches is its name.
_TEST = regex(
    r"""\s*+(?:(?:async )?def (test\w*)|class (Test\w*)|func (Test\w+)|(?:\w+ ){0,3}?(?:void|Task|fun|fn) (\w+) ?\("""
    r"""|(?:\w+ )?function (test\w+)|fun `([^`]+)`"""
    r"""|(?:it|test|describe|context|testWidgets|group|t\.Run|It|Describe)(?:\.\w+){0,2}[( ] ?(["'`])(.+?)\7)"""
)
_OTHER_FUNCTION = regex(r"(?:async )?(?:def|func|function) ")
_PREAMBLE = regex(r"\s*+(?://|#|/\*|\*|@|\[|$)")
_LONGEST_LINE = 1_000
_LONGEST_PREAMBLE = 20


@dataclass(frozen=True, slots=True)
class CitedId:
    line: int
    column: int
    key: str
    """The id as `id_key` spells it, or a requirement's name in lower case."""


@dataclass(frozen=True, slots=True)
class FeatureName:
    column: int
    text: str
    is_certain: bool
    """It can only be a feature's name or number, even if no known feature has it."""


def id_key(id: str) -> str:
    """Returns the spelling by which ids are compared, so that `FR-001`, `FR1` and `fr_001` are one id."""
    return _PADDING.sub("", id).upper()


class CitingFile:
    """A file of code or tests. Lines are counted from 1."""

    def __init__(self, path: str, text: str, *, is_test: bool) -> None:
        self.path = path
        self.is_test = is_test
        self._text = text

    @cached_property
    def lines(self) -> list[str]:
        return self._text.split("\n")

    def cited(self, ids: Collection[str], phrases: Collection[str]) -> list[CitedId]:
        """Returns the citations of these ids. `phrases` are OpenSpec's names, in lower case."""
        offsets = [(offset, key) for offset, key in self._ids() if key in ids]
        if phrases:
            offsets += self._phrases(phrases)
        cited: dict[tuple[int, str], CitedId] = {}
        for offset, key in sorted(offsets):
            line = min(bisect_right(self._line_starts, offset), len(self.lines))
            if len(self.lines[line - 1]) <= _LONGEST_LINE:
                cited.setdefault((line, key), CitedId(line, offset - self._line_starts[line - 1], key))
        return list(cited.values())

    def names_on(self, line: int) -> list[FeatureName]:
        """Returns the words of a line that may name a feature."""
        if not 0 < line <= len(self.lines):
            return []
        text = self.lines[line - 1][:_LONGEST_LINE]
        return [_feature_name(match) for match in _NAMED_FEATURE.finditer(text)]

    def case_at(self, line: int) -> str:
        """Returns the test that a line belongs to: the one that its comment stands above, or the one that it is in."""
        if not self.is_test:
            return ""
        for text in self.lines[line - 1 : line + _LONGEST_PREAMBLE]:
            if name := _test_name(text):
                return name
            if not _PREAMBLE.match(text):
                break
        numbers, names = self._definitions
        position = bisect_right(numbers, line)
        return names[position - 1] if position else ""

    @cached_property
    def _line_starts(self) -> list[int]:
        return list(accumulate((len(line) + 1 for line in self.lines), initial=0))

    @cached_property
    def _definitions(self) -> tuple[list[int], list[str]]:
        """The lines on which functions start, and their names if they are tests."""
        names = {}
        for number, text in enumerate(self.lines, 1):
            name = _test_name(text)
            if name or _OTHER_FUNCTION.match(text):
                names[number] = name
        return list(names), list(names.values())

    def _phrases(self, phrases: Collection[str]) -> Iterator[tuple[int, str]]:
        """Yields the offset of each use of these names, with the name."""
        lowered = self._text.lower().replace("_", " ")
        for phrase in phrases:
            offset = lowered.find(phrase)
            while offset >= 0:
                if self._is_name(lowered, offset, phrase):
                    yield offset, phrase
                offset = lowered.find(phrase, offset + len(phrase))

    def _ids(self) -> Iterator[tuple[int, str]]:
        """Yields the offset of everything that looks like a requirement's id, with its key."""
        for match in self._matches(_ID, near=_ID_HINT):
            numbers = [match["number"]]
            if match["last"] and match["number"].isdigit():
                numbers += map(str, numbers_between(match["number"], match["last"]))
            elif match["more"] and not match["last"]:
                numbers += match["more"].split("/")[1:]
            for number in numbers:
                yield match.start(), id_key(f"{match['series']}-{number}")
        for match in self._matches(_LABEL, near=_LABEL_HINT):
            # "AC 5" counts within some requirement or story, so alone it is not requirement 5.
            needs_dot = match[0].lower().startswith("ac")
            for number in _numbers_in(match["numbers"]):
                if "." in number or not needs_dot:
                    yield match.start(), number

    def _matches(self, pattern: re.Pattern[str], near: re.Pattern[str]) -> Iterator[re.Match[str]]:
        """Tries a slow pattern only on the lines where a quick one matches."""
        end = 0
        while hint := near.search(self._text, end):
            start = self._text.rfind("\n", 0, hint.start()) + 1
            newline = self._text.find("\n", hint.end() - 1)
            end = newline + 1 if newline >= 0 else len(self._text)
            if end - start <= _LONGEST_LINE:
                yield from pattern.finditer(self._text, start, end)

    def _is_name(self, lowered: str, offset: int, phrase: str) -> bool:
        """Returns whether a phrase cites a requirement: after a label or, in a test, if it has four words or more."""
        if lowered[offset + len(phrase) : offset + len(phrase) + 1].isalnum():
            return False
        is_labelled = re.search(r"(?:requirement|scenario|req)\W{1,5}$", lowered[max(0, offset - 20) : offset])
        return is_labelled is not None or (self.is_test and phrase.count(" ") >= 3)


def _feature_name(match: re.Match[str]) -> FeatureName:
    name = match[match.lastgroup or 0].lower()
    if match.lastgroup in ("number", "padded"):
        is_certain = not match[0].lower().startswith("phase")  # "Phase 12" may be a part of any plan.
    else:
        is_certain = match.lastgroup == "labelled" and "-" in name
    return FeatureName(match.start(), name, is_certain)


def _numbers_in(text: str) -> list[str]:
    return [number for first, last in _NUMBER_OR_RANGE.findall(text) for number in ids_in_range(first, last)]


def _test_name(line: str) -> str:
    match = _TEST.match(line[:_LONGEST_LINE])
    return match[match.lastindex or 0] if match else ""
