"""Honest reasons why an assertion is no longer in a test."""

import re
from collections.abc import Sequence
from functools import cached_property

from bot.model.regex import regex
from bot.validators.honesty import syntax
from bot.validators.honesty.suites.elsewhere import Elsewhere, telling_values, terms_of
from bot.validators.honesty.suites.reading.assertions import Assertion
from bot.validators.honesty.suites.reading.bodies import Body
from bot.validators.honesty.suites.reading.frameworks import HELPER_NAMES, SUBJECT_CALLS, Relation
from bot.validators.honesty.syntax import ChainLink
from bot.validators.source import Language

_CHECKS_NOTHING = regex(
    r"(?i)print|log|warn|console|debug|write|skip|info|sleep|str$|bool$|mock|patch|stub|spy|when|return"
)
_NAMED_AS_A_CHECK = regex(r"(?i)assert|expect|verif|check|should|test")
_BUILDS_SOMETHING = regex(r"(?i)_*(?:create|make|build|new|get|set|mock|stub)")
_FAILS = regex(r"(?:throw|raise|reject|raise_for_status)$|wait_?[fF]or(?!Timeout)|(?:get|find)(?:All)?By[A-Z]")
_READS_AN_ERROR = regex(r"\bstr\((?:e\w*|\w+\.value)\)")
_MOST_NEW_CALLS = 1
"""A test that gains more new calls than this has been rewritten."""


