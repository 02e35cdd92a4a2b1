"""Raw HTML in templates. Each dialect is a pattern for its unescaped output and one for request data."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from bot.model.findings import Finding, Hop, Severity, digest_of
from bot.model.rules.security import XSS
from bot.validators.source import SourceFile


class Dialect(NamedTuple):
    suffixes: str
    words: tuple[bytes, ...]
    """One of these is in every file that has raw output."""
    raw: dict[str, str]
    """By the name of the construct, a pattern whose group `value` is the expression that it writes."""
    source: str
    warns: bool = True


_STRING = r""""(?:[^"\\\n]|\\.){0,500}+"|'(?:[^'\\\n]|\\.){0,500}+'"""
_ARGUMENTS = r"(?:[^()]|\((?:[^()]|\((?:[^()]|\([^()]{0,200}+\)){0,200}+\)){0,300}+\)){0,500}+"
_ATTRIBUTE = r"""\s*=\s*(?P<quote>["'])(?P<value>(?:(?!(?P=quote)).){0,500}+)"""
_ROUTE = r"\$?\broute\.(?:query|params|hash)|\blocation\.(?:hash|search|href)|\burl\.searchParams|\bpage\.params"

DIALECTS = (
    Dialect(
        ".html .htm .jinja .jinja2 .j2 .njk .twig .djhtml",
        (b"safe", b"raw"),
        {"the `safe` filter": r"\{\{-?(?P<value>[^{}]{0,500}?)\|\s*(?:safe|raw)\b(?![^{}]{0,100}\|\s*force_?escape)"},
        r"\brequest\.(?:args|form|values|cookies|headers|GET|POST|COOKIES|META|path|full_path|url|query_\w+|referrer)",
    ),
    Dialect(
        ".cshtml .razor",
        (b"Raw", b"MarkupString", b"HtmlString"),
        {
            "`Html.Raw`": rf"\bHtml\.Raw\((?P<value>{_ARGUMENTS})",
            "`MarkupString`": rf"(?:\(\s*MarkupString\s*\)|\bnew\s+MarkupString\()(?P<value>{_ARGUMENTS})",
            "`HtmlString`": rf"\bnew\s+HtmlString\((?P<value>{_ARGUMENTS})",
        },
        r"\bRequest(?:\.(?:Query(?:String)?|Form|Cookies|Headers|Path|RouteValues|Params)\b|(?=\[))",
    ),
    Dialect(".vue .html", (b"v-html",), {"`v-html`": rf"\bv-html{_ATTRIBUTE}"}, _ROUTE),
    Dialect(".svelte", (b"@html",), {"`@html`": r"\{@html\s(?P<value>[^{}]{0,500}+)"}, _ROUTE),
    Dialect(".html", (b"th:utext",), {"`th:utext`": rf"\bth:utext{_ATTRIBUTE}"}, r"\bparam\.\w+"),
    Dialect(
        ".ejs",
        (b"<%-",),
        {"`<%-`": r"<%-(?!\s*(?:include|body)\b)(?P<value>[^%]{0,500}+)"},
        r"\breq\.(?:query|params|body)",
    ),
    Dialect(
        ".hbs .handlebars .mustache",
        (b"{{{",),
        {"`{{{`": r"\{\{\{(?!\s*body\b)(?P<value>[^{}]{0,500}+)"},
        r"\bquery\.\w+",
    ),
    Dialect(
        ".jsp .jspf",
        (b"request.", b"param."),
        {
            "`<%=`": r"<%=(?P<value>[^%]{0,500}+)",
            "`${`": r"""(?<!value=["'])(?<!test=["'])\$\{(?P<value>param\.\w++)\}""",
        },
        r"\brequest\.get(?:Parameter\w*|Header|QueryString)|\bparam\.\w+",
        warns=False,
    ),
)

_COMMENTS = (
    ("{#", "#}"),
    ("@*", "*@"),
    ("<%--", "--%>"),
    ("{% raw %}", "{% endraw %}"),
    ("{% comment %}", "{% endcomment %}"),
)
_AUTOESCAPE_OFF = (
    r"\{%-?\s*autoescape\s+(?:false|off|False)\b|\{%-?\s*(?P<end>endautoescape)|\{\{-?(?P<value>[^{}]{0,500}+)"
)
_CLEANING_CALL = (
    r"(?i)[\w.$]{0,60}(?:encode(?:\.for)?|escape|saniti[sz]e|purify|serialize|parseint|number|\.parse)"
    rf"\w*+\({_ARGUMENTS}\)"
)
_CLEANING_FILTER = (
    r"[^~+]{0,500}\|\s*(?:e|escape|force_?escape|tojson|json\w*|int|float|length|urlencode|striptags"
    r"|bleach|clean|saniti[sz]e\w*)\b"
)
_BINDING = r"\b(?P<name>\w++)\s*+(?:=(?![=>\"'])|=>|\(\)\s*\{\s*return\b)(?P<value>[^;\n]{0,300}+)"
_BOUND_PROPERTY = r"\[(?P<source>SupplyParameterFrom\w+|Parameter)\b[^{;]{0,200}?\bstring\??\s+(?P<name>\w+)\s*\{"


