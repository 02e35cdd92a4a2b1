"""One pull request, round by round: read, decide, record, show, and read again until nothing moves."""

import logging
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import assert_never

from bot.model.errors import HostError, LedgerError, MorphError
from bot.model.events import Claimed, Event
from bot.model.gates import State
from bot.model.github.people import Access
from bot.model.github.pull import Pull
from bot.model.turns import Party
from bot.model.verdict import Verdict
from bot.policy.approvals.review_requests import candidates_in, choose_reviewers
from bot.policy.decide import Decision, decide
from bot.policy.event_history import every
from bot.policy.ledger_events import merge_intent
from bot.policy.lost_ledger import is_ledger_in_doubt
from bot.policy.merge import shared_head
from bot.policy.merge.dispatch import acted
from bot.policy.merge.plan import Move, for_queued_commit
from bot.policy.requirements import pulls_to_tell
from bot.reconcile.actions import Actions
from bot.reconcile.catch_up import unnoticed_closings
from bot.reconcile.git_reader import RECHECK, UndecidableError
from bot.reconcile.publish import Display
from bot.reconcile.snapshot_reader import SnapshotReader, anchor_of
from bot.reconcile.workspace import Workspace

_log = logging.getLogger(__name__)

_MOST_ROUNDS = 25
_PAUSES = (0.25, 1.0, 2.0)
_PAUSES_FOR_MERGEABILITY = (0.25, 1.0, 2.0, 4.0, 8.0, 15.0, 20.0)


@dataclass(frozen=True, slots=True)
class PassResult:
    pull: Pull
    verdict: Verdict
    merged: bool = False
    """By this run."""
    settled: bool = True
    """False if the verdict can change while the pull request does not, so that a sweep must not skip it."""
    affected: tuple[int, ...] = ()
    """Other pull requests whose verdicts may have changed with this one."""


@dataclass(frozen=True, slots=True)
class _RoundResult:
    verdict: Verdict
    go_again: bool


def reconcile_pull(workspace: Workspace, number: int) -> list[PassResult]:
    """Returns this pull request's result, then those of the pull requests that it affects."""
    result = Pass(workspace, number).run()
    return [result, *(Pass(workspace, other).run() for other in result.affected)]


