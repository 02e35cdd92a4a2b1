"""Finds values that a change moves out of a query's parameters and into its text."""

import re
from collections.abc import Iterator

from bot.validators.injection.catalogs import landings, variable_names
from bot.validators.injection.catalogs.variable_names import Content, content_of
from bot.validators.injection.protections.expressions import last_word, shown, values_in
from bot.validators.injection.protections.losses import LostProtection
from bot.validators.injection.protections.passages import TextEdit
from bot.validators.injection.risks import SQL


def lost_parameters(edit: TextEdit) -> Iterator[LostProtection]:
    if len(landings.BOUND.findall(edit.removed)) <= len(landings.BOUND.findall(edit.added)):
        return
    if not landings.SQL_NEARBY.search(edit.new.text):
        return
    is_mapper = b"<mapper" in edit.new.data  # MyBatis binds `#{name}`, and pastes `${name}`.
    told = {last_word(value) for _, value, _ in _pasted(edit.removed, is_mapper)}
    old_words = set(re.findall(r"\w+", edit.removed))
    for passage in edit.passages:
        if not landings.BOUND.search(passage.old):
            continue
        for offset, value, is_quoted in _pasted(passage.new, is_mapper):
            word = last_word(value)
            if word in old_words and word not in told and not _is_programs_own(value):
                told.add(word)
                message = f"This change pastes `{shown(value)}` into SQL that had a query parameter in its place."
                blocks = is_quoted or is_mapper or content_of(shown(value)) is Content.FREE_TEXT
                yield LostProtection(SQL, edit.new.path, passage.line_at(offset), message, blocks)


def _pasted(code: str, is_mapper: bool) -> Iterator[tuple[int, str, bool]]:
    """Yields the offset of each value that stands where a parameter could, and whether it is inside SQL's quotes."""
    for pattern in landings.PASTED_INTO_SQL:
        for match in pattern.finditer(code):
            if is_mapper or landings.looks_like_condition(code[max(0, match.start() - 200) : match.start("value")]):
                for value in values_in(match["value"])[:1]:
                    yield match.start(), value, bool(match["quote"])


def _is_programs_own(value: str) -> bool:
    name = shown(value)
    return last_word(name).isupper() or variable_names.is_made_safe(value) or variable_names.names_placeholders(value)
