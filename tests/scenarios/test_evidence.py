"""Coverage, the report of `morph prove`, and re-runs, as they come from CI's artifacts."""

import json

from bot.model.events import Reported
from tests.scenarios.world import gate, junit

SHOP = {"shop.py": "def fee(total):\n    return total // 10\n\n\ndef label(total):\n    return str(total)\n"}


def lcov(*hits):
    lines = "".join(f"DA:{line},{count}\n" for line, count in zip((1, 2, 5, 6), hits, strict=True))
    return {"lcov.info": f"SF:/home/runner/work/shop/shop/shop.py\n{lines}end_of_record\n".encode()}


def proof(commit):
    functions = [{"path": "shop.py", "name": name, "tested": name == "fee"} for name in ("fee", "label")]
    report = {"commits": [commit], "fails_without_change": True, "functions": functions}
    return {"morph-prove": {"morph-prove.json": json.dumps(report).encode()}}


def test_the_threshold_holds_for_the_merged_coverage_of_all_jobs(github):
    github.configure(coverage={"artifacts": ["coverage-*"], "threshold": 80})
    pull = github.author.opens(files=SHOP)
    github.ci.reports(pull, "linux", artifacts={"coverage-linux": lcov(1, 1, 1, 0)})
    assert gate(pull) == "failure"
    assert "3 of 4 changed lines ran" in pull.comment
    github.ci.reports(pull, "windows", artifacts={"coverage-windows": lcov(1, 0, 1, 1)})
    assert gate(pull) == "pending"
    assert github.ledger(Reported)[-1].coverage.covered == 4


def test_a_proof_counts_only_for_the_commit_that_it_was_made_on(github):
    pull = github.author.opens(files=SHOP)
    github.ci.reports(pull, "prove", workflow="morph prove", artifacts=proof("0" * 40))
    assert "another commit" in github.ledger(Reported)[-1].proof.problems[0]
    github.ci.reports(pull, "prove", workflow="morph prove", artifacts=proof(pull.head))
    assert "1 of 2 changed functions is tested. No test fails when the body of [`label`]" in pull.comment


def test_a_rerun_that_uploads_nothing_voids_its_report_but_not_another_jobs(github):
    github.configure(tests={"artifacts": ["junit"]})
    pull = github.author.opens(files=SHOP)
    with github.quietly():
        github.ci.reports(pull, "test", artifacts={"junit": junit(5)})
        github.ci.reports(pull, "lint", "failure")
    github.ci.reports(pull, "lint")
    assert gate(pull) == "pending"
    github.ci.reports(pull, "test")
    assert gate(pull) == "failure"
    assert "earlier attempt" in pull.description("morph/gate")


def test_coverage_gives_no_share_where_the_base_may_have_moved_the_lines(github):
    github.maintainer.commits({"shop.py": SHOP["shop.py"].replace("10", "20")})
    github.configure(coverage={"artifacts": ["coverage"]})
    pull = github.author.opens(files=SHOP)
    github.maintainer.commits({"shop.py": SHOP["shop.py"].replace("10", "20") + "RATE = 1\n"})
    github.ci.reports(pull, artifacts={"coverage": lcov(1, 1, 1, 1)})
    assert github.ledger(Reported)[-1].coverage.share is None
    assert "has also changed on the base branch" in pull.comment
