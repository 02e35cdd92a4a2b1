"""The risk of a change, from its footprint and the evidence that its tests give."""

from bot.model.coverage import ChangeCoverage
from bot.model.proof import Proof
from bot.model.risk import EditKind, FileNote, Footprint, Risk, RiskLevel
from bot.model.wording import counted

LOW = 10
MEDIUM = 80
_SOURCE = (EditKind.CODE, EditKind.UNANALYSED, EditKind.GENERATED)
_SKIMMABLE = {
    EditKind.GENERATED: "generated",
    EditKind.MOVED: "moved",
    EditKind.FORMATTING: "formatting or comments only",
}


def risk_of(footprint: Footprint, coverage: ChangeCoverage | None = None, proof: Proof | None = None) -> Risk:
    source = [edit for edit in footprint.edits if edit.kind in _SOURCE]
    source.sort(key=lambda edit: -edit.added - edit.deleted)
    lines = sum(edit.added + edit.deleted for edit in source)
    points = float(lines)
    if coverage and coverage.share == 1 and not coverage.unmeasured:
        points /= 8
    if proof and proof.fails_without_change:
        points /= 2
    level = RiskLevel.HIGH if points > MEDIUM else RiskLevel.MEDIUM
    if points <= LOW:
        level = RiskLevel.LOW
    return Risk(
        level,
        reasons=(f"it changes {counted(lines, 'source line')} in {counted(len(source), 'file')}",),
        remedies=() if level is RiskLevel.LOW else ("split it into smaller changes",),
        riskiest=tuple(FileNote(edit.path, f"adds {counted(edit.added, 'line')}") for edit in source[:5]),
        skimmable=tuple(
            FileNote(edit.path, _SKIMMABLE[edit.kind]) for edit in footprint.edits if edit.kind in _SKIMMABLE
        ),
        lines=lines,
        points=points,
    )
