"""How control flow in a test bears on whether an assertion runs, and whether its failure counts."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from tree_sitter import Node

from bot.model.regex import regex
from bot.validators.honesty import syntax
from bot.validators.honesty.suites.reading.assertions import Flaw
from bot.validators.honesty.suites.reading.outline import Piece
from bot.validators.honesty.syntax import ChainLink, bare, normal, text

ALWAYS_FALSE = regex(r"False|false|0|None|null|! true|not True|1 (?:= = =?|>) ?2|(?:False|false) (?:and|& &) .*")
ALWAYS_TRUE = regex(r"True|true|1|! false|not False")
_PASSES_ON = regex(r"\b(?:raise|throw|done|reject|append|push|[aA]dd|set\w*|return [fF]alse)\b|\w = ")


@dataclass(frozen=True, slots=True)
class Reach:
    """How a place in a test is reached."""

    flaw: Flaw | None = None
    guard: Node | None = None


def is_left_running(call: Sequence[ChainLink], test: Piece) -> bool:
    """Whether a JavaScript test hands over a callback, and then ends without waiting for it."""
    statement = call[-1].node.parent
    if not test.is_test or test.file.language not in syntax.SCRIPTS:
        return False
    if statement is None or statement.type != "expression_statement" or statement.parent != test.body:
        return False
    is_deferred = call[-1].name == "setTimeout" or any(link.name == "then" and link.arguments for link in call[1:])
    rest = text(test.body)[statement.end_byte - test.body.start_byte :]
    takes_callback = text(syntax.field(test.body.parent or test.body, "parameters", "parameter")) not in ("", "()")
    waits = takes_callback or re.search(r"\b(?:await|return)\b|Timers|clock|tick|flush", rest) or "cy." in test.text
    return is_deferred and not waits


def is_last_goroutine(node: Node, test: Piece) -> bool:
    """Whether a Go test ends by starting a goroutine, for which nothing then waits."""
    return node.type == "go_statement" and test.is_test and syntax.statements(test.body)[-1:] == [node]


def is_short_circuited(node: Node) -> bool:
    return node.type == "binary_expression" and text(node.children[0]) + text(node.children[1]) in ("false&&", "true||")


def looped_over(loop: Node) -> Node | None:
    clause = next((child for child in loop.named_children if child.type == "range_clause"), loop)
    return syntax.field(clause, "right", "value")


def after_early_exit(branch: Node, reach: Reach) -> Reach:
    """Returns how the rest of a block is reached after an `if` that may leave it."""
    condition, then = syntax.field(branch, "condition"), syntax.statements(syntax.field(branch, "consequence"))
    if condition is None or not then or then[-1].type not in syntax.JUMPS:
        return reach
    if ALWAYS_TRUE.fullmatch(normal(bare(condition))):
        return replace(reach, flaw=Flaw.UNREACHABLE)
    return replace(reach, guard=condition)


def passes_error_on(handler: Node) -> bool:
    """A handler may throw again, keep the error for later, hand it to a callback, or ask for another try."""
    return _PASSES_ON.search(text(handler)) is not None


def is_silent(handler: Node) -> bool:
    block = syntax.field(handler, "body") or (handler.named_children or [handler])[-1]
    return block.type in syntax.BLOCKS and all(
        re.match(r"pass|return;?$|print|console\.|Console\.|System\.|\w+\.printStackTrace", text(statement))
        for statement in syntax.statements(block)
    )
