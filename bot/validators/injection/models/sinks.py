"""Decides what a value that reaches a sink amounts to, and keeps the exposures."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from tree_sitter import Node

from bot.model.findings import digest_of
from bot.model.regex import regex
from bot.validators.injection import ir
from bot.validators.injection.catalogs import text_shapes
from bot.validators.injection.catalogs.conventions import fetches, gives_record
from bot.validators.injection.catalogs.effects import Sink
from bot.validators.injection.catalogs.variable_names import is_part_of_sql, is_typed_by_people
from bot.validators.injection.exposures import Alarm, Exposure, SinkSite, distinct
from bot.validators.injection.models import sink_arguments, suspicion
from bot.validators.injection.models.invocation import Invocation
from bot.validators.injection.models.position import Position
from bot.validators.injection.models.propagation import unknowns_of, weakened
from bot.validators.injection.models.responses import ResponseBody
from bot.validators.injection.models.store import Store
from bot.validators.injection.models.values import FALSE, Data, Flow, Form, Kind, Strength, Unknown, Value
from bot.validators.injection.risks import CODE, HOST, HTML, REDIRECT, SHELL, SQL, SYSTEM

_MOST_FILES_FOR_AN_ERROR = 3
_MOST_STEPS_TO_SQL = 8
_MOST_STEPS_TO_OTHER_SINKS = 5
_ERROR_STATUS = regex(r"\.(?:status|code)\([45]\d\d\)")
_SET_BY_BROWSER_OR_PROXY = regex(r"(?i)x[-_]forwarded[-_]\w+|[\w-]+-ip|authorization|host|origin")
_SHOWABLE_NAME = regex(r"[\w$.]{1,60}")


class Sinks:
    def __init__(self, store: Store, position: Position, *, is_typed: bool) -> None:
        self._store = store
        self._position = position
        self._is_typed = is_typed
        self.response = ResponseBody(store)
        self._at_sinks: list[Exposure] = []
        self._in_built_text: dict[tuple[object, ...], Exposure] = {}
        self._reported: set[tuple[object, ...]] = set()
        """The values that reached a known sink, which need no second word for the text that they were built into."""
        self._examined: set[tuple[str, str]] = set()
        self._asserted: set[tuple[str, str]] = set()
        self._examined_unknowns: set[str] = set()

    @property
    def exposures(self) -> list[Exposure]:
        built = [exposure for key, exposure in self._in_built_text.items() if key not in self._reported]
        return distinct([*self._at_sinks, *self.response.exposures, *built])

    @contextmanager
    def muted(self) -> Iterator[None]:
        """What reaches a sink inside is forgotten."""
        kept = self._at_sinks, self._in_built_text, self.response
        self._at_sinks, self._in_built_text, self.response = [], {}, ResponseBody(self._store)
        yield
        self._at_sinks, self._in_built_text, self.response = kept

    def start_request(self) -> None:
        self.response.start()
        self._examined.clear()
        self._asserted.clear()
        self._examined_unknowns.clear()

    def note_check(self, values: Iterable[Value], *, may_throw: bool = False) -> None:
        """Remembers that the handler looked at these values in a way that is not modelled."""
        given = [value for value in values if isinstance(value, Data) or self._store.box(value)]
        checked = {(flow.source, flow.key) for value in given for flow in self._store.data(value).flows}
        self._examined_unknowns |= {
            unknown.token for value in given if isinstance(value, Data) for unknown in value.unknowns
        }
        self._examined |= checked
        if may_throw:
            self._asserted |= checked

    def reach(self, sink: Sink, invocation: Invocation) -> bool:
        """Checks a call of a sink. Returns False if it turns out to be something else of the same name."""
        values = sink_arguments.dangerous_arguments(self._store, sink, invocation)
        if not sink.certain and not sink_arguments.is_database_call(self._store, invocation, values):
            return False
        next_call = invocation.at.next_named_sibling
        if next_call and ir.text(next_call) in ("unescape", "striptags"):
            return False  # `Markup(text).striptags()` makes text, not markup.
        for value in values:
            if sink.is_body:
                self._send(sink, value, invocation)
            else:
                self._at_sinks += self._judge(sink, self._store.data(value), invocation)
        return True

    def reach_template(self, site: SinkSite, data: Data) -> None:
        """Checks a value that a template writes unescaped. The template gets its own warnings."""
        self._at_sinks += self._of_requests(site, data, is_narrow=True)

    def hand_over(self, risk: int, data: Data, receiver: str, at: Node, *, may_block: bool) -> bool:
        """Checks evident SQL or markup that goes to something not known as a sink. Says whether that is an error."""
        site = self._site(risk, receiver, at)
        is_error = False
        for exposure in self._of_requests(site, data if may_block else weakened(data, Strength.UNSURE)):
            if exposure.alarm is Alarm.ERROR:
                self._at_sinks.append(exposure)
                is_error = True
            else:
                self._in_built_text.setdefault((risk, exposure.identity, exposure.hops[0]), exposure)
        for unknown in self._unknowns(data, risk):
            if risk == HTML:
                is_suspect = suspicion.is_suspect_in_html(unknown, needs_free_text=True)
            else:
                is_suspect = suspicion.is_suspect_in_sql(
                    unknown, is_executed=False, is_fragment=False, is_typed=self._is_typed
                )
            self._in_built_text.setdefault((risk, unknown.token, unknown.before), _exposure(site, unknown, is_suspect))
        return is_error

    def _send(self, sink: Sink, value: Value, invocation: Invocation) -> None:
        store = self._store
        others = [] if sink.formats or not sink.at else [arg for arg in invocation.args if arg is not value]
        box = store.box(value)
        if box and box.kind is Kind.TUPLE and sink.text_only:
            # A body with its status and headers.
            value, *others = *box.entries.values(), FALSE
            self.response.declare([other for other in others if store.box(other)], {})
        data = store.data(value)
        if sink.text_only and data.form is Form.OPAQUE and _is_record(data):
            return
        is_first_write = not self.response.has_begun
        self.response.begin()
        if not self._is_sent_as_text(sink, value):
            return
        starts_as_text = is_first_write and data.head.lstrip()[:1] not in ("", "<")
        if sink.is_sniffed and starts_as_text and self.response.has_no_type:
            data = weakened(data, Strength.UNSURE)  # It goes out as plain text, unless a middleware has set a type.
        if data.flows and text_shapes.is_statement(data.text) and not text_shapes.has_tag(data.text):
            return  # These are the rows that a query gave, and not its text.
        if _is_complaint_about_json(data, invocation):
            data = weakened(data, Strength.UNSURE)
        if data.form is not Form.BUILT or not text_shapes.has_tag(data.text):
            data = replace(data, doubt=0)
        if exposures := self._judge(sink, data, invocation):
            own_type = self.response.declares_html([FALSE, *others], invocation.named)
            self.response.write(exposures, own_type, is_html_by_default=sink.is_html_by_default)

    def _is_sent_as_text(self, sink: Sink, value: Value) -> bool:
        if box := self._store.box(value):
            return box.kind is Kind.BUILDER or not sink.text_only
        return self._store.data(value).form is not Form.STRUCTURED

    def _judge(self, sink: Sink, data: Data, invocation: Invocation) -> list[Exposure]:
        if not data.flows and not data.doubt & sink.risk:
            return []
        site = self._site(sink.risk, sink.shown_as or f"`{invocation.name}`", invocation.at)
        if sink.risk & SYSTEM and data.form is Form.OPAQUE and fetches(data.name):
            data = weakened(data, Strength.UNSURE)  # It is more likely a file's content than its name.
        exposures = self._of_requests(site, data, is_narrow=sink.takes_fragment)
        self._reported |= {(sink.risk, exposure.identity, exposure.hops[0]) for exposure in exposures}
        for unknown in self._unknowns(data, sink.risk):
            self._reported.add((sink.risk, unknown.token, unknown.before))
            exposures.append(_exposure(site, unknown, self._is_suspect(sink, data, unknown)))
        return exposures

    def _unknowns(self, data: Data, risk: int) -> Sequence[Unknown]:
        """A function that is only called from here gets its own run, and so its own warnings."""
        if not self._position.is_in_entry or not data.doubt & risk:
            return ()
        return [self._with_checks(unknown) for unknown in unknowns_of(data) if unknown.risks & risk]

    def _with_checks(self, unknown: Unknown) -> Unknown:
        """A check counts as a filter, so that a change which drops it brings a new exposure."""
        if unknown.token not in self._examined_unknowns:
            return unknown
        return unknown._replace(through=("check", *unknown.through))

    def _is_suspect(self, sink: Sink, data: Data, unknown: Unknown) -> bool:
        is_built = data.form is Form.BUILT
        if sink.risk == HTML:
            is_field = "." in unknown.name and not sink.is_body and is_typed_by_people(unknown.name)
            is_expected = sink.warns or is_built or bool(sink.shown_as) or is_field
            needs_free_text = not sink.warns or sink.is_body or is_built
            return is_expected and suspicion.is_suspect_in_html(unknown, needs_free_text=needs_free_text)
        if sink.risk == SQL and (is_built or sink.takes_fragment):
            is_fragment = sink.takes_fragment
            return suspicion.is_suspect_in_sql(
                unknown,
                is_executed=text_shapes.reads_as_sql(data.text),
                is_fragment=is_fragment,
                is_typed=self._is_typed,
            )
        if sink.risk == SHELL and is_built and self._position.function:
            return suspicion.is_suspect_in_command(unknown)
        return False

    def _of_requests(self, site: SinkSite, data: Data, *, is_narrow: bool = False) -> list[Exposure]:
        """Nobody hands request data on purpose to a narrow sink, such as a sort order or a template's value."""
        exposures = []
        for flow in data.flows:
            alarm = self._alarm(flow, site.risk)
            if alarm is Alarm.ERROR and not is_narrow and _may_be_the_feature(flow, site, data):
                alarm = Alarm.WARNING
            if alarm is not Alarm.QUIET:
                exposures.append(Exposure(site, alarm, flow.source, f"{flow.source}[{flow.key}]", flow.hops))
        return exposures

    def _alarm(self, flow: Flow, risk: int) -> Alarm:
        if not flow.risks & risk or flow.strength is Strength.FAINT:
            return Alarm.QUIET
        if risk == REDIRECT and "refer" in flow.key.lower():
            return Alarm.QUIET  # It sends visitors back to where they came from.
        if risk == HTML and "preview" in f"{self._position.path} {self._position.function}".lower():
            return Alarm.WARNING  # To show people their own markup is what a preview is for.
        if risk == HTML and "header" in flow.source.lower() and _SET_BY_BROWSER_OR_PROXY.fullmatch(flow.key):
            return Alarm.WARNING  # A link cannot make someone else's browser send such a header.
        itself_or_whole = {(flow.source, flow.key), (flow.source, "")}
        if risk & SYSTEM and itself_or_whole & self._examined:
            return Alarm.QUIET
        if flow.strength is Strength.SURE and not itself_or_whole & self._asserted and not _is_long_way(flow, risk):
            return Alarm.ERROR
        return Alarm.WARNING if risk in (HTML, SQL, SHELL, CODE) else Alarm.QUIET

    def _site(self, risk: int, sink: str, at: Node) -> SinkSite:
        code = digest_of("".join(ir.text(at).split()))
        return SinkSite(risk, self._position.path, ir.line_of(at), self._position.function, sink, code)


