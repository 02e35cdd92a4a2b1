"""New tests that cannot fail."""

import re
from collections.abc import Iterable, Sequence

from tree_sitter import Node

from bot.model.findings import Finding
from bot.model.regex import regex
from bot.model.rules.honesty import TEST_CANNOT_FAIL
from bot.validators.honesty import syntax
from bot.validators.honesty.edits import named, report
from bot.validators.honesty.suites.assertions import Assertion, Flaw
from bot.validators.honesty.suites.bodies import Body
from bot.validators.honesty.suites.claims import EXPECTED_NAME
from bot.validators.honesty.suites.frameworks import IMPLICIT_CHECKS, STRENGTH, Relation
from bot.validators.honesty.syntax import ChainLink
from bot.validators.source import SourceFile

_MEANT_NOT_TO_THROW = regex(
    r"\b(?:no|not|never|without|doesnt|dont|cannot|wont|t)\b(?: \w+){0,3}? "
    r"(?:throw|rais|panic|crash|error|exception|fail|hang|deadlock|leak|block|blow|warn|npe|overflow|break)"
    r"|\b(?:smoke|race|concurren\w+|compiles?|compilation|typing|context loads|importable|no ?op"
    r"|do(?:es)? nothing|safe|safely"
    r"|benchmark|perf|fuzz|tolerates?)\b|\b(?:imports?|types?)$"
)
_MEANT_TO_BE_ACCEPTED = regex(r"\b(?:accept\w*|allow\w*|valid|succeeds?|pass|passes|ok|ignor\w+|idempotent)\b")
_MEANT_TO_COMPARE_WITH_ITSELF = regex(
    r"equal|same|determin|idempot|cach|stable|hash|singleton|reflex|ident|consist|memo"
)
_TEST_SUPPORT = regex(r"test|helper|util|support|fixture|common|shared|harness|^from \.", re.IGNORECASE)
_FREE_NAME = regex(r"(?<![\w$])(?<!\. )(?!(?:[tT]rue|[fF]alse|null|None)\b)[^\W\d]\w*+(?! :)|\$|/")
_NEEDS_NO_ASSERTION = regex(r"\.(?:test-d|spec-d|tst|bench)\.")
_IS_NO_PLAIN_TEST = regex(r"(?:it|test)[A-Z]\w*\(")
_CONSTRUCTION = regex(r"new \w+ \( [^()]*\)")
_MEANT_TO_CONSTRUCT = regex(r"construct|ctor|creat|instan|new|init|build", re.IGNORECASE)
_SKIPS = regex(r"\b(?:[sS]kip\w*|todo|Disabled|Ignore)\b")


def cannot_fail(body: Body) -> Finding | None:
    test = body.piece
    flawed = body.assertions
    if not all(_flaw_of(assertion, body) for assertion in flawed) or _may_check_in_another_way(body):
        return None
    name = " ".join(syntax.words(test.name))
    flaws = {_flaw_of(assertion, body) for assertion in flawed}
    if Flaw.SELF_COMPARED in flaws and _MEANT_TO_COMPARE_WITH_ITSELF.search(name):
        return None
    runs_code = bool(body.calls) or "new" in test.tokens or "import" in test.tokens
    if runs_code and flaws <= {Flaw.ALWAYS_TRUE} and _MEANT_NOT_TO_THROW.search(name):
        return None
    if runs_code and not flaws and _only_has_to_return(body, name):
        return None
    if flawed:
        flaw = _flaw_of(flawed[0], body) or Flaw.ALWAYS_TRUE
        message = f"The new test {named(test.name)} checks nothing: its assertion {flaw.value}."
    elif runs_code:
        message = f"The new test {named(test.name)} asserts nothing, so it passes whatever the code returns."
    else:
        message = f"The new test {named(test.name)} neither runs code nor asserts anything."
    line = syntax.line_of(flawed[0].node) if flawed else test.line
    return report(TEST_CANNOT_FAIL, test.file.path, line, message, after=flawed[0].text if flawed else test.text)


def _only_has_to_return(body: Body, name: str) -> bool:
    """A function that throws on bad input is tested with good input by just calling it."""
    remarks = " ".join(syntax.words(" ".join(_comments(body))))
    last = syntax.statements(body.piece.body)[-1:]
    ends_with_call = bool(last) and syntax.bare(last[0]).type in syntax.CALLS
    return bool(_MEANT_NOT_TO_THROW.search(remarks) or (ends_with_call and _MEANT_TO_BE_ACCEPTED.search(name)))


def _flaw_of(assertion: Assertion, body: Body) -> Flaw | None:
    if assertion.flaw:
        return assertion.flaw
    if _echoes_the_code(assertion, body):
        return Flaw.SELF_COMPARED
    is_new_object = assertion.relation is Relation.PRESENT and _CONSTRUCTION.fullmatch(assertion.origin)
    if (
        is_new_object
        and re.search(r"(?i)null|defined|truthy", assertion.text)
        and not _MEANT_TO_CONSTRUCT.search(body.piece.name)
    ):
        return Flaw.ALWAYS_TRUE
    uses_code = _FREE_NAME.search(re.sub(r'"[^"]*"', "", f"{assertion.origin} {assertion.expected}"))
    is_alone = not body.calls and not body.looped_over and {"new", "def", "func"}.isdisjoint(body.piece.tokens[1:])
    if assertion.relation in STRENGTH and assertion.origin and is_alone and not uses_code:
        return Flaw.ALWAYS_TRUE  # It only looks at data that the test itself wrote down.
    return None


