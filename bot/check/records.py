"""Reads what the insights need from a clone: its copy of the ledger, and the fixes that followed merges."""

import gc
import json
import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime

from bot.check.risk.later_fixes import later_fixes
from bot.config.settings import Settings
from bot.git.repo import Repo
from bot.insights.audit import AuditEntry
from bot.insights.history import History, by_feature
from bot.insights.pulls import record_of
from bot.ledger.local import ledger_files
from bot.model.errors import GitError
from bot.model.events import Reverted, Scored
from bot.model.runs import Run

logger = logging.getLogger(__name__)

_MOST_MERGES_FOLLOWED = 1_000


def read_history(
    repo: Repo,
    settings: Settings,
    runs: Sequence[Run] = (),
    *,
    until: datetime | None = None,
    repository_url: str = "",
    mentioning: str | None = None,
) -> History:
    """Reads pull requests as they stood at `until`. With `mentioning`, it reads only the files that hold this text."""
    pulls, scores, times = [], [], []
    with _without_collector():
        for events in ledger_files(repo, mentioning=mentioning):
            scores += [event for event in events if isinstance(event, Scored | Reverted)]
            if events:
                times.append(max(event.at for event in events))
            if record := record_of(events, settings, until, repository_url):
                pulls.append(record)
    return History(pulls, scores, runs, ledger_updated=max(times, default=None))


def read_trail(repo: Repo, settings: Settings, feature: str) -> list[AuditEntry]:
    pulls = read_history(repo, settings, mentioning=json.dumps(feature, ensure_ascii=False)).pulls
    history = by_feature(pulls, ()).get(feature)
    return history.trail if history else []


def read_later_fixes(repo: Repo, settings: Settings, history: History, since: datetime | None) -> dict[int, bool]:
    """Says which of the latest merges were fixed later. It is empty where none was unattended, or git cannot tell."""
    merged = [pull for pull in history.pulls if pull.merged and (since is None or pull.at >= since)]
    merged = sorted(merged, key=lambda pull: pull.at)[-_MOST_MERGES_FOLLOWED:]
    if not any(pull.unattended for pull in merged):
        return {}
    tip = repo.find(repo.default_base() or "HEAD")
    if not tip:
        return {}
    landed = {event.pull: event.commits for event in history.scores if isinstance(event, Scored)}
    merges = {pull.number: landed.get(pull.number) or (pull.merge_commit or "",) for pull in merged}
    try:
        hindsight = later_fixes(repo, tip, merges, settings)
    except GitError as error:
        logger.warning("Cannot tell which merges were fixed later: %s", error)
        return {}
    return {number: result.fixed_by is not None for number, result in hindsight.items()}


@contextmanager
def _without_collector() -> Iterator[None]:
    """Pauses the garbage collector.

    A large ledger makes many lasting objects with no cycles, so searching them for garbage only costs time.
    """
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
