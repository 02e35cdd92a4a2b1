"""New tests that check nothing.

A test without an assertion still fails if its code throws, and it may assert through code that morph cannot see. It is
reported only if nothing in it, or in the tests around it, points to either.
"""

import posixpath
import re
from collections.abc import Sequence

from tree_sitter import Node

from bot.model.findings import Finding
from bot.model.regex import regex
from bot.model.rules.honesty import TEST_CANNOT_FAIL
from bot.validators.honesty import lexing, syntax
from bot.validators.honesty.edits import named, report
from bot.validators.honesty.suites.reading.assertions import Assertion, Flaw
from bot.validators.honesty.suites.reading.bodies import Body
from bot.validators.honesty.suites.reading.claims import EXPECTED_NAME
from bot.validators.honesty.suites.reading.frameworks import IMPLICIT_CHECKS, MOCKING_LIBRARIES, STRENGTH, Relation
from bot.validators.honesty.suites.reading.outline import Piece
from bot.validators.honesty.syntax import ChainLink
from bot.validators.source import Language, SourceFile

_MEANT_NOT_TO_THROW = regex(
    r"\b(?:no|not|never|without|doesnt|dont|cannot|wont|t)\b(?: \w+){0,3}? "
    r"(?:throw|rais|panic|crash|error|exception|fail|hang|deadlock|leak|block|blow|warn|npe|overflow|break|except)"
    r"|\b(?:smoke|race|concurren\w+|compiles?|compilation|typing|context loads|importable|no ?op"
    r"|do(?:es)? nothing|safe|safely|gracefully|benchmark|perf|fuzz|tolerates?)\b"
    r"|\b(?:imports?|types?)$|\b(?:issue|bug|gh) \d"
)
_MEANT_TO_BE_ACCEPTED = regex(
    r"\b(?:accept\w*|allow\w*|valid|succeeds?|success\w*|pass|passes|ok|ignor\w+|idempotent|twice)\b"
)
_MEANT_TO_COMPARE_WITH_ITSELF = regex(
    r"equal|same|determin|idempot|cach|stable|hash|singleton|reflex|ident|consist|memo"
)
_MEANT_TO_CONSTRUCT = regex(r"construct|ctor|creat|instan|new|init|build", re.IGNORECASE)
_TEST_FRAMEWORK = regex(r"""["'](?:vitest|node:test|bun:test|@testing-library)|from (?:unittest|pytest)""")
_NAMED_FOR_TESTS = regex(r"test|support|fixture|harness", re.IGNORECASE)
_NAMED_AS_SHARED = regex(r"helper|util|common|shared")
_SUPPORT_NAME = regex(r"[tT]est|[hH]elper|[aA]ssert|[vV]erif|[hH]arness|[rR]unner|[cC]ompare|Equals?\b")
_IN_A_TEST_FOLDER = regex(r"(?:^|/)(?:_*tests?_*|specs?|e2e)/")
_FREE_NAME = regex(r"(?<![\w$])(?<!\. )(?!(?:[tT]rue|[fF]alse|null|None)\b)[^\W\d]\w*+(?! :)|\$|/")
_NEEDS_NO_ASSERTION = regex(r"\.(?:test-d|spec-d|tst|bench)\.")
_IS_NO_PLAIN_TEST = regex(r"(?:it|test)[A-Z]\w*\(")
_CONSTRUCTION = regex(r"new \w+ \( [^()]*\)|(?:(?:jest|vi) \. fn|(?:Magic)?Mock) \( \)")
_SKIPS = regex(r"\b(?:[sS]kip\w*|todo|Disabled|Ignore)\b")
_NAMES_AN_ISSUE = regex(r"(?i)(?:issue|bug|jira)\D{0,5}\d")
_TESTS_THAT_MAKE_A_CONVENTION = 2


def cannot_fail(body: Body) -> Finding | None:
    test = body.piece
    flaws = [_flaw_of(assertion, body) for assertion in body.assertions]
    if None in flaws or _may_check_in_another_way(body):
        return None
    name = " ".join(lexing.words(test.name))
    runs_code = bool(body.calls) or "new" in test.tokens or "import" in test.tokens
    if runs_code and set(flaws) <= {Flaw.ALWAYS_TRUE} and _MEANT_NOT_TO_THROW.search(name):
        return None
    if Flaw.SELF_COMPARED in flaws and _MEANT_TO_COMPARE_WITH_ITSELF.search(name):
        return None
    if Flaw.MOCKED in flaws and MOCKING_LIBRARIES.search(test.file.path):
        return None
    if flaws and flaws[0]:
        first = body.assertions[0]
        message = f"No assertion in the new test {named(test.name)} can fail. This one {flaws[0].value}."
        return report(TEST_CANNOT_FAIL, test.file.path, syntax.line_of(first.node), message, after=first.text)
    if not runs_code:
        message = f"The new test {named(test.name)} neither runs code nor asserts anything."
    elif _only_has_to_return(body, name):
        return None
    else:
        message = f"The new test {named(test.name)} has no assertion, so it fails only if the code throws."
    return report(TEST_CANNOT_FAIL, test.file.path, test.line, message, after=test.text)


