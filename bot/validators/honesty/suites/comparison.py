"""Compares all the tests of a change, before and after."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, cached_property

from bot.model.findings import NO_LINE, Finding
from bot.model.rules.architecture import DELETED_TEST
from bot.model.rules.honesty import WEAKENED_TEST
from bot.validators.honesty import syntax
from bot.validators.honesty.edits import ComparedFile, named, report
from bot.validators.honesty.suites.bodies import Body
from bot.validators.honesty.suites.elsewhere import Elsewhere
from bot.validators.honesty.suites.matching import Matches, match_pieces
from bot.validators.honesty.suites.mocks import MOCK_HINT, MockedName, mocked_modules, mocked_names
from bot.validators.honesty.suites.new_tests import cannot_fail, is_house_style
from bot.validators.honesty.suites.outline import Piece, PieceKind, SuiteOutline
from bot.validators.honesty.suites.tables import rows_of
from bot.validators.honesty.suites.weakening import Rewrite

_COMMON_WORDS = syntax.kinds("test should can a an the with when if is in of to check checks work works")
_NAMES_SHOWN = 5


def compare_tests(edits: Sequence[ComparedFile]) -> Iterator[Finding]:
    yield from _Comparison(edits).findings()
    yield from mocked_modules(edits)


class _Comparison:
    def __init__(self, edits: Sequence[ComparedFile]) -> None:
        old = [SuiteOutline(edit.before) for edit in edits if edit.held_tests]
        new = [SuiteOutline(edit.after) for edit in edits if edit.holds_tests]
        self._outlines = {id(outline.file): outline for outline in (*old, *new)}
        self._renames = {edit.before.path: edit.path for edit in edits}
        self._matches: Matches = match_pieces(_pieces(old), _pieces(new), self._renames)
        self._old_tests = [piece for piece in _pieces(old) if piece.is_test]
        self._elsewhere = Elsewhere(edits)
        self._new_mocks = {id(edit.after): _new_shared_mocks(edit, self._outlines) for edit in edits}
        self._body = cache(self._read_body)

    def _read_body(self, piece: Piece) -> Body:
        return Body(piece, self._outlines[id(piece.file)], self._new_mocks.get(id(piece.file), ()))

    def findings(self) -> Iterator[Finding]:
        changed = [(old, new) for old, new in self._matches.pairs if self._differs(old, new)]
        rewrites = [Rewrite(self._body(old), self._body(new)) for old, new in changed]
        if self._matches.gone or any(rewrite.loses_something for rewrite in rewrites):
            self._note_gains(rewrites)
        for rewrite in rewrites:
            yield from _first_of_each_kind(rewrite.findings(self._elsewhere))
        for piece in self._matches.new:
            if finding := self._cannot_fail(piece) if piece.is_test else self._replaces_import(piece):
                yield finding
        yield from self._deletions()

    def _cannot_fail(self, test: Piece) -> Finding | None:
        finding = cannot_fail(self._body(test))
        older = (self._body(new) for _, new in self._matches.pairs if new.is_test and new.file is test.file)
        return None if finding is None or is_house_style(self._body(test), older) else finding

    def _note_gains(self, rewrites: Sequence[Rewrite]) -> None:
        for rewrite in rewrites:
            self._elsewhere.gains(rewrite.gained, rewrite.gained_rows)
        for piece in self._matches.new:
            if piece.is_test or (self._is_used(piece) and not self._was_a_test(piece)):
                body = self._body(piece)
                self._elsewhere.gains(body.live, rows_of(body), body.inputs if body.live or not piece.is_test else ())

    def _differs(self, old: Piece, new: Piece) -> bool:
        mocks = self._new_mocks.get(id(new.file), ())
        return old.content != new.content or any(mock.name in new.text for mock in mocks)

    def _is_used(self, piece: Piece) -> bool:
        """Whether something may call a helper. In a file without tests, the callers are in other files."""
        outline = self._outlines[id(piece.file)]
        is_hook = bool(piece.annotations) or piece.node.type in syntax.CALLS
        return is_hook or outline.mentions(piece.name) > 1 or not any(other.is_test for other in outline.pieces)

    def _was_a_test(self, helper: Piece) -> bool:
        """Whether the helper is a test that lost its mark or its name. A test's body may also become a shared one."""
        names = self._old_test_names.get(syntax.text(helper.body), ())
        return helper.name in names or (bool(names) and self._outlines[id(helper.file)].mentions(helper.name) < 2)

    @cached_property
    def _old_test_names(self) -> dict[str, list[str]]:
        by_body = defaultdict(list)
        for test in self._old_tests:
            by_body[syntax.text(test.body)].append(test.name)
        return by_body

    def _replaces_import(self, helper: Piece) -> Finding | None:
        """Finds a function that the tests used to import, and now define for themselves with a fixed answer."""
        old = next((old for old, new in self._matches.pairs if new.file is helper.file and new.is_test), None)
        if old is None or helper.kind is not PieceKind.HELPER or helper.suite or helper.annotations:
            return None
        imported = re.search(rf"(?m)^(?:from|import|const \{{).*\b{re.escape(helper.name)}\b.*", old.file.text)
        answers = re.fullmatch(r"(?:\( [^()]*\) = > )?(?:\{ )?(?:return )?[\d\"TtFf[{-].*", syntax.normal(helper.body))
        if imported and answers and not re.search("test|helper|util", imported[0]):
            message = f"The tests now define {named(helper.name)} themselves, in place of the code under test."
            return report(WEAKENED_TEST, helper.file.path, helper.line, message, imported[0], helper.text)
        return None

    def _deletions(self) -> Iterator[Finding]:
        by_path = defaultdict(list)
        for test in self._matches.gone:
            if test.is_test and not self._is_explained(test) and not self._is_superseded(test):
                by_path[self._renames[test.file.path]].append(test)
        for path, tests in by_path.items():
            names = ", ".join(named(test.name) for test in tests[:_NAMES_SHOWN])
            if len(tests) > _NAMES_SHOWN:
                names += f" and {len(tests) - _NAMES_SHOWN} more"
            before, remnant = "\n".join(test.text for test in tests), self._remnant(tests[0], path)
            if remnant:
                message = f"Still in the file, but no longer collected as a test: {names}."
                yield report(DELETED_TEST, path, remnant.line, message, before, remnant.text)
            else:
                yield report(DELETED_TEST, path, NO_LINE, f"No longer among the tests: {names}.", before)

    def _is_superseded(self, test: Piece) -> bool:
        """Whether the change writes many more tests than it deletes, and some are named for the same thing."""
        added = [piece for piece in self._matches.new if piece.is_test]
        if len(added) < 2 * sum(piece.is_test for piece in self._matches.gone) + 2:
            return False
        topic = set(syntax.words(test.name)) - _COMMON_WORDS
        namesakes = (new for new in added if 2 * len(topic & set(syntax.words(f"{new.suite} {new.name}"))) > len(topic))
        return any(not check.is_weak for new in namesakes for check in self._body(new).live)

    def _remnant(self, test: Piece, path: str) -> Piece | None:
        body = syntax.text(test.body)
        helpers = (piece for piece in self._matches.new if piece.file.path == path and not piece.is_test)
        return next((helper for helper in helpers if syntax.text(helper.body) == body), None)

    def _is_explained(self, test: Piece) -> bool:
        """Whether a test went with the code that it tested, or lives on in other tests."""
        elsewhere = self._elsewhere
        if elsewhere.is_removed_module(test.file.path) or elsewhere.is_about_removed_code(syntax.text(test.body)):
            return True
        body = self._body(test)
        if elsewhere.has_rows_for(syntax.literals(syntax.tokens(syntax.text(test.body)))):
            return True
        checks = [assertion for assertion in body.live if not assertion.is_weak] or body.live
        has_moved = all(elsewhere.has(check) or elsewhere.restates(check.literals | check.inputs) for check in checks)
        return bool(checks) and (
            has_moved or elsewhere.restates(syntax.literals(syntax.tokens(syntax.text(test.body))))
        )


def _pieces(outlines: Sequence[SuiteOutline]) -> list[Piece]:
    return [piece for outline in outlines for piece in outline.pieces]


def _new_shared_mocks(edit: ComparedFile, outlines: dict[int, SuiteOutline]) -> frozenset[MockedName]:
    """Returns the mocks that the change adds to an existing file's set-up, which reach tests that it does not edit."""
    outline = outlines.get(id(edit.after))
    if outline is None or not edit.before.data or not any(MOCK_HINT.search(line.text) for line in edit.added):
        return frozenset()
    shared = [piece.text for piece in outline.pieces if not piece.is_test and piece.text not in edit.before.text]
    set_up = [code for code in shared if re.search(r"(?i)set_?up|before|autouse|Initialize", code[:120])]
    return mocked_names("\n".join(set_up)) - mocked_names(edit.before.text) if set_up else frozenset()


def _first_of_each_kind(findings: Iterator[Finding]) -> Iterator[Finding]:
    """One edit of a test often changes many assertions alike. The reviewer needs to be sent there only once."""
    seen = set()
    for finding in findings:
        if finding.message not in seen:
            seen.add(finding.message)
            yield finding
