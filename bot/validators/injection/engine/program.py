"""Runs a whole file: its top level, then each function as if a framework had called it."""

from __future__ import annotations

import re
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial

from tree_sitter import Node

from bot.validators.injection import ir
from bot.validators.injection.catalogs import effects
from bot.validators.injection.catalogs.effects import HTML, REQUEST, Catalog, Route, Sink
from bot.validators.injection.engine.call_graph import Trail, callers_by_name
from bot.validators.injection.engine.interpreter import Interpreter
from bot.validators.injection.models import boxes
from bot.validators.injection.models.invocation import Invocation
from bot.validators.injection.models.library import FIXED_PATH
from bot.validators.injection.models.store import Cell, Store
from bot.validators.injection.models.values import (
    HARMLESS,
    NONE,
    TRUE,
    UNKNOWN,
    Box,
    Closure,
    Data,
    Form,
    Kind,
    Scope,
    Value,
    is_tainted,
    mixed,
    passing,
    request_data,
)

_CALLS_PER_ENTRY = 200
_CALLS_FOR_WARNINGS = 8
_SMALL = 400
"""The size in bytes of a function that is cheap to follow."""
_WRITES = re.compile(rb"\.(?:print(?:ln|f)?|write|append|format)\(")
_RETURNED_PAGE = Sink(HTML, is_body=True, text_only=True)
_PRODUCES_OTHER = re.compile(r"(?i)produces(?![^)]*html)")
_REGISTERED = re.compile(rb"add_url_rule\(([^()]*+)")
_FIXED_ROUTE = re.compile(r"""\.(?:route|get|post|put|patch|delete)\(\s*(['"])[^'"<{]*\1\s*[,)]""")


