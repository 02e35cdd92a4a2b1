from datetime import UTC, datetime
from pathlib import Path

import click
from click.core import ParameterSource

from bot.cli.options import echo_json, format_option, repo_option
from bot.config.load import load_settings
from bot.git.repo import Repo
from bot.ledger.local import FETCH_ADVICE, author_events
from bot.model.errors import UsageError
from bot.model.people import Person
from bot.policy.trust.backtest import replay
from bot.policy.trust.levels import everyone, trust_of
from bot.render.trust import backtest_json, backtest_text, trust_detail, trust_json, trust_table


@click.command()
@click.argument("login", required=False, metavar="[LOGIN | backtest]")
@click.option("--last", type=click.IntRange(1), default=500, show_default=True, help="How many changes to backtest.")
@format_option()
@repo_option
@click.pass_context
def trust(context: click.Context, login: str | None, last: int, output: str, repo: Path) -> None:
    """Show every author's trust, or one author's with the pull requests behind it.

    `morph trust backtest` instead replays the default branch's history, and says what morph would have blocked,
    approved and merged. It changes nothing.
    """
    if login == "backtest":
        _backtest(Repo.open(repo), last, output)
    elif context.get_parameter_source("last") is not ParameterSource.DEFAULT:
        raise click.UsageError("--last goes with `morph trust backtest`.")
    else:
        _show(Repo.open(repo), login and login.removeprefix("@"), output)


def _show(repo: Repo, login: str | None, output: str) -> None:
    settings, now = load_settings(repo.tree(repo.default_base())), datetime.now(UTC)
    trusts = everyone(author_events(repo), settings, now)
    if login:
        unknown = trust_of(Person(0, login), (), settings, now)
        found = next((each for each in trusts if each.person.login.lower() == login.lower()), unknown)
        echo_json(trust_json(found)) if output == "json" else click.echo(trust_detail(found))
    elif output == "json":
        echo_json([trust_json(each) for each in trusts])
    elif trusts:
        click.echo(trust_table(trusts))
    else:
        click.echo(f"Nobody has a record in this clone. If morph has been running, fetch its ledger:\n  {FETCH_ADVICE}")
        click.echo("`morph trust backtest` shows what the history would have earned.")


def _backtest(repo: Repo, last: int, output: str) -> None:
    from rich.console import Console
    from rich.progress import track

    from bot.check.backtest_changes import changes, landed

    if not (tip := repo.default_base()):
        raise UsageError("The repository has no commits to replay.")
    settings, commits = load_settings(repo.tree(tip)), landed(repo, tip, last)
    console = Console(stderr=True)
    history = changes(repo, commits, settings)
    # Without a refreshing thread, the workers can be forked.
    shown = track(
        history,
        "Replaying",
        len(commits),
        auto_refresh=False,
        console=console,
        transient=True,
        disable=not console.is_terminal,
    )
    result = replay(shown, settings)
    echo_json(backtest_json(result)) if output == "json" else click.echo(backtest_text(result))
