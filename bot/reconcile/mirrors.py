"""The run's mirrors of the repository. Cheap to import, so that git can be at work while the rest of morph loads."""

import tempfile
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from pathlib import Path

from bot.git.mirror import Mirror, Remote
from bot.model.errors import GitError
from bot.model.github.host import LEDGER_BRANCH


def head_ref(number: int) -> str:
    return f"refs/pull/{number}/head"


class Mirrors:
    """The code and the ledger are kept apart, so that both can be fetched at once. Each is made when first used."""

    def __init__(self, remote: Remote, threads: ThreadPoolExecutor, cleanup: ExitStack) -> None:
        self.threads = threads
        self._remote, self._cleanup = remote, cleanup

    @cached_property
    def code(self) -> Mirror:
        return self._new_mirror()

    @cached_property
    def ledger(self) -> Mirror:
        return self._new_mirror()

    def head_start(self, number: int) -> None:
        """Starts to fetch a pull request. A failure shows again later, when morph can tell GitHub about it."""
        with suppress(OSError, GitError):
            # `HEAD` stands for the default branch, so this need not wait for GitHub to say what that is.
            self.code.fetch_ahead(self.threads, "HEAD", head_ref(number))
            self.ledger.fetch_ahead(self.threads, f"refs/heads/{LEDGER_BRANCH}")

    def _new_mirror(self) -> Mirror:
        folder = self._cleanup.enter_context(tempfile.TemporaryDirectory(prefix="morph-"))
        return Mirror(Path(folder, "mirror"), self._remote)


@contextmanager
def open_mirrors(remote: Remote) -> Iterator[Mirrors]:
    with ExitStack() as cleanup, ThreadPoolExecutor(max_workers=8) as threads:
        yield Mirrors(remote, threads, cleanup)
