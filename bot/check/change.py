"""Reads a change. The action, `morph check`, the backtest and agents' checkpoints all come through here."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from bot.check.hollow_work import hollow_work
from bot.check.new_findings import new_findings
from bot.check.risk.footprint import read_footprint
from bot.check.settings_source import touches_config
from bot.check.specs.changes import read_specs
from bot.check.steering import steering_by_content
from bot.config.load import load_settings
from bot.config.paths import PathKinds
from bot.config.rules import configured
from bot.config.settings import Settings
from bot.git.repo import Repo, blobs_of
from bot.model.change import Change, Intent
from bot.model.errors import FileError, LimitError
from bot.model.evidence.dependencies import Dependencies
from bot.model.files import Blob, Commit, FileChange, Tree, Version, read_available
from bot.model.findings import Finding
from bot.model.limits import SECRET_SCAN_BYTES, SOURCE_BYTES
from bot.model.rules.config import BROKEN_CONFIG
from bot.model.rules.security import NOT_CHECKED
from bot.policy.gates.scope import GateScope
from bot.policy.trust.revert_messages import reverted_commits
from bot.validators.packages import dependency_changes
from bot.validators.source import SourceFile


def read_change(
    repo: Repo, base: str | None, head: str, settings: Settings, intent: Intent | None = None, advice: bool = True
) -> Change:
    """Reads a change and runs the validators on it.

    `base` is the merge base. With None every file is new, and there is no history to search.
    """
    intent = intent or Intent()
    commits = repo.commits(head, f"^{base}") if base else []
    # A secret that one commit adds and the next removes has still leaked.
    written = repo.written_by(commits) if len(commits) > 1 else []
    if base:
        files = repo.diff(base, head, prefetch=[version.blob for _, version in written])
    else:
        files = repo.changed(None, head)
    before = repo.tree(base)
    after = repo.tree(head)
    before.remember(file.before for file in files if file.before)
    after.remember(file.after for file in files if file.after)

    specs = read_specs(files, before, after, intent, settings, whole_tree=base is None)
    findings = (
        *_config_findings(files, after),
        *configured(specs.findings, settings),
        *new_findings(files, before, after, settings, _history(repo, written, files), advice),
        *hollow_work(files, before, after, specs.features, settings, whole_tree=base is None),
    )
    change = Change(
        files=tuple(files),
        commits=tuple(commits),
        intent=intent,
        features=specs.features,
        specs=specs.changes,
        findings=findings,
        repository_has_features=specs.repository_has_features,
    )
    if base is None:
        return change
    scope = GateScope(change, settings)
    return replace(
        change,
        dependencies=_dependencies(files, before, after, settings),
        footprint=read_footprint(repo, base, files, before, after, settings, scope.is_feature_document),
        steering=steering_by_content(scope.files_besides_specs, before, after, settings),
        is_exact_revert=_is_exact_revert(repo, base, head, commits),
    )


def change_or_refusal(
    repo: Repo, base: str | None, head: str, settings: Settings, intent: Intent, advice: bool = True
) -> Change:
    """Reads a change, unless it is past a limit.

    Past a limit there is one error, which an approver can waive for this very tree.
    """
    try:
        return read_change(repo, base, head, settings, intent, advice)
    except LimitError as error:
        tree = repo.run("rev-parse", f"{head}^{{tree}}")
        return Change(intent=intent, findings=(NOT_CHECKED.about_change(str(error), fingerprint=tree),))


def _history(repo: Repo, written: list[tuple[str, Version]], files: list[FileChange]) -> Iterator[tuple[str, Blob]]:
    """Returns the versions that only the commits on the way hold, each with the first commit that wrote it."""
    final = set(blobs_of(files))
    earlier = {version: commit for commit, version in written if version.blob not in final}
    return zip(earlier.values(), repo.blobs(list(earlier), SECRET_SCAN_BYTES), strict=True)


def _config_findings(files: list[FileChange], after: Tree) -> list[Finding]:
    """Reports a configuration that the change breaks.

    A broken configuration would fail every later pull request, so it must not land.
    """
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

    def sources(tree: Tree) -> dict[str, SourceFile]:
        blobs = read_available(tree, paths, 10 * SOURCE_BYTES).values()
        return {blob.path: SourceFile(blob.path, blob.data) for blob in blobs if blob.data is not None}

    return dependency_changes(sources(before), sources(after))


def _is_exact_revert(repo: Repo, base: str, head: str, commits: Sequence[Commit]) -> bool:
    """Returns whether the change undoes, line for line, one commit of the base branch that it names."""
    named = [sha for commit in commits for sha in reverted_commits(commit.message)]
    if len(named) != 1:
        return False
    repo.fetch_history(base)
    matching = [sha for sha in repo.run("rev-list", base).split() if sha.startswith(named[0])]
    parent = repo.find(f"{matching[0]}^") if matching else None
    return parent is not None and repo.patch_id(matching[0], parent) == repo.patch_id(base, head)
