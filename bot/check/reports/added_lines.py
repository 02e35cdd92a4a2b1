"""Other tools report on the whole head. A change brings only what lies on the lines that it adds."""

import re
from collections.abc import Sequence
from dataclasses import replace

from bot.git.repo import Repo
from bot.model.change import Change
from bot.model.files import FileChange
from bot.model.findings import Finding
from bot.model.regex import regex

RUNNER_WORKSPACE = regex(r"^(?:.{0,200}?/(?:_?work|__w|a)/([^/]+)/\1|/github/workspace)/")
"""Where GitHub's runners check a repository out."""

_FILES_PER_COMMAND = 200
_BLOBS_OR_HUNK = regex(rb"^(?:index (\w+)\.\.(\w+)|@@ -\S+ \+(\d+)(?:,(\d+))? @@)", re.MULTILINE)


def on_added_lines(
    findings: Sequence[Finding], repo: Repo, base: str, head: str, change: Change
) -> tuple[Finding, ...]:
    if not findings:
        return ()
    files = {file.path: file for file in change.files if file.after}
    places = _places({finding.path for finding in findings}, list(files), set(repo.tree(head).files()))
    added = added_lines(repo, base, head, [files[path] for path in set(places.values()) & files.keys()])
    brought = []
    for finding in findings:
        path = places[finding.path]
        if not finding.has_line and path in added:
            # The result is about the whole file, so any change to the file brings it.
            brought.append(replace(finding, path=path))
        elif finding.line in added.get(path, ()):
            brought.append(replace(finding, path=path))
    return tuple(brought)


def added_lines(repo: Repo, base: str, head: str, files: Sequence[FileChange]) -> dict[str, set[int]]:
    """Returns the numbers of the lines that the change adds to each of these files."""
    by_blobs: dict[tuple[str, str], set[int]] = {}
    for start in range(0, len(files), _FILES_PER_COMMAND):
        paths = [path for file in files[start : start + _FILES_PER_COMMAND] for path in file.paths]
        options = ("-r", "--patch", "--text", "-M", "--unified=0", "--full-index")
        by_blobs |= _lines_by_blobs(repo.git.run("diff-tree", *options, base, head, "--", *paths).output)
    added = {}
    for file in files:
        blobs = (file.before.blob if file.before else "", file.after.blob if file.after else "")
        if blobs[0] == blobs[1]:
            added[file.path] = set[int]()
        elif blobs in by_blobs:
            added[file.path] = by_blobs[blobs]
        else:
            # Among fewer files, git has paired a rename differently.
            added[file.path] = repo.added_lines(base, head, file.paths)
    return added


def _lines_by_blobs(patch: bytes) -> dict[tuple[str, str], set[int]]:
    """A patch quotes unusual paths, so its files are told apart by their old and new content instead."""
    by_blobs: dict[tuple[str, str], set[int]] = {}
    lines: set[int] = set()
    for old, new, start, count in _BLOBS_OR_HUNK.findall(patch):
        if old:
            old_blob = old.decode() if old.strip(b"0") else ""
            lines = by_blobs.setdefault((old_blob, new.decode()), set())
        else:
            lines.update(range(int(start), int(start) + int(count or 1)))
    return by_blobs


def tails(path: str) -> list[str]:
    """Returns `a/b/c`, `b/c` and `c` for `a/b/c`."""
    parts = path.split("/")
    return ["/".join(parts[start:]) for start in range(len(parts))]


def _places(reported: set[str], changed: list[str], existing: set[str]) -> dict[str, str]:
    """A linter names files from wherever it ran, which may be above the repository's root or below it."""
    from_below = {tail: path for path in changed for tail in tails(path)}
    places = {}
    for path in reported:
        from_above = [tail for tail in tails(path) if tail in existing]
        places[path] = from_above[0] if from_above else from_below.get(path, path)
    return places
