"""Adds morph's files to a repository, and overwrites nothing."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from pathlib import Path

from bot.config.settings import CONFIG_PATH
from bot.git.repo import Repo
from bot.model.errors import UsageError
from bot.model.proof import PROVE_WORKFLOW
from bot.onboarding.location import action_location, origin_of
from bot.onboarding.setup import Setup, read_setup
from bot.onboarding.templates import Template, configuration, extra_workflow, workflows_for
from bot.onboarding.workflow_files import DECIDER_PATH, SIGNAL_PATH


@dataclass(frozen=True)
class Installation:
    found: Setup
    """Before anything was written."""
    action: str
    written: tuple[str, ...]
    kept: tuple[str, ...]
    warnings: tuple[str, ...]

    @property
    def decider_path(self) -> str:
        return self.found.workflows.decider.path if self.found.workflows.decider else DECIDER_PATH


def install(repo: Repo, action: str | None, template: Template, extras: Collection[str]) -> Installation:
    setup = read_setup(repo)
    if setup.config_error:
        raise setup.config_error
    workflows = setup.workflows
    in_use = workflows.call.uses if workflows.call and action is None else None
    action = in_use or action_location(action, origin_of(repo))
    files = _files(setup, action, template, extras)

    # morph's workflows are known by name, so a renamed file must not get a twin.
    renamed = {DECIDER_PATH: workflows.decider, SIGNAL_PATH: workflows.signal}
    kept = {}
    for path in files:
        if existing := renamed.get(path):
            kept[path] = existing.path
        elif (repo.root / path).exists() or (repo.root / path).is_symlink():
            kept[path] = path
    new = [path for path in files if path not in kept]
    for path in new:
        _check_folders(repo.root, path)
    for path in new:
        (repo.root / path).parent.mkdir(parents=True, exist_ok=True)
        with (repo.root / path).open("xb") as target:
            target.write(files[path].encode())
    warnings = (*ignore_warnings(repo, new), *_warnings(setup, template))
    if "prove" in extras:
        warnings += tuple(_prove_warnings(setup))
    return Installation(setup, action, tuple(new), tuple(kept.values()), warnings)


def _files(setup: Setup, action: str, template: Template, extras: Collection[str]) -> dict[str, str]:
    workflows, settings, branch = setup.workflows, setup.settings, setup.default_branch
    dispatches = bool(
        settings.merge.dispatch or workflows.by_file(settings.implement_workflow) or "implement" in extras
    )
    wakers = [file.name for file in workflows.ci(branch)]
    if "prove" in extras:
        wakers.append(PROVE_WORKFLOW)
    files = workflows_for(template, action, wakers, dispatches)
    if workflows.decider and not workflows.decider.needs_signal:
        files.pop(SIGNAL_PATH, None)
    for name in extras:
        files |= extra_workflow(name, action)
    deployments = [file.file for file in workflows.deployments(branch)]
    return {**files, CONFIG_PATH: configuration(bool(setup.features), deployments)}


def _check_folders(root: Path, path: str) -> None:
    for name in Path(path).parents[:-1]:
        folder = root / name
        if folder.is_symlink() or (folder.exists() and not folder.is_dir()):
            raise UsageError(f"{name} must be a real folder to hold {path}. Move it away. Nothing was written.")


def ignore_warnings(repo: Repo, paths: Collection[str]) -> list[str]:
    listing = repo.run("ls-files", "--others", "--ignored", "--exclude-standard", "--", *paths) if paths else ""
    return [f"git ignores {path}. Add it with `git add --force`." for path in listing.splitlines()]


def _warnings(setup: Setup, template: Template) -> Iterator[str]:
    workflows, hardened = setup.workflows, template is Template.HARDENED
    yield from map(str, workflows.unreadable)
    if decider := workflows.decider:
        if not workflows.call or (hardened and not workflows.call.own_token):
            yield f"{decider.path} is not the {template} template. To replace it, delete it and run this again."
    elif not hardened:
        for file in workflows.deployments(setup.default_branch):
            if file.file not in setup.settings.merge.dispatch:
                yield f"{file.path} will not run when morph merges. `morph doctor` gives the fix."


def _prove_warnings(setup: Setup) -> Iterator[str]:
    if not (setup.settings.tests.command or setup.settings.prove.command):
        yield f"`morph prove` needs `tests.command`. Set it in {CONFIG_PATH} before you merge the workflow."
    decider = setup.workflows.decider
    if decider and PROVE_WORKFLOW not in decider.filter("workflow_run", "workflows"):
        yield f'Add "{PROVE_WORKFLOW}" to `workflows:` in {decider.path}, so that morph wakes when it ends.'
