"""Makes a function return at once with a trivial value.

The body stays where it is, behind a guard such as `if 1 > 0: return None`, so imports stay used and the code still
compiles. The same guard with `0 > 0` changes nothing. If the tests pass with that one and fail with the other, they
have noticed what the function does, and no compiler or linter is the cause.
"""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from tree_sitter import Node

from bot.check.functions import ChangedFunction, statements_of, text_at
from bot.model.regex import regex
from bot.validators.languages import Language

_OWN_SCOPES = frozenset(
    {"function_definition", "lambda", "class_definition", "lambda_expression", "local_function_statement"}
    | {"function_declaration", "function_expression", "arrow_function", "method_definition", "generator_function"}
)
_TRUTH_TESTS = regex(r"(?:[Tt]rue|[Ff]alse)$|not |!|(?:bool|any|all|isinstance|Boolean)\(")
_COMPARISONS = ("==", "!=", "===", "!==", "<", ">", "<=", ">=", "instanceof")


@dataclass(frozen=True, slots=True)
class BodyEdit:
    start: int
    end: int
    text: str


@dataclass(frozen=True)
class _Dialect:
    exits: Callable[[Node], list[str]]
    """Returns the statements that could be a function's whole body, the plainest first."""
    guard: Callable[[ChangedFunction, int, str], list[BodyEdit]]
    """Returns the edits that put such a statement behind a guard, which the number switches on (1) or off (0)."""


def trivial_bodies(function: ChangedFunction) -> list[str]:
    """Returns one or two bodies. The second is for tests that happen to expect the first one's `0` or `false`."""
    bodies = _DIALECTS[function.language].exits(function.node)
    own_body = "".join(text_at(statement) for statement in statements_of(function.node)).rstrip(";")
    return [body for body in bodies if body.rstrip(";") != own_body] or bodies


def guard(function: ChangedFunction, body: str, *, is_on: bool) -> list[BodyEdit]:
    """Returns the edits that make a function run `body` in place of its own, or, if not `is_on`, only seem to."""
    return _DIALECTS[function.language].guard(function, int(is_on), body)


def edited(source: bytes, edits: Sequence[BodyEdit]) -> bytes:
    pieces, position = [], 0
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.end)):
        pieces += [source[position : edit.start], edit.text.encode(errors="surrogateescape")]
        position = edit.end
    return b"".join([*pieces, source[position:]])


def _insert(position: int, text: str) -> BodyEdit:
    return BodyEdit(position, position, text)


def _values(type_name: str, table: Mapping[str, tuple[str, ...]], otherwise: tuple[str, ...]) -> tuple[str, ...]:
    """Returns the trivial values of a type, from a table whose keys are regular expressions."""
    for pattern, values in table.items():
        if re.fullmatch(pattern, type_name, re.DOTALL):
            return values
    return otherwise


def _inside(function: Node, *types: str) -> Iterator[Node]:
    """Yields the nodes of these types that belong to the function itself, not to one within it."""
    pending = list(function.named_children)
    while pending:
        node = pending.pop()
        if node.type in types:
            yield node
        if node.type not in _OWN_SCOPES:
            pending += node.named_children


def _returned(function: Node) -> list[Node]:
    """Returns the expressions that a function returns. The body of `x => x + 1` is one."""
    body = function.child_by_field_name("body")
    if body and body.type not in ("block", "statement_block"):
        return [body]
    return [node.named_children[0] for node in _inside(function, "return_statement") if node.named_children]


def _is_truth_value(value: Node) -> bool:
    if value.type == "comparison_operator" or text_at(value.child_by_field_name("operator")) in _COMPARISONS:
        return True
    return bool(_TRUTH_TESTS.match(text_at(value)))


def _has_modifier(function: Node, word: str) -> bool:
    return any(child.type in (word, "modifier") and text_at(child) == word for child in function.children)


