"""Answers each new command once: it is obeyed or refused, on the record."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from bot.model.commands import Command, Verb
from bot.model.events import Obeyed, Refused, Seen
from bot.model.findings import Finding
from bot.model.gates import APPROVABLE
from bot.model.specs.workflows import Workflow
from bot.model.wording import listed
from bot.policy.approvals.eligibility import Approvers, Refusal
from bot.policy.commands import target_commit
from bot.policy.commands.authorize import why_not_entitled
from bot.policy.commands.collect import WrittenCommand
from bot.policy.commands.table import definition_of, restricts
from bot.policy.event_history import every
from bot.policy.gates.workflow_detection import ceremony
from bot.policy.snapshot import Snapshot

EDITED = "The comment was edited, and an edited comment grants nothing. Write a new one."


@dataclass(frozen=True, slots=True)
class Postponed:
    """A command that depends on something that GitHub would not say. The next run looks at it again."""

    written: WrittenCommand
    reason: str


@dataclass(frozen=True, slots=True)
class CommandSubjects:
    """The things that a command can name or change."""

    findings: Sequence[Finding]
    checks: Sequence[str]
    detected_workflow: Workflow


def answer_new_commands(
    approvers: Approvers, subjects: CommandSubjects
) -> tuple[list[Obeyed | Refused], list[Postponed]]:
    snapshot = approvers.snapshot
    answers: list[Obeyed | Refused] = []
    postponed = []
    for written in snapshot.unanswered:
        earlier = every(Obeyed, [*snapshot.events, *answers])
        answer = _answer(written, earlier, approvers, subjects)
        if isinstance(answer, Obeyed):
            answers.append(answer)
        elif answer.certain:
            answers.append(_refused(written, answer, snapshot))
        else:
            postponed.append(Postponed(written, answer.reason))
    return answers, postponed


def _refused(written: WrittenCommand, refusal: Refusal, snapshot: Snapshot) -> Refused:
    return Refused(
        id=written.id,
        at=written.at,
        pull=snapshot.pull.number,
        origin=written.origin,
        text=written.text[:200],
        reason=refusal.reason,
    )


def _answer(
    written: WrittenCommand, earlier: Sequence[Obeyed], approvers: Approvers, subjects: CommandSubjects
) -> Obeyed | Refusal:
    snapshot = approvers.snapshot
    command = written.command
    assert isinstance(command, Command)
    person = written.origin.by
    if reason := _why_out_of_place(written, command, snapshot):
        return Refusal(reason)
    refusal = why_not_entitled(command, person, approvers)
    if refusal and not _takes_back_rejection(written, earlier, approvers):
        return refusal

    obeyed = Obeyed(id=written.id, at=written.at, pull=snapshot.pull.number, origin=written.origin, command=command)
    if command.verb is Verb.APPROVE:
        return _bind_approval(obeyed, written, snapshot)
    if definition_of(command.verb).about_content:
        return _bind_to_content(obeyed, written, snapshot)
    if command.verb is Verb.REJECT:
        content = {gate: key for gate, key in snapshot.seen.content.items() if snapshot.scope.applies(gate)}
        return replace(obeyed, head=snapshot.pull.head, content=content)
    if command.verb is Verb.WAIVE:
        return _bind_waiver(obeyed, written, snapshot, subjects)
    lowers_workflow = command.workflow and ceremony(command.workflow) < ceremony(subjects.detected_workflow)
    if lowers_workflow and approvers.refusal(person):
        return Refusal("The author can raise the workflow; only an approver can lower it.")
    return obeyed


def _takes_back_rejection(written: WrittenCommand, earlier: Sequence[Obeyed], approvers: Approvers) -> bool:
    """Returns whether an approval answers its writer's own rejection.

    Whoever could reject can take that back by approving, even if the approval itself will not count.
    """
    if written.verb is not Verb.APPROVE:
        return False
    own = [obeyed for obeyed in earlier if obeyed.origin.by.id == written.origin.by.id]
    return any(obeyed.command.verb is Verb.REJECT and approvers.may_keep(obeyed) for obeyed in own)


def _why_out_of_place(written: WrittenCommand, command: Command, snapshot: Snapshot) -> str | None:
    comment = written.comment
    # An approving review counts as edited here, because its summary may have narrowed it before the edit.
    edited_later = comment.edited_at is not None and comment.edited_at > comment.created_at
    if (written.edited or edited_later) and not restricts(command, snapshot.settings):
        return EDITED
    if command.verb is Verb.REGRESSED:
        return None if snapshot.pull.merge_commit else "It is for a pull request that has been merged."
    closed_at = snapshot.pull.closed_at
    if closed_at and written.at > closed_at:
        return "The pull request was closed."
    return None


def _bind_to_content(obeyed: Obeyed, written: WrittenCommand, snapshot: Snapshot) -> Obeyed | Refusal:
    target = target_commit.head_of(written, snapshot)
    if isinstance(target, Seen):
        return replace(obeyed, head=target.head, content=target.content)
    # It is safer to apply a low score to the wrong head than to drop it.
    if restricts(obeyed.command, snapshot.settings):
        return replace(obeyed, head=snapshot.seen.head, content=snapshot.seen.content)
    return Refusal(f"{target.reason} Write it again.")


def _bind_approval(obeyed: Obeyed, written: WrittenCommand, snapshot: Snapshot) -> Obeyed | Refusal:
    """An approval counts for the gates whose content its writer surely saw, and says which it left out."""
    named_gate = obeyed.command.gate
    advice = f"To approve the current head, comment `{target_commit.pinned_approval(snapshot, named_gate)}`"
    target = target_commit.head_of(written, snapshot)
    if isinstance(target, Refusal):
        return Refusal(f"{target.reason} {advice}")

    meant = {gate: key for gate, key in target.content.items() if named_gate in (None, gate)}
    if not meant:
        return replace(obeyed, head=target.head, note=f"The {named_gate} gate had nothing to approve.")
    doubts = target_commit.doubts(written, target, snapshot)
    content = {gate: key for gate, key in meant.items() if gate not in doubts}
    left_out = [gate for gate in APPROVABLE if gate in meant and gate in doubts and snapshot.scope.applies(gate)]
    if not left_out:
        return replace(obeyed, head=target.head, content=content)
    explanation = f"{doubts[left_out[0]]} {advice}"
    if not content:
        return Refusal(explanation)
    return replace(obeyed, head=target.head, content=content, note=f"Not for {listed(left_out)}. {explanation}")


def _bind_waiver(
    obeyed: Obeyed, written: WrittenCommand, snapshot: Snapshot, subjects: CommandSubjects
) -> Obeyed | Refusal:
    name = obeyed.command.finding or ""
    # An id names its content. After a push, a rule's name could come to mean a finding that nobody saw.
    may_name_rule = target_commit.is_surely_current(written, snapshot)
    findings = {
        finding.digest: finding
        for finding in subjects.findings
        if name == finding.id or (may_name_rule and name == finding.rule)
    }
    if len(findings) > 1:
        return Refusal(f"More than one finding fits `{name[:80]}`. Use an id from the list of findings.")
    if findings:
        digest, finding = findings.popitem()
        return replace(obeyed, finding=digest, rule=finding.rule)

    check = _check_named(f"{name} {obeyed.command.reason}", subjects.checks)
    if not check:
        return Refusal(f"No finding or check here is named `{name[:80]}`. Use a finding's id, or a check's name.")
    if not target_commit.follows_latest_head(written, snapshot):
        return Refusal("morph had not yet reported on this head when this was written. Write it again.")
    return replace(obeyed, head=snapshot.pull.head, check=check)


def _check_named(text: str, checks: Sequence[str]) -> str | None:
    """Returns the longest name of a check that the text starts with. Names such as `test (3.12)` have spaces."""
    words = _words_of(text)
    fitting = [check for check in checks if words[: len(_words_of(check))] == _words_of(check)]
    return max(fitting, key=len, default=None)


def _words_of(text: str) -> list[str]:
    return [word.strip("`.,:;!") for word in re.split(r"\s+", text.lower().strip())]
