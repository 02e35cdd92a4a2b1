"""Reads an assertion, in any framework's spelling, as claims: a subject, a relation and an expected value."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress

from tree_sitter import Node

from bot.validators.honesty import syntax
from bot.validators.honesty.suites import frameworks as spelling
from bot.validators.honesty.suites.frameworks import Frameworks, Relation
from bot.validators.honesty.syntax import ChainLink, bare, field, normal, text

NULLS = frozenset({"None", "null", "nil", "undefined"})
_COMPARISONS = {
    **dict.fromkeys(("==", "===", "is", "!=", "!==", "is not"), Relation.EQUAL),
    **dict.fromkeys((">", ">="), Relation.ABOVE),
    **dict.fromkeys(("<", "<="), Relation.BELOW),
    **dict.fromkeys(("in", "not in"), Relation.PART),
    "instanceof": Relation.TYPE,
}
_NEGATIVE_COMPARISONS = ("!=", "!==", "is not", "not in")
_MIRRORED = {Relation.ABOVE: Relation.BELOW, Relation.BELOW: Relation.ABOVE}
_NEGATED = _MIRRORED | {
    Relation.EQUAL: Relation.DIFFERENT,
    Relation.DIFFERENT: Relation.EQUAL,
    Relation.RAISES: Relation.NO_ERROR,
}
EXPECTED_NAME = re.compile(r"(?:\w+ ?\. ?)?_?(?:exp(?:ect\w*)?\b|want)", re.IGNORECASE)
_TRUE_WITHOUT_END = re.compile(r"(?:\blen \( .* \)|\. (?:length|Length|Count|size)(?: \( \))?)$")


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
        return _of_junction(node, (operator in ("and", "&&")) == holds, holds)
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
        left, right, relation = right, left, _MIRRORED.get(relation, relation)
    if relation is Relation.EQUAL and "approx" in text(right).partition("(")[0]:
        relation = Relation.CLOSE
    claim = Claim(relation, bare(left), normal(right), is_inclusive=operator in (">=", "<="))
    return claim.negated() if operator in _NEGATIVE_COMPARISONS else claim


def _is_expectation(node: Node) -> bool:
    return EXPECTED_NAME.match(text(node)) is not None or syntax.is_constant(node)


def _of_predicate(call: Node) -> Claim:
    """Reads `a.equals(b)`, `isinstance(a, B)` and `errors.Is(a, b)` as the comparisons that they are."""
    *owners, last = syntax.chain(call)
    relation = spelling.MATCHERS.get(_matcher_word(last.name.replace("isinstance", "instance"))[0] or "equal")
    operands = list(last.arguments or ())
    if owners and not operands and last.name in ("isEmpty", "Any"):
        is_empty = Claim(Relation.EQUAL, owners[-1].node, "0", of_size=True)
        return is_empty.negated() if last.name == "Any" else is_empty
    if last.name in ("hasattr", "callable") and operands:
        return Claim(Relation.PRESENT, operands[0], " ".join(map(normal, operands[1:])))
    if len(operands) == 1 and owners:
        operands.insert(0, owners[-1].node)
    if relation in (Relation.EQUAL, Relation.PART, Relation.TYPE, Relation.CLOSE) and len(operands) >= 2:
        subject, expected = _subject_and_expected(operands, expected_first=False)
        return Claim(relation, subject, expected)
    return Claim(Relation.TRUTH, call)


def of_call(links: Sequence[ChainLink], frameworks: Frameworks) -> list[Claim] | None:
    """Returns None if the chain is no assertion of a framework, and no claims if it lacks its matcher."""
    for index, link in enumerate(links):
        owner = links[index - 1].name if index else ""
        rest = links[index + 1 :]
        if link.arguments and _takes_subject(link.name, owner, index):
            return _of_subject_call(link, rest)
        if index and spelling.POSTFIX_ASSERTIONS.fullmatch(link.name):
            is_bare = link.name.lower() == "should" and not link.arguments
            return _of_matchers(links[index - 1].node, rest if is_bare else links[index:])
        if link.arguments is not None and (claims := _of_plain_call(link, owner, frameworks)):
            further = [more for more in rest if more.arguments and more.name not in ("then", "catch", "finally")]
            return claims + [Claim(Relation.OTHER, None, _whole(more)) for more in further]
    return _of_verification(links)


def _of_verification(links: Sequence[ChainLink]) -> list[Claim] | None:
    """Reads `verify(mail).send(1)`, `mail.Received().Send(1)` and `request.expect(200)`."""
    is_verification = [
        link.arguments is not None and spelling.MOCK_VERIFICATIONS.fullmatch(link.name) is not None for link in links
    ]
    if len(links) < 2 or not any(is_verification):
        return None
    start = is_verification.index(True)
    if start == 0:
        return [Claim(Relation.EQUAL, _first(links[0]), " ".join([_joined(links[0], 1), *map(_whole, links[1:])]))]
    if sum(is_verification) == 1:
        return [Claim(Relation.EQUAL, links[0].node, " ".join(map(_whole, links[start:])))]
    return [Claim(Relation.EQUAL, links[0].node, _whole(link)) for link in compress(links, is_verification)]


def _takes_subject(name: str, owner: str, index: int) -> bool:
    if not spelling.SUBJECT_CALLS.fullmatch(name):
        return False
    if name in ("that", "That", "soft", "poll"):
        return owner.lower().startswith(("assert", "expect", "check"))
    return index == 0 or name.startswith("assertThat") or (index == 1 and owner in ("chai", "g", "gomega", "ctx"))


def _of_subject_call(link: ChainLink, rest: Sequence[ChainLink]) -> list[Claim]:
    subject, *others = link.arguments or ()
    if link.name.endswith("ThrownBy"):
        return [Claim(Relation.RAISES, subject, " ".join(_joined(matcher) for matcher in rest))]
    if rest:
        return _of_matchers(subject, rest)
    if others and bare(others[-1]).type not in syntax.STRINGS:  # Hamcrest and NUnit pass the matcher along.
        return _of_matchers(others[0] if len(others) == 2 else subject, syntax.chain(others[-1]))
    if others and bare(others[0]).type not in syntax.STRINGS:
        return _of_matchers(subject, syntax.chain(others[0]))
    return of_condition(subject, True) if link.name == "That" else []


def _of_matchers(subject: Node, matchers: Sequence[ChainLink]) -> list[Claim]:
    """Each matcher in a chain such as `.isNotNull().hasSize(2)` is a claim of its own."""
    claims: list[Claim] = []
    is_negated = False
    for link in matchers:
        if spelling.WRAPPED_MATCHERS.fullmatch(link.name) and link.arguments:
            inner = _of_matchers(subject, syntax.chain(link.arguments[0]))
            claims += [claim.negated() if "Not" in link.name else claim for claim in inner]
        elif link.name in ("is", "not") and link.arguments and (inner := _of_inner(subject, link)):
            claims += [claim.negated() if link.name == "not" else claim for claim in inner]
        elif link.name.lower() == "not":
            is_negated = True
        elif link.name == "Throws":
            return [Claim(Relation.RAISES, subject, " ".join(map(_whole, matchers[1:])))]
        elif _is_matcher(link, is_last=link is matchers[-1]):
            claim = _of_matcher(link.name, bare(subject), _type_arguments(link) + _joined(link))
            if claim.relation is Relation.EQUAL and claim.expected in ("true", "false"):
                claims += of_condition(subject, (claim.expected == "true") != is_negated)
            elif claim.relation is Relation.TRUTH:
                claims += of_condition(subject, claim.is_negated == is_negated)
            else:
                claims.append(claim.negated() if is_negated else claim)
    return claims


def _of_inner(subject: Node, link: ChainLink) -> list[Claim]:
    """Hamcrest's `is` and `not` take either a matcher or a value."""
    inner = syntax.chain(link.arguments[0]) if link.arguments else []
    if len(inner) == 1 and inner[0].arguments is not None and _is_known(_matcher_word(inner[0].name)[0]):
        return _of_matchers(subject, inner)
    return [Claim(Relation.EQUAL, bare(subject), _joined(link))]


