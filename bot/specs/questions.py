"""Finds the questions that a document's author left open."""

# ruff: noqa: RUF001 - documents use full-width punctuation and long dashes.

import re
from collections.abc import Iterator, Sequence

from bot.model.regex import regex
from bot.model.specs.features import Passage
from bot.specs.markdown import MarkdownBlock
from bot.specs.tasks.boxes import LEADING_BOX

MARKER = "NEEDS CLARIFICATION"

_ASKED = regex(
    rf"\[{MARKER} ?[:：—–-] ?([^\]]{{1,500}})|[:：][*_]{{0,2}} \[?{MARKER}(?: ?[:：—–(-] ?(.{{1,500}}))?", re.IGNORECASE
)
_BARE = regex(rf"\[{MARKER}\]\W{{0,5}}$")
_ABOUT_MARKERS = regex(
    r"\b(?:no|any|all|zero|each|mark\w*|resolv\w+|remain\w*)\b|没有|所有|标记|なし|解決", re.IGNORECASE
)
_SETTLED = regex(r"~~|\bRESOLVED\b|(?i:[→(]\W{0,3}resolved)")
_EXAMPLES = {"specific question", "question", "...", "…", "具体问题"}


def open_questions(path: str, blocks: Sequence[MarkdownBlock]) -> Iterator[Passage]:
    """Spec Kit's templates also talk about the marker, in instructions and checklists; those are no questions."""
    for block in blocks:
        if MARKER not in block.text.upper():
            continue
        for number, line in block.lines():
            if _SETTLED.search(line):
                continue
            asked = [match for match in _ASKED.finditer(line) if match[1] or MARKER in match[0]]
            for match in asked:
                if (question := (match[1] or match[2] or line).strip(" ])")).lower() not in _EXAMPLES:
                    yield Passage(path, number, question)
            if not asked and _BARE.search(line) and not _ABOUT_MARKERS.search(line) and not LEADING_BOX.match(line):
                yield Passage(path, number, line.strip())
