"""Operators, literal containers, and definitions of functions and classes."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from bot.validators.injection import ir
from bot.validators.injection.catalogs.effects import Makes
from bot.validators.injection.models import boxes, guards, operators
from bot.validators.injection.models.propagation import concatenated, mixed
from bot.validators.injection.models.values import (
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
)

if TYPE_CHECKING:
    from bot.validators.injection.engine.interpreter import Interpreter

_MOST_OVERLOADS = 20


class Expressions:
    def __init__(self, interpreter: Interpreter) -> None:
        self._interpreter = interpreter
        self._store = interpreter.store
        self._catalog = interpreter.catalog
        self._run = interpreter.run

    def run_operator(self, node: ir.Op) -> Value:
        if node.symbol in ("and", "or"):
            return self._interpreter.flow.short_circuit(node.operands, stops_at=node.symbol == "or")
        if node.symbol == "global":
            scope = next(scope for scope in self._interpreter.variables.scopes() if scope.is_function)
            scope.globals |= {name.id for name in node.operands if isinstance(name, ir.Name)}
            return NONE
        values = [self._run(operand) for operand in node.operands]
        match node.symbol:
            case "concat":
                return concatenated(map(self._store.flat, values))
            case "mix":
                return mixed(map(self._store.data, values))
            case "not" if values:
                return guards.negated(values[0])
            case "in" | "not in":
                self._note_membership_test(values)
        result = values[0] if values else UNKNOWN
        for value in values[1:]:
            result = operators.apply(self._store, node.symbol, result, value, divides_whole=self._catalog.divides_whole)
        return result

    def _note_membership_test(self, values: Sequence[Value]) -> None:
        # `"name" in request.args` asks what was sent, and checks none of it.
        texts = [value for value in values if isinstance(value, Data) and value.form is not Form.STRUCTURED]
        self._interpreter.sinks.note_check(texts)

    def spread(self, nodes: Sequence[ir.Expr]) -> tuple[list[Value], Value | None]:
        """Returns the values whose position is known, and all the others as one."""
        values: list[Value] = []
        rest: Value | None = None
        for node in nodes:
            value = self._run(node)
            known, more = boxes.elements(self._store, value) if isinstance(node, ir.Spread) else ([value], None)
            if rest:
                rest = self._store.join([rest, *known, more])
            else:
                values += known
                rest = more
        return values, rest

    def run_items(self, node: ir.Items) -> Value:
        return boxes.new_list(self._store, *self.spread(node.items), Kind.TUPLE if node.is_tuple else Kind.LIST)

    def run_table(self, node: ir.Table) -> Value:
        store = self._store
        effect = self._catalog.find(node.type)
        if isinstance(effect, Makes):
            return store.new(Box(Kind[effect.kind], rest=Const("")))
        kind = Kind.OBJECT if node.type else Kind.MAP
        box = Box(kind, name=node.type, type=self._interpreter.file.types.get(node.type))
        # Constant keys are gathered, so that a large table is not copied once for each of them.
        entries: dict[Hashable, Value] = {}
        for key_node, value_node in node.pairs:
            key, value = self._run(key_node), self._run(value_node)
            if isinstance(key, Const):
                entries[key.value] = value
                continue
            box = replace(box, entries={**box.entries, **entries})
            entries = {}
            is_spread = isinstance(value_node, ir.Spread)
            box = boxes.merged(store, box, value) if is_spread else boxes.written(store, box, key, value)
        return store.new(replace(box, entries={**box.entries, **entries}))

    def define_function(self, node: ir.Function) -> Value:
        scope = self._interpreter.scope
        closure = Closure((node,), scope)
        self._interpreter.defined.append(closure)
        if node.name:
            earlier = self._store.value((scope, node.name))
            overloads = earlier.overloads if isinstance(earlier, Closure) and self._catalog.implicit_this else ()
            self._store.set((scope, node.name), Closure((*overloads[-_MOST_OVERLOADS:], node), scope))
        return closure

    def define_class(self, node: ir.Class) -> Value:
        interpreter = self._interpreter
        outer = interpreter.scope
        interpreter.scope = Scope(outer)
        kind = Type(node, interpreter.scope)
        interpreter.scope.type = kind
        interpreter.file.types[node.name or "<anonymous>"] = kind
        for member in sorted(node.members, key=lambda member: not isinstance(member, ir.Function | ir.Class)):
            self._run(member)
            interpreter.flow.alive = True
        interpreter.scope = outer
        return kind
