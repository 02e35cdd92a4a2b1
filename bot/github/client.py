"""Requests to GitHub. A read is repeated when that can help. A write is sent once, since it may have taken effect."""

import re
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from datetime import datetime
from typing import IO, Any
from urllib.parse import parse_qsl, urlsplit

import requests
from github.Auth import Token
from github.Requester import Requester

from bot.github.connection import Connection
from bot.github.replies import Json, Reply
from bot.model.errors import HostError, LimitError, RateLimitError

API_VERSION = "2022-11-28"
_TIMEOUT = 20
_PAUSES = (0.25, 1.0)
"""Seconds before each further try of a read."""
_LONGEST_WAIT = 60
"""For a rate limit to pass, in all, on one read."""
_NEXT_PAGE = re.compile(r'<([^<>]*)>; rel="next"')


class Client:
    """Safe to share between threads. Paths start at the API's root: `/repos/owner/name/pulls`."""

    def __init__(self, connection: Connection, sleep: Callable[[float], None] = time.sleep) -> None:
        self.connection = connection
        self.date: datetime | None = None
        self._sleep = sleep
        self._lock = threading.Lock()
        self._idle: defaultdict[str, list[Requester]] = defaultdict(list)
        self._left: dict[str, int] = {}

    def rest(self, method: str, path: str, body: Json | None = None, params: Json | None = None) -> Any:
        return self._rest(method, path, body, params).data

    def paginate(self, path: str, params: Json | None = None, key: str | None = None) -> Iterator[Json]:
        """Every item, fetched as it is needed. `key` names the list where GitHub wraps it in an object."""
        params = {"per_page": 100, **(params or {})}
        while True:
            reply = self._rest("GET", path, None, params)
            yield from reply.data[key] if key else reply.data
            if not (link := _NEXT_PAGE.search(reply.headers.get("link", ""))):
                return
            # Only the link's query is used, so the token goes to no host that an answer names.
            params = params | dict(parse_qsl(urlsplit(link[1]).query))

    def graphql(self, query: str, variables: Json | None = None, ignore: frozenset[str] = frozenset()) -> Json:
        """The answer's data. Raises on any error but the types, and the denied fields, that `ignore` names."""
        action = "the GraphQL " + re.split(r"[({]", query, maxsplit=1)[0].strip()
        body = {"query": query, "variables": variables or {}}
        reply = self._ask(
            lambda: self._send("POST", self.connection.graphql_url, body, None),
            lambda reply: reply.graphql_error(action, ignore),
            repeat=query.lstrip().startswith(("query", "{")),
        )
        data: Json = reply.data["data"]
        return data

    def download(self, path: str, into: IO[bytes], limit: int) -> None:
        """Follows GitHub's redirect to a signed URL, which gets no token and appears in no message."""
        location = self._rest("GET", path, None, None).headers.get("location", "")
        try:
            with requests.get(location, auth=lambda request: request, stream=True, timeout=_TIMEOUT) as response:
                if response.status_code != 200:
                    raise HostError(f"GitHub's storage answered {response.status_code} for {path}.", 502)
                size = 0
                for chunk in response.iter_content(1 << 16):
                    if (size := size + len(chunk)) > limit:
                        raise LimitError(f"The download is larger than {limit:,} bytes.")
                    into.write(chunk)
        except requests.RequestException as error:
            raise HostError(f"The download of {path} broke off ({type(error).__name__}).") from None

    def requests_left(self) -> int | None:
        with self._lock:
            return min(self._left.values(), default=None)

    def _rest(self, method: str, path: str, body: Json | None, params: Json | None) -> Reply:
        return self._ask(
            lambda: self._send(method, self.connection.api_url + path, body, params),
            lambda reply: reply.rest_error(f"{method} {path}"),
            repeat=method == "GET",
        )

    def _ask(self, send: Callable[[], Reply], judge: Callable[[Reply], HostError | None], repeat: bool) -> Reply:
        pauses, patience = list(_PAUSES if repeat else ()), float(_LONGEST_WAIT)
        while True:
            try:
                reply = send()
                if error := judge(reply):
                    raise error
                return reply
            except RateLimitError:
                patience -= reply.rate_limit_wait
                if not pauses or patience < 0:
                    raise
                self._sleep(max(pauses.pop(0), reply.rate_limit_wait))
            except HostError as failure:
                if not pauses or (failure.status or 500) < 500:
                    raise
                self._sleep(pauses.pop(0))

    def _send(self, method: str, url: str, body: Json | None, params: Json | None) -> Reply:
        parts = urlsplit(url)
        origin = f"{parts.scheme}://{parts.netloc}"
        # A Requester keeps the request in flight on its connection object, so each serves one thread at a time.
        with self._lock:
            requester = self._idle[origin].pop() if self._idle[origin] else self._requester(origin)
        try:
            headers = {"Accept": "application/vnd.github+json"}
            reply = Reply.parse(*requester.requestJson(method, url, params, headers, body))
        # PyGithub raises RuntimeError for a redirect that it will not follow.
        except (requests.RequestException, RuntimeError) as error:
            raise HostError(f"{origin} did not answer {method} {parts.path} ({type(error).__name__}).") from None
        finally:
            with self._lock:
                self._idle[origin].append(requester)
        self._note(reply.date, reply.headers)
        return reply

    def _note(self, date: datetime | None, headers: Mapping[str, str]) -> None:
        with self._lock:
            if date:
                self.date = max(date, self.date or date)
            if "x-ratelimit-remaining" in headers:
                self._left[headers.get("x-ratelimit-resource", "core")] = int(headers["x-ratelimit-remaining"])

    def _requester(self, origin: str) -> Requester:
        return Requester(
            auth=Token(self.connection.token),
            base_url=origin,
            timeout=_TIMEOUT,
            user_agent="morph",
            per_page=100,
            verify=True,
            retry=None,
            pool_size=1,
            api_version=API_VERSION,
        )
