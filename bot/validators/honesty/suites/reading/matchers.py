"""Reads a call of any framework's assertions and matchers as claims."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

from tree_sitter import Node

from bot.model.regex import regex
from bot.validators.honesty import syntax
from bot.validators.honesty.suites.reading import frameworks as spelling
from bot.validators.honesty.suites.reading.claims import (
    MIRRORED,
    Claim,
    is_known_matcher,
    matcher_word,
    of_condition,
    subject_and_expected,
)
from bot.validators.honesty.suites.reading.frameworks import Frameworks, Relation
from bot.validators.honesty.syntax import ChainLink, bare, field, normal, text

_ASSERTS_NOTHING = regex(r"New$|assertAll$|Multiple$|Inconclusive|Ignore|Skip")
_HTTP_METHODS = syntax.kinds("get post put patch delete del head options")


def of_call(links: Sequence[ChainLink], frameworks: Frameworks) -> list[Claim] | None:
    """Returns None if the chain is no assertion of a framework, and no claims if it lacks its matcher."""
    if links[0].name in spelling.NEVER_FAILING_OWNERS:
        return None
    for index, link in enumerate(links):
        owner = links[index - 1].name if index else ""
        rest = links[index + 1 :]
        if link.arguments and _takes_subject(link.name, owner, index):
            return _of_subject_call(link, rest)
        if index and spelling.POSTFIX_ASSERTIONS.fullmatch(link.name):
            return _of_postfix(links, index)
        if index and links[index - 1].arguments and link.name.startswith("assert"):  # Its subject came earlier.
            return [Claim(Relation.OTHER, links[index - 1].node, " ".join(map(_whole, links[index:])))]
        if link.arguments is not None and (claims := _of_plain_call(link, owner, frameworks)):
            further = [more for more in rest if more.arguments and more.name not in ("then", "catch", "finally")]
            return claims + [Claim(Relation.OTHER, None, _whole(more)) for more in further]
    return _of_verification(links)


def _of_postfix(links: Sequence[ChainLink], start: int) -> list[Claim]:
    """Reads `a.Should().Be(1)` and `a.ShouldBe(1)`. The chain may go on to a part of `a`, and assert again."""
    later = (
        index for index in range(start + 1, len(links)) if spelling.POSTFIX_ASSERTIONS.fullmatch(links[index].name)
    )
    end = next(later, len(links))
    is_bare = links[start].name.lower() == "should" and not links[start].arguments
    matchers = links[start + 1 if is_bare else start : end]
    if end == len(links):
        return _of_matchers(links[start - 1].node, matchers)
    called = [link for link in matchers if link.arguments is not None]
    return _of_matchers(links[start - 1].node, called) + _of_postfix(links, end)


def _of_verification(links: Sequence[ChainLink]) -> list[Claim] | None:
    """Reads `verify(mail).send(1)`, `mail.Received().Send(1)` and `request.expect(200)`."""
    is_verification = [
        link.arguments is not None and spelling.MOCK_VERIFICATIONS.fullmatch(link.name) is not None for link in links
    ]
    if len(links) < 2 or not any(is_verification) or (links[-1].name == "verify" and sum(is_verification) == 1):
        return None
    start = is_verification.index(True)
    if start == 0:
        times = _joined(links[0], 1).replace("times ( 1 )", "")
        return [Claim(Relation.EQUAL, _first(links[0]), " ".join([times, *map(_whole, links[1:])]))]
    if sum(is_verification) == 1 and links[start].name != "expect":
        return [Claim(Relation.EQUAL, links[0].node, " ".join(map(_whole, links[start:])))]
    # In `request.get(url).expect(200)` the subject is the request, without the headers and the body that it is given.
    calls = [link for link in links[:start] if link.arguments is not None]
    subject = next((link for link in calls if link.name in _HTTP_METHODS), links[0]).node
    return [Claim(Relation.EQUAL, subject, _whole(link)) for link in compress(links, is_verification)]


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
            elif claim.relation is Relation.TRUTH or (link.name == "toBeTruthy" and _is_comparison(subject)):
                claims += of_condition(subject, claim.is_negated == is_negated)
            else:
                claims.append(claim.negated() if is_negated else claim)
    return claims


def _is_comparison(node: Node) -> bool:
    return text(field(bare(node), "operator")) in ("==", "===", "!=", "!==", "<", "<=", ">", ">=")


def _of_inner(subject: Node, link: ChainLink) -> list[Claim]:
    """Hamcrest's `is` and `not` take either a matcher or a value."""
    inner = syntax.chain(link.arguments[0]) if link.arguments else []
    if len(inner) == 1 and inner[0].arguments is not None and is_known_matcher(matcher_word(inner[0].name)[0]):
        return _of_matchers(subject, inner)
    return [Claim(Relation.EQUAL, bare(subject), _joined(link))]


