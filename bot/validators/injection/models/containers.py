"""Lists, maps and plain objects, under every language's names for their methods."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from bot.validators.injection.models import builders, guards, strings
from bot.validators.injection.models.boxes import (
    TRACKED,
    anything_in,
    contains,
    elements,
    extended,
    merged,
    new_list,
    place_of,
    read,
    written,
)
from bot.validators.injection.models.invocation import Invocation
from bot.validators.injection.models.propagation import concatenated, part_of
from bot.validators.injection.models.store import Store
from bot.validators.injection.models.strings import by_name
from bot.validators.injection.models.values import (
    HARMLESS,
    NONE,
    UNKNOWN,
    Box,
    Const,
    Kind,
    Value,
    integer,
    truth,
)

Method = Callable[[Store, Box, Invocation], Value | None]


def call(store: Store, box: Box, invocation: Invocation) -> Value | None:
    """Returns the result, or None if containers of this kind have no such method."""
    if method := _METHODS[box.kind].get(invocation.method) or _OF_ALL.get(invocation.method):
        return method(store, box, invocation)
    if box.kind is Kind.OBJECT:
        return _accessor(store, box, invocation)
    return None


def is_mutator(method: str) -> bool:
    return method in _MUTATORS or (method.startswith("set") and method not in ("settimeout", "setup"))


def _update(store: Store, invocation: Invocation, box: Box) -> Value:
    store.set(invocation.receiver, box)
    return invocation.receiver


def _accessor(store: Store, box: Box, invocation: Invocation) -> Value | None:
    """`setName(x)` and `getName()`, or `setAttribute(key, x)` and `getAttribute(key)`, of a class from elsewhere."""
    verb, noun, args = invocation.method[:3], invocation.method[3:], invocation.args
    if verb == "set" and len(args) in (1, 2):
        key = args[0] if len(args) == 2 else Const(noun)
        return _update(store, invocation, written(store, box, key, args[-1]))
    key = args[0] if args else Const(noun)
    if verb == "get" and len(args) < 2 and place_of(box, key) in box.entries:
        return read(store, invocation.receiver, key)
    if verb == "get" and box.entries and not args:
        return part_of(store.data(box.rest or UNKNOWN), noun)
    return _get(store, box, invocation) if verb == "get" and args else None


def _compound_key(args: Sequence[Value]) -> Value:
    """Returns one key for a section and an option, as configuration objects take them."""
    if isinstance(args[0], Const) and isinstance(args[1], Const):
        return concatenated([args[0], Const("\0"), args[1]])
    return UNKNOWN


def _get(store: Store, box: Box, invocation: Invocation) -> Value:
    key, fallback = invocation.arg(0), invocation.named.get("fallback") or invocation.named.get("default")
    if not invocation.args:
        return anything_in(store, box)
    if len(invocation.args) > 1 and place_of(box, compound := _compound_key(invocation.args)) in box.entries:
        key = compound
    elif len(invocation.args) > 1 and "Parser" in box.name:
        return read(store, read(store, invocation.receiver, key), invocation.args[1])
    elif len(invocation.args) > 1:
        fallback = invocation.args[1]
    entry = read(store, invocation.receiver, key)
    # The fallback is used only for a key that the map lacks.
    missing = guards.implied(contains(store, invocation.receiver, key), False) if fallback else frozenset()
    fallback = fallback and store.assuming(missing, fallback)
    return entry if place_of(box, key) in box.entries and entry != NONE else store.join([entry, fallback])


def _put(store: Store, box: Box, invocation: Invocation) -> Value:
    key, value = invocation.arg(0), invocation.args[-1] if invocation.args else NONE
    if len(invocation.args) == 3 and "Parser" in box.name:
        section = store.box(inner := read(store, invocation.receiver, key))
        box = written(store, box, key, inner) if section else box
        filled = written(store, section or Box(Kind.MAP), invocation.args[1], value)
        return _update(store, invocation, written(store, box, key, store.new(filled)))
    if len(invocation.args) == 3:
        key = _compound_key(invocation.args)
    elif len(invocation.args) == 1:
        held = value if invocation.name == "set" else store.join([box.rest, value])
        return _update(store, invocation, replace(box, rest=held))
    return _update(store, invocation, written(store, box, key, value))


def _put_if_absent(store: Store, box: Box, invocation: Invocation) -> Value:
    if place_of(box, invocation.arg(0)) not in box.entries:
        _put(store, box, invocation)
    return read(store, invocation.receiver, invocation.arg(0))


def _merge(store: Store, box: Box, invocation: Invocation) -> Value:
    for source in invocation.args:
        box = merged(store, box, source)
    return _update(store, invocation, replace(box, entries=dict([*box.entries.items(), *invocation.named.items()])))


def _discard(store: Store, box: Box, invocation: Invocation) -> Value:
    entry, place = _get(store, box, invocation), place_of(box, invocation.arg(0))
    _update(store, invocation, replace(box, entries={key: item for key, item in box.entries.items() if key != place}))
    return entry


def _keys(store: Store, box: Box, invocation: Invocation) -> Value:
    return new_list(store, *elements(store, invocation.receiver))


def _entries(store: Store, box: Box, _: Invocation) -> Value:
    def pair(key: Value, value: Value) -> Value:
        return new_list(store, (key, value), kind=Kind.TUPLE)

    known = [pair(Const(key) if isinstance(key, str | int) else HARMLESS, item) for key, item in box.entries.items()]
    return new_list(store, known, box.rest and pair(box.keys or HARMLESS, box.rest))


def _add(store: Store, box: Box, invocation: Invocation) -> Value:
    if invocation.method in ("add", "insert") and len(invocation.args) == 2:
        return _insert(store, box, invocation, integer(invocation.args[0]), invocation.args[1])
    return _update(store, invocation, extended(store, box, invocation.args))


def _insert(store: Store, box: Box, invocation: Invocation, position: int | None, value: Value) -> Value:
    items = list(box.entries.values())
    if position is None or len(items) >= TRACKED or (box.rest and not 0 <= position <= len(items)):
        return _update(store, invocation, written(store, box, UNKNOWN, value))
    items.insert(position, value)
    return _update(store, invocation, replace(box, entries=dict(enumerate(items))))


def _add_all(store: Store, box: Box, invocation: Invocation) -> Value:
    for source in invocation.args:
        box = extended(store, box, *elements(store, source)) if store.box(source) else extended(store, box, (), source)
    return _update(store, invocation, box)


def _plus(store: Store, box: Box, invocation: Invocation) -> Value:
    return store.new(extended(store, box, invocation.args, invocation.named.get("**")))


def _take(default: int) -> Method:
    """Removes an item by position, by value, or from one end."""

    def take(store: Store, box: Box, invocation: Invocation) -> Value:
        items, which = list(box.entries.values()), invocation.args[0] if invocation.args else Const(default)
        position: object = None
        if integer(which) is not None:
            position = place_of(box, which)
        elif which in items:
            position = items.index(which)
        if not isinstance(position, int) or not 0 <= position < len(items):
            return anything_in(store, store.box(_shuffle(store, box, invocation)) or box)
        taken = items.pop(position)
        _update(store, invocation, replace(box, entries=dict(enumerate(items))))
        return taken

    return take


def _push(store: Store, box: Box, invocation: Invocation) -> Value:
    return _insert(store, box, invocation, 0, invocation.arg(0)) if _tops_first(box) else _add(store, box, invocation)


def _tops_first(box: Box) -> bool:
    """Java's deques push and pop at the front."""
    return box.name.endswith(("ArrayDeque", "LinkedList"))


