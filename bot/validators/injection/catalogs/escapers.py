"""How code spells escaping, in any language or template. These patterns see source text, not syntax."""

import re
from functools import lru_cache
from typing import NamedTuple

from bot.model.regex import regex
from bot.validators.injection.risks import HOST, HTML, PATH, REDIRECT, SHELL, SQL

_NOT_AN_ESCAPER = 0
_CLEANS = r"(?:saniti[sz]e|clean|safe|valid(?:ate)?|check|filter|verify|allowed|escape|quote)"
_BY_NAME = (
    (_NOT_AN_ESCAPER, r"(?:^|\.)(?:mark|set|is|get)?(?:safe|raw)(?:html|string|js)?$|bypass"
                      r"|^(?:test|should|on|handle)"),
    (HOST, r"ssrf|is(?:private|internal|blocked|reserved)(?:url|host|ip|addr)"),
    (HTML, r"(?:saniti[sz]e|safe|dangerous)\w*(?:url|href|link|protocol|scheme)|^html\.escape|(?<!un)escape\w*html"),
    (_NOT_AN_ESCAPER, r"unescape|unsafe|decode|regex|\bre\.|css|glob|like|(?<![pc])ur[il](?!\w*html)"
                      r"|json(?!script|forhtml)"),
    (_NOT_AN_ESCAPER, r"csv|ldap|escapemarkdown|querystring|escapepath"
                      r"|(?:saniti[sz]e|escape)\w*(?:log|slug|header|phone|error)"),
    (SQL, rf"sql(?:(?:util|help|string|tool|valid|filter)\w*\.|\.(?!filter))?(?:{_CLEANS}|inject)|{_CLEANS}\w*sql"
          rf"|(?:quote|qt)(?:ident|literal|name|table|column)|sql\.(?:ident|literal)"),
    (SQL, rf"(?<!html)(?<!html\.)(?<!js)escape(?:string|id|ident\w*|literal|\w*quotes?)$"
          rf"|{_CLEANS}\w*(?:orderby|sort(?!ed))"),
    (SQL, r"(?:escape|saniti[sz]e|quote)\w*(?:order|column|table|identifier|select|where)"
          r"|^(?:db|conn|connection|pool|sequelize)\.(?:escape|quote)$"),
    (SHELL, r"(?:shlex|pipes)\.(?:quote|join)|shell(?:escape|quote)|(?:escape|quote)shell"),
    (PATH, r"secure(?:filename|join)|safe(?:join|\w*path|filename)|saniti[sz]e\w*(?:file|path|dir)|issub(?:dir|path)"
           r"|traversal"),
    (PATH, r"(?:isvalid|validate)(?:file)?(?:path|filename)|filepath\.islocal|is\w*(?:path|dir)(?:inside|within)"
           r"|is(?:inside|within)(?:dir|root|base)|iswithin$|pathx?\w*\.clean$"),
    (HTML, r"escape(?:$|\d|html|xml|js|java|ecma|attr|string|tag|text|val|for|expr|entit|spec|char|input|content|all"
           r"|name|title|angle)|(?:^|\.)esc(?:html|attr\w*)?$|saniti[sz]|purify|xss|html(?:attribute)?encode"
           r"|(?:javascript|js)(?:string)?encode"),
    (HTML, r"encode(?:for)?(?:html|js|javascript|xml)|encode\.for|(?:bleach|nh3|jsoup|cleaner)\.clean|jsoup\.isvalid"
           r"|(?:clean|strip|remove|filter)(?:tags|html|script)|clean(?:string|input|content)$"),
    (HTML, r"(?:replace|add|html|encode)entities|htmlspecialchars|^str2html$"
           r"|(?:he|entities|htmlencoder\.default)\.encode$|safe\w*html|jsonscript|htmlsafe"),
)  # fmt: skip
_REDIRECT_CHECK = regex(r"is_safe_url|url_has_allowed_host|IsLocalUrl|(?i:safe_?redirect)")
_FILTERS = regex(r"e|h|x|html|xhtml|js|js_string|tojson|to_json|bleach|clean|urlencode|encodeURI\w*|entities")
_SURE = regex(
    r"(?i)esc|saniti|purif|encode(?!uri)|entities|quote|^qt"
    r"|^(?:c:out|h|e|x?html|replace|text|clean|js_string|str2html)$|xss"
)
_ONLY_FOR_SAFETY = regex(
    r"(?i)purif|sanitize(?:html|svg|markdown)|html\w*saniti|(?:bleach|nh3|jsoup)\.clean|xss|sql\w*(?:inject|valid|safe)"
    r"|(?:check|validate|filter|safe|sanitize)sql|(?:quote|qt)(?:ident|literal)"
)
_RENDERED_MARKDOWN = regex(r"(?i)(?:markdown|marked(?:\.parse)?|md\.render|makeHtml)\(")
_GENERAL = regex(r"(?i)_?(?:esc|escape|saniti[sz]e)_?(?:str|string|value|input|text|param\w*|name|key\w*)?")
_AUTOESCAPING = regex(r"(?i)e|h|(?:force_?|html_?)?escape(?:_?html)?|html_?encode|urlencode|striptags")
_SANITISERS = (
    (SQL, r"sql(?:inject|filter|valid|saniti|escap|safe|check)|(?:check|validate|filter|escape|saniti[sz]e)\w*sql"),
    (
        HTML,
        r"xss(?!scan|detect)|purif|(?:html|svg|markdown)\w*(?:saniti|escap|clean|filter)|^saniti[sz]\w{0,5}$|^whitelist$",
    ),
    (HTML, r"(?:saniti[sz]e|escape|clean|strip|safe)\w*(?:html|svg|tags|url|href|link|attr|script|markdown)"),
)

