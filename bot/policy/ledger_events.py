"""The events that a verdict leaves in the ledger. Each is made only if it says something new."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import TypeVar

from bot.model.commands import Verb
from bot.model.events import Acted, Checked, Closed, Decided, FeatureNote, Obeyed, Reverted, Scored
from bot.model.features import FeatureChange
from bot.model.findings import digest_of
from bot.model.gates import APPROVABLE, Gate, GateResult, State
from bot.model.people import Level
from bot.model.verdict import Progress, Verdict
from bot.model.workflows import Workflow
from bot.policy.event_history import every, latest
from bot.policy.gates.evaluate import Case, gates_of
from bot.policy.loop import Loop
from bot.policy.snapshot import Snapshot
from bot.policy.trust.levels import score_of
from bot.policy.trust.reverts import revert_of
from bot.policy.verdict import task_key
from bot.specs.graph import work

Kind = TypeVar("Kind", Checked, Decided)

_MOST_COMMITS = 50


def checked(snapshot: Snapshot, case: Case) -> Iterator[Checked]:
    gates = gates_of(case)
    states = (gates[Gate.CHECKPOINT].state, gates[Gate.TESTS].state)
    if snapshot.pull.draft or (State.PENDING in states and State.FAILURE not in states):
        return
    event = Checked(
        id="checked",
        at=snapshot.now,
        pull=snapshot.pull.number,
        head=snapshot.pull.head,
        validators=gates[Gate.CHECKPOINT].state is not State.FAILURE,
        tests=_outcome(gates[Gate.TESTS]),
        consensus=_outcome(gates[Gate.CONSENSUS]),
        done=tuple(key for each in case.change.features for key in _ticked(each)),
        rules=dict(Counter(finding.rule for finding in case.all_findings)),
    )
    yield from _if_new(event, snapshot)


def decided(snapshot: Snapshot, verdict: Verdict, loop: Loop) -> Iterator[Decided]:
    event = Decided(
        id="decided",
        at=snapshot.now,
        pull=snapshot.pull.number,
        head=snapshot.pull.head,
        state=verdict.state,
        gates={
            gate: replace(result, way_out="")
            for gate, result in verdict.gates.items()
            if result.state is not State.SKIPPED
        },
        workflow=verdict.workflow.workflow if verdict.workflow else Workflow.FAST_TRACK,
        level=verdict.trust.level if verdict.trust else Level.LOW,
        iteration=loop.iteration,
        draft=snapshot.pull.draft,
        features=tuple(map(_note, verdict.features)),
    )
    yield from _if_new(event, snapshot)


def is_closed_on_record(snapshot: Snapshot) -> bool:
    pull = snapshot.pull
    return any(
        (event.at, event.merge_commit) == (pull.closed_at, pull.merge_commit)
        for event in every(Closed, snapshot.events)
    )


def closing(snapshot: Snapshot, verdict: Verdict, loop: Loop) -> Iterator[Closed | Scored]:
    pull, ordinal = snapshot.pull, len(every(Closed, snapshot.events)) + 1
    assert pull.closed_at
    merged = pull.merge_commit is not None
    asked = [result for gate in APPROVABLE if (result := verdict.gates[gate]).state is not State.SKIPPED]
    person_approved = bool(asked and asked[-1].approver and not asked[-1].approver.endswith("[bot]"))
    intended = any(each.action == "merge" and each.subject == pull.head for each in every(Acted, snapshot.events))
    by_morph = intended and pull.merged_by is not None and pull.merged_by.is_bot
    yield Closed(
        id=f"closed-{ordinal}",
        at=pull.closed_at,
        pull=pull.number,
        title=pull.title,
        merge_commit=pull.merge_commit,
        by_morph=by_morph,
        unattended=by_morph and all(result.automatic for result in asked),
    )
    score = score_of(loop)
    if score is not None and pull.into_default and (merged or verdict.state is State.FAILURE):
        own = [*snapshot.rebased, *(commit.sha for commit in snapshot.change.commits)][:_MOST_COMMITS]
        yield Scored(
            id=f"scored-{pull.number}-{ordinal}",
            at=pull.closed_at,
            pull=pull.number,
            author=pull.author,
            score=score,
            merged=merged,
            person_approved=person_approved,
            commits=(pull.merge_commit, *own) if pull.merge_commit else (),
        )


def regressions(snapshot: Snapshot) -> Iterator[Reverted]:
    mine = [event for event in snapshot.records if event.pull == snapshot.pull.number]
    order = next((each for each in every(Obeyed, snapshot.events) if each.command.verb is Verb.REGRESSED), None)
    if order and (scored := latest(Scored, mine)) and not latest(Reverted, mine):
        yield revert_of(scored, order.at, f"{order.origin.by.login}: {order.command.reason}")


def _if_new(event: Kind, snapshot: Snapshot) -> Iterator[Kind]:
    """Compared by a digest in the id, since the ledger masks some of what it is given."""
    earlier, digest = every(type(event), snapshot.events), digest_of(replace(event, at=snapshot.pull.created_at))[:12]
    if not earlier or not earlier[-1].id.endswith(digest):
        yield replace(event, id=f"{event.id}-{len(earlier) + 1}-{digest}")


def _ticked(feature: FeatureChange) -> list[str]:
    real = {task.id for task in work(feature.feature.tasks)}
    return [task_key(feature.feature.name, task.id) for task in feature.newly_done if task.id in real]


def _outcome(result: GateResult) -> bool | None:
    return {State.SUCCESS: True, State.FAILURE: False}.get(result.state)


def _note(progress: Progress) -> FeatureNote:
    feature = progress.feature
    digests = (feature.design_digest, feature.tasks_digest)
    return FeatureNote(
        feature.name, feature.layout, feature.path, progress.phase, len(feature.tasks), progress.done, *digests
    )
