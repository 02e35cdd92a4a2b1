"""Who may say what, and what becomes of it."""

import pytest

from tests.scenarios.world import CODE, OTHER_CODE, PROPOSAL, gate, leak

LARGE = {f"src/part{part}.py": "".join(f"x{line} = {part}\n" for line in range(60)) for part in range(12)}


def test_those_who_cannot_approve_are_told_why(github):
    pull = github.author.opens(files=CODE)
    github.maintainer.pushes(pull, OTHER_CODE)
    with github.quietly():
        for person in (github.author, github.maintainer, github.outsider, github.dependabot):
            person.comments(pull, "/morph approve")
    github.morph(pull)
    assert gate(pull) == "pending"
    for reason in ("is the author", "someone who pushed to it", "It takes write access", "A bot counts only if"):
        assert reason in pull.comment


@pytest.mark.parametrize(
    ("allow_self", "alone", "state"), [("auto", True, "success"), (False, True, "pending"), (True, False, "success")]
)
def test_self_approval(github, allow_self, alone, state):
    github.configure(approvals={"allow_self": allow_self})
    for person in (github.author, github.reviewer) if alone else ():
        person.has("read")
    pull = github.maintainer.opens(files=CODE)
    github.maintainer.comments(pull, "/morph approve")
    assert gate(pull) == state


def test_an_approval_and_a_rejection_end_with_write_access(github):
    pull = github.author.opens(files=CODE)
    github.reviewer.comments(pull, "/morph approve")
    github.maintainer.comments(pull, "/morph reject too slow")
    github.maintainer.has("read")
    github.morph(pull)
    assert gate(pull) == "success"
    github.reviewer.has("read")
    github.morph(pull)
    assert gate(pull) == "pending"


def test_access_that_github_will_not_tell_is_neither_yes_nor_no(github):
    pull = github.author.opens(files=CODE)
    github.faults.fail("reviewer/permission", status=403, times=99)
    github.reviewer.comments(pull, "/morph approve")
    assert gate(pull) == "pending"
    assert "Cannot tell" in pull.comment
    github.faults.clear()
    github.outsider.comments(pull, "/morph recheck")
    assert gate(pull) == "success"


def test_an_edited_comment_restricts_but_never_grants(github):
    pull = github.author.opens(files=CODE)
    comment = github.reviewer.comments(pull, "Looking")
    github.author.edits(comment, "/morph approve")
    assert gate(pull) == "pending"
    assert "an edited comment grants nothing" in pull.comment
    github.reviewer.edits(comment, "/morph reject no")
    assert gate(pull) == "failure"


def test_deleting_withdraws_an_approval_but_not_a_restriction(github):
    pull = github.author.opens(files=CODE)
    github.reviewer.deletes(github.reviewer.comments(pull, "/morph approve"))
    assert gate(pull) == "pending"
    github.author.deletes(github.reviewer.comments(pull, "/morph reject no"))
    github.maintainer.comments(pull, "/morph approve")
    github.author.pushes(pull, OTHER_CODE)
    assert gate(pull) == "failure"
    github.reviewer.comments(pull, "/morph approve")
    assert gate(pull) == "success"


def test_a_rejection_of_a_gate_that_is_skipped_still_blocks(github):
    pull = github.author.opens(files=CODE)
    github.maintainer.comments(pull, "/morph approve")
    github.reviewer.comments(pull, "/morph reject design needs one")
    assert gate(pull) == "failure"
    github.reviewer.comments(pull, "/morph approve design")
    assert gate(pull) == "success"


def test_a_reviewer_who_pushed_can_still_take_back_their_rejection(github):
    pull = github.author.opens(files=CODE)
    github.reviewer.comments(pull, "/morph reject wrong word")
    github.reviewer.pushes(pull, OTHER_CODE)
    github.reviewer.comments(pull, "/morph approve")
    assert gate(pull) == "pending"


def test_every_one_of_several_quick_commands_is_heard(github):
    pull = github.author.opens(files=PROPOSAL)
    github.pace = 0
    with github.quietly():
        github.reviewer.comments(pull, "/morph approve")
        github.reviewer.comments(pull, "/morph revoke tasks")
    github.reviewer.comments(pull, "/morph recheck")
    assert (pull.status("morph/design"), pull.status("morph/tasks")) == ("success", "pending")


