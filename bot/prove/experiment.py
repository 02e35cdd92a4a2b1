"""Breaks the code in one way at a time, and sees whether one test command notices.

A wrong answer is worse than none, so each answer has a control:

- A failure counts only if it repeats, and if the unbroken code passes both before and afterwards.
- A pass counts only if the tests do load the copy, and not the same code installed or built elsewhere.

`mutants.py` explains the guards by which a function is broken.
"""

import logging
from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from bot.check.functions import ChangedFunction
from bot.model.evidence.proof import ALREADY_FAILING, DOES_NOT_BUILD, FLAKY, NOT_LOADED, OUT_OF_TIME
from bot.prove.mutants import BodyEdit, edited, guard, trivial_bodies
from bot.prove.project_copy import Overrides, ProjectCopy
from bot.prove.reach import Area, SourceAreas
from bot.prove.runner import OutOfTime, SuiteRunner

log = logging.getLogger(__name__)


_SPARE_SECONDS = 1.5
_MOST_CLOSING_CONTROLS = 5
_UNPARSABLE = b")( morph checks that the tests load this file\n"


@dataclass(frozen=True)
class OldSource:
    """The files that turn the change's source back into the base's."""

    overrides: Overrides


Breakage = ChangedFunction | OldSource


@dataclass(frozen=True, slots=True)
class Observation:
    noticed: bool | None
    """Whether the tests failed. None means that morph cannot tell, for the `reason`."""
    reason: str = ""


class Experiment:
    def __init__(
        self, runner: SuiteRunner, breakages: Sequence[Breakage], areas: SourceAreas, advance: Callable[[], None]
    ) -> None:
        self._runner = runner
        self._breakages = breakages
        self._areas = areas
        self._advance = advance
        self._guarded = [breakage for breakage in breakages if isinstance(breakage, ChangedFunction)]
        """The functions whose guards, switched off, are known to be harmless together."""
        self._is_flaky = False
        self._is_loaded: dict[Area, bool] = {}
        """Whether the tests load an area from the copy, for the areas where that is known."""

    def run(self) -> list[Observation]:
        """Returns an observation for each breakage, in order."""
        try:
            if obstacle := self._opening_control():
                return self._all_undecided(obstacle)
            observations = self._runner.side_by_side(self._observe, self._breakages)
            if self._is_flaky or not self._closing_control(observations):
                return self._all_undecided(FLAKY)
        except OutOfTime:
            return self._all_undecided(OUT_OF_TIME)
        return self._with_passes_checked(observations)

    def _all_undecided(self, reason: str) -> list[Observation]:
        return [Observation(None, reason) for _ in self._breakages]

    def _opening_control(self) -> str | None:
        """Runs the tests with every guard switched off. Returns what stands in the way of any answer, or None."""
        runner = self._runner
        first = runner.copies[0]
        control = _with_guards(self._guarded)
        if all(runner.passes_everywhere(control)):
            return None
        if len(runner.copies) > 1 and runner.passes(first, control):
            log.debug("The tests fail side by side, perhaps over a port or a database, so they run one at a time.")
            runner.copies = [first]
            return None if runner.passes(first, control) else FLAKY
        if not control or not runner.passes(first, {}):
            return ALREADY_FAILING
        if runner.passes(first, control):
            return FLAKY
        log.debug("Some guard does not build, so each function gets a control of its own.")
        self._guarded = []
        if len(runner.copies) > 1 and not all(runner.passes_everywhere({})):
            runner.copies = [first]
        return None

    def _observe(self, copy: ProjectCopy, breakage: Breakage) -> Observation:
        try:
            if self._is_flaky:
                return Observation(None, FLAKY)
            if isinstance(breakage, OldSource):
                return Observation(self._fails(copy, breakage.overrides))
            return self._observe_function(copy, breakage)
        except OutOfTime:
            return Observation(None, OUT_OF_TIME)
        finally:
            self._advance()

    def _observe_function(self, copy: ProjectCopy, function: ChangedFunction) -> Observation:
        others = [other for other in self._guarded if other is not function]
        for attempt, body in enumerate(trivial_bodies(function)):
            mutant = _with_guards(others, (function, guard(function, body, is_on=True)))
            if not self._fails(copy, mutant):
                continue
            if self._guarded and attempt == 0:
                return Observation(True)
            # The opening control has not tried this very guard.
            control = _with_guards(others, (function, guard(function, body, is_on=False)))
            if not self._runner.passes(copy, control):
                return Observation(None, DOES_NOT_BUILD)
            return Observation(True)
        return Observation(False)

    def _fails(self, copy: ProjectCopy, overrides: Overrides) -> bool:
        """Returns whether the tests fail. A failure that does not repeat marks the whole experiment as flaky."""
        if self._runner.passes(copy, overrides, may_hang=True):
            return False
        if self._runner.passes(copy, overrides, may_hang=True):
            self._is_flaky = True
        return True

    def _closing_control(self, observations: Sequence[Observation]) -> bool:
        """Returns whether the unbroken code still passes. A quick suite is run several times, to find flaky tests."""
        if not any(observation.noticed for observation in observations):
            return True
        control = _with_guards(self._guarded)
        if not all(self._runner.passes_everywhere(control)):
            return False
        runs = min(_MOST_CLOSING_CONTROLS, int(_SPARE_SECONDS / self._runner.usual_seconds))
        with suppress(OutOfTime):
            for _ in range(runs - 1):
                if not self._runner.passes(self._runner.copies[0], control):
                    return False
        return True

    def _with_passes_checked(self, observations: Sequence[Observation]) -> list[Observation]:
        """Turns "not noticed" into "cannot tell" where the tests do not load the code that was broken."""
        pairs = list(zip(self._breakages, observations, strict=True))
        for breakage, observation in pairs:
            if observation.noticed and isinstance(breakage, ChangedFunction):
                self._is_loaded[self._areas.area_of(breakage.path)] = True
        checked = []
        for breakage, observation in pairs:
            try:
                if observation.noticed is False and self._is_loaded_from_elsewhere(breakage):
                    observation = Observation(None, NOT_LOADED)
            except OutOfTime:
                observation = Observation(None, OUT_OF_TIME)
            checked.append(observation)
        return checked

    def _is_loaded_from_elsewhere(self, breakage: Breakage) -> bool:
        """Returns whether the tests name the broken code, and yet pass when its whole area is garbage."""
        if isinstance(breakage, OldSource):
            paths = [path for path in breakage.overrides if self._areas.is_mentioned(path)]
        else:
            paths = [breakage.path] if self._areas.is_mentioned(breakage.path, breakage.name) else []
        return any(not self._tests_load(self._areas.area_of(path)) for path in paths)

    def _tests_load(self, area: Area) -> bool:
        if area not in self._is_loaded:
            garbage = dict.fromkeys(self._areas.files_in(area), _UNPARSABLE)
            self._is_loaded[area] = not garbage or not self._runner.passes(self._runner.copies[0], garbage)
        return self._is_loaded[area]


def _with_guards(switched_off: Sequence[ChangedFunction], *more: tuple[ChangedFunction, list[BodyEdit]]) -> Overrides:
    """Returns the files with an inactive guard in each of the first functions, and with the further edits."""
    guards = [(function, guard(function, trivial_bodies(function)[0], is_on=False)) for function in switched_off]
    sources = {}
    edits: dict[str, list[BodyEdit]] = defaultdict(list)
    for function, function_edits in (*guards, *more):
        sources[function.path] = function.source
        edits[function.path] += function_edits
    return {path: edited(source, edits[path]) for path, source in sources.items()}
