"""A requirement can be set aside without a change to its words. A new order or new wrapping sets nothing aside."""

import pytest

from bot.render.requirements import changes_markdown
from tests.features import read

SPECKIT = "specs/001-paging/spec.md"
KIRO = ".kiro/specs/paging/requirements.md"
LIVING = "openspec/specs/lists/spec.md"
STEERING = ".kiro/steering/tech.md"

TITLE = "# Paging\n\n"
PAGED, SORTED = "- **FR-001**: Lists MUST be paged.\n", "- **FR-002**: Lists MUST be sorted.\n"
SPEC = f"{TITLE}## Requirements\n\n{PAGED}{SORTED}"
CRITERIA = "### Requirement 1\n\n#### Acceptance Criteria\n\n1. It SHALL page\n"
PAGING, SORTING = "### Requirement: Paging\nIt SHALL page.\n\n", "### Requirement: Sorting\nIt SHALL sort.\n\n"
LISTS = "# Lists\n\n## Requirements\n\n"


def changes(path, old, new):
    return read({path: old}, {path: new}).changes


@pytest.mark.parametrize(
    ("old", "new", "shown"),
    [
        ("## Requirements", "## Ideas", "FR-001 and FR-002: moved from ~~Requirements~~ to **Ideas**"),
        ("# Paging", "# Withdrawn", "FR-001 and FR-002: moved from ~~Paging~~ to **Withdrawn**"),
        ("## Requirements", "## Dropped\n\n### Requirements", "to **Paging / Dropped / Requirements**"),
        (SORTED, f"\n**Dropped**\n\n{SORTED}", "/ Dropped**"),
        (SORTED, f"\nDropped\n-------\n\n{SORTED}", "/ Dropped**"),
        (SORTED, f"\n<!-- -->Dropped\n\n{SORTED}", "/ Dropped**"),
        (SORTED, f"\nWe dropped these.\n\n{SORTED}", "/ We dropped these.**"),
        (SORTED, f"- Dropped\n  {SORTED}", "/ Dropped**"),
        (SORTED, f"\n<del>\n\n{SORTED}\n</del>\n", "FR-002: moved"),
        (SORTED, f"\n## Later\n\n{SORTED.replace('sorted', 'cut')}", "**cut.** (moved from ~~Requirements~~"),
        ("Lists MUST be sorted.", "~~Lists MUST be sorted.~~", "struck out"),
        ("be sorted", "~be sorted~", "struck out"),
        (SORTED, f"{SORTED}\n## Notes\n\nFR-002 is dropped.\n", "FR-002 is dropped."),
        (TITLE, f"{TITLE}<details>\n\n", "details"),
    ],
)
def test_a_requirement_that_is_set_aside_is_shown_and_altered(old, new, shown):
    changed = changes(SPECKIT, SPEC, SPEC.replace(old, new))
    assert shown in changes_markdown(changed.requirements)
    assert changed.altered


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        (SPECKIT, f"**Now**\n\n{PAGED}\n**Later**\n", f"**Now**\n\n**Later**\n\n{PAGED}"),
        (SPECKIT, f"{SPEC}## Limits\nIt must be quick.\n", f"{SPEC}## Ideas\nIt must be quick.\n"),
        (KIRO, f"{CRITERIA}2. It SHALL sort\n\n#### Later\n", f"{CRITERIA}\n#### Later\n\n2. It SHALL sort\n"),
        (LIVING, LISTS + PAGING, f"{LISTS}{SORTING}## Later\n\n{PAGING}"),
        (LIVING, LISTS + PAGING, LISTS + SORTING + PAGING.replace("It SHALL page.", "```\nIt SHALL page.\n```")),
        (STEERING, "## Rules\n### Tests\nTest it.\n", "## Rules\n### Style\nLint it.\n## Old\n### Tests\nTest it.\n"),
        (".planning/REQUIREMENTS.md", f"## v1\n{PAGED}{SORTED}## v2\n", f"## v1\n{PAGED}## v2\n{SORTED}"),
    ],
)
def test_no_layout_lets_one_be_set_aside(path, old, new):
    assert changes(path, old, new).altered


@pytest.mark.parametrize(
    ("path", "old", "new"),
    [
        (SPECKIT, SPEC, SPEC.replace(PAGED + SORTED, SORTED + PAGED)),
        (SPECKIT, f"## 1. A\n{PAGED}## 2. B\nSo.\n\n{SORTED}", f"## 1. B\nSo.\n\n{SORTED}## 2. A\n{PAGED}"),
        (SPECKIT, f"**A**\n\n{PAGED}\n**B**\n\n{SORTED}", f"**A**\n\n{PAGED}\n<!-- Why? -->\n**B**\n\n{SORTED}"),
        (SPECKIT, SPEC, SPEC.replace("## Requirements", "### **REQUIREMENTS**")),
        (LIVING, LISTS + PAGING + SORTING, LISTS + SORTING + PAGING),
        (STEERING, "## 1. A\nTest it.\n## 2. B\nLint it.\n", "## 1. B\nLint it.\n## 2. A\nTest it.\n"),
        (STEERING, "## 规则\n必须使用 API 分页。\n", "## 规则\n必须使\n用\nAPI 分页。\n"),
        (KIRO, f"{CRITERIA}2. 一覧は必ず並べる\n", f"{CRITERIA}2. 一覧は必\n   ず並べる\n"),
    ],
)
def test_a_new_order_or_wrapping_is_no_change(path, old, new):
    changed = changes(path, old, new)
    assert (changed.requirements, changed.altered) == ((), ())


def test_a_new_group_of_requirements_moves_none():
    assert not changes(SPECKIT, SPEC, f"{SPEC}\n**Export**\n\n- **FR-003**: Lists MUST be exported.\n").altered


def test_only_the_changed_characters_of_wrapped_text_are_marked():
    changed = changes(SPECKIT, "- **FR-001**: 一覧は三十日残す\n", "- **FR-001**: 一覧\n  は二十日残す\n")
    assert changes_markdown(changed.requirements).endswith("一覧 は ~~三~~ **二** 十日残す")
