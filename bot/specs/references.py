"""Reads what a task's words name: its id, other tasks, requirements and files."""

# ruff: noqa: RUF001 - documents use full-width punctuation and long dashes.

import re
from collections.abc import Iterator

from bot.model.regex import regex
from bot.specs.markdown import CODE_SPAN

# The id that opens a task, such as `T001`, `**1.2**` or `Task 3:`.
_NUMBER = r"\d{1,6}(?:\.\d{1,4}){0,5}[a-z]?"
_PHASED = r"T\d-0\d\d?|T\d\d-0\d\d"
"""A phase and a number, as in `T2-001`. The end of a range is never padded more than its start."""
_LETTERED = (
    rf"(?:{_PHASED}|T-?{_NUMBER}(?:-[A-Z]{{2,8}}\b)?"
    r"|[A-Z]{1,4}-?(?:0\d|\d{3})\d{0,3}[a-z]?|[A-Z]\d?(?:\.\d{1,4}){1,4})"
)
_END = r"(?![A-Za-z0-9]|\.\d)"
_TASK_WORD = r"(?:(?i:tasks?|tareas?|tarefas?|tâches?|aufgaben?)|タスク|任[务務]|태스크|작업)[ -]?#?"
_TAG = r"(?:\[(?:P|US[^\]\n]{1,30})\] ?)"
_BARE_NUMBER = r"\d{1,4}(?:\.\d{1,4}){1,5}[a-z]?|\d{1,4}[a-z]?(?=[.):：*]| \(P\)|$)"
_BEFORE_A_COLON = r"[A-Z]{1,4}(?:-[A-Z]{1,6})?-?\d{1,3}(?=\*{0,2}[:：])"
_LABEL = regex(
    rf"{_TAG}{{0,3}}(?P<open>[*_~`\[]{{0,4}})"
    rf"(?:(?:{_TASK_WORD})?(?P<lettered>{_LETTERED})|{_TASK_WORD}(?P<named>{_NUMBER})"
    rf"|(?P<bare>{_BARE_NUMBER}|{_BEFORE_A_COLON}))"
    rf"{_END}(?P<close>[.)]?[*_`\]\\]{{0,4}}[.:：]?[*_]{{0,2}})(?:\s[-–—]\s)?"
)

# Other tasks, as in "depends on T001-T003 and T007".
_ID = rf"(?:{_LETTERED}|{_NUMBER}){_END}"
_DASH = r" ?(?:[-–—~〜]|\.\.\.?|to|through) ?"
_SPAN = regex(rf"({_ID})(?:{_DASH}(?:{_TASK_WORD})?({_ID}))?")
_ID_OR_RANGE = rf"(?:{_TASK_WORD})?{_ID}(?:{_DASH}(?:{_TASK_WORD})?{_ID})?"
TASK_LIST = rf"{_ID_OR_RANGE}(?:(?: ?[,、，/&+;] ?(?:and )?| and ){_ID_OR_RANGE})*+"
_DEPENDS = regex(
    rf"""(?P<hedge>(?i:\b(?:not|no|never|nothing|without|that|which|who)\b|n't)[\w ]{{0,12}}|不|[无無])?"""
    rf"""(?P<verb>(?i:\bdepends?(?: up)? ?on|\bdepends|\bdependenc(?:y|ies)|\bdeps|\bblocked by|\bprerequisites?"""
    rf"""|\bdepende de|(?:^|[(\[])(?:after|requires|needs))|依[赖賴存])(?P<colon> ?[:：])? ?(?P<ids>{TASK_LIST})"""
    r"""(?=(?P<rest>.{0,12}))"""
)
_ELSEWHERE = regex(r"\s(?:of|from|in)\s")
_CLAUSE_END = regex(r"\s*(?:$|[.,;)\]）。(（—–-])")
_EMPHASIS = regex(r"[*`]|(?<![A-Za-z0-9])_|_(?![A-Za-z0-9])")

# Requirements, as in `FR-001`, `FR-001..FR-005` or `Requirements: 1.1, 2.3`.
REQUIREMENT_ID = regex(r"(?<![\w-])(?:N?FR|REQ)-?(?:[A-Z]{1,6}-?)?\d{1,4}(?:\.\d{1,3})?[a-z]?(?![A-Za-z0-9])", re.ASCII)
EVERY_REQUIREMENT = "all"
_CITATION = regex(
    r"(?:^|[ (])[*_]{0,2}(?:(?i:validates: )?(?i:requirements?|requisitos?|exigences?|anforderungen|требования)"
    r"|需求|要件|要求|요구사항)[*_]{0,2}(?:\s?[:：]|(?<=[Vv]alidates: Requirements))(.*)",
    re.MULTILINE,
)
_CITED = regex(r"(?<![\w.-])((?:[A-Z]{1,4}-?)?\d{1,4}(?:\.\d{1,3})?)(?: ?[-–~〜] ?(\d{1,4}(?:\.\d{1,3})?))?", re.ASCII)
_ID_RANGE = regex(r"\b(N?FR-?)(\d{1,4})(?: ?[-–—~] ?|\.\.\.?| to | through )\1?(\d{1,4})\b")
_EVERYTHING = regex(r"(?i:\ball\b|\btod[oa]s\b|\btoutes\b)|全|すべて|所有|모든")
ASIDE = regex(r" ?[(（][^()（）\n]*+[)）]")
_LONGEST_RANGE = 100

