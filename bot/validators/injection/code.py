"""Checks program code: skips what cannot hold a finding, and analyses the rest."""

import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from typing import Any

import re2

from bot.model.findings import Finding, digest_of
from bot.model.rules.security import NOT_CHECKED
from bot.validators.injection.catalogs.effects import DATABASE_NAMES, HTML, SQL, Catalog
from bot.validators.source import Language, SourceFile

_MODULES = {
    **dict.fromkeys((Language.JAVASCRIPT, Language.TYPESCRIPT, Language.TSX), "javascript"),
    Language.PYTHON: "python",
    Language.CSHARP: "csharp",
    Language.JAVA: "java",
    Language.GO: "go",
}
_STACK = 12_000


_ONLY_A_LITERAL = re.compile(rb"""[(=]\s*+b?(?:"[^"\\\n]*+"|'[^'\\\n]*+')\s*+[);]""")
_WORDS_IN_STRING = (
    r"""(?i)(?:["'`(]|\n)\s*(?:select\s|insert\s+(?:or\s+\w+\s+)?into|update\s+\S+\s+set|update\s+["'{%$]|delete\s+from"""
    r"|(?:create|drop|alter|truncate)\s+(?:\w+\s+)?(?:table|index|database|schema|view)|order\s+by|\{\s*call"
    r"""|where\s+(?:["'`{$%(]|[\w.()\[\]]+\s*[=<>!]|(?:\S+\s+)?(?:i?like|in|is\s+n[ou]|not|and|or|between)))"""
    r"|(?-i:\b(?:SELECT|WHERE|INTO)\s)"
)


@dataclass(frozen=True)
class Screen:
    """Patterns that tell from a file's bytes where a finding is possible."""

    catalog: Catalog
    inputs: Any
    outputs: Any
    raw_html: Any
    sql: Any
    sql_sink: Any
    maybe_sql_sink: Any
    database_call: Any

    def sinks_in(self, data: bytes, *, has_inputs: bool) -> list[int]:
        """Without request data only warnings are possible, and only for raw HTML and visible SQL."""
        patterns = [self.raw_html]
        if self.sql.search(data):
            patterns += [self.sql_sink, self.maybe_sql_sink]
        elif has_inputs:
            patterns += [self.sql_sink, self.database_call]
        if has_inputs:
            patterns.append(self.outputs)
        ends = (found.end() for pattern in patterns for found in pattern.finditer(data))
        return sorted(end - 1 for end in ends if not _ONLY_A_LITERAL.match(data, end - 1))


def _module(package: str, language: Language) -> Any:
    return import_module(f"{__package__}.{package}.{_MODULES[language]}")


@cache
def _screen(language: Language) -> Screen:
    catalog: Catalog = _module("catalogs", language).CATALOG
    options = re2.Options()
    options.encoding = re2.Options.Encoding.LATIN1
    maybe = catalog.sink_words(SQL, certain=False)
    database_call = rf"(?:{DATABASE_NAMES})[\w.()]*\.(?:{maybe})|\b(?:execute|query)\(|[wW]here\(\s*[`\"']"
    sinks = catalog.sink_words(HTML), _WORDS_IN_STRING, catalog.sink_words(SQL), maybe, database_call
    patterns = catalog.inputs, catalog.outputs, *sinks
    return Screen(catalog, *(re2.compile(pattern.encode(), options) for pattern in patterns))


@contextmanager
def _deep_stack() -> Iterator[None]:
    """Long chains of calls are ordinary code, and each link takes several frames."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, _STACK))
    try:
        yield
    finally:
        sys.setrecursionlimit(limit)


def check_code(file: SourceFile, language: Language) -> list[Finding]:
    if language not in _MODULES:
        return []
    screen = _screen(language)
    has_inputs = bool(screen.inputs.search(file.data))
    if not (sinks := screen.sinks_in(file.data, has_inputs=has_inputs)):
        return []
    from bot.validators.injection.engine.program import Program
    from bot.validators.injection.models.store import TooComplexError

    inputs = [found.start() for found in screen.inputs.finditer(file.data)]
    program = Program(screen.catalog, file.data, sinks, inputs)
    unfinished = []
    try:
        with _deep_stack():
            program.analyse(_module("lowering", language).LOWER(file.root))
    except (RecursionError, TooComplexError):
        message = "The file is too deeply nested or too intricate to follow request data through it."
        unfinished.append(NOT_CHECKED.finding(file.path, 1, message, fingerprint=digest_of(file.data)))
    return sorted([*unfinished, *program.sinks.findings(file.path)], key=lambda finding: finding.line)
