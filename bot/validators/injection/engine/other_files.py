"""Follows request data into the functions and templates of the project's other files."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

from bot.model.findings import Hop
from bot.model.regex import regex
from bot.validators.injection.catalogs import conventions, effects
from bot.validators.injection.engine.call_graph import name_of
from bot.validators.injection.ir import line_of
from bot.validators.injection.lowering import lowered
from bot.validators.injection.models import boxes
from bot.validators.injection.models.invocation import Invocation
from bot.validators.injection.models.propagation import mixed, passing
from bot.validators.injection.models.values import (
    NONE,
    Closure,
    Const,
    Data,
    Form,
    Kind,
    Scope,
    Strength,
    Type,
    Value,
    is_role,
    is_tainted,
    literal,
)
from bot.validators.injection.project.files import SourceTree
from bot.validators.injection.project.outline import FunctionSpan, Outline
from bot.validators.injection.risks import SQL

if TYPE_CHECKING:
    from bot.validators.injection.engine.interpreter import Interpreter

_MOST_FILES_DEEP = 3
_LARGEST_HELPER = 3_000
"""A function that leads to no sink is read only for what it returns, and only up to this size in bytes."""
_FUEL_IN_RESERVE = 400_000
"""Other files are left alone once this little remains, so that they never make a file too intricate to check."""
_ASSIGNED = regex(rb"\b(\w++)\s*+(?:[-+*|&]?=(?!=)|\+\+|--)")
_READS_REQUEST = regex(rb"(?i)param|query|header|cookie|form|body|args|\.GET|\.POST|url|json")
_DOES_WORK = regex(rb"(?i)replace|sub\(|translate|match|test\(|escape|encode|clean|saniti|purif|\b(?:for|while)\b")


@dataclass(eq=False)
class LoadedFile:
    outline: Outline
    scope: Scope = field(default_factory=lambda: Scope(None, is_function=True))
    types: dict[str, Type] = field(default_factory=dict)
    functions: dict[bytes, list[Closure]] = field(default_factory=lambda: defaultdict(list))

    def is_reassigned(self, name: str) -> bool:
        data, word = self.outline.file.data, name.encode()
        return data.count(word) > 1 and self._assignments[word] > 1

    @cached_property
    def _assignments(self) -> Counter[bytes]:
        return Counter(_ASSIGNED.findall(self.outline.file.data))


class OtherFiles:
    def __init__(self, interpreter: Interpreter, project: SourceTree) -> None:
        self._interpreter = interpreter
        self._store = interpreter.store
        self._project = project
        self._by_path = {interpreter.file.outline.path: interpreter.file}
        self._by_scope = {interpreter.file.scope: interpreter.file}
        self._depth = 0
        self.is_loading = False

    def file_of(self, closure: Closure) -> LoadedFile:
        scope = closure.scope
        while scope.parent:
            scope = scope.parent
        return self._by_scope[scope]

    def call(self, invocation: Invocation) -> Value | None:
        """Returns the result, or None if the call gets no request data or its function cannot be read."""
        if not self._interpreter.functions.has_inputs or self.is_loading or not self._carries_request(invocation):
            return None
        if invocation.name.lower().startswith(("render", "templateresponse")) and (page := self._render(invocation)):
            return page
        if self._depth >= _MOST_FILES_DEEP or self._store.fuel < _FUEL_IN_RESERVE or self._is_modelled(invocation):
            return None
        if self._interpreter.functions.must_stay_in_file:
            return None
        span = self._project.resolve(self._interpreter.file.outline, invocation.path)
        closure = self._closure_of(span) if span and self._is_worth_reading(span, invocation) else None
        if span is None or closure is None:
            return None
        self._depth += 1
        result = self._interpreter.functions.invoke(closure, invocation.args, invocation.named, invocation.at)
        self._depth -= 1
        definition = Hop(line_of(closure.overloads[0].at), f"is returned by `{invocation.name}`", span.outline.path)
        return passing(result, definition)

    def _carries_request(self, invocation: Invocation) -> bool:
        for value in invocation.given:
            data = self._store.data(value)
            if is_role(data.name) or any(flow.risks and flow.strength > Strength.FAINT for flow in data.flows):
                return True
        return False

    def _is_modelled(self, invocation: Invocation) -> bool:
        box = self._store.box(invocation.receiver)
        if (box and box.kind is not Kind.OBJECT) or is_tainted(invocation.receiver):
            return True
        if conventions.LOGGING.search(invocation.path):
            return True
        effect = self._interpreter.catalog.find(invocation.path)
        if isinstance(effect, effects.Sink) and not effect.certain:
            # The project's own `Team.get` is worth reading. Its wrapper `db.query` is as good as a sink.
            return invocation.method not in conventions.EVERYDAY_METHODS or any(
                self._store.data(value).form is Form.BUILT and " from " in self._store.data(value).text.lower()
                for value in invocation.given
            )
        return effect is not None

    def _is_worth_reading(self, span: FunctionSpan, invocation: Invocation) -> bool:
        """A function that is named as an escaper or a check, and does some such work, is taken at its word."""
        effect = conventions.effect_by_name(invocation.path)
        claims_safety = isinstance(effect, effects.Cleans) and effect is not conventions.RENDERS
        may_be_overridden = span.body.startswith(b"self")
        does_work = may_be_overridden or _DOES_WORK.search(span.body)
        if (claims_safety or conventions.VALIDATOR.search(invocation.method)) and does_work:
            return False
        if self._project.leads_to_sink(span):
            return True
        is_given_data = any(self._store.data(value).flows for value in invocation.given)
        if not is_given_data and not _READS_REQUEST.search(span.body):
            return False
        is_small = span.end - span.start <= _LARGEST_HELPER
        return is_small and effect != effects.LOOKS_UP and not self._interpreter.functions.is_hurried

    def _closure_of(self, span: FunctionSpan) -> Closure | None:
        file = self._by_path.get(span.outline.path) or self._load(span.outline)
        closures = file.functions.get(span.name, [])
        here = [closure for closure in closures if span.start <= closure.overloads[0].at.end_byte]
        if not here:
            return None
        scope = min(here, key=lambda closure: closure.overloads[0].at.start_byte).scope
        return Closure(tuple(closure.overloads[0] for closure in closures if closure.scope is scope), scope)

    def _load(self, outline: Outline) -> LoadedFile:
        """Runs the file's top level, once, for its definitions and constants."""
        interpreter, flow = self._interpreter, self._interpreter.flow
        file = LoadedFile(outline)
        self._by_path[outline.path] = self._by_scope[file.scope] = file
        caller, scope, defined, landings = interpreter.file, interpreter.scope, interpreter.defined, flow.landings
        interpreter.switch_to(file)
        interpreter.scope, interpreter.defined, flow.landings = file.scope, [], {}
        self.is_loading = True
        with self._store.permanently(), interpreter.sinks.muted():
            interpreter.run(lowered(outline.file))
        self.is_loading = False
        for closure in interpreter.defined:
            file.functions[name_of(closure)].append(closure)
        interpreter.switch_to(caller)
        interpreter.scope, interpreter.defined, flow.landings = scope, defined, landings
        flow.alive = True
        return file

    def _render(self, invocation: Invocation) -> Value | None:
        """Checks what a template writes unescaped. Returns a result only for a template of SQL."""
        name = next(filter(None, map(literal, invocation.args[:2])), "")
        sinks, position = self._interpreter.sinks, self._interpreter.position
        if name.endswith(".sql"):
            statement = mixed(map(self._store.data, invocation.given), Form.BUILT)
            sinks.hand_over(SQL, replace(statement, doubt=0), "a SQL template", invocation.at, may_block=False)
            return statement
        context: dict[object, Value] = dict(invocation.named.items())
        for box in filter(None, map(self._store.box, invocation.given)):
            context |= box.entries
        for site, (variable, *members) in self._project.raw_outputs(self._interpreter.file.outline, name):
            value = context.get(variable, NONE)
            for member in members:
                value = boxes.read(self._store, value, Const(member))
            if isinstance(value, Data) and value.form is not Form.STRUCTURED:
                traced = position.traced(value, invocation.at, "is given to a template")
                sinks.reach_template(site, self._store.data(traced))
        return None
