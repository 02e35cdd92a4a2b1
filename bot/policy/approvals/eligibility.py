"""Who may approve what."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

from bot.config.settings import CONFIG_PATH
from bot.model.commands import Verb
from bot.model.events import Obeyed
from bot.model.gates import APPROVABLE, Gate
from bot.model.github.people import Access, Person
from bot.policy.approvals.groups import ApproverGroup, asks_owners, group_in_words, is_address, is_team, names_for
from bot.policy.approvals.pushers import content_pushers
from bot.policy.snapshot import Snapshot


@dataclass(frozen=True, slots=True)
class Refusal:
    """Why a command is not obeyed."""

    reason: str
    certain: bool = True
    """False when GitHub would not say. The command is then neither obeyed nor refused, and is looked at again."""


def lacks_access(person: Person, snapshot: Snapshot, admin: bool = False) -> Refusal | None:
    access = snapshot.directory.access_of(person)
    if access is Access.UNKNOWN and person.id:
        reason = f"Cannot tell what access `{person.login}` has. `/morph recheck` asks GitHub again."
        return Refusal(reason, certain=False)
    if admin and access is not Access.ADMIN:
        return Refusal("It takes an admin.")
    if not access.writes:
        return Refusal("It takes write access.")
    return None


@dataclass(frozen=True)
class Approvers:
    snapshot: Snapshot

    @cached_property
    def groups(self) -> dict[Gate, list[ApproverGroup]]:
        """A gate needs an approval from each of its groups. Only CODEOWNERS makes more than one."""
        return {gate: self._groups_for(gate) for gate in APPROVABLE}

    @cached_property
    def contributors(self) -> dict[Gate, set[Person]]:
        """Those whose own work each gate covers: the author, the pushers, and whoever asked Copilot for it."""
        pull = self.snapshot.pull
        originators = {pull.author, pull.requested_by or pull.author}
        return {gate: originators | content_pushers(self.snapshot.events, gate) for gate in APPROVABLE}

    def is_contributor(self, person: Person, gate: Gate) -> bool:
        return any(contributor.id == person.id for contributor in self.contributors[gate])

    def refusal(self, person: Person, gate: Gate | None = None, allow_own_work: bool = False) -> Refusal | None:
        """Returns None if the person approves for some part of this gate or, without one, of any gate that applies."""
        refusals = []
        for candidate in [gate] if gate else self.snapshot.scope.gates_to_approve:
            for group in self.groups[candidate]:
                refusal = self.refusal_in(group, person, candidate, allow_own_work)
                if refusal is None:
                    return None
                refusals.append(refusal)
        # If one refusal is uncertain, the person may be an approver after all.
        return min(refusals, key=lambda refusal: refusal.certain)

    def refusal_in(
        self, group: ApproverGroup, person: Person, gate: Gate, allow_own_work: bool = False
    ) -> Refusal | None:
        if refusal := self._why_outside(group, person, gate):
            return refusal
        if allow_own_work or not self.is_contributor(person, gate):
            return None
        return self._why_not_own_work(group, person, gate)

    def may_keep(self, restriction: Obeyed) -> bool:
        """Returns whether a restriction still counts.

        A restriction ends with its writer's access, not with a push that takes their files out of the change.
        """
        person = restriction.origin.by
        gates = list(self.snapshot.scope.gates_to_approve)
        if restriction.command.verb is Verb.REJECT:
            gates += restriction.content
        refusals = [self.refusal(person, gate, allow_own_work=True) for gate in gates]
        if not person.is_bot and asks_owners(gates, self.snapshot.settings):
            refusals.append(lacks_access(person, self.snapshot))
        return any(refusal is None or not refusal.certain for refusal in refusals)

    def is_member(self, person: Person, group: ApproverGroup) -> bool | None:
        """Returns None if that depends on a team which the token cannot read."""
        login = person.login.lower()
        teams = [self.snapshot.directory.teams.get(name) for name in group if is_team(name)]
        if not group or login in group or any(team and login in team for team in teams):
            return True
        return None if None in teams else False

    def has_approver(self, group: ApproverGroup, besides: Collection[Person] = ()) -> bool | None:
        """Returns whether the group holds another person with write access, or None if morph cannot tell."""
        writers = self.snapshot.directory.writers
        if writers is None:
            excluded = {person.login.lower() for person in besides}
            other_names = {name for name in group if not is_address(name)} - excluded
            return False if group and not other_names else None
        excluded_ids = {person.id for person in besides}
        others = [person for person in writers if person.id not in excluded_ids and not person.is_bot]
        memberships = {self.is_member(person, group) for person in others}
        if True in memberships:
            return True
        return None if None in memberships else False

    def has_nobody_left(self, group: ApproverGroup, gate: Gate) -> bool:
        """Returns whether everyone in the group has lost write access, or is barred from approving their own work."""
        never_own_work = self.snapshot.settings.approvals.allow_self is False
        barred = self.contributors[gate] if never_own_work else set()
        return self.has_approver(group, besides=barred) is False

    def _groups_for(self, gate: Gate) -> list[ApproverGroup]:
        names = names_for(gate, self.snapshot.settings)
        listed_by_hand = names - {"CODEOWNERS"}
        codeowners = self.snapshot.codeowners
        if "CODEOWNERS" not in names or not codeowners:
            return [listed_by_hand]
        if self.snapshot.change.is_unread:
            # A change that is too large to read may touch anyone's files.
            sets_of_owners = codeowners.every_set_of_owners
        else:
            sets_of_owners = {codeowners.owners_of(path) for path in self.snapshot.scope.paths(gate)}
        groups = {listed_by_hand.union(owners) for owners in sets_of_owners}
        return sorted(groups, key=sorted) or [listed_by_hand]

    def _why_outside(self, group: ApproverGroup, person: Person, gate: Gate) -> Refusal | None:
        if person.is_bot:
            if person.login.lower() in group:
                return None
            return Refusal("A bot counts only if `approvals.approvers` names it.")
        if refusal := lacks_access(person, self.snapshot, admin=self.snapshot.broken_config is not None):
            return refusal

        is_member = self.is_member(person, group)
        is_admin = self.snapshot.directory.access_of(person) is Access.ADMIN
        if is_member or (is_admin and self._falls_to_admins(group, gate)):
            return None
        if is_member is None:
            return Refusal(
                f"Cannot tell if `{person.login}` is among {group_in_words(group)}: the token cannot read the team. "
                "Give morph an App token that can read members, or list logins in `approvals.approvers`.",
                certain=False,
            )
        reason = f"It takes {group_in_words(group)}."
        if any(is_address(name) for name in group):
            reason += " morph cannot match an e-mail address: name the login in CODEOWNERS."
        return Refusal(reason)

    def _why_not_own_work(self, group: ApproverGroup, person: Person, gate: Gate) -> Refusal | None:
        allow_self = self.snapshot.settings.approvals.allow_self
        # Every other pull request waits for a repair of the configuration, and there may be only one admin.
        if allow_self is True or self.snapshot.broken_config:
            return None
        is_author = person.id == self.snapshot.pull.author.id
        role = self._role_of(person)
        refusal = Refusal(f"`{person.login}` is {role}, so another approver must do this.")
        if allow_self is False:
            return refusal

        # Where every approver has pushed, it falls to them before it falls to the author.
        has_other = self.has_approver(group, besides=[person] if is_author else self.contributors[gate])
        if has_other is None:
            return Refusal(
                f"`{person.login}` is {role}, and morph cannot tell if another approver exists. "
                "If there is none, set `approvals.allow_self: true`.",
                certain=False,
            )
        return refusal if has_other else None

    def _role_of(self, contributor: Person) -> str:
        pull = self.snapshot.pull
        if contributor.id == pull.author.id:
            return "the author"
        if pull.requested_by and contributor.id == pull.requested_by.id:
            return "the one who asked Copilot for it"
        return "someone who pushed to it"

    def _falls_to_admins(self, group: ApproverGroup, gate: Gate) -> bool:
        """Returns whether admins may approve in the group's place.

        A list of approvers that has gone stale must not lock everyone out, not even from repairing it.
        """
        paths = self.snapshot.change.paths
        only_repairs = bool(paths) and all(path == CONFIG_PATH or path.endswith("CODEOWNERS") for path in paths)
        return only_repairs or self.has_nobody_left(group, gate)
