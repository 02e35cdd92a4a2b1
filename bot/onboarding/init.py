"""Adds morph's files to a repository, and overwrites nothing unless the user has said so."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from bot.config.settings import CONFIG_PATH
from bot.git.repo import Repo
from bot.model.errors import UsageError
from bot.model.evidence.proof import PROVE_WORKFLOW
from bot.onboarding.installed_workflows import DECIDER_PATH, SIGNAL_PATH, Workflows, needs_signal
from bot.onboarding.location import action_location, origin_of
from bot.onboarding.setup import Setup
from bot.onboarding.templates import Template, configuration, extra_workflow, workflows_for


@dataclass(frozen=True)
class InstallRequest:
    action: str
    template: Template
    extras: Collection[str] = ()
    replace_decider: bool = False
    """The user has agreed to have morph's existing workflow replaced."""
    reads_teams: bool = False
    """The App has been given the permission to read an organization's members."""


@dataclass(frozen=True)
class Installation:
    found: Setup
    """What the repository had before anything was written."""
    action: str
    written: tuple[str, ...]
    kept: tuple[str, ...]
    warnings: tuple[str, ...]

    @property
    def decider_path(self) -> str:
        return self.found.workflows.decider.path if self.found.workflows.decider else DECIDER_PATH


def action_for(repo: Repo, setup: Setup, given: str | None) -> str:
    """Returns the copy of morph that the workflows are to use. Whatever would stop the install is raised here."""
    if setup.config_error:
        raise setup.config_error
    if given is None and setup.workflows.call:
        return setup.workflows.call.uses
    return action_location(given, origin_of(repo))


def replaceable_decider(repo: Repo, setup: Setup) -> str | None:
    """Returns the path of morph's workflow if it does not act as an App, and is a file that can be written."""
    decider = setup.workflows.decider
    call = setup.workflows.call
    if not decider or (call and call.own_token) or (repo.root / decider.path).is_symlink():
        return None
    return decider.path


def install(repo: Repo, setup: Setup, request: InstallRequest) -> Installation:
    files = _files(setup, request)
    new, kept = _new_and_kept(repo.root, setup.workflows, files)
    for path in new:
        _check_folders(repo.root, path)

    warnings = []
    decider = setup.workflows.decider
    if decider and request.replace_decider:
        _check_folders(repo.root, decider.path)
        warnings += _set_aside(repo, decider.path)
        kept.remove(decider.path)
        new[decider.path] = files[DECIDER_PATH]
    else:
        warnings += _warnings(setup, request.template)
    if "prove" in request.extras:
        warnings += _prove_warnings(setup)

    for path, text in new.items():
        (repo.root / path).parent.mkdir(parents=True, exist_ok=True)
        with (repo.root / path).open("xb") as target:
            target.write(text.encode())
    return Installation(setup, request.action, tuple(new), tuple(kept), (*ignore_warnings(repo, new), *warnings))


def _new_and_kept(root: Path, workflows: Workflows, files: Mapping[str, str]) -> tuple[dict[str, str], list[str]]:
    """Returns the files that are missing, and the paths of those that the repository has already."""
    # morph's workflows are known by name, so one in a renamed file must not be written a second time.
    known_by_name = {DECIDER_PATH: workflows.decider, SIGNAL_PATH: workflows.signal}
    new = {}
    kept = []
    for path, text in files.items():
        if existing := known_by_name.get(path):
            kept.append(existing.path)
        elif (root / path).exists() or (root / path).is_symlink():
            kept.append(path)
        else:
            new[path] = text
    return new, kept


def _set_aside(repo: Repo, path: str) -> list[str]:
    """Removes a file. One that is not committed as it stands is renamed instead, and a warning is returned."""
    if not repo.run("status", "--porcelain", "--ignored", "--", path):
        (repo.root / path).unlink()
        return []
    copy = f"{path}.old"
    number = 0
    while (repo.root / copy).exists():
        number += 1
        copy = f"{path}.old{number}"
    (repo.root / path).rename(repo.root / copy)
    return [f"{path} was not committed, so the old one is kept as {copy}."]


def _files(setup: Setup, request: InstallRequest) -> dict[str, str]:
    """Returns the text of every file that the repository should have, by path."""
    workflows = setup.workflows
    has_agents = "implement" in request.extras or workflows.by_file(setup.settings.implement_workflow) is not None
    dispatches = has_agents or bool(setup.settings.merge.dispatch)
    ci_names = [file.name for file in workflows.ci(setup.default_branch)]
    if "prove" in request.extras:
        ci_names.append(PROVE_WORKFLOW)
    files = workflows_for(request.template, request.action, ci_names, dispatches, request.reads_teams)
    if workflows.decider and not needs_signal(workflows.decider) and not request.replace_decider:
        files.pop(SIGNAL_PATH, None)
    for name in request.extras:
        files |= extra_workflow(name, request.action)
    deployments = [file.file_name for file in workflows.deployments(setup.default_branch)]
    files[CONFIG_PATH] = configuration(deployments, setup.has_codeowners)
    return files


def _check_folders(root: Path, path: str) -> None:
    for name in Path(path).parents[:-1]:
        folder = root / name
        if folder.is_symlink() or (folder.exists() and not folder.is_dir()):
            raise UsageError(f"{name} must be a real folder to hold {path}. Move it away. Nothing was written.")


def ignore_warnings(repo: Repo, paths: Collection[str]) -> list[str]:
    if not paths:
        return []
    listing = repo.run("ls-files", "--others", "--ignored", "--exclude-standard", "--", *paths)
    return [f"git ignores {path}. Add it with `git add --force`." for path in listing.splitlines()]


def _warnings(setup: Setup, template: Template) -> Iterator[str]:
    workflows = setup.workflows
    hardened = template is Template.HARDENED
    yield from map(str, workflows.unreadable)
    if decider := workflows.decider:
        if not workflows.call or (hardened and not workflows.call.own_token):
            yield f"{decider.path} is not the {template} template. To replace it, delete it and run this again."
    elif not hardened:
        for file in workflows.deployments(setup.default_branch):
            if file.file_name not in setup.settings.merge.dispatch:
                yield f"{file.path} will not run when morph merges. `morph doctor` gives the fix."


def _prove_warnings(setup: Setup) -> Iterator[str]:
    if not (setup.settings.tests.command or setup.settings.prove.command):
        yield f"`morph prove` needs `tests.command`. Set it in {CONFIG_PATH} before you merge the workflow."
    decider = setup.workflows.decider
    if decider and PROVE_WORKFLOW not in decider.filter("workflow_run", "workflows"):
        yield f'Add "{PROVE_WORKFLOW}" to `workflows:` in {decider.path}, so that morph wakes when it ends.'
