"""The order of a Markdown file's tasks: what they declare, what its notes say, and what its form implies."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from bot.formats.data import read_data
from bot.model.errors import FileError
from bot.model.limits import TASKS
from bot.model.regex import regex
from bot.model.specs.features import TaskStatus
from bot.specs.markdown import BlockKind, MarkdownBlock
from bot.specs.references import ASIDE, TASK_LIST, declared_dependencies, spans_in, unadorned
from bot.specs.tasks.ids import Labels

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
    optional: bool
    parallel: bool
    stories: tuple[str, ...]
    details: list[str] = field(default_factory=list)
    parent: "Entry | None" = None
    section: int = 0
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


def dependencies(
    path: str, entries: Sequence[Entry], ids: Sequence[str], labels: Labels, notes: Sequence[MarkdownBlock]
) -> list[tuple[str, ...]]:
    """Returns for each task the ids that it waits for. An id that no task has is kept, to be reported."""
    waits: list[dict[str, None]] = [{} for _ in entries]
    count = 0
    for entry, (first, last), is_declared in _claims(entries, labels, notes):
        span = labels.span(first, last)
        count += 1 + len(span)
        if count > _MOST_DEPENDENCIES:
            raise FileError(
                path, entry.line, f"There are more than {_MOST_DEPENDENCIES:,} dependencies. Split the feature."
            )
        # "T005 depends on T001-T010" means the others; a part waits neither for its whole nor the whole for a part.
        is_heading = labels.position(first) is None
        if is_heading and entry.position in span:
            continue
        is_self = is_declared and first == last
        for other in (entries[position] for position in span):
            if (other is not entry or is_self) and not entry.is_inside(other) and not other.is_inside(entry):
                waits[entry.position][ids[other.position]] = None
        if is_declared and not span and labels.resembles(first):
            waits[entry.position][first] = None
    return [tuple(awaited) for awaited in waits]


def _claims(
    entries: Sequence[Entry], labels: Labels, notes: Sequence[MarkdownBlock]
) -> Iterator[tuple[Entry, tuple[str, str], bool]]:
    """Yields a task, a span of tasks that it waits for, and whether that is said of this task alone."""
    for entry in entries:
        if _MAY_DECLARE.search(entry.text.lower()):
            yield from ((entry, span, True) for span in declared_dependencies(entry.text))
    for waiting, awaited in _statements(notes):
        for first, last in waiting:
            for entry in (entries[position] for position in labels.span(first, last)):
                # Notes go stale as tasks are dropped; once the task is done, nobody is misled.
                is_declared = first == last and entry.status is not TaskStatus.DONE and len(waiting) == 1
                yield from ((entry, span, is_declared) for span in awaited)


def _statements(notes: Sequence[MarkdownBlock]) -> Iterator[tuple[list[tuple[str, str]], list[tuple[str, str]]]]:
    """Reads clauses of nothing but ids and an order, such as `T013 blocks T015`. Looser prose is left alone."""
    for block in notes:
        if block.kind not in (BlockKind.ITEM, BlockKind.PARAGRAPH) or not _MAY_LINK.search(block.text):
            continue
        for line in ASIDE.sub("", unadorned(block.text)).split("\n"):
            for clause in filter(_STATEMENT.fullmatch, map(str.strip, _CLAUSE.split(line))):
                parts = _LINK.split(clause)
                for (left, right), forward in zip(pairwise(map(spans_in, parts[::2])), parts[1::2], strict=True):
                    yield (right, left) if forward else (left, right)


def steps(
    path: str, entries: Sequence[Entry], labels: Labels, notes: Sequence[MarkdownBlock], *, chained: bool
) -> Sequence[int | None]:
    """Returns each task's step: by Kiro's waves, or else in the file's order, where parallel neighbours share one."""
    if waves := _waves(path, labels, notes):
        return _steps_by_wave(entries, waves)
    if not chained and not any(entry.parallel for entry in entries):
        return [None] * len(entries)
    order: list[int | None] = []
    step, previous = 0, None
    for entry in entries:
        if entry.is_leaf:
            group = (entry.section, entry.parent) if entry.parallel else None
            if group is None or group != previous:
                step += 1
            previous = group
        order.append(step if entry.is_leaf else None)
    return order


def _waves(path: str, labels: Labels, notes: Sequence[MarkdownBlock]) -> dict[int, int]:
    """Returns the wave of each task that is in one, by the task's position."""
    block = next((block for block in notes if block.kind is BlockKind.FENCE and '"waves"' in block.text), None)
    try:
        graph = read_data(f"{path}.json", block.text.encode()).value if block else None
    except FileError:
        # It may be a sketch with comments or ellipses. The file's own order is always a safe one.
        return {}
    waves = graph.get("waves") if isinstance(graph, dict) else None
    wave_of: dict[int, int] = {}
    for number, wave in enumerate(waves if isinstance(waves, list) else ()):
        members = wave.get("tasks") if isinstance(wave, dict) else wave
        for member in members if isinstance(members, list) else ():
            if isinstance(member, str | int | float) and (position := labels.position(str(member))) is not None:
                wave_of.setdefault(position, number)
    return wave_of


def _steps_by_wave(entries: Sequence[Entry], waves: dict[int, int]) -> list[int | None]:
    """A task in no wave, such as a checkpoint, runs alone after all that stand above it."""
    keys: list[tuple[int, int] | None] = []
    inherited: dict[int, int] = {}
    reached = -1
    for entry in entries:
        wave = waves.get(entry.position)
        if wave is None and entry.parent:
            wave = inherited.get(entry.parent.position)
        if wave is not None:
            inherited[entry.position] = wave
            reached = max(reached, wave)
        key = (reached, entry.position + 1) if wave is None else (wave, 0)
        keys.append(key if entry.is_leaf else None)
    ranks = {key: rank for rank, key in enumerate(sorted(set(filter(None, keys))), 1)}
    return [ranks[key] if key else None for key in keys]
