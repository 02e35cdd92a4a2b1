"""Requests to GitHub. A read is repeated when that can help. A write is sent once, since it may have taken effect."""

import logging
import re
import threading
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from datetime import datetime
from typing import IO, Any
from urllib.parse import parse_qsl, urlsplit

import requests
from github.Auth import Token
from github.Requester import Requester

from bot.formats.secrets.masking import masked
from bot.github.allowance import GRAPHQL, RESERVE, REST, Allowance
from bot.github.connection import Connection
from bot.github.replies import HttpReply, Json
from bot.model.errors import HostError, LimitError, RateLimitError
from bot.model.regex import regex

_log = logging.getLogger(__name__)

API_VERSION = "2022-11-28"
_TIMEOUT = 20
_PAUSES = (0.25, 1.0)
"""Seconds before each further try of a read."""
_LONGEST_WAIT = 60
"""For a rate limit to pass, in all, on one read."""
_PROSE_FIELDS = ("body", "description", "message", "title")
_NEXT_PAGE = regex(r'<([^<>]*)>; rel="next"')


class Client:
    """Safe to share between threads. Paths start at the API's root: `/repos/owner/name/pulls`."""

    def __init__(self, connection: Connection, sleep: Callable[[float], None] = time.sleep) -> None:
        self.connection = connection
        self.date: datetime | None = None
        self._sleep = sleep
        self._lock = threading.Lock()
        self._idle: defaultdict[str, list[Requester]] = defaultdict(list)
        self.allowance = Allowance(sleep)
        self._reserve_lock = threading.Lock()

    def rest(
        self,
        method: str,
        path: str,
        body: Json | None = None,
        params: Json | None = None,
        urgent: bool = False,
        repeatable: bool = False,
    ) -> Any:
        """Sends one REST request.

        Only an `urgent` request may spend the reserve. A `repeatable` write does no harm if it lands twice.
        """
        return self._rest(method, path, body, params, urgent, repeatable).data

    def paginate(
        self, path: str, params: Json | None = None, key: str | None = None, urgent: bool = False
    ) -> Iterator[Json]:
        """Yields every item, fetched as it is needed. `key` names the list where GitHub wraps it in an object."""
        params = {"per_page": 100, **(params or {})}
        while True:
            reply = self._rest("GET", path, None, params, urgent)
            yield from reply.data[key] if key else reply.data
            link = _NEXT_PAGE.search(reply.headers.get("link", ""))
            if not link:
                return
            # Only the link's query is used, so the token goes to no host that an answer names.
            params = params | dict(parse_qsl(urlsplit(link[1]).query))

    def graphql(self, query: str, variables: Json | None = None, ignore: frozenset[str] = frozenset()) -> Json:
        """Returns the answer's data. Raises on any error but the types, and the denied fields, that `ignore` names."""
        operation = re.split(r"[({]", query, maxsplit=1)[0].strip()
        is_read = query.lstrip().startswith(("query", "{"))
        if not is_read:
            self.allowance.wait_to_write(self.date)
        body = {"query": query, "variables": _without_secrets(variables or {})}
        reply = self._ask(
            lambda: self._send("POST", self.connection.graphql_url, body, None, operation),
            lambda reply: reply.graphql_error(f"the GraphQL {operation}", ignore),
            repeat=is_read,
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
                    size += len(chunk)
                    if size > limit:
                        raise LimitError(f"The download is larger than {limit:,} bytes.")
                    into.write(chunk)
        except requests.RequestException as error:
            raise HostError(f"The download of {path} broke off ({type(error).__name__}).") from None

    def ask_allowance(self) -> None:
        """Learns what is left of the REST allowance from the headers of a request that GitHub does not count."""
        with suppress(HostError):
            self._send("GET", f"{self.connection.api_url}/rate_limit", None, None, "GET /rate_limit")

    def _rest(
        self,
        method: str,
        path: str,
        body: Json | None,
        params: Json | None,
        urgent: bool = False,
        repeatable: bool = False,
    ) -> HttpReply:
        action = f"{method} {path}"
        body = body and _without_secrets(body)
        if not urgent:
            self._keep_reserve(action)
        if method != "GET":
            self.allowance.wait_to_write(self.date)
        return self._ask(
            lambda: self._send(method, self.connection.api_url + path, body, params, action),
            lambda reply: reply.rest_error(action),
            repeat=method == "GET" or repeatable,
        )

    def _keep_reserve(self, action: str) -> None:
        with self._reserve_lock:
            left = self.allowance.left(REST)
            # A GraphQL answer shows that this server has limits, but not what other workflows have spent of REST's.
            is_unknown = left is None and self.allowance.left(GRAPHQL) is not None
            if is_unknown or (left is not None and left <= RESERVE):
                self.ask_allowance()
            if not self.allowance.take(REST, keeping=RESERVE):
                raise RateLimitError(
                    f"The token's hourly allowance is nearly spent, so morph did not send {action}. "
                    f"It keeps the last {RESERVE} requests for turning green gates off. Try again within the hour.",
                    429,
                )

    def _ask(
        self, send: Callable[[], HttpReply], judge: Callable[[HttpReply], HostError | None], repeat: bool
    ) -> HttpReply:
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

    def _send(self, method: str, url: str, body: Json | None, params: Json | None, name: str) -> HttpReply:
        parts, started = urlsplit(url), time.perf_counter()
        origin = f"{parts.scheme}://{parts.netloc}"
        # A Requester keeps the request in flight on its connection object, so each serves one thread at a time.
        with self._lock:
            requester = self._idle[origin].pop() if self._idle[origin] else self._requester(origin)
        try:
            headers = {"Accept": "application/vnd.github+json"}
            reply = HttpReply.parse(*requester.requestJson(method, url, params, headers, body))
        # PyGithub raises RuntimeError for a redirect that it will not follow.
        except (requests.RequestException, RuntimeError) as error:
            _log.debug("%s: no answer after %.0f ms", name, 1000 * (time.perf_counter() - started))
            raise HostError(f"{origin} did not answer {method} {parts.path} ({type(error).__name__}).") from None
        finally:
            with self._lock:
                self._idle[origin].append(requester)
        with self._lock:
            if reply.date:
                self.date = max(reply.date, self.date or reply.date)
        self.allowance.note(reply.headers, self.date)
        milliseconds, left = 1000 * (time.perf_counter() - started), reply.headers.get("x-ratelimit-remaining", "?")
        _log.debug("%s: %d in %.0f ms, %s left", name, reply.status, milliseconds, left)
        return reply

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


def _without_secrets(fields: Json) -> Json:
    """Masks the fields that people will read. Hashes and ids go out as they are."""
    return fields | {name: masked(fields[name]) for name in _PROSE_FIELDS if isinstance(fields.get(name), str)}
