"""The oracle's memory: who may do what, and what each pull request and branch has been through."""

from collections import defaultdict
from dataclasses import dataclass

from tests.simulation.oracle.content import GATES
from tests.simulation.oracle.facts import RESTRICTING, Pipeline, Remark, Rules

_RULE_FILES = {".morph/config.yml", ".github/CODEOWNERS"}


@dataclass(frozen=True)
class Branch:
    commits: list
    """Its line of first parents, newest first."""
    files: dict


class Model:
    def __init__(self):
        self.now = 0
        self.roles, self.teams = {}, {}
        self.rules, self.pipeline = Rules(), Pipeline()
        self.has_app = self.has_queue = False
        self.requests, self.branches = {}, {}
        self.ever_wrote = set()
        self.best_levels = {}
        self.earlier_merges = {}
        """By login, how many clean merges a person approved before the history began."""
        self.checks = defaultdict(dict)
        """By SHA and name."""
        self.ever_failed = set()
        """The names of the checks that have not always passed."""
        self.reported = set()
        """The SHA and base branch of each summary status that morph has posted."""
        self.objections = []
        self.reverted_work = []
        """The lines of each change that was reverted on the default branch."""

    def writes(self, login):
        return self.roles.get(login) in ("write", "admin")

    def members(self, names):
        """Returns the writers among these logins and teams. No name at all stands for every writer."""
        logins = {login for name in names or self.roles for login in self.teams.get(name, [name])}
        return set(filter(self.writes, logins))

    def owners_of(self, path):
        return next((names for prefix, names in reversed(self.rules.owners) if path.startswith(prefix)), ())

    def groups(self, request, gate):
        """Returns the lists of names from each of which the gate needs an approval."""
        if self.rules.approvers != ("CODEOWNERS",):
            return {self.rules.approvers}
        return {self.owners_of(path) for path in request.version.paths_of(gate)} or {()}

    def eligible(self, request, gate, group):
        """Returns who in a group may approve. Where nobody in it can, the admins may."""
        involved = {request.author, *(version.pusher for version in request.version.changes[gate])}
        admins = {login for login, role in self.roles.items() if role == "admin"}
        members = self.members(group)
        changed = request.version.changed
        is_repair = changed and changed <= _RULE_FILES
        stand_ins = admins if is_repair or not members else set()
        if self.rules.allow_self is False:
            return (members | stand_ins) - involved or admins - involved
        if self.rules.allow_self is True or members <= involved:
            return members | stand_ins
        return (members | stand_ins) - involved

    def approvers(self, request, gate):
        return {login for group in self.groups(request, gate) for login in self.eligible(request, gate, group)}

    def surely_eligible(self, request, group):
        """Leaves out everyone who has pushed at all, since morph may not have seen what each push changed."""
        members = self.members(group)
        if self.rules.allow_self is True or (self.rules.allow_self == "auto" and members == {request.author}):
            return members
        return members - {request.author, *(version.pusher for version in request.versions)}

    def moved(self, request, version):
        version.follow(request.versions)
        others = [old for old in request.versions if old.sha != version.sha]
        known = {name for old in others if old.witnessed for name in self.checks[old.sha]}
        for sha in {*version.commits, *(old.sha for old in others)} - {version.sha}:
            for name in known & self.checks[sha].keys():
                version.earlier_checks.setdefault(name, set()).add(self.checks[sha][name].result)
        if request.versions and request.version.sha == version.sha:
            version.earlier_checks = request.version.earlier_checks
        request.versions.append(version)

    def heard(self, request, order, by, at, source, **more):
        versions = [version for version in request.versions if version.sha.startswith(order.sha or "")]
        last_sure = max((index for index, version in enumerate(versions) if version.witnessed), default=0)
        about = [version for version in versions[last_sure:] if (version.sha, version.base) in self.reported]
        follows_a_report = any(version.witnessed for version in about)
        remark = Remark(order, by, at, source, about, request.version, self.rules, follows_a_report, **more)
        request.remarks.append(remark)

    def edited(self, request, source, orders, writer, editor, at):
        known = [remark for remark in request.remarks if remark.source == source]
        for remark in known:
            remark.edited = True
            remark.removed |= remark.order not in orders
        for order in orders:
            is_new = order not in [remark.order for remark in known]
            if is_new and order.verb in (*RESTRICTING, "score", "say"):
                is_sure = writer == editor and order.verb != "score"
                self.heard(request, order, writer, at, source, edited=True, surely_entitled=is_sure)

    def deleted(self, request, source):
        for remark in request.remarks:
            remark.removed |= remark.source == source

    def dismissed(self, request, source, by):
        """The author cannot dismiss a rejection."""
        for remark in request.remarks:
            if remark.source == source:
                remark.dismissed = remark.order.verb == "approve" or by != request.author

    def take_stock(self):
        """Runs after every action, since what a command is worth depends on its writer's standing when it is read."""
        self.ever_wrote |= self.members(())
        for request in self.requests.values():
            if request.remarks:
                self._weigh_remarks(request)

    def _weigh_remarks(self, request):
        possible = {login for gate in GATES for login in self.approvers(request, gate)}
        groups = {group for gate in request.version.gates for group in self.groups(request, gate)}
        sure = {login for group in groups for login in self.surely_eligible(request, group)}
        named = {login for group in groups for login in self.members(group)}
        for remark in request.remarks:
            # Someone who pushed to a pull request may still stop it.
            may_stop = named if remark.order.verb in (*RESTRICTING, "unhold", "score") else set()
            remark.possibly_approver |= remark.by in possible | may_stop
            remark.possibly_entitled |= self._is_entitled(request, remark, possible | may_stop)
            remark.surely_entitled &= remark.witnessed or self._is_entitled(request, remark, sure)
            remark.access_kept &= remark.by in sure

    def _is_entitled(self, request, remark, approvers):
        match remark.order.verb:
            case "override":
                return self.roles.get(remark.by) == "admin"
            case "merge" | "say":
                return self.writes(remark.by)
            case "hold" | "unhold":
                return remark.by in approvers or remark.by == request.author
        return remark.by in approvers

    def glimpsed(self):
        for request in self.requests.values():
            for remark in request.remarks:
                remark.glimpsed |= not (remark.edited or remark.removed)

    def witnessed(self, request):
        if request.open and not request.version.witnessed:
            request.version.witnessed_at = self.now
        request.merge_witnessed = request.merged
        for remark in request.remarks:
            is_heard = request.merged if remark.order.verb == "regressed" else request.open
            remark.witnessed |= is_heard and not remark.removed
