"""Reads what `git diff-tree -z` prints."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, replace

from bot.git.tree import KINDS
from bot.model.files import FileChange, FileKind, Version


@dataclass(frozen=True, slots=True)
class RawEntry:
    """One file of a raw diff. A side on which the file does not exist has the mode `000000`."""

    old_mode: str
    new_mode: str
    old_blob: str
    new_blob: str
    old_path: str
    path: str


def raw_entries(output: bytes) -> list[RawEntry]:
    fields = _fields(output)
    return [_raw_entry(field, fields) for field in fields]


def _raw_entry(header: bytes, fields: Iterator[bytes]) -> RawEntry:
    """Reads the entry with this header, taking its paths from the fields that follow."""
    old_mode, new_mode, old_blob, new_blob, status = header[1:].decode().split()
    old_path = os.fsdecode(next(fields))
    path = os.fsdecode(next(fields)) if status.startswith("R") else old_path
    return RawEntry(old_mode, new_mode, old_blob, new_blob, old_path, path)


def file_changes(output: bytes) -> list[FileChange]:
    """Reads the output of `--raw`. If `--numstat` was asked for too, it follows, with the files in the same order."""
    fields = _fields(output)
    files: list[FileChange] = []
    counted = 0
    for field in fields:
        if field.startswith(b":"):
            entry = _raw_entry(field, fields)
            before = _version(entry.old_path, entry.old_mode, entry.old_blob)
            after = _version(entry.path, entry.new_mode, entry.new_blob)
            files.append(FileChange(before, after))
            continue
        added, deleted, path = field.split(b"\t", 2)
        if not path:
            # A rename's two paths follow as fields of their own.
            next(fields)
            next(fields)
        file = files[counted]
        if added == b"-":
            files[counted] = replace(file, binary=True)
        else:
            files[counted] = replace(file, added=int(added), deleted=int(deleted))
        counted += 1
    return files


def versions_by_commit(output: bytes) -> Iterator[tuple[str, Version]]:
    """Reads the output of `--stdin -c --no-renames`. A merge lists only the files that it took from no parent."""
    fields = _fields(output)
    commit = ""
    for field in fields:
        if not field.startswith(b":"):
            commit = field.decode()
            continue
        # There is a mode for each parent and for the result, then a blob for each of them, then a status.
        *modes_and_blobs, _ = field.lstrip(b":").decode().split()
        mode = modes_and_blobs[len(modes_and_blobs) // 2 - 1]
        blob = modes_and_blobs[-1]
        path = os.fsdecode(next(fields))
        if version := _version(path, mode, blob):
            yield commit, version


def _fields(output: bytes) -> Iterator[bytes]:
    return iter(output.split(b"\0")[:-1])


def _version(path: str, mode: str, blob: str) -> Version | None:
    if mode == "000000":
        return None
    return Version(path, blob, KINDS.get(mode.encode(), FileKind.FILE))
