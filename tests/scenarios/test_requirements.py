"""A requirement cannot change unseen: not after an approval, not on the base branch, not in another pull request."""

import pytest

from tests.scenarios.world import gate

SPEC, TASKS = "specs/001-refunds/spec.md", "specs/001-refunds/tasks.md"


def spec(days=30, currency="euros"):
    requirements = (
        f"- **FR-001**: Refunds MUST be in {currency}.\n- **FR-002**: A refund MUST take at most {days} days.\n"
    )
    return {SPEC: f"# Refunds\n\n## Requirements\n\n{requirements}"}


def tasks(box=" "):
    return {TASKS: f"# Tasks\n\n- [{box}] T001 Limit the days (FR-002) in refunds.py\n- [ ] T002 Use euros (FR-001)\n"}


def test_a_lapsed_design_approval_shows_the_words_that_changed(github):
    pull = github.author.opens(files=spec(30))
    github.reviewer.comments(pull, "/morph approve")
    github.author.pushes(pull, spec(14))
    assert gate(pull) == "pending"
    assert "~~30~~" in pull.comment


def test_an_approval_lapses_only_when_a_requirement_that_it_implements_changes_on_the_base(github):
    github.maintainer.commits(spec() | tasks())
    pull = github.author.opens(files=tasks("x") | {"refunds.py": "MOST_DAYS = 30\n"})
    github.reviewer.comments(pull, "/morph approve")
    github.maintainer.merges(github.reviewer.opens(files=spec(currency="pounds")))
    github.morph(pull)
    assert gate(pull) == "success"
    github.maintainer.merges(github.reviewer.opens(files=spec(14, "pounds")))
    assert gate(pull) == "pending"
    assert "~~30~~" in pull.comment
    github.author.rebases(pull)
    assert gate(pull) == "pending"
    github.reviewer.comments(pull, "/morph approve")
    assert gate(pull) == "success"


def test_two_pull_requests_that_change_one_requirement_are_both_told_until_one_closes(github):
    github.maintainer.commits(spec())
    first = github.author.opens(files=spec(14))
    second = github.reviewer.opens(files=spec(7))
    assert "/pull/2" in first.comment
    assert "/pull/1" in second.comment
    github.reviewer.closes(second)
    assert "/pull/2" not in first.comment


def test_a_living_spec_is_under_the_design_gate(github):
    path = "openspec/specs/refunds/spec.md"
    text = "# Refunds\n\n## Purpose\nRefunds.\n\n## Requirements\n\n### Requirement: Limit\nThe shop SHALL refund.\n"
    github.maintainer.commits({path: text})
    github.trusts("maximum")
    pull = github.author.opens(files={path: text.replace("SHALL", "SHALL NOT")})
    assert (pull.status("morph/design"), pull.merged) == ("pending", False)
    github.reviewer.comments(pull, "/morph approve")
    assert pull.merged


LIMIT = "- **FR-002**: A refund MUST take at most 30 days.\n"


def with_limit(replacement):
    return {SPEC: spec()[SPEC].replace(LIMIT, replacement)}


def has_had_a_design_approved(github):
    github.trusts("maximum")
    first = github.author.opens(files=spec())
    github.reviewer.comments(first, "/morph approve")
    assert first.merged


@pytest.mark.parametrize(
    ("replacement", "shown"),
    [
        (f"\n## Out of Scope\n\n{LIMIT}", "FR-002: moved from ~~Requirements~~ to **Out of Scope**"),
        (f"\n<!--\n{LIMIT}-->\n", "FR-002 (removed)"),
        (f"\n```\n{LIMIT}```\n", "FR-002 (removed)"),
        (f"- ~~{LIMIT[2:-1]}~~\n", "FR-002 (removed)"),
    ],
)
def test_trust_does_not_approve_setting_a_requirement_aside(github, replacement, shown):
    has_had_a_design_approved(github)
    pull = github.author.opens(files=with_limit(replacement))
    assert (pull.status("morph/design"), pull.merged) == ("pending", False)
    assert shown in pull.comment


def test_trust_approves_requirements_in_a_new_order(github):
    has_had_a_design_approved(github)
    pull = github.author.opens(files={SPEC: with_limit("")[SPEC].replace("- **FR-001", f"{LIMIT}- **FR-001")})
    assert pull.merged
    assert "FR-002" not in pull.comment


def test_trust_approves_japanese_that_is_only_wrapped_anew(github):
    has_had_a_design_approved(github)
    github.maintainer.commits(with_limit("- **FR-002**: 返金は必ず30日以内に行う。\n"))
    pull = github.author.opens(files=with_limit("- **FR-002**: 返金は必\n  ず30\n  日以内に行う。\n"))
    assert pull.merged
    assert "FR-002" not in pull.comment


def test_a_lapsed_design_approval_shows_a_move(github):
    pull = github.author.opens(files=spec())
    github.reviewer.comments(pull, "/morph approve")
    github.author.pushes(pull, with_limit(f"\n## Later\n\n{LIMIT}"))
    assert "FR-002: moved from ~~Requirements~~ to **Later**" in pull.comment


def test_an_approval_lapses_when_the_base_sets_aside_a_requirement_that_it_implements(github):
    github.maintainer.commits(spec() | tasks())
    pull = github.author.opens(files=tasks("x") | {"refunds.py": "MOST_DAYS = 30\n"})
    github.reviewer.comments(pull, "/morph approve")
    github.maintainer.merges(github.reviewer.opens(files=with_limit(f"\n## Later\n\n{LIMIT}")))
    assert gate(pull) == "pending"
    assert "FR-002: moved from ~~Requirements~~ to **Later**" in pull.comment