HINT = regex(
    r"(?i)esc|saniti|purif|xss|encode|clean|strip|entities|quote|qt[il]|safe|secure|c:out|html|sql|\| ?[ehx]\b|&lt;|''"
    r"|within|path|dir|ssrf|traversal|is_?(?:priv|intern|block|reserv)|json|sort|order|inject|\?js|script"
)
"""Text without a match holds no escaper."""

ANY_ESCAPER = r"(?i)escape|saniti[sz]|purify|html_?encode"
VALUE = (
    r"(?:\(\(\w++\) ?\w++\)|[$@]?[A-Za-z_.$][\w$]*+(?:\((?:[^()\n]|\([^()\n]{0,80}+\)){0,120}+\))?)"
    r"(?:\??\.[\w$]++|\[[^\[\]\n]{1,60}+\]|\((?:[^()\n]|\([^()\n]{0,80}+\)){0,120}+\))*+"
)
"""A variable, with any members, keys and calls."""


class Idiom(NamedTuple):
    """A way to escape that is no plain call. Its pattern has the groups `escaper` and `value`."""

    mark: str
    """Text that every use holds."""
    pattern: re.Pattern[str]
    risk: int = 0
    """If this is 0, the escaper's name decides."""


_START = r"(?<![\w$.])"
_FILE_NAME = r"[\w.]{0,20}\.(?:Base|basename|GetFileName)"
_CHAIN = _START + r"(?P<value>[\w$.()]{1,100}?)"
_OTHER_FILTERS = r"(?: ?\| ?\w++(?:\([^()\n]{0,60}+\)|:[^|}\n]{1,40}+)?){0,4}?"
IDIOMS = (
    Idiom("|", regex(rf"{_START}(?P<value>{VALUE})(?=(?:{_OTHER_FILTERS}) ?\| ?(?:n, ?)?"
                     rf"(?P<escaper>[ehx]\b|\w*(?i:esc|saniti|json|clean|strip|encode|purif|html|xss|bleach|qt)\w*+)"
                     rf"(?!\.))")),
    Idiom("?", regex(rf"\$\{{\(?(?P<value>{VALUE})[!'\")]{{0,5}}\?(?P<escaper>x?html|js_string)\b")),
    Idiom("{{", regex(r"[{(] ?(?P<escaper>\w++) (?P<value>[.$]?[\w.]++) ?[|})]")),
    Idiom("map", regex(rf"{_START}(?P<value>[\w$.]{{1,100}}?)\.map\((?:[\w$]++(?:\.|::))?(?P<escaper>\w++)\)")),
    Idiom("c:out", regex(r"""<(?P<escaper>c:out)\s++value=["'](?:\$\{|<%=)(?P<value>[^{}%]{1,100}+)"""
        r"""(?![^>]{0,50}escapeXml)"""), HTML),
    Idiom("<%:", regex(r"(?P<escaper><%:)(?P<value>[^%]{1,100}+)"), HTML),
    Idiom(".html()", regex(rf"\.(?P<escaper>text)\((?P<value>{VALUE})\)\.html\(\)"), HTML),
    Idiom("&lt;", regex(_CHAIN + r"""\.(?P<escaper>[rR]eplace)(?:All)?\([^\n]{0,80}?["']&lt;["']"""), HTML),
    Idiom("''", regex(_CHAIN + r"""\.(?P<escaper>[rR]eplace)(?:All)?\([^\n]{1,8}, ?"''"""), SQL),
    Idiom("''", regex(rf"""\.(?P<escaper>Replace)(?:All)?\((?P<value>{VALUE}), "'", "''"""), SQL),
    Idiom("=", regex(rf"{_START}(?P<value>[\w.]{{1,60}}+) = (?P<escaper>{_FILE_NAME})\((?P=value)\)"), PATH),
)  # fmt: skip


