"""Keeps count of what GitHub still allows the token, so that morph slows down before GitHub stops it."""

import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime

REST, GRAPHQL = "core", "graphql"
RESERVE = 40
"""REST requests that are kept for turning green statuses off."""

_HOUR = 3600
_BUSY_AFTER = 0.08
"""Less than this share of an allowance says nothing about the hour's pace."""
_BUSY_PACE = 0.7
_BURST = 10
"""Writes that may go out at once. GitHub asks for a second between writes, and allows 80 in a minute."""


@dataclass(frozen=True, slots=True)
class _Quota:
    limit: int
    left: int
    seconds_to_reset: float

    @property
    def is_running_out(self) -> bool:
        """Tells whether, at the pace so far, most of it will be gone before the hour ends."""
        share_used = 1 - self.left / self.limit
        share_of_hour = 1 - self.seconds_to_reset / _HOUR
        return share_used > max(_BUSY_AFTER, _BUSY_PACE * share_of_hour)


class Allowance:
    """Safe to share between threads."""

    def __init__(self, sleep: Callable[[float], None]) -> None:
        self.writes = 0
        self._sleep = sleep
        self._quotas: dict[str, _Quota] = {}
        self._write_lock = threading.Lock()
        self._writes_in_hand: float = _BURST
        self._last_write: datetime | None = None

    def note(self, headers: Mapping[str, str], now: datetime | None) -> None:
        """Takes the headers of an answer. A server without rate limits sends none."""
        if "x-ratelimit-remaining" not in headers:
            return
        left = int(headers["x-ratelimit-remaining"])
        limit = int(headers.get("x-ratelimit-limit", left)) or 1
        seconds = int(headers.get("x-ratelimit-reset", 0)) - now.timestamp() if now else 0
        self._quotas[headers.get("x-ratelimit-resource", REST)] = _Quota(limit, left, max(seconds, 0))

    def left(self, resource: str) -> int | None:
        quota = self._quotas.get(resource)
        return quota.left if quota else None

    def take(self, resource: str, keeping: int) -> bool:
        """Counts a request before its answer does, so that several at once cannot overdraw. False if none is spare."""
        quota = self._quotas.get(resource)
        if quota is None:
            return True
        if quota.left <= keeping:
            return False
        self._quotas[resource] = replace(quota, left=quota.left - 1)
        return True

    def least_left(self) -> int | None:
        return min((quota.left for quota in tuple(self._quotas.values())), default=None)

    def is_busy(self) -> bool:
        return any(quota.is_running_out for quota in tuple(self._quotas.values()))

    def wait_to_write(self, now: datetime | None) -> None:
        """Lets a pull request's few writes through at once, and a longer series at one a second."""
        with self._write_lock:
            if now and self._last_write:
                earned = (now - self._last_write).total_seconds()
                self._writes_in_hand = min(self._writes_in_hand + earned, _BURST)
            self._last_write = now
            self._writes_in_hand -= 1
            self.writes += 1
            if self._writes_in_hand < 0:
                self._sleep(1)