def follows_convention(body: Body, older: Sequence[Body], neighbours: Sequence[Body]) -> bool:
    """Whether the other tests of the file show that a test like this one is meant as it is."""
    if body.assertions:
        return _flaws(body) == {Flaw.MOCKED} and any(Flaw.MOCKED in _flaws(test) for test in older)
    ending = _last_call(body)
    if not ending:
        return False
    bare_endings = [_last_call(test) for test in older if test.calls and not test.assertions]
    if any(other and other[0].name == ending[0].name for other in bare_endings):
        return True
    # The result of a function that other tests compare is there to be checked.
    call = re.compile(rf"\b{re.escape(ending[-1].name)} [(<]")
    uses = [check for test in neighbours for check in test.live if call.search(check.origin)]
    if not all(_is_about_an_error(check) for check in uses):
        return False
    # One that is only ever expected to throw is tested with good input by just calling it.
    return bool(uses) or len(bare_endings) >= _TESTS_THAT_MAKE_A_CONVENTION


def _is_about_an_error(assertion: Assertion) -> bool:
    is_caught = re.search(r"[tT]hrow|[cC]atch|Record \. Exception", assertion.origin) is not None
    return is_caught or assertion.relation in (Relation.RAISES, Relation.NO_ERROR)


def _flaws(body: Body) -> set[Flaw | None]:
    return {assertion.flaw for assertion in body.assertions}


def _last_call(body: Body) -> Sequence[ChainLink]:
    """Returns the call with which a test ends, if the test makes it for its effect."""
    statements = syntax.statements(body.piece.body)
    for call in body.calls:
        node = call[-1].node
        if statements and node.start_byte >= statements[-1].start_byte and syntax.is_statement(node):
            return call
    return ()


def _only_has_to_return(body: Body, name: str) -> bool:
    """Whether the test's name or comments say that it only has to get through."""
    remarks = " ".join(lexing.words(" ".join(_comments(body))))
    if _MEANT_NOT_TO_THROW.search(remarks):
        return True
    reproduces_a_crash = _NAMES_AN_ISSUE.search(body.piece.file.path.rpartition("/")[2])
    return bool(_last_call(body)) and bool(reproduces_a_crash or _MEANT_TO_BE_ACCEPTED.search(name))


def _comments(body: Body) -> list[str]:
    remarks = [node for node in syntax.descendants(body.piece.whole) if node.type in syntax.COMMENTS]
    first = syntax.statements(body.piece.body)[:1]
    docstrings = [node for node in first if syntax.bare(node).type == "string"]
    return [syntax.text(node) for node in (*remarks, *docstrings)]


def _flaw_of(assertion: Assertion, body: Body) -> Flaw | None:
    """Returns why an assertion cannot fail. Some reasons are sure only in a test that has no other."""
    if assertion.flaw:
        return assertion.flaw
    if _echoes_the_code(assertion, body):
        return Flaw.SELF_COMPARED
    if _finds_a_new_object(assertion, body) or _only_reads_own_data(assertion, body):
        return Flaw.ALWAYS_TRUE
    return None


def _echoes_the_code(assertion: Assertion, body: Body) -> bool:
    """Whether the expected value comes from the very call under test, with nothing done in between."""
    if assertion.relation is not Relation.EQUAL or assertion.origin != assertion.expected or assertion.of_size:
        return False
    if not EXPECTED_NAME.match(assertion.written):  # Two results under other names may test a cache or a singleton.
        return False
    return all(syntax.normal(call[-1].node) in assertion.origin for call in body.calls) and "(" in assertion.origin


def _finds_a_new_object(assertion: Assertion, body: Body) -> bool:
    """Whether the assertion only says that `new`, or a maker of mocks, gave something."""
    if assertion.relation is not Relation.PRESENT or not _CONSTRUCTION.fullmatch(assertion.origin):
        return False
    asks_for_presence = re.search(r"(?i)null|defined|truthy", assertion.text) and "Equal" not in assertion.text
    return bool(asks_for_presence) and not _MEANT_TO_CONSTRUCT.search(body.piece.name)


def _only_reads_own_data(assertion: Assertion, body: Body) -> bool:
    """Whether the assertion looks at nothing but values that the test itself wrote down."""
    if assertion.relation not in STRENGTH or not assertion.origin or body.calls or body.looped_over:
        return False
    if body.piece.file.language is Language.CSHARP and " . " in assertion.subject:
        return False  # An assignment may run a conversion, and a property may run anything.
    if not {"new", "def", "func"}.isdisjoint(body.piece.tokens[1:]):
        return False
    without_strings = re.sub(r'"[^"]*"|\. \. \. ', "", f"{assertion.origin} {assertion.expected}")
    return not _FREE_NAME.search(without_strings)


