"""The events that a decision leaves in the ledger. Each is made only if it says something new."""

from collections import Counter
from dataclasses import replace
from typing import TypeVar

from bot.model.commands import Verb
from bot.model.events import (
    Acted,
    Checked,
    Closed,
    Decided,
    Event,
    FeatureNote,
    MergedUnattended,
    Obeyed,
    Reverted,
    Scored,
)
from bot.model.findings import digest_of
from bot.model.gates import APPROVABLE, Gate, GateResult, State
from bot.model.github.people import Level
from bot.model.specs.features import FeatureChange
from bot.model.specs.workflows import Workflow
from bot.model.verdict import Progress, Verdict
from bot.policy.event_history import every, latest
from bot.policy.gates.evaluate import gates_of
from bot.policy.gates.inputs import GateInputs
from bot.policy.loop import Loop
from bot.policy.merge.dispatch import acted
from bot.policy.objections.elsewhere import objection_events
from bot.policy.requirements import new_claims
from bot.policy.snapshot import Snapshot
from bot.policy.trust.daily_cap import lines_towards_cap
from bot.policy.trust.levels import score_of
from bot.policy.trust.reverts import revert_of
from bot.policy.verdict import task_key
from bot.specs.graph import work

Repeatable = TypeVar("Repeatable", Checked, Decided)

_MOST_COMMITS = 50


def checkpoint(snapshot: Snapshot, inputs: GateInputs) -> list[Checked]:
    """Returns this head's result for the quality loop, once it is known. A draft has none."""
    if snapshot.pull.draft or is_closed_on_record(snapshot):
        return []
    gates = gates_of(inputs)
    states = (gates[Gate.CHECKPOINT].state, gates[Gate.TESTS].state)
    if State.PENDING in states and State.FAILURE not in states:
        return []
    event = Checked(
        id="checked",
        at=snapshot.now,
        pull=snapshot.pull.number,
        head=snapshot.pull.head,
        validators=gates[Gate.CHECKPOINT].state is not State.FAILURE,
        tests=_passed(gates[Gate.TESTS]),
        consensus=_passed(gates[Gate.CONSENSUS]),
        done=tuple(key for changed in inputs.change.features for key in _ticked_tasks(changed)),
        rules=dict(Counter(finding.rule for finding in inputs.all_findings)),
    )
    return _if_new(event, snapshot)


def for_verdict(snapshot: Snapshot, inputs: GateInputs, verdict: Verdict, loop: Loop) -> list[Event]:
    """Returns the verdict itself and, for a pull request that has closed, what it means for its author's trust."""
    events: list[Event] = [*objection_events(snapshot, inputs.commands), *new_claims(snapshot)]
    if not is_closed_on_record(snapshot):
        events += _decided(snapshot, verdict, loop)
        if snapshot.pull.closed_at:
            events.append(_closed(snapshot, verdict))
            events += _scored(snapshot, verdict, loop)
    return [*events, *_regressed(snapshot.with_events(events))]


def merge_intent(snapshot: Snapshot, inputs: GateInputs, verdict: Verdict) -> list[Event]:
    """Returns what must be on record before morph merges."""
    pull = snapshot.pull
    events: list[Event] = [acted(snapshot, "merge", pull.head)]
    lines = lines_towards_cap(inputs)
    if lines and all(result.automatic for result in _approval_results(verdict)):
        event_id = f"unattended-{pull.number}-{pull.head[:12]}"
        events.append(MergedUnattended(id=event_id, at=snapshot.now, pull=pull.number, author=pull.author, lines=lines))
    return events


def is_closed_on_record(snapshot: Snapshot) -> bool:
    pull = snapshot.pull
    closings = every(Closed, snapshot.events)
    return any(closed.at == pull.closed_at and closed.merge_commit == pull.merge_commit for closed in closings)


def _decided(snapshot: Snapshot, verdict: Verdict, loop: Loop) -> list[Decided]:
    pull = snapshot.pull
    gates = {
        gate: _for_the_record(result) for gate, result in verdict.gates.items() if result.state is not State.SKIPPED
    }
    event = Decided(
        id="decided",
        at=snapshot.now,
        pull=pull.number,
        head=pull.head,
        state=verdict.state,
        gates=gates,
        workflow=verdict.workflow.workflow if verdict.workflow else Workflow.FAST_TRACK,
        level=verdict.trust.level if verdict.trust else Level.LOW,
        iteration=loop.iteration,
        draft=pull.draft,
        features=tuple(_feature_note(progress) for progress in verdict.features),
        title=pull.title,
        url=pull.url,
        reason=_for_the_record(verdict.summary).reason,
        turn=verdict.turn,
        risk=verdict.risk.level if verdict.risk else "",
    )
    return _if_new(event, snapshot)


