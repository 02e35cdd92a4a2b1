"""The methods of string builders and in-memory streams, under every language's names for them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from bot.validators.injection.models import strings
from bot.validators.injection.models.invocation import Invocation
from bot.validators.injection.models.propagation import concatenated, mixed
from bot.validators.injection.models.store import Store
from bot.validators.injection.models.strings import by_name
from bot.validators.injection.models.values import (
    Box,
    Const,
    Data,
    Form,
    Value,
    integer,
    literal,
)


def _with_text(store: Store, box: Box, invocation: Invocation, text: Value) -> Value:
    store.set(invocation.receiver, replace(box, rest=text))
    return invocation.receiver


def _append(store: Store, box: Box, invocation: Invocation) -> Value:
    written = invocation.args if invocation.method == "fprint" else invocation.args[:1]
    added = [store.flat(arg) for arg in written]
    if added and invocation.method in ("appendformat", "printf", "format", "fprintf"):
        added = [strings.format_with(store, added[0], list(invocation.args[1:]), {})]
    return _with_text(store, box, invocation, concatenated([store.flat(invocation.receiver), *added]))


def edit(store: Store, box: Box, invocation: Invocation) -> Value:
    """Changes a builder in the middle."""
    text, method = store.flat(invocation.receiver), invocation.method
    added = [store.flat(arg) for arg in invocation.args[-1:] if method in ("insert", "replace", "setcharat")]
    start, end = integer(invocation.arg(0)), None
    if method == "insert":
        end = start
    elif method in ("replace", "delete"):
        end = integer(invocation.arg(1))
    if (known := literal(text)) is not None and start is not None and end is not None:
        edited = concatenated([Const(known[:start]), *added, Const(known[end:])])
    elif start == 0 and method in ("delete", "replace") and store.name_of(invocation.arg(1)) == "<length>":
        edited = concatenated(added)
    elif method == "reverse" and known is not None:
        edited = Const(known[::-1])
    else:
        edited = mixed(map(store.data, (text, *added)), Form.BUILT)
    return _with_text(store, box, invocation, edited)


def _builder_length(store: Store, _: Box, invocation: Invocation) -> Value:
    known = literal(store.flat(invocation.receiver))
    return Data("<length>", doubt=0) if known is None else Const(len(known))


METHODS: dict[str, Callable[[Store, Box, Invocation], Value | None]] = by_name(
    {
        "append appendline appendformat add write writeline writestring print println printf format": _append,
        "fprint fprintf writelines writerune writebyte": _append,
        "insert replace delete deletecharat setcharat remove reverse": edit,
        "tostring string getvalue read bytes tobytearray": lambda store, _, call: store.flat(call.receiver),
        "length": _builder_length,
    }
)
