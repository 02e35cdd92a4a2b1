"""Compares a pull request's head with its earlier heads, with git."""

from collections.abc import Sequence
from contextlib import suppress

from bot.check.line_changes import lines_of
from bot.git.mirror import Mirror
from bot.model.errors import LimitError
from bot.model.events import Seen
from bot.model.github.pull import Pull
from bot.model.limits import DOCUMENT_BYTES
from bot.model.rules.security import POSSIBLE_SECRET, SECRET
from bot.policy.approvals.same_content import Comparison
from bot.policy.approvals.since_approval import FileVersions, authors_diff, authors_edits
from bot.reconcile.git_reader import PullCode

_MOST_FILES_COMPARED = 30


def compare(mirror: Mirror, earlier: Sequence[Seen], pull: Pull, code: PullCode) -> Comparison:
    """Finds an earlier head with the same content as this one or, failing that, what differs from the first."""
    commits = mirror.available([commit for seen in earlier for commit in (seen.head, seen.merge_base)])
    available = [seen for seen in earlier if seen.head in commits and seen.merge_base in commits]
    with suppress(LimitError):
        for seen in available:
            if _has_same_content(mirror, seen, pull, code):
                return Comparison(same_as=seen)
        if available:
            return Comparison(changed=_edited_by_author(mirror, available[0], pull, code))
    return Comparison()


def diff_since(mirror: Mirror, seen: Seen, pull: Pull, code: PullCode) -> str:
    """Returns what the author has changed since an earlier head, or nothing if that can no longer be had."""
    if not (mirror.have(seen.head) and mirror.have(seen.merge_base)):
        return ""
    with_secrets = {finding.path for finding in code.change.findings if finding.rule in (SECRET.id, POSSIBLE_SECRET.id)}
    with suppress(LimitError):
        differing = _differing(mirror, seen, pull, code)
        shown = [path for path in differing if path not in with_secrets][:_MOST_FILES_COMPARED]
        return authors_diff(_versions(mirror, shown, seen, pull, code), not_compared=len(differing) - len(shown))
    return ""


def rebased_commits(mirror: Mirror, pull: Pull, code: PullCode) -> tuple[str, ...]:
    """Returns the copies of the pull request's commits that a merge by rebase put on the base branch."""
    commits = code.change.commits
    if not pull.merge_commit or len(commits) < 2 or not mirror.have(pull.merge_commit):
        return ()
    own = {(commit.email, commit.message) for commit in commits}
    landed = mirror.commits("--first-parent", f"--max-count={len(commits)}", pull.merge_commit)
    return tuple(commit.sha for commit in landed[1:] if (commit.email, commit.message) in own)


def _has_same_content(mirror: Mirror, seen: Seen, pull: Pull, code: PullCode) -> bool:
    old_base = seen.merge_base
    if old_base != code.merge_base and mirror.merge_base(old_base, code.merge_base) != old_base:
        return False
    with suppress(LimitError):
        return mirror.merges_into(seen.head, code.merge_base, pull.head)
    return False


def _differing(mirror: Mirror, seen: Seen, pull: Pull, code: PullCode) -> list[str]:
    """Returns the files that differ between the heads or between their bases, among those that either head changes."""
    own = {*code.change.paths, *(file.path for file in mirror.changed(seen.merge_base, seen.head))}
    differing = mirror.changed(seen.head, pull.head)
    if seen.merge_base != code.merge_base:
        differing = [*differing, *mirror.changed(seen.merge_base, code.merge_base)]
    return list(dict.fromkeys(file.path for file in differing if file.path in own))


def _edited_by_author(mirror: Mirror, seen: Seen, pull: Pull, code: PullCode) -> tuple[str, ...]:
    paths = _differing(mirror, seen, pull, code)
    if seen.merge_base == code.merge_base or len(paths) > _MOST_FILES_COMPARED:
        return tuple(paths)
    return tuple(file.path for file in _versions(mirror, paths, seen, pull, code) if authors_edits(file))


def _versions(mirror: Mirror, paths: Sequence[str], seen: Seen, pull: Pull, code: PullCode) -> list[FileVersions]:
    trees = [mirror.tree(commit) for commit in (seen.merge_base, seen.head, code.merge_base, pull.head)]
    mirror.prefetch([version.blob for tree in trees for version in tree.versions(paths)])
    sides = [tree.read(paths, DOCUMENT_BYTES) for tree in trees]
    return [FileVersions(path, *(lines_of(side[path]) if path in side else [] for side in sides)) for path in paths]
