"""Divides a spec into its requirements. What belongs to none is kept as sections, so no word changes unseen."""

# ruff: noqa: RUF001 - documents use full-width punctuation and long dashes.

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import pairwise

from bot.model.errors import FileError
from bot.model.files import Blob
from bot.model.regex import regex
from bot.model.specs.features import DocumentRole, Layout
from bot.model.specs.requirements import Requirement, unwrapped
from bot.specs.folder import Folder, content_of
from bot.specs.markdown import CODE_SPAN, BlockKind, MarkdownBlock, blocks_of, without_comments
from bot.specs.openspec.archive import delta_files
from bot.specs.references import REQUIREMENT_ID, unadorned
from bot.specs.requirements.outline import SpecOutline, unnumbered
from bot.specs.tasks.boxes import LEADING_BOX

_OTHER_ID = r"(?!UTF|SHA|ISO|RFC|AES|CVE|GPT)[A-Z][A-Z0-9]{1,11}(?:-[A-Z]{1,8})?-\d{1,4}[a-z]?(?![\w-]|\.\d)"
_TITLED_ID = regex(rf"{REQUIREMENT_ID.pattern}|{_OTHER_ID}", re.ASCII)
_PLAIN_ID = regex(rf"{REQUIREMENT_ID.pattern}(?=\s*+[:：(（—–\t]|\s-|\.\s|$)|{_OTHER_ID}(?=[:：])", re.ASCII)
_STORY = regex(r"(?i:user story|historia de usuario|história de usuário|用户故事|ユーザーストーリー) ?(\d{1,3})(?!\d)")
_NAMED = regex(r"Requirement:\s*+(.+)", re.IGNORECASE)
_SCENARIO = regex(r"Scenario:\s*+(.+)", re.IGNORECASE)
_NUMBERED_HEADING = regex(r"(?P<word>[^\W\d]{2,20}) ?(?P<number>\d{1,3})(?![\w-]|\.\d)")
_DOTTED_NUMBER = regex(r"\d{1,3}\.\d{1,3}(?=\.? )")
_CODE_OR_STRUCK = regex(
    rf"{CODE_SPAN.pattern}|~~(?P<double>[^~]++(?:~[^~]++)*+)~~|(?<![\w~])~(?P<single>[^\s~][^~]*+)(?<!\s)~(?![\w~])"
)
_SEPARATORS = " \t:：.-–—"
_TOP = "Top of the document"


def requirements_of(folder: Folder, home: str | None = None) -> list[Requirement]:
    """Returns the requirements and sections of a feature's specs. `home` stands in for the folder's, in their keys."""
    home = home or folder.place.home
    layout = folder.place.layout
    if layout is Layout.OPENSPEC:
        specs = [(delta.blob, f"{home}/specs/{delta.capability}") for delta in delta_files(folder)]
    else:
        specs = [(blob, home) for role, blob in folder.documents if role is DocumentRole.SPEC]
    by_key: dict[str, Requirement] = {}
    for blob, owner in specs:
        with suppress(FileError):  # The validator reports it.
            for requirement in _read(blob.path, owner, layout, folder.blocks(blob)):
                by_key.setdefault(requirement.key, requirement)
    return list(by_key.values())


def standing_requirements(blob: Blob | None, layout: Layout) -> list[Requirement]:
    """Returns the requirements and sections of a standing document, or none if it is missing or unreadable."""
    if blob is None:
        return []
    try:
        return _read(blob.path, blob.path, layout, blocks_of(blob.path, content_of(blob)))
    except FileError:
        return []


def has_same_blocks(old: Blob, new: Blob) -> bool:
    """Returns whether two versions of a document differ only in their order, numbering and wrapping."""
    try:
        return _counted_blocks(old) == _counted_blocks(new)
    except FileError:
        return False


def _counted_blocks(blob: Blob) -> Counter[tuple[BlockKind, str]]:
    counts = Counter[tuple[BlockKind, str]]()
    for block in blocks_of(blob.path, content_of(blob)):
        text = unwrapped(" ".join(block.text.split())) if block.is_prose else block.text
        counts[block.kind, unnumbered(text) if block.kind is BlockKind.HEADING else text] += 1
    return counts


def is_story_or_outcome(requirement: Requirement) -> bool:
    """Returns whether it is a user story, a success criterion or the like, which tasks need not cite."""
    if requirement.id[0].isdigit() or REQUIREMENT_ID.fullmatch(requirement.id):
        return False
    return re.fullmatch(rf"US\d+|{_OTHER_ID}", requirement.id) is not None


