"""Citations, what a pull request delivers, and `morph trace`."""

import csv
import json

import pytest

from bot.config.load import settings_from
from bot.model.specs.tracing import Citation
from bot.policy.gates.required_documents import untested_findings
from bot.render.requirements import delivery_markdown
from bot.specs.cases import CaseMatcher
from bot.specs.requirements.citations import CitingFile
from tests.features import read

SPEC = "- **FR-001**: Lists MUST be paged.\n- **FR-002**: =Cursors MUST expire.\n"
TASKS = "- [ ] T001 Page in src/pages.py (FR-001)\n- [ ] T002 Add CursorStore (FR-002)\n"
BASE = {"specs/001-paging/spec.md": SPEC, "specs/001-paging/tasks.md": TASKS, "specs/002-tax/spec.md": SPEC}
WORK = {
    "specs/001-paging/tasks.md": TASKS.replace("[ ]", "[x]"),
    "src/pages.py": "",
    "src/cursor_store.py": "",
    "src/ads.py": "",
    "tests/test_pages.py": "# FR-001\ndef test_pages():\n    pass\n\ndef test_tax():\n    pass  # Spec 002 FR-002\n",
}


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ("# FR-001a, FR-010/011", "FR1A FR10 FR11"),
        ("// FR-001..FR-003", "FR1 FR2 FR3"),
        ("def test_fr_002_pages():", "FR2"),
        ("func TestFR003_Pages(t *testing.T) {", "FR3"),
        ("// 006-FR-010", "FR10"),
        ("**Validates: Requirements 2.1, 2.3-2.4**", "2.1 2.3 2.4"),
        ("Req 2.1 / 要件: 2.3", "2.1 2.3"),
        ("NFR-001, XFR-002, version 2.1, AC 2", ""),
    ],
)
def test_spellings(text, keys):
    known = ["FR1", "FR1A", "FR2", "FR3", "FR10", "FR11", "2", "2.1", "2.3", "2.4"]
    assert " ".join(cited.key for cited in CitingFile("a", text, is_test=True).cited(known, ())) == keys


def test_a_pull_request_shows_what_it_delivers():
    delivery = read(BASE, BASE | WORK).changes.delivery
    assert delivery_markdown(delivery, {"tests/test_pages.py::test_pages": "passed"}).split("\n") == [
        "| Task | Requirements | Files | Tests |",
        "| --- | --- | --- | --- |",
        "| T001 Page in src/pages.py (FR-001) | **FR-001** Lists MUST be paged. | `src/pages.py` | ✅ `test_pages` |",
        "| T002 Add CursorStore (FR-002) | **FR-002** =Cursors MUST expire. | `src/cursor_store.py` |  |",
        "",
        "No ticked task explains `src/ads.py`.",
    ]


def test_an_old_citation_is_not_taken_for_this_features():
    before = BASE | {"tests/test_old.py": WORK["tests/test_pages.py"]}
    assert read(before, BASE | WORK).changes.delivery.tests == ()


def test_a_team_can_require_a_passing_test():
    settings = settings_from(b"specs: {require_tests: true}")
    delivery = read(BASE, BASE | WORK, settings).changes.delivery

    def untested(result):
        return [finding.line for finding in untested_findings(delivery, settings, result)]

    assert untested(None) == untested({"tests/test_pages.py::test_pages": "passed"}) == [2]
    assert untested({"tests/test_pages.py::test_pages": "skipped"}) == untested({}) == [1, 2]
    assert untested_findings(delivery, settings_from(b""), {}) == []


@pytest.mark.parametrize(
    ("path", "case", "classname", "name", "fits"),
    [
        ("tests/test_a.py", "test_pages", "tests.test_a", "test_pages[50]", True),
        ("tests/test_a.py", "test_pages", "tests.test_a", "test_pages_twice", False),
        ("tests/test_a.py", "test_pages", "tests.test_b", "test_pages", False),
        ("tests/test_a.py", "", "tests.test_a.TestLists", "test_any", True),
        ("a.test.ts", "pages %i rows", "a.test.ts", "lists > pages 50 rows", True),
        ("a.test.ts", "pages rows", "b.test.ts", "pages rows", False),
        ("a_test.go", "long list", "shop/lists", "TestPages/long_list", True),
    ],
)
def test_finding_a_citing_test_in_a_report(path, case, classname, name, fits):
    assert bool(CaseMatcher([Citation(path, 1, "FR-001", True, case)]).keys_of(classname, name)) is fits


@pytest.fixture
def shop(project):
    project.commit(BASE)
    project.commit(WORK)
    project.commit({"src/tax.py": "# FR-001\n"})
    return project


def test_trace_attributes_by_name_or_commit_and_otherwise_cannot_tell(shop):
    paging, tax = json.loads(shop.morph("trace", "--format", "json").stdout)["features"]
    first = paging["requirements"][0]
    assert ([task["id"] for task in first["tasks"]], first["files"]) == (["T001"], ["src/pages.py"])
    assert [(test["name"], test["basis"]) for test in first["tests"]] == [
        ("test_pages", "the commit that wrote the line")
    ]
    assert first["cannot_tell"] == [{"path": "src/tax.py", "line": 1}]
    assert [[test["name"] for test in row["tests"]] for row in tax["requirements"]] == [[], ["test_tax"]]


def test_trace_has_results_and_every_format(shop):
    shop.write({"junit.xml": '<testsuite><testcase classname="tests.test_pages" name="test_pages"/></testsuite>'})
    assert "test_pages (passed)" in shop.morph("trace", "001", "--reports", str(shop.path / "junit.xml")).stdout
    assert (
        "| FR-001 | Lists MUST be paged. | T001 (done) |" in shop.morph("trace", "001", "--format", "markdown").stdout
    )
    rows = list(csv.reader(shop.morph("trace", "001", "--format", "csv").stdout.splitlines()))
    assert rows[2][:3] == ["001-paging", "FR-002", "'=Cursors MUST expire."]


def test_trace_says_which_requirements_a_file_serves(shop):
    shown = shop.morph("trace", "--file", "src/pages.py").stdout
    assert ("FR-001" in shown, "FR-002" in shown, "002-tax" in shown) == (True, False, False)
    assert "test: tests/" in shown, "a requirement keeps the tests that are in other files"
    assert "No task or citation ties src/ads.py" in shop.morph("trace", "src/ads.py").stdout
    assert "There is no file or folder" in shop.morph("trace", "--file", "src/none.py").stderr


def test_a_bare_file_name_in_a_task_explains_that_file():
    tasks = "- [ ] T001 Work out the fee in shipping.py, for Node.js.\n"
    before = BASE | {"specs/001-paging/tasks.md": tasks}
    after = before | {"specs/001-paging/tasks.md": tasks.replace("[ ]", "[x]"), "shipping.py": "", "ads.py": ""}
    delivery = read(before, after).changes.delivery
    assert (delivery.tasks[0].files, delivery.unexplained) == (("shipping.py",), ("ads.py",))
