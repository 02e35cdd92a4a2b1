"""Everything that the gates look at. On a laptop, nobody has given a command and nothing is trusted."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from bot.config.rules import configured
from bot.config.settings import Settings
from bot.model.change import Change
from bot.model.evidence.coverage import ChangeCoverage
from bot.model.evidence.proof import Proof
from bot.model.evidence.reports import CaseCounts
from bot.model.evidence.risk import Risk
from bot.model.findings import Finding
from bot.model.gates import Gate
from bot.model.specs.workflows import Detection
from bot.policy.approvals.groups import ApprovalStatus
from bot.policy.ci.status import CiStatus
from bot.policy.commands.in_force import CommandsInForce
from bot.policy.gates.required_documents import document_findings, untested_findings
from bot.policy.gates.scope import GateScope
from bot.policy.gates.workflow_detection import ceremony, detect, size_of
from bot.policy.risk.assess import risk_of
from bot.policy.trust.autonomy import Autonomy


@dataclass(frozen=True, slots=True)
class CiReports:
    """What the reports that CI wrote say about the head."""

    tests: CaseCounts | None = None
    findings: tuple[Finding, ...] = ()
    """Other linters' results."""
    coverage: ChangeCoverage | None = None
    proof: Proof | None = None
    waiting: str | None = None
    """Why the reports are not in yet."""
    tests_left_out: bool = False
    """No job that uploads test reports runs on this change."""


@dataclass(frozen=True)
class GateInputs:
    change: Change
    settings: Settings
    reports: CiReports = field(default_factory=CiReports)
    commands: CommandsInForce = field(default_factory=CommandsInForce)
    approvals: Mapping[Gate, ApprovalStatus] = field(default_factory=dict)
    autonomy: Autonomy = field(default_factory=Autonomy)
    ci: CiStatus | None = None
    """None where there is no pull request."""

    @cached_property
    def scope(self) -> GateScope:
        return GateScope(self.change, self.settings)

    @cached_property
    def risk(self) -> Risk | None:
        if self.change.footprint is None:
            return None
        return risk_of(self.change.footprint, self.reports.coverage, self.reports.proof)

    @cached_property
    def detected_workflow(self) -> Detection:
        """The workflow that the change's size, its title and its features ask for."""
        detection = detect(self.change.intent.title, size_of(self.change, self.settings))
        for changed in self.change.features:
            # A pull request that only ticks tasks, or names the feature in passing, takes on no ceremony from it.
            asked_for = changed.after.workflow if changed.after and changed.design_differs else None
            if asked_for and ceremony(asked_for) > ceremony(detection.workflow):
                detection = Detection(asked_for, 1.0, (f"the feature `{changed.feature.name}` asks for it",))
        return detection

    @cached_property
    def workflow(self) -> Detection:
        """The detected workflow, unless an approver has set another or the author has raised it."""
        detection = self.detected_workflow
        if self.commands.workflow:
            detection = Detection(self.commands.workflow, 1.0, ("an approver set it",))
        raised_to = self.commands.raised_to
        if raised_to and ceremony(raised_to) >= ceremony(detection.workflow):
            detection = Detection(raised_to, 1.0, ("the author set it",))
        return detection

    @cached_property
    def all_findings(self) -> list[Finding]:
        """Errors come first. Waived findings are included."""
        about_documents = document_findings(self.change, self.workflow.workflow, self.settings)
        results = self.reports.tests.cited if self.reports.tests else None
        untested = untested_findings(self.change.specs.delivery, self.settings, results)
        added_here = configured([*about_documents, *untested, *self.reports.findings], self.settings)
        return sorted([*self.change.findings, *added_here], key=lambda finding: not finding.is_error)

    @cached_property
    def findings(self) -> list[Finding]:
        """The findings that nobody has waived."""
        if not self.commands.waivers:
            return self.all_findings
        return [finding for finding in self.all_findings if finding.digest not in self.commands.waivers]
