"""The one way from an agent's files to a commit: inside its bounds, merged by git, ticked by morph, and validated.

A turn becomes one new commit whatever the agent committed itself, and only a commit that passes reaches a branch. So a
secret that the validators catch is in no branch's history.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from bot.check.change import read_change
from bot.check.features import changed_features
from bot.config.paths import PathKinds
from bot.config.settings import Settings
from bot.git import writing
from bot.git.repo import Repo
from bot.model.change import Intent
from bot.model.errors import LimitError
from bot.model.features import Feature, Task
from bot.model.files import FileChange
from bot.model.findings import Finding
from bot.model.limits import DOCUMENT_BYTES
from bot.model.runs import TurnOutcome
from bot.model.wording import listed
from bot.policy.gates.checkpoint import checkpoint_result
from bot.render.escape import shortened
from bot.specs.ticks import ticked_files


@dataclass(frozen=True, slots=True)
class Draft:
    """Files, as a tree, on top of a commit."""

    start: str
    tree: str


class Setback(Exception):
    """Why a turn's work was not taken. With a draft, the next try goes on from it."""

    def __init__(
        self, outcome: TurnOutcome, reason: str, findings: Sequence[Finding] = (), draft: Draft | None = None
    ) -> None:
        super().__init__(reason)
        self.outcome, self.reason, self.findings, self.draft = outcome, reason, findings, draft


@dataclass(frozen=True, slots=True)
class Work:
    draft: Draft
    paths: tuple[str, ...]
    claimed: frozenset[str] = frozenset()
    """The tasks that the agent marked as done. Its marks are not in the draft."""

    def marked(self, tasks: Sequence[Task]) -> list[Task]:
        return [task for task in tasks if task.id in self.claimed]

    def claims(self, tasks: Sequence[Task]) -> list[Task]:
        """An agent that marks no task claims them all."""
        return self.marked(tasks) if self.claimed else list(tasks)

    def require_change(self) -> None:
        if not self.paths:
            raise Setback(TurnOutcome.NO_CHANGE, "The agent changed no file.")


@dataclass(frozen=True, slots=True)
class Proposal:
    """A commit that no branch has yet."""

    commit: str
    feature: Feature
    findings: tuple[Finding, ...]
    draft: Draft
    """The same without morph's ticks."""

    @property
    def passes(self) -> bool:
        return checkpoint_result(self.findings).passes

    def require_pass(self) -> None:
        if not self.passes:
            places = (f"{found.rule} at {found.path}:{found.line}" for found in self.findings if found.is_error)
            raise Setback(TurnOutcome.REJECTED, f"The validators found {listed(places)}.", self.findings, self.draft)


@dataclass(frozen=True)
class Committer:
    repo: Repo
    settings: Settings
    feature: Feature

    def implementation(self, draft: Draft, tasks: Sequence[Task]) -> Work:
        """Agents often tick their own boxes. That is no offence, but the ticks are dropped."""
        files = self._changed(draft)
        before, after = self.repo.tree(draft.start), self.repo.tree(draft.tree)
        features, _ = changed_features(files, before, after, Intent(), self.settings)
        if edited := [each.feature.name for each in features if each.design_differs or each.tasks_differ]:
            raise Setback(TurnOutcome.OUT_OF_BOUNDS, f"The agent changed the spec or the tasks of {listed(edited)}.")
        folders = tuple(f"{side.path}/" for each in features for side in each.sides)
        paths = [file.path for file in files if not file.path.startswith(folders)]
        if barred := [path for path in paths if self._is_barred(path, tasks)]:
            raise Setback(TurnOutcome.OUT_OF_BOUNDS, f"The agent changed {listed(barred)}, which it may not.")
        if len(paths) < len(files):
            entries = writing.entries_changed(self.repo, draft.start, draft.tree)
            draft = Draft(draft.start, writing.edited(self.repo, draft.start, {path: entries[path] for path in paths}))
        own = [each for each in features if each.feature.path == self.feature.path]
        return Work(draft, tuple(paths), frozenset(task.id for each in own for task in each.newly_done))

    def design(self, draft: Draft) -> Work:
        paths, kinds = [file.path for file in self._changed(draft)], PathKinds(self.settings)
        if barred := [
            path for path in paths if not path.startswith(f"{self.feature.path}/") or kinds.is_protected(path)
        ]:
            raise Setback(
                TurnOutcome.OUT_OF_BOUNDS, f"The agent changed {listed(barred)}, outside the feature's documents."
            )
        if not any(self.repo.tree(draft.tree).files(self.feature.path)):
            raise Setback(TurnOutcome.OUT_OF_BOUNDS, "The agent deleted the feature.")
        return Work(draft, tuple(paths))

    def propose(self, work: Work, onto: str, done: Collection[str], subject: str) -> Proposal:
        if not done:
            work.require_change()
        files = self._merged(work.draft, onto)
        message = f"{shortened(' '.join(subject.split()), 72)}\n\nFeature: {self.feature.name}\n"
        commit = writing.commit(self.repo, self._ticked(files, done) if done else files, message, onto)
        change = read_change(self.repo, onto, commit, self.settings)
        sides = (each.after for each in change.features if each.after and each.after.path == self.feature.path)
        return Proposal(commit, next(sides, self.feature), change.findings, Draft(onto, files))

    def _changed(self, draft: Draft) -> list[FileChange]:
        try:
            return self.repo.changed(draft.start, draft.tree)
        except LimitError as error:
            raise Setback(TurnOutcome.OUT_OF_BOUNDS, str(error)) from None

    def _is_barred(self, path: str, tasks: Sequence[Task]) -> bool:
        """An approved task can call for a protected file, such as a workflow, by naming it. morph's own it cannot."""
        if path.lower().partition("/")[0] == ".morph":
            return True
        return PathKinds(self.settings).is_protected(path) and not any(is_named(path, task) for task in tasks)

    def _merged(self, draft: Draft, onto: str) -> str:
        if draft.start == onto:
            return draft.tree
        # Both sides get the draft's start as their parent, which makes it the merge base whatever the history.
        sides = (writing.commit(self.repo, tree, "", draft.start) for tree in (f"{onto}^{{tree}}", draft.tree))
        result = writing.merged(self.repo, *sides)
        if result.conflicts:
            raise Setback(
                TurnOutcome.CONFLICT, f"The work conflicts with another agent's in {listed(result.conflicts)}."
            )
        return result.tree

    def _ticked(self, tree: str, done: Collection[str]) -> str:
        blobs = self.repo.tree(tree).read(self.feature.task_paths, DOCUMENT_BYTES)
        files = ticked_files(self.feature, {path: blob.data or b"" for path, blob in blobs.items()}, done)
        return writing.edited(self.repo, tree, {path: writing.stored(self.repo, data) for path, data in files.items()})


def is_named(path: str, task: Task) -> bool:
    return any(names(name, path) for name in task.files)


def names(name: str, path: str) -> bool:
    """Whether a task's word for a file or folder fits this path. Tasks often leave leading folders out."""
    return f"/{name.removeprefix('./').strip('/')}/" in f"/{path}/"
