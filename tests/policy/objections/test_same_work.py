import pytest

from bot.model.evidence.line_changes import LineChanges
from bot.policy.objections.same_work import fingerprint_of, is_same_work


def work(numbers, path="a.py"):
    return fingerprint_of([LineChanges(path, tuple(f"value{number} = read({number})" for number in numbers))])


@pytest.mark.parametrize(
    ("ours", "theirs", "same"),
    [
        (work(range(2000), "moved.py"), work(range(2000)), True),
        (work(range(300, 2300)), work(range(2000)), True),
        (work(range(9000)), work(range(2000)), True),
        (work(range(200)), work(range(2000)), True),
        (work(range(1500, 3500)), work(range(2000)), False),
        (work([1]), work([1]), True),
        (work([1], "elsewhere.py"), work([1]), False),
    ],
)
def test_work_is_the_same_when_most_of_either_is_in_the_other(ours, theirs, same):
    assert is_same_work(ours, theirs.sample) == same
