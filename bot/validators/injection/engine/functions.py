"""Runs the project's own functions: each call in full while the budget lasts, and then by summary."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from tree_sitter import Node

from bot.validators.injection import ir
from bot.validators.injection.catalogs.effects import REQUEST, Sink
from bot.validators.injection.engine.call_graph import Trail, name_of
from bot.validators.injection.models import boxes
from bot.validators.injection.models.invocation import Invocation
from bot.validators.injection.models.library import FIXED_PATH
from bot.validators.injection.models.propagation import mixed, weakened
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
    Strength,
    Value,
    is_role,
    is_tainted,
)
from bot.validators.injection.risks import HTML

if TYPE_CHECKING:
    from bot.validators.injection.engine.interpreter import Interpreter

_CALLS_PER_ENTRY = 200
_CALLS_FOR_WARNINGS = 8
_STEPS_IN_DETAIL = 2_000
"""After this many steps from one entry point, loops run once and calls are summarised."""
_STEPS_INTO_OTHER_FILES = 8_000
"""After this many steps from one entry point, the functions of other files are judged by their names."""
_STEPS_IN_DETAIL_PER_FILE = 30_000
"""After this many steps in one file, each further entry point gets a tenth of the steps."""
_SMALL = 400
"""The size in bytes of a function that is cheap to follow."""
_HUGE = 15_000
"""A function in another file is not followed if it has more bytes than this."""
_RETURNED_PAGE = Sink(HTML, is_body=True, text_only=True, shown_as="the returned page")


class FunctionRunner:
    def __init__(self, interpreter: Interpreter) -> None:
        self._interpreter = interpreter
        self._store = interpreter.store
        self._flow = interpreter.flow
        self._position = interpreter.position
        self._home = interpreter.file
        self.input_trail = Trail(self._home.outline.inputs)
        self.has_inputs = False
        """Whether the entry point being run can come by request data. If not, it is run only for warnings."""
        self.entered: set[ir.Function] = set()
        self._entry: ir.Function | None = None
        self._returns_page = False
        self._active: set[ir.Function] = set()
        self._callbacks: set[ir.Function] = set()
        self._return_nothing_of_request: set[ir.Function] = set()
        self._fuel_at_start = self._store.fuel
        self._fuel_at_entry = self._store.fuel
        self._calls_left_in_entry = 0
        self._summaries: dict[Hashable, Value] = {}

    @property
    def is_hurried(self) -> bool:
        return self._has_taken(_STEPS_IN_DETAIL)

    @property
    def must_stay_in_file(self) -> bool:
        return self._has_taken(_STEPS_INTO_OTHER_FILES)

    def _has_taken(self, steps: int) -> bool:
        fuel = self._store.fuel
        is_long_run = self._fuel_at_start - fuel > _STEPS_IN_DETAIL_PER_FILE
        return self._fuel_at_entry - fuel > (steps // 10 if is_long_run else steps)

    def start(self, *, has_inputs: bool) -> None:
        """Prepares to run a file's top level, or one entry point."""
        self.has_inputs = has_inputs
        self._calls_left_in_entry = _CALLS_PER_ENTRY if has_inputs else _CALLS_FOR_WARNINGS
        self._flow.alive = True
        self._flow.landings = {}
        self._fuel_at_entry = self._store.fuel
        self._summaries.clear()
        self._interpreter.sinks.start_request()

    def enter(self, closure: Closure, *, has_inputs: bool) -> None:
        """Runs a function as if a framework, or an unknown caller, had called it."""
        handlers = self._interpreter.handlers
        function = closure.overloads[0]
        route = handlers.route_of(closure)
        self.start(has_inputs=has_inputs)
        self.entered.add(function)
        self._entry = function
        self._active = {function}
        self._returns_page = handlers.returns_page(closure)
        self._position.function = name_of(closure).decode()
        if handlers.has_fixed_path(function, route):
            self._store.set(FIXED_PATH, TRUE)
        self._open_scope(closure, function, handlers.arguments(function, route))
        self._interpreter.run(function.body)

    def run_jump(self, node: ir.Jump) -> Value:
        value = self._interpreter.run(node.value)
        if node.way == "return" and self._flow.alive:
            if self._returns_page and len(self._active) == 1:
                self._interpreter.sinks.reach(_RETURNED_PAGE, Invocation("return", NONE, [value], node.at))
            elif self._position.is_in_entry:
                self._interpreter.built_text.check_returned(value, node.at)
        if node.way == "throw":
            value = self._position.traced(value, node.at, "is thrown")
        return self._flow.leave(node.way, value)

    def invoke(self, closure: Closure, args: Sequence[Value], named: Mapping[str, Value], at: Node) -> Value:
        fitting = [function for function in closure.overloads if len(function.params) == len(args) + len(named)]
        inactive = [function for function in fitting if function not in self._active]
        candidates = inactive or fitting[-1:] or closure.overloads[-1:]
        calls = [partial(self._follow, closure, function, args, named, at) for function in candidates]
        return calls[0]() if len(calls) == 1 else self._flow.any_of(calls)

    def call_back(self, closure: Closure, data: Value, at: Node) -> Value:
        """Runs a function that was handed to a library, unless it is better run as an entry point of its own."""
        function = closure.overloads[-1]
        handlers = self._interpreter.handlers
        given: Sequence[Value] = handlers.arguments(function, None)
        is_handler = len(given) > 1 and any(is_role(self._store.name_of(value)) for value in given[:2])
        stands_alone = is_handler or handlers.is_routed(function) or not self._active or function.name
        if stands_alone and not is_tainted(self._store.data(data)):
            return UNKNOWN
        if not function.name:
            if not self.has_inputs and _size(function) > _SMALL:
                return UNKNOWN
            self.entered.add(function)
            self._callbacks.add(function)
        if data is not UNKNOWN:
            given = [_given_to_callback(param.name, data) for param in function.params]
        return self.invoke(closure, given, {}, at)

    def _follow(
        self, closure: Closure, function: ir.Function, args: Sequence[Value], named: Mapping[str, Value], at: Node
    ) -> Value:
        name = function.name.removesuffix("()")
        note = "is passed on" if name in ("", ir.CONSTRUCTOR) else f"is passed to `{name}`"
        values = [self._position.traced(value, at, note) for value in self._matched(function, args, named)]
        if function in self._active or not self._is_worth_following(closure, function, values):
            return self._unfollowed(replace(closure, overloads=(function,)), values, at)
        self._calls_left_in_entry -= 1
        if self._calls_left_in_entry >= 0 and (not self.is_hurried or function in self._callbacks):
            is_shared = self._is_given_only_the_request(closure, function, values)
            return (self._follow_once if is_shared else self._inline)(closure, function, values)
        return self._summarise(closure, function, values)

    def _is_given_only_the_request(self, closure: Closure, function: ir.Function, values: Sequence[Value]) -> bool:
        if _size(function) <= 2 * _SMALL or function in self._callbacks or function.name == ir.CONSTRUCTOR:
            return False
        given = [self._store.data(value) for value in (*values, closure.this or NONE)]
        roles = {data.name for data in given if is_role(data.name)}
        return roles == {REQUEST} and not any(data.flows for data in given)

    def _follow_once(self, closure: Closure, function: ir.Function, values: Sequence[Value]) -> Value:
        """Many views hand their request to one large function. Unless it hands back request data, one run shows all."""
        if function in self._return_nothing_of_request:
            return Data(function.name, form=Form.OPAQUE)
        result = self._inline(closure, function, values)
        if self._flow.alive and not any(
            self._store.data(value).flows for value in (result, closure.this or NONE, *values)
        ):
            self._return_nothing_of_request.add(function)
        return result

    def _unfollowed(self, closure: Closure, values: Sequence[Value], at: Node) -> Value:
        given = [self._store.data(value) for value in values]
        if any(data.flows for data in given):
            result = mixed([*given, UNKNOWN])
            return result if closure.overloads[0] in self._active else weakened(result, Strength.UNSURE)
        name = name_of(closure).decode()
        return self._interpreter.library.unknown_call(Invocation(name, NONE, given, at))

    def _is_worth_following(self, closure: Closure, function: ir.Function, values: Sequence[Value]) -> bool:
        """A large function that request data cannot get into or out of is as good as unknown."""
        if self._interpreter.other_files.is_loading:
            return False
        if function in self._callbacks:
            return True
        is_elsewhere = self._interpreter.other_files.file_of(closure) is not self._home
        if is_elsewhere and (self.must_stay_in_file or _size(function) > _HUGE):
            return False
        if not self.has_inputs:
            return _size(function) <= _SMALL and self._calls_left_in_entry > 0
        given = [self._store.data(value) for value in (*values, closure.this or NONE)]
        if any(is_role(data.name) or _holds_request_data(data) for data in given):
            return True
        if _size(function) <= 2 * _SMALL and not self.is_hurried:
            return True
        if self._interpreter.file is not self._home:
            return False
        return self._is_inside_entry(function) or self.input_trail.leads_there(replace(closure, overloads=(function,)))

    def _is_inside_entry(self, function: ir.Function) -> bool:
        entry = self._entry
        return entry is not None and entry.at.start_byte < function.at.start_byte < entry.at.end_byte

    def _matched(self, function: ir.Function, args: Sequence[Value], named: Mapping[str, Value]) -> list[Value]:
        """Returns the value of each parameter."""
        values = []
        for position, param in enumerate(function.params):
            if param.variadic:
                values.append(boxes.new_list(self._store, args[position:], named.get("**")))
            elif param.takes_named:
                entries: dict[Hashable, Value] = dict(named.items())
                values.append(self._store.new(Box(Kind.MAP, entries, entries.pop("**", None))))
            elif position < len(args):
                values.append(args[position])
            else:
                default = self._interpreter.run(param.default) if param.default else HARMLESS
                values.append(named.get(param.name) or named.get("**") or default)
        return values

    def _open_scope(self, closure: Closure, function: ir.Function, values: Sequence[Value]) -> None:
        interpreter = self._interpreter
        scope = interpreter.scope = Scope(closure.scope, is_function=True)
        if function.self_name:
            this = closure.this or self._store.new(Box(Kind.OBJECT, name="self", type=closure.scope.type))
            for name in {function.self_name, "this"}:
                self._store.set((scope, name), this)
        for param, value in zip(function.params, values, strict=True):
            if param.type:
                value = interpreter.library.declared(value, param.type, function.at)
            if param.name:
                self._store.set((scope, param.name), value)
            else:
                interpreter.variables.bind(
                    param.target, value, ir.Assign(param.target, ir.NOTHING, function.at, "block")
                )

    def _inline(self, closure: Closure, function: ir.Function, values: Sequence[Value]) -> Value:
        interpreter, flow, position = self._interpreter, self._flow, self._position
        file, scope, landings, caller = interpreter.file, interpreter.scope, flow.landings, replace(position)
        interpreter.switch_to(interpreter.other_files.file_of(closure))
        position.is_in_entry = interpreter.file is self._home and self._is_inside_entry(function)
        if not position.is_in_entry:
            position.function = name_of(replace(closure, overloads=(function,))).decode()
        flow.landings = {"throw": landings.get("throw")}
        self._active.add(function)
        self._open_scope(closure, function, values)

        result = flow.landing("return", partial(self._run_body, function))

        self._active.discard(function)
        interpreter.switch_to(file)
        interpreter.scope, flow.landings = scope, landings
        position.function, position.is_in_entry = caller.function, caller.is_in_entry
        if not flow.alive and closure.scope.type:
            # A method that only throws is as often a stub that a subclass replaces.
            flow.alive = True
            return mixed([*map(self._store.data, values), UNKNOWN], Form.OPAQUE)
        return result

    def _run_body(self, function: ir.Function) -> Value:
        self._interpreter.run(function.body)
        return NONE

    def _summarise(self, closure: Closure, function: ir.Function, values: Sequence[Value]) -> Value:
        """Once there have been too many calls to follow each, a function runs once for each mix of risks."""
        given = [self._store.data(value) for value in values]
        risks = tuple(frozenset((flow.risks, flow.strength) for flow in data.flows) for data in given)
        roles = tuple(data.name if is_role(data.name) else "" for data in given)
        key = (function, risks, roles)
        if key not in self._summaries:
            mark = self._store.mark()
            vague = [
                value if self._store.box(value) else Data(data.name, data.flows)
                for value, data in zip(values, given, strict=True)
            ]
            result = self._inline(replace(closure, this=None), function, vague)
            summary = self._store.data(result)
            # A summary mixes up the fields of a record, so those are no ground for an error.
            self._summaries[key] = weakened(summary, Strength.UNSURE) if self._store.box(result) else summary
            self._store.rewind(mark)
            self._flow.alive = True
        return self._summaries[key]


def _given_to_callback(parameter: str, element: Value) -> Value:
    if parameter in ("i", "idx", "index"):
        return HARMLESS
    return UNKNOWN if parameter in ("err", "error") else element


def _holds_request_data(data: Data) -> bool:
    return any(flow.risks and flow.strength > Strength.FAINT for flow in data.flows)


def _size(function: ir.Function) -> int:
    return function.at.end_byte - function.at.start_byte
