"""Finds what a template writes unescaped, following its simple assignments."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from bot.model.findings import Hop, digest_of
from bot.model.regex import regex
from bot.validators.injection.catalogs.variable_names import Content, content_of, is_named_for_search, is_part_of_sql
from bot.validators.injection.exposures import Alarm, Exposure, SinkSite
from bot.validators.injection.risks import SQL
from bot.validators.injection.templates.dialects import ARGUMENTS, DIALECTS, JINJA, JSP, TemplateDialect
from bot.validators.injection.templates.embedded import is_in_tag_attribute, without
from bot.validators.source import SourceFile, suffix_of

_STRING = r""""(?:[^"\\\n]|\\.){0,500}+"|'(?:[^'\\\n]|\\.){0,500}+'"""
_SERVER_COMMENTS = (
    ("{#", "#}"),
    ("@*", "*@"),
    ("<%--", "--%>"),
    ("{{/*", "*/}}"),
    ("{% raw %}", "{% endraw %}"),
    ("{% comment %}", "{% endcomment %}"),
)
_AUTOESCAPE_OFF = (
    r"\{%-?\s*autoescape\s+(?:false|off|False)\b|\{%-?\s*(?P<end>endautoescape)|\{\{-?(?P<value>[^{}]{0,500}+)"
)
_CLEANING_CALL = (
    r"(?i)[\w.$:]{0,60}(?:encode(?:\.for)?|(?<!un)escape|saniti[sz]e|purify|serialize|stringify|dumps|parseint|number"
    rf"|\.parse|:length|\.containsKey|entities|removehtml)\w*+ ?\({ARGUMENTS}\)"
)
_CLEANING_FILTER = (
    r"(?i)[^~+]{0,500}\|\s*(?:e|escape\w*|force_?escape|to_?json|json\w*|int|float|length|urlencode|striptags"
    r"|bleach|clean\w*|saniti[sz]e\w*|qt\w+)\b"
)
_CONDITION = r"^[^?]{0,300}\?(?![.?])|\bif\b.{0,300}?(?:\belse\b|$)"
_COMPARISON = r"(?<![\w.])[\w.]{1,100}+(?:\[\]|\(\))? *+[!=]==? *+[\w.]*+"
_NAME = r"(?<![\w.$|])\$?\.?[A-Za-z_][\w$]*+(?:[?!]?\.\w++(?:\(\))?|\[\])*+"
_NOT_VARIABLES = regex(r"(?i)new|and|or|not|null|none|true|false|await|empty|safe\w*|raw\w*|noescape|unescaped?")
_HELPER_CALL = regex(r"""\s*+(?!(?:not|new|empty|await)\b)(\w++) ++(?!(?:if|and|or|eq|ne)\b)["'\w.$]""")
_BINDING = r"\b(?P<name>\w++)\s*+(?:=(?![=>\"'])|=>|\(\)\s*\{\s*return\b)(?P<value>[^;\n]{0,300}+)"
_BOUND_PROPERTY = r"\[(?P<source>SupplyParameterFrom\w+|Parameter)\b[^{;]{0,200}?\bstring\??\s+(?P<name>\w+)\s*\{"
_PAGE_SUFFIXES = (".html", ".htm", ".cshtml", ".razor", ".vue", ".svelte", ".js", ".jsp", ".pug", ".jade")


@dataclass(frozen=True)
class _RawOutput:
    site: SinkSite
    code: str
    """The expression, without its literals and whatever it escapes."""
    expression: str


def exposures_in(file: SourceFile, passed_parameters: Collection[str]) -> Iterator[Exposure]:
    for dialect, text in _dialects_of(file):
        if passed_parameters:
            # What an including page passes is a variable like any other.
            text = re.sub(rf"\bparam\.(?=(?:{'|'.join(passed_parameters)})\b)", "", text)
        variables = _tainted_variables(file.path, text, dialect)
        # The same engines also write plain mail and configuration files.
        may_warn = dialect.risk == SQL or file.path.endswith(_PAGE_SUFFIXES) or "</" in text
        for output in _raw_outputs(file.path, text, dialect):
            if hops := _origin(output.code, file.path, output.site.line, dialect, variables):
                source = hops[0].note.removesuffix(" is request data")
                yield Exposure(output.site, Alarm.ERROR, source, "".join(output.expression.split()), hops)
            elif may_warn and not _is_sanitised(output, text):
                yield from _unknowns(output, dialect)


def _is_sanitised(output: _RawOutput, text: str) -> bool:
    """Says whether the output is a variable, or a computed property, that the same file gets from a sanitiser."""
    name = output.expression.strip()
    if not name.isidentifier() or "anitize" not in text:
        return False
    return bool(re.search(rf"\b{name}(?: ?=|\(\) ?\{{)[^;}}]{{0,300}}?[sS]anitize\w*\(", text))


def raw_variables(file: SourceFile) -> Iterator[tuple[SinkSite, list[str]]]:
    """Yields the places that write just a variable, unescaped, each with that variable's dotted path."""
    for dialect, text in _dialects_of(file):
        for output in _raw_outputs(file.path, text, dialect):
            if re.fullmatch(r"[\w.]+", output.expression.strip()):
                yield output.site, output.expression.strip().split(".")


def _dialects_of(file: SourceFile) -> Iterator[tuple[TemplateDialect, str]]:
    suffix = suffix_of(file.path)
    for dialect in DIALECTS:
        if suffix not in dialect.suffixes.split() or any(word in file.data for word in dialect.escaping_words):
            continue
        if any(word in file.data for word in dialect.words):
            yield dialect, _without_comments(file.text, suffix)


