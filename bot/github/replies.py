"""What an answer from GitHub means: its data, or the error to raise and whether asking again can help."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from email.utils import parsedate_to_datetime
from typing import Any, Self

from bot.model.errors import HostError, RateLimitError

Json = dict[str, Any]

_SECONDARY_LIMIT_WAIT = 60
_GRAPHQL_STATUS = {"FORBIDDEN": 403, "INSUFFICIENT_SCOPES": 403, "NOT_FOUND": 404, "UNPROCESSABLE": 422}
_GRAPHQL_PERMISSIONS = "contents, pull-requests, statuses, checks and actions"


class UnknownFieldError(HostError):
    """This GitHub is older than a field of the query."""


@dataclass(frozen=True, slots=True)
class HttpReply:
    status: int
    headers: Mapping[str, str]
    """By lower-case name."""
    data: Any

    @classmethod
    def parse(cls, status: int, headers: Mapping[str, str], text: str) -> Self:
        try:
            return cls(status, headers, json.loads(text) if text else None)
        except ValueError:
            # A proxy's page or a cut-off body is treated like a bad gateway, so that a read is tried again.
            return cls(502 if status < 300 else status, headers, {"message": "the answer is not JSON"})

    @property
    def date(self) -> datetime | None:
        return parsedate_to_datetime(self.headers["date"]) if "date" in self.headers else None

    @property
    def rate_limit_wait(self) -> float:
        if self.headers.get("retry-after", "").isdecimal():
            return int(self.headers["retry-after"])
        if self._spent and self.date and "x-ratelimit-reset" in self.headers:
            return max(int(self.headers["x-ratelimit-reset"]) - self.date.timestamp(), 0) + 1
        return _SECONDARY_LIMIT_WAIT

    def rest_error(self, action: str) -> HostError | None:
        if self.status < 300 or self.status == 302:
            return None
        body = self.data if isinstance(self.data, dict) else {}
        details = [error.get("message") if isinstance(error, dict) else error for error in body.get("errors") or ()]
        reason = "; ".join(str(part) for part in (body.get("message"), *details) if part)
        limited = self._spent or "retry-after" in self.headers or "rate limit" in reason.lower()
        if self.status == 429 or (self.status == 403 and limited):
            return self._rate_limited(action)
        return HostError(f"GitHub answered {self.status} to {action}: {reason or 'no reason'}.{self._fix}", self.status)

    def graphql_error(self, action: str, ignore: frozenset[str]) -> HostError | None:
        """Returns the failure in a GraphQL answer, if there is one.

        GraphQL fails with status 200. Partial data is a failure too, so that no list is short unseen.
        """
        if error := self.rest_error(action):
            return error
        body = self.data if isinstance(self.data, dict) else {}
        errors = [error for error in body.get("errors") or () if not _is_ignored(error, ignore)]
        if not errors:
            if body.get("data"):
                return None
            return HostError(f"GitHub sent no data for {action}.", 502)
        first = errors[0]
        if first.get("type", "").startswith("RATE_LIMIT"):
            return self._rate_limited(action)
        message = f"GitHub refused {action}: {first.get('message', 'no reason').rstrip('.')}."
        code = first.get("extensions", {}).get("code")
        if code == "undefinedField":
            return UnknownFieldError(message, 400)
        status = _GRAPHQL_STATUS.get(first.get("type"), 400 if code else 502)
        if status == 403:
            field = next((step for step in reversed(first.get("path", ())) if isinstance(step, str)), "it")
            message += f" `{field}` was denied: check the token's permissions for {_GRAPHQL_PERMISSIONS}."
        return HostError(message, status)

    @property
    def _spent(self) -> bool:
        return self.headers.get("x-ratelimit-remaining") == "0"

    @property
    def _fix(self) -> str:
        if self.status == 401:
            return " Check that GITHUB_TOKEN is valid and has not expired."
        if self.status == 403 and (needed := self.headers.get("x-accepted-github-permissions")):
            return f" The token needs the permission {needed.replace('_', '-').replace('=', ': ')}."
        return ""

    def _rate_limited(self, action: str) -> RateLimitError:
        message = f"GitHub's rate limit stopped {action}. Try again in {self.rate_limit_wait:.0f} seconds."
        return RateLimitError(message, 429)


def _is_ignored(error: Json, ignore: frozenset[str]) -> bool:
    """`ignore` holds types of error, and the names of fields that may be denied."""
    if error.get("type") in ignore:
        return True
    is_denied = _GRAPHQL_STATUS.get(error.get("type", "")) == 403
    return is_denied and not ignore.isdisjoint(error.get("path", ()))
