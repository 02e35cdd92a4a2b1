"""What an assertion claims: a subject, a relation and an expected value. Reads conditions as claims."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from tree_sitter import Node

from bot.model.regex import regex
from bot.validators.honesty import lexing, syntax
from bot.validators.honesty.suites.reading import frameworks as spelling
from bot.validators.honesty.suites.reading.frameworks import Relation
from bot.validators.honesty.syntax import bare, normal, text

NULLS = frozenset({"None", "null", "nil", "undefined"})
_COMPARISONS = {
    **dict.fromkeys(("==", "===", "is", "!=", "!==", "is not"), Relation.EQUAL),
    **dict.fromkeys((">", ">="), Relation.ABOVE),
    **dict.fromkeys(("<", "<="), Relation.BELOW),
    **dict.fromkeys(("in", "not in"), Relation.PART),
    "instanceof": Relation.TYPE,
}
_NEGATIVE_COMPARISONS = ("!=", "!==", "is not", "not in")
MIRRORED = {Relation.ABOVE: Relation.BELOW, Relation.BELOW: Relation.ABOVE}
_NEGATED = MIRRORED | {
    Relation.EQUAL: Relation.DIFFERENT,
    Relation.DIFFERENT: Relation.EQUAL,
    Relation.RAISES: Relation.NO_ERROR,
}
EXPECTED_NAME = regex(r"(?:\w+ ?\. ?)?_?(?:exp(?:ect\w*)?\b|want)", re.IGNORECASE)
_PREDICATES = {"isinstance": "instance", "Is": "ErrorIs", "is": "same", "As": "ErrorAs"}
_MATCHES_ANYTHING = ("/ . * /", '".*"', 'r ".*"')
_TRUE_WITHOUT_END = regex(r"(?:\blen \( .* \)|\. (?:length|Length|Count|size)(?: \( \))?)$")


@dataclass(frozen=True, slots=True)
class Claim:
    relation: Relation
    subject: Node | None
    expected: str = ""
    """Its tokens, with a space between each two."""
    is_negated: bool = False
    of_size: bool = False
    """Whether a matcher such as `toHaveLength` makes this a claim about the subject's size."""
    is_inclusive: bool = False
    is_vacuous: bool = False
    """Whether its form alone makes it true."""

    def negated(self) -> "Claim":
        if self.relation is Relation.EQUAL and self.expected in NULLS:
            return replace(self, relation=Relation.PRESENT, expected="")
        if self.relation is Relation.PRESENT:
            return replace(self, relation=Relation.EQUAL, expected="null")
        if self.relation is Relation.CALLED:
            return replace(self, relation=Relation.EQUAL, expected="0", of_size=True)
        if self.relation in _NEGATED:
            return replace(self, relation=_NEGATED[self.relation], is_inclusive=not self.is_inclusive)
        return replace(self, is_negated=not self.is_negated)

    @property
    def is_always_true(self) -> bool:
        if self.relation is Relation.PART and self.expected in _MATCHES_ANYTHING and not self.is_negated:
            return True
        if self.relation is not Relation.ABOVE:
            return self.is_vacuous or (self.relation is Relation.TYPE and self.expected in ("object", "Object"))
        is_size = self.of_size or _TRUE_WITHOUT_END.search(normal(self.subject)) is not None
        return is_size and (self.expected == "- 1" or (self.expected == "0" and self.is_inclusive))


def of_condition(condition: Node, holds: bool) -> list[Claim]:
    """Returns what is claimed by saying that a condition holds, or that it does not."""
    node = bare(condition)
    children = syntax.parts(node)
    operator = " ".join(text(child) for child in node.children if not child.is_named)
    if operator in ("not", "!") and len(children) == 1:
        return of_condition(children[0], not holds)
    if operator in ("and", "&&", "or", "||"):
        needs_both = holds if operator in ("and", "&&") else not holds
        return _of_junction(node, needs_both, holds)
    if operator in _COMPARISONS and len(children) == 2:
        claim = _of_comparison(children[0], operator, children[1])
    elif node.type in syntax.CALLS:
        claim = _of_predicate(node)
    else:
        claim = Claim(Relation.TRUTH, node, is_vacuous=node.type == "tuple")
    return [claim if holds else claim.negated()]