# Files, such as `src/pages.py`.
_EXTENSIONS = (
    "py|pyi|ipynb|js|jsx|mjs|cjs|ts|tsx|vue|svelte|astro|go|rs|java|kt|kts|scala|cs|csproj|razor|cshtml|xaml|fs|swift|c|h"
    "|cc|cpp|hpp|rb|php|ex|exs|dart|lua|lisp|sh|ps1|sql|proto|graphql|prisma|tf|html|css|scss|md|mdx|rst|txt|json|ya?ml"
    "|toml|xml|ini|cfg"
)
_WORD = regex(r"[\w./@*{}\[\]<>$~:\\-]++", re.ASCII)
_FILE = regex(rf"(?:\./)?((?:[\w.@-]++/)*+[\w.-]+\.(?:{_EXTENSIONS}))(?::[\w:-]*)?\.?", re.ASCII)
_LONGEST_PATH = 300
_LIBRARY = regex(r"(?:[A-Z]\w*|node|next|vue|express|react)\.js(?:/|$)")


def split_label(text: str) -> tuple[str, bool, str]:
    """Returns the id that opens a task's text, whether a star marks it optional, and the rest."""
    match = _LABEL.match(text)
    if not match:
        return "", False, text
    closing_stars = match["close"].count("*")
    rest = text[match.end() :].lstrip()
    if "**" in match["open"] and closing_stars < 2:
        # The bold text goes on after the id, so its closing stars are still in the rest.
        rest = rest.replace("**", "", 1)
    label = match["lettered"] or match["named"] or match["bare"]
    is_italic = "*" in match["open"].replace("**", "")
    is_starred = closing_stars % 2 == 1 and not is_italic
    return label, is_starred, text[: match.start("open")] + rest


def unadorned(text: str) -> str:
    """Returns the text without the marks for emphasis and code."""
    return _EMPHASIS.sub("", text)


def spans_in(task_list: str) -> list[tuple[str, str]]:
    """Returns the first and last id of each range in a list of tasks. A single task is both."""
    return [(first, last or first) for first, last in _SPAN.findall(task_list)]


def declared_dependencies(text: str) -> Iterator[tuple[str, str]]:
    """Yields the spans of tasks that a task says it waits for."""
    for line in unadorned(text).split("\n"):
        for match in _DEPENDS.finditer(line):
            if _is_a_dependency(match):
                yield from spans_in(match["ids"])


def _is_a_dependency(match: re.Match[str]) -> bool:
    """Rules out "does not depend on T001" and "depends on T001 of the other feature"."""
    if match["hedge"] or _ELSEWHERE.match(match["rest"]):
        return False
    if match["colon"] or not match["ids"][0].isdigit():
        return True
    # A bare number may be a version or an amount: "depends on 3 services", "(requires 3.11)".
    says_depends_or_blocked = match["verb"].lower().startswith(("dep", "blo"))
    return says_depends_or_blocked and _CLAUSE_END.match(match["rest"]) is not None


def cited_requirements(text: str) -> tuple[str, ...]:
    """Returns the ids of the requirements that a task cites, with ranges spelled out."""
    cited = _prefixed_ids(text)
    for citation in _CITATION.findall(text):
        citation = unadorned(ASIDE.sub("", citation))
        ranges = _CITED.findall(citation)
        for first, last in ranges:
            cited += ids_in_range(first, last)
        if not ranges and _EVERYTHING.search(citation):
            cited.append(EVERY_REQUIREMENT)
    return tuple(dict.fromkeys(filter(None, cited)))


def _prefixed_ids(text: str) -> list[str]:
    """Returns ids such as `FR-001`, which need no label before them."""
    if "FR" not in text and "REQ" not in text:
        return []
    ids: list[str] = REQUIREMENT_ID.findall(text)
    if ids:
        for prefix, first, last in _ID_RANGE.findall(text):
            ids += [prefix + str(number).zfill(len(first)) for number in numbers_between(first, last)]
    return ids


def ids_in_range(first: str, last: str) -> list[str]:
    """Spells out a range such as `4.1-4.3` or `4.1-3`. Of one that spans two requirements, only the ends are known."""
    group, dot, start = first.rpartition(".")
    last_group, _, end = last.rpartition(".")
    if start.isdigit() and end and last_group in (group, ""):
        return [f"{group}{dot}{number}" for number in numbers_between(start, end)]
    return [first, last] if last else [first]


def numbers_between(first: str, last: str) -> range:
    return range(int(first), min(int(last), int(first) + _LONGEST_RANGE) + 1)


def named_files(text: str) -> tuple[str, ...]:
    """Returns the files that a text names. A name without a folder counts only in a code span, unlike "Node.js"."""
    in_code_spans = set(_WORD.findall(" ".join(CODE_SPAN.findall(text))))
    paths = []
    for word in _WORD.findall(text):
        if "." not in word or len(word) >= _LONGEST_PATH:
            continue
        if "/" in word or word in in_code_spans:
            file = _FILE.fullmatch(word.replace("\\", "/"))
            if file and not _LIBRARY.match(file[1]):
                paths.append(file[1])
    return tuple(dict.fromkeys(paths))
