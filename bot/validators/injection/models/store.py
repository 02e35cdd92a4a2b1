"""Variables and mutable values, with a journal, so that a branch costs only what it changes."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import reduce

from bot.validators.injection.models.propagation import either, loosened, mixed
from bot.validators.injection.models.values import (
    HARMLESS,
    NONE,
    TRUE,
    Box,
    Const,
    Data,
    Fact,
    Facts,
    Flow,
    Form,
    Kind,
    Ref,
    Value,
)
from bot.validators.injection.risks import CHECKABLE

Cell = Value | Box
Cells = Mapping[Hashable, Cell]


class TooComplexError(Exception):
    """The analysis has used up the work that a file of this size is allowed."""


@dataclass(slots=True)
class PathEnd:
    """Where one path ended: its value, and what it changed since the paths parted."""

    value: Value
    cells: Cells
    truth: bool | None


class Store:
    """A cell's key is a variable, a Ref, or a Fact that holds on the current path."""

    def __init__(self, fuel: int) -> None:
        self.cells: dict[Hashable, Cell] = {}
        self._journal: list[tuple[Hashable, Cell | None]] = []
        self.fuel = fuel
        self._is_joining_records = False
        self._checked_tokens: set[int | str] = set()
        """The tokens of all facts that were ever learnt. Most values have none, and need no closer look."""

    def spend(self, work: int) -> None:
        self.fuel -= work
        if self.fuel < 0:
            raise TooComplexError

    def set(self, key: Hashable, cell: Cell) -> None:
        self._journal.append((key, self.cells.get(key)))
        self.cells[key] = cell

    def value(self, key: Hashable) -> Value | None:
        cell = self.cells.get(key)
        return None if isinstance(cell, Box) else cell

    def new(self, box: Box) -> Ref:
        self.set(ref := Ref(), box)
        return ref

    def box(self, value: Value | None) -> Box | None:
        cell = self.cells.get(value) if isinstance(value, Ref) else None
        return cell if isinstance(cell, Box) else None

    def name_of(self, value: Value | None) -> str:
        if isinstance(value, Data):
            return value.name
        box = self.box(value)
        return box.name if box else ""

    def learn(self, facts: Facts) -> None:
        for fact in facts:
            self.set(fact, TRUE)
            self._checked_tokens.add(fact.token)

    @contextmanager
    def permanently(self) -> Iterator[None]:
        """What is set inside holds on every path, and no rewind takes it back."""
        journal, self._journal = self._journal, []
        try:
            yield
        finally:
            self._journal = journal

    def mark(self) -> int:
        return len(self._journal)

    def since(self, mark: int) -> Cells:
        self.spend((len(self._journal) - mark) // 16)
        return {key: self.cells[key] for key, _ in self._journal[mark:]}

    def history(self, mark: int) -> list[PathEnd]:
        """Each value that a cell has had since the mark, as if a path had ended there."""
        past = [{key: old} for key, old in self._journal[mark:] if old is not None]
        return [PathEnd(NONE, cells, None) for cells in ({}, self.since(mark), *past)]

    def rewind(self, mark: int) -> None:
        while len(self._journal) > mark:
            key, old = self._journal.pop()
            if old is None:
                del self.cells[key]
            else:
                self.cells[key] = old

    def converge(self, outcomes: Sequence[PathEnd]) -> Value:
        """Continues from where any of these paths may have ended."""
        if len(outcomes) == 1:
            for key, cell in outcomes[0].cells.items():
                self.set(key, cell)
            return outcomes[0].value
        written: dict[Hashable, list[Cell]] = {}
        for outcome in outcomes:
            self.spend(len(outcome.cells) // 4)
            has_facts = any(type(key) is Fact for key in outcome.cells)
            for key, cell in outcome.cells.items():
                written.setdefault(key, []).append(self._vetted(cell, outcome.cells) if has_facts else cell)
        for key, cells in written.items():
            if len(cells) < len(outcomes) and (old := self.cells.get(key)):
                cells += self._untouched(key, old, outcomes)
        # Boxes go first: joining two different addresses reads them.
        for key, cells in written.items():
            if isinstance(key, Ref):
                self.set(key, cells[0])
        for key, cells in written.items():
            if len(cells) >= len(outcomes) or type(key) is not Fact:
                self.set(key, cells[0] if len(cells) == 1 else reduce(self._join_cells, cells))
        return self._result(outcomes)

    def _untouched(self, key: Hashable, old: Cell, outcomes: Sequence[PathEnd]) -> Iterable[Cell]:
        """The old value, as each path that left it alone has come to know it."""
        for outcome in outcomes:
            if key not in outcome.cells:
                known = self._vetted(old, outcome.cells)
                yield known
                if known is old:
                    return

    def _result(self, outcomes: Sequence[PathEnd]) -> Value:
        value = self.join(self.vetted(outcome.value, outcome.cells) for outcome in outcomes)
        if not isinstance(value, Data):
            return value
        if_true, if_false = _implied(outcomes, True), _implied(outcomes, False)
        if (if_true, if_false) == (value.if_true, value.if_false):
            return value
        return replace(value, if_true=if_true, if_false=if_false)

    def vetted(self, value: Value, facts: Cells) -> Value:
        """Returns the value without the risks that checks have ruled out."""
        if not isinstance(value, Data):
            return value
        for flow in value.flows:
            if flow.token in self._checked_tokens and flow.risks & _ruled_out(flow.token, facts):
                value = replace(value, flows=tuple(_vetted_flow(flow, facts) for flow in value.flows))
                break
        if len(value.unknowns) == 1 and value.unknowns[0].token in self._checked_tokens:
            gone = _ruled_out(value.unknowns[0].token, facts)
            if gone & value.doubt:
                unknown = value.unknowns[0]._replace(risks=value.unknowns[0].risks & ~gone)
                value = replace(value, doubt=value.doubt & ~gone, unknowns=(unknown,))
        return value

    def assuming(self, facts: Facts, value: Value) -> Value:
        """Returns the value as it would be on a path where these facts hold."""
        self._checked_tokens.update(fact.token for fact in facts)
        return self.vetted(value, dict.fromkeys(facts, TRUE))

    def _vetted(self, cell: Cell, facts: Cells) -> Cell:
        if not isinstance(cell, Box):
            return self.vetted(cell, facts)
        self.spend(len(cell.entries) // 4)
        entries = {key: self.vetted(value, facts) for key, value in cell.entries.items()}
        rest = cell.rest and self.vetted(cell.rest, facts)
        return cell if (entries, rest) == (cell.entries, cell.rest) else replace(cell, entries=entries, rest=rest)

    def join(self, values: Iterable[Value | None]) -> Value:
        present = [value for value in values if value is not None]
        return reduce(self._join, present) if present else NONE

    def _join(self, first: Value, second: Value) -> Value:
        if first is second or (first == second and not (isinstance(first, Data) and (first.flows or first.unknowns))):
            return first
        if first == NONE and not isinstance(second, Const | Data):
            return second
        if second == NONE and not isinstance(first, Const | Data):
            return first
        left, right = self.box(first), self.box(second)
        if left and right and left.kind is right.kind is Kind.TUPLE:
            return self.new(self._join_boxes(left, right))
        if left and right and _are_records_alike(left, right) and not self._is_joining_records:
            # Only the outer records keep their fields apart. A record may hold itself, so going deeper might not end.
            self._is_joining_records = True
            self.spend(len(left.entries) + len(right.entries))
            joined = self._join_boxes(left, right)
            self._is_joining_records = False
            return self.new(joined)
        return either(self.data(first), self.data(second))

    def _join_cells(self, first: Cell, second: Cell) -> Cell:
        if first is second:
            return first
        if isinstance(first, Box) and isinstance(second, Box):
            return self._join_boxes(first, second)
        assert not isinstance(first, Box) and not isinstance(second, Box), "an address holds boxes, a variable values"
        return self._join(first, second)

    def _join_boxes(self, first: Box, second: Box) -> Box:
        rests = [box.rest for box in (first, second) if box.rest]
        keys = first.keys and second.keys and self._join(first.keys, second.keys)
        if first.is_sequence and len(first.entries) != len(second.entries):
            return replace(
                first, entries={}, rest=self.join([*first.entries.values(), *second.entries.values(), *rests])
            )
        entries = {
            key: self._join(first.entries.get(key, first.rest or NONE), second.entries.get(key, second.rest or NONE))
            for key in {**first.entries, **second.entries}
        }
        return replace(
            first, entries=entries, rest=self.join(rests) if rests else None, keys=keys or first.keys or second.keys
        )

    def flat(self, value: Value) -> Const | Data:
        """The value as it would appear in text."""
        if (box := self.box(value)) and box.kind is Kind.BUILDER:
            value = box.rest or NONE
        return value if isinstance(value, Const) else self.data(value)

    def data(self, value: Value) -> Data:
        """Everything in a value, at any depth, as one."""
        if isinstance(value, Const):
            return loosened(value)
        if isinstance(known := self.vetted(value, self.cells), Data):
            return known
        if not (outer := self.box(value)):
            return HARMLESS
        if outer.kind is Kind.BUILDER:
            return self.data(outer.rest or NONE)
        contents = []
        seen: set[Value] = {value}
        waiting = [outer]
        while waiting:
            box = waiting.pop()
            self.spend(len(box.entries) // 4)
            for inner in filter(None, (*box.entries.values(), box.rest, box.keys)):
                if not (nested := self.box(inner)):
                    contents.append(self.data(inner))
                elif inner not in seen:
                    seen.add(inner)
                    waiting.append(nested)
        return mixed(contents, Form.OPAQUE if outer.kind is Kind.OBJECT else Form.STRUCTURED, outer.name)


def _are_records_alike(first: Box, second: Box) -> bool:
    """Says whether their fields can be kept apart, as when two branches each return `{clause, params}`."""
    is_same_kind = first.kind is second.kind and first.type is second.type and first.name == second.name
    return is_same_kind and first.kind in (Kind.MAP, Kind.OBJECT)


def _ruled_out(token: int | str, facts: Cells) -> int:
    risks = 0
    for risk in CHECKABLE:
        if (token, risk) in facts:
            risks |= risk
    return risks


def _vetted_flow(flow: Flow, facts: Cells) -> Flow:
    gone = _ruled_out(flow.token, facts)
    return replace(flow, risks=flow.risks & ~gone, encodings=()) if gone else flow


def _implied(outcomes: Sequence[PathEnd], answer: bool) -> Facts:
    """What holds on every path that can give this answer."""
    known = []
    for outcome in outcomes:
        if outcome.truth in (None, answer):
            facts = {key for key in outcome.cells if type(key) is Fact}
            if isinstance(outcome.value, Data):
                facts |= outcome.value.if_true if answer else outcome.value.if_false
            known.append(frozenset(facts))
    return frozenset.intersection(*known) if known else frozenset()
