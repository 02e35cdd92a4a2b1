"""Tells a file's code from its comments and its layout."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from enum import Enum, auto
from functools import cached_property

from tree_sitter import Node

from bot.model.regex import regex
from bot.validators.source import Language, SourceFile

_COMMENTS = {"comment", "line_comment", "block_comment", "documentation_comment"}
_COMMENT_START = regex(rb"//|/\*")
_PYTHON_COMMENT_START = regex(rb"""\#|^[ \t]*[rRuU]?(?:\"\"\"|''')""", re.MULTILINE)
_BUILD_DIRECTIVE = regex(
    rb"""^\#! | ^\#.*coding[:=] | ^\#\s*(?:cython:|distutils:|///)
    | ^//(?:go:|line\ |export\ |extern\ ) | ^/\*line\  | ^//\s*\+[a-z] | ^///\s*<(?:reference|amd-) | ^//[\#@]\s*source
    | @(?:jsx\w*|flow|ngInject|vite-ignore)\b | [@\#]__[A-Z_]+__ | \bwebpack[A-Z]\w+: | ^//\s*\#(?:if|else|endif)""",
    re.VERBOSE,
)
_TOOL_DIRECTIVE = regex(
    rb"""\b(?:noqa|nosec|nosemgrep|nolint|NOSONAR|NOPMD|noinspection|lgtm)\b | ^\#\s*(?:type|pragma|ty):
    | \b(?:pylint|pyright|mypy|ruff|flake8|morph|lint|gitleaks|CHECKSTYLE|tslint): | @ts-[a-z] | \bcodeql\[
    | \b(?:eslint|oxlint|biome|deno-lint)-[a-z] | ^/\*\s*(?:eslint|globals?)\  | \b(?:istanbul|c8|v8)\ ignore
    | ^//\ (?:Unordered\ o|O)utput:""",
    re.VERBOSE,
)
_HIDDEN_LINE_END = regex(rb"\xe2\x80[\xa8\xa9]|\xc2\x85|\\u+00(?:0[aAdD]|2[aAfF])")
"""What some compilers take for the end of a comment, and the parsers here do not."""
_CGO = regex(rb'^\s*(?:import\s*\(?\s*)?"C"', re.MULTILINE)
_QUOTED = regex(rb"""([A-Za-z]*)("{3}|'{3}|"|')(.*)\2""", re.DOTALL)
_PUNCTUATION = b" \t\n\f\"'(),;\\"
_CLOSERS = {")", "]", "}", ">"}
_ONE_COMMA_MATTERS = {"subscript", "tuple_pattern", "type_parameter", "expression_statement", "case_clause"}
_PARENTHESES_MATTER = {"member_expression", "subscript_expression", "call_expression", "expression_statement"}
_PARAMETERS = {"formal_parameters", "required_parameter"}


class Likeness(Enum):
    SAME_TREE = auto()
    SAME_TOKENS = auto()
    """They are grouped differently, as when a line of Python is indented further."""
    DIFFERENT = auto()


class ParsedCode:
    """One version of a source file, in a language that morph parses."""

    def __init__(self, source: SourceFile) -> None:
        self._source = source
        self._is_python = source.language is Language.PYTHON

    @cached_property
    def _comments(self) -> list[Node]:
        """Its comments and docstrings, in order. Looking them up where one could start spares a walk of the tree."""
        data, root = self._source.data, self._source.root
        if root.has_error or _CGO.search(data):
            return []
        comments = []
        position = 0
        start_of_comment = _PYTHON_COMMENT_START if self._is_python else _COMMENT_START
        while match := start_of_comment.search(data, position):
            position = match.end()
            node = root.descendant_for_byte_range(match.end() - 1, match.end())
            if node and node.type == "string_start":
                node = _docstring_at(node)
            elif node and node.type not in _COMMENTS:
                node = node.parent if node.parent and node.parent.type in _COMMENTS else None
            if node:
                comments.append(node)
                position = max(position, node.end_byte)
        return comments

    @cached_property
    def _prose(self) -> list[Node]:
        """The comments that only people read."""
        return [comment for comment in self._comments if not _is_directive(comment)]

    @cached_property
    def build_directives(self) -> Counter[bytes]:
        """The comments that change how the file is built or run, such as `//go:build`."""
        texts = (comment.text or b"" for comment in self._comments if comment.type in _COMMENTS)
        return Counter(text for text in texts if _BUILD_DIRECTIVE.search(text) or _HIDDEN_LINE_END.search(text))

    @cached_property
    def code(self) -> bytes:
        """The text without the comments that only people read."""
        data = self._source.data
        pieces = []
        position = 0
        for comment in self._prose:
            pieces.append(data[position : comment.start_byte])
            position = comment.end_byte
        pieces.append(data[position:])
        return b"".join(pieces)

    def likeness_to(self, other: ParsedCode) -> Likeness:
        # Most edits change a word, and that is far quicker to see than a difference between trees.
        if self.code.translate(None, _PUNCTUATION) != other.code.translate(None, _PUNCTUATION):
            return Likeness.DIFFERENT
        if self._source.root.has_error or other._source.root.has_error:
            return Likeness.DIFFERENT
        our_statements, their_statements = _without_common_statements(self._source.root, other._source.root)
        ours = list(self._outline(our_statements))
        theirs = list(other._outline(their_statements))
        if ours == theirs:
            return Likeness.SAME_TREE
        return Likeness.SAME_TOKENS if _tokens(ours) == _tokens(theirs) else Likeness.DIFFERENT

    def _outline(self, statements: list[Node]) -> Iterator[str | bytes]:
        """Returns the tree as a flat series: a node's type where it opens, its tokens, and an empty string where it
        closes.
        """
        prose = {comment.id for comment in self._prose}
        pending: list[Node | None] = [
            node for node in reversed(statements) if node.id not in prose and node.type != ";"
        ]
        while pending:
            node = pending.pop()
            if node is None:
                yield ""
            elif not node.child_count or _is_literal_text(node):
                yield _token(node)
            else:
                children = [child for child in node.children if child.id not in prose]
                if not _is_only_brackets(node):
                    yield node.type
                    pending.append(None)
                pending.extend(reversed(_without_optional_punctuation(node, children)))


