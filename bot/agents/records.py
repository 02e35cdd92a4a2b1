"""Runs on record: a folder each under `.git/morph/runs/`, with a journal and the agents' logs.

The journal is JSON Lines and only grows, so a killed process leaves at worst an unfinished last line. Each line holds
the run's current state, and may add to its lists.
"""

import json
import threading
from collections import defaultdict
from collections.abc import Callable
from dataclasses import asdict, fields, replace
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from bot.agents.process.locks import is_held
from bot.git.repo import Repo
from bot.ledger.json_lines import read_lines
from bot.model.runs import AgentTurn, Bundle, Candidate, Checkpoint, Intervention, LeftTask, Run, RunStatus

VERSION = 1
JOURNAL, ALIVE = "journal.jsonl", "alive"

JournalEntry = AgentTurn | Checkpoint | Intervention | Bundle | Candidate | LeftTask
_LISTS = {
    AgentTurn: "turns",
    Checkpoint: "checkpoints",
    Intervention: "interventions",
    Bundle: "bundles",
    Candidate: "candidates",
    LeftTask: "left",
}
_STATE = [field.name for field in fields(Run) if field.name not in _LISTS.values()]


def now() -> datetime:
    return datetime.now(UTC)


def runs_folder(repo: Repo) -> Path:
    return repo.common_dir / "morph" / "runs"


def read_runs(repo: Repo, feature: str | None = None) -> list[Run]:
    """Returns the recorded runs, oldest first."""
    runs = []
    for journal in runs_folder(repo).glob(f"*/{JOURNAL}"):
        alive = is_alive(journal.parent)
        data = journal.read_bytes()
        if feature and json.dumps(feature).encode() not in data:
            continue
        run = decode(str(journal), data)
        if not run or feature not in (None, run.feature):
            continue
        if run.status is RunStatus.RUNNING and not alive:
            run = replace(run, status=RunStatus.INTERRUPTED, reason="Its process died.")
        runs.append(run)
    return sorted(runs, key=lambda run: (run.started, run.id))


def is_alive(folder: Path) -> bool:
    return is_held(folder / ALIVE)


def decode(path: str, data: bytes) -> Run | None:
    """Returns None if not even the first line was finished."""
    latest: Run | None = None
    lists: dict[str, list[JournalEntry]] = defaultdict(list)
    finished_lines = data.split(b"\n")[:-1]
    for latest in read_lines(path, finished_lines, VERSION, _run_from_line, "Delete it, or the run's folder."):
        for name in _LISTS.values():
            lists[name] += getattr(latest, name)
    whole: dict[str, Any] = {name: tuple(entries) for name, entries in lists.items()}
    return replace(latest, **whole) if latest else None


def _run_from_line(line: bytes) -> Run:
    return _validator()(json.loads(line))


@cache
def _validator() -> Callable[[Any], Run]:
    return TypeAdapter(Run).validate_python


class Journal:
    """Records a run as it goes. Workers share one."""

    def __init__(self, folder: Path, run: Run, watcher: Callable[[Run, JournalEntry | None], None]) -> None:
        self.folder, self.run = folder, run
        self._watcher, self._lock = watcher, threading.Lock()
        self.record()

    def record(self, entry: JournalEntry | None = None, **state: Any) -> None:
        with self._lock:
            added: dict[str, list[dict[str, Any]]] = {}
            if entry:
                name = _LISTS[type(entry)]
                state[name] = (*getattr(self.run, name), entry)
                added[name] = [asdict(entry)]
            self.run = replace(self.run, updated=now(), **state)
            line = {"v": VERSION, **{name: getattr(self.run, name) for name in _STATE}, **added}
            with (self.folder / JOURNAL).open("a") as file:
                file.write(json.dumps(line, default=datetime.isoformat) + "\n")
            self._watcher(self.run, entry)
