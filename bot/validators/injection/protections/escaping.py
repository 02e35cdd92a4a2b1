"""Finds values that a change keeps using but no longer escapes."""

import re
from collections.abc import Iterator, Sequence

from bot.model.regex import regex
from bot.validators.injection.catalogs import escapers, landings, safeguards
from bot.validators.injection.catalogs.variable_names import Content, content_of, is_ready_markup
from bot.validators.injection.protections.escaper_uses import (
    EscapersOfChange,
    EscaperUse,
)
from bot.validators.injection.protections.expressions import lands, last_word, shown, uses_of
from bot.validators.injection.protections.losses import LostProtection
from bot.validators.injection.protections.passages import (
    EditedPassage,
    TextEdit,
    line_around,
)
from bot.validators.injection.risks import HTML, SHELL, SQL

_ALONE_OR_TESTED = regex(r"^\s*+(?:await |_ = )?$|\bif\b|\bassert\b|\berr :?= $")
_WRITTEN = regex(r"^\s*+(?P<target>(?P<record>[\w$]++)[\w$.\[\]\"'()]*?)(?: ?= ?|\.set\w++\()")
_HANDED_ON = regex(r"(?:\breturn |=> |(?<![=!<>+])= |\b(?:setattr|put|set\w*)\([^()]*)$")
_CALLBACK = regex(r"\b(?:render|formatter)\w*[\"']?: ?(?:function|\()")
_MOST_LINES_OF_CLEANING = 20
_MOST_USES_EXAMINED = 50
_NEARBY = 4_000
_MOST_LANDINGS = 10

BareUse = tuple[EditedPassage, int, str]
"""Where a value is used unescaped: the passage, the offset in its new text, and the value as it is spelled there."""


def lost_escapers(edit: TextEdit, change: EscapersOfChange) -> Iterator[LostProtection]:
    missing = change.count(edit.removed)
    if missing:
        missing -= change.count(edit.added)
    examined = 0
    for passage in edit.passages if missing else ():
        kept = change.count(passage.new)
        for use in change.uses_in(passage.old):
            kept[use.key] -= 1
            if kept[use.key] >= 0 or missing[use.key] <= 0:
                continue
            examined += 1
            if examined > _MOST_USES_EXAMINED:
                return
            if loss := _loss(edit, passage, use, change):
                missing[use.key] -= 1
                yield loss


def _loss(edit: TextEdit, passage: EditedPassage, use: EscaperUse, change: EscapersOfChange) -> LostProtection | None:
    is_in_dead_code = passage.is_in_removed_function(use.start) and not passage.new.strip()
    if is_in_dead_code and not _CALLBACK.search(passage.old):
        return None
    bare_uses = list(_newly_bare(edit, passage, use, change))
    if not bare_uses and change.count(passage.new).total() < change.count(passage.old).total():
        bare_uses = list(_no_longer_cleaned(passage, use))
    if not bare_uses and _only_cleaned(passage, use) and not change.gained:
        message = f"This change removes code that did nothing but apply `{last_word(use.escaper)}`."
        return LostProtection(use.risk, edit.new.path, passage.line_at(), message)
    bare_uses = [bare for bare in bare_uses if not _is_safe_anyway(use, *bare)]
    if not bare_uses or change.gained[use.key]:
        return None
    path, escaper = edit.new.path, use.escaper.rpartition(".")[2]
    message = f"This change removes `{escaper}` from `{shown(use.values[0])}`, and still uses the value"
    risk, line = _landing(use, bare_uses, change)
    may_have_moved = any(gained_risk == use.risk for gained_risk, _ in change.gained)
    is_sure = escapers.surely_escapes(use.escaper) and risk in (HTML, SQL) and not may_have_moved
    # A function that the value newly goes through may well escape it.
    is_sure = is_sure and not any(_new_wrapper(place, offset) for place, offset, _ in bare_uses)
    if line:
        return LostProtection(risk, path, line, f"{message} in {'HTML' if risk == HTML else 'SQL'}.", blocks=is_sure)
    place, offset, _ = bare_uses[0]
    blocks = is_sure and not passage.new_calls and escapers.is_only_for_safety(use.escaper, use.values[0])
    return LostProtection(
        risk, path, place.line_at(offset), f"{message}.", blocks, escaper if is_sure else "", use.key[1]
    )


def _landing(use: EscaperUse, bare_uses: Sequence[BareUse], change: EscapersOfChange) -> tuple[int, int | None]:
    """Returns the risk that the value now carries and, if it can be seen to go into HTML or SQL, the line."""
    risks = (SQL, HTML) if escapers.is_general(last_word(use.escaper)) else (use.risk,)
    for place, offset, value in bare_uses[:_MOST_LANDINGS]:
        code = change.without_escaped(place.onwards)
        for risk in risks if use.risk in (HTML, SQL) and _may_be_typed_in(value) else ():
            if (landing := lands(risk, place, code, offset, value)) is not None:
                return risk, place.line_at(landing)
    return use.risk, None


