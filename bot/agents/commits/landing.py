"""The one way from an agent's files to a commit: inside its bounds, merged by git, ticked by morph, and validated.

A turn becomes one new commit whatever the agent committed itself, and only a commit that passes reaches a branch. So a
secret that the validators catch is in no branch's history.
"""

import posixpath
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from bot.agents.commits.deliverables import is_named
from bot.agents.evidence.earlier_work import branch_edits, was_done_earlier
from bot.agents.evidence.objections import ABOUT_TICKS, Brief, with_objections
from bot.agents.task_kinds import TaskKind, kind_of
from bot.check.change import read_change
from bot.check.specs.features import changed_features
from bot.config.paths import PathKinds
from bot.config.settings import Settings
from bot.git import writing
from bot.git.repo import Repo
from bot.model.change import Intent
from bot.model.errors import LimitError
from bot.model.files import FileChange, FileKind, text_of
from bot.model.findings import Finding, Severity
from bot.model.limits import DOCUMENT_BYTES
from bot.model.runs import TurnOutcome
from bot.model.specs.features import Feature, Task
from bot.model.wording import listed
from bot.render.escape import shortened
from bot.specs.layouts import convention_of
from bot.specs.ticks import ticked_files

_MEANT_TO_BE_EMPTY = ("__init__.py", "py.typed", ".gitkeep", ".keep", ".nojekyll")
_MENDED_LATER = "packages/"
"""One task may add a dependency and the next one lock it. So only the loop, on the whole branch, insists on these."""
_WRITES_INTO = (
    r"\b(?:update|record|recording|document|write|add|create|fill|append|paste|note|log|mark|tick)\b"
    r"(?:(?!\b(?:per|from|see|against|according|following|matching|defined|described|listed|specified)\b)[^;\n]){0,120}"
)


@dataclass(frozen=True, slots=True)
class Draft:
    """Files, as a tree, on top of a commit."""

    start: str
    tree: str
    ignored: Mapping[str, bytes] = field(default_factory=dict)
    """Files of the agent's that git ignores, and that the tree therefore lacks."""


@dataclass
class Setback(Exception):
    """Why a turn's work was not taken."""

    outcome: TurnOutcome
    reason: str
    findings: Sequence[Finding] = ()
    draft: Draft | None = None
    """The next try goes on from it."""
    may_be_right: bool = False
    """On a pull request the draft would need a person and fail nothing, so it is worth keeping for one."""
    is_final: bool = False
    """No retry could mend it."""
    defence: str = ""
    """Why the agent, having had the feedback, holds that its work is right."""


@dataclass(frozen=True, slots=True)
class Work:
    draft: Draft
    paths: tuple[str, ...]
    tasks: Sequence[Task] = ()
    """What the agent was asked to do."""
    claimed: frozenset[str] = frozenset()
    """The tasks that the agent marked as done. Its marks are not in the draft."""
    is_mending: bool = False
    """The tasks were done before, and this answers feedback on them."""

    @property
    def marked(self) -> list[Task]:
        return [task for task in self.tasks if task.id in self.claimed]

    @property
    def claims(self) -> list[Task]:
        """An agent that marks no task claims them all."""
        return self.marked if self.claimed else list(self.tasks)

    def require_change(self) -> None:
        if not self.paths:
            raise Setback(TurnOutcome.NO_CHANGE, "The agent changed no file.")


@dataclass(frozen=True, slots=True)
class Proposal:
    """A commit that passes, and that no branch has yet."""

    commit: str
    feature: Feature
    findings: tuple[Finding, ...]


