"""Trust on a pull request: whose counts, and what about the pull request keeps it from being used."""

from dataclasses import replace

from bot.config.settings import Settings
from bot.model.events import Event, Lost, MergedUnattended
from bot.model.gates import APPROVABLE, Gate
from bot.model.github.people import Level, Person
from bot.model.trust import Trust, gates_approved_at
from bot.policy.approvals.pushers import content_pushers, knows_all_pushers, time_of_push
from bot.policy.event_history import every
from bot.policy.gates.inputs import GateInputs
from bot.policy.loop import Loop
from bot.policy.objections.elsewhere import objection_to_same_work
from bot.policy.objections.remarks import unanswered_remark
from bot.policy.requirements import changed_under_the_author
from bot.policy.snapshot import Snapshot
from bot.policy.trust.auto_approval import autonomy_of, lowest_trust
from bot.policy.trust.autonomy import Autonomy, NeedsPerson
from bot.policy.trust.daily_cap import over_daily_cap
from bot.policy.trust.guardrails import UPDATE_BOTS
from bot.policy.trust.levels import trust_of
from bot.policy.trust.ownership import belongs_to_others


def autonomy_on_pull(snapshot: Snapshot, inputs: GateInputs, loop: Loop) -> Autonomy:
    if _is_outsider(snapshot.pull.author, snapshot):
        return Autonomy()
    trusts = [_trust_in(person, snapshot) for person in people_to_trust(snapshot)]
    if not may_use_trust(snapshot):
        return autonomy_of(inputs, trusts)
    if reason := _why_suspended(snapshot, loop):
        return replace(autonomy_of(inputs, trusts, [NeedsPerson(reason)]), merges=False)

    objections = [objection_to_same_work(snapshot), unanswered_remark(snapshot)]
    if _is_by_update_bot(snapshot):
        # The team has opted in to these updates, whoever owns the manifests.
        return autonomy_of(inputs, trusts, [need for need in objections if need])
    at_push = _trust_at_push(snapshot)
    obstacles = [
        *objections,
        *belongs_to_others(snapshot),
        changed_under_the_author(snapshot),
        _gained_since_push(at_push, lowest_trust(trusts, snapshot.settings)),
        over_daily_cap(inputs, _other_unattended_merges(snapshot), snapshot.now),
    ]
    autonomy = autonomy_of(inputs, trusts, [need for need in obstacles if need])
    return replace(autonomy, merges=autonomy.merges and at_push.level.rank >= Level.HIGH.rank)


def people_to_trust(snapshot: Snapshot) -> list[Person]:
    """Returns the author, then the others whose pushes changed the content."""
    author = snapshot.pull.author
    pushers = {person.id: person for person in content_pushers(snapshot.events, Gate.MERGE)}
    return [author, *(pushers[person_id] for person_id in sorted(pushers) if person_id != author.id)]


def may_use_trust(snapshot: Snapshot) -> bool:
    """Returns whether anything could approve itself. If not, the facts that would stop it need not be looked up."""
    return _is_by_update_bot(snapshot) or _level_under(snapshot.settings, snapshot) is not Level.LOW


def trusts_more_than(earlier: Settings, snapshot: Snapshot) -> bool:
    """Returns whether today's settings let trust do more on this pull request than the earlier ones did."""
    if _turns_auto_on(earlier, snapshot.settings):
        return True
    return _level_under(snapshot.settings, snapshot).rank > _level_under(earlier, snapshot).rank


def _turns_auto_on(earlier: Settings, later: Settings) -> bool:
    return later.merge.auto and not earlier.merge.auto


def _level_under(settings: Settings, snapshot: Snapshot) -> Level:
    """Returns the lowest level among the author and the pushers, as these settings would have it."""
    trusts = [trust_of(person, snapshot.author_events, settings, snapshot.now) for person in people_to_trust(snapshot)]
    return lowest_trust(trusts, settings).level


def _is_by_update_bot(snapshot: Snapshot) -> bool:
    login = snapshot.pull.author.login
    return login in UPDATE_BOTS and login not in snapshot.settings.trust.authors


def _trust_in(person: Person, snapshot: Snapshot) -> Trust:
    if _is_outsider(person, snapshot):
        return Trust(person, Level.LOW)
    return trust_of(person, snapshot.author_events, snapshot.settings, snapshot.now)


def _is_outsider(person: Person, snapshot: Snapshot) -> bool:
    """Returns whether a person is not known to have write access. A push to the repository itself shows it."""
    pushed_here = person.id != snapshot.pull.author.id and not snapshot.pull.is_fork
    return not (person.is_bot or pushed_here or snapshot.directory.access_of(person).writes)


def _why_suspended(snapshot: Snapshot, loop: Loop) -> str | None:
    """Returns why trust neither approves nor merges anything on this pull request."""
    if loop.stop:
        return "automation has stopped"
    if not snapshot.pull.into_default:
        return "trust counts only on the default branch"
    if not knows_all_pushers(snapshot.events):
        return "GitHub has not said who pushed"
    if snapshot.broken_config or every(Lost, snapshot.events):
        return "morph's own records are in doubt"
    if snapshot.settings_at_push and _turns_auto_on(snapshot.settings_at_push, snapshot.settings):
        return "`merge.auto` was off when this commit was pushed"
    return None


def _trust_at_push(snapshot: Snapshot) -> Trust:
    """Returns the trust that there was when the head was pushed. Whoever pushed it counted on no more."""
    pushed_at = time_of_push(snapshot.events)
    settings = snapshot.settings_at_push or snapshot.settings
    by_then: list[Event] = [event for event in snapshot.author_events if event.at < pushed_at]
    trusts = [trust_of(person, by_then, settings, pushed_at) for person in people_to_trust(snapshot)]
    return lowest_trust(trusts, settings)


def _gained_since_push(then: Trust, now: Trust) -> NeedsPerson | None:
    approved_then = set(gates_approved_at(then.level))
    if now.has_shown_designs and not then.has_shown_designs:
        approved_then -= {Gate.DESIGN, Gate.TASKS}
    gained = tuple(gate for gate in APPROVABLE if gate in gates_approved_at(now.level) and gate not in approved_then)
    if not gained:
        return None
    return NeedsPerson("the trust was gained after this commit was pushed", gained)


def _other_unattended_merges(snapshot: Snapshot) -> list[MergedUnattended]:
    pull = snapshot.pull
    merges = every(MergedUnattended, snapshot.author_events)
    return [merge for merge in merges if merge.author.id == pull.author.id and merge.pull != pull.number]
