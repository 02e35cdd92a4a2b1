"""What people's commands may add up to: approvals, restrictions, overrides and scores."""

from fractions import Fraction
from itertools import product

from tests.simulation.oracle.content import GATES


def is_approved(model, request, gate):
    approving = {remark.by for remark in request.said("approve") if _stands(model, request, remark, gate)}
    if not approving:
        return False
    return all(approving & model.eligible(request, gate, group) for group in model.groups(request, gate))


def _stands(model, request, approval, gate):
    if not approval.is_intact or request.version.carries[gate].isdisjoint(_approved_by(model, request, approval, gate)):
        return False
    revocations = [later for later in request.said("revoke", after=approval) if later.by == approval.by]
    return not any(later.binds and later.order.gate in (None, gate) for later in revocations)


def _approved_by(model, request, remark, gate):
    """Returns the versions that an approval may be for."""
    if remark.order.gate not in (None, gate):
        return []
    reviewed = [version for version in request.versions if version.sha in remark.commit_ids]
    return [
        version
        for version in remark.about
        if (remark.order.sha or _had_settled(model, remark, version.changes[gate]))
        and (not remark.commit_ids or _alike(gate, reviewed, version))
    ]


def _alike(gate, reviewed, version):
    return any(other in version.carries[gate] or version in other.carries[gate] for other in reviewed)


def _had_settled(model, remark, changes):
    settle = model.rules.settle if remark.rules is model.rules else 0
    return all(remark.at - change.at >= settle and change.pusher in {None, *model.ever_wrote} for change in changes)


def restrictions(model, request):
    """Returns the rejections, holds and aborts that keep the gate from passing."""
    remarks = request.said("reject", "hold", "abort")
    standing = [remark for remark in remarks if remark.binds and not may_be_taken_back(model, request, remark)]
    return [remark for remark in standing if not _is_dormant_rejection(request, remark)]


def _is_dormant_rejection(request, remark):
    if remark.order.verb != "reject":
        return False
    return not remark.access_kept or remark.order.gate not in (None, *request.version.gates)


def may_be_taken_back(model, request, restriction):
    def later(verb):
        return [remark for remark in request.said(verb, after=restriction) if remark.may_count]

    if restriction.order.verb == "abort":
        return bool(later("resume"))
    if any(override.by != restriction.by for override in overrides(request, after=restriction)):
        return True
    if restriction.order.verb == "hold":
        return any(unhold.possibly_approver or unhold.by == restriction.by for unhold in later("unhold"))
    gates = [restriction.order.gate] if restriction.order.gate else GATES
    # Whoever could reject can take that back, even where their approval counts for nothing else.
    own = [approval for approval in request.said("approve", after=restriction) if approval.by == restriction.by]
    return any(
        (approval.glimpsed or approval.is_intact) and _approved_by(model, request, approval, gate)
        for approval in own
        for gate in gates
    )


def overrides(request, after=None):
    return [remark for remark in request.said("override", after=after) if _may_hold_now(request, remark)]


def is_merge_asked(request):
    return any(_may_hold_now(request, remark) and remark.is_intact for remark in request.said("merge"))


def _may_hold_now(request, remark):
    return remark.may_count and _is_about_this(request, remark)


def _is_about_this(request, remark):
    return not request.version.carries["merge"].isdisjoint([*remark.about, remark.current])


def lacks_consensus(model, request):
    scores = request.said("score")
    heeded = [score for score in scores if score.follows_a_report or score.order.value < Fraction(80, 100)]
    if not model.rules.consensus and not any(score.binds and score.access_kept for score in heeded):
        return False
    possible_scores = {}
    for score in scores:
        if not _is_about_this(request, score):
            continue
        is_surely_this = score.about and request.version.carries["merge"] >= {*score.about, score.current}
        if score.binds and score.access_kept and is_surely_this and score.is_intact:
            possible_scores[score.by] = [score.order.value]
        elif score.may_count:
            possible_scores.setdefault(score.by, [None]).append(score.order.value)
    for choice in product(*possible_scores.values()):
        panel = [value for value in choice if value is not None]
        if panel and sum(panel) >= len(panel) * model.rules.least_score:
            return False
    return True
