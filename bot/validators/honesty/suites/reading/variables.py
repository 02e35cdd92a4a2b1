"""The local variables of a test, so that naming a value or renaming it makes no difference to an assertion."""

import re

from tree_sitter import Node

from bot.validators.honesty import lexing, syntax
from bot.validators.honesty.syntax import text

_LISTS = ("expression_list", "pattern_list")
_MOST_TOKENS = 1_000


class LocalVariables:
    def __init__(self, code: str) -> None:
        self._code = code
        self._values: dict[str, Node] = {}
        self._assigned_later: set[str] = set()
        self._expansions: dict[str, list[str]] = {}

    def note(self, node: Node) -> None:
        """Remembers the value, if the node gives one to a variable."""
        bound = syntax.binding(node)
        if bound is None or bound[1].type in syntax.LAMBDAS:
            return
        target, value = bound
        names, values = _members(target), _members(value)
        expansions = [self.expanded(lexing.tokens(text(part))) for part in values]
        if len(names) != len(values):  # One call gives several results, which are told apart by their place.
            values = [value] * len(names)
            whole = self.expanded(lexing.tokens(text(value)))
            expansions = [[*whole, f"#{index}"] if index else whole for index in range(len(names))]
        for name, part, expansion in zip(names, values, expansions, strict=True):
            if name.type == "identifier":
                self._values[text(name)], self._expansions[text(name)] = part, expansion
                if node.type in ("assignment_expression", "assignment_statement"):
                    self._assigned_later.add(text(name))

    def expanded(self, tokens: list[str]) -> list[str]:
        """Returns the tokens with each variable replaced by the expression that it was last given."""
        result: list[str] = []
        for index, token in enumerate(tokens):
            is_member = index > 0 and tokens[index - 1] == "."
            is_key = tokens[index + 1 : index + 2] in ([":"], ["="])
            expansion = None if is_member or is_key else self._expansions.get(token)
            result += expansion if expansion and len(result) + len(expansion) < _MOST_TOKENS else [token]
        return result

    def origin(self, node: Node) -> Node:
        """Returns the expression that a variable was last given. Any other node is its own origin."""
        return self._values.get(text(node), node) if node.type == "identifier" else node

    def is_fixed(self, node: Node) -> bool:
        """Whether an expression is made of literals, or is a variable that only ever holds one number or string."""
        if node.type != "identifier":
            return syntax.is_constant(node)
        value, name = self.origin(node), re.escape(text(node))
        if value.type not in syntax.SCALARS or not syntax.is_constant(value) or text(node) in self._assigned_later:
            return False
        changes = (
            rf"\b{name}\b(?:, *\w+)*\s*(?:[-+*/|&:?]{{0,2}}=(?!=)|\+\+|--)|(?:&|\+\+|--|\b(?:out|ref|as) ){name}\b"
        )
        return len(re.findall(changes, self._code)) == 1


def _members(node: Node) -> list[Node]:
    """Returns each part of `a, b`, or else the node alone."""
    return syntax.parts(node) if node.type in _LISTS else [node]
