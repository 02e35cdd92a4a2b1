"""What a change brings: the validators' findings on its head, less those that its base already had."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from bot.check.blobs import batches
from bot.check.scan import (
    PlacedFinding,
    scan_blob,
    scan_files,
    scan_project,
    scan_trees,
)
from bot.config.rules import SAFEGUARDS
from bot.config.settings import Settings
from bot.model.files import Blob, FileChange, FileKind, Tree, Version, read_available
from bot.model.findings import Finding
from bot.model.limits import SECRET_SCAN_BYTES, SOURCE_BYTES
from bot.model.rules.security import MINIFIED, NOT_CHECKED, SECRET, SUPPRESSION
from bot.validators.pairing import unpaired
from bot.validators.registry import (
    FILE_VALIDATORS,
    PROJECT_VALIDATORS,
    SECRETS,
    TREE_VALIDATORS,
    ProjectValidator,
)
from bot.validators.source import source_of

_FEW_FILES = 40
_REWRITE = (
    "Revoke it, then rewrite the branch so that no commit holds it. A later commit that removes it is not enough."
)


def new_findings(
    files: Sequence[FileChange],
    before: Tree,
    after: Tree,
    settings: Settings,
    history: Iterable[tuple[str, Blob]] = (),
    advice: bool = True,
) -> tuple[Finding, ...]:
    """Errors first. `history` holds the versions of files that only the change's earlier commits have, by commit.

    Without `advice`, warnings that no gate turns on may be left out, which spares reading most files' old versions.
    """
    findings = [
        *_in_files(files, before, after, settings, advice),
        *_in_trees(files, before, after, settings),
        *_in_projects(files, before, after, settings),
        *_in_history(history, files, before, after, settings),
    ]
    findings.sort(key=_order)
    return tuple({_identity(finding): finding for finding in findings}.values())


def _order(finding: Finding) -> tuple[bool, str, int, str, str]:
    return not finding.is_error, finding.path, finding.line, finding.rule, finding.fingerprint


def _identity(finding: Finding) -> Hashable:
    """Returns what makes two findings the same.

    One comment is one notice, however much it covers, and several validators can meet the same limit.
    """
    is_notice = finding.rule in (SUPPRESSION.id, NOT_CHECKED.id)
    return finding.rule, finding.path, finding.line, finding.message if is_notice else finding.fingerprint


def _in_files(
    files: Sequence[FileChange], before: Tree, after: Tree, settings: Settings, advice: bool
) -> list[Finding]:
    new = scan_files(after, _paths(file.after for file in files), FILE_VALIDATORS, settings)
    if not advice:
        new = [placed for placed in new if placed.finding.is_error or placed.finding.rule in SAFEGUARDS]
    if any(placed.finding.rule == MINIFIED.id for placed in new) and not before.files():
        # A check of the whole tree is no pull request, so nobody is hiding anything in it.
        new = [placed for placed in new if placed.finding.rule != MINIFIED.id]
    # Most findings were in the same file before. Only those that were not can have moved in from another.
    paths_at_fault = {placed.finding.path for placed in new}
    same_files = [file for file in files if file.path in paths_at_fault]
    other_files = [file for file in files if file.path not in paths_at_fault]
    for group in (same_files, other_files):
        if not new:
            break
        names = {placed.validator for placed in new}
        validators = [validator for validator in FILE_VALIDATORS if validator.name in names]
        old = scan_files(before, _paths(file.before for file in group), validators, settings)
        new = _less(new, old, _renames(files))
    return [placed.finding for placed in new]


def _in_trees(files: Sequence[FileChange], before: Tree, after: Tree, settings: Settings) -> Iterator[Finding]:
    for validator in TREE_VALIDATORS:
        yield from (placed.finding for placed in scan_trees(validator, files, before, after, settings))


def _in_projects(files: Sequence[FileChange], before: Tree, after: Tree, settings: Settings) -> Iterator[Finding]:
    changed = [path for file in files for path in file.paths]
    for validator in PROJECT_VALIDATORS:
        is_wanted = validator.needs(changed, settings)
        if not is_wanted or _is_same_in_essence(validator, list(filter(is_wanted, changed)), before, after):
            continue
        if new := scan_project(validator, after, is_wanted, settings):
            old = scan_project(validator, before, is_wanted, settings)
            yield from (placed.finding for placed in _less(new, old, _renames(files)))


def _is_same_in_essence(validator: ProjectValidator, paths: list[str], before: Tree, after: Tree) -> bool:
    """Says whether the change leaves alone all that the validator takes from these files."""
    essence = validator.essence
    if essence is None or len(paths) > _FEW_FILES:
        return False

    def essence_of(blob: Blob | None) -> list[object]:
        return list(essence(source_of(blob.path, blob.data or b""))) if blob else []

    old, new = read_available(before, paths, SOURCE_BYTES), read_available(after, paths, SOURCE_BYTES)
    if any(blob.data is None for blob in (*old.values(), *new.values())):
        return False
    try:
        return all(essence_of(old.get(path)) == essence_of(new.get(path)) for path in paths)
    except Exception:  # The full run meets the same failure, and reports it.
        return False


def _in_history(
    history: Iterable[tuple[str, Blob]], files: Sequence[FileChange], before: Tree, after: Tree, settings: Settings
) -> Iterator[Finding]:
    """Returns the secrets that only the change's earlier commits hold."""
    earliest: dict[str, tuple[str, Finding]] = {}
    for commit, blob in history:
        for placed in scan_blob(blob, [SECRETS], settings):
            finding = placed.finding
            known = earliest.get(finding.fingerprint)
            if known is None or (finding.is_error and not known[1].is_error):
                earliest[finding.fingerprint] = commit, finding
    if not earliest:
        return
    paths = {finding.path for _, finding in earliest.values()} | {path for file in files for path in file.paths}
    on_either_side = _secrets_in(before, paths, settings) | _secrets_in(after, paths, settings)
    for fingerprint, (commit, finding) in earliest.items():
        if fingerprint not in on_either_side:
            message = f"In commit {commit[:7]}, though no longer in the final files: {finding.message}"
            yield replace(finding, message=message, fix=_REWRITE if finding.rule == SECRET.id else finding.fix)