class Excuses:
    def __init__(self, old: Body, new: Body, gained: list[Assertion]) -> None:
        self.old, self.new, self.gained = old, new, gained

    def explains(self, lost: Assertion, elsewhere: Elsewhere) -> bool:
        if elsewhere.is_about_removed_code(f"{lost.origin} {lost.expected}"):
            return True
        if self._is_still_there(lost):
            return True
        if self._is_handed_to_a_new_call(lost) or self._is_now_part_of_an_expected_error(lost):
            return True
        if lost.relation is Relation.NO_ERROR:
            return self._can_no_longer_fail(lost)
        if lost.relation is Relation.HELPER:  # A helper that also asserts may be there for what it sets up.
            callee = lost.text.partition("(")[0].rpartition(".")[2]
            if self.new.piece.tokens.count(callee) >= self.old.piece.tokens.count(callee) and self._has_left(callee):
                return True
            is_a_check = _NAMED_AS_A_CHECK.search(callee) and not _BUILDS_SOMETHING.match(callee)
            return not is_a_check or not syntax.is_statement(lost.node)
        if lost.relation is Relation.FAIL and self.new.piece.tokens.count("await") > self.old.piece.tokens.count(
            "await"
        ):
            return True  # A promise that is now awaited fails the test by itself.
        if self._gains_a_way_to_fail or self._was_a_duplicate(lost):
            return True
        if self._only_narrowed_a_type(lost) or self._went_with_its_branch(lost):
            return True
        if lost.is_weak or lost.relation is Relation.TYPE:
            return self._is_incidental(lost)
        return self._is_implied(lost) or any(_covers(new, lost) for new in self.gained)

    def _is_still_there(self, lost: Assertion) -> bool:
        """Whether the test still makes this call of a helper, which is judged by itself if it changes."""
        call = f" {syntax.normal(lost.node)} "
        if lost.subject != call.strip():
            return False
        return f" {self._new_code} ".count(call) >= f" {' '.join(self.old.piece.tokens)} ".count(call)

    def _has_left(self, helper: str) -> bool:
        """Whether a helper is now in another file, where morph cannot see what it asserts."""
        return helper in self.old.outline.helpers and helper not in self.new.outline.helpers

    def _went_with_its_branch(self, lost: Assertion) -> bool:
        """Whether a test that expected one thing or another, by a condition, now always expects one of them."""
        branch = syntax.enclosing(lost.node, ("if_statement",))
        if branch is None or not syntax.field(branch, "alternative"):
            return False
        condition = syntax.normal(syntax.field(branch, "condition"))
        others = [old for old in self.old.live if branch.start_byte <= old.node.start_byte < branch.end_byte]
        return condition not in self._new_code and any(old.text in self.new.piece.text for old in others)

    def is_absorbed(self, lost: Assertion) -> bool:
        """Whether the assertions that the test gains now name most of what this one expected."""
        wanted = telling_values(lost.values) or terms_of(f"{lost.subject} {lost.written}")
        named = terms_of("\n".join(f"{new.subject} {new.expected}" for new in self.gained if not new.is_vague))
        return len(wanted & named) > len(wanted) / 2

    def _only_narrowed_a_type(self, lost: Assertion) -> bool:
        """Whether the assertion only said that something exists, which the remaining code goes on to use."""
        if lost.subject.endswith((" . isPresent ( )", " . HasValue")) and self.gained and not lost.is_negated:
            return True
        is_bare_value = lost.relation is Relation.TRUTH and not lost.is_negated and "(" not in lost.subject
        if not is_bare_value and not lost.is_vague:
            return False
        is_set_up = not self.old.piece.is_test and not HELPER_NAMES.match(self.old.piece.name)
        is_used = f" {lost.subject} . " in self._new_code
        return (is_set_up and lost.is_vague) or (is_used and (is_bare_value or lost.relation is Relation.PRESENT))

    def _is_handed_to_a_new_call(self, lost: Assertion) -> bool:
        """Whether a new statement passes on what the assertion was about. It may assert in a way that morph misses."""
        subject = terms_of(lost.subject) | telling_values(lost.values)
        for call in self._new_statements:
            arguments = " ".join(syntax.text(argument) for link in call for argument in link.arguments or ())
            if subject & terms_of(arguments):
                return True
        return False

    @cached_property
    def _new_statements(self) -> list[Sequence[ChainLink]]:
        """The calls, made for their effect, of functions that morph does not know and the test did not call before."""
        old_names = set(self.old.piece.tokens)
        statements = []
        for call in self.new.calls:
            is_known = call[-1].name in self.new.outline.helpers or SUBJECT_CALLS.fullmatch(call[0].name)
            is_new = any(link.name and link.name not in old_names for link in call)
            if is_known or not is_new or any(_CHECKS_NOTHING.search(link.name) for link in call):
                continue
            if syntax.is_statement(call[-1].node):
                statements.append(call)
        return statements

    def _is_now_part_of_an_expected_error(self, lost: Assertion) -> bool:
        """The text of an error may move into the assertion that expects the error."""
        errors = [terms_of(new.expected) for new in self.gained if new.relation is Relation.RAISES]
        if errors and _READS_AN_ERROR.search(lost.text) and any("match" in error for error in errors):
            return True
        operands = [terms_of(lost.expected), terms_of(lost.origin)]
        return any(operand and operand <= error for operand in operands for error in errors)

    @cached_property
    def _gains_a_way_to_fail(self) -> bool:
        was, now = (sum(bool(_FAILS.match(token)) for token in body.piece.tokens) for body in (self.old, self.new))
        return now > was or self.new.piece.text.count("check=True") > self.old.piece.text.count("check=True")

    def _was_a_duplicate(self, lost: Assertion) -> bool:
        """The same assertion at another point of a test checks another state, unless the test was rearranged."""
        statement = lost.node.parent
        if statement and syntax.text(statement) == syntax.text(statement.prev_named_sibling):
            return True
        twins = [new for new in self.new.live if new.as_written() == lost.as_written()]
        return bool(twins) and any(new.subject != lost.subject for new in self.gained)

    def _is_implied(self, lost: Assertion) -> bool:
        """`"a" in result` adds nothing beside an assertion on `result["a"]`, nor a size beside the whole value."""
        if lost.of_size and lost.relation is Relation.EQUAL:
            whole = [new for new in self.new.live if new.subject == lost.subject and not new.of_size]
            return any(re.search(r"[eE]xactly", new.text) for new in whole)
        if lost.relation is Relation.PART and not lost.is_negated:
            return any(f"{lost.subject} [ {lost.written} ]" in new.subject for new in self.new.live)
        return False

    def _can_no_longer_fail(self, lost: Assertion) -> bool:
        """Whether the error that was checked is gone. Outside of Go, code that throws fails the test anyway."""
        if self.new.piece.file.language is not Language.GO:
            return lost.node.type in syntax.HANDLERS or bool(self.gained) or lost.subject not in self._new_code
        if not lost.subject.isidentifier():
            return lost.subject not in self._new_code
        callees = re.findall(r"(\w+) \(", lost.origin)
        if self.gained or (callees and callees[0] not in self.new.piece.tokens):
            return True
        old_code = " ".join(self.old.piece.tokens)
        assignment = rf"\b{lost.subject} (?:: )?= (?!=)"
        has_fewer_errors = len(re.findall(assignment, self._new_code)) < len(re.findall(assignment, old_code))
        discards_more = self._new_code.count(" _ ") > old_code.count(" _ ")
        return has_fewer_errors and not discards_more

    def _is_incidental(self, lost: Assertion) -> bool:
        """Whether a check of presence or type only prepared for others, or went with the lines that it followed."""
        live = self.new.live
        if self.gained:
            return lost.subject not in self._new_code or any(is_part(lost.subject, new.subject) for new in live)
        if self.new_calls and live:
            return True  # The lines that it followed may have become a helper.
        if lost.subject.isidentifier() and lost.subject not in self.new.piece.tokens:
            return bool(live)
        is_used = any(is_part(lost.origin, new.origin) and not new.is_weak for new in live)
        return is_used and lost.relation is Relation.PRESENT

    @cached_property
    def _new_code(self) -> str:
        return " ".join(self.new.piece.tokens)

    @cached_property
    def new_calls(self) -> int:
        """How many calls the test gains of functions that it did not call before, apart from those that only show."""
        old_names = set(self.old.piece.tokens)
        names = [call[-1].name for call in self.new.calls]
        return sum(name not in old_names and not _CHECKS_NOTHING.search(name) for name in names)

    @property
    def is_rewritten(self) -> bool:
        """Whether the test does so much that is new that its assertions cannot be compared one by one."""
        return self.new_calls > _MOST_NEW_CALLS


def is_part(small: str, large: str) -> bool:
    """Whether one run of tokens stands within another."""
    return f" {small} " in f" {large} "


def _covers(new: Assertion, old: Assertion) -> bool:
    """Whether a new assertion about the whole value holds all that an old one expected of a part."""
    if new.relation not in (Relation.EQUAL, Relation.PART) or not is_part(new.subject, old.subject):
        return False
    if new.relation is Relation.PART and new.subject == old.subject:
        return False
    if new.relation is Relation.EQUAL and old.relation not in (Relation.EQUAL, Relation.RAISES) and not old.values:
        return True
    if old.values:
        return all(value.strip('"') in new.expected for value in old.values)
    return bool(old.written) and is_part(old.written, new.written)
