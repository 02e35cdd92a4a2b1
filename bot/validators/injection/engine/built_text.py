"""Evident SQL or markup that was built from variables is suspect whatever receives it."""

import re
from dataclasses import replace

from tree_sitter import Node

from bot.validators.injection.catalogs import conventions, text_shapes
from bot.validators.injection.catalogs.effects import LOOKS_UP, Catalog, Cleans, Is, Sink
from bot.validators.injection.models import containers
from bot.validators.injection.models.invocation import Invocation
from bot.validators.injection.models.propagation import cleaned
from bot.validators.injection.models.sink_arguments import STATEMENT_KEYS
from bot.validators.injection.models.sinks import Sinks
from bot.validators.injection.models.store import Store
from bot.validators.injection.models.values import Data, Form, Kind, Value
from bot.validators.injection.risks import HTML, SQL


class BuiltText:
    def __init__(self, catalog: Catalog, store: Store, sinks: Sinks) -> None:
        self._catalog = catalog
        self._store = store
        self._sinks = sinks

    def check_call(self, invocation: Invocation) -> Invocation:
        """Returns the call without the risks that were reported here, so that they are not reported again inside."""
        if not any(map(self._holds_built_text, invocation.given)) or not self._may_be_sink(invocation):
            return invocation
        args = [self._check_argument(value, invocation) for value in invocation.args]
        named = {name: self._check_argument(value, invocation) for name, value in invocation.named.items()}
        return replace(invocation, args=args, named=named)

    def check_returned(self, value: Value, at: Node) -> None:
        if _is_built(value):
            self._check_sql(value, "the returned text", at, may_block=False)
            self.check_markup(value, "the returned text", at)

    def check_markup(self, value: Value, receiver: str, at: Node) -> None:
        if _is_built(value) and text_shapes.is_html(self._store.data(value).text):
            self._sinks.hand_over(HTML, self._store.data(value), receiver, at, may_block=False)

    def _holds_built_text(self, value: Value) -> bool:
        box = self._store.box(value)
        return any(map(_is_built, box.entries.values())) if box else _is_built(value)

    def _may_be_sink(self, invocation: Invocation) -> bool:
        box = self._store.box(invocation.receiver)
        if (box and box.kind is not Kind.OBJECT) or conventions.NOT_A_SINK.search(invocation.path):
            return False
        if isinstance(conventions.effect_by_name(invocation.path), Cleans) or conventions.GUARD.search(
            invocation.method
        ):
            return False
        effect = self._catalog.find(invocation.path)
        if isinstance(effect, Sink):
            return not effect.certain and invocation.method in conventions.EVERYDAY_METHODS
        if isinstance(effect, Is):
            return True  # jQuery makes elements of the markup that it is given.
        # In C#, such a method takes an interpolated string apart and binds its values.
        return effect is None or (effect == LOOKS_UP and not self._catalog.is_typed)

    def _check_argument(self, value: Value, invocation: Invocation) -> Value:
        receiver = f"`{invocation.name}`" if invocation.name.replace("$", "_").isidentifier() else "a function"
        box = self._store.box(value)
        for key, entry in box.entries.items() if box else ():
            self.check_markup(entry, receiver, invocation.at)
            if key in STATEMENT_KEYS and _is_built(entry):
                self._check_sql(entry, receiver, invocation.at, may_block=True)
        if not _is_built(value):
            return value
        data = self._store.data(value)
        if self._catalog.view_data and re.fullmatch(self._catalog.view_data, invocation.name):
            self._sinks.hand_over(HTML, replace(data, doubt=0), receiver, invocation.at, may_block=False)
        self.check_markup(value, receiver, invocation.at)
        only_stores_it = containers.is_mutator(invocation.method)
        may_block = not only_stores_it and not conventions.TAKES_SQL_AS_KEY.search(invocation.path)
        is_error = self._check_sql(value, receiver, invocation.at, may_block=may_block)
        return cleaned(data, SQL) if is_error else value

    def _check_sql(self, value: Value, receiver: str, at: Node, *, may_block: bool) -> bool:
        data = self._store.data(value)
        if text_shapes.is_statement(data.text):
            return self._sinks.hand_over(SQL, data, receiver, at, may_block=may_block)
        if text_shapes.is_clause(data.text):
            self._sinks.hand_over(SQL, data, receiver, at, may_block=False)
        return False


def _is_built(value: Value) -> bool:
    return isinstance(value, Data) and value.form is Form.BUILT
