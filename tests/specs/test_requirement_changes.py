"""Requirements cannot change unseen."""

import pytest

from bot.check.specs.changes import notes_at
from bot.config.settings import Settings
from bot.model.specs.requirements import changes_between, clashes
from bot.render.requirements import change_line, changes_markdown
from tests.features import MemoryTree, read

PATH = "specs/001-paging/spec.md"
SPEC = """\
# Paging

## Background
Lists are long. Exports must stay whole.

## Requirements
- **FR-001**: Lists MUST be paged.
- **FR-002**: Cursors MUST last 30 days,
  - unless revoked.
"""
KIRO = "### 要件 1: Paging\n\n1. It SHALL page\n2. It SHALL sort\n"


def changes(old, new, path=PATH):
    return read({path: old}, {path: new}).changes


def lines(old, new, path=PATH):
    return [change_line(change) for change in changes(old, new, path).requirements]


def test_changed_words_are_marked():
    reworded = changes(SPEC, SPEC.replace("30", "14"))
    assert changes_markdown(reworded.requirements).endswith(
        "FR-002: Cursors MUST last ~~30~~ **14** days, unless revoked."
    )
    assert reworded.altered == ("`FR-002` of `specs/001-paging`",)


@pytest.mark.parametrize(
    ("old", "new", "shown", "alters"),
    [
        ("revoked.\n", "revoked.\n- **FR-003**: It MUST sort.\n", ["FR-003 (added): It MUST sort."], False),
        ("**FR-001**: Lists MUST be paged.", "~~FR-001~~", ["FR-001 (removed): [-Lists MUST be paged.-]"], True),
        ("revoked", "used", ["FR-002: Cursors MUST last 30 days, unless [-revoked.-] {+used.+}"], True),
        ("long", "slow", ["§ Background: Lists are [-long.-] {+slow.+} Exports must stay whole."], False),
        ("whole", "small", ["§ Background: Lists are long. Exports must stay [-whole.-] {+small.+}"], True),
        ("MUST be paged", "**MUST**\n  be paged", [], False),
        ("\n", "\r\n", [], False),
    ],
)
def test_what_is_shown_and_what_alters_the_agreement(old, new, shown, alters):
    assert [line for line in lines(SPEC, SPEC.replace(old, new)) if not line.startswith("§ Requirements")] == shown
    assert bool(changes(SPEC, SPEC.replace(old, new)).altered) is alters


def test_an_inserted_criterion_rewords_none_of_those_below_it():
    new = KIRO.replace("2. It", "2. It SHALL count\n3. It")
    assert lines(KIRO, new, ".kiro/specs/paging/requirements.md") == ["1.2 (added): It SHALL count", "1.3 (was 1.2)"]


@pytest.mark.parametrize(
    "path", [".specify/memory/constitution.md", "apps/web/.kiro/steering/tech.md", "openspec/specs/lists/spec.md"]
)
@pytest.mark.parametrize("new", ["## Tests\nWe SHALL NOT test.\n", "## Tests\nWe SHALL test.\n<!-- or not -->\n", None])
def test_a_standing_document_is_guarded(path, new):
    changed = changes("## Tests\nWe SHALL test.\n", new, path)
    assert [document.path for document in changed.gated] == [path]
    assert changed.altered


def test_a_standing_document_that_cannot_be_read_has_its_line_and_fix():
    (finding,) = read({}, {".kiro/steering/tech.md": "# Tech\n\n<<<<<<< HEAD\na\n"}).findings
    assert (finding.rule, finding.line, "Keep one side" in finding.message) == ("spec/unreadable", 3, True)


def test_a_lapsed_approval_shows_only_what_changed_since():
    approved = changes(SPEC, SPEC.replace("30", "20").replace("paged", "cut"))
    later = changes(SPEC, SPEC.replace("30", "14"))
    assert [change_line(change) for change in later.changes_since(approved.notes)] == [
        "FR-002: Cursors MUST last [-20-] {+14+} days, unless revoked.",
        "FR-001: no longer changed by this pull request",
    ]


def test_only_a_change_to_an_implemented_requirement_is_noticed_even_in_the_archive():
    base = {PATH: SPEC, "specs/001-paging/tasks.md": "- [ ] T001 Expire (FR-002)"}
    implemented = read(base, base | {"specs/001-paging/tasks.md": "- [x] T001 Expire (FR-002)"}).changes.implemented

    def noticed(files):
        then, now = (notes_at(MemoryTree(tree), implemented, Settings()) for tree in (base, files))
        return [(change.id, change.edit) for change in changes_between(then, now)]

    assert noticed({PATH: SPEC.replace("paged", "cut")}) == noticed({"specs/done/001-paging/spec.md": SPEC}) == []
    assert noticed({PATH: SPEC.replace("30", "14")}) == [("FR-002", "reworded")]
    assert noticed({}) == [("FR-002", "removed")]


def test_two_pull_requests_clash_over_one_requirement_or_number():
    def clashing(ours, theirs):
        base = {PATH: SPEC}
        return [
            claim.label for claim in clashes(*(read(base, base | files).changes.claims for files in (ours, theirs)))
        ]

    shorter = {PATH: SPEC.replace("30", "14")}
    assert clashing(shorter, {PATH: SPEC.replace("30", "7")}) == ["requirement `FR-002` of `specs/001-paging`"]
    assert clashing(shorter, shorter) == clashing(shorter, {PATH: SPEC.replace("paged", "cut")}) == []
    assert clashing({"specs/002-a/spec.md": SPEC}, {"specs/002-b/spec.md": SPEC}) == ["feature number `002` in `specs`"]
    assert clashing({"specs/002-a/spec.md": SPEC}, {"web/specs/002-b/spec.md": SPEC}) == []


def test_a_requirements_words_stay_text():
    shown = changes_markdown(changes(SPEC, SPEC.replace("30", "@reviewer <img> [a](b)")).requirements)
    assert "@reviewer" not in shown
    assert "<img>" not in shown
