"""What a variable's name says about its content. This decides only whether a warning is worth a reader's time."""

import re
from enum import Enum, auto
from functools import lru_cache

from bot.model.regex import regex

_WORD = regex(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")

_FREE_TEXT = regex(
    r"""(?:\w*name|title|subject|description|desc|message|msg|text|comment|note|remark|caption|summary|reason|bio
    |label|value|val|email|mail|user|author|owner|nick|login|alias|address|host|domain|city|company|phone
    |query|q|search|term|keyword|phrase|filter|input|param|answer|question|tag|category|password|secret
    |error|err|exception|detail|body|content|markdown|file|folder|path|url|uri|link|href|referr?er)s?""",
    re.VERBOSE,
)
_NUMBER = regex(
    r"""(?:count|cnt|index|idx|[ijn]|size|length|len|width|height|top|left|number|num|no|total|sum|amount|price|limit
    |offset|page|percent|percentage|progress|year|month|day|hour|minute|second|date|time|datetime|timestamp|at
    |duration|level|depth|max|min|port|version|enabled|rate|score|interval|ordinal|pct|ratio|since|ago|created|updated|modified|rank|position)s?""",
    re.VERBOSE,
)
_OWN_MARKUP = regex(
    r"""(?:id|pk|uuid|guid|class|classes|cls|classname|css|style|styles|icon|svg|colou?r|theme|spinner|loader|loading
    |template|tpl|tmpl|partial|widget|form|field|button|btn|badge|attr|attribute|checked|selected|disabled|active
    |json|csrf|nonce|token|script|status|state|type|mode|locale|lang|prefix|suffix|indent|separator|arrow|row|cell
    |option|element|el|node|dom|help|static|root|chart|code|stylesheet|html|markup|view|kwarg|config|symbol)s?""",
    re.VERBOSE,
)
_FORMS = ("html", "str", "string")
_SEARCH_WORDS = frozenset({"search", "keyword", "keywords", "sort", "order", "orderby"})
_PICTURES = regex(r"(?i)icon|chart|graph|plot|svg|logo|style|widget|render(?:ed)?_|paginat")
_MADE_SAFE = regex(r"(?i)safe(?<!unsafe)|escaped|sanit|clean|encoded|purif|quoted|highlight")
_OWN_WORDS = regex(
    r"(?i)i18n|l10n|locali[sz]|translat|gettext|\b(?:_+|\$?tr?|tc|lang|locale|labels|strings|msgs|messages|resources)\b"
    r"|help_?text|verbose_name|context_?path|base_?(?:url|path)|(?:static|media|asset|root|script|site)_?(?:url|root)"
    r"|absolute_url|url_for|\breverse\b|\b(?:settings|config|conf|constants)\.|(?:inner|outer)html|\.html$"
    r"|css_?text|serve_?path|(?-i:\bLabel\.)|(?:object|edit|delete|detail|view|api|ajax|data|admin|page|download|action)_?url$"
    r"|\bfield\.(?:name|label|errors)|statusText|(?:absolute|relative|next|prev|home|login)\w*(?:link|url)$"
)
_SETTING = regex(r"(?i)(?:settings|config|configuration|\bconf|\bcfg|constants|\benv)\.")
_SQL_PART = regex(
    r"""(?:table|tablename|tbl|column|col|field|schema|prefix|suffix|alias|sql|query|clause|where|condition|join
    |placeholder|mark|statement|stmt|select|expr|expression|fragment|filter|index|constraint|view|cte|operator|op)s?""",
    re.VERBOSE,
)
_PLACEHOLDERS = regex(
    r"(?i)placeholder|marks|bind|param(?:s|Index|Name|Key)|\.(?:length|push|size|add\w*)\b|\blen\(|repeat|\bind?e?x"
)
_TYPED_BY_PEOPLE = regex(
    r"(?:\w*name|title|subject|description|comment|note|remark|reason|bio|email|user|author|nick|alias|address|query"
    r"|search|term|keyword|phrase|answer|tag)s?"
)


class Content(Enum):
    FREE_TEXT = auto()
    """Something that people type."""
    NUMBER = auto()
    OWN = auto()
    """The program's own markup or wording, or something that it has made safe."""
    UNCLEAR = auto()


def words_of(name: str) -> list[str]:
    return [word.lower() for word in _WORD.findall(name.rpartition(".")[2])]


@lru_cache(maxsize=4096)
def content_of(name: str) -> Content:
    """Judges a dotted name, mostly by its last word."""
    words = words_of(name)
    if not words:
        return Content.OWN if _OWN_WORDS.search(name) else Content.UNCLEAR
    if _MADE_SAFE.search(name.rpartition(".")[2]) or _OWN_WORDS.search(name):
        return Content.OWN
    if len(words) > 1 and words[-1] in _FORMS:
        # `comment_html` is a comment, but `rows_html` is markup that the program put together.
        content = content_of(words[-2])
        return Content.OWN if content is Content.UNCLEAR and words[-1] == "html" else content
    if _NUMBER.fullmatch(words[-1]) or words[0] in ("is", "has", "num"):
        return Content.NUMBER
    if _OWN_MARKUP.fullmatch(words[-1]) or (words[-1] == "name" and words[0] in ("class", "icon", "tag", "field")):
        return Content.OWN
    if _FREE_TEXT.fullmatch(words[-1]):
        return Content.FREE_TEXT
    return Content.OWN if _PICTURES.search(name) else Content.UNCLEAR


def is_identifier(name: str) -> bool:
    """Says whether it is named like a record's key, which in a typed language is usually a number."""
    return words_of(name)[-1:] in (["id"], ["pk"], ["uuid"], ["guid"])


def is_part_of_sql(name: str) -> bool:
    """Says whether it is named like a piece of a statement that the program itself put together."""
    return any(_SQL_PART.fullmatch(word) for word in words_of(name))


def is_named_for_search(name: str) -> bool:
    """Says whether the variable is named for what a visitor searches or sorts by."""
    return not _SEARCH_WORDS.isdisjoint(words_of(name))


def is_setting(name: str) -> bool:
    return bool(_SETTING.search(name))


def is_made_safe(name: str) -> bool:
    return bool(_MADE_SAFE.search(name))


def names_placeholders(name: str) -> bool:
    """Says whether it is named like the question marks of a statement, or like the count of its parameters."""
    return bool(_PLACEHOLDERS.search(name))


def is_typed_by_people(name: str) -> bool:
    """A stricter test than for free text: it leaves out what is as often the program's own wording or markup."""
    return content_of(name) is Content.FREE_TEXT and bool(_TYPED_BY_PEOPLE.fullmatch(words_of(name)[-1]))


def is_ready_markup(name: str) -> bool:
    """Says whether it is named like markup that is meant to be shown as such, or like the program's own wording."""
    is_wording = bool(_OWN_WORDS.search(name)) and name not in ("lang", "locale")
    return is_made_safe(name) or is_wording or words_of(name)[-1:] in (["html"], ["markup"], ["svg"])
