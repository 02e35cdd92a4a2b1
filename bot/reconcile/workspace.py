"""What one run works with: GitHub, a copy of the code, and the ledger."""

import time
from collections.abc import Callable

from bot.ledger.store import Ledger
from bot.model.host import Host
from bot.policy.ci.reports import OWN_WORKFLOWS
from bot.reconcile.mirrors import Copies


class Workspace:
    def __init__(
        self,
        host: Host,
        copies: Copies,
        workflow: str | None = None,
        dry_run: bool = False,
        sleep: Callable[[float], None] = time.sleep,
    ) -> None:
        """`workflow` is the one that morph is running in, which it must never wait for."""
        self.host, self.dry_run, self.sleep = host, dry_run, sleep
        self.code, self.ledger, self.threads = copies.code, Ledger(copies.ledger, sleep), copies.threads
        self.own_workflows = OWN_WORKFLOWS | {workflow or "morph"}
