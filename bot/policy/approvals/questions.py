"""What must be asked of GitHub about people before a decision. Each question costs a request, so only these are."""

from collections.abc import Iterable

from bot.model.events import Obeyed
from bot.model.gates import Gate
from bot.model.github.people import Access, Person
from bot.model.github.pull import Conclusion
from bot.policy.approvals.eligibility import Approvers
from bot.policy.approvals.groups import ApproverGroup, is_team
from bot.policy.approvals.pushers import content_pushers
from bot.policy.ci.expected import ci_status
from bot.policy.event_history import every
from bot.policy.objections.remarks import MOST_REMARKERS, latest_remarks
from bot.policy.review.threads import thread_authors
from bot.policy.snapshot import Snapshot
from bot.policy.trust.on_pull_request import may_use_trust
from bot.policy.trust.ownership import owners_by_path


def askable(people: Iterable[Person]) -> set[Person]:
    """Leaves out bots and deleted accounts, which GitHub's permission endpoint does not know."""
    return {person for person in people if person.id and not person.is_bot}


def people_to_ask(snapshot: Snapshot) -> set[Person]:
    """Returns those whose access matters."""
    people = {snapshot.pull.author, *_commanders(snapshot), *thread_authors(snapshot)}
    # A push to the repository itself shows write access. A push to a fork shows nothing.
    if snapshot.pull.is_fork:
        people |= content_pushers(snapshot.events, Gate.MERGE)
    if may_use_trust(snapshot):
        people.update(origin.by for origin, _ in latest_remarks(snapshot)[:MOST_REMARKERS])
    return askable(people)


def teams_to_read(snapshot: Snapshot) -> set[str]:
    groups: set[ApproverGroup] = set()
    if _commanders(snapshot) or may_use_trust(snapshot) or _may_be_a_reviewers_turn(snapshot):
        groups.update(group for of_gate in Approvers(snapshot).groups.values() for group in of_gate)
    if may_use_trust(snapshot):
        groups.update(owners_by_path(snapshot).values())
    return {name for group in groups for name in group if is_team(name)}


def needs_writers(snapshot: Snapshot) -> bool:
    """Returns whether morph must pick a reviewer, or know if there is no other approver. Access is known by now."""
    approvers = Approvers(snapshot)
    names_people = any(group for groups in approvers.groups.values() for group in groups) or owners_by_path(snapshot)
    if names_people and _may_be_a_reviewers_turn(snapshot):
        return True
    may_approve_alone = snapshot.settings.approvals.allow_self == "auto"
    for person in _commanders(snapshot):
        access = snapshot.directory.access_of(person)
        for gate, groups in approvers.groups.items():
            if may_approve_alone and access.writes and approvers.is_contributor(person, gate):
                return True
            if access is Access.ADMIN and any(approvers.is_member(person, group) is False for group in groups):
                return True
    return False


def needs_admins(snapshot: Snapshot) -> bool:
    """Returns whether the next step has to name the admins, because none of a gate's listed approvers is left."""
    approvers = Approvers(snapshot)
    gates = snapshot.scope.gates_to_approve
    return any(group and approvers.has_nobody_left(group, gate) for gate in gates for group in approvers.groups[gate])


def _may_be_a_reviewers_turn(snapshot: Snapshot) -> bool:
    """Returns whether the next step could be a review.

    Most runs happen while CI is running, and those need not ask who could review.
    """
    if snapshot.pull.closed_at or snapshot.pull.draft:
        return False
    return not any(result.conclusion is Conclusion.WAITING for result in ci_status(snapshot).results)


def _commanders(snapshot: Snapshot) -> set[Person]:
    """Returns everyone whose command may still count."""
    on_record = {obeyed.origin.by for obeyed in every(Obeyed, snapshot.events)}
    return on_record | {written.origin.by for written in snapshot.unanswered}
