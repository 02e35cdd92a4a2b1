"""Works out what a call calls: a function or class of this file, a function of another, or a library."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from tree_sitter import Node

from bot.validators.injection import ir
from bot.validators.injection.catalogs import conventions
from bot.validators.injection.catalogs.effects import REQUEST, RESPONSE
from bot.validators.injection.models import boxes, containers, guards
from bot.validators.injection.models.invocation import Invocation, path_to
from bot.validators.injection.models.values import (
    HARMLESS,
    NONE,
    UNKNOWN,
    Box,
    Closure,
    Kind,
    Type,
    Value,
    is_role,
    is_tainted,
)

if TYPE_CHECKING:
    from bot.validators.injection.engine.interpreter import Interpreter


class Calls:
    def __init__(self, interpreter: Interpreter) -> None:
        self._interpreter = interpreter
        self._store = interpreter.store
        self._library = interpreter.library
        self._flow = interpreter.flow
        self._variables = interpreter.variables
        self._functions = interpreter.functions
        self._run = interpreter.run

    def run_call(self, node: ir.Call) -> Value:
        callee, receiver, path = self._callee(node)
        args, named = self._arguments(node)
        if not self._flow.alive:
            return NONE
        if isinstance(callee, Type):
            return self._construct(callee, args, named, node.at)
        if isinstance(callee, Closure):
            path = callee.overloads[-1].name.removesuffix("()") or path
        invocation = self._interpreter.built_text.check_call(Invocation(path, receiver, args, node.at, named))
        self._note_check(invocation, is_readable=isinstance(callee, Closure))
        if isinstance(callee, Closure):
            return self._functions.invoke(callee, invocation.args, invocation.named, node.at)
        box = self._store.box(receiver)
        if box and path == f"super.{ir.CONSTRUCTOR}":
            # A base class from elsewhere keeps what it is given.
            kept = self._library.call(Invocation("Wrapper", NONE, args, node.at, named))
            self._store.set(receiver, replace(box, rest=kept))
            return NONE
        if callee and not args and box and box.type:
            return callee  # A record's accessor.
        return self._interpreter.other_files.call(invocation) or self._call_library(node, invocation)

    def _note_check(self, invocation: Invocation, *, is_readable: bool) -> None:
        if conventions.GUARD.search(invocation.method):
            may_throw = not is_readable and bool(conventions.ASSERTION.search(invocation.method))
            self._interpreter.sinks.note_check([invocation.receiver, *invocation.given], may_throw=may_throw)

    def _call_library(self, node: ir.Call, invocation: Invocation) -> Value:
        store = self._store
        if isinstance(node.callee, ir.Attr) and containers.is_mutator(node.callee.name.lower()):
            stores_request_data = any(is_tainted(store.data(arg)) for arg in invocation.args)
            is_known = self._library.knows(invocation.path) or invocation.path.startswith(RESPONSE)
            is_database = bool(conventions.STORE.search(invocation.path.rpartition(".")[0]))
            if stores_request_data and not is_known and not is_database:
                receiver = self._variables.mutable(node.callee.owner, invocation.receiver, node.at)
                invocation = replace(invocation, receiver=receiver)
        if store.box(invocation.receiver):
            note = f"is passed to `{invocation.name}`"
            args = [self._interpreter.position.traced(arg, node.at, note) for arg in invocation.args]
            invocation = replace(invocation, args=args)
        if mapped := self._with_callbacks(invocation):
            return mapped
        result = self._library.call(invocation)
        return store.vetted(result, store.cells) if result else self._flow.leave("throw")

    def _arguments(self, node: ir.Call) -> tuple[list[Value], dict[str, Value]]:
        """Values whose place is not known go under the name `**`."""
        named = {name: self._run(value) for name, value in node.named}
        positional = []
        for arg in node.args:
            box = self._store.box(self._run(arg)) if isinstance(arg, ir.Spread) else None
            if box and box.kind is Kind.MAP:
                named |= {str(key): value for key, value in box.entries.items()}
                if box.rest:
                    named["**"] = box.rest
            else:
                positional.append(arg)
        args, rest = self._interpreter.expressions.spread(positional)
        if rest:
            named["**"] = rest
        return args, named

    def _callee(self, node: ir.Call) -> tuple[Value | None, Value, str]:
        """Returns what the file defines for this call, if anything, with the receiver and the dotted path."""
        target = node.callee
        if isinstance(target, ir.Attr):
            return self._method(target)
        if _is_super(target):
            return self._overridden(ir.CONSTRUCTOR), NONE, "super"
        callee = self._run(target)
        path = self._store.name_of(callee)
        if isinstance(target, ir.Name | ir.External) and is_role(path):
            return None, NONE, target.id if isinstance(target, ir.Name) else target.path
        if isinstance(target, ir.Name):
            is_known = self._library.knows(path) or conventions.effect_by_name(path)
            if isinstance(callee, Closure) or (not is_known and conventions.effect_by_name(target.id)):
                path = target.id
        return callee, callee if is_tainted(callee) else NONE, path

    def _method(self, target: ir.Attr) -> tuple[Value | None, Value, str]:
        variables = self._variables
        if _is_super(target.owner):
            return self._overridden(target.name), variables.this() or NONE, path_to("super", target.name)
        receiver = self._run(target.owner)
        method = variables.defined_member(receiver, f"{target.name}()") or variables.defined_member(
            receiver, target.name
        )
        if isinstance(receiver, Closure) and target.name not in ("bind", "call"):
            method = receiver
        return method, receiver, path_to(self._store.name_of(receiver), target.name)

    def _overridden(self, name: str) -> Value | None:
        kind = next((scope.type for scope in self._variables.scopes() if scope.type), None)
        if kind is None:
            return None
        this = self._variables.this()
        return self._variables.inherited(kind, f"{name}()", this, 1) or self._variables.inherited(kind, name, this, 1)

    def _construct(self, kind: Type, args: Sequence[Value], named: Mapping[str, Value], at: Node) -> Value:
        box = Box(Kind.OBJECT, name="self", type=kind)
        this = self._store.new(box)
        constructor = self._variables.inherited(kind, ir.CONSTRUCTOR, this)
        if isinstance(constructor, Closure):
            self._functions.invoke(constructor, args, named, at)
            return this
        # A record or data class: the arguments are its fields, in order.
        targets = [member.target for member in kind.definition.members if isinstance(member, ir.Assign)]
        fields = [target.id for target in targets if isinstance(target, ir.Name)]
        entries: dict[Hashable, Value] = dict([*zip(fields, args, strict=False), *named.items()])
        extra = args[len(fields) :]
        self._store.set(this, replace(box, entries=entries, rest=self._store.join(extra) if extra else None))
        return this

    def _with_callbacks(self, invocation: Invocation) -> Value | None:
        """Runs the functions handed to an unknown call. For `map` and its kin, the result is what they return."""
        store, method = self._store, invocation.method
        callbacks = [arg for arg in invocation.given if isinstance(arg, Closure)]
        if not callbacks and method not in ("map", "select"):
            return None
        source = self._source_of_elements(invocation)
        box = store.box(source)
        element = source if is_tainted(source) else UNKNOWN
        if box:
            element = boxes.anything_in(store, box)
        paths: list[Callable[[], Value]] = [
            partial(self._functions.call_back, callback, element, invocation.at) for callback in callbacks
        ]
        if not callbacks and (name := store.name_of(invocation.arg(0))) and self._library.knows(name):
            paths = [lambda: self._library.call(Invocation(name, NONE, [element], invocation.at)) or NONE]
        result = self._flow.any_of([*paths, lambda: NONE])
        if method in ("allmatch", "all", "every") and len(invocation.args) == 1:
            return guards.verdict(guards.implied(result, True))
        if paths and method in ("map", "select", "flatmap", "then"):
            return result if method == "then" or not box else boxes.new_list(store, (), result)
        if callbacks and method in ("replace", "replaceall", "sub", "computeifabsent"):
            made = result if store.box(result) or method == "computeifabsent" else HARMLESS
            args = [made if isinstance(arg, Closure) else arg for arg in invocation.args]
            return self._library.call(replace(invocation, args=args))
        return None

    def _source_of_elements(self, invocation: Invocation) -> Value:
        if invocation.path.startswith(REQUEST):
            return self._library.call(invocation) or NONE
        is_global_map = invocation.receiver == NONE and invocation.method == "map"
        return invocation.arg(1) if is_global_map else invocation.receiver


def _is_super(node: ir.Expr) -> bool:
    node = node.callee if isinstance(node, ir.Call) else node
    return isinstance(node, ir.Name) and node.id == "super"
