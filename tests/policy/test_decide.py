from dataclasses import replace

import pytest

from bot.model.commands import Verb
from bot.model.gates import Gate, State
from bot.model.turns import Party
from bot.policy.commands.table import definition_of
from bot.policy.decide import decide
from bot.policy.merge.plan import Move
from tests.policy.snapshots import ADMIN, AUTHOR, OUTSIDER, REVIEWER, TRUSTED, snapshot

APPROVAL = (REVIEWER, "/morph approve")
GREEN, RED = {"test": "success"}, {"test": "failure"}


@pytest.mark.parametrize(
    ("said", "statuses", "state", "party"),
    [
        ([], {}, State.PENDING, Party.REVIEWER),
        ([], {"test": "pending"}, State.PENDING, Party.CI),
        ([APPROVAL], {}, State.SUCCESS, Party.MERGER),
        ([APPROVAL], RED, State.FAILURE, Party.AUTHOR),
        ([APPROVAL], {"test": "error"}, State.FAILURE, Party.AUTHOR),
        ([APPROVAL, (REVIEWER, "/morph waive test flaky")], RED, State.SUCCESS, Party.MERGER),
        ([APPROVAL, (ADMIN, "/morph override outage")], RED, State.SUCCESS, Party.MERGER),
        ([(AUTHOR, "/morph approve")], GREEN, State.PENDING, Party.REVIEWER),
        ([(OUTSIDER, "/morph approve")], GREEN, State.PENDING, Party.REVIEWER),
        ([APPROVAL, (AUTHOR, "/morph hold")], GREEN, State.PENDING, Party.AUTHOR),
        ([APPROVAL, (ADMIN, "/morph reject no")], GREEN, State.FAILURE, Party.AUTHOR),
        ([APPROVAL, (AUTHOR, "/morph merge")], GREEN, State.SUCCESS, Party.MORPH),
    ],
)
def test_the_state_and_whose_turn_it_is(said, statuses, state, party):
    verdict = decide(snapshot(*said, statuses=statuses)).verdict
    assert (verdict.state, verdict.turn.party) == (state, party)


def test_every_gate_is_evaluated():
    assert list(decide(snapshot()).verdict.gates) == list(Gate)


@pytest.mark.parametrize(
    "verb", [verb for verb in Verb if definition_of(verb).restricts and verb is not Verb.REGRESSED]
)
def test_no_restriction_leaves_the_gate_green(verb):
    said = [(ADMIN, "/morph approve"), (ADMIN, f"/morph {verb} not now")]
    assert decide(snapshot(*said, statuses=GREEN, settings=TRUSTED)).verdict.state is not State.SUCCESS


def test_deciding_again_on_what_was_recorded_adds_nothing():
    first = decide(snapshot(APPROVAL, (ADMIN, "/morph hold"), statuses=GREEN))
    second = decide(first.snapshot)
    assert (second.snapshot.all_events, second.verdict) == (first.snapshot.all_events, first.verdict)


def test_facts_about_the_base_are_asked_for_only_when_a_merge_is_wanted():
    def move(**options):
        return decide(replace(snapshot(APPROVAL, statuses=GREEN, **options), merge_facts=None)).plan.move

    assert (move(), move(settings=TRUSTED)) == (Move.NONE, Move.GATHER_FACTS)


@pytest.mark.parametrize(
    ("said", "merges"),
    [
        ([], True),
        ([(REVIEWER, "/morph recheck")], True),
        ([(REVIEWER, "/morph hold"), (REVIEWER, "/morph unhold")], True),
        ([(REVIEWER, "Why this way?")], False),
        ([(REVIEWER, "Why this way?"), APPROVAL], True),
        ([(REVIEWER, "Ship it\n/morph merge")], True),
        ([APPROVAL, (REVIEWER, "/morph revoke")], False),
    ],
)
def test_what_another_writer_says_decides_whether_trust_is_enough(said, merges):
    assert (decide(snapshot(*said, statuses=GREEN, settings=TRUSTED)).plan.move is Move.MERGE) == merges


@pytest.mark.parametrize(
    ("title", "merges"),
    [
        *(
            (title, False)
            for title in ("WIP: cart", "[wip] cart", "Cart (do-not-merge)", "Don't merge: cart", "DNM cart")
        ),
        *((title, False) for title in ("Draft: cart", "[POC] Cart", "\U0001f6a7 Cart", "Cart, not ready for review")),
        *((title, True) for title in ("Swipe the cart", "Save a draft order", "Fix a spike in latency", "Hold stock")),
        *((title, False) for title in ("DRAFT cart", "Draft PR for the cart", "Test, please ignore", "fixup! Cart")),
        *((title, False) for title in ("Cart - not to merge", "DO NOT REVIEW", "WIP缓存", "请勿合并", "マージ禁止")),
        *((title, True) for title in ("Draft orders expire", "List draft PRs last", "合并购物车")),
        ("Retry when the database is not ready to answer", True),
    ],
)
def test_titles_that_say_not_yet(title, merges):
    assert (decide(snapshot(statuses=GREEN, settings=TRUSTED, title=title)).plan.move is Move.MERGE) == merges


@pytest.mark.parametrize(
    ("label", "merges"),
    [
        ("do-not-merge/hold", False),
        ("status: blocked", False),
        ("Work In Progress", False),
        ("area/drafts", True),
        ("S-blocked", False),
        ("merge-blocked", False),
        ("hold-merge", False),
        ("unblocked", True),
        ("threshold", True),
    ],
)
def test_labels_that_say_not_yet(label, merges):
    assert (decide(snapshot(statuses=GREEN, settings=TRUSTED, labels=(label,))).plan.move is Move.MERGE) == merges