_PYTHON_VALUES = {
    "bool": ("False", "True"),
    "int|float": ("0", "1"),
    "str": ('""', '"A"'),
    "bytes": ('b""', 'b"A"'),
    r"(?:[Ll]ist|Sequence|Iterable)(?:\[[^|]*\])?": ("[]",),
    r"(?:[Dd]ict|Mapping)(?:\[[^|]*\])?": ("{}",),
}


def _python_exits(function: Node) -> list[str]:
    returned = _returned(function)
    if not returned or any(_inside(function, "yield")):
        return ["return"]
    untyped = ("False", "True") if all(map(_is_truth_value, returned)) else ("None",)
    values = _values(text_at(function.child_by_field_name("return_type")), _PYTHON_VALUES, untyped)
    return [f"return {value}" for value in values]


def _python_guard(function: ChangedFunction, switch: int, body: str) -> list[BodyEdit]:
    start = statements_of(function.node)[0].start_byte
    line_start = function.source.rfind(b"\n", 0, start) + 1
    before = function.source[line_start:start].decode(errors="replace")
    if not before.strip():
        return [_insert(start, f"if {switch} > 0: {body}\n{before}")]
    # The body is on the line of its `def`.
    indent = before.removesuffix(before.lstrip()) + "    "
    return [_insert(start, f"\n{indent}if {switch} > 0: {body}\n{indent}")]


_SCRIPT_VALUES = {
    "boolean|.* is .*": ("false", "true"),
    "number": ("0", "1"),
    "string": ('""', '"A"'),
    r"[\w.]+\[\]|(?:Readonly)?Array<[^|]*>": ("[]",),
}


def _script_exits(function: Node, cast: str = "") -> list[str]:
    returned = _returned(function)
    type_name = text_at(function.child_by_field_name("return_type")).lstrip(": ")
    promised = re.fullmatch(r"Promise<(.*)>", type_name, re.DOTALL)
    if not returned and not type_name:
        return ["return;"]
    returns_truth_values = bool(returned) and all(map(_is_truth_value, returned))
    untyped = ("false", "true") if returns_truth_values else ("undefined",)
    values = _values(promised[1] if promised else type_name, _SCRIPT_VALUES, untyped)
    if promised and not _has_modifier(function, "async"):
        values = tuple(f"Promise.resolve({value})" for value in values)
    return [f"return {value}{cast};" for value in values]


def _typescript_exits(function: Node) -> list[str]:
    # `never` fits every type, and leaves an inferred one as it was.
    return _script_exits(function, " as never")


def _script_guard(function: ChangedFunction, switch: int, body: str) -> list[BodyEdit]:
    first = statements_of(function.node)[0]
    line = f"if ({switch} > 0) {{ {body} }} "
    if first != function.node.child_by_field_name("body"):
        return [_insert(first.start_byte, line)]
    # The body of an arrow function is an expression, and needs braces first.
    return [_insert(first.start_byte, f"{{ {line}return ("), _insert(first.end_byte, "); }")]


_GO_VALUES = {
    "bool": ("false", "true"),
    r"u?int\d*|float\d+|byte|rune": ("0", "1"),
    "string": ('""', '"A"'),
    r"error|any|(?:\*|\[\]|map\[|func\b|chan\b|<-|interface\b).*": ("nil",),
}


def _go_exits(function: Node) -> list[str]:
    choices = [_values(type_name, _GO_VALUES, (f"*new({type_name})",)) for type_name in _go_result_types(function)]
    first = ", ".join(values[0] for values in choices)
    second = ", ".join(values[-1] for values in choices)
    return [f"return {results}".strip() for results in dict.fromkeys((first, second))]


def _go_result_types(function: Node) -> list[str]:
    """Returns the type of each result. `(x, y int)` is two."""
    result = function.child_by_field_name("result")
    if not result:
        return []
    if result.type != "parameter_list":
        return [text_at(result)]
    types = []
    for parameter in result.named_children:
        if not parameter.is_extra:
            count = max(1, len(parameter.children_by_field_name("name")))
            types += [text_at(parameter.child_by_field_name("type"))] * count
    return types


