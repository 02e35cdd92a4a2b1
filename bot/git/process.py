"""Runs git, and turns its failures into messages."""

import logging
import os
import subprocess
import tempfile
import time
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from bot.model.errors import GitError

_log = logging.getLogger(__name__)

_MOST_LOGGED_ARGUMENTS = 14
_ALWAYS = {
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_NO_REPLACE_OBJECTS": "1",
    # Some of git's messages are read, so they must not be translated.
    "LANGUAGE": "C",
    "LC_ALL": "C",
}


@dataclass(frozen=True, slots=True)
class GitAnswer:
    status: int
    output: bytes
    complaint: str
    """What git wrote to standard error."""


@dataclass(frozen=True)
class GitProcess:
    folder: Path
    environment: Mapping[str, str] = field(default_factory=dict, repr=False)

    def with_variables(self, variables: Mapping[str, str]) -> "GitProcess":
        return GitProcess(self.folder, {**self.environment, **variables})

    def run(self, *args: str, stdin: bytes = b"", ok: Collection[int] | None = (0,)) -> GitAnswer:
        """Runs git, and raises `GitError` unless its exit status is in `ok`. With `ok=None`, any status will do."""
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
        """Runs git, and gives its output as it comes. git is stopped when the block ends."""
        started = time.perf_counter()
        process = self._start(args, stdin)
        assert process.stdout is not None
        try:
            yield process.stdout
        finally:
            process.kill()
            process.communicate()
            _log_call(args, "read", started)

    def _start(self, args: tuple[str, ...], stdin: bytes) -> subprocess.Popen[bytes]:
        if not stdin:
            return self._execute(args, subprocess.DEVNULL)
        # A file, unlike a pipe, cannot fill up while git waits for its output to be read.
        with tempfile.TemporaryFile() as source:
            source.write(stdin)
            source.seek(0)
            return self._execute(args, source)

    def _execute(self, args: tuple[str, ...], stdin: IO[bytes] | int) -> subprocess.Popen[bytes]:
        try:
            return subprocess.Popen(
                ["git", *args],
                cwd=self.folder,
                env={**os.environ, **_ALWAYS, **self.environment},
                stdin=stdin,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
            )
        except (FileNotFoundError, NotADirectoryError) as error:
            if error.filename == "git":
                raise GitError("git is not installed, or not on PATH.") from error
            raise GitError(f"{self.folder} is not a folder.") from error


def _log_call(args: tuple[str, ...], outcome: str, started: float) -> None:
    shown = " ".join(args[:_MOST_LOGGED_ARGUMENTS])
    if len(args) > _MOST_LOGGED_ARGUMENTS:
        shown += " ..."
    _log.debug("git %s: %s in %.0f ms", shown, outcome, 1000 * (time.perf_counter() - started))
