"""A Markdown document as a flat list of its visible blocks."""

import re
import string
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from typing import TYPE_CHECKING

from bot.model.errors import FileError
from bot.model.files import text_of
from bot.model.regex import regex

if TYPE_CHECKING:
    from markdown_it.token import Token

CODE_SPAN = regex(r"``[^`\n]*+(?:`[^`\n]++){0,9}``|`[^`\n]++`")
_COMMENT = regex(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_CODE_OR_COMMENT = regex(rf"({CODE_SPAN.pattern})|{_COMMENT.pattern}", re.DOTALL)
_CONFLICT = "A merge conflict is unresolved here. Keep one side, and delete the markers."
_LONGEST_QUOTE = 100
_PART_OF_A_WORD = string.ascii_letters + string.digits + string.punctuation


class BlockKind(Enum):
    HEADING = auto()
    ITEM = auto()
    """The first paragraph of a list item."""
    PARAGRAPH = auto()
    ROW = auto()
    """Its cells are joined by tabs."""
    FENCE = auto()
    COMMENT = auto()


@dataclass(frozen=True, slots=True)
class MarkdownBlock:
    kind: BlockKind
    line: int
    text: str
    depth: int = 0
    """A heading's level; for anything else, how many list items are around it."""
    number: str = ""
    """An item's number as written, in an ordered list."""
    is_quoted: bool = False
    """Whether an item stands in a quote."""

    @property
    def is_example(self) -> bool:
        """Whether it is a quoted item that shows how to write one, as cc-sdd leaves above its tasks."""
        return self.is_quoted and "{{" in self.text

    @property
    def is_prose(self) -> bool:
        return self.kind not in (BlockKind.FENCE, BlockKind.COMMENT)

    def lines(self) -> Iterator[tuple[int, str]]:
        """Yields its prose, line by line, without code spans and comments."""
        if self.is_prose:
            bare = _CODE_OR_COMMENT.sub(lambda match: " " + "\n" * match[0].count("\n"), self.text)
            yield from enumerate(bare.split("\n"), self.line)


def without_comments(text: str) -> str:
    """Removes HTML comments, except those inside a code span."""
    if "<!--" not in text:
        return text
    return _CODE_OR_COMMENT.sub(lambda match: match[1] or "", text)


def quoted(text: str) -> str:
    """Returns a document's words as one short code span, for a message of morph's own."""
    words = " ".join(text.replace("`", "").split())
    if len(words) > _LONGEST_QUOTE:
        # No word is cut in two: half a secret would no longer be recognised, and masked, when the message is shown.
        words = words[:_LONGEST_QUOTE].rstrip(_PART_OF_A_WORD) + "…"
    return f"`{words}`"


def blocks_of(path: str, data: bytes) -> list[MarkdownBlock]:
    from bot.specs.grammar import tokens_of  # A change without specs is spared markdown-it.

    tokens = tokens_of(path, text_of(data).replace("\N{NO-BREAK SPACE}", " "))
    blocks: list[MarkdownBlock] = []
    depth = quotes = 0
    for index, token in enumerate(tokens):
        line = token.map[0] + 1 if token.map else 0
        match token.type:
            case "list_item_open" | "list_item_close":
                depth += token.nesting
            case "blockquote_open" | "blockquote_close":
                quotes += token.nesting
            case "paragraph_open" if index and tokens[index - 1].type == "list_item_open":
                number = tokens[index - 1].info
                blocks.append(MarkdownBlock(BlockKind.ITEM, line, tokens[index + 1].content, depth, number, quotes > 0))
            case "paragraph_open":
                blocks.append(MarkdownBlock(BlockKind.PARAGRAPH, line, tokens[index + 1].content, depth))
            case "heading_open":
                level = int(token.tag.removeprefix("h"))
                blocks.append(MarkdownBlock(BlockKind.HEADING, line, tokens[index + 1].content, level))
            case "tr_open":
                blocks.append(MarkdownBlock(BlockKind.ROW, line, "\t".join(_cells(tokens, index)), depth))
            case "fence":
                blocks.append(MarkdownBlock(BlockKind.FENCE, line, token.content, depth))
            case "html_block":
                blocks.append(MarkdownBlock(BlockKind.COMMENT, line, token.content, depth))
    return blocks


def refuse_conflicts(path: str, blocks: list[MarkdownBlock]) -> None:
    for block in blocks:
        if "<<<<<<< " in block.text:
            for number, line in block.lines():
                if line.startswith("<<<<<<< "):
                    raise FileError(path, number, _CONFLICT)


def _cells(tokens: "list[Token]", index: int) -> Iterator[str]:
    for position in range(index, len(tokens)):
        token = tokens[position]
        if token.type == "tr_close":
            return
        if token.type == "inline":
            yield token.content.replace("\t", " ")
