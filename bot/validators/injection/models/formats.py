"""Format strings: `%s` as in printf, and `{}` as in Python, .NET and MessageFormat."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import count

from bot.model.regex import regex
from bot.validators.injection.models.propagation import concatenated
from bot.validators.injection.models.values import HARMLESS, Const, Data, literal

_PERCENT = regex(r"%(?:\((?P<key>\w+)\)|\[?(?P<nth>\d{1,3})[$\]])?[-+#0,]*+\d*+(?:\.\d+)?(?P<kind>[a-zA-Z%])")
_BRACES = regex(r"\{\{|\}\}|\{(?P<field>(?P<key>\w*+)[^{}:!,]*+)[^{}:]*+(?::[^{}]*?(?P<kind>[a-zA-Z])?)?\}")
_NUMERIC = frozenset("dfeEgGxXobit")

Text = Const | Data


def formatted(template: Text, values: Sequence[Text], named: Mapping[str, Text], rest: Text | None = None) -> Text:
    """`rest` stands for values whose place is not known."""
    pattern = literal(template)
    everything = [*values, *named.values(), *([rest] if rest else [])]
    holes = pattern and (list(_PERCENT.finditer(pattern)), list(_BRACES.finditer(pattern)))
    if not pattern or not holes or (all(holes) and len(values) not in map(len, holes)):
        return concatenated([template, *everything]) if everything else template
    percent, braces = holes
    pieces: list[Text] = []
    done, order = 0, count()
    for hole in percent if not braces or len(percent) == len(values) > 0 else braces:
        pieces.append(Const(pattern[done : hole.start()]))
        done = hole.end()
        if hole[0] in ("%%", "%n", "{{", "}}"):
            pieces.append(Const("\n" if hole[0] == "%n" else hole[0][0]))
            continue
        key, nth = hole["key"], hole.groupdict().get("nth")
        if (field := hole.groupdict().get("field") or "") in named:
            value: Text | None = named[field]
        elif key and not key.isdecimal():
            value = named.get(key, rest)
        else:
            position = _position(nth, key, order)
            value = values[position] if 0 <= position < len(values) else rest
        is_number = hole["kind"] in _NUMERIC and hole[0].startswith("%")
        pieces.append(HARMLESS if value is None or (is_number and isinstance(value, Data)) else value)
    return concatenated([*pieces, Const(pattern[done:])])


def _position(nth: str | None, key: str | None, order: Iterator[int]) -> int:
    """`%2$s` counts from one and `{1}` from zero. A hole without a number takes the next value."""
    if nth:
        return int(nth) - 1
    return int(key[:4]) if key else next(order)
