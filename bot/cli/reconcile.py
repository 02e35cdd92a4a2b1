import os
from pathlib import Path

import click

from bot.cli.options import echo_json, format_option, repo_option
from bot.model.errors import MorphError
from bot.reconcile.job import run_job


@click.command()
@click.option("--pr", "number", type=click.IntRange(1, 2**31 - 1), help="The pull request. By default the event says.")
@click.option("--dry-run", is_flag=True, help="Decide and print, but write nothing to GitHub or the ledger.")
@format_option()
@repo_option
def reconcile(number: int | None, dry_run: bool, output: str, repo: Path) -> None:
    """Bring pull requests' statuses, comment and ledger up to date, and merge what is ready.

    Reads GITHUB_TOKEN and the other GITHUB_* variables, never a checkout. With no event and no --pr, it sweeps every
    pull request. Exits with 0 once the verdicts are posted, whatever they are.
    """
    outcomes = run_job(os.environ, number, dry_run)
    # Imported only now, for the head start that `run_job` gives git.
    from bot.reconcile import outputs

    results = [outcome for outcome in outcomes if not isinstance(outcome, MorphError)]
    errors = [outcome for outcome in outcomes if isinstance(outcome, MorphError)]
    outputs.write_outputs(os.environ, results)
    if output == "json":
        echo_json(outputs.results_json(results))
    else:
        click.echo("\n".join(outputs.log_lines(results)))
    for error in errors:
        click.echo(outputs.error_line(error), err=True)
    raise SystemExit(1 if errors else 0)
