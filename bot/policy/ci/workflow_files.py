"""What a workflow's file says about when it runs, which jobs it has, and which artifacts they upload."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

from bot.formats.data import read_data
from bot.model.errors import FileError
from bot.policy.ci.filters import passes_filter

WORKFLOWS_FOLDER = ".github/workflows"
_EXPRESSION = re.compile(r"\$\{\{.*?\}\}", re.DOTALL)
_MATRIX_SUFFIX = re.compile(r" \(.*\)$")
_USUAL_TYPES = ("opened", "synchronize", "reopened")
_MOST_FILTERED_PATHS = 300
"""GitHub holds only so many of a change's files against a `paths` filter, and does not say which."""


@dataclass(frozen=True, slots=True)
class WorkflowTrigger:
    """One event under `on`. A filter that is not there is None."""

    types: tuple[str, ...] = _USUAL_TYPES
    branches: tuple[str, ...] | None = None
    branches_ignore: tuple[str, ...] | None = None
    paths: tuple[str, ...] | None = None
    paths_ignore: tuple[str, ...] | None = None
    only_tags: bool = False

    @property
    def filters_paths(self) -> bool:
        return self.paths is not None or self.paths_ignore is not None

    @property
    def fires_on_every_head(self) -> bool:
        return "opened" in self.types and "synchronize" in self.types

    def takes_branch(self, branch: str) -> bool:
        return not self.only_tags and passes_filter(branch, self.branches, self.branches_ignore)

    def takes_any_path(self, paths: Sequence[str]) -> bool:
        if not self.filters_paths:
            return True
        return any(passes_filter(path, self.paths, self.paths_ignore) for path in paths)

    def surely_takes_paths(self, paths: Sequence[str]) -> bool:
        if self.filters_paths and len(paths) > _MOST_FILTERED_PATHS:
            return False
        return self.takes_any_path(paths)


@dataclass(frozen=True, slots=True)
class WorkflowJob:
    name: str
    """A pattern, in lower case, for the name of its check. An expression stands as `*`."""
    depends_on_draft: bool
    """Its condition, or that of a job that it needs, asks whether the pull request is a draft."""
    uploads: tuple[str, ...]
    """Patterns for the names of its artifacts."""

    def is_named(self, check: str) -> bool:
        """A check's name may add a matrix's values or a called workflow's job, or start with the workflow's name."""
        name = check.lower()
        spellings = (name, _MATRIX_SUFFIX.sub("", name), *_MATRIX_SUFFIX.sub("", name).split(" / "))
        return any(fnmatchcase(spelling, self.name) for spelling in spellings)

    def may_upload(self, pattern: str) -> bool:
        wanted = pattern.lower()
        return any(fnmatchcase(name, wanted) or fnmatchcase(wanted, name) for name in self.uploads)


@dataclass(frozen=True, slots=True)
class WorkflowFile:
    path: str
    name: str
    triggers: Mapping[str, WorkflowTrigger]
    jobs: tuple[WorkflowJob, ...]

    def owns(self, check: str) -> bool:
        """Returns whether a status or check is named after this workflow or one of its jobs."""
        named_jobs = [job for job in self.jobs if job.name.strip("* ")]
        return check.lower() == self.name.lower() or any(job.is_named(check) for job in named_jobs)


def is_workflow_path(path: str) -> bool:
    folder, _, name = path.rpartition("/")
    return folder == WORKFLOWS_FOLDER and name.endswith((".yml", ".yaml"))


def parse_workflow(path: str, data: bytes) -> WorkflowFile | None:
    """Returns None for a file that is no valid workflow, and so will not run."""
    try:
        document = _mapping(read_data(path, data).value)
    except FileError:
        return None
    jobs = _mapping(document.get("jobs"))
    if not jobs:
        return None
    about_drafts = _jobs_about_drafts(jobs)
    return WorkflowFile(
        path=path,
        name=str(document.get("name") or path),
        triggers=_triggers(document.get("on")),
        jobs=tuple(_job(job_id, _mapping(job), job_id in about_drafts) for job_id, job in jobs.items()),
    )


def _triggers(events: Any) -> dict[str, WorkflowTrigger]:
    if isinstance(events, dict):
        return {event: _trigger(_mapping(filters)) for event, filters in events.items()}
    return dict.fromkeys(_strings(events) or (), WorkflowTrigger())


def _trigger(filters: Mapping[str, Any]) -> WorkflowTrigger:
    filters_tags = "tags" in filters or "tags-ignore" in filters
    filters_branches = "branches" in filters or "branches-ignore" in filters
    return WorkflowTrigger(
        types=_strings(filters.get("types")) or _USUAL_TYPES,
        branches=_strings(filters.get("branches")),
        branches_ignore=_strings(filters.get("branches-ignore")),
        paths=_strings(filters.get("paths")),
        paths_ignore=_strings(filters.get("paths-ignore")),
        only_tags=filters_tags and not filters_branches,
    )


def _job(job_id: str, job: Mapping[str, Any], depends_on_draft: bool) -> WorkflowJob:
    steps = job.get("steps")
    uploads = []
    for step in map(_mapping, steps if isinstance(steps, list) else ()):
        if str(step.get("uses")).startswith("actions/upload-artifact"):
            uploads.append(_as_pattern(_mapping(step.get("with")).get("name") or "artifact"))
    return WorkflowJob(_as_pattern(job.get("name") or job_id), depends_on_draft, tuple(uploads))


def _jobs_about_drafts(jobs: Mapping[str, Any]) -> set[str]:
    needed_by: dict[str, list[str]] = {}
    for job_id, job in jobs.items():
        for needed in _strings(_mapping(job).get("needs")) or ():
            needed_by.setdefault(needed, []).append(job_id)
    to_visit = [job_id for job_id, job in jobs.items() if "draft" in str(_mapping(job).get("if"))]
    reached = set()
    while to_visit:
        job_id = to_visit.pop()
        reached.add(job_id)
        to_visit += needed_by.pop(job_id, [])
    return reached


def _as_pattern(name: object) -> str:
    return _EXPRESSION.sub("*", str(name).lower().replace("[", "[[]"))


def _mapping(value: Any) -> Mapping[str, Any]:
    return value if isinstance(value, dict) else {}


def _strings(value: Any) -> tuple[str, ...] | None:
    """Wherever a workflow takes a list, it also takes a single value."""
    if value is None:
        return None
    return tuple(str(item) for item in value) if isinstance(value, list) else (str(value),)
