"""An objection follows the work. The ledger lists the work that people have stopped, and every change is held to it."""

from collections.abc import Sequence

from bot.model.commands import Verb
from bot.model.events import Obeyed, Objected, ObjectionLifted
from bot.model.evidence.line_changes import LineChanges
from bot.model.files import Commit
from bot.model.gates import Link
from bot.policy.commands.in_force import CommandsInForce
from bot.policy.event_history import every
from bot.policy.objections.remarks import unanswered_commands, url_of
from bot.policy.objections.same_work import fingerprint_of, is_same_work
from bot.policy.snapshot import Snapshot
from bot.policy.trust.autonomy import NeedsPerson
from bot.policy.trust.revert_messages import reverted_commits, reverted_pulls

_MOST_REVERTS_A_PASS = 5
_MOST_HEADS_LISTED = 10
_PAST_TENSE = {Verb.REJECT: "rejected", Verb.HOLD: "held", Verb.ABORT: "aborted", Verb.REGRESSED: "reported a fault in"}


def objection_to_same_work(snapshot: Snapshot) -> NeedsPerson | None:
    objections = [objected for objected in _standing(snapshot) if objected.pull != snapshot.pull.number]
    if not objections:
        return None
    commits = {commit.sha for commit in snapshot.change.commits}
    ours = fingerprint_of(snapshot.lines or ())
    for objected in reversed(objections):
        if objected.head in commits or is_same_work(ours, objected.work):
            # An objection is lifted on its own pull request, so no event comes for this one. A revert is for good.
            can_be_lifted = objected.head is not None
            return NeedsPerson(
                objected.reason, link=Link("the objection", objected.url), passes_with_time=can_be_lifted
            )
    return None


def objection_events(snapshot: Snapshot, in_force: CommandsInForce) -> list[Objected | ObjectionLifted]:
    """Lists this pull request's work while someone objects to it, and takes it off the list once nobody does."""
    pull = snapshot.pull
    listed = [objected for objected in _standing(snapshot) if objected.pull == pull.number]
    ordinal = sum(1 for event in snapshot.shared_events if event.pull == pull.number)
    event_id = f"objection-{pull.number}-{ordinal}-{pull.head[:12]}"
    objection = _objection_here(snapshot, in_force)
    if objection is None:
        return [ObjectionLifted(id=event_id, at=snapshot.now, pull=pull.number)] if listed else []

    work = fingerprint_of(snapshot.lines or ()).sample
    is_listed = any(objected.head == pull.head or objected.work == work for objected in listed)
    if is_listed or len(listed) >= _MOST_HEADS_LISTED:
        return []
    done = _PAST_TENSE.get(objection.command.verb, "stopped")
    objected = Objected(
        id=event_id,
        at=snapshot.now,
        pull=pull.number,
        reason=f"`{objection.origin.by.login}` {done} the same work in pull request {pull.number}",
        url=url_of(objection.origin, pull),
        head=pull.head,
        work=work,
    )
    return [objected]


def unlisted_reverts(commits: Sequence[Commit], snapshot: Snapshot) -> list[Commit]:
    """Returns the default branch's recent commits that revert work which is not on the list yet."""
    listed = {event.id for event in snapshot.shared_events}
    reverts = [commit for commit in commits if reverted_commits(commit.message) or reverted_pulls(commit.message)]
    return [commit for commit in reverts if commit.parents and _id_of(commit) not in listed][:_MOST_REVERTS_A_PASS]


def revert_as_objection(revert: Commit, undone: Sequence[LineChanges], snapshot: Snapshot) -> Objected:
    """Returns the record of a revert, which stops the same work from coming back unseen.

    `undone` is the work that the commit took back.
    """
    return Objected(
        id=_id_of(revert),
        at=snapshot.now,
        pull=0,
        reason=f"it brings back work that commit {revert.sha[:7]} reverted",
        url=f"{snapshot.pull.repository.url}/commit/{revert.sha}",
        work=fingerprint_of(undone).sample,
    )


def _id_of(revert: Commit) -> str:
    return f"revert-{revert.sha}"


def _standing(snapshot: Snapshot) -> list[Objected]:
    by_pull: dict[int, list[Objected]] = {}
    for event in snapshot.shared_events:
        if isinstance(event, Objected):
            by_pull.setdefault(event.pull, []).append(event)
        elif isinstance(event, ObjectionLifted):
            by_pull.pop(event.pull, None)
    return [objected for objections in by_pull.values() for objected in objections]


def _objection_here(snapshot: Snapshot, in_force: CommandsInForce) -> Obeyed | None:
    """Returns the latest objection that stands against this pull request.

    A rejection still follows the work after its writer has left, though it no longer fails a gate.
    """
    if snapshot.pull.merge_commit and snapshot.pull.into_default:
        objections = [obeyed for obeyed in every(Obeyed, snapshot.events) if obeyed.command.verb is Verb.REGRESSED]
    else:
        objections = [obeyed for obeyed in unanswered_commands(snapshot) if obeyed.command.verb is Verb.REJECT]
        objections += [*in_force.rejections.values(), *in_force.holds.values()]
        if in_force.abort:
            objections.append(in_force.abort)
    return objections[-1] if objections else None
