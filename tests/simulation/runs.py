"""Runs of morph, and what goes wrong with them."""

import re
import threading
from dataclasses import dataclass

from bot.model.errors import MorphError
from bot.reconcile.job import run_job
from tests.standin.faults import HANG_UP
from tests.standin.server import Response

_WRITE = "^(git push|mutation|POST|PUT|PATCH|DELETE)"
_MERGE = "/merge$|^mutation Enqueue"
_PLACES = {
    "": 12,
    _WRITE: 6,
    "^POST .*/statuses/": 2,
    "^git push": 2,
    "/comments": 1,
    "/permission": 3,
    "^query Pull": 3,
}
"""Patterns for a request's line, each with how many matching requests may go by first."""
_ANSWERS = {
    "5xx": Response(502, {"message": "Server Error"}),
    "rate limit": Response(403, {"message": "You have exceeded a secondary rate limit."}, {"Retry-After": 45}),
    "timeout": HANG_UP,
    "kill": HANG_UP,
}


@dataclass
class Trouble:
    kind: str
    place: str
    skip: int
    times: int
    after: bool
    """The request takes effect first."""

    @classmethod
    def draw(cls, random, kind, may_merge):
        if may_merge and random.random() < 0.5:
            # The narrowest race of all: morph has decided, and its request to merge is on the way.
            return cls("pause", _MERGE, 0, 1, after=False)
        place, most = (_MERGE, 1) if may_merge and random.random() < 0.5 else random.choice([*_PLACES.items()])
        times = {"pause": 1, "kill": 10**6}.get(kind, random.choice([1, 1, 3, 9]))
        return cls(kind, place, random.randrange(most), times, kind != "rate limit" and random.random() < 0.4)

    def is_due(self, request, after):
        if after != self.after or not self.times or not re.search(self.place, request.line):
            return False
        if self.skip:
            self.skip -= 1
            return False
        self.times -= 1
        return True


class Run:
    """A job with a token of its own. One that is to pause has its own thread, and only one thread goes at a time."""

    def __init__(self, github, bot, pull=None, event=None, trouble=None):
        self.github, self.pull, self.event, self.trouble = github, pull, event, trouble
        self.id, self.started_at = github.next_id(), github.now()
        self.token = f"run-{self.id}"
        self.struck, self.outcomes, self.crash = None, None, None
        self.writes = []
        self._lock, self._going, self._stopped = threading.Lock(), threading.Event(), threading.Event()
        self._going.set()
        github.users[self.token] = bot.user

    def __str__(self):
        subject = self.event and f"{self.event.name} {self.event.pull or ''}"
        return f"run on {subject or self.pull or 'schedule'}" + (f" with {self.trouble}" if self.trouble else "")

    @property
    def is_over(self):
        return self.outcomes is not None

    @property
    def errors(self):
        return [outcome for outcome in self.outcomes if isinstance(outcome, MorphError)]

    @property
    def is_sweep(self):
        return not (self.pull or self.event)

    def start(self):
        """Returns when the run has ended or paused."""
        if self.trouble and self.trouble.kind == "pause":
            threading.Thread(target=self._work, daemon=True).start()
            self._stopped.wait()
        else:
            self._work()

    def resume(self, trouble=None):
        self.trouble = trouble
        self._stopped.clear()
        self._going.set()
        self._stopped.wait()

    def meet(self, request, after):
        """The response to send in place of the real one, if any."""
        self._going.wait()
        with self._lock:
            if self.struck == "kill":
                return HANG_UP
            if not (self.trouble and self.trouble.is_due(request, after)):
                return None
            self.struck = self.trouble.kind
            if self.struck != "pause":
                return _ANSWERS[self.struck]
            self._going.clear()
            self._stopped.set()
            self._going.wait()
        return None

    def _work(self):
        try:
            environment = self.github.environment(self.token, self.event)
            self.outcomes = run_job(environment, self.pull and self.pull.number, False, sleep=self.github.advance)
        except MorphError as error:
            self.outcomes = [error]
        except Exception as error:
            self.outcomes, self.crash = [], error
        finally:
            self._stopped.set()
