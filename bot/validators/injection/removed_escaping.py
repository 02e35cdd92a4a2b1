"""Finds values that a change keeps using but no longer escapes.

The sink is often out of sight: in the browser, behind a database, or in a helper. That someone once had to escape the
value is then the best evidence there is.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from bot.model.findings import Finding, Severity, digest_of
from bot.model.regex import regex
from bot.validators.injection.catalogs import escapers
from bot.validators.injection.hunks import Hunk
from bot.validators.injection.risks import HARMS, PATH
from bot.validators.source import SourceFile

_DEFINITION = regex(r"\b(?:def|function|func|static|import)\b[^\n=(]*$")
_RECORD_WRITTEN = regex(
    r"^\s*+(?!this\b|self\b)(\w++)(?:(?:\.\w++|\[[^\]]++\]) = |(?:\.get\w++\(\))?\.set\w++\()", re.MULTILINE
)
_FUNCTION_HEADER = regex(r"\b(?:def|function|func|public|private|protected)\b")
_AUTOESCAPED = regex(r"\{\{[^{}]*$|[>=]\s*\{\s*$")
_RAW_MARK = regex(r"(?i)safe|raw|html|\{\{\{|\b_\(")
_BYTES_LOOKED_AHEAD = 2_000
_MOST_ESCAPERS = 100
"""Only so many removed escapers of one file are looked into. The values of the others still get their warnings."""
_LONGEST_HUNK = 100_000


@dataclass(frozen=True, slots=True)
class LostEscaping:
    risk: int
    path: str
    line: int
    escaper: str
    """Empty for a check that is written out."""
    value: str

    @property
    def last_word(self) -> str:
        return _last_word(self.value)

    def finding(self) -> Finding:
        name = re.sub(
            r"(?<=\w)\(.*\)|\[.*\]", "", self.value
        )  # Arguments and keys may be literals, which are never quoted.
        message = f"This change removes `{self.escaper}` from `{name}`, and still uses the value."
        if not self.escaper:
            message = f"This change removes a check that `{name}` stays inside its folder."
        return HARMS[self.risk].rule.finding(
            self.path,
            self.line,
            message,
            fingerprint=digest_of(self.escaper, self.value),
            severity=Severity.WARNING,
            fix="Put it back, unless the value is made safe in another way.",
        )


def lost_escaping(old: SourceFile, new: SourceFile, hunks: Sequence[Hunk]) -> Iterator[LostEscaping]:
    removed = [(hunk, _text(old, hunk.old)) for hunk in hunks if escapers.HINT.search(old.data, *hunk.old)]
    if not removed:
        return
    yield from _lost_path_checks(old, new, hunks)
    removed = [(hunk, old_text) for hunk, old_text in removed if any(_escaped(old_text))]
    if not removed:
        return
    # An escaper that only moved, or gave way to another, is not lost.
    still_escaped = Counter(_last_word(value) for hunk in hunks for _, _, value in _escaped(_text(new, hunk.new)))
    examined = 0
    for hunk, old_text in removed:
        new_text = _text(new, hunk.new)
        if _count(escapers.SAFE_OUTPUT, new_text) > _count(escapers.SAFE_OUTPUT, old_text):
            continue
        for risk, escaper, value in _escaped(old_text):
            still_escaped[_last_word(value)] -= 1
            if still_escaped[_last_word(value)] >= 0:
                continue
            examined += 1
            if examined > _MOST_ESCAPERS:
                return
            if line := _line_of_bare_use(new, hunk, old_text, escaper, value):
                yield LostEscaping(risk, new.path, line, escaper.rpartition(".")[2], value)


def words_once_safe(old: SourceFile, new: SourceFile, hunks: Sequence[Hunk]) -> set[str]:
    """Returns the words of the removed lines that wrote values safely, as `textContent` does."""
    if new.language is None:
        return {word for hunk in hunks for word in re.findall(r"\w+", _text(old, hunk.old))}
    return _words_where_rarer(escapers.SAFE_OUTPUT, old, new, hunks)


def words_once_bound(old: SourceFile, new: SourceFile, hunks: Sequence[Hunk]) -> set[str]:
    """Returns the words of the removed lines that passed values as query parameters."""
    return _words_where_rarer(escapers.PLACEHOLDER, old, new, hunks)


def _words_where_rarer(pattern: str, old: SourceFile, new: SourceFile, hunks: Sequence[Hunk]) -> set[str]:
    words: set[str] = set()
    for hunk in hunks:
        old_text = _text(old, hunk.old)
        if old_text and _count(pattern, old_text) > _count(pattern, _text(new, hunk.new)):
            words.update(re.findall(r"\w+", old_text))
    return words


def _count(pattern: str, text: str) -> int:
    return len(re.findall(pattern, text))


def _text(file: SourceFile, region: tuple[int, int]) -> str:
    start, end = region
    return file.data[start : min(end, start + _LONGEST_HUNK)].decode(errors="replace")


def _last_word(value: str) -> str:
    return "".join(re.findall(r"\w+", value)[-1:])


def _escaped(text: str) -> Iterator[tuple[int, str, str]]:
    """Yields the risk, the escaper and the value of each use of an escaper."""
    named = [
        (escapers.risk_of(use["escaper"]), use) for pattern in escapers.NAMED_USES for use in re.finditer(pattern, text)
    ]
    idioms = [(risk, use) for risk, pattern in escapers.IDIOMS for use in re.finditer(pattern, text)]
    for risk, use in named + idioms:
        if risk and not _DEFINITION.search(text, max(0, use.start() - 80), use.start()):
            yield risk, use["escaper"], use["value"].removesuffix(".toString()")


def _lost_path_checks(old: SourceFile, new: SourceFile, hunks: Sequence[Hunk]) -> Iterator[LostEscaping]:
    """Yields the tests that a path stays inside its folder, which the change drops from a function that remains."""
    checks = []
    for hunk in hunks:
        old_text = _text(old, hunk.old)
        for check in (
            re.finditer(escapers.PATH_CHECK, old_text) if re.search(escapers.PATH_CHECK_WORDS, old_text) else ()
        ):
            is_in_removed_function = _FUNCTION_HEADER.search(
                old_text, 0, check.start()
            ) and not _FUNCTION_HEADER.search(_text(new, hunk.new))
            if re.search(escapers.PATH_CHECK_WORDS, check[0]) and not is_in_removed_function:
                line = new.data.count(b"\n", 0, hunk.new[0]) + 1
                checks.append(LostEscaping(PATH, new.path, line, "", check["value"] or "path"))
    if checks and not any(_has_path_check(_text(new, hunk.new)) for hunk in hunks):
        yield from checks


def _has_path_check(text: str) -> bool:
    return bool(re.search(escapers.PATH_CHECK_WORDS, text)) or any(risk == PATH for risk, _, _ in _escaped(text))


def _line_of_bare_use(new: SourceFile, hunk: Hunk, old_text: str, escaper: str, value: str) -> int | None:
    """Returns where the value is used now: in the changed lines or, if a statement guarded it, in those that follow."""
    bare_use = rf"{re.escape(value)}(?![\w(.])"
    start, end = hunk.new
    call = rf"[\w$.]*{re.escape(escaper)}\("
    if re.search(
        rf"{re.escape(value)}\s*=\s*{call}|\bif\b[^\n]{{0,80}}{call}|(?:\.set\w+\(|\] = |^\s*){call}",
        old_text,
        re.MULTILINE,
    ):
        end += _BYTES_LOOKED_AHEAD
        # The value may have been escaped in place, as a field of a record that is still in use.
        records = _RECORD_WRITTEN.findall(old_text) if not _FUNCTION_HEADER.search(old_text) else []
        bare_use = "|".join([bare_use, *(rf"{record}\b" for record in records)])
    # The whole record may now be passed where its escaped fields were.
    whole_record = rf"{re.escape(value.partition('.')[0])}(?=[,)])"
    if "." in value and not re.search(whole_record, old_text):
        bare_use += f"|{whole_record}"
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
