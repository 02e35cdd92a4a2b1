"""`morph inbox`."""

from datetime import UTC, datetime
from pathlib import Path

import click

from bot.check.records import read_history
from bot.check.specs.folder import FolderTree
from bot.cli.options import echo_json, format_option, repo_option
from bot.cli.stats import repository_url
from bot.config.load import load_settings
from bot.git.repo import Repo
from bot.insights.waiting import inbox_of, waiting_pulls
from bot.ledger.local import FETCH_ADVICE
from bot.render.insights.inbox import inbox_json, inbox_text


@click.command()
@click.argument("login")
@format_option()
@repo_option
def inbox(login: str, output: str, repo: Path) -> None:
    """List the pull requests that wait for LOGIN, as a reviewer or as their author.

    It reads the ledger as this clone last fetched it, so run `git fetch` first. LOGIN may be a team: ORG/TEAM.
    """
    repository = Repo.open(repo)
    settings = load_settings(FolderTree(repository.root))
    history = read_history(repository, settings, repository_url=repository_url(repository))
    # GitHub's clock may be ahead of this machine's.
    now = max([datetime.now(UTC), *history.times])
    waiting = inbox_of(login, waiting_pulls(history.pulls, now))
    if output == "json":
        echo_json(inbox_json(login, waiting))
    elif history.ledger_updated:
        click.echo(inbox_text(login, waiting))
    if not history.ledger_updated:
        advice = f"This clone has no ledger. If morph runs on GitHub, fetch it: `{FETCH_ADVICE}`"
        click.echo(advice, err=output == "json")
