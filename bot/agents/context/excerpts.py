"""Cuts a document down to the part that matters most for some work."""

from collections.abc import Set

from bot.agents.domains import terms_of
from bot.model.regex import regex

_BLOCK = regex(r"(?:```(?s:.*?)(?:```|\Z)|[^\n]|\n(?!\n|[-*] |\d+\. ))++\n*")
_BINDING = regex(r"(?i)\b(?:must|never|shall|always|non-negotiable|forbidden|required|do not)\b")
_BINDING_WORTH = 2


def size_of(text: str) -> int:
    return len(text.encode(errors="replace"))


def cut(text: str, limit: int) -> str:
    return text.encode(errors="replace")[: max(0, limit)].decode(errors="ignore").rstrip()


def excerpt(text: str, terms: Set[str], limit: int) -> str:
    """Returns the paragraphs that share most words with the work or lay down a rule, under their headings."""
    blocks = _BLOCK.findall(text)
    heading_of: list[int] = []
    for index, block in enumerate(blocks):
        heading_of.append(index if block.startswith("#") or not index else heading_of[-1])

    def bearing(index: int) -> int:
        shared = terms & set(terms_of(f"{blocks[heading_of[index]][:200]} {blocks[index]}"))
        return len(shared) + (_BINDING_WORTH if _BINDING.search(blocks[index]) else 0)

    kept: set[int] = set()
    room = limit
    for index in sorted(range(len(blocks)), key=bearing, reverse=True):
        is_bare_heading = blocks[index].startswith("#") and "\n" not in blocks[index].strip()
        more = {index, heading_of[index]} - kept
        cost = sum(size_of(blocks[other]) for other in more)
        if not is_bare_heading and cost <= room:
            kept |= more
            room -= cost
    return cut("".join(blocks[index] for index in sorted(kept)) or text, limit)
