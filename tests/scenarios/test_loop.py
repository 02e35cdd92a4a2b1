"""Tests, consensus, checkpoints and their caps."""

import json

from bot.model.events import Scored
from tests.scenarios.world import CODE, OTHER_CODE, PROPOSAL, gate, junit, leak, tasks


def test_matrix_jobs_are_pooled_and_the_gap_is_shown(github):
    github.configure(tests={"artifacts": ["junit-*"]}, ci={"optional": ["linux", "windows"]})
    pull = github.author.opens(files=CODE)
    github.ci.reports(pull, "windows", None)
    github.ci.reports(pull, "linux", "failure", artifacts={"junit-linux": junit(80, 20)})
    assert "Waiting for" in pull.description("morph/gate")
    github.ci.reports(pull, "windows", "failure", artifacts={"junit-windows": junit(90, 10)})
    assert "170 of 200 passed (85%; 95% needed); 10% short" in pull.description("morph/gate")
    assert "case80: expected 2" in pull.comment


def test_the_latest_attempt_counts_and_a_failed_test_stops_a_merge_whatever_the_mode(github):
    github.configure(tests={"artifacts": ["junit"]}, trust={"authors": {"author": "maximum"}})
    pull = github.author.opens(files=CODE)
    github.ci.reports(pull, "test", "failure", artifacts={"junit": junit(94, 6)})
    assert gate(pull) == "failure"
    github.ci.reports(pull, "test", "success", artifacts={"junit": junit(95, 5)})
    assert (gate(pull), pull.merged) == ("success", False)
    github.ci.reports(pull, "test", "success", artifacts={"junit": junit(100)})
    assert pull.merged
    assert github.ledger(Scored)[0].score == 0


def test_a_report_that_is_not_whole_never_passes_and_says_which(github):
    github.configure(tests={"artifacts": ["junit"]})
    pull = github.author.opens(files=CODE)
    for artifacts, word in (
        ({}, "missing"),
        ({"junit": junit(0)}, "empty"),
        ({"junit": {"a.xml": b"<testsuite><testcase/><te"}}, "cut off"),
    ):
        github.ci.reports(pull, "test", "success", artifacts=artifacts)
        assert gate(pull) == "failure"
        assert word in pull.description("morph/gate")
    with github.quietly():
        github.ci.reports(pull, "test", "success", artifacts={"junit": junit(3)})
        github.ci.expires_artifacts()
    github.morph(pull)
    assert "expired" in pull.description("morph/gate")


def test_documents_alone_need_no_tests(github):
    github.configure(tests={"artifacts": ["junit"]})
    pull = github.author.opens(files=PROPOSAL)
    github.reviewer.comments(pull, "/morph approve")
    assert gate(pull) == "success"


def test_another_linters_results_count_on_the_lines_that_the_change_brings(github):
    def result(line):
        place = {"artifactLocation": {"uri": "app.py"}, "region": {"startLine": line}}
        return {
            "ruleId": "R1",
            "level": "error",
            "message": {"text": f"Bad {line}"},
            "locations": [{"physicalLocation": place}],
        }

    github.configure(sarif={"artifacts": ["lint"]})
    github.maintainer.commits({"app.py": "old = 1\n"})
    pull = github.author.opens(files={"app.py": "old = 1\nnew = 2\n"})
    assert pull.status("morph/checkpoint") == "pending"
    log = {"version": "2.1.0", "runs": [{"tool": {"driver": {"name": "lint"}}, "results": [result(1), result(2)]}]}
    github.ci.reports(pull, "lint", "success", artifacts={"lint": {"lint.sarif": json.dumps(log).encode()}})
    assert pull.description("morph/checkpoint") == "1 error (lint/R1)"
    assert "Bad 2" in pull.comment


def test_consensus_is_the_mean_of_each_reviewers_latest_score_of_this_content(github):
    pull = github.author.opens(files=CODE)
    github.reviewer.comments(pull, "/morph approve\n/morph score 1.5\n/morph score 0.85")
    github.maintainer.deletes(github.maintainer.comments(pull, "/morph score 0.5 no error handling"))
    assert "0.675 from 2 reviewers" in pull.description("morph/gate")
    assert "from 0 to 1" in pull.comment
    assert "maintainer: no error handling" in pull.comment
    github.maintainer.comments(pull, "/morph score 0.95")
    assert gate(pull) == "success"
    github.author.pushes(pull, OTHER_CODE)
    assert pull.description("morph/gate") == "Consensus: No score for this content yet"


def test_tasks_ticked_at_a_failed_checkpoint_are_not_done_and_cost_trust(github):
    github.maintainer.commits(PROPOSAL)
    pull = github.author.opens(files=CODE)
    github.author.pushes(pull, leak() | tasks(done=3))
    assert github.morph(pull)[0].verdict.features[0].done == 0
    github.author.force_pushes(pull, {"settings.py": None})
    assert github.morph(pull)[0].verdict.features[0].done == 3
    github.reviewer.merges(pull)
    assert github.ledger(Scored)[0].score == 0.5


def test_after_three_failed_retries_a_person_is_asked(github):
    github.trusts("maximum")
    pull = github.author.opens(files=leak())
    for seed in (1, 2, 3):
        github.author.force_pushes(pull, leak(seed))
    github.author.force_pushes(pull, CODE | {"settings.py": None})
    assert gate(pull) == "pending"
    assert "after 3 failed retries" in pull.comment
    github.reviewer.comments(pull, "/morph resume")
    assert pull.merged


def test_abort_fails_the_gate_until_it_is_taken_back(github):
    pull = github.author.opens(files=CODE)
    github.reviewer.comments(pull, "/morph approve\n/morph abort wrong idea")
    github.author.comments(pull, "/morph resume")
    assert pull.description("morph/gate") == "Aborted by reviewer: wrong idea"
    github.maintainer.comments(pull, "/morph resume")
    assert gate(pull) == "success"
