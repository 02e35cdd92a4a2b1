"""Turns each language's syntax tree into the one small language in `ir`."""

from functools import lru_cache

from bot.validators.injection import ir
from bot.validators.injection.lowering import csharp, go, java, javascript, python
from bot.validators.languages import Language, parse
from bot.validators.source import SourceFile

_LARGEST_CACHED_BYTES = 150_000
_LOWERINGS = {
    Language.PYTHON: python.LOWER,
    Language.JAVASCRIPT: javascript.LOWER,
    Language.TYPESCRIPT: javascript.LOWER,
    Language.TSX: javascript.LOWER,
    Language.JAVA: java.LOWER,
    Language.CSHARP: csharp.LOWER,
    Language.GO: go.LOWER,
}


def lowered(file: SourceFile) -> ir.Expr:
    """Returns the file's IR. Only a few small ones are kept, since a whole project's would not fit in memory."""
    assert file.language, "only code in a supported language is lowered"
    lower = _lower_cached if len(file.data) <= _LARGEST_CACHED_BYTES else _lower
    return lower(file.language, file.data)


def _lower(language: Language, data: bytes) -> ir.Expr:
    return _LOWERINGS[language](parse(language, data))


_lower_cached = lru_cache(maxsize=48)(_lower)
