"""morph merges only what was tested. These rules ask more than the `ci` gate does, because no person looks last."""

from dataclasses import dataclass

from bot.model.github.pull import Ci, Conclusion, WorkflowRun
from bot.model.turns import Party
from bot.model.wording import counted, listed
from bot.policy.ci.results import CheckResult, is_optional, results_of
from bot.policy.ci.status import CiStatus
from bot.policy.ci.workflow_files import WorkflowJob
from bot.policy.gates.inputs import GateInputs
from bot.policy.snapshot import MergeFacts, Snapshot


@dataclass(frozen=True, slots=True)
class Untested:
    reason: str
    """A clause that follows "morph does not merge it yet, because"."""
    party: Party


def why_untested(snapshot: Snapshot, inputs: GateInputs) -> Untested | None:
    tests = inputs.reports.tests
    waived = inputs.commands.waived_checks
    ci = (inputs.ci or CiStatus()).without(waived)
    if tests and tests.failed:
        return Untested(f"{counted(tests.failed, 'test')} failed", Party.AUTHOR)
    if tests and tests.skipped > tests.passed and not inputs.commands.merge:
        return Untested(f"only {tests.passed:,} of {tests.passed + tests.skipped:,} tests ran", Party.MERGER)
    for result in ci.results:
        # Only an admin's override lets these get past the `ci` gate.
        if result.failed:
            return Untested(f"`{result.name}` failed", Party.MERGER)
        if result.conclusion in (Conclusion.WAITING, Conclusion.AWAITING_RUN_APPROVAL):
            return Untested(f"`{result.name}` has not finished", Party.CI)
        if _was_skipped_for_a_draft(result, ci, snapshot):
            return Untested(f"`{result.name}` was skipped while it was a draft, and has not run since", Party.AUTHOR)
        if cause := _failure_that_skipped(result, snapshot):
            return Untested(f"`{result.name}` was skipped when `{cause.name}` failed", Party.MERGER)

    required = snapshot.settings.merge.checks
    if required is not None:
        return _unmet(required, snapshot, inputs)
    if ci.missing:
        return Untested(f"`{ci.missing[0].name}`, which usually runs, has not", Party.MERGER)
    if not (waived or _succeeded(snapshot) or _every_workflow_leaves_it_out(snapshot)):
        reason = "no check has succeeded on this commit (`merge.checks: []` says that there is no CI)"
        return Untested(reason, Party.CI)
    return None


def why_base_is_red(snapshot: Snapshot, facts: MergeFacts) -> str | None:
    """Says which checks fail on the base branch, if any do.

    Each workflow's or service's newest verdict decides, since a later commit may not have run all of them.
    """
    workflows_on_base = {workflow.path for workflow in snapshot.workflows.on_base}
    decided: set[str] = set()
    failed = []
    for age, ci in enumerate(facts.ci_of_base):
        for source, results in _results_of_pushes(ci, snapshot).items():
            is_removed = age > 0 and results[0].run is not None and source not in workflows_on_base
            if source in decided or is_removed:
                continue
            failed += [f"`{result.name}`" for result in results if result.conclusion is Conclusion.FAILURE]
            conclusions = {result.conclusion for result in results}
            has_passed = Conclusion.SUCCESS in conclusions and Conclusion.WAITING not in conclusions
            if has_passed or Conclusion.FAILURE in conclusions:
                decided.add(source)
    return f"{listed(failed)} failed on `{snapshot.pull.base_branch}`" if failed else None


def _results_of_pushes(ci: Ci, snapshot: Snapshot) -> dict[str, list[CheckResult]]:
    """Returns a commit's results by their workflow's path or their own name. Scheduled jobs are left out."""
    by_source: dict[str, list[CheckResult]] = {}
    for result in results_of(ci, snapshot.own_workflows):
        run = result.run
        if not is_optional(result.names, snapshot.settings) and (not run or _judges_a_push(run, snapshot)):
            source = (run.path or run.workflow) if run else result.name
            by_source.setdefault(source, []).append(result)
    return by_source


def _judges_a_push(run: WorkflowRun, snapshot: Snapshot) -> bool:
    """After a merge by `GITHUB_TOKEN`, the workflows in `merge.dispatch` run in place of those for `push`."""
    if run.event == "workflow_dispatch" and run.path:
        return run.path.rpartition("/")[2] in snapshot.settings.merge.dispatch
    return run.event == "push"


def _succeeded(snapshot: Snapshot) -> list[CheckResult]:
    """Returns the checks that passed on the head.

    Optional checks are among these: a team may list its only job, so that the pass rate decides.
    """
    results = results_of(snapshot.pull.ci, snapshot.own_workflows)
    return [result for result in results if result.conclusion is Conclusion.SUCCESS]


def _unmet(required: tuple[str, ...], snapshot: Snapshot, inputs: GateInputs) -> Untested | None:
    succeeded = {name.lower() for result in _succeeded(snapshot) for name in result.names}
    for name in required:
        if name.lower() not in succeeded and name.lower() not in inputs.commands.waived_checks:
            return Untested(f"`{name}` has not succeeded on this commit", Party.CI)
    return None


def _every_workflow_leaves_it_out(snapshot: Snapshot) -> bool:
    """Returns whether the repository has CI for pull requests, whose filters say that documents need none."""
    workflows = [workflow for workflow in snapshot.workflows.on_base if workflow.name not in snapshot.own_workflows]
    triggers = [workflow.triggers["pull_request"] for workflow in workflows if "pull_request" in workflow.triggers]
    return snapshot.scope.only_documents and any(trigger.filters_paths for trigger in triggers)


def _was_skipped_for_a_draft(result: CheckResult, ci: CiStatus, snapshot: Snapshot) -> bool:
    """Returns whether a check was skipped for a draft, and has not run since.

    The draft may also have been an earlier pull request with the same commit.
    """
    pull = snapshot.pull
    if result.conclusion is not Conclusion.SKIPPED:
        return False
    if result.started_at and result.started_at > (pull.ready_at or pull.created_at):
        return False
    if any(other.name == result.name and other.conclusion is Conclusion.SUCCESS for other in ci.results):
        return False
    jobs = _definitions_of(result, snapshot)
    if not jobs:
        # Without its definition, morph cannot tell why it was skipped.
        return pull.ready_at is not None
    return any(job.depends_on_draft for job in jobs)


def _failure_that_skipped(result: CheckResult, snapshot: Snapshot) -> CheckResult | None:
    """Returns the failed job that a skipped one needs. Waiving that, or listing it as optional, has tested nothing."""
    if result.conclusion is not Conclusion.SKIPPED:
        return None
    # A job with a condition of its own, such as a deployment, may have been skipped on purpose.
    unconditional = [job for job in _definitions_of(result, snapshot) if "if" not in job.definition]
    needed = {job_id for job in unconditional for job_id in job.needs}
    for other in results_of(snapshot.pull.ci, snapshot.own_workflows):
        is_failure_in_same_run = other.failed and other.run == result.run
        if is_failure_in_same_run and any(job.id in needed for job in _definitions_of(other, snapshot)):
            return other
    return None


def _definitions_of(result: CheckResult, snapshot: Snapshot) -> list[WorkflowJob]:
    workflows = [workflow for workflow in snapshot.workflows.on_head if result.run and workflow.path == result.run.path]
    return [job for workflow in workflows for job in workflow.jobs if job.is_named(result.name)]