def _peek(position: int) -> Method:
    return lambda store, _, invocation: read(store, invocation.receiver, Const(position))


def _shuffle(store: Store, box: Box, invocation: Invocation) -> Value:
    extra = invocation.args[2:] if invocation.method == "splice" else ()
    return _update(store, invocation, replace(box, entries={}, rest=store.join([anything_in(store, box), *extra])))


def _reverse(store: Store, box: Box, invocation: Invocation) -> Value:
    if box.rest:
        return _shuffle(store, box, invocation)
    return _update(store, invocation, replace(box, entries=dict(enumerate(reversed(list(box.entries.values()))))))


def _slice(store: Store, box: Box, invocation: Invocation) -> Value:
    bounds = [integer(invocation.arg(position)) for position in range(3)]
    if box.rest or bounds[2] == 0 or not all(isinstance(arg, Const) for arg in invocation.args):
        return new_list(store, (), anything_in(store, box))
    return new_list(store, list(box.entries.values())[slice(*bounds)])


def _quantified(store: Store, box: Box, invocation: Invocation) -> Value | None:
    """`all` that holds, or `any` that fails, proves what each of its tests does."""
    if invocation.args:
        return None
    answer = invocation.method == "all"
    tests = list(filter(None, [*box.entries.values(), box.rest]))
    if box.entries and not box.rest and None not in map(truth, tests):
        return Const((all if answer else any)(map(truth, tests)))
    proof = frozenset().union(*(guards.implied(test, answer) for test in tests))
    return guards.verdict(proof) if answer else guards.verdict(if_false=proof)


