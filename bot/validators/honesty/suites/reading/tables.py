"""The cases of a table-driven test: its parameters, its data attributes and the literals that it loops over."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from tree_sitter import Node

from bot.model.regex import regex
from bot.validators.honesty import lexing, syntax
from bot.validators.honesty.suites.reading.bodies import Body
from bot.validators.honesty.suites.reading.outline import PieceKind
from bot.validators.honesty.syntax import bare, normal, parts, text

_CASE_ANNOTATION = regex(r"(?:InlineData|TestCase|DataRow|Arguments)\(")
_TABLE_ANNOTATION = regex(r"@[\w.]*(?:parametrize|expand|parameters|CsvSource|ValueSource|EnumSource)\b")
_LIST_MAKERS = regex(r"of|asList|listOf|entries|items|enumerate")
_USED_AS_TABLE = regex(
    r"""(?:parametrize\([^@]{0,200}?["'][\])]?,|expand\(|\.each\(|\.for\(|Source\(|Data\(|dataProvider\ =)
        \s*(?:nameof\(|")?(\w+)
    |\bfor(?:each)?\b[^\n]{0,80}?\ (?:in|of|range|:)\ (?:Object\.entries\()?(\w+)|\b(\w+)\.forEach""",
    re.VERBOSE,
)
_EXPECTED_KEY = regex(r"want|exp|out|res|err|valid|ok\b", re.IGNORECASE)
_LABEL_KEY = regex(r"(?:name|desc\w*|title|id|label|TestName|DisplayName)$", re.IGNORECASE)
_KEYED = regex(r'"?(\w+)"? [:=] (.*)')


@dataclass(frozen=True, slots=True)
class TableRow:
    text: str
    line: int
    inputs: tuple[str, ...]
    expected: tuple[str, ...]

    @property
    def cells(self) -> tuple[str, ...]:
        return (*self.inputs, *self.expected)

    @property
    def literals(self) -> list[str]:
        return lexing.literals(lexing.tokens(" ".join(self.cells)))


def rows_of(body: Body) -> list[TableRow]:
    piece = body.piece
    rows: list[TableRow] = []
    for mark in piece.annotations:
        if _CASE_ANNOTATION.match(text(mark)):
            rows.append(_row(mark, map(normal, parts(mark.named_children[-1]))))
        elif _TABLE_ANNOTATION.match(text(mark)):
            rows += _rows(_table_in(mark))
    if body.live or piece.is_test:
        for table in (*piece.loops, *body.looped_over):
            rows += _rows(table)
    has_tests = any(other.is_test for other in body.outline.pieces)
    if has_tests and not piece.is_test and piece.name in _names_of_tables(piece.file.text):
        rows += _provided_rows(piece.body, is_variable=piece.kind is PieceKind.VARIABLE)
    return list(dict.fromkeys(rows))


@lru_cache(maxsize=8)
def _names_of_tables(code: str) -> frozenset[str]:
    """Returns the variables and functions that a file takes its cases from."""
    return frozenset(name for match in _USED_AS_TABLE.finditer(code) for name in match.groups() if name)


def _provided_rows(provider: Node, is_variable: bool) -> Iterator[TableRow]:
    """A variable holds its cases. A function returns them, or yields one at a time."""
    if is_variable and _is_computed(provider):
        return
    if is_variable and (table := _collection(provider) or _table_in(provider)):
        yield from _rows(table)
        return
    for node in syntax.descendants(provider, syntax.FUNCTIONS - {provider.type}):
        if node.type in ("yield", "yield_statement") and parts(node):
            yield _row(node, map(normal, _elements(parts(node)[-1]) or parts(node)))
        elif node.type in ("return_statement", "arrow_expression_clause") and parts(node):
            yield from _rows(parts(node)[0])


def _is_computed(node: Node) -> bool:
    return any(part.type == "for_in_clause" for part in syntax.descendants(node, syntax.COLLECTIONS))


def _table_in(node: Node) -> Node | None:
    outermost = [part for part in syntax.descendants(node, syntax.COLLECTIONS) if part.type in syntax.COLLECTIONS]
    # `parametrize` may also list the names of its parameters before the table, and the ids after it.
    tables = [part for part in outermost if not text(part.parent).startswith("ids")]
    return tables[-1] if tables else None


def _collection(node: Node) -> Node | None:
    """Returns the node whose children are the elements, if the expression is a literal list or map."""
    node = bare(node)
    if node.type in syntax.COLLECTIONS:
        return node
    if node.type == "composite_literal" or node.type.endswith("creation_expression"):
        last = node.named_children[-1]
        return last if last.type in syntax.COLLECTIONS else None
    if node.type in syntax.CALLS and _LIST_MAKERS.fullmatch(syntax.chain(node)[-1].name):
        return syntax.field(node, "arguments")
    return None


def _elements(node: Node) -> list[Node]:
    node = bare(node)
    is_made = node.type in syntax.CALLS | syntax.CONSTRUCTIONS
    return parts(_collection(node) or (syntax.field(node, "arguments") if is_made else None))


def _rows(table: Node | None) -> Iterator[TableRow]:
    if table is None:
        return
    if table.type == "template_string":
        for number, line in enumerate(text(table).split("\n")[2:-1], syntax.line_of(table) + 2):
            cells = [" ".join(lexing.tokens(cell.strip(" ${}"))) for cell in line.split("|")]
            yield TableRow(line.strip(), number, tuple(cells[:-1]), tuple(cells[-1:]))
        return
    for element in parts(_collection(table)):
        value = parts(element)[-1] if element.type in ("keyed_element", "pair") else element
        if table.type == "element_value_array_initializer" and value.type in syntax.STRINGS:
            yield _row(element, [f'"{cell.strip()}"' for cell in text(value).strip('"').split(",")])
        else:
            yield _row(element, map(normal, _elements(value) or [element]))


def _row(node: Node, cells: Iterable[str]) -> TableRow:
    """Named cells say which of them are expected. Among unnamed ones, the last is taken to be."""
    inputs, expected, unnamed = [], [], []
    for cell in cells:
        keyed = _KEYED.fullmatch(cell)
        if keyed is None:
            unnamed.append(cell)
        elif _EXPECTED_KEY.match(keyed[1]) and not (keyed[1].startswith("valid") and keyed[2].startswith("[")):
            expected.append(cell)
        elif not _LABEL_KEY.match(keyed[1]):
            inputs.append(cell)
    if len(unnamed) > 1 and not expected:
        # A row often ends with the result and then whether an error is expected.
        count = 2 if len(unnamed) > 3 and unnamed[-1] in ("true", "false", "nil") else 1
        unnamed, expected = unnamed[:-count], unnamed[-count:]
    return TableRow(text(node), syntax.line_of(node), (*unnamed, *inputs), tuple(expected))
