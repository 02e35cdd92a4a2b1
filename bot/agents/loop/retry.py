"""Gives an agent an assignment until its work lands, or the loop says stop."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace

from bot.agents.commits.landing import Setback
from bot.agents.loop.checkpoints import Checkpoints
from bot.agents.workshop import Answer, Assignment, Workshop
from bot.model.runs import TurnOutcome
from bot.policy.loop import Attempted, Loop, Validated, step
from bot.render.feedback import feedback


def attempt(
    shop: Workshop, checkpoints: Checkpoints, assignment: Assignment, take: Callable[[Answer, int], None]
) -> Setback | None:
    """`take` gets each answer and the retry's number, and raises a `Setback` to refuse it. Returns the last one."""
    loop, current, draft = Loop(shop.rules.settings.iteration_cap), assignment, None
    with ExitStack() as turns:
        while True:
            retry = (loop := step(loop, Attempted())).iteration - 1
            start, files = (draft.start, draft.tree) if draft else (shop.branch.tip, None)
            try:
                with shop.turn(current, start, files) as answer:
                    take(answer, retry)
                return None
            except Setback as setback:
                checkpoints.fail(assignment.tasks, setback, retry)
                if setback.outcome is TurnOutcome.CONFLICT:
                    # No fault of the agent's. Nothing else lands until the redo has, so it cannot conflict again.
                    turns.enter_context(shop.branch.lock)
                elif (loop := step(loop, Validated(passed=False))).stop:
                    return setback
                draft = setback.draft
                current = replace(assignment, feedback=f"{assignment.feedback}\n\n{advice(setback)}".strip())


def advice(setback: Setback) -> str:
    dropped = "" if setback.outcome is TurnOutcome.NO_CHANGE else " Its work was thrown away."
    files = " Its files are still in this folder." if setback.draft else dropped
    return f"{setback.reason}{files}\n\n{feedback(setback.findings)}".strip()
