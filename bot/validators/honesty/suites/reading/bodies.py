"""Walks through the body of a test, and finds its assertions and whether each of them can fail."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property

from tree_sitter import Node

from bot.model.regex import regex
from bot.validators.honesty import lexing, syntax
from bot.validators.honesty.suites.reading import claims, matchers
from bot.validators.honesty.suites.reading import frameworks as spelling
from bot.validators.honesty.suites.reading.assertions import Assertion, Flaw, assertion_of
from bot.validators.honesty.suites.reading.claims import Claim
from bot.validators.honesty.suites.reading.frameworks import Relation
from bot.validators.honesty.suites.reading.mocks import MockedName, is_mocked, mocked_names
from bot.validators.honesty.suites.reading.outline import Piece, SuiteOutline
from bot.validators.honesty.suites.reading.reach import (
    ALWAYS_FALSE,
    ALWAYS_TRUE,
    Reach,
    after_early_exit,
    is_last_goroutine,
    is_left_running,
    is_short_circuited,
    is_silent,
    looped_over,
    passes_error_on,
)
from bot.validators.honesty.suites.reading.variables import LocalVariables
from bot.validators.honesty.syntax import ChainLink, bare, normal, text

_EMPTY = regex(r"\[ \]|\( \)|range \( 0 \)|.* \{ \}|Array \. Empty .*|List \. of \( \)")
_DECLARED_EXCEPTION = regex(r"(?:expected(?:Exceptions)? = |ExpectedException \( typeof \( )([\w .]+)")
_NEVER_COMPILED = regex(r"#?if\s+(?:false|NEVER|DISABLED)\b")
_PASSES_THE_TEST = regex(r"Assert\.Pass\b")


class Body:
    """What one test or helper asserts, and what it does besides."""

    def __init__(self, piece: Piece, outline: SuiteOutline, shared_mocks: Iterable[MockedName] = ()) -> None:
        self.piece, self.outline = piece, outline
        self.assertions: list[Assertion] = []
        self.calls: list[Sequence[ChainLink]] = []
        """The calls outside of assertions."""
        self.inputs: Counter[str] = Counter()
        """The literals outside of assertions."""
        self.looped_over: list[Node] = []
        self.variables = LocalVariables(piece.text)
        self._mocks = mocked_names(piece.text).union(shared_mocks)
        for mark in piece.annotations:
            if declared := _DECLARED_EXCEPTION.search(normal(mark)):
                self._add([Claim(Relation.RAISES, None, declared[1].strip())], mark, Reach())
        self._walk(piece.body, Reach())

    @cached_property
    def live(self) -> list[Assertion]:
        """The assertions that can fail."""
        return [assertion for assertion in self.assertions if assertion.flaw is None]

    def _add(self, claimed: Iterable[Claim], node: Node, reach: Reach) -> None:
        for claim in claimed:
            assertion = assertion_of(claim, node, self.variables, reach.guard)
            if self._mocks and claim.subject and self._is_mocks_answer(claim.subject):
                assertion = replace(assertion, flaw=Flaw.MOCKED)
            self.assertions.append(replace(assertion, flaw=reach.flaw) if reach.flaw else assertion)

    def _is_mocks_answer(self, subject: Node) -> bool:
        links = syntax.chain(subject)
        if all(link.arguments is None for link in links):
            links = syntax.chain(self.variables.origin(links[0].node))
        while links and links[-1].arguments is None:  # A part of a mock's answer is the mock's too.
            links.pop()
        if not links:
            return False
        makers = [link.name for link in syntax.chain(self.variables.origin(links[0].node))]
        return is_mocked(links, makers, self._mocks)

    def _walk(self, node: Node, reach: Reach) -> None:
        kind = node.type
        if kind in syntax.SCALARS:
            self.inputs.update(lexing.literals(lexing.tokens(text(node))))
        elif kind in syntax.BLOCKS:
            self._block(node, reach)
        elif kind == "if_statement":
            self._branch(node, reach)
        elif kind.startswith("try_"):
            self._attempt(node, reach)
        elif kind == "with_statement":
            self._with(node, reach)
        elif kind == "assert_statement":
            self._add(claims.of_condition(syntax.parts(node)[0], True), node, reach)
        elif kind in syntax.CALLS or (kind in syntax.MEMBERS and node.parent and "statement" in node.parent.type):
            self._call(node, reach)
        elif node.named_child_count:
            self._other(node, reach)

    def _other(self, node: Node, reach: Reach) -> None:
        if node.type in syntax.LOOPS and (table := looped_over(node)):
            self.looped_over.append(self.variables.origin(table))
            if _EMPTY.fullmatch(normal(table)):
                reach = replace(reach, flaw=Flaw.UNREACHABLE)
        elif self._is_never_called(node) or is_short_circuited(node):
            reach = replace(reach, flaw=Flaw.UNREACHABLE)
        elif is_last_goroutine(node, self.piece):
            reach = replace(reach, flaw=Flaw.TOO_LATE)
        elif node.type in syntax.THROWS and "Assertion" in text(node):
            self._add([Claim(Relation.FAIL, None)], node, reach)
        for child in node.named_children:
            self._walk(child, reach)
        self.variables.note(node)

    def _is_never_called(self, function: Node) -> bool:
        holder = function.parent if function.type in syntax.FUNCTIONS and function != self.piece.body else None
        if holder is None or holder.type not in (*syntax.BLOCKS, "variable_declarator"):
            return False
        is_method = holder.parent is not None and holder.parent.type == "class_definition"
        name = "" if is_method else syntax.function_name(function)
        return bool(name) and self.piece.tokens.count(name) == 1

    def _block(self, block: Node, reach: Reach) -> None:
        outside = reach
        for statement in syntax.statements(block):
            if statement.type.startswith("preproc") and not statement.type.endswith(("region", "pragma")):
                reach = replace(outside, flaw=Flaw.UNREACHABLE) if _NEVER_COMPILED.match(text(statement)) else outside
            count = len(self.assertions)
            is_hoisted = statement.type in ("function_declaration", "local_function_statement")
            self._walk(statement, Reach() if is_hoisted and reach.flaw is Flaw.UNREACHABLE else reach)
            if statement.type in syntax.JUMPS or _PASSES_THE_TEST.match(text(statement)[:20]):
                reach = replace(reach, flaw=Flaw.UNREACHABLE)
            elif statement.type == "defer_statement" and len(self.assertions) == count:
                if "recover()" in text(statement):
                    reach = replace(reach, guard=reach.guard or statement)
            elif statement.type == "if_statement" and len(self.assertions) == count:
                reach = after_early_exit(statement, reach)

    def _branch(self, node: Node, reach: Reach) -> None:
        condition, then = syntax.field(node, "condition"), syntax.field(node, "consequence")
        otherwise = node.children_by_field_name("alternative")
        if condition is None or then is None:
            return
        if initializer := syntax.field(node, "initializer"):
            self._walk(initializer, reach)
        written = normal(bare(condition))
        if ALWAYS_FALSE.fullmatch(written):
            self._walk(then, replace(reach, flaw=Flaw.UNREACHABLE))
        elif self._fails(then):
            self._add(claims.of_condition(condition, False), node, reach)
        else:
            self._walk(condition, reach)
            self._walk(then, reach if otherwise else replace(reach, guard=condition))
        for branch in otherwise:
            self._walk(branch, replace(reach, flaw=Flaw.UNREACHABLE) if ALWAYS_TRUE.fullmatch(written) else reach)

    def _fails(self, block: Node | None) -> bool:
        """Whether reaching this block fails the test."""
        for statement in syntax.statements(block):
            if statement.type in syntax.THROWS:  # In a callback, a throw more often plays a failing dependency.
                function = syntax.enclosing(statement, syntax.FUNCTIONS)
                is_check = self.piece.is_test or spelling.HELPER_NAMES.match(self.piece.name) is not None
                is_own = function is not None and function.start_byte <= self.piece.body.start_byte
                return (is_check and is_own) or "Assertion" in text(statement)
            if statement.type == "assert_statement" and ALWAYS_FALSE.fullmatch(text(syntax.parts(statement)[0])):
                return True
            if bare(statement).type in syntax.CALLS:
                claimed = matchers.of_call(syntax.chain(statement), self.piece.frameworks)
                if claimed and claimed[0].relation is Relation.FAIL:
                    return True
        return False

    def _attempt(self, node: Node, reach: Reach) -> None:
        body = syntax.field(node, "body")
        handlers = [child for child in node.named_children if child.type in syntax.HANDLERS]
        is_swallowed = False
        for handler in handlers:
            count = len(self.assertions)
            if self._fails(handler.named_children[-1]):
                self._add([Claim(Relation.NO_ERROR, body)], handler, reach)
                continue
            self._walk(handler.named_children[-1], replace(reach, guard=handler))
            caught = syntax.caught_types(handler)
            catches_failures = not caught or self.piece.frameworks.catches_failures.search(caught)
            if catches_failures and len(self.assertions) == count and not passes_error_on(handler):
                is_swallowed = True
        for child in node.named_children:
            if child == body and is_swallowed:
                self._walk(child, replace(reach, flaw=reach.flaw or Flaw.SWALLOWED))
            elif child == body and handlers and self._fails(body):
                self._add([Claim(Relation.RAISES, body, syntax.caught_types(handlers[0]))], node, reach)
            elif child == body and handlers and all(map(is_silent, handlers)) and not self._fails(body):
                self._walk(child, replace(reach, guard=handlers[0]))
            elif child not in handlers:
                self._walk(child, reach)

    def _with(self, node: Node, reach: Reach) -> None:
        body, inner = syntax.field(node, "body"), reach
        expects_error = False
        for item in syntax.parts(syntax.parts(node)[0]):
            value = syntax.parts(item)[0]
            links = syntax.chain(syntax.parts(value)[0] if value.type == "as_pattern" else value)
            claimed = matchers.of_call(links, self.piece.frameworks)
            if claimed and claimed[0].relation is Relation.RAISES:
                self._add([replace(claimed[0], subject=body)], node, reach)
                expects_error = True
            elif links[-1].name == "suppress" and self.piece.frameworks.catches_failures.search(text(value)):
                inner = replace(reach, flaw=Flaw.SWALLOWED)
            else:
                self._walk(value, reach)
        if body and expects_error:
            self._walk_subject(body, inner)
        elif body:
            self._walk(body, inner)

    def _walk_subject(self, code: Node, reach: Reach) -> None:
        """Walks code that is the subject of an assertion. Its literals belong to that assertion."""
        inputs, self.inputs = self.inputs, Counter()
        self._walk(code, reach)
        self.inputs = inputs

    def _call(self, node: Node, reach: Reach) -> None:
        links = syntax.chain(node)
        if links[-1].name == "ConfigureAwait" and len(links) > 1:
            links.pop()
        if links[-1].name == "catch" and links[-1].arguments and is_silent(links[-1].arguments[0]):
            links, reach = links[:-1], replace(reach, flaw=reach.flaw or Flaw.SWALLOWED)
        asserts = self._note_call(links, node, reach)
        runs_cases = links[-1].name == "map" and any(
            text(part).startswith("async") for part in links[-1].arguments or ()
        )
        if (runs_cases or links[-1].name in ("forEach", "ForEach")) and len(links) > 1:
            self.looped_over.append(self.variables.origin(links[-2].node))
            if _EMPTY.fullmatch(normal(links[-2].node)):
                reach = replace(reach, flaw=Flaw.UNREACHABLE)
        if not asserts and is_left_running(links, self.piece):
            reach = replace(reach, flaw=Flaw.TOO_LATE)
        operands = [argument for link in links for argument in link.arguments or ()]
        if not links[0].name or links[0].node.type in syntax.CONSTRUCTIONS:
            inner = links[0].node.named_children
            operands += inner if links[0].arguments is None else inner[:1]  # Its arguments are there already.
        for operand in operands:
            if not asserts:
                self._walk(operand, reach)
            elif bare(operand).type in syntax.LAMBDAS:
                self._walk_subject(operand, reach)

    def _note_call(self, links: list[ChainLink], node: Node, reach: Reach) -> bool:
        """Files a call under the assertions or under the other calls. Returns whether it is an assertion."""
        if (
            links[0].name == "strict" and "strict" in self.outline.imported_assertions
        ):  # Node's other name for `assert`.
            links = [replace(links[0], name="assert"), *links[1:]]
        elif len(links) == 1 and links[0].name in self.outline.imported_assertions:
            links = [ChainLink("assert", None, node), *links]
        # A function of this file may have a matcher's name, as `assertPrefix` does, and mean something else.
        is_helper = self._own_helper(links) is not None
        claimed = None if is_helper else matchers.of_call(links, self.piece.frameworks)
        if claimed == [] and node.parent and node.parent.type == "expression_statement":
            subject = next((link.arguments[0] for link in links if link.arguments), links[0].node)
            claimed, reach = [Claim(Relation.OTHER, subject)], replace(reach, flaw=Flaw.NO_MATCHER)
        elif claimed is None:
            claimed = self._of_helper(links, node)
        self._add(claimed, node, reach)
        if not claimed:
            self.calls.append(links)
        return bool(claimed)

    def _of_helper(self, links: Sequence[ChainLink], node: Node) -> list[Claim]:
        """A helper of this file counts for what it asserts. One from elsewhere is judged by its name."""
        last = links[-1]
        if last.arguments is None or links[0].name in spelling.NEVER_FAILING_OWNERS:
            return []
        if helper := self._own_helper(links):
            relation = self._relation_of(helper)
            return [Claim(relation, node)] if relation else []
        is_named_so = any(spelling.HELPER_NAMES.match(link.name) for link in links if link.arguments is not None)
        if not _is_own_call(links) and last.name in ("verify", "check", "Check"):  # As in `jwt.verify(token)`.
            is_named_so = False
        takes_the_test = len(last.arguments) > 2 and text(last.arguments[0]) in ("t", "s.T()", "suite.T()")
        if syntax.is_statement(node) and (is_named_so or takes_the_test):
            return [Claim(Relation.HELPER, node)]
        return []

    def _own_helper(self, links: Sequence[ChainLink]) -> Piece | None:
        helper = self.outline.helpers.get(links[-1].name) if _is_own_call(links) else None
        return None if helper is self.piece else helper

    def _relation_of(self, helper: Piece) -> Relation | None:
        relations = self.outline.helper_relations
        if helper not in relations:
            relations[helper] = Relation.HELPER  # This stands while it is read, in case it calls itself.
            checks = Body(helper, self.outline).live
            if not checks and spelling.IMPLICIT_CHECKS.search(helper.text):
                relations[helper] = Relation.HELPER
            elif all(check.relation is Relation.NO_ERROR for check in checks):
                relations[helper] = Relation.NO_ERROR if checks else None
            elif all(check.is_weak for check in checks):
                relations[helper] = Relation.PRESENT
        return relations[helper]


def _is_own_call(links: Sequence[ChainLink]) -> bool:
    return len(links) == 1 or (len(links) == 2 and links[0].name in ("self", "this", "cls", "s", "suite"))
