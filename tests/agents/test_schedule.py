import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.agents.commits.branch import branch_name
from bot.agents.schedule import Schedule, chosen_tasks, shares
from bot.agents.threads.choice import choose_thread
from bot.model.errors import UsageError
from bot.model.github.people import Level
from bot.model.specs.features import Feature, Layout, Task


@settings(max_examples=50)
@given(
    st.lists(st.tuples(st.sets(st.integers(0, 9)), st.sets(st.sampled_from("abcdef"), max_size=2)), max_size=10),
    st.data(),
)
def test_every_task_runs_once_after_its_prerequisites_and_never_beside_one_with_its_file(shapes, data):
    tasks = [
        Task(f"T{n}", "", depends_on=tuple(f"T{m}" for m in needs if m < n), files=tuple(files))
        for n, (needs, files) in enumerate(shapes)
    ]
    schedule, running, done = Schedule(tasks, tasks, 3), [], []
    while True:
        while len(running) < 3 and (task := schedule.take()):
            assert set(task.depends_on) <= set(done)
            assert not any(set(task.files) & set(other.files) for other in running)
            running.append(task)
        if not running:
            break
        schedule.finish(task := running.pop(data.draw(st.integers(0, len(running) - 1))))
        done.append(task.id)
    assert sorted(done) == [task.id for task in tasks]


CHAIN = [Task("A", ""), Task("B", ""), Task("C", "", depends_on=("B",))]


def test_the_critical_path_goes_first_unless_there_is_one_worker():
    assert [Schedule(CHAIN, CHAIN, workers).take().id for workers in (1, 2)] == ["A", "B"]


def test_a_task_cannot_be_chosen_without_its_prerequisite():
    with pytest.raises(UsageError, match="C waits for B"):
        chosen_tasks(Feature("f", Layout.MORPH, "f", tasks=tuple(CHAIN)), ["C"])


def test_squads_that_wait_for_each_other_or_share_a_file_share_a_runner():
    tasks = [
        Task("A", "w"),
        Task("B", "x", files=("f",)),
        Task("C", "y", depends_on=("B",)),
        Task("D", "z", files=("f",)),
    ]
    assert shares(tasks, tasks, lambda task: task.description) == {"w": ["A"], "x+y+z": ["B", "C", "D"]}


@pytest.mark.parametrize(
    "words, level, files, chained, most, expected",
    [
        ("Compare approaches to paging", Level.MAXIMUM, 10, False, None, ("fusion", 3)),
        ("Port it, and keep going overnight", Level.MAXIMUM, 10, False, None, ("long-running", 1)),
        ("", Level.MAXIMUM, 10, False, None, ("zero-touch", 3)),
        ("", Level.HIGH, 10, False, None, ("parallel", 3)),
        ("", Level.LOW, 2, False, 2, ("parallel", 2)),
        ("", Level.LOW, 10, True, None, ("base", 1)),
        ("", Level.LOW, 9, False, None, ("base", 1)),
    ],
)
def test_threads_are_chosen_in_order(words, level, files, chained, most, expected):
    tasks = tuple(Task(f"T{n}", "", files=(f"{n}.py",), depends_on=(f"T{n - 1}",) * chained) for n in range(files))
    assert choose_thread(Feature("x", Layout.MORPH, "x", tasks=tasks), tasks, words, level, None, most) == expected


def test_any_feature_has_a_branch_of_its_own(project):
    names = [branch_name(name) for name in ("v1.2-café", "a b", "a-b", "a..b", ".a", "a.lock", "a.", "a~@{")]
    assert (names[0], len(set(names))) == ("morph/v1.2-café", 8)
    assert [project.git("check-ref-format", "--branch", name) for name in names] == names
