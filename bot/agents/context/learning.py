"""Writes what was learned into the working tree, where it waits for a person's review."""

from collections.abc import Sequence
from pathlib import Path

from bot.insights.lessons import LEARNED, MEMORY
from bot.insights.patterns import LearnedPattern
from bot.model.errors import FileError
from bot.render.patterns import learned


def learned_files(root: Path, patterns: Sequence[LearnedPattern]) -> dict[str, bytes]:
    """The files that would change, by path. The memory is last: it must not name a standard that was never written."""
    for path in (MEMORY, LEARNED):
        if (root / path).resolve() != root.resolve() / path:
            raise FileError(path, None, "This leads through a symbolic link, which morph does not write through.")
    before = (root / MEMORY).read_bytes() if (root / MEMORY).exists() else b""
    if b"\0" in before:
        raise FileError(MEMORY, 1, "This is not UTF-8 text. Save the file as UTF-8.")
    existing = {LEARNED + path.name for path in (root / LEARNED).glob("*")}
    result = learned(before.decode(errors="surrogateescape"), patterns, existing)
    files = {path: text.encode(errors="surrogateescape") for path, text in result.standards.items()}
    after = result.memory.encode(errors="surrogateescape")
    return files if after == before else files | {MEMORY: after}


def write_files(root: Path, files: dict[str, bytes]) -> None:
    """Each is replaced in one step, so that a full disk cannot cut short what people wrote."""
    for path, data in files.items():
        draft = root / f"{path}.new"
        draft.parent.mkdir(parents=True, exist_ok=True)
        draft.unlink(missing_ok=True)
        draft.write_bytes(data)
        draft.replace(root / path)
