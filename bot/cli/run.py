"""`morph run`."""

import os
from pathlib import Path
from typing import Any

import click

from bot.agents.records import runs_folder
from bot.agents.run import RunRequest, run_feature
from bot.cli.options import echo_json, format_option, repo_option
from bot.cli.progress import watcher
from bot.git.repo import Repo
from bot.model.errors import UsageError
from bot.model.runs import RunStatus, Strategy, Thread
from bot.render.runs import run_json, summary


@click.command()
@click.argument("feature")
@click.option("--agent", metavar="NAME", help="claude, codex, gemini, or a name in .morph/agents.yml.")
@click.option(
    "--agent-command", "command", metavar="CMD", help="A shell command that reads a prompt on standard input."
)
@click.option("--thread", type=click.Choice(list(map(str, Thread))), help="By default morph chooses.")
@click.option("--max-concurrent", "workers", type=click.IntRange(1, 64), metavar="N", help="Workers; 3 by default.")
@click.option("--timeout", "seconds", type=click.IntRange(1), default=1800, help="Seconds for a turn; 1800 by default.")
@click.option("--strategy", type=click.Choice(list(map(str, Strategy))), help="How fusion picks a candidate.")
@click.option("--select", metavar="NAME", help="Take this candidate of a fusion thread that waits for a choice.")
@click.option("--tasks", metavar="IDS", default="", help="Only these tasks, separated by commas.")
@click.option("--from", "start", metavar="REF", help="Start from this commit. Roles and prompts still come from HEAD.")
@click.option("--login", envvar="GITHUB_ACTOR", help="Whose trust counts. GITHUB_ACTOR by default; without one, low.")
@click.option("--open-pr", is_flag=True, help="Push the branch and open its pull request.")
@repo_option
@format_option()
def run(
    thread: str | None, strategy: str | None, tasks: str, open_pr: bool, repo: Path, output: str, **rest: Any
) -> None:
    """Carry a feature through its phases with a coding agent.

    The work goes to the branch morph/FEATURE, and your checkout is left as it is. The same command resumes.
    """
    if os.name != "posix":
        raise UsageError("morph run needs Linux, macOS or WSL.")
    if not thread and (strategy or rest["select"]):
        thread = Thread.FUSION
    request = RunRequest(
        thread=Thread(thread) if thread else None,
        strategy=Strategy(strategy or Strategy.BEST_OF_N),
        tasks=[task_id.strip() for task_id in tasks.split(",") if task_id.strip()],
        **rest,
    )
    repository = Repo.open(repo)
    publisher = None
    if open_pr:
        from bot.agents.commits.publishing import Publisher  # It imports PyGithub.

        publisher = Publisher(repository)
    with watcher() as watching:
        result = run_feature(repository, request, watching)
    went_well = result.status in (RunStatus.COMPLETED, RunStatus.WAITING)
    if output == "text":
        click.echo(summary(result, str(runs_folder(repository) / result.id)))
    pull = publisher.publish(result) if publisher and went_well else None
    if output == "json":
        echo_json({**run_json(result), "pull_request": pull})
    elif pull:
        click.echo(f"Pull request: {pull}")
    click.get_current_context().exit(0 if went_well else 1)
