"""Runs the project's test command on a commit."""

from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path

from bot.agents.process.processes import Finished
from bot.agents.workshop import Workshop, tail
from bot.check.reports import count_files
from bot.check.reports.local_files import stamped_reports
from bot.model.gates import GateResult, State
from bot.model.reports import CaseCounts
from bot.policy.gates.tests import pass_rate, tests_result
from bot.render.feedback import feedback

_SHOWN_CHARACTERS = 4_000


@dataclass(frozen=True, slots=True)
class Tested:
    gate: GateResult
    rate: Fraction = Fraction(1)
    feedback: str = ""


def run_tests(shop: Workshop, commit: str) -> Tested:
    settings = shop.rules.settings
    if not settings.tests.command:
        return Tested(GateResult(State.SKIPPED, "not run, as `tests.command` is not set"))
    with shop.watcher.working("tests"), shop.worktree(commit) as worktree:
        stale = stamped_reports(worktree.folder, settings.tests.reports)
        finished = shop.processes.run(settings.tests.command, worktree.folder, "", {}, shop.rules.seconds)
        fresh = stamped_reports(worktree.folder, settings.tests.reports) - stale
        counts = _counts(sorted(path for path, _ in fresh), finished) if settings.tests.reports else None
    log = shop.log("tests", finished)
    if counts:
        gate, rate = tests_result(counts, settings), (not counts.problems and pass_rate(counts, settings)) or Fraction()
    elif finished.problem:
        gate, rate = GateResult(State.FAILURE, f"The command {finished.problem}"), Fraction()
    else:
        gate, rate = GateResult(State.SUCCESS, "The command passed"), Fraction(1)
    if gate.passes:
        return Tested(gate, rate)
    output = "\n".join(tail(text, _SHOWN_CHARACTERS).strip() for text in (finished.output, finished.complaints))
    advice = f"The tests fail: {gate.reason}.\n\n{feedback((), counts)}\n\nTheir output ends:\n{output}"
    return Tested(replace(gate, reason=f"{gate.reason} [{log}]"), rate, tail(advice, 10 * _SHOWN_CHARACTERS))


def _counts(reports: list[Path], finished: Finished) -> CaseCounts:
    if not reports:
        return CaseCounts(problems=("The command wrote no report where `tests.reports` says",))
    counts = count_files(reports)
    # Failing tests explain a failing command. Otherwise it broke before all of them had reported.
    if finished.problem and (finished.status < 0 or not counts.failed):
        return replace(counts, problems=(*counts.problems, f"The command {finished.problem}"))
    return counts
