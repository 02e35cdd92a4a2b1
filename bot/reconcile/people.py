"""Asks GitHub about people: each question once, and many at a time."""

from collections.abc import Iterable
from concurrent.futures import Future
from dataclasses import replace

from bot.model.github.people import Access, Person
from bot.policy.approvals import questions
from bot.policy.snapshot import Directory, Snapshot
from bot.reconcile.workspace import Workspace

_WORTH_A_LISTING = 3


class People:
    def __init__(self, workspace: Workspace) -> None:
        self._host = workspace.host
        self._threads = workspace.threads
        self._asked: dict[int, Future[Access]] = {}
        self._listed: dict[int, Access] | None = None
        self._known = Directory()

    def ask(self, people: Iterable[Person]) -> None:
        """Starts the requests. A listing answers for many writers at once, but says nothing of those it leaves out."""
        new = [person for person in questions.askable(people) if person.id not in self._asked]
        if self._listed is None and len(self._asked) + len(new) >= _WORTH_A_LISTING:
            self._listed = self._host.some_writers()
        for person in new:
            self._asked[person.id] = self._threads.submit(self._look_up, person)

    def access(self, person: Person) -> Access:
        self.ask([person])
        if person.id not in self._asked:
            return Access.UNKNOWN
        return self._asked[person.id].result()

    def directory(self, snapshot: Snapshot) -> Directory:
        """Asks GitHub about the people that this decision depends on.

        Each answer decides whether the next question is needed.
        """
        people = questions.people_to_ask(snapshot)
        self.ask(people)
        teams = dict(self._known.teams)
        for name in questions.teams_to_read(snapshot) - teams.keys():
            teams[name] = self._host.team(name)
        known = replace(self._known, access={person.id: self.access(person) for person in people}, teams=teams)
        if known.writers is None and questions.needs_writers(replace(snapshot, directory=known)):
            known = replace(known, writers=self._host.writers())
        if known.admins is None and questions.needs_admins(replace(snapshot, directory=known)):
            known = replace(known, admins=self._host.admins())
        self._known = known
        return known

    def _look_up(self, person: Person) -> Access:
        if self._listed and person.id in self._listed:
            return self._listed[person.id]
        return self._host.access(person)
