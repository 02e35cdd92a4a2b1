"""Goes from a match in a file's text to the syntax around it. A file in which nothing matches is never parsed."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from tree_sitter import Node

from bot.model.errors import LimitError
from bot.model.findings import Finding, Rule, Severity, digest_of
from bot.model.limits import SYNTAX_DEPTH
from bot.model.regex import regex
from bot.validators.source import Language, SourceFile

SCRIPTS = (Language.JAVASCRIPT, Language.TYPESCRIPT, Language.TSX)

CALLS = frozenset({"call", "call_expression", "invocation_expression"})
MEMBERS = frozenset({"attribute", "member_expression", "member_access_expression"})
CLASSES = frozenset({"class_definition", "class_declaration", "abstract_class_declaration", "class"})
FUNCTIONS = frozenset(
    {
        *("function_definition", "lambda"),
        *("function_declaration", "function_expression", "arrow_function", "method_definition"),
        *("generator_function", "generator_function_declaration"),
        *("method_declaration", "local_function_statement", "constructor_declaration", "accessor_declaration"),
        *("lambda_expression", "anonymous_method_expression"),
    }
)
_TEXT = regex("comment|string|regex|jsx_text")
DESKTOP_INTERFACE = regex(r"\.(?:a?xaml|Designer)\.cs$|(?:ViewModel|Form\d*|Window)(?:\.\w+)?\.cs$")
"""The paths of C# files that run on a user interface's own thread, where leaving work to run is the custom."""


def unshared(file: SourceFile) -> SourceFile:
    """Returns a copy whose syntax tree is freed after use. A whole project's trees would not fit in memory."""
    return SourceFile(file.path, file.data)


@dataclass(frozen=True, slots=True)
class Place:
    """A node with the way down to it. Asking a node for its parent would walk that way again each time."""

    node: Node
    parent: Place | None

    @property
    def kind(self) -> str:
        return self.node.type

    @property
    def text(self) -> str:
        return text(self.node)

    def field(self, name: str) -> str:
        return text(self.node.child_by_field_name(name))

    def is_field(self, *names: str) -> bool:
        parent = self.parent
        return parent is not None and any(parent.node.child_by_field_name(name) == self.node for name in names)

    def within(self, kinds: Collection[str]) -> Place | None:
        """Returns the nearest ancestor of one of these kinds."""
        place = self.parent
        while place and place.kind not in kinds:
            place = place.parent
        return place

    def under(self, kinds: Collection[str]) -> Place | None:
        """Returns the parent, if it is of one of these kinds."""
        return self.parent if self.parent and self.parent.kind in kinds else None


def places(file: SourceFile, pattern: re.Pattern[bytes], start: int = 0, end: int | None = None) -> Iterator[Place]:
    """Yields the token at the start of each match, unless that is in a comment or a string."""
    for match in pattern.finditer(file.data, start, len(file.data) if end is None else end):
        if place := place_at(file, match.start()):
            yield place


def place_at(file: SourceFile, offset: int) -> Place | None:
    token = file.root.descendant_for_byte_range(offset, offset + 1)
    if token is None or token.start_byte != offset or _TEXT.search(token.type):
        return None
    place = Place(file.root, None)
    for _ in range(SYNTAX_DEPTH):
        if place.node == token or not (child := place.node.child_with_descendant(token)):
            return place
        place = Place(child, place)
    raise LimitError(f"its syntax is nested more than {SYNTAX_DEPTH} levels deep")


def call_of(name: Place) -> Place | None:
    """Returns the call whose function ends with this name."""
    callee = name.under({"generic_name"}) or name
    member = callee.under({*MEMBERS, "member_binding_expression"})
    if member and member.node.end_byte == callee.node.end_byte:
        callee = member
    return callee.under(CALLS) if callee.is_field("function") else None


def is_async(function: Place | None) -> bool:
    if function is None:
        return False
    return any(
        child.type == "async" or (child.type == "modifier" and child.text == b"async")
        for child in function.node.children
    )


def descendants(node: Node) -> Iterator[Node]:
    stack = [node]
    while stack:
        node = stack.pop()
        yield node
        stack += reversed(node.named_children)


def text(node: Node | None) -> str:
    if node is None or node.text is None:
        return ""
    return node.text.decode(errors="replace")


def squeezed(source: str) -> str:
    return "".join(source.split())


def line_of(node: Node) -> int:
    return node.start_point[0] + 1


def finding_at(rule: Rule, file: SourceFile, place: Place, message: str, is_error: bool = True) -> Finding:
    return rule.finding(
        file.path,
        line_of(place.node),
        message,
        fingerprint=digest_of(squeezed(place.text).replace("'", '"')),
        severity=Severity.ERROR if is_error else Severity.WARNING,
    )
