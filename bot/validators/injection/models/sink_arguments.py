"""Picks out the arguments that matter in a call of a sink."""

from collections.abc import Sequence

from bot.model.regex import regex
from bot.validators.injection import ir
from bot.validators.injection.catalogs import conventions, text_shapes
from bot.validators.injection.catalogs.effects import RECEIVER, Sink
from bot.validators.injection.models import strings
from bot.validators.injection.models.invocation import Invocation
from bot.validators.injection.models.store import Store
from bot.validators.injection.models.values import FALSE, Form, Kind, Value, literal
from bot.validators.injection.risks import HOST, PATH, SHELL, SQL

STATEMENT_KEYS = ("sql", "text", "query", "statement")

_CONTEXT = regex(r"(?i)context|ctx")
_UNESCAPED = regex(r"\{\{-?\s*+(\w++)[^{}|]*+\|\s*+safe\b")
_SCRIPT_FLAGS = ("-c", "/c", "/C", "-Command")


def dangerous_arguments(store: Store, sink: Sink, invocation: Invocation) -> list[Value]:
    args = list(invocation.args)
    if sink.formats:
        if strings.is_locale(invocation.arg(0)):
            args = args[1:]
        template, *rest = args or [FALSE]
        return [strings.format_with(store, store.flat(template), rest, {})]
    if sink.risk == SQL and conventions.RUNS_PREPARED.search(ir.text(invocation.at).partition("(")[0] + "("):
        return []
    if sink.after_context and _CONTEXT.search(store.name_of(invocation.arg(0))):
        args = args[1:]
    given = [*enumerate(args), *invocation.named.items()]
    values = [value for place, value in given if place in sink.at or not sink.at]
    if RECEIVER in sink.at:
        values.append(invocation.receiver)
    if sink.risk == SHELL:
        return _program_and_script(store, values)
    if sink.risk == HOST:
        return [address for value in values for address in _entries(store, value, ("url", "uri"))]
    if sink.risk == PATH and any((box := store.box(arg)) and "root" in box.entries for arg in args):
        return []  # The framework keeps the path inside that folder.
    if "source" in sink.at:
        values += _unescaped_by_template(store, invocation)
    if not sink.certain:
        return [statement for value in values for statement in _entries(store, value, STATEMENT_KEYS)]
    return values


def _entries(store: Store, value: Value, keys: Sequence[str]) -> list[Value]:
    """Libraries also take an object that holds the text. Any other object is a structured filter."""
    box = store.box(value)
    if box is None or box.kind is Kind.BUILDER:
        return [value]
    return [box.entries[key] for key in keys if key in box.entries]


def _program_and_script(store: Store, values: Sequence[Value]) -> list[Value]:
    """Of a list of words, only the program and a shell's script can run something else."""
    words: list[Value] = []
    for value in values:
        box = store.box(value)
        if box is None or box.kind is Kind.BUILDER:
            words.append(value)
        elif box.is_sequence:
            words += box.entries.values()
    dangerous = words[:1]
    if words and conventions.SHELLS.search(store.data(words[0]).text):
        for position, word in enumerate(words[1:], 1):
            if literal(words[position - 1]) in _SCRIPT_FLAGS or store.data(word).head.startswith(_SCRIPT_FLAGS):
                dangerous.append(word)
    return dangerous


def _unescaped_by_template(store: Store, invocation: Invocation) -> list[Value]:
    """Returns the values that a template, given as text in the same call, marks as safe."""
    page = store.data(invocation.arg(0)).text
    names = invocation.named if "autoescape false" in page else _UNESCAPED.findall(page)
    return [invocation.named[name] for name in names if name in invocation.named]


def is_database_call(store: Store, invocation: Invocation, values: Sequence[Value]) -> bool:
    """Says whether a method with a common name, such as `query`, runs SQL here."""
    texts = [store.data(value) for value in values]
    if any(text_shapes.reads_as_sql(data.text) for data in texts):
        return True
    if invocation.method in conventions.EVERYDAY_METHODS:
        return "jdbc" in invocation.path.lower()
    if conventions.TAKES_ONLY_SQL.search(invocation.path):
        return True
    if not all(data.form in (Form.PLAIN, Form.BUILT) for data in texts):
        return False
    if invocation.method.endswith(("where", "having")) and any("=" in data.text for data in texts):
        return True
    callee = ir.text(invocation.at).partition(f"{invocation.name}(")[0][-200:]
    if invocation.name.startswith("Order") and conventions.BUILDS_QUERY.search(callee):
        return True
    return bool(conventions.DATABASE.search(f"{invocation.path.rpartition('.')[0]} {callee}"))
