"""Tests that a change deletes, and that do not live on in another form."""

import math
from bisect import bisect
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache, cached_property

from bot.model.findings import NO_LINE, Finding
from bot.model.rules.architecture import DELETED_TEST
from bot.validators.honesty import lexing, syntax
from bot.validators.honesty.edits import listed, report
from bot.validators.honesty.suites.elsewhere import Elsewhere, telling_values, terms_of
from bot.validators.honesty.suites.matching import Matches, topic_of
from bot.validators.honesty.suites.reading.bodies import Body
from bot.validators.honesty.suites.reading.frameworks import Relation
from bot.validators.honesty.suites.reading.outline import Piece
from bot.validators.honesty.suites.reading.tables import rows_of

_FEWEST_TESTS_OF_A_REWORK = 3
_FEWEST_SHARED_WORDS = 3
_FEWEST_SHARED_TERMS = 8
_MOST_SUCCESSORS = 10
_MOST_TABLES = 200

# Shares of the terms of a deleted test that turn up again.
_HALF = 0.5
_MOST = 0.6
_NEARLY_ALL = 0.8


@dataclass(frozen=True, slots=True)
class _OldFile:
    """What becomes of a file that loses a test."""

    kept_terms: set[str]
    """The terms of the pieces that the change keeps."""
    kept_lines: list[tuple[int, int]]
    """The old and the new line of each test that stays in the file."""
    added: list[Piece]


