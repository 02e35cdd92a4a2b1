"""What names and members stand for, and what assigning to them does."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from tree_sitter import Node

from bot.validators.injection import ir
from bot.validators.injection.catalogs.conventions import STORE
from bot.validators.injection.catalogs.effects import REQUEST
from bot.validators.injection.models import boxes
from bot.validators.injection.models.invocation import Invocation, path_to
from bot.validators.injection.models.propagation import held_by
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
)

if TYPE_CHECKING:
    from bot.validators.injection.engine.interpreter import Interpreter

_PAIR_MEMBERS = {"Key": 0, "Value": 1}
_BASES = 20


class Variables:
    def __init__(self, interpreter: Interpreter) -> None:
        self._interpreter = interpreter
        self._store = interpreter.store
        self._catalog = interpreter.catalog
        self._library = interpreter.library
        self._position = interpreter.position
        self._run = interpreter.run

    def scopes(self) -> Iterator[Scope]:
        """Yields the current scope, and then those around it."""
        scope: Scope | None = self._interpreter.scope
        while scope:
            yield scope
            scope = scope.parent

    def run_external(self, node: ir.External) -> Value:
        return self._type_named(node.path) or self._library.external(node.path, node.at)

    def run_attribute(self, node: ir.Attr) -> Value:
        return self._member(self._run(node.owner), node.name, node.at)

    def this(self) -> Value | None:
        return next(filter(None, (self._store.value((scope, "this")) for scope in self.scopes())), None)

    def run_name(self, node: ir.Name) -> Value:
        for scope in self.scopes():
            if scope.type and scope is not self._interpreter.scope:
                value = self._own_member(scope.type, node.id) if self._catalog.implicit_this else None
            else:
                value = self._store.value((scope, node.id))
            if value:
                return self._store.vetted(value, self._store.cells)
        if node.id == "super" and (this := self.this()):
            return this
        return self._interpreter.file.types.get(node.id) or self._library.external(node.id.removesuffix("()"), node.at)

    def _own_member(self, owner: Type, name: str) -> Value | None:
        this = self.this()
        box = self._store.box(this)
        if box and box.type and owner in self._lineage(box.type):
            return box.entries.get(name) or self.inherited(box.type, name, this)
        return self.inherited(owner, name, None)

    def _type_named(self, path: str) -> Type | None:
        return (
            self._interpreter.file.types.get(path.rpartition(".")[2])
            if self._catalog.implicit_this
            else self._interpreter.file.types.get(path)
        )

    def _lineage(self, kind: Type) -> list[Type]:
        lineage = [kind]
        for known in lineage:
            bases = filter(None, map(self._type_named, known.definition.bases))
            lineage += [base for base in bases if base not in lineage and len(lineage) < _BASES]
        return lineage

    def inherited(self, kind: Type, name: str, this: Value | None, skip: int = 0) -> Value | None:
        for owner in self._lineage(kind)[skip:]:
            if value := self._store.value((owner.scope, name)):
                return replace(value, this=this) if isinstance(value, Closure) else value
        return None

    def defined_member(self, owner: Value, name: str) -> Value | None:
        """A field that was set, or a member of a class in this file."""
        box = self._store.box(owner)
        if box and (value := box.entries.get(_PAIR_MEMBERS.get(name) if box.kind is Kind.TUPLE else name)):
            return value
        if isinstance(owner, Type):
            return self.inherited(owner, name, None)
        kind = box.type if box else self._interpreter.file.types.get(self._store.name_of(owner))
        return self.inherited(kind, name, owner) if kind else None

    def _member(self, owner: Value, name: str, at: Node) -> Value:
        if value := self.defined_member(owner, name):
            if isinstance(value, Closure) and "property" in value.overloads[0].marks:
                return self._interpreter.functions.invoke(value, (), {}, at)
            return self._store.vetted(value, self._store.cells)
        box = self._store.box(owner)
        if name in ("length", "Length", "Count"):
            return self._library.call(Invocation(".length", owner, (), at)) or HARMLESS
        data = self._store.data(box.rest or UNKNOWN) if box and not box.is_sequence else self._store.data(owner)
        return self._library.external(path_to(self._store.name_of(owner), name), at, data)

    def run_index(self, node: ir.Index) -> Value:
        owner, key = self._run(node.owner), self._run(node.key)
        if self._store.name_of(owner) == REQUEST and isinstance(node.owner, ir.Name | ir.Attr):
            owner = self._member(owner, "Item", node.owner.at)
        return self._store.vetted(boxes.read(self._store, owner, key), self._store.cells)

    def run_assignment(self, node: ir.Assign) -> Value:
        value = self._run(node.value)
        if node.type:
            value = self._library.declared(value, node.type, node.at)
        self.bind(node.target, value, node)
        return value

    def bind(self, target: ir.Expr, value: Value, how: ir.Assign | ir.Each) -> None:
        match target:
            case ir.Name(name):
                self._bind_name(name, value, how)
            case ir.Attr(owner, name):
                self._set_entry(
                    owner, Const(name), self._position.traced(value, how.at, f"is stored in `{name}`"), how.at
                )
            case ir.Index(owner, key):
                self._set_entry(owner, self._run(key), self._position.traced(value, how.at, "is stored by key"), how.at)
            case ir.Items(items):
                self._unpack(items, value, how)
            case ir.Table(pairs):
                for key, item in pairs:
                    name = literal(self._run(key)) or ""
                    self.bind(item, self._member(value, name, how.at) if name else value, how)
            case ir.Spread(inner):
                self.bind(inner, value, how)

    def _bind_name(self, name: str, value: Value, how: ir.Assign | ir.Each) -> None:
        if isinstance(how, ir.Each) and how.type:
            value = self._library.declared(value, how.type, how.at)
        if isinstance(value, Data) and value.form is Form.OPAQUE and not value.flows and STORE.search(name):
            value = replace(value, name=name)
        is_temporary = "<" in name
        if not is_temporary:
            value = self._position.traced(held_by(value, name), how.at, f"is assigned to `{name}`")
        self._set(name, value, how.reach)

    def _unpack(self, targets: Sequence[ir.Expr], value: Value, how: ir.Assign | ir.Each) -> None:
        stars = [position for position, target in enumerate(targets) if isinstance(target, ir.Spread)]
        star = stars[0] if stars else len(targets)
        for position, target in enumerate(targets):
            if isinstance(value, Data) and not value.flows:
                part: Value = value
            elif position < star:
                part = boxes.read(self._store, value, Const(position))
            elif position == star:
                part = boxes.between(self._store, value, star, len(targets) - star - 1)
            else:
                part = boxes.read(self._store, value, Const(position - len(targets)))
            self.bind(target, part, how)

    def _set(self, name: str, value: Value, reach: ir.Reach) -> None:
        home = self._home_of(name, reach)
        if home.type and home is not self._interpreter.scope and (box := self._store.box(self.this())):
            self._store.set(self.this(), boxes.written(self._store, box, Const(name), value))
            return
        is_shared = (home.type or not home.parent) and self._interpreter.scope is home
        self._store.set((home, name), self._shared(name, value) if is_shared else value)

    def _home_of(self, name: str, reach: ir.Reach) -> Scope:
        """Returns the scope in which an assignment binds this name."""
        home = self._interpreter.scope
        if reach == "block":
            return home
        for scope in self.scopes():
            if reach == "function" and (scope.is_function or scope.type):
                home = scope
                if name not in scope.globals:
                    break
                reach = "outer"
            elif reach == "outer" and self._declares(scope, name):
                return scope
            elif scope.is_function and not home.is_function:
                home = scope
        return home

    def _declares(self, scope: Scope, name: str) -> bool:
        if scope.type and self._catalog.implicit_this:
            return self._own_member(scope.type, name) is not None
        return (scope, name) in self._store.cells

    def _shared(self, name: str, value: Value) -> Value:
        """A global or field may have been changed by the time a function reads it."""
        if value == NONE:
            return Data(name)
        if isinstance(value, Const) and self._interpreter.file.is_reassigned(name):
            return HARMLESS
        if (box := self._store.box(value)) and not box.entries and not box.rest:
            self._store.set(value, replace(box, rest=UNKNOWN))
        return value

    def _set_entry(self, place: ir.Expr, key: Value, value: Value, at: Node) -> None:
        owner = self._run(place)
        if (name := literal(key)) and self._library.assign(owner, name, value, at):
            return
        if name and isinstance(owner, Data):
            self._interpreter.built_text.check_markup(value, f"`{name}`" if name.isidentifier() else "an entry", at)
        if isinstance(owner, Type) and name:
            self._store.set((owner.scope, name), value)
            return
        owner = self.mutable(place, owner, at)
        if box := self._store.box(owner):
            self._store.set(owner, boxes.written(self._store, box, key, value))

    def mutable(self, place: ir.Expr, value: Value, at: Node) -> Value:
        """An unknown object gets a box when it is first changed."""
        if not isinstance(value, Data):
            return value
        ref = self._store.new(
            Box(Kind.OBJECT, rest=value, name=value.name, type=self._interpreter.file.types.get(value.name))
        )
        if isinstance(place, ir.Name | ir.Attr | ir.Index):
            self.bind(place, ref, ir.Assign(place, place, at))
        return ref
