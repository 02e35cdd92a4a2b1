"""A call to something that the file does not define, with its arguments worked out."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from tree_sitter import Node

from bot.validators.injection.catalogs.conventions import plain
from bot.validators.injection.models.values import NONE, Value


@dataclass(slots=True)
class Invocation:
    path: str
    receiver: Value
    args: Sequence[Value]
    at: Node
    named: Mapping[str, Value] = field(default_factory=dict)
    name: str = field(init=False)
    method: str = field(init=False)
    """The name, the same in every language's spelling."""
    given: list[Value] = field(init=False)

    def __post_init__(self) -> None:
        self.name = self.path.rpartition(".")[2]
        self.method = plain(self.name)
        self.given = [*self.args, *self.named.values()]

    def arg(self, position: int) -> Value:
        return self.args[position] if position < len(self.args) else NONE


def path_to(owner: str, member: str) -> str:
    """Catalogs look no further back than three names."""
    return ".".join([*owner.split(".")[-2:], member])
