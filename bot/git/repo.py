"""A repository on this machine."""

import os
import re
import shutil
import tempfile
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from bot.git.diff import file_changes, versions_by_commit
from bot.git.process import GitProcess
from bot.git.tree import GitTree, read_blobs
from bot.model.errors import LimitError, UsageError
from bot.model.files import Blob, Commit, FileChange, FileKind, Version
from bot.model.limits import CHANGED_FILES

IDENTITY = {
    f"GIT_{role}_{field}": value
    for role in ("AUTHOR", "COMMITTER")
    for field, value in (("NAME", "morph"), ("EMAIL", "morph@users.noreply.github.com"))
}
_EMPTY_TREES = {
    "sha1": "4b825dc642cb6eb9a060e54bf8d69288fbee4904",
    "sha256": "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321",
}
_USUAL_BASES = [f"refs/remotes/origin/{name}" for name in ("HEAD", "main", "master")] + [
    f"refs/heads/{name}" for name in ("main", "master", "trunk", "develop")
]


def blobs_of(files: Iterable[FileChange]) -> list[str]:
    return [version.blob for file in files for version in file.versions if version.kind is not FileKind.SUBMODULE]


class Repo:
    def __init__(self, git: GitProcess, object_format: str = "sha1") -> None:
        self.git = git
        self.root = git.folder
        self.empty_tree = _EMPTY_TREES[object_format]
        self._object_format = object_format

    @staticmethod
    def open(path: Path) -> "Repo":
        answer = GitProcess(path).run(
            "rev-parse", "--show-object-format", "--is-bare-repository", "--show-cdup", ok=None
        )
        if answer.status:
            advice = answer.complaint
            if "not a git repo" in advice:
                advice = "Run morph inside one, or pass --repo."
            raise UsageError(f"{path} is not a git repository that morph can read. {advice}")
        object_format, _, *up = answer.output.decode().split()
        return Repo(GitProcess(path.joinpath(*up).resolve()), object_format)

    def run(self, *args: str, stdin: bytes = b"") -> str:
        return os.fsdecode(self.git.run(*args, stdin=stdin).output).rstrip("\n")

    @cached_property
    def common_dir(self) -> Path:
        """`.git`, shared by all worktrees."""
        return Path(self.run("rev-parse", "--path-format=absolute", "--git-common-dir"))

    def find(self, revision: str) -> str | None:
        """The commit that a name stands for."""
        answer = self.git.run("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}", ok=None)
        return None if answer.status else answer.output.decode().strip()

    def resolve(self, revision: str) -> str:
        if commit := self.find(revision):
            return commit
        raise UsageError(f"No branch, tag or commit is named {revision!r} here. Check the spelling, or fetch it.")

    def branch(self) -> str:
        """Empty when HEAD is detached."""
        return self.run("branch", "--show-current")

    def default_base(self) -> str | None:
        """What a pull request from here would most likely go into. None before the first commit."""
        present = set(self.run("for-each-ref", "--format=%(refname)", *_USUAL_BASES).split())
        for ref in _USUAL_BASES:
            if ref in present:
                return ref
        return "HEAD" if self.find("HEAD") else None

    def merge_base(self, left: str, right: str) -> str | None:
        return self.git.run("merge-base", left, right, ok=(0, 1)).output.decode().strip() or None

    def is_ancestor(self, ancestor: str, of: str) -> bool:
        return self.git.run("merge-base", "--is-ancestor", ancestor, of, ok=None).status == 0

    def tree(self, revision: str | None) -> GitTree:
        """None is the empty tree."""
        return GitTree(self.git, revision or self.empty_tree, self.prefetch)

    def prefetch(self, blobs: Collection[str]) -> None:
        """Brings blobs here in bulk. A full clone has them all."""

    def fetch_history(self, tip: str) -> None:
        """Brings all of a commit's ancestors here. A user's clone is left as it is."""

    def fetch_recent(self, tip: str, count: int) -> None:
        """Brings a commit's latest first-parent ancestors here. A user's clone is left as it is."""

    def blobs(self, versions: Sequence[Version], limit: int) -> Iterator[Blob]:
        self.prefetch([version.blob for version in versions])
        return read_blobs(self.git, versions, limit)

    def changed(self, base: str | None, head: str) -> list[FileChange]:
        """The files that differ, without renames or line counts, so no content is read."""
        files = self._diff("--no-renames", base or self.empty_tree, head)
        if len(files) > CHANGED_FILES:
            raise LimitError(
                f"{len(files):,} files change, and morph reads at most {CHANGED_FILES:,}. Split the change."
            )
        return files

    def diff(self, base: str | None, head: str, prefetch: Iterable[str] = ()) -> list[FileChange]:
        """With renames and line counts. `prefetch` names more blobs to bring in the same request."""
        self.prefetch([*blobs_of(self.changed(base, head)), *prefetch])
        return self._diff("--find-renames", "--numstat", base or self.empty_tree, head)

    def added_lines(self, base: str, head: str, paths: Sequence[str]) -> set[int]:
        """In one file, given both its names if it was renamed."""
        patch = self.git.run("diff-tree", "--patch", "--text", "-M", "--unified=0", base, head, "--", *paths).output
        hunks = re.findall(rb"^@@ -\S+ \+(\d+)(?:,(\d+))? @@", patch, re.MULTILINE)
        return {line for start, count in hunks for line in range(int(start), int(start) + int(count or 1))}

    def patch_id(self, base: str, head: str) -> str:
        """Names a difference loosely, whatever its place in the files. Too loose to carry an approval."""
        self.prefetch(blobs_of(self.changed(base, head)))
        patch = self.git.run("diff-tree", "-r", "--patch", "--unified=0", "--full-index", "--no-renames", base, head)
        return self.run("patch-id", "--stable", stdin=patch.output)

    def _diff(self, *args: str) -> list[FileChange]:
        # A `-diff` attribute would blank the line counts.
        git = GitProcess(self.root, {**self.git.environment, "GIT_ATTR_SOURCE": self.empty_tree})
        return file_changes(git.run("diff-tree", "-r", "-z", "--raw", "--ignore-submodules=none", *args).output)

    def commits(self, *selection: str) -> list[Commit]:
        """What `git rev-list` selects, newest first."""
        layout = "--format=%H%n%P%n%aN%n%aE%n%ct%n%B%x00"
        output = self.git.run("rev-list", "--no-commit-header", layout, *selection, "--").output
        entries = (entry.lstrip("\n").split("\n", 5) for entry in output.decode(errors="replace").split("\0")[:-1])
        return [
            Commit(sha, tuple(parents.split()), author, email, int(timestamp or 0), message.strip())
            for sha, parents, author, email, timestamp, message in entries
        ]

    def written_by(self, commits: Sequence[Commit]) -> list[tuple[str, Version]]:
        """Every version of a file that these commits wrote, with the commit that wrote it."""
        names = "".join(f"{commit.sha}\n" for commit in commits).encode()
        output = self.git.run("diff-tree", "--stdin", "-r", "-z", "-c", "--raw", "--root", "--no-renames", stdin=names)
        return [pair for pair in versions_by_commit(output.output) if pair[1].kind is not FileKind.SUBMODULE]

    @contextmanager
    def with_working_tree(self) -> Iterator[tuple["Repo", str]]:
        """A view of this repository with one more commit: the working tree, untracked files included.

        The commit's objects and index live in a temporary folder, so the repository is left as it was.
        """
        index, objects = self.run(
            "rev-parse", "--path-format=absolute", "--git-path", "index", "--git-path", "objects"
        ).split("\n")
        with tempfile.TemporaryDirectory(prefix="morph-") as scratch:
            if Path(index).exists():
                shutil.copy2(index, Path(scratch, "index"))
            Path(scratch, "info").mkdir()
            Path(scratch, "info", "alternates").write_bytes(os.fsencode(objects))
            environment = {"GIT_INDEX_FILE": f"{scratch}/index", "GIT_OBJECT_DIRECTORY": scratch}
            view = Repo(GitProcess(self.root, {**self.git.environment, **IDENTITY, **environment}), self._object_format)
            view.run(
                "-c",
                "core.looseCompression=0",
                "-c",
                "core.safecrlf=false",
                "-c",
                "core.splitIndex=false",
                "add",
                "--all",
            )
            head = self.find("HEAD")
            parent = ["-p", head] if head else []
            yield view, view.run("commit-tree", "--no-gpg-sign", "-m", "", *parent, view.run("write-tree"))
