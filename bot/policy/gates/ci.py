"""The `ci` gate: every check on the head has passed, and none that is expected is still to come."""

from collections.abc import Sequence

from bot.model.gates import GateResult, Link, State
from bot.model.github.pull import Conclusion
from bot.model.turns import Party
from bot.model.wording import counted, listed
from bot.policy.ci.results import CheckResult
from bot.policy.ci.status import Absence, CiStatus, MissingCheck
from bot.policy.gates.inputs import GateInputs

_MOST_LINKS = 10
_WHY_IT_CANNOT_START = {
    Absence.CONFLICT: ("there are conflicts with the base branch", "The author resolves the conflicts."),
    Absence.FAILED_EARLIER: (
        "it failed on an earlier commit, and nothing in its `paths` has been pushed since",
        "The author pushes a fix.",
    ),
    Absence.NEW_BASE: (
        "the base branch changed after the last push",
        "The author updates the branch, or closes and reopens the pull request.",
    ),
    Absence.SKIP_CI: ("the commit's message says to skip CI", "The author pushes a commit that does not."),
}


def evaluate(inputs: GateInputs) -> GateResult:
    if inputs.ci is None:
        return GateResult(State.SKIPPED, "CI runs on the pull request")
    ci = inputs.ci.without(inputs.commands.waived_checks)
    return _failed(ci) or _needs_a_start(ci) or _unfinished(ci) or _passed(ci, inputs)


def _failed(ci: CiStatus) -> GateResult | None:
    failed = [result for result in ci.results if result.failed]
    if not failed:
        return None
    real_failures = [result for result in failed if result.conclusion is Conclusion.FAILURE]
    if real_failures:
        reason = f"{_named(real_failures)} failed"
    else:
        reason = f"{_named(failed)} got cancelled"
    first = (real_failures or failed)[0]
    way_out = f"The author fixes it or runs it again. {_other_ways_out('If it does not matter', first.name)}"
    return GateResult(State.FAILURE, reason, way_out, party=Party.AUTHOR, links=_links([*real_failures, *failed]))


def _needs_a_start(ci: CiStatus) -> GateResult | None:
    """Returns a result if a check will not start until a person does something."""
    unapproved = [result for result in ci.results if result.conclusion is Conclusion.AWAITING_RUN_APPROVAL]
    if unapproved:
        way_out = 'A writer presses "Approve workflows to run" on the pull request.'
        reason = f"{_named(unapproved)} cannot start without approval"
        return GateResult(State.PENDING, reason, way_out, party=Party.REVIEWER, links=_links(unapproved))
    for absence, (cause, step) in _WHY_IT_CANNOT_START.items():
        if blocked := [check for check in ci.missing if check.absence is absence]:
            way_out = f"{step} {_other_ways_out('If it does not matter', blocked[0].name)}"
            return GateResult(State.PENDING, f"{_named(blocked)} cannot start: {cause}", way_out, party=Party.AUTHOR)
    return None


def _unfinished(ci: CiStatus) -> GateResult | None:
    running = [result for result in ci.results if result.conclusion is Conclusion.WAITING]
    starting = [check.name for check in ci.missing if check.absence is Absence.SOON]
    overdue = [check for check in ci.missing if check.absence is Absence.OVERDUE]
    outside = [result for result in running if not result.run]
    names = [result.name for result in outside]
    links = _links(outside)
    if starting or len(outside) < len(running):
        # Every workflow is named until the last has finished, so that each one's end does not rewrite the comment.
        workflows = {*starting, *(result.run.workflow for result in ci.results if result.run)}
        names = [*sorted(workflows), *names]
        links = (Link("the checks", ci.page), *links)

    reasons = []
    if names:
        reasons.append(f"Waiting for {listed((f'`{name}`' for name in names), most=6)}")
    if overdue:
        reasons.append(f"{_named(overdue)} {'has' if len(overdue) == 1 else 'have'} not started")
    if not reasons:
        return None
    example = overdue[0].name if overdue else names[0]
    way_out = f"Wait for CI. {_other_ways_out('If a check is not going to finish', example)}"
    return GateResult(State.PENDING, "; ".join(reasons), way_out, party=Party.CI, links=links)


def _passed(ci: CiStatus, inputs: GateInputs) -> GateResult:
    notes = []
    if passed := [result for result in ci.results if result.conclusion is Conclusion.SUCCESS]:
        notes.append(f"{counted(len(passed), 'check')} passed")
    for waiver in inputs.commands.waived_checks.values():
        notes.append(f"`{waiver.check}` is waived by `{waiver.origin.by.login}`")
    state = State.SUCCESS if notes else State.SKIPPED
    if ci.missing:
        notes.append(f"{_named(ci.missing)} usually runs here, and did not start")
    return GateResult(state, "; ".join(notes) or "No CI runs on this change")


def _other_ways_out(condition: str, check: str) -> str:
    return f"{condition}, an approver comments `/morph waive {check} REASON`, or the team lists it in `ci.optional`."


def _named(checks: Sequence[CheckResult | MissingCheck]) -> str:
    return listed(dict.fromkeys(f"`{check.name}`" for check in checks), most=6)


def _links(results: Sequence[CheckResult]) -> tuple[Link, ...]:
    links = dict.fromkeys(Link(result.name, result.url) for result in results if result.url)
    return tuple(links)[:_MOST_LINKS]
