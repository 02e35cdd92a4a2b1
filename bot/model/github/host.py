"""What a pass needs from GitHub. Every method may raise `HostError`, and may be called from any thread."""

from collections.abc import Sequence
from datetime import datetime
from typing import IO, Protocol

from bot.model.github.merge_methods import MergeMethod
from bot.model.github.people import Access, Person
from bot.model.github.pull import Artifact, Ci, Glance, Pull, Push, Reaction, Repository, Status, WorkflowRun

LEDGER_BRANCH = "morph-ledger"


class Host(Protocol):
    def now(self) -> datetime:
        """Returns GitHub's clock at its latest answer."""

    def requests_left(self) -> int | None:
        """Returns the smaller of the REST and GraphQL allowances, as of the latest answers."""

    def is_busy(self) -> bool:
        """Returns whether the hour's allowance is going so fast that morph should write only what matters."""

    def writes_sent(self) -> int:
        """Returns how many requests that write this run has sent."""

    def acts_as_app(self) -> bool:
        """Returns whether the token's merges and queue entries start workflows. Those of `GITHUB_TOKEN` do not."""

    def repository(self) -> Repository: ...

    def pull(self, number: int) -> Pull:
        """Reads a pull request. That takes one request, unless a list in it runs past a page."""

    def pulls_with_head(self, sha: str, owner: str | None = None, branch: str | None = None) -> list[int]:
        """Returns the pull requests at this commit or, given its owner, the open ones and the latest one from this
        branch.
        """

    def open_pulls(self) -> list[Glance]: ...

    def closed_pulls(self, since: datetime, with_merged: bool = True) -> list[Glance]:
        """Returns the closed pull requests that were updated since then, the latest first."""

    def access(self, person: Person) -> Access: ...

    def some_writers(self) -> dict[int, Access]:
        """Returns the access of as many writers as one request shows, by id."""

    def writers(self) -> frozenset[Person] | None:
        """Returns everyone with write access, or None if the token may not list them."""

    def admins(self) -> frozenset[str]:
        """Returns the logins of the admins that the token can see."""

    def review_requests(self) -> dict[str, int]:
        """Counts, by lower-case login, the awaited reviews of the hundred most recently active open pull requests."""

    def team(self, name: str) -> frozenset[str] | None:
        """Returns the lower-case logins in `org/team`, or None if the token cannot read it."""

    def pushes(self, repository: str, branch: str) -> list[Push] | None:
        """Returns a branch's activity since it was last created, newest first, or None if the token cannot read it."""

    def reported_at(self, sha: str, context: str) -> datetime | None:
        """Returns when this status was first posted on the commit."""

    def ci(self, sha: str) -> Ci:
        """Returns the checks and statuses of a commit, or none if GitHub no longer has it."""

    def ci_of(self, commits: Sequence[str]) -> dict[str, Ci]:
        """Works like `ci`, in one request for every five commits."""

    def disabled_workflows(self) -> frozenset[str]:
        """Returns the paths of the workflow files that GitHub will not run."""

    def artifacts(self, run: int) -> list[Artifact]:
        """Returns a workflow run's artifacts: of those that share a name, only the newest."""

    def artifacts_of(self, runs: Sequence[WorkflowRun]) -> dict[int, list[Artifact]]:
        """Works like `artifacts`, by run id, and in one request where the runs are recent."""

    def download(self, artifact: Artifact, into: IO[bytes], limit: int) -> None:
        """Raises `LimitError` past `limit` bytes, and `HostError` with status 410 once it has expired."""

    def post_status(self, sha: str, status: Status, url: str) -> None: ...

    def withdraw_status(self, sha: str, status: Status, url: str) -> None:
        """Posts a status that ends a green one. Unlike other calls, this may spend the reserve of requests."""

    def open_head(self, number: int) -> str | None:
        """Returns the head of a pull request, or None if it is closed.

        It may spend the reserve, and needs no GraphQL.
        """

    def green_statuses(self, sha: str) -> list[str]:
        """Returns the names of the statuses that say success. It may spend the reserve, and needs no GraphQL."""

    def add_comment(self, number: int, body: str) -> int:
        """Returns the comment's id."""

    def edit_comment(self, comment: int, body: str) -> None: ...

    def delete_comment(self, comment: int) -> None:
        """Does nothing if it is already gone."""

    def react(self, reactions: dict[str, Reaction]) -> None:
        """Reacts to comments and reviews, by node id, in as few requests as it can."""

    def request_review(self, number: int, logins: Sequence[str], teams: Sequence[str] = ()) -> None:
        """Teams are given as `org/team`. Raises `HostError` with status 422 if one of them cannot be asked."""

    def update_branch(self, number: int, expected_head: str) -> None:
        """Has GitHub merge the base into the branch, soon. Status 422 means a conflict, or that the head has moved."""

    def approve(self, number: int, sha: str, body: str) -> None: ...

    def dismiss(self, number: int, review: int, message: str) -> None: ...

    def merge(self, number: int, sha: str, method: MergeMethod) -> None:
        """Raises `HostError` with status 409 if the head or the base moved, and 403, 405 or 422 if GitHub refuses."""

    def enqueue(self, node_id: str, sha: str) -> None: ...

    def dispatch(self, workflow: str, ref: str, inputs: dict[str, str]) -> None: ...
