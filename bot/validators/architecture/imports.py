"""What a file imports, in every language."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from tree_sitter import Node

from bot.validators.architecture.syntax import SCRIPTS, Place, call_of, descendants, line_of, places, squeezed, text
from bot.validators.source import Language, SourceFile


@dataclass(frozen=True, slots=True)
class ImportedName:
    name: str
    """As written, with what Python's `from` takes joined on: `app.db.session`, `..db`, `../db`, `App.Data`."""
    line: int
    alias: str = ""


def imports_of(file: SourceFile) -> Iterator[ImportedName]:
    if file.language not in _READERS:
        return
    keywords, read = _READERS[file.language]
    for keyword in places(file, re.compile(keywords)):
        if keyword.parent:
            yield from read(keyword, keyword.parent.node)


def python_aliases(file: SourceFile) -> dict[str, str]:
    """Returns the full name behind each name that an import binds."""
    aliases = {}
    for imported in imports_of(file):
        package = imported.name.partition(".")[0]
        if imported.alias:
            aliases[imported.alias] = imported.name
        else:
            aliases[package] = package
    return aliases


def _python(keyword: Place, statement: Node) -> Iterator[ImportedName]:
    if keyword.kind == "identifier":
        yield from _loaded(keyword)
        return
    module = squeezed(text(statement.child_by_field_name("module_name")))
    names = statement.children_by_field_name("name") if statement.type.startswith("import") else []
    if module and not names:
        yield ImportedName(module, line_of(statement), "*")
    for node in names:
        name = squeezed(text(node.child_by_field_name("name") or node))
        alias = text(node.child_by_field_name("alias"))
        if module:
            separator = "" if module.endswith(".") else "."
            yield ImportedName(module + separator + name, line_of(statement), alias or name)
        else:
            yield ImportedName(name, line_of(statement), alias)


def _script(keyword: Place, statement: Node) -> Iterator[ImportedName]:
    if source := statement.child_by_field_name("source"):
        yield ImportedName(text(source)[1:-1], line_of(statement))
    else:
        yield from _loaded(keyword.under({"import"}) or keyword)


def _loaded(function: Place) -> Iterator[ImportedName]:
    """Reads `require("x")`, `import("x")` and `import_module("x")`."""
    call = call_of(function)
    if call and (literal := re.match(r"""\(\s*(["'`])([^"'`$]+)\1""", call.field("arguments"))):
        yield ImportedName(literal[2], line_of(call.node))


def _declared(keyword: Place, statement: Node) -> Iterator[ImportedName]:
    if statement.type in ("using_directive", "import_declaration"):
        names = [node for node in statement.named_children if node.type.endswith(("identifier", "_name"))]
        if names:
            yield ImportedName(squeezed(text(names[-1])).removeprefix("global::"), line_of(statement))


def _go(keyword: Place, statement: Node) -> Iterator[ImportedName]:
    if statement.type == "import_declaration":
        for node in descendants(statement):
            if node.type == "import_spec":
                yield ImportedName(text(node.child_by_field_name("path"))[1:-1], line_of(node))


_READERS: dict[Language | None, tuple[bytes, Callable[[Place, Node], Iterator[ImportedName]]]] = {
    Language.PYTHON: (rb"import(?:_module)?\b|__import__", _python),
    **dict.fromkeys(SCRIPTS, (rb"(?:import|export|require)\b", _script)),
    Language.CSHARP: (rb"using\b", _declared),
    Language.JAVA: (rb"import\b", _declared),
    Language.GO: (rb"import\b", _go),
}
