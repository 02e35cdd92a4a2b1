"""Whether morph merges a pull request whose gates all pass and, if not, who does what."""

from dataclasses import dataclass, replace
from enum import Enum, auto

from bot.model.events import Acted
from bot.model.gates import GateResult, State
from bot.model.github.merge_methods import MergeMethod
from bot.model.github.pull import Mergeability, Pull
from bot.model.turns import Party
from bot.model.verdict import Verdict
from bot.policy.event_history import every
from bot.policy.gates.inputs import GateInputs
from bot.policy.merge.stale_base import why_stale
from bot.policy.merge.tested import why_base_is_red, why_untested
from bot.policy.merge.work_in_progress import work_in_progress_mark
from bot.policy.snapshot import MergeFacts, Snapshot
from bot.policy.status_names import PREFIX

_BY_HAND = "A writer merges it with GitHub's button"


class Move(Enum):
    """What morph does next about the merge."""

    NONE = auto()
    GATHER_FACTS = auto()
    """A merge is wanted, and the snapshot lacks the `MergeFacts`, which cost requests and so are read only now."""
    POLL = auto()
    """Only GitHub's own view is in the way, and that lags behind a new status."""
    AWAIT_MERGEABILITY = auto()
    """GitHub has not worked out whether it can merge. That can take a while, and no event follows."""
    UPDATE_BRANCH = auto()
    MERGE = auto()
    ENQUEUE = auto()


@dataclass(frozen=True, slots=True)
class MergePlan:
    next_step: str = ""
    party: Party = Party.NOBODY
    move: Move = Move.NONE
    method: MergeMethod = MergeMethod.MERGE
    passes_with_time: bool = False
    """What is in the way can go although nothing happens to the pull request, so a sweep has to look again."""


def plan_merge(snapshot: Snapshot, inputs: GateInputs, verdict: Verdict) -> MergePlan:
    if snapshot.pull.closed_at or verdict.state is not State.SUCCESS:
        return MergePlan()
    if left := _left_to_people(snapshot, inputs):
        return left
    if untested := why_untested(snapshot, inputs):
        return _not_yet(untested.reason, untested.party)
    if not snapshot.settings.merge.auto:
        return MergePlan(f"{_BY_HAND}. morph would have merged it, but `merge.auto` is off.", Party.MERGER)
    facts = snapshot.merge_facts
    if facts is None:
        return MergePlan("None: morph is checking whether it can merge.", Party.MORPH, Move.GATHER_FACTS)
    if obstacle := _red_base(snapshot, inputs, facts) or _stale(snapshot, facts) or _unmergeable(snapshot.pull):
        return obstacle
    if snapshot.pull.has_merge_queue:
        return _enqueue(snapshot, facts)
    return _merge(snapshot)


def for_queued_commit(verdict: Verdict) -> Verdict:
    """Turns waiting into failure. No later event would come for a queued commit, so it would only stall the queue."""
    if verdict.state is not State.PENDING:
        return verdict
    return replace(verdict, summary=replace(verdict.summary, state=State.FAILURE))


def closed_summary(pull: Pull, summary: GateResult) -> GateResult:
    if not pull.merge_commit:
        state = State.SKIPPED if summary.passes else summary.state
        return GateResult(state, "Closed without merging")
    reason = "Merged"
    if pull.merged_by:
        reason += f" by `{pull.merged_by.login}`"
    if not summary.passes:
        reason += " before every gate passed"
    return GateResult(summary.state, reason)


def _left_to_people(snapshot: Snapshot, inputs: GateInputs) -> MergePlan | None:
    pull = snapshot.pull
    if pull.draft:
        return MergePlan("The author marks it ready for review.", Party.AUTHOR)
    if pull.queued:
        return MergePlan("None: it is in the merge queue.", Party.MORPH)
    if pull.mergeability is Mergeability.CONFLICTED:
        return _unmergeable(pull)
    if pull.stacked:
        return MergePlan(f"{_BY_HAND}. morph does not merge stacked pull requests.", Party.MERGER)
    if inputs.commands.merge:
        return None
    if mark := work_in_progress_mark(pull):
        return MergePlan(f"{mark}, so morph does not merge it. The author changes that once it is ready.", Party.AUTHOR)
    if inputs.autonomy.merges or (snapshot.settings.merge.when_approved and _a_person_approved(inputs)):
        return None
    if snapshot.settings.merge.auto:
        return MergePlan(f"{_BY_HAND}, or comments `/morph merge`.", Party.MERGER)
    return MergePlan(f"{_BY_HAND}.", Party.MERGER)


def _a_person_approved(inputs: GateInputs) -> bool:
    last_gate = inputs.scope.gates_to_approve[-1]
    return any(not person.is_bot for person in inputs.approvals[last_gate].by)


