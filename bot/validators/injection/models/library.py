"""Everything that the file uses but does not define: what the catalog lists, and what to assume about the rest."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import replace

from tree_sitter import Node

from bot.validators.injection.catalogs import conventions, effects
from bot.validators.injection.catalogs.effects import REGEX, REQUEST, RESPONSE, Catalog, Effect
from bot.validators.injection.models import boxes, containers, guards, intrinsics, strings, unknown_calls
from bot.validators.injection.models.invocation import Invocation, path_to
from bot.validators.injection.models.position import Position
from bot.validators.injection.models.propagation import (
    BY_BROWSER,
    cleaned,
    decoded,
    derived,
    faded,
    member_of,
    mixed,
    request_data,
    unknowns_of,
)
from bot.validators.injection.models.sinks import Sinks
from bot.validators.injection.models.store import Store
from bot.validators.injection.models.values import (
    HARMLESS,
    NONE,
    UNKNOWN,
    Const,
    Data,
    Form,
    Strength,
    Value,
    is_tainted,
    literal,
)
from bot.validators.injection.risks import ALL, HTML

FIXED_PATH = "is the request's path fixed by its route?"
_TYPE_SETTERS = ("setcontenttype", "contenttype", "type")
_TEXT_TYPES = ("string", "str", "var", "object", "byte", "char")
_GETTERS = ("get", "getlist", "getall", "getone", "getordefault", "getfirst", "pop")


class Library:
    def __init__(self, catalog: Catalog, store: Store, sinks: Sinks, position: Position) -> None:
        self._catalog = catalog
        self._store = store
        self._sinks = sinks
        self._position = position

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
        if name == "errors" and owner.name.endswith("Form"):
            owner = faded(owner)  # Django writes a form's errors as escaped HTML.
        is_constant = ((name.isupper() and len(name) > 1) or name.endswith(("__", "db_table"))) and not owner.flows
        if is_constant:
            return Data(path, doubt=0)
        if owner.flows and unknown_calls.may_be_number(owner, name):
            owner = faded(owner)
        unknowns = () if owner is UNKNOWN else member_of(owner, name)
        return Data(path, derived(owner.flows, name, name), owner.doubt, unknowns=unknowns)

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
        if "<" in value.name or kind in ("var", "Object"):
            return value
        return replace(value, name=kind, unknowns=unknowns_of(value))

    def assign(self, owner: Value, member: str, value: Value, at: Node) -> bool:
        """Whether assigning to this member is an act that the catalog knows."""
        path = path_to(self._store.name_of(owner), member)
        effect = self._catalog.find(path, self._catalog.assigned)
        if isinstance(effect, effects.Sink):
            self._sinks.reach(effect, Invocation(path, owner, [value], at))
        elif effect:
            self._sinks.response.declare((), {"contenttype": value})
        elif path.startswith(RESPONSE):
            self._sinks.response.declare((), {member: value})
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

    def unknown_call(self, invocation: Invocation) -> Value:
        """Returns the result of one of the project's own functions, judged by its name alone."""
        effect = conventions.effect_by_name(invocation.path)
        result = self._apply(effect, invocation) if effect else None
        return result or unknown_calls.result_of(self._store, invocation, self._position, self._catalog)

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
        if effect and (given or not is_module) and (result := self._apply(effect, invocation)):
            return result
        if any(data.name == RESPONSE for data in given):
            self._sinks.response.begin()
        return unknown_calls.result_of(store, invocation, self._position, self._catalog)

    def _get(self, receiver: Data, invocation: Invocation) -> Value:
        """What is stored under a key is not the key."""
        converter = self._store.name_of(invocation.named.get("type") or invocation.arg(2))
        if conventions.NUMBER.fullmatch(converter):
            return HARMLESS
        entry = boxes.read(self._store, receiver, invocation.args[0])
        fallbacks = [
            value for value in (invocation.arg(1), invocation.named.get("default")) if value and is_tainted(value)
        ]
        return entry if conventions.STORE.search(receiver.name) else self._store.join([entry, *fallbacks])

    def _source(self, source: effects.Source, path: str, at: Node, key: tuple[Hashable, ...] | None) -> Value:
        if path == f"{REQUEST}.path" and FIXED_PATH in self._store.cells:
            return HARMLESS
        label = "`" + ".".join(path.split(".")[-2:]).replace("<", "").replace(">", "") + "`"
        [flow] = request_data(label, self._position.hop(at, f"{label} is request data"), key, source.risks)
        names = [str(part.value) for part in key or () if isinstance(part, Const)]
        flow = replace(flow, key=names[0] if names else "")
        if source.is_percent_encoded:
            flow = replace(flow, strength=Strength.UNSURE, encodings=((BY_BROWSER, flow.risks),))
        form = Form.STRUCTURED if source.structured and key is None else Form.PLAIN
        return self._store.vetted(Data("", (flow,), 0, form), self._store.cells)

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
                gives = Data(effect.gives or invocation.path, doubt=0 if effect.risk == HTML else ALL)
                return gives if is_sink and self._sinks.reach(effect, invocation) else None
            case effects.Cleans(risks, codec):
                data = self._input(invocation)
                text = "" if risks == ALL else data.text
                return cleaned(replace(data, flows=derived(data.flows, "cleaned"), text=text), risks, codec)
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
                self._set_type(invocation)
                return invocation.receiver
            case "fill":
                self._fill(invocation)
                return None
        return intrinsics.BEHAVIOURS[effect.what](self._store, invocation)

    def _set_type(self, invocation: Invocation) -> None:
        if invocation.method == "attachment":
            self._sinks.response.declare((), {"contentdisposition": Const("attachment")})
        elif invocation.method in _TYPE_SETTERS and len(invocation.args) == 1:
            self._sinks.response.declare((), {"contenttype": invocation.args[0]})
        else:
            self._sinks.response.declare(invocation.args, invocation.named)

    def _fill(self, invocation: Invocation) -> None:
        """Reads or decodes into the containers among its arguments."""
        store = self._store
        is_bound = invocation.path.startswith("<")
        data = self._source(effects.TEXT, invocation.path, invocation.at, None) if is_bound else self._input(invocation)
        for target in invocation.args:
            if (box := store.box(target)) and is_tainted(data):
                store.set(target, boxes.written(store, box, HARMLESS, data))
