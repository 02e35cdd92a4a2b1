"""What every request passes through: the log, faults, authentication and the rate limit."""

import time
import traceback
from email.utils import formatdate

from tests.standin import rest
from tests.standin.faults import HANG_UP
from tests.standin.records import Refusal
from tests.standin.server import Response


def answer(github, request):
    request.user = github.users.get(request.token)
    github.requests.append(request)
    if github.latency:
        time.sleep(github.latency)
    try:
        with github.quietly():
            response = github.faults.strike(request, after=False)
            if not response:
                response = _route(github, request)
                response = github.faults.strike(request, after=True) or response
    except Exception:
        github.violated(f"{request.line} raised:\n{traceback.format_exc()}")
        response = Response(500, {"message": "Server Error"})
    if response is HANG_UP:
        return None
    request.status = response.status
    return Response(response.status, response.body, response.headers | {"Date": formatdate(github.now(), usegmt=True)})


def answer_storage(github, request):
    if request.token:
        github.violated("a token was sent to the artifact storage")
    return Response(200, github.results.artifacts[int(request.path[1:])].data, {"Content-Type": "application/zip"})


def _route(github, request):
    if request.git:
        return github.answer_git(request)
    if response := rest.apps.answer(github, request):
        return response
    if not request.user and (request.token or request.write or request.graphql):
        return Response(401, {"message": "Bad credentials" if request.token else "Requires authentication"})
    if request.body is None:
        return Response(400, {"message": "Problems parsing JSON"})
    with github.lock:
        if request.graphql:
            return _graphql(github, request)
        headers, spent = _charge(github, request, "core", 0 if request.path == "/rate_limit" else 1)
        try:
            if spent and request.path != "/rate_limit":
                raise Refusal(403, "API rate limit exceeded for installation.")
            response = rest.answer(github, request)
        except Refusal as refusal:
            body = {"message": refusal.message, "status": str(refusal.status)}
            response = Response(refusal.status, body, refusal.headers)
        response.headers = headers | response.headers
        return response


def _graphql(github, request):
    # graphql-core takes a while to import, and many tests never need it.
    from tests.standin.graph import executor

    operation = executor.Operation(github, request)
    headers, spent = _charge(github, request, "graphql", operation.cost)
    limited = {"errors": [{"type": "RATE_LIMITED", "message": "API rate limit exceeded"}]}
    return Response(200, limited if spent else operation.run(), headers)


def _charge(github, request, resource, cost):
    limit, used, reset = github.spend(request.user, resource, cost)
    values = {"Limit": limit, "Used": min(used, limit), "Remaining": max(limit - used, 0), "Reset": reset}
    return {f"X-RateLimit-{name}": value for name, value in (values | {"Resource": resource}).items()}, used > limit
