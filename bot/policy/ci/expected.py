"""Which checks to expect on a head, so that morph neither passes before they start nor waits for what will not come.

A workflow is expected when its own triggers say that it runs. What other services post is learnt from history.
"""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import timedelta

from bot.model.events import EarlierChecks, Pushed
from bot.model.github.pull import Conclusion, Mergeability
from bot.model.regex import regex
from bot.policy.approvals.pushers import time_of_push
from bot.policy.ci.earlier_heads import filtered_push_workflows, running_on_earlier_heads
from bot.policy.ci.results import CheckResult, is_optional, results_of
from bot.policy.ci.status import Absence, CiStatus, MissingCheck
from bot.policy.ci.workflow_files import WorkflowFile
from bot.policy.event_history import every, latest
from bot.policy.snapshot import Snapshot

_STARTS_WITHIN = timedelta(minutes=1)
OVERDUE_AFTER = timedelta(minutes=10)
PATIENCE = timedelta(hours=1)
_SKIP_CI = regex(r"\[(?:skip ci|ci skip|no ci|skip actions|actions skip)\]|^skip-checks: ?true", re.MULTILINE)


def ci_status(snapshot: Snapshot) -> CiStatus:
    results = results_of(snapshot.pull.ci, snapshot.own_workflows)
    settings = snapshot.settings
    missing = []
    if settings.merge.checks != ():
        workflows = [workflow for workflow in absent_workflows(snapshot) if not _is_optional(workflow, snapshot)]
        missing += [MissingCheck(workflow.name, _absence(workflow, snapshot), workflow.path) for workflow in workflows]
        missing += _absent_outside_checks(snapshot, results)
        missing += [MissingCheck(name, Absence.SOON) for name in running_on_earlier_heads(snapshot)]
    return CiStatus(
        results=tuple(result for result in results if not is_optional(result.names, settings)),
        missing=tuple(missing),
        page=f"{snapshot.pull.url}/checks",
    )


def absent_workflows(snapshot: Snapshot) -> list[WorkflowFile]:
    """Returns the workflows that will run on this head, and have not started."""
    ci = snapshot.pull.ci
    if _says_skip_ci(snapshot) and snapshot.scope.only_documents:
        return []
    started = {run.path for run in ci.runs}
    posted = [result.name for result in results_of(ci, snapshot.own_workflows) if not result.run]
    return [
        workflow
        for workflow in snapshot.workflows.on_head
        if workflow.path not in started and will_run(workflow, snapshot) and not any(map(workflow.owns, posted))
    ]


def will_run(workflow: WorkflowFile, snapshot: Snapshot) -> bool:
    """Returns whether the workflow is going to run on this head.

    GitHub runs the workflow as it is in the merge of the head and the base, so both versions must agree.
    """
    if workflow.name in snapshot.own_workflows or workflow.path in snapshot.workflows.disabled:
        return False
    if not _is_triggered(workflow, snapshot):
        return False
    if workflow.path in snapshot.change.paths:
        return True
    return any(other.path == workflow.path and _is_triggered(other, snapshot) for other in snapshot.workflows.on_base)


def may_wait_for_disabled_workflow(snapshot: Snapshot) -> bool:
    """Returns whether a workflow is late enough to ask GitHub if it has been switched off."""
    is_late = _time_waited(snapshot) > _STARTS_WITHIN or any(run.finished_at for run in snapshot.pull.ci.runs)
    return not snapshot.pull.closed_at and is_late and bool(absent_workflows(snapshot))


def _is_triggered(workflow: WorkflowFile, snapshot: Snapshot) -> bool:
    pull = snapshot.pull
    events = ["pull_request"]
    # GitHub blocks this event in public repositories unless an admin allows it, so it must have been seen to work.
    if any(run.path == workflow.path for merge in pull.recent_merges for run in merge.ci.runs):
        events.append("pull_request_target")
    for event in events:
        trigger = workflow.triggers.get(event)
        if not trigger or not trigger.fires_on_every_head:
            continue
        if trigger.takes_branch(pull.base_branch) and trigger.surely_takes_paths(snapshot.change.paths):
            return True

    # A push's `paths` are held against that push alone, which morph may not have seen.
    on_push = workflow.triggers.get("push")
    if not on_push or on_push.filters_paths or pull.is_fork or _was_pushed_by_actions(snapshot):
        return False
    return on_push.takes_branch(pull.head_branch)


