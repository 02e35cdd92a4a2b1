"""Tells SQL and HTML from other text, and where in them a value stands."""

from bot.model.regex import regex
from bot.validators.injection.linear import linear

TAGS = (
    r"(?:a|abbr|b|br|button|code|dd|div|dt|em|font|form|h[1-6]|i|iframe|img|input|label|li|ol|option|p|pre|script"
    r"|section|select|small|span|strong|table|tbody|td|textarea|th|tr|u|ul)"
)

_SQL = (
    r"(?is)\bselect\s.*\bfrom\b|\b(?:insert|replace|merge)\s+(?:\w+\s+){0,2}into\b|\bupdate\s.*\bset\b"
    r"|\bdelete\s+from\b|\b(?:create|drop|alter|truncate)\s+(?:\w+\s+)?(?:table|index|database|schema|view|user|role)\b"
    r"|\bwhere\s.{0,80}?(?:[=<>]|\s(?:like|in)\b)|\border\s+by\b|\{\s*call\s"
)
# Sentences start with a capital and go on in lower case. SQL keeps to one case, and in lower case it needs more proof.
_STATEMENT = (
    r"(?s)^[\s(]*(?:SELECT\s.*(?:\bFROM\b|\()|INSERT\s+(?:\w+\s+){0,2}INTO\b|UPDATE\s.*\bSET\b|DELETE\s+FROM\b"
    r"|WITH\s.*\bSELECT\b|(?:CREATE|DROP|ALTER|TRUNCATE)\s+(?:TABLE|DATABASE|SCHEMA|USER|ROLE)\b"
    r"|select\s.*\bfrom\b.*\b(?:where|order by|join)\b|select\s+(?:\*|count\()|insert\s+into\b.*\("
    r"|update\s+\S*\s+set\s.*=|delete\s+from\b.*\bwhere\b)"
)
_CLAUSE = (
    r"(?s)^[\s(]*(?:(?i:where|and|or|having)\s+\(?[\w.\"`()]+\s*(?:[=<>]|!=|(?i:i?like|in)\b)|ORDER BY\s"
    r"|[\w.\"`]+\s+(?i:i?like)\s+'|(?:\w+\.)?(?:\w+_)?id = )|\b(?:where|WHERE) [\w.]+ ?= ?[\w.']"
    r"|^ *[\w.]+ = '%?' *$|\) (?:LIKE|like) [\w(]*'|_tsquery\('|(?i:^ *(?:and|or) [\w.]+ (?:not )?(?:in ?\(|between ))"
)
_HTML = regex(rf"</{TAGS}>|<{TAGS}(?:\s+[\w-]+=|/?>)")
_ANY_TAG = regex(r"</?[a-zA-Z!]")
_VALUE_NEXT = regex(r"(?i)(?:[=<>]|\b(?:i?like|between|values)|\bin\s*\(|\bvalues\s*\()\s*$|(?:^|[\s(,=])[nN]?'%?$")
_ORDER_NEXT = regex(r"(?i)\border\s+by\s*$")
_ATTRIBUTE_NEXT = regex(r"""<[a-zA-Z][^<>]*=\s*"[^"<>]*$""")
_STYLING_NEXT = regex(r"""(?i)\b(?:class|id|for|style|width|height|colspan|type|target)=["']?[^"'<>]*$""")


def reads_as_sql(text: str) -> bool:
    """A loose test, for text that is handed to something named like a database's method."""
    return _matches(_SQL, text)


def is_statement(text: str) -> bool:
    """A strict test, for text that is handed to anything at all."""
    return _matches(_STATEMENT, text)


def is_clause(text: str) -> bool:
    return _matches(_CLAUSE, text)


def is_html(text: str) -> bool:
    return "<" in text and bool(_HTML.search(text))


def has_tag(text: str) -> bool:
    return bool(_ANY_TAG.search(text))


def expects_sql_value(before: str) -> bool:
    """Says whether what follows this text could have been a query parameter."""
    return bool(_VALUE_NEXT.search(before))


def expects_sql_order(before: str) -> bool:
    return bool(_ORDER_NEXT.search(before))


def is_inside_attribute(before: str) -> bool:
    return bool(_ATTRIBUTE_NEXT.search(before))


def expects_styling(before: str) -> bool:
    return bool(_STYLING_NEXT.search(before))


def _matches(pattern: str, text: str) -> bool:
    return bool(linear(pattern).search(text.encode(errors="replace")))
