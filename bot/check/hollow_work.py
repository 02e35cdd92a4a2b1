"""Reads both sides of a change, and asks the `honesty` validator whether its work only looks done."""

import logging
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice

from bot.check.blobs import batches
from bot.config.paths import PathKinds
from bot.config.rules import configured
from bot.config.settings import Settings
from bot.model.files import FileChange, FileKind, Tree, Version
from bot.model.findings import Finding, Severity, digest_of
from bot.model.limits import FINDINGS_PER_FILE, MB, SOURCE_BYTES
from bot.model.rules.security import FAULT_IN_MORPH, NOT_CHECKED
from bot.model.specs.features import FeatureChange
from bot.validators.honesty import analyses
from bot.validators.honesty.edits import ComparedFile
from bot.validators.honesty.ticks import check_ticks
from bot.validators.source import SourceFile, language_of, source_of

log = logging.getLogger(__name__)

COMPARED_BYTES = 30 * MB
"""The most that is held of each side. Syntax trees take many times as much memory as their text."""


def hollow_work(
    files: Sequence[FileChange],
    before: Tree,
    after: Tree,
    features: Sequence[FeatureChange],
    settings: Settings,
    whole_tree: bool = False,
) -> list[Finding]:
    """Returns the findings that the settings keep. No comment in the change can suppress one.

    With `whole_tree` there is no earlier side to compare with, so only what is wrong in itself is reported.
    """
    kinds = PathKinds(settings)
    own = [file for file in files if not all(_is_foreign(path, kinds) for path in file.paths)]
    if whole_tree:
        return configured(_in_whole_tree(own, after, kinds), settings)
    findings = configured(_in_change(own, before, after, features, kinds), settings)
    return sorted(findings, key=lambda finding: (not finding.is_error, finding.path, finding.line, finding.rule))


def _is_foreign(path: str, kinds: PathKinds) -> bool:
    return (kinds.is_generated(path) and not path.endswith(".snap")) or kinds.is_vendored(path)


def _in_change(
    files: Sequence[FileChange], before: Tree, after: Tree, features: Sequence[FeatureChange], kinds: PathKinds
) -> list[Finding]:
    old, old_unread = _read(before, [file.before for file in files])
    new, new_unread = _read(after, [file.after for file in files])
    unread = old_unread.keys() | new_unread.keys()
    edits = [_edit(file, old, new, kinds) for file in files if unread.isdisjoint(file.paths)]
    findings = []
    for analysis in analyses.OF_CHANGES:
        findings += _guarded(partial(analysis, edits), files)
    findings += _guarded(partial(check_ticks, edits, features, has_unread=bool(unread)), files)
    # The scan of single files already reports source that is now too large.
    code = [file for file in files if language_of(file.path) and new_unread.get(file.path, 0) <= SOURCE_BYTES]
    if unread_code := [file for file in code if not unread.isdisjoint(file.paths)]:
        limits = f"{SOURCE_BYTES // MB} MB a file, or {COMPARED_BYTES // MB} MB in all"
        findings.append(_not_checked(unread_code, f"it is past the limit of {limits}"))
    return findings


def _in_whole_tree(files: Sequence[FileChange], after: Tree, kinds: PathKinds) -> list[Finding]:
    by_path = {file.path: file for file in files if file.after and file.after.kind is FileKind.FILE}
    findings = []
    for blob in chain.from_iterable(batches(after, by_path, SOURCE_BYTES)):
        if blob.data is not None and not _is_binary(blob.path, blob.data):
            edit = _edit(by_path[blob.path], {}, {blob.path: source_of(blob.path, blob.data)}, kinds)
            for analysis in analyses.OF_ANY_FILE:
                findings += _guarded(partial(analysis, [edit]), [by_path[blob.path]])
    return findings


def _read(tree: Tree, versions: Iterable[Version | None]) -> tuple[dict[str, SourceFile], dict[str, int]]:
    """Returns the text files, and the sizes of those that were too large. Code gets the room first."""
    paths = [version.path for version in versions if version and version.kind is FileKind.FILE]
    paths.sort(key=lambda path: language_of(path) is None)
    files, unread, room = {}, {}, COMPARED_BYTES
    for blob in chain.from_iterable(batches(tree, paths, SOURCE_BYTES)):
        if blob.data is None or blob.size > room:
            unread[blob.path] = blob.size
        elif _is_binary(blob.path, blob.data):
            files[blob.path] = SourceFile(blob.path, blob.id.encode())  # Its name is enough to show that it changed.
        else:
            files[blob.path] = source_of(blob.path, blob.data)
            room -= blob.size
    return files, unread


def _is_binary(path: str, data: bytes) -> bool:
    return language_of(path) is None and b"\0" in data[:8000]


def _edit(file: FileChange, old: dict[str, SourceFile], new: dict[str, SourceFile], kinds: PathKinds) -> ComparedFile:
    old_path, new_path = file.paths[0], file.path
    before = old.get(old_path) if file.before else None
    after = new.get(new_path) if file.after else None
    return ComparedFile(
        before or SourceFile(old_path, b""),
        after or SourceFile(new_path, b""),
        was_test=kinds.is_test(old_path),
        is_test=kinds.is_test(new_path),
        is_doc=kinds.is_doc(new_path),
    )


def _guarded(analysis: Callable[[], Iterable[Finding]], files: Sequence[FileChange]) -> list[Finding]:
    """Runs one analysis, and turns its failure into a finding.

    An analysis that fails must neither pass the change nor stop the others.
    """
    try:
        return list(islice(analysis(), FINDINGS_PER_FILE))
    except Exception as error:
        log.exception("An analysis of hollow work failed")
        finding = _not_checked(files, f"the analysis failed with {type(error).__name__}")
        return [replace(finding, fix=FAULT_IN_MORPH)]


def _not_checked(files: Sequence[FileChange], reason: str) -> Finding:
    content = digest_of(*(version.blob for file in files for version in file.versions))
    message = f"This change was not fully checked for hollow work: {reason}."
    path = files[0].path if files else "."
    return NOT_CHECKED.finding(path, 1, message, fingerprint=content, severity=Severity.WARNING)
