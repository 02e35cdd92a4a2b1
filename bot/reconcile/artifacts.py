"""Reads test reports, SARIF, coverage and the report of `morph prove` from the artifacts of a head's CI runs."""

import tempfile
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import IO, TypeVar

from bot.check.coverage import CoverageReader
from bot.check.functions import changed_functions, source_files
from bot.check.reports import Budget, count_archive, sarif_findings, total
from bot.check.reports.added_lines import on_added_lines
from bot.check.reports.reruns import current_artifacts
from bot.config.paths import PathKinds
from bot.model.errors import FileError, HostError, LimitError
from bot.model.events import Reported
from bot.model.evidence.coverage import ChangeCoverage
from bot.model.evidence.proof import PROVE_WORKFLOW, Proof
from bot.model.evidence.reports import CaseCounts
from bot.model.findings import Finding
from bot.model.github.pull import Artifact, Conclusion, WorkflowRun
from bot.model.limits import REPORT_BYTES
from bot.model.rules.security import NOT_CHECKED
from bot.policy.ci.reports import already_read, runs_of
from bot.policy.snapshot import Snapshot
from bot.prove.report import merged_proofs, read_proof
from bot.reconcile.workspace import Workspace

Content = TypeVar("Content")

_MOST_FINDINGS = 500
_MOST_PROBLEMS = 5


def read_reports(workspace: Workspace, snapshot: Snapshot, base_tip: str, key: str) -> Reported:
    uploads = _Uploads(workspace, snapshot)
    settings = snapshot.settings
    sections = (settings.tests, settings.sarif, settings.coverage, settings.prove)
    artifacts = uploads.ids([pattern for section in sections for pattern in section.artifacts])
    if earlier := already_read(snapshot, key, artifacts):
        return replace(earlier, id=f"reported-{key}", at=snapshot.now, runs=key)
    return Reported(
        id=f"reported-{key}",
        at=snapshot.now,
        pull=snapshot.pull.number,
        head=snapshot.pull.head,
        runs=key,
        artifacts=artifacts,
        tests=_tests(uploads, snapshot),
        findings=_findings(uploads, workspace, snapshot),
        coverage=_coverage(uploads, workspace, snapshot, base_tip),
        proof=_proof(uploads, workspace, snapshot),
    )


class _Uploads:
    """The artifacts of a head's runs."""

    def __init__(self, workspace: Workspace, snapshot: Snapshot) -> None:
        self._host = workspace.host
        self._current: list[Artifact] = []
        self._voided: list[Artifact] = []
        runs = runs_of(snapshot)
        listings = workspace.host.artifacts_of(runs)
        for run in runs:
            replaced = _uploaded_by_twins(run, runs, listings)
            own = [artifact for artifact in listings[run.id] if artifact.name not in replaced]
            current, voided = current_artifacts(run, snapshot.pull.ci.checks, own)
            self._current += current
            self._voided += voided

    def ids(self, patterns: Sequence[str]) -> tuple[int, ...]:
        """Returns the ids of the artifacts with these names that count."""
        return tuple(sorted(artifact.id for artifact in _named(self._current, patterns)))

    def has(self, patterns: Sequence[str]) -> bool:
        return bool(_named(self._current, patterns))

    def read(
        self, patterns: Sequence[str], read: Callable[[str, IO[bytes]], Content]
    ) -> tuple[list[Content], list[str]]:
        """Returns the content of the artifacts with these names, and what is wrong with those that give none."""
        problems = [
            f"The report is missing: `{artifact.name}` is from an earlier attempt, and the re-run did not upload it"
            for artifact in _named(self._voided, patterns)
        ]
        absent = [pattern for pattern in patterns if not _named([*self._current, *self._voided], [pattern])]
        problems += [
            f"The report is missing: no CI run on this commit has an artifact named `{pattern}`" for pattern in absent
        ]
        contents = []
        for artifact in _named(self._current, patterns):
            try:
                contents.append(self._download(artifact, read))
            except (FileError, LimitError, _Expired) as error:
                problems.append(str(error))
        return contents, problems

    def _download(self, artifact: Artifact, read: Callable[[str, IO[bytes]], Content]) -> Content:
        if artifact.expired:
            raise _Expired(artifact)
        with tempfile.TemporaryFile() as file:
            try:
                self._host.download(artifact, file, REPORT_BYTES)
            except HostError as error:
                if error.status == 410:
                    raise _Expired(artifact) from None
                raise
            file.seek(0)
            return read(artifact.name, file)


