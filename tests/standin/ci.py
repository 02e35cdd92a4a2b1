"""What is reported on commits, and the CI that tests play."""

import io
import zipfile
from collections import defaultdict

from tests.standin.records import Artifact, Check, Refusal, Status, Suite
from tests.standin.story import action

ACTIONS_APP = 15368
OTHER_APP = 900
_STATUSES_PER_CONTEXT = 1_000


class Results:
    def __init__(self, github):
        self.github = github
        self.statuses, self.suites = defaultdict(list), defaultdict(list)
        self.artifacts, self.checks = {}, {}

    def add_status(self, user, sha, state, context="default", description=None, url=None):
        self._require_commit(sha)
        if state not in ("success", "pending", "failure", "error"):
            raise Refusal(422, "Validation Failed: state is not included in the list")
        if len(description or "") > 140:
            raise Refusal(422, "Validation Failed: description is too long (maximum is 140 characters)")
        if any(ord(character) > 0xFFFF for character in (description or "") + context):
            raise Refusal(422, "Validation Failed: description doesn't accept 4-byte Unicode")
        if sum(status.context.lower() == context.lower() for status in self.statuses[sha]) >= _STATUSES_PER_CONTEXT:
            raise Refusal(422, "This SHA and context has reached the maximum number of statuses.")
        status = Status(self.github.next_id(), user, context, state, description, url, self.github.now())
        self.statuses[sha].append(status)
        pull = next((pull for pull in self.github.pulls.values() if pull.open and pull.head == sha), None)
        self.github.emit("status", None, user, pull, status, {"sha": sha})
        return status

    def latest_statuses(self, sha):
        return {status.context.lower(): status for status in self.statuses[sha]}

    def suite(self, sha, app_id, workflow=None, event=None, pull=None, new=False):
        self._require_commit(sha)
        same = [it for it in self.suites[sha] if (it.app_id, it.workflow, it.event) == (app_id, workflow, event)]
        if same and not new:
            return same[-1]
        suite = Suite(self.github.next_id(), sha, app_id, self.github.now(), workflow, event, pull)
        self.suites[sha].append(suite)
        self.github.nodes[f"CS_{suite.id}"] = suite
        return suite

    def runs(self):
        return sorted((it for suites in self.suites.values() for it in suites if it.workflow), key=lambda it: -it.id)

    def add_check(self, suite, name, conclusion, is_job=True):
        now, waits = self.github.now(), conclusion == "waiting"
        conclusion = None if waits else conclusion
        check = Check(self.github.next_id(), suite, name, conclusion, now, conclusion and now, is_job, waits)
        earlier = next((it for it in suite.latest_checks if it.name == name), None)
        if earlier and not earlier.conclusion:
            check.started = earlier.started
        elif earlier and is_job:
            suite.attempt += 1
        suite.checks.append(check)
        suite.updated, self.checks[check.id] = check.started, check
        return check

    def add_artifact(self, suite, name, files):
        """`files` are zipped; bytes are kept as they are."""
        buffer = io.BytesIO(files if isinstance(files, bytes) else b"")
        if not isinstance(files, bytes):
            with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
                for path, data in files.items():
                    archive.writestr(path, data)
        artifact = Artifact(self.github.next_id(), suite.id, name, buffer.getvalue(), self.github.now())
        self.artifacts[artifact.id] = artifact

    def latest_checks(self, sha):
        suites = {(suite.app_id, suite.workflow, suite.event): suite for suite in self.suites[sha]}
        return [check for suite in suites.values() for check in suite.latest_checks]

    def outcomes(self, sha):
        """(lower-case name, app, whether it passed) for each status and check."""
        statuses = [(name, it.user.app_id, it.state == "success") for name, it in self.latest_statuses(sha).items()]
        passing = ("success", "neutral", "skipped")
        return statuses + [
            (it.name.lower(), it.suite.app_id, it.conclusion in passing) for it in self.latest_checks(sha)
        ]

    def _require_commit(self, sha):
        if self.github.repo.resolve(sha) != sha:
            raise Refusal(422, f"No commit found for SHA: {sha}")


class Ci:
    """Each method takes a pull, for its head, or a SHA."""

    def __init__(self, github):
        self.github, self._results = github, github.results

    @action
    def reports(
        self,
        pull,
        name="test",
        conclusion="success",
        artifacts=None,
        workflow="CI",
        event="pull_request",
        new_run=False,
        file=None,
    ):
        """A job of a workflow run. The same name again is a new attempt; no name is a run without jobs.

        The conclusion None means running, and "waiting" a deployment that waits for approval.
        """
        sha, pull = _target(pull)
        suite = self._results.suite(sha, ACTIONS_APP, workflow, event, pull, new_run)
        suite.file = file or suite.file
        if name:
            self._results.add_check(suite, name, conclusion)
        else:
            suite.jobless_conclusion = conclusion
        for artifact, files in (artifacts or {}).items():
            self._results.add_artifact(suite, artifact, files)
        sender = pull.user if pull and pull.user.token != "actions" else self.github.maintainer.user
        self.github.emit("workflow_run", "completed" if suite.conclusion else "requested", sender, pull, suite)
        return suite

    @action
    def posts(self, pull, context, state="success", description=None, url=None):
        return self._results.add_status(self.github.users["ci"], _target(pull)[0], state, context, description, url)

    def awaits_approval(self, pull, workflow="CI"):
        """A run that shows "Approve workflows to run"."""
        return self.reports(pull, None, "action_required", workflow=workflow)

    def copilot_reviews(self, pull, conclusion="success"):
        return self.reports(pull, "Agent", conclusion, workflow="Copilot code review", event="dynamic")

    def publishes(self, run, name, conclusion="success"):
        """A check made through the API with `GITHUB_TOKEN`, which joins this run. It causes no event."""
        return self._results.add_check(run, name, conclusion, is_job=False)

    @action
    def checks(self, pull, name=None, conclusion="success", app_id=OTHER_APP):
        """Another app's check run or, with no name, the empty suite that GitHub opens for it."""
        sha, pull = _target(pull)
        suite = self._results.suite(sha, app_id)
        if name:
            self._results.add_check(suite, name, conclusion)
        self.github.emit("check_suite", suite.status, self.github.users["ci"], pull, suite)
        return suite

    def expires_artifacts(self):
        for artifact in self._results.artifacts.values():
            artifact.expired = True


def _target(pull):
    return (pull, None) if isinstance(pull, str) else (pull.head, pull)
