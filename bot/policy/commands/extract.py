"""Finds the `/morph` lines of a comment that a reader would see as the writer's own words."""

import re
from functools import lru_cache
from html.parser import HTMLParser

from bot.model.findings import digest_of

_COMMAND = re.compile(r"^([ \t\u00a0]*)/morph(?![\w/.-])", re.IGNORECASE)
_HTML_COMMENT = re.compile(r"<!--.*?(?:-->|$)")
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
    """Each candidate line gets a mark, the comment is rendered, and the marks that end up in plain prose count."""
    lines = re.split(r"\r\n|\r|\n", body.removeprefix("\ufeff")) if "/morph" in body.lower() else []
    candidates = [number for number, line in enumerate(lines) if _COMMAND.match(line)]
    # Nothing can come before a comment's first characters, so the usual one-line command needs no parser.
    if candidates and (candidates != [0] or lines[0][0] != "/"):
        candidates = _visible(lines, mark=f"m{digest_of(body)[:16]}")
    return tuple(" ".join(_HTML_COMMENT.sub(" ", lines[number]).split()) for number in candidates)


def _visible(lines: list[str], mark: str) -> list[int]:
    from markdown_it import MarkdownIt

    marked = "\n".join(_COMMAND.sub(rf"\g<1>{mark}x{number}x", line) for number, line in enumerate(lines))
    prose = _Prose()
    html = MarkdownIt("commonmark").enable("strikethrough").render(marked)
    # A browser skips both `<![` and `<?` up to the next `>`. Python's parser raises on the first.
    prose.feed(html.replace("<![", "<?[") + "<p>")
    return [int(number) for number in re.findall(rf"{mark}x(\d+)x", "".join(prose.text))]
