"""Each new instruction is heard once: obeyed or refused, on the record."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from bot.model.commands import Command, Verb
from bot.model.events import Obeyed, Refused, Seen
from bot.model.findings import Finding
from bot.model.gates import APPROVABLE
from bot.model.people import Person
from bot.model.wording import listed
from bot.model.workflows import Workflow
from bot.policy.approvals.eligibility import Approvers, Objection, lacks_access
from bot.policy.commands.collect import Instruction, restricts
from bot.policy.commands.target_commit import ABOUT_CONTENT, doubts, head_of, is_surely_current, pinned
from bot.policy.event_history import every
from bot.policy.gates.workflow_detection import ceremony

EDITED = "The comment was edited, and an edited comment grants nothing. Write a new one."


@dataclass(frozen=True, slots=True)
class Undecided:
    """An instruction that turns on something GitHub would not say."""

    instruction: Instruction
    reason: str


def authority(command: Command, person: Person, approvers: Approvers) -> Objection | None:
    """Why this person cannot give this command now."""
    snapshot = approvers.snapshot
    is_author = person.id == snapshot.pull.author.id
    match command.verb:
        case Verb.HOLD | Verb.UNHOLD | Verb.WORKFLOW if is_author:
            return None
        case Verb.MERGE | Verb.IMPLEMENT if not person.is_bot:
            return lacks_access(person, snapshot)
        case Verb.OVERRIDE:
            return Objection("It takes an admin.") if person.is_bot else lacks_access(person, snapshot, admin=True)
    if not restricts(command, snapshot.settings):
        return approvers.objection(person, command.gate, own_work=command.verb is Verb.UNHOLD)
    objection = approvers.objection(person, own_work=not is_author or command.verb in (Verb.REVOKE, Verb.REGRESSED))
    # A writer who may well be an approver is safer heeded than ignored.
    return None if objection and not objection.certain and snapshot.directory.access_of(person).writes else objection


@dataclass(frozen=True)
class Hearing:
    approvers: Approvers
    findings: Sequence[Finding]
    detected: Workflow

    def answers(self) -> Iterator[Obeyed | Refused | Undecided]:
        snapshot = self.approvers.snapshot
        rejections = [each for each in every(Obeyed, snapshot.events) if each.command.verb is Verb.REJECT]
        for instruction in snapshot.unheard:
            assert isinstance(instruction.command, Command)
            answer = self._answer(instruction, instruction.command, rejections)
            if isinstance(answer, Obeyed):
                rejections += [answer] if answer.command.verb is Verb.REJECT else []
                yield answer
            elif answer.certain:
                yield Refused(
                    id=instruction.id,
                    at=instruction.at,
                    pull=snapshot.pull.number,
                    origin=instruction.origin,
                    text=instruction.text[:200],
                    reason=answer.reason,
                )
            else:
                yield Undecided(instruction, answer.reason)

    def _answer(self, instruction: Instruction, command: Command, rejections: Sequence[Obeyed]) -> Obeyed | Objection:
        snapshot, person = self.approvers.snapshot, instruction.origin.by
        if reason := self._out_of_place(instruction, command):
            return Objection(reason)
        objection = authority(command, person, self.approvers)
        # Whoever could reject can take that back by approving, even if the approval itself will not count.
        own = (each for each in rejections if each.origin.by.id == person.id)
        if objection and not (command.verb is Verb.APPROVE and any(map(self.approvers.may_keep, own))):
            return objection
        order = Obeyed(
            id=instruction.id, at=instruction.at, pull=snapshot.pull.number, origin=instruction.origin, command=command
        )
        if command.verb in ABOUT_CONTENT:
            return self._bound(order, instruction)
        if command.verb is Verb.REJECT:
            at_issue = {gate: key for gate, key in snapshot.seen.content.items() if snapshot.coverage.applies(gate)}
            return replace(order, head=snapshot.pull.head, content=at_issue)
        if command.finding:
            return self._waiver(order, command.finding, by_rule=is_surely_current(instruction, snapshot))
        if (
            command.workflow
            and self.approvers.objection(person)
            and ceremony(command.workflow) < ceremony(self.detected)
        ):
            return Objection("The author can raise the workflow; only an approver can lower it.")
        return order

    def _out_of_place(self, instruction: Instruction, command: Command) -> str | None:
        snapshot = self.approvers.snapshot
        closed_at = snapshot.pull.closed_at
        # An approving review's summary may have narrowed it before the edit.
        comment = instruction.comment
        edited = instruction.edited or (comment.edited_at or comment.created_at) > comment.created_at
        if edited and not restricts(command, snapshot.settings):
            return EDITED
        if command.verb is Verb.REGRESSED:
            return None if snapshot.pull.merge_commit else "It is for a pull request that has been merged."
        return "The pull request was closed." if closed_at and instruction.at > closed_at else None

    def _bound(self, order: Obeyed, instruction: Instruction) -> Obeyed | Objection:
        snapshot, command = self.approvers.snapshot, order.command
        seen = head_of(instruction, snapshot)
        if isinstance(seen, str) and restricts(command, snapshot.settings):
            seen = snapshot.seen
        if command.verb is not Verb.APPROVE:
            # A low score is safer applied to the wrong head than dropped.
            if isinstance(seen, str) and restricts(command, snapshot.settings):
                seen = snapshot.seen
            if isinstance(seen, Seen):
                return replace(order, head=seen.head, content=seen.content)
            return Objection(f"{seen} Write it again.")
        advice = f"To approve the current head, comment `{pinned(snapshot, command.gate)}`"
        if isinstance(seen, str):
            return Objection(f"{seen} {advice}")
        meant = {gate: key for gate, key in seen.content.items() if command.gate in (None, gate)}
        doubted = doubts(instruction, seen, snapshot)
        content = {gate: key for gate, key in meant.items() if gate not in doubted}
        left_out = [
            gate for gate in APPROVABLE if gate in meant and gate in doubted and snapshot.coverage.applies(gate)
        ]
        if left_out and not content:
            return Objection(f"{doubted[left_out[0]]} {advice}")
        note = f"Not for {listed(left_out)}. {doubted[left_out[0]]} {advice}" if left_out else ""
        if not meant:
            note = f"The {command.gate} gate had nothing to approve."
        return replace(order, head=seen.head, content=content, note=note)

    def _waiver(self, order: Obeyed, name: str, by_rule: bool) -> Obeyed | Objection:
        """An id names its content. A rule's name could, after a push, come to mean a finding that nobody saw."""
        matches = {each.digest: each for each in self.findings if name == each.id or (by_rule and name == each.rule)}
        if len(matches) != 1:
            problem = "More than one finding fits" if matches else "No finding here is named"
            return Objection(f"{problem} `{name[:80]}`. Use an id from the list of findings.")
        ((digest, finding),) = matches.items()
        return replace(order, finding=digest, rule=finding.rule)
