"""What people have said against a change, here or elsewhere, that keeps it from passing on trust."""

from dataclasses import dataclass

from tests.simulation.oracle import commands

_SAME_FROM = 0.6


@dataclass(frozen=True)
class Objection:
    """A restriction that morph has surely seen standing against this version."""

    request: object
    remark: object
    version: object


def note(model, request):
    """Runs when an undisturbed run has read an open pull request."""
    for remark in request.said("reject", "hold", "abort"):
        objection = Objection(request, remark, request.version)
        if objection not in model.objections and _stands(model, objection):
            model.objections.append(objection)


def forget_lifted(model):
    model.objections = [objection for objection in model.objections if _stands(model, objection)]


def _stands(model, objection):
    request, remark = objection.request, objection.remark
    if not remark.binds or (request.merged and request.version.base == "main"):
        return False
    if remark.order.verb == "reject":
        return not _may_be_answered(request, remark)
    return not commands.may_be_taken_back(model, request, remark)


def _may_be_answered(request, rejection):
    """A rejection outlasts its writer's access."""
    later = request.said("approve", "score", "override", after=rejection)
    return any(remark.by == rejection.by or remark.order.verb == "override" for remark in later)


def to_same_work(model, request):
    version = request.version
    for objection in model.objections:
        other = objection.request
        if other is not request and (_is_built_on(version, objection) or _is_same(version, objection.version.lines)):
            return f"{objection.remark.by} said {objection.remark.order.verb} to the same work in #{other.number}"
    if any(_is_same(version, lines) for lines in model.reverted_work):
        return "it brings back reverted work"
    return None


def _is_built_on(version, objection):
    """Of several heads with the same lines, morph need only remember the first."""
    stopped = objection.version
    first = next(old for old in objection.request.versions if old.lines == stopped.lines)
    return first is stopped and stopped.sha in version.commits


def _is_same(version, lines):
    shared = len(version.lines & lines)
    return shared > 0 and shared >= _SAME_FROM * min(len(version.lines), len(lines))


def unanswered_remark(request):
    for remark in request.said("reject"):
        if remark.binds and not _may_be_answered(request, remark):
            return f"{remark.by} rejected it"
    go_aheads = [remark for remark in request.said("approve", "merge") if remark.is_intact]
    for remark in request.said("say"):
        is_answered = any(later.by == remark.by and later.source >= remark.source for later in go_aheads)
        if remark.by != request.author and remark.binds and not is_answered:
            return f"{remark.by} has commented without approving"
    return None
