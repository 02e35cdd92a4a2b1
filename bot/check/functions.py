"""Finds the functions whose code a change adds or alters."""

from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tree_sitter import Node

from bot.config.paths import PathKinds
from bot.git.repo import Repo
from bot.model.files import FileChange, FileKind
from bot.model.limits import SOURCE_BYTES
from bot.validators.languages import Language, language_of, parse
from bot.validators.source import SourceFile

_SCRIPT_FUNCTIONS = frozenset(
    {"function_declaration", "generator_function_declaration", "method_definition"}
    | {"function_expression", "generator_function", "arrow_function"}
)
# Only Python's constructors are listed. Elsewhere, one that does nothing seldom compiles.
FUNCTION_TYPES = {
    Language.PYTHON: frozenset({"function_definition"}),
    Language.JAVASCRIPT: _SCRIPT_FUNCTIONS,
    Language.TYPESCRIPT: _SCRIPT_FUNCTIONS,
    Language.TSX: _SCRIPT_FUNCTIONS,
    Language.CSHARP: frozenset({"method_declaration", "local_function_statement"}),
    Language.JAVA: frozenset({"method_declaration"}),
    Language.GO: frozenset({"function_declaration", "method_declaration"}),
}
_CLASS_TYPES = frozenset(
    {"class_definition", "class_declaration", "abstract_class_declaration", "class", "interface_declaration"}
    | {"struct_declaration", "record_declaration", "enum_declaration"}
)
# What gives a function expression its name, and the field that holds the name.
_NAME_GIVERS = {
    "variable_declarator": "name",
    "assignment_expression": "left",
    "pair": "key",
    "field_definition": "property",
    "public_field_definition": "name",
}
_WRAPPERS = ("parenthesized_expression", "as_expression", "satisfies_expression", "arguments", "call_expression")
_IGNORED_TOKENS = (",", ";", '"', "'", "string_start", "string_end")
_STRINGS = ("string_content", "interpreted_string_literal", "raw_string_literal")
_TRIVIAL_BODIES = frozenset(
    {"pass", "...", "return", "returnNone", "returnnull", "returnnil", "returnundefined", "return[]", "return{}"}
    | {"null", "undefined"}
)
_LONGEST_NAME = 200
_MOST_NAMED = 2


@dataclass(frozen=True)
class ChangedFunction:
    path: str
    name: str
    """With the names of the classes and functions around it, as in `Cart.total`."""
    line: int
    language: Language
    node: Node
    source: bytes
    """The content of its file."""


def source_files(files: Sequence[FileChange], kinds: PathKinds) -> list[FileChange]:
    """Returns the changed text files that are still there and hold the project's own code."""
    return [
        file
        for file in files
        if file.after and file.after.kind is FileKind.FILE and not file.binary and kinds.is_source(file.path)
    ]


def changed_functions(repo: Repo, files: Sequence[FileChange]) -> list[ChangedFunction]:
    """Returns the new and altered functions of these files, in order. New comments or layout alter nothing."""
    files = [file for file in files if language_of(file.path) in FUNCTION_TYPES]
    versions = [version for file in files for version in file.versions if version.kind is FileKind.FILE]
    contents = {blob.id: blob.data or b"" for blob in repo.blobs(versions, SOURCE_BYTES)}
    functions = []
    for file in files:
        before = contents.get(file.before.blob, b"") if file.before else b""
        after = contents.get(file.after.blob, b"") if file.after else b""
        functions += functions_changed_in(file.path, before, after)
    return functions


def functions_changed_in(path: str, before: bytes, after: bytes) -> list[ChangedFunction]:
    language = language_of(path)
    if language is None or language not in FUNCTION_TYPES:
        return []
    old_nodes: dict[str, list[Node]] = {}
    for name, node in _functions(language, before):
        old_nodes.setdefault(name, []).append(node)
    changed = []
    for name, node in _functions(language, after):
        namesakes = old_nodes.get(name, [])
        if _is_trivial(node) or any(old.text == node.text for old in namesakes):
            continue
        if not any(_own_code(language, old) == _own_code(language, node) for old in namesakes):
            start = (node.child_by_field_name("name") or node).start_byte
            changed.append(ChangedFunction(path, name, after.count(b"\n", 0, start) + 1, language, node, after))
    return changed


