from dataclasses import replace

import pytest

from bot.config.modes import Mode
from bot.config.settings import Settings
from bot.model.change import Change
from bot.model.files import FileChange, Version
from bot.model.specs.workflows import Workflow
from bot.policy.gates.required_documents import document_findings, lacks_spec, needs_person_for_spec
from tests.features import SPEC, compare, files_of, summary

ENTERPRISE = Settings(mode=Mode.ENTERPRISE)
QUESTION = {"spec.md": f"{SPEC}\n[NEEDS CLARIFICATION: how many rows?]\n", "plan.md": "a", "tasks.md": "- [ ] T1 a"}


def code(files, lines_each, features=(), has_features=True):
    added = tuple(FileChange(None, Version(f"src/{number}.py", ""), added=lines_each) for number in range(files))
    return Change(files=added, features=features, repository_has_features=has_features)


def named(files):
    return compare(files, files, body="Feature: paging")[0]


@pytest.mark.parametrize(
    ("change", "setting", "chosen", "lacks"),
    [
        (code(10, 50), None, None, True),
        (code(10, 49), None, None, False),
        (code(9, 500), None, None, False),
        (code(10, 50, has_features=False), None, None, False),
        (code(10, 50), "never", None, False),
        (code(5, 40, has_features=False), "standard", None, True),
        (code(1, 1), "fast-track", None, True),
        (code(0, 0), "fast-track", None, False),
        (code(1, 1), "fast-track", Workflow.FAST_TRACK, False),
        (code(10, 50), None, Workflow.STANDARD, False),
        (code(10, 50), None, Workflow.ZERO_TOUCH, True),
        (code(1, 1), None, Workflow.FULL_MORPH, True),
        (replace(code(10, 50), is_exact_revert=True), None, None, False),
        (code(10, 50, named(files_of("speckit"))), None, None, False),
        (code(10, 50, compare({}, {".morph/features/a/x.md": ""})[0]), None, None, True),
        (code(10, 50, compare(files_of("speckit"), {})[0]), None, None, True),
        (code(10, 50, compare(*({"specs/done/a/spec.md": text} for text in "ab"))[0]), None, None, True),
    ],
)
def test_when_code_needs_a_spec(change, setting, chosen, lacks):
    settings = Settings(require_spec_from=setting)
    assert lacks_spec(change, settings, chosen) is (lacks and setting is not None)
    assert needs_person_for_spec(change, settings, chosen) is (lacks and setting is None)


@pytest.mark.parametrize(("layout", "name"), [("morph", "proposal.md"), ("speckit", "plan.md"), ("kiro", "design.md")])
def test_full_morph_asks_for_the_layouts_proposal_or_plan(layout, name):
    change = code(5, 40, named(files_of(layout, {"tasks.md": "- [ ] a"})))
    assert document_findings(change, Workflow.STANDARD, ENTERPRISE) == ()
    (warning,), (error,) = (document_findings(change, Workflow.FUSION, each) for each in (Settings(), ENTERPRISE))
    assert (name in warning.message, warning.is_error, error.is_error) == (True, False, True)


def test_code_of_no_feature_warns_only_where_specs_are_written():
    assert summary(document_findings(code(5, 40), Workflow.STANDARD, Settings())) == [
        ("missing-document", "warning", 0)
    ]
    assert document_findings(code(5, 40, has_features=False), Workflow.STANDARD, Settings()) == ()
    assert document_findings(code(1, 5, has_features=False), Workflow.FULL_MORPH, ENTERPRISE) == ()
    assert document_findings(code(5, 40, has_features=False), Workflow.STANDARD, ENTERPRISE)[0].is_error


def test_an_open_question_fails_only_work_under_full_morph():
    def found(change, workflow):
        return summary(document_findings(change, workflow, Settings()))

    files = files_of("speckit", QUESTION)
    added, ticked = compare({}, files)[0], compare(files, files_of("speckit", QUESTION | {"tasks.md": "- [x] T1 a"}))[0]
    assert found(code(0, 0, added), Workflow.FULL_MORPH) == [("open-question", "error", 5)]
    assert found(code(0, 0, added), Workflow.STANDARD) == [("open-question", "warning", 5)]
    assert found(code(1, 1, ticked), Workflow.FULL_MORPH) == [("open-question", "error", 5)]
    assert found(code(1, 1, ticked), Workflow.STANDARD) == []
    assert found(code(0, 0, ticked), Workflow.FULL_MORPH) == []
