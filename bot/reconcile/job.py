"""morph as a step of a GitHub Actions job: from the event to the passes that it calls for."""

from __future__ import annotations

import json
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bot.git.mirror import Remote
from bot.github.connection import Connection
from bot.model.errors import MorphError, UsageError
from bot.reconcile.mirrors import open_mirrors
from bot.reconcile.triggers import Trigger, read_trigger

if TYPE_CHECKING:
    from bot.reconcile.passes import PassResult


def run_job(
    environment: Mapping[str, str], number: int | None, dry_run: bool, sleep: Callable[[float], None] = time.sleep
) -> list[PassResult | MorphError]:
    """Returns each pull request's last result, then the errors that a sweep went on past."""
    connection = Connection.from_environment(environment)
    if number:
        trigger = Trigger([number])
    else:
        trigger = read_trigger(environment.get("GITHUB_EVENT_NAME", ""), _payload(environment))
    if not trigger.subjects:
        return []
    with open_mirrors(Remote(connection.git_url, connection.token)) as mirrors:
        if isinstance(trigger.subjects[0], int):
            mirrors.head_start(trigger.subjects[0])
        # Loading the rest of morph takes as long as fetching a pull request, so git starts first.
        from bot.reconcile.visits import visit

        outcomes = visit(trigger, connection, mirrors, environment.get("GITHUB_WORKFLOW"), dry_run, sleep)
    results = {outcome.pull.number: outcome for outcome in outcomes if not isinstance(outcome, MorphError)}
    return [*results.values(), *(outcome for outcome in outcomes if isinstance(outcome, MorphError))]


def _payload(environment: Mapping[str, str]) -> Any:
    path = environment.get("GITHUB_EVENT_PATH")
    try:
        return json.loads(Path(path).read_bytes()) if path else {}
    except ValueError as error:
        raise UsageError(f"GITHUB_EVENT_PATH names {path}, which is not JSON: {error}") from error
