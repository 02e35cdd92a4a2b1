"""A bare, blobless, shallow copy of a remote repository: as little of it as one pass needs."""

import base64
import os
from collections.abc import Collection, Mapping
from concurrent.futures import Executor, Future, wait
from dataclasses import dataclass, field
from pathlib import Path

from bot.git.process import GitProcess
from bot.git.repo import IDENTITY, Repo, blobs_of
from bot.model.errors import GitError
from bot.model.files import FileChange
from bot.model.regex import regex

DEPTH = 50
_WHOLE_HISTORY = 2**31 - 1
_LARGEST_PARTIAL_DEPTH = 5_000
_FETCH = ("fetch", "origin", "--quiet", "--no-tags", "--filter=blob:none")
_GONE = regex(r"couldn't find remote ref|not our ref|unadvertised object|no such remote ref")
_LOST_RACE = regex(
    r"fetch first|non-fast-forward|cannot lock ref|failed to update ref|incorrect old value|already exists"
)


@dataclass(frozen=True, slots=True)
class Remote:
    url: str
    token: str | None = field(default=None, repr=False)


def _environment(folder: Path, remote: Remote) -> dict[str, str]:
    """Configuration goes through the environment, so that the token is in no file and on no command line."""
    settings = {
        "remote.origin.url": remote.url,
        "remote.origin.promisor": "true",
        "remote.origin.partialCloneFilter": "blob:none",
        "protocol.version": "2",
        "credential.helper": "",
        "core.hooksPath": os.devnull,
        "core.fsync": "none",
        "maintenance.auto": "false",
        "http.lowSpeedLimit": "1",
        "http.lowSpeedTime": "60",
    }
    if remote.token:
        basic = base64.b64encode(f"x-access-token:{remote.token}".encode()).decode()
        settings[f"http.{remote.url}.extraHeader"] = f"Authorization: Basic {basic}"
    environment = {**IDENTITY, "GIT_DIR": str(folder), "GIT_CONFIG_COUNT": str(len(settings))}
    for index, (key, value) in enumerate(settings.items()):
        environment |= {f"GIT_CONFIG_KEY_{index}": key, f"GIT_CONFIG_VALUE_{index}": value}
    return environment


