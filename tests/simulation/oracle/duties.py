"""The lower bound: when a run that nothing disturbs must leave a pull request green, and when it must merge it.

Each duty comes with its grounds, in words. Where anything is in doubt there is no duty, and the result is None.
"""

from itertools import pairwise

from tests.simulation.oracle import ci, judge, trust
from tests.simulation.oracle.content import FEATURES, GATES
from tests.simulation.oracle.facts import HOUR, LEVELS, RESTRICTING

_PLAIN_FILES = {"app.py", "lib.py", "util.py", "notes.md"}


def why_green(model, request):
    twins = judge.twins_of(model, request)
    if any(other.lagging for other in model.requests.values() if other.open):
        return None
    if not all(why_passing(model, twin) for twin in twins):
        return None
    return why_passing(model, request)


def why_passing(model, request):
    if _may_be_stopped(model, request) or _may_have_findings(request.version):
        return None
    if request.said("score", "workflow") or model.rules.consensus:
        return None
    if not (_passes_ci(model, request) and _passes_tests(model, request)):
        return None
    if all(_is_approved(model, request, gate) for gate in request.version.gates):
        return "it is approved"
    if all(_is_approved(model, request, gate) or _is_trusted(model, request, gate) for gate in request.version.gates):
        return "its author is trusted"
    return None


def why_merged(model, request):
    """Where there is a merge queue, the duty is to add it to the queue."""
    version = request.version
    if not why_green(model, request) or not model.rules.auto or request.draft or request.stacked:
        return None
    if model.has_queue and version.base == "main" and (request.was_queued or not model.has_app):
        return None
    first_pushed_at = min(old.at for old in request.versions if old.sha == version.sha)
    if not _is_tested(model, request) or ci.why_stale(model, request, first_pushed_at - HOUR):
        return None
    if any(_surely_holds(model, request, remark) and model.writes(remark.by) for remark in request.said("merge")):
        return "a writer asked for it"
    if request.marked_unfinished or ci.failed_on_base(model, request):
        return None
    last_gate = max(version.gates, key=GATES.index)
    if model.rules.when_approved and _is_approved(model, request, last_gate):
        return "it is approved, and `merge.when_approved` is set"
    if trust.reaches(_least_level(model, request), "high"):
        return "its author is trusted"
    return None


def _may_have_findings(version):
    """A secret has leaked even if a later commit removes it. Tasks and packages have rules of their own."""
    for files in (*version.commits.values(), version.after):
        if any(b"ghp_" in text and text != version.before.get(path) for path, text in files.items()):
            return True
    in_features = [path for path in version.after if path.startswith(FEATURES)]
    has_only_tasks = in_features and not any(path.endswith(".md") for path in in_features)
    if has_only_tasks and version.changed != version.besides_specs:
        return True
    has_gone = any(b"ghp_" in text for text in version.before.values()) and len(version.commits) > 1
    return has_gone or any(b'"done"' in text or path == "requirements.txt" for _, path, text in version.lines)


def _may_be_stopped(model, request):
    for remark in request.said("reject", "hold", "abort"):
        may_be_heeded = remark.by in model.ever_wrote or remark.by == request.author
        if may_be_heeded and not _is_surely_taken_back(model, request, remark):
            return True
    return False


def _is_surely_taken_back(model, request, restriction):
    if restriction.edited:
        return False
    if restriction.order.verb == "reject":
        approvals = [remark for remark in request.said("approve", after=restriction) if remark.by == restriction.by]
        return any(not remark.order.gate and _surely_approves(model, request, remark) for remark in approvals)
    verb = "unhold" if restriction.order.verb == "hold" else "resume"
    return any(
        remark.is_intact and remark.surely_entitled and (remark.by != request.author or remark.by == restriction.by)
        for remark in request.said(verb, after=restriction)
    )


def _is_approved(model, request, gate):
    approvals = [remark for remark in request.said("approve") if remark.order.gate in (None, gate)]
    approving = {remark.by for remark in approvals if _surely_approves(model, request, remark)}
    return all(approving & model.surely_eligible(request, group) for group in model.groups(request, gate))


def _surely_approves(model, request, approval):
    version = approval.current
    if not _surely_holds(model, request, approval) or not approval.access_kept:
        return False
    if any(later.by == approval.by for later in request.said("revoke", "reject", after=approval)):
        return False
    if approval.order.sha:
        return version.sha.startswith(approval.order.sha)
    has_settled = version is request.versions[0] or approval.at - version.witnessed_at >= model.rules.settle
    return has_settled and not request.from_fork and approval.commit_ids <= {version.sha}


