"""Makes GitHub show a verdict, writing only what differs."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial

from bot.model.errors import HostError
from bot.model.pull import Pull, Reaction, Status
from bot.model.verdict import Verdict
from bot.reconcile.snapshot_reader import own_comments
from bot.reconcile.workspace import Workspace
from bot.render.comment import Links, verdict_markdown, with_marker
from bot.render.statuses import statuses

Write = Callable[[], object]


class Display:
    """Remembers what this run wrote, because a read may lag behind a write or show another run's stale one."""

    def __init__(self, workspace: Workspace) -> None:
        self._workspace, self._host = workspace, workspace.host
        self._statuses: dict[tuple[str, str], list[Status]] = {}
        self._comment: int | None = None
        self._body: str | None = None
        self._reacted: set[str] = set()

    def show(
        self, pull: Pull, verdict: Verdict, on_head: Verdict, anchor: str | None, reactions: Mapping[str, Reaction]
    ) -> bool:
        """`on_head` is the verdict that the commit's statuses carry. True if anything was written."""
        body = with_marker(verdict_markdown(verdict, Links(pull.head, pull.repository.url)), anchor)
        writes = [
            *([] if pull.closed_at else self.status_writes(pull, pull.head, on_head)),
            *self._comment_writes(pull, body, may_create=not pull.closed_at or bool(reactions)),
            *self._reaction_writes(reactions),
        ]
        self.perform(writes)
        return bool(writes)

    def show_summary(self, pull: Pull, sha: str, verdict: Verdict) -> None:
        """Only the first status that differs. `morph/gate` comes first."""
        self.perform(self.status_writes(pull, sha, verdict)[:1])

    def perform(self, writes: list[Write]) -> None:
        """All are tried, and have ended, before the first failure is raised."""
        if self._workspace.dry_run:
            return
        futures = [self._workspace.threads.submit(write) for write in writes]
        if errors := [error for future in futures if (error := future.exception())]:
            raise errors[0]

    def status_writes(self, pull: Pull, sha: str, verdict: Verdict) -> list[Write]:
        shown = {status.context.lower(): status for status in pull.ci.statuses} if sha == pull.head else {}
        writes: list[Write] = []
        for status in statuses(verdict, pull.base_branch, pull.repository.default_branch):
            written = self._statuses.setdefault((sha, status.context), [])
            is_shown = shown.get(status.context.lower()) == status and written[-1:] in ([], [status])
            # If two writes in a row do not show, it is the read that is behind.
            if not is_shown and written[-2:] != [status, status]:
                written.append(status)
                writes.append(partial(self._host.post_status, sha, status, pull.url))
        return writes

    def _comment_writes(self, pull: Pull, body: str, may_create: bool) -> list[Write]:
        comments = own_comments(pull)
        writes: list[Write] = [partial(self._host.delete_comment, extra.id) for extra in comments[1:]]
        if comments and comments[0].id != self._comment:
            self._comment, self._body = comments[0].id, comments[0].body
        if body != self._body and (self._comment or may_create):
            self._body = body
            writes.append(partial(self._write_comment, pull.number, body))
        return writes

    def _write_comment(self, number: int, body: str) -> None:
        if self._comment:
            try:
                return self._host.edit_comment(self._comment, body)
            except HostError as error:
                if error.status != 404:
                    raise
        self._comment = self._host.add_comment(number, body)
        return None

    def _reaction_writes(self, reactions: Mapping[str, Reaction]) -> list[Write]:
        new = {node: reaction for node, reaction in reactions.items() if node not in self._reacted}
        self._reacted.update(new)
        return [partial(self._react, new)] if new else []

    def _react(self, reactions: dict[str, Reaction]) -> None:
        # A courtesy: the comment may be gone, or the conversation locked.
        with suppress(HostError):
            self._host.react(reactions)
