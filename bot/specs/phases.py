"""A feature's phase is derived from its documents and approvals, never stored."""

from collections.abc import Mapping

from bot.model.specs.features import DocumentRole, Feature, Phase
from bot.specs.graph import is_finished

MOVES: Mapping[Phase, tuple[Phase, ...]] = {
    Phase.PROPOSAL: (Phase.SETUP,),
    Phase.SETUP: (Phase.UIUX, Phase.DESIGN),
    Phase.UIUX: (Phase.DESIGN,),
    Phase.DESIGN: (Phase.CLARIFY,),
    Phase.CLARIFY: (Phase.TASKS,),
    Phase.TASKS: (Phase.IMPLEMENT,),
    Phase.IMPLEMENT: (Phase.SYNC, Phase.ARCHIVED),
    Phase.SYNC: (Phase.ARCHIVED,),
    Phase.ARCHIVED: (),
}
_FURTHEST_FIRST = {
    DocumentRole.PLAN: Phase.DESIGN,
    DocumentRole.SPEC: Phase.DESIGN,
    DocumentRole.UIUX: Phase.UIUX,
    DocumentRole.CONTEXT: Phase.SETUP,
}


def phase_of(feature: Feature, design_approved: bool, tasks_approved: bool, before: Feature | None = None) -> Phase:
    """Returns a feature's phase. `before` is the feature on the base branch: if finished, rewording keeps it so."""
    if feature.archived:
        return Phase.ARCHIVED
    was_finished = before is not None and is_finished(before.tasks)
    if is_finished(feature.tasks) and (tasks_approved or was_finished):
        return Phase.SYNC
    written = _phase_of_documents(feature)
    if not feature.tasks_path:
        return Phase.CLARIFY if design_approved and written is Phase.DESIGN else written
    if not design_approved:
        return written
    if not tasks_approved or not feature.tasks:
        return Phase.TASKS
    return Phase.IMPLEMENT


def _phase_of_documents(feature: Feature) -> Phase:
    """Returns the phase of the furthest design document that has been written."""
    for role, phase in _FURTHEST_FIRST.items():
        if role in feature.roles:
            return phase
    return Phase.PROPOSAL


def can_move(start: Phase, end: Phase, design_approved: bool, tasks_approved: bool) -> bool:
    """Returns whether a feature may go straight from one phase to another."""
    if start is Phase.DESIGN and not design_approved:
        return False
    if end is Phase.IMPLEMENT and not tasks_approved:
        return False
    return end in MOVES[start]
