"""Trust, and merging by itself."""

import pytest

from bot.model.events import Closed, Reverted, Scored
from tests.scenarios.world import CODE, OTHER_CODE, PROPOSAL, gate, leak

EARLIER_DESIGN = {".morph/features/search/spec.md": "# Search\n\n- [ ] By name.\n"}


def test_maximum_trust_merges_with_no_one_asked_and_earns_no_evidence(github):
    github.trusts("maximum")
    pull = github.author.opens(files=PROPOSAL | CODE)
    assert pull.merged
    assert "workflow **zero-touch**" in pull.comment
    assert github.ledger(Closed)[0].unattended
    assert not github.ledger(Scored)[0].person_approved


@pytest.mark.parametrize(("level", "tasks", "merges"), [("medium", "pending", False), ("high", "success", True)])
def test_each_level_approves_its_own_gates(github, level, tasks, merges):
    github.trusts(level)
    pull = github.author.opens(files=PROPOSAL | CODE)
    assert (pull.status("morph/design"), pull.status("morph/tasks"), gate(pull)) == ("success", tasks, "pending")
    github.reviewer.comments(pull, "/morph approve")
    assert pull.merged == merges


@pytest.mark.parametrize(("first", "design"), [(EARLIER_DESIGN, "success"), (CODE, "pending")])
def test_five_approved_merges_earn_medium_which_approves_designs_only_after_a_person_has(github, first, design):
    for files in [first, *({f"part{number}.py": "x = 1\n"} for number in range(4))]:
        github.advance(12 * 3600)
        pull = github.author.opens(files=files)
        with github.quietly():
            github.reviewer.comments(pull, "/morph approve")
        github.reviewer.merges(pull)
    assert github.author.opens(files=PROPOSAL).status("morph/design") == design


def test_a_rename_out_of_a_protected_path_stays_with_people(github):
    text = "".join(f"rule {number}\n" for number in range(20))
    github.maintainer.commits({"AGENTS.md": text})
    github.trusts("maximum")
    pull = github.author.opens(files={"AGENTS.md": None, "notes.md": text})
    assert gate(pull) == "pending"
    assert "`AGENTS.md` is protected" in pull.comment


def test_a_pull_request_cannot_configure_itself(github):
    config = "trust: {authors: {author: maximum}}\nrules: {security/secret: off}\n"
    pull = github.author.opens(files=leak() | {".morph/config.yml": config})
    assert gate(pull) == "failure"


def test_trust_is_of_no_use_without_write_access(github):
    github.trusts("maximum", "outsider")
    pull = github.outsider.opens(files=CODE)
    assert gate(pull) == "pending"
    assert "Trust" not in pull.comment


@pytest.mark.parametrize("pusher", ["reviewer", "actions"])
def test_the_least_trusted_pusher_sets_the_level(github, pusher):
    github.trusts("maximum")
    pull = github.author.opens(files=CODE, draft=True)
    assert (gate(pull), pull.merged) == ("success", False)
    with github.quietly():
        getattr(github, pusher).pushes(pull, OTHER_CODE)
        github.author.pushes(pull, {"more.py": "x = 1\n"})
    github.author.readies(pull)
    assert gate(pull) == "pending"


def test_merge_is_a_request_for_this_content(github):
    github.configure(merge={"checks": []})
    pull = github.author.opens(files=CODE)
    github.author.comments(pull, "/morph merge")
    github.author.pushes(pull, OTHER_CODE)
    github.reviewer.comments(pull, "/morph approve")
    assert (gate(pull), pull.merged) == ("success", False)
    github.author.comments(pull, "/morph merge")
    assert pull.merged


def test_no_checks_is_not_green_and_ci_finishing_wakes_morph(github):
    github.trusts("maximum", checks=None)
    with github.quietly():
        pull = github.author.opens(files=CODE)
        github.ci.reports(pull, "signal", None, workflow="morph signal")
    github.morph(pull)
    github.ci.reports(pull, "lint", "skipped", workflow="lint")
    assert "no check has succeeded" in pull.comment
    github.ci.posts(pull, "buildbot", "pending")
    github.ci.reports(pull, "test", "success")
    assert "Waiting for `buildbot`" in pull.comment
    github.ci.posts(pull, "buildbot", "success")
    assert pull.merged


def test_the_checks_of_the_previous_head_must_succeed_again(github):
    github.trusts("maximum", checks=None)
    pull = github.author.opens(files=CODE)
    github.ci.reports(pull, "test", "failure")
    github.author.pushes(pull, OTHER_CODE)
    github.ci.reports(pull, "lint", "success", workflow="lint")
    assert "`test` has not started" in pull.comment
    github.ci.reports(pull, "test", "success")
    assert pull.merged


def test_a_previous_head_that_is_gone_does_not_hold_the_merge_up(github):
    github.trusts("maximum", checks=None)
    pull = github.author.opens(files=leak())
    github.author.force_pushes(pull, CODE | {"settings.py": None})
    github.repo.prune()
    github.ci.reports(pull, "test", "success")
    assert pull.merged


def test_a_push_between_decision_and_merge_is_decided_again(github):
    github.trusts("maximum")
    github.faults.before("PUT .*/merge", lambda *_: github.author.pushes(github.pulls[1], leak()))
    pull = github.author.opens(files=CODE)
    assert (gate(pull), pull.merged) == ("failure", False)


def test_a_hold_that_arrives_while_morph_decides_stops_the_merge(github):
    github.trusts("maximum")
    github.faults.after("POST .*/comments", lambda *_: github.reviewer.comments(github.pulls[1], "/morph hold"))
    pull = github.author.opens(files=CODE)
    assert (gate(pull), pull.merged) == ("pending", False)


