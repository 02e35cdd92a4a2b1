"""What the threads of one run share: its rules, its branch, its journal and its worktrees."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Protocol

from bot.agents.commits.branch import Branch, branch_name
from bot.agents.commits.landing import Committer
from bot.agents.commits.marks import CommitMark, marked_commits
from bot.agents.context import choose_context
from bot.agents.process.processes import Finished, Processes
from bot.agents.records import Journal, JournalEntry
from bot.agents.team.prompts import Prompts
from bot.agents.team.roles import Team
from bot.config.settings import Settings
from bot.formats.secrets.masking import masked
from bot.git.repo import Repo
from bot.git.worktrees import Worktree, move_branch
from bot.model.files import Commit, Tree
from bot.model.runs import Bundle, LeftTask, Run, RunStatus
from bot.model.specs.features import Feature, Task

LOGGED_CHARACTERS = 200_000
_LONGEST_SECRET = 20_000


@dataclass(frozen=True, slots=True)
class Ending:
    status: RunStatus
    reason: str


class Watcher(Protocol):
    """Shows a run as it goes. Workers call it from their own threads."""

    def note(self, text: str) -> None: ...

    def recorded(self, run: Run, entry: JournalEntry | None) -> None: ...

    def working(self, label: str) -> AbstractContextManager[None]: ...


@dataclass(frozen=True)
class Rules:
    """These are read before the run starts, and never from what an agent wrote."""

    tree: Tree
    settings: Settings
    team: Team
    prompts: Prompts
    agent: str
    """The team's name for the agent of every role that names none."""
    seconds: float
    """The longest turn."""


@dataclass
class Workshop:
    repo: Repo
    rules: Rules
    feature: Feature
    """As the branch's tip has it."""
    branch: Branch
    since: str
    """Where the agents' work begins."""
    journal: Journal
    processes: Processes
    folder: Path
    """Holds the worktrees."""
    watcher: Watcher
    earlier: Sequence[Bundle]

    def __post_init__(self) -> None:
        self._lock = threading.Lock()
        self._idle: list[Worktree] = []
        self._designs: dict[str, Tree] = {}
        self._contexts: dict[tuple[str, ...], str] = {}
        self._worktree_numbers = count(1)
        self._log_numbers = count(1)

    @property
    def committer(self) -> Committer:
        return Committer(self.repo, self.rules.settings, self.feature, self.since)

    @property
    def bundles(self) -> tuple[Bundle, ...]:
        return (*self.earlier, *self.journal.run.bundles)

    def advance(self, commit: str, feature: Feature) -> None:
        self.branch.advance(commit)
        self.feature = feature
        self.report()

    def commits_marked(self, mark: CommitMark) -> list[Commit]:
        return marked_commits(self.repo, self.since, self.branch.tip, mark)

    def report(self) -> None:
        tasks = self.feature.tasks
        done = sum(task.done for task in tasks)
        self.journal.record(branch=self.branch.name, commit=self.branch.tip, total=len(tasks), done=done)

    def leave(self, task: Task, reason: str, failed: bool = False) -> None:
        """Records that this run will not tick the task."""
        self.journal.record(LeftTask(task.id, task.description, reason, failed))

    def keep_aside(self, commit: str, label: str) -> str:
        """Puts a commit that is not taken on a branch of its own, and returns the branch's name."""
        name = branch_name(f"{self.branch.home.removeprefix('morph/')}.{self.journal.run.id}-{label}")
        move_branch(self.repo, name, commit, None)
        return name

    @contextmanager
    def worktree(self, commit: str, files: str | None = None) -> Iterator[Worktree]:
        """Lends an agent a worktree. Packages that an earlier turn installed are still in it."""
        with self._lock:
            worktree = self._idle.pop() if self._idle else self._new_worktree(commit)
        worktree.check_out(commit, files)
        yield worktree
        self._idle.append(worktree)

    @contextmanager
    def clean_worktree(self, commit: str) -> Iterator[Worktree]:
        """Lends a worktree that holds the commit and nothing else. No agent has been in it."""
        with self._lock:
            worktree = self._new_worktree(commit)
        worktree.check_out(commit)
        yield worktree
        with self._lock:
            worktree.remove()

    def log(self, label: str, finished: Finished, prompt: str = "") -> str:
        """Writes what a command printed to the run's folder, and returns the file's name."""
        name = f"{next(self._log_numbers):03}-{label}.log"
        parts = {"prompt": prompt, "output": finished.output, "error output": finished.complaints}
        sections = [f"===== {title} =====\n{tail(part, LOGGED_CHARACTERS)}\n" for title, part in parts.items() if part]
        (self.journal.folder / name).write_text("".join(sections), encoding="utf-8", errors="replace")
        return name

    def context_for(self, tasks: Sequence[Task]) -> str:
        """The answer is remembered, since retries, reviewers and the owner ask for the same one."""
        # A tree remembers what it has read, and is not made for several threads.
        with self._lock:
            feature = self.feature
            written = self._designs.setdefault(feature.design_digest, self.repo.tree(self.branch.tip))
            key = (feature.design_digest, *(task.id for task in tasks))
            if key not in self._contexts:
                self._contexts[key] = choose_context(self.rules.tree, feature, tasks, written=written).text
            return self._contexts[key]

    def _new_worktree(self, commit: str) -> Worktree:
        return Worktree(self.repo, self.folder / f"{self.folder.name}-{next(self._worktree_numbers)}", commit)


def tail(text: str, characters: int) -> str:
    """Returns the end of some output. It is cut after secrets are masked, since half of one is not recognised."""
    return masked(text[-characters - _LONGEST_SECRET :])[-characters:] if text else ""