@dataclass(slots=True)
class _Part:
    """A requirement or section while its document is being read."""

    id: str
    block: MarkdownBlock
    words: list[str]
    headings: tuple[str, ...]
    parent: str = ""
    is_section: bool = False
    criteria: int = 0
    scenarios: list[str] = field(default_factory=list)


def _read(path: str, owner: str, layout: Layout, blocks: Sequence[MarkdownBlock]) -> list[Requirement]:
    heading_word = "" if layout is Layout.SPECKIT else _heading_word(blocks)
    reader = _SpecReader(layout, heading_word, numbers_paragraphs=path.endswith("/bugfix.md"))
    for block in blocks:
        for piece in _one_id_each(block):
            reader.take(piece)
    requirements = []
    for part in reader.parts.values():
        text = unicodedata.normalize("NFC", " ".join(" ".join(part.words).split()))
        if text or not part.is_section:
            line, scenarios = part.block.line, tuple(part.scenarios)
            requirements.append(
                Requirement(part.id, text, path, line, owner, part.parent, part.is_section, scenarios, part.headings)
            )
    return requirements


class _SpecReader:
    """Gives each block to the innermost requirement that it stands in, or else to its section."""

    def __init__(self, layout: Layout, heading_word: str, *, numbers_paragraphs: bool) -> None:
        self._layout = layout
        self._heading_word = heading_word
        self._numbers_paragraphs = numbers_paragraphs
        self.parts: dict[str, _Part] = {}
        self._titles = Counter[str]()
        self._outline = SpecOutline()
        self._under_headings = [self._section(_TOP, MarkdownBlock(BlockKind.HEADING, 1, ""))]
        """The parts whose headings the current block is under, the innermost last."""
        self._item: _Part | None = None
        """The requirement whose list item or paragraph the current block continues."""

    def take(self, block: MarkdownBlock) -> None:
        if block.kind is BlockKind.COMMENT:
            # Whatever follows a comment on its last line is visible.
            block = replace(block, kind=BlockKind.PARAGRAPH, text=without_comments(block.text).strip())
            if not block.text:
                return
        text = _words_of(block)
        self._outline.move_to(block)
        if block.kind is BlockKind.HEADING:
            self._take_heading(block, text)
            return
        if self._item and not _continues(self._item.block, block):
            self._item = None
        around = self._under_headings[-1]
        if defined := self._defined(block, text):
            self._item = self._add(*defined, block)
        elif not self._item and (criterion := self._criterion(around, block, text)):
            self._item = self._add(*criterion, block, parent=around.id)
        elif self._item:
            self._item.words.append(text)
        else:
            around.words.append(text)
            self._outline.add(block, text)

    def _take_heading(self, block: MarkdownBlock, text: str) -> None:
        self._item = None
        headings = self._under_headings
        while headings and (headings[-1].is_section or headings[-1].block.depth >= block.depth):
            headings.pop()
        if defined := self._defined(block, text):
            headings.append(self._add(*defined, block))
            self._outline.add(block, headings[-1].id)
            return
        self._outline.add(block, text)
        if headings:
            headings[-1].words.append(text)
            if scenario := _SCENARIO.fullmatch(text):
                headings[-1].scenarios.append(scenario[1])
        else:
            headings.append(self._section(text, block))

    def _defined(self, block: MarkdownBlock, text: str) -> tuple[str, str] | None:
        """Returns the id that this block defines, and its other words. Only an id's first use defines it."""
        id, rest = self._split_id(block, text)
        if not id or id in self.parts:
            return None
        return id, rest.lstrip(_SEPARATORS)

    def _split_id(self, block: MarkdownBlock, text: str) -> tuple[str, str]:
        """Returns the id that opens a block, or an empty string, and the rest of its text."""
        is_heading = block.kind is BlockKind.HEADING
        if self._layout is Layout.OPENSPEC:
            if is_heading and block.depth == 3 and (named := _NAMED.fullmatch(block.text)):
                return named[1], ""
            return "", text
        if block.is_prose and (opening := _id_opening(block, text)):
            return opening[0], text[opening.end() :]
        if self._numbers_paragraphs and (dotted := _DOTTED_NUMBER.match(text)):
            return dotted[0], text[dotted.end() :]
        if not is_heading:
            return "", text
        if story := _STORY.match(text):
            return f"US{story[1]}", text[story.end() :]
        numbered = _NUMBERED_HEADING.match(text)
        if numbered and numbered["word"].lower() == self._heading_word:
            return numbered["number"], text[numbered.end() :]
        return "", text

    def _criterion(self, around: _Part, block: MarkdownBlock, text: str) -> tuple[str, str] | None:
        """Returns the id and text of an acceptance criterion. Kiro's `2.3` is the third item under requirement 2."""
        if around.is_section or self._layout is Layout.OPENSPEC or around.id.startswith("US"):
            return None
        if block.number and block.depth == 1:
            around.criteria = max(around.criteria + 1, int(block.number))
            id = f"{around.id}.{around.criteria}"
        elif (dotted := _DOTTED_NUMBER.match(text)) and dotted[0].startswith(f"{around.id}."):
            id, text = dotted[0], text[dotted.end() :].lstrip(_SEPARATORS)
        else:
            return None
        return None if id in self.parts else (id, text)

    def _add(self, id: str, text: str, block: MarkdownBlock, parent: str = "") -> _Part:
        self.parts[id] = _Part(id, block, [text], self._outline.above(block, parent), parent)
        return self.parts[id]

    def _section(self, title: str, block: MarkdownBlock) -> _Part:
        """Starts a section. The `§` in its id keeps it apart from any requirement."""
        self._titles[title] += 1
        id = f"§ {title}" if self._titles[title] == 1 else f"§ {title} ({self._titles[title]})"
        self.parts[id] = _Part(id, block, [], self._outline.headings, is_section=True)
        return self.parts[id]


