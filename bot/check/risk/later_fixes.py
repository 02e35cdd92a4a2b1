"""Finds out which merged changes needed a fix, by following each source line forward through the history."""

import os
import re
from collections.abc import Collection, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TypeVar

from bot.check.risk.recent_fixes import is_fix
from bot.config.paths import PathKinds
from bot.config.settings import Settings
from bot.git.process import GitProcess
from bot.git.repo import Repo
from bot.model.evidence.risk import PROGRAM_SUFFIXES, Hindsight
from bot.model.files import Commit
from bot.model.regex import regex

Key = TypeVar("Key", bound=Hashable)

WINDOW_SECONDS = 90 * 24 * 60 * 60
_HUNK = regex(rb"@@ -(\d+)(?:,(\d+))? \+\d+(?:,(\d+))? @@")


@dataclass(slots=True)
class _FilePatch:
    commit: str
    old_path: str = ""
    new_path: str = ""
    hunks: list[tuple[int, int, int]] = field(default_factory=list)
    """For each, the index of the first old line, and the numbers of deleted and added lines."""


def later_fixes(
    repo: Repo, tip: str, merges: Mapping[Key, Collection[str]], settings: Settings
) -> dict[Key, Hindsight]:
    """Says what became of each merge, given the commits that it landed. It reads the history from the oldest one on.

    A merge is left out if it changed no source file, or if none of its commits is on the first-parent line of `tip`.
    """
    merge_of = {sha: key for key, shas in merges.items() for sha in shas}
    commits = _since_oldest(repo, tip, merge_of.keys())
    if not commits:
        return {}
    kinds = PathKinds(settings)
    landed_at: dict[Key, int] = {}
    fixed_by: dict[Key, str] = {}
    writers: dict[str, list[Key | None]] = {}
    for patch in _patches(repo, list(commits.values())):
        commit, writer = commits[patch.commit], merge_of.get(patch.commit)
        lines = writers.pop(patch.old_path, [])
        rewritten = _apply(patch, lines, writer)
        writers[patch.new_path] = lines
        path = patch.new_path or patch.old_path
        if not path or not kinds.is_source(path):
            lines.clear()
            continue
        if writer is not None:
            landed_at[writer] = commit.timestamp
        if is_fix(commit):
            for merge in rewritten - {writer}:
                if commit.timestamp - landed_at[merge] <= WINDOW_SECONDS:
                    fixed_by.setdefault(merge, commit.sha)
    end = max(commit.timestamp for commit in commits.values())
    return {key: Hindsight(fixed_by.get(key), end - at >= WINDOW_SECONDS) for key, at in landed_at.items()}


def _since_oldest(repo: Repo, tip: str, shas: Collection[str]) -> dict[str, Commit]:
    """Returns the first-parent line from the oldest of these commits to the tip, oldest first."""
    line = repo.run("rev-list", "--first-parent", tip, "--").split()
    count = max((index + 1 for index, sha in enumerate(line) if sha in shas), default=0)
    return {commit.sha: commit for commit in reversed(repo.commits("--first-parent", f"--max-count={count}", tip))}


def _apply(patch: _FilePatch, lines: list[Key | None], writer: Key | None) -> set[Key]:
    """Updates who wrote each line of a file, and returns those whose lines the patch replaced or deleted."""
    rewritten: set[Key] = set()
    for start, deleted, added in reversed(patch.hunks):
        lines.extend([None] * (start + deleted - len(lines)))
        rewritten.update(merge for merge in lines[start : start + deleted] if merge is not None)
        lines[start : start + deleted] = [writer] * added
    return rewritten


def _patches(repo: Repo, commits: list[Commit]) -> Iterator[_FilePatch]:
    """Returns what each commit did to each file of source code, against its first parent."""
    git = GitProcess(repo.root, {**repo.git.environment, "GIT_LITERAL_PATHSPECS": "0"})
    pairs = "".join(f"{' '.join([commit.sha, *commit.parents[:1]])}\n" for commit in commits)
    command = ["-c", "core.quotePath=false", "diff-tree", "--stdin", "--root", "-r", "--patch", "--unified=0"]
    options = ["--find-renames", "--text", "--no-prefix", "--format=commit %H"]
    patterns = [f"*.{suffix}" for suffix in PROGRAM_SUFFIXES]
    output = git.run(*command, *options, "--", *patterns, stdin=pairs.encode()).output
    return _parsed(output.split(b"\n"))


def _parsed(output: Iterable[bytes]) -> Iterator[_FilePatch]:
    commit = ""
    patch = None
    for line in output:
        if line.startswith(b"commit "):
            commit = line.split()[1].decode()
        elif line.startswith(b"diff --git "):
            if patch:
                yield patch
            patch = _FilePatch(commit)
        elif patch and line.startswith(b"@@") and (hunk := _HUNK.match(line)):
            first, deleted, added = (int(number or 1) for number in hunk.groups())
            # A hunk that deletes nothing names the line before it.
            patch.hunks.append((first - 1 if deleted else first, deleted, added))
        elif patch and not patch.hunks:
            _read_header(line, patch)
    if patch:
        yield patch


def _read_header(line: bytes, patch: _FilePatch) -> None:
    if header := re.fullmatch(rb'(---|\+\+\+|rename from|rename to) "?(.*?)"?\t?', line):
        path = "" if header[2] == b"/dev/null" else os.fsdecode(header[2])
        if header[1] in (b"---", b"rename from"):
            patch.old_path = path
        else:
            patch.new_path = path
