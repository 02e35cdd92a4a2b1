"""The rules from which each language's table is made. A rule turns one kind of node into IR."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass

from tree_sitter import Node

from bot.model.regex import regex
from bot.validators.injection import ir
from bot.validators.injection.ir import ANYTHING, NOTHING, Expr, text

NodeRule = Callable[["Lower", Node], Expr]

_SYMBOLS = {"&&": "and", "||": "or", "!": "not", "===": "==", "!==": "!=", "is": "==", "is not": "!="}
_ESCAPE = regex(r"\\(u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2}|[\\'\"`nrt\n])")
_CONTROLS = {"n": "\n", "r": "\r", "t": "\t", "\n": ""}
_TYPE = regex(r"[\w.]+")
_WRAPPERS = regex(r"(?:\w+\.)?(?:Optional|Annotated|Nullable)[\[<]")


@dataclass(frozen=True)
class Lower:
    rules: Mapping[str, NodeRule]

    def __call__(self, node: Node | None) -> Expr:
        if node is None:
            return NOTHING
        if rule := self.rules.get(node.type):
            return rule(self, node)
        # An unlisted node, or a syntax error: whatever is inside it still runs, and still passes data on.
        inner = self.all(parts(node))
        return inner[0] if len(inner) == 1 else ir.Op("mix", inner)

    def field(self, node: Node, name: str) -> Expr:
        return self(node.child_by_field_name(name))

    def all(self, nodes: Iterable[Node]) -> list[Expr]:
        return [self(node) for node in nodes]


def table(rules: Mapping[str, NodeRule]) -> Lower:
    """Each key lists node kinds, with spaces between."""
    return Lower({kind: rule for kinds, rule in rules.items() for kind in kinds.split()})


def parts(node: Node | None) -> list[Node]:
    return [child for child in node.named_children if "comment" not in child.type] if node else []


def of_kind(node: Node | None, *kinds: str) -> list[Node]:
    return [child for child in parts(node) if child.type in kinds]


def field_text(node: Node, name: str) -> str:
    return text(node.child_by_field_name(name))


def type_name(node: Node | None) -> str:
    """A type without its arguments, pointers and brackets."""
    match = _TYPE.search(_WRAPPERS.sub("", text(node)))
    return match[0] if match else ""


def unescape(literal: str) -> str:
    return _ESCAPE.sub(_escaped_character, literal)


def _escaped_character(escape: re.Match[str]) -> str:
    code = escape[1]
    if len(code) > 1:
        return chr(int(code[1:], 16))
    return _CONTROLS.get(code, code)


def method(owner: Expr, name: str, args: Sequence[Expr], at: Node) -> Expr:
    return ir.Call(ir.Attr(owner, name, at), args, at)


def always(expr: Expr) -> NodeRule:
    return lambda _, __: expr


skip = always(NOTHING)


def name(_: Lower, node: Node) -> Expr:
    return ir.Name(text(node), node)


def number(_: Lower, node: Node) -> Expr:
    digits = text(node).replace("_", "").rstrip("lLuUn")
    try:
        return ir.Lit(float(digits.rstrip("fFdDmM")) if "." in digits else int(digits, 0))
    except ValueError:
        return ir.HARMLESS


def quoted(_: Lower, node: Node) -> Expr:
    literal = text(node)
    width = 3 if literal.startswith('"""') else 1
    if literal.startswith(("@", "`")):
        return ir.Lit(literal.removeprefix("@")[1:-1])
    content = unescape(literal[width:-width])
    return ir.Lit(ir.Char(content) if node.type.startswith(("character", "rune")) and len(content) == 1 else content)


def interpolated(lower: Lower, node: Node) -> Expr:
    """A string with holes. Tables skip the braces around a hole, and give its first other part."""
    raw = "r" in text(node.child(0)).lower()
    pieces: list[Expr] = []
    for part in parts(node):
        if part.type in ("interpolation", "template_substitution"):
            pieces += lower.all([inner for inner in parts(part) if inner.type != "interpolation_brace"][:1])
        elif part.type.endswith(("content", "fragment", "escape_sequence")):
            pieces.append(ir.Lit(text(part) if raw else unescape(text(part))))
    return pieces[0] if len(pieces) == 1 and isinstance(pieces[0], ir.Lit) else ir.Op("concat", pieces)


