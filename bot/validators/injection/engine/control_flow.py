"""Control flow: runs the IR along every path that constants leave open, and joins the paths where they meet."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from bot.validators.injection import ir
from bot.validators.injection.models import boxes, guards
from bot.validators.injection.models.store import Outcome, Store
from bot.validators.injection.models.values import FALSE, NONE, TRUE, UNKNOWN, Scope, Value, is_tainted, truth

_EXACT_TURNS = 12
"""A loop that constants decide is followed turn by turn this far."""
_ROUNDS = 3
"""Any other loop is repeated until nothing changes, or this often."""


@dataclass(slots=True)
class Landing:
    mark: int
    arrivals: list[Outcome] = field(default_factory=list)


class Machine:
    """A subclass gives meaning to names, calls and assignments."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.scope = Scope(None, is_function=True)
        self.alive = True
        """False once the current path has jumped away."""
        self.landings: dict[ir.Way, Landing | None] = {}
        self._loops = 0
        self.handlers: dict[type, Callable[[Any], Value]] = {
            ir.Block: self._block,
            ir.If: self._if,
            ir.Loop: self._loop,
            ir.Each: self._each,
            ir.Try: self._try,
            ir.Jump: self.jump,
            ir.Landing: lambda node: self.landing(node.way, partial(self.run, node.body)),
        }

    def run(self, node: ir.Expr) -> Value:
        self.store.spend(1)
        return self.handlers[type(node)](node)

    def bind(self, target: ir.Expr, value: Value, how: ir.Assign | ir.Each) -> None:
        raise NotImplementedError

    def _block(self, node: ir.Block) -> Value:
        outer = self.scope
        if node.scoped:
            self.scope = Scope(outer)
        value: Value = NONE
        # Functions can be called above their definition.
        for step in sorted(node.steps, key=lambda step: not (isinstance(step, ir.Function) and step.name)):
            if not self.alive:
                break
            value = self.run(step)
        self.scope = outer
        return value

    def jump(self, node: ir.Jump) -> Value:
        return self.leave(node.way, self.run(node.value))

    def leave(self, way: ir.Way, value: Value = NONE) -> Value:
        if landing := self.landings.get(way):
            self._record(landing.arrivals, landing.mark, value)
        self.alive = False
        return NONE

    def _record(self, outcomes: list[Outcome], mark: int, value: Value, known: bool | None = None) -> None:
        if self.alive:
            outcomes.append(Outcome(value, self.store.since(mark), truth(value) if known is None else known))

    def _meet(self, outcomes: Sequence[Outcome], mark: int) -> Value:
        self.store.rewind(mark)
        self.alive = bool(outcomes)
        return self.store.converge(outcomes) if outcomes else NONE

    def landing(self, way: ir.Way, body: Callable[[], Value]) -> Value:
        outer = self.landings.get(way)
        self.landings[way] = landing = Landing(self.store.mark())
        value = body()
        self.landings[way] = outer
        if not landing.arrivals:
            return value
        self._record(landing.arrivals, landing.mark, value)
        return self._meet(landing.arrivals, landing.mark)

    def any_of(self, paths: Sequence[Callable[[], Value]]) -> Value:
        mark, outcomes = self.store.mark(), list[Outcome]()
        for path in paths:
            self.alive = True
            self._record(outcomes, mark, path())
            self.store.rewind(mark)
        return self._meet(outcomes, mark)

    def _if(self, node: ir.If) -> Value:
        mark, outcomes = self.store.mark(), list[Outcome]()
        last = node.otherwise
        for condition, body in node.arms:
            test = self.run(condition)
            if truth(test) or not self.alive:
                last = body
                break
            if truth(test) is None:
                before = self.store.mark()
                self.store.learn(guards.implied(test, True))
                self._record(outcomes, mark, self.run(body))
                self.store.rewind(before)
                self.alive = True
                self.store.learn(guards.implied(test, False))
        value = self.run(last) if self.alive else NONE
        if not outcomes:
            return value
        self._record(outcomes, mark, value)
        return self._meet(outcomes, mark)

    def short_circuit(self, operands: Sequence[ir.Expr], stops_at: bool) -> Value:
        """`or` stops at the first true operand, `and` at the first false one."""
        mark, outcomes = self.store.mark(), list[Outcome]()
        value: Value = NONE
        for operand in operands:
            value = self.run(operand)
            if operand is operands[-1] or truth(value) is stops_at:
                break
            if truth(value) is None:
                before = self.store.mark()
                self.store.learn(guards.implied(value, stops_at))
                self._record(outcomes, mark, value if stops_at else FALSE, stops_at)
                self.store.rewind(before)
                self.store.learn(guards.implied(value, not stops_at))
        if not outcomes:
            return value
        self._record(outcomes, mark, value)
        return self._meet(outcomes, mark)

    def _exact_turns(self) -> int:
        """Nested loops multiply, so only the outer ones are followed closely."""
        return _EXACT_TURNS if self._loops <= 2 else 0

    def _turn(self, body: ir.Expr) -> None:
        self.landing("continue", partial(self.run, body))

    def _repeat(self, turn: Callable[[], object]) -> Outcome | None:
        """Leaves the store as any number of turns may. Returns what the last turn did."""
        outcomes: list[Outcome] = []
        for _ in range(_ROUNDS if self._loops <= 3 else 1):
            mark, outcomes = self.store.mark(), []
            turn()
            self._record(outcomes, mark, NONE)
            self.store.rewind(mark)
            self.alive = True
            before = {key: self.store.cells.get(key) for outcome in outcomes for key in outcome.cells}
            self.store.converge([Outcome(NONE, {}, None), *outcomes])
            if all(old is None or old == self.store.cells[key] for key, old in before.items()):
                break
        return outcomes[0] if outcomes else None

    def _looping(self, turns: Callable[[], Value]) -> Value:
        self._loops += 1
        self.landing("break", turns)
        self._loops -= 1
        return NONE

    def _loop(self, node: ir.Loop) -> Value:
        def turn(test: Value) -> None:
            self.store.learn(guards.implied(test, True))
            self.alive = self.alive and truth(test) is not False
            self._turn(node.body)
            if self.alive:
                self.run(node.step)

        def turns() -> Value:
            for _ in range(0 if isinstance(node.test, ir.Lit) else self._exact_turns()):
                if not self.alive or (test := self.run(node.test)) == FALSE:
                    return NONE
                if test != TRUE:
                    break
                turn(test)
            if self.alive:
                self._repeat(lambda: turn(self.run(node.test)))
                test = self.run(node.test)
                self.store.learn(guards.implied(test, False))
                self.alive = not (truth(test) and isinstance(node.test, ir.Lit))
            return NONE

        return self._looping(turns)

    def _each(self, node: ir.Each) -> Value:
        def turn(element: Value) -> None:
            if self.alive:
                self.bind(node.target, element, node)
                self._turn(node.body)

        def turns() -> Value:
            known, rest = boxes.elements(self.store, self.run(node.over))
            if len(known) > self._exact_turns():
                known, rest = [], self.store.join([*known, rest])
            for element in known:
                turn(element)
            if rest and self.alive and (last := self._repeat(partial(turn, rest))):
                # What every turn proves about its element holds for them all.
                self.store.learn(frozenset(fact for fact in guards.facts(rest) if fact in last.cells))
            return NONE

        return self._looping(turns)

    def _try(self, node: ir.Try) -> Value:
        mark, outer = self.store.mark(), self.landings.get("throw")
        if node.handlers:
            self.landings["throw"] = thrown = Landing(mark)
            outcomes: list[Outcome] = []
            self._record(outcomes, mark, self.run(node.body))
            self.landings["throw"] = outer
            interrupted = self.store.history(mark) + thrown.arrivals
            for target, handler in node.handlers:
                error = self._meet(interrupted, mark)
                error = error if is_tainted(error) else UNKNOWN
                self.bind(target, error, ir.Assign(target, ir.NOTHING, node.at, "function"))
                self._record(outcomes, mark, self.run(handler))
            self._meet(outcomes, mark)
        else:
            self.run(node.body)
        was_alive, self.alive = self.alive, True
        self.run(node.cleanup)
        self.alive = self.alive and was_alive
        return NONE
