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
    """As GitHub's API and its "Import a ruleset" take it."""
    needs_morph: bool
    """It would stop the team's work while morph's workflow is not there to satisfy it."""

    @property
    def name(self) -> str:
        return str(self.body["name"])


def rulesets(app_id: int | None) -> list[Ruleset]:
    """An App's rulesets have names of their own, so hardening adds to what a repository has and edits nothing."""
    ledger = f"refs/heads/{LEDGER_BRANCH}"
    required = {
        "strict_required_status_checks_policy": False,
        "do_not_enforce_on_create": True,
        "required_status_checks": [{"context": GATE_STATUS, **({"integration_id": app_id} if app_id else {})}],
    }
    gate_rules = [{"type": "required_status_checks", "parameters": required}]
    # Admins can pass the gate, so that a broken workflow or an outage locks nobody out.
    gate = _body("morph gate, from the App" if app_id else "morph gate", "~DEFAULT_BRANCH", gate_rules, _ADMINS)
    # A repository's ruleset cannot exempt GITHUB_TOKEN, so without an App anything but rewriting must stay allowed.
    history = _body("morph ledger", ledger, [{"type": "deletion"}, {"type": "non_fast_forward"}])
    wanted = [Ruleset(gate, needs_morph=True), Ruleset(history, needs_morph=False)]
    if app_id:
        app = {"actor_type": "Integration", "actor_id": app_id, "bypass_mode": "always"}
        only_app = _body("morph ledger, by the App", ledger, [{"type": "creation"}, {"type": "update"}], app)
        wanted.append(Ruleset(only_app, needs_morph=True))
    return wanted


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
    """Each ruleset's name, with what became of it. One that exists keeps its rules."""
    live = _is_live(admin, decider_path, as_app=app_id is not None)
    existing = admin.rulesets()
    workflow = f"the hardened {decider_path}" if app_id else decider_path
    waits = f"switched off until {workflow} is on the default branch; then run this again"
    for ruleset in rulesets(app_id):
        ready = live or not ruleset.needs_morph
        if not (found := existing.get(ruleset.name)):
            admin.create_ruleset(ruleset.body if ready else {**ruleset.body, "enforcement": "disabled"})
            yield ruleset.name, "created" if ready else f"created, but {waits}"
        elif found.active:
            yield ruleset.name, "already there"
        elif ready:
            admin.activate_ruleset(found.id)
            yield ruleset.name, "switched on"
        else:
            yield ruleset.name, f"still {waits}"


def _is_live(admin: Admin, decider_path: str, as_app: bool) -> bool:
    data = admin.file(decider_path)
    call = Workflows((read_workflow(decider_path, data),)).call if data else None
    return call is not None and (call.own_token or not as_app)
