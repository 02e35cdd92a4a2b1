"""GitHub keeps listing what a job uploaded after the job is run again. Those artifacts no longer count."""

import re
from collections.abc import Sequence
from datetime import datetime

from bot.model.github.pull import Artifact, Check, WorkflowRun


def current_artifacts(
    run: WorkflowRun, checks: Sequence[Check], artifacts: Sequence[Artifact]
) -> tuple[list[Artifact], list[Artifact]]:
    """Returns a run's artifacts that count, and those that a re-run has voided without uploading them again.

    GitHub does not say which job uploaded an artifact, so that is told from the times of each job's latest attempt.
    """
    jobs = [check for check in checks if check.run and check.run.id == run.id and check.started_at]
    if run.attempt == 1 or not jobs:
        return list(artifacts), []
    current, voided = [], []
    idle_jobs = [job for job in jobs if not any(_ran_at(job, artifact.created_at) for artifact in artifacts)]
    for artifact in artifacts:
        later_jobs = [job for job in jobs if _started_after(job, artifact.created_at)]
        later_uploads = [other for other in artifacts if any(_ran_at(job, other.created_at) for job in later_jobs)]
        if any(other.name == artifact.name for other in later_uploads):
            continue
        if not later_jobs or _has_its_job(artifact, jobs, [job for job in later_jobs if job in idle_jobs]):
            current.append(artifact)
        elif not any(_without_numbers(other.name) == _without_numbers(artifact.name) for other in later_uploads):
            voided.append(artifact)
    return current, voided


def _has_its_job(artifact: Artifact, jobs: Sequence[Check], idle_reruns: Sequence[Check]) -> bool:
    """A matrix's jobs overlap in time, so their names decide between one that was kept and one that was run again."""
    likenesses = [_shared_words(job, artifact) for job in jobs if _ran_at(job, artifact.created_at)]
    return bool(likenesses) and all(_shared_words(job, artifact) <= max(likenesses) for job in idle_reruns)


def _shared_words(job: Check, artifact: Artifact) -> int:
    job_words, artifact_words = (set(re.findall(r"[a-z0-9]+", name.lower())) for name in (job.name, artifact.name))
    return len((job_words & artifact_words) - {"test", "tests"})


def _ran_at(job: Check, moment: datetime | None) -> bool:
    if moment is None or job.started_at is None:
        return False
    return job.started_at <= moment and (job.finished_at is None or moment <= job.finished_at)


def _started_after(job: Check, moment: datetime | None) -> bool:
    return moment is not None and job.started_at is not None and moment < job.started_at


def _without_numbers(name: str) -> str:
    """Some workflows put the attempt's number in an artifact's name."""
    return re.sub(r"\d+", "", name)
