"""Reads a reviewer's score and the owner's decision. An answer that is in doubt is no answer."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from bot.policy.loop import OwnerDecision

_READ_CHARACTERS = 100_000
_MOST_OBJECTS = 200
_DECISION_NOTE = re.compile(r"^[-* \t]{0,8}Decision:[* \t]{0,8}(\S.*)", re.MULTILINE)


@dataclass(frozen=True, slots=True)
class AgentReview:
    score: Fraction
    feedback: str


def read_review(text: str) -> AgentReview | None:
    """The JSON may sit among prose or in a code fence. Two different scores are none."""
    reviews = [found for found in _objects_in(text[-_READ_CHARACTERS:]) if "score" in found]
    scores = [review["score"] for review in reviews]
    if any(type(score) not in (int, float) or not 0 <= score <= 1 for score in scores) or len(set(scores)) != 1:
        return None
    return AgentReview(Fraction(str(scores[0])), str(reviews[-1].get("feedback") or ""))


def read_decision(text: str) -> OwnerDecision | None:
    """The word must be alone on its line, bold or in a heading at most. Two different words are none."""
    said = {line.strip().lstrip("# ").strip("*_`.") for line in text.splitlines()}
    decisions = [decision for decision in OwnerDecision if decision in said]
    return decisions[0] if len(decisions) == 1 else None


def read_notes(text: str) -> list[str]:
    """The lines in which an implementer tells the next one what it decided."""
    return [note.strip() for note in _DECISION_NOTE.findall(text[-_READ_CHARACTERS:])[:5]]


def _objects_in(text: str) -> Iterator[dict[str, Any]]:
    decoder, end = json.JSONDecoder(strict=False), 0
    for start in [found.start() for found in re.finditer(r'\{\s*"', text)][-_MOST_OBJECTS:]:
        if start >= end:
            try:
                value, end = decoder.raw_decode(text, start)
            except (ValueError, RecursionError):
                continue
            yield value