def _may_check_in_another_way(body: Body) -> bool:
    test = body.piece
    has_own_body = test.body.type != "arguments" and test.body != test.node
    if not has_own_body or test.node.has_error or _SKIPS.search(" ".join(test.tokens)):
        return True
    if _NEEDS_NO_ASSERTION.search(test.file.path) or _IS_NO_PLAIN_TEST.match(test.text):
        return True
    if "plan" in test.tokens or "expect . assertions" in " ".join(test.tokens):
        return True  # Its assertions are counted, so even `ok(true)` shows that a callback ran.
    if test.file.language is Language.CSHARP and _returns_its_result(test):
        return True
    parameters = syntax.text(syntax.field(test.body.parent or test.body, "parameters"))
    takes_its_checks = "{" in parameters  # As in `({ equal }) => equal(a, b)`.
    if not body.assertions and (takes_its_checks or IMPLICIT_CHECKS.search(test.text)):
        return True
    # A helper that asserts is called for its effect. One whose result is kept more likely builds the input.
    return any(_may_assert(call, body) for call in body.calls if not _has_kept_result(call[-1].node))


def _returns_its_result(test: Piece) -> bool:
    """NUnit compares what a test returns with what its case expects."""
    return syntax.text(syntax.field(test.node, "returns", "type")) not in ("void", "Task", "ValueTask")


def _has_kept_result(call: Node) -> bool:
    holder = call.parent
    while holder and holder.type in ("await", "await_expression", "expression_list"):
        holder = holder.parent
    return holder is not None and (syntax.binding(holder) is not None or holder.type.startswith("argument"))


def _may_assert(call: Sequence[ChainLink], body: Body) -> bool:
    """Whether a call may reach a helper that morph cannot see."""
    test = body.piece
    arguments = [syntax.text(argument) for link in call for argument in link.arguments or ()]
    if len(call) > 1 and test.frameworks.contexts.fullmatch(call[0].name) and "t" not in arguments:
        return call[-1].name in ("Run", "test") and not any("{" in argument for argument in arguments)
    if any(argument in ("t", "self", "this", "s.T()") or argument.startswith("t,") for argument in arguments):
        return True
    helper = body.outline.helpers.get(call[-1].name)
    if helper and helper is not test:
        inner = Body(helper, body.outline)
        return Flaw.SWALLOWED in _flaws(inner) or any(_is_unknown_helper(step, inner) for step in inner.calls)
    takes_expectation = len(arguments) > 1 and any(EXPECTED_NAME.match(argument) for argument in arguments)
    return takes_expectation or _is_unknown_helper(call, body)


def _is_unknown_helper(call: Sequence[ChainLink], body: Body) -> bool:
    """Whether a call goes to the tests' own support code, in another file."""
    root, test = call[0].name, body.piece
    if root in ("self", "this", "super", "base"):
        return len(call) == 2 and call[1].name not in body.outline.helpers
    if _SUPPORT_NAME.search(".".join(link.name for link in call)):
        return True
    is_fixture = root in lexing.tokens(syntax.text(syntax.field(test.node, "parameters")))
    if call[0].arguments is not None and (test.frameworks.inherits_helpers or is_fixture):
        return root not in body.outline.helpers
    return bool(root) and _is_support_module(_module_of(root, test.file), test.file.path)


def _is_support_module(module: str, test_path: str) -> bool:
    """Whether an import names the tests' own helpers. The product may have a module named `utils` too."""
    if _TEST_FRAMEWORK.search(module):
        return False
    if _NAMED_FOR_TESTS.search(module):
        return True
    if relative := re.search(r"""["'](\.[^"']*)|^from \.(\w+)""", module):
        target = posixpath.normpath(posixpath.join(posixpath.dirname(test_path), relative[1] or relative[2]))
        if _IN_A_TEST_FOLDER.search(target):
            return True
    shared = _NAMED_AS_SHARED.search(module)
    is_in_the_product = re.search(r"src/|lib/|^from \w+\.", module) is not None
    return shared is not None and not is_in_the_product and shared[0] not in test_path.rpartition("/")[2]


def _module_of(name: str, file: SourceFile) -> str:
    """Returns the part of an import that says where a file takes a name from, or nothing."""
    for statement in file.root.named_children:
        if not statement.type.startswith(("import", "lexical", "variable_declaration")):
            continue
        code = syntax.text(statement)
        if name in code and name in lexing.tokens(code):
            source = re.search(r"^from \S+|(?:from |require\()['\"].*", code)
            return source[0] if source else ""
    return ""
