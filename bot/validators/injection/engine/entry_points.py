"""Runs a file: its top level, and then each function that can lead to a finding, as if a framework had called it."""

import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from bot.model.errors import LimitError
from bot.validators.injection.catalogs.effects import REQUEST
from bot.validators.injection.engine.call_graph import Trail, callers_by_name, name_of
from bot.validators.injection.engine.interpreter import Interpreter
from bot.validators.injection.exposures import Exposure
from bot.validators.injection.lowering import lowered
from bot.validators.injection.models.store import Cell, TooComplexError
from bot.validators.injection.models.values import Closure, Data
from bot.validators.injection.project.files import SourceTree
from bot.validators.injection.project.focus import Focus

_STACK = 12_000


def analyse(focus: Focus, input_sinks: Sequence[int], project: SourceTree) -> list[Exposure]:
    """`input_sinks` are the offsets of the sinks, and of the calls that lead to one, that need request data."""
    interpreter = Interpreter(focus.outline, project)
    try:
        with _deep_stack():
            _EntryPoints(interpreter, focus, input_sinks).run()
    except (RecursionError, TooComplexError):
        raise LimitError("it is too deeply nested or too intricate to follow request data through it") from None
    return interpreter.sinks.exposures


class _EntryPoints:
    def __init__(self, interpreter: Interpreter, focus: Focus, input_sinks: Sequence[int]) -> None:
        self._interpreter = interpreter
        self._focus = focus
        self._outline = focus.outline
        self._inputs = interpreter.functions.input_trail
        self._plain_sinks = Trail(focus.plain_sinks)
        self._all_sinks = Trail(sorted([*focus.plain_sinks, *input_sinks]))
        self._affected = Trail([])

    def run(self) -> None:
        self._interpreter.functions.start(has_inputs=bool(self._inputs.offsets))
        self._interpreter.run(lowered(self._outline.file))
        self._enter_defined(0, sees_inputs=False)

    def _enter_defined(self, mark: int, *, sees_inputs: bool) -> None:
        """Runs those of the functions defined since the mark that can lead to a finding."""
        interpreter, store = self._interpreter, self._interpreter.store
        entered = interpreter.functions.entered
        defined = [closure for closure in interpreter.defined if self._is_own(closure)]
        interpreter.defined = []
        if not defined:
            return
        wanted = {closure for closure in defined if self._plain_sinks.crosses(closure.overloads[0])}
        affected = {closure for closure in defined if self._is_in_focus(closure)}
        readers: set[Closure] = set()
        if self._inputs.offsets:
            sees_inputs = sees_inputs or any(map(_is_input, store.since(mark).values()))
            callers = callers_by_name(defined)
            store.spend(len(callers) // 8)
            # The focus was drawn from the text, which may have missed how some function is defined.
            missed = [closure for closure in affected if name_of(closure) not in self._outline.functions_by_name]
            affected |= self._affected.with_callers(missed, callers)
            readers = {closure for closure in defined if sees_inputs or self._reads_input(closure)}
            readers = self._inputs.with_callers(readers, callers)
            writers = self._all_sinks.with_callers(filter(self._holds_sink, defined), callers)
            wanted |= writers & readers
        for closure in defined:
            if closure in wanted and closure in affected and closure.overloads[0] not in entered:
                start = store.mark()
                interpreter.functions.enter(closure, has_inputs=closure in readers)
                self._enter_defined(start, sees_inputs=sees_inputs)
                store.rewind(start)

    def _is_own(self, closure: Closure) -> bool:
        interpreter = self._interpreter
        is_done = closure.overloads[0] in interpreter.functions.entered
        return not is_done and interpreter.other_files.file_of(closure) is interpreter.file

    def _is_in_focus(self, closure: Closure) -> bool:
        at = closure.overloads[0].at
        return self._focus.overlaps(at.start_byte, at.end_byte)

    def _reads_input(self, closure: Closure) -> bool:
        handlers, function = self._interpreter.handlers, closure.overloads[0]
        if self._inputs.crosses(function) or handlers.route_of(closure):
            return True
        return any(map(_is_input, handlers.arguments(function, None)))

    def _holds_sink(self, closure: Closure) -> bool:
        function = closure.overloads[0]
        if self._all_sinks.crosses(function) or self._interpreter.handlers.returns_page(closure):
            return True
        writes = self._interpreter.catalog.writes
        return bool(writes and closure.scope.type and re.search(writes.encode(), function.at.text or b""))


def _is_input(cell: Cell) -> bool:
    return isinstance(cell, Data) and (bool(cell.flows) or cell.name in (REQUEST, "<context>"))


@contextmanager
def _deep_stack() -> Iterator[None]:
    """Long chains of calls are ordinary code, and each link takes several frames."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, _STACK))
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)