class Pass:
    def __init__(self, workspace: Workspace, number: int) -> None:
        self._workspace = workspace
        self._number = number
        self._reader = SnapshotReader(workspace)
        self._display = Display(workspace)
        self._actions = Actions(workspace, self._record)
        self._pauses_taken = 0
        self._anchor: str | None = None
        self._about_to_merge: str | None = None
        self._merged = False
        self._settled = False
        self._affected: set[int] = set()
        workspace.ledger.forget()

    def run(self) -> PassResult:
        pull = None
        try:
            for _ in range(_MOST_ROUNDS):
                pull = self._reader.pull(self._number)
                result = self._round(pull)
                if not result.go_again or self._workspace.dry_run:
                    # Once it has closed, the pull requests that shared its statuses get their own back.
                    affected = self._affected.union(pull.duplicates if pull.closed_at else ())
                    return PassResult(pull, result.verdict, self._merged, self._settled, tuple(sorted(affected)))
            raise HostError(f"Pull request {self._number} kept changing while morph read it.")
        except Exception as error:
            if pull and not pull.closed_at:
                self._fail_closed(pull, error)
            raise

    def _round(self, pull: Pull) -> _RoundResult:
        is_confirming = self._about_to_merge == pull.head
        self._about_to_merge = None
        try:
            return self._act(self._decide(pull, afresh=is_confirming), is_confirming)
        except LedgerError as error:
            self._settled = False
            way_out = "An admin puts that right; then anyone comments `/morph recheck`."
            return self._give_up(pull, UndecidableError(State.FAILURE, str(error), way_out, Party.ADMIN))
        except UndecidableError as obstacle:
            if obstacle.verdict.state is State.PENDING and self._pause(_PAUSES):
                return _RoundResult(obstacle.verdict, go_again=True)
            self._settled = pull.closed_at is not None and obstacle.verdict.state is State.FAILURE
            return self._give_up(pull, obstacle)

    def _decide(self, pull: Pull, afresh: bool) -> Decision:
        started = time.monotonic()
        snapshot = self._reader.snapshot(pull, afresh)
        decision = decide(snapshot)
        if decision.plan.move is Move.GATHER_FACTS:
            decision = decide(self._reader.with_merge_facts(snapshot))
        _log_decision(decision, seconds=time.monotonic() - started)
        return decision

    def _act(self, decision: Decision, is_confirming: bool) -> _RoundResult:
        """Records first, so that nothing is shown or done that a later run would not know of."""
        snapshot = decision.snapshot
        pull = snapshot.pull
        verdict, on_head = self._with_duplicates(pull, decision.verdict)
        move = decision.plan.move if verdict.state is State.SUCCESS else Move.NONE
        shares_statuses = bool(pull.duplicates) and not pull.closed_at
        self._settled = not (shares_statuses or decision.may_change_by_itself)

        events = snapshot.all_events
        if move in (Move.MERGE, Move.ENQUEUE):
            events += merge_intent(snapshot, decision.inputs, verdict)
        reviewers = self._reviewers_to_ask(decision)
        if reviewers and decision.review_request:
            events.append(acted(snapshot, "request", decision.review_request.occasion))
        new_claims = every(Claimed, self._workspace.ledger.unrecorded(events))
        if not self._record(events):
            return _RoundResult(verdict, go_again=True)
        for claimed in new_claims:
            self._affected.update(pulls_to_tell(snapshot, claimed))

        actions_before = self._actions.count
        self._actions.start_workflows(decision)
        self._actions.update_own_review(snapshot, verdict.state)
        if reviewers and decision.review_request:
            self._actions.request_review(snapshot, decision.review_request.occasion, reviewers)
        has_acted = self._actions.count > actions_before
        has_written = self._display.show(pull, verdict, on_head, self._anchor_for(decision), decision.reactions)
        self._stop_in_queue(pull, verdict)
        has_moved = self._move_towards_merge(decision, move, is_confirming)
        return _RoundResult(verdict, go_again=has_acted or has_written or has_moved)

    def _anchor_for(self, decision: Decision) -> str | None:
        """Returns the ledger commit for the comment to name. A lost one stays named until an admin has settled it."""
        snapshot = decision.snapshot
        if is_ledger_in_doubt(snapshot):
            return snapshot.lost_commit
        return self._anchor or anchor_of(snapshot.pull) or self._workspace.ledger.tip

    def _reviewers_to_ask(self, decision: Decision) -> list[str]:
        request = decision.review_request
        snapshot = decision.snapshot
        if request is None:
            return []
        if all(len(candidates_in(group, snapshot)) < 2 for group in request.groups):
            return choose_reviewers(request, snapshot, commits_to_files={}, waiting={})
        commits_to_files = self._reader.recent_commits_to_files(snapshot.pull)
        return choose_reviewers(request, snapshot, commits_to_files, self._workspace.host.review_requests())

    def _move_towards_merge(self, decision: Decision, move: Move, is_confirming: bool) -> bool:
        """Returns whether to go round again."""
        head = decision.snapshot.pull.head
        if any(self._actions.has_tried(action, head) for action in ("merge", "enqueue", "update")):
            return False
        match move:
            case Move.NONE | Move.GATHER_FACTS:
                return False
            case Move.POLL:
                return self._pause(_PAUSES)
            case Move.AWAIT_MERGEABILITY:
                return self._pause(_PAUSES_FOR_MERGEABILITY)
            case Move.UPDATE_BRANCH:
                self._actions.update_branch(decision.snapshot)
            case Move.MERGE | Move.ENQUEUE:
                if not is_confirming:
                    # morph merges only when a further round, with everything read afresh, comes to the same plan.
                    self._about_to_merge = head
                    self._catch_up_on_objections(decision.verdict)
                elif move is Move.MERGE:
                    self._merged = self._actions.merge(decision)
                else:
                    self._actions.enqueue(decision.snapshot)
            case _:
                assert_never(move)
        return True

    def _catch_up_on_objections(self, verdict: Verdict) -> None:
        """Visits the pull requests that were closed unnoticed.

        The same work may just have been rejected and closed elsewhere, with that event still on its way or lost.
        """
        if self._workspace.dry_run or not any(result.automatic for result in verdict.gates.values()):
            return
        for number in unnoticed_closings(self._workspace):
            Pass(self._workspace, number).run()

    def _give_up(self, pull: Pull, obstacle: UndecidableError) -> _RoundResult:
        _log.debug("Pull request %d cannot be judged: %s", pull.number, obstacle)
        verdict, on_head = self._with_duplicates(pull, obstacle.verdict)
        self._stop_in_queue(pull, verdict)
        if pull.closed_at:
            return _RoundResult(verdict, go_again=False)
        if obstacle.other_head:
            self._display.show_summary(pull, obstacle.other_head, verdict)
        return _RoundResult(verdict, go_again=self._display.show(pull, verdict, on_head, anchor_of(pull), {}))

    def _stop_in_queue(self, pull: Pull, verdict: Verdict) -> None:
        """Fails the queued commit of a pull request that no longer passes.

        A merge queue goes by the status on its own commit, which may have been green before a hold or rejection.
        """
        if not pull.queued or verdict.state is State.SUCCESS:
            return
        branches = f"refs/heads/gh-readonly-queue/{pull.base_branch}/pr-{pull.number}-*"
        for line in self._workspace.code.run("ls-remote", "origin", branches).splitlines():
            self._display.show_summary(pull, line.split()[0], for_queued_commit(verdict))

    def _fail_closed(self, pull: Pull, error: Exception) -> None:
        """Makes the gate pending after an error.

        A green status that this run could not confirm does not stay green, if GitHub can still be told.
        """
        verdict = Verdict.undecided(State.PENDING, f"morph could not finish: {error}", RECHECK)
        with suppress(MorphError):
            self._display.show_summary(pull, pull.head, verdict)
        with suppress(MorphError, OSError):
            self._stop_in_queue(pull, verdict)

    def _record(self, events: Sequence[Event]) -> bool:
        """Returns False if another run has changed what this one decided on, which must then decide again."""
        ledger = self._workspace.ledger
        new_events = [] if self._workspace.dry_run else ledger.unrecorded(events)
        if not new_events:
            return True
        kinds = dict.fromkeys(event.kind for event in new_events)
        if not ledger.append(new_events, f"Pull request {self._number}: {', '.join(kinds)}"):
            return False
        self._anchor = ledger.tip
        return True

    def _with_duplicates(self, pull: Pull, verdict: Verdict) -> tuple[Verdict, Verdict]:
        """Returns this pull request's verdict, and the one for the statuses that it shares with its duplicates."""
        if not pull.duplicates or pull.closed_at:
            return verdict, verdict
        pulls = {pull.number: pull} | {number: self._reader.pull(number) for number in pull.duplicates}
        counting = shared_head.pulls_that_count({number: self._is_by_outsider(pulls[number]) for number in pulls})
        others = {number: self._verdict_on(pulls[number]) for number in counting if number != pull.number}
        on_head = shared_head.worst_verdict({number: others.get(number, verdict) for number in counting})
        return shared_head.held_back(verdict, others), on_head

    def _is_by_outsider(self, pull: Pull) -> bool | None:
        if pull.author.is_bot:
            return False
        access = self._reader.people.access(pull.author)
        return None if access is Access.UNKNOWN else access is Access.READ

    def _verdict_on(self, duplicate: Pull) -> Verdict:
        try:
            return decide(self._reader.snapshot(duplicate)).verdict
        except UndecidableError as obstacle:
            return obstacle.verdict

    def _pause(self, pauses: Sequence[float]) -> bool:
        """Gives GitHub a moment to catch up. Returns False once the pauses are used up."""
        if self._pauses_taken >= len(pauses):
            return False
        self._workspace.sleep(pauses[self._pauses_taken])
        self._pauses_taken += 1
        return True


def _log_decision(decision: Decision, seconds: float) -> None:
    pull = decision.snapshot.pull
    verdict = decision.verdict
    _log.debug("Pull request %d at %s is %s, after %.2f s", pull.number, pull.head[:7], verdict.state, seconds)
    for gate, result in verdict.gates.items():
        _log.debug("Gate %s is %s: %s", gate, result.state, result.reason)
    for reason in verdict.needs_person:
        _log.debug("It needs a person because %s", reason)
    _log.debug("Next step: %s", verdict.summary.way_out or "none")
