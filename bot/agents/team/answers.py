"""Reads a reviewer's score, the owner's decision and an implementer's report. One that is in doubt is none."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum
from fractions import Fraction
from typing import Any

from bot.model.regex import regex
from bot.policy.loop import OwnerDecision

_READ_CHARACTERS = 100_000
_MOST_OBJECTS = 200
_DECISION_NOTE = regex(r"^[-* \t]{0,8}Decision:[* \t]{0,8}(\S.*)", re.MULTILINE)
_FAILURE = regex(
    r"(?im)(?<![\w.])[1-9]\d* (?:\w+ )?(?:failed|failing|failures?|errors?)\b|^\W*(?:FAIL|ERROR)|\bunable to\b"
    r"|\b(?:tests?|checks?|build) (?:still |are |is )?(?:fails?|failed|failing)\b"
    r"|\b(?:could|can|did) ?(?:not|n?'t) (?:run|check|verify)"
)
_NO_FAILURE = regex(r"(?i)\b(?:no|zero|0|fixed(?: the| all)?(?: \d+)?) (?:\w+ )?(?:fail|error)\w*|^\W*errors?\W+0\b")
_ALREADY_DONE = regex(
    r"(?i)\balready\b|\bnothing (?:more |else |left )?to (?:do|change|add)\b"
    r"|\bno (?:\w+ ){0,2}changes? (?:\w+ )?(?:needed|required|necessary)\b|\b(?:done|covered) (?:by|in|with) "
)


class ReportWord(StrEnum):
    """How an implementer says that a task ended, where the files cannot show it."""

    PASSED = "PASSED"
    FAILED = "FAILED"
    BLOCKED = "BLOCKED"
    ALREADY_DONE = "ALREADY DONE"
    AS_INTENDED = "AS INTENDED"


@dataclass(frozen=True, slots=True)
class AgentReview:
    score: Fraction
    feedback: str


def read_review(text: str) -> AgentReview | None:
    """The JSON may sit among prose or in a code fence. Two different scores are none."""
    reviews = [value for value in _objects_in(text[-_READ_CHARACTERS:]) if "score" in value]
    scores = [review["score"] for review in reviews]
    are_scores = all(type(score) in (int, float) and 0 <= score <= 1 for score in scores)
    if not are_scores or len(set(scores)) != 1:
        return None
    return AgentReview(Fraction(str(scores[0])), str(reviews[-1].get("feedback") or ""))


def read_decision(text: str) -> OwnerDecision | None:
    """The word must be alone on its line, bold or in a heading at most. Two different words are none."""
    said = set(_bare_lines(text))
    decisions = [decision for decision in OwnerDecision if decision in said]
    return decisions[0] if len(decisions) == 1 else None


def read_report_word(text: str) -> ReportWord | None:
    """Returns the last such word that stands alone on a line, or before a colon at its start."""
    for line in reversed(_bare_lines(text[-_READ_CHARACTERS:])):
        word = line.partition(":")[0].strip("*_`")
        if word in list(ReportWord):
            return ReportWord(word)
    return None


def says_already_done(report: str) -> bool:
    """Whether an agent that changed nothing says, in the agreed words or its own, that nothing was left to do."""
    return _ALREADY_DONE.search(report[-_READ_CHARACTERS:]) is not None


def sounds_like_failure(report: str) -> bool:
    """For a report without a closing word: whether it says that something failed or could not be run."""
    return _FAILURE.search(_NO_FAILURE.sub("", report)) is not None


def _bare_lines(text: str) -> list[str]:
    return [line.strip().lstrip("# ").strip("*_`.") for line in text.splitlines()]


def read_notes(text: str) -> list[str]:
    """Returns the lines in which an implementer tells the next one what it decided."""
    return [note.strip() for note in _DECISION_NOTE.findall(text[-_READ_CHARACTERS:])[:5]]


def _objects_in(text: str) -> Iterator[dict[str, Any]]:
    decoder, end = json.JSONDecoder(strict=False), 0
    for start in [match.start() for match in re.finditer(r'\{\s*"', text)][-_MOST_OBJECTS:]:
        if start >= end:
            try:
                value, end = decoder.raw_decode(text, start)
            except (ValueError, RecursionError):
                continue
            yield value
