"""Works out the order of a Markdown file's tasks from what they declare, what its notes say, and where they stand."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, pairwise

from bot.formats.data import read_data
from bot.model.errors import FileError
from bot.model.limits import TASKS
from bot.model.regex import regex
from bot.model.specs.features import TaskStatus
from bot.specs.markdown import BlockKind, MarkdownBlock
from bot.specs.references import ASIDE, TASK_LIST, declared_dependencies, spans_in, unadorned
from bot.specs.tasks.ids import Labels

_Spans = list[tuple[str, str]]
"""The first and last id of each range in a list of tasks."""

_MOST_DEPENDENCIES = 50 * TASKS
_FORWARD = r"→|-+>|before|blocks?|must (?:complete|finish|be done|be completed?) before"
_BACKWARD = r"depends? on|requires?|after|(?:is |are )?blocked by"
_LINK = regex(rf" ?(?:({_FORWARD})|{_BACKWARD}) ?")
_STATEMENT = regex(rf"{TASK_LIST}(?:(?: ?(?:{_FORWARD}|{_BACKWARD}) ?){TASK_LIST})++")
_MAY_LINK = regex(r"→|->|before|block|depend|require|after")
_MAY_DECLARE = regex(r"dep|block|prereq|after|requires|needs|依")
_CLAUSE = regex(r"[;:]|\.(?!\w)")


@dataclass(slots=True, eq=False)
class Entry:
    """A task while its file is being read."""

    kind: BlockKind
    line: int
    status: TaskStatus
    label: str
    description: str
    words: str
    """Everything after the id as it was written, with tags and line breaks."""
    optional: bool
    parallel: bool
    stories: tuple[str, ...]
    details: list[str] = field(default_factory=list)
    parent: "Entry | None" = None
    section: int = 0
    """How many headings come before it."""
    position: int = 0
    depth: int = 0
    is_leaf: bool = True

    @property
    def text(self) -> str:
        return "\n".join([self.words, *self.details])

    def is_inside(self, other: "Entry") -> bool:
        parent = self.parent
        while parent and parent is not other:
            parent = parent.parent
        return parent is other


@dataclass(frozen=True, slots=True)
class _Wait:
    """The file says that a task waits for the tasks from `first` to `last`."""

    entry: Entry
    first: str
    last: str
    is_declared: bool
    """It is said of this task alone, so a mistake in it is worth reporting."""


def dependencies(
    path: str, entries: Sequence[Entry], ids: Sequence[str], labels: Labels, notes: Sequence[MarkdownBlock]
) -> list[tuple[str, ...]]:
    """Returns for each task the ids that it waits for. An id that no task has is kept, to be reported."""
    awaited: list[list[str]] = [[] for _ in entries]
    count = 0
    for wait in chain(_waits_in_tasks(entries), _waits_in_notes(entries, labels, notes)):
        span = labels.span(wait.first, wait.last)
        count += 1 + len(span)
        if count > _MOST_DEPENDENCIES:
            problem = f"There are more than {_MOST_DEPENDENCIES:,} dependencies. Split the feature."
            raise FileError(path, wait.entry.line, problem)
        own = wait.entry.position
        names_its_own_heading = labels.position(wait.first) is None and own in span
        if names_its_own_heading:
            continue
        awaited[own] += [ids[position] for position in span if _can_wait_for(entries[position], wait)]
        if wait.is_declared and not span and labels.resembles(wait.first):
            awaited[own].append(wait.first)
    return [tuple(dict.fromkeys(awaited_ids)) for awaited_ids in awaited]


def _can_wait_for(other: Entry, wait: _Wait) -> bool:
    if other is wait.entry:
        # "T005 depends on T001-T010" means the others. "T005 depends on T005" is a cycle, to be reported.
        return wait.is_declared and wait.first == wait.last
    return not wait.entry.is_inside(other) and not other.is_inside(wait.entry)


def _waits_in_tasks(entries: Sequence[Entry]) -> Iterator[_Wait]:
    for entry in entries:
        if _MAY_DECLARE.search(entry.text.lower()):
            for first, last in declared_dependencies(entry.text):
                yield _Wait(entry, first, last, is_declared=True)


def _waits_in_notes(entries: Sequence[Entry], labels: Labels, notes: Sequence[MarkdownBlock]) -> Iterator[_Wait]:
    for waiting, awaited in _statements(notes):
        for first, last in waiting:
            is_about_one_task = first == last and len(waiting) == 1
            for position in labels.span(first, last):
                entry = entries[position]
                # Notes go stale as tasks are dropped; once the task is done, nobody is misled.
                is_declared = is_about_one_task and entry.status is not TaskStatus.DONE
                for span in awaited:
                    yield _Wait(entry, *span, is_declared)


def _statements(notes: Sequence[MarkdownBlock]) -> Iterator[tuple[_Spans, _Spans]]:
    """Yields the tasks that wait and those that they wait for, from clauses such as `T013 blocks T015`."""
    for clause in _clauses(notes):
        if not _STATEMENT.fullmatch(clause):
            continue  # Looser prose is left alone.
        # Lists of tasks alternate with the words that link them. A word that points backward splits as None.
        parts = _LINK.split(clause)
        task_lists = map(spans_in, parts[::2])
        for (left, right), points_forward in zip(pairwise(task_lists), parts[1::2], strict=True):
            yield (right, left) if points_forward else (left, right)


def _clauses(notes: Sequence[MarkdownBlock]) -> Iterator[str]:
    for block in notes:
        if block.kind in (BlockKind.ITEM, BlockKind.PARAGRAPH) and _MAY_LINK.search(block.text):
            for line in ASIDE.sub("", unadorned(block.text)).split("\n"):
                yield from map(str.strip, _CLAUSE.split(line))


def steps(
    path: str, entries: Sequence[Entry], labels: Labels, notes: Sequence[MarkdownBlock], *, chained: bool
) -> Sequence[int | None]:
    """Returns each task's step: by Kiro's waves, or else in the file's order, where parallel neighbours share one.

    Unless the tasks are `chained`, the file's order counts only if some task is marked as parallel.
    """
    if waves := _waves(path, labels, notes):
        return _steps_by_wave(entries, waves)
    if not chained and not any(entry.parallel for entry in entries):
        return [None] * len(entries)
    return _steps_by_position(entries)


def _steps_by_position(entries: Sequence[Entry]) -> list[int | None]:
    order: list[int | None] = []
    step = 0
    previous = None
    for entry in entries:
        if not entry.is_leaf:
            order.append(None)
            continue
        if previous is None or not _run_side_by_side(previous, entry):
            step += 1
        order.append(step)
        previous = entry
    return order


def _run_side_by_side(first: Entry, second: Entry) -> bool:
    return first.parallel and second.parallel and first.section == second.section and first.parent is second.parent


def _waves(path: str, labels: Labels, notes: Sequence[MarkdownBlock]) -> dict[int, int]:
    """Returns the wave of each task that is in one, by the task's position."""
    wave_of: dict[int, int] = {}
    for number, wave in enumerate(_written_waves(path, notes)):
        members = wave.get("tasks") if isinstance(wave, dict) else wave
        if not isinstance(members, list):
            continue
        for member in members:
            position = labels.position(str(member)) if isinstance(member, str | int | float) else None
            if position is not None:
                wave_of.setdefault(position, number)
    return wave_of


