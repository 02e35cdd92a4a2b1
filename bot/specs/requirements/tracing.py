"""Ties requirements to the tasks that serve them, and tasks to their files."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from pathlib import PurePosixPath

from bot.model.regex import regex
from bot.model.specs.features import FeatureChange, Layout, Task
from bot.model.specs.requirements import Requirement
from bot.model.specs.tracing import Citation, DeliveredTask, TracedRequirement
from bot.specs.graph import is_finished, open_work, work
from bot.specs.requirements.attribution import Attributions, SpecifiedFeature
from bot.specs.requirements.citations import id_key
from bot.specs.requirements.reading import is_story_or_outcome

_FOLDER = regex(r"(?<![\w./-])(?:\./)?((?:[\w.@-]++/){2,}+|(?:[\w.@-]++/)++[\w@-]++(?![\w/]|\.\w))")
_SYMBOL = regex(r"\b(?:[A-Za-z][a-z0-9]++(?:[A-Z][a-z0-9]*+)++|[a-z0-9]++(?:_[a-z0-9]++)++)\b")
_BARE_NAME = regex(r"(?<![\w./-])[\w-]++(?:\.[\w-]++)++(?!/)")


class FileIndex:
    """Finds the files that a task names: by path or the end of one, by folder, or by a class or function."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._by_name: dict[str, list[str]] = defaultdict(list)
        self._by_folder_name: dict[str, list[str]] = defaultdict(list)
        self._by_symbol: dict[str, list[str]] = defaultdict(list)
        self._paths = dict.fromkeys(paths)
        for path in self._paths:
            name = path.rpartition("/")[2]
            self._by_name[name].append(path)
            self._by_symbol[_letters(name.partition(".")[0])].append(path)
            for folder in set(path.split("/")[:-1]):
                self._by_folder_name[folder].append(path)

    def __contains__(self, path: str) -> bool:
        return path in self._paths

    def named_by(self, task: Task, project: str) -> list[str]:
        """Returns the files that the task names outright. Of several that fit one name, those in `project` count."""
        files = []
        for name in task.files:
            ending = "/" + name.removeprefix("./").strip("/")
            namesakes = self._by_name.get(ending.rpartition("/")[2], [])
            fitting = [path for path in namesakes if f"/{path}".endswith(ending) or ending.endswith(f"/{path}")]
            exact = [path for path in fitting if ending[1:] in (path, path.removeprefix(project))]
            files += exact or [path for path in fitting if path.startswith(project)] or fitting
        return list(dict.fromkeys(files))

    def hinted_by(self, task: Task) -> list[str]:
        """Returns the files that the task points to by a bare file name, a folder or a symbol."""
        text = f"{task.description}\n{task.details}"
        files = [path for symbol in _SYMBOL.findall(text) for path in self._by_symbol.get(_letters(symbol), ())]
        files += [path for name in _BARE_NAME.findall(text) for path in self._by_name.get(name, ())]
        for folder in (*_FOLDER.findall(task.description), *task.files):
            inner = f"/{folder.strip('/')}/"
            files += [path for path in self._by_folder_name.get(PurePosixPath(inner).name, ()) if inner in f"/{path}"]
        return list(dict.fromkeys(files))


def served_by_task(specified: SpecifiedFeature) -> dict[str, list[Requirement]]:
    """Returns the requirements that each task cites, or that its parents do, by the task's id."""
    by_id = {id_key(requirement.id): requirement for requirement in specified.requirements}
    served: dict[str, list[Requirement]] = {}
    for task in specified.feature.tasks:
        if specified.place.layout is Layout.OPENSPEC:
            text = f"{task.description}\n{task.details}".lower()
            own = [requirement for requirement in specified.requirements if requirement.id.lower() in text]
        else:
            cited = (_meant_by(reference, by_id) for reference in (*task.requirements, *task.stories))
            own = [requirement for requirement in cited if requirement]
        served[task.id] = list(dict.fromkeys(own)) or served.get(task.parent or "", [])
    return served


