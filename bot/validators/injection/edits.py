"""A changed file: what it holds on each side, and which parts of it are to be analysed."""

import posixpath
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate

from bot.validators.injection import analysis
from bot.validators.injection.catalogs import conventions
from bot.validators.injection.catalogs.effects import Cleans
from bot.validators.injection.exposures import Alarm, Exposure
from bot.validators.injection.hunks import Hunk, hunks_between
from bot.validators.injection.project import focus
from bot.validators.injection.project.files import SourceTree
from bot.validators.injection.project.focus import Aim, Focus, Region
from bot.validators.injection.project.outline import CALLED_NAME, Outline
from bot.validators.injection.removed_escaping import LostEscaping, lost_escaping, words_once_bound, words_once_safe
from bot.validators.injection.risks import HTML, SQL
from bot.validators.source import SourceFile


@dataclass(frozen=True)
class FileSide:
    file: SourceFile
    focuses: Sequence[Focus]


@dataclass(frozen=True)
class EditedFile:
    new: FileSide
    old: SourceFile
    hunks: Sequence[Hunk]
    lost: Sequence[LostEscaping]

    @property
    def path(self) -> str:
        return self.new.file.path

    @property
    def removes_lines(self) -> bool:
        return any(hunk.old[0] < hunk.old[1] for hunk in self.hunks)

    @cached_property
    def _once_safe(self) -> set[str]:
        return words_once_safe(self.old, self.new.file, self.hunks)

    @cached_property
    def _once_bound(self) -> set[str]:
        return words_once_bound(self.old, self.new.file, self.hunks)

    def may_matter(self, exposure: Exposure) -> bool:
        """Says whether a caller, or what the change took away, can make more of a quiet exposure."""
        is_in_template = self.new.file.language is None
        return exposure.is_parameter or is_in_template or self.reconsidered(exposure) is not exposure

    def reconsidered(self, exposure: Exposure) -> Exposure:
        """A value that newly reaches a sink because the change took its protection away deserves more attention."""
        risk = exposure.site.risk
        if exposure.alarm is Alarm.ERROR or risk not in (HTML, SQL):
            return exposure
        words = {*re.findall(r"\w+", exposure.name)[-1:], *re.findall(r"\w+", exposure.identity)}
        if exposure.filters <= {"check"}:
            for escaping in self.lost:
                if escaping.risk == risk and escaping.last_word in words:
                    return replace(exposure, alarm=Alarm.ERROR, lost_protection=f"`{escaping.escaper}`")
            if exposure.is_sql_value and words & self._once_bound:
                return replace(exposure, alarm=Alarm.ERROR, lost_protection="query parameter")
        if exposure.alarm is Alarm.QUIET and risk == HTML and words & self._once_safe:
            return replace(exposure, alarm=Alarm.WARNING)
        return exposure

    def old_side(self, base: SourceTree) -> FileSide:
        outline = base.outline(self.old.path)
        if outline is None or self.old.language is not self.new.file.language:
            return whole_file(self.old)
        return FileSide(self.old, [focus.counterpart(outline, self.hunks, self.new.focuses[0])])

    def names_for_callers(self, new: Sequence[Exposure]) -> set[bytes]:
        """Returns the names under which callers may pass request data to something that the change made unsafe."""
        own = [exposure for exposure in new if exposure.site.path == self.path and not exposure.hops]
        if self.new.file.language is None:
            has_new_output = any(not exposure.site.function for exposure in own)
            return _template_names(self.path) if has_new_output else set()
        functions = {name for part in self.new.focuses for name in part.functions}
        names = {name for name in functions if _is_escaper(name.decode())}
        names |= self._functions_at([escaping.line for escaping in self.lost])
        names |= {exposure.site.function.encode() for exposure in own if exposure.is_parameter}
        return {name for name in names if name and name in self.old.data}

    def _functions_at(self, lines: Sequence[int]) -> set[bytes]:
        if not lines or not self.new.focuses:
            return set()
        outline = self.new.focuses[0].outline
        starts = list(accumulate(map(len, outline.file.data.splitlines(keepends=True)), initial=0))
        spans = [outline.function_at(starts[min(line, len(starts)) - 1]) for line in lines]
        return {span.name for span in spans if span}

    def functions_with_new_calls(self, head: SourceTree) -> set[bytes]:
        """Returns the old functions that now call something which leads to a sink, and may pass their parameters on."""
        outline = head.outline(self.path)
        if outline is None or not outline.inputs:
            return set()
        names = set()
        for hunk in self.hunks:
            span = outline.function_at(hunk.new[0])
            new_calls = outline.called_names(*hunk.new) - set(CALLED_NAME.findall(self.old.data, *hunk.old))
            if span and span.name in self.old.data and any(head.is_way_to_sink(outline, name) for name in new_calls):
                names.add(span.name)
        return names - self.new.focuses[0].followed


def whole_file(file: SourceFile, *, advice: bool = True) -> FileSide:
    return FileSide(file, analysis.whole_programs(file, Aim.WARNINGS if advice else Aim.REQUEST_DATA))


def edited_file(old: SourceFile, new: SourceFile, head: SourceTree, *, advice: bool) -> EditedFile:
    hunks = hunks_between(old.data, new.data)
    lost = list(lost_escaping(old, new, hunks))
    aim = Aim.PARAMETERS if advice or lost else Aim.REQUEST_DATA
    outline = head.outline(new.path)
    if outline is None or old.language is not new.language:
        side = whole_file(new, advice=aim is Aim.PARAMETERS)
    elif aim is Aim.REQUEST_DATA and not _touches_input_or_sink(outline, hunks):
        side = FileSide(new, [Focus(outline, [], aim=aim)])
    else:
        old_text = b"".join(old.data[slice(*hunk.old)] for hunk in hunks)
        side = FileSide(new, [focus.of_edits(outline, _regions(hunk.new for hunk in hunks), old_text, aim)])
    return EditedFile(side, old, hunks, lost)


def _touches_input_or_sink(outline: Outline, hunks: Sequence[Hunk]) -> bool:
    lines = Focus(outline, _regions(hunk.new for hunk in hunks))
    return any(map(lines.holds_any, (outline.inputs, outline.plain_sinks, outline.input_sinks)))


def _template_names(path: str) -> set[bytes]:
    """Returns how a view may spell the template: with its suffix, or without it at the end of a string."""
    name = posixpath.basename(path).encode()
    stem = name.rpartition(b".")[0]
    return {name} if name.endswith(b".html") else {name, stem + b'"', stem + b"'"}


def _regions(stretches: Iterable[Region]) -> list[Region]:
    """A deletion leaves nothing on the other side, so there it counts as a change to the line before it."""
    return [(start, end) if start < end else (max(0, start - 1), end) for start, end in stretches]


def _is_escaper(name: str) -> bool:
    effect = conventions.effect_by_name(name)
    return isinstance(effect, Cleans) and bool(effect.codec) and effect is not conventions.RENDERS