def _was_pushed_by_actions(snapshot: Snapshot) -> bool:
    """Returns whether a workflow pushed the head. A push with `GITHUB_TOKEN` starts no `push` workflow."""
    attributed = [pushed.pushers for pushed in every(Pushed, snapshot.events) if pushed.pushers]
    return bool(attributed) and attributed[-1][0].login == "github-actions[bot]"


def _is_optional(workflow: WorkflowFile, snapshot: Snapshot) -> bool:
    is_listed = snapshot.settings.ci.is_optional
    return is_listed(workflow.name) or all(is_listed(job.name) for job in workflow.jobs)


def _absence(workflow: WorkflowFile, snapshot: Snapshot) -> Absence:
    if _says_skip_ci(snapshot):
        return Absence.SKIP_CI
    if snapshot.pull.mergeability is Mergeability.CONFLICTED:
        return Absence.CONFLICT
    if _was_left_out_by_old_base(workflow, snapshot):
        return Absence.NEW_BASE
    return Absence.OVERDUE if _time_waited(snapshot) > OVERDUE_AFTER else Absence.SOON


def _was_left_out_by_old_base(workflow: WorkflowFile, snapshot: Snapshot) -> bool:
    """Returns whether the head was pushed for a base branch that the workflow ignores, as in a stack."""
    trigger = workflow.triggers.get("pull_request")
    if not trigger or "edited" in trigger.types:
        return False
    base_at_push = next(seen.base_branch for seen in snapshot.sightings if seen.head == snapshot.seen.head)
    return base_at_push != snapshot.pull.base_branch and not trigger.takes_branch(base_at_push)


def _says_skip_ci(snapshot: Snapshot) -> bool:
    head_commits = [commit for commit in snapshot.change.commits if commit.sha == snapshot.pull.head]
    return any(_SKIP_CI.search(commit.message) for commit in head_commits)


def _time_waited(snapshot: Snapshot) -> timedelta:
    pull = snapshot.pull
    return snapshot.now - max(time_of_push(snapshot.events), pull.ready_at or pull.created_at)


def _absent_outside_checks(snapshot: Snapshot, results: Sequence[CheckResult]) -> list[MissingCheck]:
    present = {result.name.lower() for result in results}
    present |= {result.run.workflow.lower() for result in results if result.run}
    missing = []
    for name, passed_last_time in _usual_outside_checks(snapshot).items():
        is_listed = is_optional(CheckResult(name, Conclusion.WAITING).names, snapshot.settings)
        if name.lower() in present or is_listed:
            continue
        if _belongs_to_a_workflow_left_out(name, snapshot):
            if not passed_last_time and name in filtered_push_workflows(snapshot):
                missing.append(MissingCheck(name, Absence.FAILED_EARLIER))
            continue
        # A service may have filters of its own, or be gone. A check that failed here is waited for all the same.
        gives_up = passed_last_time and _time_waited(snapshot) > PATIENCE
        missing.append(MissingCheck(name, Absence.GIVEN_UP if gives_up else Absence.OVERDUE))
    return missing


def _usual_outside_checks(snapshot: Snapshot) -> Mapping[str, bool]:
    """Returns what was posted on this pull request before, or on most recent merges, and whether it passed here."""
    with_results = [merge for merge in snapshot.pull.recent_merges if results_of(merge.ci, snapshot.own_workflows)]
    times_posted: Counter[str] = Counter()
    for merge in with_results:
        results = results_of(merge.ci, snapshot.own_workflows)
        times_posted.update({result.name for result in results if result.is_from_outside})
    usual = {name: True for name in sorted(times_posted) if 2 * times_posted[name] > len(with_results)}
    earlier = latest(EarlierChecks, snapshot.events)
    return usual | dict(earlier.passed) if earlier else usual


def _belongs_to_a_workflow_left_out(check: str, snapshot: Snapshot) -> bool:
    """Returns whether a check is named after a workflow that will not run.

    A status that a workflow posts under a job's name comes only when that workflow runs.
    """
    owners = [workflow for workflow in snapshot.workflows.on_head if workflow.owns(check)]
    return bool(owners) and not any(will_run(workflow, snapshot) for workflow in owners)