def first(lower: Lower, node: Node) -> Expr:
    return lower(next(iter(parts(node)), None))


def last(lower: Lower, node: Node) -> Expr:
    return lower(next(reversed(parts(node)), None))


def steps(lower: Lower, node: Node) -> Expr:
    return ir.Block(lower.all(parts(node)))


def block(lower: Lower, node: Node) -> Expr:
    return ir.Block(lower.all(parts(node)), scoped=True)


def items(lower: Lower, node: Node) -> Expr:
    return ir.Items(lower.all(parts(node)))


def spread(lower: Lower, node: Node) -> Expr:
    return ir.Spread(first(lower, node))


def operator(symbol: str) -> NodeRule:
    return lambda lower, node: ir.Op(symbol, lower.all(parts(node)))


def attribute(owner: str, member: str) -> NodeRule:
    return lambda lower, node: ir.Attr(lower.field(node, owner), field_text(node, member).partition("<")[0], node)


def index(owner: str, key: str) -> NodeRule:
    return lambda lower, node: ir.Index(lower.field(node, owner), lower.field(node, key))


def cast(lower: Lower, node: Node) -> Expr:
    kind = type_name(node.child_by_field_name("type"))
    return ir.Assign(ir.Name("<cast>", node), lower.field(node, "value"), node, "block", kind)


def call_of(lower: Lower, callee: Expr, arguments: Node | None, at: Node) -> ir.Call:
    args, named = [], []
    for argument in parts(arguments):
        if argument.type in ("keyword_argument", "argument") and (label := field_text(argument, "name")):
            named.append((label, last(lower, argument)))
        else:
            args.append(lower(argument))
    return ir.Call(callee, args, at, named)


def call(lower: Lower, node: Node) -> Expr:
    return call_of(lower, lower.field(node, "function"), node.child_by_field_name("arguments"), node)


def symbol_of(node: Node | None) -> str:
    symbol = " ".join(text(node).split())
    return _SYMBOLS.get(symbol, symbol)


def binary(lower: Lower, node: Node) -> Expr:
    """Flattens a chain of one operator, so that a long concatenation is no deep tree."""
    symbol, kind = symbol_of(node.child_by_field_name("operator")), node.type
    operands = []
    left: Node | None = node
    while left and left.type == kind and symbol_of(left.child_by_field_name("operator")) == symbol:
        operands.append(lower.field(left, "right"))
        left = left.child_by_field_name("left")
    return ir.Op(symbol, [lower(left), *reversed(operands)])


def unary(lower: Lower, node: Node) -> Expr:
    symbols = [symbol_of(child) for child in node.children if not child.is_named]
    operand = first(lower, node)
    match symbols:
        case ["++" | "--" as step]:
            return ir.Assign(operand, ir.Op(step[0], (operand, ir.Lit(1))), node)
        case ["not"]:
            return ir.Op("not", (operand,))
        case ["-" | "+" as sign]:
            return ir.Op("-", (ir.Lit(0), operand)) if sign == "-" else ir.Op("/", (operand, ir.Lit(1)))
        case ["&" | "*" | "<-"]:
            return operand
    return ir.Op("-", (ANYTHING, operand))


def assignment(lower: Lower, node: Node) -> ir.Assign:
    target, value = lower.field(node, "left"), lower.field(node, "right")
    if symbol := field_text(node, "operator").removesuffix("="):
        value = ir.Op(_SYMBOLS.get(symbol, symbol), (target, value))
    return ir.Assign(target, value, node)


def body_of(lower: Lower, body: Node | None) -> Callable[[], Expr]:
    """A function's body is lowered only if it is ever run."""
    if body is None or body.type.endswith(("block", "body")):
        return lambda: lower(body)
    return lambda: ir.Jump("return", lower(body), body)
