"""The response that a handler is writing. Its body matters only if a browser will show it as a page."""

import re
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass

from bot.model.regex import regex
from bot.validators.injection.catalogs.conventions import plain
from bot.validators.injection.exposures import Exposure
from bot.validators.injection.models.store import Store
from bot.validators.injection.models.values import FALSE, NONE, TRUE, Const, Data, Strength, Value, literal

_IS_HTML = "is the response HTML?"
_IS_DOWNLOAD = "is the response a download?"
_HAS_BEGUN = "has the body of the response begun?"
_HTML_TYPE = regex(r"html|svg", re.IGNORECASE)
_OTHER_TYPE = regex(r"\b(?:text|application|image|audio|video)[/_.]|^(?:json|text|txt|xml)$|json", re.IGNORECASE)
_TYPE_HEADERS = ("contenttype", "mimetype", "mediatype")


@dataclass(frozen=True, eq=False)
class _Write:
    """It is also a key in the store, where it marks the paths on which it happened."""

    exposures: Sequence[Exposure]


class ResponseBody:
    def __init__(self, store: Store) -> None:
        self._store = store
        self._settled: list[_Write] = []
        self._as_html: list[_Write] = []
        """A later content type can still excuse these."""
        self._if_html: list[_Write] = []

    @property
    def exposures(self) -> list[Exposure]:
        return [exposure for write in (*self._settled, *self._as_html) for exposure in write.exposures]

    @property
    def has_begun(self) -> bool:
        return self._store.value(_HAS_BEGUN) != FALSE

    @property
    def has_no_type(self) -> bool:
        return self._store.value(_IS_HTML) == NONE

    def start(self) -> None:
        """Starts the response of another request."""
        self._settled += self._as_html
        self._as_html, self._if_html = [], []
        self._store.set(_IS_HTML, NONE)
        self._store.set(_IS_DOWNLOAD, FALSE)
        self._store.set(_HAS_BEGUN, FALSE)

    def begin(self) -> None:
        self._store.set(_HAS_BEGUN, TRUE)

    def write(self, exposures: Sequence[Exposure], own_type: bool | None, *, is_html_by_default: bool) -> None:
        """`own_type` says whether the call that writes declares HTML, if it declares anything."""
        declared = self._store.value(_IS_HTML) if own_type is None else Const(own_type)
        if declared == FALSE or self._store.value(_IS_DOWNLOAD) == TRUE:
            return
        write = _Write(exposures)
        self._store.set(write, TRUE)
        if is_html_by_default or declared == TRUE:
            self._as_html.append(write)
        else:
            self._if_html.append(write)

    def declare(self, values: Sequence[Value], named: Mapping[str, Value]) -> None:
        """Takes note of a content type, or of a download, among the arguments of a call."""
        if self._is_download(self._headers(values, named)):
            self._store.set(_IS_DOWNLOAD, TRUE)
        is_html = self.declares_html(values, named)
        if is_html is None:
            return
        self._store.set(_IS_HTML, Const(is_html))
        self._store.spend(len(self._as_html) + len(self._if_html))
        if is_html and self._store.value(_IS_DOWNLOAD) != TRUE:
            self._as_html += [write for write in self._if_html if write in self._store.cells]
        else:
            self._as_html = [write for write in self._as_html if write not in self._store.cells]

    def declares_html(self, values: Sequence[Value], named: Mapping[str, Value]) -> bool | None:
        """Says whether these arguments make the response a page, or returns None if they say nothing about it."""
        headers = self._headers(values, named)
        if self._is_download(headers):
            return False
        for header in _TYPE_HEADERS:
            if data := headers.get(header):
                is_chosen_by_request = any(flow.strength is Strength.SURE for flow in data.flows)
                return is_chosen_by_request or bool(_HTML_TYPE.search(data.text + data.name))
        if len(values) == 2 and literal(values[0]):
            return None
        for data in [self._store.data(value) for value in values if not self._store.box(value)]:
            if _HTML_TYPE.search(data.text + data.name):
                return True
            if _OTHER_TYPE.search(data.text + data.name):
                return False
        return None

    def _headers(self, values: Sequence[Value], named: Mapping[str, Value]) -> dict[str, Data]:
        """Returns the headers that decide how a browser treats the body, by their plain names."""
        given: dict[Hashable, Value] = dict(named.items())
        if len(values) == 2:
            given[literal(values[0]) or self._store.name_of(values[0]).rpartition(".")[2]] = values[1]
        for value in (*values, *named.values()):
            if box := self._store.box(value):
                given |= box.entries
        by_name = {plain(str(key)).replace("-", ""): value for key, value in given.items()}
        wanted = (*_TYPE_HEADERS, "contentdisposition")
        return {name: self._store.data(value) for name, value in by_name.items() if name in wanted}

    def _is_download(self, headers: Mapping[str, Data]) -> bool:
        disposition = headers.get("contentdisposition")
        return disposition is not None and "attachment" in (disposition.text + disposition.name).lower()