def _not_yet(reason: str, party: Party) -> MergePlan:
    step = f"morph does not merge it yet, because {reason}. A writer can merge with GitHub's button meanwhile."
    return MergePlan(step, party)


def _red_base(snapshot: Snapshot, inputs: GateInputs, facts: MergeFacts) -> MergePlan | None:
    """Returns a plan to wait, if CI fails on the base branch.

    A person who asks for the merge may be merging the very fix, so only merges that nobody asked for wait.
    """
    reason = None if inputs.commands.merge else why_base_is_red(snapshot, facts)
    if not reason:
        return None
    step = f"morph merges once the base is green: {reason}. If this is the fix, a writer comments `/morph merge`."
    return MergePlan(step, Party.MORPH, passes_with_time=True)


def _stale(snapshot: Snapshot, facts: MergeFacts) -> MergePlan | None:
    """Returns a plan to update the branch, if CI's result may no longer hold.

    Without CI, an update would test nothing.
    """
    pull = snapshot.pull
    if _is_tested_by_queue(pull):
        return None
    reason = None if snapshot.settings.merge.checks == () else why_stale(snapshot, facts.movement)
    if pull.mergeability is Mergeability.BEHIND and not pull.has_merge_queue:
        reason = "the base branch's protection requires it"
    if not reason:
        return None
    was_refused = any(
        acted.action == "update" and acted.subject == pull.head for acted in every(Acted, snapshot.events)
    )
    # An update with `GITHUB_TOKEN` would start no CI.
    if facts.acts_as_app and not pull.is_fork and not was_refused:
        return MergePlan(f"None: morph is updating the branch, because {reason}.", Party.MORPH, Move.UPDATE_BRANCH)
    step = f"The author updates the branch so that CI runs again, because {reason}. Approvals will stand."
    return MergePlan(step, Party.AUTHOR)


def _is_tested_by_queue(pull: Pull) -> bool:
    """Returns whether the merge queue will run the repository's CI.

    A merge queue tests each change against the base, but it heeds only the checks that the branch requires.
    """
    return pull.has_merge_queue and any(not name.lower().startswith(PREFIX) for name in pull.required_checks)


def _unmergeable(pull: Pull) -> MergePlan | None:
    match pull.mergeability:
        case Mergeability.READY | Mergeability.BEHIND:
            return None
        case Mergeability.CONFLICTED:
            return MergePlan("The author resolves the conflicts with the base branch.", Party.AUTHOR)
        case Mergeability.BLOCKED:
            step = "morph merges once the branch's other rules are met; GitHub's merge box lists them."
            return MergePlan(step, Party.MERGER, Move.POLL)
        case Mergeability.UNKNOWN:
            step = "morph merges once GitHub has worked out that it can. `/morph recheck` asks again."
            return MergePlan(step, Party.MORPH, Move.AWAIT_MERGEABILITY, passes_with_time=True)


def _enqueue(snapshot: Snapshot, facts: MergeFacts) -> MergePlan:
    if not facts.acts_as_app:
        step = "A writer adds it to the merge queue. An entry made with `GITHUB_TOKEN` would start no checks."
        return MergePlan(step, Party.MERGER)
    if any(attempt.action == "enqueue" and not attempt.error for attempt in _attempts(snapshot)):
        step = "It has left the merge queue. The author pushes a fix, or a writer queues it again."
        return MergePlan(step, Party.AUTHOR)
    return _unless_refused(
        snapshot, MergePlan("None: morph is adding it to the merge queue.", Party.MORPH, Move.ENQUEUE)
    )


def _merge(snapshot: Snapshot) -> MergePlan:
    wished = snapshot.settings.merge.method
    allowed = snapshot.pull.repository.merge_methods
    for method in MergeMethod:
        if method in allowed and wished in (None, method):
            return _unless_refused(snapshot, MergePlan("None: morph is merging it.", Party.MORPH, Move.MERGE, method))
    return MergePlan(f"{_BY_HAND}. The repository does not allow `merge.method: {wished}`.", Party.MERGER)


def _unless_refused(snapshot: Snapshot, plan: MergePlan) -> MergePlan:
    """Returns the plan, with GitHub's latest refusal as the next step if there was one.

    After a refusal morph tries again on each run, but tells people not to wait for that.
    """
    refusals = [attempt.error for attempt in _attempts(snapshot) if attempt.error]
    if not refusals:
        return plan
    return replace(plan, next_step=f"{_BY_HAND}. GitHub refused morph: {refusals[-1]}", party=Party.MERGER)


def _attempts(snapshot: Snapshot) -> list[Acted]:
    """Returns morph's attempts to merge or enqueue the current head."""
    actions = every(Acted, snapshot.events)
    return [acted for acted in actions if acted.subject == snapshot.pull.head and acted.action in ("merge", "enqueue")]
