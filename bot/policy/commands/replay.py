"""Replays the obeyed commands on record, to find those that are in force now."""

from typing import assert_never

from bot.model.commands import Verb
from bot.model.events import Acted, Obeyed
from bot.policy.approvals.eligibility import Approvers
from bot.policy.commands.answer import EDITED
from bot.policy.commands.authorize import why_not_entitled
from bot.policy.commands.collect import WrittenCommand
from bot.policy.commands.effects import Circumstances, lift_own_rejection, revoke
from bot.policy.commands.in_force import CommandsInForce
from bot.policy.commands.table import Lasts, definition_of, how_long
from bot.policy.event_history import every


def commands_in_force(approvers: Approvers) -> CommandsInForce:
    snapshot = approvers.snapshot
    circumstances = Circumstances(
        author=snapshot.pull.author,
        sightings=snapshot.sightings,
        carried_out={acted.subject for acted in every(Acted, snapshot.events)},
        is_approver=lambda person: approvers.refusal(person) is None,
    )
    on_page = {written.id: written for written in snapshot.written_commands}
    in_force = CommandsInForce()
    for obeyed in sorted(every(Obeyed, snapshot.events), key=lambda obeyed: obeyed.at):
        verb = obeyed.command.verb
        written = on_page.get(obeyed.id)
        if verb is Verb.SCORE:
            in_force.was_scored = True
        if _still_counts(obeyed, written, approvers, in_force):
            definition_of(verb).effect(obeyed, in_force, circumstances)
        elif written and written.dismissed:
            _supersede_earlier_review(obeyed, in_force, circumstances)
    return in_force


def _supersede_earlier_review(dismissed: Obeyed, in_force: CommandsInForce, circumstances: Circumstances) -> None:
    """As on GitHub, dismissing a review does not bring back the one that its writer gave before."""
    if dismissed.command.verb is Verb.REJECT:
        revoke(dismissed, in_force, circumstances)
    elif dismissed.command.verb is Verb.APPROVE:
        lift_own_rejection(dismissed, in_force, circumstances)
        in_force.approvals = [
            (gate, approval)
            for gate, approval in in_force.approvals
            if approval.origin.by.id != dismissed.origin.by.id or approval.origin.kind != "review"
        ]


def _still_counts(
    obeyed: Obeyed, written: WrittenCommand | None, approvers: Approvers, in_force: CommandsInForce
) -> bool:
    """Returns whether a command that was obeyed is still in force.

    Where a command is still on the page and no longer counts, this notes why in `in_force.void`.
    """
    is_dismissed = written is not None and written.dismissed
    lasts = how_long(obeyed.command, approvers.snapshot.settings)
    match lasts:
        case Lasts.UNTIL_TAKEN_BACK:
            return True
        case Lasts.WHILE_ENTITLED:
            return not is_dismissed and approvers.may_keep(obeyed)
        case Lasts.WHILE_WRITTEN:
            if written is None or is_dismissed:
                return False
            if reason := _why_void(obeyed, written, approvers):
                in_force.void[obeyed.id] = reason
            return reason is None
        case _:
            assert_never(lasts)


def _why_void(grant: Obeyed, written: WrittenCommand, approvers: Approvers) -> str | None:
    # Whether an approval counts is decided for each gate. Here it need only be able to lift its writer's rejection.
    if grant.command.verb is not Verb.APPROVE:
        refusal = why_not_entitled(grant.command, grant.origin.by, approvers)
        if refusal:
            return refusal.reason
    return EDITED if written.edited else None