def check_template(file: SourceFile, suffix: str) -> Iterator[Finding]:
    for dialect in DIALECTS:
        words = (*dialect.words, b"autoescape") if dialect is DIALECTS[0] else dialect.words
        if suffix in dialect.suffixes.split() and any(word in file.data for word in words):
            yield from _check(file.path, _without_comments(file.text, suffix), dialect)


def _without_comments(text: str, suffix: str) -> str:
    """A server runs the tags inside an HTML comment; a component compiler does not."""
    for start, end in (("<!--", "-->"),) if suffix in (".vue", ".svelte") else _COMMENTS:
        *closed, tail = text.split(end)
        parts = (part.partition(start) for part in closed)
        text = "".join(kept + ("\n" * gone.count("\n") if opened else end) for kept, opened, gone in parts) + tail
    return text


def _outputs(text: str, dialect: Dialect) -> Iterator[tuple[int, str, str]]:
    for construct, pattern in dialect.raw.items():
        yield from ((found.start(), construct, found["value"]) for found in re.finditer(pattern, text, re.DOTALL))
    is_off = False
    for found in re.finditer(_AUTOESCAPE_OFF, text) if "autoescape" in text else ():
        if found["value"] is None:
            is_off = not found["end"]
        elif is_off and "safe" not in found["value"]:
            yield found.start(), "a block without autoescaping", found["value"]


def _unescaped(expression: str) -> str:
    """What is left of an expression without its literals and whatever it escapes."""
    holes = " ".join(re.findall(r"\{([^{}]++)\}", expression)) if "$" in expression else ""
    code = re.sub(_STRING, "", expression) + " " + holes
    return re.sub(_CLEANING_FILTER, "", re.sub(_CLEANING_CALL, "", code))


class _Lines:
    """Line numbers for offsets that only grow."""

    def __init__(self, text: str) -> None:
        self._text, self._offset, self._line = text, 0, 1

    def at(self, offset: int) -> int:
        self._line += self._text.count("\n", self._offset, offset)
        self._offset = offset
        return self._line


def _origin(code: str, line: int, dialect: Dialect, variables: dict[str, tuple[Hop, ...]]) -> tuple[Hop, ...]:
    if source := re.search(dialect.source, code):
        return (Hop(line, f"`{source[0]}` is request data"),)
    return next(filter(None, map(variables.get, re.findall(r"(?<![\w.])\w+", code.replace("this.", "")))), ())


def _tainted_variables(text: str, dialect: Dialect) -> dict[str, tuple[Hop, ...]]:
    variables: dict[str, tuple[Hop, ...]] = {}
    routed = {name.lower() for page in re.findall(r"@page\s.*", text) for name in re.findall(r"\{\*?(\w+)\??\}", page)}
    lines = _Lines(text)
    for found in re.finditer(_BOUND_PROPERTY, text):
        if found["source"] != "Parameter" or found["name"].lower() in routed:
            variables[found["name"]] = (
                Hop(lines.at(found.start()), f"the parameter `{found['name']}` is request data"),
            )
    lines = _Lines(text)
    for found in re.finditer(_BINDING, text) if variables or re.search(dialect.source, text) else ():
        name, line = found["name"], lines.at(found.start())
        if hops := _origin(_unescaped(found["value"]), line, dialect, variables):
            variables[name] = (*hops[:8], Hop(line, f"is assigned to `{name}`"))
        elif re.search(_CLEANING_CALL, found["value"]):
            variables.pop(name, None)
    return variables


def _check(path: str, text: str, dialect: Dialect) -> Iterator[Finding]:
    variables, lines = _tainted_variables(text, dialect), _Lines(text)
    # The same engines also write plain mail and configuration files.
    is_page = path.endswith((".html", ".htm", ".cshtml", ".razor", ".vue", ".svelte")) or "</" in text
    for offset, construct, expression in sorted(_outputs(text, dialect)):
        code, line = _unescaped(expression), lines.at(offset)
        hops = _origin(code, line, dialect, variables)
        fingerprint = digest_of(construct, "".join(expression.split()))
        if hops:
            source = hops[0].note.removesuffix(" is request data")
            message = f"Request data from {source} (line {hops[0].line}) reaches {construct} without being escaped."
            yield XSS.finding(
                path, line, message, fingerprint=fingerprint, trace=(*hops, Hop(line, f"reaches {construct}"))
            )
        elif dialect.warns and is_page and re.search(r"[A-Za-z]", code):
            message = f"Unescaped HTML from a variable reaches {construct}."
            yield XSS.finding(path, line, message, fingerprint=fingerprint, severity=Severity.WARNING)
