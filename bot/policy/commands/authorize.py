"""Who may give which command."""

from typing import assert_never

from bot.model.commands import Command, Verb
from bot.model.github.people import Person
from bot.policy.approvals.eligibility import Approvers, Refusal, lacks_access
from bot.policy.commands.table import Who, definition_of, restricts


def why_not_entitled(command: Command, person: Person, approvers: Approvers) -> Refusal | None:
    """Returns why this person cannot give this command now, or None if they can."""
    snapshot = approvers.snapshot
    who = definition_of(command.verb).who
    match who:
        case Who.ANYONE:
            return None
        case Who.APPROVERS:
            return _why_no_approver(command, person, approvers)
        case Who.APPROVERS_AND_AUTHOR:
            if person.id == snapshot.pull.author.id:
                return None
            return _why_no_approver(command, person, approvers)
        case Who.WRITERS:
            # GitHub does not say what access a bot has, so a bot must be a named approver.
            if person.is_bot:
                return _why_no_approver(command, person, approvers)
            return lacks_access(person, snapshot)
        case Who.ADMINS:
            if person.is_bot:
                return Refusal("It takes an admin.")
            return lacks_access(person, snapshot, admin=True)
        case _:
            assert_never(who)


def _why_no_approver(command: Command, person: Person, approvers: Approvers) -> Refusal | None:
    snapshot = approvers.snapshot
    if not restricts(command, snapshot.settings):
        return approvers.refusal(person, command.gate, allow_own_work=command.verb is Verb.UNHOLD)

    # Someone who pushed to a pull request may still stop it. The author may only take their own word back.
    is_author = person.id == snapshot.pull.author.id
    allow_own_work = not is_author or command.verb in (Verb.REVOKE, Verb.REGRESSED)
    refusal = approvers.refusal(person, allow_own_work=allow_own_work)
    # It is safer to heed a writer who may well be an approver than to ignore them.
    if refusal and not refusal.certain and snapshot.directory.access_of(person).writes:
        return None
    return refusal
