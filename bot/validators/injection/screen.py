"""Tells from a file's bytes where a finding is possible, so that most files and functions are never run."""

import re
from collections.abc import Callable, Iterable
from functools import cache, cached_property
from typing import Any

from bot.model.regex import regex
from bot.validators.injection.catalogs.effects import DATABASE_NAMES, Sink
from bot.validators.injection.catalogs.text_shapes import TAGS
from bot.validators.injection.linear import linear
from bot.validators.injection.risks import HTML, SQL, SYSTEM
from bot.validators.injection.support import LanguageSupport

_NOTHING = r"\z."
_ONLY_A_LITERAL = regex(rb"""[(=]\s*+b?(?:"[^"\\\n]*+"|'[^'\\\n]*+')\s*+[);]""")
_REST_OF_LITERAL = regex(rb""".[^"`\n%{$]{0,500}+"\s*+[,)]""")
_LITERAL_FIRST = regex(rb"""\(\s*+(?:ctx, )?(?:"[^"\\\n]*+"|'[^'\\\n]*+'|`(?:[^`$]|\$\d){0,5000}+`)\s*+,""")
_COMMENT_TO_LINE_END = regex(rb"[ \t]*+(?:#|//) [^\n$`{]*+\n")
_SQL_IN_STRING = (
    r"""(?i:(?:["'`(]|\n)\s*(?:select\s|insert\s+(?:or\s+\w+\s+)?into|update\s+\S+\s+set|update\s+["'{%$]"""
    r"""|delete\s+from"""
    r"|(?:create|drop|alter|truncate)\s+(?:\w+\s+)?(?:table|index|database|schema|view)|order\s+by|\{\s*call"
    r"""|where\s+(?:["'`{$%(]|[\w.()\[\]]+\s*[=<>!]|(?:\S+\s+)?(?:i?like|in|is\s+n[ou]|not|and|or|between))))"""
    r"""|\b(?:SELECT|WHERE|INTO|LIKE)\s|["'`]\s*(?:AND|OR) [\w.]+ ?(?:[=<>]|IN\b)|["'`]id = | where [\w.]+ ?="""
    r"""|["`] ?[\w.]+ = '|_tsquery\('|(?i:["'`] ?(?:and|or) [\w.]+ ?(?:=|like |in ?\()| like '%)"""
)
_CLAUSE_CALL = r"""[wW]here\(\s*(?:`[^`]*\$\{|f?"[^"\n]*(?:\{|"\s*[+%])|'[^'\n]*'\s*\+|fmt\.)"""
_SHELL_CALL = r"""os\.(?:system|popen)\(|shell=True|\bexecSync\(|[^.]exec\(`|sh", "-c\""""
_TAG_IN_STRING = rf"""["'`]\s*</?{TAGS}[ >]|</{TAGS}>\s*["'`]"""
# Too many methods have these names. They count only after their owner's name, or with no owner at all.
_COMMON_NAMES = frozenset(
    {"get", "post", "put", "patch", "delete", "head", "request", "run", "call", "open", "load", "loads", "remove"}
    | {"create", "start", "copy", "move", "write", "decode", "rename", "file", "append", "prepend", "before", "after"}
    | {"success", "info", "warning", "error", "alert", "confirm", "assign", "replace"}
)