def _secrets_in(tree: Tree, paths: set[str], settings: Settings) -> set[str]:
    """Returns their fingerprints, both as they stand and as suppressions leave them."""
    fingerprints = set()
    for batch in batches(tree, paths, SECRET_SCAN_BYTES):
        for blob in batch:
            file = source_of(blob.path, blob.data or b"")
            fingerprints |= {finding.fingerprint for finding in SECRETS.check(file, settings)}
            fingerprints |= {placed.finding.fingerprint for placed in scan_blob(blob, [SECRETS], settings)}
    return fingerprints


def _less(new: list[PlacedFinding], old: list[PlacedFinding], renames: Mapping[str, str]) -> list[PlacedFinding]:
    """Returns the new findings without those that the base has too.

    Each old finding accounts for one new one of the same content, the most alike first; so a copy is new.
    """

    def path(placed: PlacedFinding) -> str:
        return renames.get(placed.finding.path, placed.finding.path)

    def content(placed: PlacedFinding) -> Hashable:
        return placed.finding.rule, placed.finding.severity, placed.finding.fingerprint

    new, old = unpaired(
        new,
        old,
        lambda placed: (content(placed), path(placed), placed.surroundings),
        lambda placed: (content(placed), path(placed)),
        content,
    )
    # An error that became a warning is no news. A warning that became an error is.
    errors = [placed for placed in new if placed.finding.is_error]
    warnings = [placed for placed in new if not placed.finding.is_error]
    return errors + unpaired(warnings, old, lambda placed: (placed.finding.rule, placed.finding.fingerprint))[0]


def _paths(versions: Iterable[Version | None]) -> list[str]:
    return [version.path for version in versions if version and version.kind is not FileKind.SUBMODULE]


def _renames(files: Sequence[FileChange]) -> dict[str, str]:
    return {file.before.path: file.after.path for file in files if file.before and file.after}
