from datetime import UTC, datetime, timedelta
from fractions import Fraction

import pytest

from bot.config.settings import Settings
from bot.model.events import Scored
from bot.model.files import Commit
from bot.model.github.people import Person
from bot.policy.trust.levels import trust_of
from bot.policy.trust.reverts import new_reverts, revert_of

AUTHOR, START = Person(7, "author"), datetime(2026, 1, 1, tzinfo=UTC)


def merges(scores, hours=24, approved=True):
    return [
        Scored(
            id=str(number),
            at=START + timedelta(hours=hours * number),
            pull=number,
            author=AUTHOR,
            score=Fraction(score),
            merged=True,
            person_approved=approved,
            commits=(f"{number:07x}".ljust(40, "a"),),
        )
        for number, score in enumerate(scores, 1)
    ]


def trust(events, days=100, person=AUTHOR):
    return trust_of(person, events, Settings(), START + timedelta(days=days))


@pytest.mark.parametrize(
    ("scores", "level"),
    [
        ([1] * 4, "low"),
        ([1] * 4 + [0], "medium"),
        ([1] * 7 + [0] * 2, "low"),
        ([1] * 9 + [0], "high"),
        ([1] * 19, "high"),
        ([1] * 19 + [0], "high"),
        ([1] * 20 + [0], "maximum"),
        ([0] * 30 + [1] * 50, "maximum"),
    ],
)
def test_levels_at_their_edges(scores, level):
    assert trust(merges(scores)).level == level


def test_evidence_is_three_a_day_approved_by_a_person_within_180_days():
    assert trust(merges([1] * 20, hours=1)).evidence == 3
    assert trust(merges([1] * 20, approved=False)).evidence == 0
    assert trust(merges([1] * 20), days=191).evidence == 10


def test_trust_follows_the_id_and_not_the_login():
    assert trust(merges([1] * 5), person=Person(7, "renamed")).level == "medium"
    assert trust(merges([1] * 5), person=Person(8, "author")).level == "low"


def test_a_revert_means_low_until_five_clean_merges():
    history = merges([1] * 40 + ["1/2"] + [1] * 5)
    revert = revert_of(history[0], history[39].at + timedelta(hours=1), "test")
    assert trust([*history[:-1], revert]).level == "low"
    assert trust([*history, revert]).level == "maximum"
    assert trust([*history, revert]).outcomes[0].score == 0


@pytest.mark.parametrize(
    ("message", "reverted"),
    [
        ("Undo\n\nThis reverts commit 0000002aaa.", [2]),
        ('Revert "Paging (#1)"', [1]),
        ("Merge pull request #9 from a/b\n\nReverts acme/shop#2", [2]),
        ("fix: revert #1 and #2", [1, 2]),
        ("Back out the cache by reverting PR #1", [1]),
        ("Add a revert button, as asked in #1", []),
        ("Guard the cache\n\nThis avoids having to revert #1", []),
        ("Revert the cache, see #1", []),
        ('Reapply "Paging (#1)"', []),
        ("This reverts commit 0000002bbb.", []),
    ],
)
def test_what_names_a_merge_as_reverted(message, reverted):
    commit = Commit("f" * 40, (), "", "", 0, message)
    assert sorted(event.pull for event in new_reverts([commit], merges([1, 1]), START)) == reverted


def test_a_revert_does_not_revert_its_own_pull_request():
    history = merges([1, 1])
    commit = Commit(history[1].commits[0], (), "", "", 0, 'Revert "Paging (#1)" (#2)')
    assert [event.pull for event in new_reverts([commit], history, START)] == [1]
