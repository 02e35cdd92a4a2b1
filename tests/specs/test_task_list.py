import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.specs.graph import groups, work
from bot.specs.ticks import ticked
from tests.features import feature_with, read, tasks_in


@pytest.mark.parametrize(
    ("text", "id", "description"),
    [
        ("- [ ] T001 [P] [US1] Add it", "T001", "[US1] Add it"),
        ("* [ ] **T005** Add it", "T005", "Add it"),
        ("+ [ ] **T3.2: Add it**", "T3.2", "Add it"),
        ("1. [ ] T011a - Add it", "T011a", "Add it"),
        ("- [ ] T043-MIN Add it", "T043-MIN", "Add it"),
        ("- [ ] [TD019] Add it", "TD019", "Add it"),
        ("- [ ] [P] T002 Add it", "T002", "Add it"),
        ("- [ ] 2. Add it", "2", "Add it"),
        ("- [ ] 2.10 Add it", "2.10", "Add it"),
        ("- [ ] 3 (P). Add it", "3", "Add it"),
        ("- [ ] **Task 13**: Add it", "13", "Add it"),
        ("- [ ] タスク1.2\uff1a追加", "1.2", "追加"),
        ("- [ ] AC-2: Add it", "AC-2", "Add it"),
        ("7) [ ] Add it", "7", "Add it"),
        ("### [ ] T0.1: Add it", "T0.1", "Add it"),
        ("| id | task | done |\n|-|-|-|\n| 1.1 | Add it | [ ] |", "1.1", "Add it"),
        ("- [] 3 tests pass", "task-1", "3 tests pass"),
        ("- [ ] S3 bucket,\n  wrapped", "task-1", "S3 bucket, wrapped"),
        ("\t\t- [ ] T001 Indented", "T001", "Indented"),
        ("<details>\n- [ ] T001 Folded\n</details>", "T001", "Folded </details>"),
    ],
)
def test_every_form_of_a_task_is_read(text, id, description):
    assert [(task.id, task.description, task.done) for task in tasks_in(text)] == [(id, description, False)]


@pytest.mark.parametrize(
    "text",
    [
        "- [P] tasks = different files",
        "- T001 is mentioned in a note",
        "- [x](https://example.com) is a link",
        "```\n- [ ] T001 An example\n```",
        "<!--\n\n- [ ] T001 Dropped\n\n-->",
        "### Task 1.1: No box",
        "| role | read | write |\n|-|-|-|\n| admin | [x] | [ ] |",
    ],
)
def test_what_is_no_task(text):
    assert tasks_in(text) == ()


def test_no_break_spaces_and_the_case_of_the_files_name_change_nothing():
    text = "-\xa0[\xa0]\xa0T001\xa0Add it\n"
    feature = feature_with({"TASKS.MD": text})
    assert [(task.id, task.description) for task in feature.tasks] == [("T001", "Add it")]
    assert ticked(feature, text.encode(), ["T001"]).decode() == text.replace("[\xa0]", "[x]")


def test_marks():
    tasks = tasks_in("- [x] a\n- [X] b\n- [ x] c\n- [-] d\n- [~] e\n- [\xa0] f\n")
    assert [task.status for task in tasks] == ["done", "done", "done", "in_progress", "pending", "pending"]


def test_kiro_nests_by_id_and_by_indentation():
    text = "- [ ] 1. A\n- [ ] 1.1 B\n- [ ]* 1.2 C\n  - [ ] D\n- [ ] 2.2* E\n- [ ] 10. F\n- [ ] **10.1** G\n"
    tasks = tasks_in(text, "kiro")
    assert [task.parent for task in tasks] == [None, "1", "1", "1.2", None, None, "10"]
    assert [task.id for task in tasks if task.optional] == ["1.2", "task-4", "2.2"]
    assert [task.id for task in work(tasks)] == ["1.1", "task-4", "2.2", "10.1"]


def test_a_closing_checklist_is_counted_but_is_no_work():
    tasks = tasks_in("## 阶段\n- [x] T001 A\n- [ ] Also this\n\n## 验证清单\n- [ ] Tasks are independent\n")
    assert [task.checklist for task in tasks] == [False, False, True]


