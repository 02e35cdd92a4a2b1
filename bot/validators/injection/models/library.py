"""Everything that the file uses but does not define: what the catalog lists, and what to assume about the rest."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import replace

from tree_sitter import Node

from bot.validators.injection.catalogs import conventions, effects
from bot.validators.injection.catalogs.effects import ALL, REGEX, REQUEST, RESPONSE, Catalog, Effect
from bot.validators.injection.ir import line_of
from bot.validators.injection.models import boxes, containers, guards, intrinsics, strings
from bot.validators.injection.models.invocation import Invocation, path_to
from bot.validators.injection.models.sinks import Sinks
from bot.validators.injection.models.store import Store
from bot.validators.injection.models.values import (
    HARMLESS,
    NONE,
    UNKNOWN,
    Const,
    Data,
    Form,
    Kind,
    Value,
    cleaned,
    decoded,
    derived,
    faded,
    is_tainted,
    literal,
    mixed,
    part_of,
    request_data,
)

FIXED_PATH = "is the request's path fixed by its route?"
_BLANK = (None, Const(""), HARMLESS)
_TEXT_TYPES = ("string", "str", "var", "object", "byte", "char")
_GETTERS = ("get", "getlist", "getall", "getone", "getordefault", "getfirst", "pop")


def _is_object(data: Data) -> bool:
    """Whether it was made by a constructor from elsewhere, or declared as such a class."""
    kind = data.name.rpartition(".")[2]
    return (
        data.form is Form.OPAQUE and kind[:1].isupper() and kind.endswith(("Request", "Form", "Dto", "Model", "Bean"))
    )


class Library:
    def __init__(self, catalog: Catalog, store: Store, sinks: Sinks) -> None:
        self._catalog, self._store, self._sinks = catalog, store, sinks

    def external(self, path: str, at: Node, owner: Data = UNKNOWN) -> Value:
        """The value at a dotted path."""
        name = path.rpartition(".")[2]
        effect = self._catalog.find(path)
        if isinstance(effect, effects.Is) and not owner.flows:
            return Data(effect.role)
        if isinstance(effect, effects.Source):
            return self._source(effect, path, at, None)
        if name in ("length", "Length", "Count", "size"):
            return HARMLESS
        if owner.form is Form.OPAQUE and not conventions.keeps_input(owner.name.rpartition(".")[2]):
            owner = faded(owner)
        is_constant = ((name.isupper() and len(name) > 1) or name.endswith(("__", "db_table"))) and not owner.flows
        return Data(path, doubt=0) if is_constant else Data(path, derived(owner.flows, name), owner.doubt)

    def declared(self, value: Value, kind: str, at: Node) -> Value:
        """The value, given the type that it is declared or cast as."""
        if not isinstance(value, Data):
            return intrinsics.converted(value, kind) if isinstance(value, Const) else value
        if conventions.NUMBER.fullmatch(kind):
            return guards.verdict(value.if_true, value.if_false)
        effect = self._catalog.find(kind)
        if isinstance(effect, effects.Is):
            return Data(effect.role)
        if isinstance(effect, effects.Sink) and at.type == "cast_expression":
            self._sinks.reach(effect, Invocation(kind, NONE, [value], at))
        if value.form is Form.OPAQUE and kind.lower() not in _TEXT_TYPES and conventions.fetches(value.name):
            value = faded(value)
        return value if "<" in value.name or kind in ("var", "Object") else replace(value, name=kind)

    def assign(self, owner: Value, member: str, value: Value, at: Node) -> bool:
        """Whether assigning to this member is an act that the catalog knows."""
        path = path_to(self._store.name_of(owner), member)
        effect = self._catalog.find(path, self._catalog.assigned)
        if isinstance(effect, effects.Sink):
            self._sinks.reach(effect, Invocation(path, owner, [value], at))
        elif effect:
            self._sinks.declare((), {"contenttype": value})
        elif path.startswith(RESPONSE):
            self._sinks.declare((), {member: value})
        return bool(effect) or path.startswith((RESPONSE, "jsx."))

    def knows(self, path: str) -> bool:
        return self._catalog.find(path) is not None

    def call(self, invocation: Invocation) -> Value | None:
        """None if the call never returns."""
        effect = self._catalog.find(invocation.path)
        if effect == effects.ABORTS and isinstance(effect, effects.Does):
            return None
        if invocation.name == "replace" and self._catalog.replaces_once and literal(invocation.arg(0)):
            invocation = replace(invocation, path=".replaceFirst")
        return (effect and self._apply(effect, invocation)) or self._unlisted(invocation)

    def _unlisted(self, invocation: Invocation) -> Value:
        store, receiver = self._store, invocation.receiver
        if (box := store.box(receiver)) and (result := containers.call(store, box, invocation)):
            return result
        given = [store.data(value) for value in invocation.given]
        effect = conventions.effect_by_name(invocation.path)
        if effect == effects.LOOKS_UP and any(data.name == REQUEST for data in given):
            effect = None
        text = store.flat(receiver)
        # `Text.trim(x)` is about its argument, although strings have a method of that name.
        is_module = receiver == NONE or (isinstance(text, Data) and not text.flows and text.form is not Form.BUILT)
        if effect and is_module and given and store.name_of(receiver) != REGEX:
            return self._apply(effect, invocation) or UNKNOWN
        is_static = is_module and any(data.flows or data.name == REQUEST for data in given[:1])
        is_text = not is_static or store.name_of(receiver) == REGEX or invocation.method in strings.TAKE_DATA
        if is_text and receiver != NONE and (result := strings.call(store, text, invocation)):
            return result
        if (
            invocation.method in _GETTERS
            and invocation.args
            and isinstance(receiver, Data)
            and given[0].name != REQUEST
            and not conventions.is_in_toolbox(invocation.path)
        ):
            return self._get(receiver, invocation)
        return (self._apply(effect, invocation) if effect and (given or not is_module) else None) or self._unknown(
            invocation
        )

    def _get(self, receiver: Data, invocation: Invocation) -> Value:
        """What is stored under a key is not the key."""
        converter = self._store.name_of(invocation.named.get("type") or invocation.arg(2))
        if conventions.NUMBER.fullmatch(converter):
            return HARMLESS
        found = boxes.read(self._store, receiver, invocation.args[0])
        fallbacks = [
            value for value in (invocation.arg(1), invocation.named.get("default")) if value and is_tainted(value)
        ]
        return found if conventions.STORE.search(receiver.name) else self._store.join([found, *fallbacks])

    def _unknown(self, invocation: Invocation) -> Data:
        """An unknown call passes on the taint of its receiver and arguments."""
        store, method = self._store, invocation.method
        given = [self._handed_over(value, invocation) for value in invocation.given]
        result = mixed([store.data(invocation.receiver), *given], Form.OPAQUE)
        for target in invocation.args:
            if store.name_of(target) == RESPONSE:
                self._sinks.begin_body()
            # An empty container is handed over to be filled.
            if (box := store.box(target)) and all(one in _BLANK for one in (*box.entries.values(), box.rest)):
                store.set(target, replace(box, entries={}, rest=replace(result, doubt=ALL, text="")))
        if (codec := literal(invocation.arg(1))) in ("base64", "hex"):
            result = decoded(result, codec)
        how = (method, *(value for value in invocation.given if isinstance(value, Const)))
        is_part = is_tainted(invocation.receiver) and not any(data.flows for data in given)
        form = part_of(store.data(invocation.receiver), how).form if is_part else Form.OPAQUE
        proof = guards.facts(result) if conventions.VALIDATOR.search(method) else frozenset()
        return Data(invocation.path, derived(result.flows, how), ALL, form, result.text, if_true=proof)

    def _handed_over(self, value: Value, invocation: Invocation) -> Data:
        """A service that is given a whole request or record, or a store that is given a key, seldom echoes it."""
        data, box = self._store.data(value), self._store.box(value)
        is_whole = box.kind in (Kind.MAP, Kind.OBJECT) if box else data.form is Form.STRUCTURED or _is_object(data)
        if data.name == REQUEST and not conventions.NOT_INPUT.search(invocation.method):
            source = f"the request given to `{invocation.name or 'a function'}`"
            data, is_whole = Data(flows=request_data(source, line_of(invocation.at))), True
        is_read = conventions.keeps_input(invocation.name) or any(map(literal, invocation.args[1:]))
        if any(value is named for named in invocation.named.values()):
            is_whole, is_read = is_whole or "**" in invocation.named, invocation.name[:1].isupper()
        is_wrapped = self._store.name_of(value) == REQUEST and len(invocation.given) == 1
        is_read = is_read or (is_wrapped and not invocation.method.startswith(("get", "resolve")))
        is_key = conventions.STORE.search(invocation.path.rpartition(".")[0])
        return faded(data) if is_key or (is_whole and not is_read) else data

    def _source(self, source: effects.Source, path: str, at: Node, key: Hashable) -> Value:
        if path == f"{REQUEST}.path" and FIXED_PATH in self._store.cells:
            return HARMLESS
        label = "`" + ".".join(path.split(".")[-2:]).replace("<", "").replace(">", "") + "`"
        form = Form.STRUCTURED if source.structured and key is None else Form.PLAIN
        return self._store.vetted(Data("", request_data(label, line_of(at), key), 0, form), self._store.cells)

    def _input(self, invocation: Invocation) -> Data:
        """All that a function is given, with the identity of the data kept."""
        given = [self._store.data(value) for value in (invocation.receiver, *invocation.given)]
        return mixed(data for data in given if data.flows or data is not given[0])

    def _apply(self, effect: Effect, invocation: Invocation) -> Value | None:
        match effect:
            case effects.Is(role):
                return None if is_tainted(invocation.receiver) else Data(role)
            case effects.Source():
                key = tuple(arg if isinstance(arg, Const) else object() for arg in invocation.args) or None
                return self._source(effect, invocation.path, invocation.at, key)
            case effects.Sink():
                is_sink = not is_tainted(invocation.receiver) or effect.certain
                gives = Data(effect.gives or invocation.path, doubt=0 if effect.risk == effects.HTML else ALL)
                return gives if is_sink and self._sinks.reach(effect, invocation) else None
            case effects.Cleans(risks, codec):
                data = self._input(invocation)
                return cleaned(
                    replace(data, flows=derived(data.flows, "cleaned"), text=data.text * (risks != ALL)), risks, codec
                )
            case effects.Decodes(codec):
                data = self._input(invocation)
                return decoded(replace(data, flows=derived(data.flows, "decoded")), codec)
            case effects.As(method, of_second):
                args = [*invocation.args[1:2], *invocation.args[:1]] if of_second else invocation.args
                return self._as_method(method, replace(invocation, args=args))
            case effects.Makes():
                return intrinsics.made(self._store, effect, invocation)
        return self._do(effect, invocation)

    def _as_method(self, method: str, invocation: Invocation) -> Value | None:
        if not invocation.args:
            return None
        receiver, *args = invocation.args
        if method == "tostring":
            receiver, args = invocation.arg(1) if receiver == NONE else receiver, []
        elif method == "format" and receiver == NONE and args:  # Appended to nothing.
            receiver, *args = args
        call = replace(invocation, path=path_to(self._store.name_of(receiver), method), receiver=receiver, args=args)
        return self.call(call) if call.path.startswith("<") else self._unlisted(replace(call, path=f".{method}"))

    def _do(self, effect: effects.Does, invocation: Invocation) -> Value | None:
        match effect.what:
            case "export":
                return faded(self._input(invocation))
            case "serialize":
                return replace(self._input(invocation), form=Form.STRUCTURED, name="json")
            case "pass_on":
                return self._input(invocation)
            case "choose":
                is_builtin = invocation.path == invocation.name
                return intrinsics.chosen(invocation) or (self._input(invocation) if is_builtin else HARMLESS)
            case "print":
                target = invocation.named.get("file", NONE)
                return self._unlisted(Invocation(".fprint", target, invocation.args, invocation.at))
            case "set_type":
                self._sinks.declare(invocation.args, invocation.named)
                return invocation.receiver
            case "fill":
                self._fill(invocation)
                return None
        return intrinsics.BEHAVIOURS[effect.what](self._store, invocation)

    def _fill(self, invocation: Invocation) -> None:
        """Reads or decodes into the containers among its arguments."""
        store = self._store
        is_bound = invocation.path.startswith("<")
        data = self._source(effects.TEXT, invocation.path, invocation.at, None) if is_bound else self._input(invocation)
        for target in invocation.args:
            if (box := store.box(target)) and is_tainted(data):
                store.set(target, boxes.written(store, box, HARMLESS, data))
