"""A repository's GitHub Actions workflows, read for what they mean to morph."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import PurePosixPath
from typing import Any

import re2

from bot.formats.data import read_data, too_large
from bot.model.errors import FileError
from bot.model.files import Tree
from bot.model.limits import DOCUMENT_BYTES

FOLDER = ".github/workflows"
DECIDER = "morph"
SIGNAL = "morph signal"
DECIDER_PATH = f"{FOLDER}/morph.yml"
SIGNAL_PATH = f"{FOLDER}/morph-signal.yml"

_APP_TOKEN = "actions/create-github-app-token@"
_DEPLOYS = re.compile(r"deploy|release|publish", re.IGNORECASE)
_FILTER_PIECE = re.compile(r"\\.|\*\*|\[[^\]\[]+\]|.")
_WILDCARDS = {"**": ".*", "*": "[^/]*", "?": "?", "+": "+"}


@dataclass(frozen=True)
class WorkflowFile:
    path: str
    name: str
    """What `workflow_run` knows it by."""
    triggers: Mapping[str, Mapping[str, Any]]
    jobs: tuple[Mapping[str, Any], ...]
    """A job without permissions of its own has the workflow's."""

    @property
    def file(self) -> str:
        return PurePosixPath(self.path).name

    @property
    def needs_signal(self) -> bool:
        return "pull_request_target" not in self.triggers

    def filter(self, event: str, key: str) -> list[str]:
        return _strings(self.triggers.get(event, {}).get(key))

    def wakes_after(self, other: "WorkflowFile") -> bool:
        return matches(self.filter("workflow_run", "workflows"), other.name)

    def runs_on_push_to(self, branch: str) -> bool:
        if only := self.filter("push", "branches"):
            return matches(only, branch)
        return self._pushed_branches and not matches(self.filter("push", "branches-ignore"), branch)

    def is_ci(self, default_branch: str) -> bool:
        """Whether it can run on an open pull request's head, where morph waits for it."""
        events = (event for event in ("pull_request", "pull_request_target") if event in self.triggers)
        return any(self.filter(event, "types") != ["closed"] for event in events) or (
            self._pushed_branches and self.filter("push", "branches") != [default_branch]
        )

    @property
    def deploys(self) -> bool:
        """A guess, from names and environments."""
        names = [self.file, self.name, *(f"{job['id']} {job.get('name')} {job.get('uses')}" for job in self.jobs)]
        # Steps "publish" test results too, so they count only by the plainest word.
        steps = (
            f"{step.get('name')} {step.get('uses')} {step.get('run')}" for job in self.jobs for step in _steps(job)
        )
        return (
            any("environment" in job for job in self.jobs)
            or any(map(_DEPLOYS.search, names))
            or any("deploy" in step.lower() for step in steps)
        )

    @property
    def _pushed_branches(self) -> bool:
        filters = {key.removesuffix("-ignore") for key in self.triggers.get("push", {})}
        return "push" in self.triggers and ("branches" in filters or "tags" not in filters)


@dataclass(frozen=True)
class ActionCall:
    """The step that runs morph, and what its token may do."""

    uses: str
    own_token: bool
    """The token is not `GITHUB_TOKEN`."""
    as_app: bool
    permissions: Mapping[str, str] | None
    """None when the workflow does not say."""
    environment: str | None

    def may(self, permission: str, level: str) -> bool:
        """Gives a token that the workflow does not describe the benefit of the doubt."""
        if self.permissions is None:
            return self.own_token
        return self.permissions.get(permission, self.permissions.get("all")) in (level, "write")


@dataclass(frozen=True)
class Workflows:
    files: tuple[WorkflowFile, ...]
    unreadable: tuple[FileError, ...] = ()

    @property
    def decider(self) -> WorkflowFile | None:
        return self._named(DECIDER) or next((file for file in self.files if file.path == DECIDER_PATH), None)

    @property
    def signal(self) -> WorkflowFile | None:
        return self._named(SIGNAL)

    @property
    def others(self) -> list[WorkflowFile]:
        own = {file.path for file in (self.decider, self.signal) if file}
        return [file for file in self.files if file.path not in own]

    @property
    def call(self) -> ActionCall | None:
        calls = (_action_call(job) for job in self.decider.jobs) if self.decider else ()
        return next(filter(None, calls), None)

    def ci(self, default_branch: str) -> list[WorkflowFile]:
        return [file for file in self.others if file.is_ci(default_branch)]

    def deployments(self, default_branch: str) -> list[WorkflowFile]:
        """What a merge should start, apart from a mere repeat of CI."""

        def matters(file: WorkflowFile) -> bool:
            followed = any(other.deploys and other.wakes_after(file) for other in self.others)
            only_after_merges = file.filter("push", "branches") and "pull_request" not in file.triggers
            return file.deploys or followed or bool(only_after_merges)

        return [
            file
            for file in self.others
            if (file.runs_on_push_to(default_branch) and matters(file))
            or (file.deploys and "closed" in file.filter("pull_request", "types"))
        ]

    def by_file(self, file_name: str) -> WorkflowFile | None:
        return next((file for file in self.files if file.file == file_name), None)

    def _named(self, name: str) -> WorkflowFile | None:
        return next((file for file in self.files if file.name == name), None)


