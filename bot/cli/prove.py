import secrets
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import click
from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from bot.agents.process.processes import Processes
from bot.check.local import default_base
from bot.cli.options import echo_json, format_option, repo_option
from bot.config.load import load_settings
from bot.git.repo import Repo
from bot.model.errors import UsageError
from bot.prove import plan
from bot.render.escape import plain, plain_lines
from bot.render.evidence import evidence_markdown, proof_json, proof_text

_SHOWN_OUTPUT = 2_000


@click.command()
@click.option("--base", metavar="REF", help="What the change goes into. By default the repository's default branch.")
@click.option("--jobs", type=click.IntRange(min=1), help="How many runs of the tests go side by side.")
@format_option("markdown")
@repo_option
def prove(base: str | None, jobs: int | None, output: str, repo: Path) -> None:
    """See whether the tests would notice if the change were undone, or a changed function did nothing.

    Runs `tests.command` in temporary copies of the working tree. Exits with 0 whatever the answers are.
    """
    clone = Repo.open(repo)
    start = _merge_base(clone, base)
    with clone.with_working_tree() as (view, head):
        settings = load_settings(view.tree(head))
    run_id = secrets.token_hex(4)
    processes = Processes(run_id, clone.common_dir / "morph" / f"stop-{run_id}")
    with _exiting_on_termination(), _progress() as progress:
        proof = plan.prove(clone, start, settings, processes, jobs, progress)
    if output == "json":
        # By default, CI checks out a merge whose second parent is the pull request's head.
        commits = [commit for commit in map(clone.find, ("HEAD", "HEAD^2")) if commit]
        echo_json({**proof_json(proof), "commits": commits})
    elif output == "markdown":
        click.echo("\n\n".join(evidence_markdown(None, proof)))
    else:
        click.echo(proof_text(proof))


def _merge_base(repo: Repo, base: str | None) -> str:
    name = base or default_base(repo)
    if name and (commit := repo.merge_base(repo.resolve(name), repo.resolve("HEAD"))):
        return commit
    raise UsageError(
        "There is no commit to compare with. Pass --base; in a shallow clone, run `git fetch --unshallow`."
    )


@contextmanager
def _exiting_on_termination() -> Iterator[None]:
    """Turns a request to terminate into an ordinary exit. An ordinary exit removes the copies."""
    usual = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, usual)


@contextmanager
def _progress() -> Iterator[plan.ProofProgress]:
    """Draws a bar on standard error, if that is a terminal."""
    columns = TextColumn("{task.description}", markup=False), BarColumn(20), MofNCompleteColumn(), TimeElapsedColumn()
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, disable=not sys.stderr.isatty()) as bar:
        task = bar.add_task("Copying the checkout", total=None)

        def started(command: str, steps: int) -> None:
            bar.reset(task, total=steps, description=plain(command)[:50])

        def failed(output: str) -> None:
            text = plain_lines(output)[-_SHOWN_OUTPUT:]
            console.out(f"The tests fail before anything is altered. Their output ends:\n{text}\n", highlight=False)

        yield plan.ProofProgress(started, lambda: bar.advance(task), failed)
