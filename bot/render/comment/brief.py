"""The comment answers a reviewer's four questions in order, and folds the rest below them."""

from collections.abc import Iterator

from bot.model.trust import Trust
from bot.model.verdict import Verdict
from bot.model.wording import counted, percent
from bot.policy.commands.table import help_rows
from bot.render.comment.attention import attention_section, error_section, warning_folds
from bot.render.comment.blocks import bullets, folded, table, words
from bot.render.comment.checks import checks_section
from bot.render.comment.delivery import delivery_folds, delivery_section
from bot.render.comment.places import FileLinker, Links
from bot.render.comment.turn import turn_section
from bot.render.escape import code, fenced, prose, shortened
from bot.render.feedback import feedback

COMMENT_BYTES = 65_000
SUMMARY_BYTES = 1_000_000
_BYTES_FOR_AN_ITEM = 2_000


def verdict_markdown(verdict: Verdict, links: Links | None = None, room: int = COMMENT_BYTES) -> str:
    """Cuts the lists shorter until the whole fits. Without `links` it is for a terminal, where nobody can comment."""
    most = room // _BYTES_FOR_AN_ITEM
    while True:
        text = "\n\n".join(_blocks(verdict, links, most))
        if len(text.encode()) <= room or not most:
            return text
        most //= 2


def _blocks(verdict: Verdict, links: Links | None, most: int) -> Iterator[str]:
    """`most` is how many items a list may have."""
    linker = FileLinker(verdict, links)
    yield from turn_section(verdict, most)
    yield from error_section(verdict, linker, most)
    yield from delivery_section(verdict, most)
    yield from attention_section(verdict, linker, most)
    yield from checks_section(verdict, linker)

    yield from delivery_folds(verdict, most)
    yield from warning_folds(verdict, linker, most)
    if advice := feedback(verdict.findings, verdict.tests, verdict.feedback):
        yield folded("Feedback for a coding agent", fenced(shortened(advice, 200 + 600 * most)))
    yield from _trust_fold(verdict, most)
    if links:
        rows = [(code(usage), prose(who), prose(effect)) for usage, who, effect in help_rows()]
        yield folded("Commands", table(("Command", "Who", "What it does"), rows), is_open=verdict.help_wanted)
    if footer := " · ".join(_footer(verdict, links)):
        yield f"<sub>{footer}</sub>"


def _trust_fold(verdict: Verdict, most: int) -> Iterator[str]:
    parts = [_trust(verdict.trust)] if verdict.trust else []
    if verdict.needs_person:
        parts += ["Trust does not approve this change, because:", bullets(map(words, verdict.needs_person[: most + 1]))]
    if parts:
        yield folded("Why trust is not enough" if verdict.needs_person else "Trust", "\n\n".join(parts))


def _trust(trust: Trust) -> str:
    if trust.by_hand:
        basis = "set in `trust.authors`"
    elif trust.rate is None:
        basis = "no record yet"
    else:
        basis = f"{percent(trust.rate)} at the first try, {counted(trust.evidence, 'approved merge')}"
    return f"{code(trust.person.login)} is **{trust.level}** ({basis}). {words(trust.next_step)}".rstrip()


def _footer(verdict: Verdict, links: Links | None) -> Iterator[str]:
    if links:
        yield f"morph on `{links.head[:7]}`"
    if detection := verdict.workflow:
        yield f"workflow **{detection.workflow}** ({words('; '.join(detection.reasons))})"
    if verdict.iteration and verdict.iteration[0] > 1:
        yield "iteration {} of {}".format(*verdict.iteration)