def test_a_table_and_a_list_do_not_count_the_same_work_twice():
    table = "| id | task | done |\n|-|-|-|\n| T001 | A | [x] |\n\n"
    assert [task.line for task in tasks_in(f"{table}- [x] T001 A\n")] == [5]
    assert [task.line for task in tasks_in(f"{table}## Exit criteria\n- [ ] It works\n")] == [3]


def test_ids_are_unique_even_where_a_made_up_one_is_taken():
    tasks = tasks_in("- [ ] T1 a\n- [ ] T1 b\n- [ ] c\n- [ ] T1 d\n")
    assert [task.id for task in tasks] == ["T1", "T1-2", "task-3", "T1-3"]


def test_what_a_task_names():
    (task,) = tasks_in(
        "- [ ] T001 [P] [US1, US2] Port Node.js code to src/a.py and `b.ts:12` (FR-001-FR-003).\n"
        "  - See https://example.com/c.html and `tests/*.py`\n  - _Requirements: 1.1, 4.1-4.3, 6_\n"
    )
    assert (task.parallel, task.stories, task.files) == (True, ("US1", "US2"), ("src/a.py", "b.ts"))
    assert set(task.requirements) == {"FR-001", "FR-002", "FR-003", "1.1", "4.1", "4.2", "4.3", "6"}


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("(depends on T001, T002)", "T001 T002"),
        ("— depends on T001\u2013T003", "T001 T002 T003"),
        ("depends on `T001` and **T3**", "T001 T003"),
        ("(after T001/T002)", "T001 T002"),
        ("\n  - _Depends:_ T002", "T002"),
        ("\n  - 依赖\uff1aT001、T002", "T001 T002"),
        ("depends on T001-T004", "T001 T002 T003"),
        ("(depends on T099)", "T099"),
        ("does not depend on T001", ""),
        ("depends on T012 of spec 004", ""),
        ("depends on 3 services", ""),
        ("depends on PR123", ""),
        ("\n\n## Dependencies\n- T001 blocks T004\n- Tests (T002) before polish", "T001"),
        ("\n\n## Order\nWithin US1: T001 → T002, T003 → T004.", "T002 T003"),
        ("\n\n## Order\n- T004 (docs) depends on T002", "T002"),
    ],
)
def test_dependencies(words, expected):
    tasks = tasks_in(f"- [ ] T001 a\n- [ ] T002 b\n- [ ] T003 c\n- [ ] T004 d {words}\n")
    assert " ".join(tasks[3].depends_on) == expected


def test_spec_kit_runs_only_marked_neighbours_of_one_phase_side_by_side():
    text = "## 1\n- [ ] T1 a\n- [ ] T2 [P] b\n- [ ] T3 [P] c\n## 2\n- [ ] T4 [P] d\n- [ ] T5 [P] e (depends on T4)\n"
    assert groups(tasks_in(text)) == [["T1"], ["T2", "T3"], ["T4"], ["T5"]]


def test_a_declared_dependency_wins_over_the_order_of_the_file():
    assert groups(tasks_in("- [ ] T1 a (depends on T3)\n- [ ] T2 b\n- [ ] T3 c\n")) == [["T2"], ["T3"], ["T1"]]


def test_in_the_morph_layout_declared_dependencies_are_the_whole_order():
    text = "- [ ] T1 a\n- [ ] T2 b (depends on T1)\n- [ ] T3 c (depends on T1)\n"
    assert groups(tasks_in(text, "morph")) == [["T1"], ["T2", "T3"]]


def test_waves_order_tasks_and_a_checkpoint_follows_what_stands_above_it():
    text = "- [ ] 1. A\n  - [ ] 1.1 a\n  - [ ] 1.10 b\n- [ ] 2. Checkpoint\n- [ ] 3. C\n  - [ ] 3.1 c\n- [ ] 4. d\n\n"
    waves = '```json\n{"waves": [{"tasks": ["1.1", "3"]}, {"tasks": [1.10]}, {"tasks": ["4"]}]}\n```\n'
    assert groups(tasks_in(text + waves, "kiro")) == [["1.1", "3.1"], ["1.10"], ["2"], ["4"]]


@pytest.mark.parametrize(
    "text",
    ["- [ ] a\n" * 5_001, "".join(f"{'  ' * depth}- [ ] a\n" for depth in range(120)), "- [ ] a".encode("utf-16")],
    ids=["many", "deep", "utf-16"],
)
def test_a_file_that_cannot_be_read_in_full_gives_no_tasks_and_says_why(text):
    feature = feature_with({"tasks.md": text})
    assert (feature.tasks, len(feature.unreadable)) == ((), 1)


