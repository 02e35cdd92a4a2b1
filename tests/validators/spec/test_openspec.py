import pytest

from tests.features import DELTA, compare, files_of, findings_in, summary

PATH = "specs/lists/spec.md"
MODIFIED = DELTA.replace("ADDED", "MODIFIED")
RENAMED = "## RENAMED Requirements\n- FROM: `### Requirement: {}`\n- TO: `### Requirement: {}`\n\n"
REMOVED = "## Removed requirements\n- `### Requirement: Paging`\n\n"


@pytest.mark.parametrize(
    ("files", "problem"),
    [
        ({}, None),
        ({PATH: REMOVED}, None),
        ({PATH: RENAMED.format("A", "B")}, None),
        ({PATH: None, "specs/ui/lists/spec.md": DELTA}, None),
        ({PATH: None, ".openspec.yaml": "skip_specs: true"}, None),
        ({PATH: None}, "no delta spec"),
        ({".openspec.yaml": "skip_specs: true"}, "yet `specs/` has files"),
        ({".openspec.yaml": "skip_specs: maybe"}, "must be `true` or `false`"),
        ({PATH: None, "specs/spec.md": DELTA}, "directly in"),
        ({PATH: f"```\n{DELTA}```"}, "no delta section"),
        ({PATH: "## ADDED Requirements\nSoon."}, "holds a requirement"),
        ({PATH: DELTA.replace("Lists SHALL be paged.", "")}, "has no text"),
        ({PATH: DELTA.replace("#### ", "")}, "has no scenario"),
        ({PATH: DELTA.partition("- **WHEN")[0]}, "only an empty scenario"),
        ({PATH: "## RENAMED Requirements\n- FROM: `### Requirement: A`\n"}, "is incomplete"),
        ({PATH: DELTA + DELTA.partition("\n")[2]}, "ADDED twice"),
        ({PATH: REMOVED + MODIFIED}, "both REMOVED and MODIFIED"),
        ({PATH: RENAMED.format("Paging", "B") + MODIFIED}, "under its old name"),
        ({PATH: RENAMED.format("A", "Paging") + DELTA}, "also ADDED"),
        ({PATH: RENAMED.format("paging", "B") + REMOVED}, "both RENAMED and REMOVED"),
    ],
)
def test_what_openspec_rejects_is_an_error(files, problem):
    findings = findings_in({"tasks.md": "- [ ] 1.1 a"} | files, "openspec")
    errors = [finding.message for finding in findings if finding.is_error]
    assert len(errors) == (1 if problem else 0)
    assert all(problem in message for message in errors)


def test_a_proposal_alone_and_soft_wording_only_warn():
    assert summary(findings_in({PATH: None}, "openspec")) == [("invalid-delta", "warning", 1)]
    assert summary(findings_in({PATH: DELTA.replace("SHALL", "can")}, "openspec")) == [
        ("weak-requirement", "warning", 3)
    ]


@pytest.mark.parametrize(("name", "rename"), [("Paging", ""), ("Old", RENAMED.format("Old", "Paging"))])
def test_a_modified_requirement_keeps_the_main_specs_scenarios(name, rename):
    spec = DELTA.replace("ADDED ", "").replace("Paging", name) + "\n#### Scenario: An empty list\n"
    main = {f"openspec/{PATH}": spec}
    (finding,) = compare(main, main | files_of("openspec", {PATH: rename + MODIFIED}))[1]
    assert "drops `An empty list`" in finding.message
    assert (finding.rule, finding.is_error) == ("spec/unapplied-delta", False)


def test_a_change_may_be_archived_without_deltas():
    archived = "openspec/changes/archive/2026-01-30-tidy"
    assert not compare({}, {f"{archived}/proposal.md": "## Why\nOrder.\n", f"{archived}/tasks.md": "- [x] 1.1 a"})[1]


def test_a_delta_that_would_not_be_applied_warns():
    living = {f"openspec/{PATH}": DELTA.replace("ADDED ", "")}
    (finding,) = compare(living, living | files_of("openspec", {PATH: MODIFIED.replace("Paging", "Pageing")}))[1]
    assert (finding.rule, finding.is_error, finding.fix) == ("spec/unapplied-delta", False, "Did you mean `Paging`?")
    stray = findings_in({PATH: f"{DELTA}\n## Notes\n\n### Requirement: Sorting\nIt SHALL sort.\n"}, "openspec")
    assert summary(stray) == [("unapplied-delta", "warning", 12)]


def test_a_faulty_delta_that_is_archived_already_only_warns():
    archived = "openspec/changes/archive/2026-01-30-tidy"
    files = {f"{archived}/tasks.md": "- [x] 1.1 a", f"{archived}/{PATH}": DELTA.replace("ADDED ", "")}
    _, findings = compare({}, files)
    assert any("no delta section" in finding.message for finding in findings)
    assert not any(finding.is_error for finding in findings)
