"""Syntax errors that a change brings."""

import ast
import re
import warnings
from collections.abc import Iterator, Sequence

from tree_sitter import Node

from bot.model.findings import Finding
from bot.model.rules.honesty import SYNTAX_ERROR
from bot.validators.honesty import syntax
from bot.validators.honesty.edits import FileEdit, FileLine, replaced_by, report
from bot.validators.source import Language, SourceFile

_BROKEN_ON_PURPOSE = re.compile(r"(?i)(?:^|/)(?:[\w.-]*(?:fixtures?|templates?|test_?data|cases|samples)_*|data)/|\{\{")
_REPORTED_ELSEWHERE = re.compile(rb"^(?:<{7}|>{7})", re.MULTILINE)
_BEYOND_THE_GRAMMAR = {
    Language.JAVASCRIPT: re.compile(rb"@flow|^import type ", re.MULTILINE),
    Language.CSHARP: re.compile(rb"^\s*(?:#if|extension\s*[(<])", re.MULTILINE),
}
"""Files with these may be valid although their syntax tree has errors."""
_BRACKETS = ("()", "[]", "{}")


def syntax_errors(edits: Sequence[FileEdit]) -> Iterator[Finding]:
    for edit in edits:
        if not edit.language or not edit.after.data or _BROKEN_ON_PURPOSE.search(edit.path):
            continue
        if edit.before.data == edit.after.data or (number := _first_error(edit.after)) is None:
            continue
        was_broken = bool(edit.before.language) and _first_error(edit.before) is not None
        if was_broken or _REPORTED_ELSEWHERE.search(edit.after.data):
            continue
        lines = edit.after.data.rstrip().split(b"\n")
        number = max(1, min(number, len(lines)))
        line = FileLine(edit.after, number, 0, lines[number - 1].strip())
        message = "The file no longer parses." if edit.before.data else "The file does not parse."
        yield report(SYNTAX_ERROR, edit.path, number, message, replaced_by(edit, line), line.text)


def _first_error(file: SourceFile) -> int | None:
    if file.language is Language.PYTHON:
        return _first_python_error(file)
    if not file.root.has_error:
        return None
    excuse = file.language and _BEYOND_THE_GRAMMAR.get(file.language)
    if excuse and excuse.search(file.data) and _has_balanced_brackets(file):
        return None
    return syntax.line_of(_innermost_error(file.root))


def _first_python_error(file: SourceFile) -> int | None:
    """Python's own parser sees faults of indentation. The grammar knows syntax that is newer than this Python."""
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(file.data)
    except SyntaxError as error:
        if isinstance(error, IndentationError) or file.root.has_error:
            return error.lineno or 1
    except (RecursionError, MemoryError):
        return syntax.line_of(_innermost_error(file.root)) if file.root.has_error else None
    return None


def _innermost_error(node: Node) -> Node:
    while child := next((child for child in node.children if child.has_error), None):
        node = child
    return node


def _has_balanced_brackets(file: SourceFile) -> bool:
    tokens = syntax.tokens(file.text)
    return all(tokens.count(opening) == tokens.count(closing) for opening, closing in map(tuple, _BRACKETS))
