"""Asks the reviewers for their scores, and the owner for a decision."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import TypeVar

from bot.agents.team.answers import AgentReview, read_decision, read_review
from bot.agents.turns import Assignment, turn
from bot.agents.workshop import Workshop, tail
from bot.model.runs import Role, TurnOutcome
from bot.model.specs.features import Task
from bot.model.wording import decimal, listed
from bot.policy.loop import OwnerDecision
from bot.render.escape import shortened

Meaning = TypeVar("Meaning")

_ASKS = 2
_DIFF_CHARACTERS = 60_000
_FEEDBACK_CHARACTERS = 8_000
_ASK_AGAIN = "Your last answer could not be read. Keep to the form above."


class Unanswered(Exception):
    """A reviewer or the owner gave no answer that could be read. That is never taken for a yes."""


def ask_reviewers(
    shop: Workshop, commit: str, tasks: Sequence[Task], diff: str, results: str, workers: int
) -> list[tuple[str, AgentReview]]:
    """Returns each reviewer's name and review."""

    def ask(assignment: Assignment) -> tuple[str, AgentReview]:
        review, _ = _ask(shop, assignment, commit, read_review, lambda review: decimal(review.score))
        return assignment.player.name, replace(review, feedback=shortened(review.feedback, _FEEDBACK_CHARACTERS))

    values = {"diff": diff, "results": results}
    assignments = [Assignment(Role.REVIEWER, member, tasks, values=values) for member in shop.rules.team.reviewers]
    with shop.processes.pool(workers) as pool:
        futures = [pool.submit(ask, assignment) for assignment in assignments]
    return [future.result() for future in futures]


def ask_owner(shop: Workshop, commit: str, tasks: Sequence[Task], diff: str, results: str) -> tuple[OwnerDecision, str]:
    """Returns the decision, and the owner's own words."""
    assignment = Assignment(Role.OWNER, shop.rules.team.owner, tasks, values={"diff": diff, "results": results})
    return _ask(shop, assignment, commit, read_decision, str)


def diff_of(shop: Workshop, base: str, head: str) -> str:
    patch = shop.repo.git.run("diff-tree", "-r", "--patch-with-stat", "--find-renames", base, head).output
    text = tail(patch[:_DIFF_CHARACTERS].decode(errors="replace"), _DIFF_CHARACTERS)
    if len(patch) > _DIFF_CHARACTERS:
        text += "\n(Cut short. Read the files for the rest.)"
    return text


def _ask(
    shop: Workshop,
    assignment: Assignment,
    commit: str,
    read: Callable[[str], Meaning | None],
    in_brief: Callable[[Meaning], str],
) -> tuple[Meaning, str]:
    for _ in range(_ASKS):
        with turn(shop, assignment, commit) as answer:
            if answer.turn.outcome is TurnOutcome.DONE:
                meaning = read(answer.text)
                if meaning is not None:
                    answer.mark(TurnOutcome.DONE, in_brief(meaning))
                    return meaning, answer.text[-_FEEDBACK_CHARACTERS:]
                wanted = "score from 0 to 1" if assignment.role is Role.REVIEWER else listed(OwnerDecision, "or")
                answer.mark(TurnOutcome.UNREADABLE, f"The answer holds no single {wanted}.")
        assignment = replace(assignment, feedback=_ASK_AGAIN)
    raise Unanswered(f"{assignment.player.name} was asked twice and gave no answer. {answer.turn.detail}")
