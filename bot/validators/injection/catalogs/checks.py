"""How code spells a check of one value, and what the value's name says about the reason for it."""

from bot.model.regex import regex
from bot.validators.injection.catalogs.escapers import VALUE
from bot.validators.injection.catalogs.variable_names import words_of
from bot.validators.injection.risks import HTML, PATH, SQL

_V = rf"(?P<value>{VALUE})"
_NOT_AFTER_NAME = r"(?<![\w$.])"
HINT = regex(
    r"(?i)match|test\(|\bin\b|includes|contains|has\(|index|valid|check|\bis|int|number|atoi|\[\^|long|float|allow"
    r"|clean|filter|safe|strip|quote|encode|verify|ensure"
)
CHECKS = (
    ("a check", regex(rf"(?m)^\s*+(?:await )?(?:\w++\.)*+(?i:check|verify|ensure)\w++\({_V}")),
    ("a check", regex(rf"\b(?i:has_?(?:invalid|illegal|unsafe)|(?:is_?)?invalid|get_valid_)\w*+\({_V}")),
    ("a check", regex(rf"(?:\.(?:test|MatchString|IsMatch|matcher|fullmatch)\("
                      rf"|\bre\.(?:full)?match\([^\n]{{1,100}}?, ?|(?<=[A-Z])\.match\(){_V}")),
    ("a check", regex(rf"{_NOT_AFTER_NAME}(?P<value>[\w$.]{{1,60}}?)\."
                      rf"(?:match(?:es)?\(|is(?:digit|alnum|numeric|identifier)\()")),
    ("a check", regex(rf"\b(?i:is_?(?:valid|safe|allowed|int|num|uuid)\w*+|validate\w*+|assert_?valid\w*+"
                      rf"|(?:int|long|guid)\.TryParse)\({_V}")),
    ("a check", regex(rf"\bisinstance\({_V}, int\b")),
    ("an allow-list", regex(rf"\b(?:if|and|or) (?:not )?{_V} (?:not )?in "
        rf"(?:[\[({{]|[\w.]*(?:[A-Z]{{3}}|allow|valid|white))")),
    ("an allow-list", regex(rf"(?:\]|[A-Z]{{3}}|(?i:allow|valid|white)\w*+)\."
        rf"(?i:includes|contains(?:key)?|has|indexOf)\({_V}")),
    ("an allow-list", regex(rf"(?i:\b(?:allow|valid|white)\w*+\[|slices\.Contains\([^\n]{{1,100}}?, ){_V}")),
    ("the conversion to a number", regex(rf"\b(?:int|float|parseInt|parseFloat|Number|parseLong|Atoi|ParseU?[iI]nt"
        rf"|ToInt32|(?:Long|Integer)\.valueOf)\({_V}")),
    ("a filter", regex(rf"""{_NOT_AFTER_NAME}(?P<value>[\w$.]{{1,60}}?)\.replace(?:All)?\([/"]\[\^""")),
    ("a check", regex(rf"\bif \(?(?:[^\n]{{0,80}}? (?:&&|and) )?(?:!|not )(?:\w++\.)*+"
                      rf"(?i:is|check|match|verify)\w*+\({_V}")),
    ("a filter", regex(rf"(?<![\w$])_?(?i:clean|filter_?[a-z]|safe|strip_?[a-z]|quote|encode_?ur[il]|urlencode"
                       rf"|check)\w*+\({_V}")),
    ("a filter", regex(rf"""\bre\.sub\(r?["']\[\^[^\n]{{1,60}}?, ?["'].?["'], ?{_V}""")),
)  # fmt: skip
"""What messages call each kind of check, with a pattern whose group `value` is what it checks."""


_REASONS = (
    (
        SQL,
        regex(
            r"\b(?:sort|order ?by|order (?:field|column|type|dir\w*)|(?:table|column|schema) name|identifier)\b"
            r"|\border$"
        ),
    ),
    (PATH, regex(r"\b(?:file ?name|file ?path|folder name|dir(?:ectory)? name)\b")),
    (HTML, regex(r"\b(?:url|href|link|website)\b")),
)


def risk_by_name(check: str, value: str) -> int:
    """Returns what a check was most likely there to stop, going by its own name and the value's, or 0."""
    for name in (value.removesuffix("()"), check):
        words = " ".join(words_of(name))
        for risk, pattern in _REASONS:
            if pattern.search(words):
                return risk
    return 0