def _newly_bare(edit: TextEdit, passage: EditedPassage, use: EscaperUse, change: EscapersOfChange) -> Iterator[BareUse]:
    """Yields the uses of the value in those passages, from this one on, that have more unescaped ones than before."""
    start = passage.hunk.old[0]
    nearby = [other for other in edit.passages if start <= other.hunk.old[0] <= start + _NEARBY]
    is_held = "=" in line_around(passage.old, use.start)[0]
    # The whole record may now be passed where its escaped fields were.
    record = use.values[0].partition(".")[0]
    for place in nearby if is_held else [passage]:
        old, new = change.without_escaped(place.old), change.without_escaped(place.new)
        old_lines = {line.strip() for line in old.split("\n")}
        for value in dict.fromkeys([*use.values, record]):
            offsets = uses_of(value, new)
            if len(offsets) > len(uses_of(value, old)) and value not in ("this", "self"):
                changed = [offset for offset in offsets if "".join(line_around(new, offset)).strip() not in old_lines]
                yield from ((place, offset, value) for offset in changed)


def _no_longer_cleaned(passage: EditedPassage, use: EscaperUse) -> Iterator[BareUse]:
    """Yields the later uses of a value that a statement of its own had cleaned in place, or refused."""
    if passage.is_in_removed_function(use.start):
        return
    before = line_around(passage.old, use.start)[0]
    written = _WRITTEN.match(before)
    names = []
    if _ALONE_OR_TESTED.search(before):
        names = [*use.values, use.values[0].partition(".")[0]]
    elif written and written["target"] in use.values:
        names = [written["target"], written["record"]]
    elif written and (written["target"] != written["record"] or ".set" in written[0]):
        names = [written["record"]] if written["record"] in use.values[0] else []
    for name in dict.fromkeys(names):
        if name not in ("this", "self"):
            yield from ((passage, offset, name) for offset in uses_of(name, passage.onwards))
    if len(names) == 2 and (member := passage.onwards.find(f"{names[1]}.")) >= 0 and names[1] not in ("this", "self"):
        yield passage, member, names[1]


def _only_cleaned(passage: EditedPassage, use: EscaperUse) -> bool:
    """Says whether the change removes a few lines whose only job was to escape a value and hand it on."""
    lines_removed = passage.old.count("\n") - passage.new.count("\n")
    if not 0 < lines_removed < _MOST_LINES_OF_CLEANING:
        return False
    if not escapers.surely_escapes(use.escaper) or landings.looks_like(use.risk, passage.old):
        return False
    before = line_around(passage.old, use.start)[0]
    return bool(_HANDED_ON.search(before)) and not landings.is_raw_output(passage.old, "")


def _is_safe_anyway(use: EscaperUse, place: EditedPassage, offset: int, value: str) -> bool:
    """Says whether the value now goes to something that needs no escaper, such as `textContent` or a parameter."""
    before, after = line_around(place.onwards, offset)
    if _is_stand_in(_new_wrapper(place, offset)):
        return True
    if use.risk == SHELL:
        return not landings.is_pasted(before, after[len(value) :])
    if use.risk == SQL:
        return len(landings.BOUND.findall(place.new)) > len(landings.BOUND.findall(place.old))
    if use.risk != HTML or landings.is_raw_output(before, after[len(value) :]):
        return False
    if landings.is_autoescaped(place.new_file.path, before):
        return escapers.repeats_autoescaping(last_word(use.escaper)) and not landings.TRANSLATED.search(before)
    return len(landings.SAFE_OUTPUT.findall(place.new)) > len(landings.SAFE_OUTPUT.findall(place.old))


def _new_wrapper(place: EditedPassage, offset: int) -> str:
    """Returns the function that the value at this offset is now given to, if it is new here and no raw output."""
    wrapper = re.search(r"(?<![\w.])(?:\w*+\.)*+(\w++)\([^()]*$", line_around(place.onwards, offset)[0][-200:])
    if wrapper and wrapper[1] in place.new_calls and not _builds_or_writes(wrapper[0]):
        return wrapper[1]
    return ""


def _builds_or_writes(call: str) -> bool:
    return landings.is_pasted(call, "") or landings.is_raw_output(call, "")


def _is_stand_in(function: str) -> bool:
    return bool(safeguards.STANDS_IN.search(function)) and not re.search(
        r"(?i)unescape|mark_?safe|SafeString", function
    )


def _may_be_typed_in(value: str) -> bool:
    name = re.sub(r"""[\[(]["'](\w+)["'].*""", r".\1", value).replace("()", "")
    is_number = len(name) > 1 and content_of(shown(name)) is Content.NUMBER
    return not is_number and not name.isupper() and not is_ready_markup(name)