def test_the_author_lifts_only_their_own_hold(github):
    pull = github.author.opens(files=CODE)
    github.reviewer.comments(pull, "/morph approve\n/morph hold until Monday")
    github.author.comments(pull, "/morph hold")
    github.author.comments(pull, "/morph unhold")
    assert pull.description("morph/gate") == "Held by reviewer: until Monday"
    github.maintainer.comments(pull, "/morph unhold")
    assert gate(pull) == "success"


def test_code_and_quotes_hold_no_commands_and_a_slip_gets_a_suggestion(github):
    pull = github.author.opens(files=CODE)
    github.reviewer.comments(pull, "> /morph approve\n\n```\n/morph approve\n```\n/morph aprove")
    assert gate(pull) == "pending"
    assert "Did you mean `/morph approve`?" in pull.comment
    github.outsider.comments(pull, "/morph help")
    assert "<details open><summary>Commands" in pull.comment


def test_a_waiver_is_for_one_finding_with_that_content(github):
    pull = github.author.opens(files=leak())
    finding = github.morph(pull)[0].verdict.findings[0]
    github.author.comments(pull, f"/morph waive {finding.id} it is mine")
    assert pull.status("morph/checkpoint") == "failure"
    github.reviewer.comments(pull, f"/morph waive {finding.id} revoked last year")
    github.author.force_pushes(pull, {"settings.py": "# Moved down.\n" + leak()["settings.py"]})
    assert pull.status("morph/checkpoint") == "success"
    github.author.force_pushes(pull, leak(seed=1))
    assert pull.status("morph/checkpoint") == "failure"


def test_a_waiver_by_rule_does_not_pass_to_a_finding_that_was_pushed_after_it(github):
    pull = github.author.opens(files=leak())
    with github.quietly():
        github.reviewer.comments(pull, "/morph waive security/secret a dummy")
    github.author.force_pushes(pull, leak(seed=1))
    assert pull.status("morph/checkpoint") == "failure"
    github.reviewer.comments(pull, "/morph waive security/secret another dummy")
    assert pull.status("morph/checkpoint") == "success"


def test_an_override_lifts_others_restrictions_for_this_content_only(github):
    pull = github.author.opens(files=CODE)
    github.reviewer.comments(pull, "/morph reject no\n/morph hold\n/morph score 0.1\n/morph override I insist")
    assert "It takes an admin" in pull.comment
    github.maintainer.comments(pull, "/morph override on leave")
    assert gate(pull) == "pending"
    github.maintainer.comments(pull, "/morph approve")
    assert gate(pull) == "success"
    github.author.pushes(pull, OTHER_CODE)
    assert gate(pull) == "failure"


def test_approvers_can_be_narrowed_per_gate(github):
    github.configure(approvals={"approvers": {"design": ["@Maintainer"]}})
    pull = github.author.opens(files=PROPOSAL | CODE)
    github.reviewer.comments(pull, "/morph approve")
    assert pull.status("morph/design") == "pending"
    github.maintainer.comments(pull, "/morph approve design")
    assert gate(pull) == "success"


def test_codeowners_from_the_default_branch_need_an_owner_for_every_file(github):
    github.configure(approvals={"approvers": ["CODEOWNERS"]})
    github.maintainer.commits({"CODEOWNERS": "*.py @reviewer\n/docs/ @maintainer\n"})
    pull = github.author.opens(files=CODE | {"docs/a.md": "A\n", "CODEOWNERS": "* @reviewer\n"})
    github.reviewer.comments(pull, "/morph approve")
    assert gate(pull) == "pending"
    assert "An approver (`maintainer`)" in pull.comment
    github.maintainer.comments(pull, "/morph approve")
    assert gate(pull) == "success"


