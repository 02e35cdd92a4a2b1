"""The task graph: what is work, what waits for what, and what can run side by side."""

import heapq
from collections.abc import Collection, Iterator, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import groupby, pairwise

from bot.model.errors import UsageError
from bot.model.specs.features import Task

Node = str | tuple[str, str | int]
"""A piece of work by its id, or a point in time: a parent's start or end, or the end of a step.

Those points keep the graph linear in size where a thousand tasks wait for a thousand others.
"""
Graph = dict[Node, list[Node]]
_MOST_CYCLES = 10


def work(tasks: Sequence[Task]) -> list[Task]:
    """Returns the tasks that someone carries out: neither headings for sub-tasks nor a closing checklist."""
    parents = {task.parent for task in tasks}
    return [task for task in tasks if task.id not in parents and not task.checklist]


def open_work(tasks: Sequence[Task]) -> list[Task]:
    """Returns what is left before the feature is finished. Optional tasks can stay open."""
    return [task for task in work(tasks) if not task.done and not task.optional]


def is_finished(tasks: Sequence[Task]) -> bool:
    return bool(tasks) and not open_work(tasks)


def ready(tasks: Sequence[Task]) -> list[str]:
    """Returns the open work that can start now."""
    graph, remaining = _ordered(tasks), {task.id: None for task in open_work(tasks)}
    held: set[Node] = set()
    for node in TopologicalSorter(graph).static_order():
        if any(other in held or other in remaining for other in graph[node]):
            held.add(node)
    return [id for id in remaining if id not in held]


def cycles(tasks: Sequence[Task]) -> list[list[str]]:
    """Returns the rings of tasks in which each waits for the next."""
    graph = _declared(tasks)
    rings: list[list[str]] = []
    positions = {task.id: position for position, task in enumerate(tasks)}
    while len(rings) < _MOST_CYCLES:
        try:
            TopologicalSorter(graph).prepare()
            break
        except CycleError as error:
            nodes = error.args[1][:0:-1]
        ring = list(dict.fromkeys(node if isinstance(node, str) else node[1] for node in nodes))
        first = ring.index(min(ring, key=positions.__getitem__))
        rings.append(ring[first:] + ring[:first])
        graph |= {node: [] for node in nodes}
    return rings


def prerequisites(tasks: Sequence[Task], among: Collection[str] | None = None) -> Mapping[str, frozenset[str]]:
    """Returns for each piece of work those that must end just before it starts, whether declared or implied.

    With `among`, only those tasks are scheduled, and the order that ran through the others is kept.
    """
    ids = [task.id for task in work(tasks)]
    return _Prerequisites(_ordered(tasks), ids if among is None else list(filter(set(among).__contains__, ids)))


def groups(tasks: Sequence[Task]) -> list[list[str]]:
    """Returns the work, with each piece in the earliest group that its prerequisites allow."""
    depths = _depths(_ordered(tasks))
    by_depth = sorted((task.id for task in work(tasks)), key=depths.__getitem__)
    return [list(group) for _, group in groupby(by_depth, key=depths.__getitem__)]


def critical_path(tasks: Sequence[Task]) -> list[str]:
    """Returns a longest chain of work: the feature takes at least this many turns."""
    graph = _ordered(tasks)
    depths = _depths(graph)
    path: list[str] = []
    candidates: Sequence[Node] = [task.id for task in work(tasks)]
    while candidates:
        node = max(candidates, key=depths.__getitem__)
        if isinstance(node, str):
            path.append(node)
        candidates = graph[node]
    return path[::-1]


def _declared(tasks: Sequence[Task]) -> Graph:
    leaves = {task.id for task in work(tasks)}
    starts: dict[str | None, Node] = {task.id: task.id if task.id in leaves else ("start", task.id) for task in tasks}
    ends: dict[str, Node] = {task.id: task.id if task.id in leaves else ("end", task.id) for task in tasks}
    graph: Graph = {}
    for task in tasks:
        graph[ends[task.id]] = [starts[task.id]]
        graph[starts[task.id]] = [ends[other] for other in task.depends_on if other in ends]
    for task in tasks:
        if task.parent in ends:
            graph[starts[task.id]].append(starts[task.parent])
            graph[ends[task.parent]].append(ends[task.id])
    return graph


def _ordered(tasks: Sequence[Task]) -> Graph:
    """Adds the implied order. Where a declared dependency runs against it, the task that waits is moved back."""
    graph = _declared(tasks)
    steps = {task.id: task.step for task in work(tasks) if task.step is not None}
    try:
        sequence = [node for node in _in_order(graph, steps) if node in steps]
    except CycleError:
        ring = cycles(tasks)[0]
        raise UsageError(f"Tasks {', '.join(ring[:10])} wait for each other. Remove one of the dependencies.") from None
    runs = [list(run) for _, run in groupby(sequence, key=lambda node: steps[str(node)])]
    for number, (earlier, later) in enumerate(pairwise(runs)):
        graph["step", number] = [*earlier]
        for node in later:
            graph[node].append(("step", number))
    return graph


def _in_order(graph: Graph, steps: Mapping[str, int]) -> Iterator[Node]:
    """Yields each node after those that it waits for, and otherwise by step and by its place in the file."""
    places = {node: place for place, node in enumerate(graph)}
    sorter = TopologicalSorter(graph)
    sorter.prepare()
    ready: list[tuple[int, int, Node]] = []
    while sorter.is_active():
        for node in sorter.get_ready():
            heapq.heappush(ready, (steps.get(node, -1) if isinstance(node, str) else -1, places[node], node))
        node = heapq.heappop(ready)[2]
        yield node
        sorter.done(node)


def _depths(graph: Graph) -> dict[Node, int]:
    depths: dict[Node, int] = {}
    for node in TopologicalSorter(graph).static_order():
        depths[node] = max(map(depths.__getitem__, graph[node]), default=0)
        if isinstance(node, str):
            depths[node] += 1
    return depths


class _Prerequisites(Mapping[str, frozenset[str]]):
    """Spells a set out only when it is asked for, and once for all the tasks that share it."""

    def __init__(self, graph: Graph, ids: Sequence[str]) -> None:
        self._graph = graph
        self._waits = {id: tuple(graph[id]) for id in ids}
        self._sets: dict[tuple[Node, ...], frozenset[str]] = {}

    def __getitem__(self, id: str) -> frozenset[str]:
        waits = self._waits[id]
        if waits not in self._sets:
            seen, pending = set(waits), list(waits)
            while pending:
                node = pending.pop()
                if node not in self._waits:
                    further = set(self._graph[node]) - seen
                    pending += further
                    seen |= further
            self._sets[waits] = frozenset(node for node in seen if isinstance(node, str) and node in self._waits)
        return self._sets[waits]

    def __iter__(self) -> Iterator[str]:
        return iter(self._waits)

    def __len__(self) -> int:
        return len(self._waits)
