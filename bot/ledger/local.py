"""The ledger as a user's clone last fetched it. Reading it needs no network."""

from collections.abc import Iterator

from bot.git.repo import Repo
from bot.ledger.format import AUTHORS, PULLS, decode
from bot.model.errors import LedgerError
from bot.model.events import Decided, Event
from bot.model.files import Blob
from bot.model.gates import Gate, State
from bot.model.github.host import LEDGER_BRANCH
from bot.model.limits import REPORT_BYTES

FETCH_ADVICE = f"git fetch origin {LEDGER_BRANCH}:refs/remotes/origin/{LEDGER_BRANCH}"


def ledger_tip(repo: Repo) -> str | None:
    return repo.find(f"refs/remotes/origin/{LEDGER_BRANCH}") or repo.find(f"refs/heads/{LEDGER_BRANCH}")


def content_of(blob: Blob) -> bytes:
    """Returns a file's bytes. One that was not read is an error, since taking it for empty could lose a rejection."""
    if blob.data is None:
        problem = "is missing from this clone" if blob.is_missing else f"is larger than {REPORT_BYTES:,} bytes"
        raise LedgerError(f"{blob.path} on the {LEDGER_BRANCH} branch {problem}, so morph cannot read it.")
    return blob.data


def ledger_files(repo: Repo, *folders: str, mentioning: str | None = None) -> Iterator[list[Event]]:
    """Yields the events of each pull request or author in turn, so that a large ledger is never all in memory.

    With `mentioning`, files without that text are passed over unparsed.
    """
    tip = ledger_tip(repo)
    if not tip:
        return
    tree = repo.tree(tip)
    folders = folders or (PULLS, AUTHORS)
    paths = [path for path in tree.files(*folders) if path.endswith(".jsonl")]
    for blob in repo.blobs(tree.versions(paths), REPORT_BYTES):
        data = content_of(blob)
        if data and (mentioning is None or mentioning.encode() in data):
            yield decode(blob.path, data)


def author_events(repo: Repo) -> list[Event]:
    return [event for events in ledger_files(repo, AUTHORS) for event in events]


def approved_digests(repo: Repo) -> set[str]:
    """Returns the design and task digests whose gate passes in some pull request's latest verdict."""
    digests: set[str] = set()
    for events in ledger_files(repo, PULLS, mentioning='_digest"'):
        verdicts = [event for event in events if isinstance(event, Decided)]
        if not verdicts:
            continue
        latest = verdicts[-1]
        passed = {gate for gate, result in latest.gates.items() if result.state is State.SUCCESS}
        if Gate.DESIGN in passed:
            digests.update(feature.design_digest for feature in latest.features)
        if Gate.TASKS in passed:
            digests.update(feature.tasks_digest for feature in latest.features)
    return digests
