"""What CI has said about a head, morph's own statuses and runs aside."""

from collections.abc import Iterator

from bot.model.events import Reported, Seen
from bot.model.findings import digest_of
from bot.model.pull import Check, Ci, Conclusion, WorkflowRun
from bot.model.wording import listed
from bot.policy.event_history import every
from bot.policy.gates.evaluate import Measured
from bot.policy.snapshot import Snapshot
from bot.policy.status_names import PREFIX

OWN_WORKFLOWS = frozenset({"morph", "morph signal"})
_STATUS_CONCLUSIONS = {"success": Conclusion.SUCCESS, "pending": Conclusion.WAITING}


def runs_of(snapshot: Snapshot) -> list[WorkflowRun]:
    return [run for run in snapshot.pull.ci.runs if run.workflow not in snapshot.own_workflows]


def checks_of(ci: Ci, own_workflows: frozenset[str]) -> list[Check]:
    statuses = (status for status in ci.statuses if not status.context.lower().startswith(PREFIX))
    return [
        *(check for check in ci.checks if check.workflow not in own_workflows),
        *(Check(status.context, _STATUS_CONCLUSIONS.get(status.state, Conclusion.FAILURE)) for status in statuses),
    ]


def reports_key(snapshot: Snapshot) -> str | None:
    """Names the finished runs whose artifacts the gates need. None when there is nothing to read, or not yet."""
    if not _wants_reports(snapshot) or _waiting(snapshot):
        return None
    runs = sorted((run.id, run.updated_at.isoformat()) for run in runs_of(snapshot))
    settings, seen = snapshot.settings, snapshot.seen
    return digest_of(seen.head, seen.merge_base, runs, settings.tests.artifacts, settings.sarif.artifacts)[:20]


def reports_to_read(snapshot: Snapshot) -> str | None:
    key = reports_key(snapshot)
    return None if any(event.runs == key for event in every(Reported, snapshot.events)) else key


def measured_of(snapshot: Snapshot) -> Measured:
    if not _wants_reports(snapshot):
        return Measured()
    key = reports_key(snapshot)
    reported = next((event for event in every(Reported, snapshot.events) if event.runs == key), None)
    if snapshot.coverage.only_documents:
        # No gate turns on the reports then, but a failed test still stops a merge.
        return Measured(reported.tests if reported and reported.tests and reported.tests.failed else None)
    return Measured(reported.tests, reported.findings) if reported else Measured(waiting=_waiting(snapshot))


def previous_head(snapshot: Snapshot) -> Seen | None:
    return next((seen for seen in reversed(snapshot.sightings) if seen.head != snapshot.pull.head), None)


def obstacles(snapshot: Snapshot, previous: Ci) -> Iterator[str]:
    """Why CI does not let morph merge this head."""
    checks = checks_of(snapshot.pull.ci, snapshot.own_workflows)
    results = checks + [Check(run.workflow, run.conclusion) for run in runs_of(snapshot)]
    for conclusion, verb in ((Conclusion.FAILURE, "failed"), (Conclusion.WAITING, "has not finished")):
        yield from (f"`{result.name}` {verb}" for result in results if result.conclusion is conclusion)
    required = snapshot.settings.merge.checks
    if required is None:
        ran = checks_of(previous, snapshot.own_workflows)
        required = tuple(check.name for check in ran if check.conclusion is not Conclusion.SKIPPED)
        if not any(check.conclusion is Conclusion.SUCCESS for check in checks):
            yield "no check has succeeded on this commit (`merge.checks: []` says that there is no CI)"
    succeeded = {result.name.lower() for result in results if result.conclusion is Conclusion.SUCCESS}
    yield from (f"`{name}` has not succeeded on this commit" for name in required if name.lower() not in succeeded)


def _wants_reports(snapshot: Snapshot) -> bool:
    settings = snapshot.settings
    return bool(settings.tests.artifacts or (settings.sarif.artifacts and not snapshot.coverage.only_documents))


def _waiting(snapshot: Snapshot) -> str | None:
    runs = runs_of(snapshot)
    unfinished = sorted({f"`{run.workflow}`" for run in runs if run.conclusion is Conclusion.WAITING})
    if unfinished:
        return f"Waiting for {listed(unfinished)}"
    return None if runs else "No CI has run on this commit yet"
