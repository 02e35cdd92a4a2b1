"""A changed file: what it holds on each side, and which parts of it are to be analysed."""

import posixpath
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate

from bot.validators.injection import analysis
from bot.validators.injection.catalogs import conventions, escapers, landings
from bot.validators.injection.catalogs.effects import Cleans
from bot.validators.injection.catalogs.variable_names import Content, content_of, is_typed_by_people
from bot.validators.injection.exposures import Alarm, Exposure
from bot.validators.injection.hunks import Hunk
from bot.validators.injection.project import focus
from bot.validators.injection.project.files import SourceTree
from bot.validators.injection.project.focus import Aim, Focus, Region
from bot.validators.injection.project.outline import CALLED_NAME
from bot.validators.injection.protections.losses import LostProtection
from bot.validators.injection.protections.passages import TextEdit
from bot.validators.injection.risks import HTML, SQL
from bot.validators.source import SourceFile


@dataclass(frozen=True)
class FileSide:
    file: SourceFile
    focuses: Sequence[Focus]


@dataclass(frozen=True)
class EditedFile:
    new: FileSide
    text: TextEdit
    lost: Sequence[LostProtection]

    @property
    def path(self) -> str:
        return self.new.file.path

    @property
    def old(self) -> SourceFile:
        return self.text.old

    @property
    def hunks(self) -> Sequence[Hunk]:
        return self.text.hunks

    @cached_property
    def _once_safe(self) -> set[str]:
        """The words of the removed lines that wrote values safely, as `textContent` and most templates do."""
        if self.new.file.language is None or self.path.endswith((".jsx", ".tsx")):
            return set(re.findall(r"\w+", self.text.removed)) | self._words_where_rarer(landings.SAFE_OUTPUT)
        return self._words_where_rarer(landings.SAFE_OUTPUT)

    @cached_property
    def _once_bound(self) -> set[str]:
        return self._words_where_rarer(landings.BOUND)

    def _words_where_rarer(self, pattern: re.Pattern[str]) -> set[str]:
        passages = self.text.passages
        rarer = [
            passage for passage in passages if len(pattern.findall(passage.old)) > len(pattern.findall(passage.new))
        ]
        return {word for passage in rarer for word in re.findall(r"\w+", passage.old)}

    def may_matter(self, exposure: Exposure) -> bool:
        """Says whether a caller, or what the change took away, can make more of an exposure."""
        is_in_template = self.new.file.language is None
        return exposure.is_parameter or is_in_template or self.reconsidered(exposure) is not exposure

    def reconsidered(self, exposure: Exposure) -> Exposure:
        """A value that newly reaches a sink because the change took its protection away deserves more attention."""
        risk = exposure.site.risk
        if exposure.alarm is Alarm.ERROR or risk not in (HTML, SQL):
            return exposure
        words = {*re.findall(r"\w+", exposure.name)[-1:], *re.findall(r"\w+", exposure.identity)}
        if exposure.filters <= {"check"}:
            for loss in self.lost:
                is_same_value = loss.word in words or (bool(exposure.hops) and loss.line == exposure.site.line)
                if loss.risk == risk and loss.escaper and is_same_value and exposure.alarm is Alarm.WARNING:
                    return replace(exposure, alarm=Alarm.ERROR, lost_protection=f"`{loss.escaper}`")
            if exposure.is_sql_value and (words & self._once_bound or self._went_to_a_builder(exposure)):
                return replace(exposure, alarm=Alarm.ERROR, lost_protection="query parameter")
            if risk == HTML and self._was_shown_as_text(exposure):
                return replace(exposure, alarm=Alarm.ERROR, lost_protection="escaping")
        once_protected = self._once_safe if risk == HTML else self._once_bound
        if exposure.alarm is Alarm.QUIET and words & once_protected and (risk == HTML or exposure.is_in_text):
            return replace(exposure, alarm=Alarm.WARNING)
        return exposure

    def _went_to_a_builder(self, exposure: Exposure) -> bool:
        """Says whether the change takes something that people type from a query builder, which binds its values."""
        name = exposure.name.strip("`")
        passages = self.text.passages if is_typed_by_people(name) else ()
        return any(landings.is_given_to_builder(passage.old, name) for passage in passages)

    def _was_shown_as_text(self, exposure: Exposure) -> bool:
        """Says whether the change swaps a safe way to show something that people type for a raw one."""
        name = exposure.name.strip("`")
        if content_of(name) is not Content.FREE_TEXT or re.search(escapers.ANY_ESCAPER, self.text.added):
            return False
        if exposure.is_in_text and name.rpartition(".")[2] in self._words_where_rarer(landings.SAFE_OUTPUT):
            return True
        passages = self.text.passages if is_typed_by_people(name) else ()
        return any(landings.shows_as_text(self.path, passage.old, name) for passage in passages)

    def is_passed_by(self, exposure: Exposure) -> bool:
        """Says whether the value's way leads through an edited function of this file, or through this template."""
        lines = [hop.line for hop in exposure.hops if hop.path == self.path]
        if exposure.site.path == self.path:
            lines.append(exposure.site.line)
        if self.new.file.language is None:
            return bool(lines)
        return not self._functions_at(lines).isdisjoint(self._edited_functions)

    @cached_property
    def _edited_functions(self) -> set[bytes]:
        return {name for part in self.new.focuses for name in part.functions}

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
        # An escaper that only gains lines is taken to do no less than it did.
        names = {name for name in self._edited_functions if self.text.passages and _is_escaper(name.decode())}
        names |= self._functions_at([loss.line for loss in self.lost])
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


def whole_file(file: SourceFile) -> FileSide:
    return FileSide(file, analysis.whole_programs(file))


def edited_file(text: TextEdit, lost: Sequence[LostProtection], head: SourceTree) -> EditedFile:
    old, new = text.old, text.new
    outline = head.outline(new.path)
    if outline is None or old.language is not new.language:
        return EditedFile(whole_file(new), text, lost)
    old_text = b"".join(old.data[slice(*hunk.old)] for hunk in text.hunks)
    regions = _regions(hunk.new for hunk in text.hunks)
    return EditedFile(FileSide(new, [focus.of_edits(outline, regions, old_text, Aim.PARAMETERS)]), text, lost)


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
