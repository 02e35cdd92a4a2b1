"""The default branch's history as a series of changes, read on all cores."""

import logging
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from bot.check.change import change_or_refusal
from bot.check.pool import in_parallel
from bot.check.risk.later_fixes import later_fixes
from bot.check.scan import MISSING_FROM_CLONE
from bot.config.settings import Settings
from bot.git.repo import Repo
from bot.model.change import Change, Intent
from bot.model.errors import GitError, MorphError
from bot.model.evidence.risk import Hindsight
from bot.model.files import Commit
from bot.model.findings import Severity
from bot.model.regex import regex
from bot.model.rules.security import NOT_CHECKED

log = logging.getLogger(__name__)

_MERGE_SUBJECT = regex(r"Merge pull request #\d+ from [^/\s]+/(\S+)")


def landed(repo: Repo, tip: str, last: int) -> list[Commit]:
    """Returns the latest changes, oldest first. What the oldest commit of a shallow clone changed cannot be known."""
    commits = repo.commits("--first-parent", f"--max-count={last}", tip)[::-1]
    is_shallow = repo.run("rev-parse", "--is-shallow-repository") == "true"
    return [commit for commit in commits if commit.parents or not is_shallow]


def changes(repo: Repo, commits: Sequence[Commit], settings: Settings) -> Iterator[tuple[Commit, Change]]:
    read = partial(_change, repo, settings)
    for commit, change in zip(commits, in_parallel(read, commits), strict=True):
        if change is None:
            raise MorphError(f"The process that was reading commit {commit.sha[:7]} died. Try a smaller --last.")
        yield commit, change


def hindsight_of(repo: Repo, tip: str, commits: Sequence[Commit], settings: Settings) -> dict[str, Hindsight] | None:
    """Returns what became of each source change, or None if the clone lacks the files to tell."""
    try:
        return later_fixes(repo, tip, {commit.sha: [commit.sha] for commit in commits}, settings)
    except GitError as error:
        log.debug("Could not look for later fixes: %s", error)
        return None


def _change(repo: Repo, settings: Settings, commit: Commit) -> Change:
    parent = next(iter(commit.parents), None)
    try:
        change = change_or_refusal(repo, parent, commit.sha, settings, _intent(commit), advice=False)
    except GitError as error:
        return _unread(commit, str(error))
    for finding in change.findings:
        if finding.rule == NOT_CHECKED.id and MISSING_FROM_CLONE in finding.message:
            return _unread(commit, finding.message)
    return change


def _unread(commit: Commit, problem: str) -> Change:
    """Returns a change that says that it could not be read.

    A gap in the clone says nothing about the change, so it is neither blocked nor approved.
    """
    finding = replace(NOT_CHECKED.about_change(problem, fingerprint=commit.sha), severity=Severity.WARNING)
    return Change(commits=(commit,), findings=(finding,))


def _intent(commit: Commit) -> Intent:
    """Returns what the pull request said. GitHub's merge commits name the branch, and hold the title in their body."""
    subject, _, body = commit.message.partition("\n")
    if merge := _MERGE_SUBJECT.match(subject):
        title, _, description = body.strip().partition("\n")
        return Intent(title, description, branch=merge[1])
    return Intent(subject, body)
