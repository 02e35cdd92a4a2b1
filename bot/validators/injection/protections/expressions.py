"""Picks variables out of source text, and tells where they land."""

import re
from collections.abc import Iterator

from bot.model.regex import regex
from bot.validators.injection.catalogs import escapers, landings
from bot.validators.injection.protections.passages import EditedPassage, line_around
from bot.validators.injection.risks import HTML

_VALUE = regex(rf"(?<![\w$.]){escapers.VALUE}")
_STRING = regex(r""""(?:[^"\\\n]|\\.)*+"|'(?:[^'\\\n]|\\.)*+'""")
_ARGUMENTS = regex(r"(?:[^()]|\((?:[^()]|\((?:[^()]|\([^()]{0,200}+\)){0,200}+\)){0,300}+\)){0,500}+")
_CONVERSION = regex(r"(?:String|str|string|unicode|force_\w+|smart_\w+|String\.valueOf|Convert\.ToString)\((.*)\)")
_KEYWORD = regex(
    r"(?i)true|false|null|none|nil|undefined|new|this|self|or|and|not|if|else|for|in|as|await|return|[fur]"
)
_ASSIGNMENT = regex(r"([\w$]++)(?:: ?\w++)? ?[:+]?= ")
_MOST_VALUES = 5
_MOST_USES = 20


def arguments_at(text: str, start: int) -> str:
    """Returns the text from just inside an opening bracket up to its closing one."""
    arguments = _ARGUMENTS.match(text, start)
    return arguments[0] if arguments else ""


def values_in(code: str) -> list[str]:
    """Returns the variables, members and calls in an expression, outside of its strings."""
    strings = [literal.span() for literal in _STRING.finditer(code) if "{" not in literal[0]]
    values = []
    for match in _VALUE.finditer(code):
        value = match[0].removesuffix(".toString()").removesuffix(".ToString()")
        if any(start < match.start() < end for start, end in strings) or _KEYWORD.fullmatch(value):
            continue
        conversion = _CONVERSION.fullmatch(value)
        values += values_in(conversion[1]) if conversion else [value]
    return values[:_MOST_VALUES]


def last_word(value: str) -> str:
    return "".join(re.findall(r"\w+", value)[-1:])


def shown(value: str) -> str:
    """Returns the value without its arguments and keys. They may be literals, which findings never quote."""
    return re.sub(r"(?<=\w)\(.*\)|\[.*\]|\(.*\)\.", "", value)[:80]


def uses_of(value: str, text: str) -> list[int]:
    """Returns the offsets at which the text has this very value, and not a longer name or one of its members."""
    offsets: list[int] = []
    offset = text.find(value)
    while offset >= 0 and len(offsets) < _MOST_USES:
        end = offset + len(value)
        before = text[offset - 1 : offset] if offset else ""
        continues = re.match(
            r"[\w(]|\.(?!(?i:to_?(?:string|lower|upper)|trim|strip|replace|sub|slice|join))\w", text[end : end + 12]
        )
        is_quoted_word = before in ("'", '"') and text.startswith(before, end) and value.isidentifier()
        is_quoted_word = is_quoted_word and not text.endswith("-html=", 0, offset - 1)
        if not re.match(r"[\w$.]", before) and not continues and not is_quoted_word:
            offsets.append(offset)
        offset = text.find(value, end)
    return offsets


def lands(risk: int, passage: EditedPassage, text: str, offset: int, value: str) -> int | None:
    """Returns where a value used at this offset is pasted into markup, SQL or the like: there, or one assignment on."""
    for place, name in _places(text, offset, value):
        before, after = line_around(text, place)
        after = after[len(name) :]
        if risk == HTML and landings.is_shown_as_text(before):
            continue
        if risk == HTML and landings.is_raw_output(before, after):
            return place
        if risk == HTML and landings.is_autoescaped(passage.new_file.path, before):
            continue
        earlier = (passage.preceding[-300:] + text[max(0, place - 300) : place]).split("\n")[-4:]
        is_continued = not before.strip(" \t+(") or not re.search(r"[;{}]\s*\n[^\n]*$", "\n".join(earlier))
        statement = " ".join(earlier) + after if is_continued else before + after
        if not before.strip() and len(earlier) > 1 and earlier[-2].rstrip().endswith(("(", ",")):
            before = " ".join(earlier)  # It is one of a call's arguments, each on a line of its own.
        if landings.is_pasted(before, after) and landings.looks_like(risk, statement):
            return place
    return None


def _places(text: str, offset: int, value: str) -> Iterator[tuple[int, str]]:
    yield offset, value
    before, after = line_around(text, offset)
    if assigned := _ASSIGNMENT.findall(before):
        line_end = offset + len(after)
        yield from ((line_end + use, assigned[0]) for use in uses_of(assigned[0], text[line_end:]))
