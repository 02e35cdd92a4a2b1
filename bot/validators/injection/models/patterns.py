"""What regular expressions and replacements do to text, and what a match proves about it."""

from __future__ import annotations

from dataclasses import replace

from bot.validators.injection.catalogs.effects import REGEX
from bot.validators.injection.models import guards
from bot.validators.injection.models.formats import Text
from bot.validators.injection.models.invocation import Invocation
from bot.validators.injection.models.propagation import (
    cleaned,
    decoded,
    filtered,
    mixed,
    part_of,
)
from bot.validators.injection.models.store import Store
from bot.validators.injection.models.values import (
    Const,
    Data,
    Form,
    Value,
    is_tainted,
    literal,
)
from bot.validators.injection.risks import HTML


def _pattern_of(value: Value) -> str | None:
    if isinstance(value, Data) and value.name == REGEX:
        return value.text or None
    return literal(value)


def replaced(store: Store, text: Text, invocation: Invocation) -> Value:
    old, new = invocation.arg(0), invocation.arg(1)
    if invocation.method == "sub":
        text, old, new = store.flat(new), text, old
    elif store.name_of(text) == REGEX:
        text, old = store.flat(old), text
    subject, replacement, pattern = store.data(text), store.data(new), _pattern_of(old) or ""
    is_regex = store.name_of(old) == REGEX or invocation.method in ("sub", "replaceall")
    gone = guards.caught_by(pattern) if is_regex else guards.without(pattern)
    is_once = isinstance(old, Data) and old.head == "once"
    if is_once or invocation.method == "replacefirst" or "<" in replacement.text or replacement.text == "'":
        gone = 0
    if pattern == "&lt;" and replacement.text == "<":
        subject = decoded(subject, "html")
    subject = cleaned(subject, gone, "html" if gone & HTML and replacement.text == "&lt;" else "")
    subject = filtered(subject, "replace")
    if is_tainted(replacement) or (isinstance(text, Const) and replacement.doubt):
        return mixed((subject, replacement), Form.BUILT)
    return replace(subject, name="", form=Form.PLAIN if subject.form is Form.OPAQUE else subject.form)


def matcher(store: Store, text: Text, invocation: Invocation) -> Value:
    return replace(store.data(invocation.arg(0)), name="<matcher>", text=_pattern_of(text) or "", head="", tail="")


def match(store: Store, text: Text, invocation: Invocation) -> Value | None:
    other, method = invocation.arg(0), invocation.method
    if isinstance(text, Data) and text.name == "<matcher>":
        pattern, subject = text.text or None, text
    elif is_tainted(text) or method == "matches" or store.name_of(other) == REGEX:
        pattern, subject = _pattern_of(other), store.data(text)
    elif _pattern_of(text) is not None or method in ("fullmatch", "test", "ismatch", "matchstring", "match"):
        pattern, subject = _pattern_of(text), store.data(other)
    else:
        return None
    if pattern is None:
        # A pattern kept elsewhere is taken to do its job.
        return replace(part_of(subject, "match"), if_true=guards.proof(subject))
    excluded = guards.excluded_by(pattern)
    is_whole = method in ("fullmatch", "matches") or guards.spans_all(pattern, from_start=method == "match")
    if_true = guards.proof(subject, excluded if is_whole else 0)
    finds_anywhere = method not in ("fullmatch", "matches") and not (method == "match" and subject is not text)
    if_false = guards.facts(subject, guards.caught_by(pattern) if finds_anywhere or pattern.startswith(".*") else 0)
    return replace(cleaned(part_of(subject, "match"), excluded), if_true=if_true, if_false=if_false)


def group(_: Store, text: Text, __: Invocation) -> Value | None:
    if not isinstance(text, Data):
        return None
    return cleaned(
        part_of(text, "group"), guards.excluded_by(text.text) if text.name == "<matcher>" and text.text else 0
    )
