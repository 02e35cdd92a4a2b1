"""Which functions can lead to a sink, or to request data, judged by their text alone."""

from bisect import bisect_left
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from bot.model.regex import regex
from bot.validators.injection import ir
from bot.validators.injection.models.values import Closure

_WORD = regex(rb"\w+")
_MINIFIED_COLUMN = 500
_NAME_IF_MINIFIED = regex(rb"\b(?:\w{3,}+|\w++(?=\(|\.(?:call|apply|bind)\())")
"""Minified code gives each short name to many variables, so a short one counts only where it is called."""


@dataclass
class Trail:
    offsets: Sequence[int]
    """The places of interest in the file, in order."""
    names: set[bytes] = field(default_factory=set)
    """The functions known so far to lead to one."""

    def crosses(self, function: ir.Function) -> bool:
        return bisect_left(self.offsets, function.at.start_byte) < bisect_left(self.offsets, function.at.end_byte)

    def leads_there(self, closure: Closure) -> bool:
        return self.crosses(closure.overloads[0]) or name_of(closure) in self.names

    def with_callers(self, closures: Iterable[Closure], callers: Mapping[bytes, Sequence[Closure]]) -> set[Closure]:
        """These functions, and all that name one of them or an earlier one, at any remove."""
        waiting = [*closures, *(caller for word in callers if word in self.names for caller in callers[word])]
        reached = set()
        while waiting:
            closure = waiting.pop()
            reached.add(closure)
            if (name := name_of(closure)) and name not in self.names:
                self.names.add(name)
                waiting += callers.get(name, ())
        return reached


def callers_by_name(closures: Iterable[Closure]) -> dict[bytes, list[Closure]]:
    callers: dict[bytes, list[Closure]] = {}
    for closure in closures:
        at = closure.overloads[0].at
        names = _NAME_IF_MINIFIED if at.start_point[1] > _MINIFIED_COLUMN else _WORD
        for word in set(names.findall(at.text or b"")):
            callers.setdefault(word, []).append(closure)
    return callers


def name_of(closure: Closure) -> bytes:
    """Returns the word by which other code would call it."""
    function, kind = closure.overloads[0], closure.scope.type
    name = kind.definition.name if kind and function.name == ir.CONSTRUCTOR else function.name.removesuffix("()")
    if not name and (holder := function.at.parent):
        name = "".join(ir.text(holder.child_by_field_name(part)) for part in ("name", "left", "key", "property"))
    return name.rpartition(".")[2].encode()
