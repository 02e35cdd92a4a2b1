"""What the checks on a pull request's earlier heads say about the current one."""

from collections.abc import Sequence

from bot.model.events import EarlierChecks
from bot.model.github.pull import Ci, Conclusion, Push
from bot.policy.ci.results import CheckResult, is_optional, results_of
from bot.policy.event_history import every, latest
from bot.policy.snapshot import Snapshot

_MOST_EARLIER_HEADS = 5
_MOST_NAMES = 100


def earlier_heads_to_read(snapshot: Snapshot, log: Sequence[Push]) -> list[str]:
    """Returns the earlier commits of this pull request whose checks we must ask GitHub for."""
    if snapshot.pull.closed_at or _is_settled(latest(EarlierChecks, snapshot.events), snapshot):
        return []
    heads_seen = [seen.head for seen in reversed(snapshot.sightings)]
    # morph may not have run on every push. The branch's log and its commits show the heads that it missed.
    replaced = [push.before for push in log if push.before and push.at >= snapshot.pull.created_at]
    commits = [commit.sha for commit in snapshot.change.commits]
    candidates = dict.fromkeys([*replaced[:3], *heads_seen[:3], *commits])
    return [sha for sha in candidates if sha != snapshot.pull.head][:_MOST_EARLIER_HEADS]


def new_earlier_checks(snapshot: Snapshot, ci_of_heads: Sequence[Ci]) -> list[EarlierChecks]:
    """Adds the results of these heads, newest first, to those on record. Returns nothing if there is no news."""
    known = latest(EarlierChecks, snapshot.events)
    passed = dict(known.passed) if known else {}
    is_running: dict[str, bool] = {}
    for ci in reversed(ci_of_heads):
        results = results_of(ci, snapshot.own_workflows)
        for result in results:
            if result.is_from_outside or _failed_in_unknown_workflow(result, snapshot):
                passed[result.name] = not result.failed
            elif result.name in passed and result.conclusion is Conclusion.SUCCESS:
                passed[result.name] = True
        for workflow, jobs in _jobs_of_filtered_pushes(results, snapshot).items():
            has_failed = any(job.conclusion is Conclusion.FAILURE for job in jobs)
            is_running[workflow] = not has_failed and any(job.conclusion is Conclusion.WAITING for job in jobs)
            if has_failed or workflow in passed:
                passed[workflow] = not has_failed

    checks = EarlierChecks(
        id=f"earlier-checks-{snapshot.seen.id}-{len(every(EarlierChecks, snapshot.events))}",
        at=snapshot.now,
        pull=snapshot.pull.number,
        head=snapshot.pull.head,
        passed=dict(list(passed.items())[-_MOST_NAMES:]),
        running=tuple(workflow for workflow in sorted(is_running) if is_running[workflow]),
    )
    if known and (known.head, known.passed, known.running) == (checks.head, checks.passed, checks.running):
        return []
    return [checks]


def running_on_earlier_heads(snapshot: Snapshot) -> list[str]:
    """Returns the workflows that are still running on an earlier push, and whose `paths` leave out this one."""
    known = latest(EarlierChecks, snapshot.events)
    if known is None:
        return []
    left_out = _left_out_of_last_push(snapshot)
    return [name for name in known.running if name in left_out]


def filtered_push_workflows(snapshot: Snapshot) -> set[str]:
    """Returns the `push` workflows that have `paths`. A later push to other files can hide their failure."""
    on_push = [workflow for workflow in snapshot.workflows.on_head if "push" in workflow.triggers]
    return {workflow.name for workflow in on_push if workflow.triggers["push"].filters_paths}


def _is_settled(known: EarlierChecks | None, snapshot: Snapshot) -> bool:
    """Earlier heads are read once for each head, unless the gate waits for a run there that may yet pass."""
    if known is None or known.head != snapshot.pull.head:
        return False
    failed = [name for name, has_passed in known.passed.items() if not has_passed]
    return _left_out_of_last_push(snapshot).isdisjoint([*known.running, *failed])


def _left_out_of_last_push(snapshot: Snapshot) -> set[str]:
    return filtered_push_workflows(snapshot) - {run.workflow for run in snapshot.pull.ci.runs}


def _jobs_of_filtered_pushes(results: Sequence[CheckResult], snapshot: Snapshot) -> dict[str, list[CheckResult]]:
    """Returns the jobs that count in each `push` workflow that has `paths`, by the workflow's name."""
    workflows = filtered_push_workflows(snapshot)
    jobs_of: dict[str, list[CheckResult]] = {}
    for result in results:
        if result.run and result.run.event == "push" and result.run.workflow in workflows:
            jobs = jobs_of.setdefault(result.run.workflow, [])
            if not is_optional(result.names, snapshot.settings):
                jobs.append(result)
    return jobs_of


def _failed_in_unknown_workflow(result: CheckResult, snapshot: Snapshot) -> bool:
    """Returns whether the check failed in a workflow that morph cannot read.

    An organization can require a workflow whose file, and so whose triggers, are in another repository.
    """
    known_paths = {*(workflow.path for workflow in snapshot.workflows.on_head), *snapshot.change.paths}
    run = result.run
    return result.failed and run is not None and run.event == "pull_request" and run.path not in known_paths
