"""The files that `morph init` writes."""

import json
import re
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path

from bot.onboarding.installed_workflows import DECIDER_PATH, SIGNAL, SIGNAL_PATH, literal
from bot.policy.ci.workflow_files import WORKFLOWS_FOLDER

_PACKAGED = Path(__file__).with_name("templates")
TEMPLATES = _PACKAGED if _PACKAGED.is_dir() else Path(__file__).parents[2] / "workflows-templates"
NO_COMMIT = "0" * 40


class Template(StrEnum):
    DEFAULT = "default"
    PRIVATE = "private"
    HARDENED = "hardened"


def workflows_for(
    template: Template, action: str, ci: Sequence[str], dispatches: bool, reads_teams: bool = False
) -> dict[str, str]:
    """Returns morph's workflows by path. `ci` names those that should wake morph; `dispatches` lets it start others."""
    has_signal = template is not Template.PRIVATE
    text = _from_template("morph.yml" if template is Template.DEFAULT else f"morph-{template}.yml", action)
    names = [SIGNAL, *ci] if has_signal else ci
    if names:
        listed = ", ".join(map(as_listed, dict.fromkeys(names)))
        text = re.sub(r"(?m)(?<=^    workflows: ).*", lambda _: f"[{listed}]", text)
    if dispatches:
        text = re.sub("actions: read #.*", "actions: write # CI's runs and artifacts, and starting workflows", text)
    if reads_teams:
        text = text.replace("# permission-members:", "permission-members:")
    workflows = {DECIDER_PATH: text}
    if has_signal:
        workflows[SIGNAL_PATH] = _from_template("morph-signal.yml", action)
    return workflows


def extra_workflow(name: str, action: str) -> dict[str, str]:
    return {f"{WORKFLOWS_FOLDER}/morph-{name}.yml": _from_template(f"morph-{name}.yml", action)}


def _from_template(file: str, action: str) -> str:
    text = (TEMPLATES / file).read_text(encoding="utf-8")
    return re.sub(r"(?<=uses: )OWNER/morph@.*", action, text)


def as_listed(workflow_name: str) -> str:
    """Returns a workflow's name as it must be written under `workflow_run`."""
    return json.dumps(literal(workflow_name), ensure_ascii=False)


def configuration(deployments: Sequence[str], has_codeowners: bool) -> str:
    """Returns a first configuration. It is nearly all comments, so a team gets morph's defaults as they improve."""
    approvers = "approvals:\n  approvers: [CODEOWNERS]"
    if not has_codeowners:
        approvers = "# approvals:\n#   approvers: [CODEOWNERS]"
    return f"""\
# morph's configuration, read from the default branch. Every key is optional.

# How many tests must pass, and how high reviewers must score: mvp, standard or enterprise.
# mode: standard

# The size from which code fails without a spec: fast-track, standard, full-morph or never. By default, a large change
# without one only needs a person's approval.
# require_spec_from: full-morph

# Who approves, if not everyone with write access.
{approvers}

# Checks that never count. Any other check that fails turns morph/gate red.
# ci:
#   optional: []

# The CI artifacts that hold JUnit XML or TRX reports. Naming one turns the tests gate on.
# tests:
#   artifacts: ["test-results*"]
#   command: make test # for `morph prove` and `morph run`

# The CI artifacts that hold coverage reports. The comment then says which changed lines did not run.
# coverage:
#   artifacts: ["coverage*"]

# With `auto: false`, morph only says what it would have approved and merged. A merge by GITHUB_TOKEN starts no
# workflow, so `dispatch` names those that morph should start; for that it needs `actions: write`.
# merge:
#   auto: true
#   dispatch: {json.dumps(list(deployments), ensure_ascii=False)}
"""
