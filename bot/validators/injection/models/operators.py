"""Binary operators on what is known about their operands."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable
from typing import Any

from bot.validators.injection.ir import Char
from bot.validators.injection.models import boxes, guards, strings
from bot.validators.injection.models.propagation import cleaned, concatenated, mixed
from bot.validators.injection.models.store import Store
from bot.validators.injection.models.values import HARMLESS, Const, Data, Kind, Value, integer, is_tainted, literal
from bot.validators.injection.risks import ALL, MARKUP, PATH

_LARGE = 2**31
_REPEATS = 100
_ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    "**": lambda base, power: base**power if abs(power) < 64 else _LARGE,
    "<<": lambda number, bits: number << min(bits, 64),
    ">>": operator.rshift,
    "&": operator.and_,
    "|": operator.or_,
    "^": operator.xor,
    "==": operator.eq,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_TRUNCATING = {"/": lambda a, b: int(a / b), "%": lambda a, b: int(math.fmod(a, b))}


def apply(store: Store, symbol: str, left: Value, right: Value, *, divides_whole: bool) -> Value:
    if symbol == "+=":
        if (box := store.box(left)) and box.kind is Kind.LIST:
            store.set(left, boxes.extended(store, box, *boxes.elements(store, right)))
            return left
        symbol = "+"
    if symbol in ("!=", "not in"):
        positive = "==" if symbol == "!=" else "in"
        return guards.negated(apply(store, positive, left, right, divides_whole=divides_whole))
    constants = [operand.value for operand in (left, right) if isinstance(operand, Const)]
    codes = [ord(operand) if divides_whole and isinstance(operand, Char) else operand for operand in constants]
    if symbol in _ARITHMETIC and len(codes) == 2 and all(isinstance(operand, int | float) for operand in codes):
        return _calculate(symbol, codes[0], codes[1], divides_whole)
    if symbol in ("<", "<=", ">", ">=") and len(constants) == 2:
        return _calculate(symbol, constants[0], constants[1], divides_whole)
    if symbol == "==":
        return guards.equal(store.flat(left), store.flat(right))
    if symbol == "in":
        return boxes.contains(store, right, left)
    if symbol == "??":
        return _first_present(store, left, right)
    return _on_unknowns(store, symbol, left, right)


def _first_present(store: Store, left: Value, right: Value) -> Value:
    if isinstance(left, Const):
        return right if left.value is None else left
    return store.join([left, right])


def _calculate(symbol: str, left: Any, right: Any, divides_whole: bool) -> Value:
    is_whole = divides_whole and isinstance(left, int) and isinstance(right, int)
    try:
        result = ((is_whole and _TRUNCATING.get(symbol)) or _ARITHMETIC[symbol])(left, right)
    except (KeyError, TypeError, ValueError, ArithmeticError):
        return HARMLESS
    # Past this size, languages overflow in their own ways.
    return Const(result) if isinstance(result, int | float) and abs(result) < _LARGE else HARMLESS


def _on_unknowns(store: Store, symbol: str, left: Value, right: Value) -> Value:
    box = store.box(left)
    if symbol == "+" and box and box.is_sequence:
        return store.new(boxes.extended(store, box, *boxes.elements(store, right)))
    if symbol == "|" and box and not box.is_sequence:
        return store.new(boxes.merged(store, box, right))
    if symbol in ("+", "%") and store.name_of(left) == "<markup>":
        return cleaned(mixed([store.data(right)]), MARKUP)
    if symbol == "+":
        return concatenated([store.flat(left), store.flat(right)])
    if symbol == "/" and is_tainted(right) and not isinstance(left, Const):
        return cleaned(store.data(right), ALL & ~PATH)  # Python's paths are joined by division.
    if symbol == "%" and (isinstance(text := store.flat(left), Const) or integer(right) is None):
        return strings.format_with(store, text, [right], {})
    if symbol == "*" and (known := literal(left)) and 0 <= (times := integer(right) or -1) < _REPEATS:
        return concatenated([Const(known)] * times)
    if symbol == "*" and (box or (not isinstance(left, Const) and integer(right) is not None)):
        return mixed([store.data(left)])
    if isinstance(left, Data) and (number := integer(right)) is not None:
        return guards.compared(left, symbol, number)
    return HARMLESS
