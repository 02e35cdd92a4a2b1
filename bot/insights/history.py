"""Everything on record, and each feature's part of it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime

from bot.insights.audit import AuditEntry
from bot.insights.pulls import PullRecord
from bot.model.events import FeatureNote, Reverted, Scored
from bot.model.runs import Run
from bot.model.specs.features import Phase


@dataclass(frozen=True, slots=True)
class History:
    pulls: Sequence[PullRecord] = ()
    scores: Sequence[Scored | Reverted] = ()
    runs: Sequence[Run] = ()
    ledger_updated: datetime | None = None
    """The time of the ledger's latest event, even where `pulls` stop at an earlier time."""
    fixed_later: Mapping[int, bool] = field(default_factory=dict)
    """Whether a later fix rewrote a merged pull request's lines, by its number, where git could tell."""

    @property
    def times(self) -> list[datetime]:
        times = [pull.at for pull in self.pulls]
        times += [event.at for event in self.scores]
        times += [run.updated for run in self.runs]
        if self.ledger_updated:
            times.append(self.ledger_updated)
        return times


@dataclass(slots=True)
class FeatureHistory:
    name: str
    pulls: list[PullRecord] = field(default_factory=list)
    """Oldest first."""
    runs: list[Run] = field(default_factory=list)

    @property
    def trail(self) -> list[AuditEntry]:
        return sorted((entry for pull in self.pulls for entry in pull.trail), key=lambda entry: entry.at)

    @property
    def completed(self) -> datetime | None:
        """The time of the merge that ticked its last task, or else of the one that archived it."""
        done = 0
        ticked: set[str] = set()
        for pull in self.pulls:
            if not pull.merged:
                continue
            note = self.note_in(pull)
            newly_ticked = pull.ticks_in(self.name) - ticked
            ticked |= newly_ticked
            # Two pull requests side by side each see only their own ticks.
            done = max(note.done, done + len(newly_ticked))
            is_finished = done >= note.total or note.phase is Phase.SYNC
            if (newly_ticked and is_finished) or note.phase is Phase.ARCHIVED:
                return pull.at
        return None

    def note_in(self, pull: PullRecord) -> FeatureNote:
        """Returns the feature as one of its pull requests has it."""
        return next(note for note in pull.features if note.name == self.name)


def by_feature(pulls: Iterable[PullRecord], runs: Iterable[Run]) -> dict[str, FeatureHistory]:
    features: dict[str, FeatureHistory] = {}
    for pull in sorted(pulls, key=lambda pull: (pull.at, pull.number)):
        for name in dict.fromkeys(note.name for note in pull.features):
            features.setdefault(name, FeatureHistory(name)).pulls.append(pull)
    for run in sorted(runs, key=lambda run: run.started):
        features.setdefault(run.feature, FeatureHistory(run.feature)).runs.append(run)
    return features
