"""The methods of strings and regular expressions, under every language's names for them."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any, TypeVar

from bot.validators.injection.ir import Char
from bot.validators.injection.models import guards, patterns
from bot.validators.injection.models.formats import Text, formatted
from bot.validators.injection.models.invocation import Invocation
from bot.validators.injection.models.propagation import (
    cleaned,
    concatenated,
    derived,
    part_of,
)
from bot.validators.injection.models.store import Store
from bot.validators.injection.models.values import (
    HARMLESS,
    NONE,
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
from bot.validators.injection.risks import ALL, MARKUP

T = TypeVar("T")
Method = Callable[[Store, Text, Invocation], Value | None]


def by_name(table: Mapping[str, T]) -> dict[str, T]:
    return {name: entry for names, entry in table.items() for name in names.split()}


_ON_CONSTANTS: dict[str, Callable[..., Any]] = by_name(
    {
        "length size": len,
        "charat at": lambda s, i: Char(s[i]),
        "title": str.title,
        "capitalize": str.capitalize,
        "lstrip": str.lstrip,
        "rstrip": str.rstrip,
        "slice substring subsequence": lambda s, start=0, end=None, step=None: s[start:end:step],
        "substr": lambda s, start, size=None: s[start:][:size],
        "upper touppercase toupper toupperinvariant": str.upper,
        "lower tolowercase tolower tolowerinvariant casefold": str.lower,
        "trim strip": str.strip,
        "equals contentequals": lambda s, other: s == other,
        "equalsignorecase": lambda s, other: s.lower() == other.lower(),
        "contains includes": lambda s, part: part in s,
        "startswith": str.startswith,
        "endswith": str.endswith,
        "indexof find index": str.find,
        "lastindexof rfind": str.rfind,
        "count": str.count,
        "isempty": lambda s: not s,
        "isdigit": str.isdigit,
        "isalpha": str.isalpha,
        "isalnum": str.isalnum,
        "replace": lambda s, old, new: s.replace(old, new) if len(s) * len(new) < 10_000 else None,
        "reverse": lambda s: s[::-1],
        "tochararray": str,
    }
)


def call(store: Store, text: Text, invocation: Invocation) -> Value | None:
    """Returns the result, or None if strings have no such method."""
    constants = [arg.value for arg in invocation.args if isinstance(arg, Const)]
    compute = _ON_CONSTANTS.get(invocation.method)
    if compute and literal(text) is not None and len(constants) == len(invocation.args):
        if invocation.name == "Substring":
            compute = _ON_CONSTANTS["substr"]
        try:
            result = compute(literal(text), *constants)
        except (TypeError, ValueError, IndexError, AttributeError):
            return HARMLESS
        return HARMLESS if result is None else Const(result)
    method = _METHODS.get(invocation.method)
    return method(store, text, invocation) if method else None


def character(text: Text, position: Value) -> Value:
    at = integer(position)
    if isinstance(text, Const):
        known = literal(text) or ""
        return Const(Char(known[at])) if at is not None and -len(known) <= at < len(known) else HARMLESS
    if at is not None and 0 <= at < len(text.head):
        return Const(Char(text.head[at]))
    return part_of(text, position if isinstance(position, Const) else object())


def _same(_: Store, text: Text, __: Invocation) -> Value:
    return text


def _recased(_: Store, text: Text, __: Invocation) -> Value:
    return replace(text, head="", tail="") if isinstance(text, Data) else text


def _converted(_: Store, text: Text, invocation: Invocation) -> Value:
    """To text or bytes, perhaps in an encoding such as base64."""
    codec = literal(invocation.arg(0)) or invocation.method
    if isinstance(text, Const):
        return concatenated([text])
    if codec in ("base64", "hex"):
        return cleaned(text, ALL, codec)
    return text if text.name == "json" or text.form is Form.BUILT else replace(text, form=Form.PLAIN)


def _piece(_: Store, text: Text, invocation: Invocation) -> Value:
    if isinstance(text, Const):
        return HARMLESS
    start, end = integer(invocation.arg(0)) or 0, integer(invocation.arg(1))
    if end is not None and invocation.name in ("Substring", "substr"):
        end += start
    if -len(text.tail) <= start < 0 and invocation.arg(2) == NONE and (invocation.arg(1) == NONE or (end or 0) < 0):
        return Const(text.tail[start:end])
    if end is not None and 0 <= start <= end <= len(text.head) and len(invocation.args) == 2:
        return Const(text.head[start:end])
    return replace(part_of(text, tuple(invocation.args)), text=text.text, form=text.form)


def _split(store: Store, text: Text, invocation: Invocation) -> Value:
    separator = (literal(invocation.arg(0)) or " ").removeprefix("\\")
    known = (text.head if isinstance(text, Data) else str(text.value)).split(separator or " ")
    is_plain = len(invocation.args) < 2 and literal(invocation.arg(0)) and not set(separator) & set("[+*")
    if not is_plain:
        return store.new(Box(Kind.LIST, rest=part_of(store.data(text), "split")))
    if isinstance(text, Const):
        return store.new(Box(Kind.LIST, dict(enumerate(map(Const, known)))))
    return store.new(Box(Kind.LIST, dict(enumerate(map(Const, known[:-1]))), part_of(text, "split")))


def _concat(store: Store, text: Text, invocation: Invocation) -> Value:
    return concatenated([text, *map(store.flat, invocation.args)])


def join(store: Store, separator: Text, parts: list[Value]) -> Value:
    box = store.box(parts[0]) if len(parts) == 1 else None
    if box and box.is_sequence:
        parts = list(box.entries.values())
        if box.rest:
            parts += [box.rest, HARMLESS]
    elif box:
        parts = [*(Const(str(key)) for key in box.entries), box.keys or HARMLESS]
    pieces = [piece for part in parts for piece in (separator, store.flat(part))][1:]
    if len(parts) == 1 and not box:
        pieces.append(separator)  # An unknown collection has separators somewhere in it.
    return concatenated(pieces)


def _join(store: Store, text: Text, invocation: Invocation) -> Value:
    if not invocation.args:
        return concatenated([text, Const(",")])  # JavaScript calls it on the list, and needs no separator.
    return join(store, text, list(invocation.args))


def format_with(store: Store, template: Text, args: list[Value], named: Mapping[str, Value]) -> Text:
    """One array may hold the values, and one map the named ones."""
    rest = named.get("**")
    box = store.box(args[0]) if len(args) == 1 else None
    if box and box.is_sequence and not (box.kind is Kind.LIST and "{" in (literal(template) or "")):
        args, rest = list(box.entries.values()), box.rest
    elif box and box.kind is Kind.MAP:
        named, rest = {str(key): value for key, value in box.entries.items()}, box.rest
    elif len(args) == 1:
        rest = rest or args[0]
    flat = {key: store.flat(value) for key, value in named.items()}
    for name, whole in (*enumerate(args), *named.items()):
        inner = store.box(whole)
        for key, value in inner.entries.items() if inner else ():
            flat[f"{name}[{key}]"] = flat[f"{name}.{key}"] = store.flat(value)
    return formatted(template, [store.flat(arg) for arg in args], flat, store.flat(rest) if rest else None)


def _format(store: Store, text: Text, invocation: Invocation) -> Value:
    args = list(invocation.args)
    if args and is_locale(text):
        text = store.flat(args.pop(0))
    return format_with(store, text, args, invocation.named)


def is_locale(value: Value) -> bool:
    return isinstance(value, Data) and ("Locale" in value.name or "Culture" in value.name)


def _substitute(store: Store, text: Text, invocation: Invocation) -> Value:
    return concatenated([text, *map(store.flat, invocation.given)])


def _equals(store: Store, text: Text, invocation: Invocation) -> Value:
    return guards.equal(text, store.flat(invocation.arg(0)))


def contains(whole: Text, part: Text) -> Value:
    if isinstance(whole, Const) and isinstance(part, Const):
        return Const(str(part.value) in str(whole.value))
    if is_tainted(whole):
        return guards.verdict(if_false=guards.facts(whole, guards.without(literal(part) or "")))
    if isinstance(whole, Const) and (risks := sum(map(guards.without, set(str(whole.value))))):
        return guards.verdict(if_false=guards.facts(part, risks))
    return guards.verdict(guards.proof(part))


def _contains(store: Store, text: Text, invocation: Invocation) -> Value:
    if invocation.method == "containsany":
        risks = sum(map(guards.without, set(literal(invocation.arg(0)) or "")))
        return guards.verdict(if_false=guards.facts(text, risks))
    if invocation.method == "find" and not is_tainted(text) and isinstance(text, Data):
        return text if text.name == "<matcher>" else Data()
    result = contains(text, store.flat(invocation.arg(0)))
    return result if isinstance(result, Data) or invocation.method.startswith(("contains", "includes")) else HARMLESS


def _find(store: Store, text: Text, invocation: Invocation) -> Value | None:
    if store.name_of(text) == "<matcher>":
        return patterns.match(store, text, invocation)
    return _contains(store, text, invocation) if literal(invocation.arg(0)) and is_tainted(text) else None


def _vouches(_: Store, text: Text, invocation: Invocation) -> Value:
    proof = guards.proof(text)
    return guards.verdict(if_false=proof) if invocation.method == "isnan" else guards.verdict(proof)


def _translated(store: Store, text: Text, invocation: Invocation) -> Value:
    table = store.data(invocation.arg(0))
    subject = store.data(text)
    escaped = MARKUP if "&lt;" in table.text else 0
    return cleaned(replace(subject, flows=derived(subject.flows, "translate")), escaped)


TAKE_DATA = frozenset(
    {"join", "format", "formatted", "formatmap", "concat", "substitute", "safesubstitute", "sub"}
    | {"matcher", "fullmatch", "match", "test", "ismatch", "matchstring"}
    | {"equals", "equalsignorecase", "contains", "includes", "has", "containskey", "hasownproperty", "indexof"}
)
"""The methods to which it is usual to hand request data, rather than call them on it."""

_METHODS: dict[str, Method] = by_name(
    {
        "intern valueof tochararray clone copy orelsethrow stream chars codepoints": _same,
        "tostring encode decode getbytes hex": _converted,
        "upper touppercase toupper toupperinvariant lower tolowercase tolower tolowerinvariant casefold": _recased,
        "trim strip lstrip rstrip trimstart trimend title capitalize swapcase reverse normalize": _recased,
        "slice substring substr subsequence": _piece,
        "charat at": lambda _, text, invocation: character(text, invocation.arg(0)),
        "split rsplit splitlines partition rpartition": _split,
        "concat": _concat,
        "join": _join,
        "format formatted formatmap": _format,
        "substitute safesubstitute ljust rjust center padstart padend repeat": _substitute,
        "replace replaceall replacefirst replaceallstring sub": patterns.replaced,
        "translate": _translated,
        "matcher": patterns.matcher,
        "matches fullmatch match search test ismatch matchstring": patterns.match,
        "group": patterns.group,
        "find": _find,
        "equals equalsignorecase contentequals": _equals,
        "contains includes has containskey hasownproperty containsany indexof": _contains,
        "isdigit isdecimal isnumeric isalpha isalnum isidentifier isempty isblank isnan": _vouches,
        "length size count startswith endswith lastindexof rfind index compareto hashcode": lambda *_: HARMLESS,
        "hasnext hasmoreelements hasmoretokens ispresent": lambda *_: HARMLESS,
    }
)
