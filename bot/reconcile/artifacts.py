"""Reads test reports and SARIF from the artifacts of a head's CI runs."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from typing import IO, TypeVar

from bot.check.reports import Budget, count_archive, sarif_findings, total
from bot.check.reports.added_lines import on_added_lines
from bot.model.errors import FileError, HostError, LimitError
from bot.model.events import Reported
from bot.model.findings import Finding
from bot.model.limits import REPORT_BYTES
from bot.model.pull import Artifact
from bot.model.reports import CaseCounts
from bot.model.rules.security import NOT_CHECKED
from bot.policy.ci.reports import runs_of
from bot.policy.snapshot import Snapshot
from bot.reconcile.workspace import Workspace

Content = TypeVar("Content")

_MOST_FINDINGS = 500


def read_reports(workspace: Workspace, snapshot: Snapshot, key: str) -> Reported:
    listings = workspace.threads.map(workspace.host.artifacts, [run.id for run in runs_of(snapshot)])
    artifacts = [artifact for listing in listings for artifact in listing]
    return Reported(
        id=f"reported-{key}",
        at=snapshot.now,
        pull=snapshot.pull.number,
        head=snapshot.pull.head,
        runs=key,
        tests=_tests(workspace, artifacts, snapshot.settings.tests.artifacts),
        findings=_findings(workspace, artifacts, snapshot),
    )


def _tests(workspace: Workspace, artifacts: Sequence[Artifact], patterns: Sequence[str]) -> CaseCounts | None:
    if not patterns:
        return None
    budget = Budget()
    read = _each(workspace, artifacts, patterns, lambda name, file: count_archive(name, file, budget))
    return total([CaseCounts(problems=(each,)) if isinstance(each, str) else each for each in read])


def _findings(workspace: Workspace, artifacts: Sequence[Artifact], snapshot: Snapshot) -> tuple[Finding, ...]:
    read = list(_each(workspace, artifacts, snapshot.settings.sarif.artifacts, sarif_findings))
    head, fix = snapshot.pull.head, "Run CI again so that it uploads the results."
    unread = [
        NOT_CHECKED.finding(".", 1, each, fingerprint=head + each, fix=fix) for each in read if isinstance(each, str)
    ]
    found = [finding for each in read if not isinstance(each, str) for finding in each]
    brought = on_added_lines(found, workspace.code, snapshot.seen.merge_base, head, snapshot.change)
    worst = sorted(brought, key=lambda finding: not finding.is_error)[:_MOST_FINDINGS]
    return tuple(replace(each, fingerprint=each.digest) for each in (*unread, *worst))


def _each(
    workspace: Workspace,
    artifacts: Sequence[Artifact],
    patterns: Sequence[str],
    read: Callable[[str, IO[bytes]], Content],
) -> Iterator[Content | str]:
    """The content of every artifact that is asked for, or what is wrong with it."""
    for pattern in patterns:
        if not any(fnmatchcase(artifact.name, pattern) for artifact in artifacts):
            yield f"The report is missing: no CI run on this commit has an artifact named `{pattern}`"
    for artifact in artifacts:
        if any(fnmatchcase(artifact.name, pattern) for pattern in patterns):
            yield _content(workspace, artifact, read)


def _content(workspace: Workspace, artifact: Artifact, read: Callable[[str, IO[bytes]], Content]) -> Content | str:
    expired = f"The artifact `{artifact.name}` has expired"
    if artifact.expired:
        return expired
    with tempfile.TemporaryFile() as file:
        try:
            workspace.host.download(artifact, file, REPORT_BYTES)
            file.seek(0)
            return read(artifact.name, file)
        except (FileError, LimitError) as error:
            return str(error)
        except HostError as error:
            if error.status != 410:
                raise
            return expired
