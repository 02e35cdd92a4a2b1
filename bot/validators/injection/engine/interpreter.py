"""Literals, operators, definitions and calls."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from tree_sitter import Node

from bot.validators.injection import ir
from bot.validators.injection.catalogs.conventions import effect_by_name
from bot.validators.injection.catalogs.effects import REQUEST, Catalog, Makes
from bot.validators.injection.engine.variables import Variables
from bot.validators.injection.models import boxes, containers, guards, operators
from bot.validators.injection.models.invocation import Invocation, path_to
from bot.validators.injection.models.store import Store
from bot.validators.injection.models.values import (
    HARMLESS,
    NONE,
    UNKNOWN,
    Box,
    Closure,
    Const,
    Kind,
    Scope,
    Type,
    Value,
    concatenated,
    is_tainted,
    mixed,
    passing,
)

_OVERLOADS = 20


class Interpreter(Variables):
    """A subclass decides how the file's own functions are called."""

    def __init__(self, catalog: Catalog, source: bytes, store: Store) -> None:
        super().__init__(catalog, source, store)
        self.defined: list[Closure] = []
        self.handlers |= {
            ir.Lit: lambda node: Const(node.value),
            ir.Call: self._call,
            ir.Op: self._op,
            ir.Spread: lambda node: self.run(node.value),
            ir.Items: self._items,
            ir.Table: self._table,
            ir.Function: self._function,
            ir.Class: self._class,
        }

    def call_back(self, closure: Closure, data: Value, at: Node) -> Value:
        raise NotImplementedError

    def _op(self, node: ir.Op) -> Value:
        if node.symbol in ("and", "or"):
            return self.short_circuit(node.operands, stops_at=node.symbol == "or")
        if node.symbol == "global":
            scope = next(scope for scope in self._scopes() if scope.is_function)
            scope.globals |= {name.id for name in node.operands if isinstance(name, ir.Name)}
            return NONE
        values = [self.run(operand) for operand in node.operands]
        match node.symbol:
            case "concat":
                return concatenated(map(self.store.flat, values))
            case "mix":
                return mixed(map(self.store.data, values))
            case "not" if values:
                return guards.negated(values[0])
        result = values[0] if values else UNKNOWN
        for value in values[1:]:
            result = operators.apply(self.store, node.symbol, result, value, divides_whole=self.catalog.divides_whole)
        return result

    def _spread(self, nodes: Sequence[ir.Expr]) -> tuple[list[Value], Value | None]:
        """The values whose position is known, and all others as one."""
        values: list[Value] = []
        rest: Value | None = None
        for node in nodes:
            value = self.run(node)
            known, more = boxes.elements(self.store, value) if isinstance(node, ir.Spread) else ([value], None)
            if rest:
                rest = self.store.join([rest, *known, more])
            else:
                values += known
                rest = more
        return values, rest

    def _items(self, node: ir.Items) -> Value:
        return boxes.new_list(self.store, *self._spread(node.items), Kind.TUPLE if node.is_tuple else Kind.LIST)

    def _table(self, node: ir.Table) -> Value:
        if isinstance(makes := self.catalog.find(node.type), Makes):
            return self.store.new(Box(Kind[makes.kind], rest=Const("")))
        entries: dict[Hashable, Value] = {}
        box = Box(Kind.OBJECT if node.type else Kind.MAP, name=node.type, type=self.types.get(node.type))
        for key_node, value_node in node.pairs:
            key, value = self.run(key_node), self.run(value_node)
            if isinstance(key, Const):
                entries[key.value] = value
                continue
            box, entries = replace(box, entries={**box.entries, **entries}), {}
            is_spread = isinstance(value_node, ir.Spread)
            box = boxes.merged(self.store, box, value) if is_spread else boxes.written(self.store, box, key, value)
        return self.store.new(replace(box, entries={**box.entries, **entries}))

    def _function(self, node: ir.Function) -> Value:
        self.defined.append(closure := Closure((node,), self.scope))
        if node.name:
            earlier = self.store.value((self.scope, node.name))
            overloads = earlier.overloads if isinstance(earlier, Closure) and self.catalog.implicit_this else ()
            self.store.set((self.scope, node.name), Closure((*overloads[-_OVERLOADS:], node), self.scope))
        return closure

    def _class(self, node: ir.Class) -> Value:
        outer = self.scope
        self.scope = Scope(outer)
        self.scope.type = self.types[node.name or "<anonymous>"] = kind = Type(node, self.scope)
        for member in sorted(node.members, key=lambda member: not isinstance(member, ir.Function | ir.Class)):
            self.run(member)
            self.alive = True
        self.scope = outer
        return kind

    def _arguments(self, node: ir.Call) -> tuple[list[Value], dict[str, Value]]:
        """Values whose place is not known go under the name `**`."""
        named = {name: self.run(value) for name, value in node.named}
        positional = []
        for arg in node.args:
            if isinstance(arg, ir.Spread) and (box := self.store.box(self.run(arg))) and box.kind is Kind.MAP:
                named |= {str(key): value for key, value in box.entries.items()} | (
                    {"**": box.rest} if box.rest else {}
                )
            else:
                positional.append(arg)
        args, rest = self._spread(positional)
        return args, named | {"**": rest} if rest else named

    def _call(self, node: ir.Call) -> Value:
        callee, receiver, path = self._callee(node)
        args, named = self._arguments(node)
        if not self.alive:
            return NONE
        if isinstance(callee, Closure):
            return self.invoke(callee, args, named, node.at)
        if isinstance(callee, Type):
            return self._construct(callee, args, named, node.at)
        if path == f"super.{ir.CONSTRUCTOR}" and (box := self.store.box(receiver)):
            # A base class from elsewhere keeps what it is given.
            kept = self.library.call(Invocation("Wrapper", NONE, args, node.at, named))
            self.store.set(receiver, replace(box, rest=kept))
            return NONE
        if callee and not args and (box := self.store.box(receiver)) and box.type:
            return callee  # A record's accessor.
        if isinstance(node.callee, ir.Attr) and containers.is_mutator(node.callee.name.lower()):
            is_changed = any(is_tainted(self.store.data(arg)) for arg in args) and not self.library.knows(path)
            receiver = self._mutable(node.callee.owner, receiver, node.at) if is_changed else receiver
        if self.store.box(receiver):
            args = [passing(arg, ir.line_of(node.at), f"is passed to `{path.rpartition('.')[2]}`") for arg in args]
        invocation = Invocation(path, receiver, args, node.at, named)
        if mapped := self._with_callbacks(invocation):
            return mapped
        result = self.library.call(invocation)
        return self.store.vetted(result, self.store.cells) if result else self.leave("throw")

    def _callee(self, node: ir.Call) -> tuple[Value | None, Value, str]:
        """What the file defines for this call, if anything; else the receiver and the path."""
        target = node.callee
        if isinstance(target, ir.Attr):
            if _is_super(target.owner):
                return self._overridden(target.name), self._this() or NONE, path_to("super", target.name)
            receiver = self.run(target.owner)
            found = self._defined_member(receiver, f"{target.name}()") or self._defined_member(receiver, target.name)
            if isinstance(receiver, Closure) and target.name not in ("bind", "call"):
                found = receiver
            return found, receiver, path_to(self.store.name_of(receiver), target.name)
        if _is_super(target):
            return self._overridden(ir.CONSTRUCTOR), NONE, "super"
        callee = self.run(target)
        if isinstance(target, ir.Name | ir.External) and self.store.name_of(callee).startswith("<"):
            return None, NONE, target.id if isinstance(target, ir.Name) else target.path
        path = self.store.name_of(callee)
        if isinstance(target, ir.Name) and not (self.library.knows(path) or effect_by_name(path)):
            path = target.id if effect_by_name(target.id) else path
        return callee, callee if is_tainted(callee) else NONE, path

    def _overridden(self, name: str) -> Value | None:
        kind = next((scope.type for scope in self._scopes() if scope.type), None)
        this = self._this()
        return kind and (self._inherited(kind, f"{name}()", this, 1) or self._inherited(kind, name, this, 1))

    def _construct(self, kind: Type, args: Sequence[Value], named: Mapping[str, Value], at: Node) -> Value:
        this = self.store.new(box := Box(Kind.OBJECT, name="self", type=kind))
        if isinstance(constructor := self._inherited(kind, ir.CONSTRUCTOR, this), Closure):
            self.invoke(constructor, args, named, at)
        else:
            # A record or data class: the arguments are its fields, in order.
            fields = [
                m.target.id
                for m in kind.definition.members
                if isinstance(m, ir.Assign) and isinstance(m.target, ir.Name)
            ]
            entries: dict[Hashable, Value] = dict([*zip(fields, args, strict=False), *named.items()])
            extra = args[len(fields) :]
            self.store.set(this, replace(box, entries=entries, rest=self.store.join(extra) if extra else None))
        return this

    def _with_callbacks(self, invocation: Invocation) -> Value | None:
        """Runs the functions handed to an unknown call. For `map` and its kin, the result is what they return."""
        callbacks = [arg for arg in invocation.given if isinstance(arg, Closure)]
        if not callbacks and invocation.method not in ("map", "select"):
            return None
        store, method = self.store, invocation.method
        is_global_map = invocation.receiver == NONE and method == "map"
        source = invocation.arg(1) if is_global_map else invocation.receiver
        if invocation.path.startswith(REQUEST):
            source = self.library.call(invocation) or NONE
        box = store.box(source)
        data = boxes.anything_in(store, box) if box else source if is_tainted(source) else UNKNOWN
        paths: list[Callable[[], Value]] = [partial(self.call_back, one, data, invocation.at) for one in callbacks]
        if not callbacks and (name := store.name_of(invocation.arg(0))) and self.library.knows(name):
            paths = [lambda: self.library.call(Invocation(name, NONE, [data], invocation.at)) or NONE]
        result = self.any_of([*paths, lambda: NONE])
        if method in ("allmatch", "all", "every") and len(invocation.args) == 1:
            return guards.verdict(guards.implied(result, True))
        if paths and method in ("map", "select", "flatmap", "then"):
            return result if method == "then" or not box else boxes.new_list(store, (), result)
        if callbacks and method in ("replace", "replaceall", "sub", "computeifabsent"):
            made = result if store.box(result) or method == "computeifabsent" else HARMLESS
            args = [made if isinstance(arg, Closure) else arg for arg in invocation.args]
            return self.library.call(replace(invocation, args=args))
        return None


def _is_super(node: ir.Expr) -> bool:
    node = node.callee if isinstance(node, ir.Call) else node
    return isinstance(node, ir.Name) and node.id == "super"
