"""Unresolved inline review comments, as feedback for a coding agent."""

from bot.model.github.people import Person
from bot.model.github.pull import ReviewThread
from bot.policy.snapshot import Snapshot

_MOST_AUTHORS = 10
_MOST_THREADS = 30


def thread_authors(snapshot: Snapshot) -> list[Person]:
    """Returns the people whose access we must ask GitHub for, before their comments are passed on."""
    return list(dict.fromkeys(thread.author for thread in snapshot.pull.unresolved_threads))[:_MOST_AUTHORS]


def inline_feedback(snapshot: Snapshot) -> tuple[str, ...]:
    """An agent does what feedback says, so only writers and the repository's installed apps are heard."""
    threads = [
        thread
        for thread in snapshot.pull.unresolved_threads
        if thread.author.is_bot or snapshot.directory.access_of(thread.author).writes
    ]
    lines = [f"{thread.author.login} on {_place(thread)}: {thread.text}" for thread in threads[:_MOST_THREADS]]
    if len(threads) > _MOST_THREADS:
        lines.append(f"{len(threads) - _MOST_THREADS:,} more inline comments are on the pull request.")
    return tuple(lines)


def _place(thread: ReviewThread) -> str:
    place = thread.path if thread.line is None else f"{thread.path}:{thread.line}"
    return f"{place} (the code has changed since)" if thread.outdated else place
