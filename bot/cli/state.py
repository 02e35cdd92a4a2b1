"""`morph state`."""

import sys
from datetime import UTC, datetime
from pathlib import Path

import click

from bot.agents.records import read_runs
from bot.check.records import read_history
from bot.check.specs.feature_status import ProjectFiles
from bot.cli.options import echo_json, json_only_option, repo_option
from bot.config.load import load_settings
from bot.git.repo import Repo
from bot.insights.authors import all_authors
from bot.ledger.local import ledger_tip
from bot.render.insights.state import state_json


@click.command()
@json_only_option
@repo_option
def state(repo: Path) -> None:
    """Print everything that morph knows as one JSON document."""
    repository = Repo.open(repo)
    workspace = ProjectFiles(repository.root, repository)
    settings = load_settings(workspace.tree)
    history = read_history(repository, settings, read_runs(repository))
    now = max([datetime.now(UTC), *history.times])
    project = {"name": repository.root.name, "mode": settings.mode, "ledger": ledger_tip(repository)}
    features = [(standing.feature, standing.phase) for standing in workspace.standings()]
    document = state_json(project, features, history, all_authors(history, settings, now))
    # Indenting takes Python several times as long, and a program has no use for it.
    echo_json(document, indent=2 if sys.stdout.isatty() else None)
