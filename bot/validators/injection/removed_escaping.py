"""Finds values that a change keeps using but no longer escapes.

The sink is often out of sight: in the browser, behind a database, or in a helper. That someone once had to escape the
value is then the best evidence there is.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from bot.model.findings import Finding, Severity, digest_of
from bot.validators.injection.hunks import Hunk
from bot.validators.injection.risks import HARMS, HOST, HTML, PATH, SHELL, SQL
from bot.validators.source import SourceFile

_ESCAPERS = (
    (HTML, r"saniti[sz]e_?(?:url|href|link)|is_?safe_?(?:href|link)"),
    (HOST, r"ssrf|is_?(?:private|internal|local|blocked)_?(?:url|host|ip|addr)"),
    (0, r"unescape|unsafe|decode|regex|\bre\.|css|glob|like|ur[il](?!\w*html)|csv|ldap|markdown|querystring"),
    (SQL, r"sql\w*\.?(?:escape|saniti)|(?:escape|saniti[sz]e)_?(?:sql|string$|id|literal|order|sort)"
     r"|quote_?(?:ident|literal|name)"),
    (SHELL, r"(?:shlex|pipes)\.quote|shell_?(?:escape|quote)|escape_?shell"),
    (PATH, r"secure_?(?:filename|join)|safe_?(?:join|path)|saniti[sz]e_?(?:file|path|dir)|is_?sub_?(?:dir|path)"
     r"|traversal|is_?(?:safe|valid)_?(?:file_?)?path|filepath\.islocal"),
    (HTML, r"escape|(?:^|\.)esc$|saniti[sz]e|purify|xss|html_?encode"
     r"|encode_?(?:for_?)?(?:html|js|javascript)|encode\.for"
     r"|(?:bleach|nh3|jsoup)\.clean|clean_?html|strip_?(?:tags|html)|replace_?entities|htmlspecialchars|^str2html$"),
)  # fmt: skip
_HINT = re.compile(
    rb"(?i)esc|saniti|purify|xss|encode|clean|strip|entities|quote|safe|secure|sub_?(?:dir|path)"
    rb"|ssrf|traversal|is_?(?:priv|intern|local|block|valid)|c:out|2html|\| ?e\b"
)
_VALUE = (
    r"(?:\(\(\w++\) ?\w++\)|[$@]?[A-Za-z_.][\w$]*+)"
    r"(?:\??\.[\w$]++|\[[^\[\]\n]{1,60}+\]|\((?:[^()\n]|\([^()\n]{0,80}+\)){0,120}+\))*+"
)
_USES = (
    re.compile(rf"(?<![\w$.])(?=(?P<escaper>[\w$.:]{{1,100}}+)\(\s*+(?P<value>{_VALUE}))"),
    re.compile(rf"(?<![\w$.])(?P<value>{_VALUE})\s*+\|\s*+(?P<escaper>\w++)"),
    re.compile(r"(?<![\w$.])(?P<value>[\w$.]{1,100}?)\.(?P<escaper>\w++)\(\)"),
    re.compile(r"""<(?P<escaper>c:out)\s++value=["']\$\{\s*+(?P<value>[^{}]{1,100}?)\s*+\}(?![^>]{0,50}escapeXml)"""),
)
_PLACEHOLDER = r"%\(\w+\)s|(?:[=<>(,]|\b(?i:like|in)) ?(?:\?|\$\d|[:@]\w+|#\{)"
_SAFE_BY_OTHER_MEANS = re.compile(
    r"textContent|innerText|\.text\(|createTextNode|v-text|format_html|th:text|\btext:|\.val\(|setAttribute\(|\.attr\("
    rf"|html`|<%:|{_PLACEHOLDER}"
)
_DEFINITION = re.compile(r"\b(?:def|function|func|static|import)\b[^\n=(]*$")
_RECORD_WRITTEN = re.compile(r"^\s*+(?!this\b|self\b)(\w++)\.(?:\w++ = |(?:get\w++\(\)\.)?set\w++\()", re.MULTILINE)
_FUNCTION_HEADER = re.compile(r"\b(?:def|function|func|public|private|protected)\b")
_AUTOESCAPED = re.compile(r"\{\{[^{}]*$|[>=]\s*\{\s*$")
_RAW_MARK = re.compile(r"(?i)safe|raw|html|\{\{\{|\b_\(")
_BYTES_LOOKED_AHEAD = 2_000
_LONGEST_HUNK = 100_000


@dataclass(frozen=True, slots=True)
class LostEscaping:
    risk: int
    path: str
    line: int
    escaper: str
    value: str

    @property
    def last_word(self) -> str:
        return _last_word(self.value)

    def finding(self) -> Finding:
        name = re.sub(
            r"(?<=\w)\(.*\)|\[.*\]", "", self.value
        )  # Arguments and keys may be literals, which are never quoted.
        message = f"This change removes `{self.escaper}` from `{name}`, and still uses the value."
        return HARMS[self.risk].rule.finding(
            self.path,
            self.line,
            message,
            fingerprint=digest_of(self.escaper, self.value),
            severity=Severity.WARNING,
            fix="Put it back, unless the value is made safe in another way.",
        )


