"""Finds tests, conversions and filters that a change drops from in front of a value that it keeps using."""

from collections.abc import Iterator

from bot.validators.injection.catalogs import checks, landings, safeguards
from bot.validators.injection.protections.expressions import lands, shown, uses_of, values_in
from bot.validators.injection.protections.losses import LostProtection
from bot.validators.injection.protections.passages import EditedPassage, TextEdit, line_around
from bot.validators.injection.risks import HTML, PATH, SHELL, SQL

_LANDINGS = {SQL: "SQL", HTML: "HTML", SHELL: "a command", PATH: "the path of a file"}
_MOST_CHECKS = 50


def lost_checks(edit: TextEdit) -> Iterator[LostProtection]:
    if not checks.HINT.search(edit.removed):
        return
    # A value that any new line checks has had its check moved or replaced.
    told = {value for _, value, _ in _checks_in(edit.added)} & {value for _, value, _ in _checks_in(edit.removed)}
    for passage in edit.passages:
        before = list(_checks_in(passage.old))[:_MOST_CHECKS]
        if len(before) <= len(list(_checks_in(passage.new))):
            continue
        for offset, value, kind in before:
            is_gone = not passage.is_in_removed_function(offset) and value not in told
            is_gone = is_gone and all(value != other for _, other, _ in _checks_in(passage.onwards))
            if is_gone and (loss := _loss(passage, offset, value, kind)):
                told.add(value)
                yield loss


def _checks_in(code: str) -> Iterator[tuple[int, str, str]]:
    """Yields the offset, the value and the kind of each check."""
    for kind, pattern in checks.CHECKS:
        for check in pattern.finditer(code):
            for value in values_in(check["value"])[:1]:
                if not value.isupper():
                    yield check.start(), value, kind


def _loss(passage: EditedPassage, old_offset: int, value: str, kind: str) -> LostProtection | None:
    path, code = passage.new_file.path, passage.onwards
    uses = uses_of(value, code)
    for risk, place in _LANDINGS.items():
        for offset in uses:
            if (landing := lands(risk, passage, code, offset, value)) is not None:
                message = f"This change removes {kind} of `{shown(value)}`, which still goes into {place}."
                blocks = risk == SQL and landings.is_open_to_injection(*line_around(code, landing))
                return LostProtection(risk, path, passage.line_at(landing), message, blocks)
    check = passage.old[old_offset:].partition("(")[0]
    risk = checks.risk_by_name(check, value)
    is_refusal = kind in ("a check", "an allow-list") and not any(map(safeguards.STANDS_IN.search, passage.new_calls))
    if uses and risk and is_refusal and (risk != SQL or path.endswith(safeguards.SERVER_SUFFIXES)):
        message = f"This change removes {kind} of `{shown(value)}`, and still uses the value."
        return LostProtection(risk, path, passage.line_at(uses[0]), message)
    return None
