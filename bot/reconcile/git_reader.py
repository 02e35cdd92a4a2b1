"""Reads a pull request's code, and the default branch's rules for it, with git."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from bot.check.change import change_or_refusal, touches_config
from bot.config.codeowners import LOCATIONS, CodeOwners, load_codeowners
from bot.config.load import load_settings
from bot.config.settings import CONFIG_PATH, Settings
from bot.git.mirror import DEPTH, Mirror
from bot.git.repo import blobs_of
from bot.model.change import Change, Intent
from bot.model.errors import FileError, LimitError
from bot.model.events import Seen
from bot.model.files import Commit, Tree
from bot.model.gates import APPROVABLE, State
from bot.model.pull import Pull
from bot.model.rules.config import BROKEN_CONFIG
from bot.model.verdict import Verdict
from bot.policy.approvals.eligibility import asks_owners
from bot.policy.approvals.same_content import Comparison
from bot.reconcile.mirrors import head_ref

RULE_FILES = (CONFIG_PATH, *LOCATIONS)
RECHECK = "Anyone comments `/morph recheck`; the next sweep also looks again."


class UndecidableError(Exception):
    """The pull request cannot be judged as it stands. The verdict says why."""

    def __init__(self, state: State, reason: str, way_out: str, other_head: str | None = None) -> None:
        super().__init__(reason)
        self.verdict = Verdict.undecided(state, reason, way_out)
        self.other_head = other_head


@dataclass(frozen=True, slots=True)
class Code:
    merge_base: str
    change: Change
    settings: Settings
    codeowners: CodeOwners | None
    broken_config: str | None
    recent: Sequence[Commit]
    """The default branch's latest commits, children first."""


class CodeReader:
    def __init__(self, mirror: Mirror) -> None:
        self._mirror = mirror
        self._tips: dict[str, str] = {}
        self._read: dict[tuple[object, ...], Code] = {}

    def read(self, pull: Pull, seen: Seen | None, afresh: bool) -> Code:
        default, base = self._agreed_tips(pull, afresh)
        intent = Intent(pull.title, pull.body, pull.head_branch)
        key = (default, base, pull.head, intent, pull.closed_at)
        if key not in self._read:
            self._read = {key: self._code(pull, default, self._merge_base(pull, base, seen), intent)}
        return self._read[key]

    def _agreed_tips(self, pull: Pull, afresh: bool) -> tuple[str, str]:
        branches = [] if pull.into_default or pull.closed_at else [f"refs/heads/{pull.base_branch}"]
        head = head_ref(pull.number)
        names, expected = ["HEAD", head, *branches], [pull.repository.default_head, pull.head]
        if afresh or [self._tips.get(name) for name in names] != expected:
            self._tips = dict(zip(names, self._mirror.fetch(*names) or (), strict=False))
        if self._tips.get(head) != pull.head:
            raise UndecidableError(
                State.PENDING, "GitHub's API and git do not yet agree on the head", RECHECK, self._tips.get(head)
            )
        return self._tips["HEAD"], self._tips[branches[0] if branches else "HEAD"]

    def _merge_base(self, pull: Pull, base: str, seen: Seen | None) -> str:
        # Once it is closed, the base branch may hold its commits or be gone.
        if pull.closed_at and seen and seen.head == pull.head and self._mirror.have(seen.merge_base):
            self._mirror.merge_base(seen.merge_base, pull.head)
            return seen.merge_base
        if pull.merge_commit and self._mirror.have(pull.merge_commit):
            base = self._mirror.find(f"{pull.merge_commit}^") or base
        if found := self._mirror.merge_base(base, pull.head):
            return found
        raise UndecidableError(
            State.FAILURE, "It shares no history with its base branch", "The author rebases it onto the base branch."
        )

    def _code(self, pull: Pull, default: str, merge_base: str, intent: Intent) -> Code:
        rules = self._mirror.tree(default)
        with suppress(LimitError):
            changed = blobs_of(self._mirror.changed(merge_base, pull.head))
            self._mirror.prefetch([*changed, *(version.blob for version in rules.versions(RULE_FILES))])
        settings, owners, broken = _rules_in(rules)
        change = change_or_refusal(self._mirror, merge_base, pull.head, settings, intent)
        if broken and not pull.closed_at and not _repairs(broken, change):
            way_out = (
                f"Anyone opens a pull request that repairs `{broken.path}`, and an admin approves and merges that one."
            )
            raise UndecidableError(State.FAILURE, str(broken), way_out)
        # What was fetched is DEPTH generations, side branches included.
        recent = self._mirror.commits("--topo-order", f"--max-count={10 * DEPTH}", default)
        return Code(merge_base, change, settings, owners, str(broken) if broken else None, recent)

    def compare(self, earlier: Sequence[Seen], pull: Pull, code: Code) -> Comparison:
        """Which earlier head has the same content as this one or, failing that, what differs from the first."""
        mirror = self._mirror
        commits = mirror.available([commit for seen in earlier for commit in (seen.head, seen.merge_base)])
        available = [seen for seen in earlier if {seen.head, seen.merge_base} <= commits]
        for seen in available:
            moved_on = (
                seen.merge_base == code.merge_base
                or mirror.merge_base(seen.merge_base, code.merge_base) == seen.merge_base
            )
            with suppress(LimitError):
                if moved_on and mirror.merges_into(seen.head, code.merge_base, pull.head):
                    return Comparison(same_as=seen)
        with suppress(LimitError):
            for seen in available[:1]:
                own = {*code.change.paths, *(file.path for file in mirror.changed(seen.merge_base, seen.head))}
                return Comparison(
                    changed=tuple(file.path for file in mirror.changed(seen.head, pull.head) if file.path in own)
                )
        return Comparison()

    def rebased(self, pull: Pull, change: Change) -> tuple[str, ...]:
        if not (pull.merge_commit and len(change.commits) > 1 and self._mirror.have(pull.merge_commit)):
            return ()
        own = {(commit.email, commit.message) for commit in change.commits}
        landed = self._mirror.commits("--first-parent", f"--max-count={len(change.commits)}", pull.merge_commit)
        return tuple(commit.sha for commit in landed[1:] if (commit.email, commit.message) in own)


def _rules_in(tree: Tree) -> tuple[Settings, CodeOwners | None, FileError | None]:
    settings = Settings()
    try:
        settings = load_settings(tree)
        return settings, load_codeowners(tree) if asks_owners(APPROVABLE, settings) else None, None
    except FileError as error:
        return settings, None, error


def _repairs(broken: FileError, change: Change) -> bool:
    is_touched = touches_config(change.files) or broken.path in change.paths
    return is_touched and all(finding.rule != BROKEN_CONFIG.id for finding in change.findings)
