"""Both sides of each changed file, and the lines by which they differ."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from bot.formats.secrets.masking import masked
from bot.model.findings import Finding, Rule, digest_of
from bot.model.regex import regex
from bot.validators.honesty.suites.reading.frameworks import FRAMEWORKS
from bot.validators.source import Language, SourceFile

_SHOWN_LINES = 6
_SHOWN_CHARACTERS = 400
_SHOWN_NAMES = 5
_LONGEST_NAME = 80
_MOST_READ = 20_000
"""Secrets are masked before a text is cut, since half of one would not be recognised."""
_LONGEST_LINE = 2_000
_TEST_MARK = regex(rb"\n[ \t]*(?:\[(?:Fact|Theory|Test|TestMethod)\]|@Test\n)")


@dataclass(frozen=True, slots=True)
class FileLine:
    file: SourceFile
    number: int
    offset: int
    """Where its first character that is not a space stands in the file, in bytes."""
    data: bytes
    """Its content, without the spaces around it."""

    @property
    def text(self) -> str:
        return self.data.decode(errors="replace")


@dataclass(frozen=True, eq=False)
class ComparedFile:
    """One changed file. A side on which the file does not exist is empty."""

    before: SourceFile
    after: SourceFile
    was_test: bool = False
    is_test: bool = False
    is_doc: bool = False

    @property
    def path(self) -> str:
        return self.after.path

    @property
    def language(self) -> Language | None:
        return self.after.language

    @property
    def is_source(self) -> bool:
        """Whether this is the product's own code, in a language that morph parses."""
        return self.language is not None and not self.is_test

    @cached_property
    def held_tests(self) -> bool:
        """Whether the old side is code that may have tests."""
        return self.before.language in FRAMEWORKS and (self.was_test or _declares_tests(self.before))

    @cached_property
    def holds_tests(self) -> bool:
        return self.language in FRAMEWORKS and (self.is_test or _declares_tests(self.after))

    @cached_property
    def added(self) -> list[FileLine]:
        """The lines that only the new side has. A line that moved or was indented is not among them."""
        return list(_extra_lines(self.after, self.before))

    @cached_property
    def removed(self) -> list[FileLine]:
        return list(_extra_lines(self.before, self.after))


def _declares_tests(file: SourceFile) -> bool:
    """Java and C# mark their tests, which may therefore stand in a file of any name."""
    return file.language in (Language.JAVA, Language.CSHARP) and _TEST_MARK.search(file.data) is not None


def _extra_lines(file: SourceFile, other: SourceFile) -> Iterator[FileLine]:
    """Equal lines at the start and the end are set aside first, so that a repeated line is found in the right place."""
    lines, other_lines = file.data.split(b"\n"), other.data.split(b"\n")
    start = _equal_at_start(lines, other_lines)
    end = _equal_at_start(lines[start:][::-1], other_lines[start:][::-1])
    partners = Counter(map(bytes.strip, other_lines[start : len(other_lines) - end]))
    offset = sum(map(len, lines[:start])) + start
    for number, line in enumerate(lines[start : len(lines) - end], start + 1):
        content = line.strip()
        if partners.get(content):
            partners[content] -= 1
        elif content:
            yield FileLine(file, number, offset + len(line) - len(line.lstrip()), content[:_LONGEST_LINE])
        offset += len(line) + 1


def all_lines(file: SourceFile) -> list[FileLine]:
    return list(_extra_lines(file, SourceFile(file.path, b"")))


def _equal_at_start(lines: Sequence[object], others: Sequence[object]) -> int:
    for index, (line, other) in enumerate(zip(lines, others, strict=False)):
        if line != other:
            return index
    return min(len(lines), len(others))


def containing(lines: Sequence[FileLine], words: Sequence[bytes]) -> list[FileLine]:
    """Returns the lines that have any of these lower-case words, in any case. It spares compiling a large pattern."""
    lowered = [line.data.lower() for line in lines]
    everything = b"\n".join(lowered)
    present = [word for word in words if word in everything]
    if not present:
        return []
    return [line for line, data in zip(lines, lowered, strict=True) if any(word in data for word in present)]


def matching(lines: Sequence[FileLine], pattern: re.Pattern[bytes]) -> Iterator[tuple[FileLine, re.Match[bytes]]]:
    for line in lines:
        if match := pattern.search(line.data):
            yield line, match


def replaced_by(edit: ComparedFile, line: FileLine) -> str:
    """Returns the removed line that has the most words in common with an added one, if they share at least half."""
    words = set(re.findall(rb"\w+", line.data))
    nearby = [old for old in edit.removed if abs(old.number - line.number) <= 50]
    best = max(nearby, key=lambda old: len(words.intersection(re.findall(rb"\w+", old.data))), default=None)
    if best and 2 * len(words.intersection(re.findall(rb"\w+", best.data))) >= len(words):
        return best.text
    return ""


def report(rule: Rule, path: str, line: int, message: str, before: str = "", after: str = "") -> Finding:
    """Makes a finding that shows both sides. A waiver for it covers exactly this before and after."""
    fingerprint = digest_of(message, *before.split(), "->", *after.split())
    before, after = _from_first_difference(masked(before[:_MOST_READ]), masked(after[:_MOST_READ]))
    return rule.finding(path, line, message, fingerprint=fingerprint, before=_excerpt(before), after=_excerpt(after))


def _from_first_difference(before: str, after: str) -> tuple[str, str]:
    """Leaves out a long start that both sides share, so that the excerpts show what differs."""
    old, new = before.split("\n"), after.split("\n")
    shared = _equal_at_start(old, new)
    if before == after:
        return before, after
    if shared >= _SHOWN_LINES - 1:
        before, after = "\n".join(["…", *old[shared - 1 :]]), "\n".join(["…", *new[shared - 1 :]])
    start = _equal_at_start(before, after) - _SHOWN_CHARACTERS // 4
    if start > _SHOWN_CHARACTERS // 2:
        return f"…{before[start:]}", f"…{after[start:]}"
    return before, after


def _excerpt(code: str) -> str:
    """Returns the first lines of some code. Its first line comes without indentation, so the rest lose theirs."""
    first, *rest = code.strip().split("\n")
    indent = min((len(line) - len(line.lstrip()) for line in rest if line.strip()), default=0)
    if first.endswith(":"):
        indent = max(0, indent - 4)
    whole = "\n".join([first, *(line[indent:] for line in rest)])
    shown = "\n".join(whole.split("\n")[:_SHOWN_LINES])[:_SHOWN_CHARACTERS]
    return shown if shown == whole else f"{shown} …"


def named(name: str) -> str:
    """Returns a name, or the start of a long one, as a code span for a message."""
    line = " ".join(masked(name[:_MOST_READ]).replace("`", "'").split())
    return f"`{line}`" if len(line) <= _LONGEST_NAME else f"`{line[:_LONGEST_NAME]}…`"


def listed(names: Sequence[str]) -> str:
    """Returns the first few of some names for a message, and says how many more there are."""
    shown = ", ".join(map(named, names[:_SHOWN_NAMES]))
    return shown if len(names) <= _SHOWN_NAMES else f"{shown} and {len(names) - _SHOWN_NAMES} more"
