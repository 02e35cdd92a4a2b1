"""Puts the gates together with everything else that a verdict shows."""

from collections.abc import Mapping
from dataclasses import replace

from bot.model.gates import Gate, GateResult
from bot.model.specs.features import FeatureChange
from bot.model.specs.workflows import Detection, Workflow
from bot.model.verdict import Progress, Verdict, Waiver
from bot.policy.gates.evaluate import gates_of, summary_of
from bot.policy.gates.inputs import GateInputs
from bot.policy.gates.workflow_detection import ceremony
from bot.policy.review.attention import spots_in
from bot.specs.phases import phase_of


def verdict_of(inputs: GateInputs, undone: frozenset[str] = frozenset()) -> Verdict:
    """Evaluates the gates, and adds all that a verdict shows.

    `undone` holds the tasks that were ticked at a checkpoint which still fails.
    """
    gates = gates_of(inputs)
    change = inputs.change
    verdict = Verdict(
        summary=summary_of(gates),
        gates=gates,
        workflow=_shown_workflow(inputs.workflow, gates),
        findings=tuple(inputs.findings),
        waivers=_waivers(inputs),
        features=tuple(_progress(changed, gates, undone) for changed in change.features if changed.after),
        dependencies=change.dependencies.changes,
        tests=inputs.reports.tests,
        coverage=inputs.reports.coverage,
        proof=inputs.reports.proof,
        risk=inputs.risk,
        feedback=_feedback(inputs, gates),
        trust=inputs.autonomy.trust,
        change=change,
        needs_person=tuple(need.reason for need in inputs.autonomy.withheld),
    )
    return replace(verdict, spots=spots_in(verdict, inputs.settings))


def task_key(feature: str, task: str) -> str:
    return f"{feature}/{task}"


def _waivers(inputs: GateInputs) -> tuple[Waiver, ...]:
    if not inputs.commands.waivers:
        return ()
    waivers = []
    for finding in inputs.all_findings:
        if obeyed := inputs.commands.waivers.get(finding.digest):
            waivers.append(Waiver(finding, obeyed.origin.by, obeyed.command.reason))
    return tuple(waivers)


def _feedback(inputs: GateInputs, gates: Mapping[Gate, GateResult]) -> tuple[str, ...]:
    """Returns the reasons that reviewers gave for rejections and, while consensus is lacking, for their scores."""
    criticisms = list(inputs.commands.rejections.values())
    if not gates[Gate.CONSENSUS].passes:
        criticisms += inputs.commands.scores.values()
    by_id = {obeyed.id: obeyed for obeyed in criticisms if obeyed.command.reason}
    return tuple(f"{obeyed.origin.by.login}: {obeyed.command.reason}" for obeyed in by_id.values())


def _shown_workflow(detection: Detection, gates: Mapping[Gate, GateResult]) -> Detection:
    if gates[Gate.MERGE].automatic and ceremony(detection.workflow) <= ceremony(Workflow.STANDARD):
        reasons = ("the gates approve themselves", *detection.reasons)
        return replace(detection, workflow=Workflow.ZERO_TOUCH, reasons=reasons)
    return detection


def _progress(changed: FeatureChange, gates: Mapping[Gate, GateResult], undone: frozenset[str]) -> Progress:
    feature = changed.feature
    design_approved = not changed.design_differs or gates[Gate.DESIGN].passes
    tasks_approved = not changed.tasks_differ or gates[Gate.TASKS].passes
    unconfirmed = frozenset(task.id for task in feature.tasks if task_key(feature.name, task.id) in undone)
    return Progress(feature, phase_of(feature, design_approved, tasks_approved, before=changed.before), unconfirmed)
