"""A floor without sockets, processes or thread pools, for running histories by the thousand.

All of morph runs on it as it is, down to the git commands that it spells and the JSON that it sends.
"""

import io
import json
from concurrent.futures import Executor, Future
from contextlib import contextmanager, nullcontext
from functools import lru_cache, partial
from types import SimpleNamespace
from unittest.mock import patch
from urllib.parse import urlencode

import requests

from bot.formats.secrets import masking, scanner
from bot.git.process import GitProcess
from bot.github.client import Client
from tests.simulation.memory.git import Git
from tests.simulation.memory.store import MemoryRepo
from tests.standin import StandIn, gateway
from tests.standin.server import Request, Response


@lru_cache(4096)
def _find_secrets(data):
    """A history would otherwise spend much of its time masking the same texts."""
    return tuple(scanner.find_secrets(data))


class _NoServer:
    url = "http://127.0.0.1:9"

    def __init__(self, answer):
        pass

    def close(self):
        pass


class _MemoryStandIn(StandIn):
    Repo, Server = MemoryRepo, _NoServer

    def answer_git(self, request):
        if not request.write:
            return Response(200, [self.repo.resolve(name) for name in request.body])
        commit, ref = request.body
        if (tip := self.repo.ref(ref)) and not self.repo.objects.is_ancestor(tip, commit):
            return Response(200, False)
        self.repo.push(request.user, ref, commit)
        return Response(200, True)


class _Inline(Executor):
    def __init__(self, max_workers):
        pass

    def submit(self, work, /, *args):
        future = Future()
        try:
            future.set_result(work(*args))
        except Exception as error:
            future.set_exception(error)
        return future


@contextmanager
def in_memory(**options):
    """A stand-in that morph reaches by function calls."""
    with _MemoryStandIn(validate=False, **options) as github:

        def requester(client, origin):
            return SimpleNamespace(requestJson=partial(_request, github, client.connection.token))

        def run(process, *args, **options):
            return Git(github, process).run(*args, **options)

        def stream(process, *args, stdin=b""):
            return nullcontext(io.BytesIO(run(process, *args, stdin=stdin).output))

        with (
            patch.object(Client, "_requester", requester),
            patch.multiple(GitProcess, run=run, stream=stream),
            patch.object(requests, "get", partial(_download, github)),
            patch("bot.reconcile.mirrors.ThreadPoolExecutor", _Inline),
            patch.object(masking, "find_secrets", _find_secrets),
        ):
            yield github


def _request(github, token, method, url, params, headers, body):
    data = b"" if body is None else json.dumps(body).encode()
    request = Request(method, f"{url}?{urlencode(params or {})}", headers | {"Authorization": f"token {token}"}, data)
    if not (response := gateway.answer(github, request)):
        raise requests.ConnectionError
    lowered = {name.lower(): str(value) for name, value in response.headers.items()}
    return response.status, lowered, "" if response.body is None else json.dumps(response.body)


def _download(github, url, **_):
    body = gateway.answer_storage(github, Request("GET", url, {}, b"")).body
    return nullcontext(SimpleNamespace(status_code=200, iter_content=lambda size: [body]))