def _for_the_record(result: GateResult) -> GateResult:
    return GateResult(
        result.state, result.reason, approver=result.approver, automatic=result.automatic, difference=result.difference
    )


def _closed(snapshot: Snapshot, verdict: Verdict) -> Closed:
    pull = snapshot.pull
    assert pull.closed_at
    meant_to_merge = any(done.action == "merge" and done.subject == pull.head for done in every(Acted, snapshot.events))
    by_morph = meant_to_merge and pull.merged_by is not None and pull.merged_by.is_bot
    return Closed(
        id=f"closed-{_closing_number(snapshot)}",
        at=pull.closed_at,
        pull=pull.number,
        title=pull.title,
        merge_commit=pull.merge_commit,
        by_morph=by_morph,
        unattended=by_morph and all(result.automatic for result in _approval_results(verdict)),
    )


def _scored(snapshot: Snapshot, verdict: Verdict, loop: Loop) -> list[Scored]:
    """Returns what a closed pull request scores for its author.

    A pull request counts for trust if it merged into the default branch, or was given up while failing.
    """
    pull = snapshot.pull
    assert pull.closed_at
    score = score_of(loop)
    merged = pull.merge_commit is not None
    if score is None or not pull.into_default or not (merged or verdict.state is State.FAILURE):
        return []
    own_commits = [*snapshot.rebased, *(commit.sha for commit in snapshot.change.commits)][:_MOST_COMMITS]
    approvals = _approval_results(verdict)
    scored = Scored(
        id=f"scored-{pull.number}-{_closing_number(snapshot)}",
        at=pull.closed_at,
        pull=pull.number,
        author=pull.author,
        score=score,
        merged=merged,
        person_approved=bool(approvals) and _by_a_person(approvals[-1]),
        design_approved=_by_a_person(verdict.gates[Gate.DESIGN]),
        commits=(pull.merge_commit, *own_commits) if pull.merge_commit else (),
    )
    return [scored]


def _regressed(snapshot: Snapshot) -> list[Reverted]:
    """Turns `/morph regressed` into a revert of this pull request."""
    own_events = [event for event in snapshot.author_events if event.pull == snapshot.pull.number]
    scored = latest(Scored, own_events)
    if scored is None or every(Reverted, own_events):
        return []
    for obeyed in every(Obeyed, snapshot.events):
        if obeyed.command.verb is Verb.REGRESSED:
            return [revert_of(scored, obeyed.at, f"{obeyed.origin.by.login}: {obeyed.command.reason}")]
    return []


def _closing_number(snapshot: Snapshot) -> int:
    """Returns which closing of the pull request this is.

    A pull request can be reopened, and so close more than once.
    """
    return len(every(Closed, snapshot.events)) + 1


def _approval_results(verdict: Verdict) -> list[GateResult]:
    return [verdict.gates[gate] for gate in APPROVABLE if verdict.gates[gate].state is not State.SKIPPED]


def _by_a_person(result: GateResult) -> bool:
    return result.approver is not None and not result.approver.endswith("[bot]")


def _if_new(event: Repeatable, snapshot: Snapshot) -> list[Repeatable]:
    """Events are compared by a digest in their id, because the ledger masks some of what it is given."""
    earlier = every(type(event), snapshot.events)
    without_time = replace(event, at=snapshot.pull.created_at)
    digest = digest_of(without_time)[:12]
    if earlier and earlier[-1].id.endswith(digest):
        return []
    return [replace(event, id=f"{event.id}-{len(earlier) + 1}-{digest}")]


def _ticked_tasks(changed: FeatureChange) -> list[str]:
    with_work = {task.id for task in work(changed.feature.tasks)}
    return [task_key(changed.feature.name, task.id) for task in changed.newly_done if task.id in with_work]


def _passed(result: GateResult) -> bool | None:
    return {State.SUCCESS: True, State.FAILURE: False}.get(result.state)


def _feature_note(progress: Progress) -> FeatureNote:
    feature = progress.feature
    return FeatureNote(
        name=feature.name,
        layout=feature.layout,
        path=feature.path,
        phase=progress.phase,
        total=len(feature.tasks),
        done=progress.done,
        design_digest=feature.design_digest,
        tasks_digest=feature.tasks_digest,
    )
