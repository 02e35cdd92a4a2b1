"""Finds the exposures that a change brings: those in the parts that it can affect, less those that its base had."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, partial

from bot.config.paths import PathKinds
from bot.config.rules import configured
from bot.config.settings import Settings
from bot.model.errors import GitError, LimitError
from bot.model.files import FileChange
from bot.model.findings import Finding, Severity, digest_of
from bot.model.limits import PROJECT_BYTES
from bot.model.rules.security import NOT_CHECKED
from bot.validators import suppressions
from bot.validators.injection import analysis, audience
from bot.validators.injection.comparison import unmatched
from bot.validators.injection.edits import EditedFile, FileSide, edited_file, whole_file
from bot.validators.injection.exposures import Alarm, Exposure, distinct, findings_of
from bot.validators.injection.hunks import hunks_between
from bot.validators.injection.project.callers import callers_of
from bot.validators.injection.project.files import SourceTree
from bot.validators.injection.project.focus import of_callers
from bot.validators.injection.protections import lost_protections
from bot.validators.injection.protections.losses import LostProtection
from bot.validators.injection.protections.passages import TextEdit
from bot.validators.injection.risks import HARMS
from bot.validators.injection.templates import dialects
from bot.validators.source import SourceFile, is_code, suffix_of
from bot.validators.trees import ChangedTrees

log = logging.getLogger(__name__)

_FILES_AT_ONCE = 1_000
_FILES_WORTH_WORKERS = 100
_ONLY_FOR_LOST_ESCAPING = frozenset({".vm", ".php", ".rb", ".erb", ".kt", ".scala", ".groovy", ".rs", ".vb"})


def check_change(trees: ChangedTrees, settings: Settings) -> list[Finding]:
    return _ChangeAnalysis(trees, settings).findings()


class _ChangeAnalysis:
    def __init__(self, trees: ChangedTrees, settings: Settings) -> None:
        changes = trees.files
        self._trees = trees
        self._settings = settings
        self._kinds = PathKinds(settings)
        self._is_own_code = cache(lambda path: not self._kinds.is_test(path) and not self._is_foreign(path))
        self._base, self._head = SourceTree(trees.before, self._is_own_code), SourceTree(trees.after, self._is_own_code)
        self._paths = {change.after.path for change in changes if change.after}
        self._changes = [change for change in changes if self._is_analysed(change.path)]
        self._renames = {change.before.path: change.after.path for change in changes if change.before and change.after}
        self._deleted: list[SourceFile] = []
        self._lost: list[LostProtection] = []
        self._unchecked: list[Finding] = []

    def findings(self) -> list[Finding]:
        new, edited = self._in_head()
        new = self._less_base(new, edited)
        new += self._through_callers(new, edited)
        by_path = {file.path: file for file in edited}
        new = [_reconsidered(exposure, by_path) for exposure in distinct(new) if self._is_worth_telling(exposure)]
        notices = [loss.finding() for loss in self._lost if self._gets_warnings(loss.path)]
        findings = _without_repeats(findings_of(new, self._paths), notices)
        return [_softened_in_examples(finding) for finding in findings] + self._unchecked

    def _is_foreign(self, path: str) -> bool:
        return self._kinds.is_generated(path) or self._kinds.is_vendored(path)

    def _is_analysed(self, path: str) -> bool:
        return (is_code(path) or suffix_of(path) in dialects.SUFFIXES | _ONLY_FOR_LOST_ESCAPING) and self._is_own_code(
            path
        )

    def _gets_warnings(self, path: str) -> bool:
        file = self._head.file(path)
        return audience.gets_warnings(path, file.data if file else b"")

    def _is_worth_telling(self, exposure: Exposure) -> bool:
        return exposure.alarm is Alarm.ERROR or self._gets_warnings(exposure.site.path)

    def _in_head(self) -> tuple[list[Exposure], list[EditedFile]]:
        exposures: list[Exposure] = []
        all_edited: list[EditedFile] = []
        for start in range(0, len(self._changes), _FILES_AT_ONCE):
            if self._head.bytes_read > PROJECT_BYTES:
                self._head = SourceTree(self._trees.after, self._is_own_code)
            added, edited = self._read(self._changes[start : start + _FILES_AT_ONCE])
            exposures += self._exposures_in([*added, *(file.new for file in edited)], self._head)
            all_edited += edited
        by_path = {file.path: file for file in all_edited}
        return [exposure for exposure in exposures if _may_matter(exposure, by_path)], all_edited

    def _read(self, changes: Sequence[FileChange]) -> tuple[list[FileSide], list[EditedFile]]:
        """Returns the files that are new to the analysis, and those that were edited."""
        self._head.read(change.after.path for change in changes if change.after)
        self._base.read(change.before.path for change in changes if change.before)
        texts = []
        for change in changes:
            new = self._head.file(change.after.path) if change.after else None
            old_path = change.before.path if change.before else None
            old = self._base.file(old_path) if old_path and self._is_analysed(old_path) else None
            empty = SourceFile(change.path, b"")
            texts.append(TextEdit(old or empty, new or empty, hunks_between((old or empty).data, (new or empty).data)))
        self._deleted += [text.old for text in texts if text.old.data and not text.new.data]
        lost = lost_protections(texts)
        self._lost += [loss for losses in lost.values() for loss in losses]
        added = [whole_file(text.new) for text in texts if text.new.data and not text.old.data]
        edited = [
            edited_file(text, lost[text.new.path], self._head) for text in texts if text.new.data and text.old.data
        ]
        return added, edited

    def _exposures_in(self, sides: Sequence[FileSide], tree: SourceTree) -> list[Exposure]:
        tree.read_ahead(focus for side in sides for focus in side.focuses)
        run = self._trees.in_parallel if len(sides) > _FILES_WORTH_WORKERS else map
        exposures = []
        for side, result in zip(sides, run(partial(_exposures_or_problem, tree), sides), strict=True):
            if isinstance(result, list):
                exposures += result
            elif tree is self._head:
                message = f"This file was not checked: {result or 'the process that was analysing it died'}."
                fingerprint = digest_of(side.file.data)
                self._unchecked.append(NOT_CHECKED.finding(side.file.path, 1, message, fingerprint=fingerprint))
        return exposures

    def _less_base(self, new: list[Exposure], edited: Sequence[EditedFile]) -> list[Exposure]:
        """Most exposures were in the same file before. Only those that were not can have moved in from another."""
        paths = {exposure.site.path for exposure in new} | {hop.path for exposure in new for hop in exposure.hops}
        new = self._less(new, [file.old_side(self._base) for file in edited if file.path in paths])
        if all(exposure.alarm is Alarm.QUIET for exposure in new):
            return new
        others = [file.old_side(self._base) for file in edited if file.path not in paths and file.text.passages]
        return self._less(new, [*others, *map(whole_file, self._deleted)])

    def _through_callers(self, new: Sequence[Exposure], edited: Sequence[EditedFile]) -> list[Exposure]:
        """Returns the new exposures of request data that unchanged code passes to what the change edited."""
        exposed = {file.path: file.names_for_callers(new) for file in edited}
        exposed = {path: names for path, names in exposed.items() if names}
        callers = callers_of(exposed, self._head) if exposed else {}
        for file in edited:
            if names := exposed.get(file.path, set()) | file.functions_with_new_calls(self._head):
                callers.setdefault(file.path, set()).update(names)
        sides = _calling_sides(callers, self._head)
        exposures = [exposure for exposure in self._exposures_in(sides, self._head) if exposure.hops]
        exposures = [exposure for exposure in exposures if any(file.is_passed_by(exposure) for file in edited)]
        if not exposures:
            return []
        old_paths = {new_path: old_path for old_path, new_path in self._renames.items()}
        involved = {hop.path for exposure in exposures for hop in exposure.hops}
        old_callers = {old_paths.get(path, path): names for path, names in callers.items() if path in involved}
        return self._less(exposures, _calling_sides(old_callers, self._base))

    def _less(self, new: list[Exposure], old_sides: Sequence[FileSide]) -> list[Exposure]:
        old = self._exposures_in(old_sides, self._base)
        return unmatched(
            new, old, self._renames, partial(self._is_shown, self._head), partial(self._is_shown, self._base)
        )

    def _is_shown(self, tree: SourceTree, exposure: Exposure) -> bool:
        """An exposure that a comment or a setting hid in the base is news once it is no longer hidden."""
        site = exposure.site
        finding = HARMS[site.risk].rule.finding(site.path, site.line, "", fingerprint="")
        file = tree.file(site.path)
        is_suppressed = file is not None and suppressions.is_suppressed(finding, file)
        return not is_suppressed and bool(configured([finding], self._settings))


def _exposures_or_problem(tree: SourceTree, side: FileSide) -> list[Exposure] | str:
    try:
        return analysis.exposures_in(side.file, side.focuses, tree)
    except GitError:
        raise
    except LimitError as error:
        return str(error)
    except Exception as error:
        log.exception("The injection validator failed on %s", side.file.path)
        return f"the `injection` validator failed with {type(error).__name__}"


def _softened_in_examples(finding: Finding) -> Finding:
    return replace(finding, severity=Severity.WARNING) if audience.is_example(finding.path) else finding


def _without_repeats(findings: list[Finding], notices: list[Finding]) -> list[Finding]:
    """A lost protection and the flow that it lets through are one fault, which the louder of the two tells."""
    blocked = {(finding.rule, finding.path) for finding in findings if finding.is_error}
    warned = {(finding.rule, finding.place) for finding in findings}
    notices = [notice for notice in notices if (notice.rule, notice.path) not in blocked]
    notices = [notice for notice in notices if notice.is_error or (notice.rule, notice.place) not in warned]
    by_place = {(notice.rule, notice.place): notice for notice in reversed(notices)}
    others = [finding for finding in findings if (finding.rule, finding.place) not in by_place]
    return [*others, *reversed(by_place.values())]


def _may_matter(exposure: Exposure, edited: Mapping[str, EditedFile]) -> bool:
    if exposure.alarm is not Alarm.QUIET:
        return True
    file = edited.get(exposure.site.path)
    return file is not None and file.may_matter(exposure)


def _reconsidered(exposure: Exposure, edited: Mapping[str, EditedFile]) -> Exposure:
    file = edited.get(exposure.site.path)
    return file.reconsidered(exposure) if file else exposure


def _calling_sides(callers: Mapping[str, set[bytes]], tree: SourceTree) -> list[FileSide]:
    tree.read(callers)
    outlines = [outline for outline in map(tree.outline, callers) if outline and outline.inputs]
    return [FileSide(outline.file, [of_callers(outline, callers[outline.path])]) for outline in outlines]
