"""The checks of a repository's settings on GitHub."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from bot.github.admin import Admin, BranchRule, Overview
from bot.model.errors import HostError
from bot.model.github.host import LEDGER_BRANCH
from bot.onboarding.doctor.checks import Diagnosis, DoctorCheck, Health, checks, error, warning
from bot.onboarding.installed_workflows import DECIDER_PATH, needs_signal
from bot.onboarding.ruleset import GATE_STATUS
from bot.onboarding.setup import Setup

_ACTIONS_APP = 15368
_APPLY = "Run `morph init --apply` with an admin's token."
_APPLY_FOR_APP = "Run `morph init --apply --app-id ID` with an admin's token."
_STOP_A_PUSH = frozenset(
    {"creation", "update", "pull_request", "merge_queue", "workflows", "code_scanning"}
    | {"required_status_checks", "required_signatures", "required_deployments"}
)
_PATTERNS = frozenset(
    {"branch_name_pattern", "commit_message_pattern", "commit_author_email_pattern", "committer_email_pattern"}
)


@dataclass(frozen=True)
class _Site:
    """A repository on GitHub, with what the working tree says about it."""

    setup: Setup
    admin: Admin
    repository: Overview

    @cached_property
    def branch_rules(self) -> list[BranchRule]:
        return self.admin.rules(self.repository.default_branch)

    @cached_property
    def ledger_rules(self) -> list[BranchRule]:
        return self.admin.rules(LEDGER_BRANCH)

    @property
    def own_token(self) -> bool:
        return bool(self.setup.workflows.call and self.setup.workflows.call.own_token)

    @property
    def as_app(self) -> bool:
        return bool(self.setup.workflows.call and self.setup.workflows.call.as_app)


def _installed(site: _Site) -> Iterator[Diagnosis]:
    decider, signal = site.setup.workflows.decider, site.setup.workflows.signal
    branch = site.repository.default_branch
    paths = [decider.path if decider else DECIDER_PATH]
    if signal:
        paths.append(signal.path)
    for path in paths:
        if site.admin.file(path) is None:
            yield error(f"{path} is not on `{branch}`, where GitHub looks for it.", "Commit it and merge it there.")
        elif (state := site.admin.workflow_state(path.rpartition("/")[2])) != "active":
            yield error(
                f"GitHub does not run {path}: it is {state.replace('_', ', ')}.", "Enable it in the Actions tab."
            )
    if decider and not needs_signal(decider) and not site.repository.private:
        yield warning(
            "Public repositories block `pull_request_target` unless an Actions policy allows it.",
            f"Delete {decider.path} and run `morph init`, which writes the pair of workflows that needs none.",
        )


def _required_status(site: _Site) -> Iterator[Diagnosis]:
    required = [check for rule in site.branch_rules for check in rule.checks]
    sources = {app for context, app in required if context.lower() == GATE_STATUS}
    if not sources:
        yield error(
            f"`{site.repository.default_branch}` does not require {GATE_STATUS}, so morph's verdict stops nobody.",
            _APPLY_FOR_APP if site.as_app else _APPLY,
        )
    elif site.as_app and sources == {None}:
        yield error(f"Anyone with write access can post {GATE_STATUS} in the App's place.", _APPLY_FOR_APP)
    elif _requires_another_source(sources, site.own_token):
        yield error(
            f"{GATE_STATUS} must come from another App than the one that posts it, so nothing can merge.",
            "Change the status's source in the branch's rules.",
        )
    if any(context == "morph" for context, _ in required):
        yield error("morph's job is required, but does not run on most heads.", f"Require {GATE_STATUS} instead.")


def _requires_another_source(sources: set[int | None], own_token: bool) -> bool:
    """`sources` are the Apps from which the rules take the status. None stands for any."""
    if own_token:
        return _ACTIONS_APP in sources
    return bool(sources - {None, _ACTIONS_APP})


def _ledger(site: _Site) -> Iterator[Diagnosis]:
    kinds = {rule.kind for rule in site.ledger_rules}
    if not kinds >= {"deletion", "non_fast_forward"}:
        yield error(f"Anyone with write access can delete or rewrite `{LEDGER_BRANCH}`.", _APPLY)
    if site.as_app and "update" not in kinds:
        yield error(f"Anyone with write access can add to `{LEDGER_BRANCH}`, and so grant trust.", _APPLY_FOR_APP)
    yield from _ledger_obstacles(site)


def _ledger_obstacles(site: _Site) -> Iterator[Diagnosis]:
    """Yields the rules that stop morph from pushing to the ledger, or may."""
    obstacles = {rule.ruleset: rule.kind for rule in site.ledger_rules if rule.kind in _STOP_A_PUSH}
    for ruleset, kind in obstacles.items():
        source = f"ruleset {ruleset}" if ruleset else "branch protection"
        exempt = site.admin.exempts_an_app(ruleset) if ruleset and site.own_token else False
        if exempt is None:
            message = f"Only an admin can see whether {source} lets the App write `{LEDGER_BRANCH}`."
            yield Diagnosis(Health.UNCHECKED, message, "Run this with an admin's token.")
        elif not exempt:
            alternative = ", or let the App bypass it" if site.own_token else ""
            yield error(
                f"The `{kind}` rule of {source} stops morph from writing `{LEDGER_BRANCH}`.",
                f"Exclude `{LEDGER_BRANCH}` from it{alternative}.",
            )
    for rule in site.ledger_rules:
        if rule.kind in _PATTERNS:
            yield warning(
                f"The `{rule.kind}` rule of ruleset {rule.ruleset} may refuse morph's commits to `{LEDGER_BRANCH}`.",
                f"Exclude `{LEDGER_BRANCH}` from it.",
            )


def _merge_rules(site: _Site) -> Iterator[Diagnosis]:
    method = site.setup.settings.merge.method
    for rule in site.branch_rules:
        if method and rule.merge_methods and method not in rule.merge_methods:
            yield error(
                f"Ruleset {rule.ruleset} does not allow `merge.method: {method}`, so morph cannot merge.",
                f"Set it to one of {', '.join(rule.merge_methods)}, or leave it out.",
            )
        if rule.kind != "update" or not rule.ruleset or not site.setup.settings.merge.auto:
            continue
        if not site.own_token or site.admin.exempts_an_app(rule.ruleset) is False:
            yield warning(
                f"Ruleset {rule.ruleset} restricts updates of the default branch, so morph cannot merge.",
                "Let morph's App bypass it, or set `merge.auto: false`.",
            )


def _merging(site: _Site) -> Iterator[Diagnosis]:
    yield from _merge_rules(site)
    yield from _merge_queue(site)
    yield from _required_reviews(site)


def _merge_queue(site: _Site) -> Iterator[Diagnosis]:
    if not any(rule.kind == "merge_queue" for rule in site.branch_rules):
        return
    listener, decider = site.setup.workflows.listener, site.setup.workflows.decider
    hears_the_queue = any("merge_group" in file.triggers for file in (listener, decider) if file)
    if listener and not hears_the_queue:
        yield error(
            f"The merge queue would wait for {GATE_STATUS} until it times out.",
            f"Add `merge_group:` under `on:` in {listener.path}.",
        )
    if not site.own_token:
        yield warning(
            "morph cannot use the merge queue: an entry made with GITHUB_TOKEN starts no checks.",
            "Queue pull requests by hand, or use the hardened template.",
        )


def _required_reviews(site: _Site) -> Iterator[Diagnosis]:
    morph_reviews = site.setup.settings.approvals.review
    required = max((rule.reviews for rule in site.branch_rules), default=0)
    given_by_morph = 1 if morph_reviews else 0
    if required > given_by_morph:
        yield warning(
            f"The branch's rules ask for approving reviews ({required}), so nothing merges on trust alone.",
            f"If it should, leave approvals to {GATE_STATUS}, or ask for one and set `approvals.review: true`.",
        )
    if morph_reviews and not site.own_token and not site.admin.actions_may_approve():
        yield error(
            "`approvals.review` is on, but GITHUB_TOKEN may not approve.",
            'Under Settings, Actions, General, tick "Allow GitHub Actions to create and approve pull requests".',
        )


def _app_key(site: _Site) -> Iterator[Diagnosis]:
    call, branch = site.setup.workflows.call, site.repository.default_branch
    name = call.environment if call else None
    if not name or site.admin.environment_branches(name) != [branch]:
        yield error(
            "A workflow on another branch could use morph's key.",
            f"Keep the key only in the job's environment, `{name or 'morph'}`, and limit that to `{branch}` by name.",
        )


def _subjects(setup: Setup) -> Mapping[str, tuple[Callable[[_Site], Iterator[Diagnosis]], str]]:
    """Returns for each subject the function that finds its problems, and what is true if it finds none."""
    subjects = {
        "installed": (_installed, "the workflows are on the default branch, and enabled"),
        "required-status": (_required_status, f"the default branch requires {GATE_STATUS}"),
        "ledger": (_ledger, "the ledger is open to morph, and safe from rewriting"),
        "merging": (_merging, "the branch's rules let morph merge"),
    }
    if setup.workflows.call and setup.workflows.call.own_token:
        subjects["app-key"] = (_app_key, "only the default branch can use morph's environment")
    return subjects


def _unchecked(claim: str, reason: str) -> Diagnosis:
    return Diagnosis(Health.UNCHECKED, f"Could not check that {claim}.", reason)


def unchecked_settings(setup: Setup, reason: str) -> list[DoctorCheck]:
    return [DoctorCheck(subject, _unchecked(claim, reason)) for subject, (_, claim) in _subjects(setup).items()]


def check_settings(setup: Setup, admin: Admin, repository: Overview) -> list[DoctorCheck]:
    site = _Site(setup, admin, repository)
    results = []
    for subject, (examine, claim) in _subjects(setup).items():
        problems: list[Diagnosis] = []
        try:
            # What was found before GitHub refused still stands: `extend` keeps it.
            problems.extend(examine(site))
        except HostError as refusal:
            problems.append(_unchecked(claim, str(refusal)))
        results += checks(subject, problems, f"{claim[0].upper()}{claim[1:]}.")
    return results
