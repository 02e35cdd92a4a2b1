"""Reads a pull request's code, and the default branch's rules for it, with git."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from bot.check.change import change_or_refusal
from bot.check.line_changes import read_line_changes
from bot.check.settings_source import touches_config
from bot.check.specs.changes import notes_at
from bot.config.codeowners import LOCATIONS, CodeOwners, load_codeowners, load_codeowners_strictly
from bot.config.load import load_settings
from bot.config.settings import CONFIG_PATH, Settings
from bot.git.mirror import DEPTH, Mirror
from bot.git.repo import blobs_of
from bot.git.tree import GitTree
from bot.model.change import Change, Intent
from bot.model.errors import FileError, LimitError
from bot.model.events import Seen
from bot.model.evidence.line_changes import LineChanges
from bot.model.files import Commit, Tree, Version
from bot.model.gates import APPROVABLE, State
from bot.model.github.pull import Pull
from bot.model.limits import DOCUMENT_BYTES
from bot.model.rules.config import BROKEN_CONFIG
from bot.model.specs.requirements import RequirementNote
from bot.model.turns import Party
from bot.model.verdict import Verdict
from bot.policy.approvals.groups import asks_owners
from bot.policy.ci.workflow_files import WORKFLOWS_FOLDER, WorkflowFile, is_workflow_path, runnable_workflow
from bot.policy.snapshot import WorkflowFiles
from bot.reconcile.mirrors import head_ref

RULE_FILES = (CONFIG_PATH, *LOCATIONS)
RECHECK = "Anyone comments `/morph recheck`; the next sweep also looks again."


class UndecidableError(Exception):
    """The pull request cannot be judged as it stands. The verdict says why."""

    def __init__(
        self, state: State, reason: str, way_out: str, party: Party = Party.MORPH, other_head: str | None = None
    ) -> None:
        super().__init__(reason)
        self.verdict = Verdict.undecided(state, reason, way_out, party)
        self.other_head = other_head


@dataclass(frozen=True, slots=True)
class PullCode:
    """All that git says about one head."""

    base_tip: str
    merge_base: str
    change: Change
    lines: tuple[LineChanges, ...] | None
    settings: Settings
    codeowners: CodeOwners | None
    broken_config: str | None
    workflows: WorkflowFiles
    requirements_on_base: tuple[RequirementNote, ...]
    requirements_at_fork: tuple[RequirementNote, ...]
    recent: Sequence[Commit]
    """The default branch's latest commits, children first."""