def _is_complaint_about_json(data: Data, invocation: Invocation) -> bool:
    """An API's error message quotes a body that a script posted. It goes back to that script, and is seldom a page."""
    is_from_body = all(flow.source == "`request.body`" for flow in data.flows)
    return is_from_body and not text_shapes.has_tag(data.text) and bool(_ERROR_STATUS.search(ir.text(invocation.at)))


def _is_record(data: Data) -> bool:
    if any(flow.strength is Strength.SURE for flow in data.flows):
        return fetches(data.name)
    return gives_record(data.name, data.unknowns[0].variable if data.unknowns else "")


def _may_be_the_feature(flow: Flow, site: SinkSite, data: Data) -> bool:
    """A value that is carried whole to another file's sink is usually meant for it, as in a SQL console."""
    if all(hop.path == site.path for hop in flow.hops):
        return False
    risk = site.risk
    if risk == HTML:
        return bool(data.text) and not text_shapes.has_tag(data.text)
    return risk == HOST or (data.form is Form.PLAIN and not data.text)


def _is_long_way(flow: Flow, risk: int) -> bool:
    """Each step in other files rests on a guess at what a name stands for, and the guesses add up."""
    files = len({hop.path for hop in flow.hops})
    most_steps = _MOST_STEPS_TO_SQL if risk == SQL else _MOST_STEPS_TO_OTHER_SINKS
    return files > _MOST_FILES_FOR_AN_ERROR or (files > 1 and len(flow.hops) > most_steps)


def _exposure(site: SinkSite, unknown: Unknown, is_suspect: bool) -> Exposure:
    name = unknown.variable or ".".join(unknown.name.strip(".").split(".")[-2:])
    return Exposure(
        site,
        Alarm.WARNING if is_suspect else Alarm.QUIET,
        f"`{name}`" if _SHOWABLE_NAME.fullmatch(name) else "a variable",
        f"{unknown.name.rpartition('.')[2]}[{unknown.key}]",
        filters=frozenset(unknown.through),
        is_parameter=unknown.is_parameter,
        is_in_text=bool(unknown.before) and (site.risk == HTML or not is_part_of_sql(name)),
        is_sql_value=is_suspect and site.risk == SQL and text_shapes.expects_sql_value(unknown.before),
    )
