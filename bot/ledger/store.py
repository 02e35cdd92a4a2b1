"""Reads a few files of the ledger branch on the remote, and appends to them by a plain push."""

import random
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache

from bot.git.mirror import Mirror
from bot.ledger.format import AUTHORS, PULLS, decode, encode, path_of
from bot.ledger.local import content_of
from bot.model.errors import GitError, LedgerError
from bot.model.events import Event
from bot.model.github.host import LEDGER_BRANCH
from bot.model.limits import REPORT_BYTES
from bot.model.regex import regex

_ATTEMPTS = 40
_FORGIVEN_FAILURES = 2
"""After this many pushes that fail outright, the next failure is reported."""
_REFUSAL = regex(
    r"error: 40[134]\b|HTTP 40[134]\b|\bdenied\b|\bdeclined\b|not granted|protected branch|rule violation"
    r"|authentication failed|could not read username|repository.* not found",
    re.IGNORECASE,
)
_README = b"""# morph's ledger

morph appends approvals, checkpoints and trust to this branch. Do not edit, merge or delete it.
"""
# Services that build every pushed branch would otherwise build each append.
_VERCEL_FILE = "vercel.json"
_NO_DEPLOYMENTS = b'{"git": {"deploymentEnabled": false}}\n'
_NO_BUILDS = "[skip ci]"

_decoded = lru_cache(maxsize=16)(decode)


class Ledger:
    def __init__(self, mirror: Mirror, sleep: Callable[[float], None]) -> None:
        self._mirror = mirror
        self._sleep = sleep
        self.tip: str | None = None
        """The branch's newest commit, or None if there is no such branch."""
        self._files: dict[str, bytes] = {}
        """The files that the current decision has read."""
        self._tree = mirror.tree(None)
        self._held: dict[tuple[str, str], bool] = {}
        """The answers of `holds`, by tip and commit."""

    def refresh(self) -> None:
        tips = self._mirror.fetch(f"refs/heads/{LEDGER_BRANCH}")
        tip = tips[0] if tips else None
        if tip != self.tip:
            self._move_to(tip, {})

    def _move_to(self, tip: str | None, files: dict[str, bytes]) -> None:
        self.tip = tip
        self._files = files
        self._tree = self._mirror.tree(tip)

    def forget(self) -> None:
        """Begins a new decision. A change to a file that only earlier decisions read will not stop its append."""
        self._files = {}

    def read(self, paths: Iterable[str]) -> dict[str, bytes]:
        """Returns these files' contents. A file that does not exist yet is empty."""
        paths = list(paths)
        if unread := [path for path in paths if path not in self._files]:
            blobs = self._tree.read(unread, REPORT_BYTES) if self.tip else {}
            contents = {path: content_of(blob) for path, blob in blobs.items()}
            self._files |= dict.fromkeys(unread, b"") | contents
        return {path: self._files[path] for path in paths}

    def events(self, paths: Iterable[str]) -> list[Event]:
        return [event for path, data in self.read(paths).items() for event in _decoded(path, data)]

    def unrecorded(self, events: Iterable[Event]) -> list[Event]:
        """Returns those of the events whose ids are not yet in their files."""
        by_path_and_id = {(path_of(event), event.id): event for event in events}
        paths = {path for path, _ in by_path_and_id}
        recorded = {(path_of(event), event.id) for event in self.events(paths)}
        return [event for key, event in by_path_and_id.items() if key not in recorded]

    def authors(self) -> dict[str, str]:
        """Returns the path of each author's file, with the hash of its content."""
        return {version.path: version.blob for version in self._tree.versions(self._tree.files(AUTHORS))}

    def holds(self, commit: str) -> bool:
        """Tells whether the branch still has what this commit recorded.

        The whole history is fetched only to tell a rewind from an admin's repair of a file.
        """
        if self.tip is None:
            return False
        if (self.tip, commit) not in self._held:
            self._held[self.tip, commit] = self._holds(self.tip, commit)
        return self._held[self.tip, commit]

    def _holds(self, tip: str, commit: str) -> bool:
        if self._is_in_fetched_history(commit):
            return True
        if not self._mirror.fetch(commit, depth=2):
            return False
        if self._has_lines_of(commit):
            return True
        self._mirror.fetch_history(tip)
        return self._is_in_fetched_history(commit)

    def _has_lines_of(self, commit: str) -> bool:
        """Returns whether today's files still start with what this commit wrote. Ledger files only ever grow."""
        changes = self._mirror.changed(self._mirror.find(f"{commit}^"), commit)
        paths = [change.path for change in changes if change.path.startswith(f"{PULLS}/")]
        today = self.read(paths)
        written = self._mirror.tree(commit).read(paths, REPORT_BYTES)
        if not written:
            return False
        return all(blob.data and today[path].startswith(blob.data) for path, blob in written.items())

    def _is_in_fetched_history(self, commit: str) -> bool:
        if self.tip is None:
            return False
        return commit == self.tip or commit in self._mirror.run("rev-list", self.tip)

    def append(self, events: Sequence[Event], message: str, replace: Mapping[str, bytes] | None = None) -> bool:
        """Records the events, and overwrites the files in `replace`.

        Returns False if a file that was read for this decision has changed, so that the caller must decide again.
        A push that only lost a race to some other pull request's is repeated.
        """
        files = self._files_with(events) | dict(replace or {})
        if not files:
            return True
        decided_on = dict(self._files)
        for attempt in range(_ATTEMPTS):
            if self._push(files, message, forgiving=attempt < _FORGIVEN_FAILURES):
                return True
            self._sleep(random.uniform(0, min(2, 0.05 * 2**attempt)))
            self.refresh()
            if self.read(decided_on) != decided_on:
                return False
        raise LedgerError(f"The {LEDGER_BRANCH} branch is too busy to append to. The next run will try again.")

    def _files_with(self, events: Sequence[Event]) -> dict[str, bytes]:
        """Returns the new content of each file that gains one of these events."""
        new: dict[str, list[Event]] = {}
        for event in self.unrecorded(events):
            new.setdefault(path_of(event), []).append(event)
        return {path: _ending_in_newline(self._files[path]) + encode(added) for path, added in new.items()}

    def _push(self, files: dict[str, bytes], message: str, forgiving: bool) -> bool:
        """Returns whether the push landed. When `forgiving`, a push that fails outright is not yet an error."""
        fixed_files = {} if self.tip else {"README.md": _README}
        if not (self.tip and self._tree.versions([_VERCEL_FILE])):
            fixed_files[_VERCEL_FILE] = _NO_DEPLOYMENTS
        commit = self._mirror.commit(self.tip, fixed_files | files, f"{message}\n\n{_NO_BUILDS}")
        try:
            pushed = self._mirror.push(commit, LEDGER_BRANCH)
        except GitError as error:
            if forgiving:
                # It may have landed all the same.
                self.refresh()
                return self._is_in_fetched_history(commit)
            raise LedgerError(f"The ledger could not be written. {_advice_on(error)} ({error})") from error
        if pushed:
            self._move_to(commit, self._files | files)
        return pushed


def _advice_on(failed_push: GitError) -> str:
    if _REFUSAL.search(str(failed_push)):
        return f"The workflow needs `contents: write`, and no rule may stop it pushing to {LEDGER_BRANCH}."
    return "This may pass by itself. `/morph recheck` tries again."


def _ending_in_newline(data: bytes) -> bytes:
    return data.rstrip() + b"\n" if data.strip() else b""
