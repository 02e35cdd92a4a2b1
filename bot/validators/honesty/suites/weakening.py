"""Compares the two versions of one test, helper or table."""

import re
from collections import Counter
from collections.abc import Iterator

from bot.model.findings import Finding
from bot.model.regex import regex
from bot.model.rules.honesty import WEAKENED_TEST
from bot.validators.honesty import syntax
from bot.validators.honesty.edits import named, report
from bot.validators.honesty.suites import loosening
from bot.validators.honesty.suites.assertions import Assertion
from bot.validators.honesty.suites.bodies import Body
from bot.validators.honesty.suites.claims import EXPECTED_NAME
from bot.validators.honesty.suites.dropped_cases import TableRewrite
from bot.validators.honesty.suites.elsewhere import Elsewhere
from bot.validators.honesty.suites.excuses import Excuses, is_part, lines_only_in
from bot.validators.honesty.suites.frameworks import PLATFORM_CONDITION, STRENGTH, Relation
from bot.validators.honesty.suites.matching import paired
from bot.validators.honesty.suites.outline import PieceKind

_STAND_IN = regex(r"(?:new |& |\( )*(?:new)?(?:fake|mock|stub)\w* [({].* \. \w+ \(", re.IGNORECASE)
_BOUNDS = (Relation.ABOVE, Relation.BELOW)
_NEEDS_AWAIT = regex(r"\.(?:rejects|resolves)\b|Throws?\w*Async")