def functions_with_new_lines(old: SourceFile, new: SourceFile) -> tuple[str, ...]:
    """Returns the few outermost functions that gain the most new lines. Only changed parts of the tree are visited."""
    language = new.language
    if language is None or language not in FUNCTION_TYPES:
        return ()
    old_lines = {line.strip() for line in old.data.split(b"\n")}
    new_rows = [row for row, line in enumerate(new.data.split(b"\n")) if line.strip() not in old_lines]
    gains: Counter[str] = Counter()
    pending = [new.root]
    while pending:
        node = pending.pop()
        gained = bisect_right(new_rows, node.end_point[0]) - bisect_left(new_rows, node.start_point[0])
        if not gained:
            continue
        if name := _function_name(language, node):
            gains[name[:_LONGEST_NAME]] += gained
        else:
            pending += reversed(node.named_children)
    return tuple(name for name, _ in gains.most_common(_MOST_NAMED))


def text_at(node: Node | None) -> str:
    return node.text.decode(errors="surrogateescape") if node and node.text else ""


def statements_of(function: Node) -> list[Node]:
    """Returns a function's statements after any docstring or directive, or the one expression that is its body."""
    body = function.child_by_field_name("body")
    if body is None:
        return []
    if body.type not in ("block", "statement_block"):
        return [body]
    statements = [child for child in body.named_children if not child.is_extra]
    if statements and statements[0].type == "statement_list":
        statements = [child for child in statements[0].named_children if not child.is_extra]
    while statements and _is_bare_string(statements[0]):
        del statements[0]
    return statements


def _is_bare_string(node: Node) -> bool:
    return node.type == "expression_statement" and node.children[0].type in ("string", "concatenated_string")


def _is_trivial(function: Node) -> bool:
    statements = statements_of(function)
    if len(statements) != 1:
        return not statements
    code = "".join(text_at(statements[0]).split()).removeprefix("=>").rstrip(";")
    return code in _TRIVIAL_BODIES or code.startswith("raiseNotImplementedError")


def _functions(language: Language, source: bytes) -> Iterator[tuple[str, Node]]:
    """Yields each function that has a name. A nameless one is part of the function around it."""
    pending = [(parse(language, source), "")]
    while pending:
        node, scope = pending.pop()
        if name := _function_name(language, node):
            scope = f"{scope}{name}."[-_LONGEST_NAME:]
            yield scope.removesuffix("."), node
        elif node.type in _CLASS_TYPES and (name := text_at(node.child_by_field_name("name"))):
            scope = f"{scope}{name}."[-_LONGEST_NAME:]
        pending += [(child, scope) for child in reversed(node.named_children) if child.child_count]


def _function_name(language: Language, node: Node) -> str:
    if node.type not in FUNCTION_TYPES[language]:
        return ""
    name = text_at(node.child_by_field_name("name"))
    if node.type == "method_definition" and name == "constructor":
        return ""
    if receiver := node.child_by_field_name("receiver"):
        owner = text_at(receiver).strip("()").partition("[")[0].replace("*", " ").split()
        return ".".join([*owner[-1:], name])
    return name or _given_name(node)


def _given_name(function: Node) -> str:
    """Names a function expression after what it is assigned to, or after the route that it handles."""
    holder = function.parent
    in_a_call = holder is not None and holder.type == "arguments"
    if in_a_call and _is_inside_function(function):
        return ""
    call = holder.parent if holder and in_a_call else None
    while holder and holder.type in _WRAPPERS:
        holder = holder.parent
    if holder and holder.type in _NAME_GIVERS:
        return text_at(holder.child_by_field_name(_NAME_GIVERS[holder.type])).removeprefix("module.").strip("\"'")
    if holder and holder.type == "export_statement":
        return "default"
    if call and function.parent and function.parent.named_children[0].type == "string":
        method = text_at(call.child_by_field_name("function")).rpartition(".")[2]
        return f"{method}({text_at(function.parent.named_children[0])})"
    return ""


def _is_inside_function(node: Node) -> bool:
    ancestor = node.parent
    while ancestor and ancestor.type not in _SCRIPT_FUNCTIONS:
        ancestor = ancestor.parent
    return ancestor is not None


def _own_code(language: Language, function: Node) -> list[tuple[int, str | bytes | None]]:
    """Returns a function's syntax without its comments, docstring, layout and named inner functions."""
    code: list[tuple[int, str | bytes | None]] = []
    pending = [(child, 0) for child in function.children]
    while pending:
        node, depth = pending.pop()
        if node.is_extra or node.type in _IGNORED_TOKENS or _is_bare_string(node) or _function_name(language, node):
            continue
        if node.child_count and node.type not in _STRINGS:
            code.append((depth, node.type))
            pending += [(child, depth + 1) for child in node.children]
        else:
            code.append((depth, node.text))
    return code
