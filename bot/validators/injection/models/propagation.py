"""How request data and doubt pass from values to what is made of them."""

from collections.abc import Hashable, Iterable
from dataclasses import replace
from functools import lru_cache

from bot.model.findings import Hop
from bot.validators.injection.catalogs import text_shapes
from bot.validators.injection.catalogs.variable_names import Content, content_of
from bot.validators.injection.models.values import Const, Data, Flow, Form, Strength, Unknown, Value
from bot.validators.injection.risks import ALL, ATTRIBUTE, HTML, QUOTE, SQL, URL

BY_BROWSER = "percent-encoded by the browser"

_MOST_FLOWS = 8
_MOST_UNKNOWNS = 16
_MOST_HOPS = 12
_LONGEST_TEXT = 2_000
_CONTEXT = 60


def loosened(value: Const) -> Data:
    return _known_text("" if value.value is None else str(value.value)[:_LONGEST_TEXT])


@lru_cache(maxsize=4096)
def _known_text(text: str) -> Data:
    return Data(doubt=0, text=text, head=text, tail=text if len(text) < _LONGEST_TEXT else "")


def request_data(source: str, origin: Hop, key: Hashable = None, risks: int = ALL) -> tuple[Flow, ...]:
    return (Flow(source, hash((source, key)), (origin,), risks),)


def derived(flows: Iterable[Flow], how: Hashable, key: str = "") -> tuple[Flow, ...]:
    """Returns the flows of something made from a value. To check the one says nothing of the other."""
    return tuple(
        Flow(
            flow.source, hash((flow.token, how)), flow.hops, flow.risks, flow.encodings, flow.strength, flow.key or key
        )
        for flow in flows
    )


def unknowns_of(data: Data) -> tuple[Unknown, ...]:
    if not data.doubt:
        return ()
    return data.unknowns or (Unknown(data.name, data.doubt),)


def member_of(data: Data, member: str = "", key: str = "") -> tuple[Unknown, ...]:
    """Returns the unknown that stands for a member or an entry of this value."""
    unknowns = unknowns_of(data)
    if not unknowns:
        return ()
    whole = unknowns[0]
    is_made_by_call = bool(whole.through) or len(unknowns) > 1
    owner = data.name if is_made_by_call else whole.name
    if whole.variable and len(unknowns) == 1 and content_of(whole.name) is not Content.OWN:
        owner = whole.variable
    name = ".".join([*owner.split(".")[-2:], member]) if member else owner
    return (Unknown(name, data.doubt, key, is_parameter=whole.is_parameter and not is_made_by_call),)


def part_of(data: Data, how: Hashable, name: str = "") -> Data:
    form = Form.OPAQUE if data.form is Form.OPAQUE else Form.PLAIN
    return Data(name, derived(data.flows, how), data.doubt, form, unknowns=unknowns_of(data))


def entry_of(data: Data, key: str) -> Data:
    """Returns what is stored in the value under a constant key."""
    form = Form.OPAQUE if data.form is Form.OPAQUE else Form.PLAIN
    return Data("", derived(data.flows, Const(key), key), data.doubt, form, unknowns=member_of(data, key=key))


def held_by(value: Value, variable: str) -> Value:
    """Notes the name of the variable that holds an unknown, since that says something about its content."""
    if not isinstance(value, Data) or value.form is Form.BUILT or len(unknowns := unknowns_of(value)) != 1:
        return value
    return value.with_origins(value.flows, value.doubt, (unknowns[0]._replace(variable=variable),))


def filtered(data: Data, function: str) -> Data:
    """Notes that the unknowns in a value went through a function that may have made them safe."""
    unknowns = tuple(unknown._replace(through=(*unknown.through[-3:], function)) for unknown in unknowns_of(data))
    return replace(data, unknowns=unknowns) if unknowns else data


def _united(flows: Iterable[Flow]) -> tuple[Flow, ...]:
    kept = list({(flow.token, flow.risks, flow.strength): flow for flow in flows}.values())
    if len(kept) > _MOST_FLOWS:
        # One flow for each mix of risks keeps every danger in sight.
        return derived({(flow.risks, flow.strength): flow for flow in reversed(kept)}.values(), "many")
    return tuple(kept)


def _distinct(unknowns: Iterable[Unknown]) -> tuple[Unknown, ...]:
    return tuple(dict.fromkeys(unknowns))[:_MOST_UNKNOWNS]


def weakened(data: Data, strength: Strength) -> Data:
    if all(flow.strength <= strength for flow in data.flows):
        return data
    return replace(data, flows=tuple(replace(flow, strength=min(flow.strength, strength)) for flow in data.flows))


def faded(data: Data) -> Data:
    return weakened(data, Strength.FAINT)


def passing(value: Value, hop: Hop) -> Value:
    """Notes a step in the trace of each flow."""
    if not isinstance(value, Data) or not value.flows:
        return value
    flows = [
        flow if flow.hops[-1] == hop else replace(flow, hops=(*flow.hops[: _MOST_HOPS - 1], hop))
        for flow in value.flows
    ]
    return value.with_origins(tuple(flows), value.doubt, value.unknowns)


