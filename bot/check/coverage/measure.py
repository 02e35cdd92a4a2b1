"""Lays coverage reports over the lines that a change adds."""

import posixpath
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import IO

from bot.check.coverage.formats import SUFFIXES, CoverageReport, read_report
from bot.check.coverage.paths import RepositoryPaths
from bot.check.functions import changed_functions, source_files
from bot.check.reports.added_lines import added_lines
from bot.check.reports.archives import DAMAGE, Budget, damaged, files_in
from bot.check.reports.local_files import find_from_root, shown_path
from bot.config.paths import PathKinds
from bot.config.settings import Settings
from bot.git.repo import Repo
from bot.model.errors import FileError
from bot.model.evidence.coverage import STORED_FILES, STORED_RANGES, ChangeCoverage, FileCoverage
from bot.model.files import FileChange
from bot.model.limits import SOURCE_BYTES
from bot.model.regex import regex
from bot.validators.languages import language_of, suffix_of

_FORMATS = "lcov, Cobertura, JaCoCo or Go coverage"
_STORED_PROBLEMS = 10
_NO_STATEMENT = regex(rb"[\s{}()]*(?://.*|/\*.*\*/\s*)?")


class CoverageReader:
    """Merges the reports of one head. A line ran if it ran in any of them."""

    def __init__(self, repo: Repo, base: str, head: str, files: Sequence[FileChange], settings: Settings) -> None:
        kinds = PathKinds(settings)
        self._repo = repo
        self._changed = {file.path: file for file in source_files(files, kinds) if file.added}
        self._added = added_lines(repo, base, head, list(self._changed.values()))
        by_name = defaultdict[str, set[int]](set)
        for path, lines in self._added.items():
            by_name[posixpath.basename(path)] |= lines
        self._wanted = {name: sorted(lines) for name, lines in by_name.items()}
        self._paths = RepositoryPaths(repo.tree(head).files(), str(repo.root), kinds.is_manifest)
        self._budget = Budget()
        self._measured: set[str] = set()
        self._results: dict[str, dict[int, bool]] = {}
        self._from_blocks: set[str] = set()
        self.problems: list[str] = []

    def read_artifact(self, name: str, file: IO[bytes]) -> None:
        if not self.read(name, file):
            self.problems.append(f"The coverage report is missing: there is no {_FORMATS} in the artifact `{name}`.")

    def read(self, name: str, file: IO[bytes]) -> bool:
        """Reads a report or a zip of them. Returns whether it held a report, even a broken one."""
        reports = 0
        try:
            for inner, stream in files_in(name, file, SUFFIXES, self._budget):
                if report := read_report(inner, stream, self._wanted):
                    reports += 1
                    self._merge(report)
        except FileError as error:
            self.problems.append(str(error))
            return True
        except DAMAGE:
            self.problems.append(str(damaged(name)))
            return True
        return reports > 0

    def _merge(self, report: CoverageReport) -> None:
        places = self._paths.locate(report)
        if report.files and not places:
            self.problems.append(
                f"{report.name}: The coverage report matches no file in the repository. "
                f"It names `{next(iter(report.files))[:200]}`. Check that it measures the sources, not a build."
            )
        for name, paths in places.items():
            if len(paths) == 1:
                self._note(paths[0], report.files[name], report.has_blocks)
            elif any(path in self._changed for path in paths):
                self.problems.append(
                    f"{report.name}: `{name}` could be `{paths[0]}` or `{paths[1]}`. "
                    "Have the tool write paths from the repository's root."
                )

    def _note(self, path: str, results: Mapping[int, bool], from_blocks: bool) -> None:
        self._measured.add(path)
        if path not in self._changed:
            return
        merged = self._results.setdefault(path, {})
        for line in results.keys() & self._added[path]:
            merged[line] = results[line] or merged.get(line, False)
        if from_blocks:
            self._from_blocks.add(path)

    def result(self) -> ChangeCoverage:
        problems = list(dict.fromkeys(self.problems))[:_STORED_PROBLEMS]
        if not self._measured:
            return ChangeCoverage(problems=tuple(problems) or ("The coverage report is empty: it names no file.",))
        self._drop_lines_without_statements()
        files = [_file_coverage(path, results) for path, results in self._results.items() if results]
        files.sort(key=lambda file: (-file.missed, file.path))
        unmeasured = self._unmeasured()
        return ChangeCoverage(
            covered=sum(file.covered for file in files),
            missed=sum(file.missed for file in files),
            files=tuple(files[:STORED_FILES]),
            unmeasured=tuple(unmeasured[:STORED_FILES]),
            never_loaded=tuple(self._never_loaded(unmeasured)[:STORED_FILES]),
            problems=tuple(problems),
        )

    def _drop_lines_without_statements(self) -> None:
        versions = [self._changed[path].versions[-1] for path in sorted(self._from_blocks)]
        for blob in self._repo.blobs(versions, SOURCE_BYTES) if versions else ():
            results = self._results[blob.path]
            for number, text in enumerate((blob.data or b"").split(b"\n"), 1):
                if number in results and _NO_STATEMENT.fullmatch(text):
                    del results[number]

    def _unmeasured(self) -> list[str]:
        suffixes = set(map(suffix_of, self._measured))
        absent = [path for path in self._changed if path not in self._measured and not path.endswith(".d.ts")]
        return [path for path in absent if language_of(path) or suffix_of(path) in suffixes]

    def _never_loaded(self, unmeasured: Sequence[str]) -> list[str]:
        """Returns the changed files that a report should list and does not.

        Many tools list only the files that a test has loaded, so a new file without any test is simply absent.
        """
        areas = set(map(_area_of, self._measured))
        files = [self._changed[path] for path in unmeasured if _area_of(path) in areas]
        return sorted({function.path for function in changed_functions(self._repo, files)}) if files else []


def local_coverage(
    repo: Repo, base: str | None, head: str, files: Sequence[FileChange], settings: Settings, patterns: Sequence[str]
) -> ChangeCoverage | None:
    """Measures a change with the reports that `--coverage` names. Without a base, every line is new."""
    if not patterns:
        return None
    reader = CoverageReader(repo, base or repo.empty_tree, head, files, settings)
    paths, unmatched = find_from_root(repo.root, patterns, SUFFIXES)
    reader.problems += [f"The coverage report is missing: no file matches `{pattern}`." for pattern in unmatched]
    reports = [path for path in paths if _read_file(reader, path, shown_path(path, repo.root))]
    if paths and not reports:
        reader.problems.append(f"The coverage report is missing or empty: there is no {_FORMATS} in `{patterns[0]}`.")
    return reader.result()


def _read_file(reader: CoverageReader, path: Path, name: str) -> bool:
    with path.open("rb") as file:
        return reader.read(name, file)


def _area_of(path: str) -> tuple[str, str]:
    """Returns a file's top folder and its kind."""
    top, slash, _ = path.partition("/")
    return top if slash else "", suffix_of(path)


def _file_coverage(path: str, results: Mapping[int, bool]) -> FileCoverage:
    """A stretch of missed lines runs on over blank lines and comments, but only as far as a reader would expect."""
    ranges: list[tuple[int, int]] = []
    previous_was_missed = False
    for line, ran in sorted(results.items()):
        if not ran and previous_was_missed and line - ranges[-1][1] <= 3:
            ranges[-1] = (ranges[-1][0], line)
        elif not ran:
            ranges.append((line, line))
        previous_was_missed = not ran
    covered = sum(results.values())
    return FileCoverage(path, covered, len(results) - covered, tuple(ranges[:STORED_RANGES]))
