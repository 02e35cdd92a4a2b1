"""The pieces of Markdown that the comment is built from."""

from collections.abc import Iterable, Sequence

from bot.model.gates import State
from bot.render.escape import cell, prose, shortened

ICONS = {State.SUCCESS: "✅", State.PENDING: "⏳", State.FAILURE: "❌", State.SKIPPED: "⚪"}
_LONGEST_SENTENCE = 500


def words(text: str) -> str:
    """Returns morph's own words, which may quote other people's, as inline Markdown."""
    return prose(shortened(text, _LONGEST_SENTENCE))


def sentence(text: str) -> str:
    """Returns the same with a capital and a full stop."""
    ending = "" if text.endswith((".", "?", "!", "…")) else "."
    return words(text[:1].upper() + text[1:]) + ending


def bullets(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(map(cell, row))} |" for row in (header, ["---"] * len(header), *rows))


def folded(title: str, body: str, is_open: bool = False) -> str:
    """The title is HTML, so it holds only morph's own words."""
    tag = "<details open>" if is_open else "<details>"
    return f"{tag}<summary>{title}</summary>\n\n{body}\n\n</details>"
