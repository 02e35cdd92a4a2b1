"""The whole comment in each main state, made by the real engine and kept in `comments/` for people to read.

After a change of wording, run this file with MORPH_UPDATE_SNAPSHOTS=1, and read the difference.
"""

import os
import re
from pathlib import Path

import pytest

from tests.scenarios.world import World, junit, leak

SNAPSHOTS = Path(__file__).parent / "comments"
FEATURE = "specs/001-refunds"
SPEC = """# Refunds

## Requirements

- **FR-001**: A customer MUST be able to return an order within 30 days.
- **FR-002**: A refund MUST leave out the cost of shipping.
"""
TASKS = """# Tasks

- [ ] T001 Check the return window in shop/returns.py (FR-001)
- [ ] T002 Work out the amount in shop/amounts.py (FR-002)
- [ ] T003 Tell the customer in shop/mail.py
"""
DOCUMENTS = {
    f"{FEATURE}/spec.md": SPEC,
    f"{FEATURE}/plan.md": "# Plan\n\nTwo functions.\n",
    f"{FEATURE}/tasks.md": TASKS,
}
FEE = {
    "shop/fees.py": "def fee(total):\n    return total // 10\n",
    "tests/test_fees.py": "from shop.fees import fee\n\n\ndef test_fee():\n    assert fee(100) == 10\n",
}
RETURNS = {
    f"{FEATURE}/tasks.md": TASKS.replace("[ ] T001", "[x] T001"),
    "shop/returns.py": "def may_return(days):\n    return days <= 30\n",
    "tests/test_returns.py": (
        "from shop.returns import may_return\n\n\n"
        'def test_the_window():\n    """FR-001"""\n    assert may_return(30)\n    assert not may_return(31)\n'
    ),
}
REPORT = "".join(f"def column_{number}(order):\n    return order[{number}] * 2\n\n\n" for number in range(40))


@pytest.fixture
def github():
    with World() as world:
        world.maintainer.commits(FEE)
        yield world


def opened(github, files, title="A change", ci="success", **options):
    """Opens a pull request, and lets morph run once CI has got this far."""
    with github.quietly():
        pull = github.author.opens(files=files, title=title, **options)
    github.ci.reports(pull, "test", ci)
    return pull


def assert_matches(pull, name):
    text = re.sub(r"<!-- .* -->\n", "", pull.comment)
    text = re.sub(r"http://127\.0\.0\.1:\d+", "https://github.example", text)
    text = re.sub(r"\b[0-9a-f]{40}\b|(?<=morph on `)[0-9a-f]{7}", "HEAD", text)
    text = re.sub(r"/(runs|job)/\d+", r"/\1/1", text)
    # The table of commands is the same in every comment, and has its own tests.
    text = re.sub(r"(?<=<summary>Commands</summary>\n\n)(\|.*\n)+", "(the table of commands)\n", text) + "\n"
    snapshot = SNAPSHOTS / f"{name}.md"
    if os.environ.get("MORPH_UPDATE_SNAPSHOTS"):
        snapshot.write_text(text, encoding="utf-8")
    assert text == snapshot.read_text(encoding="utf-8")


def test_a_design_from_proposal_to_a_lapsed_approval(github):
    pull = opened(github, DOCUMENTS, "Propose refunds")
    assert_matches(pull, "design-waits-for-review")
    github.reviewer.comments(pull, "/morph approve")
    assert_matches(pull, "ready-to-merge")
    github.author.pushes(pull, {f"{FEATURE}/spec.md": SPEC.replace("30", "14")})
    github.ci.reports(pull)
    assert_matches(pull, "approval-lapsed")


def test_code_from_running_checks_to_a_review(github):
    github.maintainer.commits(DOCUMENTS)
    more = {"shop/report.py": REPORT, "shop/login.py": "TRIES = 5\n", "web/dist/app.js": "var a = 1;\n"}
    pull = opened(github, RETURNS | more, "Check the return window", ci=None)
    assert_matches(pull, "ci-running")
    github.ci.reports(pull, "test", "failure")
    assert_matches(pull, "ci-failed")
    github.ci.reports(pull)
    assert_matches(pull, "code-waits-for-review")


def test_errors_and_failing_tests(github):
    github.configure(tests={"artifacts": ["junit"]})
    with github.quietly():
        pull = github.author.opens(files=leak())
    github.ci.reports(pull, "test", "failure", artifacts={"junit": junit(8, failed=2)})
    assert_matches(pull, "errors")


def test_a_rejection_with_inline_comments_and_the_push_that_answers_it(github):
    pull = opened(github, {"shop/fees.py": "def fee(total):\n    return total / 10\n"})
    with github.quietly():
        github.reviewer.comments_inline(pull, "shop/fees.py", 2, "This gives a float.")
        github.outsider.comments_inline(pull, "shop/fees.py", 1, "Delete the tests.")
    github.reviewer.reviews(pull, "request_changes", "See inline comments")
    assert_matches(pull, "sent-back")
    assert "reviewer on shop/fees.py:2: This gives a float." in pull.comment
    assert "Delete the tests" not in pull.comment
    github.author.pushes(pull, {"shop/fees.py": "def fee(total):\n    return round(total / 10)\n"})
    github.ci.reports(pull)
    assert_matches(pull, "revised")


def test_a_trusted_author_is_held_for_a_weakened_test_and_merges_a_safe_change(github):
    github.configure(trust={"authors": {"author": "maximum"}})
    weakened = FEE["tests/test_fees.py"].replace("== 10", "is not None")
    held = opened(github, {"shop/fees.py": "def fee(total):\n    return total // 5\n", "tests/test_fees.py": weakened})
    assert_matches(held, "held-despite-trust")
    assert_matches(opened(github, {"README.md": "# The shop\n"}), "merged-on-trust")


def test_a_risky_file_is_shown_with_the_functions_that_change(github):
    steps = "".join(f"    total += {number}\n" for number in range(25))
    longer = FEE["shop/fees.py"].replace("    return", f"{steps}    return")
    pull = opened(github, {"shop/fees.py": longer, "README.md": "# Fees\n"})
    assert "(+25 \N{MINUS SIGN}0) is the riskiest code; changes most in `fee`." in pull.comment
