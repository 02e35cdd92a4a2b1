"""Finds `property: value` in style sheets, markup and scripts."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass

from bot.model.regex import regex
from bot.validators.design_system import SCRIPTS, SHEETS
from bot.validators.source import SourceFile, suffix_of

_STRING = r""""(?:[^"\\\n]|\\.)*+"?+|'(?:[^'\\\n]|\\.)*+'?+"""
_INTERPOLATION = r"[#$@]\{(?:[^{}]|\{[^{}]*+\})*+\}|\{\{[^{}]*+\}\}|\{%[^{}]*+\}|<%[^<>]*+>"
_IGNORED = regex(
    rf"(?P<string>{_STRING})|(?P<comment>/\*.*?(?:\*/|\Z)|//[^\n]*)|\burl\((?:{_STRING}|[^()])*+\)|{_INTERPOLATION}",
    re.DOTALL,
)
_STATEMENT = regex(rf"""((?:{_STRING}|[^;{{}}])*+)([;{{}}]|\Z)""")
_DECLARATION = regex(r"\s*+([$@]?[\w-]++)\s*+:(.*)", re.DOTALL)

_MARKUP_COMMENT = regex(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_SCRIPT_COMMENT = regex(r"^[ \t]*+(?://[^\n]*|\{?/\*.*?(?:\*/|\Z))", re.DOTALL | re.MULTILINE)
_EMBEDDED_CSS = regex(
    r"""<style\b[^<>]*+>(?:\s*+\{`)?((?:[^<]|<(?!/?style\b))*+)</style
    | (?<![\w:.-])style=(?:"([^"]*+)"|'([^']*+)')
    | \b(?:styled(?:\.\w++|\([\w."']++\))(?:<[^<>`]*+>)?|css|createGlobalStyle|keyframes)
      `((?:[^`$]|\$\{[^{}]*+\}|\$)*+)`""",
    re.VERBOSE | re.IGNORECASE,
)
_STYLE_OBJECT = regex(r"""(?:\bstyle=\{\s*+|:style="\s*+)\{((?:[^{}]|\$\{[^{}]*+\})*+)\}""")
_MEMBER = regex(rf"""(?:(?<=[{{,]))\s*+["']?([\w-]++)["']?\s*+:((?:{_STRING}|\([^()]*+\)|[^,(])*+)""")
_LITERAL = regex(rf"(?:^|[?:]|\|\|)\s*+({_STRING}|-?\d++(?:\.\d++)?)(?=\s*+(?::|$))")


@dataclass(frozen=True, slots=True)
class Declaration:
    name: str
    value: str
    line: int
    """Where the value starts."""


def declarations_in(file: SourceFile) -> Iterator[Declaration]:
    newlines = [match.start() for match in re.finditer("\n", file.text)]
    for name, value, offset in _anywhere(file.text, suffix_of(file.path)):
        yield Declaration(name, value, bisect_left(newlines, offset) + 1)


def _anywhere(text: str, suffix: str) -> Iterator[tuple[str, str, int]]:
    if suffix in SHEETS:
        yield from _in_css(text, 0)
        return
    text = (_SCRIPT_COMMENT if suffix in SCRIPTS else _MARKUP_COMMENT).sub(lambda match: _blank(match[0], " "), text)
    for match in _EMBEDDED_CSS.finditer(text):
        group = match.lastindex or 0
        yield from _in_css(match[group], match.start(group))
    for match in _STYLE_OBJECT.finditer(text):
        yield from _in_object(text, *match.span(1))


def _in_css(text: str, offset: int) -> Iterator[tuple[str, str, int]]:
    defines_font = False
    for statement in _STATEMENT.finditer(_IGNORED.sub(_without_content, text)):
        if statement[2] == "{":
            defines_font = statement[1].strip().lower() == "@font-face"
        elif not defines_font and (match := _DECLARATION.match(statement[1])):
            yield match[1], match[2], offset + statement.start() + match.start(2)
        if statement[2] == "}":
            defines_font = False


def _in_object(text: str, start: int, end: int) -> Iterator[tuple[str, str, int]]:
    """Reads React's and Vue's style objects, in which a bare number is in pixels."""
    for member in _MEMBER.finditer(text, start, end):
        name = re.sub("[A-Z]", r"-\g<0>", member[1]).lower()
        for literal in _LITERAL.finditer(member[2]):
            value = literal[1][1:-1] if literal[1][0] in "'\"" else f"{literal[1]}px"
            yield name, value, member.start(2) + literal.start(1)


def _without_content(match: re.Match[str]) -> str:
    """Keeps every offset. An address or an interpolation becomes a name that means nothing."""
    if match["string"]:
        return match[0]
    return _blank(match[0], " " if match["comment"] else "_")


def _blank(text: str, filler: str) -> str:
    return re.sub(r"[^\n]", filler, text)
