"""Runs validators on one side of a change, and applies settings, suppressions and limits to what they find."""

import logging
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice

from bot.check.blobs import batches
from bot.check.pool import in_forks, in_parallel
from bot.config.globs import matcher
from bot.config.paths import PathKinds
from bot.config.rules import SAFEGUARDS, configured
from bot.config.settings import Settings
from bot.model.errors import GitError, LimitError
from bot.model.files import Blob, FileChange, FileKind, Tree
from bot.model.findings import NO_LINE, Finding, Severity, digest_of
from bot.model.limits import FINDINGS_PER_FILE, MB, PROJECT_BYTES, SECRET_SCAN_BYTES, SOURCE_BYTES
from bot.model.rules.security import MINIFIED, NOT_CHECKED, SECRET
from bot.validators import suppressions
from bot.validators.minified import is_minified
from bot.validators.registry import SECRETS, FileValidator, ProjectValidator, Readability, TreeValidator
from bot.validators.source import SourceFile, is_code, source_of
from bot.validators.trees import ChangedTrees

log = logging.getLogger(__name__)

_PARALLEL_BYTES = 1 * MB
MISSING_FROM_CLONE = "git could not read it"
_TOO_LARGE = f"it is over {SOURCE_BYTES // MB} MB, too large to analyse"


@dataclass(frozen=True, slots=True)
class PlacedFinding:
    """A finding on one side of a change, with what is needed to look for it on the other side."""

    finding: Finding
    validator: str
    surroundings: str = ""
    """The neighbouring lines, which tell a copy from its original."""


def scan_files(
    tree: Tree, paths: Collection[str], validators: Sequence[FileValidator], settings: Settings
) -> list[PlacedFinding]:
    """Returns what the validators find in these files, each taken alone."""
    scan = partial(scan_blob, validators=validators, settings=settings)
    placed_findings = []
    for batch in batches(tree, paths, SECRET_SCAN_BYTES):
        code_bytes = sum(blob.size for blob in batch if blob.data and is_code(blob.path))
        for_workers = []
        for blob in batch:
            # A huge file is only searched for secrets, which costs less than copying it to a worker.
            if code_bytes > _PARALLEL_BYTES and blob.size <= SOURCE_BYTES:
                for_workers.append(blob)
            else:
                placed_findings += scan(blob)
        for blob, result in zip(for_workers, in_parallel(scan, for_workers), strict=True):
            if result is None:
                placed_findings += _unchecked(blob, "the process that was analysing it died", settings)
            else:
                placed_findings += result
    return placed_findings


def scan_blob(blob: Blob, validators: Sequence[FileValidator], settings: Settings) -> list[PlacedFinding]:
    if blob.kind is FileKind.SUBMODULE:
        return []
    if blob.is_missing:
        return _unchecked(blob, MISSING_FROM_CLONE, settings)
    if blob.data is None:
        return _unchecked(blob, f"it is over {SECRET_SCAN_BYTES // MB} MB, too large to search for secrets", settings)
    file = source_of(blob.path, blob.data)
    is_bundle = blob.kind is FileKind.FILE and is_minified(file)
    readability = Readability.BYTES if is_bundle else _readability(blob, file, settings)
    placed_findings = []
    seeks_only_secrets = list(validators) == [SECRETS]
    if is_bundle and not seeks_only_secrets:
        placed_findings += _minified(blob, settings)
    if readability is Readability.TEXT and is_code(blob.path) and not seeks_only_secrets:
        placed_findings += _unchecked(blob, _TOO_LARGE, settings)
    for validator in validators:
        if validator.needs > readability:
            continue
        check = partial(validator.check, file, settings)
        findings, problem = _run_guarded(validator.name, blob.path, check, FINDINGS_PER_FILE)
        placed_findings += _placed(validator.name, findings, file, settings)
        if problem:
            placed_findings += _unchecked(blob, problem, settings)
    return placed_findings


def scan_project(
    validator: ProjectValidator, tree: Tree, is_wanted: Callable[[str], bool], settings: Settings
) -> list[PlacedFinding]:
    """Returns what a validator finds that must see many files at once."""
    files, placed_findings = read_together(tree, list(filter(is_wanted, tree.files())), settings)
    if not files:
        return placed_findings
    return placed_findings + across_files(validator.name, partial(validator.check, files, settings), files, settings)


def read_together(
    tree: Tree, paths: Collection[str], settings: Settings
) -> tuple[dict[str, SourceFile], list[PlacedFinding]]:
    """Returns the files that fit in memory at once, and an error for those that do not."""
    kinds = PathKinds(settings)
    files: dict[str, SourceFile] = {}
    unchecked = []
    blob_ids = []
    left_out = []
    total_bytes = 0
    for blob in chain.from_iterable(batches(tree, paths, SECRET_SCAN_BYTES)):
        blob_ids.append(blob.id)
        if blob.kind is not FileKind.FILE:
            continue
        if blob.data is None or (blob.size > SOURCE_BYTES and not kinds.is_lock(blob.path)):
            if not is_foreign(blob.path, kinds):
                unchecked += _unchecked(blob, MISSING_FROM_CLONE if blob.is_missing else _TOO_LARGE, settings)
            continue
        total_bytes += blob.size
        if total_bytes > PROJECT_BYTES:
            left_out.append(blob.path)
        else:
            files[blob.path] = source_of(blob.path, blob.data)
    if left_out:
        # The error is named after all of the content, so that the same error in the base does not cancel it.
        problem = f"the files that must be analysed with it are over {PROJECT_BYTES // MB} MB together"
        unchecked += _unchecked(Blob(left_out[0], digest_of(*blob_ids), 0, None), problem, settings)
    return files, unchecked


