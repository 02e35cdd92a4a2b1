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
    rf"\[{MARKER} ?[:：—–-] ?(?P<bracketed>[^\]]{{1,500}})"
    rf"|[:：][*_]{{0,2}} \[?{MARKER}(?: ?[:：—–(-] ?(?P<trailing>.{{1,500}}))?",
    re.IGNORECASE,
)
_BARE = regex(rf"\[{MARKER}\]\W{{0,5}}$")
_ABOUT_MARKERS = regex(
    r"\b(?:no|any|all|zero|each|mark\w*|resolv\w+|remain\w*)\b|没有|所有|标记|なし|解決", re.IGNORECASE
)
_SETTLED = regex(r"~~|\bRESOLVED\b|(?i:[→(]\W{0,3}resolved)")
_EXAMPLES = {"specific question", "question", "...", "…", "具体问题"}


def open_questions(path: str, blocks: Sequence[MarkdownBlock]) -> Iterator[Passage]:
    for block in blocks:
        if MARKER in block.text.upper():
            for number, line in block.lines():
                for question in _questions_on(line):
                    yield Passage(path, number, question)


def _questions_on(line: str) -> list[str]:
    """Spec Kit's templates also talk about the marker, in instructions and checklists. Those are not questions."""
    if _SETTLED.search(line):
        return []
    # Without a question in brackets, the marker counts only in capitals.
    asked = [match for match in _ASKED.finditer(line) if match["bracketed"] or MARKER in match[0]]
    if asked:
        questions = [(match["bracketed"] or match["trailing"] or line).strip(" ])") for match in asked]
        return [question for question in questions if question.lower() not in _EXAMPLES]
    if _BARE.search(line) and not _ABOUT_MARKERS.search(line) and not LEADING_BOX.match(line):
        return [line.strip()]
    return []
