import io
import json
import zipfile
from xml.sax.saxutils import escape, quoteattr

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bot.check.reports import Budget, count_archive, count_files, count_patterns, pooled, total, xml_stream
from bot.model.evidence.reports import SHOWN_FAILURES, ArtifactCounts, FailedCase
from bot.model.specs.tracing import Citation

PASS = '<testcase name="ok"/>'
FAIL = '<testcase classname="cart" name="total"><failure message="expected 2">trace</failure></testcase>'


def suite(*cases):
    return f'<?xml version="1.0" encoding="utf-8"?>\n<testsuite tests="99">{"".join(cases)}</testsuite>'


def trx(results, summary='<ResultSummary outcome="Completed"/>'):
    return f'<TestRun xmlns="urn:trx"><Results>{results}</Results>{summary}</TestRun>'


def result(outcome, inside=""):
    return f'<UnitTestResult testName="t" outcome="{outcome}">{inside}</UnitTestResult>'


def zipped(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def count(data, budget=None):
    file = io.BytesIO(data.encode() if isinstance(data, str) else data)
    return total([count_archive("results", file, budget or Budget())])


def numbers(counts):
    return counts.passed, counts.failed, counts.skipped


def test_real_producers(corpus):
    for name, expected in json.loads((corpus / "reports/expected.json").read_text()).items():
        counts = count_files([corpus / "reports" / name])
        acceptable = [
            (each["passed"], each["failed"], each["skipped"])
            for each in (expected, *expected.get("also_acceptable", ()))
        ]
        assert numbers(counts) in acceptable, name
        assert bool(counts.problems) == (not any(acceptable[0])), name


@pytest.mark.parametrize(
    ("report", "expected"),
    [
        (suite("<testcase><failure/><error/><skipped/></testcase>"), (0, 1, 0)),
        (suite("<testcase><flakyFailure/></testcase>"), (1, 0, 0)),
        (suite('<testcase status="disabled"/><testcase status="notrun"/>'), (0, 0, 2)),
        (suite('<testcase><skipped message="Unable to find executable"/></testcase>'), (0, 1, 0)),
        (suite(PASS, '<error message="set-up failed"/>'), (1, 1, 0)),
        (suite(f"<testsuite><testsuite>{PASS}</testsuite>{PASS}</testsuite>"), (2, 0, 0)),
        (trx("".join(map(result, ["Passed", "Failed", "Aborted", "Timeout", "NotExecuted"]))), (1, 3, 1)),
        (trx(result("Failed", f"<InnerResults>{result('Passed') * 2}{result('Failed')}</InnerResults>")), (2, 1, 0)),
        (trx(result("Failed", f"<InnerResults>{result('Passed')}</InnerResults>")), (1, 1, 0)),
    ],
)
def test_cases_are_counted(report, expected):
    assert (numbers(count(report)), count(report).problems) == (expected, ())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_report_is_read_however_it_was_saved(encoding):
    assert count(f"\r\n{suite(FAIL)}".encode(encoding)).failures == (FailedCase("cart.total", "expected 2"),)


@pytest.mark.parametrize("chunk", [4, 5, 7, 4096])
def test_colour_codes_do_not_spoil_a_report(monkeypatch, chunk):
    monkeypatch.setattr(xml_stream, "_CHUNK", chunk)
    counts = count(suite("<testcase name='a'><failure>\x1b[31mred&#x1B;[0m &amp; é&#10;more</failure></testcase>"))
    assert counts.failures == (FailedCase("a", "red & é\nmore"),)


def test_a_secret_in_a_failure_is_masked():
    secret = "ghp_" + "x7Kq9ZpL2mVb4Tn8" + "Rw3Yc6Hd1Fs5Gj0AeUiO"
    [failure] = count(suite(FAIL.replace("expected 2", f"401 for {secret}"))).failures
    assert failure.message.startswith("401 for") and secret not in failure.message


def test_an_artifact_s_reports_are_pooled_and_the_rest_passed_over():
    files = {
        "../../a.xml": suite(PASS),
        "b/B.TRX": trx(result("Failed")),
        "inner.zip": zipped({"c.xml": suite(PASS)}),
        "coverage.xml": '<!DOCTYPE report SYSTEM "report.dtd"><report><unclosed>',
        "TEST-Outer.xml": '<testsuite tests="0"/>',
        "no-tests.xml": "<testsuites/>",
        "no-tests.trx": trx(""),
        "__MACOSX/._a.xml": "\0\5",
        "log.txt": "",
    }
    counts = count(zipped(files))
    assert (numbers(counts), counts.problems) == ((2, 1, 0), ())


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (zipped({"coverage.xml": "<coverage/>"}), "missing"),
        (zipped({}), "missing"),
        ("a log", "missing"),
        ("", "missing"),
        (suite(), "empty"),
        (zipped({"a.xml": suite(PASS), "b.xml": ""}), "empty"),
        (zipped({"TEST-Outer.xml": '<testsuite tests="0"/>'}), "empty"),
        (suite(PASS, '<testsuite errors="1"/>'), "claims failures"),
        (suite(PASS)[:-3], "cut off"),
        (zipped({"a.xml": suite(PASS), "b.xml": "<?xml ver"}), "cut off"),
        (zipped({"a.xml": suite(PASS)})[:-10], "cut off"),
        (zipped({"a.xml": suite(PASS)}, zipfile.ZIP_STORED).replace(b'"ok"', b'"no"'), "damaged"),
        (trx(result("Passed"), '<ResultSummary outcome="Failed"/>'), "cut off"),
        (trx(result("Failed"), "<RunInfo><Text>The active test run was aborted.</Text></RunInfo>"), "cut off"),
        ('<!DOCTYPE testsuite [<!ENTITY a "b">]><testsuite>&a;</testsuite>', "entities"),
        (suite("<testsuite>" * 100), "nested"),
        (zipped({"a.zip": zipped({"b.zip": zipped({"c.xml": suite(PASS)})})}), "inside two others"),
        (zipped({"a.xml": suite(PASS)}, zipfile.ZIP_BZIP2), "plain zip"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 20 else "",
)
def test_a_problem_says_which_it_is(data, words):
    [problem] = count(data).problems
    assert words in problem


def test_the_budget_spans_artifacts():
    report = suite(PASS)
    budget = Budget(len(report) + 10)
    assert not count(zipped({"a.xml": report}), budget).problems
    assert "500 MB" in count(zipped({"a.xml": report}), budget).problems[0]


def test_an_endless_tag_is_refused():
    assert "10 MB" in count(suite(f'<testcase name="{"x" * 11_000_000}"/>')).problems[0]


def attempts(outcomes, name="total"):
    inside = {"p": "", "f": '<failure message="expected 2"/>', "s": "<skipped/>"}
    return "".join(f'<testcase classname="cart" name="{name}">{inside[outcome]}</testcase>' for outcome in outcomes)


@pytest.mark.parametrize(
    ("report", "expected"),
    [
        (suite(attempts("ffp")), (1, 0, 0)),
        (suite(attempts("f"), PASS, attempts("p")), (2, 0, 0)),
        (suite(attempts("fff")), (0, 1, 0)),
        (suite(attempts("ppf")), (0, 1, 0)),
        (suite(attempts("fs")), (0, 1, 0)),
        (f'<testsuites><testsuite name="pytest">{attempts("ppp")}</testsuite></testsuites>', (1, 0, 0)),
    ],
)
def test_a_retried_test_counts_once_by_its_last_attempt(report, expected):
    counts = count(report)
    assert (numbers(counts), len(counts.failures)) == (expected, expected[1])


@pytest.mark.parametrize(
    ("report", "expected"),
    [
        (suite(attempts("pp")), (2, 0, 0)),
        (suite(attempts("fp", name="[1] true")), (1, 1, 0)),
        (f'<testsuites name="jest tests"><testsuite>{attempts("fp")}</testsuite></testsuites>', (1, 1, 0)),
        (suite(f"<testsuite>{attempts('f')}</testsuite><testsuite>{attempts('p')}</testsuite>"), (1, 1, 0)),
        (zipped({"linux.xml": suite(attempts("f")), "mac.xml": suite(attempts("p"))}), (1, 1, 0)),
    ],
    ids=["twins", "gradle rows", "jest", "two suites", "two jobs"],
)
def test_tests_that_only_share_a_name_all_count(report, expected):
    assert numbers(count(report)) == expected


def test_the_results_of_tests_that_cite_a_requirement_are_kept():
    citing = [Citation(path="src/CartTest.java", line=1, id="FR-1", case=name) for name in ("total", "flaky", "gone")]
    jobs = {"a.xml": suite(attempts("f"), attempts("fp", "flaky")), "b.xml": suite(attempts("p"), attempts("p", "x"))}
    counts = count_archive("results", io.BytesIO(zipped(jobs)), Budget(), citing)
    assert counts.cited == {citing[0].key: "failed", citing[1].key: "passed"}


def test_a_folder_reads_what_its_files_read(tmp_path):
    folder = tmp_path / "reports"
    (folder / "unit").mkdir(parents=True)
    (folder / "unit/a.xml").write_text(suite(*(attempts("f", name=f"t{number}") for number in range(20))))
    (folder / "e2e.zip").write_bytes(zipped({"b.xml": suite(FAIL)}))
    (folder / "results").write_text(suite(PASS))
    (folder / "errors.log").write_text("")
    counts = count_patterns(tmp_path, [["reports"]])
    assert (numbers(counts), len(counts.failures), counts.problems) == ((1, 21, 0), SHOWN_FAILURES, ())
    assert counts.artifacts == (
        ArtifactCounts("reports/e2e.zip", failed=1),
        ArtifactCounts("reports", passed=1),
        ArtifactCounts("reports/unit", failed=20),
    )
    assert count_patterns(tmp_path, [["reports/*"]]) == counts
    assert count_patterns(tmp_path, [list(map(str, folder.iterdir()))]) == counts
    assert count_patterns(tmp_path, [["reports"], ["reports/e2e.zip"]]) == counts


def test_each_option_is_an_artifact_and_must_match(tmp_path):
    (tmp_path / "unit.xml").write_text(suite(PASS))
    (tmp_path / "e2e.xml").write_text(suite(FAIL))
    counts = count_patterns(tmp_path, [["unit.xml"], ["e2e.xml"], ["gone/*.xml"]])
    assert [artifact.name for artifact in counts.artifacts] == ["unit.xml", "e2e.xml"]
    assert counts.problems == ("Test reports are missing: no file matches `gone/*.xml`",)
    assert "missing" in count_files([]).problems[0]
    assert "missing" in count_files([tmp_path / "unit.xml", tmp_path / "gone.xml"]).problems[0]


CASES = st.tuples(st.sampled_from(["system-out", "failure", "error", "skipped"]), st.text(max_size=8))


@given(st.lists(st.lists(CASES, min_size=1, max_size=5), min_size=1, max_size=3), st.integers(1, 500))
def test_counts_add_up_and_no_cut_goes_unseen(jobs, cut):
    reports = [
        suite(*(f"<testcase id={quoteattr(text)}><{tag}>{escape(text)}</{tag}></testcase>" for tag, text in cases))
        for cases in jobs
    ]
    tags = [tag for cases in jobs for tag, _ in cases]
    expected = tags.count("system-out"), tags.count("failure") + tags.count("error"), tags.count("skipped")
    assert numbers(pooled(map(count, reports))) == expected
    assert count(reports[0].encode()[:-cut]).problems
    assert count(zipped({"a.xml": reports[0]})[:-cut]).problems
