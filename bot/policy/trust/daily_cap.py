"""Unattended merges add up, so one author lands only so many lines a day with nobody asked."""

from collections.abc import Iterable
from datetime import datetime, timedelta

from bot.model.events import MergedUnattended
from bot.model.wording import counted
from bot.policy.gates.inputs import GateInputs
from bot.policy.trust.autonomy import NeedsPerson

DAY = timedelta(hours=24)


def lines_towards_cap(inputs: GateInputs) -> int:
    return sum(file.lines for file in inputs.scope.files_besides_specs)


def over_daily_cap(inputs: GateInputs, merges: Iterable[MergedUnattended], now: datetime) -> NeedsPerson | None:
    """Asks for a person if the change would take its author past the daily limit.

    `merges` are the author's other pull requests.
    """
    lines_by_pull = {merge.pull: merge.lines for merge in merges if merge.at > now - DAY}
    landed = sum(lines_by_pull.values())
    lines = lines_towards_cap(inputs)
    cap = inputs.settings.merge.daily_lines
    if not lines or landed + lines <= cap:
        return None
    reason = f"with its {counted(lines, 'line')}, its author would pass the daily limit of {cap:,} unattended"
    return NeedsPerson(reason, inputs.scope.deciding_gates, kind="daily limit", passes_with_time=True)
