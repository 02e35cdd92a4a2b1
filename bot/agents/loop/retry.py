"""The one retry loop: an assignment is tried again, with feedback, until it is accepted or the retries run out."""

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace

from bot.agents.commits.landing import Setback
from bot.agents.commits.marks import CommitMark, tasks_line
from bot.agents.team.answers import ReportWord
from bot.agents.turns import Assignment
from bot.agents.workshop import Workshop
from bot.model.runs import TurnOutcome
from bot.model.specs.features import Task
from bot.policy.loop import RETRIES
from bot.render.feedback import feedback

_WAY_OUT = (
    "If the task cannot be done rightly in any other way, leave the files as they are, say why, and end with "
    f"{ReportWord.AS_INTENDED} alone on its line. A person will then decide."
)


def with_retries(
    shop: Workshop, assignment: Assignment, try_once: Callable[[Assignment, int], None], retries: int | None = None
) -> Setback | None:
    """Returns the last setback, or None once a try is accepted.

    `try_once` gets the assignment with its feedback, and the number of the retry. It raises a `Setback` to refuse.
    """
    if retries is None:
        retries = min(RETRIES, shop.rules.settings.iteration_cap - 1)
    current, retry = assignment, 0
    with ExitStack() as held:
        while True:
            try:
                try_once(current, retry)
                return None
            except Setback as setback:
                if setback.outcome is TurnOutcome.CONFLICT:
                    # This is no fault of the agent's. Nothing else lands until the redo has, so it cannot recur.
                    held.enter_context(shop.branch.lock)
                elif setback.is_final or setback.defence or retry >= retries:
                    return setback
                else:
                    retry += 1
                told = f"{assignment.feedback}\n\n{advice(setback)}".strip()
                current = replace(assignment, feedback=told, draft=setback.draft)


def advice(setback: Setback) -> str:
    if setback.draft:
        fate = " Its files are still in this folder."
    elif setback.outcome is TurnOutcome.NO_CHANGE:
        fate = ""
    else:
        fate = " Its work was thrown away."
    way_out = _WAY_OUT if setback.may_be_right else ""
    return f"{setback.reason}{fate}\n\n{feedback(setback.findings)}\n\n{way_out}".strip()


def last_words(shop: Workshop, setback: Setback, label: str, tasks: Sequence[Task] = ()) -> str:
    """Returns why the work was refused. Work that a person may well accept is first put on a branch of its own."""
    draft = setback.draft
    if draft and draft.ignored:
        return f"{setback.reason} There is a copy in {shop.journal.folder / 'ignored'}."
    if not draft or not setback.may_be_right:
        return setback.reason
    branch = shop.keep_aside(commit_for_a_person(shop, setback, tasks, draft.start), f"refused-{label}")
    way_out = f"If the work is right as it is, merge {branch} into {shop.branch.name}"
    if tasks:
        way_out += ", and tick the task"
    return f"{setback.reason} {way_out}."


def commit_for_a_person(shop: Workshop, setback: Setback, tasks: Sequence[Task], onto: str) -> str:
    """Commits refused work with the objections to it, and with no tick. A conflict raises a `Setback`."""
    assert setback.draft
    body = f"{tasks_line(task.id for task in tasks)}\n\n{setback.reason}"
    if setback.defence:
        body += f"\n\nThe agent says:\n\n{setback.defence}"
    files = shop.committer.merged(setback.draft, onto)
    return shop.committer.commit(files, onto, CommitMark.FOR_A_PERSON, body)
