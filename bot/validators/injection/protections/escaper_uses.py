"""Finds where source text applies an escaper, and to what."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from bot.model.regex import regex
from bot.validators.injection.catalogs import escapers, safeguards
from bot.validators.injection.protections.expressions import arguments_at, last_word, values_in
from bot.validators.injection.protections.passages import (
    TextEdit,
    blank,
    code_in,
    functions_in,
    line_around,
)

_CALL = regex(r"(?<![\w$])(?<!\w\.)(?P<name>(?:[\w$]++(?:\(\))?(?:\??\.|::?))*+[\w$]++)\(")
_DEFINITION = regex(r"\b(?:def|function|func|static|public|private|protected)\b[^=(]*$|\bfunc \([^()]*\) $")
_DOES_SOMETHING_ELSE = regex(
    r"(?i)\b(?:get|add|set|load|save|handle|on|send|update|create|delete|unescape|decode)(?!\w*(?:safe|sanit|escaped))"
)
_LARGEST_HELPER = 1_500
_LARGEST_PLAIN_HELPER = 700


@dataclass(frozen=True)
class EscaperUse:
    risk: int
    escaper: str
    values: Sequence[str]
    start: int
    end: int

    @cached_property
    def key(self) -> tuple[int, str]:
        return self.risk, last_word(self.values[0])


class EscapersOfChange:
    """Knows the escapers that the change's own code defines, and those that it starts to use."""

    def __init__(self, edits: Sequence[TextEdit]) -> None:
        self._edits = edits
        self._uses: dict[str, list[EscaperUse]] = {}

    @cached_property
    def helpers(self) -> dict[str, int]:
        """The small functions, added or removed, that do an escaper's work under any name."""
        helpers = {}
        for edit in self._edits:
            for text in (edit.removed_with_comments, edit.added_with_comments):
                for function in functions_in(text) if escapers.HINT.search(text) else ():
                    comment = text[max(0, function.start - 400) : function.start].rpartition("\n\n")[2]
                    body = text[function.start : function.end]
                    if len(body) <= _LARGEST_HELPER and (risk := _risk_of_helper(comment, body)):
                        helpers[function.name] = risk
        return helpers

    @cached_property
    def gained(self) -> Counter[tuple[int, str]]:
        gained: Counter[tuple[int, str]] = Counter()
        for edit in self._edits:
            gained += self.count(edit.added) - self.count(edit.removed)
        return gained

    def count(self, code: str) -> Counter[tuple[int, str]]:
        return Counter(use.key for use in self.uses_in(code))

    def uses_in(self, code: str) -> list[EscaperUse]:
        if code not in self._uses:
            self._uses[code] = _escaper_uses(code, self.helpers)
        return self._uses[code]

    def without_escaped(self, code: str) -> str:
        """Returns the code with spaces in place of each escaper and what it is applied to."""
        pieces, position = [], 0
        for use in self.uses_in(code):
            if use.end > position:
                start = max(position, use.start)
                pieces += [code[position:start], blank(code[start : use.end])]
                position = use.end
        return "".join(pieces) + code[position:]


def _escaper_uses(code: str, helpers: Mapping[str, int]) -> list[EscaperUse]:
    if not escapers.HINT.search(code) and not any(name in code for name in helpers):
        return []
    uses = []
    for call in _CALL.finditer(code):
        name = call["name"]
        risk = escapers.risk_of(name) or helpers.get(last_word(name), 0)
        if risk and not _DEFINITION.search(line_around(code, call.start())[0]):
            arguments = arguments_at(code, call.end())
            values = values_in(arguments) if arguments else _receivers(name)
            uses.append(EscaperUse(risk, name, values, call.start(), call.end() + len(arguments)))
    for idiom in escapers.IDIOMS:
        for match in idiom.pattern.finditer(code) if idiom.mark in code else ():
            if risk := idiom.risk or escapers.risk_of_filter(match["escaper"]):
                uses.append(EscaperUse(risk, match["escaper"], values_in(match["value"]), *match.span()))
    return sorted((use for use in uses if use.values), key=lambda use: use.start)


def _receivers(method: str) -> list[str]:
    """Returns what a method is called on: for `title.trim().escape`, both `title.trim()` and `title`."""
    receiver = method.rpartition(".")[0]
    return values_in(receiver) + values_in(re.sub(r"(?:\.\w+\(\))+$", "", receiver))


def _risk_of_helper(comment: str, body: str) -> int:
    """A helper counts if it says what it guards against, or if it escapes or checks its own first parameter."""
    header, _, code = code_in(body).partition(")")
    if _DOES_SOMETHING_ELSE.search(header.partition("(")[0]) and not header.lstrip().startswith("func ("):
        return 0
    if stated := safeguards.stated_risk(comment + body):
        return stated
    if len(code) > _LARGEST_PLAIN_HELPER or not re.search(r"\b(?:return|raise|throw)\b|=>", code):
        return 0
    parameters = re.findall(r"\w+", header.partition("(")[2])
    uses = [use for use in _escaper_uses(code, {}) if use.values[0] in parameters]
    return uses[0].risk if uses else safeguards.risk_guarded_by(code)