def _written_waves(path: str, notes: Sequence[MarkdownBlock]) -> list[object]:
    """Returns the list under `waves` in the JSON that Kiro writes into a code fence."""
    fences = [block for block in notes if block.kind is BlockKind.FENCE and '"waves"' in block.text]
    if not fences:
        return []
    try:
        graph = read_data(f"{path}.json", fences[0].text.encode()).value
    except FileError:
        # It may be a sketch with comments or ellipses. The file's own order is always a safe one.
        return []
    waves = graph.get("waves") if isinstance(graph, dict) else None
    return waves if isinstance(waves, list) else []


def _steps_by_wave(entries: Sequence[Entry], waves: dict[int, int]) -> list[int | None]:
    """A sub-task is in its parent's wave. A task in no wave, such as a checkpoint, runs alone after all above it."""
    wave_of = dict(waves)
    sort_keys: dict[int, tuple[int, int]] = {}
    latest_wave = -1
    for entry in entries:
        if entry.parent and entry.parent.position in wave_of:
            wave_of.setdefault(entry.position, wave_of[entry.parent.position])
        if entry.position in wave_of:
            latest_wave = max(latest_wave, wave_of[entry.position])
            sort_key = (wave_of[entry.position], 0)
        else:
            sort_key = (latest_wave, entry.position + 1)
        if entry.is_leaf:
            sort_keys[entry.position] = sort_key
    step_of = {sort_key: step for step, sort_key in enumerate(sorted(set(sort_keys.values())), 1)}
    return [step_of[sort_keys[entry.position]] if entry.is_leaf else None for entry in entries]
