"""The `consensus` gate: the mean of the reviewers' scores reaches the threshold."""

from collections.abc import Sequence
from fractions import Fraction

from bot.config.settings import Settings
from bot.model.gates import GateResult, State
from bot.model.turns import Party
from bot.model.wording import counted, decimal
from bot.policy.gates.inputs import GateInputs


def evaluate(inputs: GateInputs) -> GateResult:
    if inputs.commands.was_scored or inputs.settings.consensus.required:
        return consensus_result(inputs.commands.score_values, inputs.settings)
    return GateResult(State.SKIPPED, "Nobody has given a score")


def consensus_result(scores: Sequence[Fraction], settings: Settings) -> GateResult:
    if not scores:
        way_out = "An approver comments `/morph score 0.95`."
        return GateResult(State.PENDING, "No score for this content yet", way_out, party=Party.REVIEWER)
    threshold = settings.thresholds.consensus
    mean = consensus_of(scores)
    summary = f"{decimal(mean)} from {counted(len(scores), 'reviewer')} ({decimal(threshold)} needed)"
    if mean >= threshold:
        return GateResult(State.SUCCESS, summary)
    return GateResult(
        State.FAILURE,
        f"{summary}; {decimal(threshold - mean, up=True)} short",
        "The author answers the feedback and reviewers score again, or an admin comments `/morph override REASON`.",
        party=Party.AUTHOR,
    )


def consensus_of(scores: Sequence[Fraction]) -> Fraction:
    return sum(scores, Fraction()) / len(scores)
