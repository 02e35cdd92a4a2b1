"""A run's hold on the machine: its locks, its signals, and the clearing up after it or after one that was killed."""

import os
import secrets
import signal
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from bot.agents.process.locks import holding
from bot.agents.process.processes import Processes, end_strays
from bot.agents.records import ALIVE, is_alive, runs_folder
from bot.git.repo import Repo
from bot.git.worktrees import remove_worktrees
from bot.model.errors import MorphError, UsageError
from bot.model.findings import digest_of

_STOP = "stop"
_PATIENCE_SECONDS = 30
STOPPED = "Stopped. Finished tasks are kept, and the same command resumes."


class StoppedError(MorphError):
    """The run was stopped before it was on record."""

    exit_code = 1


@dataclass(frozen=True, slots=True)
class Lease:
    id: str
    records: Path
    worktrees: Path
    """Outside `.git`, where agents' own sandboxes and many test runners would refuse to work."""
    processes: Processes


@contextmanager
def lease(repo: Repo, feature: str) -> Iterator[Lease]:
    run_id = secrets.token_hex(4)
    records = runs_folder(repo) / run_id
    with holding(repo.common_dir / "morph" / "locks" / digest_of(feature)[:16]) as alone:
        if not alone:
            raise UsageError(f"{feature} is already being run. `morph thread list` shows the run; wait, or kill it.")
        clear_up(repo)
        processes = Processes(run_id, records / _STOP)
        folder = Path(tempfile.gettempdir()).resolve() / _folder_name(run_id)
        with holding(records / ALIVE), _stopping_on_signals(processes):
            try:
                # Noted before it is made, so that there is no moment at which a killed run could lose it.
                (records / ALIVE).write_bytes(os.fsencode(folder.parent))
                with _scratch_in(folder):
                    yield Lease(run_id, records, folder, processes)
            except MorphError:
                # Ctrl-C also reaches git, whose failure is then no news.
                if processes.told_to_stop:
                    raise StoppedError(STOPPED) from None
                raise
            finally:
                _remove_traces(repo, records)


def clear_up(repo: Repo) -> None:
    """Removes the processes, worktrees and temporary files of runs that died."""
    for marker in runs_folder(repo).glob(f"*/{ALIVE}"):
        # Another run may be clearing up too. An empty marker is that of a run which has yet to take its lock.
        with suppress(FileNotFoundError):
            if marker.stat().st_size and not is_alive(marker.parent):
                end_strays(f"{marker.parent.name}/")
                _remove_traces(repo, marker.parent)


def _remove_traces(repo: Repo, records: Path) -> None:
    """The marker goes last, so that clearing up can itself be killed."""
    temporary = Path(os.fsdecode((records / ALIVE).read_bytes()))
    remove_worktrees(repo, temporary / _folder_name(records.name))
    (records / ALIVE).unlink()
    if not any(records.iterdir()):
        records.rmdir()


def _folder_name(run_id: str) -> str:
    return f"morph-{run_id}"


@contextmanager
def _scratch_in(folder: Path) -> Iterator[None]:
    """morph's own temporary files go there too."""
    folder.mkdir(0o700)
    usual, tempfile.tempdir = tempfile.tempdir, str(folder)
    try:
        yield
    finally:
        tempfile.tempdir = usual


def stop(repo: Repo, run_id: str) -> None:
    """Asks through a file. A process id could be another's by now, or belong to another container."""
    records, deadline = runs_folder(repo) / run_id, time.monotonic() + _PATIENCE_SECONDS
    if is_alive(records):
        (records / _STOP).touch()
    while is_alive(records):
        if time.monotonic() > deadline:
            raise UsageError(f"Run {run_id} was told to stop and has not yet. Is its process suspended?")
        time.sleep(0.05)
    clear_up(repo)


@contextmanager
def _stopping_on_signals(processes: Processes) -> Iterator[None]:
    """The first signal lets a commit finish. A second ends morph at once, which is safe too."""

    def on_signal(number: int, _: object) -> None:
        processes.signalled = True
        signal.signal(number, signal.SIG_DFL)

    # Under `nohup`, a hang-up stays ignored.
    numbers = [signal.SIGINT, signal.SIGTERM]
    if signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
        numbers.append(signal.SIGHUP)
    usual = {number: signal.signal(number, on_signal) for number in numbers}
    try:
        yield
    finally:
        for number, handler in usual.items():
            signal.signal(number, handler)