@dataclass(frozen=True)
class Committer:
    repo: Repo
    settings: Settings
    feature: Feature
    since: str
    """Where the agents' work begins."""

    def implementation(self, draft: Draft, tasks: Sequence[Task]) -> Work:
        """Returns an implementer's work, if it is within bounds. Its own ticks are no offence, and are dropped."""
        files = self._changed(draft)
        notes = {file.path for file in files if is_requested_note(file.path, self.feature, tasks)}
        claimed: frozenset[str] = frozenset()
        folders: tuple[str, ...] = ()
        if others := [file for file in files if file.path not in notes]:
            tree = self._with_only(draft, [file.path for file in others]) if notes else draft.tree
            claimed, folders = self._ticks_among(others, draft.start, tree)
        kept = [file for file in files if file.path in notes or not file.path.startswith(folders)]
        paths = [file.path for file in kept]
        if barred := [path for path in paths if path not in notes and self._is_barred(path, tasks)]:
            raise Setback(TurnOutcome.OUT_OF_BOUNDS, f"The agent changed {listed(barred)}, which it may not.")
        if len(kept) < len(files):
            draft = replace(draft, tree=self._with_only(draft, paths))
        self._require_content(kept, draft)
        return Work(draft, tuple(paths), tasks, claimed)

    def design(self, draft: Draft) -> Work:
        kinds = PathKinds(self.settings)
        paths = [file.path for file in self._changed(draft)]
        barred = [path for path in paths if not path.startswith(f"{self.feature.path}/") or kinds.is_protected(path)]
        if barred:
            reason = f"The agent changed {listed(barred)}, outside the feature's documents."
            raise Setback(TurnOutcome.OUT_OF_BOUNDS, reason)
        if not self.repo.tree(draft.tree).files(self.feature.path):
            raise Setback(TurnOutcome.OUT_OF_BOUNDS, "The agent deleted the feature.")
        return Work(draft, tuple(paths))

    def propose(self, work: Work, onto: str, done: Sequence[Task], subject: str, body: str = "") -> Proposal:
        """Returns the work as a commit on `onto` with these tasks ticked, or raises a `Setback`.

        Ticks without files are taken on the caller's word.
        """
        if not done:
            work.require_change()
        files = self.merged(work.draft, onto)
        commit = self.commit(self.ticked(files, done), onto, subject, body)
        change = read_change(self.repo, onto, commit, self.settings)
        brief = Brief(work.tasks, self.feature.tasks, PathKinds(self.settings), work.is_mending)
        findings = tuple(map(_put_off, with_objections(self.repo, onto, commit, change, brief, self.settings)))
        if any(finding.rule in ABOUT_TICKS for finding in findings) and not self._must_show_work(work, onto, done):
            findings = tuple(finding for finding in findings if finding.rule not in ABOUT_TICKS)
        if errors := [finding for finding in findings if finding.is_error]:
            reason = f"The validators found {listed(f'{error.rule} at {error.place}' for error in errors)}."
            may_be_right = not any(_put_off(finding).is_error for finding in change.findings)
            raise Setback(TurnOutcome.REJECTED, reason, findings, Draft(onto, files), may_be_right)
        for changed in change.features:
            if changed.after and changed.after.path == self.feature.path:
                return Proposal(commit, changed.after, findings)
        return Proposal(commit, self.feature, findings)

    def commit(self, tree: str, parent: str, subject: str, body: str = "") -> str:
        paragraphs = (shortened(" ".join(subject.split()), 72), body, f"Feature: {self.feature.name}\n")
        return writing.commit(self.repo, tree, "\n\n".join(filter(None, paragraphs)), parent)

    def ticked(self, tree: str, done: Sequence[Task]) -> str:
        if not done:
            return tree
        blobs = self.repo.tree(tree).read(self.feature.task_paths, DOCUMENT_BYTES)
        contents = {path: blob.data or b"" for path, blob in blobs.items()}
        files = ticked_files(self.feature, contents, [task.id for task in done])
        return writing.edited(self.repo, tree, {path: writing.stored(self.repo, data) for path, data in files.items()})

    def merged(self, draft: Draft, onto: str) -> str:
        """Returns the draft's files on top of this commit, or raises a `Setback`."""
        if draft.start == onto:
            return draft.tree
        # Both sides get the draft's start as their parent, which makes it the merge base whatever the history.
        sides = (writing.commit(self.repo, tree, "", draft.start) for tree in (f"{onto}^{{tree}}", draft.tree))
        result = writing.merged(self.repo, *sides)
        if result.conflicts:
            reason = f"The work conflicts with another agent's in {listed(result.conflicts)}."
            raise Setback(TurnOutcome.CONFLICT, reason)
        return result.tree

    def done_earlier(self, tasks: Sequence[Task], tip: str) -> list[Task]:
        """Returns those of the tasks whose work the branch already holds at this commit."""
        edits, kinds = branch_edits(self.repo, self.since, tip, self.feature), PathKinds(self.settings)
        return [task for task in tasks if was_done_earlier(task, self.feature, edits, kinds)]

    def _must_show_work(self, work: Work, onto: str, done: Sequence[Task]) -> bool:
        """A turn that only tidies up after an earlier one, or only checks, has no code to show for its ticks."""
        changes = [task for task in done if kind_of(task, self.feature) is TaskKind.CHANGE]
        return bool(work.paths) and self.done_earlier(changes, onto) != changes

    def _changed(self, draft: Draft) -> list[FileChange]:
        try:
            return self.repo.changed(draft.start, draft.tree)
        except LimitError as error:
            raise Setback(TurnOutcome.OUT_OF_BOUNDS, str(error)) from None

    def _with_only(self, draft: Draft, paths: Sequence[str]) -> str:
        entries = writing.entries_changed(self.repo, draft.start, draft.tree)
        return writing.edited(self.repo, draft.start, {path: entries[path] for path in paths})

    def _ticks_among(
        self, files: Sequence[FileChange], start: str, tree: str
    ) -> tuple[frozenset[str], tuple[str, ...]]:
        """Returns the tasks that are ticked, and the folders of the features that are touched. Only ticks may be."""
        changes, _ = changed_features(files, self.repo.tree(start), self.repo.tree(tree), Intent(), self.settings)
        if edited := [change.feature.name for change in changes if change.design_differs or change.tasks_differ]:
            raise Setback(TurnOutcome.OUT_OF_BOUNDS, f"The agent changed the spec or the tasks of {listed(edited)}.")
        own = [change for change in changes if change.feature.path == self.feature.path]
        ticked = frozenset(task.id for change in own for task in change.newly_done)
        return ticked, tuple(f"{side.path}/" for change in changes for side in change.sides)

    def _is_barred(self, path: str, tasks: Sequence[Task]) -> bool:
        """An approved task can call for a protected file, such as a workflow, by naming it. morph's own it cannot."""
        if path.lower().partition("/")[0] == ".morph":
            return True
        if not PathKinds(self.settings).is_protected(path):
            return False
        spelled_out = re.compile(rf"(?<![\w./-]){re.escape(path)}(?![\w/-])")
        return not any(
            is_named(path, task) or spelled_out.search(f"{task.description} {task.details}") for task in tasks
        )

    def _require_content(self, files: Sequence[FileChange], draft: Draft) -> None:
        """Refuses what only looks like files: a nested repository, a link out of the project, or empty files."""
        added = []
        for file in files:
            is_edit = file.before and file.after and file.before.kind is file.after.kind
            if file.after and not is_edit:
                added.append(file.after)
        nested = [version.path for version in added if version.kind is FileKind.SUBMODULE]
        if nested and not any(file.path == ".gitmodules" for file in files):
            reason = f"{listed(nested)} is a git repository of its own, so no commit would hold its files."
            raise Setback(TurnOutcome.OUT_OF_BOUNDS, f"{reason} Write them without a `.git`.")
        for link in self.repo.blobs([version for version in added if version.kind is FileKind.SYMLINK], DOCUMENT_BYTES):
            target = posixpath.normpath(posixpath.join(posixpath.dirname(link.path), text_of(link.data or b"")))
            if target.startswith(("/", "../")):
                raise Setback(TurnOutcome.OUT_OF_BOUNDS, f"{link.path} is a link to a file outside the repository.")
        if files and len(added) == len(files) and not any(file.path.endswith(_MEANT_TO_BE_EMPTY) for file in files):
            contents = self.repo.blobs([version for version in added if version.kind is FileKind.FILE], 100)
            if not nested and all(blob.data is not None and not blob.data.strip() for blob in contents):
                raise Setback(TurnOutcome.NO_CHANGE, "The agent wrote only empty files.", draft=draft)


def _put_off(finding: Finding) -> Finding:
    if finding.rule.startswith(_MENDED_LATER):
        return replace(finding, severity=Severity.WARNING)
    return finding


def is_requested_note(path: str, feature: Feature, tasks: Sequence[Task]) -> bool:
    """Whether a task asks for writing in this supporting file of the feature, such as its `quickstart.md`."""
    name = path.removeprefix(f"{feature.path}/")
    convention = convention_of(feature)
    if name == path or convention.role_of(name) or convention.is_task_file(name) or convention.is_record(name):
        return False
    request = re.compile(_WRITES_INTO + re.escape(name), re.IGNORECASE)
    return any(request.search(f"{task.description}\n{task.details}") for task in tasks)