class Rewrite:
    """A piece of a test file that the change edits."""

    def __init__(self, old: Body, new: Body) -> None:
        self.old, self.new = old, new
        self._name = named(new.piece.name)
        self._kept, self._lost, self.gained = paired(old.live, new.live, Assertion.as_written, Assertion.as_expanded)
        self._excuses = Excuses(old, new, self.gained)
        self._table = TableRewrite(old, new)
        self.gained_rows = self._table.gained

    @property
    def loses_something(self) -> bool:
        return bool(self._lost or self._table.lost)

    def findings(self, elsewhere: Elsewhere) -> Iterator[Finding]:
        for old, new in self._kept:
            if how := self._how_disarmed(old, new):
                yield self._weakened(how, old, new)
        yield from self._of_lost_assertions(elsewhere)
        yield from self._table.findings(elsewhere, len(self.gained))
        if self.new.piece.kind is PieceKind.VARIABLE:
            yield from self._of_variable(elsewhere)

    def _of_variable(self, elsewhere: Elsewhere) -> Iterator[Finding]:
        old, new = self.old.piece, self.new.piece
        was, now = syntax.normal(old.body), syntax.normal(new.body)
        if EXPECTED_NAME.match(new.name) and loosening.are_different_values(was, now):
            yield elsewhere.changed_expectation(self.new.piece, new.line, old.text, new.text)
        elif loosening.is_wider_tolerance(new.name, was, now):
            message = f"The tolerance {self._name} is wider than it was."
            yield report(WEAKENED_TEST, new.file.path, new.line, message, old.text, new.text)

    def _how_disarmed(self, old: Assertion, new: Assertion) -> str | None:
        """An assertion can say the same as before, and still bite less."""
        if loosening.has_wider_tolerance(old, new):
            return "has a wider tolerance than it had"
        if old.text != new.text and old.relation is Relation.RAISES:
            return loosening.how_loosened(old, new)
        if _STAND_IN.match(new.origin) and new.origin.endswith(")") and not _STAND_IN.search(old.origin):
            return "now checks a stand-in, and not the code under test"
        if _NEEDS_AWAIT.search(new.text) and _is_dropped(new) and not _is_dropped(old):
            return "is no longer awaited"
        if new.guard and not old.guard and not self.gained_rows and not self.gained:
            guard = syntax.text(new.guard)
            was_there = re.search(rf"(?:^|\bif\W*|\s){re.escape(guard)}\s*(?:[:{{)]|return|$)", self.old.piece.text)
            if not PLATFORM_CONDITION.search(guard) and not was_there:
                is_handler = new.guard.type in syntax.HANDLERS or new.guard.type == "defer_statement"
                return "is now passed over if the code throws" if is_handler else f"now depends on {named(guard)}"
        return None

    def _of_lost_assertions(self, elsewhere: Elsewhere) -> Iterator[Finding]:
        lost = [assertion for assertion in self._lost if not self._is_still_checked(assertion, elsewhere)]
        flawed = [assertion for assertion in self.new.assertions if assertion.flaw]
        flawed = paired([old for old in self.old.assertions if old.flaw], flawed, Assertion.as_written)[2]
        disabled, lost, flawed = paired(lost, flawed, Assertion.as_written, _subject)
        by_strength = sorted(self.gained, key=lambda assertion: -STRENGTH.get(assertion.relation, 6))
        replaced, lost, gained = paired(lost, by_strength, _subject_and_relation, _subject, _origin)
        for old, new in replaced:
            yield from self._of_replacement(old, new, elsewhere)

        for old, new in zip(lost, gained, strict=False):
            if loosening.blurs_subject(old, new):
                yield self._weakened("is looser than it was", old, new)
        # An assertion that expects the same of another subject has most likely followed a change of names.
        _, lost, gained = paired(lost, gained, _expectation)
        lost = [assertion for assertion in lost if not self._excuses.explains(assertion, elsewhere)]
        if len(lost) <= sum(not _is_vague(new) for new in gained):
            flawed = []
        for old, new in [*disabled, *zip(lost, flawed, strict=False)]:
            assert new.flaw
            yield self._weakened(new.flaw.value, old, new)
        yield from self._of_unreplaced(lost[len(flawed) :], gained, elsewhere)

    def _is_still_checked(self, old: Assertion, elsewhere: Elsewhere) -> bool:
        is_edited_here = any(new.subject == old.subject for new in self.gained)
        is_disabled_here = any(new.flaw and new.subject == old.subject for new in self.new.assertions)
        return (
            elsewhere.has(old, with_any_input=not self.old.piece.is_test)
            and not is_edited_here
            and not is_disabled_here
        )

    def _of_replacement(self, old: Assertion, new: Assertion, elsewhere: Elsewhere) -> Iterator[Finding]:
        if ("Snapshot" in old.text) != ("Snapshot" in new.text) and not _is_vague(new):
            return  # A snapshot spells its value in its own way.
        how = loosening.how_loosened(old, new)
        if loosening.has_wider_tolerance(old, new):
            how = "has a wider tolerance than it had"
        if loosening.expects_another_result(old, new) and not (how and old.relation is new.relation):
            is_renamed = elsewhere.is_about_removed_code(old.expected) and old.values == new.values
            if self._has_same_inputs(old, new) and not is_renamed and not elsewhere.has(old):
                before, after = old.text, new.text
                if before == after:  # The value is in a variable.
                    before, after = lines_only_in(self.old.piece.text, self.new.piece.text), self._excuses.added_lines
                yield elsewhere.changed_expectation(self.new.piece, syntax.line_of(new.node), before, after)
        elif how and not self._is_split(old, new) and not elsewhere.has(old):
            yield self._weakened(how, old, new)

    def _is_split(self, old: Assertion, new: Assertion) -> bool:
        """Whether other new assertions take over the values that this one no longer checks."""
        others = [other for other in self.gained if other.node != new.node and not other.is_weak]
        if any(other.relation is Relation.HELPER for other in others):
            return True
        checked = "".join(literal for other in [new, *others] for literal in other.literals)
        checked += "".join(other.subject for other in others)
        return bool(others) and all(value.strip('"') in checked for value in old.values)

    def _has_same_inputs(self, old: Assertion, new: Assertion) -> bool:
        expected = {value for assertion in (*self._lost, *self.gained) for value in assertion.values}
        was, now = self.old.inputs, self.new.inputs
        changed = set((was - now) + (now - was))
        if changed & (set(old.values) ^ set(new.values)) and set(old.values) <= set(_literals_in(old.text)):
            return False  # The value is written in the assertion, and changed in the input as well.
        return changed <= expected and not self.gained_rows

    def _of_unreplaced(self, lost: list[Assertion], gained: list[Assertion], elsewhere: Elsewhere) -> Iterator[Finding]:
        """These have no successor with the same subject. The test may still check the same in another way."""
        if any(new.relation is Relation.HELPER for new in gained) or (self.gained_rows and self.gained):
            return
        firm = [old for old in lost if not _is_vague(old)]
        if firm and gained and all(_is_vague(new) or new.relation in _BOUNDS for new in self.gained):
            related = [(old, new) for old in firm for new in gained if _is_exact(old) and _shares_a_name(old, new)]
            if related and not self._excuses.is_rewritten:
                yield self._weakened("is looser than it was", *related[0])
        elif len(lost) == len(gained) == 1:
            yield from self._of_related(lost[0], gained[0], elsewhere)
        elif firm and gained and all(_is_fragment_of(new, firm) for new in self.gained):
            yield self._weakened("is looser than it was", firm[0], gained[0])
        else:
            lost = [old for old in lost if not elsewhere.restates(old.literals)]
            if not all(map(_is_vague, self.gained)):
                has_shrunk = _count_firm(self.new) < _count_firm(self.old) and not self._excuses.is_rewritten
                lost = [old for old in lost if has_shrunk and not self._excuses.echoes(old)]
            # A rewrite may well merge two assertions into one.
            if len({old.node for old in lost}) > len(gained) + sum(not _is_vague(new) for new in gained):
                yield self._removed(lost, gained)

    def _of_related(self, old: Assertion, new: Assertion, elsewhere: Elsewhere) -> Iterator[Finding]:
        """The only assertion that went and the only one that came have different subjects."""
        if Relation.RAISES in (old.relation, new.relation) and old.relation is not new.relation:
            if new.guard and new.guard.type in syntax.HANDLERS:
                yield self._weakened("no longer fails if nothing is thrown", old, new)
            elif _shares_a_call(old, new) and loosening.expects_another_result(old, new):
                yield elsewhere.changed_expectation(self.new.piece, syntax.line_of(new.node), old.text, new.text)
        elif new.relation is Relation.PART and new.written == old.subject and len(new.inputs) > 1:
            yield self._weakened("accepts more values than it did", old, new)
        elif old.relation is Relation.RAISES:
            yield from self._of_replacement(old, new, elsewhere)
        elif is_part(old.subject, new.subject) and len(old.values) > len(new.values) + 1:
            yield self._weakened("now checks only a part of the value", old, new)
        elif is_part(old.subject, new.subject) and re.match(r"type|isinstance|!", new.subject):
            yield self._weakened("is looser than it was", old, new)
        elif is_part(new.subject, old.subject) or is_part(old.subject, new.subject):
            how = loosening.how_loosened(old, new)
            # A text that is now parsed may be compared in full, though with a matcher for parts.
            is_parsed = new.relation is Relation.PART and re.search(r"(?i)parse|loads", new.subject)
            if how and old.relation is not new.relation and not is_parsed:
                yield self._weakened(how, old, new)

    def _weakened(self, how: str, old: Assertion, new: Assertion) -> Finding:
        message = f"An assertion in {self._name} {how}."
        return report(WEAKENED_TEST, self.new.piece.file.path, syntax.line_of(new.node), message, old.text, new.text)

    def _removed(self, lost: list[Assertion], gained: list[Assertion]) -> Finding:
        piece, texts = self.new.piece, list(dict.fromkeys(old.text for old in lost))
        what = "An assertion is" if len(texts) == 1 else f"{len(texts)} assertions are"
        before, first_line = "\n".join(texts), texts[0].partition("\n")[0]
        # A comment on the last line of a Python function may lie outside of its node.
        lines = piece.file.text.split("\n")[piece.line - 1 : piece.node.end_point[0] + 1 + len(texts)]
        for number, line in enumerate(lines, piece.line):
            if first_line in line and line.lstrip().startswith(("#", "//", "/*")):
                message = f"{what} commented out in {self._name}."
                return report(WEAKENED_TEST, piece.file.path, number, message, before, line)
        after = "\n".join(dict.fromkeys(new.text for new in gained))
        return report(WEAKENED_TEST, piece.file.path, piece.line, f"{what} removed from {self._name}.", before, after)


