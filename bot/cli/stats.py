"""`morph stats`, and the period and the reading that `morph dashboard` shares with it."""

import re
import shutil
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from pathlib import Path

import click

from bot.agents.records import read_runs
from bot.check.records import read_history, read_later_fixes
from bot.check.specs.features import read_features
from bot.check.specs.folder import FolderTree
from bot.cli.options import Command, echo_json, format_option, repo_option
from bot.config.load import load_settings
from bot.git.repo import Repo
from bot.insights.stats import Stats, stats_of
from bot.ledger.local import FETCH_ADVICE
from bot.model.errors import UsageError
from bot.onboarding.location import origin_of
from bot.render.insights.figures import no_history
from bot.render.insights.stats import as_csv, as_json, as_markdown, as_text

_UNITS = {"h": "hours", "d": "days", "w": "weeks"}


def _moment(_: click.Context, option: click.Parameter, text: str | None) -> datetime | None:
    if text is None:
        return None
    try:
        if ago := re.fullmatch(r"(\d+) ?([hdw])", text.strip().lower()):
            return datetime.now(UTC) - timedelta(**{_UNITS[ago[2]]: int(ago[1])})
        moment = datetime.fromisoformat(text.strip())
        if option.name == "until" and ":" not in text:
            moment = datetime.combine(moment, datetime.max.time())
        return moment.replace(tzinfo=moment.tzinfo or UTC).astimezone(UTC)
    except (ValueError, OverflowError):
        raise click.BadParameter("give a date such as 2026-03-31, or a time ago such as 12h, 30d or 8w.") from None


def period_options(command: Command) -> Command:
    since = click.option("--since", metavar="WHEN", callback=_moment, help="A date, or a time ago such as 30d or 8w.")
    until = click.option("--until", metavar="WHEN", callback=_moment, help="The same. A date includes that day.")
    return since(until(command))


def read_stats(repo: Repo, since: datetime | None = None, until: datetime | None = None) -> Stats:
    if since and until and since > until:
        raise UsageError("--since is later than --until. Swap them.")
    is_bare = repo.run("rev-parse", "--is-bare-repository") == "true"
    tree = repo.tree(repo.find("HEAD")) if is_bare else FolderTree(repo.root)
    settings = load_settings(tree)
    history = read_history(repo, settings, read_runs(repo), until=until, repository_url=repository_url(repo))
    history = replace(history, fixed_later=read_later_fixes(repo, settings, history, since))
    return stats_of(history, read_features(tree), settings, datetime.now(UTC), since, until)


def repository_url(repo: Repo) -> str:
    """Returns the web address of `origin`, for the pull requests whose own address the ledger lacks."""
    origin = origin_of(repo)
    return f"https://{origin.host}/{origin.name}" if origin else ""


@click.command()
@period_options
@format_option("csv", "markdown")
@repo_option
def stats(since: datetime | None, until: datetime | None, output: str, repo: Path) -> None:
    """Show how the process is doing, from the ledger and from recorded runs. By default, over all time."""
    figures = read_stats(Repo.open(repo), since, until)
    if output == "json":
        echo_json(as_json(figures, FETCH_ADVICE))
    elif output == "markdown":
        click.echo(as_markdown(figures, FETCH_ADVICE))
    elif output == "text":
        click.echo(as_text(figures, FETCH_ADVICE, shutil.get_terminal_size((120, 24)).columns))
    else:
        click.echo(as_csv(figures), nl=False)
        if not figures.has_history:
            click.echo("\n".join(no_history(figures, FETCH_ADVICE)), err=True)
