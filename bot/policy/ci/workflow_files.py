"""What a workflow's file says about when it runs, which jobs it has, and which artifacts they upload."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Any

from bot.formats.data import read_data
from bot.model.errors import FileError
from bot.model.limits import FILTER_PATTERNS, PATTERN_LENGTH
from bot.model.regex import regex
from bot.policy.ci.filters import passes_filter

WORKFLOWS_FOLDER = ".github/workflows"
_EXPRESSION = regex(r"\$\{\{.*?(?:\}\}|\Z)", re.DOTALL)
_MATRIX_SUFFIX = regex(r" \(.*\)$")
_USUAL_TYPES = ("opened", "synchronize", "reopened")
_MOST_FILTERED_PATHS = 300
"""GitHub holds only so many of a change's files against a `paths` filter, and does not say which."""


@dataclass(frozen=True, slots=True)
class WorkflowTrigger:
    """One event under `on`."""

    filters: Mapping[str, tuple[str, ...]]
    """Such as `types`, `branches` and `paths-ignore`."""

    @property
    def types(self) -> tuple[str, ...]:
        """The kinds of activity on a pull request that fire it."""
        return self.filters.get("types") or _USUAL_TYPES

    @property
    def filters_paths(self) -> bool:
        return "paths" in self.filters or "paths-ignore" in self.filters

    @property
    def fires_on_every_head(self) -> bool:
        return "opened" in self.types and "synchronize" in self.types

    @property
    def takes_only_tags(self) -> bool:
        filtered = {key.removesuffix("-ignore") for key in self.filters}
        return "tags" in filtered and "branches" not in filtered

    def takes_branch(self, branch: str) -> bool:
        if self.takes_only_tags:
            return False
        return passes_filter(branch, self.filters.get("branches"), self.filters.get("branches-ignore"))

    def takes_any_path(self, paths: Sequence[str]) -> bool:
        if not self.filters_paths:
            return True
        return any(passes_filter(path, self.filters.get("paths"), self.filters.get("paths-ignore")) for path in paths)

    def surely_takes_paths(self, paths: Sequence[str]) -> bool:
        if self.filters_paths and len(paths) > _MOST_FILTERED_PATHS:
            return False
        return self.takes_any_path(paths)


@dataclass(frozen=True, slots=True)
class WorkflowJob:
    id: str
    definition: Mapping[str, Any]
    """As it is written. A job without permissions of its own has the workflow's."""
    depends_on_draft: bool
    """Its condition, or that of a job that it needs, asks whether the pull request is a draft."""

    @property
    def name(self) -> str:
        """A pattern, in lower case, for the name of its check. An expression stands as `*`."""
        return _as_pattern(self.definition.get("name") or self.id)

    @property
    def needs(self) -> tuple[str, ...]:
        """The ids of the jobs that must succeed first."""
        return as_strings(self.definition.get("needs"))

    @property
    def steps(self) -> list[Mapping[str, Any]]:
        steps = self.definition.get("steps")
        return [as_mapping(step) for step in steps] if isinstance(steps, list) else []

    @property
    def uploads(self) -> list[str]:
        """Patterns for the names of its artifacts."""
        uploading = [step for step in self.steps if str(step.get("uses")).startswith("actions/upload-artifact")]
        return [_as_pattern(as_mapping(step.get("with")).get("name") or "artifact") for step in uploading]

    def is_named(self, check: str) -> bool:
        """Returns whether a check is this job's.

        A check's name may add a matrix's values or a called workflow's job, or start with the workflow's name.
        """
        name = check.lower()
        spellings = (name, _MATRIX_SUFFIX.sub("", name), *_MATRIX_SUFFIX.sub("", name).split(" / "))
        return any(fnmatchcase(spelling, self.name) for spelling in spellings)

    def calls(self, workflow: "WorkflowFile") -> bool:
        return workflow.path in str(self.definition.get("uses"))

    def may_upload(self, pattern: str) -> bool:
        wanted = pattern.lower()
        return any(fnmatchcase(name, wanted) or fnmatchcase(wanted, name) for name in self.uploads)


