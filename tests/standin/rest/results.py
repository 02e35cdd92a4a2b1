"""Statuses, check runs, workflows, their runs and artifacts."""

from tests.standin.ci import OTHER_APP
from tests.standin.records import Dispatch, Refusal
from tests.standin.rest.router import found, route, to_id
from tests.standin.server import Response

_WORKFLOWS = ".github/workflows/"


@route("POST ~/statuses/{sha}", "statuses")
def post_status(call, sha):
    facts = (call.body.get("context", "default"), call.body.get("description"), call.body.get("target_url"))
    return Response(
        201, call.shapes.status(call.github.results.add_status(call.user, sha, call.given("state"), *facts), sha)
    )


@route("GET ~/statuses/{ref}", "statuses", described_as="~/commits/{ref}/statuses")
@route("GET ~/commits/{ref}/statuses", "statuses")
def statuses(call, rev):
    sha = found(call.repo.resolve(rev))
    return call.page(call.github.results.statuses[sha][::-1], lambda status: call.shapes.status(status, sha))


@route("GET ~/commits/{ref}/status", "statuses")
def combined_status(call, rev):
    def shape(status):
        return {key: value for key, value in call.shapes.status(status, sha).items() if key != "creator"}

    sha = found(call.repo.resolve(rev))
    latest = list(call.github.results.latest_statuses(sha).values())
    states = {status.state for status in latest}
    state = "failure" if states & {"failure", "error"} else "success" if states == {"success"} else "pending"
    response, url = call.page(latest, shape, "statuses"), f"{call.shapes.api}/commits/{sha}"
    response.body |= {"state": state, "sha": sha, "url": url, "commit_url": url}
    response.body["repository"] = call.shapes.repository(call.repo)
    return response


@route("POST ~/check-runs", "checks")
def create_check(call):
    """GitHub lets only apps do this. Here a writer may, to play one."""
    suite = call.github.results.suite(call.given("head_sha"), call.user.app_id or OTHER_APP)
    check = call.github.results.add_check(suite, call.given("name"), call.body.get("conclusion"))
    return Response(201, call.shapes.check(check))


@route("PATCH ~/check-runs/{check_run_id}", "checks")
def update_check(call, id):
    check = found(call.github.results.checks.get(to_id(id)))
    check.conclusion, check.suite.updated = call.body.get("conclusion", check.conclusion), call.github.now()
    check.finished = check.conclusion and call.github.now()
    return call.shapes.check(check)


@route("GET ~/commits/{ref}/check-runs", "checks")
def checks(call, rev):
    return call.page(call.github.results.latest_checks(call.commit(rev)), call.shapes.check, "check_runs")


@route("GET ~/actions/workflows", "actions")
def workflows(call):
    return call.page(_workflow_files(call), lambda file: call.shapes.workflow(file, file), "workflows")


@route("GET ~/actions/workflows/{workflow_id}", "actions")
def workflow(call, file):
    return call.shapes.workflow(file, found(file if file in _workflow_files(call) else None))


@route("POST ~/actions/workflows/{workflow_id}/dispatches", "actions")
def dispatch(call, file):
    """The workflow must be a file on the default branch, as on GitHub."""
    workflow(call, file)
    if not call.repo.resolve(call.given("ref")):
        raise Refusal(422, f"No ref found for: {call.given('ref')}")
    call.github.dispatches.append(Dispatch(file, call.given("ref"), call.body.get("inputs", {})))


@route("GET ~/actions/runs", "actions")
def runs(call):
    sha, event = call.query.get("head_sha"), call.query.get("event")
    wanted = [run for run in call.github.results.runs() if sha in (None, run.sha) and event in (None, run.event)]
    return call.page(wanted, call.shapes.run, "workflow_runs")


@route("GET ~/actions/runs/{run_id}", "actions")
def run(call, id):
    return call.shapes.run(found(call.github.nodes.get(f"CS_{id}")))


@route("GET ~/actions/runs/{run_id}/artifacts", "actions")
def artifacts(call, id):
    run = found(call.github.nodes.get(f"CS_{id}"))
    kept = [artifact for artifact in call.github.results.artifacts.values() if artifact.run == run.id]
    return call.page(kept[::-1], call.shapes.artifact, "artifacts")


@route("GET ~/actions/artifacts", "actions")
def all_artifacts(call):
    return call.page(list(call.github.results.artifacts.values())[::-1], call.shapes.artifact, "artifacts")


@route("GET ~/actions/artifacts/{artifact_id}/{archive_format}", "actions")
def download(call, id, _):
    if found(call.github.results.artifacts.get(to_id(id))).expired:
        raise Refusal(410, "Artifact has expired")
    return Response(302, None, {"Location": f"{call.github.storage.url}/{id}?signature=signed"})


def _workflow_files(call):
    tip, objects = call.repo.resolve("HEAD"), call.repo.objects
    paths = [path for path, _ in objects.walk(objects.commit(tip).tree)] if tip else []
    return [path.removeprefix(_WORKFLOWS) for path in paths if path.startswith(_WORKFLOWS)]
