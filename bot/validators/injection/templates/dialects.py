"""Each template language is a pattern for its unescaped output and one for request data."""

from collections.abc import Mapping
from dataclasses import dataclass

from bot.validators.injection.risks import HTML, SQL

ARGUMENTS = r"(?:[^()]|\((?:[^()]|\((?:[^()]|\([^()]{0,200}+\)){0,200}+\)){0,300}+\)){0,500}+"
_ATTRIBUTE = r"""\s*=\s*(?P<quote>["'])(?P<value>(?:(?!(?P=quote)).){0,500}+)"""
_ROUTE = r"\$?\broute\.(?:query|params|hash)|\blocation\.(?:hash|search|href)|\burl\.searchParams|\bpage\.params"
_DJANGO_OR_FLASK = (
    r"\brequest\.(?:args|form|values|cookies|headers|GET|POST|COOKIES|META|path|full_path|url|query_\w+|referrer)"
)
_ASP_NET = r"\bRequest(?:\.(?:Query(?:String)?|Form|Cookies|Headers|Path|RouteValues|Params)\b|(?=\[))"
_EXPRESS = r"\breq\.(?:query|params|body)"
_GO_RAW = r"(?:[sS]afe(?:HTML|Html|JS)?|[nN]o[eE]scape|[uU]nescaped?|[rR]aw(?:HTML)?|str2html)"
_NO_SOURCE = r"(?!)"


@dataclass(frozen=True)
class TemplateDialect:
    suffixes: str
    words: tuple[bytes, ...]
    """One of these is in every file that has raw output."""
    raw: Mapping[str, str]
    """By what messages call the construct, a pattern whose group `value` is the expression that it writes."""
    source: str = _NO_SOURCE
    is_raw_by_default: bool = False
    """Nearly all output is then unescaped, so only what looks like free text is worth a warning."""
    risk: int = HTML
    escaping_words: tuple[bytes, ...] = ()
    """A file that holds one of these has switched escaping on."""


JINJA = TemplateDialect(
    ".html .htm .jinja .jinja2 .j2 .njk .twig .djhtml",
    (b"safe", b"raw", b"autoescape"),
    {"the `safe` filter": r"\{\{-?(?P<value>[^{}]{0,500}?)\|\s*(?:safe|raw)\b(?![^{}]{0,100}\|\s*force_?escape)"},
    _DJANGO_OR_FLASK,
)
JSP = TemplateDialect(
    ".jsp .jspf .tag",
    (b"${",),
    {"`${`": r"(?<!\\)\$\{(?P<value>[^{}]{0,500}+)\}"},
    # Arithmetic turns a parameter into a number. Only `+=` joins text.
    r"\b(?:param(?:Values)?|header|cookie)(?:\.(?!containsKey)\w++(?! *+[-+*/%](?!=))|(?=\[))",
    is_raw_by_default=True,
)

