import io
import zipfile

import pytest

from bot.check.coverage import local_coverage
from bot.check.coverage.formats import CoverageReport, read_report
from bot.check.coverage.paths import RepositoryPaths
from bot.config.paths import PathKinds
from bot.config.settings import Settings
from bot.git.repo import Repo
from bot.model.errors import FileError
from bot.model.evidence.coverage import ChangeCoverage, FileCoverage
from bot.policy.gates.coverage import coverage_shortfall
from bot.render.evidence import coverage_json, evidence_markdown

OLD = "def fee(total):\n    return 5\n"
NEW = "def fee(total):\n    # Free above 100.\n    if total > 100:\n        return 0\n    return 5\n"


def lcov(path, hits):
    lines = "".join(f"DA:{line},{count}\n" for line, count in hits.items())
    return f"TN:\nSF:{path}\nFNDA:1,fee\n{lines}BRDA:3,0,0,1\nend_of_record\n"


def cobertura(path, hits):
    lines = "".join(f'<line number="{line}" hits="{count}"/>' for line, count in hits.items())
    return f'<coverage><packages><class filename="{path}"><lines>{lines}</lines></class></packages></coverage>'


def jacoco(path, hits):
    package, _, name = path.rpartition("/")
    lines = "".join(f'<line nr="{line}" mi="1" ci="{count}"/>' for line, count in hits.items())
    files = f'<package name="{package}"><class name="X"/><sourcefile name="{name}">{lines}</sourcefile></package>'
    return f'<!DOCTYPE report PUBLIC "-//JACOCO//DTD Report 1.1//EN" "report.dtd"><report>{files}</report>'


def go_profile(path, hits):
    return "mode: count\n" + "".join(f"{path}:{line}.2,{line}.20 1 {count}\n" for line, count in hits.items())


FORMATS = [lcov, cobertura, jacoco, go_profile]


def read(data):
    return read_report("report", io.BytesIO(data), {"fee.x": [2, 3, 4]})


