"""The state of a run, and the table that says which part runs each kind of IR node."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from bot.validators.injection import ir
from bot.validators.injection.engine.built_text import BuiltText
from bot.validators.injection.engine.calls import Calls
from bot.validators.injection.engine.control_flow import ControlFlow
from bot.validators.injection.engine.expressions import Expressions
from bot.validators.injection.engine.functions import FunctionRunner
from bot.validators.injection.engine.handlers import RequestHandlers
from bot.validators.injection.engine.other_files import LoadedFile, OtherFiles
from bot.validators.injection.engine.variables import Variables
from bot.validators.injection.models.library import Library
from bot.validators.injection.models.position import Position
from bot.validators.injection.models.sinks import Sinks
from bot.validators.injection.models.store import Store
from bot.validators.injection.models.values import Closure, Const, Value
from bot.validators.injection.project.files import SourceTree
from bot.validators.injection.project.outline import Outline

_FUEL = 500_000
_FUEL_PER_BYTE = 4


class Interpreter:
    def __init__(self, outline: Outline, project: SourceTree) -> None:
        self.catalog = outline.support.catalog
        self.store = Store(_FUEL + _FUEL_PER_BYTE * len(outline.file.data))
        self.file = LoadedFile(outline)
        """The file whose code is running."""
        self.scope = self.file.scope
        self.position = Position(outline.path)
        self.defined: list[Closure] = []
        """The functions whose definitions have run, and which nobody has collected yet."""

        self.sinks = Sinks(self.store, self.position, is_typed=self.catalog.is_typed)
        self.library = Library(self.catalog, self.store, self.sinks, self.position)
        self.built_text = BuiltText(self.catalog, self.store, self.sinks)
        self.handlers = RequestHandlers(self.catalog, outline.file.data, self.position)
        self.flow = ControlFlow(self)
        self.variables = Variables(self)
        self.expressions = Expressions(self)
        self.functions = FunctionRunner(self)
        self.other_files = OtherFiles(self, project)
        self.calls = Calls(self)

        self._runners: dict[type, Callable[[Any], Value]] = {
            ir.Lit: lambda node: Const(node.value),
            ir.Spread: lambda node: self.run(node.value),
            ir.Op: self.expressions.run_operator,
            ir.Items: self.expressions.run_items,
            ir.Table: self.expressions.run_table,
            ir.Function: self.expressions.define_function,
            ir.Class: self.expressions.define_class,
            ir.Name: self.variables.run_name,
            ir.External: self.variables.run_external,
            ir.Attr: self.variables.run_attribute,
            ir.Index: self.variables.run_index,
            ir.Assign: self.variables.run_assignment,
            ir.Call: self.calls.run_call,
            ir.Jump: self.functions.run_jump,
            ir.Block: self.flow.run_block,
            ir.If: self.flow.run_if,
            ir.While: self.flow.run_loop,
            ir.Each: self.flow.run_each,
            ir.Try: self.flow.run_try,
            ir.Landing: self.flow.run_landing,
        }

    def run(self, node: ir.Expr) -> Value:
        self.store.spend(1)
        return self._runners[type(node)](node)

    def switch_to(self, file: LoadedFile) -> None:
        self.file = file
        self.position.path = file.outline.path
