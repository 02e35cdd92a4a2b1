"""What the history has in common: mistakes to avoid, habits that worked, and time that could be saved."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from bot.config.settings import Settings
from bot.insights import lessons
from bot.insights.audit import AuditAction
from bot.insights.history import FeatureHistory, History, by_feature
from bot.insights.lessons import CASES_FOR_A_STANDARD, Lesson, LessonKind
from bot.insights.pulls import PullRecord
from bot.insights.threads import LOW_EFFICIENCY, efficiency_of
from bot.model.events import Reverted
from bot.model.gates import Gate
from bot.model.runs import Role, Run, RunStatus, TurnOutcome
from bot.model.specs.features import Feature
from bot.policy.loop import TASKS_PER_CHECKPOINT
from bot.specs.graph import is_finished

NO_FEATURE = ""
_HIGH_EFFICIENCY = 0.75


@dataclass(frozen=True, slots=True)
class Occurrence:
    feature: str
    """It is `NO_FEATURE` for the pull requests that belong to none."""
    places: tuple[str, ...]
    """Pull requests, as `#12`, and runs, as `run ID`."""


@dataclass(frozen=True, slots=True)
class LearnedPattern:
    lesson: Lesson
    evidence: tuple[Occurrence, ...]

    @property
    def features(self) -> list[str]:
        return [occurrence.feature for occurrence in self.evidence if occurrence.feature != NO_FEATURE]

    @property
    def places(self) -> list[str]:
        return [place for occurrence in self.evidence for place in occurrence.places]

    @property
    def is_established(self) -> bool:
        """A habit has to show in three features. For a mistake, three pull requests are enough too."""
        pulls = sum(place.startswith("#") for place in self.places)
        if self.lesson.kind is LessonKind.AVOID and pulls >= CASES_FOR_A_STANDARD:
            return True
        return len(self.evidence) >= CASES_FOR_A_STANDARD


def patterns_of(history: History, features: Iterable[Feature], settings: Settings) -> list[LearnedPattern]:
    """Mistakes are learned from all work. Only a finished feature can be a success."""
    seen: dict[Lesson, dict[str, dict[str, None]]] = {}

    def note(lesson: Lesson, feature: str, place: str) -> None:
        seen.setdefault(lesson, {}).setdefault(feature, {})[place] = None

    for pull in sorted(history.pulls, key=lambda pull: pull.number):
        for lesson in _mistakes_in_pull(pull, settings):
            note(lesson, _main_feature(pull), f"#{pull.number}")
    for run in sorted(history.runs, key=lambda run: run.started):
        for lesson in _lessons_in_run(run, settings):
            note(lesson, run.feature, f"run {run.id}")

    finished = {feature.name for feature in features if feature.archived or is_finished(feature.tasks)}
    reverted = {event.pull for event in history.scores if isinstance(event, Reverted)}
    for name, feature in by_feature(history.pulls, history.runs).items():
        if (name in finished or _was_finished(feature)) and _went_smoothly(feature, reverted):
            for lesson in _successes(feature):
                for place in _places_of_success(feature):
                    note(lesson, name, place)

    patterns = []
    for lesson, places_by_feature in seen.items():
        evidence = [Occurrence(name, tuple(places)) for name, places in sorted(places_by_feature.items())]
        patterns.append(LearnedPattern(lesson, tuple(evidence)))
    return sorted(patterns, key=lambda pattern: (pattern.lesson.kind, pattern.lesson.name))


def _main_feature(pull: PullRecord) -> str:
    """A pull request that spans three features is still one case. It counts for one whose tasks it ticks."""
    names = sorted(note.name for note in pull.features)
    worked_on = [name for name in names if pull.ticks_in(name)]
    return (worked_on or names or [NO_FEATURE])[0]


def _mistakes_in_pull(pull: PullRecord, settings: Settings) -> Iterator[Lesson]:
    for rule in pull.unwaived_rules:
        yield lessons.about_rule(rule, settings)
    if pull.failed_tests:
        yield lessons.FAILING_TESTS
    for entry in pull.trail:
        if entry.gate not in (Gate.DESIGN, Gate.TASKS):
            continue
        if entry.action is AuditAction.REJECTED:
            yield lessons.SENT_BACK
        elif entry.action is AuditAction.LAPSED and not entry.automatic:
            yield lessons.MOVING_SPEC


def _lessons_in_run(run: Run, settings: Settings) -> Iterator[Lesson]:
    for checkpoint in run.checkpoints:
        for rule in checkpoint.rules:
            yield lessons.about_rule(rule, settings)
    for turn in run.turns:
        if turn.role is Role.IMPLEMENTER and turn.outcome in lessons.FROM_OUTCOMES:
            yield lessons.FROM_OUTCOMES[turn.outcome]
    if run.status is RunStatus.FAILED:
        yield lessons.FAILED_RUNS
    efficiency = efficiency_of([run])
    if efficiency is None:
        return
    if efficiency < LOW_EFFICIENCY:
        yield lessons.IDLE_WORKERS
    elif efficiency >= _HIGH_EFFICIENCY and run.status is RunStatus.COMPLETED:
        yield lessons.BUSY_WORKERS


def _was_finished(feature: FeatureHistory) -> bool:
    ran_to_the_end = any(run.status is RunStatus.COMPLETED and run.done >= run.total > 0 for run in feature.runs)
    return ran_to_the_end or feature.completed is not None


def _went_smoothly(feature: FeatureHistory, reverted: set[int]) -> bool:
    """Whether there were checkpoints, all passed at once, and nothing failed, was sent back or was reverted."""
    if any(pull.iterations > 1 or pull.number in reverted for pull in feature.pulls):
        return False
    if any(map(_had_a_failure, feature.runs)):
        return False
    results = [passed for pull in feature.pulls for passed in pull.first_tries]
    results += [checkpoint.passed for run in feature.runs for checkpoint in run.checkpoints]
    return bool(results) and all(results)


def _had_a_failure(run: Run) -> bool:
    """A turn that fails never reaches a checkpoint, so the checkpoints alone would hide it."""
    turns = [turn for turn in run.turns if turn.role is Role.IMPLEMENTER]
    return (
        run.status is RunStatus.FAILED
        or run.iterations > 1
        or any(turn.outcome is not TurnOutcome.DONE for turn in turns)
    )


def _successes(feature: FeatureHistory) -> list[Lesson]:
    merged = [pull for pull in feature.pulls if pull.merged]
    ticks = [len(pull.ticks_in(feature.name)) for pull in merged]
    steps = [count for count in ticks if count]
    successes = []
    if len(steps) > 1 and max(steps) <= TASKS_PER_CHECKPOINT:
        successes.append(lessons.SMALL_STEPS)
    if steps and not ticks[0] and Gate.DESIGN in merged[0].approvals:
        successes.append(lessons.SPEC_FIRST)
    return successes or [lessons.FIRST_TRY]


def _places_of_success(feature: FeatureHistory) -> list[str]:
    places = [f"#{pull.number}" for pull in feature.pulls if pull.merged]
    return places + [f"run {run.id}" for run in feature.runs if run.checkpoints]
