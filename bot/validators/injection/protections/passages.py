"""A changed file as text: the stretches that were rewritten, and the code that follows each."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from bot.model.regex import regex
from bot.validators.injection.hunks import Hunk
from bot.validators.source import SourceFile

_LARGEST_GAP = 300
"""Hunks that are no more bytes apart than this are read as one."""
_BYTES_LOOKED_AHEAD = 4_000
_LONGEST_PASSAGE = 50_000
_MOST_PASSAGES = 300
_LONGEST_LINE = 1_000

_COMMENT = regex(
    r"(?m)^[ \t]*+(?://|#(?![{\w])|/?\*|<!--|\{#|<%--).*+|(?<=[;,{)\s] )(?://|#) [^\n\"'`]*+$"
    r'|^[ \t]*+"""(?:[^"]|"(?!"")){0,3000}+"""[ \t]*+$'
)
_CALLED = regex(r"(\w++)\(")
_IMPORT = regex(r"(?m)^[ \t]*+(?:import\b|from \S++ import|using [\w.]++;|<%@|\{%-? ?load).*+")
_HEADER = regex(
    r"(?m)^(?P<indent>[ \t]*+)(?:"
    r"(?:(?:export|default|async) )*+(?:def|function|func)\b ?(?:\([^()\n]*+\) )?(?P<plain>\w++)"
    r"|(?:public|private|protected|internal|static) [^=(;\n]{0,200}?(?P<typed>\w++) ?\("
    r"|(?:(?:export|const|let|var) )*+(?:[\w$]++\.)*+(?P<held>\w++) ?[=:] ?(?:async )?"
    r"(?:function\b|\([^()\n]*+\)[^=\n(]*+=>)"
    r"|(?:async )?(?!(?:if|for|while|switch|catch|function|foreach|using)\b)"
    r"(?P<method>\w++) ?\([\w ,:=?]*+\)[\w :<>\[\]]*+\{$)"
)


@dataclass(frozen=True)
class FunctionText:
    name: str
    start: int
    end: int


@dataclass(frozen=True)
class EditedPassage:
    """Some hunks that are close together, with the lines between them."""

    old_file: SourceFile
    new_file: SourceFile
    hunk: Hunk

    @cached_property
    def old_with_comments(self) -> str:
        return _text(self.old_file, *self.hunk.old)

    @cached_property
    def old(self) -> str:
        return code_in(self.old_with_comments)

    @cached_property
    def new(self) -> str:
        return code_in(_text(self.new_file, *self.hunk.new))

    @cached_property
    def preceding(self) -> str:
        start = self.hunk.old[0]
        return _text(self.old_file, max(0, start - _BYTES_LOOKED_AHEAD), start)

    @cached_property
    def onwards(self) -> str:
        """The new text, and what follows it up to the next function."""
        end = self.hunk.new[1]
        following = code_in(_text(self.new_file, end, end + _BYTES_LOOKED_AHEAD))
        depth = _indentation(self.old.rstrip().rpartition("\n")[2])
        depth = max(depth, _indentation(self.old.lstrip("\n")))
        outer = (header.start() for header in _HEADER.finditer(following) if len(header["indent"]) < max(depth, 1))
        return self.new + following[: next(outer, None)]

    @cached_property
    def removed_functions(self) -> list[FunctionText]:
        kept = {function.name for function in functions_in(self.new)}
        return [function for function in functions_in(self.old) if function.name not in kept]

    @cached_property
    def new_calls(self) -> set[str]:
        """The functions that only the new text calls."""
        return set(_CALLED.findall(self.new)) - set(_CALLED.findall(self.old))

    def is_in_removed_function(self, old_offset: int) -> bool:
        return any(function.start <= old_offset < function.end for function in self.removed_functions)

    def line_at(self, new_offset: int = 0) -> int:
        """Takes an offset in `new` or `onwards`, and returns its line in the new file."""
        data = self.new_file.data
        line = data.count(b"\n", 0, self.hunk.new[0]) + self.onwards.count("\n", 0, new_offset) + 1
        return min(line, data.count(b"\n", 0, len(data) - 1) + 1)


@dataclass(frozen=True)
class TextEdit:
    """A file that is added has an empty old side, and one that is deleted an empty new side."""

    old: SourceFile
    new: SourceFile
    hunks: Sequence[Hunk]

    @cached_property
    def passages(self) -> list[EditedPassage]:
        """Those that remove something, from a file that stays."""
        merged: list[Hunk] = []
        for hunk in self.hunks if self.new.data else ():
            if merged and hunk.new[0] - merged[-1].new[1] <= _LARGEST_GAP:
                last = merged.pop()
                merged.append(Hunk((last.old[0], hunk.old[1]), (last.new[0], hunk.new[1])))
            else:
                merged.append(hunk)
        removing = [hunk for hunk in merged if hunk.old[0] < hunk.old[1]]
        return [EditedPassage(self.old, self.new, hunk) for hunk in removing[:_MOST_PASSAGES]]

    @cached_property
    def removed_with_comments(self) -> str:
        return "".join(_text(self.old, *hunk.old) for hunk in self.hunks)

    @cached_property
    def added_with_comments(self) -> str:
        return "".join(_text(self.new, *hunk.new) for hunk in self.hunks)

    @cached_property
    def removed(self) -> str:
        return code_in(self.removed_with_comments)

    @cached_property
    def added(self) -> str:
        return code_in(self.added_with_comments)


def code_in(text: str) -> str:
    """Returns the text with spaces in place of its comments and imports."""
    return _IMPORT.sub(lambda match: blank(match[0]), _COMMENT.sub(lambda match: blank(match[0]), text))


def blank(text: str) -> str:
    return "\n".join(" " * len(line) for line in text.split("\n"))


def line_around(text: str, offset: int) -> tuple[str, str]:
    """Returns the parts of a line before and after an offset."""
    before = text[max(0, offset - _LONGEST_LINE) : offset].rpartition("\n")[2]
    return before, text[offset : offset + _LONGEST_LINE].partition("\n")[0]


def functions_in(code: str) -> Iterator[FunctionText]:
    """Yields the functions that are defined in the text. Each ends where the indentation comes back."""
    for header in _HEADER.finditer(code):
        name = header["plain"] or header["typed"] or header["held"] or header["method"]
        first_line, *body = code[header.start() : header.start() + _BYTES_LOOKED_AHEAD].split("\n")
        end = header.start() + len(first_line)
        for line in body:
            if line.strip() and _indentation(line) <= len(header["indent"]) and line.strip()[0] not in "{)":
                break
            end += len(line) + 1
        yield FunctionText(name, header.start(), end)


def _indentation(line: str) -> int:
    return len(line) - len(line.lstrip(" \t"))


def _text(file: SourceFile, start: int, end: int) -> str:
    return file.data[start : min(end, start + _LONGEST_PASSAGE)].decode(errors="replace")
