"""The default branch's history as a series of changes, read on all cores."""

from collections.abc import Iterator, Sequence
from functools import partial

from bot.check.change import change_or_refusal
from bot.check.pool import in_parallel
from bot.config.settings import Settings
from bot.git.repo import Repo
from bot.model.change import Change, Intent
from bot.model.errors import GitError, MorphError
from bot.model.files import Commit
from bot.model.findings import Severity
from bot.model.rules.security import NOT_CHECKED


def landed(repo: Repo, tip: str, last: int) -> list[Commit]:
    """Oldest first. Where a shallow clone is cut off, what its oldest commit changed cannot be known."""
    commits = repo.commits("--first-parent", f"--max-count={last}", tip)[::-1]
    is_shallow = repo.run("rev-parse", "--is-shallow-repository") == "true"
    return [commit for commit in commits if commit.parents or not is_shallow]


def changes(repo: Repo, commits: Sequence[Commit], settings: Settings) -> Iterator[tuple[Commit, Change]]:
    read = partial(_change, repo, settings)
    for commit, change in zip(commits, in_parallel(read, commits), strict=True):
        if change is None:
            raise MorphError(f"The process that was reading commit {commit.sha[:7]} died. Try a smaller --last.")
        yield commit, change


def _change(repo: Repo, settings: Settings, commit: Commit) -> Change:
    title, _, body = commit.message.partition("\n")
    parent = next(iter(commit.parents), None)
    try:
        return change_or_refusal(repo, parent, commit.sha, settings, Intent(title, body), advice=False)
    except GitError as error:
        # A gap in the clone says nothing about the change: it is neither blocked nor approved.
        unread = NOT_CHECKED.finding(".", 1, str(error), fingerprint=commit.sha, severity=Severity.WARNING)
        return Change(commits=(commit,), findings=(unread,))
