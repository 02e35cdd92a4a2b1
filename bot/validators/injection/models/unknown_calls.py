"""What to assume about a function that is in no catalog and cannot be read."""

from dataclasses import replace

from bot.validators.injection.catalogs import conventions, variable_names
from bot.validators.injection.catalogs.effects import REQUEST, Catalog
from bot.validators.injection.catalogs.variable_names import Content
from bot.validators.injection.models import guards
from bot.validators.injection.models.invocation import Invocation
from bot.validators.injection.models.position import Position
from bot.validators.injection.models.propagation import (
    decoded,
    derived,
    faded,
    member_of,
    mixed,
    request_data,
    unknowns_of,
    weakened,
)
from bot.validators.injection.models.store import Store
from bot.validators.injection.models.values import (
    HARMLESS,
    NONE,
    Const,
    Data,
    Form,
    Kind,
    Strength,
    Unknown,
    Value,
    is_tainted,
    literal,
)
from bot.validators.injection.risks import ALL

_BLANK = (None, Const(""), HARMLESS)
_RECORD_SUFFIXES = ("Request", "Form", "Dto", "DTO", "Model", "Bean")
_WORKER_SUFFIXES = ("Parser", "Builder", "Filter", "Service", "Manager", "Paginator", "Client")


def result_of(store: Store, invocation: Invocation, position: Position, catalog: Catalog) -> Data:
    """The result may hold the request data of the receiver and the arguments, though seldom surely."""
    receiver = store.data(invocation.receiver)
    if receiver.flows and may_be_number(receiver, invocation.name):
        receiver = faded(receiver)
    passes_on = conventions.passes_on(invocation.path, capitalises_methods=catalog.capitalises_methods)
    given = [_handed_over(store, value, invocation, position, passes_on) for value in invocation.given]
    result = mixed([receiver, *given], Form.OPAQUE)
    _fill_empty_containers(store, invocation, result)
    codec = literal(invocation.arg(1))
    if codec in ("base64", "hex"):
        result = decoded(result, codec)

    is_part_of_receiver = is_tainted(invocation.receiver) and not any(data.flows for data in given)
    form = Form.PLAIN if is_part_of_receiver and receiver.form is not Form.OPAQUE else Form.OPAQUE
    constants = [value for value in invocation.given if isinstance(value, Const)]
    key = literal(invocation.arg(0)) or (invocation.name if is_part_of_receiver else "")
    flows = derived(result.flows, (invocation.method, *constants), key)
    proof = guards.proof(result) if conventions.VALIDATOR.search(invocation.method) else frozenset()
    unknowns = _unknowns(invocation, receiver, given)
    return Data(invocation.path, flows, ALL, form, result.text, if_true=proof, unknowns=unknowns)


def may_be_number(record: Data, member: str) -> bool:
    """The fields of a record that a framework fills from the request have types, which are declared elsewhere."""
    is_declared = record.name.rpartition(".")[2][:1].isupper()
    if not is_declared:
        return False
    return variable_names.content_of(member) is Content.NUMBER or variable_names.is_identifier(member)


def _unknowns(invocation: Invocation, receiver: Data, given: list[Data]) -> tuple[Unknown, ...]:
    is_translation = bool(conventions.TRANSLATION.search(invocation.path))
    # The first argument of a translation is the program's own wording.
    passed = [unknown for data in (given[1:] if is_translation else given) for unknown in unknowns_of(data)]
    if passed and is_translation:
        return tuple(passed)
    if passed:
        return tuple(unknown._replace(through=(*unknown.through[-3:], invocation.name)) for unknown in passed)
    key = literal(invocation.arg(0)) or ""
    if invocation.receiver != NONE and receiver.doubt:
        return member_of(replace(receiver, doubt=ALL), invocation.name, key)
    return (Unknown(invocation.path, key=key),)


def _fill_empty_containers(store: Store, invocation: Invocation, content: Data) -> None:
    """An empty container is handed over to be filled."""
    for target in invocation.args:
        box = store.box(target)
        if box and all(value in _BLANK for value in (*box.entries.values(), box.rest)):
            store.set(target, replace(box, entries={}, rest=replace(content, doubt=ALL, text="", unknowns=())))


def _handed_over(store: Store, value: Value, invocation: Invocation, position: Position, passes_on: bool) -> Data:
    """A service that is given a whole request or record, or a store that is given a key, seldom echoes it."""
    data = store.data(value)
    is_whole = _is_whole_record(store, value)
    is_request = data.name == REQUEST
    if is_request and not conventions.NOT_INPUT.search(invocation.method):
        source = f"the request given to `{invocation.name or 'a function'}`"
        origin = position.hop(invocation.at, f"{source} is request data")
        key = literal(invocation.arg(1))
        data = Data(flows=derived(request_data(source, origin), key, key or ""), doubt=0)
        is_whole = True
    if not data.flows:
        return data
    if conventions.STORE.search(invocation.path.rpartition(".")[0]) or conventions.gives_no_text(invocation.name):
        return faded(data)

    is_read = passes_on or (is_whole and any(map(literal, invocation.args[1:])))
    if any(value is named for named in invocation.named.values()):
        is_whole = is_whole or "**" in invocation.named
        is_read = invocation.name[:1].isupper() or bool(conventions.TRANSLATION.search(invocation.path))
    if is_request and not conventions.READS_REQUEST.search(invocation.name) and not invocation.name[:1].isupper():
        is_read = False
    if is_whole and not is_request and invocation.name.endswith(_WORKER_SUFFIXES):
        # A parser or a service works with the record that it is given, and seldom returns its text.
        return faded(data)
    if is_read:
        is_sure = _surely_reads(invocation, is_whole=is_whole, is_request=is_request)
        return data if is_sure else weakened(data, Strength.UNSURE)
    is_wrapped = is_request and len(invocation.given) == 1 and not invocation.method.startswith(("get", "resolve"))
    if (is_whole and not is_wrapped) or conventions.fetches(invocation.path):
        return faded(data)
    return weakened(data, Strength.UNSURE)


def _surely_reads(invocation: Invocation, *, is_whole: bool, is_request: bool) -> bool:
    """Says whether the call gives back some of its argument as it came: by reworking text, or by taking out a part."""
    if variable_names.is_made_safe(invocation.name):
        return False
    if is_whole and any(map(literal, invocation.args[1:])):
        return True
    if is_request:
        return len(invocation.given) == 1
    return conventions.surely_passes_on(invocation.path)


def _is_whole_record(store: Store, value: Value) -> bool:
    if box := store.box(value):
        return box.kind in (Kind.MAP, Kind.OBJECT)
    data = store.data(value)
    kind = data.name.rpartition(".")[2]
    is_object = data.form is Form.OPAQUE and kind[:1].isupper() and kind.endswith(_RECORD_SUFFIXES)
    return is_object or data.form is Form.STRUCTURED
