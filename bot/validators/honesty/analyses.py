"""The list of analyses. Each takes the edits of a whole change, and yields findings."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from bot.model.features import FeatureChange
from bot.model.findings import Finding
from bot.validators.honesty.code import leftovers
from bot.validators.honesty.edits import FileEdit

EditAnalysis = Callable[[Sequence[FileEdit]], Iterable[Finding]]

OF_ANY_FILE: tuple[EditAnalysis, ...] = (leftovers.conflict_markers,)
"""These also make sense for a whole tree, where there is no earlier side."""

OF_CHANGES: tuple[EditAnalysis, ...] = (*OF_ANY_FILE, leftovers.elided_code)


def of_ticks(edits: Sequence[FileEdit], features: Sequence[FeatureChange], has_unread_work: bool) -> Iterator[Finding]:
    yield from ()
