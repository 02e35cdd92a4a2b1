"""Counts the fixes that files have needed lately. It reads a fixed number of commits, and no file's content."""

import re
from collections import Counter
from collections.abc import Collection

from bot.git.repo import Repo
from bot.model.evidence.risk import RECENT_CHANGES
from bot.model.files import Commit
from bot.model.regex import regex

_FIX = regex(r"\b(?:bug|hot)?fix(?:e[sd]|ing)?\b", re.IGNORECASE)


def is_fix(commit: Commit) -> bool:
    return bool(_FIX.search(commit.message.partition("\n")[0]))


def recent_fixes(repo: Repo, base: str, paths: Collection[str]) -> Counter[str]:
    """Returns, for each path, how many of the latest changes up to `base` were fixes that touched it."""
    if not paths:
        return Counter()
    repo.fetch_recent(base, RECENT_CHANGES)
    commits = repo.commits("--first-parent", f"--max-count={RECENT_CHANGES}", base)
    fixes = "".join(f"{commit.sha} {commit.parents[0]}\n" for commit in commits if commit.parents and is_fix(commit))
    if not fixes:
        return Counter()
    command = ("diff-tree", "--stdin", "-r", "-z", "--name-only", "--no-commit-id", "--no-renames")
    return Counter(repo.run(*command, "--", *paths, stdin=fixes.encode()).split("\0"))