def _without_common_statements(ours: Node, theirs: Node) -> tuple[list[Node], list[Node]]:
    """Returns the top-level statements of two files, less those that are the same text in the same position."""
    our_statements = ours.children
    their_statements = theirs.children
    if len(our_statements) != len(their_statements):
        return our_statements, their_statements
    pairs = zip(our_statements, their_statements, strict=True)
    differing = [(old, new) for old, new in pairs if old.text != new.text]
    if not all(old.type == new.type for old, new in differing):
        # The statements do not line up, so leaving some out could hide one that has moved past them.
        return our_statements, their_statements
    return [old for old, _ in differing], [new for _, new in differing]


def _tokens(outline: list[str | bytes]) -> list[bytes]:
    return [entry for entry in outline if isinstance(entry, bytes)]


def _docstring_at(quote: Node) -> Node | None:
    """Returns the statement that this opening quote starts, if it is a Python string that stands alone and so does
    nothing.
    """
    statement = quote.parent and quote.parent.parent
    if statement and statement.type == "expression_statement" and statement.child_count == 1:
        return None if b"f" in (quote.text or b"").lower() else statement
    return None


def _is_directive(comment: Node) -> bool:
    if comment.type not in _COMMENTS:
        return False
    return any(pattern.search(comment.text or b"") for pattern in (_BUILD_DIRECTIVE, _TOOL_DIRECTIVE, _HIDDEN_LINE_END))


def _is_literal_text(node: Node) -> bool:
    """Returns whether every character of the node counts, white space included."""
    if node.type == "concatenated_string":
        return False
    return "string" in node.type or node.type in _COMMENTS or node.type == "character_literal"


def _token(node: Node) -> bytes:
    text = node.text or b""
    if node.type == "jsx_text":
        return re.sub(rb"\s*\n\s*", b"\n", text)
    if node.type == "string" and (quoted := _QUOTED.fullmatch(text)):
        return quoted[1] + b'"' + quoted[3]
    return text


def _is_only_brackets(node: Node) -> bool:
    """Returns whether the node merely wraps its children, as in `(a + b)` or `(x) => x`.

    The tree keeps their grouping.
    """
    if node.type == "parenthesized_expression":
        return node.parent is not None and node.parent.type not in _PARENTHESES_MATTER
    return node.type in _PARAMETERS


def _without_optional_punctuation(node: Node, children: list[Node]) -> list[Node]:
    children = [child for child in children if child.type != "line_continuation"]
    if _has_trailing_comma(node, children):
        del children[-2]
    optional = set()
    if _is_only_brackets(node) or node.type == "import_from_statement":
        optional |= {"(", ")"}
    if not node.type.startswith("for"):
        optional.add(";")
    return [child for child in children if child.type not in optional]


def _has_trailing_comma(node: Node, children: list[Node]) -> bool:
    """Returns whether a comma before the closing bracket means nothing, unlike those in `x[1,]` and `[1,,]`."""
    if len(children) < 4 or children[-1].type not in _CLOSERS or children[-2].type != ",":
        return False
    if not children[-3].is_named:
        return False
    commas = sum(child.type == "," for child in children)
    return commas > 1 or node.type not in _ONE_COMMA_MATTERS
