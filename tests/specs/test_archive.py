"""Archiving an OpenSpec change."""

import pytest

from bot.model.specs.requirements import clashes
from bot.render.requirements import change_line
from tests.features import read, within


def requirement(name, text="It SHALL work."):
    return f"### Requirement: {name}\n{text}\n\n#### Scenario: Usual\n- **WHEN** asked\n- **THEN** done\n"


def living(*requirements):
    return "# Lists\n\n## Purpose\nHow lists are shown.\n\n## Requirements\n\n" + "\n".join(requirements)


LIVING = "openspec/specs/lists/spec.md"
ACTIVE, ARCHIVED = "openspec/changes/paging", "openspec/changes/archive/2026-01-02-paging"
BEFORE = living(requirement("Paging"), requirement("Order"), requirement("Export"))
AFTER = living(requirement("Paging", "It SHALL page."), requirement("Sorting"), requirement("Search"))
DELTA = f"""\
## ADDED Requirements
{requirement("Search")}
## MODIFIED Requirements
{requirement("Paging", "It SHALL page.")}
## REMOVED Requirements
### Requirement: Export
## RENAMED Requirements
- FROM: `### Requirement: Order`
- TO: `### Requirement: Sorting`
"""
CHANGE = {"proposal.md": "## Why\nSpeed.\n", "tasks.md": "- [x] 1.1 Page\n", "specs/lists/spec.md": DELTA}
BASE = {LIVING: BEFORE} | within(ACTIVE, CHANGE)


def archive(project, *options):
    return project.morph("feature", "archive", "paging", *options)


def test_a_delta_is_shown_against_the_living_spec():
    changes = read({LIVING: BEFORE}, BASE).changes
    shown = sorted(change_line(change).partition(" Scenario")[0] for change in changes.requirements)
    assert shown == [
        "Export (removed): [-It SHALL work.",
        "Paging: It SHALL [-work.-] {+page.+}",
        "Search (added): It SHALL work.",
        "Sorting (was Order)",
    ]
    assert len(changes.altered) == 3
    direct = read({LIVING: BEFORE}, {LIVING: BEFORE.replace("SHALL", "SHALL NOT", 1)}).changes
    assert [claim.key for claim in clashes(changes.claims, direct.claims)] == [f"{LIVING}#Paging"]


@pytest.mark.parametrize(
    ("text", "is_gated", "problem"),
    [
        (AFTER, False, None),
        (AFTER.replace("\n\n", "\n"), False, None),
        (AFTER.replace("are shown", "SHALL NOT be shown"), True, None),
        (AFTER.replace("SHALL page", "SHALL NOT page"), True, "says about `Paging`"),
        (AFTER + requirement("Tracking"), True, "says about `Tracking`"),
        (BEFORE, False, "was not applied"),
    ],
)
def test_only_an_exact_archive_needs_no_new_approval(text, is_gated, problem):
    reading = read(BASE, {LIVING: text} | within(ARCHIVED, CHANGE))
    assert not reading.features[0].design_differs
    assert bool(reading.changes.gated) is bool(reading.changes.altered) is is_gated
    assert reading.changes.archives == {"paging": problem is None}
    assert [problem in finding.message for finding in reading.findings] == ([True] if problem else [])


def test_an_old_change_cannot_be_brought_back_on_trust():
    assert read(within(ARCHIVED, CHANGE), within(ACTIVE, CHANGE)).changes.altered


def test_a_delta_heading_in_a_living_spec_is_reported():
    (finding,) = read({LIVING: BEFORE}, {LIVING: f"{BEFORE}\n## ADDED Requirements\n{requirement('A')}"}).findings
    assert finding.rule == "spec/invalid-living-spec"


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_the_command_applies_the_deltas(project, ending):
    new = {f"{ACTIVE}/specs/ui/tables/spec.md": f"## ADDED Requirements\n{requirement('Rows')}"}
    project.write(BASE | new | {LIVING: BEFORE.replace("\n", ending).encode()})
    assert archive(project).exit_code == 0
    assert (project.path / LIVING).read_bytes() == AFTER.replace("\n", ending).encode()
    assert (project.path / "openspec/specs/ui/tables/spec.md").read_text() == (
        "# ui/tables Specification\n\n## Purpose\nTBD - created by archiving change paging. "
        f"Update Purpose after archive.\n\n## Requirements\n\n{requirement('Rows')}"
    )


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (BEFORE.replace("Paging", "Pages").encode(), "has none of that name"),
        (BEFORE.replace("shown", "montrées").encode("latin-1"), "not UTF-8"),
        (f"{BEFORE}\n### Requirement: Bare\nIt SHALL.\n".encode(), "has no scenario"),
    ],
)
def test_a_refusal_changes_nothing_and_has_a_way_out(project, text, problem):
    project.write(BASE | {LIVING: text})
    assert problem in archive(project).stderr
    assert (project.path / ACTIVE).is_dir()
    assert archive(project, "--skip-specs").exit_code == 0
    assert (project.path / LIVING).read_bytes() == text


def test_a_living_spec_is_deleted_only_when_the_change_retires_it(project):
    delta = {f"{ACTIVE}/specs/lists/spec.md": "## REMOVED Requirements\n### Requirement: Paging\n"}
    project.write(BASE | delta | {LIVING: living(requirement("Paging"))})
    assert "retire_capabilities" in archive(project).stderr
    project.write({f"{ACTIVE}/.openspec.yaml": "schema: spec-driven\nretire_capabilities: true\n"})
    assert archive(project).exit_code == 0
    assert not (project.path / LIVING).exists()


def test_a_delta_past_the_limit_is_refused():
    huge = "## ADDED Requirements\n" + "".join(map(requirement, range(1_001)))
    (finding,) = read({}, within(ACTIVE, CHANGE | {"specs/lists/spec.md": huge})).findings
    assert (finding.rule, "more than 1,000" in finding.message) == ("spec/unreadable", True)