def across_files(
    name: str, check: Callable[[], Iterable[Finding]], files: Mapping[str, SourceFile], settings: Settings
) -> list[PlacedFinding]:
    """Runs a check that looks at all of these files, and returns what it finds in the project's own."""
    findings, problem = _run_guarded(name, f"{len(files)} files", check, None)
    if problem:
        content = digest_of(*(digest_of(path, file.data) for path, file in sorted(files.items())))
        return _unchecked(Blob(min(files), content, 0, None), problem, settings)
    return _placed_by_file(name, findings, files, settings)


def scan_trees(
    validator: TreeValidator,
    changes: Sequence[FileChange],
    before: Tree,
    after: Tree,
    settings: Settings,
) -> list[PlacedFinding]:
    """Returns what a validator finds that reads both sides of the change for itself."""
    check = partial(validator.check, ChangedTrees(changes, before, after, in_forks), settings)
    findings, problem = _run_guarded(validator.name, "the change", check, None)
    if problem:
        content = digest_of(*(version.blob for change in changes for version in change.versions))
        return _unchecked(Blob(changes[0].path, content, 0, None), problem, settings)
    blobs = chain.from_iterable(batches(after, {finding.path for finding in findings}, SOURCE_BYTES))
    files = {blob.path: source_of(blob.path, blob.data) for blob in blobs if blob.data is not None}
    return _placed_by_file(validator.name, findings, files, settings)


def _placed_by_file(
    name: str, findings: list[Finding], files: Mapping[str, SourceFile], settings: Settings
) -> list[PlacedFinding]:
    by_path = defaultdict(list)
    for finding in findings:
        by_path[finding.path].append(finding)
    kinds = PathKinds(settings)
    placed_findings = []
    for path, findings_here in by_path.items():
        if not is_foreign(path, kinds):
            placed_findings += _placed(name, findings_here, files.get(path) or SourceFile(path, b""), settings)
    return placed_findings


def is_foreign(path: str, kinds: PathKinds) -> bool:
    """Says whether the path is generated or vendored. A header that says so is only the pull request's own word."""
    return kinds.is_generated(path) or kinds.is_vendored(path)


def _readability(blob: Blob, file: SourceFile, settings: Settings) -> Readability:
    if is_foreign(blob.path, PathKinds(settings)) or blob.kind is FileKind.SYMLINK or _is_binary(blob, file):
        return Readability.BYTES
    return Readability.CODE if blob.size <= SOURCE_BYTES else Readability.TEXT


def _is_binary(blob: Blob, file: SourceFile) -> bool:
    if is_code(file.path) or b"\0" not in (blob.data or b""):
        return False
    return file.data[:1000].decode(errors="replace").count("\ufffd") > 10


def _run_guarded(
    name: str, subject: str, check: Callable[[], Iterable[Finding]], most: int | None
) -> tuple[list[Finding], str | None]:
    """Returns a validator's findings and, if there may be more than these, the reason."""
    try:
        findings = list(islice(check(), None if most is None else most + 1))
    except GitError:
        raise  # A fetch that failed says nothing about the file, and the next run may well succeed.
    except LimitError as error:
        return [], str(error).rstrip(".")
    except Exception as error:
        # The error's text might quote a secret, so it goes only to the log, which is masked.
        log.exception("The %s validator failed on %s", name, subject)
        return [], f"the `{name}` validator failed with {type(error).__name__}"
    if most is not None and len(findings) > most:
        return findings[:most], f"the `{name}` validator stopped after {most:,} findings"
    return findings, None


def _unchecked(blob: Blob, problem: str, settings: Settings) -> list[PlacedFinding]:
    fingerprint = digest_of(blob.id, problem, PathKinds(settings).is_test(blob.path))
    finding = NOT_CHECKED.finding(blob.path, 1, f"This file was not checked: {problem}.", fingerprint=fingerprint)
    return [PlacedFinding(kept, "") for kept in configured([finding], settings)]


def _minified(blob: Blob, settings: Settings) -> list[PlacedFinding]:
    """Reports a minified file.

    A pull request could hide code in a bundle. Only the team's own list of paths excuses one.
    """
    if matcher(settings.paths.generated)(blob.path) or matcher(settings.paths.vendored)(blob.path):
        return []
    message = "This file is minified, so it was searched only for secrets."
    finding = MINIFIED.finding(blob.path, NO_LINE, message, fingerprint=blob.id)
    return [PlacedFinding(kept, "") for kept in configured([finding], settings)]


def _placed(name: str, findings: list[Finding], file: SourceFile, settings: Settings) -> list[PlacedFinding]:
    """Applies the team's settings and the file's suppressions to what a validator found in it."""
    if not findings:
        return []
    kinds = PathKinds(settings)
    findings = configured(findings, settings)
    if kinds.is_test(file.path) and not kinds.is_manifest(file.path):
        findings = [_softened_for_tests(finding) for finding in findings]
    lines = file.data.split(b"\n") if len(file.data) <= SOURCE_BYTES else []
    return [
        PlacedFinding(finding, name, _surroundings(lines, finding.line))
        for finding in suppressions.applied(findings, file, settings)
    ]


def _softened_for_tests(finding: Finding) -> Finding:
    if finding.rule == SECRET.id or finding.rule in SAFEGUARDS or finding.rule.startswith("custom/"):
        return finding
    return replace(finding, severity=Severity.WARNING)


def _surroundings(lines: Sequence[bytes], line: int) -> str:
    return digest_of(*(text[:200].strip() for text in lines[max(0, line - 3) : line + 1]))
