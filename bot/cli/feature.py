"""`morph feature`: create, list, show, advance and archive."""

from dataclasses import asdict
from datetime import datetime
from pathlib import Path

import click

from bot.check.feature_status import Standing, Workspace
from bot.check.features import find_feature, findings_of, requirements_in
from bot.cli.options import echo_json, format_option, repo_option
from bot.config.load import load_settings
from bot.config.rules import configured
from bot.model.features import Layout, Role
from bot.model.workflows import Detection, Workflow
from bot.onboarding import features as scaffolding
from bot.policy.gates.workflow_detection import ceremony, detect
from bot.render.escape import plain, plain_lines
from bot.render.features import feature_details, feature_json, feature_table, feature_text


@click.group()
def feature() -> None:
    """Create, list, show, advance and archive features."""


@feature.command()
@click.argument("name")
@click.option("--request", required=True, help="What the feature is for, in your own words.")
@click.option("--workflow", type=click.Choice([*map(str, Workflow)]), help="By default, detected from the request.")
@click.option("--layout", type=click.Choice([*map(str, Layout)]), help="By default, the one that the repository uses.")
@repo_option
@format_option()
def create(name: str, request: str, workflow: str | None, layout: str | None, repo: Path, output: str) -> None:
    """Start a feature's first document."""
    from bot.onboarding.init import ignore_warnings

    workspace = Workspace.open(repo)
    detection = Detection(Workflow(workflow), 1.0, ("asked for",)) if workflow else detect(request, None)
    # Between the lighter workflows, each pull request's size will decide better than the request's words.
    recorded = detection.workflow if workflow or ceremony(detection.workflow) > ceremony(Workflow.STANDARD) else None
    written = scaffolding.create(workspace, name, request, recorded, Layout(layout) if layout else None, _now())
    about = (
        f"Workflow: {detection.workflow}, with {detection.confidence:.0%} confidence: {'; '.join(detection.reasons)}."
    )
    lines = [f"Wrote {written.path}.", about]
    _report(workspace.standing(written.folder), output, lines, wrote=written.path, **asdict(detection))
    for warning in ignore_warnings(workspace.repo, [written.path]) if workspace.repo else ():
        click.echo(plain(f"{warning} Until then morph does not see it."), err=True)


@feature.command("list")
@repo_option
@format_option()
def list_features(repo: Path, output: str) -> None:
    """List every feature, archived ones included."""
    features = [(each.feature, each.phase) for each in Workspace.open(repo).standings()]
    for fault in (fault for each, _ in features for fault in each.unreadable):
        click.echo(plain(str(fault)), err=True)
    if output == "json":
        echo_json([feature_json(*each) for each in features])
    else:
        click.echo(feature_table(features) if features else "No features yet. Start one with `morph feature create`.")


@feature.command()
@click.argument("name")
@repo_option
@format_option()
def show(name: str, repo: Path, output: str) -> None:
    """Show a feature's phase, documents, tasks, findings and audit trail."""
    from bot.check.records import read_trail
    from bot.render.audit import trail_text
    from bot.render.stats import json_values

    workspace = Workspace.open(repo)
    standing = workspace.standing(name)
    shown = standing.feature
    settings = load_settings(workspace.tree)
    findings = configured(findings_of(workspace.tree, shown), settings)
    trail = read_trail(workspace.repo, settings, shown.name) if workspace.repo else []
    _report(
        standing,
        output,
        [feature_text(shown, standing.phase, standing.approved, findings), *(["", trail_text(trail)] if trail else [])],
        approved=standing.approved,
        approvals=json_values(trail),
        **feature_details(shown, requirements_in(workspace.tree, shown), findings),
    )


@feature.command()
@click.argument("name")
@click.option("--uiux", is_flag=True, help="Go through the optional uiux phase.")
@repo_option
@format_option()
def advance(name: str, uiux: bool, repo: Path, output: str) -> None:
    """Start the next document, or say what is in the way."""
    workspace = Workspace.open(repo)
    written = scaffolding.advance(workspace, workspace.standing(name), uiux=uiux)
    standing = workspace.standing(written.folder)
    lines = [f"Wrote {written.path}.", f"{standing.feature.name} is in the {standing.phase} phase."]
    _report(standing, output, lines, wrote=written.path)


@feature.command()
@click.argument("name")
@click.option("--force", is_flag=True, help="Archive it even if it is not finished.")
@repo_option
@format_option()
def archive(name: str, force: bool, repo: Path, output: str) -> None:
    """Move a finished feature into its layout's archive."""
    workspace = Workspace.open(repo)
    found = find_feature(workspace.tree, name)
    target = scaffolding.archive(workspace, found, _now(), force=force)
    lines = [f"Moved {found.path} to {target}."]
    if found.layout is Layout.OPENSPEC and Role.SPEC in found.roles:
        lines.append("openspec/specs is as it was: only `openspec archive` applies a change's deltas to it.")
    _report(workspace.standing(target), output, lines)


def _report(standing: Standing, output: str, lines: list[str], **more: object) -> None:
    if output == "json":
        echo_json(feature_json(standing.feature, standing.phase) | more)
    else:
        click.echo(plain_lines("\n".join(lines)))


def _now() -> datetime:
    return datetime.now().astimezone()
