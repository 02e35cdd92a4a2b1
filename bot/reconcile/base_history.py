"""Reads what has happened on the base branch, with git. Each of these is asked only when a decision depends on it."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress

from bot.check.line_changes import read_line_changes
from bot.config.load import load_settings
from bot.config.settings import Settings
from bot.git.mirror import DEPTH, Mirror
from bot.model.errors import FileError, LimitError
from bot.model.evidence.line_changes import LineChanges
from bot.model.files import Commit
from bot.policy.merge.stale_base import MOST_COMMITS_BEHIND
from bot.policy.snapshot import BaseMovement
from bot.reconcile.git_reader import PullCode

_COMMITS_WITH_CI = 5


def base_movement(mirror: Mirror, code: PullCode) -> BaseMovement:
    if code.base_tip == code.merge_base:
        return BaseMovement()
    commits = len(mirror.commits("--first-parent", code.base_tip, f"^{code.merge_base}"))
    if commits >= MOST_COMMITS_BEHIND:
        return BaseMovement(commits, None)
    return BaseMovement(commits, _lines_between(mirror, code.merge_base, code.base_tip))


def latest_base_commits(mirror: Mirror, code: PullCode) -> list[str]:
    """Returns the commits whose CI says whether the base branch is green, newest first."""
    return [commit.sha for commit in mirror.commits("--first-parent", f"--max-count={_COMMITS_WITH_CI}", code.base_tip)]


def work_undone_by(mirror: Mirror, revert: Commit) -> Sequence[LineChanges]:
    return _lines_between(mirror, revert.sha, revert.parents[0]) or ()


def settings_at(mirror: Mirror, commit: str | None) -> Settings:
    """Returns the default settings, which trust nobody, where there is no commit or its settings cannot be read."""
    with suppress(FileError):
        if commit and mirror.have(commit):
            return load_settings(mirror.tree(commit))
    return Settings()


def recent_commits_to(mirror: Mirror, code: PullCode) -> Counter[str]:
    """Counts each person's recent commits to the changed files' folders, by every name that may be their login."""
    folders = {path.rpartition("/")[0] or path for path in code.change.paths}
    commits = {commit.sha: commit for commit in code.recent[:DEPTH] if len(commit.parents) == 1}
    touching = {
        sha
        for sha, version in mirror.written_by(list(commits.values()))
        if version.path in folders or version.path.rpartition("/")[0] in folders
    }
    counts: Counter[str] = Counter()
    for sha in touching:
        counts.update(_possible_logins(commits[sha]))
    return counts


def _possible_logins(commit: Commit) -> set[str]:
    """Returns the names that may be the login of a commit's author.

    GitHub's private addresses have the form `123+login@users.noreply.github.com`.
    """
    mailbox = commit.email.lower().partition("@")[0]
    return {commit.author.lower(), mailbox.rpartition("+")[2]}


def _lines_between(mirror: Mirror, old: str, new: str) -> tuple[LineChanges, ...] | None:
    try:
        return read_line_changes(mirror, mirror.changed(old, new))
    except LimitError:
        return None
