"""Another linter reports on the whole head. A change brings only what lies on the lines that it adds."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from bot.git.repo import Repo
from bot.model.change import Change
from bot.model.findings import Finding


def on_added_lines(
    findings: Sequence[Finding], repo: Repo, base: str, head: str, change: Change
) -> tuple[Finding, ...]:
    if not findings:
        return ()
    files = {file.path: file for file in change.files if file.after}
    places = _places({finding.path for finding in findings}, list(files), set(repo.tree(head).files()))
    added = {path: repo.added_lines(base, head, files[path].paths) for path in set(places.values()) & files.keys()}
    placed = (replace(finding, path=places[finding.path]) for finding in findings)
    return tuple(finding for finding in placed if finding.line in added.get(finding.path, ()))


def _places(reported: set[str], changed: list[str], existing: set[str]) -> dict[str, str]:
    """A linter names files from wherever it ran, which may be above the repository's root or below it."""
    below = {tail: path for path in changed for tail in _tails(path)}
    return {path: next((tail for tail in _tails(path) if tail in existing), below.get(path, path)) for path in reported}


def _tails(path: str) -> Iterator[str]:
    parts = path.split("/")
    return ("/".join(parts[start:]) for start in range(len(parts)))
