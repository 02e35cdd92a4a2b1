"""Control flow: runs the IR along every path that constants leave open, and joins the paths where they meet."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING

from bot.validators.injection import ir
from bot.validators.injection.models import boxes, guards
from bot.validators.injection.models.propagation import weakened
from bot.validators.injection.models.store import PathEnd
from bot.validators.injection.models.values import (
    FALSE,
    NONE,
    TRUE,
    UNKNOWN,
    Data,
    Scope,
    Strength,
    Value,
    is_tainted,
    truth,
)

if TYPE_CHECKING:
    from bot.validators.injection.engine.interpreter import Interpreter

_EXACT_TURNS = 12
"""A loop that constants decide is followed turn by turn this far."""
_ROUNDS = 3
"""Any other loop is repeated until nothing changes, or this often."""


@dataclass(slots=True)
class JumpTarget:
    mark: int
    arrivals: list[PathEnd] = field(default_factory=list)


class ControlFlow:
    def __init__(self, interpreter: Interpreter) -> None:
        self._interpreter = interpreter
        self._store = interpreter.store
        self._run = interpreter.run
        self.alive = True
        """False once the current path has jumped away."""
        self.landings: dict[ir.Way, JumpTarget | None] = {}
        self._loops = 0

    def run_block(self, node: ir.Block) -> Value:
        outer = self._interpreter.scope
        if node.scoped:
            self._interpreter.scope = Scope(outer)
        value: Value = NONE
        # Functions can be called above their definition.
        for step in sorted(node.steps, key=lambda step: not (isinstance(step, ir.Function) and step.name)):
            if not self.alive:
                break
            value = self._run(step)
        self._interpreter.scope = outer
        return value

    def leave(self, way: ir.Way, value: Value = NONE) -> Value:
        if landing := self.landings.get(way):
            self._record(landing.arrivals, landing.mark, value)
        self.alive = False
        return NONE

    def _record(self, outcomes: list[PathEnd], mark: int, value: Value, known: bool | None = None) -> None:
        if self.alive:
            outcomes.append(PathEnd(value, self._store.since(mark), truth(value) if known is None else known))

    def _meet(self, outcomes: Sequence[PathEnd], mark: int) -> Value:
        self._store.rewind(mark)
        self.alive = bool(outcomes)
        return self._store.converge(outcomes) if outcomes else NONE

    def landing(self, way: ir.Way, body: Callable[[], Value]) -> Value:
        outer = self.landings.get(way)
        self.landings[way] = landing = JumpTarget(self._store.mark())
        value = body()
        self.landings[way] = outer
        if not landing.arrivals:
            return value
        self._record(landing.arrivals, landing.mark, value)
        return self._meet(landing.arrivals, landing.mark)

    def run_landing(self, node: ir.Landing) -> Value:
        return self.landing(node.way, partial(self._run, node.body))

    def any_of(self, paths: Sequence[Callable[[], Value]]) -> Value:
        mark, outcomes = self._store.mark(), list[PathEnd]()
        for path in paths:
            self.alive = True
            self._record(outcomes, mark, path())
            self._store.rewind(mark)
        return self._meet(outcomes, mark)

    def run_if(self, node: ir.If) -> Value:
        mark, outcomes = self._store.mark(), list[PathEnd]()
        last = node.otherwise
        for condition, body in node.arms:
            test = self._run(condition)
            if truth(test) or not self.alive:
                last = body
                break
            if truth(test) is None:
                before = self._store.mark()
                self._store.learn(guards.implied(test, True))
                self._record(outcomes, mark, self._run(body))
                self._store.rewind(before)
                self.alive = True
                self._store.learn(guards.implied(test, False))
        value = self._run(last) if self.alive else NONE
        if not outcomes:
            return value
        self._record(outcomes, mark, value)
        return self._meet(outcomes, mark)

    def short_circuit(self, operands: Sequence[ir.Expr], stops_at: bool) -> Value:
        """`or` stops at the first true operand, `and` at the first false one."""
        mark, outcomes = self._store.mark(), list[PathEnd]()
        value: Value = NONE
        for operand in operands:
            value = self._run(operand)
            if operand is operands[-1] or truth(value) is stops_at:
                break
            if truth(value) is None:
                before = self._store.mark()
                self._store.learn(guards.implied(value, stops_at))
                self._record(outcomes, mark, value if stops_at else FALSE, stops_at)
                self._store.rewind(before)
                self._store.learn(guards.implied(value, not stops_at))
        if not outcomes:
            return value
        self._record(outcomes, mark, value)
        return self._meet(outcomes, mark)

    def _exact_turns(self) -> int:
        """Nested loops multiply, so only the outer ones are followed closely."""
        return _EXACT_TURNS if self._loops <= 2 and not self._interpreter.functions.is_hurried else 0

    def _rounds(self) -> int:
        """Further rounds matter only for request data that one turn leaves for the next."""
        functions = self._interpreter.functions
        if not functions.has_inputs or functions.is_hurried or self._loops > 2:
            return 1
        return _ROUNDS

    def _turn(self, body: ir.Expr) -> None:
        self.landing("continue", partial(self._run, body))

    def _repeat(self, turn: Callable[[], object]) -> PathEnd | None:
        """Leaves the store as any number of turns may. Returns what the last turn did."""
        outcomes: list[PathEnd] = []
        turns = 0
        while turns < self._rounds():
            turns += 1
            mark, outcomes = self._store.mark(), []
            turn()
            self._record(outcomes, mark, NONE)
            self._store.rewind(mark)
            self.alive = True
            before = {key: self._store.cells.get(key) for outcome in outcomes for key in outcome.cells}
            self._store.converge([PathEnd(NONE, {}, None), *outcomes])
            if all(old is None or old == self._store.cells[key] for key, old in before.items()):
                break
        return outcomes[0] if outcomes else None

    def _looping(self, turns: Callable[[], Value]) -> Value:
        self._loops += 1
        self.landing("break", turns)
        self._loops -= 1
        return NONE

    def run_loop(self, node: ir.While) -> Value:
        def turn(test: Value) -> None:
            self._store.learn(guards.implied(test, True))
            self.alive = self.alive and truth(test) is not False
            self._turn(node.body)
            if self.alive:
                self._run(node.step)

        def turns() -> Value:
            for _ in range(0 if isinstance(node.test, ir.Lit) else self._exact_turns()):
                test = self._run(node.test) if self.alive else FALSE
                if test == FALSE:
                    return NONE
                if test != TRUE:
                    break
                turn(test)
            if self.alive:
                self._repeat(lambda: turn(self._run(node.test)))
                test = self._run(node.test)
                self._store.learn(guards.implied(test, False))
                self.alive = not (truth(test) and isinstance(node.test, ir.Lit))
            return NONE

        return self._looping(turns)

    def run_each(self, node: ir.Each) -> Value:
        def turn(element: Value) -> None:
            if self.alive:
                self._interpreter.variables.bind(node.target, element, node)
                self._turn(node.body)

        def turns() -> Value:
            known, rest = boxes.elements(self._store, self._run(node.over))
            if len(known) > self._exact_turns():
                known, rest = [], self._store.join([*known, rest])
            for element in known:
                turn(element)
            if rest and self.alive and (last := self._repeat(partial(turn, rest))):
                # What every turn proves about its element holds for them all.
                self._store.learn(frozenset(fact for fact in guards.facts(rest) if fact in last.cells))
            return NONE

        return self._looping(turns)

    def run_try(self, node: ir.Try) -> Value:
        mark, outer = self._store.mark(), self.landings.get("throw")
        if node.handlers:
            self.landings["throw"] = thrown = JumpTarget(mark)
            outcomes: list[PathEnd] = []
            self._record(outcomes, mark, self._run(node.body))
            self.landings["throw"] = outer
            interrupted = self._store.history(mark) + thrown.arrivals
            for target, handler in node.handlers:
                error = self._meet(interrupted, mark)
                error = _caught(error)
                self._interpreter.variables.bind(target, error, ir.Assign(target, ir.NOTHING, node.at, "function"))
                self._record(outcomes, mark, self._run(handler))
            self._meet(outcomes, mark)
        else:
            self._run(node.body)
        was_alive, self.alive = self.alive, True
        self._run(node.cleanup)
        self.alive = self.alive and was_alive
        return NONE


def _caught(thrown: Value) -> Value:
    """Types of exceptions are not modelled, so a handler may well never catch what another file throws."""
    if not isinstance(thrown, Data) or not is_tainted(thrown):
        return UNKNOWN
    paths = {hop.path for flow in thrown.flows for hop in flow.hops}
    return weakened(thrown, Strength.UNSURE) if len(paths) > 1 else thrown