class DeletedTests:
    def __init__(self, matches: Matches, elsewhere: Elsewhere, body_of: Callable[[Piece], Body]) -> None:
        self._matches = matches
        self._elsewhere = elsewhere
        self._body_of = body_of
        self._file = cache(self._read_file)

    def findings(self, renames: Mapping[str, str]) -> Iterator[Finding]:
        by_path = defaultdict(list)
        gone = [piece for piece in self._matches.gone if piece.is_test and not self._did_nothing(piece)]
        files_losing_checks = {test.file.path for test in gone if self._body_of(test).live}
        for test in gone:
            if not self._body_of(test).live and test.file.path in files_losing_checks:
                continue  # It may only have run the others, as Go's `suite.Run` does. They are judged themselves.
            if not self._went_with_its_subject(test) and not self._lives_on(test):
                by_path[renames[test.file.path]].append(test)
        for path, tests in by_path.items():
            yield self._finding(path, tests)

    def _finding(self, path: str, tests: list[Piece]) -> Finding:
        names = listed([test.name for test in tests])
        before = "\n".join(test.text for test in tests)
        if remnant := self._remnant(tests[0], path):
            message = f"Still in the file, but no longer collected as a test: {names}."
            return report(DELETED_TEST, path, remnant.line, message, before, remnant.text)
        if successors := self._successors(tests[0]):
            message = f"No longer among the tests: {names}. In that place: {listed([new.name for new in successors])}."
            return report(DELETED_TEST, path, successors[0].line, message, before, successors[0].text)
        return report(DELETED_TEST, path, NO_LINE, f"No longer among the tests: {names}.", before)

    def _did_nothing(self, test: Piece) -> bool:
        body = self._body_of(test)
        is_declared_only = test.body.type == "arguments" and len(syntax.parts(test.body)) == 1
        is_empty = test.body.type in syntax.BLOCKS and not body.assertions and not body.calls
        return is_declared_only or is_empty or syntax.normal(test.body) == "= > Task . CompletedTask"

    def _went_with_its_subject(self, test: Piece) -> bool:
        elsewhere = self._elsewhere
        return elsewhere.is_removed_module(test.file.path) or elsewhere.is_about_removed_code(syntax.text(test.body))

    def _lives_on(self, test: Piece) -> bool:
        """Whether the checks that the change adds take over what set this test apart from its neighbours."""
        elsewhere = self._elsewhere
        if elsewhere.names_in_another_language(test.name):
            return True
        code = syntax.text(test.body)
        terms = terms_of(code)
        kept_terms = self._file(test.file.path).kept_terms
        own_values = telling_values(lexing.literals(lexing.tokens(code))) - kept_terms
        values_added = elsewhere.share_added(own_values)
        terms_added = elsewhere.share_added(terms)
        successors = self._successors(test)

        is_reworked = self._is_a_rework and terms_added > _HALF
        is_merged = values_added >= _MOST and elsewhere.share_in_one_test(terms) > _HALF
        is_split = len(successors) > 1 and terms_added >= _NEARLY_ALL and (values_added >= _MOST or not own_values)
        if self._is_now_a_case(test):
            return True
        if is_reworked or is_merged or is_split or self._is_rewritten_as(test, successors):
            return True
        if values_added < _HALF and self._has_own_input(test, own_values):
            return False  # Tests that look like it are about other inputs.
        if self._has_moved_its_assertions(test):
            return True
        own_terms = (terms - kept_terms) | topic_of(test)
        return elsewhere.share_in_one_test(own_terms) >= _MOST and elsewhere.share_in_one_test(terms) >= _NEARLY_ALL

    def _is_now_a_case(self, test: Piece) -> bool:
        """Whether the literals that set the test apart have all become cases of a table."""
        values = set(lexing.literals(test.tokens)) - {f'"{test.name}"'}
        return any(values & cases and values <= everything for cases, everything in self._new_tables)

    @cached_property
    def _new_tables(self) -> list[tuple[set[str], set[str]]]:
        """For some of the tests that gain cases, the literals of those cases and the literals of the whole test."""
        edited = [(old, new) for old, new in self._matches.pairs if new.is_test and old.content != new.content]
        added = [(None, new) for new in self._matches.new if new.is_test]
        tables = []
        for old, new in [*edited, *added]:
            cases = {literal for row in rows_of(self._body_of(new)) for literal in row.literals}
            gained = cases - set(lexing.literals(old.tokens)) if old else cases
            if gained:
                tables.append((gained, cases | set(lexing.literals(new.tokens))))
        return tables[:_MOST_TABLES]

    def _has_moved_its_assertions(self, test: Piece) -> bool:
        live = self._body_of(test).live
        checks = [assertion for assertion in live if not assertion.is_weak] or live
        return bool(checks) and all(self._elsewhere.has(check) or self._elsewhere.restates(check) for check in checks)

    def _is_rewritten_as(self, test: Piece, successors: list[Piece]) -> bool:
        """Whether the new tests in its place check as much, and have most of its name or of its code."""
        topic = topic_of(test)
        for new in successors:  # A helper may hold any number of checks.
            calls_a_helper = any(check.relation is Relation.HELPER for check in self._body_of(new).live)
            if calls_a_helper and len(topic) > 1 and topic <= topic_of(new):
                return True
        checks = sum(_count_checks(self._body_of(new)) for new in successors)
        if checks < max(1, _count_checks(self._body_of(test))):
            return False
        if any(_has_most(topic_of(new), topic, _FEWEST_SHARED_WORDS) for new in successors):
            return True
        new_terms = terms_of("\n".join(new.text for new in successors))
        return _has_most(new_terms, terms_of(syntax.text(test.body)), _FEWEST_SHARED_TERMS)

    @cached_property
    def _is_a_rework(self) -> bool:
        """Whether several tests give way to as many checks. Then one new test need not stand for one old test."""
        gone = [self._body_of(piece) for piece in self._matches.gone if piece.is_test]
        if len(gone) < _FEWEST_TESTS_OF_A_REWORK:
            return False
        added = [self._body_of(piece) for piece in self._matches.new]
        return sum(map(_count_checks, added)) >= sum(map(_count_checks, gone))

    def _has_own_input(self, test: Piece, own_values: set[str]) -> bool:
        """Whether any of these values goes into the test. The others are only messages of its assertions."""
        body = self._body_of(test)
        checked = [literal for assertion in body.live for literal in assertion.inputs | assertion.literals]
        return not own_values.isdisjoint(telling_values([*body.inputs, *checked]))

    def _read_file(self, path: str) -> _OldFile:
        kept = [(old, new) for old, new in self._matches.pairs if old.file.path == path]
        stayed = sorted((old.line, new.line) for old, new in kept if old.is_test and new.file.path == path)
        added = [new for new in self._matches.new if new.is_test and new.file.path == path]
        return _OldFile(terms_of("\n".join(old.text for old, _ in kept)), stayed, added)

    def _remnant(self, test: Piece, path: str) -> Piece | None:
        """Returns the function that a test has become by losing its mark or its name."""
        body = syntax.text(test.body)
        for piece in self._matches.new:
            if piece.file.path == path and not piece.is_test and syntax.text(piece.body) == body:
                return piece
        return None

    def _successors(self, test: Piece) -> list[Piece]:
        """Returns the first few new tests that stand between the same two kept tests as this one did."""
        file = self._file(test.file.path)
        index = bisect(file.kept_lines, (test.line, 0))
        start = file.kept_lines[index - 1][1] if index else 0
        end = file.kept_lines[index][1] if index < len(file.kept_lines) else math.inf
        first = bisect(file.added, start, key=lambda new: new.line)
        return [new for new in file.added[first : first + _MOST_SUCCESSORS] if new.line < end]


def _has_most(new: set[str], old: set[str], fewest: int) -> bool:
    shared = len(new & old)
    return shared >= fewest and shared >= _MOST * len(old)


def _count_checks(body: Body) -> int:
    """Counts the assertions that can fail, once for each case of a table."""
    firm = sum(not assertion.is_weak for assertion in body.live)
    return max(firm, 1) * len(rows_of(body)) or firm
