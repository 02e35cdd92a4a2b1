"""One pull request's events, boiled down to what the statistics need."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from itertools import pairwise

from bot.config.settings import Settings
from bot.insights.audit import Entry, is_approved, trail_of
from bot.model.commands import Verb
from bot.model.events import Checked, Closed, Decided, Event, FeatureNote, Obeyed, Seen
from bot.model.gates import APPROVABLE, Gate
from bot.model.people import Person
from bot.model.workflows import Workflow
from bot.policy.event_history import every, latest, loop_of


@dataclass(frozen=True, slots=True)
class Blocked:
    """The first gate that an open pull request has yet to pass."""

    gate: Gate
    since: datetime
    reason: str


@dataclass(frozen=True, slots=True)
class PullRecord:
    number: int
    author: Person
    opened: datetime
    at: datetime
    """When it closed or, while it is open, its latest event. This places it in a period."""
    closed: Closed | None
    workflow: Workflow | None
    first_tries: tuple[bool, ...]
    iterations: int
    waits: Mapping[Gate, float]
    """Seconds at each gate that held it and no longer does."""
    blocked: Blocked | None
    approvals: Mapping[Gate, bool]
    """The gates approved in its last verdict, and whether each was automatic."""
    fired: Mapping[str, int]
    """Each rule's most findings at one head: a finding that outlasts five pushes is still one."""
    waived: Mapping[str, int]
    failed_tests: bool
    features: tuple[FeatureNote, ...]
    ticked: tuple[str, ...]
    """As `feature/id`."""
    trail: tuple[Entry, ...]

    @property
    def merged(self) -> bool:
        return bool(self.closed and self.closed.merge_commit)

    def ticks_in(self, feature: str) -> set[str]:
        return {task for task in self.ticked if task.startswith(f"{feature}/")}


def record_of(events: Sequence[Event], settings: Settings) -> PullRecord | None:
    """None for one that morph never saw open."""
    if not (seen := latest(Seen, events)):
        return None
    course = [event for event in events if isinstance(event, Decided | Closed)]
    # A verdict after a closing means that it was reopened. A merged one cannot be.
    closings = every(Closed, course)
    closed = closings[-1] if closings and (closings[-1].merge_commit or closings[-1] is course[-1]) else None
    verdict, checks, loop = latest(Decided, course), every(Checked, events), loop_of(events, settings)
    gates = verdict.gates if verdict else {}
    waits, holding = _waits(course)
    first = None if closed else next((gate for gate in Gate if gate in holding), None)
    waivers = {(each.rule, each.finding) for each in every(Obeyed, events) if each.command.verb is Verb.WAIVE}
    return PullRecord(
        number=seen.pull,
        author=seen.author,
        opened=seen.opened_at,
        at=closed.at if closed else max(event.at for event in events),
        closed=closed,
        workflow=verdict.workflow if verdict else None,
        first_tries=loop.first_tries,
        iterations=_iterations(events, settings, loop.iteration),
        waits={gate: seconds for gate, seconds in waits.items() if closed or gate not in holding},
        blocked=Blocked(first, holding[first], gates[first].reason) if first else None,
        approvals={gate: gates[gate].automatic for gate in APPROVABLE if gate in gates and is_approved(gates[gate])},
        fired=most_at_once(check.rules for check in checks),
        waived=Counter(rule for rule, _ in waivers if rule),
        failed_tests=any(check.tests is False for check in checks),
        features=verdict.features if verdict else (),
        ticked=checks[-1].done if checks else (),
        trail=trail_of(events),
    )


def most_at_once(counts: Iterable[Mapping[str, int]]) -> dict[str, int]:
    most: dict[str, int] = {}
    for each in counts:
        for rule, count in each.items():
            most[rule] = max(count, most.get(rule, 0))
    return most


def _iterations(events: Sequence[Event], settings: Settings, last: int) -> int:
    """`/morph resume` starts the loop's count again, but the earlier iterations still happened."""
    resumes = (at for at, each in enumerate(events) if isinstance(each, Obeyed) and each.command.verb is Verb.RESUME)
    return last + sum(loop_of(events[:at], settings).iteration for at in resumes)


def _waits(course: Sequence[Decided | Closed]) -> tuple[dict[Gate, float], dict[Gate, datetime]]:
    """The seconds for which each gate was neither passed nor approved, and since when those that still are not."""
    waits: dict[Gate, float] = {}
    holding: dict[Gate, datetime] = {}
    for event, following in pairwise([*course, *course[-1:]]):
        gates = event.gates if isinstance(event, Decided) and not event.draft else {}
        open_gates = (gate for gate, result in gates.items() if not (result.passes or is_approved(result)))
        holding = {gate: holding.get(gate, event.at) for gate in open_gates}
        for gate in holding:
            waits[gate] = waits.get(gate, 0) + max(0, (following.at - event.at).total_seconds())
    return waits, holding
