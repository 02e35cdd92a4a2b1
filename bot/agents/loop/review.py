"""The quality loop over finished tasks: validators, tests, the reviewers' consensus, the owner's decision."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

from bot.agents.loop.checkpoints import Checkpoints, fired
from bot.agents.loop.retry import attempt
from bot.agents.loop.run_tests import run_tests
from bot.agents.records import now
from bot.agents.team.answers import AgentReview, read_decision, read_review
from bot.agents.workshop import Answer, Assignment, Ending, Workshop, tail
from bot.check.change import read_change
from bot.model.features import Task
from bot.model.runs import Checkpoint, Role, RunStatus, TurnOutcome
from bot.model.wording import counted, decimal, listed
from bot.policy.gates.checkpoint import checkpoint_result
from bot.policy.gates.consensus import consensus_result
from bot.policy.loop import RETRIES, Attempted, Loop, LoopEvent, OwnerDecision, Reviewed, Stop, Validated, step
from bot.render.escape import shortened
from bot.render.feedback import feedback

Meaning = TypeVar("Meaning")

_ASKS = 2
_DIFF_CHARACTERS = 60_000
_ASK_AGAIN = "Your last answer could not be read. Keep to the form above."


class Unanswered(Exception):
    """A reviewer or the owner gave no answer that could be read. That is never taken for a yes."""


def judge(shop: Workshop, checkpoints: Checkpoints, tasks: Sequence[Task]) -> Ending:
    loop = Loop(shop.rules.settings.iteration_cap)
    while True:
        loop = step(loop, Attempted())
        shop.journal.record(iterations=loop.iteration)
        events, results, advice = _iteration(shop, tasks, loop)
        for event in events:
            loop = step(loop, event)
        if loop.stop:
            why = {
                Stop.ABORTED: "The owner answered ABORT",
                Stop.RETRIES: f"The work still fails after {RETRIES} retries",
                Stop.ITERATIONS: f"The work is not accepted after {counted(loop.cap, 'iteration')}",
            }[loop.stop]
            way_out = f"A person decides. The work is on {shop.branch.name}; the same command starts the loop again."
            return Ending(RunStatus.FAILED, "\n".join([f"{why}.", *results, way_out]))
        if not loop.sent_back:
            return Ending(RunStatus.COMPLETED, "\n".join([*results, f"The work is on {shop.branch.name}."]))
        if ending := _rework(shop, checkpoints, tasks, advice):
            return ending


def _iteration(shop: Workshop, tasks: Sequence[Task], loop: Loop) -> tuple[list[LoopEvent], list[str], str]:
    """What happened, the results in words, and the feedback if the work goes back."""
    tip, settings = shop.branch.tip, shop.rules.settings
    findings = read_change(shop.repo, shop.since, tip, settings).findings
    validators = checkpoint_result(findings)
    results, passed, advice = [f"Validators: {validators.reason}"], validators.passes, feedback(findings)
    if passed:
        tested = run_tests(shop, tip)
        results, passed, advice = [*results, f"Tests: {tested.gate.reason}"], tested.gate.passes, tested.feedback
    if not passed:
        retry = 0 if loop.failed_retries is None else loop.failed_retries + 1
        errors = fired(finding for finding in findings if finding.is_error)
        shop.journal.record(Checkpoint(now(), tuple(task.id for task in tasks), False, retry, errors, results[-1]))
        return [Validated(passed=False)], results, advice

    events: list[LoopEvent] = [Validated(passed=True)]
    diff = diff_of(shop, shop.since, tip)
    reviews = review(shop, tip, tasks, diff, "\n".join(results), shop.journal.run.workers)
    remarks = [f"{name} ({decimal(each.score)}): {each.feedback}" for name, each in reviews if each.feedback]
    if reviews:
        consensus = consensus_result([each.score for _, each in reviews], settings)
        events, results = [*events, Reviewed(consensus.passes)], [*results, f"Consensus: {consensus.reason}"]
        if not consensus.passes:
            return events, results, "\n\n".join([results[-1], *remarks])

    values = {"diff": diff, "results": "\n".join([*results, *remarks])}
    assignment = Assignment(Role.OWNER, shop.rules.team.owner, tasks, values=values)
    decision, said = _ask(shop, assignment, tip, read_decision, str)
    return [*events, decision], [*results, f"Owner: {decision}"], "\n\n".join([f"The owner says:\n{said}", *remarks])


def review(
    shop: Workshop, commit: str, tasks: Sequence[Task], diff: str, results: str, workers: int
) -> list[tuple[str, AgentReview]]:
    """Each reviewer's name and review."""

    def one(assignment: Assignment) -> tuple[str, AgentReview]:
        found, _ = _ask(shop, assignment, commit, read_review, lambda each: decimal(each.score))
        return assignment.player.name, replace(found, feedback=shortened(found.feedback, 8_000))

    values = {"diff": diff, "results": results}
    assignments = [Assignment(Role.REVIEWER, who, tasks, values=values) for who in shop.rules.team.reviewers]
    with shop.processes.pool(workers) as pool:
        reviews = [pool.submit(one, assignment) for assignment in assignments]
    return [each.result() for each in reviews]


def diff_of(shop: Workshop, base: str, head: str) -> str:
    patch = shop.repo.git.run("diff-tree", "-r", "--patch-with-stat", "--find-renames", base, head).output
    text = tail(patch[:_DIFF_CHARACTERS].decode(errors="replace"), _DIFF_CHARACTERS)
    return text + "\n(Cut short. Read the files for the rest.)" * (len(patch) > _DIFF_CHARACTERS)


def _ask(
    shop: Workshop,
    assignment: Assignment,
    commit: str,
    read: Callable[[str], Meaning | None],
    in_brief: Callable[[Meaning], str],
) -> tuple[Meaning, str]:
    for _ in range(_ASKS):
        with shop.turn(assignment, commit) as answer:
            if answer.turn.outcome is TurnOutcome.DONE:
                if (meaning := read(answer.text)) is not None:
                    answer.mark(TurnOutcome.DONE, in_brief(meaning))
                    return meaning, answer.text[-8_000:]
                wanted = "score from 0 to 1" if assignment.role is Role.REVIEWER else listed(OwnerDecision, "or")
                answer.mark(TurnOutcome.UNREADABLE, f"The answer holds no single {wanted}.")
        assignment = replace(assignment, feedback=_ASK_AGAIN)
    raise Unanswered(f"{assignment.player.name} was asked twice and gave no answer. {answer.turn.detail}")


def _rework(shop: Workshop, checkpoints: Checkpoints, tasks: Sequence[Task], advice: str) -> Ending | None:
    """An agent may stand by its work. It is then judged again, and that costs an iteration like any other."""

    def take(answer: Answer, retry: int) -> None:
        work = shop.committer.implementation(answer.files(), tasks)
        if work.paths:
            checkpoints.land(work, (), "Answer the feedback", answer.text, retry)
            checkpoints.close()
        else:
            answer.mark(TurnOutcome.NO_CHANGE, "The agent changed no file.")

    setback = attempt(shop, checkpoints, shop.implementing(tasks, advice), take)
    if not setback:
        return None
    return Ending(RunStatus.FAILED, f"The feedback is not answered, and no retry is left. {setback.reason}")
