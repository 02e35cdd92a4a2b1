"""Where GitHub, git and other services do not behave as one would guess."""

import json

from bot.model.events import Decided
from tests.scenarios.world import CODE, gate
from tests.standin.server import Response


def ledger_fetches(github):
    return [request.data for request in github.requests if request.git and b"deepen" in request.data]


def test_a_failed_report_that_joined_morphs_own_run_stops_a_merge(github):
    github.configure(trust={"authors": {"author": "maximum"}})
    with github.quietly():
        pull = github.author.opens(files=CODE)
        signal = github.ci.reports(pull, "morph signal", workflow="morph signal")
        github.ci.publishes(signal, "Test report", "failure")
    github.ci.reports(pull, "build")
    assert not pull.merged
    assert "Test report" in pull.comment


def test_a_review_of_a_fork_is_heard_whatever_its_branch_is_called(github):
    github.private = False
    github.author.opens(branch="patch-1")
    for branch in ("main", "patch-1"):
        pull = github.outsider.opens(files={f"{branch}.py": "x = 1\n"}, branch=branch)
        github.reviewer.comments(pull, "/morph approve")
        assert gate(pull) == "success"
        with github.quietly():
            github.maintainer.reviews(pull, "request_changes", "No")
        github.morph(event=github.events[-1].relayed())
        assert gate(pull) == "failure"


def test_the_ledger_asks_not_to_be_built_even_if_it_is_an_old_one(github):
    github.maintainer.commits({}, branch="morph-ledger")
    github.author.opens(files=CODE)
    assert json.loads(github.repo.files("morph-ledger")["vercel.json"]) == {"git": {"deploymentEnabled": False}}
    assert "[skip ci]" in github.repo.objects.commit(github.repo.branch("morph-ledger")).message


def test_git_may_default_to_sha256(github, monkeypatch):
    monkeypatch.setenv("GIT_DEFAULT_HASH", "sha256")
    assert github.author.opens(files=CODE).status("morph/checkpoint") == "success"


def test_a_merge_that_github_could_not_yet_allow_is_made_by_the_next_sweep(github):
    github.trusts("maximum")
    github.computing_mergeability = True
    pull = github.author.opens(files=CODE)
    github.morph()
    assert not pull.merged
    github.computing_mergeability = False
    github.morph()
    assert pull.merged


def test_unknown_mergeability_does_not_wake_an_idle_sweep(github):
    github.stop_the_clock()
    github.author.opens()
    github.reviewer.comments(github.author.opens(), "/morph approve")
    github.morph()
    github.computing_mergeability = True
    assert github.morph() == []


def test_a_merge_that_lost_to_another_is_not_a_refusal(github):
    github.trusts("maximum")
    moved = Response(405, {"message": "Base branch was modified. Review and try the merge again."})
    github.faults.before("/merge$", lambda _: moved)
    pull = github.author.opens(files=CODE)
    assert "refused" not in pull.comment
    github.morph()
    assert pull.merged


def test_the_merge_method_is_one_that_the_rulesets_allow(github):
    github.trusts("maximum")
    github.protect(merge_methods=["merge"])
    pull = github.author.opens(files=CODE)
    assert len(github.repo.objects.commit(pull.merge_commit).parents) == 2


def test_a_review_that_actions_may_not_give_names_the_setting(github):
    github.configure(approvals={"review": True})
    pull = github.author.opens(files=CODE)
    github.reviewer.comments(pull, "/morph approve")
    assert "Allow GitHub Actions to create and approve pull requests" in pull.comment


def test_a_pull_request_far_back_in_the_ledger_does_not_fetch_its_history(github):
    pull = github.author.opens(files=CODE)
    for number in range(60):
        github.maintainer.commits({"sweep.json": f"{number}"}, branch="morph-ledger")
    github.requests.clear()
    github.reviewer.comments(pull, "/morph approve")
    assert gate(pull) == "success"
    assert ledger_fetches(github)
    assert not [request for request in ledger_fetches(github) if b"deepen 2147483647" in request]


def test_an_admins_repair_of_a_file_far_back_is_no_loss(github):
    pull = github.author.opens(files=CODE)
    lines = github.repo.files("morph-ledger")["pulls/0/1.jsonl"].splitlines(keepends=True)
    repaired = b"".join(line for line in lines if b'"kind":"decided"' not in line)
    for number in range(60):
        github.maintainer.commits({"pulls/0/1.jsonl": repaired, "note": f"{number}"}, branch="morph-ledger")
    github.reviewer.comments(pull, "/morph approve")
    assert (gate(pull), len(github.ledger(Decided))) == ("success", 1)


def test_a_ledger_file_past_the_limit_is_not_taken_for_empty(github, monkeypatch):
    pull = github.author.opens(files=CODE)
    tip = github.repo.branch("morph-ledger")
    monkeypatch.setattr("bot.ledger.store.REPORT_BYTES", 10)
    github.reviewer.comments(pull, "/morph approve")
    assert (gate(pull), github.repo.branch("morph-ledger")) == ("failure", tip)
