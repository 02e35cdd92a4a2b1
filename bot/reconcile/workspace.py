"""What one run works with: GitHub, a mirror of the code, and the ledger."""

import time
from collections.abc import Callable

from bot.ledger.store import Ledger
from bot.model.github.host import Host
from bot.policy.ci.reports import OWN_WORKFLOWS
from bot.reconcile.mirrors import Mirrors


class Workspace:
    def __init__(
        self,
        host: Host,
        mirrors: Mirrors,
        workflow: str | None = None,
        dry_run: bool = False,
        sleep: Callable[[float], None] = time.sleep,
    ) -> None:
        """`workflow` is the one that morph is running in, which it must never wait for."""
        self.host, self.dry_run, self.sleep = host, dry_run, sleep
        self.code, self.ledger, self.threads = mirrors.code, Ledger(mirrors.ledger, sleep), mirrors.threads
        self.own_workflows = OWN_WORKFLOWS | {workflow or "morph"}
        self.not_green: set[int] = set()
        """The pull requests whose gate this run last left pending or failed."""
        self.put_off: set[int] = set()
        """The pull requests with a status or comment that was not worth a request in a busy hour."""
