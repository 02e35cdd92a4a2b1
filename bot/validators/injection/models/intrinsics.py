"""Library functions whose result can be worked out: conversions, constructors of containers, ranges."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace

from bot.validators.injection.catalogs import conventions, effects
from bot.validators.injection.ir import Char
from bot.validators.injection.models import boxes, guards
from bot.validators.injection.models.invocation import Invocation
from bot.validators.injection.models.propagation import part_of
from bot.validators.injection.models.store import Store
from bot.validators.injection.models.values import (
    HARMLESS,
    Box,
    Const,
    Data,
    Form,
    Kind,
    Value,
    integer,
    is_tainted,
    literal,
)
from bot.validators.injection.risks import ALL

_COUNTED = 20
_CHOICES: dict[str, Callable[[list[int]], int]] = {"max": max, "min": min, "abs": lambda numbers: abs(numbers[0])}


def converted(constant: Const, kind: str) -> Value:
    number = ord(constant.value) if isinstance(constant.value, Char) else constant.value
    if not isinstance(number, int | float) or isinstance(number, bool):
        return HARMLESS if number and conventions.NUMBER.fullmatch(kind) and kind[0] not in "bB" else constant
    if kind == "char" and 0 <= number < 0xD800:
        return Const(Char(chr(int(number))))
    if kind in ("int", "long") and math.isfinite(number):
        return Const(int(number))
    return Const(float(number)) if kind in ("double", "float") else constant


def made(store: Store, makes: effects.Makes, invocation: Invocation) -> Value:
    args = invocation.args
    box = Box(Kind[makes.kind], name=invocation.path)
    content = [arg for arg in args[:1] if store.box(arg) or is_tainted(arg) or literal(arg) is not None]
    if box.kind is Kind.BUILDER:
        is_size = not content and store.name_of(invocation.arg(0)) != "String"
        return store.new(replace(box, rest=Const("") if is_size else store.flat(args[0])))
    if box.kind is Kind.LIST and makes.of_arguments and not (len(args) == 1 and store.box(args[0])):
        box = boxes.extended(store, box, args)
    elif box.kind is Kind.LIST and args and not isinstance(args[0], Const):
        box = boxes.extended(store, box, *boxes.elements(store, args[0]))
    elif box.kind is Kind.LIST and content:
        box = boxes.extended(store, box, *boxes.elements(store, content[0]))
    elif makes.of_arguments:
        for key, value in zip(args[::2], args[1::2], strict=False):
            box = boxes.written(store, box, key, value)
    elif content:
        box = boxes.merged(store, box, content[0])
    named = invocation.named.items() if box.kind is Kind.MAP else ()
    return store.new(replace(box, entries=dict([*box.entries.items(), *named])))


def _integers(invocation: Invocation) -> list[int]:
    """The arguments, if all are known."""
    numbers = [number for number in map(integer, invocation.args) if number is not None]
    return numbers if len(numbers) == len(invocation.args) else []


def chosen(invocation: Invocation) -> Const | None:
    numbers = _integers(invocation)
    return Const(_CHOICES[invocation.method](numbers)) if numbers else None


def _count(store: Store, invocation: Invocation) -> Value:
    bounds = _integers(invocation)
    is_short = 0 < len(bounds) < 3 and len(range(*bounds)[:_COUNTED]) < _COUNTED
    return boxes.new_list(store, map(Const, range(*bounds))) if is_short else HARMLESS


def _parse(store: Store, invocation: Invocation) -> Value:
    """It throws on anything else, so from here on the text is harmless too."""
    text = invocation.arg(0)
    store.learn(guards.proof(text))
    known = str(text.value) if isinstance(text, Const) else ""
    return Const(int(known)) if known.isdecimal() and len(known) < 10 else HARMLESS


def _look_up(store: Store, invocation: Invocation) -> Value:
    record = part_of(store.data(invocation.receiver), "found", invocation.path)
    return replace(record, doubt=ALL, form=Form.OPAQUE, unknowns=())


def _compile(_: Store, invocation: Invocation) -> Value:
    is_once = len(invocation.args) == 2 and invocation.name == "RegExp" and "g" not in str(literal(invocation.arg(1)))
    return Data(effects.REGEX, doubt=0, text=literal(invocation.arg(0)) or "", head="once" if is_once else "")


def _share(store: Store, invocation: Invocation) -> Value:
    """Each call gives the same object, such as the session."""
    shared = store.value(invocation.path) or store.new(Box(Kind.OBJECT, name=invocation.name))
    store.set(invocation.path, shared)
    return shared


BEHAVIOURS: dict[str, Callable[[Store, Invocation], Value | None]] = {
    "wrap": lambda _, invocation: invocation.arg(0) if invocation.args else None,
    "abort": lambda *_: None,
    "parse": _parse,
    "look_up": _look_up,
    "count": _count,
    "compile": _compile,
    "share": _share,
}
