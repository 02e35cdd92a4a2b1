"""What a person stopped stays stopped, and nothing merges by surprise."""

import pytest

from tests.scenarios.world import CODE, OTHER_CODE, gate

WORK = {"cache.py": "store = {}\nlimit = 100\nname = 'cache'\nstore[name] = limit\n"}


def stopped(github, command="reject not this way"):
    github.trusts("maximum")
    pull = github.author.opens(files=WORK, draft=True)
    return pull, github.reviewer.comments(pull, f"/morph {command}")


@pytest.mark.parametrize("command", ["reject no", "hold", "abort no"])
def test_reopening_the_same_commit_needs_a_person_and_links_the_objection(github, command):
    first, comment = stopped(github, command)
    github.author.closes(first)
    second = github.author.opens(at=first.head)
    assert (gate(second), second.merged) == ("pending", False)
    assert f"/pull/1#issuecomment-{comment.id}" in second.comment
    github.maintainer.comments(second, "/morph approve")
    assert second.merged


@pytest.mark.parametrize(("said", "merges"), [("/morph reject no", False), ("/morph help", True)])
def test_an_objection_follows_the_work_even_if_its_events_are_lost(github, said, merges):
    github.trusts("maximum")
    with github.quietly():
        first = github.author.opens(files=WORK)
        github.reviewer.comments(first, said)
        github.author.closes(first)
    second = github.author.opens(at=first.head)
    assert (second.merged, gate(second) == "success") == (merges, merges)


def test_work_that_is_built_on_it_or_largely_the_same_needs_a_person_and_other_work_does_not(github):
    first, _ = stopped(github)
    github.author.closes(first)
    assert not github.author.opens(at=first.head, files={"cache.py": "all = 'new'\n"}).merged
    assert not github.author.opens(files={"memo.py": 'store={}\nlimit=100\nname = "cache"\nprint(name)\n'}).merged
    assert github.author.opens(files={"cache.py": "import functools\n\ncached = functools.cache\n"}).merged


def test_a_rejected_stack_that_is_folded_into_its_base_needs_a_person(github):
    github.trusts("maximum")
    below = github.author.opens(files=CODE, draft=True)
    above = github.author.opens(files=WORK, base=below.branch)
    github.reviewer.comments(above, "/morph reject no")
    github.author.merges(above)
    github.author.readies(below)
    assert (gate(below), below.merged) == ("pending", False)


def test_an_objection_that_was_taken_back_follows_nothing(github):
    first, _ = stopped(github, "hold")
    github.reviewer.comments(first, "/morph unhold")
    github.author.closes(first)
    assert github.author.opens(at=first.head).merged


def test_bringing_reverted_work_back_needs_a_person(github):
    github.trusts("maximum")
    earlier = github.reviewer.opens(files=WORK)
    github.maintainer.merges(earlier)
    github.maintainer.reverts(earlier)
    pull = github.author.opens(files=WORK)
    assert not pull.merged
    assert "reverted" in pull.comment


def test_talk_of_a_revert_is_no_revert(github):
    github.trusts("maximum")
    github.author.opens(files=CODE)
    github.maintainer.commits({"notes.md": "Fine.\n"}, message="No need to revert #1")
    assert github.author.opens(files=WORK).merged


def test_trust_that_is_granted_after_the_push_merges_only_the_next_push(github):
    github.configure(merge={"checks": []})
    with github.quietly():
        pull = github.author.opens(files=CODE)
    github.trusts("maximum")
    github.morph()
    assert (gate(pull), pull.merged) == ("pending", False)
    github.author.pushes(pull, OTHER_CODE)
    assert pull.merged


def test_turning_auto_on_merges_only_what_is_pushed_afterwards(github):
    github.trusts("maximum", auto=False)
    pull = github.author.opens(files=CODE)
    github.trusts("maximum", auto=True)
    github.morph()
    assert (gate(pull), pull.merged) == ("pending", False)
    assert "`merge.auto` was off when this commit was pushed" in pull.comment
    github.author.pushes(pull, OTHER_CODE)
    assert pull.merged


def test_a_rejected_pull_request_does_not_merge_when_its_reviewer_leaves(github):
    pull, _ = stopped(github)
    github.author.readies(pull)
    github.reviewer.has("none")
    github.morph()
    assert (gate(pull), pull.merged) == ("pending", False)
    assert "`reviewer` objected to it" in pull.comment
    github.maintainer.comments(pull, "/morph approve")
    assert pull.merged


def test_a_title_or_label_that_says_not_yet_stops_every_merge_that_nobody_asked_for(github):
    github.trusts("maximum")
    pull = github.author.opens(files=CODE, title="WIP spike, DO NOT MERGE")
    assert not pull.merged
    github.author.labels(pull, "do-not-merge")
    github.author.describes(pull, title="Greet people")
    assert not pull.merged
    github.author.comments(pull, "/morph merge")
    assert pull.merged


@pytest.mark.parametrize(
    ("body", "merges"), [("**DO NOT MERGE** until Friday", False), ("Fixes the do not merge label.\n\nWIP: docs", True)]
)
def test_so_does_a_description_that_begins_that_way(github, body, merges):
    github.trusts("maximum")
    assert github.author.opens(files=CODE, body=body).merged == merges


@pytest.mark.parametrize(("who", "merges"), [("reviewer", False), ("outsider", True), ("author", True)])
def test_once_another_writer_has_commented_the_merge_needs_a_person_even_if_the_comment_is_deleted(github, who, merges):
    github.trusts("maximum")
    pull = github.author.opens(files=CODE, draft=True)
    github.author.deletes(getattr(github, who).comments(pull, "Let's not ship this"))
    github.author.readies(pull)
    assert pull.merged == merges