class Mirror(Repo):
    def __init__(self, folder: Path, remote: Remote) -> None:
        folder.mkdir()
        super().__init__(GitProcess(folder, _environment(folder, remote)))
        # GitHub's repositories use SHA-1, which newer versions of git no longer assume.
        self.run("init", "--bare", "--quiet", "--template=", "--object-format=sha1")
        self._fetched_blobs: set[str] = set()
        self._depth = DEPTH
        self._tips: set[str] = set()
        self._ahead: dict[tuple[str, ...], Future[list[str] | None]] = {}

    def fetch_ahead(self, threads: Executor, *names: str) -> None:
        """Starts now what the next `fetch` is expected to ask for."""
        self._ahead = {names: threads.submit(self._fetch, names, None)}

    def fetch(self, *names: str, depth: int | None = None) -> list[str] | None:
        """Fetches refs or SHAs with their recent history, and returns their commits, or None if any is missing."""
        ahead, self._ahead = self._ahead, {}
        wait(ahead.values())
        if names in ahead and not depth:
            return ahead[names].result()
        return self._fetch(names, depth)

    def _fetch(self, names: tuple[str, ...], depth: int | None) -> list[str] | None:
        answer = self.git.run(*_FETCH, f"--depth={depth or self._depth}", "--end-of-options", *names, ok=None)
        if answer.status and _GONE.search(answer.complaint):
            return None
        if answer.status:
            raise GitError(f"git fetch failed: {answer.complaint}")
        lines = (self.root / "FETCH_HEAD").read_text(errors="replace").splitlines()
        tips = [line.partition("\t")[0] for line in lines]
        self._tips.update(tips)
        return tips

    def have(self, commit: str) -> bool:
        """Fetches a commit by its name, unless it is here. Returns False if it can no longer be had."""
        return commit in self.available([commit])

    def available(self, commits: Collection[str]) -> set[str]:
        """Returns the commits that are here or can still be fetched. That takes one request, unless some are gone."""
        if missing := set(commits) - self._tips:
            missing -= set(self.run("rev-list", "--stdin", stdin="\n".join(self._tips).encode()).split())
        if not missing or self.fetch(*sorted(missing)) is not None:
            return set(commits)
        # git does not say which of several is gone.
        if len(missing) > 1:
            missing = {commit for commit in sorted(missing) if not self.fetch(commit)}
        return set(commits) - missing

    def prefetch(self, blobs: Collection[str]) -> None:
        missing = set(blobs) - self._fetched_blobs
        if not missing:
            return
        names = "".join(f"{blob}\n" for blob in missing).encode()
        self.run("-c", "fetch.negotiationAlgorithm=noop", *_FETCH, "--no-write-fetch-head", "--stdin", stdin=names)
        self._fetched_blobs |= missing

    def merge_base(self, left: str, right: str) -> str | None:
        """Fetches more history until both sides are complete back to their fork. Before that, git may be wrong."""
        while self._depth < _WHOLE_HISTORY and self._is_cut_off(f"{left}...{right}"):
            self._depth = self._depth * 10 if self._depth < _LARGEST_PARTIAL_DEPTH else _WHOLE_HISTORY
            self.fetch(left, right)
        return super().merge_base(left, right)

    def fetch_history(self, tip: str) -> None:
        if self._shallow_commits():
            self.fetch(tip, depth=_WHOLE_HISTORY)

    def fetch_recent(self, tip: str, count: int) -> None:
        if self._is_cut_off("--first-parent", f"-{count}", tip):
            self.fetch(tip, depth=max(count + 1, self._depth))

    def _is_cut_off(self, *selection: str) -> bool:
        """Returns whether the commits that `git rev-list` selects reach the end of the history that was fetched."""
        oldest_fetched = self._shallow_commits()
        if not oldest_fetched:
            return False
        return not oldest_fetched.isdisjoint(self.run("rev-list", *selection).split())

    def _shallow_commits(self) -> set[str]:
        shallow = self.root / "shallow"
        return set(shallow.read_text().split()) if shallow.exists() else set()

    def merges_into(self, left: str, right: str, result: str) -> bool:
        """Returns whether two commits merge cleanly into exactly the tree of a third."""
        base = self.merge_base(left, right)
        if not base:
            return False
        self._prefetch_for_merge(self.changed(base, left), self.changed(base, right))
        answer = self.git.run("merge-tree", "--write-tree", "--no-messages", left, right, ok=(0, 1))
        if answer.status:
            return False
        merged_tree = answer.output.decode().split()[0]
        return merged_tree == self.run("rev-parse", f"{result}^{{tree}}")

    def _prefetch_for_merge(self, ours: list[FileChange], theirs: list[FileChange]) -> None:
        """Fetches in bulk the blobs that git will read to merge these changes."""
        on_both_sides = {file.path for file in ours} & {file.path for file in theirs}
        if not on_both_sides:
            return
        # git looks for renames among the added and deleted files, which have only one version.
        needed = [file for file in ours + theirs if file.path in on_both_sides or len(file.versions) == 1]
        self.prefetch(blobs_of(needed))

    def commit(self, parent: str | None, files: Mapping[str, bytes], message: str) -> str:
        """Makes a commit that replaces these files and keeps the others, without reading the others."""

        def data(content: bytes) -> bytes:
            return b"data %d\n%b\n" % (len(content), content)

        script = [
            b"commit refs/morph/next\nmark :1\n",
            f"committer {IDENTITY['GIT_COMMITTER_NAME']} <{IDENTITY['GIT_COMMITTER_EMAIL']}> now\n".encode(),
            data(message.encode()),
            f"from {parent}\n".encode() if parent else b"",
            *(f"M 100644 inline {path}\n".encode() + data(content) for path, content in files.items()),
            b"\nget-mark :1\n",
        ]
        commit = self.run("fast-import", "--quiet", "--force", "--date-format=now", stdin=b"".join(script))
        self._fetched_blobs.update(version.blob for version in self.tree(commit).versions(files))
        return commit

    def push(self, commit: str, branch: str) -> bool:
        """Pushes without force. Returns False if someone else moved the branch first."""
        answer = self.git.run("push", "--porcelain", "--no-thin", "origin", f"{commit}:refs/heads/{branch}", ok=None)
        output = f"{answer.output.decode(errors='replace')}{answer.complaint}"
        if answer.status and not _LOST_RACE.search(output):
            raise GitError(f"git push to {branch} failed: {output}")
        return answer.status == 0
