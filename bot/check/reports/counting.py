"""Counts test cases across files, archives and jobs."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import IO

from bot.check.reports.archives import DAMAGE, Budget, damaged, files_in
from bot.check.reports.dialects import merged_results
from bot.check.reports.local_files import TEST_SUFFIXES, find_from_root, shown_path
from bot.check.reports.xml_stream import count_report
from bot.model.errors import FileError
from bot.model.evidence.reports import SHOWN_FAILURES, ArtifactCounts, CaseCounts
from bot.model.specs.tracing import Citation
from bot.specs.cases import CaseMatcher


def count_archive(name: str, file: IO[bytes], budget: Budget, citing: Sequence[Citation] = ()) -> CaseCounts:
    """Counts a downloaded artifact, which is a zip or one bare file. `file` must be seekable."""
    reports = list(_reports_in(name, file, budget, CaseMatcher(citing)))
    if not reports:
        return _missing(f"the artifact `{name}`")
    return _as_artifact(name, reports)


def count_files(paths: Iterable[Path], citing: Sequence[Citation] = ()) -> CaseCounts:
    """Counts local reports, and zips of them, as one pool."""
    budget, matcher = Budget(), CaseMatcher(citing)
    reports = [report for path in paths for report in _count_file(path, str(path), budget, matcher)]
    return total(reports) if reports else _missing("the files given")


def count_patterns(root: Path, options: Sequence[Sequence[str]], citing: Sequence[Citation] = ()) -> CaseCounts:
    """Counts what the `--reports` options name. An option has several patterns when a shell has expanded it."""
    budget, matcher = Budget(), CaseMatcher(citing)
    counts = []
    already_read: set[Path] = set()
    for patterns in options:
        paths, unmatched = find_from_root(root, patterns, TEST_SUFFIXES)
        counts += [_problem(f"Test reports are missing: no file matches `{pattern}`") for pattern in unmatched]
        for artifact, files in _by_artifact([path for path in paths if path not in already_read]).items():
            reports = [
                report for path in files for report in _count_file(path, shown_path(path, root), budget, matcher)
            ]
            if reports:
                counts.append(_as_artifact(shown_path(artifact, root), reports))
        already_read.update(paths)
    return total(counts) if counts else _missing("the files given")


def total(counts: Iterable[CaseCounts]) -> CaseCounts:
    """Pools all of a head's reports. An empty one is fine beside full ones, but some test must have been reported."""
    pool = pooled(counts)
    if pool == CaseCounts():
        return _problem("The test report is empty: it holds no test case. Check which tests the job selects.")
    return pool


def pooled(counts: Iterable[CaseCounts]) -> CaseCounts:
    reports = list(counts)
    return CaseCounts(
        passed=sum(report.passed for report in reports),
        failed=sum(report.failed for report in reports),
        skipped=sum(report.skipped for report in reports),
        failures=tuple(islice((failure for report in reports for failure in report.failures), SHOWN_FAILURES)),
        problems=tuple(dict.fromkeys(problem for report in reports for problem in report.problems)),
        artifacts=tuple(artifact for report in reports for artifact in report.artifacts),
        cited=merged_results(report.cited for report in reports),
    )


def _as_artifact(name: str, reports: Sequence[CaseCounts]) -> CaseCounts:
    pool = pooled(reports)
    if not (pool.passed or pool.failed or pool.skipped):
        return pool
    return replace(pool, artifacts=(ArtifactCounts(name, pool.passed, pool.failed, pool.skipped),))


def _by_artifact(paths: Sequence[Path]) -> dict[Path, list[Path]]:
    """Groups files as downloaded artifacts lie: each zip is one, and so is each folder. Loose files make one more."""
    if not paths:
        return {}
    top = Path(os.path.commonpath(paths))
    artifacts = defaultdict(list)
    for path in paths:
        if path.suffix.lower() == ".zip":
            artifacts[path].append(path)
        elif path == top or path.parent == top:
            artifacts[top].append(path)
        else:
            artifacts[top / path.relative_to(top).parts[0]].append(path)
    return artifacts


def _count_file(path: Path, name: str, budget: Budget, matcher: CaseMatcher) -> list[CaseCounts]:
    try:
        with path.open("rb") as file:
            return list(_reports_in(name, file, budget, matcher))
    except OSError as error:
        return [_problem(f"{name}: The report is missing or cannot be opened: {error.strerror}.")]


def _reports_in(name: str, file: IO[bytes], budget: Budget, matcher: CaseMatcher) -> Iterator[CaseCounts]:
    try:
        for inner, stream in files_in(name, file, TEST_SUFFIXES, budget):
            try:
                if counts := count_report(inner, stream, matcher, expected=inner.lower().endswith(TEST_SUFFIXES)):
                    yield counts
            except FileError as error:
                yield _problem(str(error))
            except DAMAGE:
                raise damaged(inner) from None
    except FileError as error:
        yield _problem(str(error))


def _missing(where: str) -> CaseCounts:
    return _problem(f"The test report is missing: there is no JUnit XML or TRX in {where}.")


def _problem(text: str) -> CaseCounts:
    return CaseCounts(problems=(text,))
