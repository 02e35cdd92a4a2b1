"""What morph sets in motion besides a merge: workflows to start, and its own review."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from bot.model.events import Acted, Action, Closed, Obeyed
from bot.model.findings import digest_of
from bot.model.gates import Gate, State
from bot.model.github.pull import ReviewState
from bot.model.verdict import Verdict
from bot.policy.commands.in_force import CommandsInForce
from bot.policy.event_history import every, latest
from bot.policy.loop import Loop
from bot.policy.snapshot import Snapshot
from bot.specs.graph import open_work


@dataclass(frozen=True, slots=True)
class Dispatch:
    """A workflow to start. Its event is recorded first, so that of two runs only one starts it."""

    event: Acted
    workflow: str
    inputs: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True, slots=True)
class OwnReviews:
    """What morph must do so that it has an approving review exactly while every gate passes."""

    approve: bool = False
    dismiss: tuple[int, ...] = ()


def acted(snapshot: Snapshot, action: Action, subject: str, error: str | None = None) -> Acted:
    event_id = f"{action}-{digest_of(subject, error)[:16]}"
    return Acted(id=event_id, at=snapshot.now, pull=snapshot.pull.number, action=action, subject=subject, error=error)


def dispatches(snapshot: Snapshot, verdict: Verdict, in_force: CommandsInForce, loop: Loop) -> list[Dispatch]:
    """Returns the workflows that have yet to be started. One that cannot be has the reason in its event."""
    done = {event.subject for event in every(Acted, snapshot.events)}
    due = [_implementation(obeyed, snapshot, verdict, loop) for obeyed in in_force.implement]
    closed = latest(Closed, snapshot.events)
    if closed and closed.by_morph and snapshot.pull.into_default:
        names = [name for name in snapshot.settings.merge.dispatch if _concerns_change(name, snapshot)]
        due += [Dispatch(acted(snapshot, "dispatch", name), name) for name in names]
    return [dispatch for dispatch in due if dispatch.event.subject not in done]


def own_reviews(snapshot: Snapshot, state: State) -> OwnReviews:
    if not snapshot.settings.approvals.review:
        return OwnReviews()
    approving = tuple(
        review.comment.id
        for review in snapshot.pull.reviews
        if review.comment.mine and review.state is ReviewState.APPROVED and not review.dismissed_by
    )
    if state is State.SUCCESS:
        return OwnReviews(approve=not approving)
    return OwnReviews(dismiss=approving)


def refused_actions(snapshot: Snapshot) -> tuple[str, ...]:
    """Returns what GitHub refused to do, where no command's notice and no next step says so."""
    refusals = []
    for event in every(Acted, snapshot.events):
        if event.error and event.action == "dispatch":
            refusals.append(f"GitHub did not start `{event.subject}`: {event.error}")
        elif event.error and event.action == "review" and event.subject == snapshot.pull.head:
            refusals.append(f"GitHub refused morph's review: {event.error}")
        elif event.error and event.action == "request":
            refusals.append(f"morph could not request a review: {event.error.rstrip('.')}")
    return tuple(refusals)


def _concerns_change(file_name: str, snapshot: Snapshot) -> bool:
    """Returns whether a workflow should be started for this change.

    A dispatch stands in for the `push` that morph's merge did not cause, so it obeys that trigger's path filters.
    """
    for workflow in snapshot.workflows.on_base:
        if workflow.file_name == file_name and "push" in workflow.triggers:
            return workflow.triggers["push"].takes_any_path(snapshot.change.paths)
    return True


def _implementation(obeyed: Obeyed, snapshot: Snapshot, verdict: Verdict, loop: Loop) -> Dispatch:
    pull = snapshot.pull
    unfinished = [progress.feature.name for progress in verdict.features if open_work(progress.feature.tasks)]
    feature = unfinished[0] if unfinished else ""
    event = acted(snapshot, "implement", obeyed.id, _why_cannot_implement(snapshot, verdict, feature, loop))
    inputs = {"pr": str(pull.number), "sha": pull.head, "branch": pull.head_branch, "feature": feature}
    return Dispatch(event, snapshot.settings.implement_workflow, inputs)


def _why_cannot_implement(snapshot: Snapshot, verdict: Verdict, feature: str, loop: Loop) -> str | None:
    if snapshot.pull.is_fork or snapshot.pull.closed_at:
        return "Agents work only on an open pull request from a branch of this repository."
    if not feature:
        return "No feature with open tasks belongs to this pull request. Name one in the description: `Feature: NAME`."
    if not (verdict.gates[Gate.DESIGN].passes and verdict.gates[Gate.TASKS].passes):
        return "The design and the tasks must be approved first. Then write it again."
    if loop.stop:
        return "Automation has stopped. An approver comments `/morph resume` first."
    return None
