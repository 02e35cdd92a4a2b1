"""The list of analyses. Each takes the edits of a whole change, and yields findings."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from bot.model.findings import Finding
from bot.validators.honesty import runners
from bot.validators.honesty.code import broken_syntax, guards, handlers, leftovers, switches
from bot.validators.honesty.edits import ComparedFile

EditAnalysis = Callable[[Sequence[ComparedFile]], Iterable[Finding]]


def _skipped_and_focused_tests(edits: Sequence[ComparedFile]) -> Iterator[Finding]:
    if any(edit.is_test and edit.language for edit in edits):
        from bot.validators.honesty.suites import skips  # A change without tests does not wait for this to load.

        yield from skips.skipped_and_focused(edits)


def _compared_tests(edits: Sequence[ComparedFile]) -> Iterator[Finding]:
    if any(edit.held_tests or edit.holds_tests for edit in edits):
        from bot.validators.honesty.suites import comparison  # A change without tests does not wait for this to load.

        yield from comparison.compare_tests(edits)


OF_ANY_FILE: tuple[EditAnalysis, ...] = (leftovers.conflict_markers, _skipped_and_focused_tests)
"""These also make sense for a whole tree, where there is no earlier side."""

OF_CHANGES: tuple[EditAnalysis, ...] = (
    *OF_ANY_FILE,
    leftovers.elided_code,
    _compared_tests,
    runners.uncollected_tests,
    runners.deleted_files,
    runners.changed_snapshots,
    switches.silenced_checkers,
    switches.verification_off,
    switches.test_detection,
    guards.removed_guards,
    handlers.swallowed_exceptions,
    broken_syntax.syntax_errors,
)