def traced_requirements(
    specified: SpecifiedFeature, attributions: Attributions, files: FileIndex
) -> list[TracedRequirement]:
    """A requirement with acceptance criteria has their tasks and citations too, and they have its tasks."""
    served = served_by_task(specified)
    tasks_of: dict[str, list[Task]] = defaultdict(list)
    for task in work(specified.feature.tasks):
        for requirement in served[task.id]:
            tasks_of[requirement.key].append(task)
    criteria = _criteria(specified.requirements)
    traced = []
    for requirement in specified.requirements:
        keys = [requirement.key, *(criterion.key for criterion in criteria[requirement.key])]
        tasks = {task.id: task for key in (*keys, _parent_key(requirement)) for task in tasks_of.get(key, ())}
        named = [path for task in tasks.values() for path in files.named_by(task, specified.place.code_folder)]
        traced.append(
            TracedRequirement(
                requirement,
                tasks=tuple(tasks.values()),
                files=tuple(dict.fromkeys(named)),
                citations=_distinct(citation for key in keys for citation in attributions.certain.get(key, ())),
                uncertain=tuple(attributions.uncertain.get(requirement.key, ())),
            )
        )
    return traced


def delivered_tasks(
    change: FeatureChange, specified: SpecifiedFeature, traced: Sequence[TracedRequirement], changed: FileIndex
) -> list[DeliveredTask]:
    """Returns the tasks that a change ticks, without those that only head others."""
    served = served_by_task(specified)
    citations_of = {row.requirement.key: row.citations for row in traced}
    ticked = {task.id for task in change.newly_done}
    rows = []
    for task in work(specified.feature.tasks):
        if task.id in ticked:
            citations = _distinct(citation for cited in served[task.id] for citation in citations_of[cited.key])
            files = changed.named_by(task, specified.place.code_folder) or changed.hinted_by(task)
            if not files:
                files = [citation.path for citation in citations if not citation.is_test and citation.path in changed]
            tests = tuple(citation for citation in citations if citation.is_test)
            files = list(dict.fromkeys(files))
            rows.append(DeliveredTask(specified.feature.name, task, tuple(served[task.id]), tuple(files), tests))
    return rows


def completed_requirements(change: FeatureChange, traced: Sequence[TracedRequirement]) -> list[TracedRequirement]:
    """Returns those whose last open task is ticked here. One that no task cites is completed with its feature."""
    ticked = {task.id for task in change.newly_done}
    remaining = {task.id for task in open_work(change.feature.tasks)}
    finishes = is_finished(change.feature.tasks) and not (change.before and is_finished(change.before.tasks))
    parents = {_parent_key(row.requirement) for row in traced}
    completed = []
    for row in traced:
        ids = {task.id for task in row.tasks}
        is_last_tick = not ids.isdisjoint(ticked) and ids.isdisjoint(remaining)
        is_complete = is_last_tick if ids else finishes
        is_aim = change.feature.layout is not Layout.GSD and is_story_or_outcome(row.requirement)
        if is_complete and not is_aim and row.requirement.key not in parents:
            completed.append(row)
    return completed


def with_criteria(chosen: Collection[Requirement], requirements: Sequence[Requirement]) -> list[Requirement]:
    criteria = _criteria(requirements)
    return [part for requirement in chosen for part in (requirement, *criteria[requirement.key])]


def _meant_by(reference: str, by_id: dict[str, Requirement]) -> Requirement | None:
    """`FR-010b` may be a part of `FR-010`, and `1.2` a criterion of a requirement whose criteria have no numbers."""
    for id in (reference, reference.rstrip("abcdefgh"), reference.rpartition(".")[0]):
        if requirement := by_id.get(id_key(id)):
            return requirement
    return None


def _criteria(requirements: Iterable[Requirement]) -> dict[str, list[Requirement]]:
    criteria = defaultdict(list)
    for requirement in requirements:
        criteria[_parent_key(requirement)].append(requirement)
    return criteria


def _parent_key(requirement: Requirement) -> str:
    return f"{requirement.owner}#{requirement.parent}"


def _distinct(citations: Iterable[Citation]) -> tuple[Citation, ...]:
    """A line that cites several of the requirements is one citation."""
    return tuple({(citation.path, citation.line): citation for citation in citations}.values())


def _letters(name: str) -> str:
    return re.sub(r"[^a-z0-9]", "", name.lower())