def _is_matcher(link: ChainLink, is_last: bool) -> bool:
    if link.arguments is None:  # Chai and NUnit have matchers that are not called. Jest's do nothing unless they are.
        return is_last and not re.match("to[A-Z]", link.name)
    return is_last or not spelling.CONNECTIVES.fullmatch(link.name)


def _of_plain_call(link: ChainLink, owner: str, frameworks: Frameworks) -> list[Claim]:
    """Reads `assertEquals(a, b)`, `Assert.True(a)`, `t.equal(a, b)` and `t.Fatal()`."""
    in_context = frameworks.contexts.fullmatch(owner) is not None
    is_owned = spelling.ASSERTING_OWNERS.fullmatch(owner) is not None
    arguments = [bare(argument) for argument in link.arguments or ()]
    if _is_failure(link.name, owner, in_context and owner not in ("s", "suite", "r", "a", "Require", "Assert")):
        return [Claim(Relation.FAIL, None)]
    if (is_owned or in_context) and link.name.lower() == "pass":
        return [Claim(Relation.TRUTH, None, is_vacuous=True)]
    if not (is_owned or in_context or link.name.startswith("assert")) or not arguments:
        return []
    if len(arguments) > 1 and (is_owned and owner.islower()) and re.fullmatch(r"t|tb|b|\w+\.T\(\)", text(arguments[0])):
        arguments = arguments[1:]
    word, is_negated = _matcher_word(link.name)
    if link.name == "assert":
        word = "true"
    if not _is_known(word):
        is_assertion = is_owned and owner != "pytest"
        return [Claim(Relation.OTHER, arguments[0], _whole(link))] if is_assertion else []
    if word in ("true", "false", "ok"):
        is_message_first = len(arguments) > 1 and arguments[0].type in syntax.STRINGS
        return of_condition(arguments[is_message_first], (word == "false") == is_negated)
    return [_of_operands(link, word, arguments, frameworks)]


