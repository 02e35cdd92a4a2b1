"""Works out which pull requests an event is about. An event only says where to look."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from bot.model.errors import UsageError
from bot.model.github.host import Host
from bot.model.regex import regex
from bot.policy.status_names import PREFIX

_QUEUE_BRANCH = regex(r"gh-readonly-queue/.+/pr-(\d+)-([0-9a-f]{40,64})$")
_REVIEW_EVENTS = ("pull_request_review", "pull_request_review_comment")
_HARMLESS = ("success", "neutral", "skipped")


@dataclass(frozen=True, slots=True)
class Queued:
    number: int
    base: str
    """The commit that it is queued behind."""
    head: str


class Chore(Enum):
    SWEEP = auto()
    REVERTS = auto()


@dataclass(frozen=True, slots=True)
class AtCommit:
    """The pull requests at a commit, or from a branch, whose numbers GitHub must be asked for."""

    sha: str
    owner: str | None = None
    branch: str | None = None


Target = int | Queued | Chore


@dataclass(frozen=True, slots=True)
class Trigger:
    subjects: Sequence[Target | AtCommit]
    may_restrict: bool = True
    """False if the event cannot be a reason to turn a green gate off, and so is not worth the reserve of requests."""

    def targets(self, host: Host) -> list[Target]:
        targets: list[Target] = []
        for subject in self.subjects:
            if isinstance(subject, AtCommit):
                targets += host.pulls_with_head(subject.sha, subject.owner, subject.branch)
            else:
                targets.append(subject)
        return targets


def read_trigger(name: str, payload: dict[str, Any]) -> Trigger:
    try:
        return _trigger(name, payload)
    except (KeyError, TypeError, AttributeError) as error:
        raise UsageError(f"The payload is not that of a {name} event ({error!r}). Pass --pr instead.") from error


def _trigger(name: str, payload: dict[str, Any]) -> Trigger:
    match name:
        case "pull_request" | "pull_request_target" | "pull_request_review" | "pull_request_review_comment":
            return Trigger([payload["pull_request"]["number"]], may_restrict=name in _REVIEW_EVENTS)
        case "issue_comment":
            issue = payload["issue"]
            return Trigger([issue["number"]] if "pull_request" in issue else [])
        case "workflow_run":
            run = payload["workflow_run"]
            may_restrict = run.get("event") in _REVIEW_EVENTS or run.get("conclusion") not in _HARMLESS
            return Trigger(_subjects_of_run(run, payload.get("repository", {})), may_restrict)
        case "status":
            return _trigger_of_status(payload)
        case "check_run" | "check_suite":
            return Trigger([AtCommit(payload[name]["head_sha"])], payload[name].get("conclusion") not in _HARMLESS)
        case "merge_group":
            group = payload["merge_group"]
            return Trigger(_queued(group["head_ref"], group["head_sha"], group["base_sha"]))
        case "push":
            return Trigger([Chore.REVERTS])
        case _:
            inputs = payload.get("inputs") or {}
            return Trigger([_number(inputs.get("pr")) or Chore.SWEEP])


def _trigger_of_status(payload: dict[str, Any]) -> Trigger:
    sha = payload["sha"]
    if payload["context"].lower().startswith(PREFIX):
        return Trigger([])
    if payload.get("state") not in _HARMLESS:
        return Trigger([AtCommit(sha)])
    # Asking by branch spares the GraphQL allowance. It can miss a fork at the same commit, so a failure does not.
    branches = [branch["name"] for branch in payload.get("branches") or () if branch["commit"]["sha"] == sha]
    if len(branches) == 1:
        return Trigger([AtCommit(sha, payload["repository"]["owner"]["login"], branches[0])], may_restrict=False)
    return Trigger([AtCommit(sha)], may_restrict=False)


def _subjects_of_run(run: dict[str, Any], repository: dict[str, Any]) -> Sequence[Target | AtCommit]:
    if run.get("event") == "merge_group":
        return _queued(run["head_branch"], run["head_sha"])
    if run.get("event") in _REVIEW_EVENTS:
        # Such a run names this repository as its source even for a fork, so its branch may be a namesake of ours.
        return [AtCommit(run["head_sha"])]
    source = run.get("head_repository") or {}
    if source.get("full_name") == repository.get("full_name"):
        # The list leaves out forks' pull requests, and has those that others opened from this repository into theirs.
        listed = run.get("pull_requests") or ()
        if numbers := [pull["number"] for pull in listed if pull["base"]["repo"]["id"] == repository.get("id")]:
            return numbers
        if run.get("head_branch") == repository.get("default_branch"):
            return [Chore.REVERTS]
    owner = source.get("owner") or {}
    return [AtCommit(run["head_sha"], owner.get("login"), run.get("head_branch"))]


def _queued(branch: str, head: str, base: str | None = None) -> list[Queued]:
    match = _QUEUE_BRANCH.search(branch)
    return [Queued(int(match[1]), base or match[2], head)] if match else []


def _number(text: object) -> int | None:
    digits = str(text or "").strip().removeprefix("#")
    if not digits:
        return None
    if not digits.isdecimal():
        raise UsageError(
            f"The input `pr` is {digits!r}. It takes the number of a pull request, or nothing for a sweep."
        )
    return int(digits)
