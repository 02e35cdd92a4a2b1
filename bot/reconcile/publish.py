"""Makes GitHub show a verdict, writing only what differs."""

from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import wait
from contextlib import suppress
from functools import partial

from bot.model.errors import HostError
from bot.model.gates import State
from bot.model.github.pull import Conclusion, Pull, Reaction, Status
from bot.model.verdict import Verdict
from bot.policy.ci.results import results_of
from bot.reconcile.snapshot_reader import own_comments
from bot.reconcile.workspace import Workspace
from bot.render.comment import Links, ledger_commit_in, verdict_markdown, with_marker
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
        """`on_head` is the verdict that the commit's statuses carry. Returns whether to read the pull request again.

        That is worth a request after any write, since another run may have overtaken this one. In a busy hour it is
        worth one only if what was written is green.
        """
        text = verdict_markdown(verdict, Links(pull.head, pull.repository.url, pull.url))
        writes = [] if pull.closed_at else self.status_writes(pull, pull.head, on_head)
        if not reactions and self._comment_can_wait(pull, verdict):
            self._workspace.put_off.add(pull.number)
        else:
            writes += self._comment_writes(pull, text, anchor, has_new_command=bool(reactions))
        writes += self._reaction_writes(reactions)
        self._workspace.not_green.discard(pull.number)
        self.perform(writes)
        if on_head.state is not State.SUCCESS:
            self._workspace.not_green.add(pull.number)
        return bool(writes) and (on_head.state is State.SUCCESS or not self._host.is_busy())

    def show_summary(self, pull: Pull, sha: str, verdict: Verdict) -> None:
        """Writes `morph/gate` alone."""
        self.perform(self.status_writes(pull, sha, verdict, only_gate=True))
        if sha == pull.head and verdict.state is not State.SUCCESS:
            self._workspace.not_green.add(pull.number)

    def perform(self, writes: list[Write]) -> None:
        """Tries them all, and waits for them all, before it raises the first failure."""
        if self._workspace.dry_run:
            return
        futures = [self._workspace.threads.submit(write) for write in writes]
        wait(futures)
        for future in futures:
            future.result()

    def status_writes(self, pull: Pull, sha: str, verdict: Verdict, only_gate: bool = False) -> list[Write]:
        on_github = {status.context.lower(): status for status in pull.ci.statuses} if sha == pull.head else {}
        wanted = statuses(verdict, pull.base_branch, pull.repository.default_branch)
        if only_gate:
            wanted = wanted[:1]
        required = {name.lower() for name in (wanted[0].context, *pull.required_checks)}
        writes: list[Write] = []
        for status in wanted:
            shown = on_github.get(status.context.lower())
            written = self._statuses.setdefault((sha, status.context), [])
            # GitHub shows the status that was read, or the one that this run wrote last if the read is behind.
            maybe_shown = [shown, *written[-1:]]
            if all(candidate == status for candidate in maybe_shown):
                continue
            if written[-2:] == [status, status]:
                # Two writes in a row do not show, so it is the read that is behind.
                continue
            if self._host.is_busy() and _can_wait(status, maybe_shown, status.context.lower() in required):
                self._workspace.put_off.add(pull.number)
                continue
            written.append(status)
            may_be_green = sha != pull.head or any(old and old.state == "success" for old in maybe_shown)
            post = self._host.withdraw_status if may_be_green and status.state != "success" else self._host.post_status
            writes.append(partial(post, sha, status, pull.url))
        return writes

    def _comment_can_wait(self, pull: Pull, verdict: Verdict) -> bool:
        """Returns whether the comment may be put off.

        In a busy hour, a comment that would only say that CI is running waits for the run that CI's end starts.
        """
        if not (self._host.is_busy() and verdict.state is State.PENDING and own_comments(pull)):
            return False
        return not pull.closed_at and is_ci_running_well(pull, self._workspace.own_workflows)

    def _comment_writes(self, pull: Pull, text: str, anchor: str | None, has_new_command: bool) -> list[Write]:
        comments = own_comments(pull)
        writes: list[Write] = [partial(self._host.delete_comment, extra.id) for extra in comments[1:]]
        if comments and comments[0].id != self._comment:
            self._comment, self._body = comments[0].id, comments[0].body
        # The anchor guards recorded commands. Without a new one, moving the anchor is no reason to write.
        old_anchor = ledger_commit_in(self._body or "")
        if old_anchor and not has_new_command and with_marker(text, old_anchor) == self._body:
            return writes
        body = with_marker(text, anchor)
        may_create = not pull.closed_at or has_new_command
        if body != self._body and (self._comment or may_create):
            self._body = body
            writes.append(partial(self._write_comment, pull.number, body))
        return writes

    def _write_comment(self, number: int, body: str) -> None:
        if self._comment:
            try:
                self._host.edit_comment(self._comment, body)
                return
            except HostError as error:
                if error.status != 404:
                    raise
        self._comment = self._host.add_comment(number, body)

    def _reaction_writes(self, reactions: Mapping[str, Reaction]) -> list[Write]:
        new = {node: reaction for node, reaction in reactions.items() if node not in self._reacted}
        self._reacted.update(new)
        return [partial(self._react, new)] if new else []

    def _react(self, reactions: dict[str, Reaction]) -> None:
        # A courtesy: the comment may be gone, or the conversation locked.
        with suppress(HostError):
            self._host.react(reactions)


def is_ci_running_well(pull: Pull, own_workflows: frozenset[str]) -> bool:
    """Tells whether some check is still running, so that its end will wake morph again, and none has failed."""
    results = results_of(pull.ci, own_workflows)
    is_running = any(result.conclusion is Conclusion.WAITING for result in results)
    return is_running and not any(result.failed for result in results)


def _can_wait(status: Status, maybe_shown: Sequence[Status | None], is_required: bool) -> bool:
    """Returns whether a status may be put off in a busy hour.

    A new description can wait, and so can a first status that no rule requires. A change of state cannot.
    """
    if all(shown is None for shown in maybe_shown):
        return not is_required
    return all(shown and shown.state == status.state for shown in maybe_shown)
