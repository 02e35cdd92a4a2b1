"""A floor without sockets, processes or thread pools, for running histories by the thousand.

All of morph runs on it as it is, down to the git commands that it spells and the JSON that it sends. Only the
answers of a few pure functions are remembered.
"""

import io
import json
from concurrent.futures import Executor, Future
from contextlib import ExitStack, contextmanager, nullcontext
from functools import partial
from types import SimpleNamespace
from unittest.mock import patch
from urllib.parse import urlencode

import requests

from bot.git.mirror import Mirror
from bot.git.process import GitProcess
from bot.github.client import Client
from bot.reconcile import mirrors
from tests.simulation.memory.git import Git, MemoryFolder
from tests.simulation.memory.shortcuts import shortcuts
from tests.simulation.memory.store import MemoryRepo
from tests.standin import StandIn, gateway
from tests.standin.server import Request, Response

_ASKING_ONLY_OBJECTS = {"init", "rev-parse", "rev-list", "merge-base", "ls-tree", "cat-file", "diff-tree"}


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
    """Gives a stand-in that morph reaches by function calls."""
    with _MemoryStandIn(validate=False, **options) as github, ExitStack() as patches:
        answers = {}

        def requester(client, origin):
            return SimpleNamespace(requestJson=partial(_request, github, client.connection.token))

        def run(process, *args, stdin=b"", ok=(0,)):
            if not _ASKING_ONLY_OBJECTS.intersection(args[:1]):
                return Git(github, process).run(*args, stdin=stdin, ok=ok)
            if (args, stdin) not in answers:
                answers[args, stdin] = Git(github, process).run(*args, stdin=stdin, ok=ok)
            return answers[args, stdin]

        def stream(process, *args, stdin=b""):
            return nullcontext(io.BytesIO(run(process, *args, stdin=stdin).output))

        replacements = [
            (Client, "_requester", requester),
            (GitProcess, "run", run),
            (GitProcess, "stream", stream),
            (requests, "get", partial(_download, github)),
            (mirrors, "ThreadPoolExecutor", _Inline),
            (mirrors.Mirrors, "_new_mirror", lambda copies: Mirror(MemoryFolder(), copies._remote)),
            *shortcuts(),
        ]
        for owner, name, replacement in replacements:
            patches.enter_context(patch.object(owner, name, replacement))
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
