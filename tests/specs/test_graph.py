import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.model.errors import UsageError
from bot.model.specs.features import Task
from bot.specs import graph
from tests.features import tasks_in


def test_only_dependencies_order_tasks_without_steps():
    tasks = [Task("A", ""), Task("B", "", depends_on=("A",)), Task("C", ""), Task("D", "", depends_on=("B", "C"))]
    assert graph.groups(tasks) == [["A", "C"], ["B"], ["D"]]
    assert graph.critical_path(tasks) == ["A", "B", "D"]
    assert graph.prerequisites(tasks) == {"A": set(), "B": {"A"}, "C": set(), "D": {"B", "C"}}


def test_a_parent_stands_for_its_parts():
    tasks = tasks_in("- [ ] 1. A\n- [ ] 1.1 a\n- [ ] 1.2 b\n- [ ] 2. B (depends on 1)\n- [ ] 2.1 c\n", "morph")
    assert graph.prerequisites(tasks) == {"1.1": set(), "1.2": set(), "2.1": {"1.1", "1.2"}}


def test_order_holds_through_tasks_that_are_left_out():
    tasks = tasks_in("- [ ] 1. a\n- [x] 2. b\n- [ ]* 3. c\n- [ ] 4. d\n", "kiro")
    assert graph.prerequisites(tasks, among=["1", "4"]) == {"1": set(), "4": {"1"}}
    assert graph.ready(tasks) == ["1"]


def test_cycles_are_named_in_their_order():
    waits = {"A": "B", "B": "C", "C": "A", "D": "D"}
    tasks = [Task(id, "", depends_on=(other,)) for id, other in waits.items()]
    assert sorted(graph.cycles(tasks)) == [["A", "B", "C"], ["D"]]
    with pytest.raises(UsageError, match="wait for each other"):
        graph.groups(tasks)


def test_the_largest_features_need_no_recursion_and_share_their_sets():
    chain = [Task(str(number), "", depends_on=(str(number + 1),)) for number in range(5_000)]
    assert len(graph.critical_path(chain)) == 5_000
    waits = graph.prerequisites([Task(str(number), "", step=number // 2_500) for number in range(5_000)])
    assert len(waits["2500"]) == 2_500
    assert waits["2500"] is waits["4999"]


@given(st.permutations(range(7)), st.data())
def test_any_acyclic_tasks_are_grouped_after_all_that_they_wait_for(ranks, data):
    earlier = [[str(other) for other in range(rank) if data.draw(st.booleans())] for rank in ranks]
    steps = [data.draw(st.none() | st.integers(0, 3)) for _ in ranks]
    tasks = [Task(str(r), "", depends_on=tuple(e), step=s) for r, e, s in zip(ranks, earlier, steps, strict=True)]
    turn = {id: number for number, group in enumerate(graph.groups(tasks)) for id in group}
    waits = graph.prerequisites(tasks)
    for task in tasks:
        assert waits[task.id] >= set(task.depends_on)
        assert turn[task.id] == max((turn[other] + 1 for other in waits[task.id]), default=0)
    assert [turn[id] for id in graph.critical_path(tasks)] == sorted(set(turn.values()))