def _without_comments(text: str, suffix: str) -> str:
    """A server runs the tags inside an HTML comment. A component's compiler does not."""
    for start, end in (("<!--", "-->"),) if suffix in (".vue", ".svelte", ".xml") else _SERVER_COMMENTS:
        text = without(text, start, end)
    return text


def _raw_outputs(path: str, text: str, dialect: TemplateDialect) -> Iterator[_RawOutput]:
    lines = _LineCounter(text)
    for offset, construct, expression in sorted(_matches(text, dialect)):
        code = digest_of(construct, "".join(expression.split()))
        site = SinkSite(dialect.risk, path, lines.line_at(offset), "", construct, code)
        yield _RawOutput(site, _unescaped(expression), expression)


def _matches(text: str, dialect: TemplateDialect) -> Iterator[tuple[int, str, str]]:
    for construct, pattern in dialect.raw.items():
        for match in re.finditer(pattern, text, re.DOTALL):
            if dialect is not JSP or not is_in_tag_attribute(text, match.start()):
                yield match.start(), construct, match["value"]
    if dialect is not JINJA or "autoescape" not in text or _is_plain_mail(text):
        return
    is_off = False
    for match in re.finditer(_AUTOESCAPE_OFF, text):
        if match["value"] is None:
            is_off = not match["end"]
        elif is_off and "safe" not in match["value"]:
            yield match.start(), "a block without autoescaping", match["value"]


def _is_plain_mail(text: str) -> bool:
    return "<" not in text and "request." not in text


def _unescaped(expression: str) -> str:
    holes = " ".join(re.findall(r"\{([^{}]++)\}", expression)) if "$" in expression else ""
    code = re.sub(_STRING, "", expression) + " " + holes
    if "|" in code:
        code = re.sub(_CLEANING_FILTER, "", code)
    if "(" in code:
        code = re.sub(r"(?i)\(\w*(?:saniti[sz]e|escape)\w* [^()]{0,200}+\)", "", code)
        code = re.sub(_CLEANING_CALL, "", code)
    return re.sub(_COMPARISON, "", re.sub(_CONDITION, "", code))


def _unknowns(output: _RawOutput, dialect: TemplateDialect) -> Iterator[Exposure]:
    value, _, filters = output.code.partition("|") if "||" not in output.code else (output.code, "", "")
    through = re.findall(r"(\w++)\((?!\))", value) + re.findall(r"\w+", filters)
    through = [name for name in through if not _NOT_VARIABLES.fullmatch(name)]
    if helper := _HELPER_CALL.match(output.expression):
        through.append(helper[1])
        value = value.replace(helper[1], "", 1)
    keys = re.findall(r"""[\[(]\s*["'](\w++)["']""", output.expression)
    for match in re.finditer(_NAME, value):
        name = match[0].strip("$.")
        is_called = value.startswith("(", match.end())
        if is_called and not value.startswith("()", match.end()):
            continue
        if _NOT_VARIABLES.fullmatch(name):
            continue
        path = name.replace("[]", f".{keys[0]}" if keys else "").replace("()", "")
        alarm = Alarm.WARNING if _is_suspect(path, through, dialect) else Alarm.QUIET
        shown = name.replace("[]", "")[:60]
        yield Exposure(output.site, alarm, f"`{shown}`", path.rpartition(".")[2], filters=frozenset(through))


def _is_suspect(path: str, through: list[str], dialect: TemplateDialect) -> bool:
    if dialect.risk == SQL and not dialect.is_raw_by_default:
        return not is_part_of_sql(path) or is_named_for_search(path)
    if any(content_of(name) in (Content.OWN, Content.NUMBER) for name in through):
        return False
    content = content_of(path)
    return content is Content.FREE_TEXT or (content is Content.UNCLEAR and not dialect.is_raw_by_default)


class _LineCounter:
    """Gives line numbers for offsets that only grow."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._offset = 0
        self._line = 1

    def line_at(self, offset: int) -> int:
        self._line += self._text.count("\n", self._offset, offset)
        self._offset = offset
        return self._line


def _origin(
    code: str, path: str, line: int, dialect: TemplateDialect, variables: dict[str, tuple[Hop, ...]]
) -> tuple[Hop, ...]:
    """Returns the way by which request data gets into this expression, if it does."""
    if source := re.search(dialect.source, code):
        return (Hop(line, f"`{source[0]}` is request data", path),)
    names = re.findall(r"(?<![\w.])\w+", code.replace("this.", ""))
    return next((variables[name] for name in names if name in variables), ())


def _tainted_variables(path: str, text: str, dialect: TemplateDialect) -> dict[str, tuple[Hop, ...]]:
    variables: dict[str, tuple[Hop, ...]] = {}
    routed = {name.lower() for page in re.findall(r"@page\s.*", text) for name in re.findall(r"\{\*?(\w+)\??\}", page)}
    lines = _LineCounter(text)
    for match in re.finditer(_BOUND_PROPERTY, text):
        name = match["name"]
        if match["source"] != "Parameter" or name.lower() in routed:
            variables[name] = (Hop(lines.line_at(match.start()), f"the parameter `{name}` is request data", path),)
    if dialect is JSP or not (variables or re.search(dialect.source, text)):
        return variables
    lines = _LineCounter(text)
    for match in re.finditer(_BINDING, text):
        name, line = match["name"], lines.line_at(match.start())
        if hops := _origin(_unescaped(match["value"]), path, line, dialect, variables):
            variables[name] = (*hops[:8], Hop(line, f"is assigned to `{name}`", path))
        elif re.search(_CLEANING_CALL, match["value"]):
            variables.pop(name, None)
    return variables
