"""Reads the tasks of a Markdown file."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from bot.formats.document import TOO_DEEP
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
    sorter = _BlockSorter()
    for block in blocks:
        sorter.take(block)
    entries = _without_progress_reports(sorter.entries)
    refuse_too_many(path, len(entries))
    _nest(path, entries)
    written_labels = [entry.label for entry in entries]
    labels = Labels(written_labels, _under_headings(blocks, entries))
    ids = unique_ids(written_labels)
    waits = dependencies(path, entries, ids, labels, sorter.notes)
    order = steps(path, entries, labels, sorter.notes, chained=layout is not Layout.MORPH or not any(waits))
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
class _BlockSorter:
    """Sorts blocks into tasks, their details, and notes about the list as a whole."""

    entries: list[Entry] = field(default_factory=list)
    notes: list[MarkdownBlock] = field(default_factory=list)
    section: int = 0
    open_headings: list[tuple[int, Entry]] = field(default_factory=list)
    """The tasks, written as headings, that the current block is under. Each comes with its level."""
    open_items: list[tuple[int, Entry]] = field(default_factory=list)
    """The tasks, written as list items, that the current block is inside. Each comes with its depth."""

    def take(self, block: MarkdownBlock) -> None:
        if block.kind is BlockKind.HEADING:
            self.section += 1
            self.open_items.clear()
            open_tasks = self.open_headings
        else:
            open_tasks = self.open_items
        # A heading or an item ends the one before it at its own depth. Other blocks continue that one.
        deepest = block.depth - 1 if block.kind in (BlockKind.HEADING, BlockKind.ITEM) else block.depth
        while open_tasks and open_tasks[-1][0] > deepest:
            open_tasks.pop()

        owner = self._innermost_task()
        if entry := _entry(block):
            entry.parent = owner
            entry.section = self.section
            self.entries.append(entry)
            if block.kind is not BlockKind.ROW:
                open_tasks.append((block.depth, entry))
        elif owner and block.is_prose:
            owner.details.append(without_comments(block.text))
        else:
            self.notes.append(block)

    def _innermost_task(self) -> Entry | None:
        open_tasks = self.open_items or self.open_headings
        return open_tasks[-1][1] if open_tasks else None


def _entry(block: MarkdownBlock) -> Entry | None:
    """Returns the task that this block is, if it has a box."""
    if block.is_example:
        return None
    if block.kind is BlockKind.ROW:
        return _row_entry(block)
    if block.kind in (BlockKind.ITEM, BlockKind.HEADING) and (box := LEADING_BOX.match(block.text)):
        return _entry_from(block, status_of(box), block.text[box.end() :])
    return None


def _row_entry(row: MarkdownBlock) -> Entry | None:
    """A table's row is a task if it has exactly one box. Its other cells are read as "first: second · third"."""
    boxes = list(CELL_BOX.finditer(row.text))
    if len(boxes) != 1:
        return None
    box = boxes[0]
    without_box = f"{row.text[: box.start()]}\t{row.text[box.end() :]}"
    cells = [cell for cell in without_box.split("\t") if cell]
    text = cells[0] if cells else ""
    if len(cells) > 1:
        text += ": " + " · ".join(cells[1:])
    return _entry_from(row, status_of(box), text)


def _entry_from(block: MarkdownBlock, status: TaskStatus, text: str) -> Entry:
    """Reads the text after a box. A star after the box or after the id makes the task optional."""
    star_after_box = _STAR.match(text)
    if star_after_box:
        text = text[star_after_box.end() :]
    label, star_after_label, rest = references.split_label(without_comments(text).strip())
    opening = _TAGS.match(rest)
    tags = opening[0] if opening else ""
    first_line, *more_lines = rest.split("\n")
    description = " ".join([_PARALLEL.sub("", tags), first_line[len(tags) :], *more_lines])
    return Entry(
        kind=block.kind,
        line=block.line,
        status=status,
        label=label or block.number,
        description=" ".join(description.split()),
        words=rest,
        optional=bool(star_after_box) or star_after_label,
        parallel=bool(_PARALLEL.search(tags)) or first_line.endswith(("[P]", "(P)")),
        stories=tuple(_STORY.findall(tags)),
    )


def _without_progress_reports(entries: list[Entry]) -> list[Entry]:
    """Where a file has both lists and tables of boxes, the ones without ids of their own only report on the others."""
    rows = [entry for entry in entries if entry.kind is BlockKind.ROW]
    labels_in_lists = {entry.label for entry in entries if entry.kind is not BlockKind.ROW}
    if not labels_in_lists:
        return rows
    only_rows_have_ids = labels_in_lists == {""} and any(row.label for row in rows)
    if only_rows_have_ids and not any(row.parent for row in rows):
        return rows
    kept = []
    for entry in entries:
        has_own_id = entry.label and entry.label not in labels_in_lists
        if entry.kind is not BlockKind.ROW or has_own_id:
            kept.append(entry)
    return kept


def _nest(path: str, entries: Sequence[Entry]) -> None:
    """Sets each task's position, parent and depth. Kiro often leaves `2.1` unindented, so ids nest tasks too."""
    latest_with_label: dict[str, Entry] = {}
    for position, entry in enumerate(entries):
        entry.position = position
        parent_by_id = _parent_by_id(entry.label, latest_with_label)
        if parent_by_id and (not entry.parent or parent_by_id.position > entry.parent.position):
            entry.parent = parent_by_id
        if entry.parent:
            entry.parent.is_leaf = False
            entry.depth = entry.parent.depth + 1
            entry.optional |= entry.parent.optional
        if entry.depth > NESTING:
            raise FileError(path, entry.line, TOO_DEEP)
        latest_with_label[entry.label] = entry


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


def _parent_by_id(label: str, earlier: Mapping[str, Entry]) -> Entry | None:
    """Returns task `2.1` for `2.1.3` or, if there is none, task `2`."""
    while label := label.rpartition(".")[0]:
        if label in earlier:
            return earlier[label]
    return None


def _checklist_start(entries: Sequence[Entry]) -> int:
    """Returns the position at which a closing checklist starts, or the number of tasks if there is none.

    Spec Kit gives every task an id, so boxes in the sections after the last id are a checklist, in any language.
    """
    sections_with_ids = [entry.section for entry in entries if entry.label]
    if sections_with_ids:
        last_section = max(sections_with_ids)
        for entry in entries:
            if entry.section > last_section and not entry.parent:
                return entry.position
    return len(entries)