DIALECTS = (
    JINJA,
    JSP,
    TemplateDialect(
        ".cshtml .razor",
        (b"Raw", b"MarkupString", b"HtmlString"),
        {
            "`Html.Raw`": rf"\b(?:Html|(?<=@)[A-Z]\w+)\.Raw\((?P<value>{ARGUMENTS})",
            "`MarkupString`": rf"(?:\(\s*MarkupString\s*\)|\bnew\s+MarkupString\()(?P<value>{ARGUMENTS})",
            "`HtmlString`": rf"\bnew\s+HtmlString\((?P<value>{ARGUMENTS})",
        },
        _ASP_NET,
    ),
    TemplateDialect(".aspx .ascx .master", (b"<%",), {"`<%=`": r"<%[=#](?!:)(?P<value>[^%]{0,500}+)"}, _ASP_NET, True),
    TemplateDialect(".vue .html", (b"v-html",), {"`v-html`": rf"\bv-html{_ATTRIBUTE}"}, _ROUTE),
    TemplateDialect(".html", (b"x-html",), {"`x-html`": rf"\bx-html{_ATTRIBUTE}"}, _ROUTE),
    TemplateDialect(
        ".html .htm .jinja2 .cshtml",
        (b"data-bind",),
        {"the `html` binding": r"""\bdata-bind="(?:[^"]{0,300}?[ ,])?html:(?P<value>[^,"]{0,300}+)"""},
    ),
    TemplateDialect(
        ".html",
        (b"[innerH",),
        {"a pipe that marks it as safe": r'(?i)\[innerhtml\]="(?P<value>[^"]{0,300}?)\| ?(?:safe|trust|bypass)'},
    ),
    TemplateDialect(".svelte", (b"@html",), {"`@html`": r"\{@html\s(?P<value>[^{}]{0,500}+)"}, _ROUTE),
    TemplateDialect(
        ".html",
        (b"th:utext", b"[(${"),
        {"`th:utext`": rf"\bth:utext{_ATTRIBUTE}", "`[(`": r"\[\(\$\{(?P<value>[^{}]{0,500}+)"},
        r"\bparam\.\w+",
    ),
    TemplateDialect(".ejs", (b"<%-",), {"`<%-`": r"<%-(?!\s*(?:include|body)\b)(?P<value>[^%]{0,500}+)"}, _EXPRESS),
    TemplateDialect(
        ".hbs .handlebars .mustache",
        (b"{{{",),
        {"`{{{`": r"\{\{\{(?!\s*body\b)(?P<value>[^{}]{0,500}+)"},
        r"\bquery\.\w+",
    ),
    TemplateDialect(
        ".pug .jade", (b"!{", b"!="), {"`!`": r"(?:!\{|(?<=[\w)])!= )(?P<value>[^{}\n]{0,500}+)"}, _EXPRESS
    ),
    TemplateDialect(
        ".tmpl .gohtml .tpl .html",
        (b"afe", b"scape", b"aw", b"str2html"),
        {
            "a function that marks it as safe": (
                rf"\{{\{{-?\s*+(?=[.$(]|{_GO_RAW} [.$(])"
                rf"(?=[^{{}}]{{0,500}}?(?<![\w.]){_GO_RAW}\b)(?P<value>[^{{}}]{{0,500}}+)"
            )
        },
    ),
    TemplateDialect(
        ".html .mako",
        (b"${",),
        {"the `n` filter": r"\$\{(?P<value>[^{}]{0,500}?)\|\s*n\s*(?:,(?!\s*h\b)[\w\s,.]*+)?\}"},
        r"\brequest\.(?:params|GET|POST)",
    ),
    # FreeMarker escapes by itself only in a `.ftlh` file.
    TemplateDialect(
        ".ftl",
        (b"${",),
        {
            "`${`": r"\$\{(?![^{}]{0,200}\?(?:x?html|js_string|json_string|url|c|size|string)\b)"
            r"(?P<value>[^{}?]{0,500}+)"
        },
        r"\bRequestParameters(?:\.\w+|(?=\[))",
        is_raw_by_default=True,
        escaping_words=(b"<#escape", b"output_format"),
    ),
    TemplateDialect(".ftl .ftlh", (b"no_esc",), {"`?no_esc`": r"\$\{(?P<value>[^{}]{0,500}?)\?no_esc"}),
    # Neither Flask nor Jinja escapes in a template of a script.
    TemplateDialect(
        ".js",
        (b"'{{", b'"{{'),
        {"a string in a script": r"""= ?(?P<quote>["'])\{\{ (?P<value>[^{}\n]{1,200}+)\}\}(?P=quote);"""},
        _DJANGO_OR_FLASK,
    ),
    TemplateDialect(
        ".sql",
        (b"'{{",),
        {"a string in a SQL template": r"'\{\{(?P<value>[^{}\n]{1,200}+)\}\}'"},
        is_raw_by_default=True,
        risk=SQL,
    ),
    TemplateDialect(
        ".java",
        (b"ibatis.annotations",),
        {"MyBatis's `${`": r"""(?<!@Value\(")\$\{(?P<value>[\w.]{1,200}+)\}"""},
        risk=SQL,
    ),
    # A browser undoes the escaping of an attribute before it runs it as a script.
    TemplateDialect(
        ".html .jinja .jinja2 .j2 .njk .twig .hbs .handlebars",
        (b"'{{",),
        {
            "a string in an event handler": r"""\son[a-z]{3,12}+="[^"<>]{0,200}?'\{\{(?![.$]| [.$])"""
            r"""(?P<value>[^{}"]{1,200}+)\}\}"""
        },
        _DJANGO_OR_FLASK,
        is_raw_by_default=True,
    ),
    # Escaping leaves spaces alone, and a space ends an attribute that has no quotes.
    TemplateDialect(
        ".html .jinja .jinja2 .j2 .njk .twig",
        (b"={{",),
        {
            "an attribute without quotes": r"""<\w++(?:"[^"<>]*+"|[^<>"'{]){0,200}?\s[\w-]++="""
            r"""\{\{(?![.$]| [.$])(?P<value>[^{}]{1,200}+)"""
        },
        _DJANGO_OR_FLASK,
        is_raw_by_default=True,
    ),
    # Ant and Maven also have a `<mapper>`, without a namespace.
    TemplateDialect(
        ".xml",
        (b"<mapper namespace", b"//DTD Mapper"),
        {"MyBatis's `${`": r"\$\{(?P<value>[^{}]{0,200}+)\}"},
        risk=SQL,
    ),
)

SUFFIXES = frozenset(suffix for dialect in DIALECTS for suffix in dialect.suffixes.split())
