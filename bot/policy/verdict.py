"""Puts the gates together with everything else that a verdict shows."""

from collections.abc import Mapping
from dataclasses import replace

from bot.model.features import FeatureChange
from bot.model.gates import Gate, GateResult
from bot.model.verdict import Progress, Verdict, Waiver
from bot.model.workflows import Detection, Workflow
from bot.policy.gates.evaluate import Case, gates_of, summary_of
from bot.policy.gates.workflow_detection import ceremony
from bot.specs.phases import phase_of


def verdict_of(case: Case, undone: frozenset[str] = frozenset()) -> Verdict:
    gates, standing = gates_of(case), case.standing
    waived = ((finding, standing.waivers.get(finding.digest)) for finding in case.all_findings if standing.waivers)
    low_scores = [] if gates[Gate.CONSENSUS].passes else list(standing.scores.values())
    critics = {order.id: order for order in (*standing.rejections.values(), *low_scores) if order.command.reason}
    return Verdict(
        summary=summary_of(gates),
        gates=gates,
        workflow=_shown(case.workflow, gates),
        findings=tuple(case.findings),
        waivers=tuple(Waiver(finding, order.origin.by, order.command.reason) for finding, order in waived if order),
        features=tuple(_progress(each, gates, undone) for each in case.change.features if each.after),
        dependencies=case.change.dependencies.changes,
        tests=case.measured.tests,
        feedback=tuple(f"{order.origin.by.login}: {order.command.reason}" for order in critics.values()),
        trust=case.autonomy.trust,
    )


def task_key(feature: str, task: str) -> str:
    return f"{feature}/{task}"


def _shown(detection: Detection, gates: Mapping[Gate, GateResult]) -> Detection:
    if gates[Gate.MERGE].automatic and ceremony(detection.workflow) <= ceremony(Workflow.STANDARD):
        return replace(
            detection, workflow=Workflow.ZERO_TOUCH, reasons=("the gates approve themselves", *detection.reasons)
        )
    return detection


def _progress(each: FeatureChange, gates: Mapping[Gate, GateResult], undone: frozenset[str]) -> Progress:
    feature = each.feature
    design_approved = not each.design_differs or gates[Gate.DESIGN].passes
    tasks_approved = not each.tasks_differ or gates[Gate.TASKS].passes
    unconfirmed = frozenset(task.id for task in feature.tasks if task_key(feature.name, task.id) in undone)
    return Progress(feature, phase_of(feature, design_approved, tasks_approved), unconfirmed)
