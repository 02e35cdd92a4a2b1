"""Finds the `/morph` lines of a comment that a reader would see as the writer's own words."""

import re
from functools import lru_cache
from html.parser import HTMLParser

from bot.model.findings import digest_of
from bot.model.regex import regex
from bot.policy.commands.arguments import CONDITION

_COMMAND = regex(r"^([ \t\u00a0]*)/morph(?![\w/.-])", re.IGNORECASE)
_GO_AHEAD = regex(r"\s*/morph:?\s+(?:approve|merge|unhold|resume)\b", re.IGNORECASE)
_HTML_COMMENT = regex(r"<!--.*?(?:-->|$)")
_NOT_PROSE = frozenset(
    {"a", "blockquote", "code", "del", "details", "kbd", "pre", "q", "s", "samp", "script", "strike", "style", "tt"}
)


class _Prose(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.open = dict.fromkeys(_NOT_PROSE, 0)
        self.text: list[str] = []

    def handle_starttag(self, tag: str, attrs: object) -> None:
        if tag in self.open:
            self.open[tag] += 1

    def handle_endtag(self, tag: str) -> None:
        if self.open.get(tag):
            self.open[tag] -= 1

    def handle_data(self, data: str) -> None:
        if not any(self.open.values()):
            self.text.append(data)


@lru_cache(maxsize=8192)
def command_lines(body: str) -> tuple[str, ...]:
    """Returns the comment's commands, each with HTML comments removed and its spaces tidied."""
    if "/morph" not in body.lower():
        return ()
    lines = re.split(r"\r\n|\r|\n", body.removeprefix("\ufeff"))
    numbers = [number for number, line in enumerate(lines) if _COMMAND.match(line)]
    # Nothing can come before a comment's first characters, so the usual one-line command needs no parser.
    only_at_the_start = numbers == [0] and lines[0].startswith("/")
    if numbers and not only_at_the_start:
        numbers = _visible_line_numbers(lines, mark=f"m{digest_of(body)[:16]}")
    lines_below = [*lines[1:], ""]
    commands = [_with_condition(lines[number], lines_below[number]) for number in numbers]
    return tuple(" ".join(_HTML_COMMENT.sub(" ", command).split()) for command in commands)


def _with_condition(line: str, next_line: str) -> str:
    """Joins a go-ahead with a condition that runs on below it, so that it is refused as it would be on one line."""
    # In lower case, a line goes on with the sentence above it. With a capital it starts one of its own.
    if _GO_AHEAD.match(line) and CONDITION.match(next_line):
        return f"{line} {next_line}"
    return line


def _visible_line_numbers(lines: list[str], mark: str) -> list[int]:
    """Marks each `/morph` line, renders the comment, and returns the lines whose marks end up in plain prose."""
    from markdown_it import MarkdownIt

    marked = "\n".join(_COMMAND.sub(rf"\g<1>{mark}x{number}x", line) for number, line in enumerate(lines))
    prose = _Prose()
    html = MarkdownIt("commonmark").enable("strikethrough").render(marked)
    # A browser skips both `<![` and `<?` up to the next `>`. Python's parser raises on the first.
    prose.feed(html.replace("<![", "<?[") + "<p>")
    return [int(number) for number in re.findall(rf"{mark}x(\d+)x", "".join(prose.text))]
