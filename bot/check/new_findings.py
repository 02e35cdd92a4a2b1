"""What a change brings: the validators' findings on its head, less those that its base already had."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace

from bot.check.blobs import batches
from bot.check.scan import (
    Sighting,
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
        *_in_trees(files, before, after, settings, advice),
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
        new = [sighting for sighting in new if sighting.finding.is_error or sighting.finding.rule in SAFEGUARDS]
    if any(sighting.finding.rule == MINIFIED.id for sighting in new) and not before.files():
        # A check of the whole tree is no pull request, so nobody is hiding anything in it.
        new = [sighting for sighting in new if sighting.finding.rule != MINIFIED.id]
    # Most findings were in the same file before. Only those that were not can have moved in from another.
    paths_at_fault = {sighting.finding.path for sighting in new}
    same_files = [file for file in files if file.path in paths_at_fault]
    other_files = [file for file in files if file.path not in paths_at_fault]
    for group in (same_files, other_files):
        if not new:
            break
        names = {sighting.validator for sighting in new}
        validators = [validator for validator in FILE_VALIDATORS if validator.name in names]
        old = scan_files(before, _paths(file.before for file in group), validators, settings)
        new = _less(new, old, _renames(files))
    return [sighting.finding for sighting in new]


def _in_trees(
    files: Sequence[FileChange], before: Tree, after: Tree, settings: Settings, advice: bool
) -> Iterator[Finding]:
    for validator in TREE_VALIDATORS:
        yield from (sighting.finding for sighting in scan_trees(validator, files, before, after, settings, advice))


def _in_projects(files: Sequence[FileChange], before: Tree, after: Tree, settings: Settings) -> Iterator[Finding]:
    changed = [path for file in files for path in file.paths]
    for validator in PROJECT_VALIDATORS:
        is_wanted = validator.needs(changed, settings)
        if not is_wanted or _is_same_in_essence(validator, list(filter(is_wanted, changed)), before, after):
            continue
        if new := scan_project(validator, after, is_wanted, settings):
            old = scan_project(validator, before, is_wanted, settings)
            yield from (sighting.finding for sighting in _less(new, old, _renames(files)))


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
        for sighting in scan_blob(blob, [SECRETS], settings):
            finding = sighting.finding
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
            fingerprints |= {sighting.finding.fingerprint for sighting in scan_blob(blob, [SECRETS], settings)}
    return fingerprints


def _less(new: list[Sighting], old: list[Sighting], renames: Mapping[str, str]) -> list[Sighting]:
    """Returns the new findings without those that the base has too.

    Each old finding accounts for one new one of the same content, the most alike first; so a copy is new.
    """

    def path(sighting: Sighting) -> str:
        return renames.get(sighting.finding.path, sighting.finding.path)

    def content(sighting: Sighting) -> Hashable:
        return sighting.finding.rule, sighting.finding.severity, sighting.finding.fingerprint

    new, old = unpaired(
        new,
        old,
        lambda sighting: (content(sighting), path(sighting), sighting.surroundings),
        lambda sighting: (content(sighting), path(sighting)),
        content,
    )
    # An error that became a warning is no news. A warning that became an error is.
    errors = [sighting for sighting in new if sighting.finding.is_error]
    warnings = [sighting for sighting in new if not sighting.finding.is_error]
    return errors + unpaired(warnings, old, lambda sighting: (sighting.finding.rule, sighting.finding.fingerprint))[0]


def _paths(versions: Iterable[Version | None]) -> list[str]:
    return [version.path for version in versions if version and version.kind is not FileKind.SUBMODULE]


def _renames(files: Sequence[FileChange]) -> dict[str, str]:
    return {file.before.path: file.after.path for file in files if file.before and file.after}
