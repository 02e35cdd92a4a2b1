"""`morph hook`."""

import os
import sys
from pathlib import Path

import click

from bot.agents.stop_check import StopEvent, answer_hook
from bot.cli.options import echo_json, json_only_option, repo_option
from bot.git.repo import Repo
from bot.model.errors import MorphError


@click.group()
def hook() -> None:
    """Answer an interactive agent's hooks."""


@hook.command()
@click.option("--feature", envvar="MORPH_FEATURE", help="By default, those that the branch names or the change ticks.")
@json_only_option
@repo_option
def stop(feature: str | None, repo: Path) -> None:
    """Tell Claude Code to go on while its work fails, is hollow, or leaves tasks open.

    Reads a Stop hook's JSON on standard input. It blocks at most five times in a row.
    """

    # Under `morph run`, morph itself judges the turn and ticks the tasks.
    if os.environ.get("MORPH_ROLE"):
        echo_json({})
        return
    given = click.get_current_context().get_parameter_source("repo") is not click.core.ParameterSource.DEFAULT
    try:
        event = StopEvent.read(b"" if sys.stdin.isatty() else sys.stdin.buffer.read())
        echo_json(answer_hook(Repo.open(repo if given else Path(event.folder or repo)), event, feature))
    except (MorphError, OSError) as error:
        # Exit status 2 would block the agent, over and over, for something that it cannot mend.
        echo_json({"systemMessage": f"morph could not check the work: {error}"})
