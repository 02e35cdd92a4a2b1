"""Finds the exposures that a change brings: those in the parts that it can affect, less those that its base had."""

import logging
import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cache

from bot.config.paths import PathKinds
from bot.config.rules import configured
from bot.config.settings import Settings
from bot.model.errors import GitError, LimitError
from bot.model.files import FileChange, Tree
from bot.model.findings import Finding, digest_of
from bot.model.limits import PROJECT_BYTES
from bot.model.rules.security import NOT_CHECKED
from bot.validators import suppressions
from bot.validators.injection import analysis
from bot.validators.injection.catalogs import conventions
from bot.validators.injection.catalogs.effects import Cleans
from bot.validators.injection.exposures import Alarm, Exposure, distinct, findings_of
from bot.validators.injection.hunks import Hunk, hunks_between
from bot.validators.injection.project import focus as focusing
from bot.validators.injection.project.callers import callers_of
from bot.validators.injection.project.files import ProjectFiles
from bot.validators.injection.project.focus import Focus
from bot.validators.injection.removed_escaping import LostEscaping, lost_escaping
from bot.validators.injection.risks import HARMS, HTML, SQL
from bot.validators.injection.templates import dialects
from bot.validators.source import SourceFile, is_code, suffix_of

log = logging.getLogger(__name__)

_FILES_AT_ONCE = 400
_NO_REQUESTS = re.compile(
    r"(?i)(?:^|/)(?:migrations?|migrate|alembic|versions|\w+test|upgrades?|seeds?|docs?|examples?|samples?|demos?|benchmarks?)/"
    r"|^(?:scripts?|tools|bin)/|management/commands/"
)
_LIBRARY_BANNER = re.compile(
    rb"\A\s*+/[*/].{0,600}?(?:\bv?\d+\.\d+\.\d+|MIT [lL]icen[sc]e|[lL]icensed under the MIT)", re.DOTALL
)


@dataclass
class _ChangedFile:
    new: SourceFile
    old: SourceFile | None
    hunks: Sequence[Hunk] = ()
    focuses: list[Focus] = field(default_factory=list)


def check_change(changes: Sequence[FileChange], before: Tree, after: Tree, settings: Settings) -> list[Finding]:
    return _ChangeAnalysis(changes, before, after, settings).findings()


