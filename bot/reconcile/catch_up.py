"""Finds the pull requests that were closed without morph noticing. An objection on one would be on no record."""

from datetime import timedelta

from bot.ledger.format import pull_path
from bot.model.events import Closed
from bot.policy.event_history import every
from bot.reconcile.workspace import Workspace

_LOOK_BACK = timedelta(days=1)
"""Older ones have been through a sweep."""
_MOST_PULLS = 10


def unnoticed_closings(workspace: Workspace) -> list[int]:
    """Returns the latest pull requests that were closed without merging, and whose closing is not in the ledger."""
    glances = workspace.host.closed_pulls(workspace.host.now() - _LOOK_BACK, with_merged=False)
    if not glances:
        return []
    events = workspace.ledger.events([pull_path(glance.number) for glance in glances])
    on_record = {closed.pull for closed in every(Closed, events)}
    return [glance.number for glance in glances if glance.number not in on_record][:_MOST_PULLS]
