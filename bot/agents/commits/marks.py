"""Commits that tell later runs something about tasks, so that the branch is still all the state that a run needs."""

import json
import re
from collections.abc import Iterable
from enum import StrEnum

from bot.git.repo import Repo
from bot.model.files import Commit
from bot.model.regex import regex
from bot.policy.trust.revert_messages import reverted_commits

_TASKS = regex(r'^Tasks: (\[(?:"(?:[^"\\\n]|\\["\\/bfnrt]|\\u[0-9a-f]{4})*"(?:, (?="))?)*\])$', re.MULTILINE)


class CommitMark(StrEnum):
    """The first words of such a commit's subject."""

    UNTICKED = "Untick the tasks whose work was not accepted"
    DONE_EARLIER = "Tick work that other commits hold"
    FOR_A_PERSON = "Keep work for a person to judge"


def tasks_line(ids: Iterable[str]) -> str:
    """Returns the line with which the body of a marked commit starts."""
    return f"Tasks: {json.dumps(list(ids))}"


def marked_tasks(commit: Commit, mark: CommitMark) -> list[str]:
    """Returns the ids of the tasks that the commit names, if it bears the mark."""
    line = _TASKS.search(commit.message) if commit.message.startswith(mark) else None
    return json.loads(line[1]) if line else []


def marked_commits(repo: Repo, since: str, tip: str, mark: CommitMark) -> list[Commit]:
    """Returns the branch's commits that bear the mark, less those that someone has reverted."""
    commits = repo.commits(tip, f"^{since}") if tip != since else []
    reverted = tuple(sha for commit in commits for sha in reverted_commits(commit.message))
    return [commit for commit in commits if commit.message.startswith(mark) and not commit.sha.startswith(reverted)]
