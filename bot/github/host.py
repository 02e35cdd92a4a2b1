"""The `Host` that is GitHub."""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime
from typing import IO
from urllib.parse import quote

from bot.github import payloads, queries
from bot.github.allowance import GRAPHQL, RESERVE, REST
from bot.github.artifact_lists import artifacts_of_run, artifacts_of_runs
from bot.github.client import Client
from bot.github.connection import Connection
from bot.github.graph import Graph
from bot.github.payloads import Model, parse
from bot.github.replies import Json
from bot.model.errors import HostError, LimitError, RateLimitError
from bot.model.github.merge_methods import MergeMethod
from bot.model.github.people import GHOST, Access, Person
from bot.model.github.pull import Artifact, Ci, Glance, Pull, Push, Reaction, Repository, Status, WorkflowRun

_ACCESS = {"admin": Access.ADMIN, "write": Access.WRITE, "read": Access.READ, "none": Access.READ}
_HIDDEN = (403, 404)
"""GitHub answers 404 for much that a token may not see."""
_REACTIONS_PER_REQUEST = 20
_MAY_NOT_APPROVE = (
    'GitHub Actions is not permitted to approve pull requests. An admin turns on "Allow GitHub Actions to create and '
    'approve pull requests" under Settings, Actions, General.'
)


