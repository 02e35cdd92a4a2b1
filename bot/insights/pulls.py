"""One pull request's events, reduced to what the statistics need."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from bot.config.settings import Settings
from bot.insights.audit import AuditAction, AuditEntry, is_approved, trail_of
from bot.insights.turns import CurrentTurn, TimeSpent, current_turn, time_spent
from bot.model.commands import Verb
from bot.model.events import Checked, Closed, Decided, Event, FeatureNote, Obeyed, Seen
from bot.model.gates import APPROVABLE, Gate
from bot.model.github.people import Person
from bot.model.specs.workflows import Workflow
from bot.policy.event_history import every, latest, loop_of


@dataclass(frozen=True, slots=True)
class PullRecord:
    number: int
    title: str
    """It is empty for an open pull request that only release 0.1.0 has seen."""
    url: str
    author: Person
    opened: datetime
    at: datetime
    """When it closed or, while it is open, the time of its latest event. This places it in a period."""
    closed: Closed | None
    current: CurrentTurn | None
    workflow: Workflow | None
    risk: str | None
    first_tries: tuple[bool, ...]
    iterations: int
    time: TimeSpent
    approvals: Mapping[Gate, bool]
    """The gates that its last verdict approved, and whether trust approved each."""
    approvers: tuple[str, ...]
    fired: Mapping[str, int]
    """Each rule's most findings at one head. A finding that outlasts five pushes is still one."""
    waived: Mapping[str, int]
    failed_tests: bool
    features: tuple[FeatureNote, ...]
    ticked: tuple[str, ...]
    """The tasks that it ticks, as `feature/id`."""
    trail: tuple[AuditEntry, ...]

    @property
    def merge_commit(self) -> str | None:
        return self.closed.merge_commit if self.closed else None

    @property
    def merged(self) -> bool:
        return self.merge_commit is not None

    @property
    def unattended(self) -> bool:
        return self.merged and self.closed is not None and self.closed.unattended

    @property
    def unwaived_rules(self) -> list[str]:
        return [rule for rule, count in self.fired.items() if count > self.waived.get(rule, 0)]

    @property
    def lapsed_approvers(self) -> list[str]:
        """The people whose approval has lapsed, and who have not approved since."""
        last_action = {entry.by: entry.action for entry in self.trail if entry.by and not entry.automatic}
        return [login for login, action in last_action.items() if action is AuditAction.LAPSED]

    def ticks_in(self, feature: str) -> set[str]:
        return {task for task in self.ticked if task.startswith(f"{feature}/")}


def record_of(
    events: Sequence[Event], settings: Settings, until: datetime | None = None, repository_url: str = ""
) -> PullRecord | None:
    """Returns the pull request as it stood at `until`, or None if morph had not seen it by then."""
    title = _title(events)
    if until:
        events = [event for event in events if event.at <= until]
    seen = latest(Seen, events)
    if not seen:
        return None

    course = [event for event in events if isinstance(event, Decided | Closed)]
    closed = _final_closing(course)
    verdict = latest(Decided, course)
    gates = verdict.gates if verdict else {}
    approved = {gate: gates[gate] for gate in APPROVABLE if gate in gates and is_approved(gates[gate])}
    checks = every(Checked, events)
    loop = loop_of(events, settings)
    waivers = {(obeyed.rule, obeyed.finding) for obeyed in every(Obeyed, events) if obeyed.command.verb is Verb.WAIVE}
    url = verdict.url if verdict else ""
    if repository_url and not url:
        url = f"{repository_url}/pull/{seen.pull}"
    return PullRecord(
        number=seen.pull,
        title=title,
        url=url,
        author=seen.author,
        opened=seen.opened_at,
        at=closed.at if closed else max(event.at for event in events),
        closed=closed,
        current=None if closed else current_turn(course),
        workflow=verdict.workflow if verdict else None,
        risk=verdict.risk if verdict and verdict.risk else None,
        first_tries=loop.first_tries,
        iterations=loop.iteration + _iterations_before_resumes(events, settings),
        time=time_spent(course),
        approvals={gate: result.automatic for gate, result in approved.items()},
        approvers=tuple(dict.fromkeys(result.approver for result in approved.values() if result.approver)),
        fired=_most_at_once(check.rules for check in checks),
        waived=Counter(rule for rule, _ in waivers if rule),
        failed_tests=any(check.tests is False for check in checks),
        features=verdict.features if verdict else (),
        ticked=checks[-1].done if checks else (),
        trail=trail_of(events),
    )


def _title(events: Sequence[Event]) -> str:
    for event in reversed(events):
        if isinstance(event, Decided | Closed) and event.title:
            return event.title
    return ""


def _final_closing(course: Sequence[Decided | Closed]) -> Closed | None:
    """A verdict after a closing means that the pull request was reopened, unless it had merged."""
    closing = latest(Closed, course)
    if closing and (closing.merge_commit or closing is course[-1]):
        return closing
    return None


def _most_at_once(results: Iterable[Mapping[str, int]]) -> dict[str, int]:
    most: dict[str, int] = {}
    for counts in results:
        for rule, count in counts.items():
            most[rule] = max(count, most.get(rule, 0))
    return most


def _iterations_before_resumes(events: Sequence[Event], settings: Settings) -> int:
    """`/morph resume` starts the loop's count again, but the earlier iterations still happened."""
    iterations = 0
    for index, event in enumerate(events):
        if isinstance(event, Obeyed) and event.command.verb is Verb.RESUME:
            iterations += loop_of(events[:index], settings).iteration
    return iterations
