"""What a change brings: the validators' findings on its head, less those that its base already had."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from bot.check.blobs import batches, source_of
from bot.check.scan import (
    FOR_CODE,
    FOR_PROJECTS,
    Sighting,
    across_files,
    is_foreign,
    read_together,
    scan_blob,
    scan_files,
    scan_project,
    validator,
)
from bot.config.paths import PathKinds
from bot.config.rules import SAFEGUARDS
from bot.config.settings import Settings
from bot.model.files import Blob, FileChange, FileKind, Tree, Version
from bot.model.findings import Finding
from bot.model.limits import SECRET_SCAN_BYTES, SOURCE_BYTES
from bot.model.rules.security import NOT_CHECKED, SECRET, SUPPRESSION
from bot.validators import secrets
from bot.validators.architecture import weakened_tests
from bot.validators.pairing import unpaired
from bot.validators.source import SourceFile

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
        *_in_projects(files, before, after, settings),
        *_in_tests(files, before, after, settings),
        *_in_history(history, files, before, after, settings),
    ]
    findings.sort(key=lambda found: (not found.is_error, found.path, found.line, found.rule, found.fingerprint))
    return tuple({_identity(finding): finding for finding in findings}.values())


def _identity(finding: Finding) -> Hashable:
    """One comment is one notice, however much it covers, and several validators can meet the same limit."""
    is_notice = finding.rule in (SUPPRESSION.id, NOT_CHECKED.id)
    return finding.rule, finding.path, finding.line, finding.message if is_notice else finding.fingerprint


def _in_files(
    files: Sequence[FileChange], before: Tree, after: Tree, settings: Settings, advice: bool
) -> Iterator[Finding]:
    found = scan_files(after, _paths(file.after for file in files), FOR_CODE, settings)
    left = [seen for seen in found if advice or seen.finding.is_error or seen.finding.rule in SAFEGUARDS]
    at_fault = {sighting.finding.path for sighting in left}
    # Most findings were in the same file before. Only those that were not can have moved in from another.
    for is_own in (True, False):
        if left:
            paths = _paths(file.before for file in files if (file.path in at_fault) is is_own)
            old = scan_files(before, paths, {sighting.validator for sighting in left}, settings)
            left = _less(left, old, _renames(files))
    return (sighting.finding for sighting in left)


def _in_projects(files: Sequence[FileChange], before: Tree, after: Tree, settings: Settings) -> Iterator[Finding]:
    changed = [path for file in files for path in file.paths]
    for name in FOR_PROJECTS:
        wanted = validator(name).needs(changed, settings)
        if not wanted or _is_same_in_essence(name, list(filter(wanted, changed)), before, after):
            continue
        if new := scan_project(name, after, wanted, settings):
            old = scan_project(name, before, wanted, settings)
            yield from (sighting.finding for sighting in _less(new, old, _renames(files)))


def _is_same_in_essence(name: str, paths: list[str], before: Tree, after: Tree) -> bool:
    """A validator that would read a whole project can say, with `essence`, which part of a file bears on it."""
    essence = getattr(validator(name), "essence", None)
    if essence is None or len(paths) > _FEW_FILES:
        return False

    def digested(blob: Blob | None) -> list[object]:
        return list(essence(source_of(blob.path, blob.data or b""))) if blob else []

    old, new = before.read(paths, SOURCE_BYTES), after.read(paths, SOURCE_BYTES)
    if any(blob.data is None for blob in (*old.values(), *new.values())):
        return False
    try:
        return all(digested(old.get(path)) == digested(new.get(path)) for path in paths)
    except Exception:  # The full run meets the same failure, and reports it.
        return False


def _in_tests(files: Sequence[FileChange], before: Tree, after: Tree, settings: Settings) -> Iterator[Finding]:
    kinds = PathKinds(settings)

    def tests(tree: Tree, versions: Iterable[Version | None]) -> tuple[dict[str, SourceFile], list[Sighting]]:
        paths = [path for path in _paths(versions) if weakened_tests.holds_tests(path, settings)]
        return read_together(tree, [path for path in paths if not is_foreign(path, kinds)], settings)

    old, unread = tests(before, (file.before for file in files))
    new, unchecked = tests(after, (file.after for file in files))
    compare = partial(weakened_tests.compare, old, new, settings)
    found = across_files("weakened_tests", compare, old | new, settings)
    return (sighting.finding for sighting in (*unread, *unchecked, *found))


def _in_history(
    history: Iterable[tuple[str, Blob]], files: Sequence[FileChange], before: Tree, after: Tree, settings: Settings
) -> Iterator[Finding]:
    found: dict[str, tuple[str, Finding]] = {}
    for commit, blob in history:
        for sighting in scan_blob(blob, ["secrets"], settings):
            first = found.setdefault(sighting.finding.fingerprint, (commit, sighting.finding))[1]
            if sighting.finding.is_error and not first.is_error:
                found[first.fingerprint] = commit, sighting.finding
    if not found:
        return
    paths = {finding.path for _, finding in found.values()} | {path for file in files for path in file.paths}
    known = _secrets_in(before, paths, settings) | _secrets_in(after, paths, settings)
    for fingerprint, (commit, finding) in found.items():
        if fingerprint not in known:
            message = f"In commit {commit[:7]}, though no longer in the final files: {finding.message}"
            yield replace(finding, message=message, fix=_REWRITE if finding.rule == SECRET.id else finding.fix)


def _secrets_in(tree: Tree, paths: set[str], settings: Settings) -> set[str]:
    """Their fingerprints, both as they stand and as suppressions leave them."""
    known = set()
    for batch in batches(tree, paths, SECRET_SCAN_BYTES):
        for blob in batch:
            known |= {found.fingerprint for found in secrets.check(source_of(blob.path, blob.data or b""), settings)}
            known |= {seen.finding.fingerprint for seen in scan_blob(blob, ["secrets"], settings)}
    return known


def _less(new: list[Sighting], old: list[Sighting], renames: Mapping[str, str]) -> list[Sighting]:
    """Each old finding accounts for one new one of the same content, the most alike first; so a copy is new."""

    def path(sighting: Sighting) -> str:
        return renames.get(sighting.finding.path, sighting.finding.path)

    def content(sighting: Sighting) -> Hashable:
        return sighting.finding.rule, sighting.finding.severity, sighting.finding.fingerprint

    new, old = unpaired(
        new,
        old,
        lambda seen: (content(seen), path(seen), seen.surroundings),
        lambda seen: (content(seen), path(seen)),
        content,
    )
    # An error that became a warning is no news. A warning that became an error is.
    errors = [seen for seen in new if seen.finding.is_error]
    warnings = [seen for seen in new if not seen.finding.is_error]
    return errors + unpaired(warnings, old, lambda seen: (seen.finding.rule, seen.finding.fingerprint))[0]


def _paths(versions: Iterable[Version | None]) -> list[str]:
    return [version.path for version in versions if version and version.kind is not FileKind.SUBMODULE]


def _renames(files: Sequence[FileChange]) -> dict[str, str]:
    return {file.before.path: file.after.path for file in files if file.before and file.after}
