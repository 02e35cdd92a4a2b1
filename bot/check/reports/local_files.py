"""Finds the report files that a user's pattern names."""

import glob
from collections.abc import Sequence
from pathlib import Path

TEST_SUFFIXES = (".xml", ".trx", ".junit")


def find_reports(
    folder: Path, pattern: str, suffixes: tuple[str, ...] = TEST_SUFFIXES, *, hidden: bool = False
) -> list[Path]:
    """Returns the files that a path or a glob names. A folder stands for `FOLDER/*`.

    In the folders that this matches, only zips and files with one of the suffixes count, at any depth.
    """
    named = folder / pattern
    if named.is_dir():
        matches = [path for path in named.iterdir() if hidden or not path.name.startswith(".")]
    elif named.exists():
        matches = [named]
    else:
        # `Path.glob` takes no absolute pattern.
        names = glob.glob(pattern, root_dir=folder, recursive=True, include_hidden=hidden)  # noqa: PTH207
        matches = [folder / name for name in names]
    inside = [path for match in matches for path in match.rglob("*") if path.name.lower().endswith((*suffixes, ".zip"))]
    return sorted({path.resolve() for path in (*matches, *inside) if path.is_file()})


def stamped_reports(folder: Path, patterns: Sequence[str]) -> set[tuple[Path, int]]:
    """Returns test reports with the time of their last change, which tells a command's own from older ones."""
    paths = [path for pattern in patterns for path in find_reports(folder, pattern, hidden=True)]
    return {(path, path.stat().st_ctime_ns) for path in paths}


def find_from_root(root: Path, patterns: Sequence[str], suffixes: tuple[str, ...]) -> tuple[list[Path], list[str]]:
    """Returns the files for patterns typed on the command line, and the patterns that match nothing.

    A pattern is tried from the repository's root, and then from the current folder.
    """
    files: set[Path] = set()
    unmatched = []
    for pattern in patterns:
        matches = find_reports(root, pattern, suffixes) or find_reports(Path.cwd(), pattern, suffixes)
        files.update(matches)
        if not matches:
            unmatched.append(pattern)
    return sorted(files), unmatched


def shown_path(path: Path, root: Path) -> str:
    return str(path.relative_to(root) if path.is_relative_to(root) else path)
