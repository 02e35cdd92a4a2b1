"""The rules for statements that decide what runs next: branches, loops, jumps, exceptions and switches."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from tree_sitter import Node

from bot.validators.injection import ir
from bot.validators.injection.ir import NOTHING, Expr, text
from bot.validators.injection.lowering.common import Lower, NodeRule, first, last, of_kind, parts, type_name


def conditional(lower: Lower, node: Node) -> Expr:
    """An `if` with its chain of `else if`, or a ternary."""
    arms = []
    link: Node | None = node
    while link and link.type == node.type:
        test = lower.field(link, "condition")
        if setup := link.child_by_field_name("initializer"):
            test = ir.Block((lower(setup), test))
        arms.append((test, lower.field(link, "consequence")))
        link = link.child_by_field_name("alternative")
        if link and link.type == "else_clause":
            link = next(iter(parts(link)), None)
    return ir.Block((ir.If(arms, lower(link)),), scoped=True)


def loop(setup: str = "initializer", step: str = "update") -> NodeRule:
    def rule(lower: Lower, node: Node) -> Expr:
        header = next(iter(of_kind(node, "for_clause")), node)
        condition = header.child_by_field_name("condition")
        test = lower(condition) if condition and condition.type != "empty_statement" else ir.Lit(True)
        after = ir.Block(lower.all(header.children_by_field_name(step)))
        repeat = ir.While(test, lower.field(node, "body"), after)
        return ir.Block((*lower.all(header.children_by_field_name(setup)), repeat), scoped=True)

    return rule


def do_while(lower: Lower, node: Node) -> Expr:
    leave = ir.If([(lower.field(node, "condition"), NOTHING)], ir.Jump("break", NOTHING, node))
    return ir.While(ir.Lit(True), lower.field(node, "body"), leave)


def for_each(target: str, over: str) -> NodeRule:
    def rule(lower: Lower, node: Node) -> Expr:
        kind = type_name(node.child_by_field_name("type"))
        body = lower.field(node, "body")
        return ir.Block((ir.Each(lower.field(node, target), lower.field(node, over), body, node, type=kind),), True)

    return rule


def jump(way: ir.Way) -> NodeRule:
    def rule(lower: Lower, node: Node) -> Expr:
        if way in ("break", "continue"):
            label = "".join(map(text, parts(node))) if way == "break" else ""
            return ir.Jump(way + label, NOTHING, node)
        return ir.Jump(way, first(lower, node), node)

    return rule


def labelled(lower: Lower, node: Node) -> Expr:
    return ir.Landing("break" + text(node.child(0)), last(lower, node))


def _handler(lower: Lower, node: Node) -> tuple[Expr, Expr]:
    """Returns the name that a handler gives the exception, and its body."""
    declared = parts(node)[0] if len(parts(node)) > 1 else None
    named = declared and (declared.child_by_field_name("name") or declared.child_by_field_name("alias"))
    return lower(node.child_by_field_name("parameter") or named), last(lower, node)


def attempt(lower: Lower, node: Node) -> Expr:
    handlers, cleanup = of_kind(node, "catch_clause", "except_clause"), of_kind(node, "finally_clause")
    body = [part for part in parts(node) if part not in handlers and part not in cleanup]
    caught = [_handler(lower, handler) for handler in handlers]
    return ir.Try(ir.Block(lower.all(body)), caught, ir.Block(lower.all(cleanup)), node)


@dataclass(frozen=True)
class SwitchCase:
    tests: list[Expr]
    """Empty for the default."""
    body: list[Expr]
    falls_through: bool = False


def subject(at: Node) -> Expr:
    """Returns the variable that holds what a switch is about, for the tests of its cases."""
    return ir.Name("<subject>", at)


def equals_subject(value: Expr, at: Node) -> Expr:
    return ir.Op("==", (subject(at), value))


def switch(value: Expr, cases: Sequence[SwitchCase], at: Node, way: ir.Way = "break") -> Expr:
    arms: list[tuple[Expr, Expr]] = []
    otherwise: Expr = NOTHING
    body: Expr = NOTHING
    for case in reversed(cases):
        if case.body or not case.falls_through:
            body = ir.Block([*case.body, body] if case.falls_through else case.body)
        if case.tests:
            arms.append((ir.Op("or", case.tests), body))
        else:
            otherwise = body
    choice = ir.If(arms[::-1], otherwise)
    return ir.Block((ir.Assign(subject(at), value, at, "block"), ir.Landing(way, choice)))
