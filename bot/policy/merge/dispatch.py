"""What morph sets in motion besides a merge: workflows to start, and its own review."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from bot.model.events import Acted, Action, Closed
from bot.model.findings import digest_of
from bot.model.gates import Gate, State
from bot.model.pull import ReviewState
from bot.model.verdict import Verdict
from bot.policy.event_history import every, latest
from bot.policy.loop import Loop
from bot.policy.opinions import Standing
from bot.policy.snapshot import Snapshot
from bot.specs.graph import open_work


@dataclass(frozen=True, slots=True)
class Dispatch:
    """Its event is recorded first, so that of two runs only one starts the workflow."""

    event: Acted
    workflow: str
    inputs: Mapping[str, str] = field(default_factory=dict)


def acted(snapshot: Snapshot, action: Action, subject: str, error: str | None = None) -> Acted:
    name = f"{action}-{digest_of(subject, error)[:16]}"
    return Acted(id=name, at=snapshot.now, pull=snapshot.pull.number, action=action, subject=subject, error=error)


def dispatches(snapshot: Snapshot, verdict: Verdict, standing: Standing, loop: Loop) -> Iterator[Dispatch]:
    pull, settings = snapshot.pull, snapshot.settings
    done = {event.subject for event in every(Acted, snapshot.events)}
    for order in standing.implement:
        if order.id not in done:
            features = [each.feature.name for each in verdict.features if open_work(each.feature.tasks)]
            event = acted(snapshot, "implement", order.id, _cannot_implement(snapshot, verdict, features, loop))
            inputs = {
                "pr": str(pull.number),
                "sha": pull.head,
                "branch": pull.head_branch,
                "feature": "".join(features[:1]),
            }
            yield Dispatch(event, settings.implement_workflow, inputs)
    closed = latest(Closed, snapshot.events)
    if closed and closed.by_morph and pull.into_default:
        yield from (
            Dispatch(acted(snapshot, "dispatch", name), name) for name in settings.merge.dispatch if name not in done
        )


def _cannot_implement(snapshot: Snapshot, verdict: Verdict, features: list[str], loop: Loop) -> str | None:
    if snapshot.pull.is_fork or snapshot.pull.closed_at:
        return "Agents work only on an open pull request from a branch of this repository."
    if not features:
        return "No feature with open tasks belongs to this pull request. Name one in the description: `Feature: NAME`."
    if not (verdict.gates[Gate.DESIGN].passes and verdict.gates[Gate.TASKS].passes):
        return "The design and the tasks must be approved first. Then write it again."
    return "Automation has stopped. An approver comments `/morph resume` first." if loop.stop else None


def own_reviews(snapshot: Snapshot, state: State) -> tuple[bool, list[int]]:
    """Whether morph should leave an approving review, and which of its reviews it should dismiss."""
    if not snapshot.settings.approvals.review:
        return False, []
    reviews = (review for review in snapshot.pull.reviews if review.comment.mine and not review.dismissed_by)
    standing = [review.comment.id for review in reviews if review.state is ReviewState.APPROVED]
    return (not standing, []) if state is State.SUCCESS else (False, standing)


def failures(snapshot: Snapshot) -> list[str]:
    """What GitHub refused, that no command's notice shows."""
    failed = (event for event in every(Acted, snapshot.events) if event.error)
    return [
        f"GitHub did not start `{event.subject}`: {event.error}"
        if event.action == "dispatch"
        else f"GitHub refused morph's review: {event.error}"
        for event in failed
        if event.action == "dispatch" or (event.action == "review" and event.subject == snapshot.pull.head)
    ]
