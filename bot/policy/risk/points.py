"""The score that a change's risk is read from. docs/risk.md explains it, and says how it was fitted."""

from dataclasses import dataclass
from typing import assert_never

from bot.model.evidence.coverage import STORED_FILES, ChangeCoverage
from bot.model.evidence.proof import Proof
from bot.model.evidence.risk import EditKind, FileEdit, Footprint, RiskLevel

MOST_FOR_LOW = 6
MOST_FOR_MEDIUM = 100

_DELETED_LINE = 0.25
_DELETED_TEST_LINE = 0.1
_MOVED_FILE = 2
_MOST_FIXES = 4
_WITH_TESTS = 0.6
_WITH_PROOF = 0.5
_COVERED_LINE = 0.05
_LINES_PER_STATEMENT = 4
"""A covered statement vouches for at most this many lines, so code that is left out of a report earns nothing."""


@dataclass(frozen=True, slots=True)
class Assurance:
    """What a change's tests show about it."""

    has_tests: bool = False
    covered_share: float = 0
    """The share of the added lines that the tests ran."""
    unmeasured: tuple[str, ...] = ()
    """The files that the coverage reports say nothing about."""
    is_proved: bool = False
    is_disproved: bool = False
    """`morph prove` found that the tests pass without the change."""


def assurance_of(footprint: Footprint, coverage: ChangeCoverage | None, proof: Proof | None) -> Assurance:
    code = [edit for edit in footprint.edits if edit.kind is EditKind.CODE]
    test_lines = sum(edit.added for edit in footprint.edits if edit.kind is EditKind.TEST)
    has_tests = test_lines > 0 and 2 * test_lines >= sum(edit.added for edit in code)
    is_proved = is_disproved = False
    if proof and not proof.problems:
        is_disproved = proof.fails_without_change is False
        has_tests = has_tests and not is_disproved
        is_proved = bool(proof.fails_without_change) and not proof.untested and not proof.left_out

    if not coverage or not coverage.share or len(coverage.unmeasured) >= STORED_FILES:
        return Assurance(has_tests, is_proved=is_proved, is_disproved=is_disproved)
    measured_lines = sum(edit.added for edit in code if edit.path not in coverage.unmeasured)
    share = min(float(coverage.share), _LINES_PER_STATEMENT * coverage.covered / max(1, measured_lines))
    return Assurance(has_tests, share, coverage.unmeasured, is_proved, is_disproved)


def points_of(edit: FileEdit, assurance: Assurance) -> float:
    points = _size(edit, assurance)
    if edit.is_source:
        points *= 1 + min(edit.recent_fixes, _MOST_FIXES)
    if edit.disguise or (edit.is_unread and edit.is_source):
        points += MOST_FOR_LOW + 1
    return points


def total_points(footprint: Footprint, assurance: Assurance) -> float:
    return round(sum(points_of(edit, assurance) for edit in footprint.edits), 2)


def level_of(points: float) -> RiskLevel:
    if points <= MOST_FOR_LOW:
        return RiskLevel.LOW
    return RiskLevel.MEDIUM if points <= MOST_FOR_MEDIUM else RiskLevel.HIGH


def _size(edit: FileEdit, assurance: Assurance) -> float:
    match edit.kind:
        case EditKind.DOCUMENT | EditKind.FORMATTING:
            return 0
        case EditKind.TEST:
            return edit.deleted * _DELETED_TEST_LINE
        case EditKind.MOVED:
            return _MOVED_FILE
        case EditKind.UNANALYSED | EditKind.GENERATED:
            return max(edit.added, edit.deleted) + edit.places
        case EditKind.CODE:
            return _size_of_code(edit, assurance)
        case _:
            assert_never(edit.kind)


def _size_of_code(edit: FileEdit, assurance: Assurance) -> float:
    """Returns the points for a file of code.

    Tests speak only for the code that is there, so nothing lowers the points for code that is just removed.
    """
    if not edit.added:
        return edit.deleted * _DELETED_LINE + edit.places
    replaced = min(edit.added, edit.deleted)
    written = edit.added + replaced * _DELETED_LINE + edit.places
    if assurance.has_tests:
        written *= _WITH_TESTS
    if edit.path not in assurance.unmeasured:
        written *= 1 - assurance.covered_share * (1 - _COVERED_LINE)
    if assurance.is_proved:
        written *= _WITH_PROOF
    return written + (edit.deleted - replaced) * _DELETED_LINE
