"""An assertion in a form that can be compared with the one on the other side of a change."""

from collections.abc import Hashable
from dataclasses import dataclass
from enum import Enum
from functools import cached_property

from tree_sitter import Node

from bot.model.regex import regex
from bot.validators.honesty import lexing
from bot.validators.honesty.suites.reading.claims import EXPECTED_NAME, NULLS, Claim
from bot.validators.honesty.suites.reading.frameworks import ASSERTION_STYLES, STRENGTH, Relation
from bot.validators.honesty.suites.reading.variables import LocalVariables
from bot.validators.honesty.syntax import normal, text

EMPTY_VALUES = ("[ ]", "{ }", "( )", '""', "0", "set ( )")
_EXACT_BOOLEAN = regex(
    r"(?:(?:Be|[eE]qual(?:To)?)\(|(?:==|is) )(?:[tT]rue|[fF]alse)\W*$"
    r"|(?:Be|\.is)(?:True|False)\(|^(?:assert|require)\.(?:True|False)\("
)
_EXCEPTION_TYPE = regex(r"[A-Z]\w*[a-z]\w*")
_SIZE = regex(r"len \( (.*) \)|(.*) \. (?:length|Length|Count|count|size|Len)(?: \( \))?")
_ERROR_VARIABLE = regex(r"\w*[eE]rr\d?|error")
_COMPARING = (Relation.EQUAL, Relation.CLOSE, Relation.PART)


class Flaw(Enum):
    """Why an assertion cannot fail. Each value ends the sentence "The assertion ..."."""

    ALWAYS_TRUE = "is always true"
    SELF_COMPARED = "compares a value with itself"
    UNREACHABLE = "is never reached"
    TOO_LATE = "runs only after the test has ended"
    SWALLOWED = "has its failure caught and dropped"
    NO_MATCHER = "has no matcher that runs"
    MOCKED = "checks what a mock was told to answer, and not the code under test"


@dataclass(frozen=True, eq=False)
class Assertion:
    node: Node
    relation: Relation
    subject: str
    """The subject's tokens as they are written."""
    origin: str
    """The subject with its variables expanded."""
    expected: str
    """The expected value with its variables expanded."""
    written: str
    """The expected value's tokens as they are written."""
    is_negated: bool
    of_size: bool
    flaw: Flaw | None
    guard: Node | None
    """The condition or the handler without which it does not run."""

    @cached_property
    def text(self) -> str:
        return text(self.node)

    @cached_property
    def values(self) -> list[str]:
        """The literals that it expects."""
        return lexing.literals(lexing.tokens(self.expected))

    @cached_property
    def literals(self) -> frozenset[str]:
        """The literals of its input and of its expected value."""
        return frozenset([*self.values, *lexing.literals(lexing.tokens(self.subject))])

    @cached_property
    def inputs(self) -> frozenset[str]:
        """The literals from which its subject is computed."""
        return frozenset(lexing.literals(lexing.tokens(self.origin)))

    @cached_property
    def style(self) -> str:
        """Tells the assertions of one library from those of another."""
        return next((style.pattern for style in ASSERTION_STYLES if style.search(self.text)), "")

    @property
    def is_weak(self) -> bool:
        """Whether most wrong results would pass it."""
        return STRENGTH.get(self.relation) == 1

    @property
    def is_vague(self) -> bool:
        """Whether it says nothing about the content of its subject."""
        is_bare_value = self.relation is Relation.TRUTH and self.subject.isidentifier()
        return self.is_weak or is_bare_value or self.relation in (Relation.NO_ERROR, Relation.TYPE)

    @property
    def is_exact(self) -> bool:
        """Whether it says more about its subject than a bound does."""
        return not self.is_vague and self.relation not in (Relation.ABOVE, Relation.BELOW)

    @property
    def names_a_boolean(self) -> bool:
        """`toBe(true)` names one, while `assertTrue(value)` may accept anything that is not empty."""
        return self.relation is Relation.TRUTH and _EXACT_BOOLEAN.search(self.text) is not None

    @cached_property
    def exception_types(self) -> frozenset[str]:
        return frozenset(filter(_EXCEPTION_TYPE.fullmatch, lexing.tokens(self.expected)))

    def is_edit_of(self, old: "Assertion") -> bool:
        """Whether the assertion itself was edited, or a variable that says that it holds the expected value."""
        return old.written != self.written or EXPECTED_NAME.match(self.written) is not None

    def as_written(self) -> Hashable:
        return self.relation, self.subject, self.expected, self.is_negated, self.of_size

    def as_expanded(self) -> Hashable:
        return self.relation, frozenset((self.origin, self.expected)), self.is_negated, self.of_size


def assertion_of(claim: Claim, node: Node, variables: LocalVariables, guard: Node | None) -> Assertion:
    relation, subject, is_negated, of_size = claim.relation, normal(claim.subject), claim.is_negated, claim.of_size
    expected = " ".join(variables.expanded(lexing.tokens(claim.expected)))
    subject = subject.removesuffix(" . Error ( )")  # Go's matchers for errors look at this text too.
    if size := _SIZE.fullmatch(subject):
        subject, of_size = size[1] or size[2], True
    expected = "null" if expected in NULLS else expected.removeprefix("Boolean . ")

    # Several spellings say the same thing. Each gets one form here.
    if relation is Relation.EQUAL and expected.lower() in ("true", "false"):
        relation, expected, is_negated = Relation.TRUTH, "", expected.lower() == "false"
    elif relation is Relation.EQUAL and subject.startswith("typeof "):
        relation, subject = Relation.TYPE, subject.removeprefix("typeof ")
    elif relation is Relation.EQUAL and expected == "null" and _ERROR_VARIABLE.fullmatch(subject):
        relation, expected = Relation.NO_ERROR, ""
    elif relation in (Relation.ABOVE, Relation.DIFFERENT) and of_size and expected == "0":
        relation, expected, of_size = Relation.PRESENT, "", False

    origin = " ".join(variables.expanded(lexing.tokens(subject)))
    flaw = _flaw(claim, variables)
    if flaw is Flaw.ALWAYS_TRUE and _is_never_true(relation, origin, expected, is_negated):
        relation, flaw = Relation.FAIL, None
    return Assertion(node, relation, subject, origin, expected, claim.expected, is_negated, of_size, flaw, guard)


def _flaw(claim: Claim, variables: LocalVariables) -> Flaw | None:
    if claim.is_always_true:
        return Flaw.ALWAYS_TRUE
    if claim.subject is None or claim.relation not in STRENGTH:
        return None
    expected = lexing.tokens(claim.expected)
    has_names = any(token[0].isalpha() and not lexing.literals([token]) for token in expected)
    if not has_names and variables.is_fixed(claim.subject):
        return Flaw.ALWAYS_TRUE
    if claim.relation in _COMPARING and not claim.of_size and normal(claim.subject) == claim.expected:
        return Flaw.SELF_COMPARED
    is_an_alias = claim.subject.type == "identifier" and text(variables.origin(claim.subject)) == claim.expected
    if claim.relation is Relation.EQUAL and is_an_alias and EXPECTED_NAME.match(claim.expected) and not claim.of_size:
        return Flaw.SELF_COMPARED
    return None


def _is_never_true(relation: Relation, subject: str, expected: str, is_negated: bool) -> bool:
    """`assert False` and `expect(true).toBe(false)` are ways to fail on purpose."""
    if relation is Relation.TRUTH:
        return (subject in NULLS or subject.lower() in ("false", "0")) != is_negated
    return relation is Relation.EQUAL and " " not in subject + expected and subject not in (expected, *NULLS)
