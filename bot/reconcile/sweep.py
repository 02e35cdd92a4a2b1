"""The scheduled sweep: whatever no event announced, at the cost of only what has changed."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta

from pydantic import BaseModel, ValidationError

from bot.ledger.format import author_path
from bot.model.errors import MorphError, RateLimitError
from bot.model.findings import digest_of
from bot.model.pull import Glance
from bot.policy.trust.reverts import new_reverts
from bot.reconcile.git_reader import RULE_FILES
from bot.reconcile.passes import Result, reconcile_pull
from bot.reconcile.workspace import Workspace

RESERVE = 300
_ONE_PASS = 20
_SAVE_EVERY = 25
_BOOKMARK = "sweep.json"


class Bookmark(BaseModel):
    """Where the last sweep got to. It is no record: without it, a sweep only does more work."""

    marks: dict[int, str] = {}
    closed_since: datetime | None = None
    searched_to: str | None = None
    """The default branch has been searched for reverts up to this commit."""


class Sweep:
    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._host, self._ledger = workspace, workspace.host, workspace.ledger
        self._ledger.refresh()
        self._saved = Bookmark()
        with suppress(ValidationError):
            self._saved = Bookmark.model_validate_json(self._ledger.read([_BOOKMARK])[_BOOKMARK])
        self._bookmark = self._saved.model_copy(deep=True)
        self._unsettled: set[int] = set()
        self._closed: set[int] = set()

    def run(self) -> Iterator[Result | MorphError]:
        """A pull request that fails is reported, and does not stop the others."""
        self.record_reverts()
        try:
            # A pass that writes changes the pull request's mark, so the mark is taken again, and checked again.
            for _ in range(3):
                due, started = self._due()
                for count, (number, mark) in enumerate(due.items(), 1):
                    if (left := self._host.requests_left()) is not None and left < RESERVE + _ONE_PASS:
                        return
                    yield from self._visit(number, mark)
                    if count % _SAVE_EVERY == 0:
                        self._save()
                if not due or self._workspace.dry_run:
                    break
            self._finish(started)
        finally:
            self._save()

    def record_reverts(self) -> str | None:
        """Returns the commit that it has searched up to."""
        code, since = self._workspace.code, self._bookmark.searched_to
        if not (tips := code.fetch("HEAD")) or tips[0] == since:
            return since
        known = since and code.have(since) and code.merge_base(since, tips[0])
        commits = code.commits("--topo-order", tips[0], *([f"^{known}"] if known else []))
        while any("revert" in commit.message.lower() for commit in commits) and not self._workspace.dry_run:
            reverts = new_reverts(commits, self._ledger.events(self._ledger.authors()), self._host.now())
            if self._ledger.append(reverts, "Record reverts"):
                break
        return tips[0]

    def _due(self) -> tuple[dict[int, str], datetime]:
        """Green ones first, since those are the ones that could be wrongly so; then the longest unvisited."""
        open_pulls, started = self._host.open_pulls(), self._host.now()
        self._bookmark.closed_since = self._bookmark.closed_since or started - timedelta(days=1)
        glances = [*open_pulls, *self._host.closed_pulls(self._bookmark.closed_since)]
        self._closed = {each.number for each in glances[len(open_pulls) :]}
        marks, before = self._marks(glances, {each.number for each in open_pulls}), self._bookmark.marks
        self._bookmark.marks = {number: mark for number, mark in before.items() if number in marks}
        due = [
            each
            for each in glances
            if before.get(each.number) != marks[each.number] and each.number not in self._unsettled
        ]
        due.sort(key=lambda each: (not each.green, each.number in before, each.updated_at))
        return {each.number: marks[each.number] for each in due}, started

    def _marks(self, glances: list[Glance], is_open: set[int]) -> dict[int, str]:
        """A verdict also turns on the configuration, on access, on trust and, since trust expires, on the day."""
        code, authors = self._workspace.code, self._ledger.authors()
        rules = [version.blob for tip in code.fetch("HEAD") or () for version in code.tree(tip).versions(RULE_FILES)]
        writers = sorted(person.id for person in self._host.writers() or ()) if is_open else []
        shared, today = digest_of(rules, writers), self._host.now().date()

        def surroundings(glance: Glance) -> tuple[object, ...]:
            return (
                (shared, authors.get(author_path(glance.author.id)), glance.green and today)
                if glance.number in is_open
                else ()
            )

        return {glance.number: digest_of(glance.mark, *surroundings(glance))[:16] for glance in glances}

    def _visit(self, number: int, mark: str) -> Iterator[Result | MorphError]:
        self._bookmark.marks.pop(number, None)
        try:
            results = reconcile_pull(self._workspace, number)
        except RateLimitError:
            raise
        except Exception as error:
            self._unsettled.add(number)
            yield MorphError(f"Pull request {number}: {error if isinstance(error, MorphError) else repr(error)}")
        else:
            if results[0].settled:
                self._bookmark.marks[number] = mark
            else:
                self._unsettled.add(number)
            yield from results

    def _finish(self, started: datetime) -> None:
        self._bookmark.searched_to = self.record_reverts()
        if self._bookmark.marks != self._saved.marks and self._unsettled.isdisjoint(self._closed):
            self._bookmark.closed_since = started - timedelta(minutes=10)

    def _save(self) -> None:
        if self._bookmark != self._saved and not self._workspace.dry_run:
            self._ledger.forget()
            self._ledger.append([], "Sweep", replace={_BOOKMARK: self._bookmark.model_dump_json().encode() + b"\n"})
            self._saved = self._bookmark.model_copy(deep=True)