def test_a_change_that_is_too_large_to_read_needs_every_owner(github, monkeypatch):
    github.maintainer.commits({"CODEOWNERS": "*.py @reviewer\n/docs/ @maintainer\n"})
    github.configure(approvals={"approvers": ["CODEOWNERS"]})
    monkeypatch.setattr("bot.git.repo.CHANGED_FILES", 1)
    pull = github.author.opens(files=CODE | {"docs/a.md": "A\n"})
    github.reviewer.comments(pull, "/morph waive security/not-checked read elsewhere\n/morph approve")
    assert (pull.status("morph/checkpoint"), gate(pull)) == ("success", "pending")
    github.maintainer.comments(pull, "/morph approve")
    assert gate(pull) == "success"


@pytest.mark.parametrize(("token", "state"), [("actions", "pending"), ("app", "success")])
def test_a_team_counts_only_if_the_token_can_read_it(github, token, state):
    github.token, github.teams = token, {"acme/core": ["reviewer"]}
    github.configure(approvals={"approvers": ["acme/core"]})
    pull = github.author.opens(files=CODE)
    github.reviewer.comments(pull, "/morph approve")
    assert gate(pull) == state
    assert ("the token cannot read the team" in pull.comment) == (state == "pending")


def test_a_list_of_approvers_who_have_all_left_falls_to_admins(github):
    github.configure(approvals={"approvers": ["outsider"]})
    pull = github.author.opens(files=CODE)
    github.reviewer.comments(pull, "/morph approve")
    assert gate(pull) == "pending"
    github.maintainer.comments(pull, "/morph approve")
    assert gate(pull) == "success"


def test_a_large_change_without_a_spec_needs_only_an_ordinary_approval(github):
    github.maintainer.commits(PROPOSAL)
    github.trusts("maximum", max_lines=1000, risk="high", daily_lines=1000)
    pull = github.author.opens(files=LARGE)
    assert gate(pull) == "pending"
    assert "belongs to no spec" in pull.comment
    github.reviewer.comments(pull, "/morph approve")
    assert pull.merged


def test_where_a_spec_is_required_a_large_change_without_one_has_two_ways_out(github):
    github.configure(require_spec_from="full-morph")
    github.maintainer.commits(PROPOSAL)
    pull = github.author.opens(files=LARGE)
    github.author.comments(pull, "/morph workflow fast-track")
    assert pull.status("morph/design") == "failure"
    assert "only an approver can lower it" in pull.comment
    github.author.describes(pull, body="Feature: paging")
    assert pull.status("morph/design") == "success"
    github.author.describes(pull, body="")
    github.reviewer.comments(pull, "/morph workflow fast-track")
    assert pull.status("morph/design") == "success"


def test_implement_starts_the_agents_once_and_only_on_approved_documents(github):
    github.maintainer.commits({".github/workflows/morph-implement.yml": "on: workflow_dispatch\n"})
    pull = github.author.opens(files=PROPOSAL)
    github.author.comments(pull, "/morph implement")
    assert "must be approved first" in pull.comment
    approved = pull.head
    github.reviewer.comments(pull, "/morph approve\n/morph implement")
    github.author.pushes(pull, CODE)
    assert "Write it again" not in pull.comment
    (dispatch,) = github.dispatches
    assert dispatch.inputs == {"pr": "1", "sha": approved, "branch": pull.branch, "feature": "paging"}


def test_within_one_second_a_restriction_has_the_last_word(github):
    pull = github.author.opens(files=CODE)
    github.stop_the_clock()
    with github.quietly():
        github.reviewer.reviews(pull, "approve")
    github.reviewer.comments(pull, "/morph reject on second thoughts")
    assert gate(pull) == "failure"


def test_an_approval_waits_until_github_says_who_pushed(github):
    pull = github.author.opens(files=CODE)
    github.faults.fail("/activity", status=404, times=99)
    github.reviewer.pushes(pull, OTHER_CODE)
    github.reviewer.comments(pull, "/morph approve")
    assert "has not said who pushed" in pull.description("morph/gate")
    github.faults.clear()
    github.morph(pull)
    assert gate(pull) == "pending"
    assert "someone who pushed to it" in pull.comment


