"""With a rule broken, random histories must break the property that the rule is there for."""

import pytest

from bot.github.host import GitHub
from bot.ledger.store import Ledger
from bot.policy.approvals import status
from bot.policy.approvals.eligibility import Approvers
from bot.policy.commands import state
from bot.policy.commands.collect import Instruction
from bot.policy.gates import evaluate
from bot.policy.merge import plan
from bot.reconcile import publish
from tests.simulation.history import play
from tests.simulation.violation import Violation


def approvals_outlive_pushes(patch):
    patch.setattr(status, "is_about", lambda order, gate, sightings: True)


def authors_approve_themselves(patch):
    patch.setattr(Approvers, "insiders", property(lambda approvers: {gate: set() for gate in approvers.groups}))


def edited_comments_grant(patch):
    patch.setattr(Instruction, "edited", False)


def the_checkpoint_always_passes(patch):
    checkpoint_gate = evaluate.checkpoint_gate
    patch.setattr(evaluate, "checkpoint_gate", lambda findings: checkpoint_gate([]))


def merges_ignore_ci(patch):
    patch.setattr(plan, "obstacles", lambda snapshot, previous: iter(()))


def merges_name_no_commit(patch):
    merge = GitHub.merge
    patch.setattr(GitHub, "merge", lambda host, number, sha, method: merge(host, number, None, method))


def a_second_comment_stays(patch):
    own_comments = publish.own_comments
    patch.setattr(publish, "own_comments", lambda pull: own_comments(pull)[:1])


def an_append_that_lost_a_race_overwrites(patch):
    def append(ledger, events, message, replace=None):
        files = ledger._with(events) | (replace or {})
        while files and not ledger._push(files, message, forgiving=False):
            ledger.refresh()
        return True

    patch.setattr(Ledger, "append", append)


def nothing_lifts_an_abort(patch):
    pause = state._pause
    patch.setattr(state, "_pause", lambda order, *more: order.command.verb == "resume" or pause(order, *more))


@pytest.mark.parametrize(
    ("break_rule", "broken_property", "seed"),
    [
        (approvals_outlive_pushes, 1, 0),
        (authors_approve_themselves, 1, 17),
        (edited_comments_grant, 1, 36),
        (the_checkpoint_always_passes, 1, 4),
        (merges_ignore_ci, 2, 2),
        (merges_name_no_commit, 2, 41),
        (a_second_comment_stays, 3, 9),
        (an_append_that_lost_a_race_overwrites, 3, 0),
        (nothing_lifts_an_abort, 4, 7),
    ],
)
def test_a_broken_rule_is_caught(break_rule, broken_property, seed):
    """The seed is the first to catch it. If a change to morph or to the moves spoils it, later ones are tried."""
    with pytest.MonkeyPatch.context() as patch, pytest.raises(Violation) as caught:
        break_rule(patch)
        for tried in range(seed, seed + 500):
            play("memory", tried)
    assert caught.value.number == broken_property
    play("memory", tried)
