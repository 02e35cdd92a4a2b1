"""The comment's first question: whose turn is it, and what must they do?"""

from collections.abc import Iterator
from typing import assert_never

from bot.model.gates import Gate, State
from bot.model.turns import Party, Turn
from bot.model.verdict import Verdict
from bot.model.wording import listed
from bot.policy.review.reviewers import expected_reviewers
from bot.render.comment.blocks import ICONS, bullets, folded, sentence, words
from bot.render.comment.checks import gate_links, leading_gate
from bot.render.escape import code, fenced, shortened
from bot.render.requirements import changes_markdown

_DIFF_LINES_UNFOLDED = 25
_MOST_REQUIREMENTS = 10


def turn_section(verdict: Verdict, most: int) -> Iterator[str]:
    summary = verdict.summary
    gate = leading_gate(verdict)
    whose_turn = _whose_turn(verdict.turn)
    if whose_turn:
        yield f"### {ICONS[summary.state]} {whose_turn}"
        yield _reason(verdict, gate)
    else:
        # Nothing waits on a closed pull request, whatever its gates last said.
        was_judged = verdict.workflow is not None
        state = State.SKIPPED if was_judged and summary.state is State.PENDING else summary.state
        yield f"### {ICONS[state]} {words(summary.reason)}"
    if summary.way_out:
        yield f"**Next step:** {words(summary.way_out)}"
    yield from _not_done(verdict, most)
    yield from _since_approval(verdict, most)


def _whose_turn(turn: Turn) -> str:
    """Returns "" when it is nobody's turn."""
    match turn.party:
        case Party.AUTHOR:
            return "The author's turn"
        case Party.REVIEWER:
            return _naming("A reviewer's turn", expected_reviewers(turn))
        case Party.CI:
            return "Waiting for CI"
        case Party.MERGER:
            return _naming("Ready for someone to merge", turn.logins)
        case Party.ADMIN:
            return _naming("An admin's turn", turn.logins)
        case Party.MORPH:
            return "morph's turn"
        case Party.NOBODY:
            return ""
        case _:
            assert_never(turn.party)


def _naming(heading: str, logins: tuple[str, ...]) -> str:
    return f"{heading}: {listed(map(code, logins), 'or')}" if logins else heading


def _reason(verdict: Verdict, gate: Gate | None) -> str:
    if gate is None:
        return sentence(verdict.summary.reason)
    result = verdict.gates[gate]
    return f"**{gate.heading}:** {sentence(result.reason)}{gate_links(result)}"


def _not_done(verdict: Verdict, most: int) -> Iterator[str]:
    """Lists the commands that were not obeyed, and what GitHub refused morph."""
    items = []
    for notice in verdict.notices:
        items.append(f"{code(shortened(notice.command, 80))} by {code(notice.by.login)}: {words(notice.reason)}")
    items += map(words, verdict.failures[: most + 1])
    if items:
        yield "**Not done**"
        yield bullets(items)


def _since_approval(verdict: Verdict, most: int) -> Iterator[str]:
    if verdict.requirements_since_approval:
        yield "**Requirements that changed since the approval**"
        yield changes_markdown(verdict.requirements_since_approval, min(most, _MOST_REQUIREMENTS))
    if verdict.requirements_changed_on_base:
        yield "**The base branch has changed requirements that this implements**"
        yield changes_markdown(verdict.requirements_changed_on_base, min(most, _MOST_REQUIREMENTS))
    if diff := shortened(verdict.since_approval.rstrip("\n"), 200 + 500 * most):
        is_short = diff.count("\n") < _DIFF_LINES_UNFOLDED
        has_lapsed = any(result.reason.startswith("Approval by") for result in verdict.gates.values())
        title = f"What the author changed since the {'approval' if has_lapsed else 'review'}"
        yield folded(title, fenced(diff, "diff"), is_open=is_short)
