"""What a pass does on GitHub besides showing the verdict: starting workflows, reviewing, asking and merging."""

import logging
from collections.abc import Callable, Sequence
from functools import partial

from bot.model.errors import HostError, RateLimitError
from bot.model.events import Action, Event
from bot.model.gates import State
from bot.policy.approvals.groups import is_team
from bot.policy.decide import Decision
from bot.policy.merge.dispatch import acted, own_reviews
from bot.policy.snapshot import Snapshot
from bot.reconcile.workspace import Workspace

_log = logging.getLogger(__name__)

_REFUSALS = (400, 403, 404, 405, 422)
_HEAD_OR_BASE_MOVED = 409
_MOST_RETRIES = 3
_NEVER_REPEATED: tuple[Action, ...] = ("dispatch", "implement", "request")


class Actions:
    """Tries each thing once in a run. What GitHub refuses goes on record, and so into the comment."""

    def __init__(self, workspace: Workspace, record: Callable[[Sequence[Event]], bool]) -> None:
        self._host = workspace.host
        self._dry_run = workspace.dry_run
        self._record = record
        self._tried: set[tuple[Action, str]] = set()
        self._retries = 0

    @property
    def count(self) -> int:
        return len(self._tried)

    def has_tried(self, action: Action, subject: str) -> bool:
        return (action, subject) in self._tried

    def start_workflows(self, decision: Decision) -> None:
        default_branch = decision.snapshot.pull.repository.default_branch
        for dispatch in decision.dispatches:
            start = partial(self._host.dispatch, dispatch.workflow, default_branch, dict(dispatch.inputs))
            self._attempt(decision.snapshot, dispatch.event.action, dispatch.event.subject, start)

    def update_own_review(self, snapshot: Snapshot, state: State) -> None:
        pull = snapshot.pull
        wanted = own_reviews(snapshot, state)
        if wanted.approve:
            approve = partial(self._host.approve, pull.number, pull.head, "Every gate passes.")
            self._attempt(snapshot, "review", pull.head, approve)
        for review in wanted.dismiss:
            dismiss = partial(self._host.dismiss, pull.number, review, "A gate no longer passes.")
            self._attempt(snapshot, "review", str(review), dismiss)

    def request_review(self, snapshot: Snapshot, occasion: str, reviewers: Sequence[str]) -> None:
        logins = [name for name in reviewers if not is_team(name)]
        teams = [name for name in reviewers if is_team(name)]
        request = partial(self._host.request_review, snapshot.pull.number, logins, teams)
        self._attempt(snapshot, "request", occasion, request)

    def merge(self, decision: Decision) -> bool:
        pull = decision.snapshot.pull
        merge = partial(self._host.merge, pull.number, pull.head, decision.plan.method)
        return self._attempt(decision.snapshot, "merge", pull.head, merge)

    def enqueue(self, snapshot: Snapshot) -> None:
        pull = snapshot.pull
        if self._attempt(snapshot, "enqueue", pull.head, partial(self._host.enqueue, pull.node_id, pull.head)):
            self._record([acted(snapshot, "enqueue", pull.head)])

    def update_branch(self, snapshot: Snapshot) -> None:
        pull = snapshot.pull
        self._attempt(snapshot, "update", pull.head, partial(self._host.update_branch, pull.number, pull.head))

    def _attempt(self, snapshot: Snapshot, action: Action, subject: str, call: Callable[[], None]) -> bool:
        """Returns whether it was done."""
        if self.has_tried(action, subject) or self._dry_run:
            return False
        self._tried.add((action, subject))
        _log.debug("Pull request %d: %s %s", snapshot.pull.number, action, subject)
        try:
            call()
        except HostError as error:
            is_refusal = error.status in _REFUSALS and not isinstance(error, RateLimitError)
            # No later run tries some of these again, so whatever stopped them has to be shown.
            if is_refusal or action in _NEVER_REPEATED:
                self._record([acted(snapshot, action, subject, str(error)[:300])])
            elif error.status != _HEAD_OR_BASE_MOVED:
                raise
            elif self._retries < _MOST_RETRIES:
                # The next round decides again, and may come to the same action.
                self._retries += 1
                self._tried.discard((action, subject))
            return False
        return True
