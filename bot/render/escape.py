"""Keeps users' text as text, wherever it is shown. Every function here also masks secrets."""

import re

from bot.formats.secrets.masking import masked
from bot.model.regex import regex

_INVISIBLE = regex(r"[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_RUNNER_COMMAND = regex(r"^(\s*:)(?=:)|(##)(?=\[)")
_PUNCTUATION = regex(r"[\\`*_\[\]|~$]")
# GitHub links mentions, issue numbers and addresses after it has undone Markdown's escapes; only a break stops it.
_LINKABLE = regex(r"@(?=\w)|#(?=\d)|\bGH(?=-\d)|:(?=//)|\bwww(?=\.)", re.IGNORECASE)
_BREAK = "\u200b"


def plain(text: str) -> str:
    """Returns one line for a terminal or a job's log, with no control character and nothing that a runner obeys."""
    return _harmless(masked(text))


def plain_lines(text: str) -> str:
    return "\n".join(map(_harmless, masked(text).split("\n")))


def _harmless(line: str) -> str:
    visible = _INVISIBLE.sub(lambda character: " " if character[0].isspace() else "\ufffd", line)
    return _RUNNER_COMMAND.sub(r"\g<0> ", visible)


def markdown(text: str) -> str:
    """Returns inline Markdown, safe in a table cell too. No mention, link, HTML or formatting gets through."""
    escaped = _PUNCTUATION.sub(r"\\\g<0>", plain(text)).replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    return _LINKABLE.sub(rf"\g<0>{_BREAK}", escaped)


def code(text: str) -> str:
    """Returns an inline code span. In a table cell, pass the result through `cell`."""
    line = plain(text).replace("<!--", f"<{_BREAK}!--")
    ticks = "`" * (_longest_ticks(line) + 1)
    return f"{ticks} {line} {ticks}" if "`" in line or not line else f"{ticks}{line}{ticks}"


def prose(text: str) -> str:
    """Returns a sentence of morph's own, whose `code spans` stay code. The rest is text, whoever wrote it."""
    parts = re.split(r"`([^`]+)`", masked(text))
    return "".join(code(part) if index % 2 else markdown(part) for index, part in enumerate(parts))


def cell(inline: str) -> str:
    """Returns inline Markdown as a table cell, since a bar ends a cell even inside a code span."""
    return re.sub(r"(?<!\\)\|", r"\\|", inline)


def fenced(text: str, language: str = "text") -> str:
    fence = "`" * max(3, _longest_ticks(text) + 1)
    return f"{fence}{language}\n{plain_lines(text)}\n{fence}"


def shortened(text: str, limit: int) -> str:
    return text if len(text) <= limit else masked(text)[: limit - 1] + "…"


def _longest_ticks(text: str) -> int:
    return max(map(len, re.findall("`+", text)), default=0)
