"""Runs git, and turns its failures into messages."""

import logging
import os
import tempfile
import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, Any

from bot.model.errors import GitError

# Without this, GitPython's import fails with a page of advice when git is missing; `_start` says it in a line.
os.environ.setdefault("GIT_PYTHON_REFRESH", "quiet")

from git import Git, GitCommandNotFound

_log = logging.getLogger(__name__)

_MOST_LOGGED_ARGUMENTS = 14
_ALWAYS = {"GIT_LITERAL_PATHSPECS": "1", "GIT_TERMINAL_PROMPT": "0", "GIT_NO_REPLACE_OBJECTS": "1"}


@dataclass(frozen=True, slots=True)
class GitAnswer:
    status: int
    output: bytes
    complaint: str


@dataclass(frozen=True)
class GitProcess:
    folder: Path
    environment: Mapping[str, str] = field(default_factory=dict, repr=False)

    def run(self, *args: str, stdin: bytes = b"", ok: Collection[int] | None = (0,)) -> GitAnswer:
        """With `ok=None`, any exit status is the caller's to judge."""
        started = time.perf_counter()
        process = self._start(args, stdin)
        output, complaint = process.communicate()
        _log_call(args, f"exit {process.returncode}", started)
        answer = GitAnswer(process.returncode, output, complaint.decode(errors="replace").strip())
        if ok is not None and answer.status not in ok:
            command = next(arg for arg in args if arg[0] != "-" and "=" not in arg)
            raise GitError(f"git {command} failed: {answer.complaint}")
        return answer

    @contextmanager
    def stream(self, *args: str, stdin: bytes = b"") -> Iterator[IO[bytes]]:
        started = time.perf_counter()
        process = self._start(args, stdin)
        try:
            yield process.stdout
        finally:
            process.kill()
            process.communicate()
            _log_call(args, "read", started)

    def _start(self, args: tuple[str, ...], stdin: bytes) -> Any:
        if not stdin:
            return self._execute(args, None)
        # A file, unlike a pipe, cannot fill up while git waits for its output to be read.
        with tempfile.TemporaryFile() as source:
            source.write(stdin)
            source.seek(0)
            return self._execute(args, source)

    def _execute(self, args: tuple[str, ...], stdin: IO[bytes] | None) -> Any:
        git: Any = Git(self.folder)
        try:
            return git.execute(["git", *args], istream=stdin, as_process=True, env={**_ALWAYS, **self.environment})
        except GitCommandNotFound as error:
            raise GitError("git is not installed, or not on PATH.") from error


def _log_call(args: tuple[str, ...], outcome: str, started: float) -> None:
    shown = " ".join(args[:_MOST_LOGGED_ARGUMENTS])
    if len(args) > _MOST_LOGGED_ARGUMENTS:
        shown += " ..."
    _log.debug("git %s: %s in %.0f ms", shown, outcome, 1000 * (time.perf_counter() - started))
