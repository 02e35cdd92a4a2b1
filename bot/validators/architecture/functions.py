"""Which of a file's own functions a call reaches, and whether what that returns can be awaited."""

import re
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property

from bot.model.regex import regex
from bot.validators.architecture.syntax import CLASSES, FUNCTIONS, Place, descendants, is_async, text
from bot.validators.source import Language, SourceFile

_SCOPES = FUNCTIONS | CLASSES
_PLAIN_DECORATOR = regex(r"@(?:staticmethod|classmethod|(?:typing\.)?override)")
_TYPED = regex(r"(?<![\w.])(?:self\.|this\.)?(\w++)(?:[ \t]*=(?!=)[ \t]*(?:new )?|:[ \t]*)([\w.]*)")

Declarations = dict[str, list[Place]]


@dataclass(frozen=True)
class Functions:
    file: SourceFile
    _declarations: dict[int, Declarations] = field(default_factory=dict)

    def reached(self, callee: str, call: Place) -> Place | None:
        """Returns the function of this file that a call runs, if it runs one."""
        receiver, _, name = callee.rpartition(".")
        if callee.startswith("."):  # C# parses `other?.Run()` as a call of `.Run`.
            return None
        if receiver in ("self", "cls", "this"):
            owner = call.within(CLASSES)
            return owner and self._declared(owner, name)
        if receiver:
            owner = self._declared(self._top, self._types.get(receiver.removeprefix("self.").removeprefix("this."), ""))
            return owner and self._declared(owner, name)
        visible = _SCOPES if self.file.language is Language.CSHARP else FUNCTIONS
        scope = call.within(visible)
        while scope:
            if function := self._declared(scope, name):
                return function
            if re.search(rf"\b{re.escape(name)}\b", scope.field("parameters")):
                return None
            scope = scope.within(visible)
        return self._declared(self._top, name)

    def _declared(self, scope: Place, name: str) -> Place | None:
        """Among overloads it prefers one that cannot be awaited, since that may be the one that is meant."""
        if scope.node.id not in self._declarations:
            self._declarations[scope.node.id] = _declarations_in(scope)
        overloads = self._declarations[scope.node.id].get(name, []) if name else []
        return min(overloads, key=is_awaitable, default=None)

    @property
    def _top(self) -> Place:
        return Place(self.file.root, None)

    @cached_property
    def _types(self) -> dict[str, str]:
        """The class of each variable that is only ever constructed or annotated as that one."""
        types = defaultdict(set)
        for name, written in _TYPED.findall(self.file.text):
            if written != name:
                types[name].add(written)
        return {name: written.pop() for name, written in types.items() if len(written) == 1}


def _declarations_in(scope: Place) -> Declarations:
    """Returns its own functions and classes, without those inside them."""
    declarations = defaultdict(list)
    stack = [scope]
    while stack:
        place = stack.pop()
        if place.kind in _SCOPES and place is not scope:
            named = place.under({"variable_declarator", "public_field_definition"}) or place
            declarations[named.field("name")].append(place)
        else:
            stack += (Place(child, place) for child in place.node.named_children if child.child_count)
    return declarations


def is_awaitable(function: Place) -> bool:
    returns = function.field("returns") or function.field("return_type") or function.field("type")
    if function.kind in ("method_declaration", "local_function_statement"):
        return re.match(r"(?:[\w.]+\.)?(?:Value)?Task\b", returns) is not None
    if not is_async(function) and not re.match(r":\s*Promise<[^|]*$", returns):
        return False
    if decorated := function.under({"decorated_definition"}):
        decorators = (text(node) for node in decorated.node.children if node.type == "decorator")
        if not all(map(_PLAIN_DECORATOR.fullmatch, decorators)):
            return False
    return "yield" not in function.text or not any(node.type.startswith("yield") for node in descendants(function.node))
