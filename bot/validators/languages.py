"""The languages that morph can parse, and the one way to parse them.

To add a language, add a member to `Language`. Each analysis keeps its own table of the languages that it supports, and
passes over the others.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from functools import cache, lru_cache

import tree_sitter
import tree_sitter_c_sharp
import tree_sitter_go
import tree_sitter_java
import tree_sitter_javascript
import tree_sitter_python
import tree_sitter_typescript

# A syntax tree takes about thirty times the memory of its source, so only so many, of small files, are kept.
_CACHED_TREES = 64
_LARGEST_CACHED_BYTES = 150_000


@dataclass(frozen=True)
class Grammar:
    suffixes: tuple[str, ...]
    load: Callable[[], object]
    """The `language` function of a tree-sitter grammar's package."""


class Language(Enum):
    PYTHON = Grammar((".py",), tree_sitter_python.language)
    JAVASCRIPT = Grammar((".js", ".jsx", ".mjs", ".cjs"), tree_sitter_javascript.language)
    TYPESCRIPT = Grammar((".ts", ".mts", ".cts"), tree_sitter_typescript.language_typescript)
    TSX = Grammar((".tsx",), tree_sitter_typescript.language_tsx)
    CSHARP = Grammar((".cs",), tree_sitter_c_sharp.language)
    JAVA = Grammar((".java",), tree_sitter_java.language)
    GO = Grammar((".go",), tree_sitter_go.language)


_BY_SUFFIX = {suffix: language for language in Language for suffix in language.value.suffixes}


def suffix_of(path: str) -> str:
    """A name without a dot, such as `Makefile`, is its own suffix."""
    name = path.rpartition("/")[2]
    return "." + name.rpartition(".")[2].lower()


def language_of(path: str) -> Language | None:
    return _BY_SUFFIX.get(suffix_of(path))


@cache
def grammar(language: Language) -> tree_sitter.Language:
    return tree_sitter.Language(language.value.load())


def parse(language: Language, data: bytes) -> tree_sitter.Node:
    """Returns the root of the syntax tree. Analyses that ask for the same content share one tree."""
    if len(data) > _LARGEST_CACHED_BYTES:
        return _parse(language, data)
    return _parse_cached(language, data)


def _parse(language: Language, data: bytes) -> tree_sitter.Node:
    return tree_sitter.Parser(grammar(language)).parse(data).root_node


_parse_cached = lru_cache(maxsize=_CACHED_TREES)(_parse)
