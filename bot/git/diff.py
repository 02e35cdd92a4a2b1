"""Reads what `git diff-tree -z` prints."""

import os
from collections.abc import Iterator
from dataclasses import replace

from bot.git.tree import KINDS
from bot.model.files import FileChange, FileKind, Version


def file_changes(output: bytes) -> list[FileChange]:
    """From `--raw`, followed by `--numstat` for the same files in the same order if it was asked for."""
    fields = iter(output.split(b"\0")[:-1])
    files: list[FileChange] = []
    counted = 0
    for field in fields:
        if field.startswith(b":"):
            old_mode, new_mode, old_blob, new_blob, status = field[1:].split()
            old_path = next(fields)
            new_path = next(fields) if status.startswith(b"R") else old_path
            files.append(FileChange(_version(old_path, old_mode, old_blob), _version(new_path, new_mode, new_blob)))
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
    """From `--stdin -c --no-renames`: what each commit wrote. For a merge, what it took from neither parent."""
    fields = iter(output.split(b"\0")[:-1])
    commit = ""
    for field in fields:
        if not field.startswith(b":"):
            commit = field.decode()
            continue
        parts = field.lstrip(b":").split()
        sides = len(parts) // 2
        if version := _version(next(fields), parts[sides - 1], parts[-2]):
            yield commit, version


def _version(path: bytes, mode: bytes, blob: bytes) -> Version | None:
    return Version(os.fsdecode(path), blob.decode(), KINDS.get(mode, FileKind.FILE)) if mode != b"000000" else None