def _holds(store: Store, _: Box, invocation: Invocation) -> Value:
    entry = contains(store, invocation.receiver, invocation.arg(0))
    return HARMLESS if isinstance(entry, Const) and invocation.method == "indexof" else entry


def _length(store: Store, box: Box, _: Invocation) -> Value:
    return Const(len(box.entries)) if box.kind in (Kind.LIST, Kind.TUPLE) and box.entries and not box.rest else HARMLESS


def _clear(store: Store, box: Box, invocation: Invocation) -> Value:
    if invocation.args and invocation.args[0] != Const(0):
        return builders.edit(store, box, invocation) if box.kind is Kind.BUILDER else NONE
    return _update(store, invocation, replace(box, entries={}, rest=None, keys=None))


_MUTATORS = frozenset(
    {"append", "appendline", "add", "addall", "addrange", "push", "put", "putall", "extend", "insert"}
    | {"write", "writestring", "unshift"}
)
_OF_ALL: dict[str, Method] = by_name(
    {
        "clear reset setlength truncate": _clear,
        "contains includes has containskey hasownproperty indexof": _holds,
        "copy clone tolist toarray": lambda store, box, _: store.new(box),
        "addsection close flush seek": lambda *_: NONE,
    }
)
_OF_MAPS: dict[str, Method] = by_name(
    {
        "get getordefault getproperty getvalueordefault": _get,
        "put set setproperty add append push insert write extend addall": _put,
        "putifabsent computeifabsent setdefault tryadd": _put_if_absent,
        "update putall readdict": _merge,
        "pop remove delete": _discard,
        "keys keyset": _keys,
        "values": lambda store, box, _: new_list(store, box.entries.values(), box.rest),
        "items entries entryset": _entries,
    }
)
_OF_LISTS: dict[str, Method] = by_name(
    {
        "append add addlast addelement offer offerlast insert enqueue put": _add,
        "push": _push,
        "addfirst offerfirst appendleft unshift": lambda s, box, call: _insert(s, box, call, 0, call.arg(0)),
        "extend addall addrange update": _add_all,
        "plus": _plus,
        "concat": lambda store, box, call: _add_all(store, box, replace(call, receiver=store.new(box))),
        "get at elementat": _get,
        "set": _put,
        "pop": lambda store, box, call: _take(0 if _tops_first(box) else -1)(store, box, call),
        "removelast polllast": _take(-1),
        "remove removeat discard removefirst poll pollfirst popleft shift dequeue": _take(0),
        "getfirst first firstelement peekfirst getkey": _peek(0),
        "getlast last lastelement peeklast getvalue": _peek(-1),
        "peek": lambda store, box, call: _peek(-1 if box.name.endswith("Stack") else 0)(store, box, call),
        "next nextelement": _take(0),
        "iterator listiterator stream elements values": lambda store, box, _: store.new(box),
        "entries enumerate": _entries,
        "sort splice removeif removeall retainall": _shuffle,
        "reverse": _reverse,
        "slice sublist": _slice,
        "join": lambda store, _, call: strings.join(store, store.flat(call.arg(0)), [call.receiver]),
        "all any": _quantified,
        "size length count": _length,
    }
)
_METHODS = {
    Kind.LIST: _OF_LISTS,
    Kind.TUPLE: _OF_LISTS,
    Kind.MAP: _OF_MAPS,
    Kind.OBJECT: _OF_MAPS,
    Kind.BUILDER: builders.METHODS,
}
