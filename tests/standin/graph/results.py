"""Statuses, check suites and workflow runs in the GraphQL API."""

from collections import Counter

from tests.standin.graph.objects import connection, node
from tests.standin.records import iso
from tests.standin.rest.shapes import workflow_file


class ResultNodes:
    def __init__(self, github, needing):
        self.github, self._needing = github, needing
        self._web = f"{github.server_url}/{github.repository}"

    def fields_of_commit(self, sha):
        results = self.github.results

        def statuses():
            return [_status(status) for status in results.latest_statuses(sha).values()]

        def contexts(**page):
            checks = results.latest_checks(sha)
            states = Counter((check.conclusion or check.status).upper() for check in checks)
            counts = [node("CheckRunStateCount", state=state, count=count) for state, count in sorted(states.items())]
            listed = [*map(self._check, checks), *statuses()]
            return connection("StatusCheckRollupContext", listed, dict, checkRunCountsByState=counts, **page)

        def rollup():
            return node("StatusCheckRollup", contexts=contexts) if results.outcomes(sha) else None

        def suites(**page):
            return connection("CheckSuite", results.suites[sha], self.suite, **page)

        return {
            "status": self._needing("statuses", lambda: node("Status", contexts=statuses()) if statuses() else None),
            "statusCheckRollup": self._needing("checks", rollup),
            "checkSuites": self._needing("checks", suites),
        }

    def suite(self, suite):
        def checks(filterBy=None, **page):
            latest = (filterBy or {}).get("checkType") == "LATEST"
            return connection("CheckRun", suite.latest_checks if latest else suite.checks, self._check, **page)

        return node(
            "CheckSuite",
            id=f"CS_{suite.id}",
            status=suite.status.upper(),
            conclusion=suite.conclusion and suite.conclusion.upper(),
            updatedAt=iso(suite.updated),
            workflowRun=self._needing("actions", lambda: self._run(suite)) if suite.workflow else None,
            checkRuns=checks,
        )

    def _run(self, suite):
        file = "agents/built-in" if suite.event == "dynamic" else suite.file or workflow_file(suite.workflow)
        path = f"/{self.github.repository}/actions/workflows/{file}"
        return node(
            "WorkflowRun",
            databaseId=suite.id,
            event=suite.event,
            url=f"{self._web}/actions/runs/{suite.id}",
            runAttempt=suite.attempt,
            createdAt=iso(suite.created),
            updatedAt=iso(suite.updated),
            workflow=node("Workflow", id=f"W_{suite.workflow}", name=suite.workflow, resourcePath=path),
        )

    def _check(self, check):
        is_job = check.is_job and check.suite.workflow
        page = f"actions/runs/{check.suite.id}/job/{check.id}" if is_job else f"runs/{check.id}"
        return node(
            "CheckRun",
            databaseId=check.id,
            name=check.name,
            status=check.status.upper(),
            conclusion=check.conclusion and check.conclusion.upper(),
            detailsUrl=f"{self._web}/{page}",
            startedAt=iso(check.started),
            completedAt=iso(check.finished),
            checkSuite=lambda: self.suite(check.suite),
        )


def _status(status):
    return node(
        "StatusContext",
        context=status.context,
        state=status.state.upper(),
        description=status.description,
        targetUrl=status.url,
        createdAt=iso(status.created),
    )
