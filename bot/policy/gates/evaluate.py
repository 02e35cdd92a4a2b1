"""The gates, from a change and from what people, trust and CI have said. The same on GitHub and on a laptop."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property

from bot.config.rules import configured
from bot.config.settings import Settings
from bot.model.change import Change
from bot.model.findings import Finding
from bot.model.gates import Gate, GateResult, State
from bot.model.reports import CaseCounts
from bot.model.wording import listed
from bot.model.workflows import Detection
from bot.policy.gates.quality import checkpoint_gate, consensus_gate, tests_gate
from bot.policy.gates.required_documents import document_findings, lacks_spec
from bot.policy.gates.scope import Coverage
from bot.policy.gates.workflow_detection import ceremony, detect, size_of
from bot.policy.opinions import Approval, Autonomy, Standing, named

_NOTHING_TO_APPROVE = {
    Gate.DESIGN: "No design changes",
    Gate.TASKS: "No task definitions change",
    Gate.MERGE: "Only documents that design and tasks cover",
}
_NO_SPEC = GateResult(
    State.FAILURE,
    "A change of this size needs a spec",
    "The author names a feature in the description (`Feature: NAME`), "
    "or an approver comments `/morph workflow fast-track`.",
)
_PUSHER_UNKNOWN = GateResult(
    State.PENDING,
    "Approved, but GitHub has not said who pushed it",
    "Anyone comments `/morph recheck`. If that does not help, an admin comments `/morph override REASON`.",
)
_CI_WAY_OUT = "Wait for CI. If it is not going to run, an admin comments `/morph override REASON`."


@dataclass(frozen=True, slots=True)
class Measured:
    """What CI's reports say. With `waiting`, they are not in yet."""

    tests: CaseCounts | None = None
    findings: tuple[Finding, ...] = ()
    waiting: str | None = None


@dataclass(frozen=True)
class Case:
    """A change as the gates see it."""

    change: Change
    settings: Settings
    measured: Measured = field(default_factory=Measured)
    standing: Standing = field(default_factory=Standing)
    approvals: Mapping[Gate, Approval] = field(default_factory=dict)
    autonomy: Autonomy = field(default_factory=Autonomy)

    @cached_property
    def coverage(self) -> Coverage:
        return Coverage(self.change, self.settings)

    @cached_property
    def detected(self) -> Detection:
        detection = detect(self.change.intent.title, size_of(self.change, self.settings))
        # A pull request that only ticks tasks, or names the feature in passing, takes on no ceremony from it.
        for each in self.change.features:
            asked = each.after and each.design_differs and each.after.workflow
            if asked and ceremony(asked) > ceremony(detection.workflow):
                detection = Detection(asked, 1.0, (f"the feature `{each.feature.name}` asks for it",))
        return detection

    @cached_property
    def workflow(self) -> Detection:
        chosen, raised = self.standing.workflow, self.standing.raised_to
        base = Detection(chosen, 1.0, ("an approver set it",)) if chosen else self.detected
        if raised and ceremony(raised) >= ceremony(base.workflow):
            return Detection(raised, 1.0, ("the author set it",))
        return base

    @cached_property
    def all_findings(self) -> list[Finding]:
        documents = document_findings(self.change, self.workflow.workflow, self.settings)
        found = [*self.change.findings, *configured([*documents, *self.measured.findings], self.settings)]
        return sorted(found, key=lambda finding: not finding.is_error)

    @cached_property
    def findings(self) -> list[Finding]:
        waivers = self.standing.waivers
        return [finding for finding in self.all_findings if not waivers or finding.digest not in waivers]


def gates_of(case: Case) -> dict[Gate, GateResult]:
    gates = {Gate.CHECKPOINT: _checkpoint(case), Gate.DESIGN: _design(case)}
    gates[Gate.TASKS] = _after(_approval(Gate.TASKS, case), {Gate.DESIGN: gates[Gate.DESIGN]})
    gates[Gate.TESTS] = _unless_overridden(_tests(case), case)
    gates[Gate.CONSENSUS] = _unless_overridden(_consensus(case), case)
    return gates | {Gate.MERGE: _after(_approval(Gate.MERGE, case), gates)}


