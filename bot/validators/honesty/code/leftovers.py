"""What an unfinished edit leaves behind: conflict markers, and notes that stand for code."""

import re
from collections.abc import Iterator, Sequence

from bot.model.findings import Finding
from bot.model.regex import regex
from bot.model.rules.honesty import CONFLICT_MARKER, ELIDED_CODE
from bot.validators.honesty.edits import ComparedFile, FileLine, matching, report
from bot.validators.honesty.syntax import is_code_at, is_comment_at
from bot.validators.source import is_code, suffix_of

_MARKER = regex(rb"^(?:<{7}|>{7})(?: \S|$)")
_CONFLICT = regex(rb"(?s).*?\n={7}\n.*?>{7}[^\n]*")
_FENCE = regex(rb"^ {0,3}(?:```|~~~)", re.MULTILINE)
_QUOTES_CONFLICTS = (".patch", ".diff", ".rej")

_LONGEST_NOTE = 16
"""The most words that such a note has."""
_DOTS = r"(?:\.{3,}|…)"
_THING = (
    r"(?:code|file|class|module|component|function|method|implementation|logic|test|case|route|handler|endpoint|import"
    r"|content|field|propert(?:y|ie)|member|definition|config(?:uration)?|setting|style|step|job|helper|export|line"
    r"|body|suite|script|template|service|controller|validation|stuff)e?s?"
)
_WHICH = r"(?:(?:the|all|your|keep) )*(?:rest of|remainder of|remaining|existing|previous|original|other|unchanged)"
_THINGS = rf"{_WHICH}(?: [\w.`'/-]+){{0,4}}? {_THING}(?: (?:and|of|for|in|from)(?: [\w.`'()-]+){{1,3}}?)?"
_EVERYTHING = r"(?:(?:the )?rest|everything else|everything (?:below|above)|all else)"
_SAME = (
    r"(?:(?:is|are|remains?|stays?|left|kept) )?(?:unchanged|(?:the )?same(?: as before)?|as (?:before|is|it was)"
    r"|untouched|unmodified|omitted|not shown|elided|truncated|(?:go(?:es)? )?here)(?: for brevity| below| above)?"
)
_WORDINGS = (
    rf"{_DOTS} ?(?:{_THINGS}|{_EVERYTHING}|rest of(?: [\w.]+){{1,4}})(?: {_SAME})?(?: ?{_DOTS})?",
    rf"(?:{_THINGS}|{_EVERYTHING})(?: {_SAME}(?: ?{_DOTS})?| ?{_DOTS})",
    rf"(?:{_DOTS} ?)?(?:[\w,]+ ){{0,5}}(?:omitted|truncated|unchanged) for brevity(?: ?{_DOTS})?",
    rf"{_DOTS} ?(?:[\w,]+ ){{0,6}}{_SAME}(?: ?{_DOTS})?",
    rf"(?:the )?rest of (?:the )?{_THING}|keep existing {_THING}",
)
_NOTE = regex("|".join(_WORDINGS), re.IGNORECASE)
_LIKELY_NOTE = regex(
    rf"^{_DOTS}.*\b(?:rest|remain\w+|existing|unchanged|same|other|previous|omitted|etc|and so on)\b"
    r"|\b(?:rest of|remaining|all other)\b.*\b(?:unchanged|omitted|as before|(?:stays?|remains?) the same)\b",
    re.IGNORECASE,
)
_NOTE_HINT = regex(rb"(?i)\.\.\.|\xe2\x80\xa6|rest of|unchanged|same|existing|brevity|remain|omitted|as before")
_COMMENT = regex(r"(?:^|(?<=\s))(?:#+|//+|\{?/\*+|<!--|--)(.*?)(?:\*/\}?|-->)?$")


def conflict_markers(edits: Sequence[ComparedFile]) -> Iterator[Finding]:
    for edit in edits:
        if b"<<<<<<<" not in edit.after.data and b">>>>>>>" not in edit.after.data:
            continue
        end_of_last = 0
        for line, _ in matching(edit.added, _MARKER):
            if line.offset < end_of_last or not _is_marker(edit, line):
                continue
            conflict = _CONFLICT.match(edit.after.data, line.offset, line.offset + 100_000)
            # Outside of code a row of angle brackets may be decoration, so there it takes a whole conflict.
            if conflict or edit.language:
                end_of_last = conflict.end() if conflict else 0
                shown = conflict[0].decode(errors="replace") if conflict else line.text
                message = "A merge conflict is not resolved here."
                yield report(CONFLICT_MARKER, edit.path, line.number, message, after=shown)


def _is_marker(edit: ComparedFile, line: FileLine) -> bool:
    """Git writes markers at the start of a line. Documents and tests may quote them."""
    data = edit.after.data
    if line.offset and data[line.offset - 1] != ord("\n"):
        return False
    if edit.language:
        return is_code_at(edit.after, line.offset) or (not edit.is_test and line.data == b"<<<<<<< HEAD")
    if edit.is_doc:
        return len(_FENCE.findall(data, 0, line.offset)) % 2 == 0
    is_new_fixture = edit.is_test and not edit.before.data
    return not is_new_fixture and suffix_of(edit.path) not in _QUOTES_CONFLICTS


def elided_code(edits: Sequence[ComparedFile]) -> Iterator[Finding]:
    for edit in edits:
        if edit.is_doc or not edit.before.data or (edit.is_test and not is_code(edit.path)):
            continue
        for line, hint in matching(edit.added if edit.removed else [], _NOTE_HINT):
            note = _remark(edit, line, line.offset + hint.start())
            if not note or len(note.split()) > _LONGEST_NOTE:
                continue
            is_certain = _NOTE.fullmatch(note) is not None
            if not is_certain and not _LIKELY_NOTE.search(note):
                continue
            lost = [old.text for old in edit.removed if not _COMMENT.match(old.text)]
            # A wording that is less certain counts only if the file has shrunk.
            if lost and (is_certain or len(lost) > len(edit.added) + 2):
                message = "This note stands where code was. The code is gone from the file."
                yield report(ELIDED_CODE, edit.path, line.number, message, "\n".join(lost), line.text)


def _remark(edit: ComparedFile, line: FileLine, offset: int) -> str:
    """Returns the words of a comment, or of a line of code, without brackets. A string holds no remark."""
    comment = _COMMENT.search(line.text)
    if edit.language and not (is_comment_at(edit.after, offset) or is_code_at(edit.after, offset)):
        return ""
    # Outside of a comment, a note is words that do not parse. `...rest` is code.
    if comment is None and not (edit.language and " " in line.text and edit.after.root.has_error):
        return ""
    remark = " ".join(re.sub(r"[()\[\]<>:]", " ", comment[1] if comment else line.text).split())
    return re.sub(r"(?<!\.)\.$", "", remark)