def _words_of(block: MarkdownBlock) -> str:
    """Returns a block's words without emphasis. What is fenced or struck out says so, since it no longer binds."""
    if block.kind is BlockKind.FENCE:
        return f"[code: {block.text.strip()}]"
    text = _without_box(without_comments(block.text))
    if "~" in text:
        text = _CODE_OR_STRUCK.sub(_said_to_be_struck, text)
    return unadorned(text).strip()


def _said_to_be_struck(match: re.Match[str]) -> str:
    struck = match["double"] or match["single"]
    return f"[struck out: {struck}]" if struck else match[0]


def _without_box(text: str) -> str:
    box = LEADING_BOX.match(text)
    return text[box.end() :].lstrip() if box else text


def _id_opening(block: MarkdownBlock, text: str) -> re.Match[str] | None:
    is_titled = block.kind is BlockKind.HEADING or _without_box(block.text).startswith("**")
    return _TITLED_ID.match(text) if is_titled else _PLAIN_ID.match(text)


def _continues(opening: MarkdownBlock, block: MarkdownBlock) -> bool:
    """Returns whether a block is a sub-item or a further paragraph of the requirement that starts with `opening`."""
    if opening.kind is BlockKind.ROW:
        return False
    is_further_paragraph = (
        opening.kind is BlockKind.ITEM and block.kind is not BlockKind.ITEM and block.depth == opening.depth
    )
    return block.depth > opening.depth or is_further_paragraph


def _one_id_each(block: MarkdownBlock) -> Iterator[MarkdownBlock]:
    """Splits a paragraph in which each line starts with an id of its own."""
    if block.kind is not BlockKind.PARAGRAPH or "\n" not in block.text:
        yield block
        return
    lines = block.text.split("\n")
    openings = (unadorned(line[:40]).lstrip() for line in lines)
    starts = [index for index, text in enumerate(openings) if _PLAIN_ID.match(text) or _DOTTED_NUMBER.match(text)]
    bounds = sorted({0, *starts, len(lines)})
    for start, end in pairwise(bounds):
        yield replace(block, line=block.line + start, text="\n".join(lines[start:end]))


def _heading_word(blocks: Sequence[MarkdownBlock]) -> str:
    """Returns the word that this document uses for "Requirement" in Kiro's `### Requirement 2`.

    If it is not English, it is the word of the first numbered heading that has a numbered list under it.
    """
    first_with_list = ""
    current_word = ""
    current_level = 0
    for block in blocks:
        is_subheading = current_word and block.depth > current_level
        if block.kind is BlockKind.HEADING and not is_subheading:
            numbered = _NUMBERED_HEADING.match(unadorned(block.text))
            current_word = numbered["word"].lower() if numbered else ""
            current_level = block.depth
            if current_word == "requirement":
                return current_word
        elif block.number and block.depth == 1 and not first_with_list:
            first_with_list = current_word
    return first_with_list
