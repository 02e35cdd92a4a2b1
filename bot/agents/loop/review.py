"""The quality loop over finished tasks: validators, tests, the proof, the reviewers and the owner."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import assert_never

from bot.agents.commits.marks import CommitMark, marked_tasks
from bot.agents.commits.withdrawal import withdraw_ticks
from bot.agents.evidence.objections import ABOUT_TICKS, as_objection, is_left_on_purpose
from bot.agents.evidence.proof import checks_nothing, proof_feedback, proof_result
from bot.agents.evidence.undoing import refuse_undoing
from bot.agents.loop.checkpoints import Checkpoints, fired
from bot.agents.loop.retry import last_words, with_retries
from bot.agents.loop.reviewers import ask_owner, ask_reviewers, diff_of
from bot.agents.loop.run_tests import SuiteResult, run_tests
from bot.agents.records import now
from bot.agents.turns import Assignment, implementing
from bot.agents.workshop import Ending, Workshop
from bot.check.change import read_change
from bot.config.rules import SAFEGUARDS
from bot.model.findings import Finding
from bot.model.rules.honesty import STUB
from bot.model.runs import Checkpoint, RunStatus, TurnOutcome
from bot.model.specs.features import Task
from bot.model.wording import counted, decimal, listed
from bot.policy.gates.checkpoint import checkpoint_result
from bot.policy.gates.consensus import consensus_result
from bot.policy.loop import RETRIES, Attempted, Loop, LoopEvent, Reviewed, Stop, Validated, step
from bot.render.feedback import feedback


@dataclass
class _Iteration:
    events: list[LoopEvent] = field(default_factory=list)
    results: list[str] = field(default_factory=list)
    """What each step found, in words."""
    feedback: str = ""
    """What the implementer is told if the work goes back."""
    tests: SuiteResult | None = None


def judge(shop: Workshop, checkpoints: Checkpoints, tasks: Sequence[Task], for_tests: Sequence[Task]) -> Ending:
    """Judges the work on `tasks`. Those in `for_tests` ask only that the tests pass, and are ticked if they all do."""
    loop = Loop(shop.rules.settings.iteration_cap)
    proof_was_told = False
    while True:
        loop = step(loop, Attempted())
        shop.journal.record(iterations=loop.iteration)
        iteration = _Iteration()
        is_last_chance = loop.iteration >= loop.cap or (loop.failed_retries or 0) >= RETRIES - 1
        if _passes_checks(shop, iteration, tasks, loop, lenient=proof_was_told or is_last_chance):
            _review(shop, iteration, tasks)
        if iteration.tests and iteration.tests.proof and iteration.tests.proof.untested:
            proof_was_told = True
        for event in iteration.events:
            loop = step(loop, event)
        if loop.stop:
            return _not_accepted(shop, [f"{_why_stopped(loop.stop, loop)}.", *iteration.results])
        if not loop.sent_back:
            _settle_by_tests(shop, checkpoints, for_tests, iteration.tests)
            return Ending(RunStatus.COMPLETED, "\n".join([*iteration.results, f"The work is on {shop.branch.name}."]))
        if problem := _rework(shop, checkpoints, tasks, iteration.feedback):
            return _not_accepted(shop, [f"The feedback is not answered, and no retry is left. {problem}"])


def _passes_checks(shop: Workshop, iteration: _Iteration, tasks: Sequence[Task], loop: Loop, lenient: bool) -> bool:
    """Runs the validators, the tests and the proof. If `lenient`, it is enough that the tests check some function."""
    findings = _findings_of_branch(shop)
    validators = checkpoint_result(findings)
    iteration.results.append(f"Validators: {validators.reason}")
    passed, iteration.feedback = validators.passes, feedback(findings)
    if passed:
        iteration.results += _for_a_person(findings) + _ticks_without_own_work(shop)
        tests = iteration.tests = run_tests(shop, shop.branch.tip, with_proof=True)
        iteration.results.append(f"Tests: {tests.gate.reason}")
        passed, iteration.feedback = tests.gate.passes, tests.feedback
        if tests.proof:
            iteration.results.append(f"Proof: {proof_result(tests.proof)}")
            passed = not checks_nothing(tests.proof) if lenient else not tests.proof.untested
            iteration.feedback = proof_feedback(tests.proof)
    iteration.events.append(Validated(passed))
    if not passed:
        retry = 0 if loop.failed_retries is None else loop.failed_retries + 1
        errors = fired(finding for finding in findings if finding.is_error)
        ids = tuple(task.id for task in tasks)
        shop.journal.record(Checkpoint(now(), ids, False, retry, errors, iteration.results[-1]))
    return passed


def _findings_of_branch(shop: Workshop) -> list[Finding]:
    """Each turn was held to the evidence. Only the whole branch shows a stub that one turn left for a later task."""
    findings = read_change(shop.repo, shop.since, shop.branch.tip, shop.rules.settings).findings
    judged_by_a_person = {
        file.path
        for commit in shop.commits_marked(CommitMark.FOR_A_PERSON)
        for file in shop.repo.changed(commit.parents[0], commit.sha)
    }
    judged = []
    for finding in findings:
        is_open_stub = finding.rule == STUB.id and finding.path not in judged_by_a_person
        if is_open_stub and not is_left_on_purpose(finding, shop.feature.tasks):
            finding = as_objection(finding)
        judged.append(finding)
    return judged


def _ticks_without_own_work(shop: Workshop) -> list[str]:
    commits = reversed(shop.commits_marked(CommitMark.DONE_EARLIER))
    ids = [task_id for commit in commits for task_id in marked_tasks(commit, CommitMark.DONE_EARLIER)]
    if not ids:
        return []
    return [f"Ticked because the work on other tasks seems to cover them: {listed(ids, most=len(ids))}"]


def _for_a_person(findings: Sequence[Finding]) -> list[str]:
    delicate = [finding for finding in findings if finding.rule in SAFEGUARDS - ABOUT_TICKS]
    if not delicate:
        return []
    return [f"For a person to look at: {listed(f'{finding.rule} at {finding.place}' for finding in delicate)}"]


def _review(shop: Workshop, iteration: _Iteration, tasks: Sequence[Task]) -> None:
    tip, results = shop.branch.tip, iteration.results
    if all(file.path in shop.feature.task_paths for file in shop.repo.changed(shop.since, tip)):
        return
    diff = diff_of(shop, shop.since, tip)
    reviews = ask_reviewers(shop, tip, tasks, diff, "\n".join(results), shop.journal.run.workers)
    remarks = [f"{name} ({decimal(review.score)}): {review.feedback}" for name, review in reviews if review.feedback]
    if reviews:
        consensus = consensus_result([review.score for _, review in reviews], shop.rules.settings)
        iteration.events.append(Reviewed(consensus.passes))
        results.append(f"Consensus: {consensus.reason}")
        if not consensus.passes:
            iteration.feedback = "\n\n".join([results[-1], *remarks])
            return
    decision, said = ask_owner(shop, tip, tasks, diff, "\n".join([*results, *remarks]))
    iteration.events.append(decision)
    results.append(f"Owner: {decision}")
    iteration.feedback = "\n\n".join([f"The owner says:\n{said}", *remarks])


def _rework(shop: Workshop, checkpoints: Checkpoints, tasks: Sequence[Task], advice: str) -> str | None:
    """Returns why the feedback went unanswered. An agent may stand by its work, which is then judged again."""

    def try_once(assignment: Assignment, retry: int) -> None:
        with checkpoints.turn(assignment, retry) as answer:
            work = replace(shop.committer.implementation(answer.files(), tasks), is_mending=True)
            refuse_undoing(shop, work)
            if work.paths:
                checkpoints.land(work, (), "Answer the feedback", answer.text, retry)
                checkpoints.close()
            else:
                answer.mark(TurnOutcome.NO_CHANGE, "The agent changed no file.")

    setback = with_retries(shop, implementing(shop, tasks, advice), try_once)
    return last_words(shop, setback, "feedback") if setback else None


def _settle_by_tests(
    shop: Workshop, checkpoints: Checkpoints, tasks: Sequence[Task], tests: SuiteResult | None
) -> None:
    if not tasks or not tests:
        return
    if tests.rate == 1:
        subject = f"Tick {listed(task.id for task in tasks)}: the tests pass"
        checkpoints.tick(tasks, subject, f"Tests: {tests.gate.reason}")
        checkpoints.close()
    else:
        for task in tasks:
            shop.leave(task, f"not every test passes: {tests.gate.reason}", failed=True)


def _why_stopped(stop: Stop, loop: Loop) -> str:
    match stop:
        case Stop.ABORTED:
            return "The owner answered ABORT"
        case Stop.RETRIES:
            return f"The work still fails after {RETRIES} retries"
        case Stop.ITERATIONS:
            return f"The work is not accepted after {counted(loop.cap, 'iteration')}"
        case _:
            assert_never(stop)


def _not_accepted(shop: Workshop, lines: Sequence[str]) -> Ending:
    withdraw_ticks(shop)
    way_out = f"A person decides. The work is on {shop.branch.name}, unticked; the same command starts the loop again."
    return Ending(RunStatus.FAILED, "\n".join([*lines, way_out]))
