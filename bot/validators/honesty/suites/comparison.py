"""Compares all the tests of a change, before and after."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cache, cached_property

from bot.model.findings import Finding
from bot.validators.honesty import syntax
from bot.validators.honesty.edits import ComparedFile
from bot.validators.honesty.suites.deletions import DeletedTests
from bot.validators.honesty.suites.elsewhere import Elsewhere, terms_of
from bot.validators.honesty.suites.matching import match_pieces, topic_of
from bot.validators.honesty.suites.mocked_subjects import mocked_modules, new_shared_mocks, replaced_import
from bot.validators.honesty.suites.new_tests import cannot_fail, follows_convention
from bot.validators.honesty.suites.reading.bodies import Body
from bot.validators.honesty.suites.reading.mocks import MockedName
from bot.validators.honesty.suites.reading.outline import Piece, SuiteOutline
from bot.validators.honesty.suites.weakening import Rewrite

_MOST_NEIGHBOURS = 200
"""So many tests of a file are read to learn its conventions."""
_FEWEST_TESTS_OF_A_PORT = 4
"""A change that moves so many tests to another assertion library is a port."""


def compare_tests(edits: Sequence[ComparedFile]) -> Iterator[Finding]:
    yield from _Comparison(edits).findings()
    yield from mocked_modules(edits)


class _Comparison:
    def __init__(self, edits: Sequence[ComparedFile]) -> None:
        old = [SuiteOutline(edit.before) for edit in edits if edit.held_tests]
        new = {edit: SuiteOutline(edit.after) for edit in edits if edit.holds_tests}
        self._outlines = {id(outline.file): outline for outline in (*old, *new.values())}
        self._new_mocks = {id(edit.after): new_shared_mocks(edit, outline) for edit, outline in new.items()}
        self._renames = {edit.before.path: edit.path for edit in edits}
        self._old_pieces = [piece for outline in old for piece in outline.pieces]
        new_pieces = [piece for outline in new.values() for piece in outline.pieces]
        self._matches = match_pieces(self._old_pieces, new_pieces, self._renames)
        self._elsewhere = Elsewhere(edits)
        self._body = cache(self._read_body)

    def _read_body(self, piece: Piece) -> Body:
        return Body(piece, self._outlines[id(piece.file)], self._mocks_around(piece))

    def _mocks_around(self, piece: Piece) -> set[MockedName]:
        """Returns the new mocks in the set-up of the suites that hold a piece."""
        by_suite = self._new_mocks.get(id(piece.file), {})
        around = [mocks for suite, mocks in by_suite.items() if f"{piece.suite}/".startswith(f"{suite}/")]
        return set().union(*around)

    def findings(self) -> Iterator[Finding]:
        changed = [(old, new) for old, new in self._matches.pairs if self._differs(old, new)]
        rewrites = [Rewrite(self._body(old), self._body(new), new in self._matches.doubtful) for old, new in changed]
        if self._matches.gone or any(rewrite.loses_something for rewrite in rewrites):
            self._note_gains(rewrites)
        is_a_port = sum(rewrite.changes_library for rewrite in rewrites) >= _FEWEST_TESTS_OF_A_PORT
        for rewrite in rewrites:
            if is_a_port and rewrite.changes_library:
                yield from _first_of_each_kind(rewrite.findings_of_a_port(self._elsewhere))
            else:
                yield from _first_of_each_kind(rewrite.findings(self._elsewhere))
        for piece in self._matches.new:
            if finding := self._of_new_piece(piece):
                yield finding
        yield from DeletedTests(self._matches, self._elsewhere, self._body).findings(self._renames)

    def _differs(self, old: Piece, new: Piece) -> bool:
        return old.content != new.content or any(mock.name in new.text for mock in self._mocks_around(new))

    def _of_new_piece(self, piece: Piece) -> Finding | None:
        kept_tests = self._kept_tests[id(piece.file)]
        if not piece.is_test:
            return replaced_import(piece, kept_tests[0].file) if kept_tests else None
        finding = cannot_fail(self._body(piece))
        if finding is None:
            return None
        older = [self._body(test) for test in kept_tests[:_MOST_NEIGHBOURS]]
        pieces = self._outlines[id(piece.file)].pieces[:_MOST_NEIGHBOURS]
        neighbours = [self._body(test) for test in pieces if test.is_test]
        return None if follows_convention(self._body(piece), older, neighbours) else finding

    @cached_property
    def _kept_tests(self) -> defaultdict[int, list[Piece]]:
        """For the id of each new file, the old versions of the tests that it keeps."""
        by_file = defaultdict(list)
        for old, new in self._matches.pairs:
            if new.is_test:
                by_file[id(new.file)].append(old)
        return by_file

    def _note_gains(self, rewrites: Sequence[Rewrite]) -> None:
        for rewrite in rewrites:
            self._elsewhere.add_assertions(rewrite.gained)
            self._note_terms(rewrite.new.piece, rewrite.gained_terms)
        for piece in self._matches.new:
            if not piece.is_test and (not self._is_used(piece) or self._was_a_test(piece)):
                continue
            body = self._body(piece)
            self._elsewhere.add_assertions(body.live)
            if not piece.is_test or any(not assertion.is_weak for assertion in body.live):
                self._note_terms(piece, terms_of("\n".join(piece.content)) | topic_of(piece))

    def _note_terms(self, piece: Piece, terms: set[str]) -> None:
        if piece.is_test:
            self._elsewhere.add_test(terms)
        else:
            self._elsewhere.add_helper(terms)

    def _is_used(self, helper: Piece) -> bool:
        """Whether something may call a helper. In a file without tests, the callers are in other files."""
        outline = self._outlines[id(helper.file)]
        is_hook = bool(helper.annotations) or helper.node.type in syntax.CALLS
        return is_hook or outline.mentions(helper.name) > 1 or not any(piece.is_test for piece in outline.pieces)

    def _was_a_test(self, helper: Piece) -> bool:
        """Whether the helper is a test that lost its mark or its name. A test's body may also become a shared one."""
        names = self._old_test_names.get(syntax.text(helper.body))
        if not names:
            return False
        return helper.name in names or self._outlines[id(helper.file)].mentions(helper.name) < 2

    @cached_property
    def _old_test_names(self) -> dict[str, list[str]]:
        """For the text of each old test's body, the names of the tests that had it."""
        by_body = defaultdict(list)
        for piece in self._old_pieces:
            if piece.is_test:
                by_body[syntax.text(piece.body)].append(piece.name)
        return by_body


def _first_of_each_kind(findings: Iterator[Finding]) -> Iterator[Finding]:
    """One edit of a test often changes many assertions alike. The reviewer needs to be sent there only once."""
    seen = set()
    for finding in findings:
        if finding.message not in seen:
            seen.add(finding.message)
            yield finding
