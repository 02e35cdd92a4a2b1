"""Reads through GraphQL: one request for the whole picture, and more only for a list that runs past its page."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from itertools import islice, takewhile
from typing import Any

from bot.github import nodes, queries, values
from bot.github.checks import ci_from_suites
from bot.github.client import Client
from bot.github.nodes import Item, NodePage
from bot.github.payloads import parse
from bot.github.replies import Json, UnknownFieldError
from bot.model import limits
from bot.model.errors import HostError
from bot.model.github.host import LEDGER_BRANCH
from bot.model.github.people import Access
from bot.model.github.pull import Ci, Glance, Pull, Repository

_LEDGER = f"refs/heads/{LEDGER_BRANCH}"
_GLANCES_PER_PAGE = 50
_FEWEST_GLANCES = 10
_MOST_THREADS = 500
# These sizes keep each request at one point of the hourly allowance.
_SUITES_WITH_A_PULL = 75
_COMMITS_PER_REQUEST = 5
_SUITES_PER_REQUEST = 140


class Graph:
    def __init__(self, client: Client) -> None:
        self._client = client
        self._viewer: nodes.ActorNode | None = None
        self._in_organization: bool | None = None
        self._unknown_fields: set[str] = set()
        self.listed_writers: dict[int, Access] = {}
        """The writers, by id, that came with the latest pull request. It says nothing of those whom it leaves out."""
        self.comment_nodes: dict[int, str] = {}
        """The node ids of the comments that were read."""

    def viewer(self) -> nodes.ActorNode:
        """Returns who the token is. `GET /user` would be refused to the Actions token and to an App's."""
        if self._viewer is None:
            self._viewer = parse(nodes.ActorNode, self._client.graphql(queries.VIEWER)["viewer"])
        return self._viewer

    def in_organization(self) -> bool:
        if self._in_organization is None:
            self.repository()
        return bool(self._in_organization)

    def repository(self) -> Repository:
        data = self._ask(queries.REPOSITORY, ledger=_LEDGER)
        return values.repository(parse(nodes.RepositoryNode, data["repository"]))

    def pull(self, number: int) -> Pull:
        data = self._ask(queries.PULL, number=number, ledger=_LEDGER, suites=_SUITES_WITH_A_PULL)
        answer = parse(nodes.PullAnswer, data["repository"])
        pull = values.pull(answer)
        self.listed_writers = values.listed_writers(answer)
        self.comment_nodes |= {node.full_database_id: node.id for node in answer.pull_request.comments.nodes}
        # The last commit of the list is not always the head: the list is ordered by date, and ends at 250.
        commits = (item.commit for item in answer.pull_request.commits.nodes)
        head = next((commit for commit in commits if commit.oid == pull.head), None)
        ci = self._ci(head) if head else self.ci_of([pull.head]).get(pull.head)
        if ci is None:
            raise HostError(f"GitHub does not have the commit {pull.head}.", 404)
        at_head = self._pulls_at(pull.head, answer.recent, head, search=pull.is_fork or not head)
        into_same_base = [other for other in at_head if other.base_ref_name == pull.base_branch]
        duplicates = {other.number for other in into_same_base if other.state == "OPEN"} - {number}
        pull = replace(pull, duplicates=tuple(sorted(duplicates)), ci=ci)
        return self._with_discussion(pull, answer.pull_request)

    def ci_of(self, commits: Sequence[str]) -> dict[str, Ci]:
        """Leaves out the commits that GitHub does not have."""
        results = {}
        for start in range(0, len(commits), _COMMITS_PER_REQUEST):
            batch = {f"c{index}": sha for index, sha in enumerate(commits[start : start + _COMMITS_PER_REQUEST])}
            suites = min(_SUITES_PER_REQUEST // len(batch), 100)
            answers = self._ask(queries.ci(len(batch)), suites=suites, **batch)["repository"]
            for name, sha in batch.items():
                if answers[name]:
                    results[sha] = self._ci(parse(nodes.CommitNode, answers[name]))
        return results

    def pulls_at(self, sha: str) -> list[int]:
        answer = parse(nodes.CommitAnswer, self._ask(queries.AT_COMMIT, sha=sha)["repository"])
        return sorted({node.number for node in self._pulls_at(sha, answer.recent, answer.commit, search=True)})

    def review_requests(self) -> dict[str, int]:
        data = self._ask(queries.REVIEW_REQUESTS)["repository"]["pullRequests"]
        pulls = parse(NodePage[nodes.AwaitingReviewNode], data).nodes
        requests = (request for pull in pulls for request in pull.review_requests.nodes)
        return Counter(person.login.lower() for person in values.requested_people(requests))

    def open_pulls(self) -> list[Glance]:
        return list(self._glances(["OPEN"], {"field": "CREATED_AT", "direction": "ASC"}))

    def closed_pulls(self, since: datetime, with_merged: bool) -> list[Glance]:
        states = ["CLOSED", "MERGED"] if with_merged else ["CLOSED"]
        glances = self._glances(states, {"field": "UPDATED_AT", "direction": "DESC"})
        return list(takewhile(lambda glance: glance.updated_at >= since, glances))

    def _with_discussion(self, pull: Pull, node: nodes.PullNode) -> Pull:
        too_many = node.comments.total_count + node.reviews.total_count > limits.COMMENTS

        def read(page: NodePage[Item], query: str, name: str) -> Iterator[Item]:
            if too_many:
                return iter(page.nodes)
            return self._whole(page, query, f"repository.pullRequest.{name}", number=pull.number)

        my_id = self.viewer().database_id
        comments = read(node.comments, queries.COMMENTS, "comments")
        reviews = read(node.reviews, queries.REVIEWS, "reviews")
        dismissals = read(node.timeline_items, queries.DISMISSALS, "timelineItems")
        threads = islice(read(node.review_threads, queries.THREADS, "reviewThreads"), _MOST_THREADS)
        return replace(
            pull,
            comments=tuple(values.comment(comment, my_id) for comment in comments),
            reviews=tuple(values.reviews(reviews, dismissals, my_id)),
            unresolved_threads=tuple(values.unresolved_threads(threads)),
            too_many_comments=too_many,
        )

    def _ci(self, commit: nodes.CommitNode) -> Ci:
        if commit.check_suites is None:
            raise HostError(f"GitHub left the checks of {commit.oid} out of its answer. Run morph again.", 502)
        suites = self._whole(commit.check_suites, queries.SUITES, "repository.object.checkSuites", sha=commit.oid)
        with_checks = [
            (suite, list(self._whole(suite.check_runs, queries.CHECKS, "node.checkRuns", suite=suite.id)))
            for suite in suites
        ]
        return ci_from_suites(commit.status.contexts if commit.status else (), with_checks)

    def _pulls_at(
        self, sha: str, recent: NodePage[nodes.HeadNode], commit: nodes.CommitNode | None, search: bool
    ) -> list[nodes.HeadNode]:
        """Returns this repository's pull requests whose head is this commit.

        GitHub may associate none with a commit from a fork, so the open ones are looked through too. Where they
        are more than a page, search finds the older ones, and the page covers those that search has yet to index.
        """
        candidates = list(recent.nodes)
        if commit and commit.associated_pull_requests:
            path = "repository.object.associatedPullRequests"
            candidates += self._whole(commit.associated_pull_requests, queries.ASSOCIATED, path, sha=sha)
        if search and recent.page_info.has_next_page:
            words = f"repo:{self._client.connection.repository} is:pr is:open {sha}"
            page = parse(NodePage[nodes.HeadNode], self._ask(queries.SEARCH, words=words)["search"])
            candidates += self._whole(page, queries.SEARCH, "search", words=words)
        # In a repository that is itself a fork, GitHub also associates the pull requests of other repositories.
        home = self._client.connection.repository.lower()
        return [
            node for node in candidates if node.head_ref_oid == sha and node.repository.name_with_owner.lower() == home
        ]

    def _glances(self, states: list[str], order: Json) -> Iterator[Glance]:
        size, after = _GLANCES_PER_PAGE, None
        while True:
            try:
                data = self._ask(queries.GLANCES, states=states, order=order, size=size, after=after)
            except HostError as error:
                # GitHub gives a query ten seconds, and in a busy repository a full page can take longer.
                if error.status not in (502, 504) or size == _FEWEST_GLANCES:
                    raise
                size = _FEWEST_GLANCES
                continue
            page = parse(NodePage[Json], data["repository"]["pullRequests"])
            yield from map(values.glance, page.nodes)
            if not page.page_info.has_next_page:
                return
            after = page.page_info.end_cursor

    def _whole(self, page: NodePage[Item], query: str, path: str, **variables: object) -> Iterator[Item]:
        """Yields a list from its first page on. `path` leads to it in the answers to `query`."""
        yield from page.nodes
        while page.page_info.has_next_page:
            data: Any = self._ask(query, after=page.page_info.end_cursor, **variables)
            for step in path.split("."):
                data = data and data[step]
            page = parse(type(page), data)
            yield from page.nodes

    def _ask(self, query: str, **variables: object) -> Json:
        owner, name = self._client.connection.repository.split("/")
        for field in tuple(self._unknown_fields):
            query = query.replace(queries.NEWER_FIELDS[field], "")
        try:
            data = self._client.graphql(query, {"owner": owner, "name": name, **variables}, queries.OPTIONAL_FIELDS)
        except UnknownFieldError as error:
            unknown = {field for field, text in queries.NEWER_FIELDS.items() if text in query and field in str(error)}
            if not unknown:
                raise
            self._unknown_fields |= unknown
            return self._ask(query, **variables)
        if "viewer" in data:
            self._viewer = parse(nodes.ActorNode, data["viewer"])
        self._in_organization = data["repository"].get("isInOrganization", self._in_organization)
        return data
