import json
from collections.abc import Iterator
from pathlib import Path

import click

from bot.cli.options import echo_json, format_option, repo_option
from bot.git.repo import Repo
from bot.onboarding.init import Installation, install
from bot.onboarding.ruleset import GATE_STATUS, apply_rulesets, rulesets
from bot.onboarding.setup import connect
from bot.onboarding.templates import Template
from bot.render.escape import plain


@click.command()
@repo_option
@click.option("--action", metavar="OWNER/REPO@REF", help="Your copy of morph. By default, where this one came from.")
@click.option(
    "--template",
    type=click.Choice(Template, case_sensitive=False),
    help="`private` is one file, for private repositories; `hardened` acts as a GitHub App, and needs --app-id.",
)
@click.option(
    "--app-id", type=click.IntRange(min=1), help="The GitHub App that alone may post the gate and the ledger."
)
@click.option(
    "--add", type=click.Choice(["implement", "prove", "weekly"]), multiple=True, help="Write this workflow too."
)
@click.option("--apply", is_flag=True, help="Create the rulesets on GitHub, with an admin's GITHUB_TOKEN or GH_TOKEN.")
@format_option()
def init(
    repo: Path,
    action: str | None,
    template: Template | None,
    app_id: int | None,
    add: tuple[str, ...],
    apply: bool,
    output: str,
) -> None:
    """Add morph's workflows and configuration to a repository. Nothing is overwritten."""
    template = template or (Template.HARDENED if app_id else Template.DEFAULT)
    if (template is Template.HARDENED) != bool(app_id):
        raise click.UsageError("--template hardened and --app-id go together.")
    clone = Repo.open(repo)
    admin = connect(clone) if apply else None
    done = install(clone, action, template, add)
    applied = apply_rulesets(admin, done.decider_path, app_id) if admin else iter(())
    bodies = [ruleset.body for ruleset in rulesets(app_id)]
    if output == "json":
        files = {"written": done.written, "kept": done.kept, "warnings": done.warnings}
        echo_json({"action": done.action, **files, "rulesets": bodies, "applied": dict(applied)})
        return
    for line in _report(done):
        click.echo(plain(line))
    if admin:
        for name, outcome in applied:
            click.echo(plain(f"Ruleset `{name}`: {outcome}."))
    else:
        click.echo(f"\nThese rulesets require {GATE_STATUS}, which admins can bypass, and protect the ledger:\n")
        click.echo("\n".join(map(json.dumps, bodies)))
    steps = ["Commit the new files, and merge them into the default branch."] if done.written else []
    if not admin or done.written:
        again = f"morph init --apply{f' --app-id {app_id}' if app_id else ''}"
        steps.append(f"With an admin's GITHUB_TOKEN, run `{again}` to put the rulesets in force.")
    click.echo("\nNext:")
    for number, step in enumerate([*steps, "Run `morph doctor`."], 1):
        click.echo(f"  {number}. {step}")


def _report(done: Installation) -> Iterator[str]:
    setup, workflows = done.found, done.found.workflows
    specs = ", ".join(f"{count} in the {layout} layout" for layout, count in setup.features.items())
    yield f"Features  {specs or 'none yet; `morph feature create` starts one'}"
    yield f"CI        {', '.join(file.name for file in workflows.ci(setup.default_branch)) or 'none found'}"
    yield f"Action    {done.action}"
    yield from (f"Wrote     {path}" for path in done.written)
    yield from (f"Kept      {path}" for path in done.kept)
    yield from (f"Warning   {warning}" for warning in done.warnings)
