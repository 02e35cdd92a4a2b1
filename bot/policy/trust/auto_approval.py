"""How much morph may do by itself on one pull request."""

from collections.abc import Collection, Sequence

from bot.config.settings import Settings
from bot.model.change import Change
from bot.model.findings import Finding
from bot.model.gates import APPROVABLE, Gate
from bot.model.people import Level, Person
from bot.model.trust import Trust, approves
from bot.policy.approvals.pushers import content_pushers
from bot.policy.loop import Loop
from bot.policy.opinions import Autonomy
from bot.policy.snapshot import Snapshot
from bot.policy.trust.guardrails import UPDATE_BOTS, guardrails, is_routine_update
from bot.policy.trust.levels import trust_of


def people_to_trust(snapshot: Snapshot) -> list[Person]:
    pushers, _ = content_pushers(snapshot.events, Gate.MERGE)
    return list(
        {person.id: person for person in (snapshot.pull.author, *sorted(pushers, key=lambda each: each.id))}.values()
    )


def autonomy_of(snapshot: Snapshot, findings: Sequence[Finding], loop: Loop) -> Autonomy:
    people = people_to_trust(snapshot)
    trusts = [trust_of(person, snapshot.records, snapshot.settings, snapshot.now) for person in people]
    outsiders = {person for person in people if not _writes(person, snapshot)}
    return earned(trusts, snapshot.change, findings, snapshot.settings, outsiders, _obstacle(snapshot, loop))


def earned(
    trusts: Sequence[Trust],
    change: Change,
    findings: Sequence[Finding],
    settings: Settings,
    outsiders: Collection[Person] = (),
    obstacle: str | None = None,
) -> Autonomy:
    """`trusts` are the author's, then those of the other pushers."""
    author = trusts[0]
    by_update_bot = len(trusts) == 1 and author.person.login in UPDATE_BOTS and not author.probation
    if by_update_bot and not obstacle and is_routine_update(change, findings, settings):
        return Autonomy(grounds={Gate.MERGE: "as a routine dependency update"}, merges=True)

    def is_eligible(person: Person) -> bool:
        return person.login.lower() in settings.trust.authors if person.is_bot else person not in outsiders

    if not is_eligible(author.person):
        return Autonomy()
    eligible = (each if is_eligible(each.person) else Trust(each.person, Level.LOW) for each in trusts)
    trust = min(eligible, key=lambda each: each.level.rank)
    gates = [gate for gate in APPROVABLE if approves(trust.level, gate)]
    if not gates:
        return Autonomy(trust)
    barred = dict.fromkeys(gates, obstacle) if obstacle else guardrails(change, findings, settings)
    return Autonomy(
        trust,
        grounds={gate: f"on {trust.level} trust" for gate in gates if gate not in barred},
        withheld={gate: barred[gate] for gate in gates if gate in barred},
        merges=not obstacle and trust.level.rank >= Level.HIGH.rank,
    )


def _writes(person: Person, snapshot: Snapshot) -> bool:
    pushed_here = person.id != snapshot.pull.author.id and not snapshot.pull.is_fork
    return pushed_here or snapshot.directory.access_of(person).writes


def _obstacle(snapshot: Snapshot, loop: Loop) -> str | None:
    if loop.stop:
        return "automation has stopped"
    if not snapshot.pull.into_default:
        return "trust counts only on the default branch"
    if not content_pushers(snapshot.events, Gate.MERGE)[1]:
        return "GitHub has not said who pushed"
    if snapshot.broken_config or any(event.kind == "lost" for event in snapshot.events):
        return "morph's own records are in doubt"
    return None
