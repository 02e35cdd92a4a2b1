"""Compares the cases of a table-driven test, before and after."""

import re
from collections.abc import Iterator

from bot.model.findings import Finding
from bot.model.regex import regex
from bot.model.rules.honesty import WEAKENED_TEST
from bot.validators.honesty import syntax
from bot.validators.honesty.edits import named, report
from bot.validators.honesty.suites import loosening
from bot.validators.honesty.suites.bodies import Body
from bot.validators.honesty.suites.elsewhere import Elsewhere
from bot.validators.honesty.suites.matching import paired
from bot.validators.honesty.suites.tables import TableRow, rows_of

_SLICE = regex(r"\[-?\d*:-?\d+\]|\[-?[1-9]\d*:\]|\.(?:slice|Take|subList)\(\d")


class TableRewrite:
    def __init__(self, old: Body, new: Body) -> None:
        self._old, self._new, self._new_rows = old, new, rows_of(new)
        _, self.lost, self.gained = paired(rows_of(old), self._new_rows, lambda row: row.cells)

    def findings(self, elsewhere: Elsewhere, new_assertions: int) -> Iterator[Finding]:
        piece = self._new.piece
        old_tables, new_tables = _table_expressions(self._old), _table_expressions(self._new)
        if old_tables and _SLICE.search(new_tables) and not _SLICE.search(self._old.piece.text + old_tables):
            message = f"Only a part of the cases of {named(piece.name)} is still run."
            yield report(WEAKENED_TEST, piece.file.path, piece.line, message, old_tables, new_tables)
            return

        edited, lost, gained = paired(self.lost, self.gained, lambda row: row.inputs or id(row))
        for old, new in edited:
            was, now = " ".join(old.expected), " ".join(new.expected)
            if len(old.expected) == len(new.expected) and loosening.are_different_values(was, now):
                yield elsewhere.changed_expectation(piece, new.line, old.text, new.text)

        dropped = [row for row in lost if not _is_row_explained(row, elsewhere)] if len(lost) > len(gained) else []
        count = len(dropped) - len(gained)
        # A literal table may give way to one from elsewhere, or to an assertion for each case.
        has_other_table = bool(new_tables) and not re.search(r"(?:\[\s*\]|\{\s*\})\W*$", new_tables)
        has_kept_its_size = len(piece.text) > len(self._old.piece.text) - sum(len(row.text) for row in dropped) / 2
        is_replaced = not self._new_rows and (has_other_table or has_kept_its_size or new_assertions >= len(dropped))
        if count > 0 and not is_replaced:
            before, after = ("\n".join(row.text for row in rows) for rows in (dropped, gained))
            message = f"The table of {named(piece.name)} loses {'a case' if count == 1 else f'{count} cases'}."
            yield report(WEAKENED_TEST, piece.file.path, piece.line, message, before, after)


def _table_expressions(body: Body) -> str:
    """Returns the code that says which cases a test runs."""
    marks = [mark for mark in body.piece.annotations if re.search(r"parametrize|Source\b|Data\(", syntax.text(mark))]
    return "\n".join(map(syntax.text, [*marks, *body.piece.loops, *body.looped_over]))


def _is_row_explained(row: TableRow, elsewhere: Elsewhere) -> bool:
    return elsewhere.restates(row.literals) or elsewhere.is_about_removed_code(row.text)
