"""Reads what a .NET solution registers for dependency injection, and what its classes ask for."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import Enum
from typing import Protocol, TypeVar

from tree_sitter import Node

from bot.model.regex import regex
from bot.validators.architecture.syntax import Place, call_of, descendants, line_of, place_at, places, text
from bot.validators.source import SourceFile, code_of

_REGISTERS = regex(
    rb"(?<=\.)(?:Try)?Add(?:Singleton|Scoped|Transient|HostedService|DbContext|DbContextPool)(?=\s*[<(])"
)
_CLASS = regex(rb"class[ \t]+(\w+)(?:(?:<[^<>]{0,200}>)?\s*(?:\([^{};]{0,2000}?\)\s*)?:\s*([\w.]+))?")
_RAZOR_INJECT = regex(r"^[ \t]*@inject[ \t]+(\S+)", re.MULTILINE)
_RAZOR_COMMENT = regex(r"@\*(?:[^*]++|\*(?!@))*+(?:\*@)?")
_RESOLVES = regex(r"(\w+)\s*\.Get(?:Required)?Service<([^()]+)>")


class Lifetime(Enum):
    SINGLETON = "Singleton"
    SCOPED = "Scoped"
    TRANSIENT = "Transient"


@dataclass(frozen=True, slots=True)
class Need:
    """A type that something asks the container for."""

    type: str
    path: str
    line: int


@dataclass(frozen=True, slots=True)
class Registration:
    service: str
    implementation: str
    lifetime: Lifetime
    path: str
    needs: tuple[Need, ...] | None = None
    """Those of a factory or an instance. None leaves it to the implementation's constructor."""


@dataclass(frozen=True, slots=True)
class DeclaredClass:
    name: str
    base: str
    path: str
    offset: int


class _Placed(Protocol):
    @property
    def path(self) -> str: ...


Placed = TypeVar("Placed", bound=_Placed)


def nearest(candidates: Iterable[Placed], path: str) -> list[Placed]:
    """Returns those in the nearest folder, since several applications of one solution may use the same name."""
    by_distance = defaultdict(list)
    for candidate in candidates:
        by_distance[len(posixpath.commonprefix([candidate.path.split("/"), path.split("/")]))].append(candidate)
    return by_distance[max(by_distance, default=0)]


def classes_in(files: Mapping[str, SourceFile]) -> Iterator[DeclaredClass]:
    """Reads the text alone, so that only the classes that matter are parsed."""
    for path, file in files.items():
        if not path.endswith(".cs"):
            continue
        for match in _CLASS.finditer(file.data):
            yield DeclaredClass(match[1].decode(), _simple((match[2] or b"").decode()), path, match.start())


def registrations_in(file: SourceFile) -> Iterator[Registration]:
    if not file.language or b"Add" not in file.data:
        return
    for name in places(file, _REGISTERS):
        if call := call_of(name):
            yield from _registration(name, call, file.path)


def constructor_needs(declared: DeclaredClass, file: SourceFile) -> list[Need]:
    """Returns the parameters of its primary constructor or its longest public one, as the container chooses."""
    keyword = place_at(file, declared.offset)
    if not keyword or not keyword.parent:
        return []
    node = keyword.parent.node
    body = node.child_by_field_name("body")
    members = body.named_children if body else []
    public = [member for member in members if member.type == "constructor_declaration" and _is_public(member)]
    lists = [child for owner in (node, *public) for child in owner.children if child.type == "parameter_list"]
    parameters = max((parameter_list.named_children for parameter_list in lists), key=len, default=[])
    return [_need(parameter, file.path) for parameter in parameters if "FromKeyed" not in text(parameter)]


def injected_into(file: SourceFile) -> Iterator[Need]:
    """Yields a component's `@inject` lines and `[Inject]` properties."""
    if file.path.endswith(".razor") and b"@inject" in file.data:
        markup = _RAZOR_COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), file.text)
        for number, line in enumerate(markup.split("\n"), 1):
            if match := _RAZOR_INJECT.match(line):
                yield Need(_simple(match[1]), file.path, number)
    if b"Inject" in file.data and (code := code_of(file)):
        for attribute in places(code, re.compile(rb"(?<=[\[ ])Inject(?=[\](,])")):
            if member := attribute.within({"property_declaration"}):
                yield _need(member.node, file.path)


def _registration(name: Place, call: Place, path: str) -> Iterator[Registration]:
    argument_list = call.node.child_by_field_name("arguments")
    arguments = argument_list.named_children if argument_list else []
    values = [argument.named_children[-1] for argument in arguments if argument.named_children]
    generic = name.under({"generic_name"})
    types = generic.node.named_children[-1].named_children if generic else []
    types = types or [value.named_children[0] for value in values if value.type == "typeof_expression"]
    rest = [value for value in values if value.type != "typeof_expression"]
    names = [_simple(text(node)) for node in types] or re.findall(r"=>\s*new\s+(\w+)", call.field("arguments"))[:1]
    if not names:
        return
    if "DbContext" in name.text:
        stated = re.search(r"ServiceLifetime\.(Singleton|Transient)", call.field("arguments"))
        is_for_options = "optionsLifetime" in call.text and "contextLifetime" not in call.text
        lifetime = Lifetime(stated[1]) if stated and not is_for_options else Lifetime.SCOPED
        yield from (Registration(service, names[-1], lifetime, path, ()) for service in dict.fromkeys(names))
        return
    lifetime = next((named for named in Lifetime if name.text.endswith(named.value)), Lifetime.SINGLETON)
    yield Registration(names[0], names[-1], lifetime, path, tuple(_resolved(rest[0], path)) if rest else None)


def _resolved(factory: Node, path: str) -> Iterator[Need]:
    """Yields what a factory takes from the provider that it is given."""
    providers = re.findall(r"\w+", text(factory.child_by_field_name("parameters")))[-1:]
    for node in descendants(factory):
        match = _RESOLVES.fullmatch(text(node)) if node.type == "member_access_expression" else None
        if match and match[1] in providers:
            yield Need(_simple(match[2]), path, line_of(node))


def _need(declaration: Node, path: str) -> Need:
    written = declaration.child_by_field_name("type")
    return Need(_simple(text(written)), path, line_of(written or declaration))


def _simple(written: str) -> str:
    """Returns a type without its namespace. Type arguments stay, since `IStore<A>` and `IStore<B>` are two services."""
    name = re.sub(r"[\w.]*\.|global::|[\s?]", "", written[:500])
    if collection := re.fullmatch("IEnumerable<(.+)>", name):
        return collection[1]
    return re.sub("<,*>", "", name)


def _is_public(constructor: Node) -> bool:
    return any(child.text == b"public" for child in constructor.children if child.type == "modifier")
