"""Reads a repository's GitHub Actions workflows for what they mean to morph.

The decider is the workflow that runs morph. The signal is a workflow without rights that runs on pull requests only to
wake the decider.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from bot.formats.text import too_large
from bot.model.errors import FileError
from bot.model.files import Tree
from bot.model.limits import DOCUMENT_BYTES
from bot.model.regex import regex
from bot.policy.ci.filters import is_selected
from bot.policy.ci.workflow_files import (
    WORKFLOWS_FOLDER,
    WorkflowFile,
    WorkflowJob,
    as_mapping,
    as_strings,
    is_workflow_path,
    read_workflow,
)

DECIDER = "morph"
SIGNAL = "morph signal"
DECIDER_PATH = f"{WORKFLOWS_FOLDER}/morph.yml"
SIGNAL_PATH = f"{WORKFLOWS_FOLDER}/morph-signal.yml"

_APP_TOKEN = "actions/create-github-app-token@"
_DEPLOYS = regex(r"deploy|release|publish", re.IGNORECASE)


@dataclass(frozen=True)
class ActionCall:
    """The step that runs morph, and what its token may do."""

    uses: str
    own_token: bool
    """The token is not `GITHUB_TOKEN`."""
    as_app: bool
    permissions: Mapping[str, str] | None
    """This is None when the workflow does not say."""
    environment: str | None

    def may(self, permission: str, level: str) -> bool:
        """Returns whether the token has a permission. A team's own token is assumed to, if the workflow is silent."""
        if self.permissions is None:
            return self.own_token
        granted = self.permissions.get(permission, self.permissions.get("all"))
        return granted in (level, "write")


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
    def listener(self) -> WorkflowFile | None:
        """The workflow that hears of pull requests: the signal, unless the decider hears of them itself."""
        if self.decider and needs_signal(self.decider):
            return self.signal
        return self.decider

    @property
    def call(self) -> ActionCall | None:
        if not self.decider:
            return None
        for job in self.decider.jobs:
            if call := _action_call(job):
                return call
        return None

    def ci(self, default_branch: str) -> list[WorkflowFile]:
        return [file for file in self.others if is_ci(file, default_branch)]

    def deployments(self, default_branch: str) -> list[WorkflowFile]:
        """Returns what a merge should start, apart from a mere repeat of CI."""
        return [file for file in self.others if self._should_follow_a_merge(file, default_branch)]

    def by_file(self, file_name: str) -> WorkflowFile | None:
        return next((file for file in self.files if file.file_name == file_name), None)

    def _should_follow_a_merge(self, file: WorkflowFile, default_branch: str) -> bool:
        if _deploys(file) and "closed" in file.filter("pull_request", "types"):
            return True
        if not runs_on_push_to(file, default_branch):
            return False
        starts_a_deployment = any(_deploys(other) and wakes_after(other, file) for other in self.others)
        only_after_merges = bool(file.filter("push", "branches")) and "pull_request" not in file.triggers
        return _deploys(file) or starts_a_deployment or only_after_merges

    def _named(self, name: str) -> WorkflowFile | None:
        return next((file for file in self.files if file.name == name), None)


def read_workflows(tree: Tree) -> Workflows:
    paths = [path for path in tree.files(WORKFLOWS_FOLDER) if is_workflow_path(path)]
    files = []
    unreadable = []
    for path, blob in tree.read(paths, DOCUMENT_BYTES).items():
        try:
            if blob.data is None:
                raise too_large(path)
            files.append(read_workflow(path, blob.data))
        except FileError as error:
            unreadable.append(error)
    return Workflows(tuple(files), tuple(unreadable))


def needs_signal(decider: WorkflowFile) -> bool:
    return "pull_request_target" not in decider.triggers


def wakes_after(file: WorkflowFile, other: WorkflowFile) -> bool:
    """Returns whether `file` starts when a run of `other` ends."""
    return is_selected(other.name, file.filter("workflow_run", "workflows"))


def runs_on_push_to(file: WorkflowFile, branch: str) -> bool:
    return "push" in file.triggers and file.triggers["push"].takes_branch(branch)


def is_ci(file: WorkflowFile, default_branch: str) -> bool:
    """Returns whether the workflow can run on an open pull request's head, where morph waits for it."""
    for event in ("pull_request", "pull_request_target"):
        if event in file.triggers and file.filter(event, "types") != ("closed",):
            return True
    if "push" not in file.triggers or file.triggers["push"].takes_only_tags:
        return False
    return file.filter("push", "branches") != (default_branch,)


def literal(name: str) -> str:
    """Escapes a workflow's name for `workflow_run`, where GitHub reads it as a pattern and rejects a bare `C++`."""
    return re.sub(r"[\\*?+\[\]]|^!", r"\\\g<0>", name)


def _deploys(file: WorkflowFile) -> bool:
    """Guesses from names and environments whether a workflow deploys."""
    if _DEPLOYS.search(f"{file.file_name} {file.name}"):
        return True
    for job in file.jobs:
        if "environment" in job.definition or _DEPLOYS.search(f"{job.id} {job.name} {job.definition.get('uses')}"):
            return True
        # Steps "publish" test results too, so they count only by the plainest word.
        if any("deploy" in f"{step.get('name')} {step.get('uses')} {step.get('run')}".lower() for step in job.steps):
            return True
    return False


def _action_call(job: WorkflowJob) -> ActionCall | None:
    inputs_of = {str(step["uses"]): as_mapping(step.get("with")) for step in job.steps if "uses" in step}
    # Teams run morph from their own copy, under any name.
    candidates = [uses for uses in inputs_of if not uses.startswith("actions/")]
    if not candidates:
        return None
    uses = next((candidate for candidate in candidates if "morph" in candidate.lower()), candidates[0])
    token = str(inputs_of[uses].get("token") or "github.token").lower()
    own_token = "github.token" not in token and "secrets.github_token" not in token
    app_inputs = [inputs for action, inputs in inputs_of.items() if action.startswith(_APP_TOKEN)]
    as_app = own_token and bool(app_inputs)
    if as_app:
        permissions = _app_permissions(app_inputs[0])
    elif own_token:
        permissions = None
    else:
        permissions = _permissions(job.definition["permissions"])
    return ActionCall(uses, own_token, as_app, permissions, _environment_of(job))


def _environment_of(job: WorkflowJob) -> str | None:
    environment = job.definition.get("environment")
    names = as_strings(as_mapping(environment).get("name") or environment)
    return names[0] if names else None


def _app_permissions(inputs: Mapping[str, Any]) -> Mapping[str, str] | None:
    prefix = "permission-"
    return {key.removeprefix(prefix): level for key, level in inputs.items() if key.startswith(prefix)} or None


def _permissions(value: object) -> Mapping[str, str] | None:
    if isinstance(value, str):
        return {"all": value.removesuffix("-all")}
    return value if isinstance(value, dict) else None
