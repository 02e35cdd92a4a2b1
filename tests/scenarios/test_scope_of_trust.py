"""Trust is spent only where it was earned, and only on changes whose evidence allows it."""

import pytest

from tests.scenarios.world import CODE, gate

RULE = "# Refunds\n\n## Requirements\n\n- **FR-001**: A refund MUST NOT exceed the price.\n"
SPEC = "specs/001-refunds/spec.md"


def lines(count, name="x"):
    return "".join(f"{name}{number} = compute({number})\n" for number in range(count))


def test_trust_never_approves_changing_a_requirement(github):
    github.maintainer.commits({SPEC: RULE})
    github.trusts("maximum")
    pull = github.author.opens(files={SPEC: RULE.replace("MUST NOT", "MAY")})
    assert (pull.status("morph/design"), pull.merged) == ("pending", False)


@pytest.mark.parametrize(("approvers", "merges"), [(["reviewer"], False), (["reviewer", "author"], True)])
def test_trust_stands_in_for_named_approvers_only_if_the_author_is_one(github, approvers, merges):
    github.trusts_author(approvals={"approvers": {"design": approvers}})
    assert github.opens_green({SPEC: RULE}).merged == merges


def test_a_file_that_codeowners_gives_to_someone_else_needs_a_person(github):
    github.maintainer.commits({"CODEOWNERS": "/prices/ @reviewer\n/mail/ @reviewer @author\n"})
    github.trusts("maximum")
    assert "belongs to `reviewer`" in github.author.opens(files={"prices/tax.py": "x = 1\n"}).comment
    assert github.author.opens(files={"mail/send.py": "y = 1\n"}).merged


@pytest.mark.parametrize("files", [{}, {"CODEOWNERS": "* @reviewer\n".encode("utf-16")}, {"CODEOWNERS": "* @a, @b\n"}])
def test_where_codeowners_names_the_approvers_a_bad_one_fails_until_it_is_repaired(github, files):
    github.maintainer.commits({"README.md": "Shop\n"} | files)
    github.configure(approvals={"approvers": ["CODEOWNERS"]})
    pull = github.author.opens(files=CODE)
    github.reviewer.comments(pull, "/morph approve")
    assert gate(pull) == "failure"
    assert "CODEOWNERS" in pull.description("morph/gate")
    repair = github.author.opens(files={"CODEOWNERS": "* @reviewer\n"})
    github.maintainer.comments(repair, "/morph approve")
    assert gate(repair) == "success"


def test_what_steers_the_build_needs_a_person(github):
    github.trusts("maximum")
    assert gate(github.author.opens(files={"Makefile": "test:\n\ttrue\n"})) == "pending"


def test_a_change_to_the_licence_needs_a_person(github):
    github.trusts("maximum")
    pull = github.author.opens(files={"LICENSE": "All rights reserved.\n"})
    assert not pull.merged
    assert "is the project's licence" in pull.comment


def test_a_cluster_manifest_needs_a_person_whatever_its_name(github):
    manifest = "apiVersion: apps/v1\nkind: Deployment\nspec:\n  replicas: 3\n"
    github.maintainer.commits({"shop/web.yml": manifest, "tests/web.yml": manifest})
    github.trusts("maximum")
    scaled_down = manifest.replace("3", "0")
    pull = github.author.opens(files={"shop/web.yml": scaled_down})
    assert not pull.merged
    assert "is a cluster manifest" in pull.comment
    assert github.author.opens(files={"tests/web.yml": scaled_down, "shop/pet.yml": "kind: dog\n"}).merged


def test_a_dependency_update_obeys_the_limit_on_files(github):
    names = ["requirements.txt", "requirements-dev.txt"]
    github.maintainer.commits(dict.fromkeys(names, "left==1.2.3\n"))
    github.configure(merge={"checks": [], "dependency_updates": "patch", "max_files": 1})
    assert not github.dependabot.opens(files=dict.fromkeys(names, "left==1.2.4\n")).merged


def test_only_low_risk_merges_unattended_unless_the_team_allows_more(github):
    github.trusts("maximum")
    pull = github.author.opens(files={"app.py": lines(300)})
    assert "its risk is" in pull.description("morph/gate")
    github.trusts("maximum", risk="high")
    assert github.author.opens(files={"more.py": lines(300, "y")}).merged


def test_unattended_merges_add_up_over_a_day(github):
    github.trusts("maximum")
    pulls = [github.author.opens(files={f"docs/{name}.md": lines(390, name)}) for name in "abc"]
    assert [pull.merged for pull in pulls] == [True, True, False]
    assert "the daily limit of 800" in pulls[2].comment


@pytest.mark.parametrize(
    "settings",
    [
        {"trust": {"authors": {"author": "maximum"}, "ceiling": "high"}},
        {"trust": {"authors": {"author": "maximum"}}, "approvals": {"always": ["merge"]}},
        {"merge": {"when_approved": True}},
    ],
)
def test_a_team_can_have_every_merge_follow_a_persons_approval(github, settings):
    github.configure(**settings)
    pull = github.opens_green()
    assert gate(pull) == "pending"
    github.reviewer.comments(pull, "/morph approve")
    assert pull.merged


def test_a_gate_can_need_two_approvals(github):
    github.trusts_author(approvals={"required": {"merge": 2}})
    pull = github.opens_green()
    github.reviewer.comments(pull, "/morph approve")
    github.reviewer.reviews(pull, "approve")
    assert "1 of the 2 approvals" in pull.description("morph/gate")
    github.maintainer.comments(pull, "/morph approve")
    assert pull.merged
