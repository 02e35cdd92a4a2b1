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
from bot.model.regex import regex

DEPTH = 50
_ALL = 2**31 - 1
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
        self._blobs: set[str] = set()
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
        answer = self.git.run(
            *("fetch", "origin", "--quiet", "--no-tags", "--filter=blob:none", f"--depth={depth or self._depth}"),
            *("--end-of-options", *names),
            ok=None,
        )
        if answer.status and _GONE.search(answer.complaint):
            return None
        if answer.status:
            raise GitError(f"git fetch failed: {answer.complaint}")
        tips = [line.split("\t")[0] for line in (self.root / "FETCH_HEAD").read_text(errors="replace").splitlines()]
        self._tips.update(tips)
        return tips

    def have(self, commit: str) -> bool:
        """Fetches a commit by its name, unless it is here. False if it can no longer be had."""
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
        if missing := set(blobs) - self._blobs:
            self.run(
                *("-c", "fetch.negotiationAlgorithm=noop", "fetch", "origin", "--quiet", "--no-tags"),
                *("--no-write-fetch-head", "--filter=blob:none", "--stdin"),
                stdin="".join(f"{blob}\n" for blob in missing).encode(),
            )
            self._blobs |= missing

    def merge_base(self, left: str, right: str) -> str | None:
        """Fetches more history until both sides are complete back to their fork. Before that, git may be wrong."""
        while self._depth < _ALL and not self._shallow_commits().isdisjoint(
            self.run("rev-list", f"{left}...{right}").split()
        ):
            self._depth = self._depth * 10 if self._depth < 5_000 else _ALL
            self.fetch(left, right)
        return super().merge_base(left, right)

    def fetch_history(self, tip: str) -> None:
        if self._shallow_commits():
            self.fetch(tip, depth=_ALL)

    def fetch_recent(self, tip: str, count: int) -> None:
        cut_off = self._shallow_commits()
        if cut_off and not cut_off.isdisjoint(self.run("rev-list", "--first-parent", f"-{count}", tip).split()):
            self.fetch(tip, depth=max(count + 1, self._depth))

    def _shallow_commits(self) -> set[str]:
        shallow = self.root / "shallow"
        return set(shallow.read_text().split()) if shallow.exists() else set()

    def merges_into(self, left: str, right: str, result: str) -> bool:
        """Whether two commits merge cleanly into exactly the tree of a third."""
        if not (base := self.merge_base(left, right)):
            return False
        ours, theirs = (self.changed(base, side) for side in (left, right))
        # A rename is found among what was added and deleted, and matters only if the other side touched the old path.
        if both := {file.path for file in ours} & {file.path for file in theirs}:
            contested = (file for file in ours + theirs if file.path in both or len(file.versions) == 1)
            self.prefetch(blobs_of(contested))
        answer = self.git.run("merge-tree", "--write-tree", "--no-messages", left, right, ok=(0, 1))
        return answer.status == 0 and answer.output.decode().split()[0] == self.run("rev-parse", f"{result}^{{tree}}")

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
        self._blobs.update(version.blob for version in self.tree(commit).versions(files))
        return commit

    def push(self, commit: str, branch: str) -> bool:
        """Pushes without force. Returns False if someone else moved the branch first."""
        answer = self.git.run("push", "--porcelain", "--no-thin", "origin", f"{commit}:refs/heads/{branch}", ok=None)
        output = f"{answer.output.decode(errors='replace')}{answer.complaint}"
        if answer.status and not _LOST_RACE.search(output):
            raise GitError(f"git push to {branch} failed: {output}")
        return answer.status == 0
