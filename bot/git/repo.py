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
    "GIT_AUTHOR_NAME": "morph",
    "GIT_AUTHOR_EMAIL": "morph@users.noreply.github.com",
    "GIT_COMMITTER_NAME": "morph",
    "GIT_COMMITTER_EMAIL": "morph@users.noreply.github.com",
}
_EMPTY_TREES = {
    "sha1": "4b825dc642cb6eb9a060e54bf8d69288fbee4904",
    "sha256": "6ef19b41225c5369f1c104d45d8d85efa9b057b53b14b4b9b939dd74decc5321",
}
_USUAL_BASES = (
    "refs/remotes/origin/HEAD",
    "refs/remotes/origin/main",
    "refs/remotes/origin/master",
    "refs/heads/main",
    "refs/heads/master",
    "refs/heads/trunk",
    "refs/heads/develop",
)
_PLAIN_ADD = ("-c", "core.looseCompression=0", "-c", "core.safecrlf=false", "-c", "core.splitIndex=false", "add")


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
        object_format, _, *way_to_root = answer.output.decode().split()
        return Repo(GitProcess(path.joinpath(*way_to_root).resolve()), object_format)

    def run(self, *args: str, stdin: bytes = b"") -> str:
        """Runs git, and returns its output as text."""
        return os.fsdecode(self.git.run(*args, stdin=stdin).output).rstrip("\n")

    @cached_property
    def common_dir(self) -> Path:
        """The `.git` folder that all worktrees share."""
        return Path(self.run("rev-parse", "--path-format=absolute", "--git-common-dir"))

    def find(self, revision: str) -> str | None:
        """Returns the commit that a name stands for, or None if there is none."""
        answer = self.git.run("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}", ok=None)
        return None if answer.status else answer.output.decode().strip()

    def resolve(self, revision: str) -> str:
        if commit := self.find(revision):
            return commit
        raise UsageError(f"No branch, tag or commit is named {revision!r} here. Check the spelling, or fetch it.")

    def branch(self) -> str:
        """Returns the current branch's name, which is empty when HEAD is detached."""
        return self.run("branch", "--show-current")

    def default_base(self) -> str | None:
        """Returns the ref that a pull request from here would most likely go into, or None before the first commit."""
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
        """Returns a commit's files. None stands for the empty tree."""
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
        """Returns the files that differ, without renames or line counts, so that no content is read."""
        files = self._diff("--no-renames", base or self.empty_tree, head)
        if len(files) > CHANGED_FILES:
            raise LimitError(
                f"{len(files):,} files change, and morph reads at most {CHANGED_FILES:,}. Split the change."
            )
        return files

    def diff(self, base: str | None, head: str, prefetch: Iterable[str] = ()) -> list[FileChange]:
        """Returns the files that differ, with renames and line counts. `prefetch` names more blobs to fetch as well."""
        self.prefetch([*blobs_of(self.changed(base, head)), *prefetch])
        return self._diff("--find-renames", "--numstat", base or self.empty_tree, head)

    def added_lines(self, base: str, head: str, paths: Sequence[str]) -> set[int]:
        """Returns the numbers of the lines added to one file. `paths` holds both its names if it was renamed."""
        patch = self.git.run("diff-tree", "--patch", "--text", "-M", "--unified=0", base, head, "--", *paths).output
        lines: set[int] = set()
        for start, count in re.findall(rb"^@@ -\S+ \+(\d+)(?:,(\d+))? @@", patch, re.MULTILINE):
            lines.update(range(int(start), int(start) + int(count or 1)))
        return lines

    def patch_id(self, base: str, head: str) -> str:
        """Returns a hash of a difference that ignores its place in the files, so it is too loose for an approval."""
        self.prefetch(blobs_of(self.changed(base, head)))
        patch = self.git.run("diff-tree", "-r", "--patch", "--unified=0", "--full-index", "--no-renames", base, head)
        return self.run("patch-id", "--stable", stdin=patch.output)

    def _diff(self, *args: str) -> list[FileChange]:
        # A `-diff` attribute would blank the line counts.
        git = self.git.with_variables({"GIT_ATTR_SOURCE": self.empty_tree})
        return file_changes(git.run("diff-tree", "-r", "-z", "--raw", "--ignore-submodules=none", *args).output)

    def commits(self, *selection: str) -> list[Commit]:
        """Returns the commits that `git rev-list` selects, newest first."""
        layout = "--format=%H%n%P%n%aN%n%aE%n%ct%n%B%x00"
        output = self.git.run("rev-list", "--no-commit-header", layout, *selection, "--").output
        commits = []
        for entry in output.decode(errors="replace").split("\0")[:-1]:
            sha, parents, author, email, timestamp, message = entry.lstrip("\n").split("\n", 5)
            commits.append(Commit(sha, tuple(parents.split()), author, email, int(timestamp or 0), message.strip()))
        return commits

    def written_by(self, commits: Sequence[Commit]) -> list[tuple[str, Version]]:
        """Returns every version of a file that these commits wrote, each after the commit that wrote it."""
        names = "".join(f"{commit.sha}\n" for commit in commits).encode()
        answer = self.git.run("diff-tree", "--stdin", "-r", "-z", "-c", "--raw", "--root", "--no-renames", stdin=names)
        written = versions_by_commit(answer.output)
        return [(commit, version) for commit, version in written if version.kind is not FileKind.SUBMODULE]

    @contextmanager
    def with_working_tree(self) -> Iterator[tuple["Repo", str]]:
        """Gives a view of this repository, and a commit in it of the working tree, untracked files included.

        The commit's objects and index live in a temporary folder, so the repository is left as it was.
        """
        with tempfile.TemporaryDirectory(prefix="morph-") as scratch:
            view = self._view_writing_to(Path(scratch))
            view.run(*_PLAIN_ADD, "--all")
            head = self.find("HEAD")
            parent = ["-p", head] if head else []
            yield view, view.run("commit-tree", "--no-gpg-sign", "-m", "", *parent, view.run("write-tree"))

    def _view_writing_to(self, scratch: Path) -> "Repo":
        """Returns a view that reads this repository's objects, and keeps its index and new objects in `scratch`."""
        locations = self.run("rev-parse", "--path-format=absolute", "--git-path", "index", "--git-path", "objects")
        index, objects = locations.split("\n")
        if Path(index).exists():
            shutil.copy2(index, scratch / "index")
        (scratch / "info").mkdir()
        (scratch / "info" / "alternates").write_bytes(os.fsencode(objects))
        variables = {**IDENTITY, "GIT_INDEX_FILE": f"{scratch}/index", "GIT_OBJECT_DIRECTORY": str(scratch)}
        return Repo(self.git.with_variables(variables), self._object_format)
