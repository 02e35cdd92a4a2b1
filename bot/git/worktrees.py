"""Worktrees in which agents work, and the branches that they share with the user."""

import os
import shutil
import stat
from copy import copy
from dataclasses import dataclass
from pathlib import Path

from bot.git.diff import raw_entries
from bot.git.process import GitProcess
from bot.git.repo import Repo
from bot.git.writing import NO_HOOKS
from bot.model.errors import GitError

_OPTIONS = (
    *NO_HOOKS,
    *("-c", "core.sparseCheckout=false"),
    *("-c", "core.safecrlf=false"),
    *("-c", "core.fsmonitor=false"),
    *("-c", "submodule.recurse=false"),
)
"""These keep the user's own configuration from changing what a worktree holds."""
_LITTER = ("__pycache__/**", ".pytest_cache/**", "node_modules/**", ".venv/**", ".DS_Store")
"""What running the code leaves behind. It is nobody's work, even in a project that has no `.gitignore` yet."""


@dataclass(frozen=True, slots=True)
class Head:
    commit: str
    checked_out_in: Path | None


def heads(repo: Repo, pattern: str = "") -> dict[str, Head]:
    """Returns the local branches, by name."""
    layout = "--format=%(refname:lstrip=2) %(objectname) %(worktreepath)%00"
    branches = {}
    for line in repo.run("for-each-ref", layout, f"refs/heads/{pattern}").split("\0")[:-1]:
        name, commit, folder = line.lstrip("\n").split(" ", 2)
        branches[name] = Head(commit, Path(folder) if folder else None)
    return branches


def move_branch(repo: Repo, name: str, to: str | None, was: str | None) -> None:
    """Moves a branch, and fails if it is no longer where it `was`. None stands for a branch that does not exist."""
    change = (f"refs/heads/{name}", to) if to else ("-d", f"refs/heads/{name}")
    repo.run(*NO_HOOKS, "update-ref", "-m", "morph", *change, was or "")


class Worktree:
    """A checkout that can be used again whatever an agent does in it. Its folder's name must be new to git."""

    def __init__(self, repo: Repo, folder: Path, commit: str) -> None:
        repo.run(*_OPTIONS, "worktree", "add", "--detach", "--no-checkout", str(folder), commit)
        self.folder = folder
        self._git_dir = repo.common_dir / "worktrees" / folder.name
        location = {
            "GIT_DIR": str(self._git_dir),
            "GIT_WORK_TREE": str(folder),
            "GIT_INDEX_FILE": f"{self._git_dir}/index",
        }
        self._git = GitProcess(folder, {**repo.git.environment, **location})
        self.repo = copy(repo)
        """The repository as this worktree sees it, whatever an agent has done to its `.git`."""
        self.repo.git = self._git
        self.repo.root = folder

    def check_out(self, commit: str, files: str | None = None) -> None:
        """Resets the folder to a commit, with the tree `files` as uncommitted work. Ignored files stay."""
        self._mend()
        self._run("checkout", "--quiet", "--force", "--detach", commit)
        if files:
            self._run("read-tree", "--reset", "-u", files)
        self._run("clean", "-ffdq")

    def snapshot(self, start: str) -> str:
        """Returns the tree of the files as they stand, committed or not."""
        self._mend()
        # The agent may have staged litter itself. What the project tracks there is staged again by `--update`.
        self._run("--no-literal-pathspecs", "reset", "--quiet", start, "--", *(f":(glob)**/{name}" for name in _LITTER))
        self._run("add", "--update")
        self._run("--no-literal-pathspecs", "add", "--all", "--", *(f":(exclude,glob)**/{name}" for name in _LITTER))
        if untouched := self._only_converted(start):
            self._run("update-index", "-z", "--index-info", stdin=untouched)
        return self._run("write-tree")

    def _only_converted(self, start: str) -> str:
        """Returns the old index entries of files that nobody edited, and whose line ends git converted on adding."""
        raw = self._git.run(*_OPTIONS, "diff-index", "--cached", "-z", "--no-renames", "--diff-filter=M", start).output
        before = {}
        for entry in raw_entries(raw):
            is_plain_file = entry.old_mode == entry.new_mode and entry.old_mode.startswith("100")
            if is_plain_file and entry.path.isprintable() and (self.folder / entry.path).is_file():
                before[entry.path] = entry
        if not before:
            return ""
        paths = "".join(f"./{path}\n" for path in before)
        on_disk = self._run("hash-object", "--no-filters", "--stdin-paths", stdin=paths).split()
        untouched = [entry for entry, blob in zip(before.values(), on_disk, strict=True) if blob == entry.old_blob]
        return "".join(f"{entry.old_mode} {entry.old_blob}\t{entry.path}\0" for entry in untouched)

    def remove(self) -> None:
        _delete(self.folder)
        _delete(self._git_dir)

    def head(self) -> tuple[str | None, str | None]:
        """Returns its commit, and the branch that an agent has switched to. A new orphan branch has no commit."""
        head = (self._git_dir / "HEAD").read_text(errors="surrogateescape").strip()
        if not head.startswith("ref: "):
            return head, None
        return self.repo.find("HEAD"), head.removeprefix("ref: refs/heads/")

    def detach(self, commit: str) -> None:
        """Points HEAD at a commit, and leaves the files as they are."""
        self._mend()
        self._run("update-ref", "--no-deref", "HEAD", commit)

    def _mend(self) -> None:
        """Undoes what a killed or careless agent leaves: a lock, half a rebase, a missing or replaced `.git`."""
        self.folder.mkdir(exist_ok=True)
        for name in ("rebase-merge", "rebase-apply", "sequencer"):
            _delete(self._git_dir / name)
        for path in (self._git_dir / "index.lock", self._git_dir / "HEAD.lock", self.folder / ".git"):
            _delete(path)
        (self.folder / ".git").write_text(f"gitdir: {self._git_dir}\n", errors="surrogateescape")

    def _run(self, *args: str, stdin: str = "") -> str:
        answer = self._git.run(*_OPTIONS, *args, stdin=os.fsencode(stdin), ok=None)
        if answer.status:
            command = next(word for word in args if word[0] != "-")
            raise GitError(f"git {command} failed in the agent's worktree: {answer.complaint}")
        return os.fsdecode(answer.output).strip()


def remove_worktrees(repo: Repo, parent: Path) -> None:
    """Removes this folder, and git's record of the worktrees named `<its name>-*`, even half-made ones.

    `git worktree prune` would also forget the user's own worktrees on a disk that is not mounted.
    """
    for path in (parent, *(repo.common_dir / "worktrees").glob(f"{parent.name}-*")):
        _delete(path)


def _delete(path: Path) -> None:
    if path.is_symlink() or not path.is_dir():
        path.unlink(missing_ok=True)
        return
    shutil.rmtree(path, ignore_errors=True)
    if path.exists():
        # Some tools, such as Go's, make their folders read-only.
        for folder in (path, *path.rglob("*")):
            if folder.is_dir() and not folder.is_symlink():
                folder.chmod(stat.S_IRWXU)
        shutil.rmtree(path, ignore_errors=True)
