"""Tells people what became of their commands."""

from collections.abc import Mapping

from bot.model.commands import Verb
from bot.model.events import Acted, Obeyed, Refused
from bot.model.github.pull import Reaction
from bot.model.verdict import Notice
from bot.policy.commands.arguments import Mistake
from bot.policy.snapshot import Snapshot

_MOST_NOTICES = 10
_MOST_REACTIONS = 20


def complaints(snapshot: Snapshot) -> dict[str, str]:
    """Returns why each command was not obeyed, or not wholly, by the command's id."""
    reasons = {}
    for written in snapshot.written_commands:
        if isinstance(written.command, Mistake):
            reasons[written.id] = written.command.reason
    for event in snapshot.events:
        if isinstance(event, Refused):
            reasons[event.id] = event.reason
        elif isinstance(event, Obeyed) and event.note:
            reasons[event.id] = event.note
        elif isinstance(event, Acted) and event.error:
            reasons[event.subject] = event.error
    return reasons


def notices(snapshot: Snapshot, reasons: Mapping[str, str]) -> tuple[Notice, ...]:
    """Returns what the comment says about commands that were not obeyed.

    A notice is shown until its comment is deleted, or the same person tries that command again.
    """
    on_page = [written for written in snapshot.written_commands if not written.dismissed]
    latest_of_verb = {(written.origin.by.id, written.verb): written.origin for written in on_page}
    latest_of_any = {written.origin.by.id: written.origin for written in on_page}
    shown = []
    for written in on_page:
        person = written.origin.by
        # A mistake has no verb, so any later command counts as another try.
        latest = latest_of_verb[person.id, written.verb] if written.verb else latest_of_any[person.id]
        if written.id in reasons and written.origin == latest:
            shown.append(Notice(person, written.text, reasons[written.id]))
    return tuple(shown[-_MOST_NOTICES:])


def reactions(snapshot: Snapshot, reasons: Mapping[str, str]) -> dict[str, Reaction]:
    """Returns a reaction for each recent comment with a command that has none from morph yet, by its node id."""
    recent = [written for written in snapshot.written_commands if not written.review][-_MOST_REACTIONS:]
    refused = {written.comment.node_id for written in recent if written.id in reasons}
    unanswered = [written.comment.node_id for written in recent if not written.comment.my_reactions]
    return {node: Reaction.REFUSED if node in refused else Reaction.OBEYED for node in unanswered}


def wants_help(snapshot: Snapshot) -> bool:
    commands = snapshot.written_commands
    return bool(commands) and commands[-1].verb is Verb.HELP
