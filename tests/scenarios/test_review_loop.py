"""The right person is asked, at the right time, and sees what changed."""

from bot.model.events import Decided
from bot.model.turns import Party
from bot.policy.approvals.since_approval import FileVersions, authors_edits
from tests.scenarios.world import CODE, OTHER_CODE, gate


def asked(pull):
    return list(pull.requested_reviewers)


def test_a_named_approver_is_asked_once_when_it_is_ready_and_green(github):
    github.configure(approvals={"approvers": ["reviewer", "author"]})
    pull = github.author.opens(files=CODE, draft=True)
    github.ci.posts(pull, "test", "failure")
    github.author.readies(pull)
    assert asked(pull) == []
    github.ci.posts(pull, "test", "success")
    assert asked(pull) == ["reviewer"]
    pull.requested_users.clear()
    github.morph(pull)
    assert asked(pull) == []


def test_it_prefers_who_knows_the_files_and_then_who_has_least_waiting(github):
    github.reviewer.commits({"prices/tax.py": "x = 1\n"})
    github.configure(approvals={"approvers": ["maintainer", "reviewer"]})
    assert asked(github.author.opens(files={"prices/tax.py": "x = 2\n"})) == ["reviewer"]
    assert asked(github.author.opens(files={"mail/send.py": "x = 1\n"})) == ["maintainer"]


def test_an_owner_is_asked_unless_someone_already_is_or_the_team_turned_it_off(github):
    github.maintainer.commits({"CODEOWNERS": "* @reviewer\n"})
    assert asked(github.author.opens(files=CODE)) == ["reviewer"]
    pull = github.author.opens(files=OTHER_CODE, draft=True)
    github.author.requests_review(pull, "maintainer")
    github.author.readies(pull)
    assert asked(pull) == ["maintainer"]
    github.configure(approvals={"request_review": False})
    assert asked(github.author.opens(files={"more.py": "x = 1\n"})) == []


def test_after_a_rejection_and_a_push_it_is_the_reviewers_turn(github):
    pull = github.author.opens(files=CODE)
    github.reviewer.comments(pull, "/morph reject say goodbye")
    assert (github.ledger(Decided)[-1].turn.party, asked(pull)) == (Party.AUTHOR, [])
    github.author.pushes(pull, OTHER_CODE)
    assert (github.ledger(Decided)[-1].turn.party, asked(pull)) == (Party.REVIEWER, ["reviewer"])
    assert gate(pull) == "failure"
    assert "-print('hello')\n+print('goodbye')" in pull.comment


def test_after_a_rebase_only_the_authors_changes_are_shown(github):
    middle = "".join(f"line{number} = 0\n" for number in range(10))
    github.maintainer.commits({"app.py": f"first = 1\n{middle}last = 1\n"})
    pull = github.author.opens(files={"app.py": f"first = 2\n{middle}last = 1\n"})
    github.reviewer.comments(pull, "/morph approve")
    github.maintainer.commits({"app.py": f"first = 1\n{middle}last = 9\n", "other.py": "x = 1\n"})
    with github.quietly():
        github.author.rebases(pull)
    github.author.pushes(pull, {"app.py": f"first = 3\n{middle}last = 9\n"})
    assert "-first = 2\n+first = 3" in pull.comment
    assert not any(text in pull.comment for text in ("last = 9", "other.py", "/compare/"))


def test_when_every_listed_approver_has_left_the_admins_are_named(github):
    github.configure(approvals={"approvers": ["reviewer"]})
    github.reviewer.has("none")
    pull = github.author.opens(files=CODE)
    assert "an admin (`maintainer`)" in pull.comment
    assert asked(pull) == ["maintainer"]


def test_a_rebase_that_drops_a_change_of_the_base_is_shown(github):
    github.maintainer.commits({"app.py": "limit = 1\n"})
    pull = github.author.opens(files={"app.py": "limit = 2\n"})
    github.reviewer.comments(pull, "/morph approve")
    base = github.maintainer.commits({"app.py": "limit = 1\ncheck(limit)\n"})
    with github.quietly():
        github.author.force_pushes(pull, to=base)
    github.author.pushes(pull, {"app.py": "limit = 2\n"})
    assert "@@ undoes a change on the base branch @@\n-check(limit)" in pull.comment


def test_a_line_that_the_base_adds_too_is_still_the_authors():
    old_base, new_base = ["a", "b", "c", "d"], ["a", "b", "c", "d", "if x:", "return True"]
    file = FileVersions("app.py", old_base, old_base, new_base, ["a", "return True", *new_base[1:]])
    assert authors_edits(file) == ["@@ line 2 @@", "+return True"]


def test_work_in_progress_and_conflicts_are_the_authors_turn(github):
    pull = github.author.opens(files=CODE, title="WIP: say hello")
    assert "The author's turn" in pull.comment
    github.author.describes(pull, title="Say hello")
    github.maintainer.commits(OTHER_CODE)
    github.reviewer.comments(pull, "/morph approve Very nice, thanks for the fix!")
    assert "The author resolves the conflicts" in pull.comment


def test_a_thumb_that_points_down_is_no_praise(github):
    pull = github.author.opens(files=CODE)
    github.reviewer.comments(pull, "/morph approve LGTM :-1:")
    assert gate(pull) == "pending"


def test_a_suggestion_reaches_the_agent_with_its_lines(github):
    pull = github.author.opens(files=CODE)
    github.reviewer.comments_inline(pull, "app.py", 1, "Guard it:\r\nif loud:\r\n    print('hello')")
    assert "- reviewer on app.py:1: Guard it:\n  if loud:\n      print('hello')" in pull.comment


def test_whoever_asked_copilot_for_it_cannot_approve_it(github):
    pull = github.reviewer.asks_copilot(files=CODE)
    github.reviewer.comments(pull, "/morph approve")
    assert gate(pull) == "pending"
    github.maintainer.comments(pull, "/morph approve LGTM, thanks!")
    assert gate(pull) == "success"