class Screen:
    def __init__(self, support: LanguageSupport) -> None:
        self._catalog = support.catalog

    def inputs(self, data: bytes) -> list[int]:
        """Returns the offsets at which request data may be read."""
        return [match.start() for match in self._inputs.finditer(data)]

    def plain_sinks(self, data: bytes) -> list[int]:
        """Returns the offsets of raw HTML, shells, and visible SQL and markup, where any variable can get a warning."""
        offsets = _offsets(self._markup_or_shell, data)
        if sql := _offsets(self._sql, data):
            offsets += [offset for offset in sql if not _REST_OF_LITERAL.match(data, offset)]
            offsets += _without_parameterised(_offsets(self._any_sql_sink, data), data)
        return sorted(offsets)

    def input_sinks(self, data: bytes) -> list[int]:
        """Returns the offsets of the sinks that matter only if request data reaches them."""
        return sorted(_offsets(self._input_sinks, data) + _without_parameterised(_offsets(self._queries, data), data))

    @cached_property
    def _inputs(self) -> Any:
        return linear(self._catalog.inputs)

    @cached_property
    def _markup_or_shell(self) -> Any:
        raw = self._names(lambda sink: sink.takes_fragment or (sink.risk == HTML and not sink.is_body))
        return linear(f"{raw}|{_TAG_IN_STRING}|{_SHELL_CALL}")

    @cached_property
    def _sql(self) -> Any:
        return linear(_SQL_IN_STRING)

    @cached_property
    def _any_sql_sink(self) -> Any:
        return linear(self._names(lambda sink: sink.risk == SQL))

    @cached_property
    def _queries(self) -> Any:
        certain = self._names(lambda sink: sink.risk == SQL and sink.certain)
        uncertain = _either(path.rpartition(".")[2] for path in self._paths(lambda sink: not sink.certain))
        return linear(
            rf"{certain}|(?:{DATABASE_NAMES})[\w.()]*\.(?:{uncertain})\(|\b(?:execute|query)\(|{_CLAUSE_CALL}"
        )

    @cached_property
    def _input_sinks(self) -> Any:
        system = self._names(lambda sink: bool(sink.risk & SYSTEM))
        view_data = rf"(?:{self._catalog.view_data or _NOTHING})\([^;]*\+"
        return linear(rf"""{system}|{self._catalog.outputs}|{view_data}|\.sql["']""")

    def _paths(self, is_wanted: Callable[[Sink], bool]) -> list[str]:
        return [path for path, effect in self._catalog.paths.items() if isinstance(effect, Sink) and is_wanted(effect)]

    def _names(self, is_wanted: Callable[[Sink], bool]) -> str:
        """Returns a regular expression for the uses of such sinks."""
        anywhere, unowned = set(), set()
        for path in self._paths(is_wanted):
            owner, _, name = path.rpartition(".")
            if name.lower() not in _COMMON_NAMES or owner in ("", "<context>"):
                anywhere.add(name.lstrip("$"))
            elif not owner.startswith("<"):
                anywhere.add(path)
                unowned.add(name)
        # A cast, or a function that is handed to `map`. A word in lower case is more likely a variable.
        named = {name for name in anywhere if not name.isalpha() or not name.islower()}
        assigned = [
            path.rpartition(".")[2]
            for path, effect in self._catalog.assigned.items()
            if isinstance(effect, Sink) and is_wanted(effect)
        ]
        return (
            rf"\b(?:{_either(anywhere)})\s*[(<]|[=(\s](?:{_either(unowned)})\("
            rf"|\b(?:{_either(named)})\s*\)|\b(?:{_either(assigned)})\s*\+?="
        )


@cache
def screen_of(support: LanguageSupport) -> Screen:
    return Screen(support)


def _either(words: Iterable[str]) -> str:
    return "|".join(sorted({re.escape(word) for word in words})) or _NOTHING


def _without_parameterised(calls: list[int], data: bytes) -> list[int]:
    """A query whose statement is a plain literal is safe, whatever its other arguments are."""
    return [offset for offset in calls if not _LITERAL_FIRST.match(data, offset)]


def _offsets(pattern: Any, data: bytes) -> list[int]:
    last_bytes = (match.end() - 1 for match in pattern.finditer(data))
    offsets = (offset for offset in last_bytes if not _ONLY_A_LITERAL.match(data, offset))
    return [offset for offset in offsets if not _is_in_comment(data, offset)]


def _is_in_comment(data: bytes, offset: int) -> bool:
    line_end = data.rfind(b"\n", max(0, offset - 200), offset)
    return line_end >= 0 and bool(_COMMENT_TO_LINE_END.match(data, line_end + 1))
