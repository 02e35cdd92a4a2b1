"""The rulesets that make morph's verdict binding and keep its ledger whole."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from bot.github.admin import Admin
from bot.model.github.host import LEDGER_BRANCH
from bot.onboarding.installed_workflows import Workflows
from bot.policy.ci.workflow_files import read_workflow
from bot.policy.status_names import PREFIX, SUMMARY

GATE_STATUS = f"{PREFIX}{SUMMARY}"
_ADMINS = {"actor_type": "RepositoryRole", "actor_id": 5, "bypass_mode": "always"}


@dataclass(frozen=True)
class Ruleset:
    body: dict[str, Any]
    """The ruleset as GitHub's API and its "Import a ruleset" take it."""
    needs_morph: bool
    """It would stop the team's work while morph's workflow is not there to satisfy it."""

    @property
    def name(self) -> str:
        return str(self.body["name"])


def rulesets(app_id: int | None) -> list[Ruleset]:
    """Returns the rulesets to have. An App's have names of their own, so hardening only adds, and edits nothing."""
    ledger = f"refs/heads/{LEDGER_BRANCH}"
    # A repository's ruleset cannot exempt GITHUB_TOKEN, so without an App anything but rewriting must stay allowed.
    history = _body("morph ledger", ledger, [{"type": "deletion"}, {"type": "non_fast_forward"}])
    wanted = [Ruleset(_gate_body(app_id), needs_morph=True), Ruleset(history, needs_morph=False)]
    if app_id:
        app = {"actor_type": "Integration", "actor_id": app_id, "bypass_mode": "always"}
        only_app = _body("morph ledger, by the App", ledger, [{"type": "creation"}, {"type": "update"}], app)
        wanted.append(Ruleset(only_app, needs_morph=True))
    return wanted


def _gate_body(app_id: int | None) -> dict[str, Any]:
    name = "morph gate"
    check: dict[str, object] = {"context": GATE_STATUS}
    if app_id:
        name = "morph gate, from the App"
        check["integration_id"] = app_id
    parameters = {
        "strict_required_status_checks_policy": False,
        "do_not_enforce_on_create": True,
        "required_status_checks": [check],
    }
    # Admins can pass the gate, so that a broken workflow or an outage locks nobody out.
    return _body(name, "~DEFAULT_BRANCH", [{"type": "required_status_checks", "parameters": parameters}], _ADMINS)


def _body(name: str, ref: str, rules: Iterable[object], *bypass: object) -> dict[str, Any]:
    return {
        "name": name,
        "target": "branch",
        "enforcement": "active",
        "conditions": {"ref_name": {"include": [ref], "exclude": []}},
        "bypass_actors": list(bypass),
        "rules": list(rules),
    }


def apply_rulesets(admin: Admin, decider_path: str, app_id: int | None) -> Iterator[tuple[str, str]]:
    """Creates or switches on each ruleset, and yields its name with what became of it. Existing rules are kept."""
    is_live = _is_live(admin, decider_path, as_app=app_id is not None)
    existing_by_name = admin.rulesets()
    workflow = f"the hardened {decider_path}" if app_id else decider_path
    waits = f"switched off until {workflow} is on the default branch; then run this again"
    for ruleset in rulesets(app_id):
        is_ready = is_live or not ruleset.needs_morph
        existing = existing_by_name.get(ruleset.name)
        if not existing and is_ready:
            admin.create_ruleset(ruleset.body)
            yield ruleset.name, "created"
        elif not existing:
            admin.create_ruleset({**ruleset.body, "enforcement": "disabled"})
            yield ruleset.name, f"created, but {waits}"
        elif existing.active:
            yield ruleset.name, "already there"
        elif is_ready:
            admin.activate_ruleset(existing.id)
            yield ruleset.name, "switched on"
        else:
            yield ruleset.name, f"still {waits}"


def _is_live(admin: Admin, decider_path: str, as_app: bool) -> bool:
    """Returns whether the default branch has a workflow that can satisfy the rulesets."""
    data = admin.file(decider_path)
    call = Workflows((read_workflow(decider_path, data),)).call if data else None
    return call is not None and (call.own_token or not as_app)
