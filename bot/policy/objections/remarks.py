"""Once another writer has spoken up without approving, a merge needs a person. morph cannot read what they meant."""

from datetime import datetime

from bot.model.commands import Verb
from bot.model.events import Obeyed, Origin, Refused, Remarked
from bot.model.gates import Link
from bot.model.github.people import Access
from bot.model.github.pull import Comment, Pull, ReviewState
from bot.policy.commands.extract import command_lines
from bot.policy.commands.table import restricts
from bot.policy.event_history import every
from bot.policy.snapshot import Snapshot
from bot.policy.trust.autonomy import NeedsPerson

MOST_REMARKERS = 20
"""morph asks GitHub about the access of no more commenters than this. The rest are taken to be writers."""
_CRITICISMS = (Verb.REJECT, Verb.REVOKE, Verb.SCORE, Verb.REGRESSED)
_GO_AHEADS = (Verb.APPROVE, Verb.MERGE)


def latest_remarks(snapshot: Snapshot) -> list[tuple[Origin, datetime]]:
    """Returns the latest comment or review of each other person, leaving out approvals and bare commands."""
    pull = snapshot.pull
    refused = {event.origin for event in every(Refused, snapshot.events)}
    # "/morph stop" is no command, but its writer has spoken up all the same.
    not_understood = {written.origin for written in snapshot.written_commands if written.verb is None}
    remarks = []
    for comment in pull.comments:
        origin = Origin("comment", comment.id, comment.author)
        says_more = origin in refused or origin in not_understood or not _is_only_commands(comment)
        if says_more and not comment.mine:
            remarks.append((origin, comment.created_at))
    for review in pull.reviews:
        comment = review.comment
        origin = Origin("review", comment.id, comment.author)
        says_more = review.state is not ReviewState.APPROVED and not _is_only_commands(comment)
        if (says_more or origin in not_understood) and not comment.mine:
            remarks.append((origin, comment.created_at))

    by_person = {}
    for origin, at in sorted(remarks, key=lambda remark: remark[1]):
        if not origin.by.is_bot and origin.by.id != pull.author.id:
            by_person[origin.by.id] = (origin, at)
    return list(by_person.values())


def new_remarks(snapshot: Snapshot) -> list[Remarked]:
    """Writers' remarks go on record, so that deleting one, or its writer's leaving, does not release the merge."""
    recorded = {remarked.origin for remarked in every(Remarked, snapshot.events)}
    return [
        Remarked(id=f"remarked-{origin.kind}-{origin.id}", at=at, pull=snapshot.pull.number, origin=origin)
        for origin, at in latest_remarks(snapshot)
        if origin not in recorded and snapshot.directory.access_of(origin.by).writes
    ]


def unanswered_remark(snapshot: Snapshot) -> NeedsPerson | None:
    remarks = [(remarked.origin, remarked.at) for remarked in every(Remarked, snapshot.events)]
    for origin, at in latest_remarks(snapshot):
        if snapshot.directory.access_of(origin.by) is Access.UNKNOWN:
            remarks.append((origin, at))
    unanswered = [origin for origin, at in remarks if not _is_answered(origin, at, snapshot)]
    if commands := unanswered_commands(snapshot):
        origin = commands[-1].origin
        if commands[-1].command.verb is Verb.APPROVE:
            reason = f"the approval by `{origin.by.login}` was withdrawn"
        else:
            reason = f"`{origin.by.login}` objected to it and has not approved it since"
    elif unanswered:
        origin = unanswered[-1]
        reason = f"`{origin.by.login}` has commented without approving"
    else:
        return None
    return NeedsPerson(reason, snapshot.scope.deciding_gates, Link("the comment", url_of(origin, snapshot.pull)))


def unanswered_commands(snapshot: Snapshot) -> list[Obeyed]:
    """Returns the rejections, low scores and withdrawn approvals whose writers have not approved since."""
    dismissed = {written.id for written in snapshot.written_commands if written.dismissed}
    standing = _standing_commands(snapshot)
    unanswered: dict[int, Obeyed] = {}
    for obeyed in sorted(every(Obeyed, snapshot.events), key=lambda obeyed: obeyed.at):
        command = obeyed.command
        person = obeyed.origin.by.id
        is_criticism = command.verb in _CRITICISMS and restricts(command, snapshot.settings)
        is_withdrawn = command.verb is Verb.APPROVE and obeyed.id not in standing and person != snapshot.pull.author.id
        if is_withdrawn or (is_criticism and obeyed.id not in dismissed):
            unanswered[person] = obeyed
        elif command.verb is Verb.APPROVE or command.score is not None:
            unanswered.pop(person, None)
        elif command.verb is Verb.OVERRIDE:
            unanswered.clear()
    return list(unanswered.values())


def url_of(origin: Origin, pull: Pull) -> str:
    anchor = "issuecomment" if origin.kind == "comment" else "pullrequestreview"
    return f"{pull.url}#{anchor}-{origin.id}"


def _is_answered(remark: Origin, at: datetime, snapshot: Snapshot) -> bool:
    """Returns whether the same person gave the go-ahead, in that comment or a later one, and it still stands."""
    standing = _standing_commands(snapshot)
    for obeyed in every(Obeyed, snapshot.events):
        origin = obeyed.origin
        follows = origin.id >= remark.id if origin.kind == remark.kind else obeyed.at > at
        is_go_ahead = obeyed.command.verb in _GO_AHEADS and obeyed.id in standing
        # An approval of the design says nothing about the code.
        is_about_all = obeyed.command.gate is None or snapshot.scope.deciding_gates == (obeyed.command.gate,)
        if origin.by.id == remark.by.id and is_go_ahead and is_about_all and follows:
            return True
    return False


def _standing_commands(snapshot: Snapshot) -> set[str]:
    """Returns the ids of the commands that have not been deleted, edited or dismissed."""
    return {written.id for written in snapshot.written_commands if not (written.edited or written.dismissed)}


def _is_only_commands(comment: Comment) -> bool:
    commands = command_lines(comment.body)
    lines = [line for line in comment.body.splitlines() if line.strip()]
    return bool(commands) and len(commands) == len(lines)
