"""Asks GitHub about people: each question once, and many at a time."""

from collections.abc import Iterable
from concurrent.futures import Future
from dataclasses import replace

from bot.model.people import Access, Person
from bot.policy.approvals.eligibility import Approvers, askable
from bot.policy.snapshot import Directory, Snapshot
from bot.reconcile.workspace import Workspace

_WORTH_A_LISTING = 3


class People:
    def __init__(self, workspace: Workspace) -> None:
        self._host, self._threads = workspace.host, workspace.threads
        self._asked: dict[int, Future[Access]] = {}
        self._listed: dict[int, Access] | None = None
        self._known = Directory()

    def ask(self, people: Iterable[Person]) -> None:
        """Starts the requests. A listing answers for many writers at once, but says nothing of those it leaves out."""
        new = [person for person in askable(people) if person.id not in self._asked]
        if self._listed is None and len(self._asked) + len(new) >= _WORTH_A_LISTING:
            self._listed = self._host.some_writers()
        for person in new:
            self._asked[person.id] = self._threads.submit(self._access, person)

    def access(self, person: Person) -> Access:
        self.ask([person])
        return self._asked[person.id].result() if person.id in self._asked else Access.UNKNOWN

    def directory(self, snapshot: Snapshot) -> Directory:
        approvers, known = Approvers(snapshot), self._known
        self.ask(people := approvers.people_to_ask())
        teams = {name: self._host.team(name) for name in approvers.teams_to_read() - known.teams.keys()}
        known = Directory(
            {person.id: self.access(person) for person in people}, {**known.teams, **teams}, known.writers
        )
        if known.writers is None and Approvers(replace(snapshot, directory=known)).needs_writers():
            known = replace(known, writers=self._host.writers())
        self._known = known
        return known

    def _access(self, person: Person) -> Access:
        return (self._listed or {}).get(person.id) or self._host.access(person)