words = st.text("abc 日本`*_|[]()<>x#&\\", max_size=12)
items = st.lists(st.tuples(st.sampled_from(["-", "*", "+", "1.", "###"]), st.sampled_from(" xX-"), words), max_size=8)
noise = st.sampled_from(["", "Prose.\n\n", "```\n- [ ] no\n```\n", "<!--\n- [x] no\n-->\n", "- [P] legend\n\n"])


@given(items, noise, st.sampled_from(["\n", "\r\n", "  \n"]), st.sampled_from(["", "\ufeff"]), st.data())
def test_any_list_reads_back_and_ticks_in_place(items, noise, newline, mark, data):
    def file(done):
        lines = (
            f"{bullet} [{'x' if f'T{number}' in done else box}] T{number} do {text}\n\n{noise}## s\n"
            for number, (bullet, box, text) in enumerate(items)
        )
        return (mark + "".join(lines).replace("\n", newline)).encode()

    feature = feature_with({"tasks.md": file(())})
    assert [(task.id, task.done) for task in feature.tasks] == [(f"T{n}", e[1] in "xX") for n, e in enumerate(items)]
    chosen = [task.id for task in feature.tasks if data.draw(st.booleans())]
    result = ticked(feature, file(()), chosen)
    assert result.lower() == file(chosen).lower()
    assert feature_with({"tasks.md": result}).tasks_digest == feature.tasks_digest


pieces = [
    "- ",
    "[ ] ",
    "[x]",
    "\n",
    "\r",
    "  ",
    "T1 ",
    "1.1 ",
    "1. ",
    "| ",
    "|-|-|\n",
    "> ",
    "# ",
    "```",
    "<!--",
    "depends on ",
]


@given(st.lists(st.sampled_from([*pieces, "\n- [ ] ", "\x0c", "\u2028"]), max_size=40).map("".join))
def test_whatever_is_read_as_a_task_has_its_own_id_and_can_be_ticked(text):
    feature = feature_with({"tasks.md": text})
    ids = [task.id for task in feature.tasks]
    after = feature_with({"tasks.md": ticked(feature, text.encode(), ids)})
    assert len(set(ids)) == len(ids)
    assert [(task.id, task.done) for task in after.tasks] == [(id, True) for id in ids]
    assert after.tasks_digest == feature.tasks_digest


@pytest.mark.parametrize("first", ["## Task 1: Lists\n- [ ] 1.1 a\n- [ ] 1.2 b", "- [ ] 1.1 a\n- [ ] 1.2 b"])
def test_a_dependency_on_a_heading_is_one_on_the_tasks_under_it(first):
    tasks = tasks_in(f"{first} (depends on Task 1)\n\n## Task 2: Sorting\n- [ ] 2.1 c (depends on Task 1)\n", "kiro")
    assert [task.depends_on for task in tasks] == [(), (), ("1.1", "1.2")]


def test_a_quoted_example_of_the_format_is_neither_a_task_nor_an_unfilled_template():
    example = "> - [ ] {{NUMBER}}. {{TASK_DESCRIPTION}}\n>   - {{DETAIL_ITEM_1}} {{REQUIREMENT_IDS}}\n"
    files = {".kiro/specs/paging/requirements.md": "# Paging\n\nIt SHALL page.\n"}

    def reading(text):
        return read({}, files | {".kiro/specs/paging/tasks.md": f"{text}\n- [ ] 1. Page\n"})

    assert [task.id for task in reading(example).features[0].feature.tasks] == ["1"]
    assert not reading(example).findings
    assert [finding.rule for finding in reading(example.replace("> ", "")).findings] == ["spec/unfilled-template"]


@pytest.mark.parametrize("name", ["spec.md", "tasks.md"])
def test_a_feature_with_an_unresolved_conflict_is_unreadable_wherever_it_is_shown(name):
    path = f"specs/001-paging/{name}"
    (change,) = read({}, {path: "# Paging\n\n<<<<<<< HEAD\n- [ ] T001 Page\n"}).features
    assert [(fault.path, fault.line) for fault in change.feature.unreadable] == [(path, 3)]