def cleaned(data: Data, risks: int, codec: str = "") -> Data:
    flows = []
    for flow in data.flows:
        encodings = (*flow.encodings[-3:], (codec, flow.risks)) if codec else flow.encodings
        flows.append(replace(flow, risks=flow.risks & ~risks, encodings=encodings))
    unknowns = tuple(unknown._replace(risks=unknown.risks & ~risks) for unknown in unknowns_of(data))
    return replace(data, flows=tuple(flows), doubt=data.doubt & ~risks, head="", tail="", unknowns=unknowns)


def decoded(data: Data, codec: str) -> Data:
    return replace(data, flows=tuple(_decoded_flow(flow, codec) for flow in data.flows), head="", tail="")


def _decoded_flow(flow: Flow, codec: str) -> Flow:
    if not flow.encodings:
        return flow
    last_codec, risks_before = flow.encodings[-1]
    if last_codec == BY_BROWSER and codec == "url":
        return replace(flow, encodings=(), strength=Strength.SURE)
    if last_codec == codec:
        return replace(flow, risks=risks_before, encodings=flow.encodings[:-1])
    return flow


def mixed(parts: Iterable[Data], form: Form = Form.PLAIN, name: str = "") -> Data:
    """Returns something that holds all of these, in no known way."""
    flows: list[Flow] = []
    unknowns: list[Unknown] = []
    doubt = 0
    text = ""
    for part in parts:
        flows += part.flows
        unknowns += unknowns_of(part)
        doubt |= part.doubt
        if len(text) <= _LONGEST_TEXT:
            text += part.text
    return Data(name, _united(flows) if flows else (), doubt, form, text, unknowns=_distinct(unknowns))


def either(first: Data, second: Data) -> Data:
    flows = {(flow.hops[0], flow.key, flow): flow for flow in (*second.flows, *first.flows)}
    forms = [data.form for data in (first, second) if data.flows] or [first.form, second.form]
    names = {first.name, second.name} - {""}
    return Data(
        names.pop() if len(names) == 1 else "",
        _united(derived(flows.values(), "either")),
        first.doubt | second.doubt,
        Form.BUILT if Form.BUILT in forms else min(forms, key=lambda form: form.value),
        max(first.text, second.text, key=len),
        first.head if first.head == second.head else "",
        first.tail if first.tail == second.tail else "",
        unknowns=_distinct((*unknowns_of(first), *unknowns_of(second))),
    )


def concatenated(parts: Iterable[Const | Data]) -> Const | Data:
    pieces: list[Data] = []
    head: list[str] = []
    tail = ""
    is_constant = True
    is_quoted = False
    host_is_settled = False
    for part in parts:
        piece = loosened(part) if isinstance(part, Const) else part
        if is_constant:
            head.append(piece.head)
        if isinstance(part, Const):
            is_constant = is_constant and len(piece.text) < _LONGEST_TEXT
            tail = (tail + piece.tail)[-_LONGEST_TEXT:]
            pieces.append(piece)
        else:
            is_constant = False
            pieces.append(_placed(piece, tail, is_quoted=is_quoted, host_is_settled=host_is_settled))
            tail = piece.tail
        is_quoted ^= piece.text.count("'") % 2 == 1
        host_is_settled = host_is_settled or _settles_host(part)
    start = "".join(head)
    if is_constant and len(start) < _LONGEST_TEXT:
        return Const(start)
    return replace(mixed(pieces, Form.BUILT), head=start[:_LONGEST_TEXT], tail=tail)


def _settles_host(part: Const | Data) -> bool:
    """Says whether an address that starts with this goes to the same host whatever follows."""
    if isinstance(part, Data):
        return not part.flows or any(mark in part.text.replace("://", "") for mark in "/?")
    text = str(part.value or "")
    return bool(text) and not text.endswith("//") and not (text.startswith("http") and text.count("/") < 3)


def _placed(data: Data, before: str, *, is_quoted: bool, host_is_settled: bool) -> Data:
    """Returns the value with the risks that it has after this literal text."""
    if not data.flows and not data.doubt:
        return data
    is_in_attribute = '"' in before and text_shapes.is_inside_attribute(before[-200:])
    is_number_of_placeholder = before.endswith("$")

    def risks_here(risks: int) -> int:
        if is_number_of_placeholder or (is_quoted and not risks & QUOTE):
            risks &= ~SQL
        if is_in_attribute and risks & ATTRIBUTE:
            risks |= HTML
        return risks & ~URL if host_is_settled else risks

    context = before[-_CONTEXT:]
    flows = tuple(replace(flow, risks=risks_here(flow.risks)) for flow in data.flows)
    unknowns = tuple(
        unknown._replace(risks=risks_here(unknown.risks), before=unknown.before or context)
        for unknown in unknowns_of(data)
    )
    return data.with_origins(flows, risks_here(data.doubt), unknowns)
