"""What the analysis knows about a value.

No value is ever changed. The commonest are not declared frozen only because that makes them much slower to build.
"""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from enum import Enum, IntEnum, auto
from typing import NamedTuple

from bot.model.findings import Hop
from bot.validators.injection import ir
from bot.validators.injection.risks import ALL


class Fact(NamedTuple):
    """The flow or unknown with this token does not carry this risk."""

    token: int | str
    risk: int


Facts = frozenset[Fact]


class Strength(IntEnum):
    """How sure it is that a value still holds the request's text."""

    FAINT = 0
    """It went into something that more likely used it than passed it on, such as a store that took it as a key."""
    UNSURE = 1
    """It went through a function that could not be read."""
    SURE = 2


@dataclass(slots=True, unsafe_hash=True)
class Flow:
    """Request data on its way."""

    source: str
    token: int = field(compare=False)
    """Equal for the same data wherever it is held, so that checking one copy vouches for all."""
    hops: tuple[Hop, ...] = field(compare=False)
    risks: int = ALL
    encodings: tuple[tuple[str, int], ...] = ()
    """Each encoding applied, with the risks that decoding brings back."""
    strength: Strength = Strength.SURE
    key: str = field(default="", compare=False)
    """Which part of the source it is, such as the name of a query parameter."""


class Unknown(NamedTuple):
    """A variable whose content is not known, as an ingredient of some value."""

    name: str
    """The dotted path that it was read from."""
    risks: int = ALL
    key: str = ""
    """The constant that it was looked up by."""
    variable: str = ""
    """The last variable that held it alone."""
    through: tuple[str, ...] = ()
    """The unknown functions that it went through."""
    before: str = ""
    """The literal text that it was put after."""
    is_parameter: bool = False

    @property
    def token(self) -> str:
        return f"{self.name}[{self.key}]"


class Form(Enum):
    PLAIN = auto()
    BUILT = auto()
    """Put together from pieces of text."""
    OPAQUE = auto()
    """The result of an unknown call, which need not be text at all."""
    STRUCTURED = auto()
    """A collection, JSON or a ready response: no page, although its parts may end up in one."""


@dataclass(slots=True, unsafe_hash=True)
class Const:
    value: ir.Scalar


@dataclass(slots=True, unsafe_hash=True)
class Data:
    """A value that is not known exactly."""

    name: str = ""
    """The end of the dotted path that led to it, or its type. Catalogs go by this."""
    flows: tuple[Flow, ...] = ()
    doubt: int = ALL
    """The risks that it might carry if it came from a request after all."""
    form: Form = Form.PLAIN
    text: str = field(default="", compare=False)
    """The literal text known to be in it."""
    head: str = ""
    """The literal text that it starts with."""
    tail: str = ""
    if_true: Facts = frozenset()
    if_false: Facts = frozenset()
    unknowns: tuple[Unknown, ...] = field(default=(), compare=False)
    """What the doubt comes from. If this is empty, it comes from the value itself."""

    def with_origins(self, flows: tuple[Flow, ...], doubt: int, unknowns: tuple[Unknown, ...]) -> Data:
        """Does what `replace` would with these fields, in a fifth of the time."""
        return Data(
            self.name, flows, doubt, self.form, self.text, self.head, self.tail, self.if_true, self.if_false, unknowns
        )


class Kind(Enum):
    LIST = auto()
    TUPLE = auto()
    MAP = auto()
    BUILDER = auto()
    OBJECT = auto()


@dataclass(slots=True)
class Box:
    """The content of a mutable value. A list has its items under their positions."""

    kind: Kind
    entries: Mapping[Hashable, Value] = field(default_factory=dict)
    rest: Value | None = None
    """Whatever was stored at an unknown place; for a builder, its text."""
    keys: Value | None = None
    """The keys that are not constants."""
    name: str = ""
    type: Type | None = None

    @property
    def is_sequence(self) -> bool:
        return self.kind in (Kind.LIST, Kind.TUPLE)


@dataclass(frozen=True, slots=True, eq=False)
class Ref:
    """The address of a Box in the store."""


@dataclass(slots=True, eq=False)
class Scope:
    """The variable `x` of a scope is the store's cell `(scope, "x")`."""

    parent: Scope | None
    is_function: bool = False
    type: Type | None = None
    globals: frozenset[str] = frozenset()


@dataclass(slots=True, eq=False)
class Type:
    definition: ir.Class
    scope: Scope


@dataclass(frozen=True, slots=True)
class Closure:
    overloads: tuple[ir.Function, ...]
    scope: Scope
    this: Value | None = None


Value = Const | Data | Ref | Closure | Type

NONE, TRUE, FALSE = Const(None), Const(True), Const(False)
UNKNOWN = Data()
HARMLESS = Data(doubt=0)


def truth(value: Value) -> bool | None:
    return bool(value.value) if isinstance(value, Const) else None


def literal(value: Value | None) -> str | None:
    return value.value if isinstance(value, Const) and isinstance(value.value, str) else None


def integer(value: Value | None) -> int | None:
    return value.value if isinstance(value, Const) and isinstance(value.value, int) else None


def is_tainted(value: Value) -> bool:
    return isinstance(value, Data) and any(flow.risks for flow in value.flows)


def is_role(name: str) -> bool:
    """Says whether a value of this name plays a part that a catalog knows, such as the request or the response."""
    return name.startswith("<") and name.endswith(">")
