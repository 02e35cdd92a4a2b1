"""Who approved which content, when, and why it stopped counting."""

from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from enum import StrEnum

from bot.model.commands import Verb
from bot.model.events import Closed, Decided, Event, Obeyed, Seen
from bot.model.gates import APPROVABLE, Gate, GateResult, State

_LAPSE = "Approval by"
_GONE = GateResult(State.SKIPPED, "The gate no longer applies")

_VerdictWithContent = tuple[Decided, Mapping[Gate, str]]
_Passed = Mapping[tuple[Gate, str | None], bool]
"""For each gate and each content that it has covered, whether a verdict approved it."""


class AuditAction(StrEnum):
    APPROVED = "approved"
    LAPSED = "lapsed"
    """The content changed."""
    WITHDRAWN = "withdrawn"
    """It stopped counting for another reason, such as a deleted comment or lost trust."""
    REJECTED = "rejected"
    REVOKED = "revoked"
    WAIVED = "waived"
    OVERRIDDEN = "overridden"
    ABORTED = "aborted"
    RESUMED = "resumed"
    MERGED = "merged"
    CLOSED = "closed"


_ENDINGS = (AuditAction.MERGED, AuditAction.CLOSED)
_ACTIONS = {
    Verb.APPROVE: AuditAction.APPROVED,
    Verb.REJECT: AuditAction.REJECTED,
    Verb.REVOKE: AuditAction.REVOKED,
    Verb.WAIVE: AuditAction.WAIVED,
    Verb.OVERRIDE: AuditAction.OVERRIDDEN,
    Verb.ABORT: AuditAction.ABORTED,
    Verb.RESUME: AuditAction.RESUMED,
}


@dataclass(frozen=True, slots=True)
class AuditEntry:
    at: datetime
    pull: int
    action: AuditAction
    gate: Gate | None = None
    by: str | None = None
    """For a lapse, whose approval it was."""
    automatic: bool = False
    head: str | None = None
    content: str | None = None
    """The digest of what the gate covered."""
    reason: str = ""


def trail_of(events: Sequence[Event]) -> tuple[AuditEntry, ...]:
    """Returns a pull request's audit trail. Commands say who approved and when, and verdicts say what came of it."""
    verdicts = _verdicts_with_content(events)
    passed = _passed(verdicts)
    entries: list[AuditEntry] = []
    for event in events:
        if isinstance(event, Closed):
            entries.append(_closing(event))
        elif isinstance(event, Obeyed) and event.command.verb in _ACTIONS:
            entries += _from_command(event, passed)

    given = {(entry.gate, entry.content, entry.by) for entry in entries if entry.action is AuditAction.APPROVED}
    ever_approved = {gate for (gate, _), was_approved in passed.items() if was_approved}
    for gate in APPROVABLE:
        if gate in ever_approved:
            entries += _from_verdicts(gate, verdicts, given)
    return tuple(sorted(entries, key=lambda entry: (entry.at, entry.action in _ENDINGS)))


def is_approved(result: GateResult) -> bool:
    """Whether a person or trust has approved the gate. It may still be waiting for other gates."""
    return result.automatic or result.approver is not None


def _verdicts_with_content(events: Sequence[Event]) -> list[_VerdictWithContent]:
    verdicts = []
    content: Mapping[Gate, str] = {}
    for event in events:
        if isinstance(event, Seen):
            content = event.content
        elif isinstance(event, Decided):
            verdicts.append((event, content))
    return verdicts


def _passed(verdicts: Sequence[_VerdictWithContent]) -> _Passed:
    passed: dict[tuple[Gate, str | None], bool] = {}
    for verdict, content in verdicts:
        for gate, result in verdict.gates.items():
            if gate in APPROVABLE:
                key = (gate, content.get(gate))
                passed[key] = passed.get(key) or is_approved(result)
    return passed


def _closing(event: Closed) -> AuditEntry:
    action = AuditAction.MERGED if event.merge_commit else AuditAction.CLOSED
    return AuditEntry(event.at, event.pull, action, by="morph" if event.by_morph else None, head=event.merge_commit)


def _from_command(event: Obeyed, passed: _Passed) -> Iterator[AuditEntry]:
    action = _ACTIONS[event.command.verb]
    reason = ": ".join(filter(None, (event.rule, event.command.reason)))
    entry = AuditEntry(event.at, event.pull, action, event.command.gate, event.origin.by.login, head=event.head)
    if action is not AuditAction.APPROVED:
        yield replace(entry, content=event.content.get(entry.gate) if entry.gate else None, reason=reason)
        return
    if not reason:
        reason = "An approving review" if event.origin.kind == "review" else "A `/morph approve` comment"
    for gate, content in event.content.items():
        if (gate, content) in passed:
            shortfall = "" if passed[gate, content] else ", which was not enough to pass the gate"
            yield replace(entry, gate=gate, content=content, reason=reason + shortfall)


def _from_verdicts(
    gate: Gate, verdicts: Sequence[_VerdictWithContent], given: Container[object]
) -> Iterator[AuditEntry]:
    """Yields the approvals that no command stands for, such as those of trust, and the end of every approval."""
    approval: AuditEntry | None = None
    lapsed_contents = set()
    for verdict, contents in verdicts:
        result = verdict.gates.get(gate, _GONE)
        content = contents.get(gate)
        if approval and approval.content != content:
            reason = result.reason if result.reason.startswith(_LAPSE) else "The content changed"
            yield replace(approval, at=verdict.at, action=AuditAction.LAPSED, head=verdict.head, reason=reason)
            lapsed_contents.add(approval.content)
            approval = None
        elif approval and not is_approved(result):
            reason = result.reason
            yield replace(approval, at=verdict.at, action=AuditAction.WITHDRAWN, head=verdict.head, reason=reason)
            approval = None

        if is_approved(result) and not (approval and approval.by == result.approver):
            approval = AuditEntry(
                at=verdict.at,
                pull=verdict.pull,
                action=AuditAction.APPROVED,
                gate=gate,
                by=result.approver,
                automatic=result.automatic,
                head=verdict.head,
                content=content,
            )
            if (gate, content, result.approver) not in given:
                yield replace(approval, reason=result.reason)
            elif content in lapsed_contents:
                yield replace(approval, reason="The approved content is back")