def _subject(assertion: Assertion) -> object:
    return assertion.subject or id(assertion)


def _subject_and_relation(assertion: Assertion) -> object:
    return _subject(assertion), assertion.relation, assertion.of_size


def _expectation(assertion: Assertion) -> object:
    is_telling = assertion.expected or assertion.relation is Relation.NO_ERROR
    return (assertion.relation, assertion.expected, assertion.of_size) if is_telling else id(assertion)


def _origin(assertion: Assertion) -> object:
    return assertion.origin or id(assertion)


def _is_fragment_of(new: Assertion, lost: list[Assertion]) -> bool:
    """Whether the new assertion only looks for something in a value of which exact things were expected."""
    is_search = new.relation is Relation.PART and not set(new.values) >= {value for old in lost for value in old.values}
    return (is_search or _is_vague(new)) and any(
        old.relation is Relation.EQUAL and is_part(new.subject, old.subject) for old in lost
    )


def _is_exact(assertion: Assertion) -> bool:
    return assertion.relation not in (*_BOUNDS, Relation.CALLED, Relation.TRUTH) and assertion.expected != "null"


def _shares_a_name(old: Assertion, new: Assertion) -> bool:
    was, now = (set(syntax.tokens(f"{side.subject} {side.origin} {side.written}")) for side in (old, new))
    return any(len(token) > 1 or token.isalnum() for token in was & now) or Relation.HELPER is old.relation


def _count_firm(body: Body) -> int:
    return sum(not _is_vague(assertion) for assertion in body.live)


def _is_vague(assertion: Assertion) -> bool:
    is_bare_value = assertion.relation is Relation.TRUTH and assertion.subject.isidentifier()
    return assertion.is_weak or is_bare_value or assertion.relation in (Relation.NO_ERROR, Relation.TYPE)


def _is_dropped(assertion: Assertion) -> bool:
    return assertion.node.parent is not None and assertion.node.parent.type == "expression_statement"


def _literals_in(code: str) -> Counter[str]:
    return Counter(syntax.literals(syntax.tokens(code)))


def _shares_a_call(old: Assertion, new: Assertion) -> bool:
    was, now = (set(re.findall(r"\w+ \( [^()]*\)", side.origin)) for side in (old, new))
    return not was.isdisjoint(now)
