"""Which content a command is about: the content that its writer could have been looking at."""

from collections.abc import Mapping, Sequence
from datetime import timedelta

from bot.model.commands import Command, Verb
from bot.model.events import Seen
from bot.model.gates import Gate
from bot.model.wording import counted
from bot.policy.approvals.pushers import pushers_of, replacements_since_opening
from bot.policy.approvals.same_content import same_heads
from bot.policy.commands.collect import Instruction
from bot.policy.snapshot import Snapshot

ABOUT_CONTENT = {Verb.APPROVE, Verb.SCORE, Verb.MERGE, Verb.IMPLEMENT, Verb.OVERRIDE}


def heads_to_date(snapshot: Snapshot) -> list[Seen]:
    """The heads whose time of report a new command turns on."""
    bound = (
        each for each in snapshot.unheard if isinstance(each.command, Command) and each.command.verb in ABOUT_CONTENT
    )
    writers = (each for each in bound if each.origin.by.is_bot or snapshot.directory.access_of(each.origin.by).writes)
    return list({seen.id: seen for each in writers for seen in _candidates(each, snapshot)}.values())


def head_of(instruction: Instruction, snapshot: Snapshot) -> Seen | str:
    """The head that an instruction is about, or why there is none."""
    candidates = _candidates(instruction, snapshot)
    reported = [
        seen for seen in candidates if (at := snapshot.reported.get(seen.id)) and at <= instruction.comment.created_at
    ]
    if not (sha := _sha_in(instruction)):
        return reported[-1] if reported else "morph had not yet reported on a commit when this was written."
    if len({seen.head for seen in reported}) > 1:
        return f"`{sha}` fits more than one commit."
    return reported[-1] if reported else f"`{sha}` is no head that morph had reported when this was written."


def is_surely_current(instruction: Instruction, snapshot: Snapshot) -> bool:
    seen = snapshot.seen
    return seen in _candidates(instruction, snapshot) and not doubts(instruction, seen, snapshot)


def doubts(instruction: Instruction, seen: Seen, snapshot: Snapshot) -> Mapping[Gate, str]:
    """The gates for which an approval that names no commit may have been meant for other content."""
    if _sha_in(instruction):
        return {}
    found = {gate: _doubt(instruction, gate, seen, snapshot) for gate in seen.content}
    return {gate: doubt for gate, doubt in found.items() if doubt}


def _doubt(instruction: Instruction, gate: Gate, seen: Seen, snapshot: Snapshot) -> str | None:
    so_far = snapshot.sightings[: snapshot.sightings.index(seen) + 1]
    if review := instruction.review:
        since = (each for each in snapshot.sightings[len(so_far) :] if each.content.get(gate) == seen.content[gate])
        if review.commit not in same_heads(so_far, gate) | {each.head for each in since}:
            return "The review is of other content than morph had reported."
    replaced = replacements_since_opening(so_far, gate, snapshot.events)
    if not replaced:
        return None
    settle = snapshot.settings.approvals.settle_seconds
    if instruction.comment.created_at - replaced[-1].at < timedelta(seconds=settle):
        return f"The content had been replaced less than {counted(settle, 'second')} before."
    if by_outsider(replaced, snapshot):
        return "Someone who is not known to have write access may have replaced the content."
    return None


def by_outsider(heads: Sequence[Seen], snapshot: Snapshot) -> bool:
    pushers, known = pushers_of(heads, snapshot.events)
    return snapshot.pull.is_fork and not (known and all(snapshot.directory.access_of(each).writes for each in pushers))


def pinned(snapshot: Snapshot, gate: Gate | None = None) -> str:
    return " ".join(filter(None, ("/morph approve", gate, snapshot.pull.head)))


def _sha_in(instruction: Instruction) -> str | None:
    return instruction.command.sha if isinstance(instruction.command, Command) else None


def _candidates(instruction: Instruction, snapshot: Snapshot) -> list[Seen]:
    """GitHub's times have whole seconds, so the order within one second comes from the ids."""
    origin = instruction.origin
    before = [
        seen
        for seen in snapshot.sightings
        if seen.at <= instruction.comment.created_at
        and origin.id > (seen.after_comment if origin.kind == "comment" else seen.after_review)
    ]
    sha = _sha_in(instruction)
    return [seen for seen in before if seen.head.startswith(sha)] if sha else before[-2:]
