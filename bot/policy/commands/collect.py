"""Everything that a pull request's comments and reviews ask of morph, in order."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import groupby
from typing import Literal

from bot.config.settings import Settings
from bot.model.commands import Command, Verb
from bot.model.events import Origin
from bot.model.findings import digest_of
from bot.model.pull import Comment, Pull, Review, ReviewState
from bot.policy.commands.extract import command_lines
from bot.policy.commands.parse import Mistake, parse

_APPROVE = re.compile(r"/morph\W+ap+rov", re.IGNORECASE)
_MOST_PER_COMMENT = 50
_RESTRICTING = {Verb.REJECT, Verb.REVOKE, Verb.HOLD, Verb.ABORT, Verb.REGRESSED}
_FOR_ANYONE = {Verb.RECHECK, Verb.HELP}


@dataclass(frozen=True, slots=True)
class Instruction:
    id: str
    origin: Origin
    comment: Comment
    text: str
    command: Command | Mistake
    review: Review | None = None
    """Set when the review's own state is the command."""
    dismissed: bool = False

    @property
    def edited(self) -> bool:
        """Editing a review's summary cannot change its state."""
        return self.comment.edited_at is not None and self.review is None

    @property
    def at(self) -> datetime:
        return self.comment.edited_at if self.comment.edited_at and self.edited else self.comment.created_at

    @property
    def needs_authority(self) -> bool:
        return isinstance(self.command, Command) and self.command.verb not in _FOR_ANYONE


def restricts(command: Command, settings: Settings) -> bool:
    return command.verb in _RESTRICTING or (command.score is not None and command.score < settings.thresholds.consensus)


def instructions_in(pull: Pull) -> list[Instruction]:
    found = [each for comment in pull.comments if not comment.mine for each in _written(comment, "comment")]
    found += [each for review in pull.reviews if not review.comment.mine for each in _reviewed(review, pull)]
    seconds = groupby(sorted(found, key=lambda each: each.at), key=lambda each: each.at)
    return [instruction for _, tied in seconds for instruction in _untied(list(tied))]


def _untied(tied: list[Instruction]) -> list[Instruction]:
    """Within a second, ids order comments and order reviews. Where nothing does, what restricts has the last word."""
    if len({each.origin.kind for each in tied}) == 1 and not any(each.edited for each in tied):
        return tied
    return sorted(tied, key=lambda each: isinstance(each.command, Command) and each.command.verb in _RESTRICTING)


def _written(comment: Comment, kind: Literal["comment", "review"], dismissed: bool = False) -> Iterator[Instruction]:
    repeats: Counter[str] = Counter()
    for line in command_lines(comment.body)[:_MOST_PER_COMMENT]:
        repeats[line] += 1
        name = f"{kind}-{comment.id}-{digest_of(line, repeats[line])[:16]}"
        yield Instruction(
            name, Origin(kind, comment.id, comment.author), comment, line, parse(line), dismissed=dismissed
        )


def _reviewed(review: Review, pull: Pull) -> Iterator[Instruction]:
    comment, rejects = review.comment, review.state is ReviewState.CHANGES_REQUESTED
    dismissed = review.dismissed_by is not None and not (rejects and review.dismissed_by.id == pull.author.id)
    written = list(_written(comment, "review", dismissed))
    verb = Verb.REJECT if rejects else Verb.APPROVE
    # An approval that names its gate or commit in the summary means that and no more, even if it is mistyped.
    narrowed = not rejects and any(_APPROVE.match(each.text) for each in written)
    if review.state is not ReviewState.COMMENTED and not narrowed:
        command = Command(verb, reason=comment.body.strip()[:1000] if rejects else "")
        text = "requested changes" if rejects else "approving review"
        origin = Origin("review", comment.id, comment.author)
        yield Instruction(f"review-{comment.id}", origin, comment, text, command, review, dismissed)
    yield from written
