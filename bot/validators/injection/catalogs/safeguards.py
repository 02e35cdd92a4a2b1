"""How code spells the protections that are not escapers: checks of a value, headers, and libraries' options."""

import re
from dataclasses import dataclass

from bot.model.regex import regex
from bot.validators.injection.catalogs.options import IS_SET_TO
from bot.validators.injection.risks import HOST, HTML, PATH, SHELL, SQL


@dataclass(frozen=True)
class Safeguard:
    """Something whose removal is worth a look."""

    risk: int
    name: str
    """Completes "This change removes ..."."""
    pattern: re.Pattern[str]
    is_comment: bool = False
    suffixes: tuple[str, ...] = ("",)
    """The endings of the files in which it counts."""
    topic: bytes = b""
    """What the file must mention."""


SERVER_SUFFIXES = (".py", ".go", ".java", ".cs")

_TEST = r"(?i:if\b|return\b|&&|\|\||\band\b|\bor\b|case\b| = )[^\n]{0,200}?"

SAFEGUARDS = (
    Safeguard(
        HTML,
        "a check of a link's scheme, which keeps out `javascript:` links",
        regex(
            r"""(?i)["'/^(|]\s*(?:javascript|vbscript)(?::["'/|](?![\s>;])|\|\w*script|\|data|\\s|\):)"""
            r"""|["']vbscript:["']|startswith\w*\((?:\w+, )?["']javascript["']"""
            r"""|(?:allowed|safe|valid)_?(?:url_?|uri_?|link_?)?(?:schemes|protocols)"""
            r"""|(?:scheme|protocol)\b(?=[^\n]*http:?["'])(?=[^\n]*https:?["'])[^\n]{0,30}(?:[!=]=| in )"""
            r"""|["']https?:["'][^\n]{0,30}\.protocol"""
        ),
    ),
    Safeguard(
        HTML,
        "a check that a link starts with `http`, which keeps out `javascript:` links",
        regex(
            r"""(?i)(?:startswith\(\(?["']http|\^https\?:)[^\n]{0,80}[\s\S]{0,400}?(?:href|location\b|window\.open)"""
        ),
    ),
    Safeguard(HTML, "a `Content-Security-Policy`", regex(r"(?i)content[-_]?security[-_]?policy")),
    Safeguard(HTML, "the `nosniff` header", regex(r"(?i)\bnosniff\b")),
    Safeguard(
        HTML,
        "what made a response a download, so a browser may now show it as a page",
        regex(r"""(?i)disposition[^\n]{0,60}["'`]attachment|as_attachment ?= ?True"""),
    ),
    Safeguard(
        HTML,
        "a check for files that a browser runs, such as SVG and HTML",
        regex(
            _TEST + r"""(?:image/svg|application/xhtml)|["']image/svg\+xml["'],\s*+["']text/html"""
            r"""|["']text/html["'],\s*+["']image/svg"""
        ),
    ),
    Safeguard(
        HTML,
        "the plain content type of a response",
        regex(
            r"""(?i)(?:content_type ?=|mimetype ?=|setContentType\(|\.type\("""
            r"""|(?:res\.set\w*|Header\(\)\.Set)\(["']content-type["'],) ?["']text/plain"""
        ),
    ),
    Safeguard(HTML, "the sandbox of a frame", regex(r"""\bsandbox(?:=["'{]|: ?["']allow)|["']sandbox["'], ?["']""")),
    Safeguard(HTML, "the inert document in which markup was parsed", regex(r"createHTMLDocument|new DOMParser")),
    Safeguard(
        HTML,
        "an option that has a library escape or sanitise",
        regex(
            rf"(?i)\b(?:auto_?escape|saniti[sz]e(?:_?html)?|escape(?:_?(?:html|value|title|markup|params?\w*))?"
            rf"|html_?(?:encode|escape)|safe_?mode|skipHtml){IS_SET_TO}true"
            rf"|\bhtml{IS_SET_TO}false|securityLevel{IS_SET_TO}(?:strict|antiscript)|select_autoescape"
            rf"|expression_filter"
            rf"|default_filters|rehype-?sanitize"
            r"|FORBID_(?:TAGS|ATTR)|ALLOW_\w+: false|USE_PROFILES|ALLOWED_URI_REGEXP|EscapeHandling\.EscapeHtml"
            r"|\.DisableHtml\(|escapeHtml\(true|\bHTML_?(?:SKIP_HTML|SAFELINK)|\$\.fn\.dataTable\.render\.text|<#escape"
            r"|output_format=.HTML"
        ),
    ),
    Safeguard(
        HTML,
        "a check for markup in a value",
        regex(
            r"""(?i)(?:contains(?:any)?|includes|indexOf|find)\((?:\w+, )?b?["']<(?:>|script)?["']"""
            r"""|["']<(?:script)?["'] (?:not )?in |/\[[^\]\n^]{0,8}<[^\]\n]{0,8}\]/"""
        ),
    ),
    Safeguard(
        HTML,
        "the replacement of a character that has a meaning in HTML",
        regex(
            r"""(?i)replace(?:all)?\((?:/[^\n/]{1,20}/\w*g|(?:\w+, )?["'])[^\n]{0,20}?["']&"""
            r"""(?:lt|quot|apos|#0?39|#x27);"""
            r"""|replace(?:all)?\((?:/\[?[<>]+[^\n/]{0,8}/g|(?:[\w.]+, )?["']<["']), ?["'][^<]|replace\(/<\|>/g"""
        ),
    ),
    Safeguard(
        SQL,
        "the doubling of quotes",
        regex(
            r"""(?i)replace(?:all)?\((?:/[^\n/]*'[^\n/]*/g|"'"), ?["`]"""
            r"""(?:\$1)?''"""
        ),
        topic=b"SELECT",
    ),
    Safeguard(
        HTML,
        "the list of the kinds of file that may be uploaded",
        regex(r"""(?i)(?:\b(?:if|case|in)\b|allow|valid)(?=[^\n]*["'/.|(]png\b)(?=[^\n]*["'/.|(]jpe?g\b)"""),
        suffixes=SERVER_SUFFIXES,
        topic=b"pload",
    ),
    Safeguard(
        HTML,
        "a sanitiser",
        regex(
            r"(?i)(?:dompurify|bluemonday|sanitize_?html|html_?sanitiz"
            r"|xss_?(?:filter|clean|util)|SafeText)\w*+[.(<]|@Xss\b|@SafeHtml\b"
        ),
    ),
    Safeguard(
        SQL,
        "a check that a sort direction is `asc` or `desc`",
        regex(r"""(?i)\b(?:if|in|includes|contains|matches|case)\b(?=[^\n]*["'(|]asc\b)(?=[^\n]*["'(|]desc\b)"""),
        suffixes=SERVER_SUFFIXES,
    ),
    Safeguard(
        PATH,
        "a check that a path stays inside its folder",
        regex(
            r"""(?i)(?<!request\.)(?!pathname)(?:path|file|dir)\w*+[\w.()]{0,40}?(?:\.(?:startswith|is_relative_to)\("""
            r"""|(?<=prefix\()[\w.]*, )[\w.(]{0,40}(?:path|dir|root|base|folder)"""
            r"""|hasprefix\([\w.]*(?:path|file|dir)\w*, [\w.(]*(?:path|dir|root|base)|commonpath\("""
            r"""|[!=]== ?["']\.\.["']|\.is_relative_to\("""
            r"""|(?:\bif\b|replace|contains|includes)[^\n]{0,80}?["']\.\.(?:/|\\\\)?["']"""
            r"""|\bif\b[^\n]{0,40}dirname\([^\n]{0,60}!="""
        ),
    ),
    Safeguard(
        HTML,
        "the validation of a field as a URL, which keeps out `javascript:` links",
        regex(r"validators ?= ?\[[^\]]*\bURL(?:Validator)?\(|@IsUrl\(|@URL\b|\[Url\]"),
    ),
    Safeguard(
        HOST,
        "a check of the address that the server fetches",
        regex(
            r"(?i)(?:ip|addr)\w*\.is_?"
            r"(?:private|loopback|link_?local)|169\.254\.|\bssrf"
        ),
    ),
    *(
        Safeguard(risk, f"code that says it is there to stop {attack}", regex(words), is_comment=True)
        for risk, attack, words in (
            (SQL, "SQL injection", r"(?i)sql[ _-]?inj|\bsqli\b|sql ?注入"),
            (
                HTML,
                "cross-site scripting",
                r"(?i)(?<![a-z-])xss(?!-prot|[a-z]*\.j|f)|cross.site.script"
                r"|(?:html|script) injection",
            ),
            (PATH, "path traversal", r"(?i)(?:path|directory)[ -]traversal|zip.?slip"),
            (HOST, "server-side request forgery", r"(?i)\bssrf\b"),
            (SHELL, "command injection", r"(?i)(?:command|shell) injection"),
        )
    ),
)

