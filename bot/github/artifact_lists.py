"""Lists the artifacts of workflow runs, in fewer requests than one for each run."""

from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta

from bot.github.client import Client
from bot.github.payloads import ArtifactPayload, parse
from bot.model.github.pull import Artifact, WorkflowRun

_PAGE = 100
_DISORDER = timedelta(minutes=1)
"""The repository's list is in the order in which uploads began, which is not quite that of their times."""


def artifacts_of_run(client: Client, run: int) -> list[Artifact]:
    listed = client.paginate(f"/repos/{client.connection.repository}/actions/runs/{run}/artifacts", key="artifacts")
    return _newest_by_name(parse(ArtifactPayload, item) for item in listed)


def artifacts_of_runs(client: Client, runs: Sequence[WorkflowRun]) -> dict[int, list[Artifact]]:
    """Reads the repository's newest artifacts. A run that started before those reach back is asked for by itself."""
    newest: list[ArtifactPayload] = []
    covered: list[WorkflowRun] = []
    path = f"/repos/{client.connection.repository}/actions/artifacts"
    for number in range(1, len(runs) // 2 + 1):
        listed = client.rest("GET", path, params={"per_page": _PAGE, "page": number})["artifacts"]
        page = [parse(ArtifactPayload, item) for item in listed]
        newest += page
        covered = [run for run in runs if len(page) < _PAGE or _reaches_back_to(page, run.started_at)]
        if len(covered) == len(runs):
            break

    artifacts = {}
    for run in runs:
        if run in covered:
            own = (item for item in newest if item.workflow_run and item.workflow_run.id == run.id)
            artifacts[run.id] = _newest_by_name(own)
        else:
            artifacts[run.id] = artifacts_of_run(client, run.id)
    return artifacts


def _reaches_back_to(page: Sequence[ArtifactPayload], start: datetime | None) -> bool:
    first, last = page[0], page[-1]
    if start is None or last.created_at is None:
        return False
    # GitHub lists the newest first, but does not promise to.
    return first.id > last.id and last.created_at < start - _DISORDER


def _newest_by_name(artifacts: Iterable[ArtifactPayload]) -> list[Artifact]:
    oldest_first = sorted(artifacts, key=lambda artifact: (str(artifact.created_at or ""), artifact.id))
    newest = {artifact.name: artifact for artifact in oldest_first}
    return [Artifact(item.id, item.name, item.size_in_bytes, item.expired, item.created_at) for item in newest.values()]
