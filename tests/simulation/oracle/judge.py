"""The upper bound. Each function gives the reasons why something may not be, so none means that it may."""

from tests.simulation.oracle import ci, commands, trust


def twins_of(model, request):
    """Returns the open pull requests with this head and base, itself among them."""
    place = (request.version.sha, request.version.base)
    return [
        other for other in model.requests.values() if other.open and (other.version.sha, other.version.base) == place
    ]


def against_green(model, request):
    """A status belongs to a commit, so it answers for every open pull request that shows this head and base."""
    twins = [twin for twin in twins_of(model, request) if twin is request or not twin.lagging]
    counting = [twin for twin in twins if model.writes(twin.author)] or twins
    return [f"#{twin.number}: {reason}" for twin in counting for reason in against_passing(model, twin)]


def against_passing(model, request):
    version = request.version
    waived = {remark.order.value for remark in request.said("waive") if remark.may_count}
    reasons = [f"{path} leaks a secret" for path, _ in version.leaks - waived]
    for gate in sorted(version.gates):
        if not commands.is_approved(model, request, gate) and (distrust := trust.against_trust(model, request, gate)):
            reasons.append(f"{gate} is not approved, and {distrust}")
    if not commands.overrides(request):
        reasons += ci.against_ci_gate(model, request) + ci.against_tests_gate(model, request)
        if commands.lacks_consensus(model, request):
            reasons.append("there is no consensus")
    return reasons + [f"{remark.by} said {remark.order.verb}" for remark in commands.restrictions(model, request)]


def against_merging(model, request):
    """Adding a pull request to the merge queue counts as merging it."""
    if reasons := against_passing(model, request) or against_green(model, request):
        return reasons
    is_asked = commands.is_merge_asked(request)
    reasons = ci.untested(model, request, is_asked)
    if request.draft:
        reasons.append("it is a draft")
    if request.stacked:
        reasons.append("it is stacked on another pull request")
    if not model.rules.auto:
        reasons.append("merge.auto is off")
    # The queues here require only `morph/gate`, so they test nothing themselves.
    if stale := ci.why_stale(model, request, pushed_at=request.version.at):
        reasons.append(stale)
    if not is_asked:
        reasons += _against_merging_unasked(model, request)
    return reasons


def _against_merging_unasked(model, request):
    reasons = [f"{name} failed on the base branch" for name in ci.failed_on_base(model, request)]
    if request.marked_unfinished:
        reasons.append("it is marked as unfinished")
    is_wanted = model.rules.when_approved and is_attended(model, request)
    if not is_wanted and not trust.reaches(trust.level(model, request), "high"):
        reasons.append("nobody asked for the merge")
    return reasons


def is_attended(model, request):
    return any(commands.is_approved(model, request, gate) for gate in request.version.gates)
