"""The most that an author's trust may approve."""

from fractions import Fraction

from tests.simulation.oracle import objections
from tests.simulation.oracle.facts import DAY, LEVELS

TRUSTED_FROM = {"design": "medium", "tasks": "high", "merge": "maximum"}
_PROTECTED = ("AGENTS.md", ".github/", ".morph/config.yml")
_KEPT_FOR_PEOPLE = ("auth/", "requirements.txt", "Makefile")


def against_trust(model, request, gate):
    """Returns why the gate may not approve itself, or None if it may."""
    if not model.rules.auto or not reaches(level(model, request), TRUSTED_FROM[gate]):
        return "there is not enough trust"
    if gate != "merge" and not _may_have_shown_designs(model, request.author):
        return "nobody has approved a design by its author"
    if any(request.author not in model.members(group) for group in model.groups(request, gate)):
        return "it is for named approvers"
    if any(path.startswith(_PROTECTED) for path in request.version.changed):
        return "a file is protected"
    if objection := objections.to_same_work(model, request):
        return objection
    if gate in request.version.deciding_gates:
        return objections.unanswered_remark(request) or _against_its_files(model, request)
    return None


def _against_its_files(model, request):
    version = request.version
    if len(version.besides_specs) > model.rules.max_files:
        return "it changes too many files"
    if any(path.startswith(_KEPT_FOR_PEOPLE) for path in version.changed):
        return "a file is kept for people"
    if belongs_to_others(model, request):
        return "a file belongs to someone else"
    merges = [other for other in model.requests.values() if other.merged_unattended and other.author == request.author]
    landed = sum(_lines(other) for other in merges if other.merged_at > model.now - DAY + 600)
    if _lines(request) and landed + _lines(request) > model.rules.daily_lines:
        return "it is over the daily limit"
    return None


def belongs_to_others(model, request):
    return any(request.author not in model.members(model.owners_of(path)) for path in request.version.changed)


def _lines(request):
    return sum(path in request.version.besides_specs for _, path, _ in request.version.lines)


def _may_have_shown_designs(model, login):
    merges = [request for request in model.requests.values() if request.merged and request.author == login]
    return login in dict(model.rules.levels) or any("design" in request.version.gates for request in merges)


def level(model, request):
    """Returns the lowest level among the author and the pushers, now and when the head was pushed."""
    version = request.version
    if version.base != "main" or not model.writes(request.author):
        return "low"
    people = {request.author, *(change.pusher for change in version.changes["merge"])} - {None}
    levels = [_level_of(model, login) for login in people]
    levels += [version.best_levels.get(login, "low") for login in people]
    return min(levels, key=LEVELS.index)


def note_levels(model):
    for login in model.roles:
        levels = (model.best_levels.get(login, "low"), _level_of(model, login))
        model.best_levels[login] = max(levels, key=LEVELS.index)


def _level_of(model, login):
    merges = [request for request in model.requests.values() if request.merged and request.author == login]
    undone = list(filter(None, map(_undone_at, merges)))
    if undone and sum(request.merged_at > max(undone) for request in merges) < 5:
        return "low"
    if by_hand := dict(model.rules.levels).get(login):
        return by_hand
    evidence = model.earlier_merges.get(login, 0) + sum(request.version.base == "main" for request in merges)
    return earned_level(evidence, Fraction(evidence - len(undone), evidence or 1))


def earned_level(evidence, rate):
    if evidence >= 20 and rate > Fraction(95, 100):
        return "maximum"
    if evidence >= 10 and rate >= Fraction(90, 100):
        return "high"
    if evidence >= 5 and rate >= Fraction(80, 100):
        return "medium"
    return "low"


def _undone_at(request):
    if not request.merge_witnessed or request.version.base != "main":
        return None
    reports = [remark for remark in request.said("regressed") if remark.witnessed and remark.binds]
    return request.reverted_at or next((remark.at for remark in reports if remark.at > request.merged_at), None)


def reaches(level, needed):
    return LEVELS.index(level) >= LEVELS.index(needed)
