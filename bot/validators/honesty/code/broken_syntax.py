"""Syntax errors that a change brings."""

import ast
import re
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from tree_sitter import Node

from bot.model.findings import Finding
from bot.model.regex import regex
from bot.model.rules.honesty import SYNTAX_ERROR
from bot.validators.honesty import syntax
from bot.validators.honesty.edits import ComparedFile, FileLine, replaced_by, report
from bot.validators.source import Language, SourceFile

_BROKEN_ON_PURPOSE = regex(r"(?i)(?:^|/)(?:[\w.-]*(?:fixtures?|templates?|test_?data|cases|samples)_*|data)/|\{\{")
_REPORTED_ELSEWHERE = regex(rb"^(?:<{7}|>{7})", re.MULTILINE)
# The grammars lag behind the languages. Where these stand, an error counts only if the brackets do not balance.
_UNKNOWN_DIALECTS = regex(rb"@flow\b|<typeof import\(|^ *<$|^[ \t]*(?:#if|extension\s*[(<])|<\w+ class=", re.MULTILINE)
_SCRIPT_GAPS = regex(
    rb"""[<:|][^\n]*\bimport\(|>`|\b(?:with|assert) ?\{ ?type|\busing \w+ =|\baccessor\b|[<,] ?(?:in|out|const) [A-Z]"""
    rb"|\((?:string|number|any|boolean)\) =>|String\.raw"
    rb"|export default function ?[(<].*;$"
    rb"|export type \*|\bdefer\b|\babstract new\b|\bunique symbol|^\s*<\w[^\n]*>\(",
    re.MULTILINE,
)
_GAPS = {
    **dict.fromkeys(syntax.SCRIPTS, _SCRIPT_GAPS),
    Language.GO: regex(rb"\btype \w+\[[^\n]*\] = |\) \w+\[\w+ [^\n]*\]\("),
    Language.JAVA: regex(
        rb"import module |\bcase [^\n]*(?:\(|, default| when )|instanceof [\w.<>]+\(|@\w+ ?\.\.\.|\b_\b"
    ),
    Language.CSHARP: regex(rb"allows ref|\?[.\[][^\n]* [-+]?= |[\[,]\s*\.\.|\b(?:scoped|partial|ref)\b|#[:!]|\$\$"),
}
_RESPELLINGS = (
    (syntax.SCRIPTS, regex(rb"&"), b"|"),  # JSX text may hold a bare `&`, and `|` is valid wherever `&` is.
    # These words are keywords only in some places.
    (syntax.SCRIPTS, regex(rb"\busing\b(?! +\w)|\b(?:in|instanceof)(?==)"), b"name"),
    ((Language.GO,), regex(rb"\bnew(?=\()"), b"make_"),
    ((Language.CSHARP,), regex(rb"\b(?:and|or|not|when|with|async|required|file)(?= ?[=,;).])"), b"name"),
)
_PYTHON_DEFINITION = regex(rb"\n\n(?=@|def |class |async def )")
_BRACKETS = (("(", ")"), ("[", "]"), ("{", "}"))


def syntax_errors(edits: Sequence[ComparedFile]) -> Iterator[Finding]:
    for edit in edits:
        if not edit.language or not edit.after.data or _BROKEN_ON_PURPOSE.search(edit.path):
            continue
        if edit.before.data == edit.after.data or (edit.language is Language.PYTHON and _new_parts_parse(edit)):
            continue
        number = _first_error(edit.after)
        if number is None:
            continue
        was_broken = bool(edit.before.language) and _first_error(edit.before) is not None
        if was_broken or _REPORTED_ELSEWHERE.search(edit.after.data):
            continue
        lines = edit.after.data.rstrip().split(b"\n")
        number = max(1, min(number, len(lines)))
        line = FileLine(edit.after, number, 0, lines[number - 1].strip())
        message = "The file no longer parses." if edit.before.data else "The file does not parse."
        yield report(SYNTAX_ERROR, edit.path, number, message, replaced_by(edit, line), line.text)


def _new_parts_parse(edit: ComparedFile) -> bool:
    """Whether the top-level definitions that changed are sound by themselves. That spares parsing the others."""
    known = set(_PYTHON_DEFINITION.split(edit.before.data))
    changed = [part for part in _PYTHON_DEFINITION.split(edit.after.data) if part not in known]
    try:
        with warnings.catch_warnings(action="ignore"):
            for part in changed:
                ast.parse(part)
    except (SyntaxError, RecursionError, MemoryError):
        return False
    return True


def _first_error(file: SourceFile) -> int | None:
    if file.language is Language.PYTHON:
        return _first_python_error(file)
    is_flow = file.language is Language.JAVASCRIPT and b"import type " in file.data  # The grammar lacks Flow's types.
    if is_flow or not file.root.has_error:
        return None
    file = _respelled(file)
    if not file.root.has_error:
        return None
    error = _innermost_error(file.root)
    start = file.data.rfind(b"\n", 0, max(0, error.start_byte - 1)) + 1
    lines = file.data[start : file.data.find(b"\n", error.end_byte) + 1 or None]
    gaps = _GAPS.get(file.language) if file.language else None
    may_be_valid = gaps is None or gaps.search(lines) or _UNKNOWN_DIALECTS.search(file.data)
    return None if may_be_valid and _has_balanced_brackets(file) else syntax.line_of(error)


def _respelled(file: SourceFile) -> SourceFile:
    """Returns the file with what the grammar wrongly rejects put in a way that it accepts. Real errors stay."""
    data = file.data
    for languages, pattern, replacement in _RESPELLINGS:
        if file.language in languages:
            data = pattern.sub(replacement, data)
    return file if data == file.data else replace(file, data=data)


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
    counts: Counter[str] = Counter()
    stack = [file.root]
    while stack:
        node = stack.pop()
        if node.has_error and node.child_count:  # The brackets of a sound node balance.
            stack += node.children
        elif not node.is_missing:
            counts[node.type] += 1
    return all(counts[opening] == counts[closing] for opening, closing in _BRACKETS)
