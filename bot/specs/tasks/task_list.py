"""Reads the tasks of a Markdown file."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from bot.formats.data import TOO_DEEP
from bot.model.errors import FileError
from bot.model.limits import NESTING
from bot.model.regex import regex
from bot.model.specs.features import Layout, Task, TaskStatus
from bot.specs import references
from bot.specs.markdown import BlockKind, MarkdownBlock, without_comments
from bot.specs.tasks.boxes import CELL_BOX, LEADING_BOX, status_of
from bot.specs.tasks.ids import Labels, refuse_too_many, unique_ids
from bot.specs.tasks.ordering import Entry, dependencies, steps

_TAGS = regex(r"(?:\[[^\[\]\n]{1,40}\](?!\() ?|\(P\)\.? ?)*+")
_PARALLEL = regex(r"\[P\]|\(P\)\.?")
_STORY = regex(r"US-?\w+")
_STAR = regex(r"\\?\*(?=\s)")


def read_task_list(path: str, blocks: Sequence[MarkdownBlock], layout: Layout) -> tuple[Task, ...]:
    scan = _Scan()
    for block in blocks:
        scan.take(block)
    entries = _either_form(scan.entries)
    refuse_too_many(path, len(entries))
    _nest(path, entries)
    labels = Labels([entry.label for entry in entries], _under_headings(blocks, entries))
    ids = unique_ids([entry.label for entry in entries])
    waits = dependencies(path, entries, ids, labels, scan.notes)
    order = steps(path, entries, labels, scan.notes, chained=layout is not Layout.MORPH or not any(waits))
    checklist = _checklist_start(entries) if layout is Layout.SPECKIT else len(entries)
    return tuple(
        Task(
            id=ids[entry.position],
            description=entry.description,
            status=entry.status,
            line=entry.line,
            depends_on=waits[entry.position],
            files=references.named_files(entry.text),
            label=entry.label,
            details="\n".join(entry.details),
            parent=ids[entry.parent.position] if entry.parent else None,
            optional=entry.optional,
            parallel=entry.parallel,
            checklist=entry.position >= checklist,
            step=order[entry.position],
            stories=entry.stories,
            requirements=references.cited_requirements(entry.text),
        )
        for entry in entries
    )


@dataclass
class _Scan:
    """Sorts blocks into tasks, their details, and notes about the list as a whole."""

    entries: list[Entry] = field(default_factory=list)
    notes: list[MarkdownBlock] = field(default_factory=list)
    section: int = 0
    headings: list[tuple[int, Entry]] = field(default_factory=list)
    items: list[tuple[int, Entry]] = field(default_factory=list)
    """With `headings`, the tasks that the current block is inside, and their depths."""

    def take(self, block: MarkdownBlock) -> None:
        if block.kind is BlockKind.HEADING:
            self.section += 1
            self.items.clear()
        around = self.headings if block.kind is BlockKind.HEADING else self.items
        # A heading or an item ends the one before it at its own depth. Other blocks continue that one.
        deepest = block.depth - 1 if block.kind in (BlockKind.HEADING, BlockKind.ITEM) else block.depth
        while around and around[-1][0] > deepest:
            around.pop()
        inside = self.items or self.headings
        owner = inside[-1][1] if inside else None
        if entry := _entry(block):
            entry.parent, entry.section = owner, self.section
            self.entries.append(entry)
            if block.kind is not BlockKind.ROW:
                around.append((block.depth, entry))
        elif owner and block.is_prose:
            owner.details.append(without_comments(block.text))
        else:
            self.notes.append(block)


def _entry(block: MarkdownBlock) -> Entry | None:
    if block.kind is BlockKind.ROW:
        boxes = list(CELL_BOX.finditer(block.text))
        if len(boxes) != 1:
            return None
        cells = f"{block.text[: boxes[0].start()]}\t{block.text[boxes[0].end() :]}".split("\t")
        first, *others = [cell for cell in cells if cell] or [""]
        return _described(block, status_of(boxes[0]), f"{first}{': ' if others else ''}{' · '.join(others)}")
    box = LEADING_BOX.match(block.text) if block.kind in (BlockKind.ITEM, BlockKind.HEADING) else None
    return _described(block, status_of(box), block.text[box.end() :]) if box else None


def _described(block: MarkdownBlock, status: TaskStatus, text: str) -> Entry:
    star = _STAR.match(text)
    label, starred, rest = references.split_label(without_comments(text[star.end() if star else 0 :]).strip())
    opening = _TAGS.match(rest)
    tags = opening[0] if opening else ""
    first_line, *more = rest.split("\n")
    return Entry(
        kind=block.kind,
        line=block.line,
        status=status,
        label=label or block.number,
        description=" ".join(" ".join([_PARALLEL.sub("", tags), first_line[len(tags) :], *more]).split()),
        words=rest,
        optional=bool(star) or starred,
        parallel=bool(_PARALLEL.search(tags)) or first_line.endswith(("[P]", "(P)")),
        stories=tuple(_STORY.findall(tags)),
    )


def _either_form(entries: list[Entry]) -> list[Entry]:
    """Where a file has both lists and tables of boxes, the ones without ids of their own only report on the others."""
    listed = {entry.label for entry in entries if entry.kind is not BlockKind.ROW}
    rows = [entry for entry in entries if entry.kind is BlockKind.ROW]
    if not listed or (listed == {""} and any(row.label for row in rows) and not any(row.parent for row in rows)):
        return rows
    return [
        entry for entry in entries if entry.kind is not BlockKind.ROW or (entry.label and entry.label not in listed)
    ]


def _nest(path: str, entries: Sequence[Entry]) -> None:
    """Kiro often leaves `2.1` unindented below `2`, so ids nest tasks as indentation does."""
    latest: dict[str, Entry] = {}
    for position, entry in enumerate(entries):
        entry.position = position
        by_id = next((latest[prefix] for prefix in _prefixes(entry.label) if prefix in latest), None)
        if by_id and (not entry.parent or by_id.position > entry.parent.position):
            entry.parent = by_id
        if entry.parent:
            entry.parent.is_leaf, entry.depth = False, entry.parent.depth + 1
            entry.optional |= entry.parent.optional
        if entry.depth > NESTING:
            raise FileError(path, entry.line, TOO_DEEP)
        latest[entry.label] = entry


def _under_headings(blocks: Sequence[MarkdownBlock], entries: Sequence[Entry]) -> dict[str, range]:
    """Returns the positions of the tasks under each heading that has an id."""
    lines = [entry.line for entry in entries]
    positions: dict[str, range] = {}
    ends = [len(entries)] * 7  # For each level of heading, where the next one that closes it starts.
    for block in reversed(blocks):
        if block.kind is BlockKind.HEADING:
            start = bisect_left(lines, block.line)
            if label := references.split_label(block.text)[0]:
                positions[label] = range(start, ends[block.depth])
            ends[block.depth :] = [start] * (len(ends) - block.depth)
    return positions


def _prefixes(label: str) -> Iterator[str]:
    while label := label.rpartition(".")[0]:
        yield label


def _checklist_start(entries: Sequence[Entry]) -> int:
    """Spec Kit gives every task an id, so boxes in the sections after the last id are a checklist, in any language."""
    last = max((entry.section for entry in entries if entry.label), default=None)
    after = (entry for entry in entries if last is not None and entry.section > last and not entry.parent)
    return next((entry.position for entry in after), len(entries))
