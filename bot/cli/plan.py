"""`morph plan`: which of a feature's tasks can run side by side."""

import json
from pathlib import Path

import click

from bot.agents import schedule
from bot.check.specs.feature_status import ProjectFiles
from bot.check.specs.features import find_feature, require_order
from bot.cli.options import echo_json, format_option, repo_option
from bot.render.features import plan_text
from bot.specs import graph


@click.command()
@click.argument("name", metavar="FEATURE")
@click.option("--matrix", is_flag=True, help="Print a GitHub Actions matrix that gives each squad a runner.")
@repo_option
@format_option()
def plan(name: str, matrix: bool, repo: Path, output: str) -> None:
    """Show the groups of tasks that can run side by side, and the critical path."""
    tree = ProjectFiles.open(repo).tree
    feature = find_feature(tree, name)
    require_order(feature)
    if matrix:
        click.echo(json.dumps(schedule.matrix(tree, feature)))
        return
    groups, critical_path = graph.groups(feature.tasks), graph.critical_path(feature.tasks)
    if output == "json":
        echo_json({"groups": groups, "critical_path": critical_path, "ready": graph.ready(feature.tasks)})
    else:
        click.echo(plan_text(feature.tasks, groups, critical_path) if groups else "This feature has no tasks yet.")