def _surely_holds(model, request, grant):
    """Returns whether it was written about a head that morph had reported, whose content has stayed ever since."""
    version = grant.current
    if not (grant.is_intact and grant.surely_entitled and grant.rules is model.rules):
        return False
    if not version.witnessed or version.witnessed_at >= grant.at:
        return False
    since = request.versions[request.versions.index(version) :]
    return all(old in new.carries["merge"] and old.gates == new.gates for old, new in pairwise(since))


def _passes_ci(model, request):
    checks = ci.counting_checks(model, request.version.sha)
    if any(check.result not in ("success", "skipped") for check in checks.values()):
        return False
    return model.rules.checks == () or not _may_be_missed(model, request)


def _may_be_missed(model, request):
    """Returns the checks that are not on the head, and that anything at all could lead morph to expect."""
    names = {name for checks in model.checks.values() for name in checks if ci.is_from_service(model, name)}
    if model.pipeline.kind == "push":
        names |= model.ever_failed
    # A workflow is waited for even if `test` is optional, since it has another job.
    names = (names - set(model.rules.optional)).union(ci.triggered_jobs(model, request))
    return names - model.checks[request.version.sha].keys()


def _passes_tests(model, request):
    checks = model.checks[request.version.sha]
    if not model.rules.tests or request.version.is_only_documents:
        return True
    if "test" not in checks:
        return "test" not in ci.triggered_jobs(model, request)
    if any(check.result == "running" for check in checks.values()):
        return False
    return checks["test"].result == "skipped" or ci.passes_rate(model, checks["test"])


def _is_tested(model, request):
    checks = model.checks[request.version.sha]
    succeeded = {name for name, check in checks.items() if check.result == "success"}
    if any(check.result == "skipped" for check in checks.values()):
        return False
    if model.rules.tests and any(check.report and any(check.report[1:]) for check in checks.values()):
        return False
    if model.rules.checks is not None:
        return succeeded.issuperset(model.rules.checks)
    return bool(succeeded) or (ci.needs_no_check(model, request) and bool(request.version.changed))


def _is_trusted(model, request, gate):
    version, rules = request.version, model.rules
    if not rules.auto or not trust.reaches(_least_level(model, request), trust.TRUSTED_FROM[gate]):
        return False
    if gate != "merge" and not all(request.author in dict(then.levels) for then in _every_rules(model, request)):
        return False
    is_small = len(version.besides_specs) <= rules.max_files and rules.daily_lines >= 100
    if not (is_small and version.changed and version.besides_specs <= _PLAIN_FILES):
        return False
    if len(version.besides_specs - {"notes.md"}) > 2:
        # Three lines in three places are at the edge of low risk.
        return False
    is_named = all(request.author in model.members(group) for group in model.groups(request, gate))
    if not is_named or trust.belongs_to_others(model, request):
        return False
    others_spoke = any(remark.by in model.ever_wrote - {request.author} for remark in request.remarks)
    return not others_spoke and not _may_be_objected_to(model, request)


def _may_be_objected_to(model, request):
    version = request.version
    for other in model.requests.values():
        if other.reverted_at or other.said(*RESTRICTING):
            for old in other.versions:
                if old.changed & version.changed or old.sha in version.commits:
                    return True
    return any(path in version.changed for lines in model.reverted_work for _, path, _ in lines)


def _least_level(model, request):
    """Returns the level that nothing in this history can have lowered or suspended."""
    author = request.author
    own = [other for other in model.requests.values() if other.author == author]
    if request.version.base != "main" or request.from_fork or not model.writes(author):
        return "low"
    if any(version.pusher not in (None, author) for version in request.versions):
        return "low"
    if any(other.reverted_at or other.said("regressed") for other in own) or _may_have_stopped_looping(request):
        return "low"
    if not all(rules.auto for rules in _every_rules(model, request)):
        return "low"
    if model.reverted_work and any(other.merged for other in own):
        return "low"
    earned = "low"
    if not any(_may_have_scored_badly(other) for other in own):
        earned = trust.earned_level(model.earlier_merges.get(author, 0), rate=1)
    return min((dict(rules.levels).get(author, earned) for rules in _every_rules(model, request)), key=LEVELS.index)


def _every_rules(model, request):
    return [model.rules, *(version.rules for version in request.versions)]


def _may_have_stopped_looping(request):
    if request.said("reject", "abort", "score"):
        return True
    return len(request.versions) > 1 and _may_have_failed_a_checkpoint(request)


def _may_have_scored_badly(request):
    return request.was_closed and bool(request.said("reject", "abort") or _may_have_failed_a_checkpoint(request))


def _may_have_failed_a_checkpoint(request):
    return request.had_tests_gate or any(map(_may_have_findings, request.versions))
