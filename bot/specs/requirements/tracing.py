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
        """Returns the files that the task names outright."""
        files = []
        for name in task.files:
            files += self._files_called(name.removeprefix("./").strip("/"), project)
        return list(dict.fromkeys(files))

    def _files_called(self, name: str, project: str) -> list[str]:
        """Of the paths that end like the name, returns those that are exactly it, else those in `project`, else all."""
        namesakes = self._by_name.get(name.rpartition("/")[2], [])
        fitting = [path for path in namesakes if _ends_with(path, name) or _ends_with(name, path)]
        exact = [path for path in fitting if name in (path, path.removeprefix(project))]
        in_project = [path for path in fitting if path.startswith(project)]
        return exact or in_project or fitting

    def hinted_by(self, task: Task) -> list[str]:
        """Returns the files that the task points to by a bare file name, a folder or a symbol."""
        text = f"{task.description}\n{task.details}"
        files: list[str] = []
        for symbol in _SYMBOL.findall(text):
            files += self._by_symbol.get(_letters(symbol), ())
        for name in _BARE_NAME.findall(text):
            files += self._by_name.get(name, ())
        for folder in (*_FOLDER.findall(task.description), *task.files):
            inner = f"/{folder.strip('/')}/"
            candidates = self._by_folder_name.get(PurePosixPath(inner).name, ())
            files += [path for path in candidates if inner in f"/{path}"]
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
    """Returns each requirement with its tasks, files and citations.

    A requirement also has the tasks and citations of its acceptance criteria, and each criterion has its tasks.
    """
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
    delivered = []
    for task in work(specified.feature.tasks):
        if task.id not in ticked:
            continue
        requirements = tuple(served[task.id])
        citations = _distinct(citation for cited in requirements for citation in citations_of[cited.key])
        tests = tuple(citation for citation in citations if citation.is_test)
        citing_code = [citation.path for citation in citations if not citation.is_test and citation.path in changed]
        files = changed.named_by(task, specified.place.code_folder) or changed.hinted_by(task) or citing_code
        delivered.append(DeliveredTask(specified.feature.name, task, requirements, tuple(dict.fromkeys(files)), tests))
    return delivered


def completed_requirements(change: FeatureChange, traced: Sequence[TracedRequirement]) -> list[TracedRequirement]:
    """Returns the requirements whose last open task is ticked here. One without tasks is completed with its feature.

    Stories and success criteria are left out. So is a requirement that has criteria, since each of those counts.
    """
    ticked = {task.id for task in change.newly_done}
    remaining = {task.id for task in open_work(change.feature.tasks)}
    was_finished = change.before is not None and is_finished(change.before.tasks)
    finishes_feature = is_finished(change.feature.tasks) and not was_finished
    keys_with_criteria = {_parent_key(row.requirement) for row in traced}
    completed = []
    for row in traced:
        if row.requirement.key in keys_with_criteria:
            continue
        if change.feature.layout is not Layout.GSD and is_story_or_outcome(row.requirement):
            continue
        task_ids = {task.id for task in row.tasks}
        if task_ids:
            is_completed = not task_ids.isdisjoint(ticked) and task_ids.isdisjoint(remaining)
        else:
            is_completed = finishes_feature
        if is_completed:
            completed.append(row)
    return completed


def with_criteria(chosen: Collection[Requirement], requirements: Sequence[Requirement]) -> list[Requirement]:
    """Returns the chosen requirements, each followed by its acceptance criteria."""
    criteria = _criteria(requirements)
    return [part for requirement in chosen for part in (requirement, *criteria[requirement.key])]


def _meant_by(reference: str, by_id: dict[str, Requirement]) -> Requirement | None:
    """`FR-010b` may be a part of `FR-010`, and `1.2` a criterion of a requirement whose criteria have no numbers."""
    for id in (reference, reference.rstrip("abcdefgh"), reference.rpartition(".")[0]):
        if requirement := by_id.get(id_key(id)):
            return requirement
    return None


def _criteria(requirements: Iterable[Requirement]) -> dict[str, list[Requirement]]:
    """Returns the acceptance criteria, by the key of their requirement."""
    criteria = defaultdict(list)
    for requirement in requirements:
        criteria[_parent_key(requirement)].append(requirement)
    return criteria


def _parent_key(requirement: Requirement) -> str:
    return f"{requirement.owner}#{requirement.parent}"


def _distinct(citations: Iterable[Citation]) -> tuple[Citation, ...]:
    """A line that cites several of the requirements is one citation."""
    return tuple({(citation.path, citation.line): citation for citation in citations}.values())


def _ends_with(path: str, ending: str) -> bool:
    """Compares whole names: `src/cart.py` ends with `cart.py`, but not with `art.py`."""
    return f"/{path}".endswith(f"/{ending}")


def _letters(name: str) -> str:
    return re.sub(r"[^a-z0-9]", "", name.lower())
