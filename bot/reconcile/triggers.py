"""An event only says where to look."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from bot.model.errors import UsageError
from bot.model.host import Host
from bot.policy.status_names import PREFIX

_QUEUE_BRANCH = re.compile(r"gh-readonly-queue/.+/pr-(\d+)-([0-9a-f]{40,64})$")


@dataclass(frozen=True, slots=True)
class Queued:
    number: int
    base: str
    """The commit that it is queued behind."""
    head: str


class Chore(Enum):
    SWEEP = auto()
    REVERTS = auto()


Target = int | Queued | Chore


def targets(name: str, payload: dict[str, Any], host: Callable[[], Host]) -> list[Target]:
    try:
        return list(_targets(name, payload, host))
    except (KeyError, TypeError, AttributeError) as error:
        raise UsageError(f"The payload is not that of a {name} event ({error!r}). Pass --pr instead.") from error


def _targets(name: str, payload: dict[str, Any], host: Callable[[], Host]) -> Iterator[Target]:
    match name:
        case "pull_request" | "pull_request_target" | "pull_request_review" | "pull_request_review_comment":
            yield payload["pull_request"]["number"]
        case "issue_comment":
            yield from [payload["issue"]["number"]] if "pull_request" in payload["issue"] else []
        case "workflow_run":
            yield from _of_run(payload["workflow_run"], payload.get("repository", {}), host)
        case "status":
            yield from [] if payload["context"].lower().startswith(PREFIX) else host().pulls_with_head(payload["sha"])
        case "check_run" | "check_suite":
            yield from host().pulls_with_head(payload[name]["head_sha"])
        case "merge_group":
            group = payload["merge_group"]
            yield from _queued(group["head_ref"], group["head_sha"], group["base_sha"])
        case "push":
            yield Chore.REVERTS
        case _:
            yield _number((payload.get("inputs") or {}).get("pr")) or Chore.SWEEP


def _of_run(run: dict[str, Any], repository: dict[str, Any], host: Callable[[], Host]) -> Iterator[Target]:
    if run.get("event") == "merge_group":
        yield from _queued(run["head_branch"], run["head_sha"])
        return
    source = run.get("head_repository") or {}
    is_own = source.get("full_name") == repository.get("full_name")
    # The list leaves out forks' pull requests, and has those that others opened from this repository into theirs.
    listed = [
        pull["number"] for pull in run.get("pull_requests") or () if pull["base"]["repo"]["id"] == repository.get("id")
    ]
    if is_own and listed:
        yield from listed
    elif is_own and run.get("head_branch") == repository.get("default_branch"):
        yield Chore.REVERTS
    else:
        yield from host().pulls_with_head(
            run["head_sha"], (source.get("owner") or {}).get("login"), run.get("head_branch")
        )


def _queued(branch: str, head: str, base: str | None = None) -> Iterator[Queued]:
    if found := _QUEUE_BRANCH.search(branch):
        yield Queued(int(found[1]), base or found[2], head)


def _number(text: object) -> int | None:
    if not (digits := str(text or "").strip().removeprefix("#")):
        return None
    if not digits.isdecimal():
        raise UsageError(
            f"The input `pr` is {digits!r}. It takes the number of a pull request, or nothing for a sweep."
        )
    return int(digits)
