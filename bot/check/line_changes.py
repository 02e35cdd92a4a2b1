"""Reads which lines a change adds and removes, without regard to where in a file they stand."""

from collections import Counter
from collections.abc import Sequence

from bot.git.repo import Repo
from bot.model.evidence.line_changes import LineChanges
from bot.model.files import Blob, FileChange, FileKind, text_of
from bot.model.limits import DOCUMENT_BYTES

MOST_FILES = 1_000
_LONGEST_LIST = 30
_WIDEST_LINE = 200


def read_line_changes(repo: Repo, files: Sequence[FileChange]) -> tuple[LineChanges, ...] | None:
    """Returns None for a change of more than `MOST_FILES` files."""
    if len(files) > MOST_FILES:
        return None
    versions = [version for file in files for version in file.versions if version.kind is not FileKind.SUBMODULE]
    lines_in = {blob.id: lines_of(blob) for blob in repo.blobs(versions, DOCUMENT_BYTES)}
    changes = []
    for file in files:
        old = lines_in.get(file.before.blob, [file.before.blob]) if file.before else []
        new = lines_in.get(file.after.blob, [file.after.blob]) if file.after else []
        changes.append(_compared(file, old, new))
        if file.before and file.before.path != file.path:
            changes.append(LineChanges(file.before.path, is_deleted=True))
    return tuple(changes)


def _compared(file: FileChange, old: Sequence[str], new: Sequence[str]) -> LineChanges:
    old_counts, new_counts = Counter(old), Counter(new)
    old_lists = _wrapped_lists(old)
    rewritten_lists = old_lists - _wrapped_lists(new) if old_lists else set()
    return LineChanges(
        file.path,
        added=tuple(new_counts - old_counts),
        removed=tuple(old_counts - new_counts),
        rewritten_lists=tuple(sorted(rewritten_lists)),
        is_deleted=file.after is None,
    )


def _wrapped_lists(lines: Sequence[str]) -> set[str]:
    """Returns each line that leaves a round bracket open, joined with those up to the one that closes it."""
    opened = [line.count("(") - line.count(")") for line in lines]
    lists = set()
    for start, depth in enumerate(opened):
        end = start + 1
        while depth > 0 and end < min(len(lines), start + _LONGEST_LIST):
            depth += opened[end]
            end += 1
        if end > start + 1:
            lists.add(" ".join(line[:_WIDEST_LINE] for line in lines[start:end]))
    return lists


def lines_of(blob: Blob) -> list[str]:
    """Returns the lines of a file. A file that is binary or very large stands as one line, which names its content."""
    if blob.data is None or b"\0" in blob.data:
        return [blob.id]
    return text_of(blob.data).splitlines()
