"""Decides which tasks agents get, which one an idle worker takes next, and how they are spread over runners."""

from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import chain

from bot.agents.task_kinds import TaskKind, kind_of
from bot.agents.team.roles import load_team
from bot.model.errors import UsageError
from bot.model.files import Tree
from bot.model.specs.features import Feature, Layout, Task
from bot.model.wording import listed
from bot.specs.graph import groups, open_work, prerequisites, work

_WHY_NO_AGENT = {TaskKind.PERSON: "it is for a person", TaskKind.OUTSIDE: "it acts on the outside world"}


class Schedule:
    """With several workers the longest chain of waiting tasks goes first. One worker follows the file."""

    def __init__(self, tasks: Sequence[Task], todo: Sequence[Task], workers: int) -> None:
        self._needs = prerequisites(tasks, [task.id for task in todo])
        chains = _chains(tasks, self._needs) if workers > 1 else {}
        self._waiting = sorted(todo, key=lambda task: -chains.get(task.id, 0))
        self._running: dict[str, Task] = {}
        self._done: set[str] = set()

    def take(self) -> Task | None:
        """Returns a task whose prerequisites are done and whose files no running task names."""
        busy = {name for task in self._running.values() for name in _files(task)}
        for place, task in enumerate(self._waiting):
            if self._needs[task.id] <= self._done and busy.isdisjoint(_files(task)):
                self._running[task.id] = self._waiting.pop(place)
                return task
        return None

    def finish(self, task: Task, done: bool = True) -> None:
        del self._running[task.id]
        if done:
            self._done.add(task.id)


def waits_for(task: Task, feature: Feature, unfinished: Collection[str]) -> list[str]:
    """Returns those of the unfinished tasks that this one declares it needs. An implied order is no need."""
    if feature.layout is Layout.GSD:  # Its reader chains every task to the one before.
        return []
    if not unfinished or not (task.depends_on or task.parent):
        return []
    by_id = {other.id: other for other in feature.tasks}
    needed = {task_id for level in _with_parents(task, by_id) for task_id in level.depends_on}
    awaited = []
    for task_id in unfinished:
        if any(level.id in needed for level in _with_parents(by_id[task_id], by_id)):
            awaited.append(task_id)
    return awaited


def _with_parents(task: Task, by_id: dict[str, Task]) -> list[Task]:
    levels = [task]
    while levels[-1].parent in by_id:
        levels.append(by_id[str(levels[-1].parent)])
    return levels


def chosen_tasks(feature: Feature, ids: Collection[str] = ()) -> list[Task]:
    """Returns the open ones among these, or all that are open. An optional task is done only when it is named."""
    tasks = feature.tasks
    if not ids:
        return open_work(tasks)
    wanted = set(ids)
    if unknown := wanted - {task.id for task in work(tasks)}:
        raise UsageError(f"There is no task {listed(sorted(unknown), 'or')} to carry out. `morph plan` lists them.")
    chosen = [task for task in work(tasks) if task.id in wanted and not task.done]
    needs = prerequisites(tasks, [task.id for task in (*for_agents(feature), *chosen)])
    for task in chosen:
        if unmet := needs[task.id] - wanted:
            raise UsageError(f"{task.id} waits for {listed(sorted(unmet))}. Name those too, or do them first.")
    return chosen


def left_to_people(feature: Feature) -> dict[str, str]:
    """Returns why no agent gets a task, by its id. A task that declares that it needs such a task is held back too."""
    unfinished = {task.id: task for task in work(feature.tasks) if not task.done}
    reasons = {}
    for task in unfinished.values():
        kind = kind_of(task, feature)
        if kind.is_for_people:
            reasons[task.id] = _WHY_NO_AGENT[kind]
    if not reasons:
        return reasons
    for task_id in chain.from_iterable(groups(feature.tasks)):
        if task_id not in unfinished or task_id in reasons:
            continue
        if needed := waits_for(unfinished[task_id], feature, reasons):
            reasons[task_id] = f"it waits for {listed(needed)}"
    return reasons


def for_agents(feature: Feature) -> list[Task]:
    """Returns the open tasks that agents may be given."""
    for_people = left_to_people(feature)
    return [task for task in open_work(feature.tasks) if task.id not in for_people]


def can_overlap(tasks: Sequence[Task], todo: Sequence[Task]) -> bool:
    """Whether a second worker would ever have something to do."""
    schedule = Schedule(tasks, todo, workers=2)
    while task := schedule.take():
        if schedule.take():
            return True
        schedule.finish(task)
    return False


def matrix(tree: Tree, feature: Feature) -> dict[str, list[dict[str, str]]]:
    """Returns a value for `strategy.matrix`."""
    team = load_team(tree)
    by_squad = shares(feature.tasks, for_agents(feature), lambda task: team.squad_for(task).name)
    return {"include": [{"squad": squad, "tasks": ",".join(ids)} for squad, ids in by_squad.items()]}


def shares(tasks: Sequence[Task], todo: Sequence[Task], squad_of: Callable[[Task], str]) -> dict[str, list[str]]:
    """Returns each squad's tasks. Runners cannot wait for each other, so squads that would have to are put together."""
    needs = prerequisites(tasks, [task.id for task in todo])
    squads = {task.id: squad_of(task) for task in todo}
    together = {squad: frozenset([squad]) for squad in squads.values()}
    first_to_name: dict[str, str] = {}
    for task in todo:
        sharing_files = [first_to_name.setdefault(name, task.id) for name in _files(task)]
        linked = {task.id, *needs[task.id], *sharing_files}
        joined = frozenset[str]().union(*{together[squads[other]] for other in linked})
        together |= dict.fromkeys(joined, joined)
    by_runner: dict[str, list[str]] = {}
    for task in todo:
        runner = "+".join(sorted(together[squads[task.id]]))
        by_runner.setdefault(runner, []).append(task.id)
    return by_runner


def _chains(tasks: Sequence[Task], needs: Mapping[str, Collection[str]]) -> dict[str, int]:
    """Returns for each task how many follow it one after another."""
    chains = dict.fromkeys(needs, 0)
    last_first = [task_id for group in reversed(groups(tasks)) for task_id in group if task_id in chains]
    for later in last_first:
        for earlier in needs[later]:
            chains[earlier] = max(chains[earlier], chains[later] + 1)
    return chains


def _files(task: Task) -> list[str]:
    return [name.removeprefix("./") for name in task.files]
