"""The list of analyses. Each takes the edits of a whole change, and yields findings."""

from collections.abc import Callable, Iterable, Sequence

from bot.model.findings import Finding
from bot.validators.honesty.code import broken_syntax, guards, handlers, leftovers, switches
from bot.validators.honesty.edits import ComparedFile
from bot.validators.honesty.suites import collection, comparison, mocks, skips

EditAnalysis = Callable[[Sequence[ComparedFile]], Iterable[Finding]]

OF_ANY_FILE: tuple[EditAnalysis, ...] = (leftovers.conflict_markers, skips.skipped_and_focused)
"""These also make sense for a whole tree, where there is no earlier side."""

OF_CHANGES: tuple[EditAnalysis, ...] = (
    *OF_ANY_FILE,
    leftovers.elided_code,
    comparison.compare_tests,
    mocks.mocked_modules,
    collection.uncollected_tests,
    collection.deleted_files,
    collection.changed_snapshots,
    switches.silenced_checkers,
    switches.verification_off,
    switches.test_detection,
    guards.removed_guards,
    handlers.swallowed_exceptions,
    broken_syntax.syntax_errors,
)
