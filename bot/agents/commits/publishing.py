"""Pushes a run's branch and opens its pull request."""

import os

from bot.agents.commits.branch import branch_name
from bot.formats.secrets.masking import masked
from bot.git.repo import Repo
from bot.github.connection import Connection
from bot.github.host import GitHub
from bot.model.errors import GitError, UsageError
from bot.model.runs import Run
from bot.render.runs import pull_request_body


def connect() -> GitHub:
    return GitHub(Connection.from_environment(os.environ))


class Publisher:
    """Made before the run, so that a missing token or remote costs no agent's time."""

    def __init__(self, repo: Repo) -> None:
        if "origin" not in repo.run("remote").split():
            raise UsageError("--open-pr pushes to the remote named origin, and there is none. Add it.")
        self._repo, self._github = repo, connect()
        self._base = self._github.repository().default_branch

    def publish(self, run: Run) -> str | None:
        """Returns the pull request's address, or None if the base branch already has everything."""
        if self._repo.is_ancestor(run.commit, f"refs/remotes/origin/{self._base}"):
            return None
        branch = branch_name(run.feature)
        pushed = self._repo.git.run("push", "--quiet", "origin", f"{run.commit}:refs/heads/{branch}", ok=None)
        if pushed.status:
            raise GitError(f"The work is on {run.branch}, but git could not push it: {masked(pushed.complaint)}")
        return self._github.open_pull(branch, self._base, run.feature, pull_request_body(run))
