"""Uses `morph prove`, where a team has set it up, to tell an agent which of its functions no test checks."""

from bot.config.settings import Settings
from bot.model.evidence.proof import Proof
from bot.model.files import Tree
from bot.model.limits import DOCUMENT_BYTES
from bot.model.wording import listed
from bot.render.feedback import feedback


def is_set_up(settings: Settings, tree: Tree) -> bool:
    """Whether there is a command to run, and the settings have a `prove` section or a workflow runs `morph prove`."""
    if not (settings.prove.command or settings.tests.command):
        return False
    if "prove" in settings.model_fields_set:
        return True
    workflows = tree.read(tree.files(".github/workflows"), DOCUMENT_BYTES).values()
    return any(b"morph prove" in (workflow.data or b"") for workflow in workflows)


def checks_nothing(proof: Proof) -> bool:
    """Whether every changed function could do nothing, and the tests would still pass."""
    return bool(proof.untested) and not proof.tested


def proof_result(proof: Proof) -> str:
    if proof.untested:
        return f"No test checks {listed((f'{function.name} in {function.path}' for function in proof.untested), 'or')}"
    if proof.tested:
        return f"The tests check {len(proof.tested)} of {len(proof.functions)} changed functions"
    return f"Nothing to tell: {proof.reason or 'no function changes'}"


def proof_feedback(proof: Proof) -> str:
    reasons = [
        f"{function.path}:{function.line} No test checks `{function.name}`: the tests still pass when it does nothing. "
        "Add a test that would fail."
        for function in proof.untested
    ]
    return feedback((), reasons=reasons)
