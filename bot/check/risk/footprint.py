"""Reads what a change does to each of its files. Its cost follows the change, not the repository."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from bot.check.risk.edits import parsed_edit, text_edit
from bot.check.risk.recent_fixes import recent_fixes
from bot.config.paths import PathKinds
from bot.config.settings import Settings
from bot.git.repo import Repo
from bot.model.evidence.risk import EditKind, FileEdit, Footprint
from bot.model.files import Blob, FileChange, FileKind, Tree, Version, read_available
from bot.model.limits import MB
from bot.validators.source import language_of, source_of, suffix_of

MOST_FILES = 100
MOST_BYTES = MB // 2
"""Past either limit a file is not read, and git's count of its changed lines stands in."""

_PICTURES = {".png", ".jpg", ".jpeg", ".gif", ".webp", ".avif", ".ico"}


def read_footprint(
    repo: Repo,
    base: str,
    files: Sequence[FileChange],
    before: Tree,
    after: Tree,
    settings: Settings,
    is_feature_document: Callable[[Version], bool] = lambda _: False,
) -> Footprint:
    """Reads what a change does to each of its files. `base` is the merge base, and `before` is its tree."""
    kinds = PathKinds(settings)

    def kind_of(version: Version) -> EditKind:
        return EditKind.DOCUMENT if is_feature_document(version) else _kind_of(version, kinds)

    classified = [(part, kind_of(part.versions[-1])) for file in files for part in _parts(file, kind_of)]
    to_read = [file for file, kind in classified if _is_worth_reading(file, kind)][:MOST_FILES]
    old = read_available(before, [file.before.path for file in to_read if file.before], MOST_BYTES)
    new = read_available(after, [file.after.path for file in to_read if file.after], MOST_BYTES)
    edits = [_edit(file, kind, _content(file.before, old), _content(file.after, new)) for file, kind in classified]

    old_paths = {file.path: file.before.path for file in to_read if file.before}
    fixes = recent_fixes(
        repo, base, [old_paths[edit.path] for edit in edits if edit.is_source and edit.path in old_paths]
    )
    return Footprint(
        tuple(
            replace(edit, recent_fixes=fixes[old_paths[edit.path]]) if edit.path in old_paths else edit
            for edit in edits
        )
    )


def _kind_of(version: Version, kinds: PathKinds) -> EditKind:
    path = version.path
    if version.kind is not FileKind.FILE:
        return EditKind.UNANALYSED
    if kinds.is_test(path):
        return EditKind.TEST
    if kinds.is_doc(path) or suffix_of(path) in _PICTURES:
        return EditKind.DOCUMENT
    if not kinds.is_source(path):
        return EditKind.GENERATED
    return EditKind.CODE if language_of(path) else EditKind.UNANALYSED


def _parts(file: FileChange, kind_of: Callable[[Version], EditKind]) -> Iterator[FileChange]:
    """A rename that changes what the file is, as from `notes.md` to `app.py`, is a deletion and a new file."""
    if file.before and file.after and file.before.path != file.after.path:
        is_same_language = suffix_of(file.before.path) == suffix_of(file.after.path)
        if kind_of(file.before) is not kind_of(file.after) or not is_same_language:
            yield replace(file, after=None, added=0)
            yield replace(file, before=None, deleted=0)
            return
    yield file


def _is_worth_reading(file: FileChange, kind: EditKind) -> bool:
    return kind is not EditKind.DOCUMENT and not _is_pure_move(file)


def _is_pure_move(file: FileChange) -> bool:
    return len(file.paths) == 2 and len({version.blob for version in file.versions}) == 1


def _content(version: Version | None, blobs: dict[str, Blob]) -> bytes | None:
    """Returns the file's bytes: empty on the side where it does not exist, and None where it was not read."""
    if version is None:
        return b""
    blob = blobs.get(version.path)
    return blob.data if blob else None


def _edit(file: FileChange, kind: EditKind, old: bytes | None, new: bytes | None) -> FileEdit:
    if kind is EditKind.DOCUMENT:
        return FileEdit(file.path, kind)
    if _is_pure_move(file):
        return FileEdit(file.path, EditKind.MOVED)
    if old is None or new is None or file.binary:
        unread_kind = EditKind.UNANALYSED if kind is EditKind.CODE else kind
        return FileEdit(file.path, unread_kind, file.added, file.deleted, places=1, is_unread=True)
    if kind is EditKind.GENERATED or not language_of(file.path) or old == new:
        return text_edit(file.path, kind, old, new)
    edit = parsed_edit(source_of(file.path, old), source_of(file.path, new))
    if edit.kind is EditKind.FORMATTING:
        return replace(edit, kind=EditKind.MOVED) if len(file.paths) == 2 else edit
    return replace(edit, kind=kind)
