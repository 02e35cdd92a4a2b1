"""Which documents a change must have, given its workflow and the mode."""

from collections.abc import Iterator

from bot.config.modes import Mode
from bot.config.settings import Settings
from bot.model.change import Change
from bot.model.findings import NO_LINE, WHOLE_CHANGE, Finding, Severity
from bot.model.rules.spec import MISSING_DOCUMENT, OPEN_QUESTION, UNTESTED_REQUIREMENT
from bot.model.specs.features import DocumentRole, Feature, FeatureChange
from bot.model.specs.tracing import CaseResults, Delivery
from bot.model.specs.workflows import Workflow
from bot.policy.gates.workflow_detection import by_size, ceremony, reaches, size_of
from bot.specs.graph import is_finished
from bot.specs.layouts import convention_of
from bot.specs.markdown import quoted


def lacks_spec(change: Change, settings: Settings, chosen: Workflow | None) -> bool:
    """Returns whether the `design` gate fails for want of a spec, which happens only where a team set
    `require_spec_from`.
    """
    return settings.require_spec_from is not None and _is_large_without_spec(change, settings, chosen)


def needs_person_for_spec(change: Change, settings: Settings, chosen: Workflow | None) -> bool:
    """Returns whether a large change has no spec, in a team that does not require one.

    An ordinary approval settles that.
    """
    return settings.require_spec_from is None and _is_large_without_spec(change, settings, chosen)


def _is_large_without_spec(change: Change, settings: Settings, chosen: Workflow | None) -> bool:
    """Returns whether the change needs a spec and has none.

    A workflow that an approver has `chosen` stands in for the size.
    """
    setting = settings.require_spec_from or (Workflow.FULL_MORPH if change.repository_has_features else "never")
    size = size_of(change, settings)
    if setting == "never" or chosen is Workflow.FAST_TRACK or change.is_exact_revert or not size.files:
        return False
    threshold = Workflow(setting)
    if chosen is None or chosen is Workflow.ZERO_TOUCH:
        is_needed = reaches(size, threshold)
    else:
        is_needed = ceremony(chosen) >= ceremony(threshold)
    return is_needed and not any(feature.is_specified for feature in _current(change))


def document_findings(change: Change, workflow: Workflow, settings: Settings) -> tuple[Finding, ...]:
    """Returns what the workflow asks for and the change lacks: answers to open questions, and documents."""
    if change.is_exact_revert:
        return ()
    size = size_of(change, settings)
    workflow = by_size(size) if workflow is Workflow.ZERO_TOUCH else workflow
    is_full = ceremony(workflow) >= ceremony(Workflow.FULL_MORPH)
    findings: list[Finding] = []
    for feature in filter(_is_current, change.features):
        findings += _open_questions(feature, must_answer=is_full and (size.files > 0 or feature.design_differs))
    if size.files and ceremony(workflow):
        findings += _missing(change, workflow, settings)
    return tuple(findings)


def untested_findings(delivery: Delivery, settings: Settings, results: CaseResults | None) -> list[Finding]:
    """Returns what `specs.require_tests` objects to. Without reports, `results` is None and a citing test is enough."""
    if not settings.specs.require_tests:
        return []
    findings = []
    for traced in delivery.completed:
        requirement = traced.requirement
        subject = f"Requirement {quoted(requirement.id)} is completed here"
        if not traced.tests:
            message, fix = f"{subject}, and no test cites it.", None
        elif results is not None and all(results.get(test.key) != "passed" for test in traced.tests):
            message = f"{subject}, and no report shows that a test which cites it passed."
            fix = f"Make CI run and pass {quoted(traced.tests[0].case or traced.tests[0].path)}."
        else:
            continue
        place = requirement.path, requirement.line
        findings.append(UNTESTED_REQUIREMENT.finding(*place, message, fingerprint=requirement.id, fix=fix))
    return findings


def _is_current(change: FeatureChange) -> bool:
    """Returns whether the feature is neither deleted by the change nor archived before it."""
    return change.after is not None and not (change.before and change.before.archived and change.after.archived)


def _current(change: Change) -> list[Feature]:
    return [linked.feature for linked in change.features if _is_current(linked)]


def _open_questions(change: FeatureChange, *, must_answer: bool) -> Iterator[Finding]:
    """Reports a feature's open questions.

    Where they may stay open, only the new ones are pointed out. Those of a long finished feature are moot.
    """
    if change.before and is_finished(change.before.tasks) and is_finished(change.feature.tasks):
        must_answer = False
    known = {question.text for question in change.before.questions} if change.before else set()
    for question in change.feature.questions:
        if must_answer or question.text not in known:
            yield OPEN_QUESTION.finding(
                question.path,
                question.line,
                f"This question is still open: {quoted(question.text)}",
                fingerprint=" ".join(question.text.split()),
                severity=Severity.ERROR if must_answer else None,
            )


def _missing(change: Change, workflow: Workflow, settings: Settings) -> Iterator[Finding]:
    severity = Severity.ERROR if settings.mode is Mode.ENTERPRISE else None
    features = _current(change)
    absent = {feature.path: _absent(feature, workflow) for feature in features}
    # One feature with all its documents is enough: the others may only be proposed or tidied in passing.
    if any(not names for names in absent.values()):
        return
    for feature in features:
        for name in absent[feature.path]:
            message = f"The `{workflow}` workflow asks for `{feature.path}/{name}`, which has not been written."
            path = min(feature.blobs, default=feature.path)
            fingerprint = f"{feature.name} {name}"
            yield MISSING_DOCUMENT.finding(path, NO_LINE, message, fingerprint=fingerprint, severity=severity)
    if not features and _expects_feature(change, workflow, settings):
        yield MISSING_DOCUMENT.finding(
            WHOLE_CHANGE,
            NO_LINE,
            f"The `{workflow}` workflow asks for a spec and tasks, and this change belongs to no feature.",
            fingerprint="no feature",
            fix="Name one in the description (`Feature: <name>`), or ask an approver for `/morph workflow fast-track`.",
            severity=severity,
        )


def _absent(feature: Feature, workflow: Workflow) -> list[str]:
    convention = convention_of(feature)
    roles = [DocumentRole.SPEC, DocumentRole.TASKS]
    if ceremony(workflow) > ceremony(Workflow.STANDARD):
        roles.insert(0, DocumentRole.PROPOSAL if convention.name_of(DocumentRole.PROPOSAL) else DocumentRole.PLAN)
    names = (convention.name_of(role) for role in roles if role not in feature.roles)
    return [name for name in names if name]


def _expects_feature(change: Change, workflow: Workflow, settings: Settings) -> bool:
    """Returns whether to report that the change belongs to no feature.

    A team that writes no specs is not nagged, and where the `design` gate fails, that says it all.
    """
    if settings.require_spec_from == "never" or (
        lacks_spec(change, settings, None) and lacks_spec(change, settings, workflow)
    ):
        return False
    if change.repository_has_features or settings.require_spec_from:
        return True
    return settings.mode is Mode.ENTERPRISE and reaches(size_of(change, settings), Workflow.STANDARD)
