"""Which of CI's artifacts a head's gates need, when they can be read, and what they said."""

from collections.abc import Sequence
from dataclasses import replace

from bot.config.settings import CONFIG_PATH, Settings
from bot.model.events import Reported
from bot.model.evidence.coverage import ChangeCoverage
from bot.model.evidence.proof import PROVE_WORKFLOW
from bot.model.findings import digest_of
from bot.model.github.pull import Conclusion, WorkflowRun
from bot.policy.ci.expected import absent_workflows, will_run
from bot.policy.ci.results import CheckResult, is_ci_run, is_optional, results_of
from bot.policy.ci.workflow_files import WorkflowFile, WorkflowJob
from bot.policy.event_history import every
from bot.policy.gates.inputs import CiReports
from bot.policy.snapshot import Snapshot

OWN_WORKFLOWS = frozenset({"morph", "morph signal"})
_MOST_NESTED_CALLS = 10
_UNFINISHED = (Conclusion.WAITING, Conclusion.AWAITING_RUN_APPROVAL)


def runs_of(snapshot: Snapshot) -> list[WorkflowRun]:
    return [run for run in snapshot.pull.ci.runs if is_ci_run(run, snapshot.own_workflows)]


def ci_reports(snapshot: Snapshot) -> CiReports:
    reports = _reports_so_far(snapshot)
    coverage = snapshot.settings.coverage
    # The pull request that mends the configuration is judged by the old one, and must be able to pass.
    may_be_the_repair = CONFIG_PATH in snapshot.change.paths
    if coverage.threshold and not coverage.artifacts and not may_be_the_repair:
        problem = "`coverage.threshold` is set, but `coverage.artifacts` names no report"
        return replace(reports, coverage=ChangeCoverage(problems=(problem,)))
    return reports


def _reports_so_far(snapshot: Snapshot) -> CiReports:
    due = with_due_artifacts(snapshot)
    left_out = bool(snapshot.settings.tests.artifacts) and not due.tests.artifacts
    if not _wants_reports(snapshot, due):
        return CiReports(tests_left_out=left_out)
    reported = _on_record(snapshot, _reports_key(snapshot, due))
    if snapshot.scope.only_documents:
        # No gate depends on the reports then, but a failed test still stops a merge.
        has_failures = reported and reported.tests and reported.tests.failed
        return CiReports(reported.tests) if reported and has_failures else CiReports()
    if not reported:
        return CiReports(waiting=_why_not_in(snapshot), tests_left_out=left_out)
    return CiReports(reported.tests, reported.findings, reported.coverage, reported.proof, tests_left_out=left_out)


def reports_to_read(snapshot: Snapshot) -> str | None:
    """Returns the key under which to record the reports, if they are in and not on record yet."""
    due = with_due_artifacts(snapshot)
    if not _wants_reports(snapshot, due) or _why_not_in(snapshot):
        return None
    key = _reports_key(snapshot, due)
    return None if _on_record(snapshot, key) else key


def with_due_artifacts(snapshot: Snapshot) -> Settings:
    """Returns the settings without the artifacts that no job is going to upload for this head."""
    settings = snapshot.settings
    return settings.with_changes(
        tests=settings.tests.with_changes(artifacts=_due(settings.tests.artifacts, snapshot)),
        sarif=settings.sarif.with_changes(artifacts=_due(settings.sarif.artifacts, snapshot)),
        coverage=settings.coverage.with_changes(artifacts=_due(settings.coverage.artifacts, snapshot)),
    )


def _due(patterns: Sequence[str], snapshot: Snapshot) -> tuple[str, ...]:
    return tuple(pattern for pattern in patterns if not _is_left_out(pattern, snapshot))


def _is_left_out(pattern: str, snapshot: Snapshot) -> bool:
    """Returns whether filters or conditions keep every job that could upload this artifact from running."""
    uploaders = _uploaders(pattern, snapshot)
    return bool(uploaders) and all(_does_not_run(workflow, job, snapshot) for workflow, job in uploaders)


