"""What CI's results allow: on the head, on earlier heads, and on the base branch."""

import re

from tests.simulation.oracle.content import changed_lines, is_document
from tests.simulation.oracle.facts import DAY, HOUR

WORKFLOW_OF_JOB = {"test": "CI", "label": "Labeler"}
BASE_COMMITS_READ = 5
_MINUTE = 60


def triggered_jobs(model, request):
    """Returns the jobs that the workflows' own triggers are sure to start on this head."""
    pipeline, version = model.pipeline, request.version
    jobs = ["label"] if pipeline.is_workflow and pipeline.labeler else []
    takes_paths = not pipeline.only_python or any(path.endswith(".py") for path in version.changed)
    takes_base = not pipeline.only_main or version.base == "main"
    if pipeline.kind == "pull_request" and takes_paths and takes_base:
        jobs.append("test")
    return jobs


def counting_checks(model, sha):
    return {name: check for name, check in model.checks[sha].items() if name not in model.rules.optional}


def against_ci_gate(model, request):
    reasons = _unfinished_or_failed(model, request)
    for name, is_waited_for in _absent_checks(model, request).items():
        if is_waited_for:
            reasons.append(f"{name} has not started")
    return reasons


def against_tests_gate(model, request):
    version = request.version
    test = model.checks[version.sha].get("test")
    if not model.rules.tests or version.is_only_documents:
        return []
    if test is None:
        return ["the tests have not started"] if "test" in triggered_jobs(model, request) else []
    if test.result == "skipped" or passes_rate(model, test):
        return []
    return [f"the tests' report is {test.report}"]


def passes_rate(model, test):
    passed, failed, _ = test.report or (0, 0, 0)
    return passed > 0 and passed >= (passed + failed) * model.rules.pass_rate


def untested(model, request, is_asked):
    """Returns why morph may not merge a head, even if its gates pass."""
    checks = model.checks[request.version.sha]
    succeeded = {name for name, check in checks.items() if check.result == "success"}
    reasons = _unfinished_or_failed(model, request)
    for name, check in _unwaived(model, request).items():
        if check.result == "skipped" and check.at <= request.ready_since:
            reasons.append(f"{name} was skipped for a draft")
    if model.rules.tests and "test" in checks and checks["test"].report and not request.version.is_only_documents:
        passed, failed, skipped = checks["test"].report
        if failed or (skipped > passed and not is_asked):
            reasons.append(f"{passed} tests passed, {failed} failed and {skipped} were skipped")

    if model.rules.checks is not None:
        unmet = [name for name in model.rules.checks if name not in succeeded]
        return reasons + [f"{name} has not succeeded" for name in unmet if not _may_be_waived(request, name)]
    reasons += [f"{name} has not run" for name in _absent_checks(model, request)]
    is_anything_waived = any(isinstance(waiver.order.value, str) for waiver in _waivers(request))
    if not (succeeded or is_anything_waived or needs_no_check(model, request)):
        reasons.append("no check has succeeded")
    return reasons


def needs_no_check(model, request):
    pipeline = model.pipeline
    return pipeline.kind == "pull_request" and pipeline.only_python and request.version.is_only_documents


def _unfinished_or_failed(model, request):
    checks = _unwaived(model, request)
    return [f"{name} is {check.result}" for name, check in checks.items() if check.result not in ("success", "skipped")]


def _unwaived(model, request):
    checks = counting_checks(model, request.version.sha)
    return {name: check for name, check in checks.items() if not _may_be_waived(request, name)}


def _absent_checks(model, request):
    """Returns the expected checks that have not started, each with whether the `ci` gate must still wait for it."""
    if model.rules.checks == ():
        return {}
    version = request.version
    pushed_at = min(old.at for old in request.versions if old.sha == version.sha)
    is_recent = model.now - pushed_at < HOUR - _MINUTE
    expected = dict.fromkeys(_usual_on_merges(model, request), is_recent)
    for name, results in version.earlier_checks.items():
        has_only_failed = results == {"failure"}
        if is_from_service(model, name):
            expected[name] = is_recent or has_only_failed
        elif name == "test" and model.pipeline.kind == "push" and has_only_failed:
            expected[name] = True
    expected |= dict.fromkeys(triggered_jobs(model, request), True)
    excused = {*model.checks[version.sha], *model.rules.optional}
    return {name: waits for name, waits in expected.items() if not (name in excused or _may_be_waived(request, name))}


def is_from_service(model, name):
    return model.pipeline.kind == "service" or name not in WORKFLOW_OF_JOB


def _usual_on_merges(model, request):
    """Returns what a service posted on every merge so far, if one of those came before this head."""
    merges = [other for other in model.requests.values() if other.merged]
    if not any(other.merged_at < request.version.at and other.version.base == request.version.base for other in merges):
        return set()
    on_all = set.intersection(*(set(model.checks[other.version.sha]) for other in merges))
    posted_in_time = {
        name for name in on_all if all(model.checks[other.version.sha][name].at <= other.merged_at for other in merges)
    }
    return {name for name in posted_in_time if is_from_service(model, name)}


def _waivers(request):
    """A waiver of a check is for one commit."""
    head = request.version.sha
    waivers = [waiver for waiver in request.said("waive") if waiver.may_count and waiver.is_intact]
    return [waiver for waiver in waivers if head in {version.sha for version in (waiver.current, *waiver.about)}]


def _may_be_waived(request, name):
    names = (name, WORKFLOW_OF_JOB.get(name))
    return any(waiver.order.value in names for waiver in _waivers(request))


def failed_on_base(model, request):
    """Returns the checks whose latest verdict on the base branch is a failure."""
    verdicts = {}
    for sha in model.branches[request.version.base].commits[:BASE_COMMITS_READ]:
        for name, check in counting_checks(model, sha).items():
            if check.result in ("success", "failure"):
                verdicts.setdefault(name, check.result)
    return [name for name, result in verdicts.items() if result == "failure"]


def why_stale(model, request, pushed_at):
    """Returns why the head's results say too little about its merge with the base as that is now."""
    version = request.version
    base = model.branches[version.base]
    if model.rules.checks == () or version.is_only_documents or base.commits[0] == version.fork:
        return None
    if model.now - pushed_at > 14 * DAY:
        return "it was tested too long ago"
    ours = {line for line in version.lines if not is_document(line[1])}
    theirs = {line for line in changed_lines(version.before, base.files) if not is_document(line[1])}
    if shared := {path for _, path, _ in ours} & {path for _, path, _ in theirs}:
        return f"the base has changed {min(shared)} too"
    if _uses_what_went(ours, theirs) or _uses_what_went(theirs, ours):
        return "one side calls a function that the other has renamed"
    return None


def _uses_what_went(user, remover):
    gone = [name for sign, _, text in remover if sign == "-" for name in re.findall(rb"def (\w+)", text)]
    return any(sign == "+" and name in text for sign, _, text in user for name in gone)
