"""Moves in which someone comments or reviews, or changes what was said."""

from fractions import Fraction

from tests.simulation import setups
from tests.simulation.oracle.content import GATES
from tests.simulation.oracle.facts import Order
from tests.simulation.people import SPEAKERS, spelled

_VERBS = {
    "approve": 26,
    "merge": 9,
    "reject": 6,
    "hold": 4,
    "unhold": 4,
    "score": 2,
    "waive": 5,
    "override": 3,
    "revoke": 3,
    "abort": 2,
    "resume": 2,
    **dict.fromkeys(("workflow", "implement", "regressed", "recheck", "help"), 0.5),
}
_DISGUISES = ("```\n{}\n```", "> {}", "<!--\n{}\n-->", "Someone should write {} here.", "`{}`")
_SAY = Order("say")


def _draw_order(people, pull):
    verb, versions = people.pick(_VERBS), people.request(pull).versions
    gate = people.pick(GATES) if verb in ("approve", "reject", "revoke") and people.chance(0.2) else None
    if verb == "approve" and people.chance(0.3):
        sha = pull.head if people.chance(0.7) else people.pick(versions).sha
        return Order(verb, gate, sha[: people.pick([7, 40])])
    if verb == "waive":
        return Order(verb, value=people.pick(sorted(versions[-1].leaks) or ["test", "test", "CI", *setups.leaks()][:4]))
    if verb == "score":
        return Order(verb, value=Fraction(people.pick([50, 80, 90, 95, 100]), 100))
    return Order(verb, gate)


def commands(people):
    pull = people.pull()
    orders = list(dict.fromkeys(_draw_order(people, pull) for _ in range(people.pick([1, 1, 1, 2]))))
    is_for_admins = orders[0].verb == "override" and people.chance(0.5)
    people.say(pull, "maintainer" if is_for_admins else people.pick(SPEAKERS), orders)


def approves_with_care(people):
    """Left to chance, too few pull requests would get as far as having something to lose."""
    pull = people.pull()
    orders = [Order("approve", sha=pull.head)]
    if people.chance(0.3):
        orders.append(Order("merge"))
    approver = _an_approver(people, pull)
    people.say(pull, pull.user.login if people.chance(0.1) else approver, orders)


def objects(people):
    pull = people.pull()
    people.say(pull, _an_approver(people, pull), [Order(people.pick({"reject": 3, "hold": 2, "abort": 1}))])


def _an_approver(people, pull):
    return people.pick(sorted(people.model.approvers(people.request(pull), "merge")))


def remarks(people):
    pull, actor = people.pull(), people.actors[people.pick(SPEAKERS)]
    text = people.pick(_DISGUISES).format("/morph approve") if people.chance(0.5) else spelled(_SAY)
    comment = actor.reviews(pull, "comment", text) if people.chance(0.3) else actor.comments(pull, text)
    people.hear(pull, [_SAY], comment)
    people.tell(f"{actor.login} remarks on {pull} ({comment.id}): {text!r}")


def reviews(people):
    pull, actor = people.pull(), people.actors[people.pick(SPEAKERS)]
    approves = people.chance(0.7)
    sha = pull.head if people.chance(0.8) else people.pick(people.request(pull).versions).sha
    review = actor.reviews(pull, "approve" if approves else "request_changes", commit=sha)
    people.hear(pull, [Order("approve" if approves else "reject")], review, commit_ids={sha})
    people.tell(f"{actor.login} reviews {sha[:7]} of {pull} ({review.id}): {review.state}")


def dismisses(people):
    pull = people.pull()
    review = people.pick([review for review in pull.reviews if review.user.token not in ("actions", "app")])
    login = people.pick([pull.user.login, "maintainer"])
    people.actors[login].dismisses(review)
    people.model.dismissed(people.request(pull), review.id, login)
    people.tell(f"{login} dismisses {review.id}")


def edits(people):
    pull = people.pull()
    comment = people.pick([comment for comment in pull.comments if comment not in pull.bot_comments])
    request, writer = people.request(pull), comment.user.login
    editor = writer if people.chance(0.85) else "maintainer"
    kept = [remark.order for remark in request.remarks if remark.source == comment.id and not remark.removed]
    orders = list(dict.fromkeys([*people.pick([[_draw_order(people, pull)], kept, []]), _SAY]))
    people.actors[people.github.user_named(editor).token].edits(comment, "\n".join(map(spelled, orders)))
    people.model.edited(request, comment.id, orders, writer, editor, people.github.now())
    people.tell(f"{editor} edits {comment.id} to {comment.body!r}")


def deletes(people):
    pull = people.pull()
    comment = people.pick(pull.comments)
    people.github.maintainer.deletes(comment)
    people.model.deleted(people.request(pull), comment.id)
    people.tell(f"{comment.id}, by {comment.user.login}, is deleted")


MOVES = {commands: 20, approves_with_care: 14, objects: 2, remarks: 3, reviews: 6, dismisses: 3, edits: 4, deletes: 3}