class GitHub:
    """`bot.model.github.host.Host` says what each method promises."""

    def __init__(self, connection: Connection, sleep: Callable[[float], None] = time.sleep) -> None:
        self.client = Client(connection, sleep)
        self._graph = Graph(self.client)
        self._repo = f"/repos/{connection.repository}"
        self._owner = connection.repository.partition("/")[0]
        self._peeked: dict[int, Pull] = {}

    def now(self) -> datetime:
        if self.client.date is None:
            self._graph.viewer()
        if self.client.date is None:
            raise HostError("GitHub's answers carry no Date header. Check the proxy in front of it.")
        return self.client.date

    def requests_left(self) -> int | None:
        return self.client.allowance.least_left()

    def is_busy(self) -> bool:
        return self.client.allowance.is_busy()

    def writes_sent(self) -> int:
        return self.client.allowance.writes

    def acts_as_app(self) -> bool:
        return self._graph.viewer().login not in ("github-actions", "github-actions[bot]")

    def repository(self) -> Repository:
        return self._graph.repository()

    def pull(self, number: int) -> Pull:
        return self._peeked.pop(number, None) or self._graph.pull(number)

    def peek(self, number: int) -> Pull:
        """Reads a pull request, and keeps it as the answer to the next call of `pull`."""
        self._peeked[number] = self._graph.pull(number)
        return self._peeked[number]

    def pulls_with_head(self, sha: str, owner: str | None = None, branch: str | None = None) -> list[int]:
        if not (owner and branch):
            return self._graph.pulls_at(sha)
        # This is a run's first request, so nothing has told yet whether only the reserve is left.
        self.client.ask_allowance()
        try:
            pulls = list(self._list(payloads.PullPayload, "pulls", {"head": f"{owner}:{branch}", "state": "all"}))
        except RateLimitError:
            pulls = []
        latest = [max(pull.number for pull in pulls)] if pulls else []
        still_open = [pull.number for pull in pulls if pull.state == "open"]
        # With none open, the branch may have been renamed since the event, or the commit may be a fork's as well.
        return sorted({*latest, *(still_open or self._graph.pulls_at(sha))})

    def open_pulls(self) -> list[Glance]:
        return self._graph.open_pulls()

    def closed_pulls(self, since: datetime, with_merged: bool = True) -> list[Glance]:
        return self._graph.closed_pulls(since, with_merged)

    def access(self, person: Person) -> Access:
        if person == GHOST:
            return Access.READ
        if listed := self._graph.listed_writers.get(person.id):
            return listed
        try:
            return self._access(person) or self._access_by_id(person)
        except RateLimitError:
            raise
        except HostError:
            return Access.UNKNOWN

    def some_writers(self) -> dict[int, Access]:
        if self._graph.listed_writers:
            return self._graph.listed_writers
        with _tolerating(*_HIDDEN):
            users = self.client.rest("GET", f"{self._repo}/collaborators", params={"per_page": 100})
            collaborators = (parse(payloads.CollaboratorPayload, user) for user in users)
            writers = (user for user in collaborators if user.permissions.push)
            return {user.id: Access.ADMIN if user.permissions.admin else Access.WRITE for user in writers}
        return {}

    def writers(self) -> frozenset[Person] | None:
        with _tolerating(*_HIDDEN):
            if self._graph.in_organization():
                # To a token that cannot read teams, GitHub lists only direct collaborators and does not say so.
                # A team would then pass for a solo maintainer, who may approve their own work.
                self.client.rest("GET", f"/orgs/{self._owner}/teams", params={"per_page": 1})
            users = self._list(payloads.CollaboratorPayload, "collaborators")
            return frozenset(user.person for user in users if user.permissions.push)
        return None

    def admins(self) -> frozenset[str]:
        with _tolerating(*_HIDDEN):
            users = self._list(payloads.CollaboratorPayload, "collaborators", {"permission": "admin"})
            return frozenset(user.login for user in users)
        return frozenset()

    def review_requests(self) -> dict[str, int]:
        return self._graph.review_requests()

    def team(self, name: str) -> frozenset[str] | None:
        org, _, slug = name.removeprefix("@").lower().partition("/")
        with _tolerating(*_HIDDEN):
            members = self.client.paginate(f"/orgs/{_segment(org)}/teams/{_segment(slug)}/members")
            return frozenset(parse(payloads.UserPayload, member).login.lower() for member in members)
        return None

    def pushes(self, repository: str, branch: str) -> list[Push] | None:
        with _tolerating(*_HIDDEN):
            activity = self.client.paginate(f"/repos/{repository}/activity", {"ref": f"refs/heads/{branch}"})
            return list(_pushes(parse(payloads.ActivityPayload, entry) for entry in activity))
        return None

    def reported_at(self, sha: str, context: str) -> datetime | None:
        with _tolerating(404, 422):
            statuses = self._list(payloads.StatusPayload, f"commits/{sha}/statuses")
            times = (status.created_at for status in statuses if status.context.lower() == context.lower())
            return min(times, default=None)
        return None

    def ci(self, sha: str) -> Ci:
        return self.ci_of([sha])[sha]

    def ci_of(self, commits: Sequence[str]) -> dict[str, Ci]:
        return dict.fromkeys(commits, Ci()) | self._graph.ci_of(commits)

    def disabled_workflows(self) -> frozenset[str]:
        workflows = self._list(payloads.WorkflowPayload, "actions/workflows", key="workflows")
        return frozenset(workflow.path for workflow in workflows if workflow.state != "active")

    def artifacts(self, run: int) -> list[Artifact]:
        return artifacts_of_run(self.client, run)

    def artifacts_of(self, runs: Sequence[WorkflowRun]) -> dict[int, list[Artifact]]:
        return artifacts_of_runs(self.client, runs)

    def download(self, artifact: Artifact, into: IO[bytes], limit: int) -> None:
        if artifact.size > limit:
            raise LimitError(f"The artifact {artifact.name} is larger than {limit:,} bytes.")
        self.client.download(f"{self._repo}/actions/artifacts/{artifact.id}/zip", into, limit)

    def post_status(self, sha: str, status: Status, url: str) -> None:
        self.client.rest("POST", f"{self._repo}/statuses/{sha}", _status_body(status, url))

    def withdraw_status(self, sha: str, status: Status, url: str) -> None:
        self.client.rest(
            "POST", f"{self._repo}/statuses/{sha}", _status_body(status, url), urgent=True, repeatable=True
        )

    def open_head(self, number: int) -> str | None:
        pull = parse(payloads.PullPayload, self.client.rest("GET", f"{self._repo}/pulls/{number}", urgent=True))
        return pull.head.sha if pull.state == "open" else None

    def green_statuses(self, sha: str) -> list[str]:
        listed = self.client.paginate(f"{self._repo}/commits/{sha}/status", key="statuses", urgent=True)
        statuses = (parse(payloads.StatusPayload, status) for status in listed)
        return [status.context for status in statuses if status.state == "success"]

    def add_comment(self, number: int, body: str) -> int:
        comment = self.client.rest("POST", f"{self._repo}/issues/{number}/comments", {"body": body})
        return parse(payloads.IdPayload, comment).id

    def edit_comment(self, comment: int, body: str) -> None:
        node = self._graph.comment_nodes.get(comment)
        if not (node and self._should_spare_rest()):
            try:
                self.client.rest("PATCH", f"{self._repo}/issues/comments/{comment}", {"body": body})
                return
            except RateLimitError:
                if not node or (self.client.allowance.left(REST) or 0) > RESERVE:
                    raise
        self.client.graphql(queries.EDIT_COMMENT, {"comment": node, "body": body})

    def delete_comment(self, comment: int) -> None:
        with _tolerating(404):
            self.client.rest("DELETE", f"{self._repo}/issues/comments/{comment}")

    def react(self, reactions: dict[str, Reaction]) -> None:
        inputs = [{"subjectId": subject, "content": reaction.value} for subject, reaction in reactions.items()]
        for start in range(0, len(inputs), _REACTIONS_PER_REQUEST):
            batch = {f"r{n}": item for n, item in enumerate(inputs[start : start + _REACTIONS_PER_REQUEST])}
            # A comment that was deleted in the meantime needs no reaction.
            self.client.graphql(queries.react(len(batch)), batch, ignore=frozenset({"NOT_FOUND"}))

    def request_review(self, number: int, logins: Sequence[str], teams: Sequence[str] = ()) -> None:
        body = {"reviewers": list(logins), "team_reviewers": [team.rpartition("/")[2] for team in teams]}
        self.client.rest("POST", f"{self._repo}/pulls/{number}/requested_reviewers", body)

    def update_branch(self, number: int, expected_head: str) -> None:
        self.client.rest("PUT", f"{self._repo}/pulls/{number}/update-branch", {"expected_head_sha": expected_head})

    def approve(self, number: int, sha: str, body: str) -> None:
        review = {"commit_id": sha, "event": "APPROVE", "body": body}
        try:
            self.client.rest("POST", f"{self._repo}/pulls/{number}/reviews", review)
        except HostError as error:
            if error.status == 422 and not self.acts_as_app() and "your own" not in str(error):
                raise HostError(_MAY_NOT_APPROVE, 422) from error
            raise

    def dismiss(self, number: int, review: int, message: str) -> None:
        path = f"{self._repo}/pulls/{number}/reviews/{review}/dismissals"
        self.client.rest("PUT", path, {"message": message}, urgent=True)

    def merge(self, number: int, sha: str, method: MergeMethod) -> None:
        try:
            self.client.rest("PUT", f"{self._repo}/pulls/{number}/merge", {"sha": sha, "merge_method": method.value})
        except HostError as error:
            # GitHub sends this passing conflict with the same status as a lasting refusal.
            if error.status == 405 and "Base branch was modified" in str(error):
                raise HostError(str(error), 409) from error
            raise

    def enqueue(self, node_id: str, sha: str) -> None:
        self.client.graphql(queries.ENQUEUE, {"pull": node_id, "sha": sha})

    def dispatch(self, workflow: str, ref: str, inputs: dict[str, str]) -> None:
        file = _segment(workflow.removeprefix(".github/workflows/"))
        path = f"{self._repo}/actions/workflows/{file}/dispatches"
        # It is on record as started by now, so no later run would make up for it.
        self.client.rest("POST", path, {"ref": ref, "inputs": inputs}, urgent=True)

    def open_pull(self, head: str, base: str, title: str, body: str) -> str:
        """Returns the URL of the open pull request between these branches, which is opened if there is none."""
        path = f"{self._repo}/pulls"
        existing = self.client.rest("GET", path, params={"head": f"{self._owner}:{head}", "base": base})
        new = {"head": head, "base": base, "title": title, "body": body}
        pull = existing[0] if existing else self.client.rest("POST", path, new)
        return parse(payloads.PullPayload, pull).html_url

    def _should_spare_rest(self) -> bool:
        """Returns whether to ask through GraphQL where either API would do.

        REST and GraphQL each have an allowance. In a busy hour, what either can do goes to the fuller one.
        """
        allowance = self.client.allowance
        return allowance.is_busy() and (allowance.left(GRAPHQL) or 0) > (allowance.left(REST) or 0)

    def _list(
        self, model: type[Model], path: str, params: Json | None = None, key: str | None = None
    ) -> Iterator[Model]:
        return (parse(model, item) for item in self.client.paginate(f"{self._repo}/{path}", params, key))

    def _access(self, person: Person) -> Access | None:
        """Returns the person's access, or None if the login is no longer theirs, as after a rename."""
        try:
            answer = self.client.rest("GET", f"{self._repo}/collaborators/{_segment(person.login)}/permission")
        except HostError as error:
            if error.status == 404 and "is not a user" in str(error):
                return None
            raise
        access = parse(payloads.AccessPayload, answer)
        if access.user and access.user.id != person.id:
            return None
        return _ACCESS.get(access.permission, Access.UNKNOWN)

    def _access_by_id(self, person: Person) -> Access:
        with _tolerating(404):
            renamed = parse(payloads.UserPayload, self.client.rest("GET", f"/user/{person.id}")).person
            if renamed != person:
                return self._access(renamed) or Access.UNKNOWN
        return Access.READ


@contextmanager
def _tolerating(*statuses: int) -> Iterator[None]:
    try:
        yield
    except HostError as error:
        if error.status not in statuses:
            raise


def _segment(text: str) -> str:
    return quote(text, safe="")


def _status_body(status: Status, url: str) -> Json:
    body = {"context": status.context, "state": status.state, "description": status.description}
    return body | {"target_url": url or None}


def _pushes(activity: Iterator[payloads.ActivityPayload]) -> Iterator[Push]:
    for position, entry in enumerate(activity):
        if entry.activity_type == "branch_deletion":
            if position:
                return
            # Branches are deleted once merged, and who pushed to them still matters.
            continue
        created = entry.activity_type == "branch_creation"
        pusher = entry.actor.person if entry.actor else GHOST
        yield Push(None if created else entry.before, entry.after, pusher, entry.timestamp)
        if created:
            return
