"""Honest reasons why an assertion is no longer in a test."""

import re
from collections import Counter
from functools import cached_property

from bot.model.regex import regex
from bot.validators.honesty import syntax
from bot.validators.honesty.suites.assertions import Assertion
from bot.validators.honesty.suites.bodies import Body
from bot.validators.honesty.suites.elsewhere import Elsewhere
from bot.validators.honesty.suites.frameworks import SUBJECT_CALLS, Relation
from bot.validators.source import Language

_ONLY_SHOWS = regex(r"(?i)print|log|warn|console|debug|write|skip|info|sprint|str$|bool$")


class Excuses:
    def __init__(self, old: Body, new: Body, gained: list[Assertion]) -> None:
        self.old, self.new, self.gained = old, new, gained

    def explains(self, old: Assertion, elsewhere: Elsewhere) -> bool:
        if elsewhere.is_about_removed_code(f"{old.origin} {old.expected}"):
            return True
        if self._is_spelled_anew(old):
            return True
        if old.relation is Relation.NO_ERROR:
            return self._can_no_longer_fail(old)
        if old.relation is Relation.HELPER:  # A helper that also asserts may be there for what it sets up.
            return not re.search(r"(?i)assert|expect|verif|check|should|must|test", old.text.partition("(")[0])
        if old.relation is Relation.FAIL:
            return re.search(r"\b(?:throw|raise|fail|done)\b", self.added_lines) is not None
        statement = old.node.parent
        if statement and syntax.text(statement) == syntax.text(statement.prev_named_sibling):
            return True
        if old.is_weak or old.relation is Relation.TYPE:
            return self._is_incidental(old)
        return self._is_key_in_use(old) or any(_covers(new, old) for new in self.gained)

    def _is_spelled_anew(self, old: Assertion) -> bool:
        """Whether a new call takes over the assertion's operands. It may assert in a way that morph does not know."""
        operands = [operand for operand in (old.subject, old.written) if operand]
        for call in self.new.calls:
            arguments = " , ".join(map(syntax.normal, call[-1].arguments or ()))
            is_new = syntax.text(call[-1].node).partition("\n")[0] in self.added_lines
            takes_over = bool(operands) and all(is_part(operand, arguments) for operand in operands)
            is_known = call[-1].name in self.new.outline.helpers or SUBJECT_CALLS.fullmatch(call[-1].name)
            if takes_over and is_new and not is_known and not _ONLY_SHOWS.search(".".join(link.name for link in call)):
                return old.relation is not Relation.RAISES
        # The text of an error may move into the assertion that expects the error.
        messages = [new.text for new in self.gained if new.relation is Relation.RAISES]
        words = set(syntax.words(old.written))
        return bool(words) and any(words <= set(syntax.words(message)) for message in messages)

    def _is_key_in_use(self, old: Assertion) -> bool:
        """`"a" in result` adds nothing beside an assertion on `result["a"]`."""
        lookup = f"{old.subject} [ {old.written} ]"
        return (
            old.relation is Relation.PART and not old.is_negated and any(lookup in new.subject for new in self.new.live)
        )

    def _can_no_longer_fail(self, old: Assertion) -> bool:
        """Whether the error that was checked is gone. Outside of Go, code that throws fails the test anyway."""
        if self.new.piece.file.language is not Language.GO:
            return old.node.type in syntax.HANDLERS or bool(self.gained) or old.subject not in self._new_code
        if not old.subject.isidentifier():
            return old.subject not in self._new_code
        was, now = (" ".join(body.piece.tokens) for body in (self.old, self.new))
        assignment = regex(rf"\b{old.subject} (?:: )?= (?!=)")
        has_fewer_errors = len(assignment.findall(now)) < len(assignment.findall(was))
        return bool(self.gained) or (has_fewer_errors and now.count(" _ ") <= was.count(" _ "))

    def _is_incidental(self, old: Assertion) -> bool:
        """Whether a check of presence or type only prepared for others, or went with the lines that it followed."""
        if self.gained:
            return old.subject not in self._new_code or any(is_part(old.subject, new.subject) for new in self.new.live)
        is_implied = any(is_part(old.origin, new.origin) and not new.is_weak for new in self.new.live)
        has_lost_its_lines = old.subject.isidentifier() and old.subject not in self.new.piece.tokens
        return (is_implied and old.relation is Relation.PRESENT) or (has_lost_its_lines and bool(self.new.live))

    @cached_property
    def _new_code(self) -> str:
        return " ".join(self.new.piece.tokens)

    @cached_property
    def added_lines(self) -> str:
        return lines_only_in(self.new.piece.text, self.old.piece.text)

    @cached_property
    def is_rewritten(self) -> bool:
        """Whether the test does so much that is new that its assertions cannot be compared one by one."""
        was, now = (Counter(call[-1].name for call in body.calls) for body in (self.old, self.new))
        return (now - was).total() > 3

    def echoes(self, old: Assertion) -> bool:
        """Whether the new lines speak of the assertion's subject or of its values."""
        names = re.findall(r"(\w+)(?! \()\b", old.subject)[-1:]
        values = [value.strip('"') for value in old.values if len(value) > 4]
        has_name = not set(names).isdisjoint(re.findall(r"\w+", self.added_lines)) and not names[0].isdigit()
        return has_name or (bool(values) and all(value in self.added_lines for value in values))


def is_part(small: str, large: str) -> bool:
    return f" {small} " in f" {large} "


def _covers(new: Assertion, old: Assertion) -> bool:
    """Whether a new assertion about the whole value holds all that an old one expected of a part."""
    if new.relation not in (Relation.EQUAL, Relation.PART) or not is_part(new.subject, old.subject):
        return False
    is_sharper = new.relation is Relation.EQUAL or new.subject != old.subject
    if is_sharper and not old.values and old.written:
        return is_part(old.written, new.written)
    return is_sharper and bool(old.values) and all(value.strip('"') in new.expected for value in old.values)


def lines_only_in(code: str, other: str) -> str:
    known = {line.strip() for line in other.split("\n")}
    return "\n".join(line.strip() for line in code.split("\n") if line.strip() not in known)