LITERAL = regex(r""""(?:[^"\\\n]|\\.)++"|'(?:[^'\\\n]|\\.)++'|`[^`\n]++`|(?<=[(= ])/(?:[^/\\\n]|\\.)++/\w*""")
ALLOW_LIST = regex(
    r"(?i)(?<!dis)(?<!not)(?:allow|white_?list)\w*+ ?[:=][^;)\n]{0,80}\n?(?:[^;=()\n]*+\n){0,200}[^;=()\n]*$"
)
"""Matches text that ends inside a list of what is allowed."""
STANDS_IN = regex(r"(?i)safe|valid|check|encode|escape|clean|sub_?(?:path|dir)|inside|within|allow")
"""A new call of such a name may do what a removed protection did."""
EXEMPTION = regex(r"(?i)skip|exclu[ds]|exempt|no_?filter|ignore|bypass|white_?list|allow_unknown")
"""A word by which a sanitiser leaves something alone."""
RULE_LINE = regex(r"""(?m)^.*(?:["'`]|\bif\b|\breplace|/[gi]+\b).*$""")
"""A line of a sanitiser that may hold one of its rules."""


def stated_risk(text: str) -> int:
    """Returns the risk that the text's comments or messages name, or 0."""
    return next((guard.risk for guard in SAFEGUARDS if guard.is_comment and guard.pattern.search(text)), 0)


def risk_guarded_by(code: str) -> int:
    """Returns the risk against which the code holds a safeguard, or 0."""
    if re.search(
        r"""["']&lt;["']|(?:textContent|innerText|createTextNode)[\s\S]*innerHTML|\^https\?:|["']https?:["']""", code
    ):
        return HTML
    checks = (guard for guard in SAFEGUARDS if guard.name.startswith("a check"))
    return next((check.risk for check in checks if check.pattern.search(code)), 0)
