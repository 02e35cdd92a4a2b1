"""How code spells escaping and guarding, in any language. These patterns see source text, not syntax."""

import re

from bot.model.regex import regex
from bot.validators.injection.risks import HOST, HTML, PATH, SHELL, SQL

_NOT_AN_ESCAPER = 0
_BY_NAME = (
    (HTML, r"saniti[sz]e_?(?:url|href|link)|is_?safe_?(?:href|link)|^html\.escape"),
    (HOST, r"ssrf|is_?(?:private|internal|local|blocked)_?(?:url|host|ip|addr)"),
    (_NOT_AN_ESCAPER, r"unescape|unsafe|decode|regex|\bre\.|css|glob|like|ur[il](?!\w*html)"),
    (_NOT_AN_ESCAPER, r"csv|ldap|markdown|querystring"),
    (SQL, r"sql\w*\.?(?:escape|saniti|filter|safe|inject)|(?:safe|filter|check)_?sql|quote_?(?:ident|literal|name)"),
    (SQL, r"(?<!html)(?<!js)(?:escape|saniti[sz]e)_?(?:sql|string$|id|literal|order|sort)"),
    (SHELL, r"(?:shlex|pipes)\.quote|shell_?(?:escape|quote)|escape_?shell"),
    (PATH, r"secure_?(?:filename|join)|safe_?(?:join|path)|saniti[sz]e_?(?:file|path|dir)|is_?sub_?(?:dir|path)"),
    (PATH, r"traversal|is_?(?:safe|valid)_?(?:file_?)?path|validate_?(?:file_?)?path|filepath\.islocal"),
    (HTML, r"escape|(?:^|\.)esc$|saniti[sz]e|purify|xss|html_?encode|encode_?(?:for_?)?(?:html|js|javascript)"),
    (HTML, r"encode\.for|(?:bleach|nh3|jsoup)\.clean|(?:clean|strip|remove)_?(?:tags|html)"),
    (HTML, r"(?:replace|add|html)_?entities|htmlspecialchars|^str2html$"),
)  # fmt: skip

HINT = regex(
    rb"(?i)esc|saniti|purify|xss|encode|clean|strip|entities|quote|safe|secure|c:out|html|sql|\| ?e\b|&lt;|''"
    rb"|path|dir|ssrf|traversal|is_?(?:priv|intern|local|block)|\.\.[/\"']"
)
"""Lines without a match hold no escaper and no guard."""

_VALUE = (
    r"(?:\(\(\w++\) ?\w++\)|[$@]?[A-Za-z_.$][\w$]*+)"
    r"(?:\??\.[\w$]++|\[[^\[\]\n]{1,60}+\]|\((?:[^()\n]|\([^()\n]{0,80}+\)){0,120}+\))*+"
)
_START = r"(?<![\w$.])"
_CONVERSION = r"(?:(?:String|str|unicode|force_str|force_text|String\.valueOf)\()?"
_FILE_NAME = r"[\w.]{0,20}\.(?:Base|basename|GetFileName)"
NAMED_USES = (
    rf"{_START}(?=(?P<escaper>[\w$.:]{{1,100}}+)\(\s*+{_CONVERSION}(?P<value>{_VALUE}))",
    rf"{_START}(?P<value>{_VALUE})\s*+\|\s*+(?P<escaper>\w++)",
    rf"{_START}(?P<value>[\w$.]{{1,100}}?)\.(?P<escaper>\w++)\(\)",
)
"""A function, filter or method that is applied to a value. Its name says whether it escapes."""
IDIOMS = (
    (HTML, r"""<(?P<escaper>c:out)\s++value=["']\$\{\s*+(?P<value>[^{}]{1,100}?)\s*+\}(?![^>]{0,50}escapeXml)"""),
    (HTML, rf"{_START}(?P<value>{_VALUE})\s*+\|\s*+(?P<escaper>e)\b(?!\.)"),
    (HTML, rf"\.(?P<escaper>text)\((?P<value>{_VALUE})\)\.html\(\)"),
    (HTML, _START + r"""(?P<value>[\w$.()]{1,100}?)\.(?P<escaper>replace)(?:All)?\([^\n]{0,80}?["']&lt;["']"""),
    (SQL, _START + r"""(?P<value>[\w$.]{1,100}?)\.(?P<escaper>[rR]eplace)(?:All)?\([^\n]{1,8}, ?"''"""),
    (PATH, rf"{_START}(?P<value>[\w.]{{1,60}}+) = (?P<escaper>{_FILE_NAME})\((?P=value)\)"),
)  # fmt: skip

PATH_CHECK = (
    r"""(?i)\bif\b[^\n]{0,80}?(?:(?P<value>\w*(?:path|file|dir)\w*+)[\w.()]{0,40}?"""
    r"""(?:\.(?:startswith|is_relative_to)\(|, )[\w.(]{0,40}(?:path|dir|root|base|folder)\w*+[\w +.()]{0,30}\)"""
    r"""|["']\.\./?["'])"""
)
"""A test that a path stays inside a folder."""
PATH_CHECK_WORDS = r"""(?i)startswith|hasprefix|is_relative_to|commonpath|["']\.\./?["']"""

PLACEHOLDER = r"%\(\w+\)s|(?:[=<>(,]|\b(?i:like|in)) ?(?:\?|\$\d|[:@]\w+|#\{)"
SAFE_OUTPUT = (
    r"textContent|innerText|\.text\([^)]|createTextNode|v-text|format_html|th:text|\btext:|\.val\([^)]|setAttribute\("
    rf"|\.attr\([^)]*,|html`|<%:|{PLACEHOLDER}"
)
"""Ways to use a value that need no escaping."""


def risk_of(escaper: str) -> int:
    """Returns the risk that a function of this name removes, or 0."""
    name = ".".join(escaper.lower().split(".")[-2:])
    return next((risk for risk, pattern in _BY_NAME if re.search(pattern, name)), _NOT_AN_ESCAPER)
