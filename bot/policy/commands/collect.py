"""Collects the commands that a pull request's comments and reviews hold, in the order in which they were written."""

import re
from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby
from typing import Literal

from bot.model.commands import Command, Verb
from bot.model.events import Origin
from bot.model.findings import digest_of
from bot.model.github.pull import Comment, Pull, Review, ReviewState
from bot.model.regex import regex
from bot.policy.commands.arguments import Mistake
from bot.policy.commands.extract import command_lines
from bot.policy.commands.parse import parse
from bot.policy.commands.table import Who, definition_of

_APPROVE = regex(r"/morph\W+ap+rov", re.IGNORECASE)
_MOST_PER_COMMENT = 50
_LONGEST_REASON = 1000


@dataclass(frozen=True, slots=True)
class WrittenCommand:
    """A command as it stands on the page. The ledger answers it, under the same id, with `Obeyed` or `Refused`."""

    id: str
    origin: Origin
    comment: Comment
    text: str
    command: Command | Mistake
    review: Review | None = None
    """Set when the review's own state is the command."""
    dismissed: bool = False

    @property
    def verb(self) -> Verb | None:
        return self.command.verb if isinstance(self.command, Command) else None

    @property
    def edited(self) -> bool:
        """A review's state does not count as edited, because editing its summary cannot change the state."""
        return self.comment.edited_at is not None and self.review is None

    @property
    def at(self) -> datetime:
        if self.edited and self.comment.edited_at:
            return self.comment.edited_at
        return self.comment.created_at

    @property
    def needs_authority(self) -> bool:
        return self.verb is not None and definition_of(self.verb).who is not Who.ANYONE


def written_commands(pull: Pull) -> list[WrittenCommand]:
    commands = []
    for comment in pull.comments:
        if not comment.mine:
            commands += _in_text(comment, "comment")
    for review in pull.reviews:
        if not review.comment.mine:
            commands += _in_review(review, pull)
    commands.sort(key=lambda written: written.at)

    ordered = []
    for _, same_second in groupby(commands, key=lambda written: written.at):
        ordered += _break_tie(list(same_second))
    return ordered


def _break_tie(tied: list[WrittenCommand]) -> list[WrittenCommand]:
    """Ids order comments among themselves, and reviews too. Where the order is unknown, restrictions come last."""
    kinds = {written.origin.kind for written in tied}
    if len(kinds) == 1 and not any(written.edited for written in tied):
        return tied
    return sorted(tied, key=lambda written: written.verb is not None and definition_of(written.verb).restricts)


def _in_text(comment: Comment, kind: Literal["comment", "review"], dismissed: bool = False) -> list[WrittenCommand]:
    origin = Origin(kind, comment.id, comment.author)
    repeats: Counter[str] = Counter()
    commands = []
    for line in command_lines(comment.body)[:_MOST_PER_COMMENT]:
        repeats[line] += 1
        command_id = f"{kind}-{comment.id}-{digest_of(line, repeats[line])[:16]}"
        commands.append(WrittenCommand(command_id, origin, comment, line, parse(line), dismissed=dismissed))
    return commands


def _in_review(review: Review, pull: Pull) -> list[WrittenCommand]:
    comment = review.comment
    dismissed = _is_dismissed(review, pull)
    in_summary = _in_text(comment, "review", dismissed)
    # An approval whose summary names a gate or a commit means that and no more, even if it is mistyped.
    is_narrowed = any(_APPROVE.match(written.text) for written in in_summary)
    if review.state is ReviewState.CHANGES_REQUESTED:
        text = "requested changes"
        command = Command(Verb.REJECT, reason=comment.body.strip()[:_LONGEST_REASON])
    elif review.state is ReviewState.APPROVED and not is_narrowed:
        text = "approving review"
        command = Command(Verb.APPROVE)
    else:
        return in_summary
    origin = Origin("review", comment.id, comment.author)
    return [WrittenCommand(f"review-{comment.id}", origin, comment, text, command, review, dismissed), *in_summary]


def _is_dismissed(review: Review, pull: Pull) -> bool:
    """The author cannot get rid of a request for changes by dismissing it."""
    if review.dismissed_by is None:
        return False
    return review.state is not ReviewState.CHANGES_REQUESTED or review.dismissed_by.id != pull.author.id