class CodeReader:
    """Remembers the last answer, since a pass goes round several times on the same commits."""

    def __init__(self, mirror: Mirror) -> None:
        self._mirror = mirror
        self._tips: dict[str, str] = {}
        self._last_read: dict[tuple[object, ...], PullCode] = {}
        self._workflow_of_version: dict[Version, WorkflowFile | None] = {}

    def read(self, pull: Pull, seen: Seen | None, afresh: bool) -> PullCode:
        default_tip, base_tip = self._agreed_tips(pull, afresh)
        intent = Intent(pull.title, pull.body, pull.head_branch)
        key = (default_tip, base_tip, pull.head, intent, pull.closed_at)
        if key not in self._last_read:
            merge_base = self._merge_base(pull, base_tip, seen)
            self._last_read = {key: self._read(pull, default_tip, base_tip, merge_base, intent)}
        return self._last_read[key]

    def _agreed_tips(self, pull: Pull, afresh: bool) -> tuple[str, str]:
        """Returns the tips of the default branch and the base branch, once git has the head that the API names."""
        head = head_ref(pull.number)
        names = ["HEAD", head]
        base = "HEAD"
        if not pull.into_default and not pull.closed_at:
            base = f"refs/heads/{pull.base_branch}"
            names.append(base)
        # The API does not name the tip of another base branch, so that is fetched every time.
        is_current = self._tips.get("HEAD") == pull.repository.default_head and self._tips.get(head) == pull.head
        if afresh or base != "HEAD" or not is_current:
            self._tips = dict(zip(names, self._mirror.fetch(*names) or (), strict=False))
        if self._tips.get(head) != pull.head:
            reason = "GitHub's API and git do not yet agree on the head"
            raise UndecidableError(State.PENDING, reason, RECHECK, other_head=self._tips.get(head))
        return self._tips["HEAD"], self._tips[base]

    def _merge_base(self, pull: Pull, base: str, seen: Seen | None) -> str:
        # Once it is closed, the base branch may hold its commits or be gone.
        if pull.closed_at and seen and seen.head == pull.head and self._mirror.have(seen.merge_base):
            # This deepens the copy until it holds all of the pull request's commits.
            self._mirror.merge_base(seen.merge_base, pull.head)
            return seen.merge_base
        if pull.merge_commit and self._mirror.have(pull.merge_commit):
            base = self._mirror.find(f"{pull.merge_commit}^") or base
        if merge_base := self._mirror.merge_base(base, pull.head):
            return merge_base
        way_out = "The author rebases it onto the base branch."
        raise UndecidableError(State.FAILURE, "It shares no history with its base branch", way_out, Party.AUTHOR)

    def _read(self, pull: Pull, default_tip: str, base_tip: str, merge_base: str, intent: Intent) -> PullCode:
        mirror = self._mirror
        default_tree = mirror.tree(default_tip)
        base_tree = default_tree if base_tip == default_tip else mirror.tree(base_tip)
        on_head = _workflow_versions(mirror.tree(pull.head))
        on_base = _workflow_versions(base_tree)
        # One fetch brings nearly everything that is read below.
        with suppress(LimitError):
            rule_files = [*default_tree.versions(RULE_FILES), *on_head, *on_base]
            changed = blobs_of(mirror.changed(merge_base, pull.head))
            mirror.prefetch([*changed, *(version.blob for version in rule_files)])

        settings, codeowners, broken = _rules_in(default_tree)
        change = change_or_refusal(mirror, merge_base, pull.head, settings, intent)
        if broken and not pull.closed_at and not _repairs(broken, change):
            way_out = f"Anyone opens a pull request that repairs `{broken.path}`, and an admin approves and merges it."
            raise UndecidableError(State.FAILURE, str(broken), way_out, Party.ADMIN)
        implemented = change.specs.implemented
        at_fork = notes_at(mirror.tree(merge_base), implemented, settings)
        has_base_moved = base_tip != merge_base and not pull.closed_at
        return PullCode(
            base_tip=base_tip,
            merge_base=merge_base,
            change=change,
            lines=read_line_changes(mirror, change.files),
            settings=settings,
            codeowners=codeowners,
            broken_config=str(broken) if broken else None,
            workflows=WorkflowFiles(self._workflows(on_head), self._workflows(on_base)),
            requirements_on_base=notes_at(base_tree, implemented, settings) if has_base_moved else at_fork,
            requirements_at_fork=at_fork,
            # What was fetched is DEPTH generations, side branches included.
            recent=mirror.commits("--topo-order", f"--max-count={10 * DEPTH}", default_tip),
        )

    def _workflows(self, versions: Sequence[Version]) -> tuple[WorkflowFile, ...]:
        unread = [version for version in versions if version not in self._workflow_of_version]
        for version, blob in zip(unread, self._mirror.blobs(unread, DOCUMENT_BYTES), strict=True):
            self._workflow_of_version[version] = runnable_workflow(version.path, blob.data or b"")
        workflows = [self._workflow_of_version[version] for version in versions]
        return tuple(workflow for workflow in workflows if workflow)


def _workflow_versions(tree: GitTree) -> list[Version]:
    return tree.versions(path for path in tree.files(WORKFLOWS_FOLDER) if is_workflow_path(path))


def _rules_in(tree: Tree) -> tuple[Settings, CodeOwners | None, FileError | None]:
    """Returns what could be read of the rules, and what is wrong with the rest."""
    settings = Settings()
    try:
        settings = load_settings(tree)
        if asks_owners(APPROVABLE, settings):
            return settings, load_codeowners_strictly(tree), None
        return settings, load_codeowners(tree), None
    except FileError as error:
        return settings, None, error


def _repairs(broken: FileError, change: Change) -> bool:
    touches_owners = broken.path in LOCATIONS and any(path in LOCATIONS for path in change.paths)
    is_touched = touches_config(change.files) or touches_owners or broken.path in change.paths
    return is_touched and all(finding.rule != BROKEN_CONFIG.id for finding in change.findings)
