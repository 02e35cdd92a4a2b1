"""Which recorded merges the default branch has since taken back."""

from collections.abc import Iterable
from datetime import datetime

from bot.model.events import Event, Reverted, Scored
from bot.model.files import Commit
from bot.policy.trust.revert_messages import reverted_commits, reverted_pulls


def revert_of(scored: Scored, at: datetime, reason: str) -> Reverted:
    return Reverted(id=f"reverted-{scored.pull}", at=at, pull=scored.pull, author=scored.author, reason=reason)


def new_reverts(commits: Iterable[Commit], events: Iterable[Event], now: datetime) -> list[Reverted]:
    """The merges among `events` that these commits, children first, name and that are not yet on record as reverted."""
    events = list(events)
    merges = {event.pull: event for event in events if isinstance(event, Scored) and event.merged}
    by_commit = {sha[:7]: (sha, merge) for merge in merges.values() for sha in merge.commits}
    settled = {event.pull for event in events if isinstance(event, Reverted)}
    found = []
    landings = {merge.commits[0]: merge.pull for merge in merges.values() if merge.commits}
    for commit in commits:
        if commit.sha in landings:
            settled.add(landings[commit.sha])  # What is older than a merge cannot revert it.
        named = [merges[number] for number in reverted_pulls(commit.message) if number in merges]
        for prefix in reverted_commits(commit.message):
            sha, merge = by_commit.get(prefix[:7], ("", None))
            named += [merge] if merge and sha.startswith(prefix) else []
        # A pull request's own commits name it too: `Revert "..." (#13)`, or a step taken back before the merge.
        for merge in named:
            if merge.pull not in settled and commit.sha not in merge.commits:
                settled.add(merge.pull)
                found.append(revert_of(merge, now, f"commit {commit.sha[:7]}"))
    return found
