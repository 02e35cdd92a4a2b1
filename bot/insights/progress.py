"""How far each feature is: those in the working tree, and those that only an open pull request has."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from enum import StrEnum

from bot.insights.history import FeatureHistory, by_feature
from bot.insights.pulls import PullRecord
from bot.model.specs.features import Feature
from bot.specs.graph import open_work


class FeatureState(StrEnum):
    """In the order in which features are listed."""

    UNREADABLE = "unreadable"
    IN_PROGRESS = "in progress"
    PROPOSED = "proposed"
    """Only an open pull request has it."""
    NOT_STARTED = "not started"
    SPEC_ONLY = "spec only"
    FINISHED = "finished"
    ARCHIVED = "archived"


@dataclass(frozen=True, slots=True)
class FeatureProgress:
    feature: str
    state: FeatureState
    done: int
    total: int
    next_task: str = ""
    problem: str = ""
    """The file and line that cannot be read, and why."""
    open_pulls: tuple[int, ...] = ()
    done_in_open_pulls: int = 0
    """The further tasks that open pull requests tick."""

    @property
    def is_over(self) -> bool:
        return self.state in (FeatureState.FINISHED, FeatureState.ARCHIVED) and not self.open_pulls


def progress_of(features: Iterable[Feature], pulls: Iterable[PullRecord]) -> tuple[FeatureProgress, ...]:
    in_open_pulls = by_feature((pull for pull in pulls if not pull.closed), ())
    rows = []
    # An archived feature may have an active namesake, and it is the active one that pull requests are about.
    for feature in sorted(features, key=lambda feature: feature.archived):
        row = _in_working_tree(feature)
        if history := in_open_pulls.pop(feature.name, None):
            row = _with_open_pulls(row, history)
        rows.append(row)
    for name, history in in_open_pulls.items():
        rows.append(_with_open_pulls(FeatureProgress(name, FeatureState.PROPOSED, 0, 0), history))
    order = list(FeatureState)
    return tuple(sorted(rows, key=lambda row: (order.index(row.state), row.feature)))


def _in_working_tree(feature: Feature) -> FeatureProgress:
    done = sum(task.done for task in feature.tasks)
    row = FeatureProgress(feature.name, FeatureState.FINISHED, done, len(feature.tasks))
    if feature.archived:
        return replace(row, state=FeatureState.ARCHIVED)
    if feature.unreadable:
        return replace(row, state=FeatureState.UNREADABLE, problem=str(feature.unreadable[0]))
    if not feature.tasks:
        return replace(row, state=FeatureState.SPEC_ONLY)
    if remaining := open_work(feature.tasks):
        state = FeatureState.IN_PROGRESS if done else FeatureState.NOT_STARTED
        return replace(row, state=state, next_task=remaining[0].description)
    return row


def _with_open_pulls(row: FeatureProgress, history: FeatureHistory) -> FeatureProgress:
    notes = [history.note_in(pull) for pull in history.pulls]
    total = row.total or max(note.total for note in notes)
    ticked = {task for pull in history.pulls for task in pull.ticks_in(row.feature)}
    further = max(len(ticked), max(note.done for note in notes) - row.done)
    has_started = row.state in (FeatureState.NOT_STARTED, FeatureState.SPEC_ONLY) and further > 0
    return replace(
        row,
        state=FeatureState.IN_PROGRESS if has_started else row.state,
        total=total,
        open_pulls=tuple(sorted(pull.number for pull in history.pulls)),
        done_in_open_pulls=min(further, total - row.done),
    )