def summary_of(gates: Mapping[Gate, GateResult]) -> GateResult:
    """The first gate that fails, else the first that waits."""
    for state in (State.FAILURE, State.PENDING):
        for gate, result in gates.items():
            if result.state is state:
                return GateResult(state, f"{gate.capitalize()}: {result.reason}", result.way_out)
    return GateResult(State.SUCCESS, "Every gate passes")


def _checkpoint(case: Case) -> GateResult:
    result = checkpoint_gate(case.findings)
    if result.passes and case.measured.waiting and case.settings.sarif.artifacts and not case.standing.override:
        return GateResult(State.PENDING, f"Other linters' results are not in. {case.measured.waiting}", _CI_WAY_OUT)
    return result


def _design(case: Case) -> GateResult:
    return _NO_SPEC if lacks_spec(case.change, case.settings, case.standing.workflow) else _approval(Gate.DESIGN, case)


def _tests(case: Case) -> GateResult:
    if not (case.measured.tests or case.settings.tests.artifacts):
        return GateResult(State.SKIPPED, "No test reports are configured")
    if case.coverage.only_documents:
        return GateResult(State.SKIPPED, "Only documents change")
    if case.measured.tests:
        return tests_gate(case.measured.tests, case.settings)
    return GateResult(State.PENDING, case.measured.waiting or "No reports were given", _CI_WAY_OUT)


def _consensus(case: Case) -> GateResult:
    if case.standing.was_scored or case.settings.consensus.required:
        return consensus_gate(case.standing.score_values, case.settings)
    return GateResult(State.SKIPPED, "Nobody has given a score")


def _unless_overridden(result: GateResult, case: Case) -> GateResult:
    if result.passes or not (override := case.standing.override):
        return result
    by = override.origin.by.login
    return GateResult(State.SUCCESS, f"Overridden by `{by}`: {override.command.reason}", approver=by)


def _approval(gate: Gate, case: Case) -> GateResult:
    applies, approval = case.coverage.applies(gate), case.approvals.get(gate, Approval())
    if rejections := case.standing.rejections_of(gate, applies):
        by, reason = rejections[-1].origin.by.login, rejections[-1].command.reason.partition("\n")[0]
        way_out = (
            f"The author revises it and `{by}` comments `{approval.command}`, or an admin `/morph override REASON`."
        )
        return GateResult(State.FAILURE, f"Sent back by `{by}`{f': {reason[:200]}' if reason else ''}", way_out)
    if not applies:
        return GateResult(State.SKIPPED, _NOTHING_TO_APPROVE[gate])
    if approval.in_doubt:
        return _PUSHER_UNKNOWN
    if not approval.missing:
        names = listed(f"`{person.login}`" for person in approval.by)
        return GateResult(State.SUCCESS, f"Approved by {names}", approver=approval.by[0].login)
    if gate in case.autonomy.grounds and case.settings.merge.auto:
        return GateResult(State.SUCCESS, f"Approved {case.autonomy.grounds[gate]}", automatic=True)
    return _waiting(gate, approval, case.autonomy)


def _waiting(gate: Gate, approval: Approval, autonomy: Autonomy) -> GateResult:
    reason = approval.lapsed or "Waiting for approval"
    if gate in autonomy.grounds:
        reason += f"; morph would have approved it {autonomy.grounds[gate]}"
    if gate in autonomy.withheld:
        reason += f"; a person decides because {autonomy.withheld[gate]}"
    narrowed = [f"({named(group)})" for group in approval.missing if group]
    who = f"An approver {listed(narrowed, 'and one from')}" if narrowed else "An approver"
    return GateResult(
        State.PENDING,
        reason,
        f"{who} reads the change and comments `{approval.command}`.",
        difference=approval.difference,
    )


def _after(result: GateResult, others: Mapping[Gate, GateResult]) -> GateResult:
    """An approval does not pass its gate until these others have passed."""
    blocking = [gate for gate, other in others.items() if not other.passes]
    if result.state is not State.SUCCESS or not blocking:
        return result
    reason = f"{result.reason}; waiting for {listed(blocking)}"
    return replace(result, state=State.PENDING, reason=reason, way_out=others[blocking[0]].way_out)
