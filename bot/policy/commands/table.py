"""The one table of comment commands: how each is written, who may give it, and what it does."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, StrEnum, auto
from functools import cache
from typing import assert_never

from bot.config.settings import Settings
from bot.model.commands import Command, Verb
from bot.policy.commands import arguments, effects


class Who(StrEnum):
    ANYONE = "anyone"
    APPROVERS = "approvers"
    APPROVERS_AND_AUTHOR = "approvers, author"
    WRITERS = "writers"
    ADMINS = "admins"


class Lasts(Enum):
    """How long an obeyed command counts."""

    WHILE_WRITTEN = auto()
    """While its comment is there, unedited, and its writer is still entitled to give it."""
    WHILE_ENTITLED = auto()
    """While its writer is an approver, even if the comment is deleted."""
    UNTIL_TAKEN_BACK = auto()
    """Until another command undoes it."""


@dataclass(frozen=True)
class CommandDefinition:
    usage: str
    help: str
    parse: Callable[[Verb, str], Command | arguments.Mistake]
    who: Who
    restricts: bool
    """A restriction is heeded where a grant would be doubted: in an edited comment, or in a tie."""
    lasts: Lasts
    effect: effects.Effect
    about_content: bool = False
    """It is bound to the content that its writer could have been looking at."""


@cache
def definition_of(verb: Verb) -> CommandDefinition:  # noqa: C901 - a table, written as a match so that mypy checks it
    match verb:
        case Verb.APPROVE:
            return CommandDefinition(
                usage="approve [gate] [sha]",
                help="Approves `design`, `tasks` or `merge`, or all three. An approving review does too.",
                parse=arguments.gate_and_commit,
                who=Who.APPROVERS,
                restricts=False,
                lasts=Lasts.WHILE_WRITTEN,
                effect=effects.approve,
                about_content=True,
            )
        case Verb.REJECT:
            return CommandDefinition(
                usage="reject [gate] reason",
                help="Sends the work back until you approve. Requesting changes does too.",
                parse=arguments.gate_and_reason,
                who=Who.APPROVERS,
                restricts=True,
                lasts=Lasts.WHILE_ENTITLED,
                effect=effects.reject,
            )
        case Verb.REVOKE:
            return CommandDefinition(
                usage="revoke [gate]",
                help="Withdraws your approval.",
                parse=arguments.gate_and_reason,
                who=Who.APPROVERS,
                restricts=True,
                lasts=Lasts.UNTIL_TAKEN_BACK,
                effect=effects.revoke,
            )
        case Verb.HOLD:
            return CommandDefinition(
                usage="hold [reason]",
                help="Keeps `morph/gate` pending.",
                parse=arguments.optional_reason,
                who=Who.APPROVERS_AND_AUTHOR,
                restricts=True,
                lasts=Lasts.UNTIL_TAKEN_BACK,
                effect=effects.hold,
            )
        case Verb.UNHOLD:
            return CommandDefinition(
                usage="unhold",
                help="Lifts the holds. The author lifts only their own.",
                parse=arguments.reason_without_condition,
                who=Who.APPROVERS_AND_AUTHOR,
                restricts=False,
                lasts=Lasts.UNTIL_TAKEN_BACK,
                effect=effects.unhold,
            )
        case Verb.ABORT:
            return CommandDefinition(
                usage="abort reason",
                help="Stops the quality loop and fails `morph/gate`.",
                parse=arguments.optional_reason,
                who=Who.APPROVERS,
                restricts=True,
                lasts=Lasts.UNTIL_TAKEN_BACK,
                effect=effects.abort,
            )
        case Verb.RESUME:
            return CommandDefinition(
                usage="resume",
                help="Takes an abort back, and resets the caps on retries and iterations.",
                parse=arguments.reason_without_condition,
                who=Who.APPROVERS,
                restricts=False,
                lasts=Lasts.UNTIL_TAKEN_BACK,
                effect=effects.resume,
            )
        case Verb.SCORE:
            return CommandDefinition(
                usage="score 0.92 [reason]",
                help="Scores this content, from 0 to 1.",
                parse=arguments.score_and_reason,
                who=Who.APPROVERS,
                restricts=False,
                lasts=Lasts.WHILE_WRITTEN,
                effect=effects.score,
                about_content=True,
            )
        case Verb.WAIVE:
            return CommandDefinition(
                usage="waive name reason",
                help="Accepts one finding, or passes over one CI check for this head.",
                parse=arguments.name_and_reason,
                who=Who.APPROVERS,
                restricts=False,
                lasts=Lasts.WHILE_WRITTEN,
                effect=effects.waive,
            )
        case Verb.WORKFLOW:
            return CommandDefinition(
                usage="workflow name",
                help="Sets the workflow. The author can raise it, but not lower it.",
                parse=arguments.workflow_name,
                who=Who.APPROVERS_AND_AUTHOR,
                restricts=False,
                lasts=Lasts.WHILE_WRITTEN,
                effect=effects.set_workflow,
            )
        case Verb.MERGE:
            return CommandDefinition(
                usage="merge",
                help="Merges this content once it is green.",
                parse=arguments.no_words,
                who=Who.WRITERS,
                restricts=False,
                lasts=Lasts.WHILE_WRITTEN,
                effect=effects.ask_to_merge,
                about_content=True,
            )
        case Verb.IMPLEMENT:
            return CommandDefinition(
                usage="implement",
                help="Starts the agents' workflow on this branch.",
                parse=arguments.optional_reason,
                who=Who.WRITERS,
                restricts=False,
                lasts=Lasts.WHILE_WRITTEN,
                effect=effects.ask_to_implement,
                about_content=True,
            )
        case Verb.REGRESSED:
            return CommandDefinition(
                usage="regressed reason",
                help="Counts a merged pull request as reverted.",
                parse=arguments.required_reason,
                who=Who.APPROVERS,
                restricts=True,
                lasts=Lasts.WHILE_ENTITLED,
                effect=effects.nothing,
            )
        case Verb.OVERRIDE:
            return CommandDefinition(
                usage="override reason",
                help="Lifts others' holds and rejections, `ci`, `tests` and `consensus` for this content.",
                parse=arguments.required_reason,
                who=Who.ADMINS,
                restricts=False,
                lasts=Lasts.WHILE_WRITTEN,
                effect=effects.override,
                about_content=True,
            )
        case Verb.RECHECK:
            return CommandDefinition(
                usage="recheck",
                help="Looks at the pull request again.",
                parse=arguments.optional_reason,
                who=Who.ANYONE,
                restricts=False,
                lasts=Lasts.WHILE_WRITTEN,
                effect=effects.nothing,
            )
        case Verb.HELP:
            return CommandDefinition(
                usage="help",
                help="Opens the list of commands.",
                parse=arguments.optional_reason,
                who=Who.ANYONE,
                restricts=False,
                lasts=Lasts.WHILE_WRITTEN,
                effect=effects.nothing,
            )
        case _:
            assert_never(verb)


def restricts(command: Command, settings: Settings) -> bool:
    """Returns whether the command stops something.

    A score is a restriction when it is below the mode's threshold, and a grant otherwise.
    """
    if command.score is not None:
        return command.score < settings.thresholds.consensus
    return definition_of(command.verb).restricts


def how_long(command: Command, settings: Settings) -> Lasts:
    if command.score is not None and restricts(command, settings):
        return Lasts.WHILE_ENTITLED
    return definition_of(command.verb).lasts


def help_rows() -> list[tuple[str, str, str]]:
    """Returns each command's usage, who may give it, and its help, for the comment and the docs."""
    definitions = [definition_of(verb) for verb in Verb]
    return [(f"/morph {definition.usage}", definition.who, definition.help) for definition in definitions]