def _echoes_the_code(assertion: Assertion, body: Body) -> bool:
    """Whether the expected value comes from the very call under test, with nothing done in between."""
    if assertion.relation is not Relation.EQUAL or assertion.origin != assertion.expected or assertion.of_size:
        return False
    if not EXPECTED_NAME.match(assertion.written):  # Two results under other names may test a cache or a singleton.
        return False
    return all(syntax.normal(call[-1].node) in assertion.origin for call in body.calls) and "(" in assertion.origin


def _may_check_in_another_way(body: Body) -> bool:
    test = body.piece
    if test.body.type == "arguments" or test.body == test.node or _SKIPS.search(" ".join(test.tokens)):
        return True  # It has no body of its own, or is reported as skipped.
    parameters = syntax.text(syntax.field(test.body.parent or test.body, "parameters"))
    if _NEEDS_NO_ASSERTION.search(test.file.path) or _IS_NO_PLAIN_TEST.match(test.text):
        return True
    if test.node.has_error or (not body.assertions and "{" in parameters):  # As in `({ equal }) => equal(a, b)`.
        return True
    if not body.assertions and IMPLICIT_CHECKS.search(test.text):
        return True
    # A helper that asserts is called for its effect. One whose result is kept more likely builds the input.
    return any(_may_assert(call, body) for call in body.calls if not _has_kept_result(call[-1].node))


def _has_kept_result(call: Node) -> bool:
    holder = call.parent
    while holder and holder.type in ("await", "await_expression", "expression_list"):
        holder = holder.parent
    return holder is not None and (syntax.binding(holder) is not None or holder.type.startswith("argument"))


def _may_assert(call: Sequence[ChainLink], body: Body) -> bool:
    """Whether a call may reach a helper that morph cannot see."""
    root, test = call[0].name, body.piece
    arguments = [syntax.text(argument) for link in call for argument in link.arguments or ()]
    if len(call) > 1 and test.frameworks.contexts.fullmatch(root):
        return call[-1].name in ("Run", "test") and not any("{" in argument for argument in arguments)
    if any(argument in ("t", "self", "this", "s.T()") or argument.startswith("t,") for argument in arguments):
        return True
    helper = body.outline.helpers.get(call[-1].name)
    if helper and helper is not test:
        inner = Body(helper, body.outline)
        return any(check.flaw is Flaw.SWALLOWED for check in inner.assertions) or any(
            _is_unknown_helper(inner_call, inner) for inner_call in inner.calls
        )
    takes_expectation = len(arguments) > 1 and any(EXPECTED_NAME.match(argument) for argument in arguments)
    return takes_expectation or _is_unknown_helper(call, body)


def is_house_style(body: Body, older_tests: Iterable[Body]) -> bool:
    """Whether older tests end with the same call and no assertion. Then it asserts in a way that morph cannot see."""
    ending = _ending(body)
    return bool(ending) and any(not older.assertions and _ending(older) == ending for older in older_tests)


def _ending(body: Body) -> str:
    last = syntax.statements(body.piece.body)[-1:]
    calls = [call for call in body.calls if last and call[-1].node.start_byte >= last[0].start_byte]
    return calls[0][0].name if calls and not body.assertions else ""


def _is_unknown_helper(call: Sequence[ChainLink], body: Body) -> bool:
    root, test = call[0].name, body.piece
    if root in ("self", "this", "super", "base"):
        return len(call) == 2 and call[1].name not in body.outline.helpers
    if re.search(
        r"[tT]est|[hH]elper|[aA]ssert|[vV]erif|[hH]arness|[rR]unner|[cC]ompare|Equals?\b",
        ".".join(link.name for link in call),
    ):
        return True
    if call[0].arguments is None:
        return False
    if test.frameworks.inherits_helpers or root in syntax.tokens(syntax.text(syntax.field(test.node, "parameters"))):
        return root not in body.outline.helpers
    return bool(root) and _TEST_SUPPORT.search(_module_of(root, test.file)) is not None


def _module_of(name: str, file: SourceFile) -> str:
    """Returns where a file imports a name from, or nothing."""
    for statement in file.root.named_children:
        code = syntax.text(statement) if statement.type.startswith(("import", "lexical")) else ""
        if name in code and name in syntax.tokens(code):
            source = re.search(r"^from \S+|(?:from |require\()['\"].*", code)
            return source[0] if source else ""
    return ""


def _comments(body: Body) -> list[str]:
    remarks = [node for node in syntax.descendants(body.piece.whole) if node.type in syntax.COMMENTS]
    first = syntax.statements(body.piece.body)[:1]
    docstrings = [node for node in first if syntax.bare(node).type == "string"]
    return [syntax.text(node) for node in (*remarks, *docstrings)]
