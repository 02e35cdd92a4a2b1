import io
import json
import zipfile

import pytest

from bot.check.reports import sarif_findings
from bot.model.errors import FileError

RULES = [{"id": "E1", "defaultConfiguration": {"level": "error"}, "messageStrings": {"m": {"text": "Unused {0}."}}}]


def result(uri="src/a.py", line=3, **more):
    place = {"artifactLocation": {"uri": uri}, "region": {"startLine": line}}
    return {"ruleId": "E1", "message": {"text": "Bad."}, "locations": [{"physicalLocation": place}]} | more


def log(*results, tool="My Lint", **more):
    run = {"tool": {"driver": {"name": tool, "rules": RULES}}, "results": results} | more
    return json.dumps({"version": "2.1.0", "runs": [run]})


def findings(text):
    return sarif_findings("lint", io.BytesIO(text.encode("utf-8-sig")))


def test_a_result_becomes_a_finding():
    [found] = findings(log(result(ruleId=None, ruleIndex=0, message={"id": "m", "arguments": ["x"]})))
    assert (found.rule, found.severity, found.path, found.line, found.message) == (
        "my-lint/E1",
        "error",
        "src/a.py",
        3,
        "Unused x.",
    )


@pytest.mark.parametrize(
    ("more", "severities"),
    [
        ({"level": "note"}, ["warning"]),
        ({"ruleId": "other"}, ["warning"]),
        ({"level": "none"}, []),
        ({"kind": "pass"}, []),
        ({"baselineState": "unchanged"}, []),
        ({"baselineState": "new"}, ["error"]),
        ({"suppressions": [{"kind": "inSource"}]}, []),
        ({"suppressions": [{"kind": "external", "status": "rejected"}]}, ["error"]),
        ({"suppressions": []}, ["error"]),
        ({"locations": []}, ["error"]),
    ],
)
def test_which_results_stand(more, severities):
    assert [found.severity for found in findings(log(result(**more)))] == severities


@pytest.mark.parametrize(
    "uri",
    [
        "./src/a%20b.py",
        "src\\a b.py",
        "file:///home/runner/work/shop/shop/src/a%20b.py",
        "file:///D:/a/shop/shop/src/a%20b.py",
        "/github/workspace/src/a b.py",
    ],
)
def test_paths_are_relative_to_the_repository(uri):
    assert findings(log(result(uri)))[0].path == "src/a b.py"


def test_ids_survive_a_move_and_tell_twins_apart():
    before, after = findings(log(result(), result(line=9))), findings(log(result(line=20), result(line=30)))
    assert [found.id for found in before] == [found.id for found in after]
    assert before[0].id != before[1].id


def test_a_linter_cannot_pose_as_a_validator():
    assert findings(log(result(ruleId="secret"), tool="security"))[0].rule == "security-sarif/secret"


def test_a_zip_with_the_same_result_from_two_jobs():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, text in {"a.sarif": log(result()), "b.json": log(result()), "other.json": "[]"}.items():
            archive.writestr(name, text)
    assert len(sarif_findings("lint", buffer)) == 1


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "empty"),
        ("{}", "missing"),
        (log(result())[:-5], "cut off"),
        ("[" * 100_000, "garbled"),
        (log(results=None), "did not finish"),
        (log(invocations=[{"executionSuccessful": False}]), "did not finish"),
        (log(result(level="fatal")), "not valid SARIF"),
        (log("result"), "not valid SARIF"),
        ('{"version": "1.0.0", "runs": []}', "only SARIF 2.1.0"),
    ],
    ids=lambda value: value[:15],
)
def test_what_cannot_be_read_is_refused(text, words):
    with pytest.raises(FileError, match=words):
        findings(text)


@pytest.mark.parametrize("region", [{}, {"startLine": 1, "startColumn": 1, "endLine": 1, "endColumn": 1}])
def test_a_result_for_a_whole_file_comes_with_any_change_to_it(project, tmp_path, region):
    project.commit({"changed.txt": "left\n", "other.txt": "left\n"})
    project.write({"changed.txt": "left\nright\n"})
    places = [{"artifactLocation": {"uri": uri}, "region": region} for uri in ("changed.txt", "other.txt")]
    results = [result(locations=[{"physicalLocation": place}]) for place in places]
    (tmp_path / "scan.sarif").write_text(log(*results, result("changed.txt", line=1)))
    brought = project.json("check", "--sarif", tmp_path / "scan.sarif")["findings"]
    assert [finding["path"] for finding in brought] == ["changed.txt"]
