"""Whether morph merges a pull request whose gates all pass, and if not, who does what."""

from dataclasses import dataclass, replace
from enum import Enum, auto

from bot.model.events import Acted
from bot.model.gates import GateResult, State
from bot.model.merge_methods import MergeMethod
from bot.model.pull import Ci, Mergeability, Pull
from bot.model.verdict import Verdict
from bot.model.wording import counted
from bot.policy.ci.reports import obstacles
from bot.policy.event_history import every
from bot.policy.gates.evaluate import Case
from bot.policy.snapshot import Snapshot

_BY_HAND = "A writer merges it with GitHub's button"
_UNMERGEABLE = {
    Mergeability.CONFLICTED: "The author resolves the conflicts with the base branch.",
    Mergeability.BEHIND: "The author updates the branch, as its protection requires; approvals will stand.",
    Mergeability.BLOCKED: "morph merges once the branch's other rules are met; GitHub's merge box lists them.",
    Mergeability.UNKNOWN: "morph merges once GitHub has worked out that it can. `/morph recheck` asks again.",
}


class Move(Enum):
    NONE = auto()
    POLL = auto()
    """Only GitHub's own view is in the way, and that lags behind a new status."""
    MERGE = auto()
    ENQUEUE = auto()


@dataclass(frozen=True, slots=True)
class Plan:
    next_step: str
    move: Move = Move.NONE
    method: MergeMethod = MergeMethod.MERGE


def is_wanted(case: Case) -> bool:
    return case.autonomy.merges or case.standing.merge is not None


def for_queued_commit(verdict: Verdict) -> Verdict:
    """No later event would come for that commit, so waiting would only stall the queue behind it."""
    if verdict.state is not State.PENDING:
        return verdict
    return replace(verdict, summary=replace(verdict.summary, state=State.FAILURE))


def ending(pull: Pull, summary: GateResult) -> GateResult:
    """The summary of a pull request that has closed."""
    if not pull.merge_commit:
        return GateResult(State.SKIPPED if summary.passes else summary.state, "Closed without merging")
    by = f" by `{pull.merged_by.login}`" if pull.merged_by else ""
    return GateResult(summary.state, f"Merged{by}" + ("" if summary.passes else " before every gate passed"))


def plan_merge(snapshot: Snapshot, case: Case, previous: Ci, as_app: bool) -> Plan:
    if next_step := _left_to_people(snapshot, case) or _not_yet(snapshot, case, previous):
        return Plan(next_step)
    pull, wished = snapshot.pull, snapshot.settings.merge.method
    if not snapshot.settings.merge.auto:
        return Plan(f"{_BY_HAND}. morph would have merged it, but `merge.auto` is off.")
    if pull.mergeability is not Mergeability.READY and not (
        pull.has_merge_queue and pull.mergeability is Mergeability.BEHIND
    ):
        lags = pull.mergeability in (Mergeability.BLOCKED, Mergeability.UNKNOWN)
        return Plan(_UNMERGEABLE[pull.mergeability], Move.POLL if lags else Move.NONE)
    attempts = [each for each in every(Acted, snapshot.events) if each.subject == pull.head]
    refusal = next(
        (
            f"{_BY_HAND}. GitHub refused morph: {each.error}"
            for each in reversed(attempts)
            if each.error and each.action != "review"
        ),
        None,
    )
    if pull.has_merge_queue:
        return _queue(as_app, refusal, was_queued=any(each.action == "enqueue" and not each.error for each in attempts))
    allowed = [method for method in MergeMethod if method in pull.repository.merge_methods and wished in (None, method)]
    if not allowed:
        return Plan(f"{_BY_HAND}. The repository does not allow `merge.method: {wished}`.")
    return Plan(refusal or "None: morph is merging it.", Move.MERGE, allowed[0])


def _left_to_people(snapshot: Snapshot, case: Case) -> str | None:
    pull = snapshot.pull
    if pull.draft:
        return "The author marks it ready for review."
    if pull.queued:
        return "None: it is in the merge queue."
    if pull.stacked:
        return f"{_BY_HAND}. morph does not merge stacked pull requests."
    if not is_wanted(case):
        return f"{_BY_HAND}, or comments `/morph merge`." if snapshot.settings.merge.auto else f"{_BY_HAND}."
    return None


def _not_yet(snapshot: Snapshot, case: Case, previous: Ci) -> str | None:
    failed = case.measured.tests.failed if case.measured.tests else 0
    obstacle = f"{counted(failed, 'test')} failed" if failed else next(obstacles(snapshot, previous), None)
    return (
        obstacle
        and f"morph merges once CI is green, and {obstacle}. A writer can merge with GitHub's button meanwhile."
    )


def _queue(as_app: bool, refusal: str | None, was_queued: bool) -> Plan:
    if not as_app:
        return Plan("A writer adds it to the merge queue. An entry made with `GITHUB_TOKEN` would start no checks.")
    if was_queued:
        return Plan("It has left the merge queue. The author pushes a fix, or a writer queues it again.")
    return Plan(refusal or "None: morph is adding it to the merge queue.", Move.ENQUEUE)
