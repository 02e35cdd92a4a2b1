"""One pull request, round by round: read, decide, record, show, and read again until nothing moves."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from bot.model.errors import HostError, LedgerError, MorphError, RateLimitError
from bot.model.events import Action, Event
from bot.model.gates import State
from bot.model.people import Access
from bot.model.pull import Ci, Pull
from bot.model.verdict import Verdict
from bot.policy.ci.reports import previous_head
from bot.policy.decide import Ruling, decide, is_ledger_in_doubt
from bot.policy.merge import shared_head
from bot.policy.merge.dispatch import acted, own_reviews
from bot.policy.merge.plan import Move, Plan, ending, for_queued_commit, is_wanted, plan_merge
from bot.reconcile.git_reader import RECHECK, UndecidableError
from bot.reconcile.publish import Display
from bot.reconcile.snapshot_reader import Reader, anchor_of
from bot.reconcile.workspace import Workspace

_MOST_ROUNDS = 25
_PAUSES = (0.25, 1.0, 2.0)
_REFUSALS = (400, 403, 404, 405, 422)


@dataclass(frozen=True, slots=True)
class Result:
    pull: Pull
    verdict: Verdict
    merged: bool = False
    """By this run."""
    settled: bool = True
    """False if the verdict can change while the pull request does not, so that a sweep must not skip it."""


def reconcile_pull(workspace: Workspace, number: int) -> list[Result]:
    """When it has closed, the pull requests that it shared its statuses with follow it."""
    result = Pass(workspace, number).run()
    return [result, *(Pass(workspace, twin).run() for twin in result.pull.twins if result.pull.closed_at)]


class Pass:
    def __init__(self, workspace: Workspace, number: int) -> None:
        self._workspace, self._host, self._number = workspace, workspace.host, number
        self._reader, self._display = Reader(workspace), Display(workspace)
        self._pauses = list(_PAUSES)
        self._tried: set[tuple[Action, str]] = set()
        self._previous_ci: dict[str, Ci] = {}
        self._anchor: str | None = None
        self._about_to_merge: str | None = None
        self._merged = self._settled = False
        workspace.ledger.forget()

    def run(self) -> Result:
        pull = None
        try:
            for _ in range(_MOST_ROUNDS):
                pull = self._reader.pull(self._number)
                verdict, again = self._round(pull)
                if not again or self._workspace.dry_run:
                    return Result(pull, verdict, self._merged, self._settled)
            raise HostError(f"Pull request {self._number} kept changing while morph read it.")
        except Exception as error:
            if pull and not pull.closed_at:
                self._fail_closed(pull, error)
            raise

    def _round(self, pull: Pull) -> tuple[Verdict, bool]:
        """The verdict, and whether to go round again."""
        confirming, self._about_to_merge = self._about_to_merge == pull.head, None
        try:
            return self._act(decide(self._reader.snapshot(pull, afresh=confirming)), confirming)
        except LedgerError as error:
            self._settled = False
            way_out = "An admin puts that right; then anyone comments `/morph recheck`."
            return self._give_up(pull, UndecidableError(State.FAILURE, str(error), way_out))
        except UndecidableError as obstacle:
            if obstacle.verdict.state is State.PENDING and self._pause():
                return obstacle.verdict, True
            self._settled = pull.closed_at is not None and obstacle.verdict.state is State.FAILURE
            return self._give_up(pull, obstacle)

    def _act(self, ruling: Ruling, confirming: bool) -> tuple[Verdict, bool]:
        snapshot, pull = ruling.snapshot, ruling.snapshot.pull
        verdict, on_head = self._with_twins(pull, ruling.verdict)
        shares_statuses = bool(pull.twins) and not pull.closed_at
        in_doubt = any(approval.in_doubt for approval in ruling.case.approvals.values())
        self._settled = not (shares_statuses or in_doubt or Access.UNKNOWN in snapshot.directory.access.values())
        plan = self._plan(ruling) if verdict.state is State.SUCCESS and not pull.closed_at else None
        if plan:
            verdict = replace(verdict, summary=replace(verdict.summary, way_out=plan.next_step))
        if pull.closed_at:
            verdict = replace(verdict, summary=ending(pull, ruling.verdict.summary))
        intent = [acted(snapshot, "merge", pull.head)] if plan and plan.move in (Move.MERGE, Move.ENQUEUE) else []
        if not self._record([*snapshot.events, *snapshot.records, *intent]):
            return verdict, True

        anchor = snapshot.lost_commit if is_ledger_in_doubt(snapshot) else self._anchor or anchor_of(pull)
        wrote = self._run_errands(ruling, verdict.state)
        wrote |= self._display.show(pull, verdict, on_head, anchor or self._workspace.ledger.tip, ruling.reactions)
        self._stop_in_queue(pull, verdict)
        return verdict, (plan is not None and self._merge(ruling, plan, confirming)) or wrote

    def _give_up(self, pull: Pull, obstacle: UndecidableError) -> tuple[Verdict, bool]:
        verdict, on_head = self._with_twins(pull, obstacle.verdict)
        if obstacle.other_head and not pull.closed_at:
            self._display.show_summary(pull, obstacle.other_head, verdict)
        self._stop_in_queue(pull, verdict)
        return verdict, not pull.closed_at and self._display.show(pull, verdict, on_head, anchor_of(pull), {})

    def _stop_in_queue(self, pull: Pull, verdict: Verdict) -> None:
        """A merge queue goes by the status on its own commit, which may have been green before a hold or rejection."""
        if not pull.queued or verdict.state is State.SUCCESS:
            return
        branches = f"refs/heads/gh-readonly-queue/{pull.base_branch}/pr-{pull.number}-*"
        for line in self._workspace.code.run("ls-remote", "origin", branches).splitlines():
            self._display.show_summary(pull, line.split()[0], for_queued_commit(verdict))

    def _fail_closed(self, pull: Pull, error: Exception) -> None:
        """A green status that this run could not confirm does not stay green, if GitHub can still be told."""
        verdict = Verdict.undecided(State.PENDING, f"morph could not finish: {error}", RECHECK)
        with suppress(MorphError):
            self._display.show_summary(pull, pull.head, verdict)

    def _record(self, events: list[Event]) -> bool:
        ledger = self._workspace.ledger
        if self._workspace.dry_run or not (new := ledger.unrecorded(events)):
            return True
        recorded = ledger.append(
            new, f"Pull request {self._number}: {', '.join(dict.fromkeys(event.kind for event in new))}"
        )
        self._anchor = ledger.tip if recorded else self._anchor
        return recorded

    def _with_twins(self, pull: Pull, verdict: Verdict) -> tuple[Verdict, Verdict]:
        """This pull request's verdict, and the one for its head's statuses."""
        if not pull.twins or pull.closed_at:
            return verdict, verdict
        pulls = {pull.number: pull} | {number: self._reader.pull(number) for number in pull.twins}
        counting = shared_head.that_count({number: self._is_outsiders(each) for number, each in pulls.items()})
        others = {number: self._verdict_on(pulls[number]) for number in counting if number != pull.number}
        return shared_head.held_back(verdict, others), shared_head.shared(
            {number: others.get(number, verdict) for number in counting}
        )

    def _is_outsiders(self, pull: Pull) -> bool | None:
        if pull.author.is_bot:
            return False
        access = self._reader.people.access(pull.author)
        return None if access is Access.UNKNOWN else access is Access.READ

    def _verdict_on(self, twin: Pull) -> Verdict:
        try:
            return decide(self._reader.snapshot(twin)).verdict
        except UndecidableError as obstacle:
            return obstacle.verdict

    def _plan(self, ruling: Ruling) -> Plan:
        snapshot, previous = ruling.snapshot, Ci()
        wanted = is_wanted(ruling.case)
        if wanted and snapshot.settings.merge.checks is None and (seen := previous_head(snapshot)):
            previous = self._previous_ci[seen.head] = self._previous_ci.get(seen.head) or self._host.ci(seen.head)
        as_app = wanted and snapshot.pull.has_merge_queue and self._host.acts_as_app()
        return plan_merge(snapshot, ruling.case, previous, as_app)

    def _merge(self, ruling: Ruling, plan: Plan, confirming: bool) -> bool:
        pull = ruling.snapshot.pull
        action: Action = "merge" if plan.move is Move.MERGE else "enqueue"
        if plan.move is Move.NONE or (action, pull.head) in self._tried:
            return False
        if plan.move is Move.POLL:
            return self._pause()
        if not confirming:
            self._about_to_merge = pull.head
        elif action == "merge":
            self._merged = self._attempt(
                ruling, action, pull.head, partial(self._host.merge, pull.number, pull.head, plan.method)
            )
        elif self._attempt(ruling, action, pull.head, partial(self._host.enqueue, pull.node_id, pull.head)):
            self._record([acted(ruling.snapshot, action, pull.head)])
        return True

    def _run_errands(self, ruling: Ruling, state: State) -> bool:
        pull, host, tried = ruling.snapshot.pull, self._host, len(self._tried)
        for errand in ruling.dispatches:
            start = partial(host.dispatch, errand.workflow, pull.repository.default_branch, dict(errand.inputs))
            self._attempt(ruling, errand.event.action, errand.event.subject, start)
        approve, withdrawn = own_reviews(ruling.snapshot, state)
        if approve:
            self._attempt(
                ruling, "review", pull.head, partial(host.approve, pull.number, pull.head, "Every gate passes.")
            )
        for review in withdrawn:
            self._attempt(
                ruling, "review", str(review), partial(host.dismiss, pull.number, review, "A gate no longer passes.")
            )
        return len(self._tried) > tried

    def _attempt(self, ruling: Ruling, action: Action, subject: str, call: Callable[[], None]) -> bool:
        """Once a run. What GitHub refuses goes on record, and so into the comment."""
        if (action, subject) in self._tried or self._workspace.dry_run:
            return False
        self._tried.add((action, subject))
        try:
            call()
        except HostError as error:
            # A workflow is started at most once, so whatever stopped it has to be shown.
            if action in ("dispatch", "implement") or (
                error.status in _REFUSALS and not isinstance(error, RateLimitError)
            ):
                self._record([acted(ruling.snapshot, action, subject, str(error)[:300])])
            elif error.status != 409:
                raise
            return False
        return True

    def _pause(self) -> bool:
        """Gives GitHub a moment to catch up, a few times."""
        if not self._pauses:
            return False
        self._workspace.sleep(self._pauses.pop(0))
        return True