class Program(Interpreter):
    def __init__(self, catalog: Catalog, source: bytes, sinks: Sequence[int], inputs: Sequence[int]) -> None:
        super().__init__(catalog, source, Store(fuel=500_000 + 4 * len(source)))
        self._sinks, self._inputs = Trail(sinks), Trail(inputs)
        self._has_inputs = bool(inputs)
        """Whether the function being run can come by request data. If not, it is run only for warnings."""
        self._entered: set[ir.Function] = set()
        self._callbacks: set[ir.Function] = set()
        self._outermost: tuple[ir.Function, ...] = ()
        self._active: set[ir.Function] = set()
        self._returns_page = False
        self._calls_in_file = 4_000 + len(source) // 400
        self._calls_in_entry = _CALLS_PER_ENTRY
        self._summaries: dict[Hashable, Value] = {}

    def analyse(self, top: ir.Expr) -> None:
        self.sinks.start_response()
        self._calls_in_entry = _CALLS_PER_ENTRY if self._has_inputs else _CALLS_FOR_WARNINGS
        self.run(top)
        self._enter_defined(0, sees_inputs=False)

    def _enter_defined(self, mark: int, *, sees_inputs: bool) -> None:
        """Runs those of the functions defined since the mark that can lead to a finding."""
        defined, self.defined = [one for one in self.defined if one.overloads[0] not in self._entered], []
        if not defined:
            return
        writers = {closure for closure in defined if self._holds_sink(closure)}
        readers: set[Closure] = set()
        if self._inputs.offsets:
            sees_inputs = sees_inputs or any(map(_is_input, self.store.since(mark).values()))
            callers = callers_by_name(defined)
            self.store.spend(len(callers) // 8)
            readers = {one for one in defined if sees_inputs or self._reads_input(one)}
            readers = self._inputs.with_callers(readers, callers)
            writers |= self._sinks.with_callers(writers, callers) & readers
        for closure in defined:
            if closure in writers and (function := closure.overloads[0]) not in self._entered:
                self._entered.add(function)
                self._has_inputs, start = closure in readers, self.store.mark()
                self._enter(closure, function)
                self._enter_defined(start, sees_inputs=sees_inputs)
                self.store.rewind(start)

    def _reads_input(self, closure: Closure) -> bool:
        function, route = closure.overloads[0], self._route_of(closure)[0]
        is_given = any(_is_input(self._given(param, function, route)) for param in function.params)
        return bool(route) or is_given or self._inputs.crosses(function)

    def _holds_sink(self, closure: Closure) -> bool:
        function = closure.overloads[0]
        if self._sinks.crosses(function):
            return True
        # A writer or response may have been got elsewhere, and a handler's `return` is a sink too.
        is_method = closure.scope.type and self.catalog.implicit_this and _WRITES.search(function.at.text or b"")
        return bool(self._inputs.offsets and (is_method or self._route_of(closure)[1]))

    def _route_of(self, closure: Closure) -> tuple[Route | None, bool]:
        """Its kind of route, if it is a handler, and whether a string that it returns is a page."""
        if not self._routes:
            return None, False
        marks = self._marks(closure, closure.overloads[0])
        route = next((route for route in self._routes if re.search(route.marks, marks)), None)
        is_page = route and route.returns_html is not None and re.search(route.returns_html, marks)
        return route, bool(is_page) and not _PRODUCES_OTHER.search(marks)

    def _enter(self, closure: Closure, function: ir.Function) -> None:
        route, self._returns_page = self._route_of(closure)
        marks, self._outermost = function.marks, (function,)
        self.alive, self.landings, self._active = True, {}, {function}
        self._calls_in_entry = _CALLS_PER_ENTRY if self._has_inputs else _CALLS_FOR_WARNINGS
        self.sinks.start_response()
        if route and len(_FIXED_ROUTE.findall(marks)) == len(re.findall(route.marks, marks)) > 0:
            self.store.set(FIXED_PATH, TRUE)
        self._open(closure, function, [self._given(param, function, route) for param in function.params])
        self.run(function.body)

    @cached_property
    def _routes(self) -> list[Route]:
        return [route for route in self.catalog.routes if route.file.encode() in self.source]

    @cached_property
    def _registered(self) -> set[bytes]:
        return {word for arguments in _REGISTERED.findall(self.source) for word in re.findall(rb"\w+", arguments)}

    def _marks(self, closure: Closure, function: ir.Function) -> str:
        """Those of the function, a null character, and those of its class."""
        marks = function.marks + " add_url_rule" * (function.name.encode() in self._registered)
        if not (kind := closure.scope.type) or function.name == ir.CONSTRUCTOR:
            return marks
        is_verb = function.name in ("get", "post", "put", "patch", "delete") or self.catalog.implicit_this
        owner = re.sub(r"@\w*Mapping\b|\[Route\b", "", kind.definition.marks)
        return f"{marks}\0{owner} {' '.join(kind.definition.bases) * is_verb}"

    def _given(self, param: ir.Param, function: ir.Function, route: Route | None) -> Value:
        """What a parameter holds when the caller is not in sight."""
        keys = [*(f"@{word}" for word in re.findall(r"\w+", param.marks)), param.type, param.name]
        effect = next(filter(None, (self.catalog.find(key, self.catalog.parameters) for key in keys)), None)
        if isinstance(effect, effects.Is):
            return Data(effect.role)
        is_bound = route and re.fullmatch(route.binds, param.type) and _is_from_request(param, function.marks)
        if effect or is_bound:
            return Data("", request_data(f"the parameter `{param.name}`", ir.line_of(function.at)), doubt=0)
        return Data("" if self.catalog.find(param.name) else param.name)

    def _open(self, closure: Closure, function: ir.Function, values: Sequence[Value]) -> None:
        """Starts the function's scope."""
        self.scope = Scope(closure.scope, is_function=True)
        if function.self_name:
            this = closure.this or self.store.new(Box(Kind.OBJECT, name="self", type=closure.scope.type))
            for name in {function.self_name, "this"}:
                self.store.set((self.scope, name), this)
        for param, value in zip(function.params, values, strict=True):
            value = self.library.declared(value, param.type, function.at) if param.type else value
            if param.name:
                self.store.set((self.scope, param.name), value)
            else:
                self.bind(param.target, value, ir.Assign(param.target, ir.NOTHING, function.at, "block"))

    def jump(self, node: ir.Jump) -> Value:
        value = self.run(node.value)
        if node.way == "return" and self._returns_page and len(self._active) == 1 and self.alive:
            self.sinks.reach(_RETURNED_PAGE, Invocation("return", NONE, [value], node.at))
        return self.leave(node.way, value)

    def invoke(self, closure: Closure, args: Sequence[Value], named: Mapping[str, Value], at: Node) -> Value:
        fitting = [one for one in closure.overloads if len(one.params) == len(args) + len(named)]
        functions = [one for one in fitting if one not in self._active] or fitting[-1:] or closure.overloads[-1:]
        calls = [partial(self._follow, closure, function, args, named, at) for function in functions]
        return calls[0]() if len(calls) == 1 else self.any_of(calls)

    def call_back(self, closure: Closure, data: Value, at: Node) -> Value:
        function = closure.overloads[-1]
        given = [self._given(param, function, None) for param in function.params]
        is_handler = any(self.store.name_of(value).startswith("<") for value in given[:2]) and len(given) > 1
        is_routed = any(re.search(route.marks, function.marks) for route in self._routes)
        if not is_tainted(self.store.data(data)) and (is_handler or is_routed or not self._active or function.name):
            return UNKNOWN
        if not function.name:
            if not self._has_inputs and not self._holds_sink(closure) and _size(function) > _SMALL:
                return UNKNOWN
            self._entered.add(function)
            self._callbacks.add(function)
        if data is not UNKNOWN:
            given = [UNKNOWN if param.name in ("err", "error") else data for param in function.params]
        return self.invoke(closure, given, {}, at)

    def _follow(
        self, closure: Closure, function: ir.Function, args: Sequence[Value], named: Mapping[str, Value], at: Node
    ) -> Value:
        name = function.name.removesuffix("()")
        note = "is passed on" if name in ("", ir.CONSTRUCTOR) else f"is passed to `{name}`"
        values = [passing(value, ir.line_of(at), note) for value in self._matched(function, args, named)]
        if function in self._active or not self._is_worth_following(closure, function, values):
            return mixed([*map(self.store.data, values), UNKNOWN])
        self._calls_in_file -= 1
        self._calls_in_entry -= 1
        if min(self._calls_in_file, self._calls_in_entry) >= 0:
            return self._inline(closure, function, values)
        return self._summarise(closure, function, values)

    def _is_worth_following(self, closure: Closure, function: ir.Function, values: Sequence[Value]) -> bool:
        """A large function that request data cannot get into or out of is as good as unknown."""
        if function in self._callbacks:
            return True
        if not self._has_inputs:
            return _size(function) <= _SMALL and self._calls_in_entry > 0
        given = [self.store.data(value) for value in (*values, closure.this or NONE)]
        if _size(function) <= 2 * _SMALL or any(data.flows or data.name.startswith("<") for data in given):
            return True
        is_nested = any(outer.at.start_byte < function.at.start_byte < outer.at.end_byte for outer in self._outermost)
        return is_nested or self._inputs.leads_there(replace(closure, overloads=(function,)))

    def _matched(self, function: ir.Function, args: Sequence[Value], named: Mapping[str, Value]) -> list[Value]:
        values = []
        for position, param in enumerate(function.params):
            if param.variadic:
                values.append(boxes.new_list(self.store, args[position:], named.get("**")))
            elif param.takes_named:
                entries: dict[Hashable, Value] = dict(named.items())
                values.append(self.store.new(Box(Kind.MAP, entries, entries.pop("**", None))))
            elif position < len(args):
                values.append(args[position])
            else:
                default = self.run(param.default) if param.default else HARMLESS
                values.append(named.get(param.name) or named.get("**") or default)
        return values

    def _inline(self, closure: Closure, function: ir.Function, values: Sequence[Value]) -> Value:
        scope, landings = self.scope, self.landings
        self.landings = {"throw": landings.get("throw")}
        self._active.add(function)
        self._open(closure, function, values)
        result = self.landing("return", lambda: self.run(function.body) and NONE)
        self._active.discard(function)
        self.scope, self.landings = scope, landings
        # A function that only throws is as often a stub that a subclass replaces.
        if not self.alive and closure.scope.type:
            self.alive, result = True, mixed([*map(self.store.data, values), UNKNOWN], Form.OPAQUE)
        return result

    def _summarise(self, closure: Closure, function: ir.Function, values: Sequence[Value]) -> Value:
        """Once there have been too many calls to follow each, a function runs once for each mix of risks."""
        given = [self.store.data(value) for value in values]
        risks = [frozenset(flow.risks for flow in data.flows) for data in given]
        key = (function, *zip(risks, (data.name * data.name.startswith("<") for data in given), strict=True))
        if key not in self._summaries:
            mark = self.store.mark()
            vague = [Data(data.name, data.flows) for data in given]
            self._summaries[key] = self.store.data(self._inline(replace(closure, this=None), function, vague))
            self.store.rewind(mark)
            self.alive = True
        return self._summaries[key]


def _size(function: ir.Function) -> int:
    return function.at.end_byte - function.at.start_byte


def _is_input(cell: Cell) -> bool:
    return isinstance(cell, Data) and (bool(cell.flows) or cell.name in (REQUEST, "<context>"))


def _is_from_request(param: ir.Param, route: str) -> bool:
    """Not so for what a framework injects, or what the route converts to a number."""
    if re.search(r"Depends|Security|FromServices|@\w|Literal", param.marks) or param.variadic or param.takes_named:
        return False
    if re.search(rf"<(?:int|float|uuid|any)\b[^>]*:{param.name}>|\{{{param.name}:(?:int|long|guid|alpha)", route):
        return False
    return bool(param.type) or "@" not in route or bool(re.search(rf"[<:{{]{param.name}[>}}]", route))
