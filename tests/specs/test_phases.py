import pytest

from bot.model.specs.features import Phase
from bot.specs.phases import can_move, phase_of
from tests.features import feature_with


@pytest.mark.parametrize(
    ("files", "approved", "phase"),
    [
        ({"spec.md": None, "proposal.md": "Why"}, "design", "proposal"),
        ({"spec.md": None, "context.md": "Where"}, "design", "setup"),
        ({"spec.md": None, "context.md": "Where", "uiux.md": "How"}, "", "uiux"),
        ({}, "", "design"),
        ({"tasks.md": "- [ ] a"}, "tasks", "design"),
        ({"tasks.md": "- [x] a"}, "", "design"),
        ({"tasks.md": "- [x] a"}, "tasks", "sync"),
        ({}, "design", "clarify"),
        ({"tasks.md": "- [ ] a"}, "design", "tasks"),
        ({"tasks.md": "No boxes."}, "design tasks", "tasks"),
        ({"tasks.md": "- [ ] a"}, "design tasks", "implement"),
        ({"tasks.md": "- [ ] 1. a\n- [x] 1.1 b\n- [ ]* 1.2 c"}, "design tasks", "sync"),
    ],
)
def test_the_phase_follows_from_documents_and_approvals(files, approved, phase):
    assert phase_of(feature_with(files, "morph"), "design" in approved, "tasks" in approved) == phase


def test_only_optional_phases_can_be_skipped_and_gates_hold():
    def moves(*approved):
        return {(start, end) for start in Phase for end in Phase if can_move(start, end, *approved)}

    steps = set(zip(Phase, list(Phase)[1:], strict=False))
    assert moves(True, True) == steps | {("setup", "design"), ("implement", "archived")}
    assert moves(True, True) - moves(False, False) == {("design", "clarify"), ("tasks", "implement")}
