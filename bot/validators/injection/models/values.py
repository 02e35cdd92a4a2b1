"""What the analysis knows about a value."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from functools import lru_cache
from typing import NamedTuple

from bot.model.findings import Hop
from bot.validators.injection import ir
from bot.validators.injection.catalogs.effects import ALL, QUOTE, SQL

_FLOWS = 8
_HOPS = 12
_TEXT = 2_000


class Fact(NamedTuple):
    """The flow with this token does not carry this risk."""

    token: int
    risk: int


Facts = frozenset[Fact]


@dataclass(frozen=True, slots=True)
class Flow:
    """Request data on its way."""

    source: str
    token: int = field(compare=False)
    """Equal for the same data wherever it is held, so that checking one copy vouches for all."""
    hops: tuple[Hop, ...] = field(compare=False)
    risks: int = ALL
    encodings: tuple[tuple[str, int], ...] = ()
    """Each encoding applied, with the risks that decoding brings back."""
    is_faint: bool = False
    """It went through something that more likely used it than passed it on, so it is only worth a warning."""


class Form(Enum):
    PLAIN = auto()
    BUILT = auto()
    """Put together from pieces of text."""
    OPAQUE = auto()
    """The result of an unknown call, which need not be text at all."""
    STRUCTURED = auto()
    """A collection, JSON or a ready response: no page, although its parts may end up in one."""


@dataclass(frozen=True, slots=True)
class Const:
    value: ir.Scalar


@dataclass(frozen=True, slots=True)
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


class Kind(Enum):
    LIST = auto()
    TUPLE = auto()
    MAP = auto()
    BUILDER = auto()
    OBJECT = auto()


@dataclass(frozen=True, slots=True)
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


def loosened(value: Const) -> Data:
    return _known_text("" if value.value is None else str(value.value)[:_TEXT])


@lru_cache(maxsize=4096)
def _known_text(text: str) -> Data:
    return Data(doubt=0, text=text, head=text, tail=text if len(text) < _TEXT else "")


def request_data(source: str, line: int, key: Hashable = None) -> tuple[Flow, ...]:
    return (Flow(source, hash((source, key)), (Hop(line, f"{source} is request data"),)),)


def is_tainted(value: Value) -> bool:
    return isinstance(value, Data) and any(flow.risks for flow in value.flows)


def derived(flows: Iterable[Flow], how: Hashable) -> tuple[Flow, ...]:
    """The flows of something made from a value: to check the one says nothing of the other."""
    return tuple(Flow(f.source, hash((f.token, how)), f.hops, f.risks, f.encodings, f.is_faint) for f in flows)


def part_of(data: Data, how: Hashable, name: str = "") -> Data:
    return Data(name, derived(data.flows, how), data.doubt, Form.OPAQUE if data.form is Form.OPAQUE else Form.PLAIN)


def united(flows: Iterable[Flow]) -> tuple[Flow, ...]:
    kept = list({(flow.token, flow.risks, flow.is_faint): flow for flow in flows}.values())
    if len(kept) > _FLOWS:
        # One flow for each mix of risks keeps every danger in sight.
        return derived({(flow.risks, flow.is_faint): flow for flow in reversed(kept)}.values(), "many")
    return tuple(kept)


def faded(data: Data) -> Data:
    return replace(data, flows=tuple(replace(flow, is_faint=True) for flow in data.flows))


def passing(value: Value, line: int, note: str) -> Value:
    """Notes a step in the trace of each flow."""
    if not isinstance(value, Data) or not value.flows:
        return value
    hop = Hop(line, note)
    flows = (f if f.hops[-1] == hop else replace(f, hops=(*f.hops[: _HOPS - 1], hop)) for f in value.flows)
    return replace(value, flows=tuple(flows))


def cleaned(data: Data, risks: int, codec: str = "") -> Data:
    flows = tuple(
        replace(f, risks=f.risks & ~risks, encodings=(*f.encodings[-3:], (codec, f.risks)) if codec else f.encodings)
        for f in data.flows
    )
    return replace(data, flows=flows, doubt=data.doubt & ~risks, head="", tail="")


def decoded(data: Data, codec: str) -> Data:
    flows = tuple(
        replace(f, risks=f.encodings[-1][1], encodings=f.encodings[:-1])
        if f.encodings and f.encodings[-1][0] == codec
        else f
        for f in data.flows
    )
    return replace(data, flows=flows, head="", tail="")


def mixed(parts: Iterable[Data], form: Form = Form.PLAIN, name: str = "") -> Data:
    """Something that holds all of these, in no known way."""
    flows: list[Flow] = []
    doubt, text = 0, ""
    for part in parts:
        flows += part.flows
        doubt |= part.doubt
        text = text if len(text) > _TEXT else text + part.text
    return Data(name, united(flows) if flows else (), doubt, form, text)


def either(one: Data, other: Data) -> Data:
    flows = {(flow.hops[0], flow): flow for flow in (*other.flows, *one.flows)}
    forms = [data.form for data in (one, other) if data.flows] or [one.form, other.form]
    return Data(
        one.name if one.name == other.name or not other.name else "" if one.name else other.name,
        united(derived(flows.values(), "either")),
        one.doubt | other.doubt,
        Form.BUILT if Form.BUILT in forms else min(forms, key=lambda form: form.value),
        max(one.text, other.text, key=len),
        one.head if one.head == other.head else "",
        one.tail if one.tail == other.tail else "",
    )


def concatenated(parts: Iterable[Const | Data]) -> Const | Data:
    pieces: list[Data] = []
    head: list[str] = []
    is_constant, is_quoted, tail = True, False, ""
    for part in parts:
        piece = loosened(part) if isinstance(part, Const) else part
        if is_constant:
            head.append(piece.head)
        is_constant = is_constant and isinstance(part, Const) and len(piece.text) < _TEXT
        tail = (tail + piece.tail)[-_TEXT:] if isinstance(part, Const) else piece.tail
        pieces.append(_between_quotes(piece) if is_quoted else piece)
        is_quoted ^= piece.text.count("'") % 2 == 1
    start = "".join(head)
    if is_constant and len(start) < _TEXT:
        return Const(start)
    return replace(mixed(pieces, Form.BUILT), head=start[:_TEXT], tail=tail)


def _between_quotes(data: Data) -> Data:
    """Inside a SQL string, only data that can hold a quote can get out."""
    flows = tuple(flow if flow.risks & QUOTE else replace(flow, risks=flow.risks & ~SQL) for flow in data.flows)
    return replace(data, flows=flows, doubt=data.doubt if data.doubt & QUOTE else data.doubt & ~SQL)
