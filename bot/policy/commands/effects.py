"""What each obeyed command does to the commands in force."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from bot.model.events import Obeyed, Seen
from bot.model.gates import APPROVABLE, Gate
from bot.model.github.people import Person
from bot.policy.approvals.same_content import is_about_latest, same_heads
from bot.policy.commands.in_force import CommandsInForce

_EARLIER_CONTENT = "It was about earlier content. Write it again for this content."


@dataclass(frozen=True)
class Circumstances:
    """What an effect may need to know about the pull request."""

    author: Person
    sightings: Sequence[Seen]
    carried_out: Collection[str]
    """The ids of the commands that morph has already acted on."""
    is_approver: Callable[[Person], bool]

    def is_current(self, obeyed: Obeyed) -> bool:
        return is_about_latest(obeyed, Gate.MERGE, self.sightings)


Effect = Callable[[Obeyed, CommandsInForce, Circumstances], None]


def nothing(obeyed: Obeyed, in_force: CommandsInForce, circumstances: Circumstances) -> None:
    """This is the effect of a command that changes no gate."""


def approve(obeyed: Obeyed, in_force: CommandsInForce, circumstances: Circumstances) -> None:
    in_force.approvals += [(gate, obeyed) for gate in obeyed.content]
    lift_own_rejection(obeyed, in_force, circumstances)


def lift_own_rejection(approval: Obeyed, in_force: CommandsInForce, circumstances: Circumstances) -> None:
    """An approval answers its writer's rejection, unless it names a head from before the rejection."""
    person = approval.origin.by.id
    latest = circumstances.sightings[-1]
    seen_by_then = [seen for seen in circumstances.sightings if seen.at <= approval.at]
    at_the_time = seen_by_then[-1] if seen_by_then else latest
    for gate in _gates_named_by(approval):
        if approval.content.get(gate) in (at_the_time.content.get(gate), latest.content.get(gate)):
            in_force.rejections.pop((person, gate), None)

    # A rejection that named no gate is over once every gate that applied at its time is approved.
    still_rejected = {gate for gate in APPROVABLE if (person, gate) in in_force.rejections}
    for gate in still_rejected:
        rejection = in_force.rejections[person, gate]
        if not rejection.command.gate and still_rejected.isdisjoint(rejection.content):
            del in_force.rejections[person, gate]


def revoke(obeyed: Obeyed, in_force: CommandsInForce, circumstances: Circumstances) -> None:
    gates = _gates_named_by(obeyed)
    in_force.approvals = [
        (gate, approval)
        for gate, approval in in_force.approvals
        if approval.origin.by.id != obeyed.origin.by.id or gate not in gates
    ]


def reject(obeyed: Obeyed, in_force: CommandsInForce, circumstances: Circumstances) -> None:
    revoke(obeyed, in_force, circumstances)
    for gate in _gates_named_by(obeyed):
        in_force.rejections[obeyed.origin.by.id, gate] = obeyed
    if obeyed.head not in same_heads(circumstances.sightings, Gate.MERGE):
        in_force.revised_since.add(obeyed.id)


def hold(obeyed: Obeyed, in_force: CommandsInForce, circumstances: Circumstances) -> None:
    in_force.holds[obeyed.origin.by.id] = obeyed


def unhold(obeyed: Obeyed, in_force: CommandsInForce, circumstances: Circumstances) -> None:
    person = obeyed.origin.by.id
    if person != circumstances.author.id:
        in_force.holds.clear()
    elif person in in_force.holds:
        del in_force.holds[person]
    elif in_force.holds:
        in_force.void[obeyed.id] = "The author lifts only their own hold."


def abort(obeyed: Obeyed, in_force: CommandsInForce, circumstances: Circumstances) -> None:
    in_force.abort = obeyed


def resume(obeyed: Obeyed, in_force: CommandsInForce, circumstances: Circumstances) -> None:
    in_force.abort = None


def score(obeyed: Obeyed, in_force: CommandsInForce, circumstances: Circumstances) -> None:
    if circumstances.is_current(obeyed):
        in_force.scores[obeyed.origin.by.id] = obeyed


def waive(obeyed: Obeyed, in_force: CommandsInForce, circumstances: Circumstances) -> None:
    if obeyed.finding:
        in_force.waivers[obeyed.finding] = obeyed
    elif obeyed.check and obeyed.head == circumstances.sightings[-1].head:
        in_force.waived_checks[obeyed.check.lower()] = obeyed


def set_workflow(obeyed: Obeyed, in_force: CommandsInForce, circumstances: Circumstances) -> None:
    if circumstances.is_approver(obeyed.origin.by):
        in_force.workflow = obeyed.command.workflow
        in_force.raised_to = None
    else:
        in_force.raised_to = obeyed.command.workflow


def ask_to_merge(obeyed: Obeyed, in_force: CommandsInForce, circumstances: Circumstances) -> None:
    if circumstances.is_current(obeyed):
        in_force.merge = obeyed
    else:
        in_force.void[obeyed.id] = _EARLIER_CONTENT


def ask_to_implement(obeyed: Obeyed, in_force: CommandsInForce, circumstances: Circumstances) -> None:
    if circumstances.is_current(obeyed):
        in_force.implement.append(obeyed)
    elif obeyed.id not in circumstances.carried_out:
        in_force.void[obeyed.id] = _EARLIER_CONTENT


def override(obeyed: Obeyed, in_force: CommandsInForce, circumstances: Circumstances) -> None:
    """An override lifts other people's holds and rejections, and leaves the admin's own."""
    if not circumstances.is_current(obeyed):
        in_force.void[obeyed.id] = _EARLIER_CONTENT
        return
    admin = obeyed.origin.by.id
    in_force.override = obeyed
    in_force.holds = {person: held for person, held in in_force.holds.items() if person == admin}
    in_force.rejections = {
        (person, gate): rejection for (person, gate), rejection in in_force.rejections.items() if person == admin
    }


def _gates_named_by(obeyed: Obeyed) -> Sequence[Gate]:
    """A command that names no gate is about all that can be approved."""
    return [obeyed.command.gate] if obeyed.command.gate else APPROVABLE
