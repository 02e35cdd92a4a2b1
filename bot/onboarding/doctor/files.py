"""The checks that need no token."""

import re
from collections.abc import Iterator

from bot.config.settings import CONFIG_PATH
from bot.onboarding.doctor.checks import Diagnosis, DoctorCheck, checks, error, fine, warning
from bot.onboarding.installed_workflows import (
    DECIDER,
    DECIDER_PATH,
    SIGNAL,
    SIGNAL_PATH,
    ActionCall,
    needs_signal,
    wakes_after,
)
from bot.onboarding.setup import Setup
from bot.onboarding.templates import NO_COMMIT, as_listed
from bot.policy.ci.workflow_files import WorkflowFile

_OLDEST_GIT = (2, 38)
_PERMISSIONS = {
    "contents": ("write", "write its ledger or merge"),
    "pull-requests": ("write", "comment"),
    "statuses": ("write", "post morph/gate"),
    "checks": ("read", "see CI's results"),
    "actions": ("read", "see CI's runs and test reports"),
}
_PULL_REQUEST_TYPES = ("opened", "synchronize", "reopened", "edited", "ready_for_review", "closed")
_TYPES_BY_DEFAULT = ("opened", "synchronize", "reopened")
_EVENTS = {
    "issue_comment": (error, "commands go unheard"),
    "schedule": (warning, "an event that GitHub drops leaves a pull request waiting"),
    "status": (warning, "CI outside Actions does not wake morph"),
}


def check_git(version: str) -> DoctorCheck:
    if tuple(map(int, re.findall(r"\d+", version)[:2])) >= _OLDEST_GIT:
        return DoctorCheck("git", fine(f"{version} is recent enough."))
    oldest = ".".join(map(str, _OLDEST_GIT))
    message = f"{version} cannot tell a rebase from a change of content."
    return DoctorCheck("git", error(message, f"Install git {oldest} or later, here and on self-hosted runners."))


def check_files(setup: Setup) -> list[DoctorCheck]:
    configuration = checks("configuration", _configuration(setup), "The configuration is valid.")
    decider, call = setup.workflows.decider, setup.workflows.call
    in_morphs_files = [problem for problem in setup.workflows.unreadable if problem.path in (DECIDER_PATH, SIGNAL_PATH)]
    if in_morphs_files:
        fix = "Correct the file, or delete it and run `morph init`."
        return configuration + checks("workflow", [error(str(problem), fix) for problem in in_morphs_files])
    unreadable = [
        warning(str(problem), "Correct the file; until then these checks leave it out.")
        for problem in setup.workflows.unreadable
    ]
    if not decider or not call:
        missing = error(f"No workflow named `{DECIDER}` runs the action.", "Run `morph init`.")
        return configuration + checks("workflow", [*unreadable, missing])
    workflow = [*unreadable, *_action(decider, call), *_triggers(decider), *_signal(setup, decider)]
    return [
        *configuration,
        *checks("workflow", workflow, f"{decider.path} hears pull requests, reviews and commands."),
        *checks("permissions", _permissions(setup, decider, call), "The workflow asks for what morph needs."),
        *checks("ci", _ci(setup, decider), "Every CI workflow wakes morph when it ends."),
        *checks("deployments", _deployments(setup, call), "A merge by morph skips no deployment that was found."),
    ]


def _configuration(setup: Setup) -> Iterator[Diagnosis]:
    if setup.config_error:
        yield error(str(setup.config_error), "Until this is corrected, morph/gate fails on every pull request.")


def _action(decider: WorkflowFile, call: ActionCall) -> Iterator[Diagnosis]:
    if decider.name != DECIDER:
        yield error(
            f"{decider.path} is not named `{DECIDER}`, so morph can take its own runs for CI.",
            f"Set `name: {DECIDER}`.",
        )
    reference = call.uses.partition("@")[2]
    if reference == NO_COMMIT:
        yield error(f"{decider.path} still has the template's `uses:`.", "Name your copy of morph: OWNER/REPO@SHA.")
    elif reference and not re.fullmatch("[0-9a-f]{40}", reference):
        yield warning(
            f"Whoever can move `{call.uses}` can merge your code.", f"Replace `{reference}` with a full commit SHA."
        )


def _triggers(decider: WorkflowFile) -> Iterator[Diagnosis]:
    for event, (severity, consequence) in _EVENTS.items():
        if event not in decider.triggers:
            yield severity(f"Without the `{event}` trigger, {consequence}.", f"Add it under `on:` in {decider.path}.")
    comment_types = set(decider.filter("issue_comment", "types"))
    if comment_types and not comment_types >= {"created", "edited", "deleted"}:
        yield error(
            "An approval that is edited or deleted would leave morph/gate green.",
            f"Give `issue_comment` in {decider.path} `types: [created, edited, deleted]`.",
        )


