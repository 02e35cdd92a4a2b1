"""Follows what each block of a spec stands under. A requirement under "Out of Scope" no longer says what it did."""

from bot.model.regex import regex
from bot.model.specs.requirements import cut
from bot.specs.markdown import BlockKind, MarkdownBlock

_NUMBERING = regex(r"(?:\d{1,3}(?:\.\d{1,3}){0,5}[.)]?|[IVX]{1,5}\.) ")
_LABEL = regex(r"[^.。:\N{FULLWIDTH COLON}]{1,60}|.*[:\N{FULLWIDTH COLON}]")
"""A paragraph that does a heading's job, such as "**Deferred**" or "These can wait:"."""


def unnumbered(heading: str) -> str:
    """Drops a heading's number, which changes when sections are only put in another order."""
    numbering = _NUMBERING.match(heading)
    return heading[numbering.end() :] if numbering else heading


class SpecOutline:
    """The headings, the introducing paragraph and the list items that are above the block being read."""

    def __init__(self) -> None:
        self._headings: dict[int, str] = {}
        self._items: dict[int, str] = {}
        self._paragraph = ""
        self._is_label = False

    @property
    def headings(self) -> tuple[str, ...]:
        return tuple(self._headings.values())

    def move_to(self, block: MarkdownBlock) -> None:
        """Forgets what ends before this block."""
        if block.kind is BlockKind.HEADING:
            self._headings = {level: title for level, title in self._headings.items() if level < block.depth}
            self._items = {}
            self._paragraph = ""
        else:
            open_depth = block.depth - 1 if block.kind is BlockKind.ITEM else block.depth
            self._items = {depth: title for depth, title in self._items.items() if depth <= open_depth}

    def add(self, block: MarkdownBlock, text: str) -> None:
        """Notes a block that later ones may stand under."""
        title = " ".join(text.split())
        if block.kind is BlockKind.HEADING:
            self._headings[block.depth] = cut(unnumbered(title))
        elif block.kind is BlockKind.ITEM:
            self._items[block.depth] = cut(title)
        elif block.kind is BlockKind.PARAGRAPH and not block.depth and title:
            self._paragraph = cut(title)
            self._is_label = _LABEL.fullmatch(title) is not None

    def above(self, block: MarkdownBlock, parent: str) -> tuple[str, ...]:
        """Returns what a requirement stands under, outermost first. A criterion's `parent` is in its id already.

        Any paragraph introduces the list or table that follows it, unless it is the parent's own text.
        """
        is_introduced = self._is_label or (not parent and block.kind in (BlockKind.ITEM, BlockKind.ROW))
        titles = (*self.headings, self._paragraph if is_introduced else "", *self._items.values())
        return tuple(title for title in titles if title and title != parent)
