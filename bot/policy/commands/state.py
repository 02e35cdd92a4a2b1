"""What the commands on record add up to now."""

from collections.abc import Sequence

from bot.model.commands import Verb
from bot.model.events import Acted, Obeyed
from bot.model.gates import APPROVABLE, Gate
from bot.model.people import Person
from bot.policy.approvals.eligibility import Approvers
from bot.policy.approvals.same_content import is_about
from bot.policy.commands.authorize import EDITED, authority
from bot.policy.commands.collect import Instruction, restricts
from bot.policy.event_history import every
from bot.policy.opinions import Standing
from bot.policy.snapshot import Snapshot


def standing_of(approvers: Approvers) -> Standing:
    snapshot, standing = approvers.snapshot, Standing()
    on_page = {instruction.id: instruction for instruction in snapshot.instructions}
    for order in sorted(every(Obeyed, snapshot.events), key=lambda order: order.at):
        standing.was_scored |= order.command.verb is Verb.SCORE
        if _counts(order, on_page.get(order.id), approvers, standing):
            _apply(order, approvers, standing)
    return standing


def _counts(order: Obeyed, instruction: Instruction | None, approvers: Approvers, standing: Standing) -> bool:
    command, person = order.command, order.origin.by
    if command.verb in (Verb.REVOKE, Verb.HOLD, Verb.UNHOLD, Verb.ABORT, Verb.RESUME):
        return True
    if instruction and instruction.dismissed:
        # As on GitHub, dismissing an approval does not bring back the request for changes that it answered.
        if command.verb is Verb.APPROVE:
            _lift_rejection(order, approvers.snapshot, standing)
        return False
    if restricts(command, approvers.snapshot.settings):
        return approvers.may_keep(order)
    if not instruction:
        return False
    # Whether an approval counts is decided per gate; here it need only be able to lift its writer's rejection.
    objection = None if command.verb is Verb.APPROVE else authority(command, person, approvers)
    if instruction.edited or objection:
        standing.void[order.id] = objection.reason if objection else EDITED
    return order.id not in standing.void


def _apply(order: Obeyed, approvers: Approvers, standing: Standing) -> None:
    command, person, snapshot = order.command, order.origin.by, approvers.snapshot
    gates = [command.gate] if command.gate else APPROVABLE
    is_current = is_about(order, Gate.MERGE, snapshot.sightings)
    match command.verb:
        case Verb.APPROVE:
            standing.approvals += [(gate, order) for gate in order.content]
            _lift_rejection(order, snapshot, standing)
        case Verb.REJECT | Verb.REVOKE:
            _withdraw(person, gates, standing)
            standing.rejections |= {(person.id, gate): order for gate in gates if command.verb is Verb.REJECT}
        case Verb.HOLD | Verb.UNHOLD | Verb.ABORT | Verb.RESUME:
            _pause(order, snapshot.pull.author, standing)
        case Verb.WAIVE if order.finding:
            standing.waivers[order.finding] = order
        case Verb.WORKFLOW if approvers.objection(person):
            standing.raised_to = command.workflow
        case Verb.WORKFLOW:
            standing.workflow, standing.raised_to = command.workflow, None
        case _ if is_current:
            _apply_to_content(order, standing)
        case Verb.IMPLEMENT if any(event.subject == order.id for event in every(Acted, snapshot.events)):
            pass
        case Verb.MERGE | Verb.OVERRIDE | Verb.IMPLEMENT:
            standing.void[order.id] = "It was about earlier content. Write it again for this content."


def _lift_rejection(order: Obeyed, snapshot: Snapshot, standing: Standing) -> None:
    """An approval of a head from before the rejection does not answer it."""
    person, rejections = order.origin.by.id, standing.rejections
    seen = next((each for each in reversed(snapshot.sightings) if each.at <= order.at), snapshot.seen)
    for gate in [order.command.gate] if order.command.gate else APPROVABLE:
        if order.content.get(gate) in (seen.content.get(gate), snapshot.seen.content.get(gate)):
            rejections.pop((person, gate), None)
    # One that named no gate is over once all that it was about is approved.
    left = {gate: rejections[person, gate] for gate in APPROVABLE if (person, gate) in rejections}
    for gate, rejection in left.items():
        if not rejection.command.gate and left.keys().isdisjoint(rejection.content):
            del rejections[person, gate]


def _withdraw(person: Person, gates: Sequence[Gate], standing: Standing) -> None:
    standing.approvals = [
        each for each in standing.approvals if each[1].origin.by.id != person.id or each[0] not in gates
    ]


def _pause(order: Obeyed, author: Person, standing: Standing) -> None:
    person = order.origin.by
    match order.command.verb:
        case Verb.HOLD:
            standing.holds[person.id] = order
        case Verb.UNHOLD if person.id == author.id:
            if not standing.holds.pop(person.id, None) and standing.holds:
                standing.void[order.id] = "The author lifts only their own hold."
        case Verb.UNHOLD:
            standing.holds = {}
        case verb:
            standing.abort = order if verb is Verb.ABORT else None


def _apply_to_content(order: Obeyed, standing: Standing) -> None:
    person = order.origin.by
    match order.command.verb:
        case Verb.SCORE:
            standing.scores[person.id] = order
        case Verb.MERGE:
            standing.merge = order
        case Verb.IMPLEMENT:
            standing.implement.append(order)
        case Verb.OVERRIDE:
            standing.override = order
            standing.holds = {by: hold for by, hold in standing.holds.items() if by == person.id}
            standing.rejections = {key: each for key, each in standing.rejections.items() if key[0] == person.id}
