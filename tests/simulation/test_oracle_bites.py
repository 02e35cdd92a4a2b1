"""With a rule broken, random histories must break the property that the rule is there for."""

import pytest

from bot.github.host import GitHub
from bot.ledger.store import Ledger
from bot.model.commands import Verb
from bot.policy.approvals import status
from bot.policy.approvals.eligibility import Approvers
from bot.policy.commands import effects, table
from bot.policy.commands.collect import WrittenCommand
from bot.policy.gates import checkpoint
from bot.policy.merge import plan
from bot.reconcile import publish
from tests.simulation.history import play
from tests.simulation.violation import Violation


def approvals_outlive_pushes(patch):
    patch.setattr(status, "is_about_latest", lambda order, gate, sightings: True)


def authors_approve_themselves(patch):
    patch.setattr(Approvers, "contributors", property(lambda approvers: {gate: set() for gate in approvers.groups}))


def edited_comments_grant(patch):
    patch.setattr(WrittenCommand, "edited", False)


def the_checkpoint_always_passes(patch):
    checkpoint_result = checkpoint.checkpoint_result
    patch.setattr(checkpoint, "checkpoint_result", lambda findings: checkpoint_result([]))


def merges_ignore_ci(patch):
    patch.setattr(plan, "why_untested", lambda snapshot, inputs: None)


def merges_name_no_commit(patch):
    merge = GitHub.merge
    patch.setattr(GitHub, "merge", lambda host, number, sha, method: merge(host, number, None, method))


def a_second_comment_stays(patch):
    own_comments = publish.own_comments
    patch.setattr(publish, "own_comments", lambda pull: own_comments(pull)[:1])


def an_append_that_lost_a_race_overwrites(patch):
    def append(ledger, events, message, replace=None):
        files = ledger._files_with(events) | (replace or {})
        while files and not ledger._push(files, message, forgiving=False):
            ledger.refresh()
        return True

    patch.setattr(Ledger, "append", append)


def nothing_lifts_an_abort(patch):
    patch.setitem(vars(table.definition_of(Verb.RESUME)), "effect", effects.nothing)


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
