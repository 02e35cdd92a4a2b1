import pytest

from bot.check.risk.footprint import read_footprint
from bot.config.settings import Settings
from bot.git.repo import Repo
from bot.model.evidence.coverage import ChangeCoverage
from bot.model.evidence.proof import FunctionProof, Proof
from bot.model.evidence.risk import RECENT_CHANGES, EditKind, FileEdit, FileNote, Footprint, RiskLevel
from bot.policy.risk.assess import risk_of

LOW, MEDIUM, HIGH = RiskLevel


def lines(count, name="value"):
    return "".join(f"{name}_{number} = {number}\n" for number in range(count))


START = {"shop.py": lines(100), "tests/test_shop.py": lines(100, "case"), "notes.md": lines(80, "note")}
LARGE = FileEdit("shop.py", EditKind.CODE, added=120, places=1)
TESTS = FileEdit("tests/test_shop.py", EditKind.TEST, added=60, places=1)


def risk_of_change(project, files):
    base = project.git("rev-parse", "HEAD")
    head = project.commit(files)
    repo = Repo.open(project.path)
    return risk_of(read_footprint(repo, base, repo.diff(base, head), repo.tree(base), repo.tree(head), Settings()))


@pytest.mark.parametrize(
    ("files", "level", "reason"),
    [
        ({"README.md": lines(300)}, LOW, "it changes only documents"),
        ({"tests/test_new.py": lines(300)}, LOW, "it changes only tests"),
        ({"shop.py": lines(100).replace(" = ", "=")}, LOW, "it changes only comments or formatting"),
        ({"shop.py": lines(104)}, LOW, "it adds 4 source lines"),
        ({"shop.py": lines(130)}, MEDIUM, "no tests come with it"),
        ({"shop.py": lines(200)}, HIGH, "it adds 100 source lines"),
        ({"shop.py": None}, MEDIUM, "it deletes 100 source lines"),
        ({"tests/test_shop.py": None}, MEDIUM, "it rewrites or deletes 100 lines of tests"),
        ({"shop.rb": lines(3)}, LOW, "morph does not analyse `.rb` files"),
        ({"shop.rb": lines(10)}, MEDIUM, "morph does not analyse `.rb` files"),
        ({"shop.json": lines(10)}, MEDIUM, "morph does not analyse `.json` files"),
        ({"dist/shop.js": lines(10)}, MEDIUM, "morph does not analyse generated or vendored files"),
        ({"shop.py": None, "store.py": lines(100)}, LOW, "it changes only where files are"),
        ({"notes.md": None, "notes.py": lines(80, "note")}, MEDIUM, "it adds 80 source lines"),
        ({"shop.py": None, "tests/shop.py": lines(100)}, MEDIUM, "it deletes 100 source lines"),
        ({"shop.py": lines(100) + "\0"}, MEDIUM, "morph does not analyse `shop.py`"),
        (
            {f"part{number}.py": lines(1) for number in range(4)},
            MEDIUM,
            "it adds 4 source lines in 4 places across 4 files",
        ),
    ],
)
def test_the_level_and_its_reason(project, files, level, reason):
    project.commit(START)
    risk = risk_of_change(project, files)
    assert risk.level is level
    assert reason in risk.reasons


def test_a_file_that_needed_fixes_lately_is_riskier(project):
    project.commit(START)
    project.commit({"shop.py": lines(101)}, "Fix the total")
    project.commit({"shop.py": lines(102)}, "fix: round it")
    risk = risk_of_change(project, {"shop.py": lines(104)})
    assert risk.level is MEDIUM
    assert "`shop.py` needed 2 fixes in the last 40 changes" in risk.reasons

    for _ in range(RECENT_CHANGES - 1):
        project.git("commit", "--allow-empty", "--message", "Wait")
    assert risk_of_change(project, {"shop.py": lines(108)}).level is LOW


def test_a_reviewer_is_told_what_to_read_and_what_to_skim(project):
    project.commit({**START, "old.py": lines(9, "old"), "plain.py": "x=1\n"})
    files = {
        "shop.py": lines(120),
        "fee.py": lines(2),
        "old.py": None,
        "new.py": lines(9, "old"),
        "plain.py": "x = 1\n",
    }
    risk = risk_of_change(project, files)
    assert risk.riskiest == (FileNote("shop.py", "adds 20 lines"), FileNote("fee.py", "adds 2 lines"))
    assert risk.skimmable == (FileNote("new.py", "moved"), FileNote("plain.py", "formatting or comments only"))


def test_each_kind_of_evidence_lowers_the_risk():
    tested = Footprint((LARGE, TESTS))
    proved = risk_of(tested, proof=Proof(fails_without_change=True))
    covered = risk_of(tested, ChangeCoverage(covered=60))
    assert risk_of(Footprint((LARGE,))).points > risk_of(tested).points > proved.points > covered.points
    assert (risk_of(tested).level, proved.level, covered.level) == (MEDIUM, MEDIUM, LOW)
    assert "send a coverage report in which tests run the changed lines" in risk_of(tested).remedies
    assert covered.remedies == ()


@pytest.mark.parametrize(
    "coverage",
    [
        ChangeCoverage(covered=30, missed=30),
        ChangeCoverage(covered=2),
        ChangeCoverage(covered=60, unmeasured=("shop.py",)),
        ChangeCoverage(covered=60, problems=("The report is cut off",)),
    ],
)
def test_coverage_counts_only_for_the_lines_that_it_shows(coverage):
    assert risk_of(Footprint((LARGE, TESTS)), coverage).level is not LOW


@pytest.mark.parametrize(
    "proof",
    [
        Proof(fails_without_change=None),
        Proof(fails_without_change=True, functions=(FunctionProof("shop.py", "fee", 1, tested=False),)),
        Proof(fails_without_change=True, problems=("It is for another commit",)),
    ],
)
def test_a_proof_with_a_gap_lowers_nothing(proof):
    assert risk_of(Footprint((LARGE, TESTS)), proof=proof).points == risk_of(Footprint((LARGE, TESTS))).points


@pytest.mark.parametrize(
    "edit",
    [
        FileEdit("shop.rb", EditKind.UNANALYSED, added=10, places=1),
        FileEdit("shop.py", EditKind.CODE, added=1, deleted=100, places=1),
        FileEdit("shop.py", EditKind.CODE, added=1, deleted=1, places=1, disguise="changes only white space"),
    ],
)
def test_no_evidence_makes_up_for_what_tests_cannot_show(edit):
    assert risk_of(Footprint((edit, TESTS)), ChangeCoverage(covered=10), Proof(True)).level is MEDIUM