class _ChangeAnalysis:
    def __init__(self, changes: Sequence[FileChange], before: Tree, after: Tree, settings: Settings) -> None:
        self._settings = settings
        self._kinds = PathKinds(settings)
        self._is_own_code = cache(lambda path: not self._kinds.is_test(path) and not self._is_foreign(path))
        self._trees = before, after
        self._base, self._head = ProjectFiles(before, self._is_own_code), ProjectFiles(after, self._is_own_code)
        self._paths = {change.after.path for change in changes if change.after}
        self._changes = [change for change in changes if self._is_analysed(change.path)]
        self._renames = {change.before.path: change.after.path for change in changes if change.before and change.after}
        self._unchecked: list[Finding] = []

    def findings(self) -> list[Finding]:
        new: list[Exposure] = []
        lost: list[LostEscaping] = []
        edited: list[_ChangedFile] = []
        for start in range(0, len(self._changes), _FILES_AT_ONCE):
            if self._head.bytes_read > PROJECT_BYTES:
                self._head = ProjectFiles(self._trees[1], self._is_own_code)
            files = self._read(self._changes[start : start + _FILES_AT_ONCE])
            self._head.read_ahead(focus for file in files for focus in file.focuses)
            for file in files:
                new += self._exposures(file.new, file.focuses, self._head)
                if file.old:
                    edited.append(file)
                    lost += lost_escaping(file.old, file.new, file.hunks)
        lost = [escaping for escaping in lost if self._gets_warnings(escaping.path)]

        new = self._less_base(new, edited)
        new += self._through_callers(new, edited)
        new = [_with_loss(exposure, lost) for exposure in distinct(new) if self._is_worth_telling(exposure)]
        findings = findings_of(new, self._paths)
        explained = {(finding.rule, finding.path) for finding in findings if finding.is_error}
        notices = [escaping.finding() for escaping in lost]
        return [
            *findings,
            *(notice for notice in notices if (notice.rule, notice.path) not in explained),
            *self._unchecked,
        ]

    def _is_foreign(self, path: str) -> bool:
        return self._kinds.is_generated(path) or self._kinds.is_vendored(path)

    def _is_analysed(self, path: str) -> bool:
        return (is_code(path) or suffix_of(path) in dialects.SUFFIXES) and self._is_own_code(path)

    def _gets_warnings(self, path: str) -> bool:
        """Code that no request reaches gets errors only, and so does a copy of a library."""
        file = self._head.file(path)
        is_library = file is not None and path.endswith(".js") and _LIBRARY_BANNER.match(file.data)
        return not is_library and not _NO_REQUESTS.search(path)

    def _is_worth_telling(self, exposure: Exposure) -> bool:
        return exposure.alarm is Alarm.ERROR or self._gets_warnings(exposure.site.path)

    def _read(self, changes: Sequence[FileChange]) -> list[_ChangedFile]:
        self._head.read(change.after.path for change in changes if change.after)
        self._base.read(change.before.path for change in changes if change.before)
        files = []
        for change in changes:
            new = self._head.file(change.after.path) if change.after else None
            if new is None:
                continue
            is_comparable = change.before and self._is_analysed(change.before.path)
            old = self._base.file(change.before.path) if change.before and is_comparable else None
            file = _ChangedFile(new, old, hunks_between(old.data, new.data) if old else ())
            outline = self._head.outline(new.path)
            if outline is None:
                file.focuses = analysis.whole_programs(new)
            elif old is None or old.language is not new.language:
                file.focuses = [focusing.whole(outline)]
            else:
                file.focuses = [replace(focusing.around(outline, _sides(file.hunks, "new")), seeks_parameters=True)]
            files.append(file)
        return files

    def _exposures(self, file: SourceFile, focuses: Sequence[Focus], project: ProjectFiles) -> list[Exposure]:
        try:
            return analysis.exposures_in(file, focuses, project)
        except GitError:
            raise
        except LimitError as error:
            problem = str(error)
        except Exception as error:
            log.exception("The injection validator failed on %s", file.path)
            problem = f"the `injection` validator failed with {type(error).__name__}"
        if project is self._head:
            message = f"This file was not checked: {problem}."
            self._unchecked.append(NOT_CHECKED.finding(file.path, 1, message, fingerprint=digest_of(file.data)))
        return []

    def _less_base(self, new: list[Exposure], edited: Sequence[_ChangedFile]) -> list[Exposure]:
        """Most exposures were in the same file before. Only those that were not can have moved in from another."""
        paths = {path for exposure in new for path in _paths_of(exposure)}
        same_files = [file for file in edited if file.new.path in paths]
        new = self._unmatched(new, self._in_base([self._old_side(file) for file in same_files]))
        if all(exposure.alarm is Alarm.QUIET for exposure in new):
            return new
        others = [self._old_side(file) for file in edited if file.new.path not in paths and _removes_lines(file)]
        deleted = [self._base.file(change.path) for change in self._changes if not change.after]
        others += [(file, analysis.whole_programs(file)) for file in deleted if file]
        return self._unmatched(new, self._in_base(others))

    def _old_side(self, file: _ChangedFile) -> tuple[SourceFile, list[Focus]]:
        assert file.old
        outline = self._base.outline(file.old.path)
        if outline is None or not file.focuses or not file.focuses[0].seeks_parameters:
            return file.old, analysis.whole_programs(file.old)
        focus = focusing.around(outline, _sides(file.hunks, "old"), file.focuses[0].names)
        return file.old, [replace(focus, seeks_parameters=True)]

    def _in_base(self, sides: Sequence[tuple[SourceFile, list[Focus]]]) -> list[Exposure]:
        self._base.read_ahead(focus for _, focuses in sides for focus in focuses)
        return [exposure for file, focuses in sides for exposure in self._exposures(file, focuses, self._base)]

    def _through_callers(self, new: Sequence[Exposure], edited: Sequence[_ChangedFile]) -> list[Exposure]:
        """Returns the new exposures of request data that other files pass to what the change edited."""
        changed = {file.new.path: names for file in edited if (names := _names_for_callers(file, new))}
        callers = callers_of(changed, self._head) if changed else {}
        sides: list[list[tuple[SourceFile, list[Focus]]]] = []
        for project in (self._head, self._base):
            project.read(callers)
            outlines = filter(None, map(project.outline, callers))
            sides.append(
                [(outline.file, [focusing.around(outline, (), callers[outline.path])]) for outline in outlines]
            )
        self._head.read_ahead(focus for _, focuses in sides[0] for focus in focuses)
        exposures = [exposure for file, focuses in sides[0] for exposure in self._exposures(file, focuses, self._head)]
        exposures = [exposure for exposure in exposures if exposure.hops]
        return self._unmatched(exposures, self._in_base(sides[1])) if exposures else []

    def _unmatched(self, new: list[Exposure], old: list[Exposure]) -> list[Exposure]:
        """Each old exposure accounts for one new one, the most alike first. So a copy is new, and a move is not."""
        new, old = distinct(new), distinct(old)
        if not old:
            return new

        def path(exposure: Exposure) -> str:
            return self._renames.get(exposure.site.path, exposure.site.path)

        places: list[Callable[[Exposure], Hashable]] = [
            lambda exposure: (path(exposure), exposure.site.function, exposure.site.code),
            lambda exposure: exposure.site.code,
            lambda exposure: (path(exposure), exposure.site.function, exposure.site.sink),
        ]
        for place in places:
            partners = defaultdict(list)
            for exposure in old:
                partners[place(exposure), exposure.identity, self._status(exposure, self._base)].append(exposure)
            new = [
                exposure
                for exposure in new
                if not _take_partner(
                    exposure, partners[place(exposure), exposure.identity, self._status(exposure, self._head)]
                )
            ]
            old = [exposure for group in partners.values() for exposure in group]
        return new

    def _status(self, exposure: Exposure, project: ProjectFiles) -> Hashable:
        """An exposure that a comment or a setting hid in the base is news once it is no longer hidden."""
        site = exposure.site
        finding = HARMS[site.risk].rule.finding(site.path, site.line, "", fingerprint="")
        file = project.file(site.path)
        is_suppressed = file is not None and suppressions.is_suppressed(finding, file)
        return site.risk, is_suppressed, bool(configured([finding], self._settings))


