"""Runs the project's test command on a commit, in a tree that holds nothing but that commit."""

import re
from dataclasses import dataclass, replace
from fractions import Fraction
from pathlib import Path

from bot.agents.evidence.proof import is_set_up
from bot.agents.process.processes import Finished
from bot.agents.workshop import Workshop, tail
from bot.check.reports import count_files
from bot.check.reports.local_files import stamped_reports
from bot.config.settings import Settings
from bot.git.repo import Repo
from bot.model.evidence.proof import Proof
from bot.model.evidence.reports import CaseCounts
from bot.model.gates import GateResult, State
from bot.model.regex import regex
from bot.policy.gates.tests import pass_rate, tests_result
from bot.prove.plan import prove
from bot.render.feedback import feedback

_SHOWN_CHARACTERS = 4_000
_UNITTEST_COUNT = regex(r"^Ran (\d+) tests? in ", re.MULTILINE)
"""Before Python 3.12, unittest exits with 0 when it finds no test."""


@dataclass(frozen=True, slots=True)
class SuiteResult:
    gate: GateResult
    rate: Fraction = Fraction(1)
    feedback: str = ""
    proof: Proof | None = None


def run_tests(shop: Workshop, commit: str, with_proof: bool = False) -> SuiteResult:
    """With `with_proof`, passing tests are followed by `morph prove` if the team has set it up."""
    settings = shop.rules.settings
    if not settings.tests.command:
        return SuiteResult(GateResult(State.SKIPPED, "not run, as `tests.command` is not set"))
    with shop.watcher.working("tests"), shop.clean_worktree(commit) as worktree:
        stale = stamped_reports(worktree.folder, settings.tests.reports)
        finished = shop.processes.run(settings.tests.command, worktree.folder, "", {}, shop.rules.seconds)
        fresh = stamped_reports(worktree.folder, settings.tests.reports) - stale
        counts = _counts(sorted(path for path, _ in fresh), finished) if settings.tests.reports else None
        result = _result(finished, counts, settings, shop.log("tests", finished))
        if with_proof and result.gate.passes and is_set_up(settings, shop.rules.tree):
            worktree.check_out(commit)  # What the tests wrote is no part of the change. What they installed stays.
            return replace(result, proof=prove(Repo.open(worktree.folder), shop.since, settings, shop.processes))
    return result


def _result(finished: Finished, counts: CaseCounts | None, settings: Settings, log: str) -> SuiteResult:
    rate = Fraction(0)
    if counts:
        gate = tests_result(counts, settings)
        if not counts.problems:
            rate = pass_rate(counts, settings) or rate
    elif finished.problem:
        gate = GateResult(State.FAILURE, f"The command {finished.problem}")
    elif set(_UNITTEST_COUNT.findall(finished.complaints)) == {"0"}:
        gate = GateResult(State.FAILURE, "No test ran")
    else:
        gate, rate = GateResult(State.SUCCESS, "The command passed"), Fraction(1)
    if gate.passes:
        return SuiteResult(gate, rate)
    output = "\n".join(tail(text, _SHOWN_CHARACTERS).strip() for text in (finished.output, finished.complaints))
    advice = (
        f"The tests fail in a clean checkout of your work: {gate.reason}.\n\n{feedback((), counts)}\n\n"
        f"Their output ends:\n{output}"
    )
    return SuiteResult(replace(gate, reason=f"{gate.reason} [{log}]"), rate, tail(advice, 10 * _SHOWN_CHARACTERS))


def _counts(reports: list[Path], finished: Finished) -> CaseCounts:
    if not reports:
        return CaseCounts(problems=("The command wrote no report where `tests.reports` says",))
    counts = count_files(reports)
    # Failing tests explain a failing command. Otherwise it broke before all of them had reported.
    if finished.problem and (finished.status < 0 or not counts.failed):
        return replace(counts, problems=(*counts.problems, f"The command {finished.problem}"))
    return counts
