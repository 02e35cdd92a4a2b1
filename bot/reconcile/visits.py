"""Visits what an event points at, and turns a green gate off if the visit fails before a pass can."""

import logging
from collections.abc import Callable, Iterator, Sequence
from typing import assert_never

from bot.github.connection import Connection
from bot.github.host import GitHub
from bot.model.errors import HostError, MorphError
from bot.model.github.host import Host
from bot.model.github.pull import Pull, Status
from bot.policy.status_names import PREFIX, SUMMARY, context
from bot.reconcile.mirrors import Mirrors
from bot.reconcile.passes import PassResult, reconcile_pull
from bot.reconcile.publish import is_ci_running_well
from bot.reconcile.queue import check_queued
from bot.reconcile.sweep import Sweep
from bot.reconcile.triggers import AtCommit, Chore, Queued, Target, Trigger
from bot.reconcile.workspace import Workspace

_log = logging.getLogger(__name__)
_COULD_NOT_FINISH = "morph could not finish, and may have missed an objection. Comment /morph recheck."


def visit(
    trigger: Trigger,
    connection: Connection,
    mirrors: Mirrors,
    workflow: str | None,
    dry_run: bool,
    sleep: Callable[[float], None],
) -> list[PassResult | MorphError]:
    host = GitHub(connection, sleep)
    subjects: Sequence[Target | AtCommit] = trigger.subjects
    workspace = None
    try:
        subjects = targets = trigger.targets(host)
        if not targets:
            return []
        workspace = Workspace(host, mirrors, workflow, dry_run, sleep)
        if not trigger.may_restrict and _can_wait_for_ci(host, targets, workspace.own_workflows):
            _log.info("The hour is busy and CI is still running, so the run that CI's end starts will decide")
            return []
        return [outcome for target in targets for outcome in _visit(workspace, target)]
    except Exception:
        if trigger.may_restrict and not dry_run:
            for subject in subjects:
                if not (workspace and subject in workspace.not_green):
                    _withdraw_green_gate(host, subject)
        raise


def _can_wait_for_ci(host: GitHub, targets: Sequence[Target], own_workflows: frozenset[str]) -> bool:
    """Returns whether to skip this run.

    In a busy hour, a pass is not worth its requests if it could only leave the gate pending.
    """
    if len(targets) != 1 or not isinstance(targets[0], int):
        return False
    if not _only_ci_has_moved(host.peek(targets[0]), own_workflows):
        return False
    host.client.ask_allowance()
    return host.is_busy()


def _only_ci_has_moved(pull: Pull, own_workflows: frozenset[str]) -> bool:
    """Tells whether the gate is pending, nobody has written since, and CI is still running without a failure."""
    name = context(SUMMARY, pull.base_branch, pull.repository.default_branch)
    gate = next((status for status in pull.ci.statuses if status.context == name), None)
    if not gate or gate.state != "pending" or not gate.created_at or pull.closed_at or pull.duplicates:
        return False
    comments = [*pull.comments, *(review.comment for review in pull.reviews)]
    if any((comment.edited_at or comment.created_at) >= gate.created_at for comment in comments if not comment.mine):
        return False
    return is_ci_running_well(pull, own_workflows)


def _visit(workspace: Workspace, target: Target) -> Iterator[PassResult | MorphError]:
    match target:
        case int():
            yield from reconcile_pull(workspace, target)
        case Queued():
            yield check_queued(workspace, target)
        case Chore.SWEEP:
            yield from Sweep(workspace).run()
        case Chore.REVERTS:
            Sweep(workspace).record_reverts()
        case _:
            assert_never(target)


def _withdraw_green_gate(host: Host, subject: Target | AtCommit) -> None:
    """Needs neither the disk nor GraphQL. A failure is only logged, since the run is failing already."""
    try:
        head = _head_of(host, subject)
        if head is None:
            return
        for name in host.green_statuses(head):
            if name.startswith(PREFIX + SUMMARY):
                host.withdraw_status(head, Status(name, "pending", _COULD_NOT_FINISH), "")
    except HostError as error:
        _log.warning("morph could not make sure that the gate is off: %s", error)


def _head_of(host: Host, subject: Target | AtCommit) -> str | None:
    if isinstance(subject, AtCommit):
        return subject.sha
    return host.open_head(subject) if isinstance(subject, int) else None
