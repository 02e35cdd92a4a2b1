"""What CI has said about a commit: its jobs, checks and statuses, as one list."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime

from bot.config.settings import Settings
from bot.model.github.pull import Ci, Conclusion, WorkflowRun
from bot.model.regex import regex
from bot.policy.status_names import PREFIX

_CONCLUSION_OF_STATE = {"success": Conclusion.SUCCESS, "pending": Conclusion.WAITING}
_COPILOT = regex(r"copilot(?:[ -](?:code|pull[ -]request)[ -]review(?:er)?)?|running copilot.*", re.IGNORECASE)
_MATRIX_SUFFIX = regex(r" \(.*\)$")


@dataclass(frozen=True, slots=True)
class CheckResult:
    name: str
    conclusion: Conclusion
    url: str = ""
    run: WorkflowRun | None = None
    """The run that it is a job of. A commit status, or a check that an app made, has none."""
    started_at: datetime | None = None

    @property
    def names(self) -> tuple[str, ...]:
        """The names by which people can mean it: its own, its job's without a matrix's values, and its workflow's."""
        own = (self.name, _MATRIX_SUFFIX.sub("", self.name))
        if not self.run:
            return own
        return (*own, self.run.workflow, *(f"{self.run.workflow} / {name}" for name in own))

    @property
    def failed(self) -> bool:
        return self.conclusion in (Conclusion.FAILURE, Conclusion.CANCELLED)

    @property
    def is_from_outside(self) -> bool:
        """Whether a service other than GitHub Actions has run it."""
        return not self.run and self.conclusion is not Conclusion.SKIPPED


def results_of(ci: Ci, own_workflows: Collection[str]) -> list[CheckResult]:
    """Leaves out what says nothing about the code: morph's own results, Copilot's review, deployments that wait."""
    results = [
        CheckResult(check.name, check.conclusion, check.url, check.run, check.started_at)
        for check in ci.checks
        if check.run is None or is_ci_run(check.run, own_workflows)
    ]
    for run in ci.runs:
        if is_ci_run(run, own_workflows) and _says_more_than_its_jobs(run, results):
            results.append(CheckResult(run.workflow, run.conclusion, run.url, run, run.started_at))
    for status in ci.statuses:
        if not status.context.lower().startswith(PREFIX):
            conclusion = _CONCLUSION_OF_STATE.get(status.state, Conclusion.FAILURE)
            results.append(CheckResult(status.context, conclusion, status.url, started_at=status.created_at))
    return [result for result in results if _counts(result, results)]


def is_ci_run(run: WorkflowRun, own_workflows: Collection[str]) -> bool:
    is_copilot = run.event == "dynamic" and "copilot" in run.workflow.lower()
    return run.workflow not in own_workflows and not is_copilot


def is_optional(names: Sequence[str], settings: Settings) -> bool:
    return any(settings.ci.is_optional(name) for name in names)


def _says_more_than_its_jobs(run: WorkflowRun, results: Sequence[CheckResult]) -> bool:
    """Returns whether a run needs a result of its own, beside those of its jobs.

    A run can fail before it has a job, and can be going on between one job and the next.
    """
    jobs = [result for result in results if result.run and result.run.id == run.id]
    if not jobs:
        return True
    if run.conclusion is Conclusion.WAITING:
        return not any(job.conclusion in (Conclusion.WAITING, Conclusion.AWAITING_DEPLOYMENT) for job in jobs)
    if run.conclusion in (Conclusion.FAILURE, Conclusion.CANCELLED):
        return not any(job.failed for job in jobs)
    return False


def _counts(result: CheckResult, results: Sequence[CheckResult]) -> bool:
    if result.conclusion is Conclusion.AWAITING_DEPLOYMENT:
        return False
    if result.run is None and _COPILOT.fullmatch(result.name):
        return False
    if result.conclusion is Conclusion.CANCELLED:
        return _runs_only_on_pull_requests(result, results) or not any(_takes_over(other, result) for other in results)
    return True


def _runs_only_on_pull_requests(job: CheckResult, results: Sequence[CheckResult]) -> bool:
    """Returns whether the same workflow's run for `push` skipped this job, and so cannot stand in for it."""
    if not job.run or job.run.event != "pull_request":
        return False
    for other in results:
        is_twin = other.run is not None and other.run.event == "push" and other.run.workflow == job.run.workflow
        # A skipped job's name has no matrix values.
        if is_twin and other.conclusion is Conclusion.SKIPPED and other.name in job.names:
            return True
    return False


def _takes_over(other: CheckResult, cancelled: CheckResult) -> bool:
    """Returns whether another check stands in for a cancelled one.

    A workflow that runs on both `push` and `pull_request` often has one of the two cancelled by the other.
    """
    if other.conclusion not in (Conclusion.SUCCESS, Conclusion.WAITING):
        return False
    if not cancelled.run or not other.run:
        return other.name == cancelled.name
    is_twin = other.run.workflow == cancelled.run.workflow and other.run.id != cancelled.run.id
    return is_twin and (
        other.name == cancelled.name or other.run.conclusion in (Conclusion.SUCCESS, Conclusion.WAITING)
    )
