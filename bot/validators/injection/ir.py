"""The small language into which every source language is lowered. Statements are expressions too."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from tree_sitter import Node

Scalar = str | int | float | bool | None
Way = str
"""`return`, `throw`, `yield`, `continue`, or `break` with any label."""
Reach = Literal["block", "function", "outer"]
"""Where an assignment binds its names: in this block, in this function, or wherever they were declared."""


class Char(str):
    """A character, which in arithmetic is its code."""


class Expr:
    __slots__ = ()


@dataclass(slots=True, eq=False, repr=False)
class Lit(Expr):
    value: Scalar


@dataclass(slots=True, eq=False, repr=False)
class Name(Expr):
    id: str
    at: Node


@dataclass(slots=True, eq=False, repr=False)
class External(Expr):
    """Something defined elsewhere, by its dotted path."""

    path: str
    at: Node


@dataclass(slots=True, eq=False, repr=False)
class Attr(Expr):
    owner: Expr
    name: str
    at: Node


@dataclass(slots=True, eq=False, repr=False)
class Index(Expr):
    owner: Expr
    key: Expr


@dataclass(slots=True, eq=False, repr=False)
class Call(Expr):
    callee: Expr
    args: Sequence[Expr]
    at: Node
    named: Sequence[tuple[str, Expr]] = ()


@dataclass(slots=True, eq=False, repr=False)
class Op(Expr):
    """An operator, applied from left to right. `concat` builds a string; `mix` is any other use of the operands."""

    symbol: str
    operands: Sequence[Expr]


@dataclass(slots=True, eq=False, repr=False)
class Spread(Expr):
    value: Expr


@dataclass(slots=True, eq=False, repr=False)
class Items(Expr):
    """A list, array, set or tuple; as a target, a pattern that unpacks one."""

    items: Sequence[Expr]
    is_tuple: bool = False


@dataclass(slots=True, eq=False, repr=False)
class Table(Expr):
    """A map or an object; as a target, a pattern that unpacks one."""

    pairs: Sequence[tuple[Expr, Expr]]
    type: str = ""


@dataclass(slots=True, eq=False, repr=False)
class Assign(Expr):
    target: Expr
    value: Expr
    at: Node
    reach: Reach = "outer"
    type: str = ""


@dataclass(slots=True, eq=False, repr=False)
class Block(Expr):
    """Its value is that of the last step."""

    steps: Sequence[Expr]
    scoped: bool = False


@dataclass(slots=True, eq=False, repr=False)
class If(Expr):
    arms: Sequence[tuple[Expr, Expr]]
    otherwise: Expr


@dataclass(slots=True, eq=False, repr=False)
class While(Expr):
    test: Expr
    body: Expr
    step: Expr


@dataclass(slots=True, eq=False, repr=False)
class Each(Expr):
    target: Expr
    over: Expr
    body: Expr
    at: Node
    reach: Reach = "block"
    type: str = ""


@dataclass(slots=True, eq=False, repr=False)
class Try(Expr):
    body: Expr
    handlers: Sequence[tuple[Expr, Expr]]
    """Each binds the exception to a target, and runs a body."""
    cleanup: Expr
    at: Node


@dataclass(slots=True, eq=False, repr=False)
class Jump(Expr):
    way: Way
    value: Expr
    at: Node


@dataclass(slots=True, eq=False, repr=False)
class Landing(Expr):
    """Jumps of this way inside the body arrive just after it."""

    way: Way
    body: Expr


@dataclass(slots=True, eq=False, repr=False)
class Param:
    target: Expr
    type: str = ""
    marks: str = ""
    """The text of its annotations, attributes or decorators."""
    default: Expr | None = None
    variadic: bool = False
    takes_named: bool = False
    """It gathers the named arguments that no other parameter takes."""

    @property
    def name(self) -> str:
        return self.target.id if isinstance(self.target, Name) else ""


@dataclass(eq=False)
class Function(Expr):
    name: str
    params: Sequence[Param]
    lower_body: Callable[[], Expr]
    at: Node
    marks: str = ""
    """The text of its modifiers, annotations, attributes or decorators."""
    self_name: str = ""
    """What a method calls its object."""

    @cached_property
    def body(self) -> Expr:
        return self.lower_body()


@dataclass(eq=False)
class Class(Expr):
    name: str
    bases: Sequence[str]
    members: Sequence[Expr]
    marks: str = ""


CONSTRUCTOR = "<new>"
NOTHING = Lit(None)
ANYTHING = Op("unknown", ())
HARMLESS = Op("mix", ())


def line_of(node: Node) -> int:
    return node.start_point[0] + 1


def text(node: Node | None) -> str:
    return node.text.decode(errors="replace") if node and node.text else ""
