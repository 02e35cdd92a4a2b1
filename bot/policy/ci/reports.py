"""Which of CI's artifacts a head's gates need, when they can be read, and what they said."""

from collections.abc import Sequence

from bot.config.settings import Settings
from bot.model.events import Reported
from bot.model.evidence.proof import PROVE_WORKFLOW
from bot.model.findings import digest_of
from bot.model.github.pull import Conclusion, WorkflowRun
from bot.policy.ci.expected import absent_workflows, will_run
from bot.policy.ci.results import is_ci_run, results_of
from bot.policy.ci.workflow_files import WorkflowFile, WorkflowJob
from bot.policy.event_history import every
from bot.policy.gates.inputs import CiReports
from bot.policy.snapshot import Snapshot

OWN_WORKFLOWS = frozenset({"morph", "morph signal"})
_UNFINISHED = (Conclusion.WAITING, Conclusion.AWAITING_RUN_APPROVAL)


def runs_of(snapshot: Snapshot) -> list[WorkflowRun]:
    return [run for run in snapshot.pull.ci.runs if is_ci_run(run, snapshot.own_workflows)]


def ci_reports(snapshot: Snapshot) -> CiReports:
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
    workflows = [workflow for workflow in snapshot.workflows.on_head if workflow.name not in snapshot.own_workflows]
    jobs = [(workflow, job) for workflow in workflows for job in workflow.jobs]
    # Where no job names the artifact, an action that any of them uses may upload it.
    uploaders = [(workflow, job) for workflow, job in jobs if job.may_upload(pattern)] or jobs
    is_called = any("workflow_call" in workflow.triggers for workflow, _ in uploaders)
    if is_called:
        uploaders = jobs
    return bool(uploaders) and all(_does_not_run(workflow, job, snapshot) for workflow, job in uploaders)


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
    return digest_of(snapshot.seen.head, snapshot.seen.merge_base, runs, *wanted)[:20]


def _on_record(snapshot: Snapshot, key: str) -> Reported | None:
    return next((reported for reported in every(Reported, snapshot.events) if reported.runs == key), None)


def _why_not_in(snapshot: Snapshot) -> str | None:
    if not runs_of(snapshot):
        return "No CI has run on this commit yet"
    results = results_of(snapshot.pull.ci, snapshot.own_workflows)
    is_running = any(result.run and result.conclusion in _UNFINISHED for result in results)
    wanted = (*snapshot.settings.tests.artifacts, *snapshot.settings.sarif.artifacts)
    jobs_to_come = [job for workflow in absent_workflows(snapshot) for job in workflow.jobs]
    if is_running or any(job.may_upload(pattern) for job in jobs_to_come for pattern in wanted):
        return "Waiting for CI to finish"
    return None
