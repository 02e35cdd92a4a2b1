"""The `morph` command. A command's module is imported only when it runs, which keeps start-up short."""

import atexit
import gc
import logging
from importlib import import_module
from typing import Any

import click

from bot.logs import ASK_FOR_DETAILS, is_verbose, safe_for_log, start_logging
from bot.model.errors import MorphError

log = logging.getLogger(__name__)

COMMANDS = {
    "demo": "Watch a feature go from proposal to a merge on trust.",
    "init": "Add morph's workflows and configuration to a repository.",
    "doctor": "Find what is wrong with a repository's set-up.",
    "check": "Give the verdict on a local branch or working tree.",
    "prove": "See whether the tests would notice the change breaking.",
    "reconcile": "Bring pull requests up to date; the action runs this.",
    "feature": "Create, list, show, advance and archive features.",
    "plan": "Show which of a feature's tasks can run side by side.",
    "trace": "Show requirements with their tasks, code and tests.",
    "context": "Choose the standards and roles that an agent is given.",
    "run": "Carry a feature through its phases with a coding agent.",
    "thread": "List and stop agents' runs.",
    "hook": "Answer an interactive agent's hooks.",
    "trust": "Show authors' trust, or backtest it on the history.",
    "state": "Print everything that morph knows as one JSON document.",
    "inbox": "List the pull requests that wait for one person.",
    "stats": "Show how the process is doing.",
    "dashboard": "Write the statistics as one HTML file.",
    "learn": "Draw patterns and standards from finished features.",
    "rules": "List the validators' rules.",
}


def _turn_on_logs(ctx: click.Context, option: click.Parameter, is_given: bool) -> None:
    if is_given:
        start_logging(verbose=True)


_VERBOSE = click.Option(
    ["--verbose"],
    is_flag=True,
    expose_value=False,
    callback=_turn_on_logs,
    help="Log each request, git call and decision on standard error.",
)


def _add_verbose_option(command: click.Command) -> None:
    if _VERBOSE not in command.params:
        command.params.append(_VERBOSE)
    if isinstance(command, click.Group):
        for subcommand in command.commands.values():
            _add_verbose_option(subcommand)


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"bot.cli.{cmd_name}"), cmd_name)
        _add_verbose_option(command)
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl(list(COMMANDS.items()))

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        start_logging()
        return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        # Most of what a short run allocates is its modules, which are not worth searching for garbage, even at exit.
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.Abort, click.exceptions.Exit, EOFError):
            raise
        except (MorphError, OSError) as error:
            log.debug("The command failed.", exc_info=True)
            click.echo(f"morph: {safe_for_log(str(error))}", err=True)
            ctx.exit(getattr(error, "exit_code", MorphError.exit_code))
        except Exception as error:
            log.debug("The command crashed.", exc_info=True)
            click.echo(_crash_line(error), err=True)
            # From a hook, 2 would make the agent try again and again.
            ctx.exit(1 if ctx.invoked_subcommand == "hook" else MorphError.exit_code)
        finally:
            log.debug("`morph %s` has ended.", ctx.invoked_subcommand)


def _crash_line(error: Exception) -> str:
    first_line = safe_for_log(str(error)).partition("\n")[0][:200].rstrip(".")
    advice = "Please report it, with the log above." if is_verbose() else ASK_FOR_DETAILS
    return f"morph: Unexpected {type(error).__name__}: {first_line}. This is a fault in morph. {advice}"


@click.group(cls=LazyGroup, params=[_VERBOSE], context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="morph-bot")
def main() -> None:
    """A merge gate for teams whose people and coding agents work from written specs."""
