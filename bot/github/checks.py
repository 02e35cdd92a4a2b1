"""Turns a commit's check suites and statuses into the results that count."""

from collections.abc import Iterable, Sequence
from urllib.parse import unquote

from bot.github.nodes import CheckNode, RollupCheckNode, RollupNode, RunNode, StatusNode, SuiteNode
from bot.model.github.pull import Check, Ci, Conclusion, Status, WorkflowRun
from bot.model.regex import regex

SuiteWithChecks = tuple[SuiteNode, Sequence[CheckNode]]

_CONCLUSIONS = {
    "SUCCESS": Conclusion.SUCCESS,
    "SKIPPED": Conclusion.SKIPPED,
    "NEUTRAL": Conclusion.SKIPPED,
    "CANCELLED": Conclusion.CANCELLED,
}
_WORKFLOW_FILE = regex(r"/actions/workflows/([^/]+\.ya?ml)$")


def ci_from_suites(statuses: Iterable[StatusNode], suites: Iterable[SuiteWithChecks]) -> Ci:
    """Reads a commit's CI from its check suites.

    Another app's suite counts only by its checks, since GitHub opens one for every app and most stay queued.
    """
    other_checks: list[Check] = []
    posted: list[CheckNode] = []
    runs_by_trigger: dict[tuple[str, str], list[tuple[WorkflowRun, list[CheckNode]]]] = {}
    for suite, checks in suites:
        node = suite.workflow_run
        if node is None:
            other_checks += map(_check, checks)
            continue
        jobs = [check for check in checks if _is_job(check, node)]
        posted += [check for check in checks if not _is_job(check, node)]
        runs_by_trigger.setdefault((node.workflow.id, node.event), []).append((_run(suite, node, jobs), jobs))

    counting = [max(runs, key=lambda pair: _precedence(pair[0])) for runs in runs_by_trigger.values()]
    job_checks = [_check(job, run) for run, jobs in counting for job in jobs]
    newest_posted = {check.name: check for check in sorted(posted, key=lambda check: check.database_id)}
    return Ci(
        statuses=tuple(map(_status, statuses)),
        checks=(*other_checks, *job_checks, *map(_check, newest_posted.values())),
        runs=tuple(run for run, _ in counting),
    )


def ci_from_rollup(rollup: RollupNode | None) -> Ci:
    """Reads a commit's CI from its rollup.

    A rollup lists a commit's checks flat. It is cheaper to ask for than suites, but omits runs that have no job.
    """
    statuses: list[StatusNode] = []
    suites: dict[str, tuple[SuiteNode, list[CheckNode]]] = {}
    for node in rollup.contexts.nodes if rollup else ():
        if isinstance(node, RollupCheckNode):
            _, checks = suites.setdefault(node.check_suite.id, (node.check_suite, []))
            checks.append(node)
        else:
            statuses.append(node)
    return ci_from_suites(statuses, suites.values())


def _precedence(run: WorkflowRun) -> tuple[bool, bool, int]:
    """Ranks the runs of one workflow.

    The newest run counts, except that one which was skipped or cancelled does not erase an earlier result.
    """
    return (
        run.conclusion not in (Conclusion.SKIPPED, Conclusion.CANCELLED),
        run.conclusion is Conclusion.CANCELLED,
        run.id,
    )


def _is_job(check: CheckNode, run: RunNode) -> bool:
    """Returns whether a check is one of its run's own jobs.

    A check made through the API with `GITHUB_TOKEN` joins any run on the commit. Only a job links to its own log.
    """
    return f"/actions/runs/{run.database_id}/job" in (check.details_url or "")


def _run(suite: SuiteNode, node: RunNode, jobs: Sequence[CheckNode]) -> WorkflowRun:
    conclusion = _conclusion(suite)
    if suite.conclusion == "ACTION_REQUIRED" and not jobs:
        conclusion = Conclusion.AWAITING_RUN_APPROVAL
    file = _WORKFLOW_FILE.search(node.workflow.resource_path)
    return WorkflowRun(
        id=node.database_id,
        workflow=node.workflow.name,
        conclusion=conclusion,
        updated_at=node.updated_at,
        path=f".github/workflows/{unquote(file[1])}" if file else None,
        event=node.event,
        attempt=node.run_attempt,
        url=node.url,
        started_at=node.created_at,
        finished_at=node.updated_at if suite.status == "COMPLETED" else None,
    )


def _check(node: CheckNode, run: WorkflowRun | None = None) -> Check:
    return Check(
        name=node.name,
        conclusion=_conclusion(node),
        workflow=run.workflow if run else None,
        url=node.details_url or "",
        run=run,
        started_at=node.started_at,
        finished_at=node.completed_at,
    )


def _status(node: StatusNode) -> Status:
    state = "pending" if node.state == "EXPECTED" else node.state.lower()
    return Status(node.context, state, node.description or "", node.target_url or "", node.created_at)


def _conclusion(node: CheckNode | SuiteNode) -> Conclusion:
    if node.status == "WAITING":
        return Conclusion.AWAITING_DEPLOYMENT
    if node.status != "COMPLETED":
        return Conclusion.WAITING
    return _CONCLUSIONS.get(node.conclusion or "", Conclusion.FAILURE)
