"""Makes commits from trees, without a checkout and without touching the user's index."""

import os
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass

from bot.git.diff import raw_entries
from bot.git.repo import IDENTITY, Repo

NO_HOOKS = ("-c", f"core.hooksPath={os.devnull}")


@dataclass(frozen=True, slots=True)
class Merged:
    tree: str
    conflicts: tuple[str, ...] = ()


def commit(repo: Repo, tree: str, message: str, *parents: str) -> str:
    """Makes a commit in morph's name, so that it needs no git identity and is never taken for a person's work."""
    git = repo.git.with_variables(IDENTITY)
    arguments = [word for parent in parents for word in ("-p", parent)]
    text = message.replace("\0", "").encode(errors="replace")
    return git.run("commit-tree", "--no-gpg-sign", *arguments, tree, stdin=text).output.decode().strip()


def merged(repo: Repo, left: str, right: str) -> Merged:
    answer = repo.git.run("merge-tree", "--write-tree", "--name-only", "--no-messages", "-z", left, right, ok=(0, 1))
    tree, *paths = filter(None, os.fsdecode(answer.output).split("\0"))
    if not answer.status:
        return Merged(tree)
    # A conflict over a folder's new name lists no file.
    return Merged(tree, tuple(paths or ["a renamed folder"]))


def stored(repo: Repo, data: bytes) -> str:
    """Stores the content as an ordinary file, and returns its entry for `edited`."""
    return f"100644 {repo.run('hash-object', '-w', '--stdin', stdin=data)}"


def entries_changed(repo: Repo, base: str, head: str) -> dict[str, str]:
    """Returns the entries that make `head` out of `base`, for `edited`."""
    raw = repo.git.run("diff-tree", "-r", "-z", "--no-renames", base, head).output
    return {entry.path: f"{entry.new_mode} {entry.new_blob}" for entry in raw_entries(raw)}


def edited(repo: Repo, tree: str, entries: Mapping[str, str]) -> str:
    """Returns the tree with these paths set to a mode and a blob. Mode 0 removes the path."""
    with tempfile.TemporaryDirectory(prefix="morph-") as scratch:
        git = repo.git.with_variables({"GIT_INDEX_FILE": f"{scratch}/index"})
        options = (*NO_HOOKS, "-c", "core.splitIndex=false", "-c", "core.fsmonitor=false")
        git.run(*options, "read-tree", "--no-sparse-checkout", tree)
        lines = "".join(f"{entry}\t{path}\0" for path, entry in entries.items())
        git.run(*options, "update-index", "-z", "--index-info", stdin=os.fsencode(lines))
        return git.run(*options, "write-tree").output.decode().strip()