@lru_cache(maxsize=4096)
def risk_of(escaper: str) -> int:
    """Returns the risk that a function of this name removes, or 0."""
    if _REDIRECT_CHECK.search(escaper):
        return REDIRECT
    if not HINT.search(escaper):
        return _NOT_AN_ESCAPER
    name = ".".join(re.sub(r"[_()?]", "", escaper).lower().split(".")[-2:])
    return next((risk for risk, pattern in _BY_NAME if re.search(pattern, name)), _NOT_AN_ESCAPER)


def risk_of_filter(name: str) -> int:
    return HTML if _FILTERS.fullmatch(name) else risk_of(name)


def risk_of_sanitiser(name: str) -> int:
    """Returns the risk that a function, constant or file of this name is all about, or 0."""
    plain = name.lower().replace("_", "").replace("-", "")
    return next((risk for risk, pattern in _SANITISERS if re.search(pattern, plain)), _NOT_AN_ESCAPER)


def surely_escapes(escaper: str) -> bool:
    """Says whether the name leaves no doubt that the function is there to make text safe."""
    return bool(_SURE.search(escaper)) or is_only_for_safety(escaper, "")


def is_only_for_safety(escaper: str, value: str) -> bool:
    """Says whether it does no harm to apply this twice, so that there is seldom a good reason to take it away."""
    return bool(_ONLY_FOR_SAFETY.search(escaper.replace("_", "")) or _RENDERED_MARKDOWN.search(value))


def names_escaper(name: str) -> bool:
    """Says whether a name that is not called can only be that of a function which escapes."""
    return bool(
        re.fullmatch(
            r"(?i)_?(?:(?:escape|saniti[sz]e|encode)_?(?:html|xml)\w*|html_?(?:escape|encode)|(?:anti|de|filter)_?xss)",
            name,
        )
    )


def is_sanitiser(name: str) -> bool:
    return is_only_for_safety(name, "") or bool(re.fullmatch(r"(?i)saniti[sz]e_?(?:body|query|bytes|url|input)?", name))


def is_general(escaper: str) -> bool:
    """Says whether the name leaves open which kind of text it makes safe."""
    return bool(_GENERAL.fullmatch(escaper))


def repeats_autoescaping(escaper: str) -> bool:
    """Says whether a template that escapes by itself has no need of this filter."""
    return bool(_AUTOESCAPING.fullmatch(escaper))
