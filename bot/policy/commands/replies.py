"""Tells people what became of their commands."""

from collections.abc import Mapping

from bot.model.commands import Command, Verb
from bot.model.events import Acted, Obeyed, Refused
from bot.model.pull import Reaction
from bot.model.verdict import Notice
from bot.policy.commands.collect import Instruction
from bot.policy.commands.parse import Mistake
from bot.policy.event_history import every
from bot.policy.snapshot import Snapshot

_MOST_NOTICES = 10
_MOST_REACTIONS = 20


def complaints(snapshot: Snapshot, not_counted: Mapping[str, str]) -> dict[str, str]:
    """Why an instruction was not obeyed, or not wholly, or no longer counts, by its id."""
    events = snapshot.events
    reasons = {each.id: each.command.reason for each in snapshot.instructions if isinstance(each.command, Mistake)}
    reasons |= {event.id: event.reason for event in every(Refused, events)}
    reasons |= {event.id: event.note for event in every(Obeyed, events) if event.note}
    reasons |= {event.subject: event.error for event in every(Acted, events) if event.error}
    return reasons | dict(not_counted)


def notices(snapshot: Snapshot, reasons: Mapping[str, str]) -> tuple[Notice, ...]:
    """A notice goes with its comment, or once the same person gives that command again in a later one."""
    live = [each for each in snapshot.instructions if not each.dismissed]
    newest = {(each.origin.by.id, _verb(each)): each.origin for each in live}
    last_word = {each.origin.by.id: each.origin for each in live}

    def is_current(each: Instruction) -> bool:
        by = each.origin.by.id
        return each.origin == (newest[by, _verb(each)] if _verb(each) else last_word[by])

    shown = [
        Notice(each.origin.by, each.text, reasons[each.id]) for each in live if each.id in reasons and is_current(each)
    ]
    return tuple(shown[-_MOST_NOTICES:])


def reactions(snapshot: Snapshot, reasons: Mapping[str, str]) -> dict[str, Reaction]:
    """One for each recent comment with a command that has none from morph yet, by its node id."""
    written = [each for each in snapshot.instructions if not each.review][-_MOST_REACTIONS:]
    refused = {each.comment.node_id for each in written if each.id in reasons}
    nodes = (each.comment.node_id for each in written if not each.comment.my_reactions)
    return {node: Reaction.REFUSED if node in refused else Reaction.OBEYED for node in nodes}


def wants_help(snapshot: Snapshot) -> bool:
    return bool(snapshot.instructions) and _verb(snapshot.instructions[-1]) is Verb.HELP


def _verb(instruction: Instruction) -> Verb | None:
    return instruction.command.verb if isinstance(instruction.command, Command) else None
