"""The source files that hold most of a change's risk, and those that no ticked task explains."""

from bot.model.evidence.risk import PROGRAM_SUFFIXES, EditKind, FileEdit, RiskLevel
from bot.model.regex import regex
from bot.model.review import Spot
from bot.model.verdict import Verdict
from bot.policy.review.delicate_files import SAMPLE, is_installed_for_agents
from bot.policy.risk.points import assurance_of, points_of

_FEWEST_LINES = 20
_FEWEST_LINES_OF_THE_NEXT = 40
_SHARE_OF_THE_RISKIEST = 0.25
"""A file is not named beside one that is more than four times its size."""
_VIEWS = (".tsx", ".jsx", ".vue", ".svelte")
_WEIGHT_OF_A_VIEW = 0.5
"""About half of a component's lines are markup."""
_AID = regex(r"(?:scripts|tools|hack|bench(?:es|marks?)?|demos?)/")
_WEIGHT_OF_AN_AID = 0.25
"""A script or a demo is not what users run, so the product's own code comes first."""
_WITHOUT_LOGIC = regex(
    r"(?i)(?:^|[/._-])"
    r"(?:i18n|l10n|locales?|translations?|mocks?|seeds?|seeders?|constants|types|d|dtos?|styles?|sidebars?(?=\.[jt]s$))"
    r"(?:/|\.\w+$)"
)
"""Translations, made-up data, declarations, styles and a site's menus are often long, and seldom hide a mistake."""


def risky_files(verdict: Verdict) -> list[Spot]:
    """Returns the two riskiest files. A change to a single file needs no such guide."""
    footprint = verdict.change.footprint
    if not footprint or not verdict.risk or verdict.risk.level is RiskLevel.LOW:
        return []
    spots = [Spot(edit.path, (edit.disguise,)) for edit in footprint.edits if edit.disguise][:1]
    edits = _edits_to_logic(verdict)
    if not edits or len(verdict.change.files) == 1:
        return spots

    assurance = assurance_of(footprint, verdict.coverage, verdict.proof)

    def weight(edit: FileEdit) -> float:
        points = points_of(edit, assurance)
        if _is_aid(edit):
            return points * _WEIGHT_OF_AN_AID
        return points * _WEIGHT_OF_A_VIEW if edit.path.endswith(_VIEWS) else points

    riskiest, *others = sorted(edits, key=weight, reverse=True)
    spots.append(Spot(riskiest.path, ("is the riskiest code",)))
    others = [edit for edit in others if not _is_aid(edit)]
    if others and _lines(others[0]) >= max(_FEWEST_LINES_OF_THE_NEXT, _SHARE_OF_THE_RISKIEST * _lines(riskiest)):
        spots.append(Spot(others[0].path, ("is the next riskiest",)))
    return spots


def largest_unexplained(verdict: Verdict) -> list[Spot]:
    """Returns the file without a reason, since every file that no task explains is later said to be one."""
    paths = set(unexplained_paths(verdict))
    edits = [edit for edit in _edits_to_logic(verdict) if edit.path in paths]
    return [Spot(max(edits, key=_lines).path)] if edits else []


def unexplained_paths(verdict: Verdict) -> tuple[str, ...]:
    """Where tasks name few of their files, it means nothing that a file goes unnamed."""
    delivery = verdict.change.specs.delivery
    naming_files = [task for task in delivery.tasks if task.files]
    return delivery.unexplained if 2 * len(naming_files) > len(delivery.tasks) else ()


def _edits_to_logic(verdict: Verdict) -> list[FileEdit]:
    """Returns the edits to programs that are still there, and that change enough to be worth pointing at."""
    footprint = verdict.change.footprint
    remaining = {file.path for file in verdict.change.files if file.after}
    edits = footprint.edits if footprint else ()
    return [edit for edit in edits if edit.path in remaining and _is_logic(edit) and _lines(edit) >= _FEWEST_LINES]


def _is_logic(edit: FileEdit) -> bool:
    is_program = edit.path.rpartition(".")[2].lower() in PROGRAM_SUFFIXES
    is_written = edit.kind in (EditKind.CODE, EditKind.UNANALYSED)
    if _WITHOUT_LOGIC.search(edit.path) or is_installed_for_agents(edit.path):
        return False
    return is_program and is_written and not SAMPLE.search(edit.path)


def _is_aid(edit: FileEdit) -> bool:
    """Only a top folder counts, since `src/tools/` is part of the product."""
    return _AID.match(edit.path) is not None


def _lines(edit: FileEdit) -> int:
    return edit.added + edit.deleted