def test_a_review_that_was_narrowed_stays_so_whatever_happens_to_its_summary(github):
    pull = github.author.opens(files=PROPOSAL | CODE)
    github.maintainer.reviews(pull, "approve", "/morph approve design only")
    assert pull.status("morph/design") == "pending"
    review = github.reviewer.reviews(pull, "approve", "/morph approve design")
    github.reviewer.edits(review, "The design is fine.")
    assert gate(pull) == "pending"


def test_approving_an_older_head_does_not_answer_a_rejection(github):
    pull = github.author.opens(files=CODE)
    older = pull.head
    github.author.pushes(pull, OTHER_CODE)
    github.reviewer.comments(pull, f"/morph reject worse\n/morph approve {older}")
    assert gate(pull) == "failure"


def test_a_rejection_that_was_answered_does_not_come_back(github):
    pull = github.author.opens(files=PROPOSAL)
    github.reviewer.reviews(pull, "request_changes", "Vague")
    approval = github.reviewer.reviews(pull, "approve", "/morph approve design\n/morph approve tasks")
    github.author.pushes(pull, CODE)
    assert gate(pull) == "pending"
    github.maintainer.dismisses(approval)
    assert gate(pull) == "pending"


def test_a_failing_score_counts_even_before_the_first_report(github):
    with github.quietly():
        pull = github.author.opens(files=CODE)
    github.reviewer.comments(pull, "/morph score 0.2")
    assert gate(pull) == "failure"


def test_where_every_writer_has_pushed_the_author_still_needs_one_of_them(github):
    pull = github.author.opens(files=CODE)
    github.reviewer.pushes(pull, OTHER_CODE)
    github.maintainer.pushes(pull, {"more.py": "x = 1\n"})
    github.author.comments(pull, "/morph approve")
    assert gate(pull) == "pending"
    github.reviewer.comments(pull, "/morph approve")
    assert gate(pull) == "success"


@pytest.mark.parametrize("in_organization", [False, True])
@pytest.mark.parametrize(
    ("owner", "allow_self", "approver"),
    [("@author", "auto", "author"), ("@author", False, "maintainer"), ("ann@example.com", "auto", "maintainer")],
)
def test_files_that_no_other_login_owns_can_still_be_approved(github, in_organization, owner, allow_self, approver):
    github.teams = {"acme/core": ["reviewer"]} if in_organization else {}
    github.maintainer.commits({"CODEOWNERS": f"* {owner}\n"})
    github.configure(approvals={"approvers": ["CODEOWNERS"], "allow_self": allow_self})
    pull = github.author.opens(files=CODE)
    github.reviewer.comments(pull, "/morph approve")
    assert gate(pull) == "pending"
    assert ("cannot match an e-mail address" in pull.comment) == (owner != "@author")
    getattr(github, approver).comments(pull, "/morph approve")
    assert gate(pull) == "success"


@pytest.mark.parametrize("approvers", [["CODEOWNERS"], {"design": ["reviewer"], "merge": ["maintainer"]}])
def test_a_rejection_outlasts_a_push_that_takes_its_writers_files_away(github, approvers):
    github.maintainer.commits({"CODEOWNERS": "* @maintainer\n/.morph/features/ @reviewer\n"})
    github.configure(approvals={"approvers": approvers})
    pull = github.author.opens(files=PROPOSAL | CODE)
    github.reviewer.comments(pull, "/morph reject not this feature")
    github.author.pushes(pull, dict.fromkeys(PROPOSAL))
    assert gate(pull) == "failure"
    github.reviewer.comments(pull, "/morph approve")
    assert gate(pull) == "pending"
    github.maintainer.comments(pull, "/morph approve")
    assert gate(pull) == "success"


def test_a_solo_maintainer_is_told_how_to_lift_the_hold_of_someone_who_left(github):
    pull = github.maintainer.opens(files=CODE)
    github.reviewer.comments(pull, "/morph hold")
    github.reviewer.has("read")
    github.author.has("read")
    github.maintainer.comments(pull, "/morph approve")
    assert gate(pull) == "pending"
    assert "an admin `/morph override REASON`" in pull.comment
    github.maintainer.comments(pull, "/morph override they left")
    assert gate(pull) == "success"