def test_branch_protection_is_met_or_waited_for(github):
    github.trusts("maximum")
    github.protect(statuses=["morph/gate"], reviews=1)
    pull = github.author.opens(files=CODE)
    assert not pull.merged
    assert "the branch's other rules" in pull.comment
    github.reviewer.reviews(pull, "approve")
    assert pull.merged


def test_a_refused_merge_is_explained(github):
    github.trusts("maximum")
    github.faults.fail("PUT .*/merge", status=405)
    pull = github.author.opens(files=CODE)
    assert "GitHub refused morph" in pull.comment
    github.morph(pull)
    assert pull.merged


def test_a_stacked_pull_request_is_never_merged(github):
    github.configure(merge={"checks": []})
    below = github.author.opens(files=CODE)
    pull = github.author.opens(files=OTHER_CODE, base=below.branch)
    github.reviewer.comments(pull, "/morph approve\n/morph merge")
    assert not pull.merged
    assert "does not merge stacked" in pull.comment


def test_with_auto_off_morph_only_says_what_it_would_do(github):
    github.trusts("maximum", auto=False)
    pull = github.author.opens(files=CODE)
    assert "would have approved" in pull.description("morph/gate")
    github.reviewer.comments(pull, "/morph approve")
    assert not pull.merged
    assert "would have merged" in pull.comment


def test_a_merge_uses_an_allowed_method_and_starts_the_named_workflows_once(github):
    github.merge_methods = ["rebase"]
    github.maintainer.commits({".github/workflows/deploy.yml": "on: workflow_dispatch\n"})
    github.trusts("maximum", dispatch=["deploy.yml", "gone.yml"])
    pull = github.author.opens(files=CODE)
    github.morph(pull)
    assert pull.merged
    assert [each.workflow for each in github.dispatches] == ["deploy.yml"]
    assert "GitHub did not start `gone.yml`" in pull.comment


@pytest.mark.parametrize("message", [None, "Revert the greeting from #1"])
def test_a_revert_drops_trust_before_the_next_merge(github, message):
    github.trusts("maximum")
    github.maintainer.reverts(github.author.opens(files=CODE), message)
    pull = github.author.opens(files={"next.py": "x = 1\n"})
    assert gate(pull) == "pending"
    assert "5 more clean merges" in pull.comment


def test_regressed_counts_as_a_revert(github):
    github.trusts("maximum")
    pull = github.author.opens(files=CODE)
    github.outsider.comments(pull, "/morph regressed I think")
    assert not github.ledger(Reverted)
    github.reviewer.comments(pull, "/morph regressed broke checkout")
    assert [event.reason for event in github.ledger(Reverted)] == ["reviewer: broke checkout"]
    assert "✅ Merged by" in pull.comment


def test_closing_scores_only_a_pull_request_that_was_failing(github):
    github.author.closes(github.author.opens(files=CODE))
    rejected = github.author.opens(files=CODE)
    github.reviewer.edits(github.reviewer.comments(rejected, "/morph reject on"), "/morph reject no")
    github.author.closes(rejected)
    assert [(event.pull, event.score) for event in github.ledger(Scored)] == [(rejected.number, 0.5)]


@pytest.mark.parametrize(
    ("setting", "version", "merges"), [("patch", "1.2.4", True), ("patch", "1.3.0", False), ("none", "1.2.4", False)]
)
def test_dependency_updates_merge_only_as_far_as_the_team_opted_in(github, setting, version, merges):
    github.maintainer.commits({"requirements.txt": "left==1.2.3\n"})
    github.configure(merge={"checks": [], "dependency_updates": setting})
    assert github.dependabot.opens(files={"requirements.txt": f"left=={version}\n"}).merged == merges


def test_morphs_own_review_comes_and_goes_with_the_gate(github):
    github.actions_may_approve = True
    github.configure(approvals={"review": True})
    pull = github.author.opens(files=CODE)
    github.reviewer.comments(pull, "/morph approve")
    assert [review.state for review in pull.reviews] == ["APPROVED"]
    github.author.pushes(pull, OTHER_CODE)
    assert [review.state for review in pull.reviews] == ["DISMISSED"]


@pytest.mark.parametrize(("token", "queued"), [("actions", False), ("app", True)])
def test_only_an_app_token_enqueues(github, token, queued):
    github.token = token
    github.trusts("maximum")
    github.protect(statuses=["morph/gate"], merge_queue=True)
    assert bool(github.author.opens(files=CODE).queued) == queued


@pytest.mark.parametrize("held", [False, True])
def test_the_queued_commit_gets_a_verdict_of_its_own(github, held):
    github.protect(statuses=["morph/gate"], merge_queue=True)
    pull = github.author.opens(files=CODE)
    github.reviewer.comments(pull, "/morph approve")
    github.maintainer.commits({"other.txt": "More\n"})
    with github.quietly():
        github.reviewer.merges(pull)
        github.reviewer.comments(pull, "/morph hold" if held else "Queued")
    github.morph(event=next(event for event in github.events if event.name == "merge_group"))
    github.run_queue()
    assert pull.merged != held


@pytest.mark.parametrize("command", ["hold", "reject not yet", "revoke", "recheck"])
def test_a_queued_commit_does_not_stay_green_once_its_pull_request_is_stopped(github, command):
    github.protect(statuses=["morph/gate"], merge_queue=True)
    pull = github.author.opens(files=CODE)
    github.reviewer.comments(pull, "/morph approve")
    github.reviewer.merges(pull)
    assert github.results.latest_statuses(pull.queue_commit)["morph/gate"].state == "success"
    github.reviewer.comments(pull, f"/morph {command}")
    github.run_queue()
    assert pull.merged == (command == "recheck")
