"""Things that go wrong, on the requests that a test picks.

`match` is a pattern sought in the request's line, or a predicate. A fault lets `skip` matching requests by, then
strikes `times` times, or with None until it is cleared. With `after`, the request takes effect first.
"""

import re
import threading
from dataclasses import dataclass

from tests.standin.server import Response

HANG_UP = Response(0)


@dataclass
class _Fault:
    match: object
    after: bool
    strike: object
    skip: int = 0
    times: int | None = 1

    def is_due(self, request):
        matches = self.match(request) if callable(self.match) else re.search(self.match, request.line)
        if not matches or self.times == 0:
            return False
        if self.skip:
            self.skip -= 1
            return False
        self.times = self.times and self.times - 1
        return True


class Faults:
    def __init__(self):
        self._faults, self._killed, self._lock = [], set(), threading.Lock()

    def fail(self, match="", status=502, after=False, **when):
        """With status None, the connection is dropped instead."""
        response = Response(status, {"message": "Server Error"}) if status else HANG_UP
        self._faults.append(_Fault(match, after, lambda _: response, **when))

    def rate_limit(self, match="", retry_after=60, **when):
        """A secondary limit. `github.leave(0)` spends the hourly one."""
        response = Response(403, {"message": "You have exceeded a secondary rate limit."}, {"Retry-After": retry_after})
        self._faults.append(_Fault(match, False, lambda _: response, **when))

    def before(self, match, hook, **when):
        """Calls `hook(request)` while the request waits. It may act, or run the bot again."""
        self._faults.append(_Fault(match, False, hook, **when))

    def after(self, match, hook, **when):
        self._faults.append(_Fault(match, True, hook, **when))

    def kill(self, match="", after=False, skip=0):
        """As if the run died here: nothing more from its token gets through until `clear`."""

        def strike(request):
            self._killed.add(request.token)
            return HANG_UP

        self._faults.append(_Fault(match, after, strike, skip))

    def clear(self):
        self._faults, self._killed = [], set()

    def is_set_for(self, line):
        """Whether a pattern for this request is waiting to strike."""
        patterns = (fault.match for fault in self._faults if fault.times != 0 and isinstance(fault.match, str))
        return any(pattern and re.search(pattern, line) for pattern in patterns)

    def strike(self, request, after):
        """The response to send instead, if any."""
        if request.token in self._killed:
            return HANG_UP
        with self._lock:
            due = [fault for fault in self._faults if fault.after == after and fault.is_due(request)]
        results = [fault.strike(request) for fault in due]
        return next((result for result in results if isinstance(result, Response)), None)
