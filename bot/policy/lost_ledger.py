"""What follows when the ledger branch no longer has a commit that morph's comment names."""

from bot.model.commands import Verb
from bot.model.events import Lost, Obeyed
from bot.policy.approvals.same_content import newest_id
from bot.policy.event_history import every, latest
from bot.policy.snapshot import Snapshot


def new_loss(snapshot: Snapshot) -> list[Lost]:
    """Returns the record of the loss, unless there is none or it is on record already."""
    commit = snapshot.lost_commit
    if not commit or any(lost.commit == commit for lost in every(Lost, snapshot.events)):
        return []
    pull = snapshot.pull
    after_comment = newest_id(pull.comments)
    return [Lost(id=f"lost-{commit}", at=snapshot.now, pull=pull.number, commit=commit, after_comment=after_comment)]


def is_ledger_in_doubt(snapshot: Snapshot) -> bool:
    """Returns whether the ledger has lost commits, and no admin has accepted that.

    The lost commits may have held a rejection, so nothing passes until an admin has overridden the loss.
    """
    lost = latest(Lost, snapshot.events)
    if not snapshot.lost_commit or not lost:
        return False
    overrides = [obeyed for obeyed in every(Obeyed, snapshot.events) if obeyed.command.verb is Verb.OVERRIDE]
    return not any(_was_given_after(override, lost) for override in overrides)


def _was_given_after(override: Obeyed, lost: Lost) -> bool:
    if override.origin.kind == "comment":
        return override.origin.id > lost.after_comment
    return override.at > lost.at
