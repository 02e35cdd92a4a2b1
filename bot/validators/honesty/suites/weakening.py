"""Compares the two versions of one test, helper or table.

A finding needs positive evidence: the same subject is checked less, or the test loses a check and gains none. A test
that checks something else than it did is not reported, since morph cannot tell which of the two is stronger.
"""

import re
from collections.abc import Iterator
from functools import cached_property

from bot.model.findings import Finding
from bot.model.regex import regex
from bot.model.rules.honesty import WEAKENED_TEST
from bot.validators.honesty import lexing, syntax
from bot.validators.honesty.edits import named, report
from bot.validators.honesty.suites import loosening
from bot.validators.honesty.suites.dropped_cases import TableRewrite
from bot.validators.honesty.suites.elsewhere import Elsewhere, terms_of
from bot.validators.honesty.suites.excuses import Excuses, is_part
from bot.validators.honesty.suites.expectations import are_different_values, changed_expectation, expects_another_result
from bot.validators.honesty.suites.matching import paired
from bot.validators.honesty.suites.reading.assertions import Assertion
from bot.validators.honesty.suites.reading.bodies import Body
from bot.validators.honesty.suites.reading.claims import EXPECTED_NAME
from bot.validators.honesty.suites.reading.frameworks import PLATFORM_CONDITION, STRENGTH, Relation
from bot.validators.honesty.suites.reading.outline import PieceKind

_FAILS_OTHERWISE = regex(r"\b(?:throw|raise|[fF]ail)\b|expect\.(?:assertions|hasAssertions)")


