"""morph as a step of a GitHub Actions job: from the event to the passes that it calls for."""

from __future__ import annotations

import json
import time
from collections.abc import Callable, Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bot.git.mirror import Remote
from bot.github.connection import Connection
from bot.model.errors import MorphError, UsageError
from bot.model.host import Host
from bot.reconcile.mirrors import open_copies
from bot.reconcile.triggers import Chore, Queued, Target, targets

if TYPE_CHECKING:
    from bot.reconcile.passes import Result
    from bot.reconcile.workspace import Workspace


def run_job(
    environment: Mapping[str, str], number: int | None, dry_run: bool, sleep: Callable[[float], None] = time.sleep
) -> list[Result | MorphError]:
    """Each pull request's last result, then the errors that a sweep went on past.

    Loading morph takes as long as fetching a pull request, so the imports wait until git has started.
    """
    connection = Connection.from_environment(environment)

    @cache
    def host() -> Host:
        from bot.github.host import GitHub

        return GitHub(connection, sleep)

    wanted = [number] if number else targets(environment.get("GITHUB_EVENT_NAME", ""), _payload(environment), host)
    if not wanted:
        return []
    with open_copies(Remote(f"{connection.server_url}/{connection.repository}.git", connection.token)) as copies:
        if isinstance(wanted[0], int):
            copies.head_start(wanted[0])
        from bot.reconcile.workspace import Workspace

        workspace = Workspace(host(), copies, environment.get("GITHUB_WORKFLOW"), dry_run, sleep)
        outcomes = [outcome for target in wanted for outcome in _attend(workspace, target)]
    results = {outcome.pull.number: outcome for outcome in outcomes if not isinstance(outcome, MorphError)}
    return [*results.values(), *(outcome for outcome in outcomes if isinstance(outcome, MorphError))]


def _attend(workspace: Workspace, target: Target) -> Iterator[Result | MorphError]:
    from bot.reconcile.passes import reconcile_pull

    if isinstance(target, int):
        yield from reconcile_pull(workspace, target)
    elif isinstance(target, Queued):
        from bot.reconcile.queue import check_queued

        yield check_queued(workspace, target)
    else:
        from bot.reconcile.sweep import Sweep

        if target is Chore.SWEEP:
            yield from Sweep(workspace).run()
        else:
            Sweep(workspace).record_reverts()


def _payload(environment: Mapping[str, str]) -> Any:
    path = environment.get("GITHUB_EVENT_PATH")
    try:
        return json.loads(Path(path).read_bytes()) if path else {}
    except ValueError as error:
        raise UsageError(f"GITHUB_EVENT_PATH names {path}, which is not JSON: {error}") from error
