"""The task graph: what is work, what waits for what, and what can run side by side."""

import heapq
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import groupby, pairwise

from bot.model.errors import UsageError
from bot.model.specs.features import Task

Node = str | tuple[str, str | int]
"""A task's id, or a point in time: `("start", parent)`, `("end", parent)` or the end of a step, `("step", number)`.

Those points keep the graph linear in size where a thousand tasks wait for a thousand others.
"""
Graph = dict[Node, list[Node]]
"""Maps each node to the nodes that it waits for."""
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
    graph = _ordered(tasks)
    remaining = dict.fromkeys(task.id for task in open_work(tasks))
    blocked: set[Node] = set()
    for node in TopologicalSorter(graph).static_order():
        if any(awaited in blocked or awaited in remaining for awaited in graph[node]):
            blocked.add(node)
    return [id for id in remaining if id not in blocked]


def cycles(tasks: Sequence[Task]) -> list[list[str]]:
    """Returns the rings of tasks in which each waits for the next. A ring starts with its first task in the file."""
    graph = _declared(tasks)
    positions = {task.id: position for position, task in enumerate(tasks)}
    rings: list[list[str]] = []
    while len(rings) < _MOST_CYCLES:
        nodes = _find_cycle(graph)
        if not nodes:
            break
        ring = list(dict.fromkeys(map(_task_id, nodes)))
        first = ring.index(min(ring, key=lambda id: positions[id]))
        rings.append(ring[first:] + ring[:first])
        # With this cycle broken, the next search finds another.
        graph |= {node: [] for node in nodes}
    return rings


def _find_cycle(graph: Graph) -> list[Node]:
    """Returns nodes of which each waits for the next, and the last for the first. It is empty if there are none."""
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        # graphlib lists them the other way round, with the same node at both ends.
        return list(reversed(error.args[1][1:]))
    return []


def _task_id(node: Node) -> str:
    return node if isinstance(node, str) else str(node[1])


def prerequisites(tasks: Sequence[Task], among: Collection[str] | None = None) -> Mapping[str, frozenset[str]]:
    """Returns for each piece of work those that must end just before it starts, whether declared or implied.

    With `among`, only those tasks are scheduled, and the order that ran through the others is kept.
    """
    ids = [task.id for task in work(tasks)]
    if among is not None:
        scheduled = set(among)
        ids = [id for id in ids if id in scheduled]
    return _Prerequisites(_ordered(tasks), ids)


def groups(tasks: Sequence[Task]) -> list[list[str]]:
    """Returns the work, with each piece in the earliest group that its prerequisites allow."""
    depths = _depths(_ordered(tasks))
    by_depth: dict[int, list[str]] = defaultdict(list)
    for task in work(tasks):
        by_depth[depths[task.id]].append(task.id)
    return [by_depth[depth] for depth in sorted(by_depth)]


def critical_path(tasks: Sequence[Task]) -> list[str]:
    """Returns a longest chain of work: the feature takes at least this many turns."""
    graph = _ordered(tasks)
    depths = _depths(graph)
    path: list[str] = []
    candidates: Sequence[Node] = [task.id for task in work(tasks)]
    while candidates:
        node = max(candidates, key=lambda candidate: depths[candidate])
        if isinstance(node, str):
            path.append(node)
        candidates = graph[node]
    return path[::-1]


def _declared(tasks: Sequence[Task]) -> Graph:
    """Returns the graph of declared dependencies. A parent starts before its sub-tasks, and ends after them."""
    starts: dict[str | None, Node] = {task.id: ("start", task.id) for task in tasks}
    ends: dict[str, Node] = {task.id: ("end", task.id) for task in tasks}
    for task in work(tasks):
        starts[task.id] = ends[task.id] = task.id
    graph: Graph = {}
    for task in tasks:
        # For a piece of work both are the same node, so the second line replaces the first.
        graph[ends[task.id]] = [starts[task.id]]
        graph[starts[task.id]] = [ends[other] for other in task.depends_on if other in ends]
    for task in tasks:
        if task.parent in ends:
            graph[starts[task.id]].append(starts[task.parent])
            graph[ends[task.parent]].append(ends[task.id])
    return graph


def _ordered(tasks: Sequence[Task]) -> Graph:
    """Returns the graph with the order that the file implies. Where a declared dependency disagrees, that one wins."""
    graph = _declared(tasks)
    steps: dict[Node, int] = {task.id: task.step for task in work(tasks) if task.step is not None}
    try:
        sequence = [node for node in _in_order(graph, steps) if node in steps]
    except CycleError:
        ring = cycles(tasks)[0]
        raise UsageError(f"Tasks {', '.join(ring[:10])} wait for each other. Remove one of the dependencies.") from None
    runs = [list(run) for _, run in groupby(sequence, key=lambda node: steps[node])]
    for number, (earlier, later) in enumerate(pairwise(runs)):
        graph["step", number] = [*earlier]
        for node in later:
            graph[node].append(("step", number))
    return graph


def _in_order(graph: Graph, steps: Mapping[Node, int]) -> Iterator[Node]:
    """Yields each node after those that it waits for, and otherwise by step and by its place in the file."""
    places = {node: place for place, node in enumerate(graph)}
    sorter = TopologicalSorter(graph)
    sorter.prepare()
    unblocked: list[tuple[int, int, Node]] = []
    while sorter.is_active():
        for node in sorter.get_ready():
            heapq.heappush(unblocked, (steps.get(node, -1), places[node], node))
        _, _, node = heapq.heappop(unblocked)
        yield node
        sorter.done(node)


def _depths(graph: Graph) -> dict[Node, int]:
    """Returns for each node how many pieces of work are in the longest chain that ends with it."""
    depths: dict[Node, int] = {}
    for node in TopologicalSorter(graph).static_order():
        depths[node] = max((depths[awaited] for awaited in graph[node]), default=0)
        if isinstance(node, str):
            depths[node] += 1
    return depths


class _Prerequisites(Mapping[str, frozenset[str]]):
    """Works out a task's prerequisites only when asked, and once for all the tasks that wait for the same nodes."""

    def __init__(self, graph: Graph, ids: Sequence[str]) -> None:
        self._graph = graph
        self._waits = {id: tuple(graph[id]) for id in ids}
        self._sets: dict[tuple[Node, ...], frozenset[str]] = {}

    def __getitem__(self, id: str) -> frozenset[str]:
        waits = self._waits[id]
        if waits not in self._sets:
            self._sets[waits] = self._nearest_scheduled(waits)
        return self._sets[waits]

    def _nearest_scheduled(self, nodes: Sequence[Node]) -> frozenset[str]:
        """Follows the graph from these nodes, and stops at each task that is scheduled."""
        seen = set(nodes)
        pending = list(nodes)
        while pending:
            node = pending.pop()
            if node not in self._waits:
                further = set(self._graph[node]) - seen
                pending += further
                seen |= further
        return frozenset(node for node in seen if isinstance(node, str) and node in self._waits)

    def __iter__(self) -> Iterator[str]:
        return iter(self._waits)

    def __len__(self) -> int:
        return len(self._waits)
