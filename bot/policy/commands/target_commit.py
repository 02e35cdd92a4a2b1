"""Which content a command is about: the content that its writer could have been looking at."""

from collections.abc import Sequence
from datetime import timedelta

from bot.model.commands import Command
from bot.model.events import Seen
from bot.model.gates import Gate
from bot.model.wording import counted
from bot.policy.approvals.eligibility import Refusal
from bot.policy.approvals.pushers import pushers_of, replacements_since_opening
from bot.policy.approvals.same_content import came_before, same_heads
from bot.policy.commands.collect import WrittenCommand
from bot.policy.commands.table import definition_of
from bot.policy.snapshot import Snapshot


def heads_needing_report_time(snapshot: Snapshot) -> list[Seen]:
    """Returns the commits for which we must ask GitHub when morph first reported them."""
    heads: dict[str, Seen] = {}
    for written in snapshot.unanswered:
        person = written.origin.by
        may_count = person.is_bot or snapshot.directory.access_of(person).writes
        if may_count and written.verb and definition_of(written.verb).about_content:
            heads |= {seen.id: seen for seen in _candidates(written, snapshot)}
    return list(heads.values())


def head_of(written: WrittenCommand, snapshot: Snapshot) -> Seen | Refusal:
    """Returns the head that a command is about, or why there is none."""
    reported = []
    for seen in _candidates(written, snapshot):
        reported_at = snapshot.report_times.get(seen.id)
        if reported_at and reported_at <= written.comment.created_at:
            reported.append(seen)

    sha = _sha_in(written)
    if sha and len({seen.head for seen in reported}) > 1:
        return Refusal(f"`{sha}` fits more than one commit.")
    if reported:
        return reported[-1]
    if sha:
        return Refusal(f"`{sha}` is no head that morph had reported when this was written.")
    return Refusal("morph had not yet reported on a commit when this was written.")


def follows_latest_head(written: WrittenCommand, snapshot: Snapshot) -> bool:
    """Returns whether the command was written after morph had seen the current head."""
    return any(seen.head == snapshot.pull.head for seen in _candidates(written, snapshot)[-1:])


def is_surely_current(written: WrittenCommand, snapshot: Snapshot) -> bool:
    return snapshot.seen in _candidates(written, snapshot) and not doubts(written, snapshot.seen, snapshot)


def doubts(written: WrittenCommand, seen: Seen, snapshot: Snapshot) -> dict[Gate, str]:
    """Returns the gates for which an approval that names no commit may have been meant for other content, and why."""
    if _sha_in(written):
        return {}
    reasons = {gate: _doubt(written, gate, seen, snapshot) for gate in seen.content}
    return {gate: reason for gate, reason in reasons.items() if reason}


def _doubt(written: WrittenCommand, gate: Gate, seen: Seen, snapshot: Snapshot) -> str | None:
    position = snapshot.sightings.index(seen) + 1
    until_then = snapshot.sightings[:position]
    if written.review:
        later = snapshot.sightings[position:]
        later_and_same = {other.head for other in later if other.content.get(gate) == seen.content[gate]}
        if written.review.commit not in same_heads(until_then, gate) | later_and_same:
            return "The review is of other content than morph had reported."

    replaced = replacements_since_opening(until_then, gate, snapshot.events)
    if not replaced:
        return None
    settle_seconds = snapshot.settings.approvals.settle_seconds
    if written.comment.created_at - replaced[-1].at < timedelta(seconds=settle_seconds):
        return f"The content had been replaced less than {counted(settle_seconds, 'second')} before."
    if may_be_pushed_by_outsider(replaced, snapshot):
        return "Someone who is not known to have write access may have replaced the content."
    return None


def may_be_pushed_by_outsider(heads: Sequence[Seen], snapshot: Snapshot) -> bool:
    if not snapshot.pull.is_fork:
        return False
    pushers, all_known = pushers_of(heads, snapshot.events)
    return not all_known or not all(snapshot.directory.access_of(pusher).writes for pusher in pushers)


def pinned_approval(snapshot: Snapshot, gate: Gate | None = None) -> str:
    """Returns the command that approves exactly the current head."""
    if gate:
        return f"/morph approve {gate} {snapshot.pull.head}"
    return f"/morph approve {snapshot.pull.head}"


def _sha_in(written: WrittenCommand) -> str | None:
    return written.command.sha if isinstance(written.command, Command) else None


def _candidates(written: WrittenCommand, snapshot: Snapshot) -> list[Seen]:
    """Returns the heads that the command may be about: those that it names, or the last two before it."""
    earlier = [seen for seen in snapshot.sightings if came_before(seen, written.origin, written.comment.created_at)]
    if sha := _sha_in(written):
        return [seen for seen in earlier if seen.head.startswith(sha)]
    return earlier[-2:]