@pytest.mark.parametrize("write", FORMATS)
@pytest.mark.parametrize("saved", [str.encode, lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")])
def test_only_the_wanted_lines_are_kept(write, saved):
    assert read(saved(write("shop/fee.x", {1: 1, 3: 10, 4: 0}))).files == {"shop/fee.x": {3: True, 4: False}}


@pytest.mark.parametrize("write", FORMATS)
@pytest.mark.parametrize("path", ["fee.x", "other.x"])
def test_a_report_that_is_cut_off_is_refused(write, path):
    with pytest.raises(FileError, match="cut off"):
        read(write(path, {3: 1, 4: 1}).encode()[:-5])


@pytest.mark.parametrize("text", ["", "TOTAL 90%", "<testsuites/>", '<coverage clover="3.2.0"><project/></coverage>'])
def test_other_files_are_passed_over(text):
    assert read(text.encode()) is None


def test_endless_nesting_is_refused():
    with pytest.raises(FileError, match="nested"):
        read(b'<coverage><class filename="other.x">' + b"<a>" * 200_000)


MONOREPO = ["package.json", "src/index.ts", "web/package.json", "web/src/index.ts", "web/src/page.ts"]


@pytest.mark.parametrize(
    ("files", "reported", "expected"),
    [
        (["src/a.py"], ["/home/runner/work/shop/shop/src/a.py"], ["src/a.py"]),
        (["src/a.py"], ["D:/a/shop/shop/src/a.py"], ["src/a.py"]),
        (["a.py", "shop/a.py"], ["/home/runner/work/shop/shop/a.py"], ["a.py"]),
        (["a.py", "b.py", "app/a.py"], ["/app/a.py", "/app/b.py"], ["a.py"]),
        (["src/shop/a.py"], ["/venv/lib/site-packages/shop/a.py"], ["src/shop/a.py"]),
        (["a.py"], ["/venv/lib/site-packages/other/a.py"], None),
        (["index.js"], ["/w/node_modules/left/index.js"], None),
        (["shop/a.py"], ["other/a.py"], None),
        (["a.py", "b.py"], ["/w/generated/a.py", "/w/a.py", "/w/b.py"], None),
        (["index.js"], [f"/other/{name}.js" for name in ("index", *"abcdef")], None),
        (["api/go.mod", "api/fee.go"], ["example.com/shop/fee.go"], ["api/fee.go"]),
        (["core/src/main/java/shop/Fee.java"], ["shop/Fee.java"], ["core/src/main/java/shop/Fee.java"]),
        (MONOREPO, ["src/index.ts", "src/page.ts"], ["web/src/index.ts"]),
        (MONOREPO, ["src/index.ts"], ["src/index.ts"]),
        (["a/src/index.ts", "b/src/index.ts"], ["src/index.ts"], ["a/src/index.ts", "b/src/index.ts"]),
        (["a/src/index.ts", "results/src/index.ts"], ["src/index.ts"], ["results/src/index.ts"]),
    ],
)
def test_where_the_first_reported_path_lies(files, reported, expected):
    report = CoverageReport("results/lcov.info", {}, {path: {} for path in reported})
    paths = RepositoryPaths(files, "/checkout", PathKinds(Settings()).is_manifest)
    assert paths.locate(report).get(reported[0]) == expected


def test_a_name_is_looked_for_in_each_of_cobertura_s_sources():
    report = CoverageReport("coverage.xml", {}, {"a.py": {}}, roots=["/w/shop", "/w/bank"])
    assert RepositoryPaths(["bank/a.py", "tools/a.py"], "/checkout", bool).locate(report) == {"a.py": ["bank/a.py"]}


@pytest.fixture
def measure(project, tmp_path):
    base = project.commit({"shop/fee.py": OLD, "shop/other.py": OLD})

    def measure(reports, files=None):
        head = project.commit(files or {"shop/fee.py": NEW, "tests/test_fee.py": "assert 1\n"})
        for name, content in reports.items():
            (tmp_path / f"ci-{name}").write_bytes(content.encode() if isinstance(content, str) else content)
        repo = Repo.open(project.path)
        return local_coverage(repo, base, head, repo.diff(base, head), Settings(), [f"{tmp_path}/ci-*"])

    return measure


def test_only_changed_source_lines_count(measure):
    report = lcov("/w/shop/fee.py", {1: 1, 3: 1, 4: 0, 5: 0}) + lcov("/w/tests/test_fee.py", {1: 1})
    coverage = measure({"lcov.info": report})
    assert coverage == ChangeCoverage(1, 1, (FileCoverage("shop/fee.py", 1, 1, ((4, 4),)),))
    assert coverage_json(coverage)["coverage"] == {"covered": 1, "missed": 1}
    assert evidence_markdown(coverage, None, lambda path, first, _: f"/{path}#L{first}") == [
        "1 of 2 changed lines ran in the tests (50%). Not run: [`shop/fee.py:4`](/shop/fee.py#L4)."
    ]


def test_a_line_ran_if_any_job_ran_it(measure):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as zipped:
        zipped.writestr("coverage.xml", cobertura("D:\\a\\s\\s\\shop\\fee.py", {3: 0, 4: 1}))
    coverage = measure({"linux.info": lcov("shop/fee.py", {3: 1, 4: 0}), "windows.zip": archive.getvalue()})
    assert (coverage.covered, coverage.missed) == (2, 0)


def test_comments_and_braces_in_a_go_block_do_not_count(measure):
    source = "package shop\n\nfunc Fee() int {\n\t// Flat.\n\n\treturn 5\n}\n"
    coverage = measure({"cover.out": "mode: set\nexample.com/shop/fee.go:3.16,7.2 1 0\n"}, {"fee.go": source})
    assert (coverage.covered, coverage.missed) == (0, 2)


@pytest.mark.parametrize(
    ("reports", "words"),
    [
        ({}, "no file matches"),
        ({"lcov.info": ""}, "missing or empty"),
        ({"coverage.xml": "<coverage/>"}, "names no file"),
        ({"lcov.info": lcov("/w/dist/bundle.js", {3: 1})}, "matches no file"),
        ({"a.info": lcov("shop/fee.py", {3: 1, 4: 1}), "b.info": "SF:shop/other.py\nDA:1"}, "cut off"),
    ],
)
def test_a_bad_report_never_reads_as_covered(measure, reports, words):
    coverage = measure(reports)
    [line] = evidence_markdown(coverage, None)
    assert words in line and "%" not in line
    assert words in coverage_shortfall(coverage, 10).reason


def test_a_new_file_that_no_test_loads_is_not_covered(measure):
    files = {"shop/fee.py": NEW, "shop/refund.py": NEW, "shop/names.py": "A = 1\n", "scripts/release.py": NEW}
    coverage = measure({"lcov.info": lcov("shop/fee.py", {3: 1, 4: 1})}, files)
    assert coverage.unmeasured == ("scripts/release.py", "shop/names.py", "shop/refund.py")
    assert "100%" not in evidence_markdown(coverage, None)[0]
    assert coverage_shortfall(coverage, 50).reason == "No coverage report mentions `shop/refund.py`"


def test_the_threshold():
    assert coverage_shortfall(ChangeCoverage(8, 2), 80) is None
    assert coverage_shortfall(ChangeCoverage(0, 0), 80) is None
    assert coverage_shortfall(ChangeCoverage(0, 9), None) is None
    shortfall = coverage_shortfall(ChangeCoverage(7, 3), 80)
    assert shortfall.reason == "7 of 10 changed lines ran (70%; 80% needed); 1 more must run"


def test_a_long_rule_of_hashes_is_passed_over():
    assert read(b"# " * 5_000) is None


@pytest.mark.parametrize("encoding", ["unheard-of", "Shift_JIS"])
def test_an_encoding_that_cannot_be_read_is_named_as_the_cause(encoding):
    with pytest.raises(FileError, match="encoding"):
        read(f'<?xml version="1.0" encoding="{encoding}"?>{cobertura("fee.x", {3: 1})}'.encode())
