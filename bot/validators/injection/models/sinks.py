"""Decides what a value that reaches a sink amounts to, and keeps the findings."""

from __future__ import annotations

import re
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import re2
from tree_sitter import Node

from bot.model.findings import Finding, Hop, Severity, digest_of
from bot.model.rules.security import SQL_INJECTION, XSS
from bot.validators.injection import ir
from bot.validators.injection.catalogs.conventions import DATABASE, fetches, plain
from bot.validators.injection.catalogs.effects import HTML, SQL_WORDS, Sink
from bot.validators.injection.models import strings
from bot.validators.injection.models.invocation import Invocation
from bot.validators.injection.models.store import Store
from bot.validators.injection.models.values import FALSE, NONE, TRUE, Const, Data, Flow, Form, Kind, Value, literal

_IS_HTML = "is the response HTML?"
_HAS_BEGUN = "has the body of the response begun?"
_SQL = re2.compile(SQL_WORDS)
_TAG = re.compile(r"</?[a-zA-Z!]")
_HTML_TYPE = re.compile(r"html|svg", re.IGNORECASE)
_OTHER_TYPE = re.compile(r"\b(?:text|application|image|audio|video)[/_.]|^(?:json|text|txt|xml)$|json", re.IGNORECASE)
_TYPE_KEYS = ("contenttype", "mimetype", "mediatype")
_UNESCAPED = re.compile(r"\{\{-?\s*+(\w++)[^{}|]*+\|\s*+safe\b")


@dataclass(frozen=True, eq=False)
class Hit:
    risk: int
    name: str
    at: Node
    flows: tuple[Flow, ...]
    """Empty if the value is only suspicious."""


