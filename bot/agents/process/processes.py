"""Runs a command that morph cannot vouch for: with no GitHub token, within limits, and leaving nothing behind."""

import os
import secrets
import selectors
import signal
import subprocess
import tempfile
import threading
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from bot.model.files import text_of
from bot.model.limits import MB
from bot.model.regex import regex
from bot.model.wording import counted

KEPT_BYTES = 20 * MB
FLOOD_BYTES = 1_000 * MB
_POLL_SECONDS = 0.05
_MARK = "MORPH_PROCESS"

# Standard input is a pipe that only morph holds open. When morph dies, even by `kill -9`, `read` returns and the
# command's whole process group goes too. The extra subshell keeps the watcher from being the command's child.
_WATCHED = 'exec 3<&0 <"$1"; ( (read -r _ <&3; kill -s KILL 0) >/dev/null 2>&1 & ); exec sh -c "$2" 3<&-'

_TOKEN_NAME = regex(r"(?:^|_)(?:GH|GITHUB)_(?:\w+_)?(?:TOKEN|PAT|KEY)(?:_|$)|^(?:ACTIONS|MORPH|INPUT)_\w*TOKEN$")
_TOKEN_VALUE = regex(r"\b(?:gh[pousr]|github_pat)_\w{20}")
# The runner's command files reach later steps, and git's variables would aim the command at the user's checkout.
_WITHHELD = regex(
    r"(?:ACTIONS|INPUT)_.*|GITHUB_(?:ENV|PATH|OUTPUT|STATE|STEP_SUMMARY)"
    r"|GIT_(?:DIR|WORK_TREE|INDEX_FILE|ASKPASS|CONFIG_(?:COUNT|PARAMETERS|KEY_\d+|VALUE_\d+))"
)


class Interrupted(Exception):
    """The run was told to stop."""


@dataclass(frozen=True, slots=True)
class Finished:
    status: int
    output: str
    complaints: str
    timed_out: bool = False
    problem: str = ""
    """Why it did not end well. Empty if it did."""


def without_tokens(environment: Mapping[str, str]) -> dict[str, str]:
    """Also drops the variables that hold a token under another name."""
    named = {name for name in environment if _TOKEN_NAME.search(name.upper())}
    tokens = [environment[name] for name in named if len(environment[name]) >= 16]
    return {
        name: value
        for name, value in environment.items()
        if name not in named
        and not _WITHHELD.fullmatch(name)
        and not _TOKEN_VALUE.search(value)
        and not any(token in value for token in tokens)
    }


class Processes:
    """Starts the commands of one run, and ends them when the run is stopped."""

    def __init__(self, run_id: str, stop_file: Path) -> None:
        self._run_id, self._stop_file = run_id, stop_file
        self.signalled = False
        self._failing = threading.Event()

    @property
    def told_to_stop(self) -> bool:
        return self.signalled or self._stop_file.exists()

    @contextmanager
    def pool(self, workers: int) -> Iterator[Executor]:
        """Threads that run commands. If anything fails, the other commands are ended rather than waited for."""
        with ThreadPoolExecutor(workers) as pool:
            try:
                yield pool
            except BaseException:
                self._failing.set()
                raise

    def run(self, command: str, folder: Path, text: str, variables: Mapping[str, str], seconds: float) -> Finished:
        """`text` is the command's standard input."""
        if self.told_to_stop or self._failing.is_set():
            raise Interrupted
        mark = f"{self._run_id}/{secrets.token_hex(8)}"
        with tempfile.NamedTemporaryFile(dir=folder.parent) as source:
            source.write(text.encode(errors="replace"))
            source.flush()
            with subprocess.Popen(
                ["sh", "-c", _WATCHED, "sh", source.name, command],
                cwd=folder,
                env={**without_tokens(os.environ), **variables, "PWD": str(folder), _MARK: mark},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                start_new_session=True,
            ) as process:
                try:
                    return self._follow(process, seconds)
                finally:
                    with suppress(ProcessLookupError, PermissionError):
                        os.killpg(process.pid, signal.SIGKILL)
                    end_strays(mark)

    def _follow(self, process: "subprocess.Popen[bytes]", seconds: float) -> Finished:
        deadline, output = time.monotonic() + seconds, _Output(process)
        # A child may hold the pipes open long after the command has ended, so their end is not waited for.
        while process.poll() is None:
            if self.told_to_stop or self._failing.is_set():
                raise Interrupted
            if time.monotonic() > deadline:
                problem = f"was stopped after {counted(round(seconds), 'second')}"
                return Finished(-signal.SIGKILL, *output.texts(), timed_out=True, problem=problem)
            if output.size > FLOOD_BYTES:
                problem = f"was stopped after printing {FLOOD_BYTES // MB:,} MB"
                return Finished(-signal.SIGKILL, *output.texts(), problem=problem)
            if output.is_open:
                output.read(_POLL_SECONDS)
            else:
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_POLL_SECONDS)
        output.read(0)
        status = process.returncode
        problem = f"exited with status {status}" if status > 0 else f"was ended by signal {-status}"
        return Finished(status, *output.texts(), problem=problem if status else "")


class _Output:
    """The last part of what a process prints on each stream."""

    def __init__(self, process: "subprocess.Popen[bytes]") -> None:
        self.size = 0
        self._selector = selectors.PollSelector()
        self._kept = [bytearray(), bytearray()]
        for stream, kept in zip((process.stdout, process.stderr), self._kept, strict=True):
            assert stream
            self._selector.register(stream, selectors.EVENT_READ, kept)

    @property
    def is_open(self) -> bool:
        return bool(self._selector.get_map())

    def read(self, patience: float) -> None:
        """Takes all that the pipes hold now."""
        for key, _ in self._selector.select(patience):
            if not (data := os.read(key.fd, 2 * MB)):
                self._selector.unregister(key.fileobj)
            self.size += len(data)
            key.data.extend(data)
            del key.data[:-KEPT_BYTES]

    def texts(self) -> tuple[str, str]:
        return text_of(bytes(self._kept[0])), text_of(bytes(self._kept[1]))


def end_strays(mark: str) -> None:
    """Ends the processes that left their group but still carry this mark, or one that begins with it. Linux only."""
    wanted = f"\0{_MARK}={mark}".encode()
    if not Path("/proc").is_dir():
        return
    # This runs after every command, and `pathlib` would take most of its time.
    for pid in filter(str.isdigit, os.listdir("/proc")):  # noqa: PTH208
        with suppress(OSError), open(f"/proc/{pid}/environ", "rb", buffering=0) as environment:  # noqa: PTH123
            if wanted in b"\0" + environment.read():
                os.kill(int(pid), signal.SIGKILL)
