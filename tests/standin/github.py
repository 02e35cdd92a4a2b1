"""The stand-in itself: its people, clock, settings and log."""

import itertools
import json
import shutil
import sys
import tempfile
import threading
import time
from collections import Counter
from contextlib import contextmanager
from functools import cached_property, partial
from pathlib import Path

from tests.standin import contracts, gateway, merging, smart_http
from tests.standin.ci import ACTIONS_APP, OTHER_APP, Ci, Results
from tests.standin.events import Event
from tests.standin.faults import Faults
from tests.standin.records import Refusal, User
from tests.standin.repo import Repo
from tests.standin.rules import Rules
from tests.standin.server import Server
from tests.standin.story import Actor

_WRITE_ALL = dict.fromkeys(("actions", "checks", "contents", "issues", "pull-requests", "statuses"), "write")
_HOUR = 3600


class StandIn:
    # The parts that touch sockets and git. The simulation has others, that work in memory.
    Repo, Server, answer_git = Repo, Server, smart_http.answer

    def __init__(self, validate=True, private=True, allowance=1_000, clock=time.time):
        """`clock=lambda: 1_800_000_000` makes time, and so every SHA, repeatable."""
        self.validate = validate and contracts.INSTALLED
        self.private, self.allowance = private, allowance
        self.lock = threading.RLock()
        self.folder = Path(tempfile.mkdtemp(prefix="standin-"))
        # Past 32 bits, as GitHub's ids are.
        self.next_id = itertools.count(5_000_000_001).__next__
        self._clock, self._offset, self._quiet = clock, 0, threading.local()
        self._hour, self._spent = self.now(), Counter()

        self.after_action = None
        self.pace = self.latency = 0
        self.merge_methods = ["squash", "merge", "rebase"]
        self.actions_may_approve = self.reviews_follow_force_pushes = False
        self.delete_branch_on_merge = self.computing_mergeability = False
        self.teams = {}
        """Logins by `acme/slug`. With a team the owner is an organization, and otherwise a person."""
        self.unknown_fields = set()
        """GraphQL fields that this GitHub is too old for."""
        self.permissions = {}
        self.disabled_workflows = set()
        """File names, such as `ci.yml`."""
        self.upstream_pulls = []
        """(number, SHA) of open pull requests in another repository of the fork network."""

        self.users, self.pulls, self.nodes = {}, {}, {}
        self.events, self.requests, self.dispatches, self.violations = [], [], [], []
        self.rules, self.results, self.faults = Rules(self), Results(self), Faults()
        self.protect, self.ci = self.rules.protect, Ci(self)
        self._add_people()
        self.repo = self.Repo(self, User(100, "acme", "acme"))
        self.repos, self.repository = {self.repo.name: self.repo}, self.repo.name

        self._server = self.Server(partial(gateway.answer, self))
        self.server_url = self._server.url
        self.api_url, self.graphql_url = f"{self.server_url}/api/v3", f"{self.server_url}/api/graphql"

    def _add_people(self):
        self.maintainer = self.add_user("maintainer", "admin")
        self.reviewer = self.add_user("reviewer")
        self.author = self.add_user("author")
        self.outsider = self.add_user("outsider", "read")
        self.actions = self.add_bot("github-actions", "actions", ACTIONS_APP, 41898282)
        self.app = self.add_bot("morph-app", "app", 700, members="read", workflows="write")
        self.dependabot = self.add_bot("dependabot", app_id=29110, user_id=49699333, workflows="write")
        self.add_bot("ci", app_id=OTHER_APP)
        self.add_bot("github-merge-queue")

    @cached_property
    def copilot(self):
        return self.add_bot("copilot-swe-agent", "copilot", user_id=198982749)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self._server.close()
        if "storage" in vars(self):
            self.storage.close()
        shutil.rmtree(self.folder, ignore_errors=True)
        assert not self.violations, "\n".join(self.violations)

    @cached_property
    def storage(self):
        """The other host, that artifact downloads are redirected to."""
        return self.Server(partial(gateway.answer_storage, self))

    def now(self):
        return int(self._clock() + self._offset)

    def advance(self, seconds):
        self._offset += seconds

    def add_user(self, login, role="write"):
        self.users[login] = User(1001 + len(self.users), login, login, role)
        return Actor(self, self.users[login])

    def add_bot(self, name, token=None, app_id=None, user_id=None, **permissions):
        token, serial = token or name, 1001 + len(self.users)
        self.users[token] = User(user_id or serial, f"{name}[bot]", token, app_id=app_id or serial)
        self.permissions[token] = _WRITE_ALL | permissions
        return Actor(self, self.users[token])

    def user_named(self, login):
        return next((user for user in self.users.values() if user.login.lower() == login.lower()), None)

    def collaborators_seen_by(self, viewer):
        """GitHub is reported to leave out, unannounced, those whose access is a team's that the token cannot read."""
        teams = () if self.may(viewer, "members", "read") else self.teams.values()
        users = [user for user in self.users.values() if user.at_least("read")]
        return [user for user in users if not any(user.login in team for team in teams)]

    def fork(self, user):
        name = f"{user.login}/shop"
        if name not in self.repos:
            self.repos[name] = self.Repo(self, user, self.repo)
        return self.repos[name]

    def may(self, user, scope, level):
        """A token listed in `permissions` is held to its scopes, and any other to its user's role."""
        if user and user.token in self.permissions:
            granted = self.permissions[user.token].get(scope, "read" if scope == "metadata" else "none")
            return granted in (level, "write")
        if level == "read" and scope != "administration":
            return not self.private or bool(user and user.at_least("read"))
        return bool(user and user.at_least("admin" if scope == "administration" else "write"))

    def require(self, user, scope, level):
        if self.may(user, scope, level):
            return
        if user and user.token in self.permissions:
            needed = {"X-Accepted-GitHub-Permissions": f"{scope.replace('-', '_')}={level}"}
            raise Refusal(403, "Resource not accessible by integration", needed)
        raise Refusal(404) if level == "read" else Refusal(403, "Must have push access to the repository.")

    def spend(self, user, resource, cost):
        """The rate limit's (limit, used, reset) after this request. Used can pass the limit, which refuses it."""
        if self.now() >= self._hour + _HOUR:
            self._hour, self._spent = self.now(), Counter()
        token = user and user.token
        self._spent[token, resource] += cost
        return (
            self.allowance if token in ("actions", "app") else 15_000,
            self._spent[token, resource],
            self._hour + _HOUR,
        )

    def leave(self, requests, token="actions", resources=("core", "graphql")):
        """Uses up all but so much of this hour's allowance."""
        self._hour = self.now()
        for resource in resources:
            self._spent[token, resource] = self.allowance - requests

    def left(self, token="actions"):
        """What remains of this hour's allowances, as (REST, GraphQL)."""
        return tuple(self.allowance - self._spent[token, resource] for resource in ("core", "graphql"))

    def run_queue(self, branch="main"):
        with self.lock:
            merging.run_queue(self, branch)

    def emit(self, name, action, user, pull=None, subject=None, extra=None):
        # What the Actions token does starts no workflow.
        if user.token != "actions":
            self.events.append(Event(self, name, action, user, pull, subject, extra or {}))

    def event(self, name, action=None, pull=None, subject=None, **extra):
        """Such as `event("schedule")` or `event("workflow_dispatch", inputs={"pr": "1"})`."""
        return Event(self, name, action, self.maintainer.user, pull, subject, extra)

    def announce(self, event):
        if self.after_action and not getattr(self._quiet, "depth", 0):
            self.after_action(event)

    @contextmanager
    def quietly(self):
        self._quiet.depth = getattr(self._quiet, "depth", 0) + 1
        try:
            yield
        finally:
            self._quiet.depth -= 1

    def violated(self, problem):
        print(f"stand-in: {problem}", file=sys.stderr)
        self.violations.append(problem)

    @property
    def api_requests(self):
        return [request for request in self.requests if not request.git]

    @property
    def writes(self):
        """Through the API or by git."""
        return [request for request in self.requests if request.write]

    def git_url(self, token="maintainer", repository=None):
        return f"{self.server_url.replace('://', f'://x-access-token:{token}@')}/{repository or self.repository}.git"

    def environment(self, token="actions", event=None):
        variables = {
            "GITHUB_TOKEN": token,
            "GITHUB_REPOSITORY": self.repository,
            "GITHUB_SERVER_URL": self.server_url,
            "GITHUB_API_URL": self.api_url,
            "GITHUB_GRAPHQL_URL": self.graphql_url,
        }
        if event:
            file = self.folder / f"event-{self.next_id()}.json"
            file.write_text(json.dumps(event.payload()))
            variables |= {"GITHUB_EVENT_NAME": event.name, "GITHUB_EVENT_PATH": str(file)}
        return variables
