"""Reads a change. The action, `morph check`, the backtest and agents' checkpoints all come through here."""

from collections.abc import Iterator, Sequence

from bot.check.features import changed_features, has_features
from bot.check.new_findings import new_findings
from bot.config.load import load_settings
from bot.config.paths import PathKinds
from bot.config.rules import configured
from bot.config.settings import CONFIG_PATH, Settings
from bot.git.repo import Repo, blobs_of
from bot.model.change import Change, Intent
from bot.model.dependencies import Dependencies
from bot.model.errors import FileError, LimitError
from bot.model.files import Blob, Commit, FileChange, Tree, Version
from bot.model.findings import Finding
from bot.model.limits import SECRET_SCAN_BYTES, SOURCE_BYTES
from bot.model.rules.config import BROKEN_CONFIG
from bot.model.rules.security import NOT_CHECKED
from bot.policy.trust.revert_messages import reverted_commits
from bot.validators.source import SourceFile


def read_change(
    repo: Repo, base: str | None, head: str, settings: Settings, intent: Intent | None = None, advice: bool = True
) -> Change:
    """`base` is the merge base. With None every file is new, and there is no history to search."""
    intent = intent or Intent()
    commits = repo.commits(head, f"^{base}") if base else []
    written = repo.written_by(commits) if len(commits) > 1 else []
    files = (
        repo.diff(base, head, prefetch=[version.blob for _, version in written]) if base else repo.changed(None, head)
    )
    before, after = repo.tree(base), repo.tree(head)
    before.remember(file.before for file in files if file.before)
    after.remember(file.after for file in files if file.after)

    features, spec_findings = changed_features(files, before, after, intent, settings)
    findings = new_findings(files, before, after, settings, _history(repo, written, files), advice)
    return Change(
        files=tuple(files),
        commits=tuple(commits),
        intent=intent,
        features=features,
        findings=(*_config_findings(files, after), *configured(spec_findings, settings), *findings),
        dependencies=_dependencies(files, before, after, settings) if base else Dependencies(),
        repository_has_features=bool(features) or has_features(before),
        is_exact_revert=base is not None and _is_exact_revert(repo, base, head, commits),
    )


def change_or_refusal(
    repo: Repo, base: str | None, head: str, settings: Settings, intent: Intent, advice: bool = True
) -> Change:
    """Past a limit there is one error, which an approver can waive for this very tree."""
    try:
        return read_change(repo, base, head, settings, intent, advice)
    except LimitError as error:
        tree = repo.run("rev-parse", f"{head}^{{tree}}")
        return Change(intent=intent, findings=(NOT_CHECKED.finding(".", 1, str(error), fingerprint=tree),))


def touches_config(files: Sequence[FileChange]) -> bool:
    return any(path.startswith(CONFIG_PATH.removesuffix("yml")) for file in files for path in file.paths)


def _history(repo: Repo, written: list[tuple[str, Version]], files: list[FileChange]) -> Iterator[tuple[str, Blob]]:
    """The versions that only the commits on the way hold, each with the first commit that wrote it."""
    final = set(blobs_of(files))
    earlier = {version: commit for commit, version in written if version.blob not in final}
    return zip(earlier.values(), repo.blobs(list(earlier), SECRET_SCAN_BYTES), strict=True)


def _config_findings(files: list[FileChange], after: Tree) -> list[Finding]:
    """A broken configuration would fail every later pull request, so it must not land."""
    if not touches_config(files):
        return []
    try:
        load_settings(after)
    except FileError as error:
        return [BROKEN_CONFIG.finding(error.path, error.line or 1, error.problem, fingerprint=error.problem)]
    return []


def _dependencies(files: list[FileChange], before: Tree, after: Tree, settings: Settings) -> Dependencies:
    kinds = PathKinds(settings)
    paths = [
        path
        for file in files
        for path in file.paths
        if kinds.is_manifest(path) or kinds.is_lock(path) or path.startswith(".github/workflows/")
    ]
    if not paths:
        return Dependencies()
    from bot.validators.packages import dependency_changes

    def sources(tree: Tree) -> dict[str, SourceFile]:
        blobs = tree.read(paths, 10 * SOURCE_BYTES).values()
        return {blob.path: SourceFile(blob.path, blob.data) for blob in blobs if blob.data is not None}

    return dependency_changes(sources(before), sources(after))


def _is_exact_revert(repo: Repo, base: str, head: str, commits: Sequence[Commit]) -> bool:
    """Whether the change undoes, line for line, one commit of the base branch that it names."""
    named = [sha for commit in commits for sha in reverted_commits(commit.message)]
    if len(named) != 1:
        return False
    repo.fetch_history(base)
    reverted = next((sha for sha in repo.run("rev-list", base).split() if sha.startswith(named[0])), None)
    parent = reverted and repo.find(f"{reverted}^")
    return bool(reverted and parent and repo.patch_id(reverted, parent) == repo.patch_id(base, head))
