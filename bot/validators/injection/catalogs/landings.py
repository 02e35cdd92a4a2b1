"""How source text shows where a value lands: pasted into markup or SQL, or handed to something that keeps it safe."""

import re
from typing import NamedTuple

from bot.model.regex import regex
from bot.validators.injection.catalogs.escapers import VALUE
from bot.validators.injection.catalogs.text_shapes import TAGS
from bot.validators.injection.risks import HTML, PATH, SHELL, SQL

BOUND = regex(
    r"%\(\w+\)s|(?:[=<>(,]|\b(?i:like|in|limit|offset)) ?(?:\?(?![.?])|\$\d|[:@]\w+|#\{|%s(?![^\n]*[\"'] ?%))|#\{\w"
    r"|\$\$\{|\$%d"
    r"|Sql(?:Interpolated\w*)?\(\$|\b(?:sql|SQL|queryRaw|executeRaw)`"
    r"|\.set(?:String|Parameter\w*|Object)\(|AddWithValue|Parameters\.Add|bindparam|\b(?:replacements|bindings):"
    r"|\b(?i:\w*(?:params|parameters|args|values|bindings|binds))\.(?:push|append|add|Add|put)\("
    r"|append\((?:args|params)"
)
"""A query parameter, in a statement or beside it."""
SAFE_OUTPUT = regex(
    r"textContent|innerText|\.text\([^)]|createTextNode|v-text|format_html|th:text|\btext:|\.val\([^)]|setAttribute\("
    r"|\.attr\([^)]*,|\.value = |createElement\(|html`|<%:|\.setText\(|\.appendText\(|ng-bind=|x-text|\.Append\(\w"
    r"|SetContent\(|Markup\([^\n]*\.format"
)
"""A way to show a value that needs no escaping."""
TRANSLATED = regex(r"\b_\(|\bTr ")
SQL_NEARBY = regex(r"(?i)\b(?:select\s[^;]{0,500}?\bfrom|insert into|delete from|order by|where)\b|sql|<mapper")

_OPERATOR = r"""(?:[=<>(,]|\b(?i:i?like|limit|offset|between|and)) ?(?P<quote>N?\\?'%*)?"""
PASTED_INTO_SQL = (
    regex(_OPERATOR + r"\$?\{(?!\w+: ?[A-Z])(?P<value>[A-Za-z_][^{}\n]{0,200}+)\}"),
    regex(_OPERATOR + r"""["`]\s*+(?:\+|\)\s*+\.[aA]ppend\()\s*+(?P<value>[^+\n;]{1,200}+)"""),
    regex(r"""(?P<quote>'%*)(?:%[sv]|\{\d*\})%*'[^\n"]{0,200}+"+\s*+(?:,|%|\.format\()(?P<value>[^\n]{1,200}+)"""),
)
"""A value that stands where a query parameter could."""

_CONDITION = regex(
    r"(?i:\b(?:where|and|or|set|having|on|values|i?like|limit|offset|in|select|from)\b[^\n]{0,80}$)"
    r"""|["`] ?[\w.]++ (?:=|<>|[<>]=?) '|\w\('"""
)
_PASTED_BEFORE = regex(
    r"\$\{[^{}]*$|\b[f$]@?[\"'].*\{[^{}]*$|\$\".*\{[^{}]*$|\+=?\s*+\(?[\w$.]*\(?$|[\"'] ?% ?\(?[^\"']*$"
    r"|(?:[fF]ormat|printf|[aA]ppend|[jJ]oin)\(.*$"
    r"|^\s*+<.*\{$|\bconcat\($|[\"'].*\bsql\w*\(|\.(?:Order|OrderBy|\w+Raw|last|literal|raw)\($"
)
_PASTED_AFTER = regex(r"""^\)?\s*+\+\s*+(?:["'`]|$)""")
_RAW_BEFORE = regex(
    r"(?:(?:inner|outer)HTML ?\+?=|\.html\(|document\.write(?:ln)?\(|insertAdjacentHTML\(|__html:|v-html=|\{@html"
    r"|\b(?:mark_safe|Markup|Raw"
    r"|HtmlString|template\.HTML|TrustHtml|trustAsHtml|SafeString)\(|MarkupString\)"
    r"|(?:\bout|getOut\(\)|[wW]riter(?:\(\))?)\.print\w*\("
    r"|Response\.Write\(|<%[=-]|\{\{\{)[^;]*$"
    rf"|<(?:/?{TAGS})\b[^{{}}]*(?:\$!?\{{[^{{}}]*|[>\"' =]\$?)$(?<![\w ])"
)
_RAW_AFTER = regex(r"^[^{}]{0,60}\|\s*+(?:safe|raw|n|Safe\w*)\b")
_AS_TEXT = regex(
    r"""(?:(?:textContent|innerText) ?= ?|\.text\(|createTextNode\(|(?:v-|x-|th:)text="|\btext: ?)[^;]*$"""
)
_AFTER_QUOTE_OR_ORDER = regex(r"""(?:'%*|(?i:order by) )(?:\$?\{|["`] ?\+ ?|"\)\.append\()$""")
_QUOTED_HOLE = regex(r"'%*(?:%[sv]|\{\d*\})%*'")
_ESCAPED_OUTPUTS = {
    "cshtml": r"@\(?[\w.]*$",
    "razor": r"@\(?[\w.]*$",
    "ejs": r"<%=[^%]*$",
    "pug": r"(?:#\{|[\w)]= )[^{}]*$",
    "jade": r"(?:#\{|[\w)]= )[^{}]*$",
}
"""By a template's suffix, how the output starts that it escapes."""
_BUILDER_CALL = regex(r"""\.(?i:filter\w*|where\w*|eq|i?like|find(?:one|many|all|by\w+))\((?!f?["`'][^\n]*[{+%]).*""")
_IN_BRACES = regex(r"\{\{[^{}]*$")
_IN_JSX = regex(r"(?:(?<!=)>[^<>]*|\w=|^\s*)\{[^{}:]*$")
_TEXTS = {
    HTML: regex(rf"""</{TAGS}>|<{TAGS}(?:\s+[\w-]+=|/?>)|\s(?:href|src|title|value|alt|data-[\w-]+)=\\?["']"""),
    SQL: regex(
        r"""(?i:\b(?:select\s[^;]*\bfrom|insert into|update \S+ set|delete from|order by|group by"""
        r"""|(?:create|drop|alter) (?:table|database|schema|user|role|view|index))\b)"""
        r"""|\b(?:WHERE|LIKE|LIMIT|VALUES|FROM|JOIN)\b|(?i:["'`]\s*+(?:where|and|or) [\w.(]+ ?(?:[=<>]|like|in\b))"""
        r"""| like '| = '(?:["`]|\$?\{|%[sv]')"""
        r"""|\.(?:Order|OrderBy|\w+Raw|last|literal|execute\w*)\("""
    ),
    SHELL: regex(r"shell=True|os\.(?:system|popen)|\bexec(?:Sync)?\(|\"-c\"|\b(?:cmd|command) ?\+?= "),
    PATH: regex(r"(?:path|Path|filepath)\.(?:join|Join|Combine)\(|new File\("),
}


