"""What names and members stand for, and what assigning to them does."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property

from tree_sitter import Node

from bot.validators.injection import ir
from bot.validators.injection.catalogs.conventions import STORE
from bot.validators.injection.catalogs.effects import REQUEST, Catalog
from bot.validators.injection.engine.control_flow import Machine
from bot.validators.injection.models import boxes
from bot.validators.injection.models.invocation import Invocation, path_to
from bot.validators.injection.models.library import Library
from bot.validators.injection.models.sinks import Sinks
from bot.validators.injection.models.store import Store
from bot.validators.injection.models.values import (
    HARMLESS,
    NONE,
    UNKNOWN,
    Box,
    Closure,
    Const,
    Data,
    Form,
    Kind,
    Scope,
    Type,
    Value,
    literal,
    passing,
)

_ASSIGNED = re.compile(rb"\b(\w++)\s*+(?:[-+*|&]?=(?!=)|\+\+|--)")
_PAIR_MEMBERS = {"Key": 0, "Value": 1}
_BASES = 20


class Variables(Machine):
    def __init__(self, catalog: Catalog, source: bytes, store: Store) -> None:
        super().__init__(store)
        self.catalog, self.source = catalog, source
        self.sinks = Sinks(store)
        self.library = Library(catalog, store, self.sinks)
        self.types: dict[str, Type] = {}
        self.handlers |= {
            ir.Name: self._name,
            ir.External: lambda node: self._type_named(node.path) or self.library.external(node.path, node.at),
            ir.Attr: lambda node: self._member(self.run(node.owner), node.name, node.at),
            ir.Index: self._index,
            ir.Assign: self._assign,
        }

    def invoke(self, closure: Closure, args: Sequence[Value], named: Mapping[str, Value], at: Node) -> Value:
        raise NotImplementedError

    def _scopes(self) -> Iterator[Scope]:
        scope: Scope | None = self.scope
        while scope:
            yield scope
            scope = scope.parent

    def _this(self) -> Value | None:
        return next(filter(None, (self.store.value((scope, "this")) for scope in self._scopes())), None)

    def _name(self, node: ir.Name) -> Value:
        for scope in self._scopes():
            if scope.type and scope is not self.scope:
                found = self._own_member(scope.type, node.id) if self.catalog.implicit_this else None
            else:
                found = self.store.value((scope, node.id))
            if found:
                return self.store.vetted(found, self.store.cells)
        if node.id == "super" and (this := self._this()):
            return this
        return self.types.get(node.id) or self.library.external(node.id.removesuffix("()"), node.at)

    def _own_member(self, owner: Type, name: str) -> Value | None:
        this = self._this()
        box = self.store.box(this)
        if box and box.type and owner in self._lineage(box.type):
            return box.entries.get(name) or self._inherited(box.type, name, this)
        return self._inherited(owner, name, None)

    def _type_named(self, path: str) -> Type | None:
        return self.types.get(path.rpartition(".")[2]) if self.catalog.implicit_this else self.types.get(path)

    def _lineage(self, kind: Type) -> list[Type]:
        lineage = [kind]
        for known in lineage:
            bases = filter(None, map(self._type_named, known.definition.bases))
            lineage += [base for base in bases if base not in lineage and len(lineage) < _BASES]
        return lineage

    def _inherited(self, kind: Type, name: str, this: Value | None, skip: int = 0) -> Value | None:
        for owner in self._lineage(kind)[skip:]:
            if found := self.store.value((owner.scope, name)):
                return replace(found, this=this) if isinstance(found, Closure) else found
        return None

    def _defined_member(self, owner: Value, name: str) -> Value | None:
        """A field that was set, or a member of a class in this file."""
        box = self.store.box(owner)
        if box and (found := box.entries.get(_PAIR_MEMBERS.get(name) if box.kind is Kind.TUPLE else name)):
            return found
        if isinstance(owner, Type):
            return self._inherited(owner, name, None)
        kind = box.type if box else self.types.get(self.store.name_of(owner))
        return self._inherited(kind, name, owner) if kind else None

    def _member(self, owner: Value, name: str, at: Node) -> Value:
        if found := self._defined_member(owner, name):
            if isinstance(found, Closure) and "property" in found.overloads[0].marks:
                return self.invoke(found, (), {}, at)
            return self.store.vetted(found, self.store.cells)
        box = self.store.box(owner)
        if name in ("length", "Length", "Count"):
            return self.library.call(Invocation(".length", owner, (), at)) or HARMLESS
        data = self.store.data(box.rest or UNKNOWN if box and not box.is_sequence else owner)
        return self.library.external(path_to(self.store.name_of(owner), name), at, data)

    def _index(self, node: ir.Index) -> Value:
        owner, key = self.run(node.owner), self.run(node.key)
        if self.store.name_of(owner) == REQUEST and isinstance(node.owner, ir.Name | ir.Attr):
            owner = self._member(owner, "Item", node.owner.at)
        return self.store.vetted(boxes.read(self.store, owner, key), self.store.cells)

    def _assign(self, node: ir.Assign) -> Value:
        value = self.run(node.value)
        if node.type:
            value = self.library.declared(value, node.type, node.at)
        self.bind(node.target, value, node)
        return value

    def bind(self, target: ir.Expr, value: Value, how: ir.Assign | ir.Each) -> None:
        match target:
            case ir.Name(name):
                if isinstance(how, ir.Each) and how.type:
                    value = self.library.declared(value, how.type, how.at)
                if isinstance(value, Data) and value.form is Form.OPAQUE and not value.flows and STORE.search(name):
                    value = replace(value, name=name)
                note = f"is assigned to `{name}`"
                self._set(name, value if "<" in name else passing(value, ir.line_of(how.at), note), how.reach)
            case ir.Attr(owner, name):
                self._set_entry(
                    owner, Const(name), passing(value, ir.line_of(how.at), f"is stored in `{name}`"), how.at
                )
            case ir.Index(owner, key):
                self._set_entry(owner, self.run(key), passing(value, ir.line_of(how.at), "is stored by key"), how.at)
            case ir.Items(items):
                star = next((at for at, item in enumerate(items) if isinstance(item, ir.Spread)), len(items))
                for at, item in enumerate(items):
                    if at == star:
                        part = boxes.between(self.store, value, star, len(items) - star - 1)
                    else:
                        part = boxes.read(self.store, value, Const(at if at < star else at - len(items)))
                    self.bind(item, value if isinstance(value, Data) and not value.flows else part, how)
            case ir.Table(pairs):
                for key, item in pairs:
                    name = literal(self.run(key)) or ""
                    self.bind(item, self._member(value, name, how.at) if name else value, how)
            case ir.Spread(inner):
                self.bind(inner, value, how)

    def _set(self, name: str, value: Value, reach: ir.Reach) -> None:
        home = self.scope
        for scope in self._scopes() if reach != "block" else ():
            if reach == "function" and (scope.is_function or scope.type):
                home = scope
                if name not in scope.globals:
                    break
                reach = "outer"
            elif reach == "outer" and scope.type and self.catalog.implicit_this and self._own_member(scope.type, name):
                if box := self.store.box(this := self._this()):
                    return self.store.set(this, boxes.written(self.store, box, Const(name), value))
                home = scope
                break
            elif reach == "outer" and (scope, name) in self.store.cells:
                home = scope
                break
            elif scope.is_function and not home.is_function:
                home = scope
        is_shared = (home.type or not home.parent) and self.scope is home
        return self.store.set((home, name), self._shared(name, value) if is_shared else value)

    @cached_property
    def _assignments(self) -> Counter[bytes]:
        return Counter(_ASSIGNED.findall(self.source))

    def _shared(self, name: str, value: Value) -> Value:
        """A global or field may have been changed by the time a function reads it."""
        if isinstance(value, Const) and (value == NONE or self._assignments[name.encode()] > 1):
            return Data(name) if value == NONE else HARMLESS
        if (box := self.store.box(value)) and not box.entries and not box.rest:
            self.store.set(value, replace(box, rest=UNKNOWN))
        return value

    def _set_entry(self, place: ir.Expr, key: Value, value: Value, at: Node) -> None:
        owner = self.run(place)
        if (name := literal(key)) and self.library.assign(owner, name, value, at):
            return
        if isinstance(owner, Type) and name:
            self.store.set((owner.scope, name), value)
        elif box := self.store.box(owner := self._mutable(place, owner, at)):
            self.store.set(owner, boxes.written(self.store, box, key, value))

    def _mutable(self, place: ir.Expr, value: Value, at: Node) -> Value:
        """An unknown object gets a box when it is first changed."""
        if not isinstance(value, Data):
            return value
        ref = self.store.new(Box(Kind.OBJECT, rest=value, name=value.name, type=self.types.get(value.name)))
        if isinstance(place, ir.Name | ir.Attr | ir.Index):
            self.bind(place, ref, ir.Assign(place, place, at))
        return ref
