"""What the rest of a change explains: a check that moved to another test, or whose subject was removed."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import PurePosixPath

from bot.model.findings import Finding
from bot.model.regex import regex
from bot.model.rules.honesty import CHANGED_EXPECTATION
from bot.validators.honesty import syntax
from bot.validators.honesty.edits import ComparedFile, FileLine, named, report
from bot.validators.honesty.suites.assertions import Assertion
from bot.validators.honesty.suites.frameworks import STRENGTH, Relation
from bot.validators.honesty.suites.outline import Piece
from bot.validators.honesty.suites.tables import TableRow

_NAME = regex(rb"[A-Za-z_$][\w$]{2,}")
_TRIVIAL_LITERALS = frozenset({"true", "false", "null", "0", "1", '""'})


class Elsewhere:
    def __init__(self, edits: Sequence[ComparedFile]) -> None:
        self._sources = [edit for edit in edits if not edit.was_test and not edit.is_doc]
        self._assertions: set[object] = set()
        self._literals: set[str] = set()
        self._row_literals: set[str] = set()
        self._tabled: dict[object, list[tuple[Assertion, set[str]]]] = defaultdict(list)
        self._inputs: set[str] = set()

    def changed_expectation(self, piece: Piece, line: int, before: str, after: str) -> Finding:
        """Words a new expectation by whether anything but tests changes with it."""
        if any(edit.before.data != edit.after.data for edit in self._sources):
            message = f"Behaviour changes: {named(piece.name)} now expects another result."
        else:
            message = f"{named(piece.name)} now expects another result, though only tests change."
        return report(CHANGED_EXPECTATION, piece.file.path, line, message, before, after)

    def gains(self, assertions: Sequence[Assertion], rows: Sequence[TableRow], inputs: Iterable[str] = ()) -> None:
        """Notes checks that the change adds, to a new test or to an old one."""
        for assertion in assertions:
            self._assertions |= {assertion.as_written(), assertion.as_expanded()}
            self._inputs |= assertion.inputs
            if STRENGTH.get(assertion.relation, 6) >= STRENGTH[Relation.CLOSE]:
                self._literals |= assertion.literals
        for row in rows:
            self._literals.update(row.literals)
            self._row_literals.update(row.literals)
        self._literals.update(inputs)
        values = {literal.strip('"') for row in rows for literal in row.literals}
        for assertion in assertions if values else ():
            self._tabled[_shape(assertion)].append((assertion, values))

    def has(self, assertion: Assertion, with_any_input: bool = False) -> bool:
        """Whether the change adds this very assertion somewhere."""
        if assertion.as_expanded() in self._assertions or self._is_now_a_case(assertion):
            return True
        # Many tests assert `status == 200`. It is the same assertion only if it follows the same input.
        has_same_input = 2 * len(assertion.inputs & (self._inputs | self._literals)) >= len(assertion.inputs)
        return assertion.as_written() in self._assertions and (with_any_input or has_same_input)

    def _is_now_a_case(self, old: Assertion) -> bool:
        """Whether a like assertion now runs over a table that has this one's values."""
        for new, values in self._tabled.get(_shape(old), ()):
            known = values | {literal.strip('"') for literal in new.literals | new.inputs}
            has_values = all(literal.strip('"') in known for literal in old.literals | old.inputs)
            if has_values and (old.expected == new.expected or (old.values and old.relation is not Relation.RAISES)):
                return True
        return False

    def restates(self, literals: Iterable[str]) -> bool:
        """Whether the checks that the change adds hold all of these values, as a new table or helper would."""
        telling = {literal.strip('"') for literal in set(literals) - _TRIVIAL_LITERALS}
        return bool(telling) and telling <= {literal.strip('"') for literal in self._literals}

    def has_rows_for(self, literals: Iterable[str]) -> bool:
        """Whether new cases hold most of a test's values. The rest are often messages that the table now shares."""
        telling = set(literals) - _TRIVIAL_LITERALS
        return bool(telling) and 2 * len(telling & self._row_literals) > len(telling)

    def is_about_removed_code(self, code: str) -> bool:
        return not self._removed_names.isdisjoint(_NAME.findall(code.encode()))

    def is_removed_module(self, test_path: str) -> bool:
        """Whether the change deletes the source file that a test file is named after."""
        return _stem(test_path) in {_stem(edit.before.path) for edit in self._sources if not edit.after.data}

    @cached_property
    def _removed_names(self) -> set[bytes]:
        """The functions, classes and members that the source declared, and that no changed file still mentions."""
        code = [edit for edit in self._sources if edit.before.language]
        candidates = {name for edit in code for line in edit.removed for name in _NAME.findall(line.data)}
        for edit in code:
            if candidates:
                candidates -= set(_NAME.findall(edit.after.data))
        return {
            match[0]
            for edit in code
            for line in edit.removed
            for match in _NAME.finditer(line.data)
            if match[0] in candidates and _is_declared_at(line, match.start())
        }


def _shape(assertion: Assertion) -> object:
    """Returns what stays the same when an assertion's literals become parameters."""
    return assertion.relation, tuple(re.findall(r"(\w+) \(", assertion.origin))


def _is_declared_at(line: FileLine, column: int) -> bool:
    node = syntax.node_at(line.file, line.offset + column)
    declaration = node.parent
    if declaration is None or syntax.field(declaration, "name", "left", "key") != node:
        return False
    if declaration.type in syntax.MEMBERS | syntax.CALLS or "import" in declaration.type:
        return False
    return syntax.enclosing(declaration, syntax.FUNCTIONS) is None


def _stem(path: str) -> str:
    name = PurePosixPath(path).name.partition(".")[0]
    return "".join(word for word in syntax.words(name) if word not in ("test", "tests", "spec"))
