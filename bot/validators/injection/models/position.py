"""Where the analysis is at the moment."""

from dataclasses import dataclass

from tree_sitter import Node

from bot.model.findings import Hop
from bot.validators.injection import ir
from bot.validators.injection.models.propagation import passing
from bot.validators.injection.models.values import Data, Value


@dataclass(slots=True)
class Position:
    path: str
    function: str = ""
    is_in_entry: bool = True
    """Whether the code is written inside the function that the run began with, rather than called from it."""

    def hop(self, at: Node, note: str) -> Hop:
        return Hop(ir.line_of(at), note, self.path)

    def traced(self, value: Value, at: Node, note: str) -> Value:
        """Adds a step to the trace of the request data in a value."""
        if isinstance(value, Data) and value.flows:
            return passing(value, self.hop(at, note))
        return value
