"""Compares the cases of a table-driven test, before and after."""

from collections.abc import Iterator

from bot.model.findings import Finding
from bot.model.regex import regex
from bot.model.rules.honesty import WEAKENED_TEST
from bot.validators.honesty import lexing, syntax
from bot.validators.honesty.edits import named, report
from bot.validators.honesty.suites.elsewhere import Elsewhere, telling_values
from bot.validators.honesty.suites.expectations import are_different_values, changed_expectation
from bot.validators.honesty.suites.matching import paired
from bot.validators.honesty.suites.reading.bodies import Body
from bot.validators.honesty.suites.reading.tables import TableRow, rows_of

_SLICE = regex(r"\[ (?:- )?(?:\d+ )?: (?:- )?\d+ \]|\[ (?:- )?[1-9]\d* : \]|\. (?:slice|Take|subList) \( \d")
_NAMES_A_TABLE = regex(r"parametrize|Source\b|Data\(")
_COLUMN_NAMES = regex(r"""parametrize\(\s*([(\[][^()\[\]]*|"[^"]*|'[^']*)""")
_ENDS_WITH_AN_EMPTY_TABLE = regex(r"(?:\[\s*\]|\{\s*\})\W*$")


class TableRewrite:
    def __init__(self, old: Body, new: Body) -> None:
        self._old, self._new = old, new
        self._new_rows = rows_of(new)
        _, lost, self.gained = paired(rows_of(old), self._new_rows, lambda row: row.cells)
        remaining = {row.cells for row in self._new_rows}
        self.lost = [row for row in lost if row.cells not in remaining]  # A case that stood twice is not lost.

    def findings(self, elsewhere: Elsewhere, gained_assertions: int) -> Iterator[Finding]:
        piece = self._new.piece
        old_tables, new_tables = _table_expressions(self._old), _table_expressions(self._new)
        is_newly_sliced = _is_sliced(new_tables) and not _is_sliced(self._old.piece.text + old_tables)
        if old_tables and is_newly_sliced and not self.gained:
            message = f"Only a part of the cases of {named(piece.name)} is still run."
            yield report(WEAKENED_TEST, piece.file.path, piece.line, message, old_tables, new_tables)
            return

        if self._has_other_columns():
            return
        edited, lost, gained = paired(self.lost, self.gained, lambda row: row.inputs or id(row))
        for old, new in edited:
            was, now = " ".join(old.expected), " ".join(new.expected)
            if len(old.expected) == len(new.expected) and are_different_values(was, now):
                yield changed_expectation(piece, new.line, old.text, new.text, elsewhere.changes_source)

        if len(lost) <= len(gained):
            return
        dropped = [row for row in lost if not _is_explained(row, elsewhere)]
        if not self._new_rows:  # The case that is left may now be written out in the test.
            written_out = set(lexing.literals(piece.tokens))
            dropped = [row for row in dropped if not _is_written_out(row, written_out)]
        count = len(dropped) - len(gained)
        if count > 0 and not self._is_replaced(dropped, gained_assertions):
            before = "\n".join(row.text for row in dropped)
            after = "\n".join(row.text for row in gained)
            cases = "a case" if count == 1 else f"{count} cases"
            message = f"The table of {named(piece.name)} loses {cases}."
            yield report(WEAKENED_TEST, piece.file.path, piece.line, message, before, after)

    def _has_other_columns(self) -> bool:
        """Whether the cases now have other parts, so that they cannot be compared with the old ones."""
        was, now = (_COLUMN_NAMES.findall(_table_expressions(body)) for body in (self._old, self._new))
        return bool(self.gained) and bool(was) and bool(now) and was != now

    def _is_replaced(self, dropped: list[TableRow], gained_assertions: int) -> bool:
        """A literal table may give way to one from elsewhere, or to an assertion for each case."""
        if self._new_rows:
            return False
        new_tables = _table_expressions(self._new)
        if new_tables and not _ENDS_WITH_AN_EMPTY_TABLE.search(new_tables):
            return True
        shrinkage = len(self._old.piece.text) - len(self._new.piece.text)
        return gained_assertions >= len(dropped) or shrinkage < sum(len(row.text) for row in dropped) / 2


def _table_expressions(body: Body) -> str:
    """Returns the code that says which cases a test runs."""
    marks = [mark for mark in body.piece.annotations if _NAMES_A_TABLE.search(syntax.text(mark))]
    return "\n".join(map(syntax.text, [*marks, *body.piece.loops, *body.looped_over]))


def _is_sliced(code: str) -> bool:
    return _SLICE.search(" ".join(lexing.tokens(code))) is not None


def _is_written_out(row: TableRow, literals: set[str]) -> bool:
    return bool(row.literals) and literals.issuperset(row.literals)


def _is_explained(row: TableRow, elsewhere: Elsewhere) -> bool:
    return elsewhere.share_added(telling_values(row.literals)) == 1 or elsewhere.is_about_removed_code(row.text)