def read_workflows(tree: Tree) -> Workflows:
    paths = [path for path in tree.files(FOLDER) if re.fullmatch(rf"{FOLDER}/[^/]+\.ya?ml", path)]
    files, unreadable = [], []
    for path, blob in tree.read(paths, DOCUMENT_BYTES).items():
        try:
            if blob.data is None:
                raise too_large(path)
            files.append(read_workflow(path, blob.data))
        except FileError as error:
            unreadable.append(error)
    return Workflows(tuple(files), tuple(unreadable))


def read_workflow(path: str, data: bytes) -> WorkflowFile:
    top = _mapping(read_data(path, data).value)
    on = top.get("on")
    triggers = on if isinstance(on, dict) else dict.fromkeys(_strings(on))
    return WorkflowFile(
        path,
        str(top.get("name") or path),
        {event: _mapping(filters) for event, filters in triggers.items()},
        tuple(
            {"permissions": top.get("permissions"), **_mapping(job), "id": key}
            for key, job in _mapping(top.get("jobs")).items()
        ),
    )


def literal(name: str) -> str:
    """GitHub reads the names under `workflow_run` as patterns, and rejects the whole workflow over a bare `C++`."""
    return re.sub(r"[\\*?+\[\]]|^!", r"\\\g<0>", name)


def matches(patterns: Iterable[str], name: str) -> bool:
    """GitHub's filter patterns. The last that fits decides, and one that starts with `!` excludes."""
    fitting = [pattern for pattern in patterns if _fits(pattern.removeprefix("!"), name)]
    return bool(fitting) and not fitting[-1].startswith("!")


def _fits(pattern: str, name: str) -> bool:
    pieces = (
        _WILDCARDS.get(piece) or (piece if len(piece) > 2 else re2.escape(piece[-1]))
        for piece in _FILTER_PIECE.findall(pattern)
    )
    options = re2.Options()
    options.log_errors = False
    try:
        return re2.fullmatch("".join(pieces), name, options) is not None
    except re2.error:
        return False


def _action_call(job: Mapping[str, Any]) -> ActionCall | None:
    inputs = {str(step["uses"]): _mapping(step.get("with")) for step in _steps(job) if "uses" in step}
    # Teams run morph from their own copy, under any name.
    candidates = [uses for uses in inputs if not uses.startswith("actions/")]
    if not (uses := next((each for each in candidates if "morph" in each.lower()), next(iter(candidates), None))):
        return None
    token = str(inputs[uses].get("token") or "github.token").lower()
    own_token = "github.token" not in token and "secrets.github_token" not in token
    minted = next((given for each, given in inputs.items() if each.startswith(_APP_TOKEN)), None)
    environment = job.get("environment")
    return ActionCall(
        uses,
        own_token,
        as_app=own_token and minted is not None,
        permissions=_app_permissions(minted or {}) if own_token else _permissions(job["permissions"]),
        environment=next(iter(_strings(_mapping(environment).get("name") or environment)), None),
    )


def _steps(job: Mapping[str, Any]) -> list[dict[str, Any]]:
    return [_mapping(step) for step in job["steps"]] if isinstance(job.get("steps"), list) else []


def _app_permissions(inputs: Mapping[str, Any]) -> Mapping[str, str] | None:
    prefix = "permission-"
    return {key.removeprefix(prefix): level for key, level in inputs.items() if key.startswith(prefix)} or None


def _permissions(value: object) -> Mapping[str, str] | None:
    if isinstance(value, str):
        return {"all": value.removesuffix("-all")}
    return value if isinstance(value, dict) else None


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _strings(value: object) -> list[str]:
    items = value if isinstance(value, list) else [value]
    return [str(item) for item in items if isinstance(item, str | int | float)]
