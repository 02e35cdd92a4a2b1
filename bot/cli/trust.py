"""`morph trust`: what authors have earned, and what the history would have earned them."""

import sys
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

import click
from click.core import ParameterSource

from bot.check.backtest_changes import changes, hindsight_of, landed
from bot.cli.options import echo_json, format_option, repo_option
from bot.config.load import load_settings
from bot.git.repo import Repo
from bot.ledger.local import FETCH_ADVICE, author_events
from bot.model.change import Change
from bot.model.errors import UsageError
from bot.model.files import Commit
from bot.model.github.people import Person
from bot.policy.trust.backtest import replay
from bot.policy.trust.levels import everyone, trust_of
from bot.render.backtest import backtest_json, backtest_text
from bot.render.trust import trust_detail, trust_json, trust_table

_CHANGES_PER_LOG_LINE = 25


@click.command()
@click.argument("login", required=False, metavar="[LOGIN | backtest]")
@click.option("--last", type=click.IntRange(1), default=500, show_default=True, help="How many changes to backtest.")
@format_option()
@repo_option
@click.pass_context
def trust(context: click.Context, login: str | None, last: int, output: str, repo: Path) -> None:
    """Show every author's trust, or one author's with the pull requests behind it.

    `morph trust backtest` instead replays the default branch's history. It says what morph would have blocked and
    merged, and how often those changes were reverted or fixed later. It changes nothing.
    """
    if login == "backtest":
        _backtest(Repo.open(repo), last, output)
    elif context.get_parameter_source("last") is not ParameterSource.DEFAULT:
        raise click.UsageError("--last goes with `morph trust backtest`.")
    else:
        _show(Repo.open(repo), login and login.removeprefix("@"), output)


def _show(repo: Repo, login: str | None, output: str) -> None:
    settings = load_settings(repo.tree(repo.default_base()))
    now = datetime.now(UTC)
    authors = everyone(author_events(repo), settings, now)
    if login:
        by_login = {author.person.login.lower(): author for author in authors}
        author = by_login.get(login.lower()) or trust_of(Person(0, login), (), settings, now)
        if output == "json":
            echo_json(trust_json(author))
        else:
            click.echo(trust_detail(author))
    elif output == "json":
        echo_json([trust_json(author) for author in authors])
    elif authors:
        click.echo(trust_table(authors))
    else:
        click.echo(f"Nobody has a record in this clone. If morph has been running, fetch its ledger:\n  {FETCH_ADVICE}")
        click.echo("`morph trust backtest` shows what the history would have earned.")


def _backtest(repo: Repo, last: int, output: str) -> None:
    tip = repo.default_base()
    if not tip:
        raise UsageError("The repository has no commits to replay.")
    settings = load_settings(repo.tree(tip))
    commits = landed(repo, tip, last)
    history = list(_with_progress(changes(repo, commits, settings), len(commits)))
    backtest = replay(history, settings, hindsight_of(repo, tip, commits, settings))
    if output == "json":
        echo_json(backtest_json(backtest))
    else:
        click.echo(backtest_text(backtest))


def _with_progress(history: Iterator[tuple[Commit, Change]], total: int) -> Iterator[tuple[Commit, Change]]:
    """Shows a bar on a terminal, and a line now and then in a log. Both go to standard error."""
    if sys.stderr.isatty():
        with click.progressbar(history, length=total, label="Replaying", show_pos=True, file=sys.stderr) as bar:
            yield from bar
        return
    for done, entry in enumerate(history, 1):
        if done % _CHANGES_PER_LOG_LINE == 0:
            click.echo(f"Replayed {done} of {total} changes", err=True)
        yield entry