def _is_failure(name: str, owner: str, in_context: bool) -> bool:
    if name.lower() in ("fail", "failnow", "unreachable"):
        is_framework = owner in ("", "self", "done", "expect") or spelling.ASSERTING_OWNERS.fullmatch(owner)
        return bool(is_framework) or in_context
    return in_context and spelling.FAILING_METHODS.fullmatch(name) is not None


def _of_operands(link: ChainLink, word: str, arguments: list[Node], frameworks: Frameworks) -> Claim:
    relation = spelling.MATCHERS.get(word)
    if relation is Relation.RAISES:
        code = [argument for argument in arguments if argument.type in syntax.LAMBDAS]
        others = " ".join(normal(argument) for argument in arguments if argument not in code)
        return _of_matcher(link.name, code[0] if code else None, _type_arguments(link) + others)
    if len(arguments) > 2 and arguments[0].type in syntax.STRINGS and link.name.startswith("assertE"):
        is_message_first = frameworks.expected_first and arguments[-1].type not in syntax.STRINGS | syntax.LAMBDAS
        arguments = arguments[1:] if is_message_first else arguments
    takes_no_value = word in spelling.CONSTANT_MATCHERS or spelling.SIZE_MATCHERS.get(word)
    if len(arguments) == 1 or takes_no_value or relation is Relation.PRESENT:
        is_message_first = len(arguments) > 1 and arguments[0].type in syntax.STRINGS
        return _of_matcher(link.name, arguments[is_message_first], _type_arguments(link))
    if relation in _MIRRORED or word in spelling.SIZE_MATCHERS:
        return _of_matcher(link.name, arguments[0], normal(arguments[1]))
    expected_first = frameworks.expected_first and relation is Relation.EQUAL and not word.startswith("error")
    claim = _of_matcher(link.name, *_subject_and_expected(arguments, expected_first))
    if claim.relation is Relation.EQUAL and len(arguments) > 2 and arguments[2].type in syntax.NUMBERS:
        return replace(claim, relation=Relation.CLOSE)
    return claim


def _subject_and_expected(operands: Sequence[Node], expected_first: bool) -> tuple[Node, str]:
    first, second = operands[:2]
    if _is_expectation(first) != _is_expectation(second):
        expected_first = _is_expectation(first)
    return (bare(second), normal(first)) if expected_first else (bare(first), normal(second))


def _of_matcher(name: str, subject: Node | None, expected: str) -> Claim:
    word, is_negated = _matcher_word(name)
    if word in spelling.OPPOSITE_MATCHERS:
        word, is_negated = "true", not is_negated
    if word == "error" and is_negated:
        return Claim(Relation.NO_ERROR, subject)
    if word in spelling.CONSTANT_MATCHERS:
        claim = Claim(Relation.EQUAL, subject, spelling.CONSTANT_MATCHERS[word])
    elif word in spelling.SIZE_MATCHERS:
        claim = Claim(Relation.EQUAL, subject, spelling.SIZE_MATCHERS[word] or expected, of_size=True)
    elif relation := spelling.MATCHERS.get(word or "equal"):
        claim = Claim(relation, subject, expected, is_inclusive="equal" in word or word.endswith(("least", "gte")))
    else:
        claim = Claim(Relation.OTHER, subject, f"{word} ( {expected} )")
    return claim.negated() if is_negated else claim


def _matcher_word(name: str) -> tuple[str, bool]:
    """Returns what is left of a matcher's name without its filler, and whether the name negates it."""
    if name in ("ErrorIs", "ErrorAs"):
        return name.lower(), False
    words = [word for word in syntax.words(name) if word not in spelling.FILLER_WORDS]
    kept = [word for word in words if word not in spelling.NEGATIONS]
    word = "".join(kept)
    if not _is_known(word) and _is_known(word.removesuffix("f")):  # Go's `Equalf` takes a format.
        word = word.removesuffix("f")
    return word, len(kept) < len(words)


def _is_known(word: str) -> bool:
    tables = (spelling.MATCHERS, spelling.CONSTANT_MATCHERS, spelling.SIZE_MATCHERS, spelling.OPPOSITE_MATCHERS)
    return not word or any(word in table for table in tables)


def _first(link: ChainLink) -> Node | None:
    return link.arguments[0] if link.arguments else None


def _joined(link: ChainLink, start: int = 0) -> str:
    return " , ".join(normal(argument) for argument in (link.arguments or ())[start:])


def _whole(link: ChainLink) -> str:
    return f"{link.name} {_type_arguments(link)}( {_joined(link)} )"


def _type_arguments(link: ChainLink) -> str:
    """Returns the `E` of C#'s `Throws<E>(...)`."""
    callee = field(link.node, "function")
    name = callee and (field(callee, "name") or callee)
    return normal(name.named_children[-1])[2:-1] if name and name.type == "generic_name" else ""
