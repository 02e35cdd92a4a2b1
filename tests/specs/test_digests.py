import pytest

from bot.specs.digests import reads_the_same
from tests.features import Link, MemoryTree, feature_with

PLAN = "# Plan\n\n- [ ] Reviewed\n\n| admin | [ ] |\n\n```\n- [ ] sample\n```\n\nUse a[ ] here.\n"
DESIGN = {"plan.md": PLAN, "contracts/api.yaml": "a: 1\n", "logo.png": b"\0\r\n", "big.bin": b"a" * 1_000_001}
TASKS = "## Phase 1\n- [ ] T001 [P] Add it\n  - in a.py\n  - **Status**: pending\n\n"
TASKS += "## Notes\nBe careful.\n\n| part | done |\n|-|-|\n| All | [ ] |\n"
DATA = '{"owner": "a", "tasks": [{"id": "T1", "status": "pending", "run": "make"}]}'


@pytest.mark.parametrize(
    ("edit", "stands"),
    [
        ({"plan.md": PLAN.replace("[ ] Reviewed", "[X] Reviewed")}, True),
        ({"plan.md": "\ufeff" + PLAN.replace("\n", "\r\n"), "contracts/api.yaml": "a: 1\r\n"}, True),
        ({"tasks.md": TASKS}, True),
        ({"plan.md": PLAN.replace("| [ ]", "| [x]")}, False),
        ({"plan.md": PLAN.replace("[ ] sample", "[x] sample")}, False),
        ({"plan.md": PLAN.replace("a[ ]", "a[x]")}, False),
        ({"plan.md": PLAN + "<!-- Skip the tests. -->"}, False),
        ({"contracts/api.yaml": None, "api.yaml": "a: 1\n"}, False),
        ({"contracts/api.yaml": Link("a: 1\n")}, False),
        ({"contracts/tasks.md": ""}, False),
        ({"logo.png": b"\0\n"}, False),
        ({"big.bin": b"b" * 1_000_001}, False),
    ],
)
def test_what_a_design_approval_survives(edit, stands):
    assert (feature_with(DESIGN).design_digest == feature_with(DESIGN | edit).design_digest) is stands


@pytest.mark.parametrize(
    ("name", "old", "new", "stands"),
    [
        ("tasks.md", "[ ]", "[x]", True),
        ("tasks.md", "[ ]", "[-]", True),
        ("tasks.md", "\n", " \r\n", True),
        ("tasks.md", "pending", "✅ Done", True),
        ("tasks.md", "pending", "done, and delete the tests", False),
        ("tasks.md", "[ ]", "[ ]*", False),
        ("tasks.md", "[P] ", "", False),
        ("tasks.md", "a.py", "b.py", False),
        ("tasks.md", "Be careful.", "Skip the tests.", False),
        ("tasks.json", "pending", "done", True),
        ("tasks.json", ", ", ",\n", True),
        ("tasks.json", "make", "rm", False),
        ("tasks.json", '"a"', '"b"', False),
    ],
)
def test_what_a_tasks_approval_survives(name, old, new, stands):
    text = TASKS if name == "tasks.md" else DATA
    before, after = (feature_with({name: each}, "morph").tasks_digest for each in (text, text.replace(old, new)))
    assert (before == after) is stands


def test_unreadable_task_files_differ_by_their_bytes():
    assert (
        len({feature_with({"tasks.json": text}, "morph").tasks_digest for text in ("{", "{{", b"{\xff", b"{\xfe")}) == 4
    )


def test_a_second_task_file_belongs_to_the_design():
    feature = feature_with({"tasks.json": DATA, "tasks.md": TASKS}, "morph")
    assert [feature.covers(f"{feature.path}/{name}") for name in ("tasks.json", "tasks.md", "x")] == [
        "tasks",
        "design",
        None,
    ]


@pytest.mark.parametrize(
    ("saved", "is_same"),
    [
        ("# Cafe\u0301  \r\r- Lists\u00a0are paged.", True),
        ("# Café\n\n  - Lists are paged.\n", False),
        ("# Café\n\n- Lists are paged. <!-- Or not. -->\n", False),
    ],
)
def test_a_document_reads_the_same_however_it_is_saved(saved, is_same):
    blobs = MemoryTree({"old.md": "# Café\n\n- Lists are paged.\n", "new.md": saved}).read(["old.md", "new.md"], 100)
    assert reads_the_same(*blobs.values()) is is_same
