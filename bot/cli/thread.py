"""`morph thread`."""

from pathlib import Path

import click

from bot.agents import runners
from bot.agents.process.lifetime import stop
from bot.agents.records import read_runs
from bot.cli.options import echo_json, format_option, repo_option
from bot.git.repo import Repo
from bot.model.errors import UsageError
from bot.model.runs import RunStatus
from bot.render.escape import plain
from bot.render.runs import run_json, runs_table


@click.group()
def thread() -> None:
    """List and stop agents' runs."""


@thread.command("list")
@repo_option
@format_option()
def list_runs(repo: Path, output: str) -> None:
    """Show every recorded run, oldest first."""
    runs = read_runs(Repo.open(repo))
    if output == "json":
        echo_json(list(map(run_json, runs)))
    else:
        click.echo(runs_table(runs))


@thread.command()
@click.argument("name", metavar="ID")
@repo_option
@format_option()
def kill(name: str, repo: Path, output: str) -> None:
    """Stop a run, named by its id or its feature. Finished tasks are kept."""

    repository = Repo.open(repo)
    named = [run for run in read_runs(repository) if name in (run.id, run.feature)]
    if not named:
        raise UsageError(f"No run has the id or feature {name!r}. `morph thread list` shows them.")
    stop(repository, named[-1].id)
    run = next(run for run in read_runs(repository, named[-1].feature) if run.id == named[-1].id)
    if output == "json":
        echo_json(run_json(run))
    else:
        ended = "has stopped" if named[-1].status is RunStatus.RUNNING else f"was not running: it is {run.status}"
        click.echo(plain(f"Run {run.id} of {run.feature} {ended}."))


@thread.command()
@click.argument("feature")
@click.option("--pr", type=click.IntRange(1), required=True)
@click.option("--sha", required=True)
@click.option("--branch", required=True)
@repo_option
def admit(feature: str, pr: int, sha: str, branch: str, repo: Path) -> None:
    """For workflows: check that agents may work on a pull request."""
    from bot.agents.commits.publishing import connect  # It imports PyGithub.

    runners.admit(Repo.open(repo), connect().pull(pr), sha, branch, feature)


@thread.command()
@click.argument("feature")
@click.argument("bundles", nargs=-1, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--from", "start", metavar="REF", required=True, help="The commit that the runners started from.")
@repo_option
def gather(feature: str, bundles: tuple[Path, ...], start: str, repo: Path) -> None:
    """For workflows: join runners' git bundles, and print the commit.

    Exits 1 if any work was left out, or waits for a person.
    """

    commit, problems = runners.gather(Repo.open(repo), feature, start, bundles)
    for problem in problems:
        click.echo(plain(problem), err=True)
    click.echo(commit)
    click.get_current_context().exit(1 if problems else 0)