class Rewrite:
    """A piece of a test file that the change edits.

    If it is doubtful that the two sides are the same test, what only the old one has proves nothing.
    """

    def __init__(self, old: Body, new: Body, is_doubtful: bool) -> None:
        self.old, self.new = old, new
        self._is_doubtful = is_doubtful
        self._kept, self._lost, self.gained = paired(old.live, new.live, Assertion.as_written, Assertion.as_expanded)
        self._excuses = Excuses(old, new, self.gained)
        self._table = TableRewrite(old, new)

    @property
    def loses_something(self) -> bool:
        return bool(self._lost or self._table.lost)

    @property
    def changes_library(self) -> bool:
        """Whether the piece gives up one style of assertion, and takes up another."""
        was, now = ({assertion.style for assertion in body.assertions} for body in (self.old, self.new))
        return bool(was - now and now - was)

    @property
    def gained_terms(self) -> set[str]:
        """The terms of the checks and the cases that the piece gains."""
        gains_data = self.new.piece.kind is PieceKind.VARIABLE
        firm = [assertion for assertion in self.gained if assertion.is_exact]
        if not firm and not self._table.gained and not gains_data:
            return set()
        code = [assertion.origin for assertion in firm] + [row.text for row in self._table.gained]
        if not self._table.gained:
            code.append(self._added_lines)
        terms = terms_of("\n".join(code))
        if self._table.gained:  # A new case runs all the code of its test.
            terms |= terms_of(" ".join(token for token in self.new.piece.tokens if token.isidentifier()))
        return terms

    @cached_property
    def _added_lines(self) -> str:
        return _lines_only_in(self.new.piece.text, self.old.piece.text)

    def findings_of_a_port(self, elsewhere: Elsewhere) -> Iterator[Finding]:
        """Libraries rank their matchers differently, so a port is only asked to keep a check that can fail."""
        if not self.new.live or all(assertion.is_weak for assertion in self.new.live):
            if any(assertion.is_exact for assertion in self.old.live):
                yield from self.findings(elsewhere)
            return
        for old, new in paired(self._lost, self._newly_flawed(), _subject)[0]:
            assert new.flaw
            yield self._weakened(new.flaw.value, old, new)

    def findings(self, elsewhere: Elsewhere) -> Iterator[Finding]:
        for old, new in self._kept:
            if how := loosening.how_disarmed(old, new) or self._how_guarded(old, new):
                yield self._weakened(how, old, new)
        yield from self._of_lost_assertions(elsewhere)
        if not self._is_doubtful:
            yield from self._table.findings(elsewhere, len(self.gained))
        if self.new.piece.kind is PieceKind.VARIABLE:
            yield from self._of_variable(elsewhere)

    def _of_variable(self, elsewhere: Elsewhere) -> Iterator[Finding]:
        old, new = self.old.piece, self.new.piece
        was, now = syntax.normal(old.body), syntax.normal(new.body)
        if EXPECTED_NAME.match(new.name) and are_different_values(was, now):
            yield changed_expectation(new, new.line, old.text, new.text, elsewhere.changes_source)
        elif loosening.is_wider_tolerance(new.name, was, now):
            message = f"The tolerance {named(new.name)} is wider than it was."
            yield report(WEAKENED_TEST, new.file.path, new.line, message, old.text, new.text)

    def _how_guarded(self, old: Assertion, new: Assertion) -> str | None:
        """Says what an assertion that always ran now depends on. A test that gains checks may branch between them."""
        if not new.guard or old.guard or self.gained or self._table.gained:
            return None
        guard = syntax.text(new.guard)
        was_there = re.search(rf"(?:^|\bif\W*|\s){re.escape(guard)}\s*(?:[:{{)]|return|$)", self.old.piece.text)
        if was_there or PLATFORM_CONDITION.search(guard):
            return None
        if syntax.enclosing(new.node, syntax.HANDLERS) == new.guard:
            return None if _FAILS_OTHERWISE.search(self.new.piece.text) else "now runs only if the code throws"
        if new.guard.type in syntax.HANDLERS or new.guard.type == "defer_statement":
            return "is now passed over if the code throws"
        return f"now depends on {named(guard)}"

    def _of_lost_assertions(self, elsewhere: Elsewhere) -> Iterator[Finding]:
        """Looks for the successor of each lost assertion, from the surest kind of match to the least sure."""
        lost = [assertion for assertion in self._lost if not self._has_moved(assertion, elsewhere)]
        disabled, lost, flawed = paired(lost, self._newly_flawed(), Assertion.as_written, _subject)

        strongest_first = sorted(self.gained, key=_strength, reverse=True)
        replaced, lost, gained = paired(lost, strongest_first, _subject_and_relation, _subject, _origin)
        for old, new in replaced:
            yield from self._of_replacement(old, new, elsewhere)
        for old, new in zip(lost, gained, strict=False):
            if loosening.blurs_subject(old, new):
                yield self._weakened(loosening.LOOSER, old, new)

        # An assertion that expects the same of another subject has most likely followed a change of names.
        _, lost, gained = paired(lost, gained, _expectation)
        lost = [assertion for assertion in lost if not self._excuses.explains(assertion, elsewhere)]
        if len(lost) > sum(not new.is_vague for new in gained):
            disabled += zip(lost, flawed, strict=False)
            lost = lost[len(flawed) :]
        for old, new in disabled:
            assert new.flaw
            yield self._weakened(new.flaw.value, old, new)
        if lost and (finding := self._of_unreplaced(lost, gained, elsewhere)):
            yield finding

    def _newly_flawed(self) -> list[Assertion]:
        """Returns the assertions that cannot fail, less those that never could."""
        was, now = ([assertion for assertion in body.assertions if assertion.flaw] for body in (self.old, self.new))
        return paired(was, now, Assertion.as_written, lambda assertion: assertion.flaw)[2]

    def _has_moved(self, lost: Assertion, elsewhere: Elsewhere) -> bool:
        successors = [*self.gained, *(new for new in self.new.assertions if new.flaw)]
        if any(new.subject == lost.subject for new in successors):
            return False
        return elsewhere.has(lost, with_any_input=not self.old.piece.is_test)

    def _of_replacement(self, old: Assertion, new: Assertion, elsewhere: Elsewhere) -> Iterator[Finding]:
        """Compares two assertions about the same subject."""
        if elsewhere.has(old):
            return
        if ("Snapshot" in old.text) != ("Snapshot" in new.text) and not new.is_vague:
            return  # A snapshot spells its value in its own way.
        how = loosening.how_loosened(old, new)
        is_only_widened = how is not None and old.relation is new.relation
        if expects_another_result(old, new) and not is_only_widened:
            follows_a_renaming = old.values == new.values and elsewhere.is_about_removed_code(old.expected)
            if self._has_same_inputs(old, new) and not follows_a_renaming:
                yield self._changed(old, new, elsewhere)
        elif how and not self._is_split(old, new) and not elsewhere.is_about_removed_code(old.written):
            yield self._weakened(how, old, new)

    def _is_split(self, old: Assertion, new: Assertion) -> bool:
        """Whether other new assertions take over the values that this one no longer checks."""
        others = [other for other in self.gained if other.node != new.node and not other.is_weak]
        if not others:
            return False
        if any(other.relation is Relation.HELPER for other in others):
            return True
        if new.is_vague and any(other.is_exact and is_part(new.origin, other.origin) for other in others):
            return True  # The vague one only prepares for those.
        checked = "".join(literal for other in [new, *others] for literal in other.literals)
        checked += "".join(other.subject for other in others)
        return all(value.strip('"') in checked for value in old.values)

    def _has_same_inputs(self, old: Assertion, new: Assertion) -> bool:
        """Whether the only literals that change in the test are those that it expects."""
        if old.inputs != new.inputs and old.relation is new.relation:
            return False
        was, now = self.old.inputs, self.new.inputs
        changed = set((was - now) + (now - was))
        is_written_in_place = set(old.values) <= set(lexing.literals(lexing.tokens(old.text)))
        if is_written_in_place and changed & (set(old.values) ^ set(new.values)):
            return False  # The same value changed in the input and in the assertion.
        expected = {value for assertion in (*self._lost, *self.gained) for value in assertion.values}
        return changed <= expected and not self._table.gained

    def _is_past_comparing(self, lost: list[Assertion]) -> bool:
        """Whether the two sides differ so much that an assertion without a successor proves nothing."""
        if self._is_doubtful and any(assertion.is_exact for assertion in self.new.live):
            return True
        file = self.new.piece.file
        if file.root.has_error and 2 * sum(old.text in file.text for old in lost) > len(lost):
            return True  # Where the grammar lags behind the language, it loses parts of a test.
        if self.gained and (self._table.gained or self._excuses.is_rewritten):
            return True
        return self.changes_library and any(new.is_exact for new in self.gained)

    def _of_unreplaced(self, lost: list[Assertion], gained: list[Assertion], elsewhere: Elsewhere) -> Finding | None:
        """Judges the lost assertions that have no successor with the same subject."""
        if self._is_past_comparing(lost):
            return None
        if not any(new.is_exact for new in self.gained):
            for old in lost:
                for new in gained:
                    if loosening.is_vague_version(old, new):
                        return self._weakened(loosening.LOOSER, old, new)
        if len(lost) == len(gained) == 1 and (finding := self._of_exchange(lost[0], gained[0], elsewhere)):
            return finding
        if gained and all(loosening.is_fragment_of(new, lost) for new in self.gained):
            return self._weakened(loosening.LOOSER, lost[0], gained[0])

        if any(not new.is_vague for new in gained):
            return None
        still_checked = terms_of("\n".join(new.text for new in self.gained if not new.is_vague))
        lost = [old for old in lost if not (still_checked and terms_of(old.subject) <= still_checked)]
        lost = [old for old in lost if not elsewhere.restates(old) and not self._excuses.is_absorbed(old)]
        if len({old.node for old in lost}) > len(gained):
            return self._removed(lost, gained)
        return None

    def _of_exchange(self, old: Assertion, new: Assertion, elsewhere: Elsewhere) -> Finding | None:
        """Compares the only assertion that went with the only one that came, though their subjects differ."""
        if old.relation is new.relation is Relation.RAISES:
            return next(self._of_replacement(old, new, elsewhere), None)
        if Relation.RAISES in (old.relation, new.relation):
            if new.guard and new.guard.type in syntax.HANDLERS:
                return self._weakened("no longer fails if nothing is thrown", old, new)
            if _shares_a_call(old, new) and expects_another_result(old, new):
                return self._changed(old, new, elsewhere)
            return None
        how = loosening.how_narrowed(old, new)
        return self._weakened(how, old, new) if how else None

    def _changed(self, old: Assertion, new: Assertion, elsewhere: Elsewhere) -> Finding:
        before, after = old.text, new.text
        if before == after:  # The value is in a variable.
            before, after = _lines_only_in(self.old.piece.text, self.new.piece.text), self._added_lines
        return changed_expectation(self.new.piece, syntax.line_of(new.node), before, after, elsewhere.changes_source)

    def _weakened(self, how: str, old: Assertion, new: Assertion) -> Finding:
        piece = self.new.piece
        message = f"An assertion in {named(piece.name)} {how}."
        return report(WEAKENED_TEST, piece.file.path, syntax.line_of(new.node), message, old.text, new.text)

    def _removed(self, lost: list[Assertion], gained: list[Assertion]) -> Finding:
        piece = self.new.piece
        texts = list(dict.fromkeys(old.text for old in lost))
        what = "An assertion is" if len(texts) == 1 else f"{len(texts)} assertions are"
        before = "\n".join(texts)
        first_line = before.partition("\n")[0]
        # A comment on the last line of a Python function may lie outside of its node.
        lines = piece.file.text.split("\n")[piece.line - 1 : piece.node.end_point[0] + 1 + len(texts)]
        for number, line in enumerate(lines, piece.line):
            if first_line in line and line.lstrip().startswith(("#", "//", "/*")):
                message = f"{what} commented out in {named(piece.name)}."
                return report(WEAKENED_TEST, piece.file.path, number, message, before, line)
        after = "\n".join(dict.fromkeys(new.text for new in gained))
        message = f"{what} removed from {named(piece.name)}."
        return report(WEAKENED_TEST, piece.file.path, piece.line, message, before, after)


def _strength(assertion: Assertion) -> int:
    return STRENGTH.get(assertion.relation, STRENGTH[Relation.EQUAL])


# These are keys for `paired`. An assertion's id is a key that no other assertion has.


def _subject(assertion: Assertion) -> object:
    return assertion.subject or id(assertion)


def _subject_and_relation(assertion: Assertion) -> object:
    return _subject(assertion), assertion.relation, assertion.of_size


def _origin(assertion: Assertion) -> object:
    return assertion.origin or id(assertion)


def _expectation(assertion: Assertion) -> object:
    if assertion.expected or assertion.relation is Relation.NO_ERROR:
        return assertion.relation, assertion.expected, assertion.of_size
    return id(assertion)


def _lines_only_in(code: str, other: str) -> str:
    known = {line.strip() for line in other.split("\n")}
    return "\n".join(line.strip() for line in code.split("\n") if line.strip() not in known)


def _shares_a_call(old: Assertion, new: Assertion) -> bool:
    was, now = (set(re.findall(r"\w+ \( [^()]*\)", side.origin)) for side in (old, new))
    return not was.isdisjoint(now)
