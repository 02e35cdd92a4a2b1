"""Functions that a change leaves without a real body."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum

from tree_sitter import Node

from bot.model.regex import regex
from bot.validators.honesty import lexing, syntax
from bot.validators.honesty.edits import ComparedFile, FileLine
from bot.validators.honesty.syntax import field, normal, text
from bot.validators.source import SourceFile

TODO = regex(
    r"\b(?:TODO|FIXME|XXX)\b|(?i:\b(?:not (?:yet )?implemented|implement (?:me|this|later)|placeholder|stub)\b)"
)
_REFUSAL = regex(r"NotImplemented|(?i:not (?:yet )?implemented|unimplemented|\btodo\b|implement me|coming soon)")
_VALUE = rf"""(?:{syntax.EMPTY_VALUE}|[tT]rue|-? ?[\d.]+\w?|"[^"]*")"""
_TRIVIAL = regex(rf"(?:return ?)?(?:{_VALUE}(?: , {_VALUE})*)?")
_ABSTRACT = regex(
    r"abstract|overload|Protocol|\bABC|\bBase[A-Z]|[a-z]Base\b|Abstract|Interface|Mixin|\bvirtual\b|\bdefault\b"
)
_DOES_NOTHING_BY_DESIGN = regex(r"(?i)no_?op|null|fake|stub|dummy|mock|unimplemented|unsupported")
_MAY_HOLD_A_STUB = regex(
    rb"(?i)implement|todo|fixme|xxx|stub|placeholder|\bpass\b|\.\.\.|\breturn\b|\{\s*\}|=>|soon|supported"
)


class Emptiness(Enum):
    """How a function is empty. Each value ends the sentence "The function ..."."""

    REFUSES = "only says that it is not implemented"
    TODO = "has a TODO in place of a body"
    UNSUPPORTED = "only throws"
    EMPTY = "does nothing"
    CONSTANT = "only returns a constant"
    IDENTITY = "only returns its argument"


@dataclass(frozen=True, slots=True)
class Stub:
    path: str
    name: str
    node: Node
    emptiness: Emptiness
    earlier: Node | None
    """The function before the change, if it had a real body then."""


def stubs_at(edit: ComparedFile, lines: Sequence[FileLine]) -> Iterator[Stub]:
    """Yields the stubs that these lines of the new side are in."""
    functions = {}
    for line in lines:
        if _MAY_HOLD_A_STUB.search(line.data):
            function = _function_at(edit.after, line.offset + len(line.data) - 1)
            if function and function.end_point[0] - function.start_point[0] < 40:
                functions[function.id] = function
    for function in functions.values():
        emptiness = _emptiness(function)
        if emptiness and not _is_empty_by_design(function, edit.after):
            name = syntax.function_name(function)
            yield Stub(edit.path, name, function, emptiness, _working_version(edit.before, function))


def _function_at(file: SourceFile, offset: int) -> Node | None:
    function = syntax.enclosing(syntax.node_at(file, offset), syntax.FUNCTIONS)
    if function is None and file.data[offset : offset + 1] == b";":  # `const f = () => {};`
        return _function_at(file, offset - 1)
    return function if function and (syntax.function_name(function) or TODO.search(text(function))) else None


def _emptiness(function: Node) -> Emptiness | None:
    body = field(function, "body")
    if body is None:
        return None
    steps = syntax.parts(body) if body.type == "arrow_expression_clause" else syntax.statements(body)
    written = [normal(step) for step in steps if syntax.bare(step).type != "string" or body.type != "block"]
    written = [
        step for step in written if not re.match(r"pass$|\. \. \.$|_ = \w+$|(?:print|console|log\w*) [(.]", step)
    ]
    if len(written) > 1:
        return None
    last = written[0] if written else ""
    if re.match(r"raise|throw|panic|return .*(?:[eE]rror|reject|501)", last) and _REFUSAL.search(last):
        return Emptiness.REFUSES
    has_todo = any(TODO.search(text(node)) for node in syntax.descendants(function) if node.type in syntax.COMMENTS)
    if has_todo and (
        _TRIVIAL.fullmatch(last) or re.fullmatch(r"return \w+|throw .*|raise .*", last) or _is_literal(steps)
    ):
        return Emptiness.TODO
    if last in ("", "return"):
        return Emptiness.EMPTY
    if re.match(r"throw new (?:Unsupported|NotSupported)", last):
        return Emptiness.UNSUPPORTED
    parameters = set(lexing.tokens(text(field(function, "parameters")))) - {"(", ")", "self", "cls"}
    if last.startswith("return ") and last.removeprefix("return ").removesuffix(" , nil") in parameters:
        return Emptiness.IDENTITY
    if parameters and (_TRIVIAL.fullmatch(last) or _is_literal(steps)):
        return Emptiness.CONSTANT
    # Without arguments a constant may be the whole answer, unless it stands for nothing.
    return Emptiness.CONSTANT if re.fullmatch(rf"return (?:{syntax.EMPTY_VALUE})", last) else None


def _is_literal(steps: list[Node]) -> bool:
    return all(map(syntax.is_constant, steps))


def _is_empty_by_design(function: Node, file: SourceFile) -> bool:
    """An abstract method, a hook for subclasses and a null object have no body, and need none."""
    name = syntax.function_name(function)
    heading = " ".join(map(text, syntax.annotations(function))) + text(function).partition("(")[0]
    if _ABSTRACT.search(heading.replace("export default", "")) or _DOES_NOTHING_BY_DESIGN.search(name):
        return True
    if name == "constructor":  # TypeScript's parameters declare and set the fields.
        return True
    owner = syntax.enclosing(function, syntax.CLASSES | {"interface_declaration"})
    if owner is None:
        return _DOES_NOTHING_BY_DESIGN.search(text(field(function, "receiver"))) is not None
    owner_name = text(field(owner, "name"))
    bases = text(field(owner, "superclasses"))
    is_abstract = _ABSTRACT.search(owner_name) or re.search(r"Protocol|\bABC", bases) or "abstract" in owner.type
    is_extended = re.search(rf"(?:\(|extends |: ){re.escape(owner_name)}\b[^\n]*[:{{]\n", file.text)
    asks_subclass = re.search(r"(?i)subclass|overrid(?:den|e this)", text(field(function, "body")))
    return bool(is_abstract or is_extended or asks_subclass or _DOES_NOTHING_BY_DESIGN.search(owner_name))


def _working_version(before: SourceFile, stub: Node) -> Node | None:
    """Returns the old function of the same name and owner, unless one such was a stub already."""
    name = syntax.function_name(stub)
    namesakes = []
    for match in re.finditer(rf"\b{re.escape(name)}\b".encode(), before.data) if name and before.language else ():
        parent = syntax.node_at(before, match.start()).parent
        function = parent and (field(parent, "value") or parent)
        if function and function.type in syntax.FUNCTIONS and _signature(function) == _signature(stub):
            namesakes.append(function)
    return namesakes[0] if namesakes and all(map(_is_working, namesakes)) else None


def _is_working(function: Node) -> bool:
    steps = syntax.statements(field(function, "body"))
    was_unfinished = len(steps) == 1 and TODO.search(text(function)) is not None
    return bool(steps) and not was_unfinished and not _emptiness(function)


def _signature(function: Node) -> tuple[object, ...]:
    owner = syntax.enclosing(function, syntax.CLASSES)
    receiver = text(field(owner, "name") if owner else field(function, "receiver"))
    return syntax.function_name(function), receiver, len(syntax.parts(field(function, "parameters")))
