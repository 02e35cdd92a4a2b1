"""Gathers a snapshot. Policy names each thing that it needs; this fetches it."""

from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from dataclasses import replace

from bot.ledger.format import author_path, pull_path
from bot.model.events import Event, Lost, Obeyed, Seen
from bot.model.gates import State
from bot.model.limits import COMMENTS
from bot.model.pull import Comment, Pull, Push
from bot.policy.approvals import same_content
from bot.policy.approvals.pushers import attributions, unattributed
from bot.policy.ci.reports import reports_to_read
from bot.policy.commands.target_commit import heads_to_date
from bot.policy.decide import adding
from bot.policy.event_history import every, latest
from bot.policy.snapshot import Snapshot
from bot.policy.status_names import SUMMARY, context
from bot.policy.trust.auto_approval import people_to_trust
from bot.policy.trust.reverts import new_reverts
from bot.reconcile.git_reader import Code, CodeReader, UndecidableError
from bot.reconcile.people import People
from bot.reconcile.workspace import Workspace
from bot.render.comment import MARKER, ledger_commit_in
from bot.render.escape import redacted


def own_comments(pull: Pull) -> list[Comment]:
    """Oldest first. There is more than one only after two runs raced."""
    return [comment for comment in pull.comments if comment.mine and comment.body.startswith(MARKER)]


def anchor_of(pull: Pull) -> str | None:
    """The ledger commit that morph's comment names."""
    return next((ledger_commit_in(comment.body) for comment in own_comments(pull)), None)


class Reader:
    """Remembers what cannot change within a run, and people's access until it is told to read afresh."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._host, self._ledger = workspace, workspace.host, workspace.ledger
        self._code = CodeReader(workspace.code)
        self.people = People(workspace)
        self._pushes: dict[int, Future[list[Push] | None]] = {}

    def pull(self, number: int) -> Pull:
        return _without_secrets(self._host.pull(number))

    def snapshot(self, pull: Pull, afresh: bool = False) -> Snapshot:
        if pull.too_many_comments:
            reason = f"It has more than {COMMENTS:,} comments, which is more than morph reads"
            raise UndecidableError(
                State.FAILURE, reason, "The author closes it and opens a new one from the same branch."
            )
        self._pushes = {}
        if afresh:
            self.people = People(self._workspace)
        code, events, lost = self._code_and_events(pull, afresh)
        snapshot = Snapshot(
            now=self._host.now(),
            pull=pull,
            settings=code.settings,
            change=code.change,
            events=tuple(events),
            codeowners=code.codeowners,
            broken_config=code.broken_config,
            lost_commit=lost,
            rebased=self._code.rebased(pull, code.change),
            own_workflows=self._workspace.own_workflows,
        )
        snapshot = adding(snapshot, self._sighting(snapshot, code))
        snapshot = adding(snapshot, self._pushers(snapshot))
        snapshot = replace(
            snapshot, records=tuple(self._ledger.events(author_path(each.id) for each in people_to_trust(snapshot)))
        )
        snapshot = adding(snapshot, new_reverts(code.recent, snapshot.records, snapshot.now))
        snapshot = adding(snapshot, self._reports(snapshot))
        return self._with_report_times(replace(snapshot, directory=self.people.directory(snapshot)))

    def _code_and_events(self, pull: Pull, afresh: bool) -> tuple[Code, list[Event], str | None]:
        recorded = self._workspace.threads.submit(self._events, pull, afresh)
        try:
            code = self._code.read(pull, latest(Seen, recorded.result()[0]) if pull.closed_at else None, afresh)
        finally:
            recorded.exception()
        return code, *recorded.result()

    def _events(self, pull: Pull, afresh: bool) -> tuple[list[Event], str | None]:
        ledger, anchor = self._ledger, anchor_of(pull)
        if afresh or ledger.tip != pull.repository.ledger_head or (anchor and not ledger.holds(anchor)):
            ledger.refresh()
        ledger.read([pull_path(pull.number), author_path(pull.author.id)])
        events = ledger.events([pull_path(pull.number)])
        self._ask_ahead(pull, events)
        # The comment may be deleted, but the loss that it once showed stays on record.
        named = (anchor, noticed.commit if (noticed := latest(Lost, events)) else None)
        return events, next((commit for commit in named if commit and not ledger.holds(commit)), None)

    def _ask_ahead(self, pull: Pull, events: list[Event]) -> None:
        """Starts the requests that policy is sure to want, while the code is still being checked."""
        self.people.ask([pull.author, *(order.origin.by for order in every(Obeyed, events))])
        if not (seen := latest(Seen, events)) or seen.head != pull.head:
            self._activity(pull)

    def _activity(self, pull: Pull) -> Future[list[Push] | None]:
        def read() -> list[Push] | None:
            return self._host.pushes(pull.head_repository, pull.head_branch) if pull.head_repository else None

        if pull.number not in self._pushes:
            self._pushes[pull.number] = self._workspace.threads.submit(read)
        return self._pushes[pull.number]

    def _sighting(self, snapshot: Snapshot, code: Code) -> Iterator[Event]:
        pull, events = snapshot.pull, snapshot.events
        yield from same_content.loss(snapshot.lost_commit, pull, events, snapshot.now)
        if same_content.is_new(pull, code.merge_base, events):
            comparison = self._code.compare(same_content.heads_to_compare(pull, events), pull, code)
            seen = same_content.sighting(pull, code.merge_base, code.change, events, comparison, snapshot.now)
            # With the record gone, the time on GitHub's status is all that says when this head was reported.
            yield (
                replace(seen, at=pull.created_at, after_comment=0, after_review=0)
                if snapshot.lost_commit and not snapshot.sightings
                else seen
            )

    def _pushers(self, snapshot: Snapshot) -> Iterable[Event]:
        if not unattributed(snapshot.events):
            return ()
        return attributions(snapshot.pull, snapshot.events, self._activity(snapshot.pull).result(), snapshot.now)

    def _reports(self, snapshot: Snapshot) -> Iterator[Event]:
        if key := reports_to_read(snapshot):
            from bot.reconcile.artifacts import read_reports

            yield read_reports(self._workspace, snapshot, key)

    def _with_report_times(self, snapshot: Snapshot) -> Snapshot:
        heads, default = heads_to_date(snapshot), snapshot.pull.repository.default_branch
        times = self._workspace.threads.map(
            lambda seen: self._host.reported_at(seen.head, context(SUMMARY, seen.base_branch, default)), heads
        )
        return replace(snapshot, reported={seen.id: time for seen, time in zip(heads, times, strict=True)})


def _without_secrets(pull: Pull) -> Pull:
    """Policy cuts and recases what people write, after which a secret in it could no longer be recognised."""

    def masked(comment: Comment) -> Comment:
        return replace(comment, body=redacted(comment.body))

    return replace(
        pull,
        title=redacted(pull.title),
        comments=tuple(
            masked(each) if not each.mine and "/morph" in each.body.lower() else each for each in pull.comments
        ),
        reviews=tuple(replace(review, comment=masked(review.comment)) for review in pull.reviews),
    )