def _is_matcher(link: ChainLink, is_last: bool) -> bool:
    if link.arguments is None:  # Chai and NUnit have matchers that are not called. Jest's do nothing unless they are.
        return is_last and not re.match("to[A-Z]", link.name)
    if link.name in ("as", "describedAs", "withFailMessage"):  # These only describe, wherever they stand.
        return False
    return is_last or not spelling.CONNECTIVES.fullmatch(link.name)


def _of_plain_call(link: ChainLink, owner: str, frameworks: Frameworks) -> list[Claim]:
    """Reads `assertEquals(a, b)`, `Assert.True(a)`, `t.equal(a, b)` and `t.Fatal()`."""
    in_context = frameworks.contexts.fullmatch(owner) is not None
    is_owned = spelling.ASSERTING_OWNERS.fullmatch(owner) is not None or owner in frameworks.libraries
    arguments = [bare(argument) for argument in link.arguments or ()]
    if _is_failure(link.name, owner, is_owned, in_context):
        return [Claim(Relation.FAIL, None)]
    if (is_owned or in_context) and link.name.lower() == "pass":
        return [Claim(Relation.TRUTH, None, is_vacuous=True)]
    is_named_so = link.name.startswith("assert") or (link.name == "raises" and not owner)
    if not (is_owned or in_context or is_named_so) or not arguments or not link.name:
        return []
    if len(arguments) > 1 and (is_owned and owner.islower()) and re.fullmatch(r"t|tb|b|\w+\.T\(\)", text(arguments[0])):
        arguments = arguments[1:]
    word, is_negated = matcher_word(link.name)
    if link.name == "assert":
        word = "true"
    if not is_known_matcher(word):
        is_assertion = is_owned and owner != "pytest" and not _ASSERTS_NOTHING.match(link.name)
        return [Claim(Relation.OTHER, arguments[0], _whole(link))] if is_assertion else []
    if word in ("true", "false", "ok"):
        holds = is_negated if word == "false" else not is_negated
        return of_condition(_only_operand(arguments), holds)
    return [_of_operands(link, word, arguments, frameworks)]


def _only_operand(arguments: Sequence[Node]) -> Node:
    """JUnit 4 puts the message before the operand, and the other frameworks put it after."""
    is_message_first = len(arguments) > 1 and arguments[0].type in syntax.STRINGS
    return arguments[1] if is_message_first else arguments[0]


def _is_failure(name: str, owner: str, is_owned: bool, in_context: bool) -> bool:
    """`t.Error(...)` fails a test, while `suite.Error(err)` asserts that there is an error."""
    is_the_test = in_context and owner not in ("s", "suite", "r", "a", "Require", "Assert")
    if name.lower() in ("fail", "failnow", "unreachable"):
        return is_owned or is_the_test or owner in ("", "self", "done", "expect")
    return is_the_test and spelling.FAILING_METHODS.fullmatch(name) is not None


def _of_operands(link: ChainLink, word: str, arguments: list[Node], frameworks: Frameworks) -> Claim:
    relation = spelling.MATCHERS.get(word)
    if relation is Relation.RAISES and frameworks.throwing_code_first:
        return _of_matcher(link.name, arguments[0], " ".join(map(normal, arguments[1:2])))
    if relation is Relation.RAISES:
        return _of_expected_error(link, word, arguments)
    if len(arguments) > 2 and arguments[0].type in syntax.STRINGS and link.name.startswith("assertE"):
        is_message_first = frameworks.expected_first and arguments[-1].type not in syntax.STRINGS | syntax.LAMBDAS
        arguments = arguments[1:] if is_message_first else arguments
    takes_no_value = word in spelling.CONSTANT_MATCHERS or spelling.SIZE_MATCHERS.get(word)
    if len(arguments) == 1 or takes_no_value or relation is Relation.PRESENT:
        return _of_matcher(link.name, _only_operand(arguments), _type_arguments(link))
    if relation in MIRRORED or word in spelling.SIZE_MATCHERS:
        return _of_matcher(link.name, arguments[0], normal(arguments[1]))
    expected_first = frameworks.expected_first and relation is Relation.EQUAL and not word.startswith("error")
    claim = _of_matcher(link.name, *subject_and_expected(arguments, expected_first))
    if claim.relation is Relation.EQUAL and len(arguments) > 2 and arguments[2].type in syntax.NUMBERS:
        return replace(claim, relation=Relation.CLOSE)
    return claim


def _of_expected_error(link: ChainLink, word: str, arguments: list[Node]) -> Claim:
    """The error's type comes first, and perhaps its message. What follows is the code, its arguments or a remark."""
    code = [argument for argument in arguments if argument.type in syntax.LAMBDAS]
    others = [argument for argument in arguments if argument not in code]
    count = 2 if word.endswith(("regex", "message")) else 1
    wanted = others[:count] + [argument for argument in others[count:] if text(argument).startswith("match")]
    expected = _type_arguments(link) or " ".join(map(normal, wanted))
    return _of_matcher(link.name, code[0] if code else None, expected)


def _of_matcher(name: str, subject: Node | None, expected: str) -> Claim:
    word, is_negated = matcher_word(name)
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
