"""The run's copies of the repository. Cheap to import, so that git can be at work while the rest of morph loads."""

import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from bot.git.mirror import Mirror, Remote
from bot.model.host import LEDGER_BRANCH


def head_ref(number: int) -> str:
    return f"refs/pull/{number}/head"


@dataclass(frozen=True)
class Copies:
    code: Mirror
    ledger: Mirror
    """Apart from the code, so that both can be fetched at once."""
    threads: ThreadPoolExecutor

    def head_start(self, number: int) -> None:
        """`HEAD` stands for the default branch, so this need not wait for GitHub to say what that is."""
        self.code.fetch_ahead(self.threads, "HEAD", head_ref(number))
        self.ledger.fetch_ahead(self.threads, f"refs/heads/{LEDGER_BRANCH}")


@contextmanager
def open_copies(remote: Remote) -> Iterator[Copies]:
    with tempfile.TemporaryDirectory(prefix="morph-") as folder, ThreadPoolExecutor(max_workers=8) as threads:
        yield Copies(Mirror(Path(folder, "code"), remote), Mirror(Path(folder, "ledger"), remote), threads)