def _go_guard(function: ChangedFunction, switch: int, body: str) -> list[BodyEdit]:
    return [_insert(statements_of(function.node)[0].start_byte, f"if {switch} > 0 {{ {body} }}; ")]


_JAVA_VALUES = {
    "void": ("",),
    "[Bb]oolean": ("false", "true"),
    "byte|short|int|long|float|double|char|Integer": ("0", "1"),
    "String": ('""', '"A"'),
}


def _java_exits(function: Node) -> list[str]:
    values = _values(text_at(function.child_by_field_name("type")), _JAVA_VALUES, ("null",))
    return [f"return {value}".strip() + ";" for value in values]


_CSHARP_VALUES = {
    "void": ("",),
    "bool": ("false", "true"),
    "s?byte|u?short|u?int|u?long|float|double|decimal": ("0", "1"),
    "string": ('""', '"A"'),
}


def _csharp_result(function: Node) -> tuple[str, bool]:
    """Returns the type that a method's `return` takes, and whether the value must be wrapped in a task."""
    type_name = text_at(function.child_by_field_name("returns") or function.child_by_field_name("type"))
    task = re.fullmatch(r"(?:[\w.]+\.)?(?P<is_struct>Value)?Task(?:<(?P<result>.*)>)?", type_name, re.DOTALL)
    if not task:
        return type_name, False
    result = task["result"] or "void"
    if _has_modifier(function, "async"):
        return result, False
    if task["is_struct"]:
        return type_name, False  # `default` is a completed `ValueTask`.
    return result, True


def _csharp_exits(function: Node) -> list[str]:
    if any(_inside(function, "yield_statement")):
        return ["yield break;"]
    type_name, is_task = _csharp_result(function)
    values = _values(type_name, _CSHARP_VALUES, ("default!",))
    if is_task:
        task = "System.Threading.Tasks.Task"
        values = tuple(
            f"{task}.FromResult<{type_name}>({value})" if value else f"{task}.CompletedTask" for value in values
        )
    parameters = function.child_by_field_name("parameters")
    outputs = [node for node in parameters.named_children if _has_modifier(node, "out")] if parameters else []
    assignments = "".join(f"{text_at(node.child_by_field_name('name'))} = default!; " for node in outputs)
    return [f"{assignments}return {value}".strip() + ";" for value in values]


def _csharp_guard(function: ChangedFunction, switch: int, body: str) -> list[BodyEdit]:
    first = statements_of(function.node)[0]
    # After a constant condition, the compiler would warn of unreachable code.
    line = f'if ("m".Length == {switch}) {{ {body} }} '
    if first.type != "arrow_expression_clause":
        # The first statement may lie inside an `#if`, so the guard follows the brace.
        block = function.node.child_by_field_name("body") or first
        return [_insert(block.start_byte + 1, line)]
    is_statement = _csharp_result(function.node) == ("void", False) or first.children[-1].type == "throw_expression"
    opening = f"{{ {line}" if is_statement else f"{{ {line}return "
    return [BodyEdit(first.start_byte, first.start_byte + len("=>"), opening), _insert(function.node.end_byte, " }")]


_DIALECTS = {
    Language.PYTHON: _Dialect(_python_exits, _python_guard),
    Language.JAVASCRIPT: _Dialect(_script_exits, _script_guard),
    Language.TYPESCRIPT: _Dialect(_typescript_exits, _script_guard),
    Language.TSX: _Dialect(_typescript_exits, _script_guard),
    Language.GO: _Dialect(_go_exits, _go_guard),
    Language.JAVA: _Dialect(_java_exits, _script_guard),
    Language.CSHARP: _Dialect(_csharp_exits, _csharp_guard),
}