class _Expired(Exception):
    def __init__(self, artifact: Artifact) -> None:
        super().__init__(f"The artifact `{artifact.name}` has expired")


def _uploaded_by_twins(
    run: WorkflowRun, runs: Sequence[WorkflowRun], listings: Mapping[int, Sequence[Artifact]]
) -> set[str]:
    """For a cancelled run, returns the names of the artifacts that the workflow's other runs have uploaded instead."""
    if run.conclusion is not Conclusion.CANCELLED:
        return set()
    twins = [other for other in runs if other.workflow == run.workflow and other.conclusion is not Conclusion.CANCELLED]
    return {artifact.name for twin in twins for artifact in listings[twin.id]}


def _named(artifacts: Sequence[Artifact], patterns: Sequence[str]) -> list[Artifact]:
    return [artifact for artifact in artifacts if any(fnmatchcase(artifact.name, pattern) for pattern in patterns)]


def _tests(uploads: _Uploads, snapshot: Snapshot) -> CaseCounts | None:
    patterns = snapshot.settings.tests.artifacts
    if not patterns:
        return None
    budget, citing = Budget(), snapshot.change.specs.delivery.tests
    counts, problems = uploads.read(patterns, lambda name, file: count_archive(name, file, budget, citing))
    return total([CaseCounts(problems=tuple(problems)), *counts])


def _findings(uploads: _Uploads, workspace: Workspace, snapshot: Snapshot) -> tuple[Finding, ...]:
    logs, problems = uploads.read(snapshot.settings.sarif.artifacts, sarif_findings)
    head, fix = snapshot.pull.head, "Run CI again so that it uploads the results."
    unread = [NOT_CHECKED.finding(".", 1, problem, fingerprint=head + problem, fix=fix) for problem in problems]
    reported = [finding for log in logs for finding in log]
    brought = on_added_lines(reported, workspace.code, snapshot.seen.merge_base, head, snapshot.change)
    worst = sorted(brought, key=lambda finding: not finding.is_error)[:_MOST_FINDINGS]
    return tuple(replace(finding, fingerprint=finding.digest) for finding in (*unread, *worst))


def _coverage(uploads: _Uploads, workspace: Workspace, snapshot: Snapshot, base_tip: str) -> ChangeCoverage | None:
    settings = snapshot.settings
    if not settings.coverage.artifacts:
        return None
    base, head = snapshot.seen.merge_base, snapshot.pull.head
    reader = CoverageReader(workspace.code, base, head, snapshot.change.files, settings)
    _, problems = uploads.read(settings.coverage.artifacts, reader.read_artifact)
    reader.problems += problems
    coverage = reader.result()
    # By default CI tests the merge with the base, in which such a file has other line numbers.
    measured = [file.path for file in coverage.files]
    if shifted := _changed_on_base(workspace, measured, base, base_tip):
        problem = f"`{shifted[0]}` has also changed on the base branch, so its lines may have moved. Update the branch."
        return replace(coverage, problems=(*coverage.problems, problem))
    return coverage


def _changed_on_base(workspace: Workspace, paths: Sequence[str], merge_base: str, base_tip: str) -> list[str]:
    if base_tip == merge_base:
        return []
    on_base = set(workspace.code.tree(base_tip).versions(paths))
    return [version.path for version in workspace.code.tree(merge_base).versions(paths) if version not in on_base]


def _proof(uploads: _Uploads, workspace: Workspace, snapshot: Snapshot) -> Proof | None:
    patterns = snapshot.settings.prove.artifacts
    is_expected = any(run.workflow == PROVE_WORKFLOW for run in runs_of(snapshot))
    if not patterns or not (is_expected or uploads.has(patterns)):
        return None
    changed = changed_functions(workspace.code, source_files(snapshot.change.files, PathKinds(snapshot.settings)))
    proofs, problems = uploads.read(patterns, lambda name, file: read_proof(name, file, snapshot.pull.head, changed))
    return Proof(problems=tuple(problems[:_MOST_PROBLEMS])) if problems else merged_proofs(proofs)
