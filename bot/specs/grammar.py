"""Sets up markdown-it to read the blocks of a document that anyone can send, within limits of depth and size.

Two of Markdown's rules are left out, because writers do not mean them: indented text is not code, and HTML other than
a comment does not hide a list.
"""

import string

from markdown_it import MarkdownIt
from markdown_it.parser_block import RuleFuncBlockType
from markdown_it.rules_block import StateBlock, blockquote, fence, heading, hr, html_block, list_block
from markdown_it.token import Token

from bot.formats.document import TOO_DEEP
from bot.model.errors import FileError
from bot.model.limits import NESTING

_LEVELS = 2 * NESTING
"""The parser counts a list and its item as a level each."""
_MOST_TOKENS = 500_000
"""No real document comes near this. A small file can reach it, because the parser pads each row of a wide table."""
_TOO_MANY = "There are too many list items and table cells up to here. Split the document."


def tokens_of(path: str, text: str) -> list[Token]:
    return _PARSER.parse(text, {"path": path})


def _start_of(state: StateBlock, line: int) -> int:
    return state.bMarks[line] + state.tShift[line]


def _comment(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    return state.src.startswith("<!--", _start_of(state, start)) and html_block(state, start, end, silent)


def _quote(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Reads a quote up to its last `>` line.

    markdown-it's own rule looks on to the next blank line for each quote, which takes quadratic time.
    """
    stop = start + 1
    while not silent and stop < end and state.src.startswith(">", _start_of(state, stop)):
        stop += 1
    return blockquote(state, start, stop, silent)


_OPENED_BY: dict[str, tuple[RuleFuncBlockType, ...]] = {
    **dict.fromkeys("`~", (fence,)),
    **dict.fromkeys("-*", (hr, list_block)),
    **dict.fromkeys("+" + string.digits, (list_block,)),
    "_": (hr,),
    ">": (_quote,),
    "<": (_comment,),
    "#": (heading,),
}


def _marked_block(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """Tries only the rules that the line's first character can open, which is much quicker than trying each."""
    if state.level > _LEVELS:
        raise FileError(state.env["path"], start + 1, TOO_DEEP)
    if len(state.tokens) > _MOST_TOKENS:
        raise FileError(state.env["path"], start + 1, _TOO_MANY)
    position = _start_of(state, start)
    for rule in _OPENED_BY.get(state.src[position : position + 1], ()):  # noqa: SIM110 - a generator is slower.
        if rule(state, start, end, silent):
            return True
    return False


_PARSER = MarkdownIt("zero", {"html": True, "maxNesting": _LEVELS + 3}).enable("table").disable(["inline", "text_join"])
_PARSER.block.ruler.after("table", "marked", _marked_block, {"alt": ["paragraph", "blockquote"]})