def lost_escaping(old: SourceFile, new: SourceFile, hunks: Sequence[Hunk]) -> Iterator[LostEscaping]:
    removed = [(hunk, _text(old, hunk.old)) for hunk in hunks if _HINT.search(old.data, *hunk.old)]
    if not removed:
        return
    # An escaper that only moved, or gave way to another, is not lost.
    still_escaped = Counter(_last_word(value) for hunk in hunks for _, _, value in _escaped(_text(new, hunk.new)))
    for hunk, old_text in removed:
        new_text = _text(new, hunk.new)
        if len(_SAFE_BY_OTHER_MEANS.findall(new_text)) > len(_SAFE_BY_OTHER_MEANS.findall(old_text)):
            continue
        for risk, escaper, value in _escaped(old_text):
            still_escaped[_last_word(value)] -= 1
            if still_escaped[_last_word(value)] >= 0:
                continue
            if line := _line_of_bare_use(new, hunk, old_text, escaper, value):
                yield LostEscaping(risk, new.path, line, escaper.rpartition(".")[2], value)


def words_once_safe(old: SourceFile, new: SourceFile, hunks: Sequence[Hunk]) -> set[str]:
    """Returns the words of the removed lines that wrote values safely, as `textContent` does."""
    if new.language is None:
        return {word for hunk in hunks for word in re.findall(r"\w+", _text(old, hunk.old))}
    return _words_where_rarer(_SAFE_BY_OTHER_MEANS, old, new, hunks)


def words_once_bound(old: SourceFile, new: SourceFile, hunks: Sequence[Hunk]) -> set[str]:
    """Returns the words of the removed lines that passed values as query parameters."""
    return _words_where_rarer(re.compile(_PLACEHOLDER), old, new, hunks)


def _words_where_rarer(pattern: re.Pattern[str], old: SourceFile, new: SourceFile, hunks: Sequence[Hunk]) -> set[str]:
    words: set[str] = set()
    for hunk in hunks:
        old_text = _text(old, hunk.old)
        if old_text and len(pattern.findall(old_text)) > len(pattern.findall(_text(new, hunk.new))):
            words.update(re.findall(r"\w+", old_text))
    return words


def _text(file: SourceFile, region: tuple[int, int]) -> str:
    start, end = region
    return file.data[start : min(end, start + _LONGEST_HUNK)].decode(errors="replace")


def _last_word(value: str) -> str:
    return "".join(re.findall(r"\w+", value)[-1:])


def _escaped(text: str) -> Iterator[tuple[int, str, str]]:
    """Yields the risk, the escaper and the value of each use of an escaper."""
    for pattern in _USES:
        for use in pattern.finditer(text):
            escaper = use["escaper"]
            risk = HTML if escaper in ("c:out", "e") and pattern is not _USES[0] else _risk_of(escaper)
            if risk and not _DEFINITION.search(text, max(0, use.start() - 80), use.start()):
                yield risk, escaper, use["value"].removesuffix(".toString()")


def _risk_of(escaper: str) -> int:
    name = ".".join(escaper.lower().split(".")[-2:])
    return next((risk for risk, pattern in _ESCAPERS if re.search(pattern, name)), 0)


def _line_of_bare_use(new: SourceFile, hunk: Hunk, old_text: str, escaper: str, value: str) -> int | None:
    """Returns where the value is used now: in the changed lines or, if a statement guarded it, in those that follow."""
    bare_use = rf"{re.escape(value)}(?![\w(.])"
    start, end = hunk.new
    call = rf"[\w$.]*{re.escape(escaper)}\("
    if re.search(rf"{re.escape(value)}\s*=\s*{call}|\bif\b[^\n]{{0,80}}{call}|\.set\w+\({call}", old_text):
        end += _BYTES_LOOKED_AHEAD
        # The value may have been escaped in place, as a field of a record that is still in use.
        records = _RECORD_WRITTEN.findall(old_text) if not _FUNCTION_HEADER.search(old_text) else []
        bare_use = "|".join([bare_use, *(rf"{record}\b" for record in records)])
    use = re.compile(rf"(?<![\w$.])(?:{bare_use})")
    text = _text(new, (start, end))
    for match in use.finditer(text):
        line_start = text.rfind("\n", 0, match.start()) + 1
        before, after = (
            text[line_start : match.start()][-200:],
            text[match.end() : match.end() + 200].partition("\n")[0],
        )
        if "js" not in escaper and _AUTOESCAPED.search(before) and not _RAW_MARK.search(before + after):
            continue
        return new.data.count(b"\n", 0, start) + text.count("\n", 0, match.start()) + 1
    return None