class OutputSwap(NamedTuple):
    """Two ways to show a value, which the engine and the templates' patterns cannot tell apart by themselves."""

    mark: str
    """Text that the raw way always holds."""
    safe: re.Pattern[str]
    raw: re.Pattern[str]
    suffixes: tuple[str, ...] = ("",)


def _output(start: str, end: str) -> re.Pattern[str]:
    return regex(rf"{start} ?(?P<value>{VALUE}) ?{end}")


OUTPUT_SWAPS = (
    OutputSwap("html", _output(r"\b(?:text|titleText)['\"]?:", r"[,}\n]"), _output(r"\bhtml['\"]?:", r"[,}\n]")),
    OutputSwap("pend(", _output(r"\.text\(", r"\)"), _output(r"\)\.(?:ap|pre)pend\(", r"\)")),
    OutputSwap("{{{", _output(r"(?<!\{)\{\{", r"\}\}"), _output(r"(?<!\{)\{\{\{", r"\}\}\}(?!\})")),
    OutputSwap(
        "-html=",
        _output(r'(?:ng-bind="|dompurify-html="|safe-html="|\{\{)', r'["}]'),
        _output(r'(?:ng-bind|\bv)-html="', '"'),
    ),
    # In Underscore and Lodash, unlike EJS, it is `<%-` that escapes.
    OutputSwap("<%=", _output("<%-", "%>"), _output("<%=", "%>"), (".html", ".js", ".ts", ".tpl", ".tmpl")),
    OutputSwap("n", _output(r"\$\{", r"\}"), _output(r"\$\{", r"\| ?n\b(?!, ?h\b)"), (".mako", ".html")),
)


def looks_like(risk: int, statement: str) -> bool:
    """Says whether a statement builds the kind of text in which this risk does harm."""
    return risk in _TEXTS and bool(_TEXTS[risk].search(statement))


def looks_like_condition(before: str) -> bool:
    return bool(_CONDITION.search(before)) and not _TEXTS[HTML].search(before)


def is_pasted(before: str, after: str) -> bool:
    """Takes the line on both sides of a value. Says whether the value becomes part of a longer text."""
    return bool(_PASTED_BEFORE.search(before) or _PASTED_AFTER.search(after))


def is_shown_as_text(before: str) -> bool:
    return bool(_AS_TEXT.search(before.rpartition("+")[2]))


def is_raw_output(before: str, after: str) -> bool:
    return bool(_RAW_BEFORE.search(before) or _RAW_AFTER.search(after))


def is_autoescaped(path: str, before: str) -> bool:
    if path.endswith((".jsx", ".tsx", ".svelte", ".js")) and _IN_JSX.search(before) and "`" not in before:
        return "${" not in before
    escaped_output = _ESCAPED_OUTPUTS.get(path.rpartition(".")[2])
    return bool(_IN_BRACES.search(before) or (escaped_output and re.search(escaped_output, before)))


def shows_as_text(path: str, code: str, name: str) -> bool:
    """Says whether the code shows this variable in a way that escapes it."""
    for line in code.split("\n"):
        before, has_name, after = line.partition(name)
        is_escaped = is_autoescaped(path, before) and not _RAW_AFTER.search(after) and "{{{" not in before
        if has_name and (is_escaped or _AS_TEXT.search(before)):
            return True
    return False


def is_open_to_injection(before: str, after: str) -> bool:
    """Takes the line on both sides of a value's start. Says whether it is in SQL's quotes, or the sort order."""
    return bool(_AFTER_QUOTE_OR_ORDER.search(before) or (_QUOTED_HOLE.search(before) and "'" not in after))


def is_given_to_builder(code: str, name: str) -> bool:
    return any(name in call[0] and not _TEXTS[SQL].search(call[0]) for call in _BUILDER_CALL.finditer(code))
