"""`morph feature`: create, list, show, advance and archive."""

from dataclasses import asdict
from datetime import datetime
from pathlib import Path

import click

from bot.check.records import read_trail
from bot.check.specs.feature_status import FeatureStatus, ProjectFiles
from bot.check.specs.features import FeatureFinder, findings_of
from bot.check.specs.trace import specified_features
from bot.cli.options import echo_json, format_option, repo_option
from bot.config.load import load_settings
from bot.config.rules import configured
from bot.model.specs.workflows import Detection, Workflow
from bot.onboarding import features as scaffolding
from bot.onboarding.init import ignore_warnings
from bot.policy.gates.workflow_detection import ceremony, detect
from bot.render.audit import trail_json, trail_text
from bot.render.escape import plain, plain_lines
from bot.render.features import feature_details, feature_json, feature_table, feature_text
from bot.specs.layouts import CONVENTIONS


@click.group()
def feature() -> None:
    """Create, list, show, advance and archive features."""


@feature.command()
@click.argument("name")
@click.option("--request", required=True, help="What the feature is for, in your own words.")
@click.option("--workflow", type=click.Choice([*map(str, Workflow)]), help="By default, detected from the request.")
@click.option("--layout", help=f"{', '.join(CONVENTIONS)}, or your own. By default, the one in use.")
@repo_option
@format_option()
def create(name: str, request: str, workflow: str | None, layout: str | None, repo: Path, output: str) -> None:
    """Start a feature's first document."""
    workspace = ProjectFiles.open(repo)
    detection = Detection(Workflow(workflow), 1.0, ("asked for",)) if workflow else detect(request, None)
    # Between the lighter workflows, each pull request's size will decide better than the request's words.
    recorded = detection.workflow if workflow or ceremony(detection.workflow) > ceremony(Workflow.STANDARD) else None
    written = scaffolding.create(workspace, name, request, recorded, layout, _now())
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
    features = [(status.feature, status.phase) for status in ProjectFiles.open(repo).standings()]
    for fault in (fault for listed, _ in features for fault in listed.unreadable):
        click.echo(plain(str(fault)), err=True)
    if output == "json":
        echo_json([feature_json(listed, phase) for listed, phase in features])
    else:
        click.echo(feature_table(features) if features else "No features yet. Start one with `morph feature create`.")


@feature.command()
@click.argument("name")
@repo_option
@format_option()
def show(name: str, repo: Path, output: str) -> None:
    """Show a feature's phase, documents, tasks, findings and audit trail."""
    workspace = ProjectFiles.open(repo)
    standing = workspace.standing(name)
    shown = standing.feature
    settings = load_settings(workspace.tree)
    findings = configured(findings_of(workspace.tree, shown, settings), settings)
    folder = FeatureFinder(workspace.tree, settings).folder_named(shown.path)
    (specified,) = specified_features(workspace.tree, [(folder, shown)])
    trail = read_trail(workspace.repo, settings, shown.name) if workspace.repo else []
    _report(
        standing,
        output,
        [feature_text(shown, standing.phase, standing.approved, findings), *(["", trail_text(trail)] if trail else [])],
        approved=standing.approved,
        approvals=trail_json(trail),
        **feature_details(shown, specified.requirements, findings),
    )


@feature.command()
@click.argument("name")
@click.option("--uiux", is_flag=True, help="Go through the optional uiux phase.")
@repo_option
@format_option()
def advance(name: str, uiux: bool, repo: Path, output: str) -> None:
    """Start the next document, or say what is in the way."""
    workspace = ProjectFiles.open(repo)
    written = scaffolding.advance(workspace, workspace.standing(name), uiux=uiux)
    standing = workspace.standing(written.folder)
    lines = [f"Wrote {written.path}.", f"{standing.feature.name} is in the {standing.phase} phase."]
    _report(standing, output, lines, wrote=written.path)


@feature.command()
@click.argument("name")
@click.option("--force", is_flag=True, help="Archive it even if it is not finished.")
@click.option("--skip-specs", is_flag=True, help="Leave OpenSpec's living specs as they are.")
@repo_option
@format_option()
def archive(name: str, force: bool, skip_specs: bool, repo: Path, output: str) -> None:
    """Move a finished feature into its layout's archive, and apply its OpenSpec deltas."""
    workspace = ProjectFiles.open(repo)
    archived = scaffolding.archive(workspace, name, _now(), force=force, skip_specs=skip_specs)
    lines = [f"Moved {archived.source} to {archived.target}."]
    lines += [f"Applied its deltas to {path}." for path in archived.living_specs]
    _report(workspace.standing(archived.target), output, lines, applied=archived.living_specs)


def _report(standing: FeatureStatus, output: str, lines: list[str], **more: object) -> None:
    if output == "json":
        echo_json(feature_json(standing.feature, standing.phase) | more)
    else:
        click.echo(plain_lines("\n".join(lines)))


def _now() -> datetime:
    return datetime.now().astimezone()