def _uploaders(pattern: str, snapshot: Snapshot) -> list[tuple[WorkflowFile, WorkflowJob]]:
    """Returns the jobs that could upload this artifact, themselves or through a workflow that they call."""
    workflows = [workflow for workflow in snapshot.workflows.on_head if workflow.name not in snapshot.own_workflows]
    jobs = [(workflow, job) for workflow in workflows for job in workflow.jobs]
    uploaders = [(workflow, job) for workflow, job in jobs if job.may_upload(pattern)]
    if not uploaders:
        # No job names the artifact, so an action that any of them uses may upload it.
        return jobs
    callers = uploaders
    for _ in range(_MOST_NESTED_CALLS):
        called = [workflow for workflow, _ in callers]
        callers = [(workflow, job) for workflow, job in jobs if any(job.calls(other) for other in called)]
        uploaders = [*uploaders, *callers]
    return uploaders


def _does_not_run(workflow: WorkflowFile, job: WorkflowJob, snapshot: Snapshot) -> bool:
    results = results_of(snapshot.pull.ci, snapshot.own_workflows)
    of_workflow = [result for result in results if result.run and result.run.path == workflow.path]
    if not of_workflow:
        return not will_run(workflow, snapshot)
    of_job = [result for result in of_workflow if job.is_named(result.name)]
    return bool(of_job) and all(result.conclusion is Conclusion.SKIPPED for result in of_job)


def _wants_reports(snapshot: Snapshot, due: Settings) -> bool:
    if due.tests.artifacts:
        return True
    if snapshot.scope.only_documents:
        return False
    return bool(due.sarif.artifacts or due.coverage.artifacts or _runs_prove(snapshot))


def _runs_prove(snapshot: Snapshot) -> bool:
    """Returns whether CI runs `morph prove`.

    `prove.artifacts` has a default, so the setting alone does not say that the team runs `morph prove`.
    """
    if any(run.workflow == PROVE_WORKFLOW for run in runs_of(snapshot)):
        return True
    jobs = [job for workflow in snapshot.workflows.on_head for job in workflow.jobs]
    return any(pattern.lower() in job.uploads for job in jobs for pattern in snapshot.settings.prove.artifacts)


def _reports_key(snapshot: Snapshot, due: Settings) -> str:
    """Names the runs, as far as they have got, and the artifacts that are wanted of them."""
    runs = sorted((run.id, run.updated_at.isoformat()) for run in runs_of(snapshot))
    wanted = (due.tests.artifacts, due.sarif.artifacts, due.coverage.artifacts, due.prove.artifacts)
    what_is_wanted = digest_of(snapshot.seen.head, snapshot.seen.merge_base, _runs_prove(snapshot), *wanted)
    return f"{what_is_wanted[:16]}-{digest_of(runs)[:16]}"


def already_read(snapshot: Snapshot, key: str, artifacts: tuple[int, ...]) -> Reported | None:
    """Returns the last reading of these same artifacts, so that an unrelated run causes no second download."""
    what_is_wanted = key.partition("-")[0]
    for reported in reversed(every(Reported, snapshot.events)):
        if reported.runs.startswith(what_is_wanted):
            return reported if artifacts and reported.artifacts == artifacts else None
    return None


def _on_record(snapshot: Snapshot, key: str) -> Reported | None:
    return next((reported for reported in every(Reported, snapshot.events) if reported.runs == key), None)


def _why_not_in(snapshot: Snapshot) -> str | None:
    if not runs_of(snapshot):
        return "No CI has run on this commit yet"
    results = results_of(snapshot.pull.ci, snapshot.own_workflows)
    unfinished = [result for result in results if result.conclusion in _UNFINISHED]
    is_running = any(_holds_up_reports(result, snapshot) for result in unfinished)
    wanted = (*snapshot.settings.tests.artifacts, *snapshot.settings.sarif.artifacts)
    jobs_to_come = [job for workflow in absent_workflows(snapshot) for job in workflow.jobs]
    if is_running or any(job.may_upload(pattern) for job in jobs_to_come for pattern in wanted):
        return "Waiting for CI to finish"
    return None


def _holds_up_reports(result: CheckResult, snapshot: Snapshot) -> bool:
    """An optional job is waited for only if its workflow could upload a report."""
    settings = snapshot.settings
    if not result.run:
        return False
    if not is_optional(result.names, settings):
        return True
    wanted = [*settings.tests.artifacts, *settings.sarif.artifacts, *settings.coverage.artifacts]
    reporting = {workflow.path for pattern in wanted for workflow, _ in _uploaders(pattern, snapshot)}
    known = {workflow.path for workflow in snapshot.workflows.on_head}
    return result.run.path in reporting or result.run.path not in known or result.run.workflow == PROVE_WORKFLOW
