"""The `branches` and `paths` filters of a workflow's trigger, as GitHub matches them."""

import re
from collections.abc import Sequence
from functools import cache
from typing import Any

import re2

from bot.model.regex import regex

_PIECE = regex(r"\*\*/|\*\*|\*|\[[\w-]+\]|\\?.", re.ASCII | re.DOTALL)
_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*"}


def passes_filter(name: str, only: Sequence[str] | None, ignored: Sequence[str] | None) -> bool:
    """Returns whether a branch or a path gets past a pair such as `paths` and `paths-ignore`. None is no filter."""
    if only is not None and not is_selected(name, only):
        return False
    return ignored is None or not is_selected(name, ignored)


def is_selected(name: str, patterns: Sequence[str]) -> bool:
    """Returns whether a list of patterns takes the name in.

    The last pattern that matches decides, and one that starts with `!` takes the name out again.
    """
    for pattern in reversed(patterns):
        if _compiled(pattern.removeprefix("!")).fullmatch(name.encode(errors="replace")):
            return not pattern.startswith("!")
    return False


@cache
def _compiled(pattern: str) -> Any:
    """A pull request can write these patterns, so they run on RE2, which takes linear time."""
    parts: list[str] = []
    for piece in _PIECE.findall(pattern):
        if piece in _WILDCARDS:
            parts.append(_WILDCARDS[piece])
        elif piece in ("?", "+") and parts:
            # Unlike in a glob, these repeat what stands before them.
            parts[-1] = f"(?:{parts[-1]}){piece}"
        elif piece.startswith("[") and len(piece) > 1:
            parts.append(_character_class(piece))
        else:
            parts.append(re2.escape(piece[-1]))
    return re2.compile(f"(?s){''.join(parts)}".encode(errors="replace"))


def _character_class(piece: str) -> str:
    ranges = re.findall(r"(\w)(?:-(\w))?", piece)
    valid = [f"{first}-{last}" if first < last else first for first, last in ranges]
    return f"[{''.join(valid) or '-'}]"
