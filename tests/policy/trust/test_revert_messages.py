import pytest

from bot.policy.trust.revert_messages import reverted_pulls


@pytest.mark.parametrize(
    "message",
    ["Revert #1", 'Revert "Cache prices (#1)"', "fix: revert #1", "Prices are not right, revert #1", "x\n\nReverts #1"],
)
def test_a_revert(message):
    assert reverted_pulls(message) == {1}


@pytest.mark.parametrize(
    "message",
    [
        "No need to revert #1",
        "Don't revert #1",
        "Fix the cache instead of reverting #1",
        "Should we revert #1?",
        "Fix the cache\n\nReverting #1 is not needed.",
        "Fix the cache without reverting #1",
        'Reapply "Cache prices (#1)"',
    ],
)
def test_only_talk_of_one(message):
    assert reverted_pulls(message) == set()