class Sinks:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._hits: list[Hit] = []
        self._bodies: list[Hit] = []
        """What has been written to the response. A later content type can still excuse it."""
        self._if_html: list[Hit] = []

    def start_response(self) -> None:
        self._hits += self._bodies
        self._bodies, self._if_html = [], []
        self._store.set(_IS_HTML, Const(None))
        self._store.set(_HAS_BEGUN, FALSE)

    def begin_body(self) -> None:
        self._store.set(_HAS_BEGUN, TRUE)

    def declare(self, values: Sequence[Value], named: Mapping[str, Value] | None = None) -> None:
        """Takes note of a content type among these values."""
        if (is_html := self._type_among(values, named or {})) is None:
            return
        self._store.set(_IS_HTML, Const(is_html))
        self._store.spend(len(self._bodies) + len(self._if_html))
        if is_html:
            self._bodies += [hit for hit in self._if_html if hit in self._store.cells]
        else:
            self._bodies = [hit for hit in self._bodies if hit not in self._store.cells]

    def _type_among(self, values: Sequence[Value], named: Mapping[str, Value]) -> bool | None:
        """Whether it is HTML, or None if these say nothing about it."""
        headers: dict[Hashable, Value] = dict(named.items())
        if len(values) == 2 and (header := literal(values[0])):
            headers, values = {header: values[1]}, ()
        for box in filter(None, map(self._store.box, (*values, *named.values()))):
            headers |= box.entries
        typed = [value for key, value in headers.items() if plain(str(key)).replace("-", "") in _TYPE_KEYS]
        for data in map(self._store.data, typed or [value for value in values if not self._store.box(value)]):
            if _HTML_TYPE.search(said := f"{data.text}{data.name}") or (
                typed and any(not flow.is_faint for flow in data.flows)
            ):
                return True
            if typed or _OTHER_TYPE.search(said):
                return False
        return None

    def reach(self, sink: Sink, invocation: Invocation) -> bool:
        """Checks a call of a sink. False if it turns out to be something else of the same name."""
        values = self._values(sink, invocation)
        if not sink.certain and not self._is_database(invocation, values):
            return False
        if (user := invocation.at.next_named_sibling) and ir.text(user) in ("unescape", "striptags"):
            return False  # `Markup(text).striptags()` makes text, not markup.
        for value in values:
            if sink.is_body:
                self._send(sink, value, invocation)
            elif hit := self._judge(sink, self._store.data(value), invocation):
                self._hits.append(hit)
        return True

    def _values(self, sink: Sink, invocation: Invocation) -> list[Value]:
        store, args = self._store, list(invocation.args)
        if sink.formats:
            template, *rest = args[strings.is_locale(invocation.arg(0)) :] or [FALSE]
            return [strings.format_with(store, store.flat(template), rest, {})]
        if sink.after_context and re.search(r"(?i)context|ctx", store.name_of(invocation.arg(0))):
            args = args[1:]
        given = [*enumerate(args), *invocation.named.items()]
        values = [value for place, value in given if place in sink.at or not sink.at]
        if invocation.name == "render_template_string":
            page = store.data(invocation.arg(0)).text
            raw = invocation.named if "autoescape false" in page else _UNESCAPED.findall(page)
            values += [invocation.named[name] for name in raw if name in invocation.named]
        return values if sink.certain else [text for value in values for text in self._statement_in(value)]

    def _statement_in(self, value: Value) -> list[Value]:
        """Drivers also take an object that holds the statement; any other object is a structured filter."""
        box = self._store.box(value)
        if box is None or box.kind is Kind.BUILDER:
            return [value]
        return [box.entries[key] for key in ("sql", "text") if key in box.entries]

    def _is_database(self, invocation: Invocation, values: Sequence[Value]) -> bool:
        texts = [self._store.data(value) for value in values]
        if any(_reads_as_sql(data) for data in texts):
            return True
        if invocation.method in ("get", "all", "any", "one", "each", "run", "select", "update", "fetch"):
            return "jdbc" in invocation.path.lower()
        callee = ir.text(invocation.at).partition(f"{invocation.name}(")[0][-200:]
        is_typed = "Statement." in invocation.path or "Jdbc" in invocation.path
        is_text = is_typed or all(data.form in (Form.PLAIN, Form.BUILT) for data in texts)
        is_clause = invocation.method.endswith(("where", "having")) and any("=" in data.text for data in texts)
        return is_text and (is_clause or bool(DATABASE.search(f"{invocation.path.rpartition('.')[0]} {callee}")))

    def _send(self, sink: Sink, value: Value, invocation: Invocation) -> None:
        store = self._store
        others = [] if sink.formats or not sink.at else [arg for arg in invocation.args if arg is not value]
        if (box := store.box(value)) and box.kind is Kind.TUPLE and sink.text_only:
            value, *others = *box.entries.values(), FALSE
            self.declare([other for other in others if store.box(other)])
        data, box = store.data(value), store.box(value)
        is_text = box.kind is Kind.BUILDER or not sink.text_only if box else data.form is not Form.STRUCTURED
        if sink.text_only and data.form is Form.OPAQUE and fetches(data.name):
            return
        is_first = store.value(_HAS_BEGUN) == FALSE
        self.begin_body()
        if not is_text or not (hit := self._judge(sink, data, invocation)):
            return
        starts_as_text = is_first and data.head.lstrip()[:1] not in ("", "<")
        if sink.is_sniffed and starts_as_text and store.value(_IS_HTML) == NONE:
            hit = replace(hit, flows=())  # It goes out as plain text, unless a middleware has set a type.
        own_type = self._type_among([FALSE, *others], invocation.named)
        declared = store.value(_IS_HTML) if own_type is None else Const(own_type)
        if declared != FALSE:
            store.set(hit, TRUE)
            (self._bodies if sink.is_html_by_default or declared == TRUE else self._if_html).append(hit)

    def _judge(self, sink: Sink, data: Data, invocation: Invocation) -> Hit | None:
        flows = tuple(flow for flow in data.flows if flow.risks & sink.risk and not flow.is_faint)
        if flows:
            return Hit(sink.risk, invocation.name, invocation.at, flows)
        if not data.doubt & sink.risk or not (sink.warns or data.form is Form.BUILT):
            return None
        if sink.risk == HTML:
            is_suspect = not sink.is_body or (data.form is Form.BUILT and bool(_TAG.search(data.text)))
        else:
            is_suspect = data.form is Form.BUILT and _reads_as_sql(data)
        return Hit(sink.risk, invocation.name, invocation.at, ()) if is_suspect else None

    def findings(self, path: str) -> Iterator[Finding]:
        """One for each sink and set of sources. A sink with an error gets no warning besides."""
        hits = [*self._hits, *self._bodies]
        origins = {(hit.at.id, frozenset(flow.hops[0] for flow in hit.flows)): hit for hit in reversed(hits)}
        widest: dict[int, frozenset[Hop]] = {}
        for (site, sources), hit in sorted(origins.items(), key=lambda item: -len(item[0][1])):
            if site not in widest or not sources <= widest[site]:
                widest[site] = widest.get(site, frozenset()) | sources
                yield _finding(path, hit)


def _reads_as_sql(data: Data) -> bool:
    return bool(_SQL.search(data.text.encode(errors="replace").decode()))


def _finding(path: str, hit: Hit) -> Finding:
    rule, line = XSS if hit.risk == HTML else SQL_INJECTION, ir.line_of(hit.at)
    place = "the returned page" if hit.name == "return" else f"`{hit.name}`"
    sources = sorted(flow.source for flow in hit.flows)
    fingerprint = digest_of("".join(ir.text(hit.at).split()), *sources)
    if not hit.flows:
        what = "Unescaped HTML from a variable reaches" if rule is XSS else "SQL built from a variable reaches"
        return rule.finding(path, line, f"{what} {place}.", fingerprint=fingerprint, severity=Severity.WARNING)
    hops = hit.flows[0].hops
    how = "without being escaped" if rule is XSS else "as part of a SQL statement"
    message = f"Request data from {hit.flows[0].source} (line {hops[0].line}) reaches {place} {how}."
    return rule.finding(path, line, message, fingerprint=fingerprint, trace=(*hops, Hop(line, f"reaches {place}")))
