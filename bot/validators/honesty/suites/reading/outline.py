"""Lists the tests, helpers and shared variables of a test file, without reading their bodies."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property

from tree_sitter import Node

from bot.model.regex import regex
from bot.validators.honesty import lexing, syntax
from bot.validators.honesty.suites.reading.frameworks import FRAMEWORKS, Frameworks, Relation
from bot.validators.honesty.syntax import field, text
from bot.validators.source import Language, SourceFile

_HOOK = regex(r"(?:\w+\.)*(?:[bB]efore|[aA]fter)(?:Each|All)?(?:\.always)?$")
_CHOSEN_BY_A_CONDITION = regex(r"\?\s*(it|test|describe)\b")
_IMPORTS_ASSERTIONS = regex(r"""\{([\w\s,]*)\} (?:from |= require\()["'][\w:/]*assert[\w/]*["']""")
_FIXTURE = regex(r"@[\w.]*fixture\b")
_SHARED_CLASS = regex(r"Mixin|Base|Abstract|Common|Shared")
_NEVER_BUILT = regex(rb"^// ?(?:go:build|\+build) (?:ignore|never|skip|disabled?|false)\b", re.MULTILINE)
_NOT_ENTERED = syntax.COMMENTS | syntax.STRINGS | syntax.kinds(
    "import_statement import_from_statement import_declaration using_directive type_declaration"
)  # fmt: skip


class PieceKind(Enum):
    TEST = auto()
    HELPER = auto()
    VARIABLE = auto()


@dataclass(frozen=True, eq=False)
class Piece:
    """A test, a helper or a shared variable."""

    kind: PieceKind
    file: SourceFile
    frameworks: Frameworks
    suite: str
    name: str
    node: Node
    body: Node
    loops: tuple[Node, ...] = ()
    """What the loops around it, or its `.each`, run over."""

    @cached_property
    def annotations(self) -> list[Node]:
        return syntax.annotations(self.node)

    @cached_property
    def whole(self) -> Node:
        """Its node, with Python's decorators."""
        parent = self.node.parent if self.file.language is Language.PYTHON else None
        return parent if parent and parent.type == "decorated_definition" else self.node

    @cached_property
    def text(self) -> str:
        return text(self.whole)

    @cached_property
    def tokens(self) -> list[str]:
        return lexing.tokens(self.text)

    @property
    def line(self) -> int:
        return syntax.line_of(field(self.node, "name") or self.node)

    @property
    def is_test(self) -> bool:
        return self.kind is PieceKind.TEST

    @cached_property
    def content(self) -> tuple[str, ...]:
        """Pieces with equal content do the same."""
        return (self.text, *map(text, self.loops))


@dataclass(frozen=True, slots=True)
class _Scope:
    suite: str = ""
    is_collected: bool = True
    loops: tuple[Node, ...] = ()


class SuiteOutline:
    def __init__(self, file: SourceFile) -> None:
        assert file.language, "only files in a known language have an outline"
        self.file = file
        self.frameworks = FRAMEWORKS[file.language]
        scope = _Scope(is_collected=not (file.language is Language.GO and _NEVER_BUILT.search(file.data)))
        self.pieces = list(self._find(scope)) if file.data else []
        if file.language is Language.PYTHON:
            self.pieces = _without_shadowed_tests(self.pieces)
        self.helper_relations: dict[Piece, Relation | None] = {}
        """What a call of each helper amounts to. It is filled in as bodies are read."""

    @cached_property
    def helpers(self) -> dict[str, Piece]:
        return {piece.name: piece for piece in self.pieces if piece.kind is not PieceKind.VARIABLE}

    @cached_property
    def imported_assertions(self) -> set[str]:
        """The names that a script takes out of an assertion library, as in `import { equal } from "node:assert"`."""
        imports = _IMPORTS_ASSERTIONS.findall(self.file.text) if self.file.language in syntax.SCRIPTS else []
        return {name for names in imports for name in re.findall(r"\w+", names)}

    def mentions(self, name: str) -> int:
        return len(re.findall(rf"{re.escape(name)}\b(?<!\w{re.escape(name)})", self.file.text))

    def _find(self, scope: _Scope) -> Iterator[Piece]:
        stack = [(self.file.root, scope)]
        while stack:
            node, scope = stack.pop()
            if node.type in _NOT_ENTERED:
                continue
            result = self._read(node, scope)
            if isinstance(result, Piece):
                yield result
            else:
                stack += [(child, result) for child in reversed(node.named_children)]

    def _read(self, node: Node, scope: _Scope) -> Piece | _Scope:
        """Returns the piece that the node is, or else the scope of what is inside it."""
        if node.type in syntax.NAMED_FUNCTIONS:
            return self._function(node, scope)
        if node.type in syntax.CLASSES:
            name = text(field(node, "name"))
            return _Scope(f"{scope.suite}/{name}", scope.is_collected and self._collects_class(node, name))
        if node.type == "call_expression":
            return self._call(node, scope)
        if node.type == "if_statement" and text(field(node, "condition")).strip("()") in ("false", "False", "0"):
            return replace(scope, is_collected=False)
        if node.type == "for_in_statement" and (table := field(node, "right")):
            return replace(scope, loops=(*scope.loops, table))
        if node.type == "property_declaration":
            return self._piece(PieceKind.VARIABLE, scope, text(field(node, "name")), node, node)
        if (bound := syntax.binding(node)) and text(bound[0]) not in ("_", "module.exports"):
            kind = PieceKind.HELPER if bound[1].type in syntax.LAMBDAS else PieceKind.VARIABLE
            return self._piece(kind, scope, text(bound[0]), node, bound[1])
        return scope

    def _piece(self, kind: PieceKind, scope: _Scope, name: str, node: Node, body: Node) -> Piece:
        return Piece(kind, self.file, self.frameworks, scope.suite, name, node, body, scope.loops)

    def _function(self, node: Node, scope: _Scope) -> Piece:
        name = text(field(node, "name"))
        kind = PieceKind.TEST if scope.is_collected and self._is_test(node, name) else PieceKind.HELPER
        return self._piece(kind, scope, name, node, field(node, "body") or node)

    def _is_test(self, function: Node, name: str) -> bool:
        is_named_so = self.frameworks.test_name.match(name) is not None
        if self.file.language is Language.GO:
            parameters = text(field(function, "parameters"))
            return is_named_so and "," not in parameters and ("testing." in parameters or parameters == "()")
        if self.file.language is Language.PYTHON:
            return is_named_so and not any(_FIXTURE.match(text(mark)) for mark in syntax.annotations(function))
        modifiers = " ".join(text(child) for child in function.children if child.type.startswith("modifier")).split()
        if "private" in modifiers or "abstract" in modifiers:
            return False
        if any(self.frameworks.test_annotation.match(text(mark)) for mark in syntax.annotations(function)):
            return True
        return (
            is_named_so
            and "public" in modifiers
            and text(field(function, "type")) == "void"
            and self._finds_tests_by_name
        )

    @cached_property
    def _finds_tests_by_name(self) -> bool:
        """JUnit 3 does, in classes that extend its own."""
        return b" extends " in self.file.data and not re.search(rb"junit\.(?:jupiter|Test)|@Test", self.file.data)

    def _collects_class(self, node: Node, name: str) -> bool:
        if self.file.language is Language.CSHARP and b"[TestMethod" in (node.text or b""):
            return any("TestClass" in text(mark) for mark in syntax.annotations(node)) or "Base" in name
        if self.file.language is Language.CSHARP and b"[Fact" in (node.text or b""):  # xUnit needs a public class.
            return not any(
                text(child) in ("internal", "private") for child in node.children if child.type == "modifier"
            )
        if self.file.language is not Language.PYTHON:
            return True
        has_bases = text(field(node, "superclasses")) not in ("", "()", "(object)")
        return name.startswith("Test") or has_bases or bool(_SHARED_CLASS.search(name)) or self.mentions(name) > 1

    def _call(self, node: Node, scope: _Scope) -> Piece | _Scope:
        arguments = syntax.parts(field(node, "arguments"))
        callbacks = [argument for argument in arguments if argument.type in syntax.LAMBDAS]
        if not arguments:
            return scope
        links = syntax.chain(node)
        callee = ".".join(link.name for link in links)
        if not links[0].name and (chosen := _CHOSEN_BY_A_CONDITION.search(text(links[0].node))):
            callee = chosen[1]
        tables = [link.arguments[0] for link in links[:-1] if link.name in ("each", "for") and link.arguments]
        if links[-1].name in ("forEach", "map") and len(links) > 1:
            tables.append(links[-2].node)
        scope = replace(scope, loops=(*scope.loops, *tables))
        title = " ".join(text(arguments[0]).strip("\"'`").split()) if arguments[0] not in callbacks else ""
        if self.frameworks.suite_call.match(callee):
            return replace(scope, suite=f"{scope.suite}/{title}")
        if callbacks and _HOOK.match(callee):
            return self._piece(PieceKind.HELPER, scope, callee, node, field(callbacks[-1], "body") or node)
        # `testServer(context, callback)` is a helper, and `testOnLinux("title", callback)` declares a test.
        is_plain = bool(callbacks) and links[0].name in ("it", "test")
        is_titled = bool(title) and (is_plain or arguments[0].type in syntax.STRINGS or "+" in title)
        if is_titled and self.frameworks.test_call.match(callee) and scope.is_collected:
            # In `test("title", macro, input)` the body is elsewhere, and a function is only one of its arguments.
            has_body = bool(callbacks) and not (len(arguments) > 2 and arguments[1].type == "identifier")
            body = field(callbacks[-1], "body") if has_body else field(node, "arguments")
            return self._piece(PieceKind.TEST, scope, title, node, body or node)
        return scope


def _without_shadowed_tests(pieces: list[Piece]) -> list[Piece]:
    """In Python a later function of the same name replaces an earlier one, which then never runs."""
    last = {(piece.suite, piece.name): piece for piece in pieces if piece.is_test}
    return [
        replace(piece, kind=PieceKind.HELPER) if piece.is_test and last[piece.suite, piece.name] is not piece else piece
        for piece in pieces
    ]
