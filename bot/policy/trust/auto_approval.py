"""Which gates approve themselves. Pull requests, the backtest and `morph run` all ask here."""

from collections.abc import Sequence
from dataclasses import replace

from bot.config.settings import Settings
from bot.model.gates import Gate
from bot.model.github.people import Level, Person
from bot.model.trust import Trust, gates_approved_at
from bot.policy.gates.inputs import GateInputs
from bot.policy.trust.autonomy import Autonomy, NeedsPerson
from bot.policy.trust.evidence import lacking_evidence
from bot.policy.trust.guardrails import UPDATE_BOTS, guardrails, is_routine_update
from bot.policy.trust.team_rules import against_team_rules


def with_trust(inputs: GateInputs, trust: Trust) -> GateInputs:
    """Returns the inputs as they are when this person alone made the change, and nobody has objected to it."""
    return replace(inputs, autonomy=autonomy_of(inputs, [trust]))


def autonomy_of(inputs: GateInputs, trusts: Sequence[Trust], obstacles: Sequence[NeedsPerson] = ()) -> Autonomy:
    """Returns which gates approve themselves, and why the others do not.

    `trusts` are the author's, then the other pushers'. `obstacles` are what only a pull request can show.
    """
    author = trusts[0]
    by_update_bot = len(trusts) == 1 and author.person.login in UPDATE_BOTS and not author.probation
    if by_update_bot and is_routine_update(inputs.change, inputs.findings, inputs.settings):
        needs = [*obstacles, *against_team_rules(inputs)]
        if needs:
            return Autonomy(withheld=tuple(needs))
        return Autonomy(grounds={Gate.MERGE: "as a routine dependency update"}, merges=True)
    if not may_be_trusted(author.person, inputs.settings):
        return Autonomy()

    trust = lowest_trust(trusts, inputs.settings)
    gates = [gate for gate in gates_approved_at(trust.level) if inputs.scope.applies(gate)]
    needs = [*obstacles, *_needs_of_change(inputs, trusts)] if gates else []
    withheld = [need for need in needs if any(gate in need.gates for gate in gates)]
    kept_with_people = {gate for need in withheld for gate in need.gates}
    return Autonomy(
        trust,
        grounds={gate: f"on {trust.level} trust" for gate in gates if gate not in kept_with_people},
        withheld=tuple(withheld),
        merges=trust.level.rank >= Level.HIGH.rank,
    )


def _needs_of_change(inputs: GateInputs, trusts: Sequence[Trust]) -> list[NeedsPerson]:
    return [
        *against_team_rules(inputs),
        *guardrails(inputs.change, inputs.findings, inputs.settings),
        *lacking_evidence(inputs, trusts),
    ]


def may_be_trusted(person: Person, settings: Settings) -> bool:
    """Returns whether the person can have any trust.

    A bot earns no trust. It has only the level that `trust.authors` gives it.
    """
    return not person.is_bot or person.login.lower() in settings.trust.authors


def lowest_trust(trusts: Sequence[Trust], settings: Settings) -> Trust:
    usable = [trust if may_be_trusted(trust.person, settings) else Trust(trust.person, Level.LOW) for trust in trusts]
    return min(usable, key=lambda trust: trust.level.rank)
