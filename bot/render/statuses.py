"""A verdict as commit statuses."""

from bot.model.gates import Gate, GateResult, State
from bot.model.github.pull import Status
from bot.model.regex import regex
from bot.model.verdict import Verdict
from bot.policy.status_names import SUMMARY, context
from bot.render.escape import plain, shortened

_OWN_STATUS = (Gate.CHECKPOINT, Gate.DESIGN, Gate.TASKS)
_LONGEST = 140
_FOUR_BYTES = regex("[\U00010000-\U0010ffff]")


def statuses(verdict: Verdict, base_branch: str, default_branch: str) -> list[Status]:
    """Returns the statuses to post, `morph/gate` first."""
    shown = [(SUMMARY, verdict.summary), *((gate, verdict.gates[gate]) for gate in _OWN_STATUS)]
    return [_status(context(name, base_branch, default_branch), result) for name, result in shown]


def _status(name: str, result: GateResult) -> Status:
    description = shortened(_FOUR_BYTES.sub("?", plain(result.reason).replace("`", "")), _LONGEST)
    return Status(name, State.SUCCESS if result.passes else result.state, description.strip())
