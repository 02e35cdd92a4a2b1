"""Which recorded merges the default branch has since taken back."""

from collections.abc import Iterable, Mapping
from datetime import datetime

from bot.model.events import Event, Reverted, Scored
from bot.model.files import Commit
from bot.policy.event_history import every
from bot.policy.trust.revert_messages import reverted_commits, reverted_pulls

_SHORTEST_SHA = 7


def revert_of(scored: Scored, at: datetime, reason: str) -> Reverted:
    return Reverted(id=f"reverted-{scored.pull}", at=at, pull=scored.pull, author=scored.author, reason=reason)


def new_reverts(commits: Iterable[Commit], events: Iterable[Event], now: datetime) -> list[Reverted]:
    """Returns the recorded merges that these commits, newest first, revert and that are not on record as reverted."""
    events = list(events)
    merges = {scored.pull: scored for scored in every(Scored, events) if scored.merged}
    by_prefix = {sha[:_SHORTEST_SHA]: (sha, merge) for merge in merges.values() for sha in merge.commits}
    pull_merged_by = {merge.commits[0]: merge.pull for merge in merges.values() if merge.commits}
    settled = {reverted.pull for reverted in every(Reverted, events)}

    reverts = []
    for commit in commits:
        if commit.sha in pull_merged_by:
            # The commits that follow in the list are older than this merge, so they cannot revert it.
            settled.add(pull_merged_by[commit.sha])
        for merge in _merges_named_by(commit, merges, by_prefix):
            # A pull request's own commits name it too: `Revert "..." (#13)`, or a step taken back before the merge.
            if merge.pull not in settled and commit.sha not in merge.commits:
                settled.add(merge.pull)
                reverts.append(revert_of(merge, now, f"commit {commit.sha[:_SHORTEST_SHA]}"))
    return reverts


def _merges_named_by(
    commit: Commit, merges: Mapping[int, Scored], by_prefix: Mapping[str, tuple[str, Scored]]
) -> list[Scored]:
    named = [merges[number] for number in reverted_pulls(commit.message) if number in merges]
    for abbreviated in reverted_commits(commit.message):
        if abbreviated[:_SHORTEST_SHA] in by_prefix:
            sha, merge = by_prefix[abbreviated[:_SHORTEST_SHA]]
            if sha.startswith(abbreviated):
                named.append(merge)
    return named
