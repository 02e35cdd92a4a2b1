"""Maps the paths in a coverage report onto the repository.

A report names files from wherever the tool ran: by an absolute path on the runner, from a package's folder, or by a
module's import path. One path alone is often ambiguous, as `src/index.ts` is in a monorepo. So each path proposes the
ways in which it could be moved onto a real file, and the move that explains most of the report wins.
"""

import posixpath
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cache

from bot.check.coverage.formats import CoverageReport
from bot.check.reports.added_lines import RUNNER_WORKSPACE, tails
from bot.model.regex import regex

_INSTALLED = ("site-packages/", "dist-packages/")
_WORD = regex(r"[a-z0-9]+")
_LEAST_SUPPORT = 0.25
"""A move that finds fewer of the files under its folder has found them by chance."""


@dataclass(frozen=True, slots=True)
class _Move:
    """Swaps the folder that a reported path starts with for one in the repository. Either may be empty."""

    reported: str
    actual: str


@dataclass(frozen=True, slots=True)
class _Candidate:
    path: str
    move: _Move
    is_certain: bool = False


class RepositoryPaths:
    def __init__(self, files: Collection[str], checkout: str, is_manifest: Callable[[str], bool]) -> None:
        self._files = set(files)
        self._checkout = checkout.rstrip("/") + "/"
        self._is_manifest = is_manifest
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for path in files:
            self._by_name[posixpath.basename(path)].append(path)
        self._by_tail = cache(self._index_tails)
        self._projects = cache(self._project_folders)

    def locate(self, report: CoverageReport) -> dict[str, list[str]]:
        """Returns the files that each of the report's names stands for: one, or several if nothing tells them apart."""
        spellings = {name: _spellings(name, report.roots) for name in report.files}
        candidates = {name: self._candidates(spellings[name]) for name in report.files}
        votes = Counter(move for options in candidates.values() for move in {option.move for option in options})
        if not votes:
            return {}
        leader = votes.most_common(1)[0][0]
        under = Counter(folder for paths in spellings.values() for folder in _folders_above(paths))
        hints = set(_WORD.findall(report.name.lower()))

        def is_believable(candidate: _Candidate) -> bool:
            move = candidate.move
            if candidate.is_certain or not move.reported or move.reported.endswith(_INSTALLED):
                return True
            # A file inside the folder that holds the checkout, which that move does not find, is not in git.
            if leader.reported and move.reported.startswith(leader.reported) and votes[move] < votes[leader]:
                return False
            if votes[move] < _LEAST_SUPPORT * under[move.reported]:
                return False
            shares_a_folder = "/" in candidate.path.removeprefix(move.actual)
            return not move.actual or shares_a_folder or votes[move] > 1 or move.actual in self._projects()

        def rank(candidate: _Candidate) -> tuple[bool, int, int, int, bool]:
            move = candidate.move
            shared_parts = candidate.path.removeprefix(move.actual).count("/")
            hinted = len(hints.intersection(_WORD.findall(posixpath.basename(move.actual.rstrip("/")).lower())))
            return candidate.is_certain, votes[move], shared_parts, hinted, not move.actual

        places = {}
        for name, options in candidates.items():
            if believable := list(filter(is_believable, options)):
                best = max(map(rank, believable))
                places[name] = sorted({option.path for option in believable if rank(option) == best})
        return places

    def _candidates(self, spellings: Sequence[str]) -> list[_Candidate]:
        candidates = []
        for reported in spellings:
            by_tail = self._by_tail(posixpath.basename(reported))
            shared = [tail for tail in tails(reported) if tail in by_tail]
            if not shared:
                continue
            inside = RUNNER_WORKSPACE.sub("", reported.removeprefix(self._checkout))
            options = [(tail, tail) for tail in shared[1:] if tail in self._files]
            options += [(path, shared[0]) for path in by_tail[shared[0]]]
            for path, tail in options:
                move = _Move(reported.removesuffix(tail), path.removesuffix(tail))
                if not _is_dependency(move.reported):
                    is_under_checkout = inside != reported
                    candidates.append(_Candidate(path, move, is_certain=is_under_checkout and path == inside))
        return candidates

    def _index_tails(self, name: str) -> dict[str, list[str]]:
        """Returns the files with this last name, by each way in which their paths end."""
        by_tail = defaultdict(list)
        for path in self._by_name.get(name, ()):
            for tail in tails(path):
                by_tail[tail].append(path)
        return by_tail

    def _project_folders(self) -> set[str]:
        names = filter(self._is_manifest, self._by_name)
        return {path.removesuffix(name) for name in names for path in self._by_name[name]}


def _spellings(name: str, roots: Sequence[str]) -> list[str]:
    path = name.removeprefix("file://")
    if path.startswith("/") or path[1:3] == ":/":
        return [posixpath.normpath(path)]
    folders = [root.strip().replace("\\", "/") for root in roots] or [""]
    return [posixpath.normpath(posixpath.join(folder, path)) for folder in folders]


def _folders_above(paths: Iterable[str]) -> set[str]:
    return {path[: slash.end()] for path in paths for slash in re.finditer("/", path)}


def _is_dependency(folder: str) -> bool:
    """The project itself may be installed, but then its whole package matches, right up to `site-packages`."""
    if "node_modules/" in folder:
        return True
    return any(name in folder for name in _INSTALLED) and not folder.endswith(_INSTALLED)