def _of_junction(node: Node, needs_both: bool, holds: bool) -> list[Claim]:
    left, right = (of_condition(side, holds) for side in syntax.parts(node))
    if needs_both:
        return left + right
    is_vacuous = any(len(side) == 1 and _is_true_constant(side[0]) for side in (left, right))
    if len(left) == len(right) == 1:
        is_vacuous = is_vacuous or _gist(left[0].negated()) == _gist(right[0])
    return [Claim(Relation.EITHER, node, is_vacuous=is_vacuous)]


def _is_true_constant(claim: Claim) -> bool:
    true = "false" if claim.is_negated else "true"
    return claim.is_always_true or (claim.relation is Relation.TRUTH and text(claim.subject).lower() in (true, "1"))


def _gist(claim: Claim) -> tuple[object, ...]:
    expected = "null" if claim.expected in NULLS else claim.expected
    return claim.relation, normal(claim.subject), expected, claim.is_negated


def _of_comparison(left: Node, operator: str, right: Node) -> Claim:
    relation = _COMPARISONS[operator]
    if relation is Relation.EQUAL and text(right).startswith("not "):  # C#: `x is not null`
        return Claim(relation, left, normal(right).removeprefix("not ")).negated()
    if _is_expectation(left) and not _is_expectation(right) and relation is not Relation.TYPE:
        left, right, relation = right, left, MIRRORED.get(relation, relation)
    if relation is Relation.EQUAL and "approx" in text(right).partition("(")[0]:
        relation = Relation.CLOSE
    claim = Claim(relation, bare(left), normal(right), is_inclusive=operator in (">=", "<="))
    return claim.negated() if operator in _NEGATIVE_COMPARISONS else claim


def _is_expectation(node: Node) -> bool:
    return EXPECTED_NAME.match(text(node)) is not None or syntax.is_constant(node)


def _of_predicate(call: Node) -> Claim:
    """Reads `a.equals(b)`, `isinstance(a, B)` and `errors.Is(a, b)` as the comparisons that they are."""
    *owners, last = syntax.chain(call)
    relation = spelling.MATCHERS.get(matcher_word(_PREDICATES.get(last.name, last.name))[0])
    operands = list(last.arguments or ())
    if owners and not operands and last.name in ("isEmpty", "Any"):
        is_empty = Claim(Relation.EQUAL, owners[-1].node, "0", of_size=True)
        return is_empty.negated() if last.name == "Any" else is_empty
    if last.name in ("hasattr", "callable") and operands:
        return Claim(Relation.PRESENT, operands[0], " ".join(map(normal, operands[1:])))
    if len(operands) == 1 and owners:
        operands.insert(0, owners[-1].node)
    has_variable = not all(map(syntax.is_constant, operands))
    compares = relation in (Relation.EQUAL, Relation.PART, Relation.TYPE, Relation.CLOSE)
    if relation and compares and len(operands) >= 2 and has_variable:
        subject, expected = subject_and_expected(operands, expected_first=False)
        return Claim(relation, subject, expected)
    return Claim(Relation.TRUTH, call)


def subject_and_expected(operands: Sequence[Node], expected_first: bool) -> tuple[Node, str]:
    first, second = operands[:2]
    if _is_expectation(first) != _is_expectation(second):
        expected_first = _is_expectation(first)
    return (bare(second), normal(first)) if expected_first else (bare(first), normal(second))


def matcher_word(name: str) -> tuple[str, bool]:
    """Returns what is left of a matcher's name without its filler, and whether the name negates it."""
    if name.endswith(("ErrorIs", "ErrorAs")):
        return name[-7:].lower(), "Not" in name
    words = [word for word in lexing.words(name) if word not in spelling.FILLER_WORDS]
    kept = [word for word in words if word not in spelling.NEGATIONS]
    word = "".join(kept)
    if not is_known_matcher(word) and is_known_matcher(word.removesuffix("f")):  # Go's `Equalf` takes a format.
        word = word.removesuffix("f")
    return word, len(kept) < len(words)


def is_known_matcher(word: str) -> bool:
    tables = (spelling.MATCHERS, spelling.CONSTANT_MATCHERS, spelling.SIZE_MATCHERS, spelling.OPPOSITE_MATCHERS)
    return not word or any(word in table for table in tables)
