"""Reads and writes the content of lists, maps and objects, by place where that is known."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace

from bot.validators.injection.catalogs.conventions import fetches
from bot.validators.injection.models import guards, strings
from bot.validators.injection.models.propagation import entry_of, faded, member_of, part_of
from bot.validators.injection.models.store import Store
from bot.validators.injection.models.values import (
    HARMLESS,
    NONE,
    UNKNOWN,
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

TRACKED = 200
"""A container that grows past this many entries forgets their places."""


def new_list(store: Store, items: Iterable[Value], rest: Value | None = None, kind: Kind = Kind.LIST) -> Value:
    return store.new(Box(kind, dict(enumerate(items)), rest))


def anything_in(store: Store, box: Box) -> Value:
    store.spend(len(box.entries))
    return store.join([*box.entries.values(), box.rest]) if box.entries or box.rest else HARMLESS


def between(store: Store, value: Value, before: int, after: int) -> Value:
    """What `*rest` takes, when so many items before and after it go elsewhere."""
    box = store.box(value)
    if not box or not box.is_sequence or box.rest:
        return read(store, value, UNKNOWN)
    return new_list(store, list(box.entries.values())[before : len(box.entries) - after])


def elements(store: Store, value: Value) -> tuple[list[Value], Value | None]:
    """What a loop over the value meets: the first few in order, and then any number of something."""
    box = store.box(value)
    if box and box.is_sequence:
        return list(box.entries.values()), box.rest
    if box and box.kind is Kind.MAP:
        return [Const(key) for key in box.entries if isinstance(key, str | int)], box.keys or (box.rest and HARMLESS)
    if (text := literal(value)) is not None:
        return [Const(character) for character in text], None
    data = store.data(value)
    return [], Data("", data.flows, data.doubt, unknowns=member_of(data))


def place_of(box: Box, key: Value) -> Hashable | None:
    if (position := integer(key)) is not None and box.is_sequence and position < 0:
        return None if box.rest else position + len(box.entries)
    if isinstance(key, Data) and key.name and not key.doubt and key.name.rpartition(".")[2].isupper():
        return (key.name,)
    return key.value if isinstance(key, Const) else None


def read(store: Store, owner: Value, key: Value) -> Value:
    box = store.box(owner)
    if box is None or box.kind is Kind.BUILDER:
        text = store.flat(owner)
        if isinstance(text, Data) and text.form is Form.OPAQUE and fetches(text.name):
            text = faded(text)
        if isinstance(text, Data) and (name := literal(key)):
            return entry_of(text, name)
        return strings.character(text, key) if isinstance(key, Const) else part_of(store.data(text), _token(key))
    if (place := place_of(box, key)) is None:
        entry = anything_in(store, box)
        is_allow_list = box.kind is Kind.MAP and not box.rest and not is_tainted(entry) and not store.box(entry)
        proof = guards.proof(key)
        return replace(store.data(entry), if_true=proof) if is_allow_list and proof else entry
    if place in box.entries:
        return store.vetted(box.entries[place], store.cells)
    if isinstance(rest := box.rest and store.vetted(box.rest, store.cells), Data):
        return entry_of(rest, place) if isinstance(place, str) else part_of(rest, place)
    return rest or (UNKNOWN if box.kind is Kind.OBJECT else HARMLESS)


def _token(key: Value) -> Hashable:
    if not isinstance(key, Data):
        return key
    return tuple(flow.token for flow in key.flows) or object()


def written(store: Store, box: Box, key: Value, value: Value) -> Box:
    place = place_of(box, key)
    fits = not box.is_sequence or place in box.entries or (place == len(box.entries) and not box.rest)
    if place is not None and fits and len(box.entries) < TRACKED:
        return replace(box, entries={**box.entries, place: value})
    if place is not None and place not in box.entries:
        return replace(box, rest=store.join([box.rest, value]))
    keys = box.keys if box.is_sequence else store.join([box.keys, key])
    if box.is_sequence or len(box.entries) >= TRACKED:
        return replace(box, entries={}, rest=store.join([anything_in(store, box), value]), keys=keys)
    entries = {place: store.join([old, value]) for place, old in box.entries.items()}
    return replace(box, entries=entries, rest=store.join([box.rest, value]), keys=keys)


def extended(store: Store, box: Box, items: Sequence[Value], rest: Value | None = None) -> Box:
    if box.rest or len(box.entries) >= TRACKED:
        return replace(box, rest=store.join([box.rest, *items, rest]))
    return replace(box, entries=dict(enumerate([*box.entries.values(), *items])), rest=rest)


def merged(store: Store, box: Box, source: Value) -> Box:
    """With the entries of another map."""
    other = store.box(source)
    if other is None or other.is_sequence:
        data = store.data(source)
        return written(store, box, part_of(data, "key"), part_of(data, "value"))
    if other.rest:
        box = written(store, box, other.keys or HARMLESS, other.rest)
    return replace(box, entries={**box.entries, **other.entries})


def contains(store: Store, whole: Value, part: Value) -> Value:
    box = store.box(whole)
    if box is None or box.kind is Kind.BUILDER:
        return strings.contains(store.flat(whole), store.flat(part))
    known, rest = elements(store, whole)
    store.spend(len(known) // 8)
    if isinstance(part, Const) and known and not rest and all(isinstance(item, Const) for item in known):
        return Const(part in known)
    is_trusted = not any(is_tainted(item) for item in (*known, rest or NONE))
    lacks = sum({guards.without(literal(item) or "") for item in known})
    return guards.verdict(guards.proof(part) if is_trusted and not lacks else frozenset(), guards.facts(part, lacks))