@dataclass(frozen=True, slots=True)
class WorkflowFile:
    path: str
    name: str
    triggers: Mapping[str, WorkflowTrigger]
    jobs: tuple[WorkflowJob, ...]

    @property
    def file_name(self) -> str:
        return self.path.rpartition("/")[2]

    def filter(self, event: str, key: str) -> tuple[str, ...]:
        """Returns what an event's filter lists, or nothing if the event or the filter is not there."""
        return self.triggers[event].filters.get(key, ()) if event in self.triggers else ()

    def owns(self, check: str) -> bool:
        """Returns whether a status or check is named after this workflow or one of its jobs."""
        named_jobs = [job for job in self.jobs if job.name.strip("* ")]
        return check.lower() == self.name.lower() or any(job.is_named(check) for job in named_jobs)


def is_workflow_path(path: str) -> bool:
    folder, _, name = path.rpartition("/")
    return folder == WORKFLOWS_FOLDER and name.endswith((".yml", ".yaml"))


def read_workflow(path: str, data: bytes) -> WorkflowFile:
    """Raises `FileError` if it is not YAML. Parts that have the wrong shape are passed over."""
    document = as_mapping(read_data(path, data).value)
    events = document.get("on")
    if not isinstance(events, dict):
        events = dict.fromkeys(as_strings(events))
    jobs = as_mapping(document.get("jobs"))
    about_drafts = _jobs_about_drafts(jobs)
    inherited = {"permissions": document.get("permissions")}
    return WorkflowFile(
        path=path,
        name=str(document.get("name") or path),
        triggers={event: _trigger(as_mapping(filters)) for event, filters in events.items()},
        jobs=tuple(
            WorkflowJob(key, {**inherited, **as_mapping(job)}, key in about_drafts) for key, job in jobs.items()
        ),
    )


def runnable_workflow(path: str, data: bytes) -> WorkflowFile | None:
    """Returns None for a file that is no valid workflow, and so will not run."""
    try:
        workflow = read_workflow(path, data)
    except FileError:
        return None
    return workflow if workflow.jobs else None


def _trigger(filters: Mapping[str, Any]) -> WorkflowTrigger:
    """A filter past the limits is left out, so that morph waits for the workflow rather than merge without it."""
    listed = {key: as_strings(value) for key, value in filters.items() if value is not None}
    return WorkflowTrigger({key: patterns for key, patterns in listed.items() if _is_within_limits(patterns)})


def _is_within_limits(patterns: Sequence[str]) -> bool:
    return len(patterns) <= FILTER_PATTERNS and all(len(pattern) <= PATTERN_LENGTH for pattern in patterns)


def _jobs_about_drafts(jobs: Mapping[str, Any]) -> set[str]:
    needed_by: dict[str, list[str]] = {}
    for job_id, job in jobs.items():
        for needed in as_strings(as_mapping(job).get("needs")):
            needed_by.setdefault(needed, []).append(job_id)
    to_visit = [job_id for job_id, job in jobs.items() if "draft" in str(as_mapping(job).get("if"))]
    reached = set()
    while to_visit:
        job_id = to_visit.pop()
        reached.add(job_id)
        to_visit += needed_by.pop(job_id, [])
    return reached


def _as_pattern(name: object) -> str:
    return _EXPRESSION.sub("*", str(name).lower().replace("[", "[[]"))


def as_mapping(value: Any) -> Mapping[str, Any]:
    return value if isinstance(value, dict) else {}


def as_strings(value: Any) -> tuple[str, ...]:
    """Wherever a workflow takes a list, it also takes a single value."""
    items = value if isinstance(value, list) else [value]
    return tuple(str(item) for item in items if isinstance(item, str | int | float))