def _take_partner(exposure: Exposure, partners: list[Exposure]) -> bool:
    """Removes an old exposure that was at least as bad as this one, and says whether there was one."""
    for position, partner in enumerate(partners):
        if partner.alarm >= exposure.alarm and partner.filters <= exposure.filters:
            del partners[position]
            return True
    return False


def _sides(hunks: Iterable[Hunk], side: str) -> list[tuple[int, int]]:
    """A deletion leaves nothing on the new side, so there it counts as a change to the line before it."""
    regions = [hunk.new if side == "new" else hunk.old for hunk in hunks]
    return [(start, end) if start < end else (max(0, start - 1), end) for start, end in regions]


def _removes_lines(file: _ChangedFile) -> bool:
    return any(hunk.old[0] < hunk.old[1] for hunk in file.hunks)


def _paths_of(exposure: Exposure) -> set[str]:
    return {exposure.site.path, *(hop.path for hop in exposure.hops)}


def _names_for_callers(file: _ChangedFile, new: Sequence[Exposure]) -> set[bytes]:
    """Returns the names under which other files may pass request data to something that the change made unsafe."""
    assert file.old
    own = [exposure for exposure in new if exposure.site.path == file.new.path and not exposure.hops]
    if file.new.language is None:
        is_new_output = any(exposure.site.risk == HTML and not exposure.site.function for exposure in own)
        return {posixpath.basename(file.new.path).partition(".")[0].encode()} if is_new_output else set()
    names = {name for focus in file.focuses for name in focus.names if name in focus.outline.functions_by_name}
    if not any(exposure.is_parameter for exposure in own):
        names = {name for name in names if isinstance(conventions.effect_by_name(name.decode()), Cleans)}
        names = {name for name in names if conventions.effect_by_name(name.decode()) is not conventions.RENDERS}
    return {name for name in names if name in file.old.data}


def _with_loss(exposure: Exposure, lost: Sequence[LostEscaping]) -> Exposure:
    """A value that newly reaches a sink because the change took its escaper away deserves to block."""
    site = exposure.site
    if exposure.alarm is Alarm.ERROR or site.risk not in (HTML, SQL):
        return exposure
    words = set(re.findall(r"\w+", f"{exposure.name} {exposure.identity}"))
    for escaping in lost:
        if (
            (escaping.risk, escaping.path) == (site.risk, site.path)
            and escaping.last_word in words
            and not exposure.filters
        ):
            return replace(exposure, alarm=Alarm.ERROR, lost_escaping=escaping.escaper)
    return exposure
