"""Who may approve what."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property

from bot.config.settings import CONFIG_PATH, GateApprovers, Settings
from bot.model.commands import Verb
from bot.model.events import Obeyed
from bot.model.gates import APPROVABLE, Gate
from bot.model.people import Access, Person
from bot.policy.approvals.pushers import content_pushers
from bot.policy.event_history import every
from bot.policy.opinions import Group, named
from bot.policy.snapshot import Snapshot


@dataclass(frozen=True, slots=True)
class Objection:
    reason: str
    certain: bool = True
    """False when GitHub would not say: the command is neither obeyed nor refused, and is looked at again."""


def lacks_access(person: Person, snapshot: Snapshot, admin: bool = False) -> Objection | None:
    access = snapshot.directory.access_of(person)
    if access is Access.UNKNOWN and person.id:
        return Objection(
            f"Cannot tell what access `{person.login}` has. `/morph recheck` asks GitHub again.", certain=False
        )
    if access is Access.ADMIN or (access.writes and not admin):
        return None
    return Objection(f"It takes {'an admin' if admin else 'write access'}.")


def names_for(gate: Gate, settings: Settings) -> frozenset[str]:
    approvers = settings.approvals.approvers
    return frozenset(getattr(approvers, gate) if isinstance(approvers, GateApprovers) else approvers)


def asks_owners(gates: Iterable[Gate], settings: Settings) -> bool:
    return any("CODEOWNERS" in names_for(gate, settings) for gate in gates)


def askable(people: Iterable[Person]) -> set[Person]:
    """The permission endpoint knows neither bots nor deleted accounts."""
    return {person for person in people if person.id and not person.is_bot}


@dataclass(frozen=True)
class Approvers:
    snapshot: Snapshot

    @cached_property
    def groups(self) -> dict[Gate, list[Group]]:
        """A gate needs an approval from each of its groups. Only CODEOWNERS makes more than one."""
        return {gate: self._groups_for(gate) for gate in APPROVABLE}

    @cached_property
    def insiders(self) -> dict[Gate, dict[int, Person]]:
        """The author, and those whose pushes changed what each gate covers, by id."""
        author, events = self.snapshot.pull.author, self.snapshot.events
        return {gate: {each.id: each for each in (author, *content_pushers(events, gate)[0])} for gate in APPROVABLE}

    @cached_property
    def speakers(self) -> set[Person]:
        """Everyone whose command may still count."""
        obeyed = {event.origin.by for event in every(Obeyed, self.snapshot.events)}
        return obeyed | {instruction.origin.by for instruction in self.snapshot.unheard}

    def people_to_ask(self) -> set[Person]:
        snapshot = self.snapshot
        # A push to the repository itself shows write access; a push to a fork shows nothing.
        pushers = content_pushers(snapshot.events, Gate.MERGE)[0] if snapshot.pull.is_fork else frozenset()
        return askable([snapshot.pull.author, *pushers, *self.speakers])

    def teams_to_read(self) -> set[str]:
        groups = [group for each in self.groups.values() for group in each] if self.speakers else []
        return {name for group in groups for name in group if "/" in name}

    def needs_writers(self) -> bool:
        """Whether some command turns on there being no other approver. Asked once access is known."""
        access = self.snapshot.directory.access_of
        may_be_alone = self.snapshot.settings.approvals.allow_self == "auto"
        return any(
            (may_be_alone and access(person).writes and person.id in self.insiders[gate])
            or (access(person) is Access.ADMIN and self._is_member(person, group) is False)
            for person in self.speakers
            for gate, groups in self.groups.items()
            for group in groups
        )

    def objection(self, person: Person, gate: Gate | None = None, own_work: bool = False) -> Objection | None:
        """None if they approve for some part of this gate, or of any gate that applies. `own_work` lifts that bar."""
        gates = [gate] if gate else self._gates_that_apply
        found = [self.objection_in(group, person, each, own_work) for each in gates for group in self.groups[each]]
        return None if None in found else min(filter(None, found), key=lambda objection: objection.certain)

    def objection_in(self, group: Group, person: Person, gate: Gate, own_work: bool = False) -> Objection | None:
        if objection := self._is_outside(group, person, gate):
            return objection
        allow_self = self.snapshot.settings.approvals.allow_self
        # Every other pull request waits for a repair of the configuration, and there may be only one admin.
        if own_work or allow_self is True or self.snapshot.broken_config or person.id not in self.insiders[gate]:
            return None
        is_author = person.id == self.snapshot.pull.author.id
        role = "the author" if is_author else "someone who pushed to it"
        # Where every approver has pushed, it falls to them before it falls to the author.
        besides = [person] if is_author else self.insiders[gate].values()
        others = self._has_approver(group, besides) if allow_self == "auto" else True
        if others is None:
            advice = "If there is none, set `approvals.allow_self: true`."
            return Objection(
                f"`{person.login}` is {role}, and morph cannot tell if another approver exists. {advice}", False
            )
        return Objection(f"`{person.login}` is {role}, so another approver must do this.") if others else None

    def may_keep(self, restriction: Obeyed) -> bool:
        """A restriction ends with its writer's access, not with a push that takes their files out of the change."""
        person, settings = restriction.origin.by, self.snapshot.settings
        gates = [*self._gates_that_apply, *(restriction.content if restriction.command.verb is Verb.REJECT else ())]
        found = [self.objection(person, gate, own_work=True) for gate in gates]
        if not person.is_bot and asks_owners(gates, settings):
            found.append(lacks_access(person, self.snapshot))
        return not all(objection and objection.certain for objection in found)

    @cached_property
    def _gates_that_apply(self) -> list[Gate]:
        return [gate for gate in APPROVABLE if self.snapshot.coverage.applies(gate)]

    def _groups_for(self, gate: Gate) -> list[Group]:
        names, owners = names_for(gate, self.snapshot.settings), self.snapshot.codeowners
        others = names - {"CODEOWNERS"}
        if names == others or not owners:
            return [others]
        # A change that is too large to read may touch anyone's files.
        is_unread, paths = self.snapshot.change.is_unread, self.snapshot.coverage.paths(gate)
        concerned = owners.every_set_of_owners if is_unread else map(owners.owners_of, paths)
        return sorted(set(map(others.union, concerned)), key=sorted) or [others]

    def _is_outside(self, group: Group, person: Person, gate: Gate) -> Objection | None:
        if person.is_bot:
            return (
                None
                if person.login.lower() in group
                else Objection("A bot counts only if `approvals.approvers` names it.")
            )
        if objection := lacks_access(person, self.snapshot, admin=self.snapshot.broken_config is not None):
            return objection
        member = self._is_member(person, group)
        if member or (self.snapshot.directory.access_of(person) is Access.ADMIN and self._falls_to_admins(group, gate)):
            return None
        if member is None:
            advice = "Give morph an App token that can read members, or list logins in `approvals.approvers`."
            return Objection(
                f"Cannot tell if `{person.login}` is among {named(group)}: the token cannot read the team. {advice}",
                False,
            )
        has_address = any("@" in name for name in group)
        advice = " morph cannot match an e-mail address: name the login in CODEOWNERS." if has_address else ""
        return Objection(f"It takes {named(group)}.{advice}")

    def _falls_to_admins(self, group: Group, gate: Gate) -> bool:
        """A list of approvers that has gone stale must not lock everyone out, its own repair included."""
        paths = self.snapshot.change.paths
        repairs = bool(paths) and all(path == CONFIG_PATH or path.endswith("CODEOWNERS") for path in paths)
        barred = self.insiders[gate].values() if self.snapshot.settings.approvals.allow_self is False else ()
        return repairs or self._has_approver(group, besides=barred) is False

    def _is_member(self, person: Person, group: Group) -> bool | None:
        login = person.login.lower()
        teams = [self.snapshot.directory.teams.get(name) for name in group if "/" in name]
        if not group or login in group or any(team and login in team for team in teams):
            return True
        return None if None in teams else False

    def _has_approver(self, group: Group, besides: Collection[Person]) -> bool | None:
        writers = self.snapshot.directory.writers
        if writers is None:
            others = {name for name in group if "@" not in name} - {person.login.lower() for person in besides}
            return False if group and not others else None
        ids = {person.id for person in besides}
        found = {self._is_member(person, group) for person in writers if person.id not in ids and not person.is_bot}
        return True if True in found else None if None in found else False
