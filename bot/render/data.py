"""A verdict as JSON values."""

from typing import Any

from bot.model.evidence.reports import CaseCounts
from bot.model.evidence.risk import Risk
from bot.model.verdict import Verdict
from bot.render.evidence import coverage_json, proof_json
from bot.render.features import feature_json
from bot.render.feedback import feedback
from bot.render.findings import finding_json
from bot.render.requirements import specs_json


def verdict_json(verdict: Verdict) -> dict[str, Any]:
    tests, detection = verdict.tests or CaseCounts(), verdict.workflow
    return {
        "state": verdict.state,
        "reason": verdict.summary.reason,
        "next_step": verdict.summary.way_out,
        "workflow": detection and detection.workflow,
        "detection": detection and {"confidence": detection.confidence, "reasons": detection.reasons},
        "gates": gates_json(verdict),
        "features": [feature_json(progress.feature, progress.phase) for progress in verdict.features],
        "tests": {"passed": tests.passed, "failed": tests.failed, "skipped": tests.skipped, "problems": tests.problems},
        **coverage_json(verdict.coverage),
        "proof": proof_json(verdict.proof) if verdict.proof else None,
        "risk": _risk_json(verdict.risk) if verdict.risk else None,
        "needs_person": verdict.needs_person,
        **specs_json(verdict.change.specs, tests.cited),
        "findings": list(map(finding_json, verdict.findings)),
        "dependencies": [
            {
                "path": dependency.path,
                "name": dependency.name,
                "from": dependency.before,
                "to": dependency.after,
            }
            for dependency in verdict.dependencies
        ],
        "feedback": feedback(verdict.findings, verdict.tests, verdict.feedback),
    }


def gates_json(verdict: Verdict) -> dict[str, dict[str, str]]:
    return {gate: {"state": result.state, "reason": result.reason} for gate, result in verdict.gates.items()}


def _risk_json(risk: Risk) -> dict[str, Any]:
    return {"level": risk.level, "reasons": risk.reasons, "remedies": risk.remedies}
