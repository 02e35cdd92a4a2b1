import json
import os
import sys
import webbrowser
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import click

from bot.cli.options import echo_json, format_option, repo_option
from bot.git.repo import Repo
from bot.github.admin import Admin
from bot.model.errors import MorphError
from bot.onboarding.app.steps import set_up_app
from bot.onboarding.init import Installation, InstallRequest, action_for, install, replaceable_decider
from bot.onboarding.ruleset import GATE_STATUS, apply_rulesets, rulesets
from bot.onboarding.setup import connect, read_setup
from bot.onboarding.templates import Template
from bot.render.escape import plain


class _TerminalGuide:
    def say(self, text: str) -> None:
        click.echo(plain(text))

    def open_page(self, instruction: str, url: str) -> None:
        click.echo(f"{plain(instruction)}: {url}")
        webbrowser.open(url)

    def confirm(self, question: str) -> bool:
        return click.confirm(question, default=True)


@click.command()
@repo_option
@click.option("--action", metavar="OWNER/REPO@REF", help="Your copy of morph. By default, where this one came from.")
@click.option(
    "--template",
    type=click.Choice(Template, case_sensitive=False),
    help="`private` is one file, for private repositories; `hardened` acts as a GitHub App, and needs --app-id.",
)
@click.option("--app-id", type=click.IntRange(min=1), help="A GitHub App that you have set up by hand.")
@click.option("--no-app", is_flag=True, help="With --apply in a terminal: use GITHUB_TOKEN, and set up no App.")
@click.option(
    "--add", type=click.Choice(["implement", "prove", "weekly"]), multiple=True, help="Write this workflow too."
)
@click.option("--apply", is_flag=True, help="Set things up on GitHub, with an admin's GITHUB_TOKEN or GH_TOKEN.")
@format_option()
def init(
    repo: Path,
    action: str | None,
    template: Template | None,
    app_id: int | None,
    no_app: bool,
    add: tuple[str, ...],
    apply: bool,
    output: str,
) -> None:
    """Add morph's workflows and configuration to a repository.

    With --apply it also creates the rulesets and, in a terminal, sets up a GitHub App for morph to act as.
    """
    if template and (template is Template.HARDENED) != bool(app_id):
        raise click.UsageError("--template hardened and --app-id go together.")
    clone = Repo.open(repo)
    admin = connect(clone) if apply else None
    setup = read_setup(clone)
    action = action_for(clone, setup, action)

    is_free_to_choose = not (template or app_id or no_app) and output != "json"
    if admin and is_free_to_choose and _is_at_a_terminal():
        app_id = set_up_app(admin, _TerminalGuide())
        decider = replaceable_decider(clone, setup)
        replace = decider is not None and click.confirm(f"Replace {plain(decider)} with the App's?", default=True)
        request = InstallRequest(action, Template.HARDENED, add, replace, admin.repository().in_organization)
    else:
        request = InstallRequest(action, template or _fitting_template(clone, admin, app_id), add)
    done = install(clone, setup, request)

    applied = apply_rulesets(admin, done.decider_path, app_id) if admin else iter(())
    bodies = [ruleset.body for ruleset in rulesets(app_id)]
    if output == "json":
        files = {"written": done.written, "kept": done.kept, "warnings": done.warnings}
        echo_json({"action": done.action, **files, "rulesets": bodies, "applied": dict(applied)})
        return
    for line in _report(done):
        click.echo(plain(line))
    for name, outcome in applied:
        click.echo(plain(f"Ruleset `{name}`: {outcome}."))
    # The rulesets for GITHUB_TOKEN are the wrong ones for a repository whose workflow acts as an App.
    has_its_own_rulesets = bool(setup.workflows.call and setup.workflows.call.as_app) and not app_id
    if not admin and not has_its_own_rulesets:
        click.echo(f"\nThese rulesets require {GATE_STATUS}, which admins can bypass, and protect the ledger:\n")
        click.echo("\n".join(json.dumps(body) for body in bodies))
    click.echo("\nNext:")
    for number, step in enumerate(_next_steps(done, app_id, has_applied=apply), start=1):
        click.echo(f"  {number}. {step}")


def _is_at_a_terminal() -> bool:
    return sys.stdin.isatty() and sys.stdout.isatty() and not os.environ.get("CI")


def _fitting_template(clone: Repo, admin: Admin | None, app_id: int | None) -> Template:
    """The default template works everywhere, so it is the answer wherever GitHub cannot be asked."""
    if app_id:
        return Template.HARDENED
    with suppress(MorphError):
        repository = (admin or connect(clone)).repository()
        # The one-file template does not hear of reviews on forks.
        if repository.private and not repository.allows_forks:
            return Template.PRIVATE
    return Template.DEFAULT


def _next_steps(done: Installation, app_id: int | None, has_applied: bool) -> Iterator[str]:
    if done.written:
        yield "Commit the new files, and merge them into the default branch."
    if done.written or not has_applied:
        command = f"morph init --apply --app-id {app_id}" if app_id else "morph init --apply"
        yield f"With an admin's GITHUB_TOKEN, run `{command}` to put the rulesets in force."
    yield "Run `morph doctor`."


def _report(done: Installation) -> Iterator[str]:
    setup = done.found
    specs = ", ".join(f"{count} in the {layout} layout" for layout, count in setup.features.items())
    ci = ", ".join(file.name for file in setup.workflows.ci(setup.default_branch))
    yield f"Features  {specs or 'none yet; `morph feature create` starts one'}"
    yield f"CI        {ci or 'none found'}"
    yield f"Action    {done.action}"
    for path in done.written:
        yield f"Wrote     {path}"
    for path in done.kept:
        yield f"Kept      {path}"
    for warning in done.warnings:
        yield f"Warning   {warning}"
