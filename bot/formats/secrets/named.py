"""Random values under names such as `api_key`, `token` and `password`."""

import re

from bot.formats.secrets.candidates import Confidence, Re2Match, Secret, secret_at
from bot.formats.secrets.values import is_random
from bot.model.regex import regex

EXPIRING_LINK_KIND = "The signature of a link that expires"

_SUFFIX = r"(?:[_.-]?(?:value|string|base|base64|b64|hex|prod|production|live|v?\d))?"
_NAME = rf"(?:secret|token|pass(?:word|wd|phrase)?|pwd|credentials?|authorization|key){_SUFFIX}"
_BEFORE_QUOTES = "|".join(
    (
        r"""(?:\\?["'`]\]?)?(?:[ \t]*:[ \t]*[\w.&\[\]]+| string| \{[ a-z;]+\})?[ \t]*(?::=|=>|=|:|\?\?|\|\|)""",
        r"""["'],|["']\)[ \t]*(?:or|\?\?|\|\|)""",  # get("name", default)
        r"""\(|[ \t]""",  # setName(...), #define NAME ...
        r"""["'][ \t]+value=|["']?\s+value:""",  # XML, Kubernetes
    )
)
_SCHEME = r"(?:(?:bearer|basic|token) )?"
_QUOTED = rf"""[\s\xc2\xa0]*(?:\[\]byte\(|\(\s*|[bru@])?\\?["'`]{_SCHEME}([^\s"'`\\]{{12,}})\\?["'`]"""
_BARE = rf"""[ \t\xc2\xa0]*{_SCHEME}([^\s"'`\\,;()<>\[\]{{}}&]{{12,}})(?:[\s"'`\\,;<&]|$)"""
NAMED = rf"(?i){_NAME}(?:(?:{_BEFORE_QUOTES}){_QUOTED}|(?:[ \t]*=|:|>|\s+value:){_BARE})"
NAMED_TO_LINE_END = rf"(?im){_NAME}[ \t]*[=:][ \t]*(\S{{12,128}})(?:[ \t]+#.*|[ \t\r]*)$"
"""In a file of settings, an unquoted value may hold any punctuation. In code, the same line would be an expression."""
_PUNCTUATION = regex(rb"""["'`\\,;()<>\[\]{}&]""")
_EXPRESSION = regex(rb"""\\?["'`].*["'`][,;]?|[\w.:$-]+(?:\([\w.,()"'-]*\)|\[[\w."'-]*\])*[,;)\\"']*|.*&\w+=.*""")
_START_OF_SETTING = regex(rb"[\w \t.:/#$\[\]-]*")
_NOT_IN_NAME = regex(rb"[^\w.:-]")
_PASSWORD = regex(rb"pass|pwd", re.IGNORECASE)
_DIGEST = regex(r"(?:[0-9a-f]{8}){4,8}", re.IGNORECASE)
_ROW_ID = regex(rb"""\bid"? ?[:=] ?"?\d""", re.IGNORECASE)
_MESSAGE_END = regex(rb"""\w[ \t]["'`][,;+)]""")
_TELLING = regex(
    rb"secret|token|credential|authorization|(?:api|app|access|private|auth|sign|signing|encryption|aes|master"
    rb"|client|account|service|license|subscription|session|admin|jwt|hmac|shared)[_.:-]*key",
    re.IGNORECASE,
)
_SOME_KEY = regex(rb"Key|_KEY|_key")
_EXPIRING_LINK = regex(rb"[?&;](?:e|exp|[eE]xpires)=\d{10}&(?:amp;)?$")
_INVITATION = regex(rb"qm\.qq\.com/[^\s\"')]*$")
_HARMLESS = regex(
    rb"public|publishable|hash|digest|checksum|encrypted|[cx]srf|verification|(?:page|next|continuation|sync)_?token"
    rb"|example|sample|placeholder|dummy|fake|mock|bypass|compass|website_?token"
    rb"|(?:pub|site|cache|row|partition|primary|idempotency|gpg)_?key"
    rb"|authenticity|search_?(?:only_?)?(?:api_?)?key|captcha_?key|anon_?key|instrumentation_?key|client_?token|(?:key|secret|token)_?id\b",
    re.IGNORECASE,
)


def judge_named(match: Re2Match) -> Secret | None:
    group = match.lastindex
    if _MESSAGE_END.match(match.string, match.start(group) - 3):
        return None  # The quote in `"Bad token ",a=b()` closes a string, and what follows it is code.
    name = _name_before(match, group)
    value = match[group].decode("latin-1")
    is_uuid = len(value) == 36 and value.count("-") == 4
    if _PASSWORD.search(name):
        confidence = Confidence.POSSIBLE if is_uuid else Confidence.LIKELY
        shortest = 12
    elif _TELLING.search(name):
        confidence = Confidence.LIKELY
        shortest = 16
    elif _SOME_KEY.search(name) and not is_uuid:  # Most keys open a map, not a door.
        confidence = Confidence.POSSIBLE
        shortest = 32
    else:
        return None
    if _HARMLESS.search(name) or not is_random(value, shortest):
        return None
    if _PASSWORD.search(name) and _is_stored_hash(value, match):
        return None
    if _INVITATION.search(match.string, max(0, match.start() - 120), match.start()):
        return None  # A link to join a chat group is there to be shared.
    if _EXPIRING_LINK.search(match.string, max(0, match.start() - 40), match.start()):
        return secret_at(match, group, EXPIRING_LINK_KIND, Confidence.POSSIBLE)
    return secret_at(match, group, "A random value under a credential's name", confidence)


def judge_named_to_line_end(match: Re2Match) -> Secret | None:
    if not _PUNCTUATION.search(match[1]) or _EXPRESSION.fullmatch(match[1]):
        return None
    line_start = match.string[max(0, match.start() - 200) : match.start()].rpartition(b"\n")[2]
    if not _START_OF_SETTING.fullmatch(line_start):
        return None
    return judge_named(match)


def _is_stored_hash(password: str, match: Re2Match) -> bool:
    """Says whether a password is a hexadecimal digest in a numbered record, as a table of users keeps it."""
    return bool(_DIGEST.fullmatch(password) and _ROW_ID.search(match.string, max(0, match.start() - 120), match.end()))


def _name_before(match: Re2Match, value_group: int) -> bytes:
    """Returns the whole name, of which the pattern matched only the last word."""
    data, start = match.string, match.start()
    backwards = data[max(0, start - 60) : start][::-1]
    forwards = data[start : min(start + 60, match.start(value_group))]
    return _NOT_IN_NAME.split(backwards)[0][::-1] + _NOT_IN_NAME.split(forwards)[0]
