"""The scheduled sweep: whatever no event announced, at the cost of only what has changed."""

import logging
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime, timedelta

from pydantic import BaseModel, ValidationError

from bot.ledger.format import author_path
from bot.model.errors import MorphError, RateLimitError
from bot.model.findings import digest_of
from bot.model.gates import State
from bot.model.github.pull import Glance, Mergeability
from bot.policy.trust.reverts import new_reverts
from bot.reconcile.git_reader import RULE_FILES
from bot.reconcile.passes import PassResult, reconcile_pull
from bot.reconcile.workspace import Workspace

_log = logging.getLogger(__name__)

_LEFT_FOR_EVENTS = 320
"""A sweep stops when the token has only this many requests left."""
_MOST_WRITES = 300
"""GitHub allows 500 requests an hour that create content."""
_SAVE_EVERY = 25
_BOOKMARK = "sweep.json"


class Bookmark(BaseModel):
    """Where the last sweep got to. It is no record: without it, a sweep only does more work."""

    marks: dict[int, str] = {}
    mergeability: dict[int, Mergeability] = {}
    """What GitHub last said of each green pull request. It often answers "unknown", which is no change."""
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
        self._marks_when_left: dict[int, str] = {}
        """The mark that each unsettled pull request had when this sweep judged it."""
        self._closed: set[int] = set()

    def run(self) -> Iterator[PassResult | MorphError]:
        """Visits each pull request that needs it.

        A pull request that fails is reported, and does not stop the others.
        """
        self.record_reverts()
        try:
            # A pass that writes changes the pull request's mark, so the mark is taken again, and checked again.
            for _ in range(3):
                due, started = self._due()
                for count, (number, mark) in enumerate(due.items(), 1):
                    if self._has_spent_its_share():
                        _log.warning("The sweep stops here to spare the token's allowance. The next one goes on.")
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
        tips = code.fetch("HEAD")
        if not tips or tips[0] == since:
            return since
        selection = ["--topo-order", tips[0]]
        if since and code.have(since) and (searched := code.merge_base(since, tips[0])):
            selection.append(f"^{searched}")
        commits = code.commits(*selection)
        while any("revert" in commit.message.lower() for commit in commits) and not self._workspace.dry_run:
            reverts = new_reverts(commits, self._ledger.events(self._ledger.authors()), self._host.now())
            if self._ledger.append(reverts, "Record reverts"):
                break
        return tips[0]

    def _has_spent_its_share(self) -> bool:
        left = self._host.requests_left()
        return (left is not None and left < _LEFT_FOR_EVENTS) or self._host.writes_sent() >= _MOST_WRITES

    def _due(self) -> tuple[dict[int, str], datetime]:
        """Returns the new mark of each pull request that needs a pass, and the time of looking.

        Green ones come first, since they could be wrongly so. Then come those never visited, then the oldest.
        """
        open_pulls, started = self._host.open_pulls(), self._host.now()
        self._bookmark.closed_since = self._bookmark.closed_since or started - timedelta(days=1)
        closed_pulls = self._host.closed_pulls(self._bookmark.closed_since)
        self._closed = {glance.number for glance in closed_pulls}
        self._note_mergeability(open_pulls)
        marks = self._marks_of_open(open_pulls) | {glance.number: glance.mark for glance in closed_pulls}
        before = self._bookmark.marks
        self._bookmark.marks = {number: mark for number, mark in before.items() if number in marks}
        due = [
            glance
            for glance in (*open_pulls, *closed_pulls)
            if before.get(glance.number) != marks[glance.number]
            and not self._is_done_with(glance, marks[glance.number])
        ]
        due.sort(key=lambda glance: (not glance.green, glance.number in before, glance.updated_at))
        return {glance.number: marks[glance.number] for glance in due}, started

    def _is_done_with(self, glance: Glance, mark: str) -> bool:
        """Returns whether this sweep can leave the pull request alone.

        An unsettled pull request waits for the next sweep, unless it is green and this one has learnt more since.
        """
        has_news = self._marks_when_left.get(glance.number, mark) != mark
        return glance.number in self._unsettled and not (glance.green and has_news)

    def _note_mergeability(self, open_pulls: list[Glance]) -> None:
        before, self._bookmark.mergeability = self._bookmark.mergeability, {}
        for glance in open_pulls:
            is_known = glance.mergeability is not Mergeability.UNKNOWN
            latest = glance.mergeability if is_known else before.get(glance.number)
            if glance.green and latest:
                self._bookmark.mergeability[glance.number] = latest

    def _marks_of_open(self, open_pulls: list[Glance]) -> dict[int, str]:
        """Returns, for each open pull request, a digest of all that its verdict depends on.

        A verdict also turns on the configuration, on access, on trust and, since trust expires, on the day.
        """
        if not open_pulls:
            return {}
        code, authors = self._workspace.code, self._ledger.authors()
        rules = [version.blob for tip in code.fetch("HEAD") or () for version in code.tree(tip).versions(RULE_FILES)]
        writers = sorted(person.id for person in self._host.writers() or ())
        shared, today = digest_of(rules, writers), self._host.now().date()
        marks = {}
        for glance in open_pulls:
            parts: list[object] = [glance.mark, shared, authors.get(author_path(glance.author.id))]
            if glance.green:
                parts += [today, self._bookmark.mergeability.get(glance.number)]
            marks[glance.number] = digest_of(*parts)[:16]
        return marks

    def _visit(self, number: int, mark: str) -> Iterator[PassResult | MorphError]:
        self._bookmark.marks.pop(number, None)
        self._marks_when_left.pop(number, None)
        try:
            results = reconcile_pull(self._workspace, number)
        except RateLimitError:
            raise
        except Exception as error:
            self._unsettled.add(number)
            _log.debug("The pass over pull request %d failed", number, exc_info=True)
            reason = str(error) if isinstance(error, MorphError) else repr(error)
            yield MorphError(f"Pull request {number}: {reason}")
        else:
            if self._may_rest(results[0]):
                self._bookmark.marks[number] = mark
            else:
                self._unsettled.add(number)
                self._marks_when_left[number] = mark
            yield from results

    def _may_rest(self, result: PassResult) -> bool:
        """Tells whether later sweeps may skip this pull request until its mark changes."""
        pull = result.pull
        is_green = result.verdict.state is State.SUCCESS and not pull.closed_at
        if is_green and pull.mergeability is Mergeability.UNKNOWN:
            return False
        return result.settled and pull.number not in self._workspace.put_off

    def _finish(self, started: datetime) -> None:
        self._bookmark.searched_to = self.record_reverts()
        if self._bookmark.marks != self._saved.marks and self._unsettled.isdisjoint(self._closed):
            self._bookmark.closed_since = started - timedelta(minutes=10)

    def _save(self) -> None:
        if self._bookmark != self._saved and not self._workspace.dry_run:
            self._ledger.forget()
            self._ledger.append([], "Sweep", replace={_BOOKMARK: self._bookmark.model_dump_json().encode() + b"\n"})
            self._saved = self._bookmark.model_copy(deep=True)