def _signal(setup: Setup, decider: WorkflowFile) -> Iterator[Diagnosis]:
    listener = setup.workflows.listener
    event = "pull_request" if needs_signal(decider) else "pull_request_target"
    if not listener:
        yield error(f"No workflow is named `{SIGNAL}`, so a push does not wake morph.", "Run `morph init`.")
        return
    if listener is not decider and not wakes_after(decider, listener):
        yield error(f"`{SIGNAL}` does not wake morph.", _add_to_workflow_run(decider, listener))
    heard: tuple[str, ...] = ()
    if event in listener.triggers:
        heard = listener.filter(event, "types") or _TYPES_BY_DEFAULT
    unheard = [name for name in _PULL_REQUEST_TYPES if name not in heard]
    if unheard:
        yield error(
            f"morph does not hear these pull request events: {', '.join(unheard)}.",
            f"Add them to `on.{event}.types` in {listener.path}.",
        )
    if filters := [key for key in ("paths", "paths-ignore") if listener.filter(event, key)]:
        yield error("Some pull requests would get no verdict.", f"Remove `{filters[0]}` from {listener.path}.")
    if "pull_request_review" not in listener.triggers:
        yield error("A review does not wake morph.", f"Add `pull_request_review` under `on:` in {listener.path}.")


def _permissions(setup: Setup, decider: WorkflowFile, call: ActionCall) -> Iterator[Diagnosis]:
    def grant(permission: str, level: str) -> str:
        if call.own_token:
            return f"Grant it to the App, and ask for `permission-{permission}: {level}` in {decider.path}."
        return f"Put `{permission}: {level}` under the job's `permissions:` in {decider.path}."

    needed = dict(_PERMISSIONS)
    if setup.settings.merge.dispatch:
        needed["actions"] = ("write", "start the workflows in `merge.dispatch`")
    elif setup.workflows.by_file(setup.settings.implement_workflow):
        needed["actions"] = ("write", "obey `/morph implement`")
    for permission, (level, purpose) in needed.items():
        if not call.may(permission, level):
            yield error(f"Without `{permission}: {level}`, morph cannot {purpose}.", grant(permission, level))
    if not call.may("issues", "write"):
        yield warning("Without `issues: write`, morph's merges close no issues.", grant("issues", "write"))
    teams = sorted({name for name in setup.settings.approvals.approvers_of_any_gate if "/" in name})
    can_read_teams = call.own_token and call.may("members", "read")
    if teams and not can_read_teams:
        if call.own_token:
            fix = grant("members", "read")
        else:
            fix = "Name people instead, or use the hardened template."
        yield error(f"morph's token cannot tell who is in {', '.join(teams)}.", fix)


def _ci(setup: Setup, decider: WorkflowFile) -> Iterator[Diagnosis]:
    ci = setup.workflows.ci(setup.default_branch)
    for file in ci:
        if not wakes_after(decider, file):
            yield error(
                f"{file.path} does not wake morph when it ends, so merges wait for the next sweep.",
                _add_to_workflow_run(decider, file),
            )
    if not ci and setup.settings.merge.checks is None:
        yield warning(
            "No workflow runs on pull requests, and morph merges nothing until some check has passed.",
            f"If there is no CI outside Actions either, set `merge.checks: []` in {CONFIG_PATH}.",
        )


def _add_to_workflow_run(decider: WorkflowFile, file: WorkflowFile) -> str:
    return f"Add {as_listed(file.name)} to `on.workflow_run.workflows` in {decider.path}."


def _deployments(setup: Setup, call: ActionCall) -> Iterator[Diagnosis]:
    dispatched = setup.settings.merge.dispatch
    for name in dispatched:
        file = setup.workflows.by_file(name)
        if not file:
            yield error(f"`merge.dispatch` names {name}, which is no workflow's file.", "Give the file's name alone.")
        elif "workflow_dispatch" not in file.triggers:
            yield error(f"morph cannot start {name}.", f"Add `workflow_dispatch:` under `on:` in {file.path}.")
    for file in setup.workflows.deployments(setup.default_branch):
        if call.own_token and file.file_name in dispatched:
            yield warning(f"{file.path} would run twice after a merge.", "Remove it from `merge.dispatch`.")
        elif not call.own_token and file.file_name not in dispatched:
            trigger = "" if "workflow_dispatch" in file.triggers else " and give it a `workflow_dispatch:` trigger"
            yield warning(
                f"{file.path} will not run when morph merges: what GITHUB_TOKEN does starts no workflow.",
                f"Add {file.file_name} to `merge.dispatch` in {CONFIG_PATH}{trigger}, or use the hardened template.",
            )
