"""The branch `morph/<feature>`. Its commits and ticks are all the state that a run needs to resume."""

import threading
from pathlib import Path

from bot.git.repo import Repo
from bot.git.worktrees import Head, heads, move_branch
from bot.git.writing import commit, merged
from bot.model.errors import GitError, UsageError
from bot.model.findings import digest_of
from bot.model.regex import regex
from bot.model.wording import listed

_STAND_IN = ".next"
_NOT_IN_A_NAME = regex(r"[^\w.+/-]|(?<![^/])\.|\.(?=\.|/|$|lock(?:/|$))")


def branch_name(feature: str) -> str:
    """A name that git would refuse is mended, and told apart from others that mend alike."""
    mended = _NOT_IN_A_NAME.sub("-", feature)
    return f"morph/{feature}" if mended == feature else f"morph/{mended}-{digest_of(feature)[:6]}"


class Branch:
    """Moving a branch would disturb a checkout that has it, so while one does, work goes to `<name>.next`."""

    def __init__(self, repo: Repo, feature: str, worktrees: Path) -> None:
        self.lock = threading.RLock()
        self.home = self.name = branch_name(feature)
        self._repo, self._worktrees = repo, worktrees
        for name in heads(repo, self.home.partition("/")[0]):
            if name.startswith(f"{self.home}/") or self.home.startswith(f"{name}/"):
                raise UsageError(
                    f"The branch {name} keeps git from making {self.home}. Rename it: `git branch -m {name} NEW`."
                )
        self._known = {name: head.commit for name, head in self._heads().items()}
        self.tip = ""
        for name in sorted(self._known):
            self.include(self._known[name], name)
            self.name = name

    def is_named(self, name: str) -> bool:
        return name.startswith(self.home) and not name.removeprefix(self.home).replace(_STAND_IN, "")

    def include(self, other: str, label: str) -> None:
        """Merges a commit into the tip. Nothing is written to the branch until it advances."""
        if not self.tip or self._repo.is_ancestor(self.tip, other):
            self.tip = other
        elif not self._repo.is_ancestor(other, self.tip):
            result = merged(self._repo, self.tip, other)
            if result.conflicts:
                raise UsageError(
                    f"{self.name} and {label} conflict in {listed(result.conflicts)}. Merge them, or delete the "
                    "branch to start afresh."
                )
            self.tip = commit(self._repo, result.tree, f"Merge {label}", self.tip, other)

    def advance(self, to: str) -> None:
        with self.lock:
            present = self._heads()
            for name, head in present.items():
                if head.commit not in (self._known.get(name), self.tip) and not self._is_an_agents(head):
                    raise GitError(f"{name} was moved during the run. Run the same command again to go on from there.")
            busy = {name for name, head in present.items() if head.checked_out_in and not self._is_an_agents(head)}
            name = self.home
            while name in busy:
                name += _STAND_IN
            move_branch(self._repo, name, to, present[name].commit if name in present else None)
            for spare in present.keys() - busy - {name, self.home}:
                move_branch(self._repo, spare, None, present[spare].commit)
            self.name, self.tip, self._known[name] = name, to, to

    def _heads(self) -> dict[str, Head]:
        return {name: head for name, head in heads(self._repo, f"{self.home}*").items() if self.is_named(name)}

    def _is_an_agents(self, head: Head) -> bool:
        return head.checked_out_in is not None and head.checked_out_in.parent == self._worktrees
